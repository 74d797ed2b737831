"""Lower a plain graph's largest out-degree, by reversing paths that end at a vertex with room.

An edge is an arc from the end that pays to its head. `shares[place]` is 1 where that member is the
head, and `place ^ 1` is the other end.
"""

from typing import NamedTuple

import numpy as np

from oig_solvers.engines.push.adjacency import FAR_PLACE, NEIGHBOUR
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Flags, Indices, Integers, offsets
from oig_solvers.support.jit import inline, kernel

_NEAR = 1024  # vertices that a search takes breadth first before it dives
_NOWHERE = -1

# The columns of the search tree. They lie side by side, since they are written together.
_MARK = 0  # the number, from 1, of the last search that reached the vertex
_PARENT = 1  # the vertex from which it did
_ARC = 2  # the arc between them


class Outcome(NamedTuple):
    blocked: Flags | None  # the subset whose density forbade the next step, if one did
    finished: bool  # whether the effort sufficed


class _Directed(NamedTuple):
    """An orientation, with each vertex's outgoing arcs in a list that has space to grow."""

    shares: Integers  # (places,) int8
    out: Integers  # (vertices,): the out-degrees
    first: Indices  # (vertices + 1,): v's arcs are the out[v] from first[v] on
    arcs: Indices  # (space, 2): NEIGHBOUR and FAR_PLACE


def reverse_paths(
    problem: Hypergraph, shares: Integers, out: Integers, bound: int, effort: int
) -> Outcome:
    """Lower the largest out-degree one step at a time, down to `bound` or as far as it goes.

    `shares` and its out-degrees `out` are changed. It gives up after scanning `effort` arcs.
    """
    top = int(out.max())
    if top <= bound:
        return Outcome(None, finished=True)
    graph = _directed(problem, shares, out, top)
    tree = np.empty((problem.vertices, 3), np.uint32)
    todo = np.empty(problem.vertices, np.uint32)
    for target in reversed(range(bound, top)):
        tree[:, _MARK] = 0
        sources = np.flatnonzero(out > target)
        failed, effort = _relieve(graph, sources, target, effort, tree, todo)
        if failed:
            return Outcome(tree[:, _MARK] == failed, finished=True)
        if effort < 0:
            return Outcome(None, finished=False)
    return Outcome(None, finished=True)


def _directed(problem: Hypergraph, shares: Integers, out: Integers, top: int) -> _Directed:
    """List the arcs. No out-degree will rise past `top - 1`, which bounds the space they need."""
    first = offsets(np.minimum(problem.degrees, np.maximum(out, top - 1))).astype(np.uint32)
    arcs = np.empty((int(first[-1]), 2), np.uint32)
    _link(problem.members, shares, first[:-1].copy(), arcs)
    return _Directed(shares, out, first, arcs)


@kernel
def _link(members: Indices, shares: Integers, free: Indices, arcs: Indices) -> None:
    """Fill a `_Directed`'s arcs. `free[v]` is v's next arc, and moves on."""
    for place in range(0, len(members), 2):
        head_place = place + int(shares[place + 1])
        tail = members[head_place ^ 1]
        arc = free[tail]
        free[tail] += 1
        arcs[arc, NEIGHBOUR] = members[head_place]
        arcs[arc, FAR_PLACE] = head_place


@kernel
def _relieve(
    graph: _Directed, sources: Integers, target: int, effort: int, tree: Indices, todo: Indices
) -> tuple[int, int]:
    """Take one unit from each source to a vertex under `target`, which changes `graph`.

    sources : the vertices whose out-degree is `target + 1`; none has more
    tree : (vertices, 3), with every mark 0
    todo : (vertices,), scratch

    Returns the mark of a search that found no room, or else 0, and the effort that is left. No arc
    leaves the vertices with that mark, so they are denser than `target`.
    """
    for i in range(len(sources)):
        mark = i + 1
        room, scanned = _find_room(graph, sources[i], target, mark, tree, todo)
        effort -= scanned
        if room == _NOWHERE:
            return mark, effort
        _reverse(graph, tree, sources[i], room)
        if effort < 0:
            break
    return 0, effort


@inline
def _find_room(
    graph: _Directed, source: int, target: int, mark: int, tree: Indices, todo: Indices
) -> tuple[int, int]:
    """Grow `tree` from the source to a vertex under `target`. Returns it, and the arcs scanned.

    `todo[front:back]` are reached but not scanned: first a queue, and after `_NEAR` a stack.
    """
    _, out, first, arcs = graph
    tree[source, _MARK] = mark
    todo[0] = source
    front, back = 0, 1
    scanned = 0
    while front < back:
        if front < _NEAR:
            v = int(todo[front])
            front += 1
        else:
            back -= 1
            v = int(todo[back])
        scanned += int(out[v])
        first_child = back
        for arc in range(int(first[v]), int(first[v]) + int(out[v])):
            u = int(arcs[arc, NEIGHBOUR])
            if tree[u, _MARK] == mark:
                continue
            tree[u, _MARK] = mark
            tree[u, _PARENT] = v
            tree[u, _ARC] = arc
            if out[u] < target:
                return u, scanned
            # The child with the closest number stays on top, since it is also close in memory.
            todo[back] = u
            if back > first_child and _apart(u, v) > _apart(todo[back - 1], v):
                todo[back] = todo[back - 1]
                todo[back - 1] = u
            back += 1
    return _NOWHERE, scanned


@inline
def _apart(u: int, v: int) -> int:
    """|u - v|. numba would subtract two vertices as unsigned numbers, which wrap."""
    return int(abs(np.int64(u) - np.int64(v)))


@inline
def _reverse(graph: _Directed, tree: Indices, source: int, room: int) -> None:
    """Turn round the tree's path from `source` to `room`, last arc first.

    Each turned arc leaves a gap in its old list, which the next one fills.
    """
    shares, out, first, arcs = graph
    gap = int(first[room]) + int(out[room])
    out[room] += 1
    v = room
    while v != source:
        arc = int(tree[v, _ARC])
        v = int(tree[v, _PARENT])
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
