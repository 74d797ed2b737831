"""A table as a graph: two names a line, and perhaps a weight."""

import io
import re
from collections.abc import Hashable
from functools import cache

import numpy as np

from oig.io.format import File, Hints
from oig.io.records import GraphRecord
from oig.io.rules import YES
from oig.io.rules import edges as columns
from oig.io.rules.edges import edges_have_header, is_edge_with_arrow, is_size_line
from oig.io.table import Table
from oig.io.tables.parsing import parse_table
from oig_solvers.support.errors import InputError

_ATTRIBUTES = re.compile(r"(?<=\S)[ \t]+\{.*\}[ \t\r]*$", re.MULTILINE)  # as networkx writes them
_FORM = "an edge list has two names a line, and perhaps a number"
_PEEK = 1 << 16  # characters that show a file's form


def read_edge_list(file: File, hints: Hints) -> GraphRecord:
    text = file.text
    if "{" in text:
        text = _ATTRIBUTES.sub("", text)
    table = parse_table(_first_lines(text), file.name)
    has_header = hints.header
    if has_header is None:
        answer = edges_have_header(table.rows, table.has_separator)
        has_header = table.settle(answer, "this may be an edge or a header", "header")

    graph = None
    if len(text) > _PEEK:
        graph = _numbered(text, table, has_header)
        if graph is None:
            table = parse_table(text, file.name)
    if graph is None:
        graph = _named(table, has_header)

    if hints.header is None and not has_header:
        answer = is_size_line(table.rows[0], graph)
        table.settle(answer, "this may be an edge or the graph's size", "header")
    return graph


def edges_in(table: Table, hints: Hints) -> GraphRecord:
    return _named(table, bool(hints.header))


def _first_lines(text: str) -> str:
    end = text.find("\n", _PEEK)
    return text if end < 0 else text[: end + 1]


def _numbered(text: str, start: Table, has_header: bool) -> GraphRecord | None:
    """The graph, if every line is two integers. numpy reads those ten times faster."""
    if len(start.rows) < 2 or len(start.rows[0]) != 2:
        return None
    first_line = start.lines[1] if has_header else start.lines[0]
    lines = io.StringIO(text)
    try:
        ends = np.loadtxt(
            lines, np.int64, delimiter=start.separator, skiprows=first_line - 1, ndmin=2
        )
    except (ValueError, OverflowError):
        return None
    return GraphRecord(ends) if ends.shape[1] == 2 else None


def _named(table: Table, has_header: bool) -> GraphRecord:
    """The graph of any table, with its vertices in the order in which they appear."""
    if 3 in map(len, table.rows):
        table.rows = [row[::2] if is_edge_with_arrow(row) is YES else row for row in table.rows]
    table.require_rectangle(_FORM)
    first = table.pop_header() if has_header else table.rows[0]
    if not table.rows:
        raise InputError(f"{table.name} has no edges")
    skipped = 1 if columns.edges_have_index(first) is YES else 0
    headed_ends = columns.find_headed_ends(first) if has_header else None
    tail, head = headed_ends or _leading_ends(table, skipped)

    index: dict[Hashable, int] = {}

    @cache
    def vertex(cell: str) -> int:
        return index.setdefault(_vertex_name(cell), len(index))

    pairs = table.parse(lambda row: (vertex(row[tail]), vertex(row[head])))
    return GraphRecord(np.array(pairs), list(index), weighted=len(first) > skipped + 2)


def _leading_ends(table: Table, skipped: int) -> list[int]:
    """The first two columns after those skipped, unless the table looks like something else."""
    cells = [set(column) for column in zip(*table.rows, strict=True)]
    if columns.start_with_ends(cells[skipped:], len(table.rows)) is not YES:
        raise table.error(0, f"{_FORM}; or else head two columns `source` and `target`")
    return [skipped, skipped + 1]


def _vertex_name(cell: str) -> int | str:
    if not cell:
        raise InputError("an edge lacks an end")
    if columns.is_part_of_a_name(cell) is YES:
        raise InputError(f"{cell!r} is not a whole name; {_FORM}, and names may be quoted")
    number = columns.find_vertex_number(cell)
    return cell if number is None else number
