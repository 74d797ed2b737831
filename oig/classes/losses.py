"""Losses, as exact matrices over a label set."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from oig.arguments import cells, door, is_frame, plain
from oig.exact import number
from oig.io.text import Source
from oig.labels import Label, as_label
from oig_solvers.model.game import Game
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Floats, Integers, Objects, widen
from oig_solvers.support.errors import InputError, unknown
from oig_solvers.support.limits import require
from oig_solvers.support.text import HTML_ROWS, html_table

LossFunction = Callable[[Any, Any], object]
"""From the predicted label and the true one, of whatever types the user's labels have."""
LossMatrix = Sequence[Sequence[object]] | Integers | Floats | Objects
LossLike = Source | LossFunction | LossMatrix
ConvexLoss = Callable[[Any, Any], Fraction]
"""From any two exact numbers."""

ZERO_ONE = "zero-one"
MAX_LOSS_LABELS = 2000
_SAMPLE_BITS = 24  # of room above the largest loss, to add up a sample

_CONVEX: dict[str, ConvexLoss] = {
    "absolute": lambda predicted, true: abs(predicted - true),
    "squared": lambda predicted, true: (predicted - true) ** 2,
}
_NAMED: dict[str, LossFunction] = {ZERO_ONE: lambda predicted, true: predicted != true, **_CONVEX}


@dataclass(frozen=True, repr=False)
class Loss:
    """The cost of each prediction against each true label, in exact fractions.

    It is never negative, and 0 for the true label. It need not be symmetric. `Loss.over` makes one
    from a name, a matrix, a file or a function, and `loss(predicted, true)` looks an entry up.

    Parameters
    ----------
    name : str
        What reports call it.
    labels : tuple
        The label set, in order.
    matrix : tuple of tuples of Fraction
        `matrix[a][b]` is the loss of predicting the a-th label where the b-th is true.

    Raises
    ------
    InputError
        If an entry is negative, or the diagonal is not 0.

    Examples
    --------
    >>> import oig
    >>> loss = oig.Loss.over([0, 1, 2], "squared")
    >>> loss(0, 2), loss.is_pseudometric
    (Fraction(4, 1), False)
    """

    name: str
    labels: tuple[Label, ...]
    matrix: tuple[tuple[Fraction, ...], ...]

    def __post_init__(self) -> None:
        for a, b in product(range(len(self.labels)), repeat=2):
            entry = self.matrix[a][b]
            if entry < 0 or (a == b and entry != 0):
                raise InputError(
                    f"the loss of predicting {self.labels[a]} for {self.labels[b]} is "
                    f"{entry}; a loss is never negative, and 0 for the true label"
                )

    @staticmethod
    @door
    def over(labels: Sequence[object], loss: LossLike = ZERO_ONE) -> Loss:
        """A loss on these labels.

        Parameters
        ----------
        labels : sequence
            The label set, in order.
        loss : str, path, matrix or callable, default "zero-one"
            `"zero-one"`, `"absolute"` or `"squared"`; a function `(predicted, true)`; or a matrix
            whose rows are predictions. A file or a DataFrame names both axes, and may have further
            labels. Any other matrix is in the order of `labels`.

        Returns
        -------
        Loss
            Floats are read as what was written, so 0.1 is 1/10.

        Raises
        ------
        InputError
            If the name is unknown, a label is missing, or the numbers are no loss.
        LimitError
            If there are more than 2,000 labels.

        Examples
        --------
        >>> import oig
        >>> oig.Loss.over(["ill", "well"], [[0, 0.1], [1, 0]])("ill", "well")
        Fraction(1, 10)
        """
        named = tuple(map(as_label, labels))
        require(len(named), MAX_LOSS_LABELS, "labels in a loss matrix")
        name, function = _name_and_function(loss, named)
        rows = (tuple(number(function(a, b), "a loss") for b in named) for a in named)
        return Loss(name, named, tuple(rows))

    def __call__(self, predicted: object, true: object) -> Fraction:
        """The loss of predicting one label where another is true."""
        row, column = map(self._index, (as_label(predicted), as_label(true)))
        return self.matrix[row][column]

    def _index(self, label: Label) -> int:
        if label not in self.labels:
            raise unknown(f"label of the loss {self.name}:", label, self.labels)
        return self.labels.index(label)

    @property
    def convex(self) -> ConvexLoss | None:
        """The loss on all numbers, if it is a named one that is convex in the prediction."""
        if self.name in _CONVEX and self == Loss.over(self.labels, self.name):
            return _CONVEX[self.name]
        return None

    @cached_property
    def unit(self) -> Fraction:
        """A fraction of which every loss is a whole multiple."""
        denominators = {loss.denominator for row in self.matrix for loss in row}
        return Fraction(1, math.lcm(*denominators))

    @cached_property
    def units(self) -> Integers:
        """The matrix, counted in `unit`."""
        whole = np.array([[int(loss / self.unit) for loss in row] for row in self.matrix], object)
        return widen(whole, int(whole.max()) << _SAMPLE_BITS)

    def game(self, graph: Hypergraph, labels: Integers) -> Game:
        """A graph under this loss, as the engines take it.

        Parameters
        ----------
        graph : Hypergraph
            The graph under the 0-1 loss.
        labels : array of integers
            The code of the true label at each place of each edge.

        Returns
        -------
        Game
            Each edge picks a label, and each member pays this loss against its own.

        Examples
        --------
        >>> import oig
        >>> graph = oig.realizable_graph(oig.load("cube:1")).hypergraph
        >>> oig.Loss.over([0, 1], [[0, 0.1], [1, 0]]).game(graph, graph.members).unit
        Fraction(1, 10)
        """
        return graph.under_loss(labels, self.units, self.unit, self.labels)

    @property
    def is_zero_one(self) -> bool:
        """Whether every mistake costs 1, whatever the loss is called."""
        mistakes = 1 - np.eye(len(self.labels), dtype=int)
        return self.unit == 1 and np.array_equal(self.units, mistakes)

    @property
    def is_pseudometric(self) -> bool:
        """Whether it is symmetric and obeys the triangle inequality."""
        return self.violation() is None

    def violation(self) -> tuple[Label, Label, Label] | None:
        """Why this is no pseudometric.

        Returns
        -------
        tuple of three labels, or None
            The first a, b, c with ℓ(a, c) > ℓ(a, b) + ℓ(c, b), or None for a pseudometric. With
            b = a this is a failure of symmetry, and otherwise of the triangle inequality.

        Examples
        --------
        >>> import oig
        >>> oig.Loss.over([0, 1, 2], "squared").violation()
        (0, 1, 2)
        """
        for a, from_a in enumerate(self.units):
            detours = from_a[:, None] + self.units.T  # by b and c
            shortcuts = np.argwhere(from_a[None, :] > detours)
            if len(shortcuts):
                b, c = shortcuts[0].tolist()
                return self.labels[a], self.labels[b], self.labels[c]
        return None

    def __repr__(self) -> str:
        return f"<Loss: {self.name} on {len(self.labels)} labels>"

    def _repr_html_(self) -> str:
        truths = [str(label) for label in self.labels[:HTML_ROWS]]
        records = [
            {"": predicted, **dict(zip(truths, row, strict=False))}
            for predicted, row in zip(self.labels, self.matrix, strict=True)
        ]
        return html_table(records, f"{repr(self)[1:-1]}; rows are predictions")


