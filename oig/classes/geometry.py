"""Decision stumps and halfspaces over a user's points, enumerated exactly."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

from oig.arguments import cells, door, is_frame, plain
from oig.classes.hypotheses import HypothesisClass, blank
from oig.classes.rows import sorted_rows
from oig.exact import as_number, number
from oig.io.tables import Table, read_table
from oig_solvers.support.arrays import widen
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track

MAX_HALFSPACES = 5_000_000
_NOT_COORDINATES = {"point", "name", "id", "index", "", "unnamed: 0", "label", "weight"}
Vector = tuple[int, ...]


@door
def stumps(
    coordinates: Any, points: Iterable[object] | None = None, *, header: bool | None = None
) -> HypothesisClass:
    """Every labelling by a threshold on one coordinate, either way round.

    `coordinates` is a file, or one row of numbers a point.
    """
    vectors, names = _points(coordinates, points, header)
    ranks = [
        np.unique(np.array(axis, object), return_inverse=True)[1]
        for axis in zip(*vectors, strict=True)
    ]
    blank(2 * sum(int(rank.max()) + 1 for rank in ranks), len(vectors))
    above = np.vstack([rank >= np.arange(rank.max() + 1)[:, None] for rank in ranks])
    return HypothesisClass(sorted_rows(np.vstack([~above, above])), names, (0, 1))


@door
def halfspaces(
    coordinates: Any, points: Iterable[object] | None = None, *, header: bool | None = None
) -> HypothesisClass:
    """Every labelling by an affine halfspace. The points need not be in general position.

    >>> len(halfspaces([[0, 0], [0, 1], [1, 0], [1, 1]]))
    14
    """
    rational, names = _points(coordinates, points, header)
    scale = math.lcm(*(x.denominator for point in rational for x in point))
    at: dict[Vector, int] = {}  # the points at each place, as a bit mask
    for j, point in enumerate(rational):
        vector = (1, *(int(x * scale) for x in point))
        at[vector] = at.get(vector, 0) | 1 << j
    rank = len(_echelon(list(at))[0])
    most = 2 * sum(math.comb(len(at) - 1, i) for i in range(rank))  # Cover's count
    require(max(most, math.comb(len(at), rank - 1)), MAX_HALFSPACES, "halfspaces")
    blank(most, len(rational))
    masks = sorted(_dichotomies(at))
    return HypothesisClass.from_masks(masks, len(rational) if names is None else names)


def _dichotomies(at: dict[Vector, int]) -> set[int]:
    """The sets on the positive side of a hyperplane through the origin.

    Any such hyperplane turns, crossing no vector, until it is spanned by some of them. Those that
    it then holds can be split by tilting it, which is the same problem in one dimension less.
    """
    axes = _echelon(list(at))[0]
    masks = list(at.values())
    if len(axes) == len(at):  # independent vectors are shattered
        subsets = {0}
        for mask in masks:
            subsets |= {subset | mask for subset in subsets}
        return subsets
    vectors = [tuple(vector[a] for a in axes) for vector in at]
    largest = max(abs(x) for vector in vectors for x in vector)
    matrix = widen(np.array(vectors, object), (len(axes) * largest) ** len(axes))
    found, seen, everyone = set(), set(), sum(masks)
    spans = combinations(vectors, len(axes) - 1)
    for span in track(spans, "hyperplanes", math.comb(len(vectors), len(axes) - 1)):
        normal = _normal(span, len(axes))
        if normal is None or normal in seen:
            continue
        seen.add(normal)
        side = matrix @ np.array(normal, matrix.dtype)
        above = sum(map(masks.__getitem__, np.flatnonzero(side > 0).tolist()))
        for tilted in _dichotomies({vectors[j]: masks[j] for j in np.flatnonzero(side == 0)}):
            found |= {above | tilted, everyone ^ (above | tilted)}
    return found


def _echelon(vectors: Sequence[Vector]) -> tuple[list[int], list[Sequence[int]]]:
    """The pivot columns, and the rows of a reduced echelon form in integers."""
    pivots: list[int] = []
    rows: list[Sequence[int]] = []
    for vector in vectors:
        row: Sequence[int] = vector
        for p, other in zip(pivots, rows, strict=True):
            row = _cancel(row, other, p)
        if any(row):
            pivots.append(next(j for j, x in enumerate(row) if x))
            rows = [*(_cancel(other, row, pivots[-1]) for other in rows), row]
            if len(rows) == len(row):
                break
    return pivots, rows


def _cancel(row: Sequence[int], other: Sequence[int], column: int) -> list[int]:
    combined = [other[column] * x - row[column] * y for x, y in zip(row, other, strict=True)]
    common = math.gcd(*combined) or 1
    return [x // common for x in combined]


def _normal(span: Sequence[Vector], dimension: int) -> Vector | None:
    """The primitive normal of the hyperplane that `span` spans, if it spans one."""
    pivots, rows = _echelon(span)
    if len(pivots) < len(span):
        return None
    (free,) = set(range(dimension)) - set(pivots)
    normal = [math.lcm(*(row[p] for p, row in zip(pivots, rows, strict=True)))] * dimension
    for p, row in zip(pivots, rows, strict=True):
        normal[p] = -row[free] * normal[free] // row[p]
    common = math.gcd(*normal)
    return tuple(x // common for x in normal)


def _points(
    coordinates: Any, names: Any, header: bool | None
) -> tuple[list[list[Fraction]], list[object] | None]:
    if isinstance(coordinates, str) or hasattr(coordinates, "__fspath__"):
        vectors, named = _read(read_table(coordinates), header)
    elif is_frame(coordinates):
        rows = [coordinates.columns, *cells(coordinates)]
        vectors, named = _read(Table.of("the DataFrame", rows), True)
    else:
        vectors, named = [_vector(plain(row)) for row in coordinates], None
    if len({len(vector) for vector in vectors}) != 1 or not vectors[0]:
        raise InputError("there must be points, all with the same number of coordinates")
    return vectors, named if names is None else list(names)


def _vector(point: object) -> list[Fraction]:
    """A point's coordinates. A lone number is a point on the line."""
    coordinates = point if isinstance(point, list | tuple) else [point]
    return [number(x, "a coordinate") for x in coordinates]


