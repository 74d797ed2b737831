"""Reverse paths to vertices with room, each found by a search of its own.

That suits sparse graphs, where room is mostly near and otherwise very far.
"""

import numpy as np

from oig_solvers.engines.push.adjacency import NEIGHBOUR
from oig_solvers.engines.push.directed import ARC, MARK, PARENT, Directed, Outcome, reverse
from oig_solvers.support.arrays import Indices, Integers
from oig_solvers.support.jit import inline, kernel

_NEAR = 1024  # vertices that a search takes breadth first before it dives
_NOWHERE = -1


def search(graph: Directed, bound: int, effort: int) -> Outcome:
    """Lower the largest out-degree one step at a time, down to `bound` or as far as it goes.

    `graph` is changed. It gives up after scanning `effort` arcs.
    """
    vertices = len(graph.out)
    tree = np.empty((vertices, 3), np.uint32)
    todo = np.empty(vertices, np.uint32)
    for target in reversed(range(bound, int(graph.out.max()))):
        tree[:, MARK] = 0  # from 1, the number of the last search that reached the vertex
        sources = np.flatnonzero(graph.out > target)
        failed, effort = _relieve(graph, sources, target, effort, tree, todo)
        if failed:
            return Outcome(tree[:, MARK] == failed, finished=True)
        if effort < 0:
            return Outcome(None, finished=False)
    return Outcome(None, finished=True)


@kernel
def _relieve(
    graph: Directed, sources: Integers, target: int, effort: int, tree: Indices, todo: Indices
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
        reverse(graph, tree, sources[i], room)
        if effort < 0:
            break
    return 0, effort


@inline
def _find_room(
    graph: Directed, source: int, target: int, mark: int, tree: Indices, todo: Indices
) -> tuple[int, int]:
    """Grow `tree` from the source to a vertex under `target`. Returns it, and the arcs scanned.

    `todo[front:back]` are reached but not scanned: first a queue, and after `_NEAR` a stack.
    """
    _, out, first, arcs = graph
    tree[source, MARK] = mark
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
            if tree[u, MARK] == mark:
                continue
            tree[u, MARK] = mark
            tree[u, PARENT] = v
            tree[u, ARC] = arc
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
