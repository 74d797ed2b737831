"""What each column of a table of points is for. Coordinates and data share this reading."""

from collections.abc import Sequence
from typing import NamedTuple

from oig.io.rules import AMBIGUOUS, YES
from oig.io.rules import points as rules
from oig.io.table import Table

_SHOWN_COLUMNS = 6  # in a note


class Roles(NamedTuple):
    """Places from 0. No column has two roles, and one that has none is ignored."""

    point: int | None
    label: int | None
    weight: int | None
    coordinates: list[int]
    may_end_in_labels: bool = False  # whether the last of the coordinates looks like labels


def roles_in(table: Table, header: Sequence[str] | None) -> Roles:
    """The roles in a table whose header, if it had one, is off."""
    columns = list(zip(*table.rows, strict=True))
    heading = [cell.lower() for cell in header or ()]
    point = rules.find_point_column(heading)
    label = _place("label", heading)
    free = [j for j in range(len(columns)) if j not in (label, point)]
    if header is not None:
        free = [j for j in free if rules.is_aside(heading[j]) is not YES]
    has_first = point is None and free[:1] == [0] and len(columns) > 1
    if has_first and rules.starts_with_names(columns[0], header is not None) is YES:
        point = free.pop(0)

    words = [j for j in free if rules.holds_words(columns[j]) is YES]
    if label is None and words and words[-1] == free[-1] and all(columns[free[-1]]):
        label = free[-1]
    weight = None if label is None else _place("weight", heading)
    if weight in (label, point):
        weight = None
    taken = {*words, weight}
    coordinates = [j for j in free if j not in taken]
    if label is not None:
        return Roles(point, label, weight, coordinates)
    names = None if header is None else [heading[j] for j in coordinates]
    answer = rules.holds_labels(names, [columns[j] for j in coordinates])
    return Roles(point, None, None, coordinates, may_end_in_labels=answer is AMBIGUOUS)


def is_weight_in_doubt(roles: Roles, header: Sequence[str] | None) -> bool:
    """Beside a label that is not headed `label`, `weight` may as well be what the point weighs."""
    return roles.weight is not None and "label" not in map(str.lower, header or ())


def described(places: Sequence[int], header: Sequence[str] | None) -> str:
    """Such as `column 'x'` or `columns 1, 2`."""
    names = [repr(header[j]) if header and header[j] else str(j + 1) for j in places]
    if len(names) > _SHOWN_COLUMNS:
        return f"{len(names)} columns ({names[0]}, {names[1]}, …, {names[-1]})"
    noun = "column" if len(names) == 1 else "columns"
    return f"{noun} {', '.join(names)}"


def notes_on(table: Table, header: Sequence[str] | None, used: dict[str, list[int]]) -> list[str]:
    """The table's notes, the columns that each thing came from, and those ignored."""
    notes = [f"{what} from {described(places, header)}" for what, places in used.items() if places]
    taken = set().union(*used.values())
    ignored = [j for j in range(len(table.rows[0])) if j not in taken]
    if ignored:
        notes.append(f"{described(ignored, header)} ignored")
    return [*table.notes, *notes]


def listed(place: int | None) -> list[int]:
    return [] if place is None else [place]


def _place(name: str, heading: list[str]) -> int | None:
    return heading.index(name) if name in heading else None
