"""The least loss of any hypothesis, on every labelling at once; and Lemma 19's closed form.

Many classes over the same rows are taken at once, one to a *lane* of the last axis.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from oig_solvers.model.credits import least_loss
from oig_solvers.support.arrays import Integers, holding, widen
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
    return least_loss(rows, [_mistakes_by_ones(count) for count in copies], handicap)


def _mistakes_by_ones(copies: int) -> Integers:
    """[label, ones]: the mistakes on one point's copies. The label -1, undefined, errs on all."""
    ones = np.arange(copies + 1)
    return np.array([ones, copies - ones, np.full(copies + 1, copies)])


def binomial_sum(values: Integers, copies: Sequence[int]) -> Integers:
    """Σ over all labellings of the slots, of values given by counts; one sum for each lane."""
    bound = max(1, int(np.abs(values).max()))
    for count in copies:
        bound <<= count
        by_ones = values.reshape(count + 1, -1)
        values = np.zeros(by_ones.shape[1], holding(bound))
        labellings = 1  # C(count, ones)
        for ones, part in enumerate(by_ones):
            values += part.astype(values.dtype) * labellings
            labellings = labellings * (count - ones) // (ones + 1)
    return widen(values.ravel(), bound)


def cube_value(table: Integers, copies: Sequence[int]) -> Fraction:
    """Two labels: the agnostic optimum n/2 - mean credit, from counts alone (Lemma 19)."""
    rows, groups = merge_columns(table)
    merged_copies = tuple(sum(copies[j] for j in group) for group in groups)
    return _merged_value(rows.tobytes(), len(rows), merged_copies)


@lru_cache(maxsize=4096)
def _merged_value(cells: bytes, rows: int, copies: tuple[int, ...]) -> Fraction:
    """`cube_value` of a table that comes as bytes, so that it can be remembered."""
    table = np.frombuffer(cells, np.int8).reshape(rows, len(copies))
    (total,) = binomial_sum(count_credits(table, copies), copies)
    n = sum(copies)
    return Fraction(n, 2) - Fraction(int(total), 1 << n)


def merge_columns(table: Integers) -> tuple[Integers, list[list[int]]]:
    """Two labels: the columns that matter, and which of the table's each stands for.

    Equal or opposite columns act as copies of one point, and a constant one adds nothing.
    """
    to_flip = (table >= 0) & (table[0] == 1)  # so that the first row has no 1
    flipped = np.where(to_flip, 1 - table, table).astype(np.int8)
    by_content: dict[bytes, list[int]] = {}
    for j, column in enumerate(flipped.T):
        if column.any():
            by_content.setdefault(column.tobytes(), []).append(j)
    groups = list(by_content.values())
    return sorted_rows(flipped[:, [group[0] for group in groups]]), groups
