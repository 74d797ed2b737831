"""Graph files, in and out. In a file, an edge listed twice is one edge."""

import io
import itertools
import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from oig.classes.labels import as_number, word
from oig.files import (
    Source,
    Table,
    name_of,
    parse_table,
    read_array,
    read_bytes,
    read_text,
    suffix_of,
    write_csv,
    write_json,
    writing,
)
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.plain import PlainGraph
from oig_solvers.arrays import Array
from oig_solvers.limits import InputError, require, require_memory
from oig_solvers.problem import MAX_INDEX, Problem
from oig_solvers.solution import Solution

GRAPH_SUFFIXES = (".edges", ".graph", ".mtx", ".g6", ".graphml", ".hgr")
ORIENTATION_SUFFIXES = (".csv", ".edges", ".txt", ".json")
MAX_GRAPH6 = 5000  # vertices; the format is quadratic

_HEADINGS = {
    "source",
    "target",
    "from",
    "to",
    "src",
    "dst",
    "u",
    "v",
    "tail",
    "head",
    "node1",
    "node2",
}


def read_graph(source: Source, header: bool | None = None) -> PlainGraph:
    """By extension: METIS, Matrix Market, graph6, GraphML or .npy; otherwise a list of edges."""
    reader = _READERS.get(Path(source).suffix.lower())
    graph = _edge_list(source, header) if reader is None else reader(source)
    ends = graph.problem.members.reshape(-1, 2).astype(np.int64)
    keys = np.minimum(ends[:, 0], ends[:, 1]) << 32 | np.maximum(ends[:, 0], ends[:, 1])
    ordered = np.sort(keys)
    if (ordered[1:] != ordered[:-1]).all():
        return graph
    first = np.sort(np.unique(keys, return_index=True)[1])
    problem = replace(graph.problem, members=ends[first].astype(np.uint32).ravel())
    return replace(graph, problem=problem, repeats=len(keys) - len(first))


def _named(ends: Array) -> PlainGraph:
    """The vertices are the integers that occur."""
    ends = ends.reshape(-1, 2)
    if ends.size and ends.min() >= 0 and ends.max() < 8 * ends.size:  # no need to sort
        used = np.bincount(ends.ravel()) > 0
        return PlainGraph.from_edges((np.cumsum(used) - 1)[ends], np.flatnonzero(used).tolist())
    names, index = np.unique(ends, return_inverse=True)
    return PlainGraph.from_edges(index.reshape(-1, 2), names.tolist())


def _edge_list(source: Source, header: bool | None) -> PlainGraph:
    text, name = read_text(source), name_of(source)
    table = parse_table(text[: text.find("\n", 1 << 16) + 1 or None], name)
    skip = _has_header(table) if header is None else header
    if (
        len(text) > 1 << 17 and len(table.rows[0]) == 2
    ):  # large and plain: numpy is ten times faster
        try:
            options: Any = {"delimiter": table.separator, "skiprows": table.lines[skip] - 1}
            return _counted(
                _named(ends := np.loadtxt(io.StringIO(text), np.int64, **options)),
                ends[0].tolist(),
                header,
                table,
            )
        except (ValueError, OverflowError) as error:
            if isinstance(error, InputError):
                raise
    if len(text) > 1 << 16:
        table = parse_table(text, name)
    table.drop(skip)
    if not table.rows:
        raise InputError(f"{name} has no edges")
    for row in table.rows:
        if len(row) > 2 and row[2].startswith("{"):  # networkx writes attributes there
            del row[2:]
    table.require_rectangle("; an edge list has two names a line")
    width = len(table.rows[0])
    matrix = width == len(table.rows) > 2 and {cell for row in table.rows for cell in row} <= {
        "0",
        "1",
    }
    if width < 2 or matrix or (width > 3 and not skip):
        raise table.error(0, "an edge list has two names a line, and perhaps a weight")
    index: dict[Hashable, int] = {}
    known: dict[str, int] = {}

    def vertex(cell: str) -> int:
        if cell not in known:
            if not cell:
                raise InputError("an edge lacks an end")
            value = as_number(cell) if cell[-1].isdigit() else None
            whole = value is not None and value.denominator == 1 and "/" not in cell
            known[cell] = index.setdefault(int(value or 0) if whole else cell, len(index))
        return known[cell]

    pairs = table.parse(lambda row: (vertex(row[0]), vertex(row[1])))
    graph = replace(PlainGraph.from_edges(pairs, list(index)), weighted=width > 2)
    return graph if skip else _counted(graph, [*map(as_number, table.rows[0][:2])], header, table)


def _has_header(table: Table) -> bool:
    first, rest = table.rows[0][:2], {cell for row in table.rows[1:] for cell in row[:2]}
    if not rest or rest & {*first} or any(as_number(cell) is not None for cell in first):
        return False
    return {cell.lower() for cell in first} <= _HEADINGS or all(
        as_number(cell) is not None for cell in rest
    )


def _counted(graph: PlainGraph, first: list[Any], header: bool | None, table: Table) -> PlainGraph:
    """Refuse a first line that may give the numbers of vertices and edges."""
    vertices, edges = first
    if (
        header is None
        and edges == graph.edges + graph.loops - 1 > 2
        and vertices in range(graph.vertices - 2, graph.vertices + 1)
    ):
        raise table.error(
            0, "this may be an edge or the graph's size; give --header or --no-header"
        )
    return graph


