"""Grids, solved on the states of their decision diagram, with no list of vertices.

Only the searches are here: for an order of the slots, and for a dense product of sets of labels.
What they return is checked in `model.states` and `model.sequential`.
"""

import random
from contextlib import suppress
from dataclasses import replace

import numpy as np

from oig_solvers.engines.registry import GRIDS, engine
from oig_solvers.engines.states.order import tree_order
from oig_solvers.engines.states.product import dense_product
from oig_solvers.model.evidence import Evidence
from oig_solvers.model.grid import Grid
from oig_solvers.model.options import Objective, Options
from oig_solvers.model.sequential import Sequential
from oig_solvers.model.states import States
from oig_solvers.support.errors import LimitError
from oig_solvers.support.limits import require
from oig_solvers.support.rows import sorted_rows

_SPARE_WORK = 40_000_000  # for each further order, about a tenth of a second
_PROBED_FROM = 512  # columns
_PROBED = 128
_PROBE_WORK = 400_000_000  # states that take this much would pass the limit on all the columns


@engine("states", GRIDS, [Objective.FRACTIONAL])
def solve(grid: Grid, options: Options) -> Evidence[Sequential]:
    states = ordered_states(grid, options.most_work)
    best = Sequential(states)
    if grid.is_cube:  # every order gives the optimum
        return Evidence(best, np.ones((grid.n, grid.k), bool))

    subsets = dense_product(states)
    lower = best.lower_bound(subsets)
    for other in _other_orders(list(states.order)):
        if best.largest_load() == lower or grid.table.size > _SPARE_WORK:
            break
        with suppress(LimitError):
            rival = Sequential(States(grid, other, _SPARE_WORK))
            best = min(best, rival, key=Sequential.largest_load)
    return Evidence(best, subsets)


def ordered_states(grid: Grid, most_work: int | None = None, backwards: bool = False) -> States:
    """The states, with like columns next to each other. Raises `LimitError` if they swell."""
    if most_work is not None:
        require(grid.table.size, most_work, "cells to read for the states")
    if len(grid.copies) > _PROBED_FROM:
        # Even ordering so many columns takes long, so see first whether a few of them swell.
        few = random.Random(0).sample(range(len(grid.copies)), _PROBED)
        probe = replace(grid, table=sorted_rows(grid.table[:, sorted(few)]), copies=[1] * _PROBED)
        try:
            ordered_states(probe, _PROBE_WORK)
        except LimitError:
            raise LimitError(f"the class's states swell on just {_PROBED} points") from None
    order = tree_order(grid.table)
    return States(grid, order[::-1] if backwards else order, most_work)


def _other_orders(order: list[int]) -> list[list[int]]:
    """Orders that may have more states, but a better learner.

    The learner loses by what its adversary learns before choosing each slot's labels. That choice
    is closest in the middle of a chain, so it pays to read the middle first.
    """
    count = len(order)
    middle = count // 2
    third = count // 3
    outwards = sorted(range(count), key=lambda place: abs(place - middle))
    return [
        order[::-1],
        order[third:] + order[:third][::-1],
        [order[place] for place in outwards],
    ]
