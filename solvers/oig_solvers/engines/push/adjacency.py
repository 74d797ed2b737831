"""The arcs of a hypergraph, by the vertex that they leave: one from each member to each other."""

from typing import NamedTuple

import numpy as np

from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.incidence import MAX_INDEX, edge_count, span
from oig_solvers.support.arrays import Indices, Integers, offsets
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require, require_memory

# The columns of an array of arcs. They lie side by side, since they are read together.
NEIGHBOUR = 0  # the vertex that the arc leads to
FAR_PLACE = 1  # that vertex's place in the arc's edge

_BYTES_AN_ARC = 12


class Adjacency(NamedTuple):
    first: Indices  # (vertices + 1,): v's arcs are first[v] to first[v + 1] - 1
    arcs: Indices  # (arcs, 2): NEIGHBOUR and FAR_PLACE
    near_places: Indices | None  # (arcs,): read them with `near_place`


@inline
def near_place(near_places: Indices | None, arc: int, far_place: int) -> int:
    """The place of the vertex that an arc leaves. In a pair it is next to the far one."""
    if near_places is None:
        return int(far_place) ^ 1
    return int(near_places[arc])


def adjacency(problem: Hypergraph) -> Adjacency:
    """Each vertex's arcs, in the order of the edges."""
    first = offsets(_arcs_from_each(problem))
    count = int(first[-1])
    require(count, MAX_INDEX, "arcs in the push engine")
    require_memory(_BYTES_AN_ARC * count, "the push engine")
    graph = Adjacency(
        first=first.astype(np.uint32),
        arcs=np.empty((count, 2), np.uint32),
        near_places=None if problem.starts is None else np.empty(count, np.uint32),
    )
    _link(problem.members, problem.starts, graph.first.copy(), graph.arcs, graph.near_places)
    return graph


def _arcs_from_each(problem: Hypergraph) -> Integers:
    if problem.starts is None:
        return problem.degrees
    counts = np.zeros(problem.vertices, np.int64)
    _count_arcs(problem.members, problem.starts, counts)
    return counts


@kernel
def _count_arcs(members: Indices, starts: Integers, counts: Integers) -> None:
    """Add to `counts`, one int64 a vertex, the other members of each of the vertex's edges."""
    for e in range(len(starts) - 1):
        others = starts[e + 1] - starts[e] - 1
        for place in range(starts[e], starts[e + 1]):
            counts[members[place]] += others


@kernel
def _link(
    members: Indices,
    starts: Integers | None,
    free: Indices,
    arcs: Indices,
    near_places: Indices | None,
) -> None:
    """Fill an `Adjacency`'s arcs and near places. `free[v]` is v's next arc, and moves on."""
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        size = last - first  # a constant for pairs, so that both loops unroll
        for near in range(size):
            v = members[first + near]
            for far in range(size):
                if far != near:
                    arc = free[v]
                    free[v] += 1
                    arcs[arc, NEIGHBOUR] = members[first + far]
                    arcs[arc, FAR_PLACE] = first + far
                    if near_places is not None:
                        near_places[arc] = first + near
