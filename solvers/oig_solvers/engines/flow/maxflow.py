"""Newton's iteration on OR-Tools' max flow."""

import numpy as np
from ortools.graph.python.max_flow import SimpleMaxFlow

from oig_solvers.engines.flow.network import Arcs, Routed, solve_by
from oig_solvers.engines.registry import HYPERGRAPHS, engine
from oig_solvers.model.evidence import Evidence, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Options


@engine("maxflow", HYPERGRAPHS)
def solve(graph: Hypergraph, options: Options) -> Evidence[Oriented]:
    return solve_by(max_flow, graph, options)


def max_flow(arcs: Arcs, source: int, sink: int) -> Routed:
    """A `network.MaxFlow`. It holds the GIL, so Python sees Ctrl-C only when it returns."""
    network = SimpleMaxFlow()
    numbers = network.add_arcs_with_capacity(
        arcs.tails.astype(np.int32), arcs.heads.astype(np.int32), arcs.capacities
    )
    network.add_arc_with_capacity(source, sink, 0)  # a node with no arc would not exist
    status = network.solve(source, sink)
    if status != network.OPTIMAL:
        raise RuntimeError(f"OR-Tools' max flow ended with {status}")
    return Routed(network.flows(numbers), lambda: np.array(network.get_source_side_min_cut()))
