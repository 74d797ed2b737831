"""Grids, solved on the states of their decision diagram, with no list of vertices.

Only the searches are here: for an order of the slots, and for a dense product of sets of labels.
What they return is checked in `model.states` and `model.sequential`.
"""

import numpy as np

from oig_solvers.engines.registry import GRIDS, engine
from oig_solvers.engines.states.order import tree_order
from oig_solvers.engines.states.product import dense_product
from oig_solvers.model.evidence import Evidence
from oig_solvers.model.grid import Grid
from oig_solvers.model.options import Objective, Options
from oig_solvers.model.sequential import Sequential
from oig_solvers.model.states import States


@engine("states", GRIDS, [Objective.FRACTIONAL])
def solve(grid: Grid, options: Options) -> Evidence[Sequential]:
    states = States(grid, tree_order(grid.table), options.most_work)
    subsets = np.ones((grid.n, grid.k), bool) if grid.is_cube else dense_product(states)
    return Evidence(Sequential(states), subsets)
