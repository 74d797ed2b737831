"""Matrix Market, as an adjacency matrix. SciPy reads it."""

import io

import numpy as np

from oig.io.format import File, Format, Hints
from oig.io.libraries import library_reading
from oig.io.output import write_runs
from oig.io.records import GraphRecord
from oig.io.text import Source
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require, require_memory

_NAME = "Matrix Market"
_BANNER = "%%MatrixMarket matrix coordinate pattern symmetric"
_BYTES_PER_ENTRY = 64  # with SciPy's copies


def read_graph(file: File, hints: Hints) -> GraphRecord:
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    with library_reading(file, _NAME):
        content = file.text.encode()
        rows, columns, entries, _, field, symmetry = mminfo(io.BytesIO(content))
        require(max(rows, columns), MAX_INDEX, f"vertices in the header of {file.name}")
        memory = _BYTES_PER_ENTRY * (rows + entries)
        require_memory(memory, f"the matrix that {file.name} promises")
        if rows != columns or not rows:
            raise InputError(f"{file.name} is {rows} by {columns}; an adjacency matrix is square")
        matrix = coo_array(mmread(io.BytesIO(content)))

    is_edge = matrix.data != 0
    if symmetry != "general":  # SciPy has filled in the other triangle
        is_edge &= matrix.row >= matrix.col
    weighted = field != "pattern" and bool((matrix.data[is_edge] != 1).any())
    return GraphRecord(np.column_stack(matrix.coords)[is_edge], range(1, rows + 1), weighted)


def write_graph(graph: Hypergraph, path: Source) -> None:
    heading = f"{_BANNER}\n{graph.vertices} {graph.vertices} {graph.edges}"
    # In a one-inclusion graph the second end is the larger, so this is the lower triangle.
    entries = graph.members.reshape(-1, 2)[:, ::-1]
    write_runs(path, heading, entries.ravel() + 1, graph.option_starts)


FORMAT = Format(_NAME, (".mtx",), read_graph=read_graph, write_graph=write_graph)
