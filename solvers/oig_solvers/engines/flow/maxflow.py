"""Newton's iteration on OR-Tools' max flow."""

from collections.abc import Callable
from functools import partial

import numpy as np
from ortools.graph.python.max_flow import SimpleMaxFlow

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
    """A `network.MaxFlow`. It holds the GIL, so Python sees Ctrl-C only when it returns."""
    network = SimpleMaxFlow()
    arcs = network.add_arcs_with_capacity(
        tails.astype(np.int32), heads.astype(np.int32), capacities
    )
    network.add_arc_with_capacity(source, sink, 0)  # a node with no arc would not exist
    if (status := network.solve(source, sink)) != network.OPTIMAL:
        raise RuntimeError(f"OR-Tools' max flow ended with {status}")
    return network.flows(arcs), lambda: np.array(network.get_source_side_min_cut())
