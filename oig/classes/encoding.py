"""From rows as a user gives them to a table of small integers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oig.io.rules import AMBIGUOUS, YES
from oig.io.rules.labels import are_characters_labels, is_word_among_labels
from oig.labels import STAR, UNDEFINED, Label, declared, label_set, normalise, point_name
from oig_solvers.support.arrays import Flags, Floats, Integers, holding
from oig_solvers.support.errors import InputError, unknown

Row = Sequence[object] | NDArray[np.generic]


class Encoded(NamedTuple):
    """Every row that was given, repeats included."""

    table: Integers  # (rows, points), indices into `labels` or `UNDEFINED`; no one else's array
    labels: tuple[Label, ...]
    spellings: dict[Label, list[str]]  # the labels that were written in several ways


class _Indexed(NamedTuple):
    """Cell (r, j) was `values[indices[r, j]]`."""

    indices: Integers
    values: Sequence[object]


def encode(rows: object, labels: Iterable[object] | None) -> Encoded:
    """The rows over these labels, or over those that they show."""
    indices, values = _index(rows)
    if labels is None:
        for value in values:
            if is_word_among_labels(value) is AMBIGUOUS:
                raise InputError(f"{value} is a word among labels; give each word as its own row")
    seen = [normalise(value) for value in values]
    known = label_set(seen) if labels is None else declared(labels)
    code_of = label_codes(known)
    for label in seen:
        if label not in code_of:
            raise unknown("label", label, known)

    codes = np.array([code_of[label] for label in seen], holding(len(known)))
    are_in_order = np.array_equal(codes, np.arange(len(codes)))  # then a copy is quicker
    table = indices.astype(codes.dtype) if are_in_order else codes[indices]
    return Encoded(table, known, _spellings(values, seen))


def label_codes(labels: Sequence[Label]) -> dict[Label, int]:
    """The entry that stands for each label in a table, and for `*`."""
    return {label: code for code, label in enumerate(labels)} | {STAR: UNDEFINED}


def point_names(points: Iterable[object] | None, count: int) -> tuple[str, ...]:
    """Distinct names for that many points; by default x1, x2, …"""
    if points is None:
        return tuple(f"x{j + 1}" for j in range(count))
    names = tuple(map(point_name, points))
    require_name_each(names, count)
    commonest, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise InputError(f"two points are named {commonest!r}")
    if "" in names:
        raise InputError("a point has no name")
    return names


def require_name_each(names: Sequence[object], columns: int) -> None:
    if len(names) != columns:
        raise InputError(f"{len(names)} points are named, but the rows have {columns} labels")


def _index(rows: object) -> _Indexed:
    if isinstance(rows, np.ndarray):
        if hasattr(rows, "filled"):  # masked cells become None, which is no label
            return _index(rows.tolist())
        if rows.ndim == 2 and rows.dtype.kind in "biuf" and rows.size:
            return _index_numbers(np.asarray(rows))
    listed = _rectangle(rows)
    words = [row for row in listed if isinstance(row, str)]
    return _index_words(words) if len(words) == len(listed) else _index_cells(listed)


def _rectangle(rows: object) -> list[Row]:
    """The rows in a list, if there are any and they are of one length."""
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InputError("a class is a list of rows; oig.load reads a family or a file")
    listed = sorted(rows, key=str) if isinstance(rows, set | frozenset) else list(rows)
    kinds = set(map(type, listed))
    if any(issubclass(kind, bytes) for kind in kinds):
        raise InputError("a word is a string, not bytes")
    if not all(issubclass(kind, Sequence | np.ndarray) for kind in kinds):
        raise InputError("sets and bit masks are not rows; use from_sets or from_masks")
    if not listed or not len(listed[0]):
        raise InputError("a class needs at least one hypothesis and one point")
    width = len(listed[0])
    for r, row in enumerate(listed):
        if len(row) != width:
            raise InputError(f"row {r + 1} has {len(row)} labels, but row 1 has {width}")
    return listed


def _index_numbers(table: Integers | Flags | Floats) -> _Indexed:
    if table.dtype.kind != "f":
        low = int(table.min())
        high = int(table.max())
        if high - low <= 1:  # both occur, so nothing needs sorting
            return _Indexed((table != low).view(np.int8), range(low, high + 1))
    values = np.unique(table)
    return _Indexed(np.searchsorted(values, table), list(values))


def _index_words(words: list[str]) -> _Indexed:
    text = "".join(words)
    code_points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    indices, values = _index_numbers(code_points.reshape(len(words), -1))
    alphabet = list(map(chr, np.asarray(values).tolist()))
    if are_characters_labels(alphabet) is not YES:
        raise InputError("a word has one character a label; write other labels as lists")
    return _Indexed(indices, alphabet)


def _index_cells(rows: list[Row]) -> _Indexed:
    try:
        values = list(set(chain.from_iterable(rows)))
    except TypeError:
        raise InputError("a label is a number or a string, not a list") from None
    index_of = {value: i for i, value in enumerate(values)}
    indices = np.fromiter(map(index_of.__getitem__, chain.from_iterable(rows)), np.int32)
    return _Indexed(indices.reshape(len(rows), -1), values)


def _spellings(values: Sequence[object], labels: Sequence[Label]) -> dict[Label, list[str]]:
    """The labels that were written in several ways, with those ways."""
    ways: dict[Label, set[str]] = {}
    for value, label in zip(values, labels, strict=True):
        ways.setdefault(label, set()).add(str(value).strip())
    return {label: sorted(ways[label]) for label in sorted(ways, key=str) if len(ways[label]) > 1}
