"""A table as points in space: one point a row, and perhaps its name."""

from fractions import Fraction

from oig.exact import number
from oig.io.records import PointsRecord
from oig.io.rules import YES
from oig.io.rules.points import (
    coordinates_have_header,
    coordinates_have_names,
    find_point_column,
    is_coordinate,
)
from oig.io.table import Table
from oig_solvers.support.errors import InputError


def points_in(table: Table, header: bool | None) -> PointsRecord:
    """Rows of one name are one point. It uses `table` up."""
    table.require_rectangle()
    heading = _pop_heading(table, header)
    if not table.rows:
        raise InputError(f"{table.name} has a header but no points")
    axes = {j: name for j, name in enumerate(heading) if is_coordinate(name) is YES}
    if not axes:
        raise table.error(0, "there is no column of coordinates")

    def vector_of(row: list[str]) -> list[Fraction]:
        return [number(row[j], f"the coordinate {name!r}") for j, name in axes.items()]

    vectors = table.parse(vector_of)
    name_column = find_point_column(heading)
    if name_column is None:
        return PointsRecord(vectors)
    places: dict[str, list[Fraction]] = {}
    for r, vector in enumerate(vectors):
        name = table.rows[r][name_column]
        if places.setdefault(name, vector) != vector:
            raise table.error(r, f"the point {name!r} has other coordinates further up")
    return PointsRecord(list(places.values()), list(places))


def _pop_heading(table: Table, has_header: bool | None) -> list[str]:
    """Take the header off, in lower case, or make up the one that the table would have."""
    first = table.rows[0]
    if has_header is None:
        answer = coordinates_have_header(first, table.has_separator)
        has_header = table.settle(answer, "this may be a header or a point", "header")
    if has_header:
        return [cell.lower() for cell in table.pop_header()]
    heading = ["x"] * len(first)
    if coordinates_have_names(first) is YES:
        heading[0] = "point"
    return heading
