"""The cube itself, and what its two kinds of orientation have in common."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from oig_solvers.model.problem import Problem, lines
from oig_solvers.model.solution import Edge, Orientation
from oig_solvers.support.arrays import Array


@dataclass(frozen=True, eq=False, repr=False)
class Cube:
    """All n-bit numbers, joined where they differ in one bit. Axis 0 is the highest bit.

    Neighbours' credits differ by at most 1, which makes the whole cube its densest subset.
    """

    credits: Array
    names: Sequence[Hashable] | None = None

    @property
    def vertices(self) -> int:
        return len(self.credits)

    @property
    def n(self) -> int:
        return self.vertices.bit_length() - 1

    @property
    def edges(self) -> int:
        return self.n * self.vertices // 2

    @property
    def whole(self) -> Array:
        """The subset of all vertices, in no memory."""
        return np.broadcast_to(True, self.vertices)

    @cached_property
    def density(self) -> Fraction:
        """The whole cube's."""
        rows = self.credits.reshape(-1, min(self.vertices, 256))
        total = int(rows.sum(axis=1, dtype=np.int16).sum())  # narrow sums are several times faster
        return Fraction(self.edges - total, self.vertices)

    @cached_property
    def explicit(self) -> Problem:
        """The same problem with its edges listed, axis by axis."""
        return Problem(self.vertices, lines(2, self.n), credits=self.credits, names=self.names)


@dataclass(frozen=True, eq=False, repr=False)
class CubeOrientation(ABC):
    cube: Cube

    @abstractmethod
    def largest_load(self) -> Fraction:
        """Recomputed from what is stored. Rejects a false orientation."""

    @abstractmethod
    def upwards(self, axis: int) -> tuple[Array, int]:
        """The share of the upper end of each edge along `axis`, and a denominator for all axes."""

    def explicit(self) -> Orientation:
        problem = self.cube.explicit
        shares, (q, *_) = zip(*map(self.upwards, range(self.cube.n)), strict=True)
        upper = np.concatenate(shares)
        return Orientation(problem, np.column_stack([q - upper, upper]).ravel(), q)

    def __len__(self) -> int:
        return self.cube.edges

    def __iter__(self) -> Iterator[Edge]:
        return iter(self.explicit())

    def __repr__(self) -> str:
        return f"<Orientation of the {self.cube.n}-cube's {len(self):,} edges>"
