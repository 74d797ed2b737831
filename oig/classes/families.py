"""Named classes, and `load`, which takes a family or a file."""

import inspect
import math
import re
from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from oig.arguments import Columns, column_names, door, split_commas
from oig.classes.hypotheses import HypothesisClass, blank, class_from, require_room
from oig.io.records import ClassRecord
from oig.io.text import Source, name_of
from oig.labels import declared
from oig_solvers.support.arrays import Integers, holding, offsets
from oig_solvers.support.errors import InputError, LimitError, refuse_given

_WORD_BITS = 64  # no class of 2^64 rows fits, so larger powers are never worked out
_LARGEST_EXPONENT_SHOWN = 10**6
_MAX_DRAWN_BITS = 62  # of the integers that numpy draws without replacement
_WHOLE_NUMBER = re.compile(r"\s*[0-9]{1,18}\s*")  # within 64 bits

if TYPE_CHECKING:
    from oig.io.format import Hints


def thresholds(m: int) -> Integers:
    """The m + 1 rows 0…01…1."""
    table = blank(m + 1, m)
    for ones, row in enumerate(table):
        row[m - ones :] = 1
    return table


def intervals(m: int, k: int = 1) -> Integers:
    """Unions of at most k intervals, the empty one included."""
    # A row changes its label at most 2k times, counting from a 0 on its left.
    table = ball(m, 2 * k)
    np.bitwise_xor.accumulate(table, axis=1, out=table)
    return table


def ball(m: int, d: int) -> Integers:
    """The rows with at most d ones, in lexicographic order."""
    d = min(d, m)
    if d > _WORD_BITS:
        raise LimitError(f"the class has more than 2^{min(d, _LARGEST_EXPONENT_SHOWN)} rows")
    table = blank(sum(math.comb(m, ones) for ones in range(d + 1)), m)
    if d == 0:
        return table

    # The rows on j + 1 points are those on j points, then a 1 before each that has a one to spare.
    ones = np.zeros(len(table), np.int8)  # in each row
    filled = 1  # rows so far; the first is all zeros
    spare = np.zeros(1, np.int64)  # those with fewer than d ones
    for column in reversed(range(m)):
        new = slice(filled, filled + len(spare))
        table[new] = table[spare]
        table[new, column] = 1
        ones[new] = ones[spare] + 1
        spare = np.append(spare, filled + np.flatnonzero(ones[new] < d))
        filled = new.stop
    return table


def rising(m: int, k: int) -> Integers:
    """The rows over the labels 0 to k - 1 that never fall, in lexicographic order."""
    if k < 1:
        raise InputError("rising:m,k needs at least one label")
    if min(m, k - 1) > _WORD_BITS:
        raise LimitError(f"the class has more than 2^{_WORD_BITS} rows")
    count = math.comb(m + k - 1, m)
    require_room(count, m * holding(k).itemsize)
    table = np.empty((count, m), holding(k))

    # Each prefix goes on with every label from its last, and starts a block of rows.
    last = np.zeros(1, np.int64)  # of each prefix
    for column in range(m):
        choices = k - last
        starts = offsets(choices)
        last = np.arange(starts[-1]) - np.repeat(starts[:-1] - last, choices)
        later = m - 1 - column
        endings = np.array([math.comb(later + k - 1 - label, later) for label in range(k)])
        table[:, column] = np.repeat(last, endings[last])
    return table


def cube(m: int) -> Integers:
    """All 2^m rows."""
    return ball(m, m)


def constants(m: int) -> Integers:
    """All zeros, and all ones."""
    table = blank(2, m)
    table[1] = 1
    return table


def singletons(m: int) -> Integers:
    """The m rows with exactly one 1. Without the row of zeros, a proper learner has to guess."""
    table = blank(m, m)
    np.fill_diagonal(table, 1)
    return table


