"""A one-inclusion graph's optimum as a Lean proof.

The evidence must list the slots, which that on states or on multisets does not. A graph that Lean
can check is tiny, so it is always solved again, and the proof does not depend on the engine.
"""

from fractions import Fraction

import numpy as np

from oig.graphs.oneinclusion import OneInclusionGraph
from oig.io.output import writing
from oig.io.text import Source
from oig.lean.scope import require_covered
from oig.lean.table import Word, symmetric_table
from oig.lean.text import proof_text
from oig_solvers.engines.registry import solve
from oig_solvers.model.evidence import Listed, ListedWitness, Orientation
from oig_solvers.model.options import Objective, Options
from oig_solvers.model.solution import Solution
from oig_solvers.support.errors import InputError


def write_lean(path: Source, graph: OneInclusionGraph, fractional: Solution) -> Fraction:
    """Write the proof, and return the error that it proves. That must agree with `fractional`."""
    require_covered(graph.task, graph.copies)
    exact = solve(graph.hypergraph, Options(Objective.FRACTIONAL))
    if not fractional.lower <= exact.value <= fractional.upper:
        raise InputError("the solution is of another graph")
    assert exact.orientation is not None
    assert isinstance(exact.witness, ListedWitness)

    sample = [point for point, copies in graph.copies.items() for _ in range(copies)]
    labellings = _labellings(graph)
    hits = dict(zip(labellings, _hits(graph, exact.orientation.explicit()), strict=True))
    table = symmetric_table(graph.task.k, sample, hits)
    witness = [labellings[v] for v in np.flatnonzero(exact.witness.weights)]
    error = exact.value / graph.n
    with writing(path) as file:
        file.write(proof_text(graph.task, sample, error, table, witness))
    return error


def _labellings(graph: OneInclusionGraph) -> list[Word]:
    slots = np.arange(graph.n)
    return [tuple(graph.codes(np.array(v), slots).tolist()) for v in range(graph.vertices)]


def _hits(graph: OneInclusionGraph, orientation: Orientation[Listed]) -> list[list[int]]:
    """By vertex and slot, the share of a right prediction. With no edge there, it is certain."""
    hypergraph = graph.hypergraph
    hits = np.full((graph.vertices, graph.n), orientation.denominator, object)
    hits[hypergraph.members, graph.slots[hypergraph.edge_of]] = orientation.shares.tolist()
    return list(hits.tolist())
