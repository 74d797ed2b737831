"""The agnostic search: bound many samples in floats, and solve those that may be worst exactly."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from oig.classes.task import Task
from oig.graphs.credits import MAX_COPIES, cube_value
from oig.graphs.multisets import Quotient
from oig.graphs.worstcase import means, sequential
from oig.graphs.worstcase.copies import (
    Candidates,
    Family,
    Ranks,
    by_ranks,
    count_copies,
    count_labellings,
    list_copies,
)
from oig.graphs.worstcase.optima import Optimum, Worst, optimum
from oig.graphs.worstcase.supports import MAX_SETS, Supports
from oig.graphs.worstcase.tables import Tables
from oig.runner import in_parallel
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track
from oig_solvers.support.rows import sorted_rows

MAX_RATE_STEPS = 10**11  # with two labels; a step is the time of one credit in the screen
MAX_SOLVED_MULTISETS = 3_000_000  # without the formula
MAX_LABELLED_BY_SOLVER = 10**8

# About what one exact value of two labels takes. Its integers grow with n, as do its branches.
_STEPS_A_VALUE = 200_000
_STEPS_A_POINT = 20_000
_WORTH_THREADS = 10**7  # steps
_STEPS_A_VERTEX = 10  # in the screen for more labels

Screen = Callable[[], Candidates]


class _Cost(NamedTuple):
    """What a family's samples take."""

    multisets: int
    labelled: int
    steps: int
    is_screened: bool


class _Sample(NamedTuple):
    """Of two with the same optimum, the lesser is reported: more points, then earlier ones."""

    repeats: int
    points: tuple[int, ...]
    copies: tuple[int, ...]


class AgnosticSearch:
    def __init__(self, task: Task, supports: Supports) -> None:
        self._task = task
        self._supports = supports
        self._groups = cache(self._find_groups)

    def require(self, n: int) -> None:
        """Refuse a size past a limit. The tables are listed only if that hangs on them."""
        require(n, MAX_COPIES, "slots")
        if self._supports.sets(n) <= MAX_SETS:
            width = len(self._supports.columns.points)
            sizes = self._supports.sizes(n)
            unpruned = [self._cost((1,) * size, n, math.comb(width, size)) for size in sizes]
            if all(count <= limit for count, limit, _ in self._limits(unpruned)):
                return
        self._plan(n)

    def worst(self, n: int) -> Worst:
        plan = self._plan(n)
        screens = (screen for family, cost in plan for screen in self._screens(family, cost))
        is_large = sum(cost.steps for _, cost in plan if cost.is_screened) > _WORTH_THREADS
        screened = in_parallel(screens) if is_large else (screen() for screen in screens)
        value, sample = self._worst_among(list(track(screened, "screening", None)), n)
        return Worst(Optimum(value), dict(zip(sample.points, sample.copies, strict=True)))

    def _plan(self, n: int) -> list[tuple[Family, _Cost]]:
        """Samples among which one is worst, unless they are past a limit."""
        families = []
        for tables in self._supports.tables(n):
            if tables.size == n:
                families.append(Family(tables, (0,) * n, n))
            else:
                families += [Family(*group, n) for group in self._groups(tables.size)]
        costs = [self._cost(each.ranks, n, len(each.tables.points)) for each in families]
        for count, limit, what in self._limits(costs):
            require(count, limit, what, "take a smaller n")
        return list(zip(families, costs, strict=True))

    def _find_groups(self, size: int) -> list[tuple[Tables, Ranks]]:
        repeatable = self._supports.repeatable(size)
        return list(by_ranks(self._supports.tables(size)[0], repeatable))

    def _cost(self, ranks: Ranks, n: int, tables: int) -> _Cost:
        spare = n - len(ranks)
        multisets = tables * count_copies(ranks, spare)
        if not self._task.is_cube:
            labelled = tables * count_labellings(ranks, spare, self._task.k)
            return _Cost(multisets, labelled, _STEPS_A_VERTEX * labelled, self._task.loss is None)
        one_by_one = multisets * (_STEPS_A_VALUE + _STEPS_A_POINT * len(ranks) + n * n)
        in_bulk = means.steps(ranks, spare, tables, self._task.hypotheses.is_partial)
        return _Cost(multisets, 0, min(one_by_one, in_bulk), is_screened=in_bulk < one_by_one)

    def _limits(self, costs: list[_Cost]) -> list[tuple[int, int, str]]:
        """Counts, each with its limit and what it counts."""
        if self._task.is_cube:
            return [(sum(cost.steps for cost in costs), MAX_RATE_STEPS, "steps of the search")]
        return [
            (sum(cost.multisets for cost in costs), MAX_SOLVED_MULTISETS, "multisets to solve"),
            (sum(cost.labelled for cost in costs), MAX_LABELLED_BY_SOLVER, "labelled multisets"),
        ]

    def _screens(self, family: Family, cost: _Cost) -> Iterator[Screen]:
        if not cost.is_screened:
            return iter([partial(_unscreened, family)])
        if self._task.is_cube:
            return means.screens(family)
        return sequential.screens(self._task, family)

    def _worst_among(self, screened: list[Candidates], n: int) -> tuple[Fraction, _Sample]:
        """Solve samples from the highest bound down, until none is left that could be reported.

        The result does not depend on the floats: it is the least of the worst samples.
        """
        bounds = np.concatenate([each.bounds for each in screened])
        starts = np.cumsum([0] + [len(each.bounds) for each in screened])

        def sample_at(index: int) -> _Sample:
            part = int(np.searchsorted(starts, index, side="right")) - 1
            points, copies, _ = (array[index - starts[part]] for array in screened[part])
            return self._in_the_class(points.tolist(), copies.tolist())

        highest, *others = np.argsort(-bounds, kind="stable").tolist()
        worst = sample_at(highest)
        value = self._solved(worst)
        for index in track(others, "multisets", None):
            bound = float(bounds[index])  # Python compares it with a fraction exactly
            if bound < value:
                break
            sample = sample_at(index)
            if sample < worst or bound >= self._next_above(value, n):
                found = self._solved(sample)
                if found > value or (found == value and sample < worst):
                    value = found
                    worst = sample
        return value, worst

    def _in_the_class(self, columns: list[int], copies: list[int]) -> _Sample:
        points = self._supports.columns.points[columns].tolist()
        in_order, their_copies = zip(*sorted(zip(points, copies, strict=True)), strict=True)
        return _Sample(sum(copies) - len(copies), in_order, their_copies)

    def _next_above(self, value: Fraction, n: int) -> Fraction:
        """No optimum lies between the value and this, since a density is over at most k^n."""
        if self._task.loss is not None:
            return value
        other = 1 if self._task.is_cube else value.denominator  # there all are over 2^n
        return value + Fraction(1, other * self._task.k**n)

    def _solved(self, sample: _Sample) -> Fraction:
        if self._task.is_cube:
            table = sorted_rows(self._task.hypotheses.table[:, list(sample.points)])
            return cube_value(table, list(sample.copies))
        quotient = Quotient(self._task, dict(zip(sample.points, sample.copies, strict=True)))
        return optimum(quotient.problem(), fractional=True).value


def _unscreened(family: Family) -> Candidates:
    copies = list_copies(family.ranks, family.spare)
    bounds = np.full((len(copies), len(family.tables.points)), np.inf)
    return Candidates.among(family.tables, copies, bounds)
