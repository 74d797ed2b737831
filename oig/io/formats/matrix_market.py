"""Matrix Market. A square matrix is an adjacency matrix, and any other joins rows to columns.

Each entry of a sparse matrix is an edge, even a zero. In a dense one, each nonzero entry is.
SciPy's reader is not used, since it fills a symmetric array that was cut off with zeros.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oig.io.format import File, Format, Hints
from oig.io.graphs import (
    BYTES_PER_NAME,
    graph_record,
    headless,
    numbered,
    require_vertices,
    two_sided,
)
from oig.io.lines import Lines
from oig.io.output import write_runs, write_triples
from oig.io.records import Amounts, GraphRecord
from oig.io.text import Source
from oig.io.weights import spelt
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import counted

_NAME = "Matrix Market"
_WRITTEN = "%%MatrixMarket matrix coordinate pattern symmetric"
_SIDES = ("row", "column")

# Network Repository writes one percent sign.
_OPENING = r"(?i)\s*+%%?MatrixMarket[ \t]+matrix[ \t]+"
_HEADING = re.compile(
    _OPENING + r"(coordinate|array)[ \t]+(pattern|real|double|(?:unsigned-)?integer|complex)"
    r"[ \t]+(general|symmetric|skew-symmetric|hermitian)\b"
)
# An edge list may keep the heading as a comment, and then no line of three sizes follows.
_BANNER = _OPENING + r"(?:array|coordinate[^\r\n]*+(?:\s*+%[^\r\n]*+)*+\s*+\d+[ \t]+\d+[ \t]+\d)"
_NUMBERS_PER_VALUE = {"pattern": 0, "complex": 2}  # one for any other field

_Values = NDArray[np.complex128]


class _Matrix(NamedTuple):
    rows: int
    columns: int
    symmetry: str
    numbers_per_value: int


def read_graph(file: File, hints: Hints) -> GraphRecord:
    heading = _HEADING.match(file.start)
    lines = Lines.of(file, comment=b"%")
    if heading is None or not len(lines):
        raise headless(file, _NAME, f"such as `{_WRITTEN}` and a line of sizes")
    layout, field, symmetry = (word.lower() for word in heading.groups())
    is_sparse = layout == "coordinate"
    if lines.widths[0] != (3 if is_sparse else 2):
        raise headless(file, _NAME, "whose line of sizes follows the comments")
    rows, columns, *entries = lines.row(0).integers().tolist()
    if min(rows, columns) == 0 or (rows != columns and symmetry != "general"):
        raise lines.error(0, f"a {symmetry} matrix of {rows} by {columns} is no graph")
    if rows == columns:
        require_vertices(file, rows)
    else:
        require_vertices(file, rows + columns, BYTES_PER_NAME)

    matrix = _Matrix(rows, columns, symmetry, _NUMBERS_PER_VALUE.get(field, 1))
    body = lines[1:]
    ends, values = _sparse(matrix, body, *entries) if is_sparse else _dense(matrix, body)
    has_other_columns = (body.widths > 2 + matrix.numbers_per_value).any()
    weights = None
    if hints.weight is not None and field != "pattern":
        if field == "complex" or symmetry == "skew-symmetric":
            raise InputError(f"{file.name} is {field} and {symmetry}, so it holds no weights")
        if is_sparse:
            weights = body.column(2).weights()
        else:
            weights = body.column(0).weights().at(body.column(0).decimals() != 0)
    return _record(matrix, ends, values, weights, bool(has_other_columns))


def _sparse(matrix: _Matrix, body: Lines, entries: int) -> tuple[Integers, _Values]:
    """The place and the value of each entry."""
    body.require_count(entries, "entries")
    width = 2 + matrix.numbers_per_value
    body.require(body.widths >= width, f"an entry of this matrix has {width} numbers")
    rows = body.column(0).indices(matrix.rows, "row")
    columns = body.column(1).indices(matrix.columns, "column")
    return np.column_stack([rows, columns]), _values(matrix, body, skipped=2)


def _dense(matrix: _Matrix, body: Lines) -> tuple[Integers, _Values]:
    """The place and the value of each nonzero entry. They are listed a column at a time."""
    columns = np.arange(matrix.columns)
    if matrix.symmetry == "general":
        body.require_count(matrix.rows * matrix.columns, "entries")
        tops = np.zeros_like(columns)
    else:
        below = 1 if matrix.symmetry == "skew-symmetric" else 0  # its diagonal is not listed
        side = matrix.rows - below
        body.require_count(side * (side + 1) // 2, "entries")
        tops = columns + below
    body.require(body.widths == matrix.numbers_per_value, "expected one entry a line")

    values = _values(matrix, body, skipped=0)
    nonzero = np.flatnonzero(values)
    stops = np.cumsum(matrix.rows - tops)
    column_of = np.searchsorted(stops, nonzero, side="right")
    row_of = matrix.rows - (stops[column_of] - nonzero)
    return np.column_stack([row_of, column_of]), values[nonzero]


def _values(matrix: _Matrix, body: Lines, skipped: int) -> _Values:
    """Each line's value, which in a pattern is 1."""
    values = np.ones(len(body), np.complex128)
    if matrix.numbers_per_value > 0:
        values.real = body.column(skipped).decimals()
    if matrix.numbers_per_value > 1:
        values.imag = body.column(skipped + 1).decimals()
    return values


def _record(
    matrix: _Matrix,
    ends: Integers,
    values: _Values,
    weights: Amounts | None,
    has_other_columns: bool,
) -> GraphRecord:
    is_square = matrix.rows == matrix.columns
    zeros = int((values == 0).sum()) if weights is None else 0
    record = graph_record(
        ends,
        numbered(matrix.rows),
        weighted=has_other_columns or bool((values != 1).any()),
        weights=weights,
        directed=is_square and matrix.symmetry == "general",
        notes=[f"{counted(zeros, 'stored zero')} counted among the edges"] if zeros else [],
    )
    if is_square:
        return record
    return two_sided(record, _SIDES, (numbered(matrix.rows), numbered(matrix.columns)))


def write_graph(graph: Hypergraph, path: Source) -> None:
    heading = f"{_WRITTEN}\n{graph.vertices} {graph.vertices} {graph.edges}"
    lower_triangle = np.sort(graph.members.reshape(-1, 2), axis=1)[:, ::-1]
    if graph.weights is None:
        write_runs(path, heading, lower_triangle.ravel() + 1, graph.option_starts)
        return
    field = "integer" if graph.unit.denominator == 1 else "real"
    weights = spelt(graph, _NAME, "decimal")
    write_triples(path, heading.replace("pattern", field), lower_triangle + 1, weights)


FORMAT = Format(
    _NAME, (".mtx",), _BANNER, read_graph=read_graph, write_graph=write_graph, writes_weights=True
)