def cantor(d: int, k: int | None = None) -> Integers:
    """For each set of k of the d points, a row with a label of its own there, and 0 elsewhere.

    By default k is half of d, rounded down. The sets take the labels from 1 in lexicographic order.
    """
    if k is None:
        k = d // 2
    if k > d:
        raise InputError(f"cantor:d,k has no set of {k:,} among {d:,} points")
    if min(k, d - k) > _WORD_BITS:
        raise LimitError(f"the class has more than 2^{_WORD_BITS} rows")
    count = math.comb(d, k)
    require_room(count, d * holding(count).itemsize)
    table = np.zeros((count, d), holding(count))
    for label, points in enumerate(combinations(range(d), k), 1):
        table[label - 1, list(points)] = label
    return table


def parities(d: int) -> Integers:
    """The 2^d linear functions on the 2^d points of {0,1}^d."""
    size = 1 << min(d, _WORD_BITS)
    table = blank(size, size)
    points = np.arange(size)
    for subset, row in enumerate(table):
        row[:] = np.bitwise_count(points & subset) & 1
    return table


def random(m: int, rows: int, seed: int = 0) -> Integers:
    """That many distinct rows, drawn uniformly."""
    require_room(rows, m)
    rng = np.random.default_rng(seed)
    if m > _MAX_DRAWN_BITS:  # a repeat is all but impossible
        return rng.integers(2, size=(rows, m), dtype=np.int8)
    possible = 1 << m
    if rows > possible:
        raise InputError(f"there are only {possible:,} distinct rows on {m} points")
    drawn = np.sort(rng.choice(possible, rows, replace=False, shuffle=False))
    octets = drawn.astype(">u8").view(np.uint8).reshape(rows, 8)  # the highest first
    return np.unpackbits(octets, axis=1)[:, _WORD_BITS - m :]


def warmuth() -> Integers:
    """Warmuth's ten rows on five points: the rotations of 00011 and of 01011."""
    patterns = ([0, 0, 0, 1, 1], [0, 1, 0, 1, 1])
    return np.array([np.roll(row, -shift) for row in patterns for shift in range(len(row))])


def hexagon() -> Integers:
    """A six-cycle on two points and six labels: Natarajan dimension 1, DS dimension 2."""
    return np.array([[1, 2], [3, 2], [3, 4], [5, 4], [5, 6], [1, 6]])


FAMILIES: dict[str, Callable[..., Integers]] = {
    family.__name__: family
    for family in (
        thresholds,
        intervals,
        rising,
        ball,
        cube,
        constants,
        singletons,
        cantor,
        parities,
        random,
        warmuth,
        hexagon,
    )
}
_IN_PLACE = "rows"  # as in rows:001,011
_OVER_POINTS = ("stumps", "halfspaces")  # functions of `geometry`, as in stumps:FILE


