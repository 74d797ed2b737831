"""One orientation that is held to one bound after another, on any parts of a hypergraph.

A part that cannot meet its bound splits in two. Its *upper* side is denser than the bound, and its
*lower* side is within it, although that pays for every edge between the two. Each side can then be
given a bound of its own. The trees of the pseudoflow stay, so a close bound costs little more.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig_solvers.engines.push import pseudoflow
from oig_solvers.engines.push.adjacency import FAR_PLACE, NEIGHBOUR, Adjacency
from oig_solvers.engines.push.forest import link, lone_nodes
from oig_solvers.engines.push.network import Network
from oig_solvers.engines.push.pseudoflow import LIFTED, OVERLOAD, PART, Labels, Parts, Pseudoflow
from oig_solvers.model.hypergraph import weight_of
from oig_solvers.model.incidence import edge_count, span
from oig_solvers.support.arrays import Flags, Indices, Integers
from oig_solvers.support.jit import inline, kernel

_SCANS = 8  # of all arcs, or as much work, in one call of the kernel
_FIRST_TURN = 8  # such calls, before the other side moves; large grids and meshes need up to 4


class Bounds(NamedTuple):
    """For each part in turn, the nodes `order[start:stop]`, and the load p/q they may have."""

    starts: Integers
    stops: Integers
    p: Integers
    q: Integers  # its shares become multiples of 1/q

    @staticmethod
    def of_one(start: int, stop: int, density: Fraction, fractional: bool) -> Bounds:
        """A fractional bound gets an even denominator, so that halves are not rounded."""
        q = math.lcm(density.denominator, 2) if fractional else 1
        p = math.ceil(density * q)
        return Bounds(np.array([start]), np.array([stop]), np.array([p], object), np.array([q]))


class Splits(NamedTuple):
    """For each part, its upper side: the nodes `order[start:middle]`."""

    middles: Integers
    vertices: Integers  # among those nodes
    overloads: Integers  # their loads less the bound, in multiples of 1/q; 0 if the part is within


class Flow:
    """It changes its network's shares. Each edge is over the q that its heads were last held to."""

    def __init__(self, network: Network) -> None:
        self.nodes = len(network.sizes)
        self._network = network
        self._graph = network.graph
        self._denominators = np.ones(self.nodes, np.int64)
        self._labels = Labels(*np.empty((3, 3 * self.nodes), np.int32))
        self._state = Pseudoflow(
            shares=network.shares,
            origin=network.origin,
            excess=np.empty_like(network.worst_load),
            forest=lone_nodes(self.nodes),
            label=np.empty(self.nodes, np.int32),
            order=np.arange(self.nodes, dtype=np.uint32),
            scratch=np.empty(self.nodes + 1, np.uint32),
        )
        if not network.sizes.all():
            _attach_hubs(self._graph, self._state, network.sizes)

    def hold(self, bounds: Bounds) -> Splits:
        """Bring each part as near to its bound as it can come, and put its upper side first."""
        parts = np.empty(len(bounds.starts), PART)
        parts["start"] = bounds.starts
        parts["stop"] = bounds.stops
        # A part of k nodes needs k + 1 labels, and one more keeps it apart from the next.
        parts["floor"] = bounds.starts + 2 * np.arange(len(parts))
        self._set_excess(bounds)
        self._settle(parts)

        splits = Splits(
            middles=np.empty(len(parts), np.int64),
            vertices=np.zeros(len(parts), np.int64),
            overloads=np.zeros(len(parts), self._state.excess.dtype),
        )
        _split(self._state, self._network.sizes, parts, splits)
        return splits

    def minimise(self, density: Fraction, fractional: bool) -> tuple[int, Flags | None]:
        """Newton's iteration: hold the densest part so far to its density, until it meets it.

        `density` is that of some subset. Returns the denominator of all shares, and the densest
        subset of the nodes if that is denser.
        """
        stop = self.nodes
        is_improved = False
        while True:
            bounds = Bounds.of_one(0, stop, density, fractional)
            p, q = int(bounds.p[0]), int(bounds.q[0])
            middle, vertices, overload = (int(column[0]) for column in self.hold(bounds))
            if overload == 0:
                break
            stop = middle
            density = Fraction(p * vertices + overload, q * vertices)
            is_improved = True

        denser = self.by_node(np.arange(self.nodes) < stop) if is_improved else None
        if stop < self.nodes:  # the rest is within the bound, but over the earlier denominators
            self.hold(Bounds.of_one(stop, self.nodes, density, fractional))
        return q, denser

    def by_node[A: (Integers, Flags)](self, in_order: A) -> A:
        """Values that go by the order of the nodes, by their numbers instead."""
        by_node = np.empty_like(in_order)
        by_node.put(self._state.order, in_order)
        return by_node

    def _set_excess(self, bounds: Bounds) -> None:
        """Bring the shares to the bounds' denominators, and make each overload the excess."""
        members, starts, weights, shares, _, _, worst_load, sizes = self._network
        excess = self._state.excess
        excess.fill(0)
        bounds = bounds._replace(p=bounds.p.astype(excess.dtype))
        _allow(self._state.order, bounds, worst_load, sizes, self._denominators, excess)
        _rescale(members, starts, weights, self._denominators, shares, excess)

    def _settle(self, parts: Parts) -> None:
        """Move the excess until all that is left is lifted. It sets each part's `side`.

        On a long thin part one side may climb for quadratic time, where the other soon ends. So
        they take turns, each twice as long as the last.
        """
        self._state.label.fill(LIFTED)
        pseudoflow.plant(self._graph, self._state, parts)
        unsettled = self._discharge(parts, np.arange(len(parts)))
        if len(unsettled):
            self._relabel_if_round(parts[unsettled])
        calls = 1
        turn_ends = _FIRST_TURN
        while len(unsettled):
            if calls == turn_ends:
                switched = parts[unsettled]
                pseudoflow.switch_sides(self._graph, self._state, switched)
                parts[unsettled] = switched
                turn_ends *= 2
            unsettled = self._discharge(parts, unsettled)
            calls += 1

    def _discharge(self, parts: Parts, chosen: Integers) -> Integers:
        """Work on these parts, briefly enough for Ctrl-C. Returns those that need more."""
        is_settled = np.empty(len(chosen), bool)
        graph, state = self._graph, self._state
        pseudoflow.discharge(graph, state, self._labels, parts[chosen], _SCANS, is_settled)
        return chosen[~is_settled]

    def _relabel_if_round(self, parts: Parts) -> None:
        """Exact labels save a third on a grid, but on a thin graph they only add to the climb.

        So they are kept only if none is higher than the square root of the largest part's size.
        """
        labels = self._state.label.copy()
        highest = pseudoflow.relabel(self._graph, self._state, parts)
        if highest**2 > (parts["stop"] - parts["start"]).max():
            self._state.label[:] = labels


