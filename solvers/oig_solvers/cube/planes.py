"""An optimal integral orientation of the cube, one bit for each end of an edge.

A vertex's slack is its credit plus the bound, less what it pays. One pass an axis lets the end with
more slack pay. The few debts that remain then walk to spare slack, along shortest paths that a
search finds for 64 vertices at a time.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from oig_solvers.arrays import Array
from oig_solvers.cube.graph import Cube, CubeOrientation
from oig_solvers.jit import inline, kernel
from oig_solvers.progress import track
from oig_solvers.solution import InvalidEvidence

# Within a word, the vertices whose bit b is 0.
_LOW = np.array([sum(1 << v for v in range(64) if not v >> b & 1) for b in range(6)], np.uint64)
_ONE = np.uint64(1)
_EVEN = np.uint64(sum(1 << v for v in range(64) if v.bit_count() % 2 == 0))


@dataclass(frozen=True, eq=False, repr=False)
class Planes(CubeOrientation):
    """Bit v of `pays[b]` is set if vertex v pays for its edge across bit b."""

    pays: Array

    def largest_load(self) -> Fraction:
        load, everyone = -self.cube.credits, _pack(np.ones(min(self.cube.vertices, 64), bool))
        for b, plane in enumerate(self.pays):
            if (plane ^ _across(plane, b) != everyone).any():
                raise InvalidEvidence("an edge does not have exactly one head")
            load += _unpack(plane, self.cube.vertices)
        return Fraction(int(load.max()))

    def upwards(self, axis: int) -> tuple[Array, int]:
        pays = _unpack(self.pays[self.cube.n - 1 - axis], self.cube.vertices)
        return pays.reshape(1 << axis, 2, -1)[:, 0].ravel(), 1


def orient(cube: Cube) -> Planes:
    slack = cube.credits + math.ceil(cube.density)
    words = -(-cube.vertices // 64)
    pays = np.empty((cube.n, words), np.uint64)
    index = np.arange(words)
    # Ties go by parity, so that an axis with nothing but ties is undone exactly by the next one.
    even = np.where(np.bitwise_count(index) & 1, ~_EVEN, _EVEN)
    everyone, flags = _pack(np.ones(min(cube.vertices, 64), bool)), np.zeros(cube.vertices, bool)
    for b in track(range(cube.n), "orienting the cube", cube.n):
        step = 1 << b
        np.greater(slack[:-step], slack[step:], out=flags[:-step])
        richer = _pack(flags)
        np.equal(slack[:-step], slack[step:], out=flags[:-step])
        lower = richer | _pack(flags) & even
        low = everyone & (_LOW[b] if b < 6 else (index >> b - 6 & 1).astype(np.uint64) - _ONE)
        pays[b] = lower & low | _across(~lower & low, b)
        slack -= _unpack(pays[b], cube.vertices)
    del flags
    _repair(pays, slack)
    return Planes(cube, pays)


def _repair(pays: Array, slack: Array) -> None:
    debtors = np.flatnonzero(slack < 0)
    spare = _pack(slack > 0)
    layers = np.empty((2, len(spare)), np.uint64)
    while len(debtors):
        layers[0], seen, depth = spare, spare.copy(), 0
        waiting, places = np.divmod(debtors, 64)
        bits = _ONE << places.astype(np.uint64)
        distance = np.zeros(len(debtors), np.int64)
        while left := np.count_nonzero(distance == 0):
            depth += 1
            if depth == len(layers):
                layers = np.concatenate([layers, layers[:4]])
            _spread(pays, layers[depth - 1], layers[depth], seen)
            if not layers[depth].any():
                raise InvalidEvidence(f"{left} vertices are stuck: the credits are not 1-Lipschitz")
            distance[layers[depth][waiting] & bits != 0] = depth
        _settle(pays, slack, spare, layers, debtors, distance, np.empty((depth + 1, 2), np.int64))
        debtors = debtors[slack[debtors] < 0]


def _pack(flags: Array) -> Array:
    packed = np.packbits(flags, bitorder="little")
    return (packed if len(packed) >= 8 else np.pad(packed, (0, 8 - len(packed)))).view("<u8")


def _unpack(words: Array, count: int) -> Array:
    return np.unpackbits(words.view(np.uint8), count=count, bitorder="little").view(np.int8)


def _across(words: Array, b: int) -> Array:
    """The set of neighbours across bit b."""
    if b < 6:
        return _swap(words, b)
    return words.reshape(-1, 2, 1 << b - 6)[:, ::-1].ravel()


@inline
def _swap(word: Array, b: int) -> Array:
    shift = np.uint64(1 << b)
    swapped: Array = (word & _LOW[b]) << shift | word >> shift & _LOW[b]
    return swapped


@inline
def _has(words: Array, row: int, v: int) -> bool:
    return bool(words[row, v >> 6] >> np.uint64(v & 63) & _ONE)


@inline
def _toggle(words: Array, row: int, v: int) -> None:
    words[row, v >> 6] ^= _ONE << np.uint64(v & 63)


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


@kernel
def _settle(
    pays: Array,
    slack: Array,
    spare: Array,
    layers: Array,
    debtors: Array,
    distance: Array,
    path: Array,
) -> None:
    """Walk each debt down the layers, depth first. A dead end leaves its layer for good.

    `path[d]` is the walk's vertex in layer d, and the bit that it is trying.
    """
    for i in range(len(debtors)):
        top = d = int(distance[i])
        path[d, 0], path[d, 1] = debtors[i], 0
        while d <= top and slack[debtors[i]] < 0:
            v, b = int(path[d, 0]), int(path[d, 1])
            if d == 0:
                slack[v] -= 1
                slack[debtors[i]] += 1
                if slack[v] == 0:
                    _toggle(layers, 0, v)
                    spare[v >> 6] = layers[0, v >> 6]
                for d in range(1, top + 1):
                    _toggle(pays, int(path[d, 1]), int(path[d, 0]))
                    _toggle(pays, int(path[d, 1]), int(path[d - 1, 0]))
                d = top
                continue
            while b < len(pays) and not (_has(layers, d - 1, v ^ 1 << b) and _has(pays, b, v)):
                b += 1
            path[d, 1] = b
            if b < len(pays):
                d -= 1
                path[d, 0], path[d, 1] = v ^ 1 << b, 0
            else:
                if _has(layers, d, v):
                    _toggle(layers, d, v)
                d += 1
