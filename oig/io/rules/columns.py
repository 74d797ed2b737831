"""Rules for what a table's columns are for."""

import re
from collections.abc import Collection, Sequence
from itertools import chain

from oig.exact import as_number
from oig.io.rules import AMBIGUOUS, NO, YES, Answer, ambiguous_if, yes_if
from oig.io.rules.cells import (
    NAME_HEADINGS,
    Declared,
    Rows,
    are_distinct,
    are_of_one_series,
    are_rising,
    is_numeral,
    is_value,
    meaning,
    sure_labels,
)

_SUMMARIES = {"total", "totals", "sum", "mean", "average", "count"}
_POINT_HEADINGS = ("point", "name", "id")  # by precedence
_NOT_COORDINATES = {*_POINT_HEADINGS, "index", "", "unnamed: 0", "label", "weight"}
_LIKE_WEIGHT = {"weights", "count", "probability", "prob", "p", "w"}
_END_HEADINGS = [
    re.compile(rf"({words}|(node|vertex|id)\W?_?{number})(\W?_?(id|name|node))?", re.IGNORECASE)
    for number, words in ((1, "source|src|from|start|tail|u"), (2, "target|dst|to|end|head|v"))
]


def class_has_names(rows: Rows, labels: Declared, header: bool | None) -> Answer:
    """A class's first column may hold names if it is headed as such, or is unlike the labels."""
    if len(rows[0]) == 1:
        return NO
    if header is not False and len(rows) > 1 and rows[0][0].lower() in NAME_HEADINGS:
        return _names_by_heading(rows)
    if _is_headed_as_a_point(rows) is YES:
        return NO
    return _names_by_content(rows, labels, header)


def _names_by_heading(rows: Rows) -> Answer:
    """Under a heading such as `name`, distinct cells are names, and repeated ones may be."""
    column = [row[0] for row in rows]
    if not column[0]:  # an empty corner over labels may be a missing value instead
        return yes_if(len(rows) == 2 or are_distinct(column))
    return YES if are_distinct(column[1:]) else AMBIGUOUS


def _is_headed_as_a_point(rows: Rows) -> Answer:
    """A column of values is a point if its heading is the first of a series such as a, b, c."""
    return yes_if(are_of_one_series(rows[0]) and are_distinct(rows[0]) and is_value(rows[-1][0]))


def _names_by_content(rows: Rows, labels: Declared, header: bool | None) -> Answer:
    """Distinct text beside sure labels is names; other new text, or sorted numbers, may be."""
    below = rows[1:] or rows
    column = [row[0] for row in below]
    if not are_distinct(column):
        return NO
    beside = set(chain.from_iterable(row[1:] for row in below))
    sure = sure_labels(beside, labels)
    foreign = [cell for cell in column if meaning(cell) not in sure]
    if foreign == column and not any(map(is_value, column)):
        if labels or all(map(is_value, beside)):
            return YES
        return ambiguous_if(len(column) > 1)
    if not foreign or len(column) == 1:
        return NO
    if not header and all(map(is_value, rows[0])):
        column.insert(0, rows[0][0])
    return ambiguous_if(are_rising(column) or are_rising(column[::-1]))


def is_summary(name: str) -> Answer:
    """A row or a last column with a name such as `total` may be a summary of the others."""
    return AMBIGUOUS if name.lower() in _SUMMARIES else NO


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


def find_headed_ends(heading: Sequence[str]) -> list[int] | None:
    """Exactly two columns with headings such as `source` and `target` are the ends of the edges."""
    ends = [j for end in _END_HEADINGS for j, cell in enumerate(heading) if end.fullmatch(cell)]
    return ends if len(ends) == 2 else None


def edges_have_index(first: Sequence[str]) -> Answer:
    """A column under an empty corner numbers the edges, as pandas writes it."""
    return yes_if(not first[0])


def start_with_ends(columns: Sequence[set[str]], rows: int) -> Answer:
    """Two columns, perhaps with a third of numbers, are edges unless they look like another form.

    The other forms are an adjacency matrix, and lines that start with one tag, as in DIMACS.
    """
    is_numeric = [all(map(is_numeral, column)) for column in columns]
    if len(columns) not in (2, 3) or not all(is_numeric[2:]):
        return NO
    is_matrix = len(columns) == rows > 2 and all(column <= {"0", "1"} for column in columns)
    is_tagged = is_numeric == [False, True, True] and len(columns[0]) == 1
    return AMBIGUOUS if is_matrix or is_tagged else YES


def is_part_of_a_name(cell: str) -> Answer:
    """A cell whose brackets do not pair up is a piece of a tuple or a set that was split."""
    opened = sum(map(cell.count, "([{"))
    closed = sum(map(cell.count, ")]}"))
    return yes_if(opened != closed or ") (" in cell)


def find_vertex_number(cell: str) -> int | None:
    """A vertex that is written as a whole number, such as `7` or `7.0`, is that number."""
    if not cell[-1].isdigit() or "/" in cell:
        return None
    number = as_number(cell)
    return None if number is None or number.denominator > 1 else number.numerator
