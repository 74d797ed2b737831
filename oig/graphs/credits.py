"""Two labels: the credits by the count of ones at each point, and their mean.

Many classes over the same rows are taken at once, one to a *lane* of the last axis.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from oig_solvers.engines.registry import solve
from oig_solvers.model.credits import least_loss, mistakes_by_ones
from oig_solvers.model.grid import Grid, zero_one
from oig_solvers.model.options import Objective, Options
from oig_solvers.support.arrays import Integers, binomials, holding, widen
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.rows import sorted_rows

MAX_COPIES = 100_000  # slots in an agnostic sample

_BYTES_A_CREDIT = 12  # with the copies that taking a minimum makes
_HOPELESS_AXES = 200  # a table with this many is too large already, so the rest go uncounted


def count_credits(
    rows: Integers, copies: Sequence[int], handicap: Integers | None = None
) -> Integers:
    """Two labels: the credit for each count of ones at each point, with a last axis of lanes."""
    require(sum(copies), MAX_COPIES, "slots in an agnostic sample")
    lanes = 1 if handicap is None else handicap.shape[1]
    states = math.prod(count + 1 for count in copies[:_HOPELESS_AXES])
    require_memory(_BYTES_A_CREDIT * lanes * states, "the table of credits by counts")
    return least_loss(rows, [mistakes_by_ones(count) for count in copies], handicap)


def binomial_sum(values: Integers, copies: Sequence[int]) -> Integers:
    """Σ over all labellings of the slots, of values given by counts; one sum for each lane."""
    bound = max(1, int(np.abs(values).max()))
    for count in copies:
        bound <<= count
        by_ones = values.reshape(count + 1, -1)
        values = np.zeros(by_ones.shape[1], holding(bound))
        for part, labellings in zip(by_ones, binomials(count), strict=True):
            values += part.astype(values.dtype) * labellings
    return widen(values.ravel(), bound)


def cube_value(table: Integers, copies: Sequence[int]) -> Fraction:
    """Two labels: the agnostic optimum, on the states."""
    grid = Grid(sorted_rows(table), copies, zero_one(2))
    return solve(grid, Options(Objective.FRACTIONAL)).value