def _metis(source: Source) -> PlainGraph:
    numbered = [
        (i, line)
        for i, line in enumerate(read_text(source).splitlines(), 1)
        if not line.lstrip().startswith("%")
    ]
    start = next((i for i, (_, line) in enumerate(numbered) if line.strip()), None)
    if start is None:
        raise InputError(f"{source} has no header")
    (at, heading), body = numbered[start], numbered[start + 1 :]
    try:
        vertices, edges, form, weights = (
            [*map(int, heading.split()), 0, 1][:4]
            if len(heading.split()) != 3
            else [*map(int, heading.split()), 1]
        )
        require(vertices, MAX_INDEX, f"vertices in the header of {source}")
        while len(body) > vertices and not body[-1][1].strip():
            body.pop()
        if (
            len(body) not in (vertices, vertices - 1) or vertices < 1
        ):  # a last, empty line may be cut off
            raise InputError(
                f"{source}, line {at}: the header promises {vertices:,} vertices, and {len(body):,} lines follow"
            )
        skip, step = form // 100 + form // 10 % 10 * weights, 1 + form % 10
        lists = []
        for at, line in body:
            lists.append([*map(int, line.split()[skip::step])])
            if lists[-1] and not 1 <= min(lists[-1]) <= max(lists[-1]) <= vertices:
                raise InputError(
                    f"{source}, line {at}: METIS numbers the vertices from 1 to {vertices}"
                )
    except InputError:
        raise
    except ValueError:
        raise InputError(
            f"{source}, line {at}: expected whole numbers, as METIS has them"
        ) from None
    heads = np.array([v for near in lists for v in near], np.int64) - 1
    tails = np.repeat(np.arange(len(lists)), [len(near) for near in lists])
    up, down = tails < heads, tails > heads
    mutual = np.array_equal(
        np.sort(tails[up] << 32 | heads[up]), np.sort(heads[down] << 32 | tails[down])
    )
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
    return _named(np.asarray(edges, np.int64))


_READERS: dict[str, Callable[[Source], PlainGraph]] = {
    ".graph": _metis,
    ".metis": _metis,
    ".mtx": _library("Matrix Market", _matrix_market),
    ".g6": _library("graph6", _graph6),
    ".graphml": _library("GraphML", _graphml),
    ".npy": _array,
}


def write_graph(graph: OneInclusionGraph, path: Source) -> None:
    """Write a realizable graph for other solvers; the extension picks the format.

    Vertices are numbered in lexicographic order. Only hMETIS (.hgr) can hold hyperedges.
    """
    suffix = suffix_of(path, GRAPH_SUFFIXES)
    if graph.task.agnostic:
        raise InputError("graph files have no place for credits, so the graph must be realizable")
    problem = graph.explicit
    if problem.starts is not None and suffix != ".hgr":
        raise InputError("the graph has edges with more than two members; write it as .hgr")
    with writing(path, "wb" if suffix in (".g6", ".graphml") else "w") as file:
        if suffix in (".g6", ".graphml"):
            import networkx as nx

            named = nx.relabel_nodes(graph.to_networkx(), word)
            if suffix == ".g6":
                require(problem.vertices, MAX_GRAPH6, "vertices in graph6")
                file.write(nx.to_graph6_bytes(named, header=False))
            else:
                nx.set_node_attributes(named, 0, "credit")
                nx.write_graphml(named, file)
        else:
            file.writelines(f"{line}\n" for line in _lines(problem, suffix))


def _lines(problem: Problem, suffix: str) -> Iterator[str]:
    n, m, members, bounds = problem.vertices, problem.edges, problem.members + 1, problem.bounds
    if suffix == ".graph":
        order = np.argsort(members, kind="stable")
        members, bounds = members[order ^ 1], np.append(0, np.cumsum(problem.degrees))
    elif suffix == ".mtx":  # its lower triangle
        members = members.reshape(-1, 2)[:, ::-1].ravel()
    yield {
        ".edges": f"# Nodes: {n} Edges: {m}",
        ".graph": f"{n} {m}",
        ".mtx": f"%%MatrixMarket matrix coordinate pattern symmetric\n{n} {n} {m}",
        ".hgr": f"{m} {n}",
    }[suffix]
    cells, cuts = [*map(str, members.tolist())], bounds.tolist()
    yield from (" ".join(cells[a:b]) for a, b in itertools.pairwise(cuts))


def arcs(solution: Solution) -> Iterator[Sequence[Any]]:
    """A plain graph's edges as (tail, head); if fractional, with the chance of that direction."""
    assert solution.orientation is not None
    orientation = solution.orientation.explicit()
    problem, q = orientation.problem, orientation.denominator
    shares = orientation.shares.reshape(-1, 2)
    ends = np.where(
        shares[:, :1] > shares[:, 1:],
        problem.members.reshape(-1, 2)[:, ::-1],
        problem.members.reshape(-1, 2),
    )
    name = (problem.names or range(problem.vertices)).__getitem__
    columns = [map(name, side) for side in ends.T.tolist()]
    chances = (str(Fraction(share, q)) for share in shares.max(axis=1).tolist())
    return zip(*columns, *[chances] * solution.fractional, strict=True)


def write_orientation(solution: Solution, path: Source) -> None:
    """Write a plain graph's orientation in its own names. JSON also holds the densest subset."""
    suffix = suffix_of(path, ORIENTATION_SUFFIXES)
    if suffix == ".json":
        evidence = {"subset": list(solution.witness or ()), "orientation": arcs(solution)}
        write_json(
            path, {"format": "oig-orientation", "version": 1, **solution.summary(), **evidence}
        )
    else:
        heading = [["tail", "head", "probability"][: 2 + solution.fractional]] * (suffix == ".csv")
        write_csv(
            path,
            (row for rows in (heading, arcs(solution)) for row in rows),
            "," if heading else " ",
        )
