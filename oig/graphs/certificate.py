"""Writing certificates. `oig.checker` reads them, and docs/formats.md describes them."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np

from oig.arguments import door
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.io.output import write_json
from oig.io.text import Source
from oig_solvers.model.evidence import Listed, Orientation
from oig_solvers.model.solution import Solution
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

FORMAT = "oig-certificate"
VERSION = 1
MAX_CERTIFIED_EDGES = 10_000_000
MAX_CERTIFIED_SLOTS = 1_000_000


def require_certifiable(graph: OneInclusionGraph) -> None:
    require(graph.edges, MAX_CERTIFIED_EDGES, "edges in a certificate", "solve without one")
    require(graph.n, MAX_CERTIFIED_SLOTS, "slots in a certificate")


@door
def write_certificate(path: Source, graph: OneInclusionGraph, *solutions: Solution) -> None:
    """Store the class, the sample and solutions of a graph, with their evidence.

    `check` re-proves the file, and so does the stand-alone `oig/checker.py`.

    Parameters
    ----------
    path : str or path
        The JSON file. It is replaced only once the new one is complete.
    graph : OneInclusionGraph
        The graph that was solved.
    *solutions : Solution
        Its fractional optimum, its integral one, or both.

    Raises
    ------
    InputError
        If a solution is of another graph or has no evidence, or the file cannot be written.
    LimitError
        Past 10,000,000 edges or 1,000,000 slots.

    Examples
    --------
    >>> import oig
    >>> graph = oig.realizable_graph(oig.load("thresholds:3"))
    >>> oig.write_certificate("proof.json", graph, oig.orient(graph, fractional=True))
    >>> oig.check("proof.json").fractional.value
    Fraction(3, 4)
    """
    if not solutions or not all(isinstance(solution, Solution) for solution in solutions):
        raise InputError("a certificate needs a solution of the graph")
    require_certifiable(graph)
    document: dict[str, object] = {"format": FORMAT, "version": VERSION}
    document |= graph.task.to_json()
    document["sample"] = graph.sample
    for solution in solutions:
        document["fractional" if solution.fractional else "integral"] = _part(graph, solution)
    write_json(path, document)


def _part(graph: OneInclusionGraph, solution: Solution) -> dict[str, object]:
    """One solution's claims and evidence."""
    if solution.orientation is None or solution.witness is None:
        raise InputError("a value from the formula has no evidence; use another engine")
    orientation = solution.orientation.explicit()
    if orientation.problem not in (graph.problem, graph.hypergraph):
        raise InputError("the solution is of another graph")
    weights = solution.witness.weights
    return {
        **solution.summary(),
        "witness": ([v, int(weights[v])] for v in np.flatnonzero(weights).tolist()),
        "orientation": _predictions(graph, orientation),
    }


def _predictions(
    graph: OneInclusionGraph, orientation: Orientation[Listed]
) -> Iterator[tuple[int, int, dict[str, str]]]:
    """For each edge: its slot, its first member, and the probability of each label."""
    hypergraph = graph.hypergraph
    slots = graph.slots
    if graph.task.loss is None:  # an option is a member, and predicts that member's label
        codes = graph.codes(hypergraph.members.astype(np.int64), slots[hypergraph.edge_of])
    else:
        codes = np.tile(np.arange(graph.task.k), graph.edges)
    names = [str(label) for label in graph.task.hypotheses.labels]
    labels = codes.tolist()
    shares = orientation.shares.tolist()
    firsts = hypergraph.members[hypergraph.option_starts[:-1]].tolist()
    spans = pairwise(orientation.problem.option_starts.tolist())

    @cache
    def chance(share: int) -> str:
        return str(Fraction(share, orientation.denominator))

    for slot, first, (start, end) in zip(slots.tolist(), firsts, spans, strict=True):
        law = {names[labels[j]]: chance(shares[j]) for j in range(start, end) if shares[j]}
        yield slot, first, law
