"""Rules for what the columns of a class are for."""

from collections.abc import Sequence
from typing import NamedTuple

from oig.io.rules import AMBIGUOUS, NO, YES, Answer, ambiguous_if, yes_if
from oig.io.rules.cells import NAME_HEADINGS, REMARK_HEADINGS, are_distinct, is_value, meaning

_SUMMARIES = {"total", "totals", "grand total", "subtotal", "sum", "mean", "average", "count"}
INDEX_HEADINGS = ("", "unnamed: 0")  # as pandas writes an index, and reads it back


class Column(NamedTuple):
    """A column beside those that may be points."""

    heading: str | None  # in lower case
    cells: Sequence[str]
    labels: set[object]  # the declared ones, or else those of the other columns

    @property
    def has_only_labels(self) -> bool:
        return all(meaning(cell) in self.labels for cell in set(self.cells))

    @property
    def has_no_label(self) -> bool:
        return self.labels.isdisjoint(map(meaning, set(self.cells)))

    @property
    def is_other_text(self) -> bool:
        if is_value(self.cells[0]):  # the usual case, which spares a pass over the column
            return False
        return self.has_no_label and not any(map(is_value, set(self.cells)))


def is_headed_as_names(column: Column) -> Answer:
    """A column headed `id`, `name` or the like names the rows, unless it could be a point.

    It could be one if a cell repeats, or if it has a heading and holds nothing but labels.
    """
    if column.heading not in NAME_HEADINGS:
        return NO
    is_like_a_point = column.heading not in INDEX_HEADINGS and column.has_only_labels
    return YES if are_distinct(column.cells) and not is_like_a_point else AMBIGUOUS


def is_headed_as_remarks(column: Column) -> Answer:
    """A column headed `remarks` or the like is ignored, if it holds text and no label."""
    if column.heading not in REMARK_HEADINGS:
        return NO
    has_text = not all(map(is_value, column.cells))
    return YES if has_text and column.has_no_label else AMBIGUOUS


def is_summary(name: str) -> Answer:
    """A row or a column with a name such as `total` may be a summary of the others."""
    return AMBIGUOUS if name.lower().rstrip(":") in _SUMMARIES else NO


def starts_with_names(first: Column, declared: bool) -> Answer:
    """A first column of distinct text names the rows if it is beside numbers or declared labels."""
    is_beside_labels = declared or all(is_value(str(label)) for label in first.labels)
    return yes_if(is_beside_labels and first.is_other_text and are_distinct(first.cells))


def is_unlike_a_point(column: Column, may_name: bool) -> Answer:
    """A column may be no point if it shares no label with the rest, and is text or never repeats.

    At either end of rows that have no names yet, one new cell is enough if none repeats.
    """
    if column.is_other_text:
        return AMBIGUOUS
    is_new = not column.has_only_labels if may_name else column.has_no_label
    return ambiguous_if(is_new and len(column.cells) > 1 and are_distinct(column.cells))