def point_column(heading: list[str]) -> int | None:
    """The column that names the points, in a file of coordinates or of data."""
    return next((heading.index(name) for name in ("point", "name", "id") if name in heading), None)


def _read(table: Table, header: bool | None) -> tuple[list[list[Fraction]], list[object] | None]:
    """Rows of one name are one point. Columns headed `label` or `weight` are no coordinates."""
    table.require_rectangle()
    first, width = table.rows[0], len(table.rows[0])
    heading = [cell.lower() for cell in first]
    numbers = [as_number(cell) for cell in first]
    counting = width > 1 and numbers in ([*range(width)], [*range(1, width + 1)])
    if header is None and counting and table.separator:
        raise table.error(0, "this may be a header or a point; give --header or --no-header")
    if (not first[0] or all(x is None for x in numbers)) if header is None else header:
        table.drop(1)
    else:
        heading = ["x" if numbers[0] is not None else "point"] + ["x"] * (width - 1)
    if not table.rows:
        raise InputError(f"{table.name} has a header but no points")
    named = point_column(heading)
    axes = [j for j in range(width) if heading[j] not in _NOT_COORDINATES]
    if not axes:
        raise table.error(0, "there is no column of coordinates")
    vectors = table.parse(
        lambda row: [number(row[j], f"the coordinate {heading[j]!r}") for j in axes]
    )
    if named is None:
        return vectors, None
    places: dict[object, list[Fraction]] = {}
    for r, (row, vector) in enumerate(zip(table.rows, vectors, strict=True)):
        if places.setdefault(row[named], vector) != vector:
            raise table.error(r, f"the point {row[named]!r} has other coordinates further up")
    return list(places.values()), list(places)
