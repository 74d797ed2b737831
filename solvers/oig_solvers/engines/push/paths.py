"""Integral orientation of a plain graph: start greedily, then reverse paths to vertices with room.

`shares[place]` is 1 where that member is its edge's head, and `place ^ 1` is the other end. While
the start is made, loads are counted in *halves*: 1 for an open edge, and 2 for one that is paid.
"""

import math
from fractions import Fraction

import numpy as np

from oig_solvers.engines.push.descent import descend
from oig_solvers.engines.push.directed import directed
from oig_solvers.engines.push.reversal import search
from oig_solvers.model.evidence import Evidence, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Flags, Indices, Integers
from oig_solvers.support.jit import kernel

_EFFORT = 16  # arcs an edge that all searches may scan before a flow takes over

# A unit of load over the bound costs a search, so a pass over all edges has to save many of them.
_EDGES_A_UNIT_FOR_TRAILS = 1024  # with less excess than this, trails cannot repay their pass
_EDGES_A_UNIT_FOR_GREEDY = 64  # and likewise for another greedy pass
_TRAILS_GAIN = 16  # how many times less excess trails must promise than the greedy pass left
_STALLED = Fraction(2, 3)  # the last greedy pass is one that leaves more of the excess than this
_FAR_OVER = 2  # a greedy load that is further over the bound suggests a dense core
_PEAK = Fraction(3, 2)  # and so many times the bound, one that is a small part of the graph

_UNSET = -1


def orient(problem: Hypergraph) -> tuple[Evidence[Oriented], bool]:
    """An orientation and a subset, and whether they meet; if not, searching got too long."""
    witness, bound = _trim(problem)
    shares, halves = _greedy_start(problem)
    excess = _excess(halves, bound)
    reverse_paths = search
    if _suits_trails(problem, bound, excess):
        out = _orient_along_trails(problem, shares)
    else:
        if int(halves.max()) > 2 * (bound + _FAR_OVER):
            reverse_paths = descend
        else:
            _repeat_greedy(problem, shares, halves, bound, excess)
        out = np.right_shift(halves, 1, out=halves)

    orientation = Orientation(problem, shares)
    if out.max() <= bound:
        return Evidence(orientation, witness), True
    graph = directed(problem, shares, out)
    blocked, finished = reverse_paths(graph, bound, _EFFORT * problem.edges)
    return Evidence(orientation, witness if blocked is None else blocked), finished


def peak(problem: Hypergraph) -> Evidence[Oriented] | None:
    """An optimal orientation, and a subset that holds the densest one, if that is quickly found.

    No arc leaves the subset, and it has every vertex of the largest out-degree.
    """
    _, bound = _trim(problem)
    high = _PEAK * bound + _FAR_OVER
    if problem.extreme_load <= high:
        return None
    shares, halves = _greedy_start(problem)
    if int(halves.max()) <= 2 * high:
        return None
    graph = directed(problem, shares, np.right_shift(halves, 1, out=halves))
    blocked, finished = descend(graph, bound, _EFFORT * problem.edges)
    if blocked is None or not finished:
        return None
    return Evidence(Orientation(problem, shares), blocked)


def _greedy_start(problem: Hypergraph) -> tuple[Integers, Integers]:
    """The shares after one greedy pass, and the loads in halves."""
    shares = np.empty(len(problem.members), np.int8)
    halves = problem.degrees.copy()
    _greedy(problem.members, shares, halves, False)
    return shares, halves


def _trim(problem: Hypergraph) -> tuple[Flags, int]:
    """A first subset and bound: a vertex whose degree is under the density only dilutes it."""
    is_sparse = problem.degrees < math.ceil(problem.edges / problem.vertices)
    edges = problem.edges - int((problem.degrees * is_sparse).sum())  # at least these are left
    vertices = problem.vertices - int(np.count_nonzero(is_sparse))
    return ~is_sparse, math.ceil(edges / vertices)