def _name_and_function(loss: LossLike, labels: tuple[Label, ...]) -> tuple[str, LossFunction]:
    if isinstance(loss, Loss):
        return loss.name, loss
    if callable(loss):
        return getattr(loss, "__name__", "function").strip("<>"), loss
    if not isinstance(loss, str | os.PathLike):
        return "matrix", _from_table(_with_axes(loss, labels))
    if isinstance(loss, str) and loss in _NAMED:
        if loss in _CONVEX and any(isinstance(label, str) for label in labels):
            raise InputError(f"the {loss} loss needs labels that are numbers")
        return str(loss), _NAMED[loss]
    if Path(loss).suffix or Path(loss).exists() or loss == "-":
        return Path(loss).name, _from_table(loss)
    raise unknown("loss", loss, [*_NAMED, "or a matrix file"])


def _with_axes(matrix: LossMatrix, labels: Sequence[Label]) -> list[list[object]]:
    """The matrix with a label before each row and above each column, as a file has it."""
    predictions = truths = labels
    body: Iterable[Iterable[object]] = matrix
    if is_frame(matrix):
        frame: Any = matrix
        predictions = plain(frame.index)
        truths = plain(frame.columns)
        body = cells(frame)
    elif np.array(matrix, object).shape != (len(labels), len(labels)):
        raise InputError(
            f"a loss matrix has {len(labels)} rows and columns, in the order of the labels"
        )
    elif isinstance(matrix, np.ndarray):
        body = np.asarray(matrix)  # the rows of an `np.matrix` are matrices again
    rows = [[label, *row] for label, row in zip(predictions, body, strict=True)]
    return [["", *truths], *rows]


def _from_table(source: Source | list[list[object]]) -> Loss:
    """The loss in a file, or in rows that are laid out like one."""
    from oig.io.registry import read_table
    from oig.io.table import Table
    from oig.io.tables.losses import loss_in  # late, since a named loss needs no reader

    table = Table.of("the loss matrix", source) if isinstance(source, list) else read_table(source)
    return Loss(*loss_in(table))
