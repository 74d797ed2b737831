"""The search for the minimax learner, by rounds.

Each round solves the game against a finite list of distributions, covers all distributions to find
some on which that learner does worse, and adds them. Floats only guide this: the upper bound is a
cover's, and the lower one is recomputed from the prior in integers.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from oig.games.arena import ONE, TOTAL, Arena
from oig.games.bernstein import lattice
from oig.games.board import Board
from oig.games.cells import hellinger
from oig.games.cover import Cover
from oig.games.matrix import Matrix, Play
from oig.graphs.multisets import count_multisets
from oig.learners.proofs import FAILURE
from oig_solvers.support import progress
from oig_solvers.support.arrays import Floats, Integers, offsets
from oig_solvers.support.deadline import Deadline

MAX_DISTRIBUTIONS = 4000
MAX_MATRIX = 40_000_000  # options times distributions
NEGLIGIBLE = 1e-8  # the narrowest gap that floats and the rounding can reach

_MOST_ROUNDS = 300
_FIRST_DISTRIBUTIONS = 100  # at most, on a grid
_NEW_DISTRIBUTIONS = 150  # at most, in one round
_FIRST_GAP = 0.003
_FINEST_DIGITS = 9  # of the learner's probabilities; `ONE` is a multiple of this power of 10
_ROUND_NUMBERS = 0.1
_WEIGHT_SCALE = 10**9

# These are shares of the gap that is left, or at the end of the tolerance. Together they leave room
# for the bracket to close. They were found by trial, and only speed depends on them.
_GAME_GAP = 0.25
_ROUNDING = 0.05
_COVER_ACCURACY = 0.3
_PRUNING = 0.03
_SPACING = 4.0  # the squared distance between two new distributions, per relative gain

Solver = Callable[[Matrix, float, Deadline], Play]
"""From a game, the gap to reach and a deadline, to both sides' strategies."""


class Aim(NamedTuple):
    """When to stop."""

    tolerance: float
    deadline: Deadline
    threshold: float | None = None  # it is enough to know on which side of this the value lies
    most_rounds: int = _MOST_ROUNDS

    def width(self, lower: float) -> float:
        return max(self.tolerance * abs(lower), NEGLIGIBLE)

    def goal(self, lower: float) -> float:
        """The upper bound that would do, even once the prior is pruned."""
        goal = lower + (1 - 2 * _PRUNING) * self.width(lower)
        return goal if self.threshold is None else max(goal, self.threshold - NEGLIGIBLE)

    def is_met(self, lower: float, upper: float) -> bool:
        if self.threshold is not None and lower - 2 * _PRUNING * self.width(lower) > self.threshold:
            return True
        return upper <= self.goal(lower)


class Attained(NamedTuple):
    """A learner, and its proved worst case."""

    shares: Integers  # of each option, over `ONE`
    cover: Cover


class Prior(NamedTuple):
    distributions: Integers
    weights: Integers


