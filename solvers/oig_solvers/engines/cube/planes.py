"""An optimal integral orientation of the cube, worked out for 64 vertices at a time.

A vertex's slack is its credit plus the bound, less what it pays. One pass an axis lets the end with
more slack pay. Further sweeps let debts wander into spare slack, and the few that remain then walk
there along shortest paths.

A set of vertices is a plane of bits, and the slack is stored as one plane for each binary digit.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from oig_solvers.model.cube import Cube, CubeOrientation
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InvalidEvidence
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.progress import track

# Within a word: the vertices whose bit b is 0, and those of even weight.
_LOW = np.array([sum(1 << v for v in range(64) if not v >> b & 1) for b in range(6)], np.uint64)
_EVEN = np.uint64(sum(1 << v for v in range(64) if v.bit_count() % 2 == 0))
_NONE, _ONE = np.uint64(0), np.uint64(1)
_DIGITS = 7  # of slack + 64, so the top digit is 0 exactly for a debt
_TILE = 512  # words of each plane that are worked on together, so that they stay in cache
_SWEEPS = 24  # at most
_FEW = 256  # vertices to a debt, from where on paths are cheaper than sweeps


@dataclass(frozen=True, eq=False, repr=False)
class Planes(CubeOrientation):
    """Bit v of `pays[b]` is set if vertex v pays for its edge across bit b."""

    pays: Array

    def largest_load(self) -> Fraction:
        everyone = _everyone(self.problem)
        digits = np.zeros((self.problem.n.bit_length(), self.pays.shape[1]), np.uint64)
        for b, plane in enumerate(self.pays):
            across = _swap(plane, b) if b < 6 else plane.reshape(-1, 2, 1 << b - 6)[:, ::-1].ravel()
            if (plane ^ across != everyone).any():
                raise InvalidEvidence("an edge does not have exactly one head")
            carry = plane
            for digit in digits[: (b + 1).bit_length()]:
                digit ^= carry
                carry = carry & ~digit
        load = np.zeros(self.problem.vertices, np.int8)
        for digit in digits[::-1]:
            load += load
            load += _unpack(digit, len(load))
        load -= self.problem.credits
        return Fraction(int(load.max()))

    @property
    def denominator(self) -> int:
        return 1

    def upwards(self, axis: int) -> Array:
        pays = _unpack(self.pays[self.problem.n - 1 - axis], self.problem.vertices)
        return pays.reshape(1 << axis, 2, -1)[:, 0].ravel()


def orient(cube: Cube) -> Planes:
    shifted = cube.credits + (64 + math.ceil(cube.density))
    slack = np.array([_pack(shifted & 1 << digit) for digit in range(_DIGITS)])
    del shifted
    # Ties go by parity, so that an axis with nothing but ties is undone exactly by the next one.
    odd, everyone = np.bitwise_count(np.arange(slack.shape[1])) & 1, _everyone(cube)
    pays = np.tile(np.where(odd, ~_EVEN, _EVEN) & everyone, (cube.n, 1))
    carry = np.empty_like(slack[0, :_TILE])
    for sweep in range(_SWEEPS):
        for b in track(range(cube.n), "orienting the cube", cube.n):
            _richer_pays(slack, pays[b], carry, b, ~_NONE if sweep else _NONE)
        if _FEW * int(np.bitwise_count(~slack[-1] & everyone).sum()) <= cube.vertices:
            break
    pays &= everyone
    _repair(pays, slack, everyone)
    return Planes(cube, pays)


def _repair(pays: Array, slack: Array, everyone: np.uint64) -> None:
    layers = np.empty((2, slack.shape[1]), np.uint64)
    while (debt := ~slack[-1] & everyone).any():
        # Layer d is the vertices that are d steps from spare slack.
        layers[0] = slack[-1] & np.bitwise_or.reduce(slack[:-1])
        seen, depth, owing = layers[0].copy(), 0, np.flatnonzero(debt)
        while (debt[owing] & ~seen[owing]).any():
            depth += 1
            if depth == len(layers):
                layers = np.concatenate([layers, layers[:4]])
            _spread(pays, layers[depth - 1], layers[depth], seen)
            if not layers[depth].any():
                raise InvalidEvidence("a debt is stuck: neighbours' credits differ by more than 1")
        _settle(pays, slack, layers, owing, debt, np.empty((depth + 1, 3), np.int64))


def _everyone(cube: Cube) -> np.uint64:
    """The bits of a word that are vertices."""
    return np.uint64((1 << min(cube.vertices, 64)) - 1)


def _pack(flags: Array) -> Array:
    packed = np.packbits(flags, bitorder="little")
    return (packed if len(packed) >= 8 else np.pad(packed, (0, 8 - len(packed)))).view("<u8")


def _unpack(words: Array, count: int) -> Array:
    return np.unpackbits(words.view(np.uint8), count=count, bitorder="little").view(np.int8)


@inline
def _swap(word: Array, b: int) -> Array:
    """The neighbours across a bit b < 6, which are in the same word."""
    shift = np.uint64(1 << b)
    swapped: Array = (word & _LOW[b]) << shift | word >> shift & _LOW[b]
    return swapped


@inline
def _bit(planes: Array, row: int, v: int) -> int:
    return int(np.int64(planes[np.uint64(row), np.uint64(v >> 6)] >> np.uint64(v & 63) & _ONE))


@inline
def _toggle(planes: Array, row: int, v: int) -> None:
    planes[row, v >> 6] ^= _ONE << np.uint64(v & 63)


@inline
def _step(slack: Array, v: int, up: int) -> None:
    """Add 1 to a vertex's slack, or take 1 from it."""
    for digit in range(_DIGITS):
        _toggle(slack, digit, v)
        if _bit(slack, digit, v) == up:
            break


