"""An integral orientation of a plain graph as lists of arcs, in which paths can be reversed.

An edge is an arc from the end that pays to its head. `shares[place]` is 1 where that member is the
head, and `place ^ 1` is the other end.
"""

from typing import NamedTuple

import numpy as np

from oig_solvers.engines.push.adjacency import FAR_PLACE, NEIGHBOUR
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Flags, Indices, Integers, offsets
from oig_solvers.support.jit import inline, kernel

# The columns of a search tree. They lie side by side, since they are written together.
MARK = 0  # the search's own note on the vertex
PARENT = 1  # the vertex from which the search reached it
ARC = 2  # the arc between them


class Outcome(NamedTuple):
    """How far reversing paths got."""

    blocked: Flags | None  # the subset whose density forbade the next step, if one did
    finished: bool  # whether the effort sufficed


class Directed(NamedTuple):
    """An orientation, with each vertex's outgoing arcs in a list that has space to grow."""

    shares: Integers  # (places,) int8
    out: Integers  # (vertices,): the out-degrees
    first: Indices  # (vertices + 1,): v's arcs are the out[v] from first[v] on
    arcs: Indices  # (space, 2): NEIGHBOUR and FAR_PLACE


def directed(problem: Hypergraph, shares: Integers, out: Integers) -> Directed:
    """List the arcs. No out-degree will rise to the largest, which bounds the space they need."""
    top = int(out.max())
    first = offsets(np.minimum(problem.degrees, np.maximum(out, top - 1))).astype(np.uint32)
    arcs = np.empty((int(first[-1]), 2), np.uint32)
    _link(problem.members, shares, first[:-1].copy(), arcs)
    return Directed(shares, out, first, arcs)


@kernel
def _link(members: Indices, shares: Integers, free: Indices, arcs: Indices) -> None:
    """Fill a `Directed`'s arcs. `free[v]` is v's next arc, and moves on."""
    for e in range(len(members) // 2):
        u, v = members[2 * e], members[2 * e + 1]
        v_is_head = shares[2 * e + 1]
        tail = u if v_is_head else v
        arc = free[tail]
        free[tail] = arc + 1
        arcs[arc, NEIGHBOUR] = u ^ v ^ tail
        arcs[arc, FAR_PLACE] = 2 * e + int(v_is_head)


@inline
def reverse(graph: Directed, tree: Indices, source: int, room: int) -> None:
    """Turn round the tree's path from `source` to `room`, last arc first.

    Each turned arc leaves a gap in its old list, which the next one fills.
    """
    shares, out, first, arcs = graph
    gap = int(first[room]) + int(out[room])
    out[room] += 1
    v = room
    while v != source:
        arc = int(tree[v, ARC])
        v = int(tree[v, PARENT])
        old_head = int(arcs[arc, FAR_PLACE])
        shares[old_head] = 0
        shares[old_head ^ 1] = 1
        arcs[gap, NEIGHBOUR] = v
        arcs[gap, FAR_PLACE] = old_head ^ 1
        gap = arc
    out[source] -= 1
    last = int(first[source]) + int(out[source])
    arcs[gap, NEIGHBOUR] = arcs[last, NEIGHBOUR]
    arcs[gap, FAR_PLACE] = arcs[last, FAR_PLACE]
