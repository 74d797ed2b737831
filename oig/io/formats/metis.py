"""METIS: a header, then each vertex's neighbours on a line of its own, numbered from 1.

An empty line is a vertex with no neighbours, so this is no table.
"""

from typing import NamedTuple

import numpy as np

from oig.io.format import File, Format, Hints
from oig.io.graphs import graph_record, headless, numbered, require_vertices
from oig.io.lines import Lines, Words
from oig.io.output import write_runs
from oig.io.records import GraphRecord
from oig.io.text import Source
from oig.io.weights import spelt
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Integers, offsets
from oig_solvers.support.errors import InputError

_FORMS = (0, 1, 10, 11, 100, 101, 110, 111)


class _Header(NamedTuple):
    vertices: int
    edges: int
    form: int = 0  # three digits: whether there are vertex sizes, vertex weights and edge weights
    weights_per_vertex: int = 1  # METIS takes 0 for 1

    @property
    def before_neighbours(self) -> int:
        """How many numbers of a line describe the vertex itself."""
        sizes, weights = divmod(self.form // 10, 10)
        if weights:
            weights = max(self.weights_per_vertex, 1)
        return sizes + weights

    @property
    def per_neighbour(self) -> int:
        return 1 + self.form % 10


def read_graph(file: File, hints: Hints) -> GraphRecord:
    header, body = _header_and_body(file)
    tails, heads, weight_words = _arcs(header, body, hints)
    is_up = tails < heads
    is_down = tails > heads
    listed = (tails[is_up] << 32) | heads[is_up]
    mirrored = (heads[is_down] << 32) | tails[is_down]
    is_mutual = np.array_equal(np.sort(listed), np.sort(mirrored))
    ends = np.column_stack([tails, heads])[~is_down]
    if not is_mutual or header.edges not in (len(listed), len(ends)):  # less loops, or with them
        cause = f"the lines do not list {header.edges:,} edges, each from both ends"
        raise InputError(f"{file.name}: {cause}")
    if weight_words is None:
        return graph_record(ends, numbered(header.vertices), weighted=header.form > 0)

    weights = weight_words.weights()
    ups = np.flatnonzero(is_up)[np.lexsort([weights.values[is_up], listed])]
    downs = np.flatnonzero(is_down)[np.lexsort([weights.values[is_down], mirrored])]
    agrees = weights.values[ups] == weights.values[downs]
    weight_words[downs].require(agrees, "the weight that this edge has at its other end")
    notes = ["vertex weights ignored"] if header.before_neighbours else []
    return graph_record(ends, numbered(header.vertices), weights=weights.at(~is_down), notes=notes)


def _header_and_body(file: File) -> tuple[_Header, Lines]:
    lines = Lines.of(file, comment=b"%", empty=True)
    filled = np.flatnonzero(lines.widths)
    if not len(filled) or not 2 <= lines.widths[filled[0]] <= len(_Header._fields):
        raise headless(file, "METIS", "the numbers of vertices and edges")
    first = int(filled[0])
    header = _Header(*lines.row(first).integers().tolist())
    if header.form not in _FORMS:
        raise lines.error(first, "the third number of a METIS header has up to three digits 0 or 1")
    require_vertices(file, header.vertices)

    last = max(int(filled[-1]), first + header.vertices)
    body = lines[first + 1 : last + 1]
    if len(body) != header.vertices - 1:  # an empty last line may be cut off
        body.require_count(header.vertices, "vertices")
    return header, body


def _arcs(header: _Header, body: Lines, hints: Hints) -> tuple[Integers, Integers, Words | None]:
    """For each neighbour that is listed, the line's vertex and that neighbour, from 0.

    Also the word after it, if that is a weight and weights are wanted.
    """
    rest = body.widths - header.before_neighbours
    is_whole = (rest >= 0) & (rest % header.per_neighbour == 0)
    body.require(is_whole | (body.widths == 0), "a weight that the header promises is missing")
    cells = body.cells()
    places = cells.columns - header.before_neighbours
    is_neighbour = (places >= 0) & (places % header.per_neighbour == 0)
    neighbours = cells.words[is_neighbour].indices(header.vertices)
    weights = None
    if hints.weight is not None and header.per_neighbour > 1:
        weights = cells.words[np.flatnonzero(is_neighbour) + 1]
    return cells.rows[is_neighbour], neighbours, weights


def write_graph(graph: Hypergraph, path: Source) -> None:
    places_by_vertex = np.argsort(graph.members, kind="stable")
    neighbours = graph.members[places_by_vertex ^ 1]  # an edge has the places 2e and 2e + 1
    heading = f"{graph.vertices} {graph.edges}"
    starts = offsets(np.bincount(graph.members, minlength=graph.vertices))
    if graph.weights is None:
        write_runs(path, heading, neighbours + 1, starts)
        return
    weights = np.array(spelt(graph, "METIS", "whole"), object)[places_by_vertex // 2]
    write_runs(path, f"{heading} 1", np.column_stack([neighbours + 1, weights]).ravel(), 2 * starts)


FORMAT = Format(
    "METIS",
    (".graph", ".metis", ".mgraph"),
    read_graph=read_graph,
    write_graph=write_graph,
    writes_weights=True,
)
