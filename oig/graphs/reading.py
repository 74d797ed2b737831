"""Reading graph files. In a file, an edge listed twice is one edge."""

from dataclasses import replace

import numpy as np

from oig.arguments import Columns, column_names, door
from oig.graphs.plain import PlainGraph, graph_from
from oig.io.format import Hints
from oig.io.registry import read_graph_file
from oig.io.text import Source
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
    are ignored. The result's `notes` say what was read, and how much of that happened.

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
    graph = graph_from(read_graph_file(source, hints))
    if graph.problem.starts is None:
        graph = _without_repeats(graph)
    notes = list(graph.notes)
    if graph.repeats:
        notes.append(f"{counted(graph.repeats, 'repeated edge')} merged")
    if graph.loops:
        notes.append(f"{counted(graph.loops, 'loop')} dropped")
    return replace(graph, notes=tuple(notes))


def _without_repeats(graph: PlainGraph) -> PlainGraph:
    """Keep the first of the edges between each two vertices."""
    pairs = graph.problem.members.reshape(-1, 2)
    lesser = np.minimum(pairs[:, 0], pairs[:, 1]).astype(np.int64)
    greater = np.maximum(pairs[:, 0], pairs[:, 1])
    keys = (lesser << 32) | greater
    ordered = np.sort(keys)  # far quicker than finding the first of each, and most files need none
    if (ordered[1:] != ordered[:-1]).all():
        return graph
    _, firsts = np.unique(keys, return_index=True)
    problem = replace(graph.problem, members=pairs[np.sort(firsts)].ravel())
    return replace(graph, problem=problem, repeats=len(keys) - len(firsts))
