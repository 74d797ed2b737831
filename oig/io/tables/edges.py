"""A table as a graph: an edge a row. Names are text, so `007` and `7` are two vertices."""

import io
import re
import warnings
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from oig.io.format import File, Hints
from oig.io.records import GraphRecord
from oig.io.rules import AMBIGUOUS, YES
from oig.io.rules import edges as rules
from oig.io.rules.cells import is_numeral
from oig.io.table import Table
from oig.io.tables.parsing import parse_table
from oig.io.text import decode
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError, option

_ATTRIBUTES = re.compile(r"(?<=\S)[ \t]+\{.*\}[ \t\r]*$", re.MULTILINE)  # as networkx writes them
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")  # spelt as Python would, and within 64 bits
_HASH_IN_NAME = re.compile(rb"#(?! )|\S#")  # numpy would take it for a comment
_MINUS_ZERO = re.compile(rb"(?<!\w)-0(?!\.)")  # but not in 1e-05 or -0.5
_FORM = "an edge list has two names a line, and perhaps other columns"
_PEEK = 1 << 14  # bytes that show a file's form
_CHUNK = 1 << 18  # bytes that fit in a cache
_COLUMNS_NAMED = 4  # in a note


class _Cells(NamedTuple):
    """The body of a table, with a number for each cell that is equal where the cells are."""

    columns: Sequence[Integers | None]  # None for one that was not read
    texts: list[str] | None  # by number; if None, each cell is its number


def read_edge_list(file: File, hints: Hints) -> GraphRecord:
    """A long list of numbered edges is judged by its first lines, and then read by numpy."""
    content = file.read_bytes()
    peeked = content.find(b"\n", _PEEK)
    if peeked >= 0 and b"{" not in content:
        graph = _numbered(file, peeked, hints)
        if graph is not None:
            return graph

    text = file.text
    has_attributes = False
    if "{" in text:
        has_attributes = any(found.strip() != "{}" for found in _ATTRIBUTES.findall(text))
        text = _ATTRIBUTES.sub("", text)
    graph = edges_in(parse_table(text, file.name), hints)
    if has_attributes:
        return graph._replace(weighted=True, notes=[*graph.notes, "attributes ignored"])
    return graph


def edges_in(table: Table, hints: Hints) -> GraphRecord:
    """The graph of any table, with its vertices in order of appearance. It uses `table` up."""
    heading = _pop_heading(table, hints)
    number_of: dict[str, int] = {}
    texts = chain.from_iterable(table.rows)
    numbers = [number_of.setdefault(text, len(number_of)) for text in texts]
    columns = np.reshape(numbers, (len(table.rows), -1)).T
    graph = _graph(table, heading, _Cells(list(columns), list(number_of)), hints)
    assert graph is not None, "every column was read"
    return graph


def _numbered(file: File, peeked: int, hints: Hints) -> GraphRecord | None:
    """The graph, if the ends are plain integers throughout. The first `peeked` bytes are judged."""
    content = file.read_bytes()
    start = parse_table(decode(content[:peeked], file.name), file.name, may_be_empty=True)
    if len(start.rows) < 2 or sum(map(is_numeral, start.rows[-1])) < 2:
        return None
    heading = _pop_heading(start, hints)
    is_integer = [
        all(map(_PLAIN_INTEGER.fullmatch, column)) for column in zip(*start.rows, strict=True)
    ]
    skipped = content[:peeked].splitlines(keepends=True)[: start.lines[0] - 1]
    body = sum(map(len, skipped))
    if sum(is_integer) < 2 or not _spells_integers_plainly(content, body):
        return None

    kinds = np.dtype([("", np.int64 if whole else "S1") for whole in is_integer])
    lines = io.BytesIO(content)
    lines.seek(body)
    try:
        with warnings.catch_warnings(action="error"):  # older numpy warns, and takes 7.5 for 7
            rows = np.loadtxt(
                io.TextIOWrapper(lines, "ascii"), kinds, "#", start.separator, ndmin=1
            )
    except ValueError, OverflowError, Warning:
        return None
    columns = [rows[f"f{j}"] if whole else None for j, whole in enumerate(is_integer)]
    return _graph(start, heading, _Cells(columns, None), hints)


def _spells_integers_plainly(content: bytes, start: int) -> bool:
    """Whether no number from there on is like `+7`, `-0` or `007`, which numpy would take for 7."""
    if content.find(b"+", start) >= 0:
        return False
    if content.find(b"#", start) >= 0 and _HASH_IN_NAME.search(content, start):
        return False
    if content.find(b"-", start) >= 0 and _MINUS_ZERO.search(content, start):
        return False
    text = np.frombuffer(content, np.uint8)
    for at in range(start, len(text), _CHUNK):
        chunk = text[max(at - 1, 0) : at + _CHUNK + 1]
        is_gap = chunk <= ord(",")  # as is all white space
        is_gap |= (chunk == ord(";")) | (chunk == ord("|"))
        opens_with_zero = is_gap[:-2] & (chunk[1:-1] == ord("0"))
        goes_on = (chunk[2:] >= ord("0")) & ~is_gap[2:]
        if (opens_with_zero & goes_on).any():
            return False
    return True


