"""The 0-1 loss with any labels and lists: the worst excess of two learners that are quick to find.

No learner beats the optimum, so each gives an upper bound on it. They work on many samples with
the same copies at once, one to a *lane* of the last axis. Labelled multisets go as in `Quotient`.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from oig.classes.task import Task
from oig.graphs.multisets import count_multisets, splits
from oig.graphs.worstcase.tables import Tables
from oig_solvers.model.credits import least_loss
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Floats, Integers

_GRID = 2.0**30  # chances are whole numbers over this, so that floats hold every load exactly
_NEWTON_STEPS = 4  # enough for four labels, and nearly so for more


class _Edges(NamedTuple):
    """Edges that test one point and share no member."""

    axis: int
    members: Integers  # [label, edge]: their splits at that point
    held_out: Floats  # [label, edge, 1, 1, 1]: the copies that a member pays for


def in_order(task: Task, tables: Tables, copies: list[int]) -> Floats:
    """The best learner that looks only at earlier slots, found backwards.

    After the last slot the excess is minus the credit. Before a slot whose labels lead to the
    excesses g, the learner lists each label with a chance p ≤ 1, these sum to at most the list size
    L, and it suffers the largest g + 1 - p. It can hold that to v if and only if no g is above v
    and Σ max(g + 1 - v, 0) ≤ L. So with g sorted downwards, v is the largest of g_1 and of
    (g_1 + … + g_r + r - L) / r over all r.

    A step never widens the largest error that it is given. Its own k + 2 roundings add at most
    (n + 1)·ε/2 each, as no excess is larger than n in size. The margin allows twice that.
    """
    excess = -_credits(task, tables, copies)
    for count in copies:  # the first point is labelled last
        excess = excess.reshape(count_multisets(task.k, count), -1)
        for seen in reversed(range(count)):
            excess = _before_a_slot(excess[_next_splits(seen, task.k)], task.list_size)
    n = sum(copies)
    margin = n * (task.k + 2) * (n + 1) * np.finfo(float).eps
    return excess.ravel() + margin


def _before_a_slot(after: Floats, list_size: int) -> Floats:
    """The least worst excess, from those after each label, which go along the first axis."""
    falling = np.sort(after, axis=0)[::-1]
    excess: Floats = falling[0].copy()
    total = falling[0].copy()
    for rank, each in enumerate(falling[1:], start=2):
        total += each
        np.maximum(excess, (total + (rank - list_size)) / rank, out=excess)
    return excess


def balanced(task: Task, tables: Tables, copies: list[int], sweeps: int, enough: float) -> Floats:
    """A learner whose edges in turn level their members' loads, which tends to the optimum.

    A lane stops early once its bound is below `enough`. The loads are exact, so there is no margin.
    """
    k = task.k
    list_size = min(task.list_size, k)
    shape = [count_multisets(k, count) for count in copies]
    even = math.floor(_GRID * list_size / k) / _GRID
    loads = sum(copies) * (1 - even) - _credits(task, tables, copies)
    batches = [edges for axis, count in enumerate(copies) for edges in _edges_at(axis, count, k)]
    chances = [np.full(1, even)] * len(batches)

    bounds = np.empty(len(tables.points))
    lanes = np.arange(len(bounds))
    for _ in range(sweeps):
        deadline.current().check()
        for i, (axis, members, held_out) in enumerate(batches):
            grid = loads.reshape(math.prod(shape[:axis]), shape[axis], -1, len(lanes))
            by_split = grid.swapaxes(0, 1)
            unaided = by_split[members] + held_out * chances[i]
            chances[i] = _levelling(unaided, held_out, list_size)
            by_split[members] = unaided - held_out * chances[i]
        bounds[lanes] = loads.max(axis=0)
        go_on = bounds[lanes] >= enough
        if not go_on.any():
            break
        lanes = lanes[go_on]
        loads = np.ascontiguousarray(loads[:, go_on])
        chances = [each.compress(go_on, axis=-1) for each in chances]
    return bounds


def _levelling(unaided: Floats, held_out: Floats, list_size: int) -> Floats:
    """Each label's chance, so that the highest loads come down to one level.

    Whatever the search for the level finds, the last lines make a prediction of it: the chances lie
    in [0, 1], and their sum is within rounding of at most L, and so on the grid at most L.
    """
    slopes = 1 / held_out
    needs = unaided * slopes  # the chance that would bring a load down to 0
    is_sure = np.zeros((len(unaided), 1, 1, 1, 1), bool)
    for _ in range(list_size):  # a label that asks for more than 1 gets 1, and the rest start over
        left = list_size - is_sure.sum(axis=0)
        are_listed = ~is_sure
        for _ in range(min(len(unaided), _NEWTON_STEPS)):
            level = ((needs * are_listed).sum(axis=0) - left) / (slopes * are_listed).sum(axis=0)
            chances = needs - level * slopes
            are_listed = (chances > 0) & ~is_sure
        is_sure = is_sure | (chances > 1 + 1 / _GRID)
    chances.clip(0, 1, out=chances)
    chances *= _GRID * list_size / np.maximum(chances.sum(axis=0), list_size)
    return np.asarray(np.floor(chances) / _GRID)


def _edges_at(axis: int, copies: int, k: int) -> list[_Edges]:
    """Edges that share a member differ in one training label, so their sums of labels differ."""
    trained = _counts_by_split(copies - 1, k)
    colours = np.arange(k) @ trained % k
    members = _next_splits(copies - 1, k)
    held_out = trained[:, :, None, None, None] + 1.0
    return [
        _Edges(axis, members[:, colours == colour], held_out[:, colours == colour])
        for colour in sorted(set(colours.tolist()))
    ]


def _credits(task: Task, tables: Tables, copies: list[int]) -> Floats:
    """[labelled multiset, lane]."""
    rows, handicap = tables.as_lanes(too_much=sum(copies) + 1)
    costs = [task.costs @ _counts_by_split(count, task.k) for count in copies]
    return least_loss(rows, costs, handicap).astype(float, order="C")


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
