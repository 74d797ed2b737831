"""A batch's orientation problems: one graph for all classes, and each class's credits on it."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig.classes.task import Task
from oig.measures.batch import HUGE_EXPONENT, Batch, Universe
from oig.measures.columns import Column
from oig_solvers.engines.registry import solve
from oig_solvers.model.credits import least_loss
from oig_solvers.model.evidence import Listed, Orientation
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective, Options
from oig_solvers.support.arrays import Flags, Integers, holding, offsets
from oig_solvers.support.limits import require, require_memory

MAX_CUT_ENDS = 50_000_000
_UNION_ENDS = 1 << 21  # of the copies of a graph that are oriented in one call
_BYTES_A_CREDIT = 4


class Problems(NamedTuple):
    graph: Hypergraph
    credits: Integers  # [vertex, class]
    present: Flags | None  # [vertex, class], or None where every class has every vertex


def present_vertices(batch: Batch) -> Flags:
    """[vertex, class]: which vertices of the realizable graph each class has."""
    return batch.member[batch.universe.is_total]


def realizable_problems(batch: Batch) -> Problems:
    """A row that a class lacks gets so much credit that it never matters."""
    graph = batch.universe.graph
    present = present_vertices(batch)
    return Problems(graph, np.where(present, 0, graph.degrees[:, None] + 1), present)


def agnostic_problems(batch: Batch) -> Problems:
    universe = batch.universe
    ends = universe.n * _labellings(universe)
    require(ends, MAX_CUT_ENDS, "ends of edges in a search for subsets")
    return Problems(universe.agnostic_graph, batch.once(agnostic_credits), None)


def agnostic_credits(batch: Batch) -> Integers:
    """[labelling, class]: the fewest mistakes of any of the class's rows."""
    universe = batch.universe
    size = _BYTES_A_CREDIT * len(batch) * _labellings(universe)
    require_memory(size, "the credits of all labellings")
    rows = np.repeat(universe.hypotheses.table, universe.copies, axis=1)
    costs = Task(universe.hypotheses).costs
    return least_loss(rows, [costs] * universe.n, handicaps(batch))


def handicaps(batch: Batch) -> Integers:
    """[row, class]: more loss than any labelling can cause, for the rows that a class lacks."""
    too_much = batch.universe.n + 1
    return np.multiply(~batch.member, too_much, dtype=holding(too_much))


def _labellings(universe: Universe) -> int:
    return int(universe.k ** min(universe.n, HUGE_EXPONENT))


def side_by_side(graph: Hypergraph, credits: Integers) -> Hypergraph:
    """One copy of the graph for each column of credits."""
    copies = credits.shape[1]
    first_vertices = graph.vertices * np.arange(copies, dtype=np.uint32)
    members = (graph.members + first_vertices[:, None]).ravel()
    starts = None if graph.starts is None else offsets(np.tile(graph.sizes, copies))
    return Hypergraph(graph.vertices * copies, members, starts, credits.T.ravel())


def orient_all(
    problems: Problems, densities: Column[Fraction], fractional: bool
) -> Iterator[tuple[Integers, Orientation[Listed]]]:
    """Groups of classes, each with an optimal orientation of their graphs side by side.

    Only classes with one optimum share a group, so the orientation is optimal for each of them.
    """
    optima = [value if fractional else math.ceil(value) for value in densities.values]
    _, group_of_code = np.unique(np.array(optima, object), return_inverse=True)
    group_of = group_of_code[densities.codes]
    at_once = max(1, _UNION_ENDS // (len(problems.graph.members) + 1))
    options = Options(Objective.of(fractional))
    for group in np.unique(group_of):
        alike = np.flatnonzero(group_of == group)
        for first in range(0, len(alike), at_once):
            classes = alike[first : first + at_once]
            union = side_by_side(problems.graph, problems.credits[:, classes])
            orientation = solve(union, options).orientation
            assert orientation is not None
            yield classes, orientation.explicit()
