"""Decision stumps and halfspaces over a user's points, enumerated exactly."""

import math
import os
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from oig.arguments import Columns, cells, column_names, door, is_frame, plain
from oig.classes.hyperplanes import Vector, dichotomies, rank
from oig.classes.hypotheses import HypothesisClass, class_from, require_room
from oig.exact import number
from oig.io.records import ClassRecord, PointsRecord
from oig.io.registry import read_table
from oig.io.rules.points import find_point_column
from oig.io.table import Table
from oig.io.tables.coordinates import points_in
from oig.io.tables.point_roles import notes_on
from oig.io.text import Source
from oig_solvers.support.errors import InputError, inapplicable
from oig_solvers.support.limits import require
from oig_solvers.support.rows import sorted_rows

MAX_HALFSPACES = 5_000_000

_MISSING = {"nan", "None", "<NA>", "NaT"}  # in a DataFrame; its CSV has an empty cell for each

Coordinates = Source | Iterable[object]


@door
def stumps(
    coordinates: Coordinates,
    points: Iterable[object] | None = None,
    *,
    header: bool | None = None,
    format: str | None = None,
    columns: Columns = None,
) -> HypothesisClass:
    """Every labelling by a threshold on one coordinate, either way round.

    Coordinates are compared exactly, as they were written. Both constant labellings are included.

    Parameters
    ----------
    coordinates : path, DataFrame, array, or iterable of rows or numbers
        One point a row. In a file or a DataFrame, a column `point`, `name` or `id` names them, and
        rows of one name are one point. Remarks and other words are skipped, and so are `label` and
        a `weight` beside it. In an array, every column is a coordinate.
    points : iterable, optional
        Their names. By default those in the table, or x1, x2, …
    header : bool, optional
        Whether a file's first row holds names. By default the file has to make it plain.
    format : str, optional
        A file's format, by name or by one of its extensions. By default its own extension or its
        first lines tell.
    columns : str, or list of str and int, optional
        The columns that hold the coordinates, each a heading or a number from 1.

    Returns
    -------
    HypothesisClass
        Over the labels 0 and 1, with its rows in lexicographic order. Its `notes` say which
        columns were used.

    Raises
    ------
    InputError
        If a coordinate is no number, the points differ in dimension, a column or a row may be
        something else, or a keyword does not apply.
    LimitError
        If the class would not fit in memory.

    Examples
    --------
    On a line, m points have 2m labellings:

    >>> import oig
    >>> oig.stumps([0.1, 0.2, 0.3]).words()
    ['000', '001', '011', '100', '110', '111']
    """
    vectors, names, notes = _points(coordinates, points, header, format, column_names(columns))
    ranks = [  # for each axis, each point's place among the distinct coordinates
        np.unique(np.array(axis, object), return_inverse=True)[1]
        for axis in zip(*vectors, strict=True)
    ]
    thresholds = [np.arange(on_axis.max() + 1) for on_axis in ranks]
    require_room(2 * sum(map(len, thresholds)), len(vectors))
    above = np.vstack(
        [on_axis >= cuts[:, None] for on_axis, cuts in zip(ranks, thresholds, strict=True)]
    )
    rows = sorted_rows(np.vstack([~above, above]))
    return class_from(ClassRecord(rows, names, (0, 1), notes=notes), transpose=False)


