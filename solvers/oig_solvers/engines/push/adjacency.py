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


@kernel
def _link(ends: Indices, free: Indices, arcs: Indices) -> None:
    """Fill an `Adjacency`'s arcs. `free[v]` is v's next arc, and moves on."""
    for place in range(len(ends)):
        v = ends[place]
        arc = free[v]
        free[v] = arc + 1
        arcs[arc, NEIGHBOUR] = ends[place ^ 1]
        arcs[arc, FAR_PLACE] = place ^ 1
