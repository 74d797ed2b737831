"""A game's saddle point in floating point, by the primal-dual hybrid gradient method.

The learner steps against the prices of its options, and the adversary along the loads. A step costs
two products with the matrix. Within a round the steps are doubled, and pulled back towards the
round's start, as in Halpern's iteration. Each round sizes its steps anew.

Nothing here calls BLAS, whose sums depend on the number of cores.
"""

import math
from contextlib import suppress
from functools import reduce
from itertools import accumulate
from operator import add
from typing import NamedTuple

import numpy as np

from oig_solvers.model.game import Game
from oig_solvers.support.arrays import Floats, magnitude
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import Unfinished

_SETTLED = 1e-10  # the error at which to stop
_STEPS_A_VERTEX = 2  # so many take about as long as the simplex method would
_SHORTEST_ROUND = 40  # steps
_ROUND_GROWTH = 0.15  # a round takes this share of the steps so far, as hard games need long ones

# A vertex steps as if it had a floor's more weight, so that one with none can gain some. The floor
# sinks each round, to let ever smaller weights settle.
_FIRST_FLOOR = 0.3  # of the mean weight
_FLOOR_DECAY = 0.7

# The balance lengthens the adversary's steps, and shortens the learner's.
_FIRST_BALANCE = 3.0
_BALANCE_RANGE = (1e-3, 1e3)

_LEAST_STAKE = 1e-6  # a smaller one would ask for a step that drowns the digits of its variable
_SHORT_COLUMN = 16  # options; past so many, numpy's sort beats inserting
_TINY = 1e-100  # keeps a divisor from 0


class Estimate(NamedTuple):
    """Nearly optimal play on both sides. Loads are in multiples of the largest cost."""

    chances: Floats  # [option, edge]
    weights: Floats  # of the vertices; they add up to 1
    loads: Floats
    gap: float  # between the bounds that the two sides prove

    @property
    def error(self) -> float:
        """The gap, or the room left at a vertex with weight, which a tiny weight would hide."""
        room = self.loads.max() - self.loads
        return max(self.gap, float(room[self.weights > 0].max(initial=0)))


class _Point(NamedTuple):
    """Numbers for the learner's variables, and numbers for the adversary's."""

    edges: Floats
    vertices: Floats


def takes(game: Game) -> bool:
    """Whether each edge picks one of equally many options, as it does under any loss."""
    return game.list_size == 1 and len(np.unique(game.option_counts)) == 1


def estimate(game: Game, deadline: Deadline) -> Estimate:
    """The estimate once it has settled, or the steps or the time have run out."""
    saddle = _Saddle(game)
    point = saddle.centre()
    floor = _FIRST_FLOOR / game.vertices
    balance = _FIRST_BALANCE
    taken = 0
    with suppress(Unfinished):
        while taken < _STEPS_A_VERTEX * game.vertices and saddle.estimate(point).error > _SETTLED:
            steps = max(_SHORTEST_ROUND, int(_ROUND_GROWTH * taken))
            sizes = saddle.step_sizes(point.vertices + floor)
            balanced = _Point(sizes.edges / balance, sizes.vertices * balance)
            end = saddle.round(point, balanced, steps, deadline)
            balance = _rebalanced(balance, point, end, sizes)
            point = end
            floor *= _FLOOR_DECAY
            taken += steps
    return saddle.estimate(point)


def _rebalanced(balance: float, start: _Point, end: _Point, sizes: _Point) -> float:
    """Favour the side that has just moved further, as it likely has further to go."""
    learner, adversary = (
        math.sqrt(((last - first) ** 2 / size).sum()) + _TINY
        for first, last, size in zip(start, end, sizes, strict=True)
    )
    return float(np.clip(math.sqrt(balance * adversary / learner), *_BALANCE_RANGE))


