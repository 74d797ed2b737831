"""Writing graphs for other solvers, and orientations in the user's own names."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from oig.arguments import door
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import as_graph
from oig.io.output import suffix_of
from oig.io.records import OrientationRecord
from oig.io.registry import (
    graph_writers,
    orientation_writers,
    write_graph_file,
    write_orientation_file,
)
from oig.io.repeats import find_repeats
from oig.io.text import Source
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.solution import Solution
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import counted

GRAPH_SUFFIXES = tuple(sorted(graph_writers()))
ORIENTATION_SUFFIXES = tuple(sorted(orientation_writers()))


@door
def write_graph(graph: object, path: Source, *, weight: str | int | bool | None = None) -> None:
    """Write a realizable or a plain graph for other solvers.

    Vertices are numbered from 1, and labellings in lexicographic order; GraphML keeps their names.
    The file appears whole or not at all, and `read_graph` reads it as the same graph. A `.npy` file
    is the array of edges: it numbers from 0, keeps parallel edges, and ends with the last vertex
    that has an edge.

    Parameters
    ----------
    graph : OneInclusionGraph, networkx graph, (m, 2) array of integers, or from `read_graph`
        A loss or a list size is not written.
    path : str or path
        The extension picks the format: `.edges`, `.graph` (METIS), `.mtx` (Matrix Market),
        `.dimacs`, `.g6` (graph6), `.graphml`, `.npy` or `.hgr` (hMETIS). Only the last holds
        hyperedges.
    weight : str, int or bool, optional
        As `orient` takes it. Weights are written exactly, and only `.edges` holds every fraction.

    Raises
    ------
    InputError
        If the graph is agnostic, the format is unknown or cannot hold it, or the path cannot be
        written.

    Examples
    --------
    >>> import oig
    >>> oig.write_graph(oig.realizable_graph(oig.load("cube:3")), "cube.graph")
    >>> oig.read_graph("cube.graph")
    <PlainGraph: 8 vertices, 12 edges>
    """
    ours = as_graph(graph, weight)
    if isinstance(ours, OneInclusionGraph) and ours.task.agnostic:
        raise InputError("graph files have no place for credits, so the graph must be realizable")
    repeats = int(find_repeats(ours.hypergraph).sum())
    if repeats and suffix_of(path, GRAPH_SUFFIXES) != ".npy":
        cause = f"reading the file would merge {counted(repeats, 'parallel edge')}"
        raise InputError(f"{cause}; write a multigraph as .npy")
    write_graph_file(ours.hypergraph, path)


@door
def write_orientation(solution: Solution, path: Source) -> None:
    """Write a graph's orientation in its own names, one edge a row.

    A row is the tail, which pays, and the head. A fractional orientation gives the likelier
    direction, and adds its chance. The file appears whole or not at all.

    Parameters
    ----------
    solution : Solution
        From `orient`, for a graph with no hyperedges under the 0-1 loss.
    path : str or path
        `.csv` has a header, and `.edges` and `.txt` have spaces. `.json` also holds the bounds and
        the densest subset.

    Raises
    ------
    InputError
        If the solution is no list of arcs, the format is unknown, or the path cannot be written.

    Examples
    --------
    >>> import oig
    >>> from pathlib import Path
    >>> oig.write_orientation(oig.orient([[0, 1]], fractional=True), "edge.csv")
    >>> Path("edge.csv").read_text().split()
    ['tail,head,probability', '0,1,1/2']
    """
    subset = solution.witness or ()
    record = OrientationRecord(arcs(solution), solution.fractional, solution.summary(), subset)
    write_orientation_file(record, path)


def arcs(solution: Solution) -> Iterator[Sequence[object]]:
    """A plain graph's edges as (tail, head); if fractional, with the chance of that direction."""
    if solution.orientation is None:
        raise InputError("this optimum follows from the fractional one, and has no orientation")
    orientation = solution.orientation.explicit()
    problem = orientation.problem
    if not isinstance(problem, Hypergraph) or not problem.is_graph:
        raise InputError("only the orientation of a graph is a list of arcs; write a certificate")

    pairs = problem.members.reshape(-1, 2)
    shares = orientation.shares.reshape(-1, 2)  # each end's chance to be the head
    first_is_head = shares[:, :1] > shares[:, 1:]
    tails, heads = np.where(first_is_head, pairs[:, ::-1], pairs).T.tolist()
    name_of = (problem.names or range(problem.vertices)).__getitem__
    columns: list[Iterable[object]] = [map(name_of, tails), map(name_of, heads)]
    if solution.fractional:
        larger_shares = shares.max(axis=1).tolist()
        columns.append(str(Fraction(share, orientation.denominator)) for share in larger_shares)
    return zip(*columns, strict=True)
