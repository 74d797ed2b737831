"""METIS: a header, then each vertex's neighbours on a line of its own, numbered from 1.

An empty line is a vertex with no neighbours, so this is no table.
"""

from array import array
from typing import NamedTuple

import numpy as np

from oig.io.format import File, Format, Hints
from oig.io.output import write_runs
from oig.io.records import GraphRecord
from oig.io.text import Source
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.arrays import Integers, offsets
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

Line = tuple[int, str]
"""Its number and its text."""


class _Header(NamedTuple):
    vertices: int
    edges: int
    form: int = 0  # three digits: whether there are vertex sizes, vertex weights and edge weights
    weights_per_vertex: int = 1

    @property
    def neighbours(self) -> slice:
        """Where they stand among the numbers of a line."""
        sizes = self.form // 100
        vertex_weights = (self.form // 10 % 10) * self.weights_per_vertex
        edge_weights = self.form % 10
        return slice(sizes + vertex_weights, None, 1 + edge_weights)


def read_graph(file: File, hints: Hints) -> GraphRecord:
    header, body = _header_and_body(file)
    tails, heads = _arcs(file, header, body)
    is_up = tails < heads
    is_down = tails > heads
    listed = (tails[is_up] << 32) | heads[is_up]
    mirrored = (heads[is_down] << 32) | tails[is_down]
    is_mutual = np.array_equal(np.sort(listed), np.sort(mirrored))
    ends = np.column_stack([tails, heads])[~is_down]
    if not is_mutual or header.edges not in (len(listed), len(ends)):  # less loops, or with them
        cause = f"the lines do not list {header.edges:,} edges, each from both ends"
        raise InputError(f"{file.name}: {cause}")
    return GraphRecord(ends, range(1, header.vertices + 1), weighted=header.form > 0)


def _header_and_body(file: File) -> tuple[_Header, list[Line]]:
    numbered = enumerate(file.text.splitlines(), 1)
    lines = ((at, text) for at, text in numbered if not text.lstrip().startswith("%"))
    at, heading = next(((at, text) for at, text in lines if text.strip()), (1, ""))
    sizes = _numbers(file, at, heading)
    if not 2 <= len(sizes) <= len(_Header._fields) or min(sizes) < 0 or sizes[0] == 0:
        raise _error(file, at, "a METIS header gives the numbers of vertices and edges")
    header = _Header(*sizes)
    require(header.vertices, MAX_INDEX, f"vertices in the header of {file.name}")

    body = list(lines)
    while len(body) > header.vertices:
        _, last = body[-1]
        if last.strip():
            break
        body.pop()
    if len(body) not in (header.vertices, header.vertices - 1):  # an empty last line may be cut off
        cause = f"it promises {header.vertices:,} vertices, and {len(body):,} lines follow"
        raise _error(file, at, cause)
    return header, body


def _arcs(file: File, header: _Header, body: list[Line]) -> tuple[Integers, Integers]:
    """For each neighbour that is listed, the line's vertex and that neighbour, from 0."""
    places = header.neighbours
    neighbours = array("q")
    degrees = []
    for at, text in body:
        near = _numbers(file, at, text)[places]
        if near and not 1 <= min(near) <= max(near) <= header.vertices:
            raise _error(file, at, f"METIS numbers the vertices from 1 to {header.vertices}")
        neighbours.fromlist(near)
        degrees.append(len(near))
    return np.repeat(np.arange(len(body)), degrees), np.asarray(neighbours) - 1


def _numbers(file: File, at: int, text: str) -> list[int]:
    try:
        return list(map(int, text.split()))
    except ValueError:
        raise _error(file, at, "expected whole numbers, as METIS has them") from None


def _error(file: File, at: int, cause: str) -> InputError:
    return InputError(f"{file.name}, line {at}: {cause}")


def write_graph(graph: Hypergraph, path: Source) -> None:
    places_by_vertex = np.argsort(graph.members, kind="stable")
    neighbours = graph.members[places_by_vertex ^ 1]  # an edge has the places 2e and 2e + 1
    write_runs(path, f"{graph.vertices} {graph.edges}", neighbours + 1, offsets(graph.degrees))


FORMAT = Format("METIS", (".graph", ".metis"), read_graph=read_graph, write_graph=write_graph)
