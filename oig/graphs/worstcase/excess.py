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
from oig_solvers.support.arrays import Flags, Floats, Integers

_GRID = 2.0**30  # chances are whole numbers over this, so that floats hold every load exactly
_NEWTON_STEPS = 2  # for an edge's level, from the labels that it listed last
_HALF_HASTE = 8  # about the copies at which edges overshoot by a half; by trial


class _Edges(NamedTuple):
    """Edges that test one point and share no member."""

    axis: int
    members: Integers  # [label, edge]: their splits at that point
    held_out: Floats  # [label, edge, 1, 1, 1]: the copies that a member pays for
    haste: float  # how far to overshoot, since load takes many steps to cross many copies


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


def balanced(task: Task, tables: Tables, copies: list[int], effort: int, enough: float) -> Floats:
    """A learner whose edges in turn level their members' loads, which tends to the optimum.

    The sweeps grow with the `effort` and the copies, but a lane stops once it is below `enough`.
    The loads are exact, so the bounds need no margin.
    """
    k = task.k
    list_size = min(task.list_size, k)
    shape = [count_multisets(k, count) for count in copies]
    even = math.floor(_GRID * list_size / k) / _GRID
    loads = sum(copies) * (1 - even) - _credits(task, tables, copies)
    batches = [edges for axis, count in enumerate(copies) for edges in _edges_at(axis, count, k)]
    chances = [np.full((k, 1, 1, 1, 1), even)] * len(batches)

    bounds = np.empty(len(tables.points))
    lanes = np.arange(len(bounds))
    for _ in range(effort * (max(copies) + 2)):
        deadline.current().check()
        for i, edges in enumerate(batches):
            grid = loads.reshape(math.prod(shape[: edges.axis]), shape[edges.axis], -1, len(lanes))
            by_split = grid.swapaxes(0, 1)
            before = by_split[edges.members]
            levelled = _levelled(chances[i], before, edges, list_size)
            by_split[edges.members] = before + edges.held_out * (chances[i] - levelled)
            chances[i] = levelled
        bounds[lanes] = loads.max(axis=0)
        go_on = bounds[lanes] >= enough
        if not go_on.any():
            break
        if not go_on.all():
            lanes = lanes[go_on]
            loads = np.ascontiguousarray(loads[:, go_on])
            chances = [each.compress(go_on, axis=-1) for each in chances]
    return bounds


def _levelled(chances: Floats, loads: Floats, edges: _Edges, list_size: int) -> Floats:
    """New chances for the labels, under which the highest loads come down to one level.

    Whatever the search for the level finds, the last lines make a prediction of it: the chances lie
    in [0, 1], and their sum is within rounding of at most L, and so on the grid at most L.
    """
    slopes = 1 / edges.held_out
    needs = loads * (slopes * edges.haste) + chances  # that would bring each load down to 0
    chances = _sharing(needs, slopes, chances > 0, list_size)
    is_sure = np.zeros(needs.shape, bool)
    for _ in range(list_size - 1):  # a label that asks for more than 1 gets 1; the rest start over
        keenest = chances.argmax(axis=0, keepdims=True)
        asks_too_much = np.take_along_axis(chances, keenest, axis=0) > 1
        is_sure |= asks_too_much & (np.arange(len(needs)).reshape(-1, 1, 1, 1, 1) == keenest)
        are_open = ~is_sure
        left = list_size - is_sure.sum(axis=0)
        chances = _sharing(needs * are_open, slopes * are_open, are_open, left) + is_sure
    chances.clip(0, 1, out=chances)
    chances *= _GRID * list_size / np.maximum(chances.sum(axis=0), list_size)
    np.floor(chances, out=chances)
    chances *= 1 / _GRID
    return chances


def _sharing(needs: Floats, slopes: Floats, are_listed: Flags, total: int | Integers) -> Floats:
    """needs - level·slopes, at about the level where the positive ones sum to the total.

    Those listed sum to the total, which is at least 1, so one of them is always listed again.
    """
    for _ in range(_NEWTON_STEPS):
        level = ((needs * are_listed).sum(axis=0) - total) / (slopes * are_listed).sum(axis=0)
        chances: Floats = needs - level * slopes
        are_listed = chances > 0
    return chances


def _edges_at(axis: int, copies: int, k: int) -> list[_Edges]:
    """Edges that share a member differ in one training label, so their sums of labels differ."""
    trained = _counts_by_split(copies - 1, k)
    colours = np.arange(k) @ trained % k
    members = _next_splits(copies - 1, k)
    held_out = trained[:, :, None, None, None] + 1.0
    haste = 1 + (copies - 1) / (copies + _HALF_HASTE)
    return [
        _Edges(axis, members[:, colours == colour], held_out[:, colours == colour], haste)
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
