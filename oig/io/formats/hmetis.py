"""hMETIS: the numbers of edges and vertices, then each edge's members, numbered from 1."""

import numpy as np

from oig.io.format import File, Format, Hints
from oig.io.graphs import graph_record, headless, numbered, require_vertices, with_hyperedges
from oig.io.lines import Lines
from oig.io.output import write_runs
from oig.io.records import GraphRecord
from oig.io.text import Source
from oig.io.weights import spelt
from oig_solvers.model.hypergraph import Hypergraph

_FORMS = (0, 1, 10, 11)  # two digits: whether vertices have weights, and whether edges do


def read_graph(file: File, hints: Hints) -> GraphRecord:
    lines = Lines.of(file, comment=b"%")
    if not len(lines) or lines.widths[0] not in (2, 3):
        raise headless(file, "hMETIS", "the numbers of edges and vertices")
    edges, vertices, *rest = lines.row(0).integers().tolist()
    form = rest[0] if rest else 0
    if form not in _FORMS:
        raise lines.error(0, "the third number of an hMETIS header is 0, 1, 10 or 11")
    require_vertices(file, vertices)

    has_vertex_weights, weights_per_edge = divmod(form, 10)
    body = lines[1:]
    if has_vertex_weights:
        body.require_count(edges + vertices, "edges and weights")
        weights = body[edges:]
        weights.require(weights.widths == 1, "expected the weight of one vertex")
        body = body[:edges]
    body.require_count(edges, "edges")
    body.require(body.widths > weights_per_edge, "this edge has a weight and no members")

    cells = body.cells()
    is_member = cells.columns >= weights_per_edge
    members = cells.words[is_member].indices(vertices)
    amounts = body.weights(0) if hints.weight is not None and weights_per_edge else None
    notes = ["vertex weights ignored"] if amounts and has_vertex_weights else []
    names = numbered(vertices)
    record = graph_record(members, names, weighted=form > 0, weights=amounts, notes=notes)
    return with_hyperedges(record, cells.rows[is_member])


def write_graph(graph: Hypergraph, path: Source) -> None:
    heading = f"{graph.edges} {graph.vertices}"
    if graph.weights is None:
        write_runs(path, heading, graph.members + 1, graph.option_starts)
        return
    weights = spelt(graph, "hMETIS", "whole")
    cells = np.insert((graph.members + 1).astype(object), graph.option_starts[:-1], weights)
    write_runs(path, f"{heading} 1", cells, graph.option_starts + np.arange(graph.edges + 1))


FORMAT = Format(
    "hMETIS",
    (".hgr",),
    read_graph=read_graph,
    write_graph=write_graph,
    holds_hyperedges=True,
    writes_weights=True,
)
