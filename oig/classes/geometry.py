"""Decision stumps and halfspaces over a user's points, enumerated exactly."""

import math
import os
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from oig.arguments import Columns, cells, door, is_frame, plain
from oig.classes.hyperplanes import Vector, dichotomies, rank
from oig.classes.hypotheses import HypothesisClass, require_room
from oig.classes.rows import sorted_rows
from oig.exact import number
from oig.io.records import PointsRecord
from oig.io.registry import read_table
from oig.io.table import Table
from oig.io.tables.coordinates import points_in
from oig.io.text import Source
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

MAX_HALFSPACES = 5_000_000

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
        rows of one name are one point; columns `label` and `weight` are skipped.
    points : iterable, optional
        Their names. By default those in the table, or x1, x2, …
    header : bool, optional
        Whether a file's first row holds names. By default the file has to make it plain.

    Returns
    -------
    HypothesisClass
        Over the labels 0 and 1, with its rows in lexicographic order.

    Raises
    ------
    InputError
        If a coordinate is no number, or the points differ in dimension.
    LimitError
        If the class would not fit in memory.

    Examples
    --------
    On a line, m points have 2m labellings:

    >>> import oig
    >>> oig.stumps([0.1, 0.2, 0.3]).words()
    ['000', '001', '011', '100', '110', '111']
    """
    vectors, names, _ = _points(coordinates, points, header)
    ranks = [  # for each axis, each point's place among the distinct coordinates
        np.unique(np.array(axis, object), return_inverse=True)[1]
        for axis in zip(*vectors, strict=True)
    ]
    thresholds = [np.arange(on_axis.max() + 1) for on_axis in ranks]
    require_room(2 * sum(map(len, thresholds)), len(vectors))
    above = np.vstack(
        [on_axis >= cuts[:, None] for on_axis, cuts in zip(ranks, thresholds, strict=True)]
    )
    return HypothesisClass(sorted_rows(np.vstack([~above, above])), names, (0, 1))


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

    Returns
    -------
    HypothesisClass
        Over the labels 0 and 1.

    Raises
    ------
    InputError
        If a coordinate is no number, or the points differ in dimension.
    LimitError
        If there may be more than five million labellings, or they would not fit in memory.

    Examples
    --------
    Of the 16 labellings of a square, only the two parities are not linear:

    >>> import oig
    >>> len(oig.halfspaces([[0, 0], [0, 1], [1, 0], [1, 1]]))
    14
    """
    vectors, names, _ = _points(coordinates, points, header)
    mask_at = _lifted(vectors)
    places = len(mask_at)
    dimension = rank(list(mask_at))
    most_labellings = 2 * sum(math.comb(places - 1, i) for i in range(dimension))  # Cover's count
    hyperplanes = math.comb(places, dimension - 1)
    require(max(most_labellings, hyperplanes), MAX_HALFSPACES, "halfspaces")
    require_room(most_labellings, len(vectors))
    masks = sorted(dichotomies(mask_at))
    return HypothesisClass.from_masks(masks, len(vectors) if names is None else names)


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
    coordinates: Coordinates, names: Iterable[object] | None, header: bool | None
) -> PointsRecord:
    if isinstance(coordinates, str | os.PathLike):
        found = points_in(read_table(coordinates), header)
    elif is_frame(coordinates):
        frame: Any = coordinates
        found = points_in(Table.of("the DataFrame", [frame.columns, *cells(frame)]), header=True)
    else:
        found = PointsRecord([_vector(plain(row)) for row in coordinates])
    dimensions = {len(vector) for vector in found.vectors}
    if len(dimensions) != 1 or 0 in dimensions:
        raise InputError("there must be points, all with the same number of coordinates")
    return found if names is None else found._replace(names=list(names))


def _vector(point: object) -> list[Fraction]:
    """A point's coordinates. A lone number is a point on the line."""
    coordinates = point if isinstance(point, list | tuple) else [point]
    return [number(x, "a coordinate") for x in coordinates]
