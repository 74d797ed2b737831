"""Carry out a plan: fill its tables forwards, and read a best subset off them backwards."""

import numpy as np

from oig_solvers.engines.exhaustive.plan import (
    LEFT_STRIDE,
    NO_VERTEX,
    RIGHT_STRIDE,
    VERTEX,
    Leaves,
    Plan,
    Steps,
)
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require_memory

_LANES = 128  # enough to fill vector registers, and few enough to stay in cache
_ENTRIES = 1 << 26  # cells times lanes; past this, fewer lanes are taken at once


def maximise(plan: Plan, gains: Integers, found: Flags) -> Flags:
    """The lanes in which some subset has a positive gain. Their best are written into `found`.

    gains : (vertices + 1, lanes), the last row for the edges, in a type that holds every sum
    found : (vertices, lanes)
    """
    lanes = gains.shape[1]
    at_once = min(lanes, _LANES, max(1, _ENTRIES // plan.cells))
    require_memory(plan.cells * at_once * gains.itemsize, "the exhaustive search")
    tables = np.zeros((plan.cells, at_once), gains.dtype)
    positive = np.zeros(lanes, bool)
    _eliminate(plan.leaves, plan.steps, gains, tables, found, positive)
    return positive


@kernel
def _eliminate(
    leaves: Leaves, steps: Steps, gains: Integers, tables: Integers, found: Flags, positive: Flags
) -> None:
    """`maximise`, for one block of lanes after another.

    tables : (cells, lanes of a block), scratch; the last cell ends as the largest gain
    positive : (lanes,), filled
    """
    for first in range(0, len(positive), tables.shape[1]):
        lanes = min(tables.shape[1], len(positive) - first)
        for cell in range(len(leaves.factor)):
            factor = leaves.factor[cell]
            gain = gains[leaves.row[cell], first:]
            leaf = tables[cell]
            for lane in range(lanes):
                leaf[lane] = factor * gain[lane]
        for s in range(len(steps.result)):
            _join(steps, s, tables)
        for lane in range(lanes):
            positive[first + lane] = tables[-1, lane] > 0
            if positive[first + lane]:
                _read_back(steps, tables[:, lane], found[:, first + lane])


@inline
def _join(steps: Steps, s: int, tables: Integers) -> None:
    """Fill step s's result: the sum of its two tables, with its vertex out or in as is better."""
    left, right = steps.left[s], steps.right[s]  # the cells that match cell i of the result
    result = steps.result[s]
    width = steps.width[s]
    scope = steps.scopes[s]
    narrow = tables.dtype.type  # numba would add in 64 bits, and fit fewer lanes in a register
    for i in range(1 << width):
        left_out, left_in = tables[left], tables[left + scope[width, LEFT_STRIDE]]
        right_out, right_in = tables[right], tables[right + scope[width, RIGHT_STRIDE]]
        best = tables[result + i]
        for lane in range(len(best)):
            if_out = narrow(left_out[lane] + right_out[lane])
            if_in = narrow(left_in[lane] + right_in[lane])
            best[lane] = max(if_out, if_in)

        # From i to i + 1, the trailing ones fall and the next bit rises.
        bit = 0
        while (i >> bit) & 1:
            left -= scope[bit, LEFT_STRIDE]
            right -= scope[bit, RIGHT_STRIDE]
            bit += 1
        left += scope[bit, LEFT_STRIDE]
        right += scope[bit, RIGHT_STRIDE]


@inline
def _read_back(steps: Steps, table: Integers, inside: Flags) -> None:
    """For one lane, decide each vertex given those that were eliminated after it."""
    for s in range(len(steps.result) - 1, -1, -1):
        v = steps.eliminated[s]
        if v == NO_VERTEX:
            continue
        left, right = steps.left[s], steps.right[s]
        width = steps.width[s]
        scope = steps.scopes[s]
        for bit in range(width):
            if inside[scope[bit, VERTEX]]:
                left += scope[bit, LEFT_STRIDE]
                right += scope[bit, RIGHT_STRIDE]
        if_out = table[left] + table[right]
        if_in = table[left + scope[width, LEFT_STRIDE]] + table[right + scope[width, RIGHT_STRIDE]]
        inside[v] = if_in > if_out
