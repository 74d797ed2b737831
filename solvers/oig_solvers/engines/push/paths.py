"""Integral orientation of a plain graph: start greedily, then reverse paths to vertices with room.

`shares[k]` is 1 where member k is its edge's head, so k ^ 1 is the other end.
"""

import math

import numpy as np

from oig_solvers.engines.push.balance import densest_level
from oig_solvers.model.evidence import Evidence, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Array, offsets
from oig_solvers.support.jit import kernel

_NEAR = 1024  # vertices that a search takes breadth first before it dives
_EFFORT = 16  # arcs an edge that all searches may scan before push-relabel takes over


def orient(problem: Hypergraph) -> tuple[Evidence[Oriented], bool]:
    """An orientation and a subset, and whether they meet; if not, searching got too long."""
    members, degrees = problem.members, problem.degrees
    witness, bound = _trim(problem)
    shares, out = np.empty(len(members), np.int8), degrees.copy()
    _greedy(members, shares, out, False)
    over = _over(out, 2 * bound) // 2
    if over > problem.edges // 1024 and 16 * _over(degrees, 2 * bound) < over:
        out, over = 2 * _euler(problem, shares), 0  # degrees are near twice the bound
    elif int(out.max()) > 2 * bound + 4:
        level, value = densest_level(problem, out)
        if value > bound:
            witness, bound = level, math.ceil(value)
            over = _over(out, 2 * bound) // 2
    while over > problem.edges // 64:
        _greedy(members, shares, out, True)
        before, over = over, _over(out, 2 * bound) // 2
        if 3 * over > 2 * before:
            break
    out >>= 1
    closed, done = reverse_paths(problem, shares, out, bound, _EFFORT * problem.edges)
    return Evidence(Orientation(problem, shares), witness if closed is None else closed), done


def reverse_paths(
    problem: Hypergraph, shares: Array, out: Array, bound: int, effort: int
) -> tuple[Array | None, bool]:
    """Lower the largest out-degree one step at a time, down to `bound` or as far as it goes.

    Returns the subset that blocked the next step if one did, and whether `effort` arcs sufficed.
    """
    top = int(out.max())
    if top <= bound:
        return None, True
    first = offsets(np.minimum(problem.degrees, np.maximum(out, top - 1))).astype(np.uint32)
    arcs, end = np.empty((int(first[-1]), 2), np.uint32), first[:-1].copy()
    _link(problem.members, shares, end, arcs)
    todo = np.empty(problem.vertices, np.uint32)
    tree = np.empty((problem.vertices, 3), np.uint32)
    for target in range(top - 1, bound - 1, -1):
        sources = np.flatnonzero(out > target)
        tree[:, 0] = 0
        stuck, effort = _search(first, arcs, shares, out, target, sources, todo, tree, effort)
        if stuck:
            return tree[:, 0] == stuck, True
        if effort < 0:
            return None, False
    return None, True


def _over(values: Array, bound: int) -> int:
    return int(np.maximum(values, bound).sum()) - bound * len(values)


def _trim(problem: Hypergraph) -> tuple[Array, int]:
    """A first subset and bound: a vertex whose degree is under the density only dilutes it."""
    low = problem.degrees < -(-problem.edges // problem.vertices)
    edges = problem.edges - int((problem.degrees * low).sum())
    return ~low, -(-edges // (problem.vertices - int(np.count_nonzero(low))))


def _euler(problem: Hypergraph, shares: Array) -> Array:
    """Orient along trails, so that each out-degree is half the degree, rounded. Returns them."""
    partner = np.full(len(problem.members), -1, np.int32)
    unpaired = np.full(problem.vertices, -1, np.int32)
    out = np.zeros(problem.vertices, np.int32)
    shares.fill(-1)
    _trails(problem.members, partner, unpaired, shares, out)
    return out


@kernel
def _greedy(members: Array, shares: Array, twice: Array, again: bool) -> None:
    """The end with the lower expected load pays. `twice` counts an open edge 1 and a paid one 2."""
    for k in range(0, len(members), 2):
        u, v = members[k], members[k + 1]
        undo = 2 * int(shares[k]) - 1 if again else 0
        at_u, at_v = twice[u] + undo, twice[v] - undo
        head = int(at_u > at_v + min(undo, 0))  # on a tie an edge turns, so that load wanders
        shares[k], shares[k + 1] = head, 1 - head
        twice[u], twice[v] = at_u + 1 - 2 * head, at_v - 1 + 2 * head


@kernel
def _trails(members: Array, partner: Array, unpaired: Array, shares: Array, out: Array) -> None:
    for k in range(len(members)):
        other = unpaired[members[k]]
        unpaired[members[k]] = k if other < 0 else -1
        if other >= 0:
            partner[k], partner[other] = other, k
    # Open trails first, from an unpaired end; what remains is cycles.
    for i in range(len(unpaired) + len(members)):
        k = unpaired[i] if i < len(unpaired) else i - len(unpaired)
        while k >= 0 and shares[k] < 0:
            shares[k], shares[k ^ 1] = 0, 1
            out[members[k]] += 1
            k = partner[k ^ 1]


@kernel
def _link(members: Array, shares: Array, end: Array, arcs: Array) -> None:
    """List each vertex's outgoing edges: the head, and its place among the members."""
    for k in range(0, len(members), 2):
        head = k + int(shares[k + 1])
        tail = members[head ^ 1]
        arcs[end[tail], 0], arcs[end[tail], 1] = members[head], head
        end[tail] += 1


@kernel
def _search(
    first: Array,
    arcs: Array,
    shares: Array,
    out: Array,
    target: int,
    sources: Array,
    todo: Array,
    tree: Array,
    effort: int,
) -> tuple[int, int]:
    """From each source, search for a vertex under `target`, and reverse the path to it.

    `tree[v]` holds the search's mark, v's parent and the arc between. If a search finds no room,
    its mark is returned: no edge leaves the marked vertices, so they are denser than `target`.
    """
    for i in range(len(sources)):
        mark, source = i + 1, sources[i]
        todo[0], tree[source, 0] = source, mark
        front, back, room = 0, 1, -1
        while front < back and room < 0:
            if front < _NEAR:
                v = int(todo[front])
                front += 1
            else:
                back -= 1
                v = int(todo[back])
            effort -= int(out[v])
            before = back
            for a in range(int(first[v]), int(first[v]) + int(out[v])):
                u = int(arcs[a, 0])
                if tree[u, 0] != mark:
                    tree[u, 0], tree[u, 1], tree[u, 2] = mark, v, a
                    if out[u] < target:
                        room = u
                        break
                    todo[back] = u  # and dive towards close numbers, which are close in memory
                    if back > before and abs(u - v) > abs(int(todo[back - 1]) - v):
                        todo[back], todo[back - 1] = todo[back - 1], u
                    back += 1
        if room < 0:
            return mark, effort
        v, free = room, int(first[room]) + int(out[room])
        out[room] += 1
        while v != source:
            v, a = int(tree[v, 1]), int(tree[v, 2])
            head = int(arcs[a, 1])
            shares[head], shares[head ^ 1] = 0, 1
            arcs[free, 0], arcs[free, 1] = v, head ^ 1
            free = a
        out[source] -= 1
        last = int(first[source]) + int(out[source])
        arcs[free, 0], arcs[free, 1] = arcs[last, 0], arcs[last, 1]
        if effort < 0:
            break
    return 0, effort
