"""Exact solutions from a floating-point estimate, with no basis.

An estimate shows which vertices have the largest load, and which options are in use. If it is right
about that, optimal play solves two linear systems, one the other's transpose:

- chances move among each edge's options in use, until those vertices' loads are equal;
- weights on those vertices make each edge's options in use cost the same.

The unknowns that they leave free keep their estimates, rounded. So only the few vertices that bind
are solved for, and the rest have room for the rounding.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from oig_solvers.engines.lp.candidate import Candidate, over_one_denominator
from oig_solvers.engines.lp.gradient import Estimate
from oig_solvers.engines.lp.sparse import Factorisation, Vector
from oig_solvers.model.game import Game
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import Unfinished

_GRID = 1 << 44  # the denominator of a rounded chance
_NOISE = 1e-8  # a smaller chance is taken for 0, and loads that are closer for equal


def candidates(game: Game, estimate: Estimate, deadline: Deadline) -> Iterator[Candidate]:
    """The solutions of the two systems; then the estimate itself, for the sake of its bounds."""
    rounded = _rounded(estimate)
    if estimate.gap < _NOISE:
        with suppress(Unfinished):
            yield _corrected(game, estimate, rounded.shares, deadline)
    yield rounded


def _rounded(estimate: Estimate) -> Candidate:
    """On the grid. An edge's likeliest option gets what the others lose."""
    chances = estimate.chances.T
    shares = np.where(chances > _NOISE, chances * _GRID, 0).astype(np.int64)
    edges = np.arange(len(shares))
    shares[edges, shares.argmax(axis=1)] += _GRID - shares.sum(axis=1)
    weights = (estimate.weights * _GRID).astype(np.int64)
    return Candidate(shares.ravel(), _GRID, weights)


def _corrected(game: Game, estimate: Estimate, shares: Integers, deadline: Deadline) -> Candidate:
    """The solutions of the two systems, near these shares and the estimate's weights."""
    binds = estimate.loads >= estimate.loads.max() - _NOISE
    binding = np.flatnonzero(binds).tolist()
    by_edge = shares.reshape(game.edges, -1)
    likeliest = (game.option_starts[:-1] + by_edge.argmax(axis=1)).repeat(game.option_counts)

    rows = _moves(game, shares > 0, likeliest, binds)
    bound = game.options  # the row of λ
    rows[bound] = dict.fromkeys(binding, Fraction(-1))
    factors = Factorisation(rows, deadline)

    loads = game.loads(shares, _GRID).tolist()
    moves = factors.solve_transposed({v: -loads[v] for v in binding})
    moved, q = over_one_denominator(moves, game.options)
    exact = shares.astype(object) * q + moved
    np.subtract.at(exact, likeliest, moved)

    free = {v: Fraction(estimate.weights[v]) for v in set(binding) - factors.pivot_columns}
    weights, _ = over_one_denominator(factors.solve({bound: -1}, free), game.vertices)
    return Candidate(exact, _GRID * q, weights)


def _moves(game: Game, in_use: Flags, likeliest: Integers, binds: Flags) -> dict[int, Vector]:
    """For each option in use, how the binding loads change as it takes from the likeliest."""
    matters = binds[game.costs.vertex] & in_use[game.costs.option]
    costs: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for v, option, amount in zip(*(part[matters].tolist() for part in game.costs), strict=True):
        costs[option][v] += amount

    touched = np.isin(likeliest, likeliest[list(costs)])
    takers = np.flatnonzero(in_use & touched & (likeliest != np.arange(game.options)))
    moves = {}
    for taker, giver in zip(takers.tolist(), likeliest[takers].tolist(), strict=True):
        gained, lost = costs[taker], costs[giver]
        changes = {v: gained.get(v, 0) - lost.get(v, 0) for v in gained | lost}
        moves[taker] = {v: Fraction(change) for v, change in changes.items() if change}
    return moves
