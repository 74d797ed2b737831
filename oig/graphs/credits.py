"""The least loss of any hypothesis, on every labelling at once; and Lemma 19's closed form."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from oig.classes.rows import sorted_rows
from oig_solvers.support.arrays import Array, holding, widen
from oig_solvers.support.limits import require, require_memory

MAX_COPIES = 100_000


def least_loss(rows: Array, costs: Sequence[Array], handicap: Array | None = None) -> Array:
    """min over rows r of handicap[r] + Σ costs[j][rows[r, j], s_j], for all states (s_0, s_1, …).

    `rows` are sorted and distinct. The result has one row a state, the first column's varying
    slowest, and one column for each of `handicap`'s. The minimum is taken up the trie of the rows,
    so a small class costs a few passes over the result, not one a column.
    """
    least = np.zeros((len(rows), 1), np.int8) if handicap is None else handicap
    lanes, kind = least.shape[1], holding(sum(int(c.max()) for c in costs) + int(least.max()))
    least = least.astype(kind)
    nodes = np.arange(len(rows))  # each node's first row
    shared = np.append(-1, np.argmax(rows[1:] != rows[:-1], axis=1)) if costs else nodes
    for j in reversed(range(len(costs))):
        first = np.flatnonzero(shared[nodes] < j)
        last, cost = np.append(first[1:], len(nodes)) - 1, costs[j].astype(kind)
        best = cost[rows[nodes[first], j]][:, :, None] + least[first][:, None, :]
        for rank in range(1, int((last - first).max()) + 1):
            parents = np.flatnonzero(first + rank <= last)
            child = first[parents] + rank
            option = cost[rows[nodes[child], j]][:, :, None] + least[child][:, None, :]
            if len(parents) == len(first):
                np.minimum(best, option, out=best)
            else:
                best[parents] = np.minimum(option, best[parents], out=option)
        least, nodes = best.reshape(len(first), -1), nodes[first]
    return least.reshape(-1, lanes)


def count_credits(rows: Array, copies: Sequence[int], handicap: Array | None = None) -> Array:
    """Two labels: the credit for each count of ones at each point, with a last axis of lanes."""
    require(sum(copies), MAX_COPIES, "slots in an agnostic sample")
    shape = [c + 1 for c in copies]
    lanes = 1 if handicap is None else handicap.shape[1]
    require_memory(12 * lanes * math.prod(shape[:200]), "the table of credits by counts")
    costs = [np.array([np.arange(c + 1), np.arange(c, -1, -1), np.full(c + 1, c)]) for c in copies]
    return least_loss(rows, costs, handicap)


def binomial_sum(values: Array, copies: Sequence[int]) -> Array:
    """Σ over all labellings of the slots, of values given by counts; one sum for each lane."""
    bound = max(1, int(np.abs(values).max()))
    for c in copies:
        bound <<= c
        grid = values.reshape(c + 1, -1)
        values, weight = np.zeros(grid.shape[1], holding(bound)), 1
        for ones, part in enumerate(grid):
            values += part.astype(values.dtype) * weight
            weight = weight * (c - ones) // (ones + 1)
    return widen(values.ravel(), bound)


def cube_value(table: Array, copies: Sequence[int]) -> Fraction:
    """Two labels: the agnostic optimum n/2 - mean credit, from counts alone (Lemma 19)."""
    rows, merged = merge_columns(table)
    counts = [sum(copies[j] for j in group) for group in merged]
    return _merged_value(rows.tobytes(), len(rows), tuple(counts))


@lru_cache(maxsize=4096)
def _merged_value(cells: bytes, rows: int, copies: tuple[int, ...]) -> Fraction:
    credits = count_credits(np.frombuffer(cells, np.int8).reshape(rows, len(copies)), copies)
    n = sum(copies)
    return Fraction(n, 2) - Fraction(int(binomial_sum(credits, copies)[0]), 1 << n)


def merge_columns(table: Array) -> tuple[Array, list[list[int]]]:
    """Two labels: the columns that matter, and which of the table's each stands for.

    Equal or opposite columns act as copies of one point, and a constant one adds nothing.
    """
    flipped = np.where((table >= 0) & (table[0] == 1), 1 - table, table).astype(np.int8)
    groups: dict[bytes, list[int]] = {}
    for j, column in enumerate(flipped.T):
        if column.any():
            groups.setdefault(column.tobytes(), []).append(j)
    return sorted_rows(flipped[:, [group[0] for group in groups.values()]]), list(groups.values())
