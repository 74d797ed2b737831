"""Graphs from Python that are more than an array of pairs: matrices, named or weighted edges."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oig.arguments import is_frame, plain
from oig.io import amounts
from oig.io.format import Hints
from oig.io.graphs import two_sided
from oig.io.libraries import from_networkx
from oig.io.records import GraphRecord
from oig.io.rules import edges as rules
from oig.io.table import Table
from oig.io.tables.edges import weight_column
from oig.io.weights import USUAL, Wanted, is_usual, no_weights, require_usual, wanted_by
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

Column = Sequence[Any] | NDArray[Any]

_NOT_TRIPLES = "expected a graph, or its edges as rows of two ends and a weight"
_NOT_PAIRS = "expected a graph, or its edges as pairs of integers or of names"
_AS_MATRIX = "give an adjacency matrix as scipy.sparse.csr_array(matrix)"


def record_of(graph: Any, weight: object) -> GraphRecord:
    """A networkx graph, a sparse matrix or pairs; with a `weight`, a DataFrame or rows of three."""
    wanted = wanted_by(weight)
    if hasattr(graph, "tocoo"):
        return _of_sparse(graph, wanted)
    is_networkx = hasattr(graph, "adj") and not is_frame(graph)
    if wanted is None:
        return from_networkx(graph) if is_networkx else _of_pairs(graph)
    if is_networkx:
        attributes = [found for _, _, found in graph.edges(data=True)]
        return _with_weights(from_networkx(graph), _looked_up(attributes, wanted))
    if is_frame(graph):
        return _of_frame(graph, wanted)
    if isinstance(graph, np.ndarray) and graph.dtype.kind in "iuf":
        require_usual("an array", wanted)
        return of_triples(graph)
    return _of_rows(graph, wanted)


def of_triples(rows: NDArray[Any]) -> GraphRecord:
    """From an (m, 3) array of numbers."""
    if np.ma.is_masked(rows):
        raise InputError("the array has masked entries; fill them, or drop those edges")
    rows = np.asarray(rows)
    if rows.ndim != 2 or rows.shape[1] != 3 or rows.dtype.kind not in "iuf":
        raise InputError(f"{_NOT_TRIPLES}; {_AS_MATRIX}")
    if len(rows) == 3 and not rows.diagonal().any():
        raise InputError(f"this may be three edges or a matrix; list the edges, or {_AS_MATRIX}")
    ends = rows[:, :2]
    if ends.dtype.kind == "f":
        exact_up_to = 2.0 ** min(np.finfo(ends.dtype).nmant + 1, 63)
        if not ((np.abs(ends) < exact_up_to) & (ends == np.floor(ends))).all():
            cause = "an array's first two columns must be whole numbers that its floats hold"
            raise InputError(f"{cause}; {_AS_MATRIX}")
        ends = ends.astype(np.int64)
    return _with_weights(GraphRecord(ends, is_array=True), rows[:, 2])


def _of_sparse(matrix: Any, wanted: Wanted) -> GraphRecord:
    """The nonzero entries of a SciPy matrix. One that is not square joins rows to columns."""
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError("an adjacency matrix has rows and columns")
    rows, columns = matrix.shape
    require(rows if rows == columns else rows + columns, MAX_INDEX, "vertices")
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    record = GraphRecord(np.column_stack([entries.row, entries.col]), range(rows))
    if rows != columns:
        record = two_sided(record, ("row", "column"), (range(rows), range(columns)))
    if wanted is not None:
        require_usual("a matrix", wanted)
        record = _with_weights(record, entries.data)
    return _without_mirror_images(record, entries.data) if rows == columns else record


def _without_mirror_images(record: GraphRecord, values: NDArray[Any]) -> GraphRecord:
    """The entries (i, j) and (j, i) are one edge."""
    lesser, greater = np.sort(record.ends, axis=1).astype(np.uint64).T
    keys = lesser << np.uint64(32) | greater
    _, firsts, edge_of = np.unique(keys, return_index=True, return_inverse=True)
    if record.weights is None:
        return record._replace(ends=record.ends[firsts])
    differs = values != values[firsts][edge_of]
    if differs.any():
        i, j = record.ends[differs.argmax()]
        cure = "give A + A.T to add them, or A.maximum(A.T)"
        raise InputError(f"the matrix has different weights at ({i}, {j}) and ({j}, {i}); {cure}")
    return record._replace(ends=record.ends[firsts], weights=record.weights.at(firsts))


def _of_frame(frame: Any, wanted: Wanted) -> GraphRecord:
    keys = list(frame.columns)
    heading = list(map(str, keys))
    if len(set(heading)) < len(heading):
        raise InputError("two columns of the DataFrame have one name")
    if keys == [0, 1, 2] and is_usual(wanted):  # pandas' own numbers name nothing
        wanted = "2"
    table = Table("the DataFrame", [heading], [1], unit="row")
    weights = weight_column(table, heading, Hints(weight=wanted))
    ends = rules.find_headed_ends(heading) or rules.find_possible_ends(heading, heading)
    ends = [j for j in ends if j != weights]
    if len(ends) != 2:
        raise InputError("name the DataFrame's columns of ends 'source' and 'target'")
    tails, heads, values = (frame[keys[j]].to_numpy() for j in (*ends, weights))
    return _with_weights(_of_ends(tails, heads), values)


def _columns(rows: object, width: int, expected: str) -> list[list[Any]]:
    """Of rows that all have that many entries."""
    if not isinstance(rows, Iterable) or isinstance(rows, Mapping):
        raise InputError(expected)
    listed = list(rows)
    for place, row in enumerate(listed, 1):
        is_row = isinstance(row, tuple | list) or getattr(row, "ndim", None) == 1
        if not is_row or len(row) != width:
            raise InputError(f"{expected}, and row {place} is not one")
    return [[row[j] for row in listed] for j in range(width)]


def _of_pairs(rows: object) -> GraphRecord:
    """Floats or flags alone name no vertices: they may as well be a matrix, or points."""
    record = _of_ends(*_columns(rows, 2, _NOT_PAIRS))
    if record.names and all(isinstance(name, Number) for name in record.names):
        raise InputError(_NOT_PAIRS)
    return record


def _of_rows(rows: object, wanted: Wanted) -> GraphRecord:
    """The third entry of a row may hold attributes, as in networkx's `edges(data=True)`."""
    tails, heads, values = _columns(rows, 3, _NOT_TRIPLES)
    if all(isinstance(value, Mapping) for value in values):
        values = _looked_up(values, wanted)
    else:
        require_usual("a list of triples", wanted)
    return _with_weights(_of_ends(tails, heads), values)


