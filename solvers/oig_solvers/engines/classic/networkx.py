"""Newton's iteration on networkx's max flow, which is exact on integers."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import networkx as nx
import numpy as np

from oig_solvers.engines.flow.network import route
from oig_solvers.engines.flow.newton import newton
from oig_solvers.model.problem import Problem
from oig_solvers.model.solution import Evidence
from oig_solvers.support.arrays import Array
from oig_solvers.support.deadline import Deadline


def solve(problem: Problem, fractional: bool, deadline: Deadline) -> Evidence:
    return newton(problem, fractional, partial(route, max_flow))


def max_flow(
    tails: Array, heads: Array, capacities: Array, source: int, sink: int
) -> tuple[Array, Callable[[], Array]]:
    """A `network.MaxFlow`. networkx takes no parallel arcs, so they are merged and split again."""
    arcs = list(zip(tails.tolist(), heads.tolist(), capacities.tolist(), strict=True))
    merged = Counter[tuple[int, int]]()
    for u, v, capacity in arcs:
        merged[u, v] += capacity
    network = nx.DiGraph((u, v, {"capacity": capacity}) for (u, v), capacity in merged.items())
    network.add_nodes_from([source, sink])
    residual = nx.flow.preflow_push(network, source, sink)
    left = {(u, v): max(0, residual[u][v]["flow"]) for u, v in merged}
    flows = []
    for u, v, capacity in arcs:
        flows.append(min(capacity, left[u, v]))
        left[u, v] -= flows[-1]
    unsaturated = nx.subgraph_view(
        residual, filter_edge=lambda u, v: residual[u][v]["flow"] < residual[u][v]["capacity"]
    )
    return np.array(flows), lambda: np.array([source, *nx.descendants(unsaturated, source)])
