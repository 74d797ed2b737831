"""The fractional optimum of any game: GLOP finds a basis, and fractions do the rest.

Minimise the bound λ, subject to one row a vertex (load ≤ λ) and one an edge (its probabilities add
up). The exact primal solution of the basis is the orientation, and the exact dual one the witness.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, pairwise

import numpy as np

from oig_solvers.engines.lp import bases
from oig_solvers.engines.lp.simplex import Vertex
from oig_solvers.engines.lp.sparse import Vector
from oig_solvers.engines.registry import LISTED, engine
from oig_solvers.model.evidence import Evidence, Listed, Orientation
from oig_solvers.model.game import Game
from oig_solvers.model.options import Objective, Options
from oig_solvers.support.arrays import INT64, Flags, Integers
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import Unfinished
from oig_solvers.support.limits import require

MAX_OPTIONS = 2_000_000


@engine("lp", LISTED, [Objective.FRACTIONAL])
def solve(problem: Listed, options: Options) -> Evidence[Orientation[Listed]]:
    """The best orientation and the best witness met, once they agree or the time is up."""
    game = problem.game
    require(game.options, MAX_OPTIONS, "variables of the LP")
    witness: Integers | Flags
    if options.start is None:
        orientation, witness = _orientation(problem, {}), _witness(game, {})
    else:
        orientation, witness = options.start.orientation.explicit(), options.start.witness
    upper = orientation.largest_load()
    lower = problem.lower_bound(witness)

    candidates = bases.candidates(game, options.deadline)
    with suppress(Unfinished):
        while lower < upper and (candidate := next(candidates, None)):
            rival = _orientation(problem, candidate.primal)
            if (load := rival.largest_load()) < upper:
                orientation, upper = rival, load
            weights = _witness(game, candidate.dual)
            if (bound := problem.lower_bound(weights)) > lower:
                witness, lower = weights, bound
    return Evidence(orientation, witness)


def _orientation(problem: Listed, primal: Vector) -> Orientation[Listed]:
    """These probabilities, mended into distributions where the basis was not quite feasible."""
    game = problem.game
    numerators, q = _over_one_denominator(primal, game.options)
    shares = [min(max(share, 0), q) for share in numerators]
    spans = pairwise(game.option_starts.tolist())
    for (first, last), picks in zip(spans, game.picks.tolist(), strict=True):
        missing = picks * q - sum(shares[first:last])
        if missing:
            for option in sorted(range(first, last), key=lambda option: -shares[option]):
                mended = min(max(shares[option] + missing, 0), q)
                missing -= mended - shares[option]
                shares[option] = mended
    return Orientation(problem, np.array(shares, np.int64 if q <= INT64 // 2 else object), q)


def _witness(game: Game, dual: Vector) -> Integers:
    """The vertices' dual values as integer weights; equal ones if none is positive."""
    numerators, _ = _over_one_denominator(dual, game.vertices)
    weights = [max(weight, 0) for weight in numerators]
    return np.array(weights if any(weights) else [1] * game.vertices, object)


def _over_one_denominator(values: Vector, count: int) -> tuple[list[int], int]:
    """The first `count` values as numerators, and their common denominator."""
    q = math.lcm(*{value.denominator for j, value in values.items() if j < count})
    ratios = (values.get(j, 0).as_integer_ratio() for j in range(count))
    return [numerator * (q // denominator) for numerator, denominator in ratios], q
