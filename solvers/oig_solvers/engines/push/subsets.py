"""Passes over the edges that guess a dense subset, and that clear the way for one.

In the kernels, `members` and `starts` are as `model.incidence` describes them.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig_solvers.model.evidence import Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph, weight_of
from oig_solvers.model.incidence import edge_count, span
from oig_solvers.support.arrays import INT64, Flags, Indices, Integers, add_at, widen
from oig_solvers.support.jit import kernel

_LEVELS = 1 << 11  # thresholds that are tried at most; their counts stay in cache


class Level(NamedTuple):
    subset: Flags
    density: Fraction


def level_of(problem: Hypergraph, subset: Flags) -> Level:
    return Level(subset, problem.lower_bound(subset))


def densest_level(problem: Hypergraph, score: Integers) -> Level:
    """About the densest of the subsets {score ≥ t}."""
    lowest = int(score.min())
    highest = int(score.max())
    if highest - lowest > INT64:  # each score fits, but their differences would wrap
        score = score.astype(object)
    coarseness = ((highest - lowest) // _LEVELS).bit_length()
    level = np.empty(problem.vertices, np.uint16)
    sizes = np.zeros(((highest - lowest) >> coarseness) + 1, np.int64)
    _coarsen(score, lowest, coarseness, level, sizes)
    most = problem.vertices * problem.extreme_load
    gains = widen(np.zeros(len(sizes), np.int64), most)
    weights = problem.edge_weights
    _gain_by_level(problem.members, problem.starts, weights, problem.list_size, level, gains)
    if problem.has_credits:
        gains -= add_at(len(gains), level, widen(problem.credits, most))

    gain_from = _sums_from(gains)
    size_from = _sums_from(sizes)
    leading = gain_from >> max(most.bit_length() - 64, 0)  # Python's integers may outgrow a float
    best = int(np.argmax(leading / size_from))
    if problem.list_size > 1:
        return level_of(problem, level >= best)
    return Level(level >= best, Fraction(int(gain_from[best]), int(size_from[best])))


def outwards(problem: Hypergraph, inside: Flags) -> Oriented:
    """An integral orientation in which a vertex inside pays only where the inside is too many."""
    chances = np.empty(len(problem.members), np.int8)
    _prefer(problem.members, problem.starts, problem.list_size, inside, chances)
    return Orientation.of_chances(problem, chances)


def _sums_from(values: Integers) -> Integers:
    """The sum from each entry to the end."""
    return np.cumsum(values[::-1])[::-1]


@kernel
def _coarsen(score: Integers, lowest: int, bits: int, level: Integers, sizes: Integers) -> None:
    """Fill `level` with each score over the lowest, less its last bits. Count them in `sizes`."""
    for v in range(len(score)):
        level[v] = (int(score[v]) - lowest) >> bits
        sizes[level[v]] += 1


@kernel
def _gain_by_level(
    members: Indices,
    starts: Integers | None,
    weights: Integers | None,
    list_size: int,
    level: Integers,
    gains: Integers,
) -> None:
    """Count each member at its level, and take each edge's picks off at its top level.

    level : (vertices,) uint16
    gains : (levels,), added to

    The gains from level t up then sum to at most Σ max(|e ∩ U| - list size, 0) for the subset
    U = {level ≥ t}, and with a list size of 1 to exactly that.
    """
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        weight = weight_of(weights, e)
        if starts is None:  # at the top level, a member and a pick cancel
            bottom = min(level[members[first]], level[members[first + 1]])
            gains[bottom] += weight * int(list_size == 1)
        else:
            top = level[members[first]]
            for place in range(first, last):
                gains[level[members[place]]] += weight
                top = max(top, level[members[place]])
            gains[top] -= weight * min(list_size, int(last - first))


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
