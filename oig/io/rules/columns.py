"""Rules for what a table's columns are for."""

from itertools import chain

from oig.io.rules import AMBIGUOUS, NO, YES, Answer, ambiguous_if, yes_if
from oig.io.rules.cells import (
    NAME_HEADINGS,
    Declared,
    Rows,
    are_distinct,
    are_of_one_series,
    are_rising,
    is_value,
    meaning,
    sure_labels,
)

_SUMMARIES = {"total", "totals", "sum", "mean", "average", "count"}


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
