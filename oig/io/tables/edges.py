"""A table as a graph: an edge a row. Names are text, so `007` and `7` are two vertices."""

import io
import re
import warnings
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from oig.io import amounts
from oig.io.format import File, Hints
from oig.io.records import Amounts, GraphRecord
from oig.io.rules import AMBIGUOUS, YES
from oig.io.rules import edges as rules
from oig.io.rules.cells import is_numeral
from oig.io.table import Table
from oig.io.tables.parsing import parse_table
from oig.io.text import decode
from oig.io.weights import USUAL, is_usual, no_weights, of_attribute
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError, option

_ATTRIBUTES = re.compile(r"(?<=\S)[ \t]+\{.*\}[ \t\r]*$", re.MULTILINE)  # as networkx writes them
_VALUE = r"(?P<value>[\w.]+\([^()]*\)|[^,}]*)"  # of an attribute
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")  # spelt as Python would, and within 64 bits
_HASH_IN_NAME = re.compile(rb"#(?! )|\S#")  # numpy would take it for a comment
_MINUS_ZERO = re.compile(rb"(?<!\w)-0(?!\.)")  # but not in 1e-05 or -0.5
_FORM = "an edge list has two names a line, and perhaps other columns"
_PEEK = 1 << 14  # bytes that show a file's form
_CHUNK = 1 << 18  # bytes that fit in a cache
_WEIGHT_BYTES = 32  # that numpy keeps of a weight; a file with a longer one is read as text
_COLUMNS_NAMED = 4  # in a note


class _Cells(NamedTuple):
    """The body of a table, with a number for each cell that is equal where the cells are."""

    columns: Sequence[Integers | None]  # None for one that was not read
    texts: list[str] | None  # by number; if None, each cell is its number


class _Weights(NamedTuple):
    column: int
    amounts: Amounts


def read_edge_list(file: File, hints: Hints) -> GraphRecord:
    """A long list of numbered edges is judged by its first lines, and then read by numpy."""
    content = file.read_bytes()
    peeked = content.find(b"\n", _PEEK)
    if peeked >= 0 and b"{" not in content:
        graph = _numbered(file, peeked, hints)
        if graph is not None:
            return graph

    text = file.text
    if hints.weight is not None and "{" in text and _ATTRIBUTES.search(text):
        return _weighted_by_attribute(file, hints)
    has_attributes = False
    if "{" in text:
        has_attributes = any(found.strip() != "{}" for found in _ATTRIBUTES.findall(text))
        text = _ATTRIBUTES.sub("", text)
    graph = edges_in(parse_table(text, file.name), hints)
    if has_attributes:
        return graph._replace(weighted=True, notes=[*graph.notes, "attributes ignored"])
    return graph


def _weighted_by_attribute(file: File, hints: Hints) -> GraphRecord:
    """Lines such as `a b {'weight': 3}`. The attributes are searched, and never evaluated."""
    key = USUAL if is_usual(hints.weight) else str(hints.weight)
    entry = re.compile(rf"""[{{,]\s*(['"]){re.escape(key)}\1:\s*{_VALUE}""")
    table = parse_table(_ATTRIBUTES.sub("", file.text), file.name)
    graph = edges_in(table, hints._replace(weight=None))
    lines = io.StringIO(file.text, newline=None).readlines()
    entries = (entry.search(lines[line - 1]) for line in table.lines)
    values = [found and _attribute_as_number(found["value"]) for found in entries]
    weights, note = of_attribute(file.name, key, values, table.error)
    return graph._replace(weights=weights, weighted=True, notes=[*graph.notes, note])


def _attribute_as_number(value: str) -> str:
    """Less the dress of `np.float64(0.5)`, `Decimal('0.5')` or `Fraction(1, 2)`."""
    inner = value.removesuffix(")").rpartition("(")[2].strip("'\" ")
    return inner.replace(", ", "/") if value.startswith("Fraction(") else inner


