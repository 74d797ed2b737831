"""numpy's own format: a class as its table, or a graph as its (m, 2) array of edges."""

import numpy as np
from numpy.typing import NDArray

from oig.io.format import File, Format, Hints
from oig.io.records import ClassRecord, GraphRecord, require_pairs
from oig.io.table import Table
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError, inapplicable
from oig_solvers.support.limits import require_memory

_BYTES_PER_ENTRY = 24  # with the copies that building a class or a graph takes


def read_class(file: File, hints: Hints) -> ClassRecord:
    if hints.header or hints.row_names:
        raise inapplicable("header" if hints.header else "row_names", "an array holds no names")
    return ClassRecord(_mapped(file), labels=hints.labels)


def read_graph(file: File, hints: Hints) -> GraphRecord:
    given = {"header": hints.header, "ends": hints.columns, "merge_similar": hints.merge_similar}
    for keyword, value in given.items():
        if value is not None:
            raise inapplicable(keyword, "an array of edges holds two numbers a row, and no names")
    ends: Integers = np.asarray(_mapped(file))
    require_pairs(ends)
    return GraphRecord(ends)


def read_table(file: File) -> Table:
    array = _mapped(file)
    if array.ndim > 2 or not array.size:
        raise InputError(f"{file.name} does not hold one table")
    table = Table.of(file.name, array.reshape(len(array), -1))
    table.has_header = False
    table.has_row_names = False
    return table


def _mapped(file: File) -> NDArray[np.generic]:
    """The array, still on disk. One of pickled objects is refused, since it could run code."""
    try:
        array = np.load(file.source, mmap_mode="r", allow_pickle=False)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"cannot read {file.name} as a plain numpy array: {error}") from None
    if not isinstance(array, np.ndarray) or not array.ndim:
        raise InputError(f"{file.name} does not hold one table")
    require_memory(_BYTES_PER_ENTRY * array.size, f"reading {file.name}")
    return array


FORMAT = Format(
    "numpy", (".npy",), read_table=read_table, read_class=read_class, read_graph=read_graph
)
