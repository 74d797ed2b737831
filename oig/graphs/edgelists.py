"""Edge lists: two names a line, and perhaps a weight."""

import io
import re
from collections.abc import Hashable
from dataclasses import replace
from functools import cache

import numpy as np

from oig.exact import as_number
from oig.graphs.plain import PlainGraph
from oig.io.tables import Table, parse_table
from oig.io.text import Source, name_of, read_text
from oig_solvers.support.errors import InputError

_ENDS = [
    re.compile(rf"({words}|(node|vertex|id)\W?_?{number})(\W?_?(id|name|node))?", re.IGNORECASE)
    for number, words in enumerate(("source|src|from|start|tail|u", "target|dst|to|end|head|v"), 1)
]
_ATTRIBUTES = re.compile(r"(?<=\S)[ \t]+\{.*\}[ \t\r]*$", re.MULTILINE)  # as networkx writes them
_ARROWS = {"-", "--", "->", "→", "–"}
_FORM = "an edge list has two names a line, and perhaps a number"
_PEEK = 1 << 16  # characters that show a file's form


def read_edge_list(source: Source, header: bool | None) -> PlainGraph:
    text, name = read_text(source), name_of(source)
    text = _ATTRIBUTES.sub("", text) if "{" in text else text
    table = parse_table(text[: text.find("\n", _PEEK) + 1 or None], name)
    skip = _has_header(table) if header is None else header
    graph = None
    if len(text) > _PEEK:
        graph = _numbered(text, table, skip)
        table = parse_table(text, name) if graph is None else table
    graph = graph or _named(table, skip)
    if header is None and not skip:
        vertices, edges = map(as_number, table.rows[0][:2])
        others = graph.edges + graph.loops - 1
        if edges == others > 2 and vertices in range(graph.vertices - 2, graph.vertices + 1):
            cause = "this may be an edge or the graph's size; give --header or --no-header"
            raise table.error(0, cause)
    return graph


def _is_number(cell: str) -> bool:
    return cell[-1:].isdigit() and as_number(cell) is not None


def _headed_ends(heading: list[str]) -> list[int] | None:
    """The columns that are headed as the two ends, if there are such."""
    ends = [j for end in _ENDS for j, cell in enumerate(heading) if end.fullmatch(cell)]
    return ends if len(ends) == 2 else None


def _has_header(table: Table) -> bool:
    first, *body = table.rows
    below = {cell for row in body for cell in row[:2]}
    if not first[0] or (below.isdisjoint(first) and _headed_ends(first)):
        return True
    if not body or not below.isdisjoint(first[:2]):
        return False
    # In each column: whether the top cell is a number, and the same for the cells below.
    kinds = [
        (_is_number(top), {*map(_is_number, rest)})
        for top, *rest in zip(first, *body, strict=False)
    ]
    if (False, {True}) in kinds:
        return True
    if (True, {False}) in kinds or (table.separator and not any(map(_is_number, first[:2]))):
        raise table.error(0, "this may be an edge or a header; give --header or --no-header")
    return False


def _numbered(text: str, start: Table, skip: bool) -> PlainGraph | None:
    """The graph, if every line is two integers. numpy reads those ten times faster."""
    if len(start.rows) < 2 or len(start.rows[0]) != 2:
        return None
    try:
        ends = np.loadtxt(
            io.StringIO(text), np.int64, delimiter=start.separator, skiprows=start.lines[skip] - 1
        )
    except (ValueError, OverflowError):
        return None
    return PlainGraph.from_ids(ends)


def _named(table: Table, skip: bool) -> PlainGraph:
    table.rows = [row[::2] if len(row) == 3 and row[1] in _ARROWS else row for row in table.rows]
    table.require_rectangle(f"; {_FORM}")
    heading, width = table.rows[0], len(table.rows[0])
    table.drop(skip)
    if not table.rows:
        raise InputError(f"{table.name} has no edges")
    tail, head = (skip and _headed_ends(heading)) or _plain_ends(table, not heading[0])
    index: dict[Hashable, int] = {}

    @cache
    def vertex(cell: str) -> int:
        if not cell:
            raise InputError("an edge lacks an end")
        if ") (" in cell or sum(map(cell.count, "([{")) != sum(map(cell.count, ")]}")):
            raise InputError(f"{cell!r} is not a whole name; {_FORM}, and names may be quoted")
        value = as_number(cell) if cell[-1].isdigit() and "/" not in cell else None
        name = cell if value is None or value.denominator > 1 else int(value)
        return index.setdefault(name, len(index))

    pairs = table.parse(lambda row: (vertex(row[tail]), vertex(row[head])))
    weighted = width > 2 + (not heading[0])
    return replace(PlainGraph.from_edges(pairs, list(index)), weighted=weighted)


def _plain_ends(table: Table, indexed: bool) -> list[int]:
    """The first two columns, after an index, unless the table looks like something else."""
    columns = [set(column) for column in zip(*table.rows, strict=True)][indexed:]
    numeric = [all(map(_is_number, column)) for column in columns]
    matrix = len(columns) == len(table.rows) > 2 and set().union(*columns) <= {"0", "1"}
    tagged = numeric == [False, True, True] and len(columns[0]) == 1  # as in DIMACS
    if matrix or tagged or len(columns) not in (2, 3) or not all(numeric[2:]):
        raise table.error(0, f"{_FORM}; or else head two columns `source` and `target`")
    return [int(indexed), indexed + 1]