@door
def load(
    source: Source,
    labels: Iterable[object] | None = None,
    *,
    header: bool | None = None,
    row_names: bool | None = None,
    transpose: bool = False,
    format: str | None = None,
    columns: Columns = None,
    merge_similar: bool | None = None,
) -> HypothesisClass:
    """A class from a file, from a named family, or from rows written in place.

    Where a file could be read in two ways that give different classes, it is refused, and the
    message names the line and the keyword that settles it. The class's `notes` say what reading
    merged or skipped, and where the names stood.

    Parameters
    ----------
    source : str or path
        A file, perhaps compressed, or `-` for standard input; rows such as
        `"rows:001,011"`; `"stumps:FILE"` or `"halfspaces:FILE"`; or one of the families
        `thresholds:m`, `intervals:m[,k]`, `rising:m,k`, `ball:m,d`, `cube:m`, `constants:m`,
        `singletons:m`, `cantor:d[,k]`, `parities:d`, `random:m,rows[,seed]`, `warmuth` and
        `hexagon`.
    labels : iterable, optional
        The label set, in order. By default the labels seen. Text such as `none`, which otherwise
        marks a missing value, is a label if it is listed here.
    header : bool, optional
        Whether a table's first row holds names. By default the file has to make it plain.
    row_names : bool, optional
        The same for its first column.
    transpose : bool, default False
        Whether each column is a hypothesis, and each row a point.
    format : str, optional
        The file's format, by name or by one of its extensions. By default its own extension or its
        first lines tell.
    columns : str, or list of str and int, optional
        The columns of a table that hold labels, or for `stumps:` and `halfspaces:` coordinates.
        Each is a heading, or a number from 1.
    merge_similar : bool, optional
        Whether labels that differ only in case, width or a final period are one.

    Returns
    -------
    HypothesisClass

    Raises
    ------
    InputError
        If the source is unknown, malformed or ambiguous, or a keyword does not apply to it.
    LimitError
        If the class would not fit in memory.

    Examples
    --------
    There are m (m + 1) / 2 intervals on m points, and the empty one:

    >>> import oig
    >>> oig.load("intervals:8")
    <HypothesisClass: 37 hypotheses on 8 points, labels 0, 1>
    >>> oig.load("rows:00,01,11") == oig.load("thresholds:2")
    True
    """
    if _is_file(source):
        from oig.io.format import Hints  # late, since a family needs no reader

        named = None if labels is None else declared(labels)
        hints = Hints(format, header, row_names, named, column_names(columns), merge_similar)
        return _from_file(source, hints, transpose)

    name, _, arguments = str(source).partition(":")
    refuse_given(
        f"{name} is no table of hypotheses", row_names=row_names, merge_similar=merge_similar
    )
    if name in _OVER_POINTS:
        from oig.classes import geometry  # late, as above

        enumerate_over = getattr(geometry, name)
        found: HypothesisClass = enumerate_over(
            arguments, header=header, format=format, columns=columns
        )
        if labels is not None:
            found = found.with_labels(labels)
        return found.transposed() if transpose else found
    refuse_given(f"{name} is no file", header=header, format=format, columns=columns)
    rows = _rows_in_place(arguments) if name == _IN_PLACE else _family(str(source))
    return class_from(ClassRecord(rows, labels=labels), transpose)


def usage(name: str) -> str:
    """How a family is written, such as `intervals:m[,k]`."""
    parameters = inspect.signature(FAMILIES[name]).parameters.values()
    parts = [f",{p.name}" if p.default is p.empty else f"[,{p.name}]" for p in parameters]
    return name + "".join(parts).replace(",", ":", 1)


def _is_file(source: Source) -> bool:
    """Whether the source is meant as a file. One that exists comes before a family of its name."""
    name, colon, _ = str(source).partition(":")
    if colon and name == _IN_PLACE:
        return False  # and perhaps too long to try as a file's name
    return Path(source).is_file() or (not colon and name not in FAMILIES)


def _from_file(source: Source, hints: Hints, transpose: bool) -> HypothesisClass:
    from oig.io.registry import read_class_file

    if source != "-" and not Path(source).exists() and not Path(source).suffix:
        raise _unknown(str(source))
    record = read_class_file(source, hints)
    try:
        return class_from(record, transpose)
    except InputError as error:
        raise type(error)(f"{name_of(source)}: {error}") from None


def _rows_in_place(text: str) -> list[str | list[str]]:
    """Rows between commas: each a word, or labels between spaces."""
    rows = [row.lstrip() for row in split_commas(text)]
    return [row.split() if " " in row else row for row in rows]


def _family(source: str) -> Integers:
    name, colon, arguments = source.partition(":")
    if name not in FAMILIES:
        raise _unknown(source)
    values = arguments.split(",") if colon else []
    if not all(map(_WHOLE_NUMBER.fullmatch, values)) or not _takes(FAMILIES[name], values):
        raise InputError(f"write {usage(name)}, with whole numbers, not {source}")
    return FAMILIES[name](*map(int, values))


def _takes(family: Callable[..., Integers], values: list[str]) -> bool:
    """Whether a family takes that many numbers."""
    try:
        inspect.signature(family).bind(*values)
    except TypeError:
        return False
    return True


def _unknown(source: str) -> InputError:
    forms = [*map(usage, FAMILIES), "rows:001,011,…", *(f"{name}:FILE" for name in _OVER_POINTS)]
    return InputError(
        f"{source!r} is neither a file nor a family; the families are {' '.join(forms)}"
    )
