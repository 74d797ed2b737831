"""Push-relabel on the vertices themselves, for graphs and hypergraphs with credits.

Every two members of an edge are joined by an arc. Load moves along it when the first member takes
over some of the second's share. A vertex's height never exceeds its distance to a vertex with room,
so one whose height is the number of vertices is *cut off*: it has no path to any.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig_solvers.engines.flow.newton import Attempt, rescale
from oig_solvers.engines.push.adjacency import (
    FAR_PLACE,
    NEIGHBOUR,
    Adjacency,
    adjacency,
    near_place,
)
from oig_solvers.model.evidence import Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Flags, Indices, Integers
from oig_solvers.support.jit import inline, kernel

_RELABEL_COST = 4  # what a relabelling costs besides its scan, counted in arcs


class _Preflow(NamedTuple):
    """An orientation on its way to a bound. Shares and loads are multiples of 1/q."""

    q: int
    shares: Integers  # (places,), from 0 to q
    excess: Integers  # (vertices,) int64: the load less the bound, so negative where there is room
    height: Indices  # (vertices,)
    current: Indices  # (vertices,): none of a vertex's arcs before this one can take a push


class _Queue(NamedTuple):
    """The vertices that wait to be discharged, first in first out."""

    ring: Indices  # (vertices + 1,), so that a full ring is not taken for an empty one
    holds: Flags  # (vertices,)


def flow(problem: Hypergraph, bound: Fraction, start: Oriented | None) -> Attempt:
    """A `newton.Flow`; it needs the warm start."""
    assert start is not None
    q = bound.denominator
    if q > 1 and q % 2 == 1:
        q *= 2  # so that an even split of an edge is not rounded
    orientation = rescale(start, q)
    excess = orientation.loads() - np.int64(bound * q)
    if excess.max() <= 0:
        return Attempt(orientation, None)

    graph = adjacency(problem)
    vertices = problem.vertices
    height = np.empty(vertices, np.uint32)
    current = np.empty(vertices, np.uint32)
    preflow = _Preflow(q, orientation.shares, excess, height, current)
    queue = _Queue(np.empty(vertices + 1, np.uint32), np.empty(vertices, bool))
    nearest_first = np.empty(vertices + 1, np.uint32)
    while excess.max() > 0:
        reached = _global_relabel(graph, preflow, nearest_first)
        if not _enqueue(excess, nearest_first[:reached], queue.ring):
            return Attempt(orientation, cut=height == vertices)
        queue.holds.fill(True)  # also those cut off, which no push reaches
        current[:] = graph.first[:-1]
        _discharge(graph, preflow, queue, reached)
    return Attempt(orientation, None)


@kernel
def _global_relabel(graph: Adjacency, preflow: _Preflow, order: Indices) -> int:
    """Make every height exact, by searching breadth first from the vertices with room.

    order : (vertices + 1,), filled with those that are not cut off, by rising height

    Returns their number. To avoid branches it writes every candidate into `order`, and then steps
    on only past those that count, which is why `order` has a spare entry.
    """
    first, arcs, near_places = graph
    q, shares, excess, height, _ = preflow
    vertices = len(excess)
    reached = 0
    for v in range(vertices):
        has_room = excess[v] < 0
        height[v] = 0 if has_room else vertices
        order[reached] = v
        reached += int(has_room)

    done = 0
    while done < reached < vertices:
        v = order[done]
        done += 1
        for arc in range(first[v], first[v + 1]):
            u = arcs[arc, NEIGHBOUR]
            if height[u] == vertices:
                theirs = arcs[arc, FAR_PLACE]
                leads_here = _can_push_back(shares, q, near_places, arc, theirs)
                height[u] = height[v] + 1 if leads_here else vertices
                order[reached] = u
                reached += int(leads_here)
    return reached


@kernel
def _enqueue(excess: Integers, order: Indices, ring: Indices) -> bool:
    """Copy `order` backwards to the start of `ring`, and say whether any in it has excess."""
    active = 0
    for i in range(len(order)):
        v = order[len(order) - 1 - i]
        ring[i] = v
        active += int(excess[v] > 0)
    return active > 0


@kernel
def _discharge(graph: Adjacency, preflow: _Preflow, queue: _Queue, queued: int) -> None:
    """Push excess downhill, for about as long as `_global_relabel` takes.

    The ring starts with `queued` vertices, from the top down. That first turn of the queue is
    always finished, as it merges what it moves. `preflow` and `queue` change, and throughout no
    arc with capacity drops by more than one in height.
    """
    first, arcs, _ = graph
    _, _, excess, height, current = preflow
    vertices = len(excess)
    effort = len(arcs)
    first_turn = queued  # the vertices that are left of it
    front, back = 0, queued
    while front != back and (effort >= 0 or first_turn > 0):
        first_turn -= 1
        v = queue.ring[front]
        queue.holds[v] = False
        front = _after(queue, front)

        left = excess[v]
        while left > 0 and height[v] < vertices:
            below = int(height[v]) - 1
            for arc in range(int(current[v]), int(first[v + 1])):
                u = arcs[arc, NEIGHBOUR]
                if height[u] == below:
                    left -= _push(graph, preflow, arc, u, left)
                    effort -= 1
                    if excess[u] > 0 and not queue.holds[u]:
                        back = _activate(queue, back, u)
                    if left == 0:
                        current[v] = arc
                        break
            if left == 0 or effort < 0:
                break
            effort -= _relabel(graph, preflow, v)
        excess[v] = left


@inline
def _push(graph: Adjacency, preflow: _Preflow, arc: int, u: int, most: int) -> int:
    """Hand up to `most` along an arc to u. Returns how much, for the caller to take off."""
    shares = preflow.shares
    theirs = graph.arcs[arc, FAR_PLACE]
    mine = near_place(graph.near_places, arc, theirs)
    amount = min(most, _capacity(shares, preflow.q, mine, theirs))
    shares[mine] += amount
    shares[theirs] -= amount
    preflow.excess[u] += amount
    return amount


@inline
def _relabel(graph: Adjacency, preflow: _Preflow, v: int) -> int:
    """Lift v to just above the lowest neighbour that can take its load. Returns the effort."""
    first, arcs, near_places = graph
    q, shares, _, height, current = preflow
    start, end = int(first[v]), int(first[v + 1])
    lowest = len(height) - 1  # with no such neighbour, v is cut off
    for arc in range(start, end):
        u = arcs[arc, NEIGHBOUR]
        if height[u] < lowest:
            theirs = arcs[arc, FAR_PLACE]
            mine = near_place(near_places, arc, theirs)
            if _capacity(shares, q, mine, theirs) > 0:
                lowest = int(height[u])
                current[v] = arc
    height[v] = lowest + 1
    return end - start + _RELABEL_COST


@inline
def _activate(queue: _Queue, back: int, v: int) -> int:
    """Put v at the back of the queue. Returns the new back."""
    queue.holds[v] = True
    queue.ring[back] = v
    return _after(queue, back)


@inline
def _after(queue: _Queue, position: int) -> int:
    """The next position round the ring."""
    return position + 1 if position + 1 < len(queue.ring) else 0


@inline
def _capacity(shares: Integers, q: int, giver: int, taker: int) -> int:
    """How much load the member at one place can hand to the member at another."""
    return min(q - int(shares[giver]), int(shares[taker]))


@inline
def _can_push_back(
    shares: Integers, q: int, near_places: Indices | None, arc: int, far_place: int
) -> bool:
    """Whether an arc's far end can hand load to its near end. In a pair, one share tells."""
    far_end_pays: bool = shares[far_place] < q
    if near_places is None:
        return far_end_pays
    near_end_can_pay_more: bool = shares[near_places[arc]] > 0
    return far_end_pays & near_end_can_pay_more
