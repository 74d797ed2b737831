"""A table as points in space: one point a row, and perhaps its name."""

from collections.abc import Sequence
from fractions import Fraction

from oig.exact import number
from oig.io.records import PointsRecord
from oig.io.rules import AMBIGUOUS
from oig.io.rules import points as rules
from oig.io.rules.columns import is_summary
from oig.io.table import Table
from oig.io.tables.point_roles import (
    Roles,
    described,
    is_weight_in_doubt,
    listed,
    notes_on,
    roles_in,
)
from oig_solvers.support.errors import InputError, option
from oig_solvers.support.text import counted


def points_in(table: Table, has_header: bool | None, wanted: Sequence[str] | None) -> PointsRecord:
    """Rows of one name are one point. `wanted` are the user's columns. It uses `table` up."""
    table.require_rectangle()
    header = _pop_header(table, has_header, wanted)
    is_array = header is None and table.has_header is False and table.has_row_names is False
    if is_array:
        roles = Roles(None, None, None, list(range(len(table.rows[0]))))
    else:
        roles = roles_in(table, header)
    if wanted is None:
        _require_plain(table, header, roles)
    else:
        roles = _as_wanted(table, header, roles, wanted)
    if not roles.coordinates:
        raise table.error(0, "there is no column of coordinates")

    _refuse_summaries(table, roles)
    vectors = _vectors(table, header, roles.coordinates)
    if not is_array and rules.ends_with_totals(vectors) is AMBIGUOUS:
        cure = "delete it, or move it up if it is a point"
        raise table.error(-1, f"this row is the sum of those above; {cure}")
    notes = notes_on(
        table, header, {"coordinates": roles.coordinates, "names": listed(roles.point)}
    )
    if roles.point is None:
        return PointsRecord(vectors, notes=notes)
    places = _by_name(table, roles.point, vectors)
    if len(places) < len(vectors):
        notes.append(f"{counted(len(vectors) - len(places), 'repeated point')} merged")
    return PointsRecord(list(places.values()), list(places), notes)


def _pop_header(
    table: Table, has_header: bool | None, wanted: Sequence[str] | None
) -> list[str] | None:
    has_header = table.said_of_header(has_header, wanted)
    if has_header is None:
        answer = rules.has_header(table.rows, table.has_separator)
        has_header = table.settle(answer, "this may be a header or a point", "header")
    if not has_header:
        return None
    if len(table.rows) == 1:
        raise InputError(f"{table.name} has a header but no points")
    return table.pop_header()


def _require_plain(table: Table, header: list[str] | None, roles: Roles) -> None:
    """Ask about any column that may or may not be a coordinate."""
    if roles.may_end_in_labels:
        doubt = f"{described(roles.coordinates[-1:], header)} may hold labels or a coordinate"
    elif is_weight_in_doubt(roles, header):
        doubt = f"{described(listed(roles.weight), header)} may hold weights or a coordinate"
    else:
        return
    raise InputError(f"{table.name}: {doubt}; list the coordinates in {option('columns')}")


def _as_wanted(
    table: Table, header: list[str] | None, roles: Roles, wanted: Sequence[str]
) -> Roles:
    """The user's coordinates. A first column of words that recur is then no longer names."""
    coordinates = table.find_columns(wanted, header)
    point = None if roles.point in coordinates else roles.point
    is_headed = rules.find_point_column([cell.lower() for cell in header or ()]) is not None
    if point is not None and not is_headed:
        names = {row[point] for row in table.rows}
        places = {(row[point], *(row[j] for j in coordinates)) for row in table.rows}
        if len(names) < len(places):
            point = None
    return roles._replace(point=point, coordinates=coordinates)


def _refuse_summaries(table: Table, roles: Roles) -> None:
    naming = {0, *listed(roles.point)} - {roles.label}
    for r, row in enumerate(table.rows):
        for name in (row[j] for j in naming):
            if is_summary(name) is AMBIGUOUS:
                raise table.error(r, f"the row {name!r} looks like a summary; delete or rename it")


def _vectors(table: Table, header: list[str] | None, places: list[int]) -> list[list[Fraction]]:
    axes = {j: f"the coordinate in {described([j], header)}" for j in places}
    try:
        return table.parse(lambda row: [number(row[j], what) for j, what in axes.items()])
    except InputError as error:
        raise InputError(f"{error}; mend it, or choose others with {option('columns')}") from None


def _by_name(table: Table, point: int, vectors: list[list[Fraction]]) -> dict[str, list[Fraction]]:
    places: dict[str, list[Fraction]] = {}
    for r, vector in enumerate(vectors):
        name = table.rows[r][point]
        if not name:
            raise table.error(r, "this point has no name")
        if places.setdefault(name, vector) != vector:
            cure = f"if these are no names, list the coordinates in {option('columns')}"
            raise table.error(r, f"the point {name!r} has other coordinates further up; {cure}")
    return places
