"""Rules for what pandas' objects, and lists of records, mean."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from oig.arguments import plain
from oig.io.rules import AMBIGUOUS, NO, YES, Answer, yes_if
from oig.io.rules.cells import NAME_HEADINGS, are_distinct
from oig.labels import point_name
from oig_solvers.support.arrays import Objects

if TYPE_CHECKING:
    import pandas


def has_name_column(heading: Sequence[object], body: Objects) -> Answer:
    """Under a first heading such as `name`, distinct cells are names, and repeated ones may be."""
    if len(heading) <= 1 or str(heading[0]).lower() not in NAME_HEADINGS:
        return NO
    return YES if are_distinct([str(cell) for cell in body[:, 0]]) else AMBIGUOUS


def is_default_heading(heading: list[object]) -> Answer:
    """The heading 0, 1, 2, … is pandas' own, and names nothing."""
    return yes_if(heading == list(range(len(heading))))


def series_holds_copies(series: "pandas.Series", points: Collection[str]) -> Answer:
    """A sample's numbers count copies if they cannot be points, or come from `value_counts`.

    If both they and the index could be points, they may be either.
    """
    values = plain(series)
    if any(isinstance(value, str) for value in values):
        return NO
    if series.name == "count" or not all(point_name(value) in points for value in values):
        return YES
    return AMBIGUOUS if all(point_name(key) in points for key in series.index) else NO


def series_is_by_place(series: "pandas.Series", points: Collection[str]) -> Answer:
    """A target's labels go in the points' order if its index is 0, 1, 2, … and not the points."""
    is_by_point = set(map(point_name, series.index)) == set(points)
    return yes_if(not is_by_point and is_default_heading(series.index.tolist()) is YES)
