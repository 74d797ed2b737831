"""`rate(n)` and `agnostic_rate(n)`: the optimal error on the worst multiset of n points.

One class goes to the search behind `error_rate`. Many small ones are taken together: their
restrictions to each number of points are pooled, and each distinct one is solved once.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial, reduce
from itertools import chain, combinations, pairwise

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import ZERO_ONE, Loss
from oig.classes.task import Task
from oig.graphs.credits import binomial_sum, count_credits
from oig.graphs.multisets import count_multisets
from oig.graphs.rates import RateSearch
from oig.labels import Label
from oig.measures.batch import HUGE_EXPONENT, Batch, Universe, all_rows
from oig.measures.columns import Column, integers, listed
from oig.measures.declaration import Measure, Role
from oig.measures.densities import density
from oig_solvers.support.arrays import Integers, holding
from oig_solvers.support.errors import LimitError
from oig_solvers.support.progress import track
from oig_solvers.support.rows import flag_words

RATES = {"rate": False, "agnostic_rate": True}
"""Their names in expressions, and whether each is agnostic."""

_POOLED_CLASSES = 8  # fewer do not repay pooling
_POOLED_ROWS = 64  # possible ones, up to which `density` solves a batch at once
_POOLED_MULTISETS = 400_000  # labelled ones, past which a class's own search prunes better


def rate_measure(name: str, n: int, loss: Loss | None) -> Measure:
    """One of `RATES` at one size. A loss other than 0-1 tells a point's labels apart."""
    call = f"{name}({n})"
    return Measure(call, _Rate(n, RATES[name], loss), call, call, Role.NUMBER, loss is None)


@dataclass(frozen=True)
class _Rate:
    n: int
    agnostic: bool
    loss: Loss | None

    def __call__(self, batch: Batch) -> Column[Fraction]:
        universe = batch.universe
        most = min(self.n, len(universe.sample))  # points of a sample
        is_small = universe.k ** min(len(universe.sample), HUGE_EXPONENT) <= _POOLED_ROWS
        if len(batch) < _POOLED_CLASSES or not is_small or not universe.is_total.all():
            return self._one_by_one(batch)
        if not self._has_bulk_method(universe):
            return _largest(_on_restrictions(batch, most, self._one_by_one))
        worst = partial(_worst_agnostic if self.agnostic else _worst_realizable, n=self.n)
        by_size = (_on_restrictions(batch, size, worst) for size in range(1, most + 1))
        return _largest(list(chain(*by_size))).mapped(lambda optimum: optimum / self.n)

    def _one_by_one(self, batch: Batch) -> Column[Fraction]:
        classes = track(range(len(batch)), "rates", len(batch))
        return listed([self._alone(batch.hypotheses(i)) for i in classes])

    def _alone(self, hypotheses: HypothesisClass) -> Fraction:
        search = RateSearch(Task(hypotheses, self.agnostic, self.loss or ZERO_ONE))
        search.require(self.n)
        rate = search.at(self.n)
        if rate.status == "claimed":
            raise LimitError(f"the rate at n = {self.n} has no proof at this size")
        return rate.value

    def _has_bulk_method(self, universe: Universe) -> bool:
        if self.loss is not None:
            return False
        if not self.agnostic:
            return True
        multisets = count_multisets(2 * len(universe.sample), self.n)
        return universe.k == 2 and multisets <= _POOLED_MULTISETS


def _on_restrictions(
    batch: Batch, size: int, compute: Callable[[Batch], Column[Fraction]]
) -> list[Column[Fraction]]:
    """For each set of that many points, the values of the classes' restrictions to it."""
    pool, places = _restrictions(batch, size)
    column = compute(pool)
    return [Column(column.codes[each], column.values) for each in places]


def _restrictions(batch: Batch, size: int) -> tuple[Batch, Integers]:
    """The distinct restrictions to that many points, and their places by [set of points, class]."""
    hypotheses = batch.universe.hypotheses
    k = batch.universe.k
    supports = list(combinations(range(len(hypotheses.points)), size))
    by_support = np.zeros((k**size, len(supports), len(batch)), bool)
    for number, support in enumerate(supports):
        patterns = np.ravel_multi_index(tuple(hypotheses.table[:, support].T), (k,) * size)
        for pattern, has_row in zip(patterns, batch.member, strict=True):
            by_support[pattern, number] |= has_row
    member = by_support.reshape(k**size, -1)
    words = flag_words(member.T).ravel()
    _, first, places = np.unique(words, return_index=True, return_inverse=True)
    universe = all_rows(size, tuple(hypotheses.labels))
    pool = Batch(universe, np.ascontiguousarray(member[:, first]), np.ones(len(first), np.int64))
    return pool, places.reshape(len(supports), len(batch))


def _worst_realizable(pool: Batch, n: int) -> Column[Fraction]:
    """The largest optimum on n slots that use every point.

    A repeated point has no edges and only splits the graph, so a worst sample repeats just one.
    """
    points = len(pool.universe.sample)
    if points == n:
        return density(pool)
    labels = tuple(pool.universe.hypotheses.labels)
    universes = (_repeating(points, labels, x) for x in track(range(points), "samples", points))
    return _largest([density(Batch(each, pool.member, pool.weights)) for each in universes])


@lru_cache(maxsize=32)
def _repeating(points: int, labels: tuple[Label, ...], repeated: int) -> Universe:
    """Two copies give the same graph as any more do."""
    once = all_rows(points, labels)
    return Universe(once.hypotheses, once.sample | {repeated: 2})


def _worst_agnostic(pool: Batch, n: int) -> Column[Fraction]:
    """The same for the agnostic graph on two labels: n/2 less the least mean credit."""
    table = pool.universe.hypotheses.table
    points = table.shape[1]
    handicap = np.multiply(~pool.member, n + 1, dtype=holding(n + 1))  # for the rows that it lacks

    def total_credit(cuts: tuple[int, ...]) -> Integers:
        copies = [end - start for start, end in pairwise((0, *cuts, n))]
        return binomial_sum(count_credits(table, copies, handicap), copies)

    ways = track(combinations(range(1, n), points - 1), "samples", math.comb(n - 1, points - 1))
    least = reduce(np.minimum, map(total_credit, ways))
    return integers(least).mapped(lambda total: Fraction(n, 2) - Fraction(total, 1 << n))


def _largest(columns: list[Column[Fraction]]) -> Column[Fraction]:
    """Each class's largest value."""
    values = sorted({value for column in columns for value in column.values})
    rank = {value: place for place, value in enumerate(values)}
    ranks = (np.array([rank[value] for value in each.values])[each.codes] for each in columns)
    return integers(reduce(np.maximum, ranks)).mapped(values.__getitem__)
