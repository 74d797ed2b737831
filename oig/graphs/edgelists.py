"""Edge lists: two names a line, and perhaps a weight."""

import io
import re
from collections.abc import Hashable
from dataclasses import replace
from functools import cache

import numpy as np

from oig.classes.labels import as_number
from oig.files import (
    Source,
    Table,
    name_of,
    parse_table,
    read_text,
)
from oig.graphs.plain import PlainGraph
from oig_solvers.limits import InputError

_HEADINGS = re.compile("source|target|from|to|src|dst|u|v|tail|head|node.?[12]", re.IGNORECASE)
_PEEK = 1 << 16  # characters that show a file's form


def read_edge_list(source: Source, header: bool | None) -> PlainGraph:
    text, name = read_text(source), name_of(source)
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


def _has_header(table: Table) -> bool:
    first, rest = table.rows[0][:2], {cell for row in table.rows[1:] for cell in row[:2]}
    if rest & {*first} or any(as_number(cell) is not None for cell in first):
        return False
    numbered = bool(rest) and all(as_number(cell) is not None for cell in rest)
    return numbered or all(map(_HEADINGS.fullmatch, first))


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
    table.drop(skip)
    if not table.rows:
        raise InputError(f"{table.name} has no edges")
    for row in table.rows:
        if len(row) > 2 and row[2].startswith("{"):  # networkx writes attributes there
            del row[2:]
    table.require_rectangle("; an edge list has two names a line")
    width = len(table.rows[0])
    matrix = width == len(table.rows) > 2 and all({*row} <= {"0", "1"} for row in table.rows)
    if width < 2 or matrix or (width > 3 and not skip):
        raise table.error(0, "an edge list has two names a line, and perhaps a weight")
    index: dict[Hashable, int] = {}

    @cache
    def vertex(cell: str) -> int:
        if not cell:
            raise InputError("an edge lacks an end")
        value = as_number(cell) if cell[-1].isdigit() and "/" not in cell else None
        name = cell if value is None or value.denominator > 1 else int(value)
        return index.setdefault(name, len(index))

    pairs = table.parse(lambda row: (vertex(row[0]), vertex(row[1])))
    return replace(PlainGraph.from_edges(pairs, list(index)), weighted=width > 2)
