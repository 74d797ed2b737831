"""The 0-1 loss with any labels and lists: upper bounds on the optima of many samples at once.

A learner that looks only at earlier slots is an orientation, so its worst excess is such a bound.
The best of them is found backwards. After the last slot the excess is minus the credit. Before a
slot whose labels lead to the excesses g, the learner lists each label with a chance p ≤ 1, these
sum to at most the list size L, and it suffers the largest g + 1 - p. That can be held to v if and
only if v ≥ g_1 and Σ max(g + 1 - v, 0) ≤ L. So with g sorted downwards it is the largest of g_1 and
of (g_1 + … + g_r + r - L) / r over all r.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np

from oig.classes.task import Task
from oig.graphs.multisets import count_multisets, splits
from oig.graphs.worstcase.copies import Candidates, Family, list_copies
from oig.graphs.worstcase.tables import Tables
from oig_solvers.model.credits import least_loss
from oig_solvers.support.arrays import Floats, Integers
from oig_solvers.support.limits import require_memory

_CREDITS_AT_ONCE = 1 << 17  # so that they stay in the cache
_BYTES_A_LABEL = 24  # for each credit


def screens(task: Task, family: Family) -> Iterator[Callable[[], Candidates]]:
    """Pieces of work that cover the family, and bound each of its samples."""
    for copies in list_copies(family.ranks, family.spare):
        vertices = math.prod(count_multisets(task.k, count) for count in copies.tolist())
        require_memory(_BYTES_A_LABEL * task.k * vertices, "the labelled multisets")
        lanes = max(1, _CREDITS_AT_ONCE // vertices)
        for start in range(0, len(family.tables.points), lanes):
            yield partial(_screen, task, family.tables.take(slice(start, start + lanes)), copies)


def _screen(task: Task, tables: Tables, copies: Integers) -> Candidates:
    """The bounds of one list of copies on these tables.

    A step never widens the largest error that it is given. Its own k + 2 roundings add at most
    (n + 1)·ε/2 each, as excesses lie within ±n. The margin allows twice that.
    """
    counts = copies.tolist()
    n = sum(counts)
    rows, handicap = tables.as_lanes(too_much=n + 1)
    costs = [task.costs @ _counts_by_split(count, task.k) for count in counts]
    excess = -least_loss(rows, costs, handicap).astype(float)
    for count in counts:  # the first point is labelled last
        excess = excess.reshape(count_multisets(task.k, count), -1)
        for seen in reversed(range(count)):
            excess = _before_a_slot(excess[_next_splits(seen, task.k)], task.list_size)
    margin = n * (task.k + 2) * (n + 1) * np.finfo(float).eps
    return Candidates.among(tables, copies[None], excess + margin)


def _before_a_slot(after: Floats, list_size: int) -> Floats:
    """The least worst excess, from those after each label, which go along the first axis."""
    falling = np.sort(after, axis=0)[::-1]
    excess: Floats = falling[0].copy()
    total = falling[0].copy()
    for rank, each in enumerate(falling[1:], start=2):
        total += each
        np.maximum(excess, (total + (rank - list_size)) / rank, out=excess)
    return excess


@lru_cache(maxsize=256)
def _counts_by_split(copies: int, k: int) -> Integers:
    """[label, split]."""
    return np.array(list(splits(copies, k))).T


@lru_cache(maxsize=256)
def _next_splits(copies: int, k: int) -> Integers:
    """[label, split]: the number of the split that has one more copy, with that label."""
    numbers = splits(copies + 1, k)
    longer = _counts_by_split(copies, k).T + np.eye(k, dtype=np.int64)[:, None]
    return np.array([[numbers[tuple(split)] for split in each] for each in longer.tolist()])
