"""The densest subset by search over all subsets: a second opinion that uses no flow."""

from fractions import Fraction
from typing import Any

from oig.arguments import door
from oig.graphs.orient import as_graph
from oig_solvers.engines import exhaustive
from oig_solvers.engines.exhaustive.plan import MAX_VERTICES
from oig_solvers.model.evidence import Witness
from oig_solvers.model.game import Game
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require


@door
def densest_subset(graph: Any) -> tuple[Fraction, Witness]:
    """The largest discounted density of any graph that `orient` takes, and a subset that has it.

    It rests on neither a flow nor Lemma 19, and reaches the 2^64 subsets of the 6-cube.

    >>> import oig
    >>> value, subset = densest_subset(oig.agnostic_graph(oig.load("rows:0,1", labels="0,1,2")))
    >>> value, list(subset)
    (Fraction(1, 2), [(0,), (1,)])
    """
    graph = as_graph(graph)
    require(graph.vertices, MAX_VERTICES, "vertices in an exhaustive search")
    problem = graph.hypergraph
    if isinstance(graph.problem, Game):
        raise InputError("subsets decide the optimum under the 0-1 loss only")
    subset = exhaustive.densest(problem, problem.credits[:, None])[0][:, 0]
    return problem.lower_bound(subset), Witness(subset, problem.names)
