"""Rules for a table as a list of edges."""

import re
from collections.abc import Sequence

import numpy as np

from oig.io.rules import AMBIGUOUS, NO, YES, Answer, ambiguous_if
from oig.io.rules.cells import Rows, is_numeral
from oig_solvers.support.arrays import Integers

_END_HEADINGS = [
    re.compile(rf"({words}|(node|vertex|id)\W?_?{mark})(\W?_?(id|name|node))?,?", re.IGNORECASE)
    for mark, words in (
        ("[1a]", "source|src|from|start|tail|u"),
        ("[2b]", "target|dst|to|end|head|v"),
    )
]
_NO_END = re.compile(r"|unnamed: 0|edge\W?_?id|time(stamp)?|date|year|weight", re.IGNORECASE)
_ARROWS = {"-", "--", "->", "→", "–"}
_MISSING = {"NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"}
_LOOPS_PER_EDGE = 0.01  # above which two columns are not taken for the ends
_COUNTER_DISCOUNT = 4  # a counter runs through the names of numbered vertices by accident


def edges_have_header(rows: Rows, separated: bool) -> Answer:
    """The first row is a header if it has new words over numbers, or such as `source` and `target`.

    It is an edge if one of its ends recurs. In doubt are other new words, a number over words,
    and pandas' `0,1`.
    """
    first, *body = rows
    names = {cell for row in body for cell in row}
    is_new = names.isdisjoint(first[:2])
    if not first[0] or (is_new and find_headed_ends(first)):
        return YES
    if not body:
        return NO
    is_numbering = list(first) == list(map(str, range(len(first))))
    if separated and (find_headed_ends(first) or (is_numbering and first[0] not in names)):
        return AMBIGUOUS
    if not is_new:
        return NO

    columns = list(zip(*rows, strict=False))
    if any(not is_numeral(top) and all(map(is_numeral, rest)) for top, *rest in columns):
        return YES
    if any(is_numeral(top) and not any(map(is_numeral, rest)) for top, *rest in columns):
        return AMBIGUOUS
    is_apart = separated or len(names) < len(body) * len(first)  # where other names recur
    return ambiguous_if(is_apart and not any(map(is_numeral, first[:2])))


def is_size_line(first: Sequence[str], vertices: int, other_edges: int) -> Answer:
    """A first edge may be the graph's size if it counts the vertices and three or more edges."""
    # Read as an edge, the line may itself have added two vertices.
    sizes = [[str(vertices - added), str(other_edges)] for added in range(3)]
    return ambiguous_if(other_edges > 2 and list(first[:2]) in sizes)


def find_headed_ends(heading: Sequence[str]) -> list[int] | None:
    """Exactly two columns with headings such as `source` and `target` are the ends of the edges."""
    ends = [j for end in _END_HEADINGS for j, cell in enumerate(heading) if end.fullmatch(cell)]
    return ends if len(ends) == 2 else None


def find_possible_ends(heading: Sequence[str] | None, row: Sequence[str]) -> list[int]:
    """A column of arrows is no end, nor one headed `time`, `weight`, `edge_id` or nothing."""
    return [
        j
        for j, cell in enumerate(row)
        if not (heading and _NO_END.fullmatch(heading[j]))
        and not (j == 1 and cell in _ARROWS and len(row) > 2)
    ]


def start_with_ends(columns: Sequence[Integers], third_is_numeric: bool) -> Answer:
    """The first two columns are the ends, unless the third shares more names with one of them.

    `columns` hold a number for each cell, which is equal where the cells are. A third column of
    words raises doubt unless the first two share a name.
    """
    if len(columns) < 3:
        return YES
    first, second, third = columns[:3]
    distinct = [np.unique_counts(column).values for column in (first, second, third)]  # by sorting

    def shared(i: int, j: int) -> float:
        both = len(np.intersect1d(distinct[i], distinct[j], assume_unique=True))
        return both / (len(distinct[i]) + len(distinct[j]) - both)

    to_beat = shared(0, 1)
    if not to_beat and not third_is_numeric:
        return AMBIGUOUS
    for other, spare in ((1, 0), (0, 1)):
        is_counter = spare == 0 and len(distinct[0]) == len(first)
        discount = _COUNTER_DISCOUNT if is_counter else 1
        has_few_loops = np.mean(columns[other] == third) <= _LOOPS_PER_EDGE
        if has_few_loops and discount * shared(other, 2) > to_beat:
            return AMBIGUOUS
    return YES


def is_matrix(rows: Rows) -> Answer:
    """Three or more columns may be a matrix: if of 0 and 1 alone, or square with a 0 diagonal."""
    size = len(rows)
    square = [row[-size:] for row in rows]  # less any names of the rows
    has_zero_diagonal = len(square[0]) == size > 2 and all(
        not row[r].strip("0.e+") for r, row in enumerate(square)
    )
    is_binary = len(rows[0]) > 2 and all({"0", "1"}.issuperset(row[1:]) for row in rows)
    return ambiguous_if(has_zero_diagonal or (is_binary and size > 2))


def is_vertex(cell: str) -> Answer:
    """`NA`, `null` and the like may be no vertex, nor a piece whose brackets do not pair up."""
    opened = sum(map(cell.count, "([{"))
    closed = sum(map(cell.count, ")]}"))
    return AMBIGUOUS if cell in _MISSING or opened != closed or ") (" in cell else YES
