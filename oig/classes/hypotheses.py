"""A hypothesis class is a table: rows are hypotheses, columns are points."""

import numbers
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any, Self

import numpy as np

from oig.arguments import cells, door, is_frame, plain, whole
from oig.classes.rows import distinct
from oig.labels import (
    NAME_HEADINGS,
    STAR,
    UNDEFINED,
    Label,
    declared,
    label_set,
    normalise,
    point_name,
    word,
)
from oig.markup import Tabular
from oig_solvers.support.arrays import Array, holding
from oig_solvers.support.errors import InputError, unknown
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.text import counted, html_table

MAX_CELLS = 4_000_000_000
_MAX_NOTED = 5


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

    @door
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
        self.spellings = _spellings(values, seen)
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
    @door
    def from_sets(
        cls, sets: Iterable[Iterable[object]], points: Iterable[object] | None = None
    ) -> Self:
        """The indicator functions of a set system, by default on the union of its sets."""
        members = [list(each) for each in sets]
        if points is None:
            union = set(chain.from_iterable(members))
            points = sorted(
                union,
                key=lambda x: (
                    (0, x, "") if isinstance(x, numbers.Integral) else (1, 0, point_name(x))
                ),
            )
        names = list(points)
        column = {point_name(point): j for j, point in enumerate(names)}
        table = blank(len(members), len(names))
        for row, each in zip(table, members, strict=True):
            for point in each:
                if point_name(point) not in column:
                    raise unknown("point", point, column)
                row[column[point_name(point)]] = 1
        return cls(table, names, (0, 1))

    @classmethod
    @door
    def from_masks(cls, masks: Iterable[int], points: int | Sequence[object]) -> Self:
        """Bit j of a mask, from the lowest, is the label of point j + 1."""
        names = points if isinstance(points, Sequence) else None
        width = whole(points, "the number of points") if names is None else len(names)
        values = list(masks)
        blank(len(values), width)
        if any(mask >> width for mask in values):
            raise InputError(f"a mask on {width} points lies between 0 and 2^{width} - 1")
        size = width // 8 + 1
        octets = np.frombuffer(b"".join(mask.to_bytes(size, "little") for mask in values), np.uint8)
        table = np.unpackbits(octets.reshape(-1, size), axis=1, count=width, bitorder="little")
        return cls(table, names, (0, 1))

    @classmethod
    @door
    def from_function(
        cls,
        function: Callable[[Any, Any], object],
        parameters: Iterable[object],
        points: Iterable[object],
        labels: Iterable[object] | None = None,
    ) -> Self:
        """One hypothesis x ↦ function(parameter, x) for each parameter."""
        domain = [plain(x) for x in points]
        rows = [[function(p, x) for x in domain] for p in map(plain, parameters)]
        return cls(rows, domain, labels)

    def like(self, table: Array, points: Iterable[object] | None) -> Self:
        """Another class over the same labels, from a table of their codes."""
        return type(self)(table, points, self.labels, _values=[*self.labels, STAR])

    def transposed(self) -> Self:
        """The dual class, whose hypotheses are our points."""
        return self.like(self.table.T, None)

    @door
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
        column = self._columns.get(point_name(name))
        if column is None:
            raise unknown("point", name, self.points)
        return column

    def label(self, value: object) -> int:
        """The code of a label."""
        if (label := normalise(value)) not in self.labels:
            raise unknown("label", value, self.labels)
        return self.labels.index(label)

    def named(self, codes: Array) -> Array:
        """The labels that these codes stand for."""
        return np.asarray(np.array([*self.labels, STAR], object)[codes])

    @property
    def notes(self) -> list[str]:
        """What reading it changed or assumed, for people."""
        notes = []
        if self.is_partial:
            notes.append(f"{STAR} is an undefined label, so the class is partial")
        for label, ways in islice(self.spellings.items(), _MAX_NOTED):
            notes.append(
                f"{' and '.join(map(repr, ways[:_MAX_NOTED]))} are read as one label, {label}"
            )
        if self.merged:
            notes.append(f"{counted(self.merged, 'repeated row')} merged")
        if self.titles:
            notes.append(f"{counted(self.titles, 'title line')} skipped")
        return notes

    def words(self) -> list[str]:
        return [word(row) for row in self]

    def records(self) -> list[dict[str, Label]]:
        return [dict(zip(self.points, row, strict=True)) for row in self]

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[tuple[Label, ...]]:
        return (tuple(self.named(row)) for row in self.table)

    def __contains__(self, row: object) -> bool:
        """Whether a word such as `"011"`, or a sequence of labels, is one of the rows."""
        labels = plain(row)
        if isinstance(labels, str) and (" " in labels or len(self.points) == 1):
            labels = labels.split()
        if not isinstance(labels, Sequence) or len(labels) != len(self.points):
            raise InputError(f"a row of this class has {len(self.points)} labels, unlike {row!r}")
        code = {label: y for y, label in enumerate(self.labels)} | {STAR: UNDEFINED}
        codes = [code.get(normalise(label)) for label in labels]
        return None not in codes and bool((self.table == codes).all(axis=1).any())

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
        return html_table(shown, "; ".join([str(self), *self.notes]), most=16)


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
    if is_frame(rows):
        heading, body = list(rows.columns), cells(rows)
    elif isinstance(rows, list) and rows and all(isinstance(row, Mapping) for row in rows):
        heading, *records = under_keys(rows)
        body = np.array(records, object)
    else:
        return rows.tolist() if hasattr(rows, "filled") else rows, None  # masked cells are missing
    if len(heading) > 1 and str(heading[0]).lower() in NAME_HEADINGS:
        if len({*map(str, body[:, 0])}) < len(body):
            raise InputError(
                f"the column {heading[0]!r} may be names or a point; drop or rename it"
            )
        heading, body = heading[1:], body[:, 1:]
    return body, None if heading == list(range(len(heading))) else heading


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
    indices = map(index.__getitem__, chain.from_iterable(rows))
    return np.fromiter(indices, np.int32).reshape(len(rows), -1), list(index)


def _encode_numbers(table: Array) -> tuple[Array, list[Any]]:
    if table.dtype.kind != "f":
        low, high = int(table.min()), int(table.max())
        if high - low <= 1:  # both occur, so nothing needs sorting
            return (table != low).view(np.int8), list(range(low, high + 1))
    values = np.unique(table)
    return np.searchsorted(values, table), list(values)


def _spellings(values: Sequence[object], labels: Sequence[Label]) -> dict[Label, list[str]]:
    """The labels that were written in several ways, with those ways."""
    ways: dict[Label, set[str]] = {}
    for value, label in zip(values, labels, strict=True):
        ways.setdefault(label, set()).add(str(value).strip())
    return {label: sorted(ways[label]) for label in sorted(ways, key=str) if len(ways[label]) > 1}


def _names(points: Iterable[object] | None, count: int) -> tuple[str, ...]:
    if points is None:
        return tuple(f"x{j + 1}" for j in range(count))
    names = tuple(map(point_name, points))
    if len(names) != count:
        raise InputError(f"{len(names)} points are named, but the rows have {count} labels")
    name, times = Counter(names).most_common(1)[0]
    if times > 1 or "" in names:
        raise InputError(f"two points are named {name!r}" if times > 1 else "a point has no name")
    return names