class _Saddle:
    """The game's matrix in floats, with the options in the order [option, edge]."""

    def __init__(self, game: Game) -> None:
        from scipy.sparse import csr_array

        edges = game.edges
        width = game.options // edges
        self._shape = (width, edges)

        vertex, option, amount = game.costs
        scale = magnitude(amount) or 1
        edge, rank = np.divmod(option, width)
        places = (vertex.astype(np.int32), (rank * edges + edge).astype(np.int32))
        entries = (amount / scale).astype(float)
        self._base = (game.base / scale).astype(float)
        self._by_vertex = csr_array((entries, places), (game.vertices, game.options))
        self._by_option = self._by_vertex.T.tocsr()

        # [edge, vertex]: how far the vertex's costs on the edge's options are from all equal
        blocks = [self._by_option[j * edges : (j + 1) * edges] for j in range(width)]
        mean = sum(blocks) / width
        self._stakes = reduce(add, ((block - mean).power(2) for block in blocks)).sqrt()
        self._stakes.data = self._stakes.data.clip(min=_LEAST_STAKE)

    def centre(self) -> _Point:
        """Both sides play uniformly."""
        width, _ = self._shape
        vertices = len(self._base)
        return _Point(np.full(self._shape, 1 / width), np.full(vertices, 1 / vertices))

    def step_sizes(self, weights: Floats) -> _Point:
        """The longest that Schur's test allows, with each vertex's in proportion to its weight.

        The best weights differ by orders of magnitude, which equal steps take far longer to find.
        """
        at_edges = self._stakes @ weights
        at_vertices = self._stakes.sum(axis=0)
        return _Point(1 / _positive(at_edges), weights / _positive(at_vertices))

    def round(self, start: _Point, sizes: _Point, steps: int, deadline: Deadline) -> _Point:
        """Where a round of steps ends."""
        chances, weights = start
        for step in range(steps):
            deadline.check()
            next_chances = _distributions(chances - sizes.edges * self._prices(weights))
            chances = 2 * next_chances - chances
            raised = weights + sizes.vertices * self._loads(chances)
            next_weights = _distribution(raised, sizes.vertices)
            weights = 2 * next_weights - weights

            pull = 1 / (step + 2)
            chances += pull * (start.edges - chances)
            weights += pull * (start.vertices - weights)
        return _Point(next_chances, next_weights)

    def estimate(self, point: _Point) -> Estimate:
        chances, weights = point
        loads = self._loads(chances)
        lower = self._prices(weights).min(axis=0).sum() + (self._base * weights).sum()
        return Estimate(chances, weights, loads, float(loads.max() - lower))

    def _loads(self, chances: Floats) -> Floats:
        return np.asarray(self._by_vertex @ chances.ravel() + self._base)

    def _prices(self, weights: Floats) -> Floats:
        return np.asarray(self._by_option @ weights).reshape(self._shape)


def _positive(stakes: Floats) -> Floats:
    """With 1 for 0: where nothing is at stake, any step is safe."""
    return np.where(stakes > 0, stakes, 1)


def _distributions(values: Floats) -> Floats:
    """The nearest distribution to each column."""
    totals = accumulate(_descending(values))
    levels = ((total - 1) / count for count, total in enumerate(totals, 1))
    level = reduce(np.maximum, levels)
    return np.maximum(values - level, 0)


def _descending(values: Floats) -> list[Floats]:
    """The rows, once each column is sorted downwards."""
    if len(values) > _SHORT_COLUMN:
        return list(np.sort(values, axis=0)[::-1])
    descending: list[Floats] = []
    for row in values:  # an insertion sort of all columns at once; numpy's is slow on short ones
        for place, other in enumerate(descending):
            descending[place], row = np.maximum(other, row), np.minimum(other, row)
        descending.append(row)
    return descending


def _distribution(values: Floats, rates: Floats) -> Floats:
    """Lower the values at these rates until what stays positive adds up to 1."""
    kept, kept_rates = values, rates
    while True:
        level = (kept.sum() - 1) / kept_rates.sum()
        stays = kept > level * kept_rates
        if stays.all() or not stays.any():
            return np.asarray(np.maximum(values - level * rates, 0))
        kept, kept_rates = kept[stays], kept_rates[stays]