def _pop_heading(table: Table, hints: Hints) -> list[str] | None:
    """Take the header off, if there is one."""
    table.require_rectangle(_FORM)
    if len(table.rows[0]) < 2:
        raise table.error(0, _FORM)
    has_header = table.said_of_header(hints.header, hints.columns)
    if has_header is None:
        answer = rules.edges_have_header(table.rows, table.has_separator)
        has_header = table.settle(answer, "this may be an edge or a header", "header")
    if not has_header:
        return None
    if len(table.rows) == 1:
        raise InputError(f"{table.name} has no edges")
    return table.pop_header()


def _graph(
    table: Table, heading: list[str] | None, cells: _Cells, hints: Hints
) -> GraphRecord | None:
    """None if it takes a column that was not read."""
    places = _end_columns(table, heading, cells, hints)
    columns = [column for j in places if (column := cells.columns[j]) is not None]
    if len(columns) < 2:
        return None
    graph = GraphRecord(np.column_stack(columns))
    if cells.texts is not None:
        graph = _named(table, graph.ends, cells.texts, hints)
    if heading is None and hints.header is None:
        _refuse_size_line(table, graph)

    titles = [repr(title) for title in heading] if heading else range(1, len(cells.columns) + 1)
    ignored = [str(title) for j, title in enumerate(titles) if j not in places]
    notes = [*table.notes, f"ends in columns {titles[places[0]]} and {titles[places[1]]}"]
    if len(ignored) > _COLUMNS_NAMED:
        notes.append(f"{len(ignored)} other columns ignored")
    elif ignored:
        noun = "column" if len(ignored) == 1 else "columns"
        notes.append(f"{noun} {', '.join(ignored)} ignored")
    return graph._replace(weighted=bool(ignored), notes=[*notes, "directions ignored"])


def _end_columns(table: Table, heading: list[str] | None, cells: _Cells, hints: Hints) -> list[int]:
    """The places of the two ends; or none, if that turns on a column that was not read."""
    if hints.columns is not None:
        if len(hints.columns) != 2:
            raise InputError(f"{option('ends')} takes two columns")
        return table.find_columns(hints.columns, heading)
    headed = rules.find_headed_ends(heading) if heading else None
    if headed is not None:
        return headed

    cure = f"name the two ends with {option('ends')}"
    if rules.is_matrix(table.rows) is AMBIGUOUS:
        raise table.error(0, f"this looks like a matrix, but {_FORM}; list the edges, or {cure}")
    places = rules.find_possible_ends(heading, table.rows[0])
    has_number = len(places) < 3 or is_numeral(table.rows[0][places[2]])
    columns = [cells.columns[j] for j in places[:3]]
    if columns[2:] and columns[2] is None and has_number:  # fractions, which name no vertex here
        del columns[2]
    read = [column for column in columns if column is not None]
    if len(read) < len(columns):
        return []
    is_weighted = has_number and len(places) <= 3  # or bare
    if len(places) < 2 or rules.start_with_ends(read, is_weighted) is not YES:
        raise table.error(0, f"it is not plain which columns are the ends; {cure}")
    return places[:2]


def _named(table: Table, ends: Integers, texts: list[str], hints: Hints) -> GraphRecord:
    """Number the vertices in order of appearance. `ends` index into `texts`."""
    used, firsts = np.unique(ends, return_index=True)
    order = np.argsort(firsts)
    cells = [texts[number] for number in used[order].tolist()]
    doubted = []
    for cell, first in zip(cells, firsts[order].tolist(), strict=True):
        if not cell:
            raise table.error(first // 2, "an edge lacks an end")
        if rules.is_vertex(cell) is YES:
            continue
        if hints.columns is None:
            cure = f"mend the row, or vouch for the names with {option('ends')}"
            raise table.error(first // 2, f"{cell!r} may be missing, or not a whole name; {cure}")
        doubted.append(cell)
    if doubted:
        table.notes = [*table.notes, f"names such as {doubted[0]!r} taken for vertices"]

    merged = table.merge_similar(cells, hints.merge_similar)
    index: dict[str, int] = {}
    vertex_of = np.empty(len(texts), np.int64)
    vertex_of[used[order]] = [index.setdefault(merged.get(c, c), len(index)) for c in cells]
    names = [int(cell) if _PLAIN_INTEGER.fullmatch(cell) else cell for cell in index]
    return GraphRecord(vertex_of[ends], names)


def _refuse_size_line(table: Table, graph: GraphRecord) -> None:
    first = table.rows[0]
    other_edges = len(graph.ends) - 1
    if first[1] == str(other_edges):  # counting the vertices takes time
        vertices = len(np.unique(graph.ends))
        answer = rules.is_size_line(first, vertices, other_edges)
        table.settle(answer, "this may be an edge or the graph's size", "header")