def _halves_over(halves: Integers, bound: int) -> int:
    """Σ max(halves - 2·bound, 0), with one temporary array."""
    return int(np.maximum(halves, 2 * bound).sum()) - 2 * bound * len(halves)


def _excess(halves: Integers, bound: int) -> int:
    """The total load over the bound, once every edge is paid."""
    return _halves_over(halves, bound) // 2


def _suits_trails(problem: Hypergraph, bound: int, excess: int) -> bool:
    """Whether the greedy pass did poorly, although few degrees are over twice the bound."""
    if excess <= problem.edges // _EDGES_A_UNIT_FOR_TRAILS:
        return False
    return _TRAILS_GAIN * _halves_over(problem.degrees, bound) < excess


def _repeat_greedy(
    problem: Hypergraph, shares: Integers, halves: Integers, bound: int, excess: int
) -> None:
    """Decide all edges again, for as long as that is cheaper than searching."""
    while excess > problem.edges // _EDGES_A_UNIT_FOR_GREEDY:
        _greedy(problem.members, shares, halves, True)
        before = excess
        excess = _excess(halves, bound)
        if excess > _STALLED * before:
            break


def _orient_along_trails(problem: Hypergraph, shares: Integers) -> Integers:
    """Refill `shares` so that each out-degree is half the degree, rounded. Returns those."""
    partner = np.full(len(problem.members), _UNSET, np.int32)
    unpaired = np.full(problem.vertices, _UNSET, np.int32)
    _pair_up(problem.members, partner, unpaired)
    out = np.zeros(problem.vertices, np.int32)
    shares.fill(_UNSET)
    _follow_trails(problem.members, partner, unpaired, shares, out)
    return out


@kernel
def _greedy(members: Indices, shares: Integers, halves: Integers, again: bool) -> None:
    """Edge by edge, let the end with the lower expected load pay.

    shares : (places,) int8, filled; `again` says that it already holds an orientation
    halves : (vertices,) int32, changed to match; before the first pass, the degrees

    It has no branch on the loads, which the processor could not predict.
    """
    for place in range(0, len(members), 2):
        u, v = members[place], members[place + 1]
        # Opening the edge again moves a half to its head: 1 if that is u, and -1 if it is v.
        to_u = 2 * int(shares[place]) - 1 if again else 0
        at_u = halves[u] + to_u
        at_v = halves[v] - to_u
        u_is_head = int(at_u > at_v + min(to_u, 0))  # on a tie an edge turns, so that load wanders
        shares[place] = u_is_head
        shares[place + 1] = 1 - u_is_head
        halves[u] = at_u + 1 - 2 * u_is_head
        halves[v] = at_v - 1 + 2 * u_is_head


@kernel
def _pair_up(members: Indices, partner: Integers, unpaired: Integers) -> None:
    """Pair off each vertex's places: a trail that comes in by one goes on by the other.

    partner : (places,) int32, from `_UNSET` to the other place of each pair
    unpaired : (vertices,) int32, from `_UNSET` to the place that an odd degree leaves over
    """
    for place in range(len(members)):
        v = members[place]
        other = unpaired[v]
        if other == _UNSET:
            unpaired[v] = place
        else:
            unpaired[v] = _UNSET
            partner[place] = other
            partner[other] = place


@kernel
def _follow_trails(
    members: Indices, partner: Integers, unpaired: Integers, shares: Integers, out: Integers
) -> None:
    """Direct the edges along the trails of `_pair_up`, so that one place of each pair pays.

    shares : (places,) int8, from `_UNSET` to an orientation
    out : (vertices,) int32, from 0 to the out-degrees
    """
    # Open trails first, each from an unpaired end. What remains is cycles, which start anywhere.
    for i in range(len(unpaired) + len(members)):
        place = unpaired[i] if i < len(unpaired) else i - len(unpaired)
        while place >= 0 and shares[place] == _UNSET:
            shares[place] = 0
            shares[place ^ 1] = 1
            out[members[place]] += 1
            place = partner[place ^ 1]
