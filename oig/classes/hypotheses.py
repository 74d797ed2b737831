"""A hypothesis class is a table: rows are hypotheses, columns are points."""

import numbers
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any, Self, SupportsIndex

import numpy as np

from oig.arguments import Columns, column_names, door, is_frame, join_commas, plain, whole
from oig.classes.encoding import Encoded, encode, label_codes, point_names, require_name_each
from oig.io.indexed import are_records
from oig.io.records import ClassRecord
from oig.labels import STAR, UNDEFINED, Label, declared, normalise, point_name, word
from oig.markup import Tabular
from oig_solvers.support.arrays import Integers, Objects, holding
from oig_solvers.support.errors import InputError, refuse_given, unknown
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.rows import distinct
from oig_solvers.support.text import counted, html_table

MAX_CLASS_CELLS = 4_000_000_000

# Bytes that building a class takes: the table's copies, a row's sorting, and a point's name.
_BYTES_PER_CELL = 3
_BYTES_PER_ROW = 48
_BYTES_PER_POINT = 200

_SHOWN_SPELLINGS = 5  # labels in the notes, and ways to write each
_SHOWN_LABELS = 10
_SHOWN_ROWS = 16
_SHOWN_POINTS = 40


class HypothesisClass(Tabular):
    """A finite set of functions from named points to labels.

    Repeated rows are merged, and the others keep their order. Labels are read exactly, so `1`,
    `"1"`, `1.0` and `True` are one label. `len(H)` counts the rows, `H[i]` is one of them as a
    tuple of labels, and `"011" in H` looks one up. Two classes are equal if they have the same
    points, labels and set of rows.

    Parameters
    ----------
    rows : iterable, two-dimensional array or DataFrame
        Words such as `"011"`, sequences of labels, or mappings from points to labels. `*` leaves a
        label undefined. A DataFrame or a list of mappings is read as its CSV file would be: its
        columns name the points, except those such as `id` or `remarks`.
    points : iterable, optional
        Distinct names, which are kept as text. By default x1, x2, …
    labels : iterable, optional
        The label set, in order. By default the labels seen, where 0 and 1 go together. An unused
        label changes the agnostic problem.
    row_names : bool, optional
        Whether the first column of a DataFrame or of mappings holds names.
    columns : str, or list of str and int, optional
        Which of their columns are points. Each is a heading, or a number from 1.
    merge_similar : bool, optional
        Whether their labels that differ only in case, width or a final period are one.

    Attributes
    ----------
    points : tuple of str
    labels : tuple of int, Fraction or str
    table : ndarray of shape (rows, points)
        Read-only. Each entry is an index into `labels`, or -1 where it is undefined.
    merged : int
        How many repeated rows were dropped.

    Raises
    ------
    InputError
        If there is no row, the rows differ in length, a cell is no label, the points' names do
        not fit, or a DataFrame could be read in two ways.

    Examples
    --------
    >>> import oig
    >>> H = oig.HypothesisClass(["000", "011", "011"])
    >>> H
    <HypothesisClass: 2 hypotheses on 3 points, labels 0, 1>
    >>> H[1], "010" in H
    ((0, 1, 1), False)
    """

    @door
    def __init__(
        self,
        rows: Iterable[object],
        points: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
        *,
        row_names: bool | None = None,
        columns: Columns = None,
        merge_similar: bool | None = None,
    ) -> None:
        if not is_frame(rows) and not are_records(rows):
            reason = "only a DataFrame or a list of mappings has headed columns"
            refuse_given(reason, row_names=row_names, columns=columns, merge_similar=merge_similar)
            self._fill(encode(rows, labels), points)
            return
        from oig.io.format import Hints  # late, since plain rows need no reader
        from oig.io.frames import class_in_headed

        named = None if labels is None else declared(labels)
        hints = Hints(None, None, row_names, named, column_names(columns), merge_similar)
        found = class_in_headed(rows, hints)
        self._fill(
            encode(found.rows, named), found.points if points is None else points, found.notes
        )

    @classmethod
    def _from_encoded(
        cls, encoded: Encoded, points: Iterable[object] | None, notes: Sequence[str] = ()
    ) -> Self:
        """A class from a table whose labels are already known and checked."""
        hypotheses = cls.__new__(cls)
        hypotheses._fill(encoded, points, notes)
        return hypotheses

    def _fill(
        self, encoded: Encoded, points: Iterable[object] | None, notes: Sequence[str] = ()
    ) -> None:
        """Merge repeated rows, and set every attribute."""
        table = encoded.table
        packed = distinct(table)
        self.merged = len(table) - len(packed.first)
        if self.merged:
            kept = np.sort(packed.first)
            table = table[kept]
            packed = packed._replace(first=np.searchsorted(kept, packed.first))
        table.flags.writeable = False
        self.table = table
        self.packed = packed
        self.points = point_names(points, table.shape[1])
        self.labels = encoded.labels
        self._spellings = encoded.spellings
        self._file_notes = notes

    @classmethod
    @door
    def from_sets(
        cls, sets: Iterable[Iterable[object]], points: Iterable[object] | None = None
    ) -> Self:
        """The indicator functions of a set system.

        Parameters
        ----------
        sets : iterable of iterables
            For each hypothesis, the points that it labels 1.
        points : iterable, optional
            The domain. By default the union of the sets: integers in order, then the rest by name.

        Returns
        -------
        HypothesisClass
            Over the labels 0 and 1.

        Raises
        ------
        InputError
            If a set holds something that is not among `points`.

        Examples
        --------
        >>> import oig
        >>> oig.HypothesisClass.from_sets([[], ["a"], ["a", "b"]]).words()
        ['00', '10', '11']
        """
        members = [list(each) for each in sets]
        if points is None:
            points = sorted(set(chain.from_iterable(members)), key=_integers_first)
        names = list(points)
        column_of = {point_name(point): j for j, point in enumerate(names)}
        table = blank(len(members), len(names))
        for row, each in zip(table, members, strict=True):
            for point in each:
                column = column_of.get(point_name(point))
                if column is None:
                    raise unknown("point", point, column_of)
                row[column] = 1
        return cls(table, names, (0, 1))

    @classmethod
    @door
    def from_masks(cls, masks: Iterable[int], points: int | Sequence[object]) -> Self:
        """A binary class from bit masks.

        Parameters
        ----------
        masks : iterable of int
            One for each hypothesis. The lowest bit is the label of the first point.
        points : int or sequence
            How many points there are, or their names.

        Returns
        -------
        HypothesisClass
            Over the labels 0 and 1.

        Raises
        ------
        InputError
            If a mask is negative, or has more bits than there are points.

        Examples
        --------
        >>> import oig
        >>> oig.HypothesisClass.from_masks([0, 1, 6], 3).words()
        ['000', '100', '011']
        """
        names = points if isinstance(points, Sequence) else None
        width = whole(points, "the number of points") if names is None else len(names)
        listed = list(masks)
        require_room(len(listed), width)
        if any(mask >> width for mask in listed):
            raise InputError(f"a mask on {width} points lies between 0 and 2^{width} - 1")
        row_bytes = width // 8 + 1
        joined = b"".join(mask.to_bytes(row_bytes, "little") for mask in listed)
        octets = np.frombuffer(joined, np.uint8).reshape(-1, row_bytes)
        table = np.unpackbits(octets, axis=1, count=width, bitorder="little")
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
        """One hypothesis x ↦ function(parameter, x) for each parameter.

        Parameters
        ----------
        function : callable
            From a parameter and a point to a label.
        parameters : iterable
            Those that give the same row give one hypothesis.
        points : iterable
            The function gets them as they are, and the class names them by their text.
        labels : iterable, optional
            The label set. By default the labels seen.

        Returns
        -------
        HypothesisClass

        Raises
        ------
        InputError
            If the function returns something that is no label.

        Examples
        --------
        >>> import oig
        >>> oig.HypothesisClass.from_function(lambda t, x: x >= t, range(3), [0, 1]).words()
        ['11', '01', '00']
        """
        domain = [plain(x) for x in points]
        rows = [[function(parameter, x) for x in domain] for parameter in map(plain, parameters)]
        return cls(rows, domain, labels)

    def like(self, table: Integers, points: Iterable[object] | None) -> Self:
        """Another class over the same labels, from a table of their codes.

        Parameters
        ----------
        table : two-dimensional array of integers
            Codes as in `self.table`. They are copied, and not checked.
        points : iterable or None
            The names of its columns, or None for x1, x2, …

        Returns
        -------
        HypothesisClass

        Raises
        ------
        InputError
            If the names do not fit the columns.

        Examples
        --------
        The thresholds on 3 points project to the thresholds on 2:

        >>> import oig
        >>> H = oig.load("thresholds:3")
        >>> H.like(H.table[:, :2], None) == oig.load("thresholds:2")
        True
        """
        codes = table.astype(holding(len(self.labels)))
        return self._from_encoded(Encoded(codes, self.labels, spellings={}), plain(points))

    def transposed(self) -> Self:
        """The dual class, whose hypotheses are our points.

        Returns
        -------
        HypothesisClass
            With a point x1, x2, … for each of our rows. Equal columns become one hypothesis.

        Examples
        --------
        >>> import oig
        >>> oig.HypothesisClass(["001", "011"]).transposed().words()
        ['00', '01', '11']
        """
        return self.like(self.table.T, None)

    @door
    def with_labels(self, labels: Iterable[object]) -> Self:
        """The same hypotheses over another label set.

        Parameters
        ----------
        labels : iterable
            The new label set, in order.

        Returns
        -------
        HypothesisClass

        Raises
        ------
        InputError
            If a label that the rows use is missing, or one is repeated.

        Examples
        --------
        >>> import oig
        >>> oig.load("thresholds:2").with_labels([0, 1, 2])
        <HypothesisClass: 3 hypotheses on 2 points, labels 0, 1, 2>
        """
        return type(self)(self.named(self.table), self.points, labels)

    @cached_property
    def is_partial(self) -> bool:
        """Whether some hypothesis leaves a label undefined."""
        return bool(self.table.min() == UNDEFINED)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.points)}

    def point(self, name: object) -> int:
        """The column of a point.

        Parameters
        ----------
        name : object
            The point, or anything with the same text.

        Returns
        -------
        int
            Its index in `points`.

        Raises
        ------
        InputError
            If there is no such point.

        Examples
        --------
        >>> import oig
        >>> oig.load("thresholds:3").point("x3")
        2
        """
        column = self._columns.get(point_name(name))
        if column is None:
            raise unknown("point", name, self.points)
        return column

    def label(self, value: object) -> int:
        """The code of a label.

        Parameters
        ----------
        value : number or str
            The label, in any spelling.

        Returns
        -------
        int
            Its index in `labels`.

        Raises
        ------
        InputError
            If there is no such label.

        Examples
        --------
        >>> import oig
        >>> oig.HypothesisClass(["-+"]).label(-1)
        0
        """
        label = normalise(value, self.labels)
        if label not in self.labels:
            raise unknown("label", value, self.labels)
        return self.labels.index(label)

    def named(self, codes: Integers) -> Objects:
        """The labels that these codes stand for.

        Parameters
        ----------
        codes : array of integers
            As in `table`.

        Returns
        -------
        ndarray of objects
            Of the same shape, with `*` for -1.

        Examples
        --------
        >>> import oig
        >>> H = oig.HypothesisClass(["ab*"])
        >>> H.named(H.table).tolist()
        [['a', 'b', '*']]
        """
        by_code: Objects = np.array([*self.labels, STAR], object)  # -1 is the last
        return np.asarray(by_code[codes])

    @property
    def notes(self) -> list[str]:
        """What reading it changed or assumed, for people."""
        notes = []
        if self.is_partial:
            notes.append(f"{STAR} is an undefined label, so the class is partial")
        for label, ways in islice(self._spellings.items(), _SHOWN_SPELLINGS):
            shown = " and ".join(map(repr, ways[:_SHOWN_SPELLINGS]))
            notes.append(f"{shown} are read as one label, {label}")
        if self.merged:
            notes.append(f"{counted(self.merged, 'repeated row')} merged")
        return [*notes, *self._file_notes]

    def words(self) -> list[str]:
        """The rows as text.

        Returns
        -------
        list of str
            A row's labels run together if each is one character, and have spaces otherwise.

        Examples
        --------
        >>> import oig
        >>> oig.HypothesisClass([[0, 1], [0, 10]]).words()
        ['01', '0 10']
        """
        return [word(row) for row in self]

    def records(self) -> list[dict[str, Label]]:
        """The rows as mappings.

        Returns
        -------
        list of dict
            For each hypothesis, its label at each point.

        Examples
        --------
        >>> import oig
        >>> oig.load("constants:2").records()
        [{'x1': 0, 'x2': 0}, {'x1': 1, 'x2': 1}]
        """
        return [dict(zip(self.points, row, strict=True)) for row in self]

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[tuple[Label, ...]]:
        return (tuple(self.named(row)) for row in self.table)

    def __getitem__(self, row: SupportsIndex) -> tuple[Label, ...]:
        """The labels of one hypothesis. Rows count from 0, or from the end, as a list's do."""
        return tuple(self.named(self.table[operator.index(row)]))

    def __contains__(self, row: object) -> bool:
        """Whether a word such as `"011"`, or a sequence of labels, is one of the rows."""
        labels = plain(row)
        if isinstance(labels, str):
            labels = labels_in_word(labels, len(self.points))
        if not isinstance(labels, Sequence) or len(labels) != len(self.points):
            raise InputError(f"a row of this class has {len(self.points)} labels, unlike {row!r}")
        code_of = label_codes(self.labels)
        codes = [code_of.get(normalise(label, code_of)) for label in labels]
        return None not in codes and bool((self.table == codes).all(axis=1).any())

    def _identity(self) -> tuple[object, ...]:
        in_order = self.table[self.packed.first]
        return self.points, self.labels, in_order.tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HypothesisClass) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __str__(self) -> str:
        labels = join_commas(self.labels[:_SHOWN_LABELS], ", ")
        if len(self.labels) > _SHOWN_LABELS:
            labels += ", …"
        if self.is_partial:
            labels += f" and {STAR}"
        rows = counted(len(self), "hypothesis", "hypotheses")
        return f"{rows} on {counted(len(self.points), 'point')}, labels {labels}"

    def __repr__(self) -> str:
        return f"<HypothesisClass: {self}>"

    def _repr_html_(self) -> str:
        rows = islice(self, _SHOWN_ROWS + 1)  # one more, so that the table shows that it goes on
        records = [dict(zip(self.points[:_SHOWN_POINTS], row, strict=False)) for row in rows]
        return html_table(records, "; ".join([str(self), *self.notes]), most=_SHOWN_ROWS)