@door
def halfspaces(
    coordinates: Coordinates,
    points: Iterable[object] | None = None,
    *,
    header: bool | None = None,
    format: str | None = None,
    columns: Columns = None,
) -> HypothesisClass:
    """Every labelling by an affine halfspace.

    The arithmetic is exact, so the points need not be in general position, and may coincide.

    Parameters
    ----------
    coordinates : path, DataFrame, array, or iterable of rows or numbers
        One point a row, as for `stumps`.
    points : iterable, optional
        Their names. By default those in the table, or x1, x2, …
    header : bool, optional
        Whether a file's first row holds names. By default the file has to make it plain.
    format : str, optional
        A file's format, by name or by one of its extensions. By default its own extension or its
        first lines tell.
    columns : str, or list of str and int, optional
        The columns that hold the coordinates, each a heading or a number from 1.

    Returns
    -------
    HypothesisClass
        Over the labels 0 and 1. Its `notes` say which columns were used.

    Raises
    ------
    InputError
        If a coordinate is no number, the points differ in dimension, a column or a row may be
        something else, or a keyword does not apply.
    LimitError
        If there may be more than five million labellings, or they would not fit in memory.

    Examples
    --------
    Of the 16 labellings of a square, only the two parities are not linear:

    >>> import oig
    >>> len(oig.halfspaces([[0, 0], [0, 1], [1, 0], [1, 1]]))
    14
    """
    vectors, names, notes = _points(coordinates, points, header, format, column_names(columns))
    mask_at = _lifted(vectors)
    places = len(mask_at)
    dimension = rank(list(mask_at))
    most_labellings = 2 * sum(math.comb(places - 1, i) for i in range(dimension))  # Cover's count
    hyperplanes = math.comb(places, dimension - 1)
    require(max(most_labellings, hyperplanes), MAX_HALFSPACES, "halfspaces")
    require_room(most_labellings, len(vectors))
    masks = sorted(dichotomies(mask_at))
    rows = HypothesisClass.from_masks(masks, len(vectors)).table
    return class_from(ClassRecord(rows, names, (0, 1), notes=notes), transpose=False)


def _lifted(vectors: list[list[Fraction]]) -> dict[Vector, int]:
    """The points at each place, as a bit mask. Places are scaled to integers, after a leading 1.

    That coordinate turns affine halfspaces into those through the origin.
    """
    scale = math.lcm(*(x.denominator for vector in vectors for x in vector))
    mask_at: dict[Vector, int] = {}
    for j, vector in enumerate(vectors):
        place = (1, *(int(x * scale) for x in vector))
        mask_at[place] = mask_at.get(place, 0) | (1 << j)
    return mask_at


def _points(
    coordinates: Coordinates,
    names: Iterable[object] | None,
    header: bool | None,
    format: str | None,
    columns: list[str] | None,
) -> PointsRecord:
    if isinstance(coordinates, str | os.PathLike):
        found = points_in(read_table(coordinates, format), header, columns)
    elif format is not None:
        raise inapplicable("format", "the coordinates are not in a file")
    elif is_frame(coordinates):
        if header is False:
            raise inapplicable("header", "a DataFrame's columns are its header")
        found = points_in(_frame_table(coordinates), True, columns)
    elif header:
        raise inapplicable("header", "an array holds no names")
    else:
        found = _array_points(coordinates, columns)
    return found if names is None else found._replace(names=list(names))


def _frame_table(frame: Any) -> Table:
    """As its CSV would be. An index of mere numbers is left out, so it is never a coordinate."""
    rows = [list(frame.columns), *map(list, cells(frame))]
    index = getattr(frame, "index", None)  # which only pandas has
    if index is not None:
        heading = "" if index.name is None else str(index.name)
        if index.dtype.kind not in "iuf" or find_point_column([heading.lower()]) is not None:
            rows = [[name, *row] for name, row in zip([heading, *index], rows, strict=True)]
    table = Table.of("the DataFrame", rows)
    table.rows = [["" if cell in _MISSING else cell for cell in row] for row in table.rows]
    return table


def _array_points(points: Iterable[object], columns: list[str] | None) -> PointsRecord:
    """Every column is a coordinate, unless some are chosen. A lone number is a point on a line."""
    rows = [row if isinstance(row, list | tuple) else [row] for row in map(plain, points)]
    dimensions = set(map(len, rows))
    if len(dimensions) != 1 or 0 in dimensions:
        raise InputError("there must be points, all with the same number of coordinates")
    notes = []
    if columns is not None:
        first = Table.of("the array", rows[:1])
        places = first.find_columns(columns, None)
        if not places:
            raise InputError("there is no column of coordinates")
        notes = notes_on(first, None, {"coordinates": places})
        rows = [[row[j] for j in places] for row in rows]
    return PointsRecord([[number(x, "a coordinate") for x in row] for row in rows], notes=notes)
