"""DIMACS: comments after `c`, the line `p edge VERTICES EDGES`, and a letter before each edge.

PACE is the same without the letters. The word after `p` tells which of the two a file is.
"""

import re
from collections.abc import Iterable

from oig.io.format import File, Format, Hints
from oig.io.graphs import graph_record, headless, numbered, require_vertices
from oig.io.lines import Lines
from oig.io.output import writing
from oig.io.records import GraphRecord
from oig.io.text import Source
from oig_solvers.model.hypergraph import Hypergraph

PACE_PROBLEMS = ("tw", "td", "ds", "vc", "cep", "tww")
_PROBLEMS = ("edge", "edges", "col", "clq", "sp", "max", "min", "asn")
_EDGES = b"ea"  # an edge, an arc
_OTHERS = b"nvdx"  # a vertex's weight or role, its coordinates, their metric, a parameter


def banner(problems: Iterable[str]) -> str:
    """Comments, and the line that declares one of these problems."""
    return rf"(?:\s*+c[^\r\n]*+)*+\s*+p[ \t]+(?:{'|'.join(problems)})[ \t]+\d+[ \t]+\d+"


def read_graph(file: File, hints: Hints) -> GraphRecord:
    lines = Lines.of(file, comment=b"c")
    heading = lines.text(0).decode("latin-1") if len(lines) else ""
    if not re.fullmatch(banner(_PROBLEMS + PACE_PROBLEMS), heading):
        raise headless(file, "DIMACS or PACE", "such as `p edge 4 6` or `p tw 4 6`")
    vertices, edges = lines.row(0)[2:].integers().tolist()
    require_vertices(file, vertices)
    if heading.split()[1] in PACE_PROBLEMS:
        return _bare(lines[1:], vertices, edges)
    return _lettered(lines[1:], vertices, edges, hints)


def _bare(body: Lines, vertices: int, edges: int) -> GraphRecord:
    body.require(body.widths == 2, "an edge is two numbers")
    body.require_count(edges, "edges")
    return graph_record(body.pairs(vertices), numbered(vertices))


def _lettered(body: Lines, vertices: int, edges: int, hints: Hints) -> GraphRecord:
    letters = body.column(0)
    letters.require(letters.are_among(_EDGES + _OTHERS), "a line that starts with e, a, n or c")
    listed = body[letters.are_among(_EDGES)]
    listed.require_count(edges, "edges")
    has_weights = (listed.widths > 3).any() or letters.are_among(b"n").any()
    notes = ["coordinates and parameters ignored"] if letters.are_among(b"vdx").any() else []
    weights = None
    if hints.weight is not None:
        listed.require(listed.widths <= 4, "several numbers follow the ends; keep only the weight")
        weights = listed.weights(3)
        if letters.are_among(b"n").any():
            notes.append("vertex weights and roles ignored")
    return graph_record(
        listed.pairs(vertices, skipped=1),
        numbered(vertices),
        weighted=bool(has_weights),
        weights=weights,
        directed=bool(letters.are_among(b"a").any()),
        notes=notes,
    )


def write_graph(graph: Hypergraph, path: Source) -> None:
    pairs = graph.members.reshape(-1, 2) + 1
    with writing(path) as file:
        file.write(f"p edge {graph.vertices} {graph.edges}\n")
        file.writelines(map("e {} {}\n".format, *pairs.T.tolist(), strict=True))


FORMAT = Format(
    "DIMACS",
    (".dimacs", ".col", ".clq"),
    banner(_PROBLEMS),
    read_graph=read_graph,
    write_graph=write_graph,
)
