"""Rows of cells as small integers, so that each distinct cell is looked at only once."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oig.io.rules import YES
from oig.io.rules.labels import are_characters_labels
from oig_solvers.support.arrays import Flags, Floats, Integers
from oig_solvers.support.errors import InputError

Row = Sequence[object] | NDArray[np.generic]


class Indexed(NamedTuple):
    """Cell (r, j) was `values[indices[r, j]]`."""

    indices: Integers
    values: Sequence[object]


def index(rows: object) -> Indexed:
    """From words, lists of cells or an array."""
    if isinstance(rows, Indexed):
        return rows
    if isinstance(rows, np.ndarray):
        if hasattr(rows, "filled"):  # masked cells become None, which is no label
            return index(rows.tolist())
        if rows.ndim == 2 and rows.dtype.kind in "biuf" and rows.size:
            return _index_numbers(np.asarray(rows))
    listed = _rectangle(rows)
    words = [row for row in listed if isinstance(row, str)]
    return _index_words(words) if len(words) == len(listed) else _index_cells(listed)


def are_records(rows: object) -> bool:
    """Whether this is a list of mappings."""
    return isinstance(rows, list) and bool(rows) and all(isinstance(row, Mapping) for row in rows)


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


def _index_numbers(table: Integers | Flags | Floats) -> Indexed:
    if table.dtype.kind != "f":
        low = int(table.min())
        high = int(table.max())
        if high - low <= 1:  # both occur, so nothing needs sorting
            return Indexed((table != low).view(np.int8), range(low, high + 1))
    values = np.unique(table)
    return Indexed(np.searchsorted(values, table), list(values))


def _index_words(words: list[str]) -> Indexed:
    text = "".join(words)
    code_points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    indices, values = _index_numbers(code_points.reshape(len(words), -1))
    alphabet = list(map(chr, np.asarray(values).tolist()))
    if are_characters_labels(alphabet) is not YES:
        raise InputError("a word has one character a label; write other labels as lists")
    return Indexed(indices, alphabet)


def _index_cells(rows: list[Row]) -> Indexed:
    try:
        values = list(set(chain.from_iterable(rows)))
    except TypeError:
        raise InputError("a label is a number or a string, not a list") from None
    index_of = {value: i for i, value in enumerate(values)}
    indices = np.fromiter(map(index_of.__getitem__, chain.from_iterable(rows)), np.int32)
    return Indexed(indices.reshape(len(rows), -1), values)
