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
_WEIGHT = re.compile(r"(edge\W?_?)?weights?", re.IGNORECASE)
_ARROWS = {"-", "--", "->", "→", "–"}
_MISSING = {"NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"}
_LOOPS_PER_EDGE = 0.01  # above which two columns are not taken for the ends
_LOOPS_OF_A_TABLE = 0.1  # above which the first two of several columns may be mere numbers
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

    columns = list(zip(*rows, strict=False))
    if any(not is_numeral(top) and all(map(is_numeral, rest)) for top, *rest in columns):
        return YES if is_new else AMBIGUOUS
    if not is_new:
        return NO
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


def find_headed_weights(heading: Sequence[str]) -> int | None:
    """The one column with a heading such as `weight` holds the weights."""
    places = [j for j, cell in enumerate(heading) if _WEIGHT.fullmatch(cell)]
    return places[0] if len(places) == 1 else None


def start_with_ends(columns: Sequence[Integers], is_weighted: bool) -> Answer:
    """The first two columns are the ends, unless the third shares more names with one of them.

    They must seldom make a loop; and if more follows than a weight, they must share a name.
    `columns` hold a number for each cell, which is equal where the cells are.
    """
    if len(columns) < 3 and is_weighted:
        return YES
    distinct = [np.unique_counts(column).values for column in columns]  # by sorting

    def shared(i: int, j: int) -> float:
        both = len(np.intersect1d(distinct[i], distinct[j], assume_unique=True))
        return both / (len(distinct[i]) + len(distinct[j]) - both)

    def loops(i: int, j: int) -> float:
        return float(np.mean(columns[i] == columns[j]))

    to_beat = shared(0, 1)
    has_many_loops = loops(0, 1) > max(_LOOPS_OF_A_TABLE, 1 / len(columns[0]))
    if has_many_loops or (not is_weighted and not to_beat):
        return AMBIGUOUS
    if len(distinct[0]) == len(columns[0]):
        to_beat /= _COUNTER_DISCOUNT
    rivals = [(0, 2), (1, 2)] if len(columns) > 2 else []
    if any(loops(*pair) <= _LOOPS_PER_EDGE and shared(*pair) > to_beat for pair in rivals):
        return AMBIGUOUS
    return YES


def is_matrix(rows: Rows) -> Answer:
    """A table may be a matrix if it is wider than long, of 0 and 1 alone, or a square like one.

    Such a square is symmetric, or has a diagonal of zeros.
    """
    size = len(rows)
    width = len(rows[0])
    if width > max(size, 3):
        return AMBIGUOUS
    if min(size, width) <= 2:
        return NO
    if all({"0", "1"}.issuperset(row[1:]) for row in rows):
        return AMBIGUOUS
    if width != size:
        return NO
    square = list(map(tuple, rows))
    is_symmetric = square == list(zip(*square, strict=True))
    return ambiguous_if(is_symmetric or _has_zero_diagonal(square))


def is_weighted_matrix(rows: Rows) -> Answer:
    """Where weights are wanted, only a square with a diagonal of zeros may be a matrix."""
    return ambiguous_if(len(rows) == len(rows[0]) and _has_zero_diagonal(rows))


def _has_zero_diagonal(square: Rows) -> bool:
    return all(not row[r].strip("0.e+") for r, row in enumerate(square))


def is_vertex(cell: str) -> Answer:
    """`NA`, `null` and the like may be no vertex, nor `a:`, nor a piece with an open bracket."""
    opened = sum(map(cell.count, "([{"))
    closed = sum(map(cell.count, ")]}"))
    is_piece = opened != closed or ") (" in cell or cell.endswith(":")
    return AMBIGUOUS if cell in _MISSING or is_piece else YES
