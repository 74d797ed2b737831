"""Sweeps over the edges that even out the loads nearby: a warm start, and a guess at the witness.

In the kernels, `members` and `starts` are as `model.incidence` describes them.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from oig_solvers.engines.push.subsets import Level, densest_level
from oig_solvers.model.evidence import Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph, weight_of
from oig_solvers.model.incidence import edge_count, span
from oig_solvers.support.arrays import Indices, Integers, holding, widen
from oig_solvers.support.jit import inline, kernel

_ONE = 1 << 14  # the share that stands for probability 1 while balancing; it fits an int16

# A step moves 14/16 of the difference of two loads, where 8/16 would make them equal.
# Overshooting (over-relaxation) spreads load much further in a sweep.
_STEP_SIXTEENTHS = 14

# A sweep goes through this many runs of the edges at once. Neighbours in the list often share a
# vertex, and each would wait for the one before.
_RUNS = 4

_SWEEPS = (2, 2, 2, 3, 3)  # before each guess

# Sweeps stop once the largest load is this close to the guess, or in a dense graph, stalls.
_CLOSE = Fraction(1, 50)
_STALLED = Fraction(3, 4)

# Where vertices have few edges, a flow does better from the even split, whose halves cancel
# exactly, than from a blur of tiny differences. Sweeps then only look for a denser subset.
_DENSE = Fraction(13, 2)  # places for each vertex; surfaces and cubic grids have up to 6
_FRUITLESS = 4  # sweeps after which they give that up


class Balance:
    """An orientation that starts as an even split of each edge."""

    def __init__(self, problem: Hypergraph) -> None:
        self._problem = problem
        self.is_dense = len(problem.members) > _DENSE * problem.vertices
        self._shares, self._load = _even_split(problem)

    def start(self) -> Oriented:
        return Orientation(self._problem, self._shares, _ONE)

    def whole_edges(self) -> Oriented:
        """An integral orientation with nearly the same loads, for a problem without weights."""
        problem = self._problem
        heads = np.zeros(len(problem.members), np.int8)
        edges = problem.members, problem.option_starts, problem.list_size
        _decide(*edges, self._shares, self._load.copy(), heads)
        return Orientation(problem, heads)

    def sweep(self, times: int) -> None:
        problem = self._problem
        for _ in range(times):
            if problem.has_pairs:
                _sweep_pairs(problem.members, self._shares, self._load)
            else:
                edges = problem.members, problem.option_starts, problem.edge_weights
                _sweep(*edges, self._shares, self._load)

    def denser_than(self, first: Level) -> Iterator[Level]:
        """Sweep for as long as that repays itself, and give each denser subset that it shows."""
        best = first
        swept = 0
        before: Fraction | float = math.inf
        for times in _SWEEPS:
            gap = Fraction(int(self._load.max()), _ONE) - best.density
            if self.is_dense:
                is_in_vain = gap > _STALLED * before
            else:
                is_in_vain = best is first and swept >= _FRUITLESS
            if is_in_vain or gap <= _CLOSE * abs(best.density):
                break
            before = gap
            self.sweep(times)
            swept += times
            level = densest_level(self._problem, self._load)
            if level.density > best.density:
                best = level
                yield best
        if swept and best is first and not self.is_dense:
            self._shares, self._load = _even_split(self._problem)


def _even_split(problem: Hypergraph) -> tuple[Integers, Integers]:
    """Its shares and its loads, in multiples of 1 / `_ONE`."""
    largest_product = 2 * _STEP_SIXTEENTHS * _ONE * problem.extreme_load
    load = widen(problem.worst_loads, largest_product) * _ONE
    shares = np.empty(len(problem.members), holding(_ONE * problem.heaviest))
    if problem.is_graph:
        shares.fill(_ONE // 2)
        load -= problem.degrees * np.int64(_ONE // 2)
    else:
        edges = problem.members, problem.starts, problem.edge_weights
        _split_evenly(*edges, problem.list_size, shares, load)
    return shares, load


@kernel
def _split_evenly(
    members: Indices,
    starts: Integers | None,
    weights: Integers | None,
    list_size: int,
    shares: Integers,
    load: Integers,
) -> None:
    """Share out each edge's picks equally, up to a rounding that keeps their sum.

    shares : (places,), filled, in multiples of 1 / `_ONE`
    load : (vertices,); each vertex's shares are taken off
    """
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        size = int(last - first)
        picks = _ONE * weight_of(weights, e) * min(list_size, size)
        for rank in range(size):
            share = (picks + rank) // size
            shares[first + rank] = share
            load[members[first + rank]] -= share


@kernel
def _sweep(
    members: Indices, starts: Integers, weights: Integers | None, shares: Integers, load: Integers
) -> None:
    """Trade load between each member and the one before it, round its edge.

    `shares` and `load` are as `_split_evenly` leaves them. Both change, and go on matching.
    """
    for e in range(len(starts) - 1):
        first, last = np.uint32(starts[e]), np.uint32(starts[e + 1])  # never tested for a sign
        whole = _ONE * weight_of(weights, e)
        b = np.uint32(last - 1)
        for a in range(first, last):
            most = min(whole - int(shares[a]), int(shares[b]))
            least = max(-int(shares[a]), int(shares[b]) - whole)
            _trade(members, shares, load, a, b, least, most)
            b = np.uint32(a)


@kernel
def _sweep_pairs(ends: Indices, shares: Integers, load: Integers) -> None:
    """Like `_sweep`, for pairs with one head, but through several runs of the edges at once."""
    run = len(ends) // (2 * _RUNS) * 2
    for place in range(0, run, 2):
        for k in range(_RUNS):
            _trade_pair(ends, shares, load, place + k * run)
    for place in range(_RUNS * run, len(ends), 2):
        _trade_pair(ends, shares, load, place)


@inline
def _trade_pair(ends: Indices, shares: Integers, load: Integers, place: int) -> None:
    a, b = np.uint64(place), np.uint64(place + 1)  # numba tests signed indices for being negative
    _trade(ends, shares, load, a, b, -int(shares[a]), int(shares[b]))


@inline
def _trade(
    members: Indices, shares: Integers, load: Integers, a: Any, b: Any, least: int, most: int
) -> None:
    """Move load between two places of an edge, to the lighter member.

    What a loses lies between `least` and `most`, so that both shares stay probabilities.
    """
    u, v = members[a], members[b]
    mine, theirs = int(shares[a]), int(shares[b])
    at_u, at_v = int(load[u]), int(load[v])
    step = ((at_u - at_v) * _STEP_SIXTEENTHS + 8) >> 4  # to the nearest integer
    step = max(min(step, most), least)
    shares[a] = mine + step
    shares[b] = theirs - step
    load[u] = at_u - step
    load[v] = at_v + step


@kernel
def _decide(
    members: Indices,
    starts: Integers,
    list_size: int,
    shares: Integers,
    load: Integers,
    heads: Integers,
) -> None:
    """Edge by edge, take back its shares, and pick the members that are then the most loaded.

    `load` changes to match, and `heads`, from zeros, gets 1 for each pick.
    """
    for e in range(len(starts) - 1):
        first, last = starts[e], starts[e + 1]
        for place in range(first, last):
            load[members[place]] += int(shares[place])
        for _ in range(min(list_size, last - first)):
            best = first
            for place in range(first + 1, last):
                is_heavier = load[members[place]] > load[members[best]]
                if heads[best] or (is_heavier and not heads[place]):
                    best = place
            heads[best] = 1
            load[members[best]] -= _ONE
