"""Passes over the edge list that need no adjacency: a warm start and a guess at the witness."""

from fractions import Fraction

import numpy as np

from oig_solvers.model.evidence import Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.incidence import edge_count, span
from oig_solvers.support.arrays import Array, add_at
from oig_solvers.support.jit import kernel

_ONE = 1 << 14  # the share that stands for probability 1 while balancing
_LEVELS = 1 << 12
_SWEEPS = 16


def balance(problem: Hypergraph) -> tuple[Oriented, Array]:
    """An orientation whose loads are locally even, and those loads."""
    shares = np.empty(len(problem.members), np.int16)
    load = problem.credits * -_ONE
    _spread(problem.members, problem.starts, problem.list_size, shares, load)
    for _ in range(_SWEEPS):
        if not _even_out(problem.members, problem.starts, shares, load):
            break
    return Orientation(problem, shares, _ONE), load


def densest_level(problem: Hypergraph, score: Array) -> tuple[Array, Fraction]:
    """The densest of the subsets {score ≥ t}, and a lower bound on its density."""
    low = int(score.min())
    shift = ((int(score.max()) - low) // _LEVELS).bit_length()
    level = ((score - low) >> shift).astype(np.uint16)
    sizes = np.bincount(level)
    gain = np.zeros(len(sizes), np.int64)
    _enter(problem.members, problem.starts, problem.list_size, level, gain)
    if problem.has_credits:
        gain -= add_at(len(gain), level, problem.credits)
    gain, sizes = (np.cumsum(counts[::-1])[::-1] for counts in (gain, sizes))
    best = int(np.argmax(gain / sizes))  # only a guess rests on this division
    return level >= best, Fraction(int(gain[best]), int(sizes[best]))


def outwards(problem: Hypergraph, inside: Array) -> Oriented:
    """An integral orientation in which a vertex inside pays only where the inside is too many."""
    shares = np.empty(len(problem.members), np.int8)
    _prefer(problem.members, problem.starts, problem.list_size, inside, shares)
    return Orientation(problem, shares)


@kernel
def _spread(
    members: Array, starts: Array | None, list_size: int, shares: Array, load: Array
) -> None:
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        size = last - first
        for rank in range(size):
            share = (_ONE * min(list_size, size) + rank) // size
            shares[first + rank] = share
            load[members[first + rank]] += _ONE - share


@kernel
def _even_out(members: Array, starts: Array | None, shares: Array, load: Array) -> int:
    """Within each edge, move load from each member to the next if that is lighter, or back."""
    moved = 0
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        for a in range(first, first + 1 if starts is None else last):
            b = a + 1 if starts is None or a + 1 < last else first
            u, v, mine, theirs = members[a], members[b], int(shares[a]), int(shares[b])
            # Overshooting the midpoint (over-relaxation) spreads load much further per sweep.
            step = ((load[u] - load[v]) * 14 + 8) >> 4
            step = max(min(step, _ONE - mine, theirs), -mine, theirs - _ONE)
            shares[a], shares[b] = mine + step, theirs - step
            load[u] -= step
            load[v] += step
            moved |= step
    return moved


@kernel
def _enter(members: Array, starts: Array | None, list_size: int, level: Array, gain: Array) -> None:
    """Each member counts at its level, and each edge's picks are taken off at its top level."""
    for e in range(edge_count(members, starts)):
        if starts is None:
            gain[min(level[members[2 * e]], level[members[2 * e + 1]])] += int(list_size == 1)
        else:
            top = level[members[starts[e]]]
            for k in range(starts[e], starts[e + 1]):
                gain[level[members[k]]] += 1
                top = max(top, level[members[k]])
            gain[top] -= min(list_size, starts[e + 1] - starts[e])


@kernel
def _prefer(
    members: Array, starts: Array | None, list_size: int, inside: Array, shares: Array
) -> None:
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        left = list_size
        for k in range(first, last):
            shares[k] = inside[members[k]] & (left > 0)
            left -= int(shares[k])
        for k in range(first, last):
            spare = int((shares[k] == 0) & (left > 0))
            shares[k] += spare
            left -= spare