class Rounds:
    """The distributions so far, and the best prior on them. Values are in `arena.unit`."""

    def __init__(self, board: Board, aim: Aim) -> None:
        self._board = board
        self._aim = aim
        self._distributions = _grid(board.arena)
        counts = np.diff(board.option_starts)
        is_open = counts > 1
        is_open[0] = True  # a game needs an edge
        self._counts = counts[is_open]
        self._is_open = np.repeat(is_open, counts)  # by option
        self._game = self._matrix(self._distributions)
        self._weights: Floats = np.full(len(self._distributions), 1 / len(self._distributions))

    def run(
        self, solve: Solver, deadline: Deadline, lower: float = -math.inf
    ) -> tuple[Attained, float]:
        """The best learner that `solve` leads to, and the highest lower bound that it gives."""
        aim = self._aim
        best: Attained | None = None
        gap = _FIRST_GAP
        with progress.stage(f"rounds at {self._board.arena.examples} examples") as stage:
            while stage.done < aim.most_rounds:
                play = solve(self._game, _GAME_GAP * gap, deadline)
                if play.bound > lower:
                    lower = play.bound
                    if play.weights is not None:
                        self._weights = play.weights
                shares = self._rounded(play.chances, _ROUNDING * gap)
                value = float(self._game.loads(shares[self._is_open] / ONE).max())
                found = self._cover(shares, lower, value, deadline)
                best = _better(best, Attained(shares, found))
                if aim.is_met(lower, best.cover.upper / ONE) or deadline.left == 0:
                    break

                corners, values = found.worst_corners()
                shortfall = values[0] / ONE - lower
                narrower = max(min(gap, shortfall), aim.width(lower))
                is_stuck = found.is_cut_short and shortfall < aim.width(lower)
                has_grown = not is_stuck and self._add(corners, values / ONE - value, value)
                if is_stuck or not (has_grown or narrower < gap):
                    break
                gap = narrower if stage.done else max(shortfall, aim.width(lower))
                stage.done += 1
        assert best is not None

        # Where the optimum is in round numbers, as for a single hypothesis, this meets it exactly.
        shares = self._rounded(play.chances, _ROUND_NUMBERS)
        if self._game.loads(shares[self._is_open] / ONE).max() < best.cover.upper / ONE:
            best = _better(best, Attained(shares, self._cover(shares, lower, value, deadline)))
        return best, lower

    def prior(self) -> Prior:
        """The best so far, on as few distributions as keep nearly all of its bound."""
        weights = np.zeros(len(self._distributions))
        weights[: len(self._weights)] = self._weights
        lower = self._game.bayes(weights)
        enough = lower - _PRUNING * self._aim.width(lower)
        heaviest = np.argsort(-weights, kind="stable")
        count = 1
        while True:
            kept = heaviest[:count]
            whole = np.zeros(len(weights), np.int64)
            whole[kept] = np.ceil(weights[kept] * _WEIGHT_SCALE)
            if count >= len(weights) or self._game.bayes(whole / whole.sum()) >= enough:
                kept = kept[whole[kept] > 0]
                return Prior(self._distributions[kept], whole[kept])
            count += 1 + count // 8

    def _matrix(self, distributions: Integers) -> Matrix:
        """The game on the edges that have a choice."""
        costs, base = self._board.matrix(distributions)
        forced = costs[~self._is_open].sum(axis=0)
        return Matrix(costs[self._is_open], base + forced, offsets(self._counts))

    def _rounded(self, chances: Floats, error: float) -> Integers:
        """Shares over `ONE` for all options, with as few decimal digits as that error allows."""
        scale = 10 ** min(_FINEST_DIGITS, max(0, math.ceil(-math.log10(error))))
        starts = self._game.option_starts
        running = chances.cumsum()
        before = np.repeat(np.append(0, running)[starts[:-1]], self._counts)
        totals = np.repeat(np.add.reduceat(chances, starts[:-1]), self._counts)
        ends = np.rint((running - before) / totals * scale).astype(np.int64).clip(0, scale)
        ends[starts[1:] - 1] = scale
        shares = np.diff(ends, prepend=0)
        shares[starts[:-1]] = ends[starts[:-1]]
        every = np.full(len(self._is_open), ONE)
        every[self._is_open] = shares * (ONE // scale)
        return every

    def _cover(self, shares: Integers, lower: float, value: float, deadline: Deadline) -> Cover:
        """Fine enough to reach the goal, or else to show where this learner misses it."""
        goal = ONE * self._aim.goal(lower)
        least_gain = ONE * self._aim.width(lower) / 2

        def enough(highest: int) -> float:
            return max(goal, highest + _COVER_ACCURACY * max(highest - ONE * value, least_gain))

        return Cover(self._board.arena, self._board.output(shares), enough, deadline)

    def _add(self, corners: Integers, gains: Floats, value: float) -> bool:
        """Add the corners that gain most and are well apart. Says whether it could."""
        arena = self._board.arena
        corners = corners[gains > 0]
        places = hellinger(corners, arena.examples)
        # Around a peak the risk falls as the square of the distance, and failure as the distance.
        power = 2 if arena.question.objective == FAILURE else 1
        relative = np.minimum(gains[gains > 0] / max(abs(value), NEGLIGIBLE), 1)
        spacings = _SPACING * relative**power
        left = np.arange(len(corners))
        chosen: list[int] = []
        while len(left) and len(chosen) < _NEW_DISTRIBUTIONS:
            chosen.append(left[0])
            distances = np.square(places[left] - places[left[0]]).sum(axis=1)
            left = left[distances > spacings[left[0]]]

        count = len(self._distributions) + len(chosen)
        if not chosen or count > MAX_DISTRIBUTIONS or count * len(self._is_open) > MAX_MATRIX:
            return False
        new = corners[np.array(chosen, np.int64)]
        more = self._matrix(new)
        self._distributions = np.concatenate([self._distributions, new])
        self._game = self._game._replace(
            costs=np.hstack([self._game.costs, more.costs]),
            base=np.concatenate([self._game.base, more.base]),
        )
        return True


def _better(best: Attained | None, rival: Attained) -> Attained:
    return rival if best is None or rival.cover.upper < best.cover.upper else best


def _grid(arena: Arena) -> Integers:
    """Distributions that are spread evenly over all the roots."""
    simplices = {tuple(root.atoms.tolist()) for root in arena.roots}
    parts = []
    for atoms in sorted(simplices):
        degree = 1
        most = _FIRST_DISTRIBUTIONS // len(simplices)
        while len(atoms) > 1 and count_multisets(len(atoms), 2 * degree) <= most:
            degree *= 2
        draws = lattice(len(atoms), degree).draws
        part = np.zeros((len(draws), arena.atoms), np.int64)
        part[:, atoms] = draws * (TOTAL // degree)
        parts.append(part)
    return np.unique(np.concatenate(parts), axis=0)
