"""Reading graph files. In a file, an edge listed twice is one edge."""

import io
import warnings
from array import array
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from oig.arguments import door
from oig.graphs.edgelists import read_edge_list
from oig.graphs.plain import PlainGraph
from oig.io.text import Source, read_array, read_bytes, read_text
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.errors import InputError, inapplicable
from oig_solvers.support.limits import require, require_memory


@door
def read_graph(source: Source, header: bool | None = None) -> PlainGraph:
    """By extension: METIS, Matrix Market, graph6, GraphML or .npy; otherwise a list of edges."""
    if (suffix := Path(source).suffix.lower()) == ".hgr":
        raise InputError(f"{source}: hMETIS files are written for other solvers, and not read")
    reader = _READERS.get(suffix)
    if reader is not None and header is not None:
        raise inapplicable("header", f"a {suffix} file has its own form")
    graph = read_edge_list(source, header) if reader is None else reader(source)
    ends = graph.problem.members.reshape(-1, 2).astype(np.int64)
    keys = np.minimum(ends[:, 0], ends[:, 1]) << 32 | np.maximum(ends[:, 0], ends[:, 1])
    ordered = np.sort(keys)
    if (ordered[1:] != ordered[:-1]).all():
        return graph
    first = np.sort(np.unique(keys, return_index=True)[1])
    problem = replace(graph.problem, members=ends[first].astype(np.uint32).ravel())
    return replace(graph, problem=problem, repeats=len(keys) - len(first))


def _metis(source: Source) -> PlainGraph:
    """An empty line is a vertex with no neighbours, so this is no table."""
    numbered = enumerate(read_text(source).splitlines(), 1)
    lines = ((i, line) for i, line in numbered if not line.lstrip().startswith("%"))

    def error(i: int, cause: str) -> InputError:
        return InputError(f"{source}, line {i}: {cause}")

    def numbers(i: int, line: str) -> list[int]:
        try:
            return [*map(int, line.split())]
        except ValueError:
            raise error(i, "expected whole numbers, as METIS has them") from None

    at, heading = next(((i, line) for i, line in lines if line.strip()), (1, ""))
    if not 2 <= len(sizes := numbers(at, heading)) <= 4 or min(sizes) < 0 or not sizes[0]:
        raise error(at, "a METIS header gives the numbers of vertices and edges")
    vertices, edges, form, weights = sizes + [0, 1][len(sizes) - 2 :]
    require(vertices, MAX_INDEX, f"vertices in the header of {source}")
    body = list(lines)
    while len(body) > vertices and not body[-1][1].strip():
        body.pop()
    if len(body) not in (vertices, vertices - 1):  # a last, empty line may be cut off
        raise error(at, f"it promises {vertices:,} vertices, and {len(body):,} lines follow")

    skip, step = form // 100 + form // 10 % 10 * weights, 1 + form % 10
    neighbours, degrees = array("q"), []
    for i, line in body:
        near = numbers(i, line)[skip::step]
        if near and not 1 <= min(near) <= max(near) <= vertices:
            raise error(i, f"METIS numbers the vertices from 1 to {vertices}")
        neighbours.fromlist(near)
        degrees.append(len(near))
    tails, heads = np.repeat(np.arange(len(body)), degrees), np.asarray(neighbours) - 1
    up, down = tails < heads, tails > heads
    listed, mirrored = tails[up] << 32 | heads[up], heads[down] << 32 | tails[down]
    mutual = np.array_equal(np.sort(listed), np.sort(mirrored))
    if not mutual or edges not in (int(up.sum()), int((~down).sum())):
        raise InputError(f"{source}: the lines do not list {edges:,} edges, each from both ends")
    graph = PlainGraph.from_edges(np.column_stack([tails, heads])[~down], range(1, vertices + 1))
    return replace(graph, weighted=form > 0)


def _library(kind: str, read: Callable[[Source], PlainGraph]) -> Callable[[Source], PlainGraph]:
    """A reader that rests on a library, whose errors come in many types."""

    def guarded(source: Source) -> PlainGraph:
        try:
            with warnings.catch_warnings(action="ignore"):
                return read(source)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"cannot read {source} as {kind}: {error}") from None

    return guarded


def _matrix_market(source: Source) -> PlainGraph:
    from scipy import io as matrices
    from scipy import sparse

    data = read_text(source).encode()
    rows, columns, entries, _, field, symmetry = matrices.mminfo(io.BytesIO(data))
    require(max(rows, columns), MAX_INDEX, f"vertices in the header of {source}")
    require_memory(64 * (rows + entries), f"the matrix that {source} promises")
    if rows != columns or not rows:
        raise InputError(f"{source} is {rows} by {columns}; an adjacency matrix is square")
    matrix = sparse.coo_array(matrices.mmread(io.BytesIO(data)))
    kept = (matrix.data != 0) & ((matrix.row >= matrix.col) | (symmetry == "general"))
    graph = PlainGraph.from_edges(np.column_stack(matrix.coords)[kept], range(1, rows + 1))
    return replace(graph, weighted=field != "pattern" and bool((matrix.data[kept] != 1).any()))


def _graph6(source: Source) -> PlainGraph:
    import networkx as nx

    lines = read_text(source).split()
    if len(lines) != 1:
        raise InputError(f"{source} holds {len(lines)} graphs; give one at a time")
    return PlainGraph.of(nx.from_graph6_bytes(lines[0].encode()))


def _graphml(source: Source) -> PlainGraph:
    import networkx as nx

    return PlainGraph.of(nx.read_graphml(io.BytesIO(read_bytes(source, growth=30))))


def _array(source: Source) -> PlainGraph:
    PlainGraph.require_pairs(edges := read_array(source))
    return PlainGraph.from_ids(np.asarray(edges))


_READERS: dict[str, Callable[[Source], PlainGraph]] = {
    ".graph": _metis,
    ".metis": _metis,
    ".mtx": _library("Matrix Market", _matrix_market),
    ".g6": _library("graph6", _graph6),
    ".graphml": _library("GraphML", _graphml),
    ".npy": _array,
}
