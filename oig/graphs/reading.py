"""Reading graph files. In a file, an edge listed twice is one edge."""

from dataclasses import replace

import numpy as np

from oig.arguments import Columns, column_names, door
from oig.graphs.plain import PlainGraph, graph_from
from oig.io.format import Hints
from oig.io.registry import read_graph_file
from oig.io.repeats import find_repeats
from oig.io.text import Source
from oig_solvers.support.arrays import Flags, offsets
from oig_solvers.support.text import counted


@door
def read_graph(
    source: Source,
    header: bool | None = None,
    *,
    format: str | None = None,
    ends: Columns = None,
    merge_similar: bool | None = None,
) -> PlainGraph:
    """A graph from a file, for `orient`.

    An edge that is listed twice, in either direction, is one edge. Loops are dropped, and weights
    are ignored. The result's `notes` say what was read, and how much of that happened. A `.npy`
    file is the graph that its array is, so there parallel edges stay.

    Parameters
    ----------
    source : str or path
        A file, perhaps compressed, or `-` for standard input. It is read by its format's
        specification, or else as a table with an edge a row.
    header : bool, optional
        Whether a table starts with a header. By default the file has to make it plain.
    format : str, optional
        The file's format, by name or by one of its extensions, such as `"dimacs"` or `"mtx"`. By
        default its own extension or its first lines tell.
    ends : str, or pair of str or int, optional
        The two columns of a table that hold the ends, each a heading or a number from 1.
    merge_similar : bool, optional
        Whether a table's names that differ only in case, width or a final period are one vertex.

    Returns
    -------
    PlainGraph
        With the file's own names for its vertices.

    Raises
    ------
    InputError
        If the file is missing, malformed or ambiguous.
    LimitError
        If the graph would not fit in memory.

    Examples
    --------
    >>> import oig
    >>> from pathlib import Path
    >>> _ = Path("triangle.edges").write_text("a b\\nb c\\nc a\\nb a\\n")
    >>> oig.read_graph("triangle.edges")
    <PlainGraph: 3 vertices, 3 edges>
    """
    hints = Hints(format, header, columns=column_names(ends), merge_similar=merge_similar)
    record = read_graph_file(source, hints)
    graph = graph_from(record)
    notes = list(graph.notes)
    is_repeat = find_repeats(graph.problem)
    if is_repeat.any() and record.is_array:
        notes.append(f"{counted(int(is_repeat.sum()), 'parallel edge')} kept, as in an array")
    elif is_repeat.any():
        graph = _without(graph, is_repeat)
        notes.append(f"{counted(graph.repeats, 'repeated edge')} merged")
    if graph.loops:
        notes.append(f"{counted(graph.loops, 'loop')} dropped")
    return replace(graph, notes=tuple(notes))


def _without(graph: PlainGraph, is_repeat: Flags) -> PlainGraph:
    problem = graph.problem
    members = problem.members[np.repeat(~is_repeat, problem.sizes)]
    starts = None if problem.starts is None else offsets(problem.sizes[~is_repeat])
    merged = replace(problem, members=members, starts=starts)
    return replace(graph, problem=merged, repeats=problem.edges - merged.edges)
