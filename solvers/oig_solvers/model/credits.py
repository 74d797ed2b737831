"""The least loss of any row, on every labelling at once.

Many sets of the same rows are taken at once, one to a *lane* of the last axis.
"""

from collections.abc import Sequence

import numpy as np

from oig_solvers.support.arrays import Integers, holding


def least_loss(
    rows: Integers, costs: Sequence[Integers], handicap: Integers | None = None
) -> Integers:
    """min over rows r of handicap[r] + Σ costs[j][rows[r, j], s_j], for all states (s_0, s_1, …).

    `rows` are sorted and distinct. The result has one row a state, the first column's varying
    slowest, and one column for each of `handicap`'s. The minimum is taken up the trie of the rows,
    so a small class costs a few passes over the result, not one a column.
    """
    if handicap is None:
        handicap = np.zeros((len(rows), 1), np.int8)
    kind = holding(sum(int(cost.max()) for cost in costs) + int(handicap.max()))
    least = handicap.astype(kind)  # [node, the states of the columns under it and the lane]
    if not costs:
        return least

    # A node of the trie is known by its first row. At the bottom, each row is one.
    nodes = np.arange(len(rows))
    shared = np.append(-1, np.argmax(rows[1:] != rows[:-1], axis=1))  # columns, with the row before
    for j in reversed(range(len(costs))):
        eldest = np.flatnonzero(shared[nodes] < j)
        least = least_of_siblings(least, costs[j].astype(kind)[rows[nodes, j]], eldest)
        nodes = nodes[eldest]
    return least.reshape(-1, handicap.shape[1])


def least_of_siblings(least: Integers, cost: Integers, eldest: Integers) -> Integers:
    """One level up the trie: for each parent, the least over its children of cost + least.

    least : (children, later states and lanes)
    cost : (children, states of this column)
    eldest : (parents,), each one's first child; its others follow
    """

    def through(children: Integers) -> Integers:
        return cost[children][:, :, None] + least[children][:, None, :]

    siblings = np.append(eldest[1:], len(least)) - eldest
    best = through(eldest)
    for rank in range(1, int(siblings.max())):
        parents = np.flatnonzero(siblings > rank)
        option = through(eldest[parents] + rank)
        if len(parents) == len(eldest):  # this spares two copies
            np.minimum(best, option, out=best)
        else:
            best[parents] = np.minimum(option, best[parents], out=option)
    return best.reshape(len(eldest), -1)


def mistakes_by_ones(copies: int) -> Integers:
    """[label, ones]: the mistakes on a binary point's copies. The label -1 errs on all."""
    ones = np.arange(copies + 1)
    return np.array([ones, copies - ones, np.full(copies + 1, copies)])
