"""Means over all labellings, for classes on too many slots to sum over them."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.measures.batch import HUGE_EXPONENT, Batch
from oig.measures.columns import Column
from oig_solvers.engines.states import ordered_states
from oig_solvers.model.sequential import density
from oig_solvers.support.errors import LimitError

_QUICK_SUM = 1 << 22  # terms


def on_states_or_by_sum(
    batch: Batch,
    from_density: Callable[[Fraction], Fraction],
    by_sum: Callable[[Batch], Column[Fraction]],
    backwards: bool = False,
) -> Column[Fraction]:
    """A function of the whole agnostic graph's density, by its states where those are quicker."""
    universe = batch.universe
    if universe.k == 2:
        terms = math.prod(copies + 1 for copies in universe.copies[:HUGE_EXPONENT])
    else:
        terms = universe.k ** min(universe.n, HUGE_EXPONENT)
    if terms <= _QUICK_SUM:
        return by_sum(batch)

    def on_states(hypotheses: HypothesisClass) -> Fraction:
        grid = OneInclusionGraph(Task(hypotheses, agnostic=True), universe.sample).grid
        states = ordered_states(grid, terms, backwards)
        return from_density(density(states, np.ones((grid.n, grid.k), bool)))

    try:
        return batch.each(on_states, "states, read backwards" if backwards else "states")
    except LimitError as swollen:
        try:
            return by_sum(batch)
        except LimitError as too_many:
            raise LimitError(f"{swollen}; {too_many}") from None
