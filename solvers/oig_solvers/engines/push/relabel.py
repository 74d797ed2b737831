"""Push-relabel on the vertices themselves, for graphs and hypergraphs with credits.

Every two members of an edge are joined by an arc. Load moves along it when the first member takes
over some of the second's share. A vertex's height never exceeds its distance to a vertex with room.
"""

from fractions import Fraction

import numpy as np

from oig_solvers.engines.flow.newton import Attempt, rescale
from oig_solvers.model.evidence import Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.incidence import MAX_INDEX, edge_count, span
from oig_solvers.support.arrays import Array, offsets
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require, require_memory


def adjacency(problem: Hypergraph) -> tuple[Array, Array, Array | None]:
    """Where each vertex's arcs start; each arc's head and that member's place; its tail's place.

    The last is None for pairs, where the tail stands next to the head.
    """
    degrees = problem.degrees
    if problem.starts is not None:
        degrees = np.zeros(problem.vertices, np.int64)
        _count_arcs(problem.members, problem.starts, degrees)
    first = offsets(degrees)
    count = int(first[-1])
    require(count, MAX_INDEX, "arcs in the push engine")
    require_memory(12 * count, "the push engine")
    first, arcs = first.astype(np.uint32), np.empty((count, 2), np.uint32)
    own = None if problem.starts is None else np.empty(count, np.uint32)
    _link(problem.members, problem.starts, first.copy(), arcs, own)
    return first, arcs, own


def flow(problem: Hypergraph, bound: Fraction, start: Oriented | None) -> Attempt:
    """A `newton.Flow`; it needs the warm start."""
    assert start is not None
    vertices, q = problem.vertices, bound.denominator
    if q > 1 and q % 2:
        q *= 2  # so that an even split of an edge is not rounded
    orientation = rescale(start, q)
    shares = orientation.shares
    excess = orientation.loads() - np.int64(bound * q)
    if excess.max() <= 0:
        return Attempt(orientation, None)

    first, arcs, own = adjacency(problem)
    height, order, queue = (np.empty(vertices + 1, np.uint32) for _ in range(3))
    queued = np.empty(vertices, bool)
    network = first, arcs, own, shares, q, excess, height
    while excess.max() > 0:
        waiting = _measure(*network, order, queue)
        if not waiting:
            return Attempt(orientation, height[:-1] == vertices)
        queued.fill(True)
        _discharge(*network, first.copy(), queue, queued, waiting)
    return Attempt(orientation, None)


@inline
def _capacity(shares: Array, q: int, giver: int, taker: int) -> int:
    """How much load the member at one place can hand to the member at another."""
    return min(q - int(shares[giver]), int(shares[taker]))


@kernel
def _count_arcs(members: Array, starts: Array, degrees: Array) -> None:
    for e in range(len(starts) - 1):
        for k in range(starts[e], starts[e + 1]):
            degrees[members[k]] += starts[e + 1] - starts[e] - 1


@kernel
def _link(
    members: Array, starts: Array | None, free: Array, arcs: Array, own: Array | None
) -> None:
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        size = last - first
        for i in range(size):
            for j in range(size):
                if i != j:
                    a = free[members[first + i]]
                    free[members[first + i]] += 1
                    arcs[a, 0], arcs[a, 1] = members[first + j], first + j
                    if own is not None:
                        own[a] = first + i


@kernel
def _measure(
    first: Array,
    arcs: Array,
    own: Array | None,
    shares: Array,
    q: int,
    excess: Array,
    height: Array,
    order: Array,
    queue: Array,
) -> int:
    """Set exact heights, and queue the vertices from the top down unless no excess can move."""
    vertices = len(excess)
    size = waiting = 0
    for v in range(vertices):
        height[v] = 0 if excess[v] < 0 else vertices
        order[size] = v
        size += int(excess[v] < 0)
    done = 0
    while done < size < vertices:
        v = order[done]
        done += 1
        for a in range(first[v], first[v + 1]):
            u, theirs = arcs[a, 0], arcs[a, 1]
            if height[u] == vertices:
                if own is None:
                    usable = shares[theirs] < q
                else:
                    usable = _capacity(shares, q, theirs, own[a]) > 0
                height[u] = height[v] + 1 if usable else vertices
                order[size] = u
                size += int(usable)
    for i in range(size - 1, -1, -1):
        queue[size - 1 - i] = order[i]
        waiting += int(excess[order[i]] > 0)
    return size if waiting else 0


@kernel
def _discharge(
    first: Array,
    arcs: Array,
    own: Array | None,
    shares: Array,
    q: int,
    excess: Array,
    height: Array,
    current: Array,
    queue: Array,
    queued: Array,
    waiting: int,
) -> None:
    """Push excess downhill, first in first out, for about as long as `_measure` takes.

    The first turn of the queue always ends: it goes from the top down and merges what it moves.
    """
    vertices, effort = len(excess), len(arcs)
    front, back = 0, waiting
    while front != back and (effort >= 0 or waiting > 0):
        waiting -= 1
        v = queue[front]
        front = front + 1 if front < vertices else 0
        left, end, queued[v] = excess[v], int(first[v + 1]), False
        while left > 0 and height[v] < vertices:
            below = int(height[v]) - 1
            for a in range(int(current[v]), end):
                u, theirs = arcs[a, 0], arcs[a, 1]
                if height[u] == below:
                    mine = int(theirs) ^ 1 if own is None else int(own[a])
                    step = min(left, _capacity(shares, q, mine, theirs))
                    shares[mine] += step
                    shares[theirs] -= step
                    effort -= 1
                    if excess[u] + step > 0 and not queued[u]:
                        queued[u] = True
                        queue[back] = u
                        back = back + 1 if back < vertices else 0
                    excess[u] += step
                    left -= step
                    if left == 0:
                        current[v] = a
                        break
            if left > 0 and effort < 0:
                break
            if left > 0:
                lowest = vertices - 1
                for a in range(int(first[v]), end):
                    u, theirs = arcs[a, 0], arcs[a, 1]
                    if height[u] < lowest:
                        mine = int(theirs) ^ 1 if own is None else int(own[a])
                        if _capacity(shares, q, mine, theirs) > 0:
                            lowest = int(height[u])
                            current[v] = a
                height[v] = lowest + 1
                effort -= end - int(first[v]) + 4
        excess[v] = left
