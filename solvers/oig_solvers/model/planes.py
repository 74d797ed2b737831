"""An integral orientation of the cube in n bits a vertex, and the check of its largest load.

A *plane* is a set of vertices: vertex v is bit v % 64 of word v // 64. A small number for each
vertex is stored as one plane for each binary digit, the lowest first.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from oig_solvers.model.cube import Cube, CubeOrientation
from oig_solvers.support.arrays import Integers, Words
from oig_solvers.support.errors import InvalidEvidence
from oig_solvers.support.jit import inline

WORD = 64  # vertices
INNER_BITS = 6  # a vertex's lowest bits, across which its neighbours are in its own word

LOWER_ENDS = np.array(
    [sum(1 << v for v in range(WORD) if not v & (1 << b)) for b in range(INNER_BITS)], np.uint64
)
"""For each inner bit, the vertices of a word in which that bit is 0."""


@dataclass(frozen=True, eq=False, repr=False)
class Planes(CubeOrientation):
    """The plane `pays[b]` holds the vertices that pay for their edge across bit b."""

    pays: Words  # (n, words)

    def largest_load(self) -> Fraction:
        self._require_one_head_each()
        load = self._payments()
        load -= self.problem.credits
        return Fraction(int(load.max()))

    def _require_one_head_each(self) -> None:
        everyone = vertices_of_a_word(self.problem)
        for b, plane in enumerate(self.pays):
            one_end_pays = plane ^ _across(plane, b)
            if (one_end_pays != everyone).any():
                raise InvalidEvidence("an edge does not have exactly one head")

    def _payments(self) -> NDArray[np.int8]:
        """How many planes hold each vertex. They are added in binary, a word at a time."""
        digits = np.zeros((self.problem.n.bit_length(), self.pays.shape[1]), np.uint64)
        for count, plane in enumerate(self.pays, start=1):
            carry = plane
            for digit in digits[: count.bit_length()]:
                digit ^= carry
                carry = carry & ~digit
        total = np.zeros(self.problem.vertices, np.int8)
        for digit in digits[::-1]:
            total += total
            total += _unpack(digit, self.problem.vertices)
        return total

    @property
    def denominator(self) -> int:
        return 1

    def upwards(self, axis: int) -> Integers:
        pays = _unpack(self.pays[self.problem.n - 1 - axis], self.problem.vertices)
        by_bit = pays.reshape(1 << axis, 2, -1)  # [earlier bits, this bit, later bits]
        return by_bit[:, 0].ravel()  # the upper end is the head where the lower end pays

    def upwards_from(self, lower: int, axis: int) -> int:
        word, bit = divmod(lower, WORD)
        return (int(self.pays[self.problem.n - 1 - axis, word]) >> bit) & 1


def vertices_of_a_word(cube: Cube) -> np.uint64:
    """The bits of a word that are vertices: all, unless the cube has fewer than 64."""
    return np.uint64((1 << min(cube.vertices, WORD)) - 1)


@inline
def across_inner[W: (np.uint64, Words)](words: W, b: int) -> W:
    """The neighbours across an inner bit b, for one word or for a plane."""
    shift = np.uint64(1 << b)
    swapped: W = ((words & LOWER_ENDS[b]) << shift) | ((words >> shift) & LOWER_ENDS[b])
    return swapped


def _across(plane: Words, b: int) -> Words:
    """The neighbours across any bit b."""
    if b < INNER_BITS:
        return across_inner(plane, b)
    by_bit = plane.reshape(-1, 2, 1 << (b - INNER_BITS))  # [higher bits, this bit, lower bits]
    return by_bit[:, ::-1].ravel()


def _unpack(plane: Words, vertices: int) -> NDArray[np.int8]:
    """1 for each vertex in the plane, and 0 for the others."""
    return np.unpackbits(plane.view(np.uint8), count=vertices, bitorder="little").view(np.int8)
