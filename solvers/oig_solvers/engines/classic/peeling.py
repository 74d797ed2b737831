"""Degeneracy ordering: a vertex of least degree pays for its remaining edges, and leaves.

The largest out-degree is at most twice the density of the densest subset met on the way.
"""

import numpy as np

from oig_solvers.engines.push.relabel import adjacency
from oig_solvers.engines.registry import GRAPHS, engine
from oig_solvers.model.evidence import Evidence, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective, Options
from oig_solvers.support.arrays import Array
from oig_solvers.support.jit import kernel


@engine("peeling", GRAPHS, [Objective.INTEGRAL])
def solve(problem: Hypergraph, options: Options) -> Evidence[Oriented]:
    first, arcs, _ = adjacency(problem)
    degrees = problem.degrees.copy()
    order = np.argsort(degrees, kind="stable")
    place = np.argsort(order)
    bins = np.searchsorted(degrees[order], np.arange(degrees.max() + 1))
    shares = np.zeros(len(problem.members), np.int8)
    _peel(first, arcs, degrees, order, place, bins, shares)
    left = problem.edges - np.cumsum(degrees[order]) + degrees[order]
    best = np.argmax(left / np.arange(problem.vertices, 0, -1))
    return Evidence(Orientation(problem, shares), place >= best)


@kernel
def _peel(
    first: Array,
    arcs: Array,
    degrees: Array,
    order: Array,
    place: Array,
    bins: Array,
    shares: Array,
) -> None:
    """`order` stays sorted by remaining degree, and `bins[d]` is where degree d starts in it."""
    for i in range(len(order)):
        v = order[i]
        for a in range(first[v], first[v + 1]):
            u = arcs[a, 0]
            if place[u] > i:
                shares[arcs[a, 1]] = 1
                front = max(bins[degrees[u]], i + 1)
                other = order[front]
                order[place[u]], place[other] = other, place[u]
                order[front], place[u] = u, front
                bins[degrees[u]] = front + 1
                degrees[u] -= 1
                bins[degrees[u]] = min(bins[degrees[u]], front)
