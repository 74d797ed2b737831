"""Named classes, and `load`, which takes a family or a file."""

import inspect
import math
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass, blank
from oig.io.text import Source
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InputError, LimitError, inapplicable


def thresholds(m: int) -> Array:
    """The m + 1 rows 0…01…1."""
    table = blank(m + 1, m)
    for ones, row in enumerate(table):
        row[m - ones :] = 1
    return table


def intervals(m: int, k: int = 1) -> Array:
    """Unions of at most k intervals, the empty one included."""
    # A row changes its label at most 2k times, counting from a 0 on its left.
    table = ball(m, 2 * k)
    np.bitwise_xor.accumulate(table, axis=1, out=table)
    return table


def ball(m: int, d: int) -> Array:
    """The rows with at most d ones."""
    d = min(d, m)
    if d > 64:
        raise LimitError(f"the class has more than 2^{min(d, 10**6)} rows")
    table = blank(sum(math.comb(m, ones) for ones in range(d + 1)), m)
    # The rows on j + 1 points are those on j points, then a 1 before each that has a one to spare.
    ones, size = np.zeros(len(table), np.int8), 1
    spare = np.zeros(min(d, 1), np.int64)
    for j in reversed(range(m if d else 0)):
        new = slice(size, size + len(spare))
        table[new], ones[new] = table[spare], ones[spare] + 1
        table[new, j] = 1
        spare, size = np.append(spare, size + np.flatnonzero(ones[new] < d)), new.stop
    return table


def cube(m: int) -> Array:
    """All 2^m rows."""
    return ball(m, m)


def constants(m: int) -> Array:
    """All zeros, and all ones."""
    table = blank(2, m)
    table[1] = 1
    return table


def parities(d: int) -> Array:
    """The 2^d linear functions on the 2^d points of {0,1}^d."""
    table = blank(1 << min(d, 64), 1 << min(d, 64))
    points = np.arange(1 << d)
    for subset, row in enumerate(table):
        row[:] = np.bitwise_count(points & subset) & 1
    return table


def random(m: int, rows: int, seed: int = 0) -> Array:
    """That many distinct rows, drawn uniformly."""
    table, rng = blank(rows, m), np.random.default_rng(seed)
    if m > 62:  # a repeat is all but impossible
        return rng.integers(2, size=table.shape, dtype=np.int8)
    if rows > 1 << m:
        raise InputError(f"there are only {1 << m:,} distinct rows on {m} points")
    drawn = np.sort(rng.choice(1 << m, rows, replace=False, shuffle=False)).astype(">u8")
    return np.unpackbits(drawn.view(np.uint8).reshape(rows, 8), axis=1)[:, 64 - m :]


def warmuth() -> Array:
    """Warmuth's ten rows on five points: the rotations of 00011 and of 01011."""
    return np.array(
        [np.roll(row, -i) for row in ([0, 0, 0, 1, 1], [0, 1, 0, 1, 1]) for i in range(5)]
    )


def hexagon() -> Array:
    """A six-cycle on two points and six labels: Natarajan dimension 1, DS dimension 2."""
    return np.array([[1, 2], [3, 2], [3, 4], [5, 4], [5, 6], [1, 6]])


FAMILIES: dict[str, Callable[..., Array]] = {
    family.__name__: family
    for family in (thresholds, intervals, ball, cube, constants, parities, random, warmuth, hexagon)
}
_OVER_POINTS = ("stumps", "halfspaces")


@door
def load(
    source: Source,
    labels: Iterable[object] | None = None,
    *,
    header: bool | None = None,
    row_names: bool | None = None,
    transpose: bool = False,
) -> HypothesisClass:
    """A class from a file, from standard input (`-`), or from a family such as `"intervals:8,2"`.

    `header` and `row_names` say whether a table's first row and column hold names, where the file
    does not make it plain. With `transpose`, each column is a hypothesis.
    """
    name, colon, arguments = str(source).partition(":")
    in_place = name == "rows" and colon  # and perhaps too long to try as a file's name
    if not in_place and (Path(source).is_file() or (not colon and name not in FAMILIES)):
        if source != "-" and not Path(source).exists() and not Path(source).suffix:
            raise _unknown(str(source))
        from oig.classes.reading import read_class

        return read_class(source, labels, header, row_names, transpose)
    if row_names is not None:
        raise inapplicable("row_names", f"{name} is no table of hypotheses")
    if header is not None and name not in _OVER_POINTS:
        raise inapplicable("header", f"{name} is no file")
    if in_place:
        rows = (row.lstrip() for row in arguments.split(","))
        found = HypothesisClass([row.split() if " " in row else row for row in rows], labels=labels)
    elif name in _OVER_POINTS:
        from oig.classes import geometry

        found = getattr(geometry, name)(arguments, header=header)
        found = found if labels is None else found.with_labels(labels)
    else:
        found = HypothesisClass(_family(str(source)), labels=labels)
    return found.transposed() if transpose else found


def _family(source: str) -> Array:
    name, colon, arguments = source.partition(":")
    if name not in FAMILIES:
        raise _unknown(source)
    values = arguments.split(",") if colon else []
    try:
        if not all(re.fullmatch(r"\s*[0-9]{1,18}\s*", value) for value in values):
            raise TypeError
        inspect.signature(FAMILIES[name]).bind(*values)
    except TypeError:
        raise InputError(f"write {usage(name)}, with whole numbers, not {source}") from None
    return FAMILIES[name](*map(int, values))


def usage(name: str) -> str:
    """How a family is written, such as `intervals:m[,k]`."""
    parameters = inspect.signature(FAMILIES[name]).parameters.values()
    parts = (f",{p.name}" if p.default is p.empty else f"[,{p.name}]" for p in parameters)
    return name + "".join(parts).replace(",", ":", 1)


def _unknown(source: str) -> InputError:
    forms = [*map(usage, FAMILIES), "rows:001,011,…", *(f"{name}:FILE" for name in _OVER_POINTS)]
    return InputError(
        f"{source!r} is neither a file nor a family; the families are {' '.join(forms)}"
    )