def class_from(record: ClassRecord, transpose: bool) -> HypothesisClass:
    """The class that a reader found. With `transpose`, each column is a hypothesis."""
    encoded = encode(plain(record.rows), record.labels)
    points = record.points
    if transpose:  # before anything is merged: equal rows are different points
        if points is not None:
            require_name_each(list(points), encoded.table.shape[1])
        encoded = encoded._replace(table=np.ascontiguousarray(encoded.table.T))
        points = record.row_names
    return HypothesisClass._from_encoded(encoded, points, record.notes)


def labels_in_word(text: str, points: int) -> Sequence[str]:
    """The labels of a word on that many points: between its spaces, or else its characters."""
    return text.split() if " " in text or points == 1 else text


def require_room(rows: int, points: int) -> None:
    """Refuse a class of this size if it is too large."""
    row_bytes = _BYTES_PER_CELL * points + _BYTES_PER_ROW
    require_memory(rows * row_bytes + _BYTES_PER_POINT * points, "the class")
    require(rows * points, MAX_CLASS_CELLS, "cells in a class")


def blank(rows: int, points: int) -> Integers:
    """A table of zeros, unless a class of that size is too large."""
    require_room(rows, points)
    return np.zeros((rows, points), np.int8)


def _integers_first(point: object) -> tuple[bool, int | str]:
    """A key that sorts integers by size, and then all other points by name."""
    if isinstance(point, numbers.Integral):
        return False, int(point)
    return True, point_name(point)
