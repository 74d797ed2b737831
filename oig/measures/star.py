"""The star number: the largest degree in the one-inclusion graph of any restriction.

Some points are a *star* around a row if, for each of them, another row differs from it there and
at none of the others. Every subset of a star is one, so the search adds a point at a time.
"""

from typing import NamedTuple

import numpy as np

from oig.measures.agreement import Agreement, agreement
from oig.measures.batch import Batch
from oig.measures.columns import Column, integers
from oig.measures.declaration import TOTAL, Role, Witness, built_in
from oig.measures.effort import Effort
from oig.measures.naming import point_names, row_names
from oig.measures.shatter_search import ones
from oig_solvers.support.arrays import Integers, Words
from oig_solvers.support.errors import LimitError
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require_memory
from oig_solvers.support.rows import flag_words

MAX_STAR_STEPS = 5_000_000_000  # words read in the search for one class

_STEPS_A_MOVE = 4  # what trying a point costs besides reading its words
_UNSTARTED = -1


class _Stars(NamedTuple):
    """Each class's largest so far."""

    sizes: Integers  # (classes,)
    centres: Integers  # (classes,)
    points: Integers  # (classes, most points)


class _Stack(NamedTuple):
    """The search's state, by depth."""

    place: Integers  # (2,): the centre and the depth to resume at
    agreeing: Words  # (depths, words): the rows that differ from the centre at no chosen point
    rays: Words  # (depths, words): and those that differ at exactly one
    options: Integers  # (depths, points): the points that would make a larger star
    left: Integers  # (depths,): how many are untried; the next one is that depth's chosen point


def _largest_stars(batch: Batch) -> _Stars:
    table = batch.once(agreement)
    members = flag_words(batch.member.T)
    points = len(table.points)
    depths = min(points, int(batch.sizes.max(initial=0))) + 1
    require_memory(8 * depths * (points + 2 * members.shape[1]), "the search for stars")
    stack = _Stack(
        np.array([0, _UNSTARTED]),
        np.zeros((depths, members.shape[1]), np.uint64),
        np.zeros((depths, members.shape[1]), np.uint64),
        np.zeros((depths, points), np.int64),
        np.zeros(depths, np.int64),
    )
    chosen = np.zeros((len(batch), depths), np.int64)
    best = _Stars(np.zeros(len(batch), np.int64), batch.member.argmax(axis=0), chosen)
    centres = np.ascontiguousarray(np.argwhere(batch.member.T))
    effort = Effort("stars", MAX_STAR_STEPS, len(batch))
    try:
        effort.finish(_grow, table, members, centres, best, stack)
    except LimitError as error:
        raise LimitError(f"{error}; the value is at least {best.sizes.min()}") from None
    return best._replace(points=table.points[chosen])


@kernel
def _grow(
    table: Agreement, members: Words, centres: Integers, best: _Stars, stack: _Stack, steps: int
) -> int:
    """Go on improving `best` for about `steps`, and return the steps spent.

    members : (classes, words)
    centres : (centres, 2), each a class and one of its rows
    """
    i = stack.place[0]
    d = stack.place[1]
    spent = 0
    while i < len(centres) and spent < steps:
        c = centres[i, 0]
        row = centres[i, 1]
        spent += _STEPS_A_MOVE + members.shape[1]
        if d == _UNSTARTED:
            d = 0
            spent += _start(table, stack, members, c, row)
        elif d + stack.left[d] <= best.sizes[c]:
            if d == 0:
                i += 1
            d -= 1
        else:
            stack.left[d] -= 1
            others = _choose(table, stack, d, row)
            d += 1
            _record(best, stack, d, c, row)
            stack.left[d] = 0
            missing = best.sizes[c] + 1 - d
            if others >= missing:  # each further point needs a ray of its own
                spent += _narrow(table, stack, d, row, missing)
    stack.place[0] = i
    stack.place[1] = d
    return spent


@inline
def _start(table: Agreement, stack: _Stack, members: Words, c: int, row: int) -> int:
    """Set up depth 0, and return the steps spent."""
    for w in range(members.shape[1]):
        stack.agreeing[0, w] = members[c, w]
    stack.left[0] = 0
    for point in range(len(table.points) - 1, -1, -1):
        if _extends(table, stack, 0, row, point):
            stack.options[0, stack.left[0]] = point
            stack.left[0] += 1
    return len(table.points) * (_STEPS_A_MOVE + int(members.shape[1]))


@inline
def _choose(table: Agreement, stack: _Stack, d: int, row: int) -> int:
    """Set up the rows of depth d + 1, and return how many agree with the centre besides itself."""
    group = table.groups[row, stack.options[d, stack.left[d]]]
    agreeing = 0
    for w in range(stack.rays.shape[1]):
        same = table.sharing[group, w]
        stack.rays[d + 1, w] = (stack.rays[d, w] & same) | (stack.agreeing[d, w] & ~same)
        stack.agreeing[d + 1, w] = stack.agreeing[d, w] & same
        agreeing += ones(stack.agreeing[d + 1, w])
    return agreeing - 1


@inline
def _record(best: _Stars, stack: _Stack, d: int, c: int, row: int) -> None:
    if d > best.sizes[c]:
        best.sizes[c] = d
        best.centres[c] = row
        for depth in range(d):
            best.points[c, depth] = stack.options[depth, stack.left[depth]]


@inline
def _narrow(table: Agreement, stack: _Stack, d: int, row: int, missing: int) -> int:
    """Keep the options that still extend the star, while `missing` may. Returns the steps spent."""
    before = stack.left[d - 1]
    spent = 0
    for j in range(before):
        if stack.left[d] + before - j < missing:
            break
        point = stack.options[d - 1, j]
        spent += _STEPS_A_MOVE + d + stack.rays.shape[1]
        if _extends(table, stack, d, row, point):
            stack.options[d, stack.left[d]] = point
            stack.left[d] += 1
    return spent


@inline
def _extends(table: Agreement, stack: _Stack, d: int, row: int, point: int) -> bool:
    """Whether the point has a ray, and leaves one to each of the d chosen points."""
    group = table.groups[row, point]
    words = stack.rays.shape[1]
    w = 0
    while w < words and not stack.agreeing[d, w] & ~table.sharing[group, w]:
        w += 1
    depth = 0
    while w < words and depth < d:
        chosen = table.groups[row, stack.options[depth, stack.left[depth]]]
        w = 0
        while w < words and not (
            stack.rays[d, w] & table.sharing[group, w] & ~table.sharing[chosen, w]
        ):
            w += 1
        depth += 1
    return bool(w < words)


def _star_witness(batch: Batch) -> Witness:
    """The centre, the points, and for each point a row that differs there alone."""
    best = batch.once(_largest_stars)
    chosen = np.sort(best.points[0, : best.sizes[0]])
    table = batch.universe.hypotheses.table[:, chosen]
    differs = table != table[best.centres[0]]
    is_ray = differs & (differs.sum(axis=1, keepdims=True) == 1)
    names = row_names(batch)
    centre = names[best.centres[0]]
    points = point_names(batch, chosen)
    rays = [names[row] for row in is_ray.argmax(axis=0)]
    summary = f"around {centre} on {', '.join(points)}"
    return Witness({"row": centre, "points": points, "rows": rays}, summary)


@built_in(Role.DIMENSION, invariant=True, applies_to=TOTAL, witness=_star_witness, place=23)
def star(batch: Batch) -> Column[int]:
    """The most edges at one row, in the one-inclusion graph on any set of points."""
    return integers(batch.once(_largest_stars).sizes)
