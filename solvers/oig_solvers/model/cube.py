"""The binary cube with credits, which needs no list of edges."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

import numpy as np

from oig_solvers.model.evidence import NO_EDGE, Edge, Orientation, Oriented, edges_as_html
from oig_solvers.model.game import Game
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.incidence import grid_lines
from oig_solvers.model.names import Names, number_of
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import html_table

_SUMMED_AT_ONCE = 256  # credits of 8 bits, so that their sum fits 16
_SHOWN_UP_TO = 16  # axes; to show any edge, all are listed


@dataclass(frozen=True, eq=False, repr=False)
class Cube:
    """All n-bit numbers, joined where they differ in one bit. Axis 0 is the highest bit.

    Its engine needs neighbours' credits to differ by at most 1, as distances to a class do. The
    whole cube is then its densest subset. Other credits can make it fail, but never mislead.
    """

    credits: Integers  # int8, one a vertex
    names: Names | None = None

    unit: ClassVar[Fraction] = Fraction(1)

    def __post_init__(self) -> None:
        if self.credits.dtype != np.int8 or self.credits.ndim != 1:
            raise ValueError("a cube's credits are one int8 a vertex")
        if self.vertices.bit_count() != 1:
            raise ValueError("a cube has 2^n vertices")

    def __repr__(self) -> str:
        return f"<Cube on {self.n} axes>"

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
    def whole(self) -> Flags:
        """The subset of all vertices, in no memory."""
        return np.broadcast_to(True, self.vertices)

    @cached_property
    def density(self) -> Fraction:
        """The whole cube's."""
        rows = self.credits.reshape(-1, min(self.vertices, _SUMMED_AT_ONCE))
        total = int(rows.sum(axis=1, dtype=np.int16).sum())  # narrow sums are several times faster
        return Fraction(self.edges - total, self.vertices)

    def lower_bound(self, witness: Integers | Flags) -> Fraction:
        """As for a `Hypergraph`. Only the whole cube needs no list of edges."""
        if witness.dtype == bool and witness.shape == self.credits.shape and witness.all():
            return self.density
        return self.hypergraph.lower_bound(witness)

    @cached_property
    def hypergraph(self) -> Hypergraph:
        """The same problem with its edges listed, axis by axis."""
        members = grid_lines(2, self.n)
        return Hypergraph(self.vertices, members, credits=self.credits, names=self.names)

    @property
    def game(self) -> Game:
        return self.hypergraph.game


@dataclass(frozen=True, eq=False, repr=False)
class CubeOrientation(ABC):
    """An orientation of the cube, in far fewer numbers than it has edges."""

    problem: Cube

    @abstractmethod
    def largest_load(self) -> Fraction:
        """Recomputed from what is stored. Raises `InvalidEvidence` if that is no orientation."""

    @property
    @abstractmethod
    def denominator(self) -> int:
        """The share that stands for probability 1."""

    @abstractmethod
    def upwards(self, axis: int) -> Integers:
        """The share of the upper end of each edge along `axis`."""

    @abstractmethod
    def upwards_from(self, lower: int, axis: int) -> int:
        """The same for the one edge whose lower end is this vertex."""

    def edge(self, first: object, second: object) -> Edge:
        """The edge that joins two vertices, by their names."""
        cube = self.problem
        names = range(cube.vertices) if cube.names is None else cube.names
        lower, upper = sorted([number_of(names, first), number_of(names, second)])
        bit = lower ^ upper
        if bit.bit_count() != 1:
            raise InputError(NO_EDGE)
        chance = Fraction(self.upwards_from(lower, cube.n - bit.bit_length()), self.denominator)
        chances = {names[lower]: 1 - chance, names[upper]: chance}
        return Edge(tuple(chances), {head: each for head, each in chances.items() if each})

    def explicit(self) -> Oriented:
        graph = self.problem.hypergraph  # first, since it refuses a cube that is too large
        upper = np.concatenate([self.upwards(axis) for axis in range(self.problem.n)])
        shares = np.column_stack([self.denominator - upper, upper]).ravel()
        return Orientation(graph, shares, self.denominator)

    def __len__(self) -> int:
        return self.problem.edges

    def __iter__(self) -> Iterator[Edge]:
        return iter(self.explicit())

    def __repr__(self) -> str:
        return f"<Orientation of the {self.problem.n}-cube's {len(self):,} edges>"

    def _repr_html_(self) -> str:
        if self.problem.n > _SHOWN_UP_TO:
            return html_table([], repr(self).strip("<>"))
        return edges_as_html(self, len(self))
