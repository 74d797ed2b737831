"""Rules for a table as a list of edges."""

import re
from collections.abc import Sequence

import numpy as np

from oig.exact import as_number
from oig.io.records import GraphRecord
from oig.io.rules import AMBIGUOUS, NO, YES, Answer, ambiguous_if, yes_if
from oig.io.rules.cells import (
    Rows,
    is_numeral,
)

_END_HEADINGS = [
    re.compile(rf"({words}|(node|vertex|id)\W?_?{number})(\W?_?(id|name|node))?", re.IGNORECASE)
    for number, words in ((1, "source|src|from|start|tail|u"), (2, "target|dst|to|end|head|v"))
]


def find_headed_ends(heading: Sequence[str]) -> list[int] | None:
    """Exactly two columns with headings such as `source` and `target` are the ends of the edges."""
    ends = [j for end in _END_HEADINGS for j, cell in enumerate(heading) if end.fullmatch(cell)]
    return ends if len(ends) == 2 else None


def edges_have_index(first: Sequence[str]) -> Answer:
    """A column under an empty corner numbers the edges, as pandas writes it."""
    return yes_if(not first[0])


def start_with_ends(columns: Sequence[set[str]], rows: int) -> Answer:
    """Two columns, perhaps with a third of numbers, are edges unless they look like another form.

    The other forms are an adjacency matrix, and lines that start with one tag, as in DIMACS.
    """
    is_numeric = [all(map(is_numeral, column)) for column in columns]
    if len(columns) not in (2, 3) or not all(is_numeric[2:]):
        return NO
    is_matrix = len(columns) == rows > 2 and all(column <= {"0", "1"} for column in columns)
    is_tagged = is_numeric == [False, True, True] and len(columns[0]) == 1
    return AMBIGUOUS if is_matrix or is_tagged else YES


def is_part_of_a_name(cell: str) -> Answer:
    """A cell whose brackets do not pair up is a piece of a tuple or a set that was split."""
    opened = sum(map(cell.count, "([{"))
    closed = sum(map(cell.count, ")]}"))
    return yes_if(opened != closed or ") (" in cell)


def find_vertex_number(cell: str) -> int | None:
    """A vertex that is written as a whole number, such as `7` or `7.0`, is that number."""
    if not cell[-1].isdigit() or "/" in cell:
        return None
    number = as_number(cell)
    return None if number is None or number.denominator > 1 else number.numerator


def edges_have_header(rows: Rows, separated: bool) -> Answer:
    """Edges have a header if it has an empty corner or names the ends, and none if an end recurs.

    What is left depends on the kinds of the cells.
    """
    first, *body = rows
    vertices = {cell for row in body for cell in row[:2]}
    if not first[0] or (vertices.isdisjoint(first) and find_headed_ends(first)):
        return YES
    if not body or not vertices.isdisjoint(first[:2]):
        return NO
    return _header_by_kinds(rows, separated)


def _header_by_kinds(rows: Rows, separated: bool) -> Answer:
    """Text over numbers is a header; a number over text, or two separated names, may be one."""
    columns = list(zip(*rows, strict=False))
    if any(not is_numeral(top) and all(map(is_numeral, rest)) for top, *rest in columns):
        return YES
    if any(is_numeral(top) and not any(map(is_numeral, rest)) for top, *rest in columns):
        return AMBIGUOUS
    return ambiguous_if(separated and not any(map(is_numeral, rows[0][:2])))


def is_size_line(first: Sequence[str], graph: GraphRecord) -> Answer:
    """A first edge may be the graph's size if it counts the vertices and three or more edges."""
    others = len(graph.ends) - 1
    if others <= 2 or as_number(first[1]) != others:
        return NO
    vertices = len(np.unique(graph.ends) if graph.names is None else graph.names)
    # Read as an edge, the line may itself have added two vertices.
    return ambiguous_if(as_number(first[0]) in range(vertices - 2, vertices + 1))


_ARROWS = {"-", "--", "->", "→", "–"}


def is_edge_with_arrow(row: Sequence[str]) -> Answer:
    """Three cells with a dash or an arrow in the middle are the two ends of an edge."""
    return yes_if(len(row) == 3 and row[1] in _ARROWS)
