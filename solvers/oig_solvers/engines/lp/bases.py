"""Exact solutions of the LP's bases: GLOP finds one, and fractions do the rest."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

import numpy as np

from oig_solvers.engines.lp import glop, simplex
from oig_solvers.engines.lp.candidate import Candidate, over_one_denominator
from oig_solvers.model.game import Game
from oig_solvers.support.deadline import Deadline

_PIVOT_WORK = 5_000_000  # entries of the matrix, summed over the exact pivots


def candidates(game: Game, deadline: Deadline) -> Iterator[Candidate]:
    """Exact solutions: of each basis that GLOP finds, then of pivots from the last."""
    pivots: Iterator[Candidate] = iter(())
    for settings in glop.SETTINGS:
        basis = glop.optimal_basis(game, settings, deadline)
        if basis is not None:
            pivots = _exact_solutions(game, basis, deadline)
            yield next(pivots)
    if game.list_size == 1:  # the pivots know no upper bounds
        yield from islice(pivots, _PIVOT_WORK // (len(game.costs.amount) + 1))


def _exact_solutions(game: Game, basis: glop.Basis, deadline: Deadline) -> Iterator[Candidate]:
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
        shares, denominator = over_one_denominator(primal | constants, game.options)
        duals, _ = over_one_denominator(dual, game.vertices)
        yield Candidate(shares, denominator, -duals)
