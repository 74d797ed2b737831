"""The named quantities, each computed for a whole batch at once."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.graphs.credits import MAX_COPIES, binomial_sum, count_credits, least_loss
from oig.measures.batch import Batch, Column, Inapplicable, quantity
from oig.measures.dimensions import Splits, pseudo_cube
from oig_solvers.engines import exhaustive
from oig_solvers.engines.exhaustive.plan import plan
from oig_solvers.engines.registry import solve
from oig_solvers.model.evidence import Listed, Orientation
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective, Options
from oig_solvers.support.arrays import Array, holding, offsets
from oig_solvers.support.errors import LimitError
from oig_solvers.support.limits import require, require_memory

MAX_CUT_ENDS = 50_000_000
MAX_CORRELATIONS = 20_000_000_000
_EXHAUSTIVE_CELLS = 1 << 27  # enough for the 6-cube
_UNION_ENDS = 1 << 21


def integers(values: Any, method: str = "") -> Column:
    distinct, codes = np.unique(values, return_inverse=True)
    return Column(codes, distinct.tolist(), method)


def ratios(tops: Array, bottoms: Any, method: str = "") -> Column:
    top, bottom = integers(tops), integers(np.broadcast_to(bottoms, len(tops)))
    pairs = integers(top.codes * len(bottom.values) + bottom.codes)
    split = (divmod(pair, len(bottom.values)) for pair in pairs.values)
    return Column(
        pairs.codes, [Fraction(top.values[a], bottom.values[b]) for a, b in split], method
    )


def each(batch: Batch, function: Callable[[HypothesisClass], Any], method: str = "") -> Column:
    """A quantity that is computed one class at a time."""
    values = [function(batch.hypotheses(i)) for i in range(len(batch))]
    return Column(np.arange(len(batch)), values, method)


def mapped(column: Column, function: Callable[[Any], Any]) -> Column:
    return column._replace(values=[function(value) for value in column.values])


def require_binary(batch: Batch, total: bool = False) -> None:
    hypotheses = batch.universe.hypotheses
    if len(hypotheses.labels) != 2 or (total and hypotheses.is_partial):
        raise Inapplicable(f"it needs two labels{' and no undefined ones' * total}")


@quantity
def hypotheses(batch: Batch) -> Column:
    return each(batch, lambda found: found)


@quantity
def n(batch: Batch) -> Column:
    return Column(np.zeros(len(batch), int), [batch.universe.n])


@quantity
def labels(batch: Batch) -> Column:
    return Column(np.zeros(len(batch), int), [len(batch.universe.hypotheses.labels)])


@quantity
def size(batch: Batch) -> Column:
    return integers(batch.sizes)


@quantity
def natarajan(batch: Batch) -> Column:
    return integers(batch.universe.splits.largest(batch.member)[0])


@quantity
def vc(batch: Batch) -> Column:
    require_binary(batch)
    return batch["natarajan"]


@quantity
def ds(batch: Batch) -> Column:
    if len(batch.universe.hypotheses.labels) == 2:
        return batch["vc"]
    return each(batch, lambda found: len(pseudo_cube(found.table)[0]))


@quantity
def graph_dimension(batch: Batch) -> Column:
    splits = Splits(batch.universe.hypotheses.table, against_rest=True)
    return integers(splits.largest(batch.member)[0])


@quantity
def littlestone(batch: Batch) -> Column:
    return integers(batch.universe.splits.littlestone(batch.member))


@quantity
def maximum(batch: Batch) -> Column:
    """Whether the class meets Sauer's bound."""
    require_binary(batch, total=True)
    most = mapped(batch["vc"], lambda d: sauer_bound(batch.universe.n, d))
    return integers(np.array(most.values, object)[most.codes] == batch.sizes)


def sauer_bound(n: int, vc: int) -> int:
    return sum(math.comb(n, i) for i in range(vc + 1))


@quantity
def ample(batch: Batch) -> Column:
    """Whether the class shatters as many sets as it has rows."""
    require_binary(batch, total=True)
    splits, table = batch.universe.splits, batch.universe.hypotheses.table
    # The splits leave out copies of a column, and a varying column's copy breaks ampleness.
    slots = np.array(list(batch.universe.copies.values())) @ (table.min(axis=0) < table.max(axis=0))
    return integers(
        (splits.count(batch.member, batch.sizes) == batch.sizes) & (slots == len(splits.splits))
    )


