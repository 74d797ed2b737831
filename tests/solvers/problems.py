"""Short ways to pose and solve a problem of the engines."""

import numpy as np

from oig_solvers.engines import registry
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective, Options
from oig_solvers.support.arrays import offsets


def hypergraph(vertices, edges, credits=None, **rest):
    sizes = np.array([len(edge) for edge in edges], int)
    members = np.array([v for edge in edges for v in edge], np.uint32)
    starts = None if (sizes == 2).all() else offsets(sizes)
    return Hypergraph(
        vertices, members, starts, np.asarray(0 if credits is None else credits), **rest
    )


def solve(problem, fractional, engine="auto", **options):
    return registry.solve(problem, Options(Objective.of(fractional), engine, **options))
