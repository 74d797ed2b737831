"""The largest densities of the realizable and the agnostic graph, which are their optima."""

import math
from fractions import Fraction
from functools import partial

from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Sample, Task
from oig.graphs.credits import MAX_COPIES, binomial_sum, count_credits
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import orient
from oig.measures import small_cuts
from oig.measures.batch import Batch
from oig.measures.columns import Column, integers, listed, ratios
from oig.measures.declaration import Role, built_in
from oig.measures.problems import (
    Problems,
    agnostic_credits,
    agnostic_problems,
    handicaps,
    realizable_problems,
    side_by_side,
)
from oig.measures.structured import on_states_or_by_sum
from oig_solvers.engines import exhaustive
from oig_solvers.engines.exhaustive.plan import plan
from oig_solvers.engines.registry import solve
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective, Options
from oig_solvers.support.errors import LimitError
from oig_solvers.support.limits import require
from oig_solvers.support.text import brief

_EXHAUSTIVE_VERTICES = 512  # past which even planning the search is not worth its time
_EXHAUSTIVE_CELLS = 1 << 27  # enough for the 6-cube
# The vertices up to which all subsets are quick in a census: with pairs, and with hyperedges.
_QUICK_CUBE = 32
_QUICK_GRID = 9


@built_in(Role.NUMBER, invariant=True)
def density(batch: Batch) -> Column[Fraction]:
    """The realizable graph's largest density, which is its fractional optimum."""
    return _largest_densities(realizable_problems(batch))


@built_in(Role.NUMBER, invariant=True)
def outdegree(batch: Batch) -> Column[int]:
    """The realizable graph's integral optimum."""
    return batch.once(density).mapped(math.ceil)


@built_in(Role.PARAMETER, invariant=True)
def densest(batch: Batch) -> Column[Fraction]:
    """The agnostic graph's largest discounted density."""
    return _largest_densities(agnostic_problems(batch))


@built_in(Role.NUMBER, invariant=True)
def whole(batch: Batch) -> Column[Fraction]:
    """The whole agnostic graph's discounted density: edges a vertex, less the mean credit."""
    require(batch.universe.n, MAX_COPIES, "slots in an agnostic sample")
    return on_states_or_by_sum(batch, lambda density: density, _whole_by_sum)


def _whole_by_sum(batch: Batch) -> Column[Fraction]:
    universe = batch.universe
    n = universe.n
    k = universe.k
    if k == 2:
        by_counts = count_credits(universe.hypotheses.table, universe.copies, handicaps(batch))
        totals = binomial_sum(by_counts, universe.copies)
    else:
        totals = batch.once(agnostic_credits).sum(axis=0)
    undiscounted = Fraction(n * (k - 1), k)
    credits = integers(totals, "sum over all labellings")
    return credits.mapped(lambda total: undiscounted - Fraction(total, k**n))


@built_in(Role.NUMBER, invariant=True)
def agnostic(batch: Batch) -> Column[Fraction]:
    """The agnostic graph's fractional optimum. With two labels it takes Lemma 19 on trust."""
    if batch.universe.k == 2:
        return batch.once(whole)
    try:
        return batch.once(densest)
    except LimitError:
        return batch.each(partial(_certified_optimum, batch.universe.sample), "an orientation")


def _certified_optimum(sample: Sample, hypotheses: HypothesisClass) -> Fraction:
    solution = orient(OneInclusionGraph(Task(hypotheses, agnostic=True), sample), fractional=True)
    if solution.status != "certified":
        bounds = f"[{brief(solution.lower)}, {brief(solution.upper)}]"
        raise LimitError(f"at this size the agnostic optimum is only known to lie in {bounds}")
    return solution.value


def _largest_densities(problems: Problems) -> Column[Fraction]:
    """With no closed form: over all subsets if that fits, and else by min cut."""
    graph, credits, present = problems
    if _suits_small_cuts(problems):
        return ratios(*small_cuts.largest_densities(problems), "min cut")
    if _can_be_exhausted(graph):
        subsets, totals = exhaustive.densest(graph, credits, present)
        return ratios(totals, subsets.sum(axis=0), "exhaustive")
    options = Options(Objective.FRACTIONAL)
    solutions = (solve(side_by_side(graph, each[:, None]), options) for each in credits.T)
    return listed([solution.lower for solution in solutions], "min cut")


def _suits_small_cuts(problems: Problems) -> bool:
    """Whether they are parts of a graph, or many credits on it, and all subsets would be slow."""
    graph, credits, present = problems
    if graph.vertices <= (_QUICK_CUBE if graph.starts is None else _QUICK_GRID):
        return False
    return credits.shape[1] > 1 or (present is not None and not present.all())


def _can_be_exhausted(graph: Hypergraph) -> bool:
    if graph.vertices > _EXHAUSTIVE_VERTICES:
        return False
    try:
        return plan(graph).cells <= _EXHAUSTIVE_CELLS
    except LimitError:
        return False
