"""An edge list: a plain table that is known to hold a graph.

One that oig wrote opens with its size, so that vertices without edges are not lost.
"""

import re

import numpy as np

from oig.io.amounts import ones
from oig.io.format import File, Format, Hints
from oig.io.graphs import numbered, require_vertices
from oig.io.output import write_runs, write_triples
from oig.io.records import GraphRecord, OrientationRecord
from oig.io.tables.arcs import write_arcs
from oig.io.tables.edges import read_edge_list
from oig.io.tables.parsing import read_plain_table
from oig.io.text import Source
from oig.io.weights import spelt
from oig_solvers.model.hypergraph import Hypergraph

_SIZE = re.compile(r"# Nodes: ([0-9]{1,18}) Edges: ([0-9]{1,18})(?=\s|\Z)")  # as SNAP has it


def read_graph(file: File, hints: Hints) -> GraphRecord:
    size = _SIZE.match(file.start)
    if size is None:
        return read_edge_list(file, hints)
    vertices, edges = map(int, size.groups())
    if edges == 0 and file.text.strip() == size[0]:
        graph = GraphRecord(
            np.zeros((0, 2), np.int64), [], weights=ones(0) if hints.weight else None
        )
    else:
        starts_with_number = file.start[size.end() :].lstrip()[:1].isdigit()
        if starts_with_number and hints.header is None:  # which is no second size, then
            hints = hints._replace(header=False)
        graph = read_edge_list(file, hints)
    return _with_lone_vertices(file, graph, vertices) if len(graph.ends) == edges else graph


def _with_lone_vertices(file: File, graph: GraphRecord, vertices: int) -> GraphRecord:
    """The graph on all of 1, …, `vertices`, if its names are among those."""
    numbers = graph.ends
    if graph.names is not None:
        if not all(isinstance(name, int) for name in graph.names):
            return graph
        numbers = np.array(graph.names, np.int64)[graph.ends]
    if numbers.min(initial=1) < 1 or numbers.max(initial=0) > vertices:
        return graph
    if vertices:  # a graph with none can be written too
        require_vertices(file, vertices)
    return graph._replace(ends=numbers - 1, names=numbered(vertices))


def write_graph(graph: Hypergraph, path: Source) -> None:
    heading = f"# Nodes: {graph.vertices} Edges: {graph.edges}"
    if graph.weights is None:
        write_runs(path, heading, graph.members + 1, graph.option_starts)
        return
    weights = spelt(graph, "an edge list", "any")
    write_triples(path, heading, graph.members.reshape(-1, 2) + 1, weights)


def write_orientation(orientation: OrientationRecord, path: Source) -> None:
    write_arcs(path, orientation, " ")


FORMAT = Format(
    "edge list",
    (".edges", ".edgelist"),
    banner=_SIZE.pattern,
    is_generic=True,
    read_table=read_plain_table,
    read_graph=read_graph,
    write_graph=write_graph,
    writes_weights=True,
    write_orientation=write_orientation,
)