@kernel
def _richer_pays(slack: Array, pays: Array, carry: Array, b: int, paid: np.uint64) -> None:
    """Decide the edges across bit b; on a tie `pays` stands. `paid` is all ones after one sweep.

    It works in tiles as long as `carry`, and in short plain loops that compile to vector code.
    """
    step, tile = (1 << b) >> 6, len(carry)
    for start in range(0, len(pays), tile):
        here = pays[start : start + tile]
        for w in range(tile):
            carry[w] = here[w] & paid
        if start & step:  # upper ends only, and their edges are decided
            lower = pays[start - step :]
            for w in range(tile):
                here[w] = ~lower[w]
        else:
            _decide(slack, here, start, b)
        for w in range(tile):
            carry[w] ^= here[w]
        for digit in range(_DIGITS):  # subtract 1 where a vertex now pays, add 1 where it stopped
            mine = slack[digit, start:]
            for w in range(tile):
                mine[w], carry[w] = mine[w] ^ carry[w], carry[w] & (mine[w] ^ here[w])


@inline
def _decide(slack: Array, pays: Array, start: int, b: int) -> None:
    """Compare a tile's lower ends with their neighbours: the highest unequal digit decides."""
    step, shift = (1 << b) >> 6, np.uint64(1 << b if b < 6 else 0)
    for digit in range(_DIGITS):
        mine, theirs = slack[digit, start:], slack[digit, start + step :]
        for w in range(min(len(pays), len(theirs))):
            pays[w] ^= (pays[w] ^ mine[w]) & (mine[w] ^ theirs[w] >> shift)
    if b < 6:
        for w in range(len(pays)):
            pays[w] = pays[w] & _LOW[b] | (~pays[w] & _LOW[b]) << shift
    elif step < len(pays):
        for w in range(len(pays) // 2):
            lower = np.uint64(w + (w & -step))
            pays[lower + np.uint64(step)] = ~pays[lower]


@kernel
def _spread(pays: Array, layer: Array, beyond: Array, seen: Array) -> None:
    """Find the unseen vertices that pay for an edge into `layer`."""
    for w in range(len(layer)):
        beyond[w] = 0
    for b in range(min(len(pays), 6)):
        for w in range(len(layer)):
            beyond[w] |= pays[b, w] & _swap(layer[w], b)
    for b in range(6, len(pays)):
        step = np.uint64(1 << b - 6)
        for w in range(len(layer)):
            beyond[w] |= pays[b, w] & layer[np.uint64(w) ^ step]
    for w in range(len(layer)):
        beyond[w] &= ~seen[w]
        seen[w] |= beyond[w]


@inline
def _ways_down(pays: Array, layers: Array, d: int, v: int) -> int:
    """The bits across which v pays for an edge into the layer under d."""
    ways = 0
    for b in range(len(pays) if d else 0):
        ways |= (_bit(pays, b, v) & _bit(layers, d - 1, v ^ 1 << b)) << b
    return ways


@kernel
def _settle(
    pays: Array, slack: Array, layers: Array, owing: Array, debt: Array, path: Array
) -> None:
    """Walk each debt down the layers, depth first. A dead end leaves its layer for good.

    `path[d]` is the walk's vertex in layer d, its untried ways down, and the bit that it took.
    """
    for top in range(1, len(path)):
        for w in owing:
            for debtor in range(64 * w, 64 * w + 64 if debt[w] & layers[top, w] else 0):
                while _bit(layers, top, debtor) and not _bit(slack, _DIGITS - 1, debtor):
                    d, path[top, 0], path[top, 1] = (
                        top,
                        debtor,
                        _ways_down(pays, layers, top, debtor),
                    )
                    while 0 < d <= top:
                        v, ways = int(path[d, 0]), int(path[d, 1])
                        if ways:
                            path[d, 1], path[d, 2] = ways & ways - 1, ways & -ways
                            d, v = d - 1, v ^ ways & -ways
                            path[d, 0], path[d, 1] = v, _ways_down(pays, layers, d, v)
                        else:
                            _toggle(layers, d, v)
                            d += 1
                    if d == 0:
                        _reverse(pays, slack, layers, path, top)


@inline
def _reverse(pays: Array, slack: Array, layers: Array, path: Array, top: int) -> None:
    end, spare = int(path[0, 0]), 0
    _step(slack, int(path[top, 0]), 1)
    _step(slack, end, 0)
    for digit in range(_DIGITS - 1):
        spare |= _bit(slack, digit, end)
    if not spare:
        _toggle(layers, 0, end)
    for d in range(1, top + 1):
        b = math.frexp(path[d, 2])[1] - 1
        _toggle(pays, b, int(path[d, 0]))
        _toggle(pays, b, int(path[d - 1, 0]))
