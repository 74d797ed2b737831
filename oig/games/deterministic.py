"""A dense game in which every edge is sure of its option, by HiGHS' branch and cut."""

import math

import numpy as np
from scipy import optimize, sparse

from oig.games.matrix import Matrix, Play
from oig_solvers.support.deadline import Deadline

_SCALE = 1000  # of the loads, so that HiGHS' absolute tolerances are well below our gaps


def near_sure_optimum(game: Matrix, gap: float, deadline: Deadline) -> Play:
    """Its bound is only the solver's word. If time runs out, any learner will do."""
    options, vertices = game.costs.shape
    starts = game.option_starts
    # The variables are the options, and then the bound on the loads.
    is_bound = np.arange(options + 1) == options
    loads = np.column_stack([_SCALE * game.costs.T, np.full(vertices, -1)])
    edges = sparse.csr_array(
        (np.ones(options), np.arange(options), starts), (len(starts) - 1, options + 1)
    )
    chances = np.zeros(options)
    chances[starts[:-1]] = 1
    settings = {
        "time_limit": deadline.left,
        "mip_rel_gap": gap / max(gap, float(game.loads(chances).max())),
    }
    result = optimize.milp(
        is_bound.astype(float),
        integrality=~is_bound,
        bounds=optimize.Bounds(np.where(is_bound, -np.inf, 0), np.where(is_bound, np.inf, 1)),
        constraints=[
            optimize.LinearConstraint(loads, ub=-_SCALE * game.base),
            optimize.LinearConstraint(edges, 1, 1),
        ],
        options=settings,
    )
    if result.x is None:
        return Play(chances, None, -math.inf)
    return Play(result.x[:options].round(), None, result.mip_dual_bound / _SCALE)
