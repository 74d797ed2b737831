"""A hypothesis class is a table: rows are hypotheses, columns are points."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any, Self

import numpy as np

from oig.classes.labels import (
    NAME_HEADINGS,
    STAR,
    UNDEFINED,
    Label,
    declared,
    label_set,
    normalise,
    word,
)
from oig.classes.rows import distinct
from oig.markup import Tabular, html_table
from oig_solvers.arrays import Array, holding
from oig_solvers.limits import InputError, require, require_memory, unknown

MAX_CELLS = 4_000_000_000


class HypothesisClass(Tabular):
    """A finite set of functions from named points to labels.

    `rows` are words (`"011"`), sequences of labels, a two-dimensional array or a DataFrame, whose
    columns name the points. `*` leaves a label undefined. Repeated rows are merged. The labels are
    those seen, unless `labels` names them; an unused label changes the agnostic problem.

    >>> HypothesisClass(["000", "011", "011"])
    <HypothesisClass: 2 hypotheses on 3 points, labels 0, 1>
    """

    table: Array
    """Each entry is an index into `labels`, or -1 where it is undefined."""
    titles = 0
    """The lines of prose that were skipped above it, in a file."""

    def __init__(
        self,
        rows: Any,
        points: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
        *,
        _values: list[Label] | None = None,  # if given, `rows` are indices into it
    ) -> None:
        rows, heading = _unheaded(rows)
        codes, values = _encode(rows) if _values is None else (rows, _values)
        for value in values if labels is None else ():
            if isinstance(value, str) and re.fullmatch(r"'?0\d+'?", value):
                raise InputError(f"{value} is a word among labels; give each word as its own row")
        seen = [normalise(value) for value in values]
        self.labels = label_set(seen) if labels is None else declared(labels)
        position = {label: i for i, label in enumerate(self.labels)} | {STAR: UNDEFINED}
        for label in seen:
            if label not in position:
                raise unknown("label", label, self.labels)
        recode = np.array([position[label] for label in seen], holding(len(self.labels)))
        same = np.array_equal(recode, np.arange(len(recode)))
        table = codes.astype(recode.dtype) if same else recode[codes]

        self.packed = distinct(table)
        self.merged = len(table) - len(self.packed.first)
        if self.merged:
            kept = np.sort(self.packed.first)
            table = table[kept]
            self.packed = self.packed._replace(first=np.searchsorted(kept, self.packed.first))
        table.flags.writeable = False
        self.table = table
        self.points = _names(heading if points is None else points, table.shape[1])

    @classmethod
    def from_sets(
        cls, sets: Iterable[Iterable[object]], points: Iterable[object] | None = None
    ) -> Self:
        """The indicator functions of a set system, by default on the union of its sets."""
        members = [list(each) for each in sets]
        if points is None:
            union = set(chain.from_iterable(members))
            points = sorted(
                union, key=lambda x: (0, x, "") if isinstance(x, int) else (1, 0, str(x))
            )
        names = list(points)
        column = {str(point): j for j, point in enumerate(names)}
        table = blank(len(members), len(names))
        for row, each in zip(table, members, strict=True):
            for point in each:
                if str(point) not in column:
                    raise unknown("point", point, column)
                row[column[str(point)]] = 1
        return cls(table, names, (0, 1))

    @classmethod
    def from_masks(cls, masks: Iterable[int], points: int | Sequence[object]) -> Self:
        """Bit j of a mask, from the lowest, is the label of point j + 1."""
        names = None if isinstance(points, int | np.integer) else points
        width = operator.index(points) if isinstance(points, int | np.integer) else len(points)
        values = [*map(operator.index, masks)]
        blank(len(values), width)
        if any(mask < 0 or mask >> width for mask in values):
            raise InputError(f"a mask on {width} points lies between 0 and 2^{width} - 1")
        size = width // 8 + 1
        octets = np.frombuffer(b"".join(mask.to_bytes(size, "little") for mask in values), np.uint8)
        table = np.unpackbits(octets.reshape(-1, size), axis=1, count=width, bitorder="little")
        return cls(table, names, (0, 1))

    @classmethod
    def from_function(
        cls,
        function: Callable[[Any, Any], object],
        parameters: Iterable[object],
        points: Iterable[object],
        labels: Iterable[object] | None = None,
    ) -> Self:
        """One hypothesis x ↦ function(parameter, x) for each parameter."""
        domain = list(points)
        return cls([[function(p, x) for x in domain] for p in parameters], domain, labels)

    def like(self, table: Array, points: Iterable[object] | None) -> Self:
        """Another class over the same labels, from a table of their codes."""
        return type(self)(table, points, self.labels, _values=[*self.labels, STAR])

    def transposed(self) -> Self:
        """The dual class, whose hypotheses are our points."""
        return self.like(self.table.T, None)

    def with_labels(self, labels: Iterable[object]) -> Self:
        """The same hypotheses over another label set."""
        return type(self)(self.named(self.table), self.points, labels)

    @cached_property
    def is_partial(self) -> bool:
        return bool(self.table.min() == UNDEFINED)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.points)}

    def point(self, name: object) -> int:
        """The column of a point."""
        if str(name) not in self._columns:
            raise unknown("point", name, self.points)
        return self._columns[str(name)]

    def label(self, value: object) -> int:
        """The code of a label."""
        if (label := normalise(value)) not in self.labels:
            raise unknown("label", value, self.labels)
        return self.labels.index(label)

    def named(self, codes: Array) -> Array:
        """The labels that these codes stand for."""
        return np.asarray(np.array([*self.labels, STAR], object)[codes])

    def words(self) -> list[str]:
        return [word(row) for row in self]

    def records(self) -> list[dict[str, Label]]:
        return [dict(zip(self.points, row, strict=True)) for row in self]

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[tuple[Label, ...]]:
        return (tuple(self.named(row)) for row in self.table)

    def _identity(self) -> tuple[object, ...]:
        return self.points, self.labels, self.table[self.packed.first].tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HypothesisClass) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __str__(self) -> str:
        labels = ", ".join(map(str, self.labels[:10])) + (", …" if len(self.labels) > 10 else "")
        rows = "1 hypothesis" if len(self) == 1 else f"{len(self):,} hypotheses"
        points = "1 point" if len(self.points) == 1 else f"{len(self.points):,} points"
        return f"{rows} on {points}, labels {labels}{' and *' if self.is_partial else ''}"

    def __repr__(self) -> str:
        return f"<HypothesisClass: {self}>"

    def _repr_html_(self) -> str:
        shown = [dict(zip(self.points[:40], row, strict=False)) for row in islice(self, 17)]
        return html_table(shown, str(self), most=16)


def blank(rows: int, points: int) -> Array:
    """A table of zeros, unless a class of that size is too large."""
    require_memory(rows * (3 * points + 48) + 200 * points, "the class")
    require(rows * points, MAX_CELLS, "cells in a class")
    return np.zeros((rows, points), np.int8)


def under_keys(records: Sequence[Mapping[Any, Any]]) -> list[list[Any]]:
    """Records as rows, under a row of their keys."""
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    return [keys, *([record.get(key, "") for key in keys] for record in records)]


def _unheaded(rows: Any) -> tuple[Any, list[object] | None]:
    """A DataFrame or a list of records as rows and their heading, less a column of names."""
    if hasattr(rows, "columns"):
        heading, cells = list(rows.columns), rows.to_numpy()
    elif isinstance(rows, list) and rows and all(isinstance(row, Mapping) for row in rows):
        heading, *body = under_keys(rows)
        cells = np.array(body, object)
    else:
        return rows.tolist() if hasattr(rows, "filled") else rows, None  # masked cells are missing
    if len(heading) > 1 and str(heading[0]).lower() in NAME_HEADINGS:
        if len({*map(str, cells[:, 0])}) < len(cells):
            raise InputError(
                f"the column {heading[0]!r} may be names or a point; drop or rename it"
            )
        heading, cells = heading[1:], cells[:, 1:]
    return cells, None if heading == list(range(len(heading))) else heading


def _encode(rows: Any) -> tuple[Array, list[object]]:
    """A table of indices, and the distinct values that they stand for."""
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InputError("a class is a list of rows; oig.load reads a family or a file")
    if isinstance(rows, np.ndarray) and rows.ndim == 2 and rows.dtype.kind in "biuf" and rows.size:
        return _encode_numbers(np.asarray(rows))
    rows = list(rows) if not isinstance(rows, set | frozenset) else sorted(rows, key=str)
    if any(isinstance(row, bytes) for row in rows):
        raise InputError("a word is a string, not bytes")
    if not all(isinstance(row, Sequence | np.ndarray) for row in rows):
        raise InputError("sets and bit masks are not rows; use from_sets or from_masks")
    if not rows or not len(rows[0]):
        raise InputError("a class needs at least one hypothesis and one point")
    for r, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(f"row {r + 1} has {len(row)} labels, but row 1 has {len(rows[0])}")
    if all(isinstance(row, str) for row in rows):
        text = "".join(rows)
        letters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        codes, values = _encode_numbers(letters.reshape(len(rows), -1))
        alphabet = {chr(value) for value in values}
        if alphabet & {*",;./ "} or (alphabet & {*"+-"} and any(map(str.isdigit, alphabet))):
            raise InputError("a word has one character a label; write other labels as lists")
        return codes, [chr(value) for value in values]
    try:
        index = {value: i for i, value in enumerate(set(chain.from_iterable(rows)))}
    except TypeError:
        raise InputError("a label is a number or a string, not a list") from None
    cells = map(index.__getitem__, chain.from_iterable(rows))
    return np.fromiter(cells, np.int32).reshape(len(rows), -1), list(index)


def _encode_numbers(cells: Array) -> tuple[Array, list[Any]]:
    if cells.dtype.kind != "f":
        low, high = int(cells.min()), int(cells.max())
        if high - low <= 1:  # both occur, so nothing needs sorting
            return (cells != low).view(np.int8), list(range(low, high + 1))
    values = np.unique(cells)
    return np.searchsorted(values, cells), list(values)


def _names(points: Iterable[object] | None, count: int) -> tuple[str, ...]:
    if points is None:
        return tuple(f"x{j + 1}" for j in range(count))
    names = tuple(str(point) for point in points)
    if len(names) != count:
        raise InputError(f"{len(names)} points are named, but the rows have {count} labels")
    name, times = Counter(names).most_common(1)[0]
    if times > 1 or "" in names:
        raise InputError(f"two points are named {name!r}" if times > 1 else "a point has no name")
    return names
