"""Pajek: `*Vertices N` and their labels, then sections of edges, of lists or of a matrix.

networkx's reader skips sections that it does not know, and merges vertices of one label.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oig.io.amounts import joined, ones
from oig.io.format import File, Format, Hints
from oig.io.graphs import (
    BYTES_PER_NAME,
    graph_record,
    headless,
    labelled,
    numbered,
    require_one_graph,
    require_vertices,
)
from oig.io.lines import Lines, Words, shown
from oig.io.records import Amounts, GraphRecord
from oig.io.text import decode
from oig_solvers.support.arrays import Flags, Integers

_BANNER = r"(?i)(?:\s*+%[^\r\n]*+)*+\s*+\*(?:network\s|vertices[ \t]+\d)"
_LABEL = re.compile(rb'\S+\s+(?:"(?P<quoted>[^"]*)"|(?P<bare>\S+))')
_RELATION = re.compile(rb"\S+\s+:\s*(\d+)")
# What else a project file holds. Each has a `*Vertices` of its own.
_NOT_NETWORKS = (b"*partition", b"*vector", b"*permutation", b"*cluster", b"*hierarchy")
_DIRECTED = (b"*arcs", b"*arcslist", b"*matrix")


class _Section(NamedTuple):
    kind: bytes  # the heading's first word, in lower case
    heading: Lines  # just one
    body: Lines


class _Size(NamedTuple):
    vertices: int
    first_mode: int = 0  # in a two-mode network, the vertices of one side, which come first


class _Edges(NamedTuple):
    ends: Integers
    weighted: bool = False
    words: Words | None = None  # the weights that are written
    has_weight: Flags | None = None  # for each edge, whether one of those is its own; else it is 1


def read_graph(file: File, hints: Hints) -> GraphRecord:
    everything = list(_sections(file))
    sections = list(_of_networks(everything))
    if not sections or sections[0].kind != b"*vertices":
        raise headless(file, "Pajek", "such as `*Vertices 4`")
    require_one_graph(file, sum(section.kind == b"*vertices" for section in sections))
    vertices, *rest = sections
    size = _size(file, vertices.heading)
    if not rest and len(vertices.body):  # labels may be left out, but this looks cut off
        vertices.body.require_count(size.vertices, "vertices")

    found = [_edges(section, size) for section in rest]
    record = graph_record(
        np.concatenate([np.zeros((0, 2), np.int64), *(edges.ends for edges in found)]),
        numbered(size.vertices),
        weighted=any(edges.weighted for edges in found),
        weights=None if hints.weight is None else _weights(found),
        directed=any(section.kind in _DIRECTED and len(section.body) for section in rest),
        notes=list(_notes(everything)),
    )
    return labelled(record, _labels(file, vertices.body, size.vertices))


def _weights(found: list[_Edges]) -> Amounts | None:
    if any(len(edges.ends) for edges in found) and not any(edges.words for edges in found):
        return None
    parts = []
    for edges in found:
        if edges.words is None or edges.has_weight is None:
            parts.append(ones(len(edges.ends)))
            continue
        places = [np.flatnonzero(edges.has_weight), np.flatnonzero(~edges.has_weight)]
        parts.append(joined([edges.words.weights(), ones(len(places[1]))], places))
    return joined(parts)


def _sections(file: File) -> Iterator[_Section]:
    lines = Lines.of(file, comment=b"%")
    headings = np.flatnonzero(lines.column(0).initials == ord("*")).tolist()
    if headings[:1] != [0]:
        return
    for start, stop in pairwise([*headings, len(lines)]):
        kind = lines.row(start).spelt(0).lower()
        yield _Section(kind, lines[start : start + 1], lines[start + 1 : stop])


def _of_networks(sections: list[_Section]) -> Iterator[_Section]:
    """Less the titles, and a project's partitions, vectors and the like."""
    previous = b""
    for section in sections:
        is_other = section.kind in _NOT_NETWORKS
        is_its_size = section.kind == b"*vertices" and previous in _NOT_NETWORKS
        if section.kind == b"*network":
            section.body.require(section.body.widths == 0, "expected `*Vertices`")
        elif not is_other and not is_its_size:
            yield section
        previous = section.kind


def _notes(sections: list[_Section]) -> Iterator[str]:
    numbers = (_RELATION.match(section.heading.text(0)) for section in sections)
    relations = {number[1] for number in numbers if number}
    if len(relations) > 1:
        yield f"{len(relations)} relations merged"
    if any(section.kind in _NOT_NETWORKS for section in sections):
        yield "partitions and vectors ignored"


def _size(file: File, heading: Lines) -> _Size:
    if heading.widths[0] not in (2, 3):
        raise heading.error(0, "expected the number of vertices")
    size = _Size(*heading.row(0)[1:].integers().tolist())
    require_vertices(file, size.vertices, BYTES_PER_NAME)
    if size.first_mode > size.vertices:
        raise heading.error(0, "one side has more vertices than the whole network")
    return size


def _labels(file: File, body: Lines, vertices: int) -> list[str | None]:
    labels: list[str | None] = [None] * vertices
    seen = set()
    for line, vertex in enumerate(body.column(0).indices(vertices).tolist()):
        if vertex in seen:
            raise body.error(line, f"vertex {vertex + 1} is described twice")
        seen.add(vertex)
        label = _LABEL.match(body.text(line))
        if label:
            labels[vertex] = decode(label["bare"] or label["quoted"], file.name)
    return labels


def _edges(section: _Section, size: _Size) -> _Edges:
    if section.kind in (b"*edges", b"*arcs"):
        return _pairs(section, size)
    if section.kind in (b"*edgeslist", b"*arcslist"):
        return _lists(section.body, size)
    if section.kind == b"*matrix":
        return _matrix(section, size)
    raise section.heading.error(0, f"oig does not read the section {shown(section.kind)}")


def _pairs(section: _Section, size: _Size) -> _Edges:
    heading = section.heading.row(0)
    if len(heading) == 2 and heading.spelt(1).isdigit():  # some writers add the count
        section.body.require_count(int(heading[1:].integers()[0]), "edges")
    body = section.body
    has_weight = body.widths > 2
    words = body[has_weight].column(2)
    return _Edges(body.pairs(size.vertices), bool(has_weight.any()), words, has_weight)


def _lists(body: Lines, size: _Size) -> _Edges:
    cells = body.cells()
    vertices = cells.words.indices(size.vertices)
    is_neighbour = cells.columns > 0
    tails = vertices[~is_neighbour][cells.rows[is_neighbour]]
    return _Edges(np.column_stack([tails, vertices[is_neighbour]]))


def _matrix(section: _Section, size: _Size) -> _Edges:
    """In a two-mode network, its rows are one side and its columns the other."""
    rows = size.first_mode or size.vertices
    columns = size.vertices - size.first_mode
    words = section.body.cells().words
    values = words.decimals()
    if len(values) != rows * columns:
        cause = f"this matrix of {rows} by {columns} has {len(values):,} entries"
        raise section.heading.error(0, cause)
    ends = np.argwhere(values.reshape(rows, columns))
    ends[:, 1] += size.first_mode
    return _Edges(
        ends, not np.isin(values, (0, 1)).all(), words[values != 0], np.ones(len(ends), bool)
    )


FORMAT = Format("Pajek", (".net", ".paj"), _BANNER, read_graph=read_graph)
