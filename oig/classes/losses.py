"""Losses, as exact matrices over a label set."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from oig.arguments import cells, door, is_frame, plain
from oig.exact import number
from oig.io.tables import Table, read_table
from oig.io.text import Source
from oig.labels import Label, normalise
from oig_solvers.model.game import Game
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Array, widen
from oig_solvers.support.errors import InputError, unknown
from oig_solvers.support.limits import require

MAX_LABELS = 2000

_NAMED: dict[str, Callable[[Any, Any], object]] = {
    "zero-one": lambda predicted, true: predicted != true,
    "absolute": lambda predicted, true: abs(predicted - true),
    "squared": lambda predicted, true: (predicted - true) ** 2,
}


@dataclass(frozen=True, repr=False)
class Loss:
    """`matrix[a][b]` is the loss of predicting the a-th label where the b-th is true."""

    name: str
    labels: tuple[Label, ...]
    matrix: tuple[tuple[Fraction, ...], ...]

    def __post_init__(self) -> None:
        for a, b in product(range(len(self.labels)), repeat=2):
            if self.matrix[a][b] < 0 or (a == b and self.matrix[a][b]):
                raise InputError(
                    f"the loss of predicting {self.labels[a]} for {self.labels[b]} is "
                    f"{self.matrix[a][b]}; a loss is never negative, and 0 for the true label"
                )

    @staticmethod
    @door
    def over(labels: Sequence[object], loss: "LossLike" = "zero-one") -> "Loss":
        """A named loss, a matrix, its file or a function `(predicted, true)`, on these labels."""
        named = tuple(map(normalise, labels))
        require(len(named), MAX_LABELS, "labels in a loss matrix")
        if callable(loss):
            name, function = getattr(loss, "__name__", "function").strip("<>"), loss
            name = loss.name if isinstance(loss, Loss) else name
        elif not isinstance(loss, str | os.PathLike):
            name, function = "matrix", _matrix(_with_axes(loss, named))
        elif loss in _NAMED:
            name, function = str(loss), _NAMED[str(loss)]
            if name != "zero-one" and any(isinstance(label, str) for label in named):
                raise InputError(f"the {name} loss needs labels that are numbers")
        elif Path(loss).suffix or Path(loss).exists() or loss == "-":
            name, function = Path(loss).name, _matrix(read_table(loss))
        else:
            raise unknown("loss", loss, [*_NAMED, "or a matrix file"])
        rows = (tuple(number(function(a, b), "a loss") for b in named) for a in named)
        return Loss(name, named, tuple(rows))

    def __call__(self, predicted: object, true: object) -> Fraction:
        for label in (pair := (normalise(predicted), normalise(true))):
            if label not in self.labels:
                raise unknown(f"label of the loss {self.name}:", label, self.labels)
        return self.matrix[self.labels.index(pair[0])][self.labels.index(pair[1])]

    @property
    def convex(self) -> Callable[[Any, Any], Any] | None:
        """The loss on all numbers, if it is a named one that is convex in the prediction."""
        function = _NAMED.get(self.name) if self.name != "zero-one" else None
        return function if function and self == Loss.over(self.labels, self.name) else None

    @cached_property
    def unit(self) -> Fraction:
        """A fraction of which every loss is a whole multiple."""
        return Fraction(1, math.lcm(*{loss.denominator for row in self.matrix for loss in row}))

    @cached_property
    def units(self) -> Array:
        """The matrix, counted in `unit`."""
        whole = np.array([[int(loss / self.unit) for loss in row] for row in self.matrix], object)
        return widen(whole, int(whole.max()) << 24)  # room to add up a sample

    def game(self, graph: Hypergraph, labels: Array) -> Game:
        """A graph under this loss. `labels` gives the true one at each of its places."""
        return graph.under_loss(labels, self.units, self.unit, self.labels)

    @property
    def is_zero_one(self) -> bool:
        return self.unit == 1 and bool(
            (self.units == 1 - np.eye(len(self.labels), dtype=int)).all()
        )

    @property
    def is_pseudometric(self) -> bool:
        return self.violation() is None

    def violation(self) -> tuple[Label, Label, Label] | None:
        """Labels a, b, c with ℓ(a, c) > ℓ(a, b) + ℓ(c, b), or None for a pseudometric.

        With b = a this is a failure of symmetry, and otherwise of the triangle inequality.
        """
        for a, row in enumerate(self.units):
            for b, c in np.argwhere(row[None, :] > row[:, None] + self.units.T)[:1].tolist():
                return self.labels[a], self.labels[b], self.labels[c]
        return None

    def __repr__(self) -> str:
        return f"<Loss: {self.name} on {len(self.labels)} labels>"


LossLike = Source | Callable[[Any, Any], object] | Sequence[Sequence[object]] | Array


def _with_axes(matrix: Any, labels: Sequence[Label]) -> Table:
    """A DataFrame names its axes. Any other matrix is in the order of the labels."""
    k = len(labels)
    if is_frame(matrix):
        down, across, body = plain(matrix.index), plain(matrix.columns), cells(matrix)
    elif np.array(matrix, object).shape == (k, k):
        down, across, body = (
            labels,
            labels,
            np.asarray(matrix) if isinstance(matrix, np.ndarray) else matrix,
        )
    else:
        raise InputError(f"a loss matrix has {k} rows and columns, in the order of the labels")
    rows = ([label, *row] for label, row in zip(down, body, strict=True))
    return Table.of("the loss matrix", [["", *across], *rows])


def _matrix(table: Table) -> Loss:
    """A matrix with both axes named; rows are predictions."""
    if len(table.rows[0]) == len(table.rows[-1]) - 1:
        table.rows[0].insert(0, "")
    table.require_rectangle()
    (_, *heading), *body = table.rows
    truths = tuple(replace(table, rows=[heading]).parse(lambda row: [*map(normalise, row)])[0])
    below = replace(table, rows=body, lines=table.lines[1:])
    rows = below.parse(lambda row: (normalise(row[0]), [number(x, "a loss") for x in row[1:]]))
    values = dict(rows)
    if not 1 < len(truths) == len(set(truths)) == len(body) or set(values) != set(truths):
        raise table.error(
            0, "the first row and the first column must name the same labels, once each"
        )
    return Loss(table.name, truths, tuple(tuple(values[a]) for a in truths))
