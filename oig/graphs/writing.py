"""Writing graphs for other solvers, and orientations in the user's own names."""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from oig.arguments import door
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import as_graph
from oig.io.output import suffix_of, write_csv, write_json, writing
from oig.io.text import Source
from oig.labels import word
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.solution import Solution
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

GRAPH_SUFFIXES = (".edges", ".graph", ".mtx", ".g6", ".graphml", ".hgr")
ORIENTATION_SUFFIXES = (".csv", ".edges", ".txt", ".json")
MAX_GRAPH6 = 5000  # vertices; the format is quadratic


@door
def write_graph(graph: Any, path: Source) -> None:
    """Write a realizable or a plain graph for other solvers; the extension picks the format.

    Labellings are numbered in lexicographic order. Only hMETIS (.hgr) can hold hyperedges.
    """
    suffix = suffix_of(path, GRAPH_SUFFIXES)
    graph = as_graph(graph)
    if isinstance(graph, OneInclusionGraph) and graph.task.agnostic:
        raise InputError("graph files have no place for credits, so the graph must be realizable")
    problem = graph.hypergraph
    if problem.starts is not None and suffix != ".hgr":
        raise InputError("the graph has edges with more than two members; write it as .hgr")
    with writing(path, "wb" if suffix in (".g6", ".graphml") else "w") as file:
        if suffix in (".g6", ".graphml"):
            import networkx as nx

            names = [
                word(name) if isinstance(name, tuple) else str(name)
                for name in problem.names or range(problem.vertices)
            ]
            named = nx.empty_graph(names)
            named.add_edges_from((names[u], names[v]) for u, v in problem.members.reshape(-1, 2))
            if (len(named), named.size()) != (problem.vertices, problem.edges):
                raise InputError(f"{suffix} would merge parallel edges, or names that read alike")
            if suffix == ".g6":
                require(problem.vertices, MAX_GRAPH6, "vertices in graph6")
                file.write(nx.to_graph6_bytes(named, header=False))
            else:
                nx.write_graphml(named, file)
        else:
            file.writelines(f"{line}\n" for line in _lines(problem, suffix))


def _lines(problem: Hypergraph, suffix: str) -> Iterator[str]:
    n, m, members, bounds = (
        problem.vertices,
        problem.edges,
        problem.members + 1,
        problem.option_starts,
    )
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
    orientation = None if solution.orientation is None else solution.orientation.explicit()
    problem = None if orientation is None else orientation.problem
    if orientation is None or not isinstance(problem, Hypergraph) or not problem.is_graph:
        raise InputError("only the orientation of a graph is a list of arcs; write a certificate")
    q = orientation.denominator
    shares, pairs = orientation.shares.reshape(-1, 2), problem.members.reshape(-1, 2)
    ends = np.where(shares[:, :1] > shares[:, 1:], pairs[:, ::-1], pairs)
    name = (problem.names or range(problem.vertices)).__getitem__
    columns = [map(name, side) for side in ends.T.tolist()]
    chances = (str(Fraction(share, q)) for share in shares.max(axis=1).tolist())
    return zip(*columns, *[chances] * solution.fractional, strict=True)


@door
def write_orientation(solution: Solution, path: Source) -> None:
    """Write a plain graph's orientation in its own names. JSON also holds the densest subset."""
    suffix = suffix_of(path, ORIENTATION_SUFFIXES)
    if suffix == ".json":
        head = {"format": "oig-orientation", "version": 1, **solution.summary()}
        subset = list(solution.witness or ())
        write_json(path, head | {"subset": subset, "orientation": arcs(solution)})
    elif suffix == ".csv":
        heading = ["tail", "head", "probability"][: 2 + solution.fractional]
        write_csv(path, itertools.chain([heading], arcs(solution)))
    else:
        write_csv(path, arcs(solution), " ")
