"""A table as data: one weighted example a row."""

from collections.abc import Sequence
from typing import NamedTuple

from oig.io.rules import AMBIGUOUS, NO
from oig.io.rules.points import (
    data_have_header,
    find_column_of_points,
    find_point_column,
    has_other_weights,
)
from oig.io.table import Table
from oig_solvers.support.errors import InputError


class DataColumns(NamedTuple):
    """Where each part of an example stands in a row."""

    point: int | None  # if None, the rows are the class's points in order
    label: int
    weight: int | None  # if None, each row weighs 1


def data_columns(table: Table, points: Sequence[str]) -> DataColumns:
    """The columns of data on these points. It takes the header off `table`."""
    table.require_rectangle()
    first = table.rows[0]
    has_header = data_have_header(first, points)
    if has_header is AMBIGUOUS:
        raise table.error(0, "expected a row point,label[,weight], or a header with those words")
    if has_header is NO:
        return DataColumns(point=0, label=1, weight=2 if len(first) == 3 else None)

    heading = [cell.lower() for cell in first]
    label = heading.index("label")
    point = find_point_column(heading)
    if point is None:
        point = find_column_of_points(table.rows[1:], label, points)
    weight = heading.index("weight") if "weight" in heading else None
    if weight is None and has_other_weights(heading, point, label) is AMBIGUOUS:
        raise table.error(0, "head the column of weights `weight`")
    table.pop_header()
    if point is None and len(table.rows) != len(points):
        raise InputError(f"{table.name} has no column `point`, and not one row for each point")
    return DataColumns(point, label, weight)
