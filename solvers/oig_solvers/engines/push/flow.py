"""One orientation that is held to one bound after another, on any parts of a hypergraph.

A part that cannot meet its bound splits in two. Its *upper* side is denser than the bound, and its
*lower* side is within it, although that pays for every edge between the two. Each side can then be
given a bound of its own. The trees of the pseudoflow stay, so a close bound costs little more.
"""

from typing import NamedTuple

import numpy as np

from oig_solvers.engines.push import pseudoflow
from oig_solvers.engines.push.adjacency import adjacency
from oig_solvers.engines.push.forest import lone_nodes
from oig_solvers.engines.push.network import by_place, network_of
from oig_solvers.engines.push.pseudoflow import LIFTED, OVERLOAD, PART, Labels, Parts, Pseudoflow
from oig_solvers.model.evidence import Oriented
from oig_solvers.model.hypergraph import Hypergraph, weight_of
from oig_solvers.support.arrays import Flags, Indices, Integers, widen
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require_memory

_BYTES_A_PLACE = 48
_BYTES_A_NODE = 120
_SCANS = 8  # of all arcs, or as much work, in one call of the kernel


class Bounds(NamedTuple):
    """For each part in turn, the nodes `order[start:stop]`, and the load p/q they may have."""

    starts: Integers
    stops: Integers
    p: Integers
    q: Integers  # its shares become multiples of 1/q


class Splits(NamedTuple):
    """For each part, its upper side: the nodes `order[start:middle]`."""

    middles: Integers
    vertices: Integers  # among those nodes
    overloads: Integers  # their loads less the bound, in multiples of 1/q; 0 if the part is within


def largest_sum(problem: Hypergraph) -> int:
    """No part's excess is larger in size, if its bound is the density of a subset."""
    return 4 * problem.vertices**2 * problem.extreme_load


class Flow:
    """It starts from an orientation, with all its nodes in one part."""

    def __init__(self, start: Oriented) -> None:
        problem = start.problem
        self.nodes = problem.vertices + (0 if problem.has_pairs else problem.edges)
        size = _BYTES_A_PLACE * len(problem.members) + _BYTES_A_NODE * self.nodes
        require_memory(size, "the push engine")
        self._problem = problem
        self._network = network_of(start, 2 * problem.vertices)
        self._graph = adjacency(self._network.ends, self._network.counts)
        self._worst_load = widen(self._network.worst_load, largest_sum(problem))
        self._denominators = np.ones(self.nodes, np.int64)
        self._labels = Labels(*np.empty((3, 3 * self.nodes), np.int32))
        self._state = Pseudoflow(
            shares=self._network.shares,
            excess=np.empty_like(self._worst_load),
            forest=lone_nodes(self.nodes),
            label=np.empty(self.nodes, np.int32),
            order=np.arange(self.nodes, dtype=np.uint32),
            scratch=np.empty(self.nodes + 1, np.uint32),
        )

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
        _split(self._state, self._network.is_vertex, parts, splits)
        return splits

    def shares(self) -> Integers:
        """By the problem's places. An edge is over the q that its heads were last held to."""
        return by_place(self._problem, self._state.shares)

    def by_vertex[A: (Integers, Flags)](self, in_order: A) -> A:
        """Values that go by the order of the nodes, for the problem's vertices."""
        by_node = np.empty_like(in_order)
        by_node[self._state.order] = in_order
        return by_node[: self._problem.vertices]

    def _set_excess(self, bounds: Bounds) -> None:
        """Bring the shares to the bounds' denominators, and make each overload the excess."""
        ends, weights, shares, _, _, is_vertex = self._network
        excess = self._state.excess
        excess.fill(0)
        bounds = bounds._replace(p=bounds.p.astype(excess.dtype))
        _allow(self._state.order, bounds, self._worst_load, is_vertex, self._denominators, excess)
        _rescale(ends, weights, self._denominators, shares, excess)

    def _settle(self, parts: Parts) -> None:
        self._state.label.fill(LIFTED)
        pseudoflow.plant(self._graph, self._state, parts)
        parts = self._discharge(parts)
        if len(parts):
            self._relabel_if_round(parts)
        while len(parts):
            parts = self._discharge(parts)

    def _discharge(self, parts: Parts) -> Parts:
        """Work for a while, short enough for Ctrl-C. Returns the parts that need more."""
        is_settled = np.empty(len(parts), bool)
        pseudoflow.discharge(self._graph, self._state, self._labels, parts, _SCANS, is_settled)
        return parts[~is_settled]

    def _relabel_if_round(self, parts: Parts) -> None:
        """Exact labels save a third on a grid, but on a thin graph they only add to the climb."""
        labels = self._state.label.copy()
        highest = pseudoflow.relabel(self._graph, self._state, parts)
        if highest**2 > (parts["stop"] - parts["start"]).max():
            self._state.label[:] = labels


@kernel
def _allow(
    order: Indices,
    bounds: Bounds,
    worst_load: Integers,
    is_vertex: Flags,
    denominators: Integers,
    excess: Integers,
) -> None:
    """For the parts' nodes, set `denominators` to q, and `excess` to the overload at the worst."""
    for i in range(len(bounds.starts)):
        p, q = int(bounds.p[i]), int(bounds.q[i])
        for v in order[bounds.starts[i] : bounds.stops[i]]:
            denominators[v] = q
            excess[v] = q * worst_load[v] - p * int(is_vertex[v])


@kernel
def _rescale(
    ends: Indices,
    weights: Integers | None,
    denominators: Integers,
    shares: Integers,
    excess: Integers,
) -> None:
    """Round each pair's shares to the denominator of its heads, and take them off their excess.

    A pair between two parts has one head, and keeps it.
    """
    for pair in range(len(ends) // 2):
        u, v = ends[2 * pair], ends[2 * pair + 1]
        mine, theirs = int(shares[2 * pair]), int(shares[2 * pair + 1])
        q = int(denominators[u if mine > 0 else v])
        mine = _rounded(weights, pair, mine, mine + theirs, q)
        theirs = q * weight_of(weights, pair) - mine
        shares[2 * pair] = mine
        shares[2 * pair + 1] = theirs
        excess[u] -= mine
        excess[v] -= theirs


@inline
def _rounded(weights: Integers | None, pair: int, share: int, whole: int, q: int) -> int:
    """The nearest share over the denominator q. `whole` is the sum of the pair's two old ones."""
    if weights is None:  # all are below 2^32, so floats are exact enough, and much quicker
        return int(share / whole * q + 0.5)
    old = whole // int(weights[pair])
    ones, rest = divmod(share, old)  # so that no product is larger than needed
    return ones * q + (rest * q + old // 2) // old


@kernel
def _split(flow: Pseudoflow, is_vertex: Flags, parts: Parts, splits: Splits) -> None:
    """Sort each settled part's nodes by side, keeping their order, and fill `splits` from zeros."""
    _, excess, _, label, order, lower = flow
    for i in range(len(parts)):
        part = parts[i]
        middle = int(part.start)
        below = 0
        for v in order[part.start : part.stop]:
            if (label[v] == LIFTED) == (part.side == OVERLOAD):
                order[middle] = v
                middle += 1
                splits.vertices[i] += int(is_vertex[v])
                splits.overloads[i] += abs(excess[v])
            else:
                lower[below] = v
                below += 1
        for j in range(below):
            order[middle + j] = lower[j]
        splits.middles[i] = middle
