"""All labellings of some slots, each credited with its distance to a table. Nothing is listed."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

import numpy as np

from oig_solvers.model.credits import least_loss
from oig_solvers.model.cube import Cube
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.incidence import grid_lines
from oig_solvers.model.names import Names, Product
from oig_solvers.support.arrays import Integers
from oig_solvers.support.limits import require_memory
from oig_solvers.support.rows import sorted_rows
from oig_solvers.support.text import about

_BYTES_A_PLACE = 90  # that solving a listed grid takes


def zero_one(k: int) -> Integers:
    """The 0-1 loss as a grid's `costs`."""
    return 1 - np.eye(k + 1, k, dtype=np.int64)


@dataclass(frozen=True, eq=False, repr=False)
class Grid:
    """The words of n labels, joined where they differ in one slot.

    Column j of the table fills `copies[j]` consecutive slots. A word's credit is the least, over
    the rows, of the sum of `costs[the row's label, the word's]`. The label -1 is undefined, and has
    the last row of `costs`.
    """

    table: Integers
    copies: Sequence[int]
    costs: Integers  # (k + 1, k)
    list_size: int = 1
    label_names: Names | None = None

    unit: ClassVar[Fraction] = Fraction(1)

    def __post_init__(self) -> None:
        if self.table.shape[1:] != (len(self.copies),) or not self.table.size:
            raise ValueError("a grid needs a row, a column, and the copies of each column")
        if min(self.copies) < 1 or self.list_size < 1:
            raise ValueError("a column fills at least one slot, and an edge picks at least one")
        if len(self.costs) != self.k + 1 or not -1 <= self.table.min() <= self.table.max() < self.k:
            raise ValueError("the costs have a row for each label, and one for the undefined")

    def __repr__(self) -> str:
        return f"<Grid of {self.k} labels on {self.n} slots>"

    @property
    def k(self) -> int:
        """The number of labels."""
        return int(self.costs.shape[1])

    @cached_property
    def n(self) -> int:
        """The number of slots."""
        return sum(self.copies)

    @cached_property
    def vertices(self) -> int:
        return int(self.k**self.n)

    @property
    def edges(self) -> int:
        return self.n * self.vertices // self.k if self.k > 1 else 0

    @cached_property
    def is_zero_one(self) -> bool:
        return np.array_equal(self.costs, zero_one(self.k))

    @property
    def is_cube(self) -> bool:
        return self.k == 2 and self.list_size == 1 and self.is_zero_one

    @cached_property
    def names(self) -> Product:
        labels = range(self.k) if self.label_names is None else self.label_names
        return Product(labels, [range(self.k)] * self.n)

    @cached_property
    def cube(self) -> Cube:
        """The same problem with its credits written out, if `is_cube`."""
        return Cube(self._credits(), self.names)

    @cached_property
    def hypergraph(self) -> Hypergraph:
        """The edges with their members, slot by slot, and the credits."""
        if self.is_cube:
            return self.cube.hypergraph
        credits = self._credits()
        members = grid_lines(self.k, self.n if self.k > 1 else 0)
        return Hypergraph(
            vertices=self.vertices,
            members=members,
            starts=None if self.k == 2 else np.arange(0, len(members) + 1, self.k),
            credits=credits,
            list_size=self.list_size,
            names=self.names,
        )

    def require_room(self) -> None:
        """Refuse to list the vertices, if solving with them would not fit in memory."""
        # A cube takes two bits an end of an edge, and a few bytes a vertex.
        each = self.n // 4 + 4 if self.is_cube else _BYTES_A_PLACE * self.n
        what = f"the agnostic graph, with {about(self.vertices)} vertices,"
        require_memory(each * self.vertices, what)

    def _credits(self) -> Integers:
        self.require_room()
        rows = np.repeat(sorted_rows(self.table), self.copies, axis=1)
        return least_loss(rows, [self.costs] * self.n).ravel()
