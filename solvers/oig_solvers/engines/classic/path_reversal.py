"""From any orientation, reverse paths out of the most loaded vertices until none is left."""

import numpy as np

from oig_solvers.engines.push.paths import reverse_paths
from oig_solvers.engines.registry import GRAPHS, engine
from oig_solvers.model.evidence import Evidence, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective, Options


@engine("path-reversal", GRAPHS, [Objective.INTEGRAL])
def solve(problem: Hypergraph, options: Options) -> Evidence[Oriented]:
    shares = np.tile(np.array([0, 1], np.int8), problem.edges)
    out = np.bincount(problem.members[::2], minlength=problem.vertices)
    closed, _ = reverse_paths(problem, shares, out, -(-problem.edges // problem.vertices), 2**62)
    whole = np.ones(problem.vertices, bool)
    return Evidence(Orientation(problem, shares), whole if closed is None else closed)