def edges_in(table: Table, hints: Hints) -> GraphRecord:
    """The graph of any table, with its vertices in order of appearance. It uses `table` up."""
    heading = _pop_heading(table, hints)
    weights = None
    if hints.weight is not None:
        j = weight_column(table, heading, hints)
        weights = _Weights(j, amounts.of_values([row[j] for row in table.rows], table.error))
    number_of: dict[str, int] = {}
    texts = chain.from_iterable(table.rows)
    numbers = [number_of.setdefault(text, len(number_of)) for text in texts]
    columns = np.reshape(numbers, (len(table.rows), -1)).T
    graph = _graph(table, heading, _Cells(list(columns), list(number_of)), weights, hints)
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
    kinds = ["i8" if whole else "S1" for whole in is_integer]
    place = None if hints.weight is None else weight_column(start, heading, hints)
    searched = content
    if place is not None:
        is_integer[place] = False
        kinds[place] = f"S{_WEIGHT_BYTES}"
        searched = content.replace(b"e+", b"e0").replace(b"E+", b"E0")  # which are in no integer
    if sum(is_integer) < 2 or not _spells_integers_plainly(searched, body):
        return None

    fields = np.dtype([("", kind) for kind in kinds])
    lines = io.BytesIO(content)
    lines.seek(body)
    try:
        with warnings.catch_warnings(action="error"):  # older numpy warns, and takes 7.5 for 7
            rows = np.loadtxt(
                io.TextIOWrapper(lines, "ascii"), fields, "#", start.separator, ndmin=1
            )
    except ValueError, OverflowError, Warning:
        return None
    columns = [rows[f"f{j}"] if whole else None for j, whole in enumerate(is_integer)]
    weights = None
    if place is not None:
        words = np.strings.strip(rows[f"f{place}"])
        if np.strings.str_len(rows[f"f{place}"]).max() == _WEIGHT_BYTES:
            return None
        try:
            weights = _Weights(place, amounts.of_padded(words, lambda _, cause: InputError(cause)))
        except InputError:  # only the text has the line's number, and may have quotes
            return None
    return _graph(start, heading, _Cells(columns, None), weights, hints)


def weight_column(table: Table, heading: list[str] | None, hints: Hints) -> int:
    """The one that is named; else the one headed `weight`; else the only one beside the ends."""
    if not is_usual(hints.weight):
        return table.find_columns([str(hints.weight)], heading)[0]
    headed = rules.find_headed_weights(heading) if heading else None
    if headed is not None:
        return headed
    possible = rules.find_possible_ends(heading, table.rows[0])
    ends = _given_ends(table, heading, hints) or possible[:2]
    others = [j for j in possible if j not in ends]
    if not others:
        raise no_weights(table.name)
    if len(others) > 1 or (heading and hints.weight == USUAL):
        cure = f"give its heading or its number with {option('weight')}"
        raise InputError(f"{table.name}: it is not plain which column holds the weights; {cure}")
    return others[0]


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
    named = list(hints.columns or ())
    if hints.weight is not None and not is_usual(hints.weight):
        named.append(str(hints.weight))
    has_header = table.said_of_header(hints.header, named)
    if has_header is None:
        answer = rules.edges_have_header(table.rows, table.has_separator)
        has_header = table.settle(answer, "this may be an edge or a header", "header")
    if not has_header:
        return None
    if len(table.rows) == 1:
        raise InputError(f"{table.name} has no edges")
    return table.pop_header()


def _graph(
    table: Table, heading: list[str] | None, cells: _Cells, weights: _Weights | None, hints: Hints
) -> GraphRecord | None:
    """None if it takes a column that was not read."""
    places = _given_ends(table, heading, hints) or _end_columns(table, heading, cells, weights)
    if weights is not None and weights.column in places:
        raise InputError(f"{table.name}: one column cannot hold both ends and weights")
    columns = [column for j in places if (column := cells.columns[j]) is not None]
    if len(columns) < 2:
        return None
    graph = GraphRecord(np.column_stack(columns))
    if cells.texts is not None:
        graph = _named(table, graph.ends, cells.texts, hints)
    if heading is None and hints.header is None:
        _refuse_size_line(table, graph)

    titles = [repr(title) for title in heading] if heading else range(1, len(cells.columns) + 1)
    notes = [*table.notes, f"ends in columns {titles[places[0]]} and {titles[places[1]]}"]
    if weights is not None:
        graph = graph._replace(weights=weights.amounts)
        notes.append(f"weights in column {titles[weights.column]}")
        places.append(weights.column)
    ignored = [str(title) for j, title in enumerate(titles) if j not in places]
    if len(ignored) > _COLUMNS_NAMED:
        notes.append(f"{len(ignored)} other columns ignored")
    elif ignored:
        noun = "column" if len(ignored) == 1 else "columns"
        notes.append(f"{noun} {', '.join(ignored)} ignored")
    return graph._replace(weighted=len(titles) > 2, notes=[*notes, "directions ignored"])


def _given_ends(table: Table, heading: list[str] | None, hints: Hints) -> list[int] | None:
    """The places of the two ends, if the user or the header says."""
    if hints.columns is not None:
        if len(hints.columns) != 2:
            raise InputError(f"{option('ends')} takes two columns")
        return table.find_columns(hints.columns, heading)
    return rules.find_headed_ends(heading) if heading else None


def _end_columns(
    table: Table, heading: list[str] | None, cells: _Cells, weights: _Weights | None
) -> list[int]:
    """The places of the two ends; or none, if that turns on a column that was not read."""
    cure = f"name the two ends with {option('ends')}"
    is_matrix = rules.is_matrix if weights is None else rules.is_weighted_matrix
    if is_matrix(table.rows) is AMBIGUOUS:
        raise table.error(0, f"this looks like a matrix, but {_FORM}; list the edges, or {cure}")
    places = rules.find_possible_ends(heading, table.rows[0])
    if weights is not None and weights.column in places:
        places.remove(weights.column)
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
