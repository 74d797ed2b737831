"""numpy's own format: a class as its table, or a graph as its (m, 2) array of edges."""

import io
import math

import numpy as np
from numpy.lib.format import read_array_header_1_0, read_array_header_2_0, read_magic
from numpy.typing import NDArray

from oig.arguments import plain
from oig.io.format import File, Format, Hints
from oig.io.grid import Grid
from oig.io.libraries import library_reading
from oig.io.objects import of_triples
from oig.io.output import writing
from oig.io.records import ClassRecord, GraphRecord, require_pairs
from oig.io.table import Table
from oig.io.tables.classes import class_as_given
from oig.io.text import Source
from oig.io.weights import require_usual
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError, inapplicable, refuse_given
from oig_solvers.support.limits import require_memory

_GROWTH = 2  # unpacking holds the content twice
_BYTES_PER_ENTRY = 24  # with the copies that building a class or a graph takes


def read_class(file: File, hints: Hints) -> ClassRecord:
    if hints.header or hints.row_names:
        raise inapplicable("header" if hints.header else "row_names", "an array holds no names")
    if hints.columns is not None or hints.merge_similar is not None:
        return class_as_given(Grid.of_values(file.name, plain(_array(file))), None, hints)
    return ClassRecord(_array(file), labels=hints.labels)


def read_graph(file: File, hints: Hints) -> GraphRecord:
    reason = "an array of edges holds two numbers a row, and no names"
    refuse_given(reason, header=hints.header, ends=hints.columns, merge_similar=hints.merge_similar)
    if hints.weight is not None:
        require_usual("an array", hints.weight)
        return of_triples(_array(file))._replace(weighted=True, notes=["weights in column 3"])
    ends: Integers = np.asarray(_array(file))
    require_pairs(ends)
    return GraphRecord(ends, is_array=True)


def read_table(file: File) -> Table:
    array = _array(file)
    if array.ndim > 2 or not array.size:
        raise InputError(f"{file.name} does not hold one table")
    table = Table.of(file.name, array.reshape(len(array), -1))
    table.has_header = False
    table.has_row_names = False
    return table


def _array(file: File) -> NDArray[np.generic]:
    """A view of the content. `np.load` would first allocate whatever the header promises."""
    content = file.read_bytes(_GROWTH)
    stream = io.BytesIO(content)
    with library_reading(file, "a plain numpy array"):
        is_first_version = read_magic(stream) == (1, 0)
        read_header = read_array_header_1_0 if is_first_version else read_array_header_2_0
        shape, is_by_column, dtype = read_header(stream)
        if dtype.hasobject:
            raise InputError(f"{file.name} holds pickled objects, which could run code")
        entries = np.frombuffer(content, dtype, offset=stream.tell())
        if not shape or len(entries) != math.prod(shape):
            raise InputError(f"{file.name} does not hold one whole table")
        require_memory(_BYTES_PER_ENTRY * max(len(entries), *shape), f"reading {file.name}")
        return entries.reshape(shape, order="F" if is_by_column else "C")


def write_graph(graph: Hypergraph, path: Source) -> None:
    with writing(path, "wb") as file:
        np.save(file, graph.members.reshape(-1, 2).astype(np.int64))


FORMAT = Format(
    "numpy",
    (".npy",),
    "\x93NUMPY",
    read_table=read_table,
    read_class=read_class,
    read_graph=read_graph,
    write_graph=write_graph,
)
