"""Clear the cube's last debts by reversing shortest paths to spare slack, as in Dinic's algorithm.

A path goes from a vertex across an edge that it pays for. *Layer* d is the plane of the vertices
that are d such steps from spare slack.
"""

import math
from typing import NamedTuple

import numpy as np

from oig_solvers.engines.cube.slack import DIGITS, SOLVENT, in_debt, with_spare
from oig_solvers.model.cube import Cube
from oig_solvers.model.planes import INNER_BITS, WORD, across_inner
from oig_solvers.support.arrays import Integers, Words
from oig_solvers.support.errors import InvalidEvidence
from oig_solvers.support.jit import inline, kernel

_MORE_LAYERS = 4  # the most that are allocated at once, as each is a whole plane
_ONE = np.uint64(1)

# A path has a row for each layer, with these columns. A set of ways is a mask of bits to cross.
_VERTEX = 0
_UNTRIED = 1  # the ways down from the vertex that are left
_TAKEN = 2  # the one by which the path goes on


class _Debts(NamedTuple):
    plane: Words  # (words,): the vertices in debt
    words: Integers  # those of its words that are not 0


def repair(cube: Cube, pays: Words, slack: Words) -> None:
    """Change `pays`, of shape (n, words), and `slack` with it, until no vertex is in debt."""
    layers = np.empty((2, slack.shape[1]), np.uint64)
    while (debtors := in_debt(cube, slack)).any():
        debts = _Debts(debtors, np.flatnonzero(debtors))
        layers[0] = with_spare(slack)
        seen = layers[0].copy()
        depth = 0
        while (debtors[debts.words] & ~seen[debts.words]).any():
            depth += 1
            if depth == len(layers):
                layers = np.concatenate([layers, layers[:_MORE_LAYERS]])
            _next_layer(pays, layers[depth - 1], layers[depth], seen)
            if not layers[depth].any():
                raise InvalidEvidence("a debt is stuck: neighbours' credits differ by more than 1")
        _settle(pays, slack, layers, debts, np.empty((depth + 1, 3), np.int64))


@kernel
def _next_layer(pays: Words, layer: Words, beyond: Words, seen: Words) -> None:
    """Fill `beyond` with the unseen vertices that pay for an edge into `layer`, and see them.

    pays : (n, words)
    layer, beyond, seen : (words,)
    """
    for w in range(len(layer)):
        beyond[w] = 0
    for b in range(min(len(pays), INNER_BITS)):
        for w in range(len(layer)):
            beyond[w] |= pays[b, w] & across_inner(layer[w], b)
    for b in range(INNER_BITS, len(pays)):
        apart = np.uint64(1 << (b - INNER_BITS))
        for w in range(len(layer)):
            beyond[w] |= pays[b, w] & layer[np.uint64(w) ^ apart]
    for w in range(len(layer)):
        beyond[w] &= ~seen[w]
        seen[w] |= beyond[w]


@kernel
def _settle(pays: Words, slack: Words, layers: Words, debts: _Debts, path: Integers) -> None:
    """Pay off the debts, nearest first, until no debtor has a way down the layers.

    pays : (n, words), changed
    slack : (DIGITS, words), changed to match
    layers : (at least depth + 1, words); dead ends are taken out
    path : (depth + 1, 3) int64, scratch

    Every vertex that is still in layer 0 has slack to spare, so no new debt arises.
    """
    for top in range(1, len(path)):
        for w in debts.words:
            if not debts.plane[w] & layers[top, w]:
                continue
            for debtor in range(WORD * w, WORD * (w + 1)):
                while _bit(layers, top, debtor) and not _bit(slack, SOLVENT, debtor):
                    if _descend(pays, layers, path, top, debtor):
                        _reverse(pays, slack, layers, path, top)


@inline
def _descend(pays: Words, layers: Words, path: Integers, top: int, debtor: int) -> bool:
    """Search depth first for a path from layer `top` to layer 0, and say whether there is one.

    A dead end leaves its layer for good, and so does the debtor if the search fails.
    """
    d = top
    path[d, _VERTEX] = debtor
    path[d, _UNTRIED] = _ways_down(pays, layers, d, debtor)
    while 0 < d <= top:
        v = int(path[d, _VERTEX])
        ways = int(path[d, _UNTRIED])
        if ways:
            way = ways & -ways  # the lowest
            path[d, _UNTRIED] = ways ^ way
            path[d, _TAKEN] = way
            d -= 1
            path[d, _VERTEX] = v ^ way
            path[d, _UNTRIED] = _ways_down(pays, layers, d, v ^ way)
        else:
            _toggle(layers, d, v)
            d += 1
    return d == 0


@inline
def _ways_down(pays: Words, layers: Words, d: int, v: int) -> int:
    """The bits across which v pays for an edge into the layer under d."""
    if d == 0:
        return 0
    ways = 0
    for b in range(len(pays)):
        is_way = _bit(pays, b, v) & _bit(layers, d - 1, v ^ (1 << b))
        ways |= is_way << b
    return ways


@inline
def _reverse(pays: Words, slack: Words, layers: Words, path: Integers, top: int) -> None:
    """Turn the path's edges round, which moves one unit of slack from its end to the debtor."""
    end = int(path[0, _VERTEX])
    _count(slack, int(path[top, _VERTEX]), up=True)
    _count(slack, end, up=False)
    spare = 0
    for digit in range(SOLVENT):
        spare |= _bit(slack, digit, end)
    if not spare:
        _toggle(layers, 0, end)
    for d in range(1, top + 1):
        b = math.frexp(path[d, _TAKEN])[1] - 1  # its logarithm; numba has no `bit_length`
        _toggle(pays, b, int(path[d, _VERTEX]))
        _toggle(pays, b, int(path[d - 1, _VERTEX]))


@inline
def _count(slack: Words, v: int, up: bool) -> None:
    """Add 1 to a vertex's slack, or take 1 from it."""
    for digit in range(DIGITS):
        _toggle(slack, digit, v)
        if _bit(slack, digit, v) == up:  # nothing to carry or to borrow
            break


@inline
def _bit(planes: Words, row: int, v: int) -> int:
    """1 if the plane in that row holds v, else 0. Unsigned indices spare a test of their sign."""
    word = planes[np.uint64(row), np.uint64(v >> INNER_BITS)]
    return int(np.int64((word >> np.uint64(v & (WORD - 1))) & _ONE))


@inline
def _toggle(planes: Words, row: int, v: int) -> None:
    """Put v into the plane in that row, or take it out."""
    planes[row, v >> INNER_BITS] ^= _ONE << np.uint64(v & (WORD - 1))
