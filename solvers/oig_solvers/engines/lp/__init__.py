"""The fractional optimum of any game: floats find where it is, and fractions do the rest.

Minimise the bound λ, subject to one row a vertex (load ≤ λ) and one an edge (its probabilities add
up). An exact primal solution is the orientation, and an exact dual one the witness.

A large game is first solved from a gradient method's estimate (`face`). Small games, and those that
the estimate does not settle, are solved from a basis of the simplex method (`bases`).
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from oig_solvers.engines.lp import face, gradient
from oig_solvers.engines.lp.candidate import Candidate
from oig_solvers.engines.registry import LISTED, engine
from oig_solvers.model.evidence import Evidence, Listed, Orientation
from oig_solvers.model.game import Game
from oig_solvers.model.options import Objective, Options
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import Unfinished
from oig_solvers.support.limits import require

MAX_OPTIONS = 2_000_000
LARGE = 1000  # vertices; on fewer, the simplex method ends about as soon as SciPy is imported


@engine("lp", LISTED, [Objective.FRACTIONAL])
def solve(problem: Listed, options: Options) -> Evidence[Orientation[Listed]]:
    """The best orientation and the best witness met, once they agree or the time is up."""
    game = problem.game
    require(game.options, MAX_OPTIONS, "variables of the LP")
    witness: Integers | Flags
    if options.start is None:
        first_options = game.cheapest(np.arange(game.options))
        orientation = Orientation.of_chances(problem, first_options.astype(np.int64))
        witness = np.ones(game.vertices, np.int64)
    else:
        orientation, witness = options.start.orientation.explicit(), options.start.witness
    upper = orientation.largest_load()
    lower = problem.lower_bound(witness)

    candidates = _candidates(game, options.deadline)
    with suppress(Unfinished):
        while lower < upper and (candidate := next(candidates, None)):
            rival = candidate.orientation(problem)
            if (load := rival.largest_load()) < upper:
                orientation, upper = rival, load
            weights = candidate.witness()
            if (bound := problem.lower_bound(weights)) > lower:
                witness, lower = weights, bound
    return Evidence(orientation, witness)


def _candidates(game: Game, deadline: Deadline) -> Iterator[Candidate]:
    if game.vertices >= LARGE and gradient.takes(game):
        yield from face.candidates(game, gradient.estimate(game, deadline), deadline)

    from oig_solvers.engines.lp import bases  # late, as it imports OR-Tools

    yield from bases.candidates(game, deadline)
