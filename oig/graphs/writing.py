"""Writing graphs for other solvers, and orientations in the user's own names."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from oig.arguments import door
from oig.graphs.forms import is_on_multisets
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import as_graph
from oig.io.output import suffix_of
from oig.io.records import ARC_COLUMNS, MEMBER_COLUMNS, Column, OrientationRecord
from oig.io.registry import (
    graph_writers,
    orientation_writers,
    write_graph_file,
    write_orientation_file,
)
from oig.io.repeats import find_repeats
from oig.io.text import Source
from oig_solvers.model.evidence import ListedWitness, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.solution import Solution
from oig_solvers.support.arrays import Integers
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
    direction, and adds its chance. A hypergraph has a row for each member of each edge: the edge's
    number from 1, the member, and its chance to be the head. The file appears whole or not at all.

    Parameters
    ----------
    solution : Solution
        From `orient`, under the 0-1 loss and with no lists.
    path : str or path
        `.csv` has a header, and `.edges` and `.txt` have spaces. `.json` also holds the bounds, the
        densest subset and any weights, so that `check` can prove it.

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
    write_orientation_file(orientation_record(solution), path)


def orientation_record(solution: Solution) -> OrientationRecord:
    """The rows that `write_orientation` describes."""
    oriented = _oriented(solution)
    problem = oriented.problem
    heading: Sequence[str]
    if problem.starts is None:
        columns = _arcs(oriented, solution.fractional)
        heading = ARC_COLUMNS[: len(columns)]
    else:
        columns = _members(oriented)
        heading = MEMBER_COLUMNS
    return OrientationRecord(heading, columns, partial(_facts, solution, problem))


def _oriented(solution: Solution) -> Oriented:
    if solution.orientation is None:
        raise InputError("this optimum follows from the fractional one, and has no orientation")
    orientation = solution.orientation.explicit()
    problem = orientation.problem
    if not isinstance(problem, Hypergraph) or problem.list_size != 1 or is_on_multisets(solution):
        cause = "with another loss, with lists or on multisets, an orientation is no list of arcs"
        raise InputError(f"{cause}; write a certificate")
    return Orientation(problem, orientation.shares, orientation.denominator)


def _arcs(oriented: Oriented, fractional: bool) -> list[Column]:
    """The tails and the heads; if fractional, also the chances of those directions."""
    problem = oriented.problem
    pairs = problem.members.reshape(-1, 2)
    shares = oriented.shares.reshape(-1, 2)  # each end's chance to be the head
    first_is_head = shares[:, :1] > shares[:, 1:]
    tails, heads = np.where(first_is_head, pairs[:, ::-1], pairs).T
    columns = [Column(problem.vertex_names, tails), Column(problem.vertex_names, heads)]
    if fractional:
        columns.append(_chances(shares.max(axis=1), problem.payments[::2], oriented.denominator))
    return columns


def _members(oriented: Oriented) -> list[Column]:
    problem = oriented.problem
    return [
        Column(range(1, problem.edges + 1), problem.edge_of),
        Column(problem.vertex_names, problem.members),
        _chances(oriented.shares, problem.payments, oriented.denominator),
    ]


def _chances(shares: Integers, weights: Integers, denominator: int) -> Column:
    kinds: dict[tuple[int, int], int] = {}
    pairs = zip(shares.tolist(), weights.tolist(), strict=True)
    indices = np.fromiter((kinds.setdefault(pair, len(kinds)) for pair in pairs), np.int64)
    return Column([str(Fraction(share, weight * denominator)) for share, weight in kinds], indices)


def _facts(solution: Solution, problem: Hypergraph) -> dict[str, object]:
    """What `check` needs beside the rows."""
    from oig.graphs.certificate import stored_graph  # late, as it brings the checker with it

    return {
        **solution.summary(),
        "fractional": solution.fractional,
        "hyperedges": problem.starts is not None,
        **stored_graph(problem),
        "credits": problem.credits.tolist() if problem.has_credits else None,
        "subset": _densest(solution, problem),
    }


def _densest(solution: Solution, problem: Hypergraph) -> list[Hashable]:
    """The witness as a subset. Weights are a mixture of the sets above each weight."""
    witness = solution.witness
    if not isinstance(witness, ListedWitness):
        return list(witness or ())
    weights = witness.weights
    sets = (weights >= least for least in np.unique(weights[weights > 0]))
    names = problem.vertex_names
    return [names[v] for v in np.flatnonzero(max(sets, key=problem.lower_bound)).tolist()]
