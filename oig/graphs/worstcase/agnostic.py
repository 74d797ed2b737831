"""The agnostic search: bound many samples in floats, and solve those that may be worst exactly."""

import math
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from oig.classes.task import Task
from oig.graphs.credits import MAX_COPIES
from oig.graphs.worstcase import means
from oig.graphs.worstcase.candidates import Candidates, Contest, Screen, screened
from oig.graphs.worstcase.copies import (
    Family,
    Ranks,
    by_ranks,
    count_copies,
    count_labellings,
    list_copies,
)
from oig.graphs.worstcase.narrowing import narrowed
from oig.graphs.worstcase.optima import Worst
from oig.graphs.worstcase.supports import MAX_SETS, Supports
from oig.graphs.worstcase.tables import Tables
from oig_solvers.support.limits import require

MAX_RATE_STEPS = 10**11  # with two labels; a step is the time of one credit in the screen
MAX_SOLVED_MULTISETS = 3_000_000  # without the formula
MAX_LABELLED_BY_SOLVER = 10**8

# About what one exact value of two labels takes. Its integers grow with n, as do its branches.
_STEPS_A_VALUE = 200_000
_STEPS_A_POINT = 20_000
_WORTH_THREADS = 10**7  # steps
_STEPS_A_VERTEX = 10  # in the screen for more labels


class _Cost(NamedTuple):
    """What a family's samples take."""

    multisets: int
    labelled: int
    steps: int
    in_bulk: bool = False  # whether `means` is to screen them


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
        is_large = sum(cost.steps for _, cost in plan) > _WORTH_THREADS
        parts = screened((screen for each in plan for screen in _screens(*each)), is_large)
        contest = Contest(self._task, n, self._supports.columns.points)
        if not self._task.is_cube and self._task.loss is None:
            parts = narrowed(self._task, self._supports, parts, contest, is_large)
        return contest.winner(parts)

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
            return _Cost(multisets, labelled, _STEPS_A_VERTEX * labelled)
        one_by_one = multisets * (_STEPS_A_VALUE + _STEPS_A_POINT * len(ranks) + n * n)
        in_bulk = means.steps(ranks, spare, tables, self._task.hypotheses.is_partial)
        return _Cost(multisets, 0, min(one_by_one, in_bulk), in_bulk < one_by_one)

    def _limits(self, costs: list[_Cost]) -> list[tuple[int, int, str]]:
        """Counts, each with its limit and what it counts."""
        if self._task.is_cube:
            return [(sum(cost.steps for cost in costs), MAX_RATE_STEPS, "steps of the search")]
        return [
            (sum(cost.multisets for cost in costs), MAX_SOLVED_MULTISETS, "multisets to solve"),
            (sum(cost.labelled for cost in costs), MAX_LABELLED_BY_SOLVER, "labelled multisets"),
        ]


def _screens(family: Family, cost: _Cost) -> Iterable[Screen]:
    return means.screens(family) if cost.in_bulk else [partial(_unscreened, family)]


def _unscreened(family: Family) -> Candidates:
    copies = list_copies(family.ranks, family.spare)
    lanes, lists = np.indices((len(family.tables.points), len(copies))).reshape(2, -1)
    return Candidates(family.tables.points[lanes], copies[lists], np.full(len(lanes), np.inf))
