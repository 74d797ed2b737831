"""The classes that a local search steps between, and its steps.

A row is a number whose digits, in base k, are its labels' codes. So k^n rows are never listed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.labels import Label
from oig.measures.batch import Batch, Universe, all_rows

Rows = frozenset[int]

MAX_ANNEALED_ROWS = 4096  # of one class
_FEW_ROWS = 256  # up to which batches share all rows, and so one graph
_TRIES = 4  # to find a neighbouring row that is new


@dataclass(frozen=True)
class Space:
    """All classes on some points."""

    points: int
    labels: tuple[Label, ...]

    @cached_property
    def k(self) -> int:
        return len(self.labels)

    @cached_property
    def places(self) -> list[int]:
        """What a label's code counts for, at each point."""
        return [self.k**power for power in reversed(range(self.points))]

    @cached_property
    def rows(self) -> int:
        return int(self.k**self.points)

    def label(self, row: int, place: int) -> int:
        return row // place % self.k

    def relabelled(self, row: int, place: int, label: int) -> int:
        return row + (label - row // place % self.k) * place

    def batch(self, classes: Sequence[Rows]) -> Batch:
        """Over every row if there are few, and else over those in play."""
        if self.rows <= _FEW_ROWS:
            return _batch(all_rows(self.points, self.labels), range(self.rows), classes)
        return self.narrow_batch(classes)

    def narrow_batch(self, classes: Sequence[Rows]) -> Batch:
        """Over the rows of these classes alone."""
        rows = sorted(frozenset().union(*classes))
        table = np.array([[row // place % self.k for place in self.places] for row in rows])
        hypotheses = self._one_row.like(table, None)
        return _batch(Universe(hypotheses, dict.fromkeys(range(self.points), 1)), rows, classes)

    @cached_property
    def _one_row(self) -> HypothesisClass:
        row = np.full((1, self.points), self.labels[0], object)
        return HypothesisClass(row, labels=self.labels)


def _batch(universe: Universe, rows: Sequence[int], classes: Sequence[Rows]) -> Batch:
    number = {row: r for r, row in enumerate(rows)}
    held = [number[row] for each in classes for row in each]
    holders = np.repeat(np.arange(len(classes)), [len(each) for each in classes])
    member = np.zeros((len(rows), len(classes)), bool)
    member[held, holders] = True
    return Batch(universe, member, np.ones(len(classes), np.int64))


class Neighbourhood:
    """Random changes to one class. Each treats all points and all labels alike."""

    def __init__(self, space: Space, rows: Rows, random: Random) -> None:
        self._space = space
        self._rows = rows
        self._listed = sorted(rows)
        self._random = random

    def sample(self, count: int) -> list[Rows]:
        """Up to that many other classes, all different."""
        shares: dict[Callable[[], Rows], int] = {
            self._add_neighbour: 4,
            self._add_corner: 5,
            self._add_any: 2,
            self._drop: 2,
            self._nudge: 3,
            self._swap: 3,
            self._shift: 1,
            self._extrude: 1,
            self._drop_slice: 1,
        }
        moves = self._random.choices(list(shares), list(shares.values()), k=count)
        changed = dict.fromkeys(move() for move in moves)
        changed.pop(self._rows, None)
        return [rows for rows in changed if 0 < len(rows) <= MAX_ANNEALED_ROWS]

    def _add_neighbour(self) -> Rows:
        for _ in range(_TRIES):
            row = self._beside(self._row())
            if row not in self._rows:
                break
        return self._rows | {row}

    def _add_corner(self) -> Rows:
        """A new row beside two others, if one turns up."""
        space = self._space
        for _ in range(_TRIES):
            row = self._beside(self._row())
            if row in self._rows:
                continue
            others = (
                space.relabelled(row, place, self._other_label(space.label(row, place)))
                for place in space.places
            )
            if len(self._rows.intersection(others)) > 1:
                break
        return self._rows | {row}

    def _add_any(self) -> Rows:
        return self._rows | {self._random.randrange(self._space.rows)}

    def _drop(self) -> Rows:
        return self._rows - {self._row()}

    def _nudge(self) -> Rows:
        row = self._row()
        return (self._rows - {row}) | {self._beside(row)}

    def _swap(self) -> Rows:
        return self._add_corner() - {self._row()}

    def _shift(self) -> Rows:
        """Haussler's shifting: at one point, each row takes one label unless that row is taken.

        With two labels it keeps the size, loses no edge, and shatters nothing new.
        """
        place = self._place()
        label = self._space.label(self._row(), place)
        shifted = set(self._rows)
        for row in self._listed:
            target = self._space.relabelled(row, place, label)
            if target not in shifted:
                shifted.remove(row)
                shifted.add(target)
        return frozenset(shifted)

    def _extrude(self) -> Rows:
        """Copy a slice, with another label at one point."""
        place = self._place()
        label = self._random.randrange(self._space.k)
        return self._rows | {self._space.relabelled(row, place, label) for row in self._slice()}

    def _drop_slice(self) -> Rows:
        return self._rows.difference(self._slice())

    def _slice(self) -> list[int]:
        """The rows that agree with one of them on a few points."""
        model = self._row()
        rows = self._listed
        for _ in range(self._random.randint(1, self._space.points)):
            place = self._place()
            label = self._space.label(model, place)
            rows = [row for row in rows if self._space.label(row, place) == label]
        return rows

    def _beside(self, row: int) -> int:
        place = self._place()
        label = self._other_label(self._space.label(row, place))
        return self._space.relabelled(row, place, label)

    def _other_label(self, label: int) -> int:
        k = self._space.k
        return (label + 1 + int(self._random.random() * (k - 1))) % k

    def _row(self) -> int:
        return self._random.choice(self._listed)

    def _place(self) -> int:
        return self._random.choice(self._space.places)
