"""Newton's iteration on networkx's max flow, which is exact on integers."""

from collections import Counter

import networkx as nx
import numpy as np

from oig_solvers.engines.flow.network import Arcs, Routed, solve_by
from oig_solvers.engines.registry import HYPERGRAPHS, engine
from oig_solvers.model.evidence import Evidence, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Options


@engine("networkx", HYPERGRAPHS)
def solve(graph: Hypergraph, options: Options) -> Evidence[Oriented]:
    return solve_by(max_flow, graph, options)


def max_flow(arcs: Arcs, source: int, sink: int) -> Routed:
    """A `network.MaxFlow`. networkx takes no parallel arcs, so they are merged and split again."""
    listed = list(zip(*(column.tolist() for column in arcs), strict=True))
    merged = Counter[tuple[int, int]]()
    for u, v, capacity in listed:
        merged[u, v] += capacity
    network = nx.DiGraph((u, v, {"capacity": capacity}) for (u, v), capacity in merged.items())
    network.add_nodes_from([source, sink])
    residual = nx.flow.preflow_push(network, source, sink)

    unassigned = {(u, v): max(0, residual[u][v]["flow"]) for u, v in merged}
    flows = []
    for u, v, capacity in listed:
        flow = min(capacity, unassigned[u, v])
        unassigned[u, v] -= flow
        flows.append(flow)

    def has_room(u: int, v: int) -> bool:
        return bool(residual[u][v]["flow"] < residual[u][v]["capacity"])

    unsaturated = nx.subgraph_view(residual, filter_edge=has_room)
    return Routed(np.array(flows), lambda: np.array([source, *nx.descendants(unsaturated, source)]))