@kernel
def _attach_hubs(graph: Adjacency, flow: Pseudoflow, sizes: Integers) -> None:
    """Hang each hub from the member whose pair has most play, so that excess runs through it."""
    first, arcs = graph
    for hub in range(len(sizes)):
        if sizes[hub] > 0:
            continue
        best = first[hub]
        most = 0
        for arc in range(first[hub], first[hub + 1]):
            place = int(arcs[arc, FAR_PLACE])
            play = min(flow.shares[place], flow.shares[place ^ 1])
            best = arc if play > most else best
            most = max(most, play)
        link(flow.forest, hub, arcs[best, NEIGHBOUR], arcs[best, FAR_PLACE])


@kernel
def _allow(
    order: Indices,
    bounds: Bounds,
    worst_load: Integers,
    sizes: Integers,
    denominators: Integers,
    excess: Integers,
) -> None:
    """For the parts' nodes, set `denominators` to q, and `excess` to the overload at the worst."""
    for i in range(len(bounds.starts)):
        p, q = int(bounds.p[i]), int(bounds.q[i])
        for v in order[bounds.starts[i] : bounds.stops[i]]:
            denominators[v] = q
            excess[v] = q * worst_load[v] - p * int(sizes[v])


@kernel
def _rescale(
    members: Indices,
    starts: Integers | None,
    weights: Integers | None,
    denominators: Integers,
    shares: Integers,
    excess: Integers,
) -> None:
    """Round each edge's shares to the denominator of its heads, and take them off their excess.

    It rounds their running sums, so that the total is right and no share rises from zero. An edge
    between parts has its heads in one of them, and so keeps them there.
    """
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        head = first
        whole = 0
        for place in range(first, last):
            head = place if shares[place] > 0 else head
            whole += int(shares[place])
        q = int(denominators[members[head]])

        old_sum = 0
        new_sum = 0
        for place in range(first, last):
            old_sum += int(shares[place])
            before = new_sum
            if place < last - 1:
                new_sum = _rounded(weights, e, old_sum, whole, q)
            else:
                new_sum = q * weight_of(weights, e)
            shares[place] = new_sum - before
            excess[members[place]] -= new_sum - before


@inline
def _rounded(weights: Integers | None, e: int, share: int, whole: int, q: int) -> int:
    """The nearest share over the denominator q. `whole` is the sum of the edge's old ones."""
    if weights is None:  # all are below 2^32, so floats are exact enough, and much quicker
        return int(share / whole * q + 0.5)
    old = whole // int(weights[e])
    ones, rest = divmod(share, old)  # so that no product is larger than needed
    return ones * q + (rest * q + old // 2) // old


@kernel
def _split(flow: Pseudoflow, sizes: Integers, parts: Parts, splits: Splits) -> None:
    """Sort each settled part's nodes by side, keeping their order, and fill `splits` from zeros."""
    _, _, excess, _, label, order, lower = flow
    for i in range(len(parts)):
        part = parts[i]
        middle = int(part.start)
        below = 0
        for v in order[part.start : part.stop]:
            if (label[v] == LIFTED) == (part.side == OVERLOAD):
                order[middle] = v
                middle += 1
                splits.vertices[i] += int(sizes[v])
                splits.overloads[i] += abs(excess[v])
            else:
                lower[below] = v
                below += 1
        for j in range(below):
            order[middle + j] = lower[j]
        splits.middles[i] = middle
