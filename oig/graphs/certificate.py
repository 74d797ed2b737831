"""Writing certificates. `oig.checker` reads them, and docs/formats.md describes them."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from oig.arguments import door
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.io.output import write_json
from oig.io.text import Source
from oig_solvers.model.evidence import Listed, Orientation
from oig_solvers.model.solution import Solution
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

FORMAT, VERSION = "oig-certificate", 1
MAX_EDGES = 10_000_000
MAX_SLOTS = 1_000_000


def require_certifiable(graph: OneInclusionGraph) -> None:
    require(graph.edges, MAX_EDGES, "edges in a certificate", "solve without one")
    require(graph.n, MAX_SLOTS, "slots in a certificate")


@door
def write_certificate(path: Source, graph: OneInclusionGraph, *solutions: Solution) -> None:
    """Store the class, the sample and these solutions of `graph`, with their evidence."""
    if not isinstance(graph, OneInclusionGraph) or not solutions:
        raise InputError("a certificate needs a one-inclusion graph, and a solution of it")
    require_certifiable(graph)
    document = {
        "format": FORMAT,
        "version": VERSION,
        **graph.task.to_json(),
        "sample": graph.sample,
    }
    for solution in solutions:
        if solution.orientation is None or solution.witness is None:
            raise InputError("a value from the formula has no evidence; use another engine")
        orientation, weights = solution.orientation.explicit(), solution.witness.weights
        if orientation.problem not in (graph.problem, graph.hypergraph):
            raise InputError("the solution is of another graph")
        document["fractional" if solution.fractional else "integral"] = {
            **solution.summary(),
            "witness": ([v, int(weights[v])] for v in np.flatnonzero(weights).tolist()),
            "orientation": predictions(graph, orientation),
        }
    write_json(path, document)


def predictions(graph: OneInclusionGraph, orientation: Orientation[Listed]) -> Iterator[list[Any]]:
    """For each edge: its slot, its first member, and the probability of each label."""
    problem, slots = graph.hypergraph, graph.slots
    if graph.task.loss is None:
        options = graph.codes(problem.members.astype(np.int64), slots[problem.edge_of])
    else:
        options = np.tile(np.arange(graph.task.k), problem.edges)
    names = [str(label) for label in graph.task.hypotheses.labels]
    labels, shares = options.tolist(), orientation.shares.tolist()
    bounds, firsts = (
        orientation.problem.option_starts.tolist(),
        problem.members[problem.option_starts[:-1]].tolist(),
    )
    text = cache(lambda share: str(Fraction(share, orientation.denominator)))
    for e, slot in enumerate(slots.tolist()):
        places = range(bounds[e], bounds[e + 1])
        yield [slot, firsts[e], {names[labels[j]]: text(shares[j]) for j in places if shares[j]}]
