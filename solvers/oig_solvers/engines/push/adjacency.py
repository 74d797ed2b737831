"""The arcs of a graph, by the vertex that they leave: one from each end of each edge."""

from typing import NamedTuple

import numpy as np

from oig_solvers.support.arrays import Indices, Integers, offsets
from oig_solvers.support.jit import kernel

# The columns of an array of arcs. They lie side by side, since they are read together.
NEIGHBOUR = 0  # the vertex that the arc leads to
FAR_PLACE = 1  # that vertex's place in the arc's edge; the near one is `far_place ^ 1`


class Adjacency(NamedTuple):
    first: Indices  # (vertices + 1,): v's arcs are first[v] to first[v + 1] - 1
    arcs: Indices  # (places, 2): NEIGHBOUR and FAR_PLACE


def adjacency(ends: Indices, counts: Integers) -> Adjacency:
    """Each vertex's arcs, in the order of the edges. `counts` says how many each has."""
    first = offsets(counts).astype(np.uint32)
    arcs = np.empty((len(ends), 2), np.uint32)
    _link(ends, first.copy(), arcs)
    return Adjacency(first, arcs)


def cliques(members: Indices, starts: Integers, vertices: int) -> tuple[Adjacency, Indices]:
    """The arcs of a pair for every two members of an edge, and each of its places in that edge."""
    places = places_of_cliques(np.diff(starts))
    origin = np.empty(places, np.uint32)
    counts = np.zeros(vertices, np.int32)
    _pair_up(members, starts, origin, counts)
    return adjacency(members.take(origin), counts), origin


def places_of_cliques(sizes: Integers) -> int:
    return int(sizes @ (sizes - 1))


@kernel
def _pair_up(members: Indices, starts: Integers, origin: Indices, counts: Integers) -> None:
    """Fill `origin` with every two places of an edge, and count each vertex's pairs in `counts`."""
    filled = 0
    for e in range(len(starts) - 1):
        first, last = starts[e], starts[e + 1]
        for a in range(first, last):
            counts[members[a]] += last - first - 1
            for b in range(first, a):
                origin[filled] = a
                origin[filled + 1] = b
                filled += 2


@kernel
def _link(ends: Indices, free: Indices, arcs: Indices) -> None:
    """Fill an `Adjacency`'s arcs. `free[v]` is v's next arc, and moves on."""
    for place in range(len(ends)):
        v = ends[place]
        arc = free[v]
        free[v] = arc + 1
        arcs[arc, NEIGHBOUR] = ends[place ^ 1]
        arcs[arc, FAR_PLACE] = place ^ 1
