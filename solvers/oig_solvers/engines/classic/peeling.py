"""Degeneracy ordering: a vertex of least degree pays for its remaining edges, and leaves.

The largest out-degree is at most twice the density of the densest subset met on the way.
"""

from typing import NamedTuple

import numpy as np

from oig_solvers.engines.push.adjacency import FAR_PLACE, NEIGHBOUR, Adjacency, adjacency
from oig_solvers.engines.registry import GRAPHS, engine
from oig_solvers.model.evidence import Evidence, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective, Options
from oig_solvers.support.arrays import Integers
from oig_solvers.support.jit import inline, kernel


class _Buckets(NamedTuple):
    """The vertices that have left, in that order, and then the others by remaining degree."""

    order: Integers  # (vertices,)
    position: Integers  # (vertices,): where each stands in `order`
    degrees: Integers  # (vertices,): the edges that each has, or had when it left
    starts: Integers  # (largest degree + 1,): where each degree starts, if after those that left


@engine("peeling", GRAPHS, [Objective.INTEGRAL])
def solve(problem: Hypergraph, options: Options) -> Evidence[Oriented]:
    graph = adjacency(problem.members, problem.degrees)
    buckets = _by_degree(problem.degrees.copy())
    shares = np.zeros(len(problem.members), np.int8)
    _peel(graph, buckets, shares)

    # Just before each vertex left:
    paid = buckets.degrees[buckets.order]
    edges = problem.edges - np.cumsum(paid) + paid
    vertices = np.arange(problem.vertices, 0, -1)
    densest = np.argmax(edges / vertices)
    return Evidence(Orientation(problem, shares), buckets.position >= densest)


def _by_degree(degrees: Integers) -> _Buckets:
    order = np.argsort(degrees, kind="stable")
    starts = np.searchsorted(degrees[order], np.arange(degrees.max() + 1))
    return _Buckets(order, np.argsort(order), degrees, starts)


@kernel
def _peel(graph: Adjacency, buckets: _Buckets, shares: Integers) -> None:
    """Let every vertex leave, which changes `buckets` but keeps the remaining ones sorted.

    shares : (places,) int8, from 0 to an orientation
    """
    first, arcs = graph
    for turn in range(len(buckets.order)):
        v = buckets.order[turn]
        for arc in range(first[v], first[v + 1]):
            u = arcs[arc, NEIGHBOUR]
            if buckets.position[u] > turn:
                shares[arcs[arc, FAR_PLACE]] = 1
                _lower_degree(buckets, u, turn + 1)


@inline
def _lower_degree(buckets: _Buckets, u: int, gone: int) -> None:
    """Swap u to the front of its bucket, and then move the border past it. `gone` have left."""
    order, position, degrees, starts = buckets
    degree = degrees[u]
    front = max(starts[degree], gone)
    other = order[front]
    order[position[u]] = other
    position[other] = position[u]
    order[front] = u
    position[u] = front

    degrees[u] = degree - 1
    starts[degree] = front + 1
    starts[degree - 1] = min(starts[degree - 1], front)
