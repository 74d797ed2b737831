"""A table as data: one weighted example a row."""

from collections.abc import Sequence
from typing import NamedTuple

from oig.io.rules import AMBIGUOUS, YES
from oig.io.rules import points as rules
from oig.io.table import Table
from oig.io.tables.point_roles import is_weight_in_doubt, listed, notes_on, roles_in
from oig_solvers.support.errors import InputError

_FORM = "expected a row point,label[,weight], or a header with those words"


class DataColumns(NamedTuple):
    """Where each part of an example stands in a row."""

    point: int | None  # if None, the rows are the class's points in order
    label: int
    weight: int | None  # if None, each row weighs 1
    has_coordinates: bool
    notes: Sequence[str]


def data_columns(table: Table, points: Sequence[str]) -> DataColumns:
    """The columns of data on these points. It takes the header off `table`."""
    table.require_rectangle()
    if not table.has_header and rules.starts_with_example(table.rows, points) is YES:
        weight = 2 if len(table.rows[0]) == 3 else None
        return DataColumns(0, 1, weight, False, _notes(table, None, 0, 1, weight))

    header = _pop_header(table, points)
    roles = roles_in(table, header)
    heading = [cell.lower() for cell in header or ()]
    label = roles.coordinates.pop() if roles.may_end_in_labels else roles.label
    if label is None:
        raise InputError(f"{table.name}: no column is plainly the label; {_FORM}")
    if is_weight_in_doubt(roles, header) or (roles.weight is None and "weight" in heading):
        cure = "head the labels `label`, or else rename it"
        raise InputError(f"{table.name}: `weight` may hold weights or a coordinate; {cure}")
    point = _point_column(table, heading, roles.point, label, points)
    if roles.weight is None and rules.has_other_weights(heading, point, label) is AMBIGUOUS:
        raise InputError(f"{table.name}: head the column of weights `weight`")
    if point is None and len(table.rows) != len(points):
        raise InputError(f"{table.name} has no column `point`, and not one row for each point")
    has_coordinates = any(j != point for j in roles.coordinates)
    notes = _notes(table, header, point, label, roles.weight)
    return DataColumns(point, label, roles.weight, has_coordinates, notes)


def _pop_header(table: Table, points: Sequence[str]) -> list[str] | None:
    """Where the first row is in doubt, the class tells: each of its points has one row."""
    has_header = table.has_header
    if has_header is None:
        answer = rules.has_header(table.rows, table.has_separator)
        has_header = answer is YES
        if answer is AMBIGUOUS:
            has_header = len(table.rows) == len(points) + 1
            if not has_header and len(table.rows) != len(points):
                raise table.error(0, _FORM)
    if not has_header:
        return None
    if len(table.rows) == 1:
        raise table.error(0, f"there is no example; {_FORM}")
    return table.pop_header()


def _point_column(
    table: Table, heading: list[str], names: int | None, label: int, points: Sequence[str]
) -> int | None:
    """`names` name the rows. Unless they are headed so, they need not be this class's points."""
    if rules.find_point_column(heading) is not None:
        return names
    found = rules.find_column_of_points(table.rows, label, points) if heading else None
    if found is not None or names is None:
        return found
    return None if set(points).isdisjoint(row[names] for row in table.rows) else names


def _notes(
    table: Table, header: list[str] | None, point: int | None, label: int, weight: int | None
) -> list[str]:
    used = {"points": listed(point), "labels": [label], "weights": listed(weight)}
    return notes_on(table, header, used)
