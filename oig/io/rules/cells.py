"""What a few cells look like. These are facts; the rules draw the conclusions."""

from collections.abc import Iterable, Sequence
from string import ascii_letters, digits

from oig.exact import as_number
from oig.labels import STAR, Label

Rows = Sequence[Sequence[str]]
Declared = Sequence[Label] | None
"""The labels, if the user named them."""

NAME_HEADINGS = {"", "#", "name", "id", "index", "hypothesis", "concept", "row", "unnamed: 0"}
"""What stands over the names of a class's rows, in lower case."""

REMARK_HEADINGS = {"remark", "remarks", "note", "notes", "comment", "comments", "description"}


def is_value(cell: str) -> bool:
    """Whether it is a number, a sign, a truth value or `*`."""
    return cell == STAR or as_number(cell) is not None


def is_numeral(cell: str) -> bool:
    """Whether it is a number in digits, unlike `+` and `true`."""
    return cell[-1:].isdigit() and as_number(cell) is not None


def meaning(cell: str) -> object:
    """Its number if it has one, and otherwise its text."""
    number = as_number(cell)
    return cell if number is None else number


def sure_labels(cells: Iterable[str], labels: Declared) -> set[object]:
    """The declared labels, or else the meanings of these cells, where 1 goes with 0 and with -1."""
    if labels:
        return {*labels, STAR}
    seen = {*map(meaning, cells), STAR}
    pairs: list[set[object]] = [{0, 1, STAR}, {-1, 1, STAR}]
    return seen.union(*(pair for pair in pairs if seen <= pair))


def are_distinct(cells: Sequence[object]) -> bool:
    return len(set(cells)) == len(cells)


def are_of_one_series(cells: Sequence[str]) -> bool:
    """Whether they are names of one kind, such as a, b, c or x1, x2, x3 or 0, 1, 2."""
    if are_counting(cells):
        return True
    stems = {cell.rstrip(digits) for cell in cells}
    if not all(map(str.isalpha, stems)):
        return False
    return len(stems) == 1 or "".join(cells) in ascii_letters


def are_counting(cells: Sequence[str]) -> bool:
    """Whether they are 0, 1, 2, … or 1, 2, 3, …"""
    return any(
        all(as_number(cell) == count for count, cell in enumerate(cells, start)) for start in (0, 1)
    )
