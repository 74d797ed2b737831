"""A dense game with few vertices, in floats, by Mehrotra's interior-point method.

Each edge's own equation is eliminated, which leaves one small system on the vertices. The method
stops early, at the centre of the learners that are nearly optimal. Unlike a vertex of the LP, such
a learner also does well on distributions that the game lacks, so few rounds are needed.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from oig.games.matrix import Matrix, Play
from oig_solvers.support.arrays import Floats
from oig_solvers.support.deadline import Deadline

_MOST_STEPS = 80
_TO_THE_BOUNDARY = 0.99
_REGULARISER = 1e-11  # on a diagonal of ones; well above what rounding takes from it


class _Point(NamedTuple):
    """Two pairs of complementary variables, or a step for them."""

    chances: Floats
    slacks: Floats  # of the vertices, under the bound
    surcharges: Floats  # of the options, over their edges' prices
    weights: Floats

    def moved(self, step: _Point, share: float) -> _Point:
        """That share of the way to the boundary, or the whole step; each side by itself."""
        learner = _reach([self.chances, self.slacks], [step.chances, step.slacks], share)
        adversary = _reach([self.surcharges, self.weights], [step.surcharges, step.weights], share)
        return _Point(
            self.chances + learner * step.chances,
            self.slacks + learner * step.slacks,
            self.surcharges + adversary * step.surcharges,
            self.weights + adversary * step.weights,
        )

    @property
    def mean_product(self) -> float:
        total = self.chances @ self.surcharges + self.slacks @ self.weights
        return float(total / (len(self.chances) + len(self.slacks)))


def near_optimum(game: Matrix, gap: float, deadline: Deadline) -> Play:
    """Strategies whose bounds are within that gap, if floats and time allow."""
    point = _start(game)
    for _ in range(_MOST_STEPS):
        is_close = game.loads(point.chances).max() - game.bayes(point.weights) <= gap
        if is_close or deadline.left == 0:
            break
        newton = _Newton(game, point)
        on_options = -point.chances * point.surcharges
        on_vertices = -point.slacks * point.weights
        trial = newton.step(on_options, on_vertices)
        goal = point.mean_product * (point.moved(trial, 1).mean_product / point.mean_product) ** 3
        on_options += goal - trial.chances * trial.surcharges
        on_vertices += goal - trial.slacks * trial.weights
        point = point.moved(newton.step(on_options, on_vertices), _TO_THE_BOUNDARY)
    weights = point.weights / point.weights.sum()
    return Play(point.chances, weights, game.bayes(weights))


def _start(game: Matrix) -> _Point:
    """Both sides play uniformly, with as much room as their gap."""
    counts = np.diff(game.option_starts)
    chances = np.repeat(1 / counts, counts)
    weights = np.full(len(game.base), 1 / len(game.base))
    loads = game.loads(chances)
    room = loads.max() - game.bayes(weights) + np.finfo(float).eps
    prices = game.costs @ weights
    least = np.repeat(np.minimum.reduceat(prices, game.option_starts[:-1]), counts)
    return _Point(chances, loads.max() - loads + room, prices - least + room / len(counts), weights)


def _reach(values: list[Floats], steps: list[Floats], share: float) -> float:
    fastest_fall = max(
        float((-step / value).max()) for value, step in zip(values, steps, strict=True)
    )
    return min(1.0, share / fastest_fall) if fastest_fall > 0 else 1.0


class _Newton:
    """The linear system at one point."""

    def __init__(self, game: Matrix, point: _Point) -> None:
        self._game = game
        self._point = point
        self._counts = np.diff(game.option_starts)
        self._ease = point.chances / point.surcharges  # with which an option's chance moves
        self._shares = self._ease / self._per_edge(self._ease)

        spread = self._spread()
        normal = spread.T @ spread
        normal[np.diag_indices_from(normal)] += point.slacks / point.weights
        self._scale = 1 / np.sqrt(normal.diagonal())
        normal *= self._scale
        normal *= self._scale[:, None]
        normal[np.diag_indices_from(normal)] += _REGULARISER
        self._factor = linalg.cho_factor(normal.T, overwrite_a=True, check_finite=False)

    def _spread(self) -> Floats:
        """A root of the costs' covariance within the edges, with each option weighted by its ease.

        Centring would give one row an option. A reflection that sends the mean's direction to each
        edge's first option leaves one row fewer an edge, which with two labels is half of them.
        """
        costs, _, starts = self._game
        firsts = starts[:-1]
        first_roots = np.sqrt(self._shares[firsts])
        weights = self._shares.copy()
        weights[firsts] += first_roots
        weights /= np.repeat(1 + first_roots, self._counts)
        centres = sparse.csr_array((weights, np.arange(len(weights)), starts)) @ costs

        others = np.delete(np.arange(len(weights)), firsts)
        spread: Floats = costs[others]
        spread -= np.repeat(centres, self._counts - 1, axis=0)
        spread *= np.sqrt(self._ease[others, None])
        return spread

    def step(self, on_options: Floats, on_vertices: Floats) -> _Point:
        """The step that changes the products of the two pairs by this much, to first order."""
        point = self._point
        costs = self._game.costs
        pull = on_options / point.chances
        right = (self._ease * self._centred(pull)) @ costs + on_vertices / point.weights
        sides = np.column_stack([right * self._scale, self._scale])
        solved = linalg.cho_solve(self._factor, sides, check_finite=False)
        free, per_bound = solved.T * self._scale
        bound = free.sum() / per_bound.sum()  # so that the weights keep their sum
        weights = free - bound * per_bound

        urge = self._centred(pull - costs @ weights)
        chances = self._ease * urge
        return _Point(chances, bound - chances @ costs, pull - urge, weights)

    def _centred(self, values: Floats) -> Floats:
        return values - self._per_edge(values * self._shares)

    def _per_edge(self, values: Floats) -> Floats:
        """For each option, the sum over its edge."""
        sums = np.add.reduceat(values, self._game.option_starts[:-1])
        return np.repeat(sums, self._counts)
