"""Rules for what a pandas Series means."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from oig.arguments import plain
from oig.io.rules import AMBIGUOUS, NO, YES, Answer, yes_if
from oig.labels import point_name

if TYPE_CHECKING:
    import pandas


def series_holds_copies(series: pandas.Series, points: Collection[str]) -> Answer:
    """A sample's numbers count copies if they cannot be points, or come from `value_counts`.

    If both they and the index could be points, they may be either.
    """
    values = plain(series)
    if any(isinstance(value, str) for value in values):
        return NO
    if series.name == "count" or not all(point_name(value) in points for value in values):
        return YES
    return AMBIGUOUS if all(point_name(key) in points for key in series.index) else NO


def series_is_by_place(series: pandas.Series, points: Collection[str]) -> Answer:
    """A target's labels go in the points' order if its index is 0, 1, 2, … and not the points."""
    is_by_point = set(map(point_name, series.index)) == set(points)
    return yes_if(not is_by_point and series.index.tolist() == list(range(len(series))))