def _present(batch: Batch) -> Array:
    """Which vertices of the realizable graph each class has."""
    return np.asarray(batch.member[(batch.universe.hypotheses.table >= 0).all(axis=1)])


def _live(batch: Batch) -> Array:
    """For each member of each edge, whether the class has both it and another member."""
    graph = batch.universe.graph
    inside = _present(batch)[graph.members]
    counts = np.add.reduceat(inside, graph.option_starts[:-1], axis=0, dtype=np.int16)
    return np.asarray(inside & (counts > 1)[graph.edge_of])


@quantity
def edges(batch: Batch) -> Column:
    return integers(
        np.logical_or.reduceat(_live(batch), batch.universe.graph.option_starts[:-1]).sum(axis=0)
    )


@quantity
def min_degree(batch: Batch) -> Column:
    present = _present(batch)
    degrees = np.where(present, 0, np.int32(1 << 30))
    for v, live in zip(batch.universe.graph.members, _live(batch), strict=True):
        degrees[v] += live
    return integers(degrees.min(axis=0))


def _realizable(batch: Batch) -> tuple[Hypergraph, Array, Array]:
    """A row that a class lacks gets so much credit that it never matters."""
    graph, present = batch.universe.graph, _present(batch)
    return graph, np.where(present, 0, graph.degrees[:, None] + 1), present


def agnostic_problems(batch: Batch) -> tuple[Hypergraph, Array, None]:
    """The agnostic graph, and each class's credits on it."""
    universe = batch.universe
    task, slots = Task(universe.hypotheses), universe.n
    require(
        slots * task.k ** min(slots, 200), MAX_CUT_ENDS, "ends of edges in a search for subsets"
    )
    return universe.agnostic_graph, batch.once("credits", _credits), None


def _credits(batch: Batch) -> Array:
    universe = batch.universe
    task, slots = Task(universe.hypotheses), universe.n
    require_memory(4 * len(batch) * task.k ** min(slots, 200), "the credits of all labellings")
    rows = np.repeat(universe.hypotheses.table, list(universe.copies.values()), axis=1)
    return least_loss(rows, [task.costs] * slots, _handicap(batch))


def _handicap(batch: Batch) -> Array:
    """More loss than any labelling can cause, for the rows that a class lacks."""
    return np.multiply(~batch.member, batch.universe.n + 1, dtype=holding(batch.universe.n + 1))


def _densest(graph: Hypergraph, credits: Array, start: Array | None) -> Column:
    """The largest density, with no closed form: over all subsets if that fits, else by min cut."""
    try:
        fits = graph.vertices <= 512 and plan(graph).cells <= _EXHAUSTIVE_CELLS
    except LimitError:
        fits = False
    if fits:
        subsets, totals = exhaustive.densest(graph, credits, start)
        return ratios(totals, subsets.sum(axis=0), "exhaustive")
    values = [
        solve(union(graph, column[:, None]), Options(Objective.FRACTIONAL)).lower
        for column in credits.T
    ]
    return Column(np.arange(len(values)), values, "min cut")


@quantity
def density(batch: Batch) -> Column:
    """The realizable graph's largest density, which is its fractional optimum."""
    return _densest(*_realizable(batch))


@quantity
def outdegree(batch: Batch) -> Column:
    return mapped(batch["density"], math.ceil)


@quantity
def densest(batch: Batch) -> Column:
    """The agnostic graph's largest discounted density."""
    return _densest(*agnostic_problems(batch))


@quantity
def whole(batch: Batch) -> Column:
    """The whole agnostic graph's discounted density."""
    universe = batch.universe
    k, slots, copies = len(universe.hypotheses.labels), universe.n, list(universe.copies.values())
    require(slots, MAX_COPIES, "slots in an agnostic sample")
    if k == 2:
        totals = binomial_sum(
            count_credits(universe.hypotheses.table, copies, _handicap(batch)), copies
        )
    else:
        totals = batch.once("credits", _credits).sum(axis=0)
    credit = integers(totals, "sum over all labellings")
    return mapped(credit, lambda total: Fraction(slots * (k - 1), k) - Fraction(total, k**slots))


