"""Reading graph files. In a file, an edge listed twice is one edge."""

from dataclasses import replace

import numpy as np

from oig.arguments import door
from oig.graphs.plain import PlainGraph, graph_from
from oig.io.format import Hints
from oig.io.registry import read_graph_file
from oig.io.text import Source


@door
def read_graph(source: Source, header: bool | None = None) -> PlainGraph:
    """A graph from a file, for `orient`.

    An edge that is listed twice, in either direction, is one edge. Loops are dropped, and weights
    are ignored. The result says how much of that happened.

    Parameters
    ----------
    source : str or path
        METIS (`.graph`, `.metis`), Matrix Market (`.mtx`), graph6 (`.g6`), `.graphml`, or an
        (m, 2) array in `.npy`. Any other file, and `-` for standard input, is a list of edges: two
        names a line and perhaps a number, or a table with the columns `source` and `target`.
    header : bool, optional
        Whether a list of edges starts with a header. By default the file has to make it plain.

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
    return _without_repeats(graph_from(read_graph_file(source, Hints(header))))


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
