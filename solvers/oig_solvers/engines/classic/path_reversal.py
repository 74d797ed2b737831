"""From any orientation, reverse paths out of the most loaded vertices until none is left."""

import math

import numpy as np

from oig_solvers.engines.push.directed import directed
from oig_solvers.engines.push.reversal import search
from oig_solvers.engines.registry import GRAPHS, engine
from oig_solvers.model.evidence import Evidence, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective, Options
from oig_solvers.support.arrays import INT64


@engine("path-reversal", GRAPHS, [Objective.INTEGRAL])
def solve(problem: Hypergraph, options: Options) -> Evidence[Oriented]:
    shares = np.tile(np.array([0, 1], np.int8), problem.edges)  # each edge's first end pays
    out = np.bincount(problem.members[::2], minlength=problem.vertices)
    bound = math.ceil(problem.edges / problem.vertices)
    witness = search(directed(problem, shares, out), bound, effort=INT64).blocked
    if witness is None:  # the whole graph's bound was reached
        witness = np.ones(problem.vertices, bool)
    return Evidence(Orientation(problem, shares), witness)