@quantity
def agnostic(batch: Batch) -> Column:
    """The agnostic optimum. With two labels it takes Lemma 19 on trust."""
    return batch["whole" if len(batch.universe.hypotheses.labels) == 2 else "densest"]


@quantity
def rademacher(batch: Batch) -> Column:
    """The mean over signs σ of max over h of ⟨σ, h⟩ / n, from that definition."""
    require_binary(batch, total=True)
    universe, copies = batch.universe, list(batch.universe.copies.values())
    cells, kind = math.prod(c + 1 for c in copies[:200]), holding(3 * universe.n + 1)
    require(universe.n, MAX_COPIES, "slots in a Rademacher complexity")
    require(
        cells * len(universe.hypotheses),
        MAX_CORRELATIONS,
        "correlations in a Rademacher complexity",
    )
    require_memory(16 * cells * len(batch), "the Rademacher complexity")
    sums = [np.arange(-c, c + 1, 2, dtype=kind) for c in copies]  # of the signs at one point
    best = np.full((cells, len(batch)), -universe.n, kind)
    for row, member in zip(universe.hypotheses.table.tolist(), batch.member, strict=True):
        terms = (
            signs if label else -signs for label, signs in zip(row[::-1], sums[::-1], strict=True)
        )
        correlation = reduce(lambda total, term: np.add.outer(term, total).ravel(), terms)
        absent = ~member * np.array(2 * universe.n, kind)
        np.maximum(best, correlation[:, None] - absent, out=best)
    totals = integers(binomial_sum(best, copies), "sum over all signs")
    return mapped(totals, lambda total: Fraction(total, universe.n << universe.n))


def union(graph: Hypergraph, credits: Array) -> Hypergraph:
    """One copy of the graph for each column of credits, side by side."""
    copies = credits.shape[1]
    members = (graph.members + graph.vertices * np.arange(copies, dtype=np.uint32)[:, None]).ravel()
    starts = None if graph.starts is None else offsets(np.tile(graph.sizes, copies))
    return Hypergraph(graph.vertices * copies, members, starts, credits.T.ravel())


def orient_all(
    graph: Hypergraph, credits: Array, alike: Column, fractional: bool
) -> list[tuple[Array, Orientation[Listed]]]:
    """Optimal orientations of all the classes, with those of one density solved side by side."""
    found, step = [], max(1, _UNION_ENDS // (len(graph.members) + 1))
    groups = mapped(alike, Fraction if fractional else math.ceil)
    keys = np.unique(np.array(groups.values, object), return_inverse=True)[1][groups.codes]
    for key in np.unique(keys):
        lanes = np.flatnonzero(keys == key)
        for part in np.split(lanes, range(step, len(lanes), step)):
            orientation = solve(
                union(graph, credits[:, part]), Options(Objective.of(fractional))
            ).orientation
            assert orientation is not None
            found.append((part, orientation.explicit()))
    return found


def _largest_loads(batch: Batch, problems: Any, alike: str) -> Column:
    """The largest load of an optimal fractional orientation, and of an integral one."""
    graph, credits, _ = problems(batch)
    columns = []
    for fractional in (True, False):
        tops, bottoms = np.zeros((2, len(batch)), object)
        for lanes, orientation in orient_all(graph, credits, batch[alike], fractional):
            tops[lanes] = orientation.loads().reshape(len(lanes), -1).max(axis=1).tolist()
            bottoms[lanes] = orientation.denominator
        columns.append(ratios(tops, bottoms))
    a, b = columns
    pairs = integers(a.codes * len(b.values) + b.codes, "orientation by flow")
    return mapped(
        pairs, lambda pair: (a.values[pair // len(b.values)], b.values[pair % len(b.values)])
    )


@quantity
def loads(batch: Batch) -> Column:
    return _largest_loads(batch, _realizable, "density")


@quantity
def agnostic_loads(batch: Batch) -> Column:
    return _largest_loads(batch, agnostic_problems, "densest")
