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

from oig_solvers.engines.lp import glop, simplex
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
_PIVOT_WORK = 5_000_000  # entries of the matrix, summed over the exact pivots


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

    candidates = _candidates(game, options.deadline)
    with suppress(Unfinished):
        while lower < upper and (candidate := next(candidates, None)):
            rival = _orientation(problem, candidate.primal)
            if (load := rival.largest_load()) < upper:
                orientation, upper = rival, load
            weights = _witness(game, candidate.dual)
            if (bound := problem.lower_bound(weights)) > lower:
                witness, lower = weights, bound
    return Evidence(orientation, witness)


def _candidates(game: Game, deadline: Deadline) -> Iterator[Vertex]:
    """Exact solutions: of each basis that GLOP finds, then of pivots from the last."""
    pivots: Iterator[Vertex] = iter(())
    for settings in glop.SETTINGS:
        basis = glop.optimal_basis(game, settings, deadline)
        if basis is not None:
            pivots = _exact_solutions(game, basis, deadline)
            yield next(pivots)
    if game.list_size == 1:  # the pivots know no upper bounds
        yield from islice(pivots, _PIVOT_WORK // (len(game.costs.amount) + 1))


def _exact_solutions(game: Game, basis: glop.Basis, deadline: Deadline) -> Iterator[Vertex]:
    """The solutions of a basis and of those after it, with the LP in the simplex method's form.

    The rows are the vertices and then the edges. The columns are the options, λ, and one slack a
    vertex.
    """
    edge_rows = (game.vertices + np.arange(game.edges)).repeat(game.option_counts)
    columns = [{row: 1} for row in edge_rows.tolist()]
    for v, option, amount in zip(*(part.tolist() for part in game.costs), strict=True):
        if amount:
            columns[option][v] = columns[option].get(v, 0) + amount
    bound = len(columns)
    columns.append(dict.fromkeys(range(game.vertices), -1))
    first_slack = len(columns)
    columns += [{v: 1} for v in range(game.vertices)]
    right = dict(enumerate([*(-game.base).tolist(), *game.picks.tolist()]))

    # An option at its upper bound of 1 is a constant, and moves to the right-hand side.
    for option in basis.full_options:
        for row, amount in columns[option].items():
            right[row] -= amount
    constants = dict.fromkeys(basis.full_options, Fraction(1))

    basic = {bound, *basis.options}
    for row in basis.rows:
        basic.add(first_slack + row if row < game.vertices else len(columns) + row)
    for primal, dual in simplex.solutions(simplex.Program(columns, right, bound), basic, deadline):
        yield Vertex(primal | constants, {row: -weight for row, weight in dual.items()})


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
