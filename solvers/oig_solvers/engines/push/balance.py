"""Passes over the edge list that need no adjacency: a warm start and a guess at the witness.

In the kernels, `members` and `starts` are as `model.incidence` describes them.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig_solvers.model.evidence import Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.incidence import edge_count, span
from oig_solvers.support.arrays import Flags, Indices, Integers, add_at
from oig_solvers.support.jit import inline, kernel

_ONE = 1 << 14  # the share that stands for probability 1 while balancing; it fits an int16
_LEVELS = 1 << 12  # thresholds that are tried at most; their counts stay in cache
_MAX_SWEEPS = 16  # they only even out loads nearby, and a flow has to follow anyway

# A step moves 14/16 of the difference of two loads, where 8/16 would make them equal.
# Overshooting (over-relaxation) spreads load much further in a sweep.
_STEP_SIXTEENTHS = 14


class Level(NamedTuple):
    subset: Flags
    bound: Fraction  # at most its density


def balance(problem: Hypergraph) -> tuple[Oriented, Integers]:
    """An orientation whose loads are locally even, and those loads times its denominator."""
    shares = np.empty(len(problem.members), np.int16)
    load = problem.credits * -_ONE
    _split_evenly(problem.members, problem.starts, problem.list_size, shares, load)
    for _ in range(_MAX_SWEEPS):
        if not _even_out(problem.members, problem.starts, shares, load):
            break
    return Orientation(problem, shares, _ONE), load


def densest_level(problem: Hypergraph, score: Integers) -> Level:
    """The densest of the subsets {score ≥ t}, and a lower bound on its density."""
    lowest = int(score.min())
    coarseness = ((int(score.max()) - lowest) // _LEVELS).bit_length()
    level = ((score - lowest) >> coarseness).astype(np.uint16)
    sizes = np.bincount(level)
    gains = np.zeros(len(sizes), np.int64)
    _gain_by_level(problem.members, problem.starts, problem.list_size, level, gains)
    if problem.has_credits:
        gains -= add_at(len(gains), level, problem.credits)

    gain_from = _sums_from(gains)
    size_from = _sums_from(sizes)
    best = int(np.argmax(gain_from / size_from))  # only a guess rests on this division
    return Level(level >= best, Fraction(int(gain_from[best]), int(size_from[best])))


def outwards(problem: Hypergraph, inside: Flags) -> Oriented:
    """An integral orientation in which a vertex inside pays only where the inside is too many."""
    shares = np.empty(len(problem.members), np.int8)
    _prefer(problem.members, problem.starts, problem.list_size, inside, shares)
    return Orientation(problem, shares)


def _sums_from(values: Integers) -> Integers:
    """The sum from each entry to the end."""
    return np.cumsum(values[::-1])[::-1]


@kernel
def _split_evenly(
    members: Indices, starts: Integers | None, list_size: int, shares: Integers, load: Integers
) -> None:
    """Share out each edge's picks equally, up to a rounding that keeps their sum.

    shares : (places,) int16, filled, in multiples of 1 / `_ONE`
    load : (vertices,) int64; what each vertex pays is added, in the same unit
    """
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        size = last - first
        picks = _ONE * min(list_size, size)
        for rank in range(size):
            share = (picks + rank) // size
            shares[first + rank] = share
            load[members[first + rank]] += _ONE - share


@kernel
def _even_out(members: Indices, starts: Integers | None, shares: Integers, load: Integers) -> bool:
    """Trade load between each member and the next round its edge. Says whether any moved.

    `shares` and `load` are as `_split_evenly` leaves them. Both change, and go on matching.
    """
    moved = 0
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        if starts is None:
            moved |= _trade(members, shares, load, first, first + 1)
        else:
            for place in range(first, last):
                following = place + 1 if place + 1 < last else first
                moved |= _trade(members, shares, load, place, following)
    return moved != 0


@inline
def _trade(members: Indices, shares: Integers, load: Integers, a: int, b: int) -> int:
    """Move load between two places of an edge, to the lighter member. Returns what a lost."""
    u, v = members[a], members[b]
    mine, theirs = int(shares[a]), int(shares[b])
    step: int = ((load[u] - load[v]) * _STEP_SIXTEENTHS + 8) >> 4  # to the nearest integer
    step = min(step, _ONE - mine, theirs)  # both shares stay probabilities
    step = max(step, -mine, theirs - _ONE)
    shares[a] = mine + step
    shares[b] = theirs - step
    load[u] -= step
    load[v] += step
    return step


@kernel
def _gain_by_level(
    members: Indices, starts: Integers | None, list_size: int, level: Integers, gains: Integers
) -> None:
    """Count each member at its level, and take each edge's picks off at its top level.

    level : (vertices,) uint16
    gains : (levels,) int64, added to

    The gains from level t up then sum to at most Σ max(|e ∩ U| - list size, 0) for the subset
    U = {level ≥ t}, and with a list size of 1 to exactly that.
    """
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        if starts is None:  # at the top level, a member and a pick cancel
            bottom = min(level[members[first]], level[members[first + 1]])
            gains[bottom] += int(list_size == 1)
        else:
            top = level[members[first]]
            for place in range(first, last):
                gains[level[members[place]]] += 1
                top = max(top, level[members[place]])
            gains[top] -= min(list_size, last - first)


@kernel
def _prefer(
    members: Indices, starts: Integers | None, list_size: int, inside: Flags, shares: Integers
) -> None:
    """Give each edge's picks to its first members inside, and any that are left to the others.

    inside : (vertices,)
    shares : (places,) int8, filled with 1 for a head and 0 otherwise

    It has no branch on `inside`, which the processor could not predict.
    """
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        picks = list_size
        for place in range(first, last):
            shares[place] = inside[members[place]] & (picks > 0)
            picks -= int(shares[place])
        for place in range(first, last):
            picked = int((shares[place] == 0) & (picks > 0))
            shares[place] += picked
            picks -= picked