def _looked_up(attributes: Sequence[Mapping[Hashable, object]], wanted: Wanted) -> list[object]:
    """An edge without the attribute has 1. An unusual name that no edge has is taken for a slip."""
    key = USUAL if is_usual(wanted) else wanted
    if key != USUAL and attributes and not any(key in found for found in attributes):
        raise no_weights("the graph", wanted)
    return [found.get(key, 1) for found in attributes]


def _of_ends(tails: Column, heads: Column) -> GraphRecord:
    """Integers number the vertices, as in an array of pairs. Other names come in their order."""
    if isinstance(tails, np.ndarray) and isinstance(heads, np.ndarray):
        pairs = np.column_stack([tails, heads]) if tails.dtype == heads.dtype else None
        if pairs is not None and pairs.dtype.kind in "iu":
            return GraphRecord(pairs, is_array=True)
        tails, heads = tails.tolist(), heads.tolist()
    index: dict[Hashable, int] = {}
    listed = chain.from_iterable(zip(tails, heads, strict=True))
    try:
        numbers = [index.setdefault(name, len(index)) for name in listed]
    except TypeError:
        raise InputError("a vertex is a number, a string or a tuple, not a list") from None
    ends: Integers = np.array(numbers, np.int64).reshape(-1, 2)
    names = list(map(plain, index))
    for vertex, name in enumerate(names):
        if name is None or (name == name) is not True:  # NaN, and pandas' NA
            raise InputError(f"row {numbers.index(vertex) // 2 + 1}: an edge lacks an end")
    if all(type(name) is int and name.bit_length() < 64 for name in names):
        return GraphRecord(np.array(names, np.int64)[ends], is_array=True)
    return GraphRecord(ends, names)


def _with_weights(record: GraphRecord, values: Column) -> GraphRecord:
    def blame(edge: int, cause: str) -> InputError:
        ends = record.ends[edge].tolist()
        u, v = ends if record.names is None else (record.names[end] for end in ends)
        return InputError(f"the edge ({u!r}, {v!r}): {cause}")

    return record._replace(weights=amounts.of_values(values, blame))
