"""Rules for tables of coordinates and of data."""

from collections.abc import Collection, Sequence

from oig.exact import as_number
from oig.io.rules import AMBIGUOUS, NO, YES, Answer, ambiguous_if, yes_if
from oig.io.rules.cells import (
    Rows,
    are_counting,
)

_POINT_HEADINGS = ("point", "name", "id")  # by precedence
_NOT_COORDINATES = {*_POINT_HEADINGS, "index", "", "unnamed: 0", "label", "weight"}
_LIKE_WEIGHT = {"weights", "count", "probability", "prob", "p", "w"}


def find_point_column(heading: Sequence[str]) -> int | None:
    """The column headed `point`, or else `name`, or else `id`, names the points."""
    return next((heading.index(name) for name in _POINT_HEADINGS if name in heading), None)


def find_column_of_points(body: Rows, label: int, points: Collection[str]) -> int | None:
    """With no such heading, the first column of nothing but the class's points names them."""
    known = set(points)
    columns = enumerate(zip(*body, strict=True))
    return next((j for j, cells in columns if j != label and known.issuperset(cells)), None)


def has_other_weights(heading: Sequence[str], point: int | None, label: int) -> Answer:
    """A column such as `count`, or a third after the point and the label, may hold weights."""
    has_third = point == 0 and label == 1 and len(heading) == 3
    return ambiguous_if(has_third or not _LIKE_WEIGHT.isdisjoint(heading))


def coordinates_have_names(first: Sequence[str]) -> Answer:
    """With no header, coordinates start with the point's name if the first cell is no number."""
    return yes_if(as_number(first[0]) is None)


def is_coordinate(heading: str) -> Answer:
    """A column is a coordinate unless it is headed as a name, an index, a label or a weight."""
    return yes_if(heading not in _NOT_COORDINATES)


def coordinates_have_header(first: Sequence[str], separated: bool) -> Answer:
    """Coordinates have a header if it has no number or an empty corner; 1, 2, 3, … may be one."""
    if separated and len(first) > 1 and are_counting(first):
        return AMBIGUOUS
    return yes_if(not first[0] or all(as_number(cell) is None for cell in first))


def data_have_header(first: Sequence[str], points: Collection[str]) -> Answer:
    """Data have a header if it says `label`, and none if it is a point with one or two cells."""
    if any(cell.lower() == "label" for cell in first):
        return YES
    is_example = len(first) in (2, 3) and first[0] in points
    return NO if is_example else AMBIGUOUS
