"""Reading another program's orientation, whose names are not yet matched with a graph's."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from oig.exact import as_number
from oig.io.format import File, Format, Hints
from oig.io.records import MEMBER_COLUMNS, ORIENTATION_FORMAT, ORIENTATION_VERSION, GraphRecord
from oig.io.registry import format_of
from oig.io.rules import edges as rules
from oig.io.rules.cells import is_numeral
from oig.io.table import Table
from oig.io.tables.edges import read_edge_list
from oig.io.tables.parsing import parse_table
from oig.io.text import Source, parse_json, require_format
from oig_solvers.model.evidence import Edge, spelt
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError

_CHANCE = re.compile(r"p|prob(ability)?|chance|fraction|share", re.IGNORECASE)
_FORM = "an orientation has a tail and a head a line, and perhaps the chance of that direction"
_ROWS = "expected a list of rows [tail, head] or [tail, head, chance]"
_NO_ATTRIBUTES = "{}"  # as networkx ends a line
_ROUNDED_DIGITS = 4  # after the point, from which on a decimal may stand for another fraction
_LONG = 1 << 15  # bytes, from which on a plain list of numbered arcs is left to numpy
_DIRECTED = "directions ignored"  # a graph reader's note that the file had some
_ALWAYS_DIRECTED = "adjacency list"


class Rows(NamedTuple):
    """Tails and heads; or for a hypergraph, edges and members."""

    cells: Integers  # (rows, 2), indices into `texts`
    texts: list[str]
    chances: list[Fraction] | None
    notes: list[str]  # what reading skipped or assumed, for people


class Expected(NamedTuple):
    """What the graph tells of its orientation, which settles whether that has a header."""

    is_name: Callable[[str], bool]
    rows: int


_NO_ROWS = Rows(np.zeros((0, 2), np.int64), [], None, [])


def rows_in_file(source: Source, expected: Expected) -> Rows:
    """Of a table in any format, of a directed graph, or of what `write_orientation` wrote."""
    file = File(source)
    form = format_of(file)
    if not file.start.strip():  # a graph with no edges has this orientation
        return _NO_ROWS
    if form.name == "JSON":
        return rows_in(_table_in_json(file), expected)
    if form.read_table is None:
        return _rows_of_digraph(file, form)
    if form.is_generic and (rows := _numbered_rows(file, expected)):
        return rows
    return rows_in(form.read_table(file), expected)


def _rows_of_digraph(file: File, form: Format) -> Rows:
    record = form.read_graph and form.read_graph(file, Hints())
    is_directed = record and (_DIRECTED in record.notes or form.name == _ALWAYS_DIRECTED)
    if record is None or not is_directed or record.sizes is not None:
        raise InputError(f"{file.name} is {form.name} with no directions, but {_FORM}")
    return _rows_of(record, [note for note in record.notes if note != _DIRECTED])


def _numbered_rows(file: File, expected: Expected) -> Rows | None:
    """By the quick reader of edge lists, if a long file starts with two numbers a row."""
    end = file.start.find("\n", _LONG)
    if end < 0 or not file.start.isascii():
        return None
    start = parse_table(file.start[:end], file.name, may_be_empty=True)
    if len(start.rows) < 2 or len(start.rows[-1]) != 2 or not "".join(start.rows[-1]).isdigit():
        return None
    heading, notes = _pop_heading(start, expected)
    ends = [str(j + 1) for j in _places(start, heading)]
    if heading and not {*ends}.isdisjoint(heading):  # a heading would be taken for a number
        return None
    hints = Hints(header=heading is not None, columns=ends, merge_similar=False)
    return _rows_of(read_edge_list(file, hints), notes)


def _rows_of(record: GraphRecord, notes: list[str]) -> Rows:
    if record.names is not None:
        return Rows(record.ends, list(map(str, record.names)), None, notes)
    numbers, cells = np.unique(record.ends, return_inverse=True)
    return Rows(cells.reshape(-1, 2), list(map(str, numbers.tolist())), None, notes)


def _table_in_json(file: File) -> Table:
    document = parse_json(file.text, file.name)
    if isinstance(document, dict):
        if "certificate" in str(document.get("format")):
            raise InputError(f"{file.name} is a certificate, which oig check takes")
        if "format" in document:
            require_format(document, ORIENTATION_FORMAT, ORIENTATION_VERSION, file.name)
        document = document.get("orientation")
    return table_of_rows(file.name, document)


def table_of_rows(name: str, rows: object) -> Table:
    """From JSON or from Python. Rows that are mappings have their keys as a header."""
    if not isinstance(rows, Iterable) or isinstance(rows, dict):  # whose values would be lost
        raise InputError(f"{name}: {_ROWS}")
    listed: list[Any] = list(rows)
    if listed and isinstance(listed[0], Edge):  # a tuple, but not of a tail and a head
        raise InputError(f"{name}: {_ROWS}; write_orientation gives those for one of oig's own")
    if listed and all(isinstance(row, dict) for row in listed):
        heading = list(listed[0])
        table = Table.of(name, [heading, *([row.get(key) for key in heading] for row in listed)])
        table.has_header = True
        return table
    if not all(isinstance(row, Iterable) and not isinstance(row, str) for row in listed):
        raise InputError(f"{name}: {_ROWS}")
    table = Table.of(name, (map(_as_name, row) for row in listed))
    table.has_header = False
    return table


def _as_name(cell: object) -> object:
    """A name that is a tuple, which JSON turns into a list, as `spelt` has it."""
    return spelt(_as_tuple(cell)) if isinstance(cell, list | tuple) else cell


def _as_tuple(cell: Any) -> Hashable:
    return tuple(map(_as_tuple, cell)) if isinstance(cell, list | tuple) else cell


def rows_in(table: Table, expected: Expected) -> Rows:
    """The columns that matter."""
    if not table.rows:
        return _NO_ROWS
    heading, notes = _pop_heading(table, expected)
    if not table.rows:
        return _NO_ROWS

    first, second, *others = _places(table, heading)
    chance = _chance_column(table, heading, others)
    notes += [f"column {heading[j]!r} ignored" for j in others if heading and j != chance]
    if chance is not None and heading is None:
        notes.append(f"column {chance + 1} read as the chances")
    chances = None if chance is None else _chances(table, chance, notes)
    index: dict[str, int] = {}
    cells = [index.setdefault(row[j], len(index)) for row in table.rows for j in (first, second)]
    return Rows(np.reshape(cells, (-1, 2)), list(index), chances, notes)


def _pop_heading(table: Table, expected: Expected) -> tuple[list[str] | None, list[str]]:
    """The header, if there is one, and the notes so far."""
    table.require_rectangle(_FORM)
    if not _has_header(table, expected):
        return None, list(table.notes)
    heading = table.pop_header()
    guessed = [f"header {','.join(heading)!r} skipped"] if table.has_header is None else []
    return heading, [*table.notes, *guessed]


def _has_header(table: Table, expected: Expected) -> bool:
    if table.has_header is not None:
        return table.has_header
    top = table.rows[0]
    if not top[0] or top in (["0", "1", "2"], list(MEMBER_COLUMNS)):  # the first two are pandas'
        return True
    if rules.find_headed_ends(top) and len(table.rows) > expected.rows:  # even if they are names
        return True
    return not any(expected.is_name(cell) or is_numeral(cell) for cell in top)


def _places(table: Table, heading: Sequence[str] | None) -> list[int]:
    """Of the tail, of the head, and of the other columns."""
    top = table.rows[0]
    ends = (heading and rules.find_headed_ends(heading)) or rules.find_possible_ends(heading, top)
    if len(ends) < 2:
        raise table.error(0, _FORM)
    others = range(len(top)) if heading else ends
    return [*ends[:2], *(j for j in others if j not in ends[:2] and top[j] != _NO_ATTRIBUTES)]


def _chance_column(table: Table, heading: Sequence[str] | None, others: list[int]) -> int | None:
    if heading is not None:
        others = [j for j in others if _CHANCE.fullmatch(heading[j]) or heading[j].isdigit()]
    if len(others) > 1:
        raise table.error(0, f"{_FORM}; to have other columns, give it a header")
    return others[0] if others else None


def _chances(table: Table, column: int, notes: list[str]) -> list[Fraction]:
    """The exact value of each cell. What may have been rounded is added to `notes`."""
    values: dict[str, Fraction] = {}
    for r, row in enumerate(table.rows):
        cell = row[column]
        if cell not in values:
            value = as_number(cell)
            if value is None or not 0 <= value <= 1:
                cure = "under a header such as tail,head,weight another column is ignored"
                raise table.error(r, f"{cell!r} is no chance from 0 to 1; {cure}")
            values[cell] = value
    if any(len(cell.partition(".")[2].rstrip("0")) >= _ROUNDED_DIGITS for cell in values):
        notes.append("decimals taken as exact, so rounding counts towards the gap")
    return [values[row[column]] for row in table.rows]
