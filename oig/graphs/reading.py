"""Reading graph files. In a file, an edge listed twice is one edge."""

from dataclasses import replace

import numpy as np

from oig.arguments import Columns, column_names, door
from oig.graphs.plain import PlainGraph, graph_from, only_edges
from oig.io.format import Hints
from oig.io.records import Amounts
from oig.io.registry import read_graph_file
from oig.io.repeats import find_firsts, find_repeats
from oig.io.text import Source, name_of
from oig.io.weights import wanted_by
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.errors import InputError, option, refuse_given, unknown
from oig_solvers.support.text import brief, counted

_MERGERS = {"sum": np.add, "max": np.maximum}


@door
def read_graph(
    source: Source,
    header: bool | None = None,
    *,
    format: str | None = None,
    ends: Columns = None,
    merge_similar: bool | None = None,
    weight: str | int | bool | None = None,
    repeats: str | None = None,
) -> PlainGraph:
    """A graph from a file, for `orient`.

    An edge that is listed twice, in either direction, is one edge. Loops are dropped, and weights
    are ignored unless `weight` asks for them. The result's `notes` say what was read, and how much
    of that happened. A `.npy` file is the graph that its array is, so there parallel edges stay.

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
    weight : str, int or bool, optional
        The attribute that holds the weights, or a table's column by heading or by number from 1.
        True takes those that the file has, as does `"weight"` where they have no name. They are
        read exactly, and an edge of weight 0 is dropped.
    repeats : {"sum", "max"}, optional
        The weight of an edge that is listed more than once. By default its weights must be equal,
        and count once; they add up in a file that declares itself a multigraph.

    Returns
    -------
    PlainGraph
        With the file's own names for its vertices.

    Raises
    ------
    InputError
        If the file is missing, malformed or ambiguous, or lacks the weights that are asked for.
    LimitError
        If the graph would not fit in memory.

    Examples
    --------
    >>> import oig
    >>> from pathlib import Path
    >>> _ = Path("triangle.edges").write_text("a b\\nb c\\nc a\\nb a\\n")
    >>> oig.read_graph("triangle.edges")
    <PlainGraph: 3 vertices, 3 edges>
    >>> _ = Path("roads.csv").write_text("from,to,km\\na,b,1.5\\nb,c,3\\n")
    >>> oig.read_graph("roads.csv", weight="km")
    <PlainGraph: 3 vertices, 2 edges, weighted>
    """
    wanted = wanted_by(weight)
    if wanted is None:
        refuse_given("no weights are read", repeats=repeats)
    if repeats is not None and repeats not in _MERGERS:
        raise unknown("way to merge repeats", repeats, _MERGERS)
    columns = column_names(ends)
    hints = Hints(format, header, columns=columns, merge_similar=merge_similar, weight=wanted)
    record = read_graph_file(source, hints)
    graph = graph_from(record)
    notes = list(graph.notes)
    is_repeat = find_repeats(graph.problem)
    if is_repeat.any() and record.is_array and repeats is None:
        notes.append(f"{counted(int(is_repeat.sum()), 'parallel edge')} kept, as in an array")
    elif is_repeat.any():
        weights = None
        outcome = ""
        if graph.uses_weights:
            repeats = repeats or ("sum" if record.is_multigraph else None)
            weights = _merged_weights(name_of(source), graph.problem, repeats)
            outcome = (
                f", with the {repeats} of the weights"
                if repeats
                else ", with each weight counted once"
            )
        merged = only_edges(graph.problem, ~is_repeat, weights)
        graph = replace(graph, problem=merged, repeats=graph.edges - merged.edges)
        notes.append(f"{counted(graph.repeats, 'repeated edge')} merged{outcome}")
    if graph.loops:
        notes.append(f"{counted(graph.loops, 'loop')} dropped")
    return replace(graph, notes=tuple(notes))


def _merged_weights(name: str, graph: Hypergraph, repeats: str | None) -> Amounts:
    """A weight for each edge, which for the first of some repeats is that of them all."""
    assert graph.edge_weights is not None
    weights = graph.edge_weights
    first_of = find_firsts(graph)
    if repeats is not None:
        merged = np.zeros_like(weights)
        _MERGERS[repeats].at(merged, first_of, weights)
        return Amounts(merged, graph.unit)
    differs = weights != weights[first_of]
    if differs.any():
        e = int(differs.argmax())
        names = graph.vertex_names
        edge = tuple(names[v] for v in graph.members_of(e))
        first, later = (brief(int(weights[each]) * graph.unit) for each in (first_of[e], e))
        cause = f"the edge {edge} is listed with the weights {first} and {later}"
        cure = " or ".join(option("repeats", way) for way in _MERGERS)
        raise InputError(f"{name}: {cause}; give {cure}")
    return Amounts(weights, graph.unit)
