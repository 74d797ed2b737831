"""A rectangle of cells in which each distinct text is kept once, so that counting is quick."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from oig.io.indexed import Indexed, index
from oig.io.table import Table
from oig_solvers.support.arrays import Integers, Objects
from oig_solvers.support.errors import InputError

_FEW_TEXTS = 8  # up to here a pass for each is quicker than widening the indices to count them


@dataclass(frozen=True)
class Grid:
    """Cell (r, j) is `texts[indices[r, j]]`. A text may be there twice, or in no cell."""

    name: str
    indices: Integers
    texts: Sequence[str]
    lines: Sequence[int]
    unit: str  # what `lines` counts

    @staticmethod
    def of_table(table: Table) -> Grid:
        indices, texts = index(table.rows)
        return Grid(table.name, indices, list(map(str, texts)), table.lines, table.unit)

    @staticmethod
    def of_values(name: str, rows: object) -> Grid:
        """From words, an array or lists, whose cells need not be text."""
        indices, values = index(rows)
        (texts,) = Table.of(name, [["" if value is None else value for value in values]]).rows
        return Grid(name, indices, texts, range(1, len(indices) + 1), "row")

    @property
    def height(self) -> int:
        return len(self.indices)

    @property
    def width(self) -> int:
        return int(self.indices.shape[1])

    def row(self, r: int) -> list[str]:
        return list(map(self.texts.__getitem__, self.indices[r].tolist()))

    def column(self, j: int) -> list[str]:
        return list(self._objects[self.indices[:, j]].tolist())

    def below_first(self) -> Grid:
        return replace(self, indices=self.indices[1:], lines=self.lines[1:])

    def only(self, columns: Sequence[int]) -> Grid:
        if list(columns) == list(range(self.width)):
            return self
        return replace(self, indices=self.indices.take(columns, axis=1))

    def respelt(self, spelling: Mapping[str, str]) -> Grid:
        return replace(self, texts=[spelling.get(text, text) for text in self.texts])

    def in_characters(self) -> Grid:
        """A column of equally long words, with one character a cell."""
        indices, characters = index(self.column(0))
        return replace(self, indices=indices, texts=list(map(str, characters)))

    @cached_property
    def _objects(self) -> Objects:
        return np.array(self.texts, object)

    @cached_property
    def _occurrences(self) -> Integers:
        if len(self.texts) <= _FEW_TEXTS:
            return np.array([np.count_nonzero(self.indices == i) for i in range(len(self.texts))])
        return np.bincount(self.indices.ravel(order="K"), minlength=len(self.texts))

    def counts(self, without: int | None = None) -> Counter[str]:
        """How often each text occurs, perhaps outside one column."""
        occurrences = self._occurrences
        if without is not None:
            inside = np.bincount(self.indices[:, without], minlength=len(self.texts))
            occurrences = occurrences - inside
        counts = Counter[str]()
        for i in np.flatnonzero(occurrences).tolist():
            counts[self.texts[i]] += int(occurrences[i])
        return counts

    def with_own_start(self) -> list[int]:
        """The columns whose first cell no other column has."""
        first = self.indices[0]
        inside = np.count_nonzero(self.indices == first, axis=0)
        return list(np.flatnonzero(inside == self._occurrences[first]).tolist())

    def indexed(self) -> Indexed:
        """The cells, with only the texts that occur."""
        used = np.flatnonzero(self._occurrences)
        if len(used) == len(self.texts):
            return Indexed(self.indices, self.texts)
        renumbered = np.zeros(len(self.texts), self.indices.dtype)
        renumbered[used] = np.arange(len(used))
        return Indexed(renumbered[self.indices], [self.texts[i] for i in used.tolist()])

    def table(self, height: int | None = None) -> Table:
        """The rows, or that many of the first, as a table."""
        rows = self._objects[self.indices[:height]].tolist()
        return Table(self.name, rows, self.lines, unit=self.unit)

    def error(self, row: int, cause: str) -> InputError:
        return self.table(height=0).error(row, cause)

    def error_at(self, cell: str, cause: str) -> InputError:
        """An error that names the first row with this cell."""
        is_cell = np.array([text == cell for text in self.texts])
        return self.error(int(is_cell[self.indices].any(axis=1).argmax()), cause)
