"""Samples that may be worst, and the contest in which exact optima alone pick the one that is."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig.classes.task import Task
from oig.graphs.credits import cube_value
from oig.graphs.multisets import Quotient
from oig.graphs.worstcase.optima import Optimum, Worst, optimum
from oig.runner import in_parallel
from oig_solvers.support.arrays import Flags, Floats, Integers
from oig_solvers.support.progress import track
from oig_solvers.support.rows import sorted_rows


class Candidates(NamedTuple):
    """Agnostic samples on equally many points, each with a proved upper bound on its optimum."""

    points: Integers  # [sample, column]
    copies: Integers  # [sample, column]
    bounds: Floats

    def take(self, chosen: Integers | Flags | slice) -> Candidates:
        return Candidates(self.points[chosen], self.copies[chosen], self.bounds[chosen])


Screen = Callable[[], Candidates]
"""A piece of work that bounds some samples."""


def screened(screens: Iterable[Screen], is_large: bool) -> list[Candidates]:
    """Their results, `by_size`. Only a large job repays threads."""
    results = in_parallel(screens) if is_large else (screen() for screen in screens)
    return by_size(track(results, "screening", None))


def by_size(parts: Iterable[Candidates]) -> list[Candidates]:
    """The same samples, in one part for each number of points, the largest first."""
    groups: defaultdict[int, list[Candidates]] = defaultdict(list)
    for part in parts:
        if len(part.bounds):
            groups[part.points.shape[1]].append(part)
    in_order = (groups[size] for size in sorted(groups, reverse=True))
    return [Candidates(*map(np.concatenate, zip(*group, strict=True))) for group in in_order]


def by_copies(candidates: Candidates) -> Iterator[Candidates]:
    """Groups with one list of copies, once each sample's points are sorted by their copies."""
    order = np.argsort(candidates.copies, axis=1, kind="stable")
    points = np.take_along_axis(candidates.points, order, axis=1)
    copies = np.take_along_axis(candidates.copies, order, axis=1)
    together = Candidates(points, copies, candidates.bounds).take(np.lexsort(copies.T))
    starts = np.flatnonzero(np.diff(together.copies, axis=0).any(axis=1)) + 1
    return map(together.take, np.split(np.arange(len(copies)), starts))


class _Sample(NamedTuple):
    """Of two with the same optimum, the lesser is reported: more points, then earlier ones."""

    repeats: int
    points: tuple[int, ...]
    copies: tuple[int, ...]

    def as_mapping(self) -> dict[int, int]:
        return dict(zip(self.points, self.copies, strict=True))


class Contest:
    """The worst sample of n slots so far.

    In the end it is the least of all the worst candidates, so neither the floats nor the order of
    the work have a say. `points` gives the class's point for each of the candidates'.
    """

    def __init__(self, task: Task, n: int, points: Integers) -> None:
        self._task = task
        self.n = n
        self._points = points
        self._solved: set[_Sample] = set()
        self._leader: tuple[Fraction, _Sample] | None = None

    def after_the_highest(self, parts: list[Candidates]) -> list[Candidates]:
        """Solve the sample with the highest bound, and keep those that may be no better than it."""
        part = max(parts, key=lambda each: each.bounds.max())
        self._enter(part, int(part.bounds.argmax()))
        assert self._leader is not None
        just_below = np.nextafter(float(self._leader[0]), -np.inf)
        return by_size(each.take(each.bounds >= just_below) for each in parts)

    def winner(self, parts: list[Candidates]) -> Worst:
        """Solve the samples that could still be reported, from the highest bound down."""
        left = [
            (bound, part, i)
            for part in self.after_the_highest(parts)
            for i, bound in enumerate(part.bounds.tolist())
        ]
        left.sort(key=lambda entry: -entry[0])
        for _, part, i in track(left, "multisets", len(left)):
            self._enter(part, i)
        assert self._leader is not None
        value, sample = self._leader
        return Worst(Optimum(value), sample.as_mapping())

    def to_beat(self) -> Fraction:
        """An optimum above the leader's is at least this, since a density is over at most k^n."""
        assert self._leader is not None
        value, _ = self._leader
        if self._task.loss is not None:
            return value
        own = 1 if self._task.is_cube else value.denominator  # on the cube all are over 2^n
        return value + Fraction(1, own * self._task.k**self.n)

    def _enter(self, part: Candidates, i: int) -> None:
        """Solve a sample, unless its bound shows that it cannot take the lead."""
        points = self._points[part.points[i]]
        order = np.argsort(points)
        copies = part.copies[i, order].tolist()
        sample = _Sample(self.n - len(copies), tuple(points[order].tolist()), tuple(copies))
        bound = float(part.bounds[i])  # Python compares a float with a fraction exactly
        if sample in self._solved or not self._would_lead(bound, sample):
            return
        self._solved.add(sample)
        value = self._optimum(sample)
        if self._would_lead(value, sample):
            self._leader = (value, sample)

    def _would_lead(self, value: Fraction | float, sample: _Sample) -> bool:
        if self._leader is None:
            return True
        leading, leader = self._leader
        if sample < leader:
            return value >= leading
        return value > leading and value >= self.to_beat()

    def _optimum(self, sample: _Sample) -> Fraction:
        if self._task.is_cube:
            table = sorted_rows(self._task.hypotheses.table[:, list(sample.points)])
            return cube_value(table, list(sample.copies))
        problem = Quotient(self._task, sample.as_mapping()).problem()
        return optimum(problem, fractional=True).value
