"""The depth-first search for pseudo-cubes, which give the DS dimension.

On d chosen points, rows that agree form a *cell*, and cells that differ only at the i-th point form
a *line* in direction i. Deleting cells that are alone in a line, until none is, leaves the largest
pseudo-cube. Two facts prune the search. A pseudo-cube projects to a pseudo-cube, so a deleted row
stays deleted as points are added. And if j more points are to come, each cell holds a pseudo-cube
on those, and so has 2^j rows.
"""

from typing import NamedTuple

import numpy as np

from oig.measures.cursor import Cursor
from oig.measures.effort import Effort
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require_memory

MAX_DS_STEPS = 20_000_000_000  # in the search for one class

_STEPS_A_VISIT = 4  # to a row or a cell, so that a step takes as long as in other searches
_NONE = -1


class PseudoCubes(NamedTuple):
    """Class c has a pseudo-cube on the points `chosen[c, : sizes[c]]`, and on no more."""

    sizes: Integers  # (classes,)
    chosen: Integers  # (classes, most points)
    rows: Flags  # (classes, rows): those whose restrictions make it up


class _Columns(NamedTuple):
    order: Integers  # (points, rows): the rows by their label at that point
    labels: Integers  # (points, rows): those labels, in that order


class _Levels(NamedTuple):
    """What is kept for each depth."""

    cells: Integers  # (depths,): how many there are, with the deleted ones
    cell_of: Integers  # (depths, rows): none for a deleted row
    line_of: Integers  # (depths, directions, cells): a line is numbered as a cell is


class _Scratch(NamedTuple):
    """About the cells of the depth that is being tried."""

    parent: Integers
    label: Integers  # at the newest point
    weight: Integers  # its rows, or 0 once it is deleted
    latest: Integers  # by a number of the depth above: the last cell that came of it
    doomed: Integers  # a stack of deleted cells that their lines still count
    length: Integers  # (directions, lines)
    total: Integers  # (directions, lines): the sum of its cells' numbers, which names a last one


def pseudo_cubes(table: Integers, member: Flags) -> PseudoCubes:
    """A largest pseudo-cube of each class. `member` has shape (rows, classes)."""
    rows, points = table.shape
    classes = member.shape[1]
    depths = min(points, rows.bit_length()) + 1
    require_memory(rows * (16 * points + 4 * depths * (depths + 8) + 2 * classes), "the DS search")
    order = np.argsort(table.T, axis=1, kind="stable")
    labels = np.take_along_axis(table.T, order, axis=1)
    columns = _Columns(*(np.ascontiguousarray(each, np.int32) for each in (order, labels)))
    levels = _Levels(
        np.ones(depths, np.int64),
        np.zeros((depths, rows), np.int32),
        np.zeros((depths, depths, rows), np.int32),
    )
    by_cell = [np.zeros(rows, np.int32) for _ in range(5)]
    by_line = [np.zeros((depths, rows), np.int64) for _ in range(2)]
    best = PseudoCubes(
        np.zeros(classes, np.int64),
        np.zeros((classes, depths), np.int64),
        np.zeros((classes, rows), bool),
    )
    cursor = Cursor.start(depths)
    job = (columns, np.array(member.T, order="C"), levels, _Scratch(*by_cell, *by_line), best)
    slices = Effort("a pseudo-cube", MAX_DS_STEPS, classes).slices(_search, *job, cursor)
    for _ in cursor.tracking(slices, "pseudo-cubes", classes, points):
        pass
    return best


@kernel
def _search(
    columns: _Columns,
    classes: Flags,
    levels: _Levels,
    scratch: _Scratch,
    best: PseudoCubes,
    cursor: Cursor,
    steps: int,
) -> int:
    """Improve `best` from the cursor on. Returns the steps spent, about `steps` at most.

    classes : (classes, rows)
    """
    points, rows = columns.order.shape
    path = cursor.path
    c = cursor.at[0]
    d = cursor.depth[0]
    spent = 0
    while c < len(classes) and spent <= steps:
        if d < 0:
            for row in range(rows):
                levels.cell_of[0, row] = 0 if classes[c, row] else _NONE
            d = 0
            path[0] = 0
        if path[d] == points or d + points - path[d] <= best.sizes[c]:
            d -= 1
            if d < 0:
                c += 1
            else:
                path[d] += 1
            continue

        cells = _divide(columns, path[d], levels, d, scratch)
        spent += _STEPS_A_VISIT * (rows + 2 * cells * (d + 1))
        needed = 1 << max(0, best.sizes[c] - d)  # rows in each cell, to beat the best so far
        if _peel(levels, d + 1, scratch, needed):
            d += 1
            path[d] = path[d - 1] + 1
            _record(best, c, path, levels, d)
        else:
            path[d] += 1
    cursor.at[0] = c
    cursor.depth[0] = d
    return spent


@inline
def _divide(columns: _Columns, point: int, levels: _Levels, d: int, scratch: _Scratch) -> int:
    """Make the cells of depth d + 1, in the order of their labels at `point`, and count them."""
    for parent in range(levels.cells[d]):
        scratch.latest[parent] = _NONE
    cells = 0
    for place in range(columns.order.shape[1]):
        row = columns.order[point, place]
        label = columns.labels[point, place]
        parent = levels.cell_of[d, row]
        if parent == _NONE or label < 0:
            levels.cell_of[d + 1, row] = _NONE
            continue
        if _is_new(scratch, parent, label):
            scratch.latest[parent] = cells
            scratch.parent[cells] = parent
            scratch.label[cells] = label
            scratch.weight[cells] = 0
            cells += 1
        cell = scratch.latest[parent]
        levels.cell_of[d + 1, row] = cell
        scratch.weight[cell] += 1
    levels.cells[d + 1] = cells
    return cells


@inline
def _is_new(scratch: _Scratch, number: int, label: int) -> bool:
    """Whether this number meets this label for the first time. Labels come in order."""
    latest = scratch.latest[number]
    return bool(latest == _NONE or scratch.label[latest] != label)


@inline
def _peel(levels: _Levels, d: int, scratch: _Scratch, needed: int) -> bool:
    """Delete depth d's light cells, then its lonely ones, and their rows. Are any left?"""
    left = _drop_light_cells(levels, d, scratch, needed)
    if left < (1 << d):
        return False
    for direction in range(d):
        _draw_lines(levels, d, direction, scratch)
    if not _drop_lonely_cells(levels, d, scratch, left):
        return False
    for row in range(levels.cell_of.shape[1]):
        cell = levels.cell_of[d, row]
        if cell != _NONE and scratch.weight[cell] == 0:
            levels.cell_of[d, row] = _NONE
    return True


@inline
def _drop_light_cells(levels: _Levels, d: int, scratch: _Scratch, needed: int) -> int:
    """Delete those with under `needed` rows, and only children. Counts the rest."""
    for parent in range(levels.cells[d - 1]):
        scratch.latest[parent] = 0  # here, its heavy children
    for cell in range(levels.cells[d]):
        if scratch.weight[cell] >= needed:
            scratch.latest[scratch.parent[cell]] += 1
    left = 0
    for cell in range(levels.cells[d]):
        if scratch.weight[cell] >= needed and scratch.latest[scratch.parent[cell]] > 1:
            left += 1
        else:
            scratch.weight[cell] = 0
    return left


@inline
def _draw_lines(levels: _Levels, d: int, direction: int, scratch: _Scratch) -> None:
    """Number and measure depth d's lines in one direction, each by its first cell."""
    for above in range(levels.cells[d - 1]):
        scratch.latest[above] = _NONE
    for cell in range(levels.cells[d]):
        if scratch.weight[cell] == 0:
            continue
        above = scratch.parent[cell]
        if direction == d - 1:
            is_first = scratch.latest[above] == _NONE
        else:
            above = levels.line_of[d - 1, direction, above]
            is_first = _is_new(scratch, above, scratch.label[cell])
        if is_first:
            scratch.latest[above] = cell
            scratch.length[direction, cell] = 0
            scratch.total[direction, cell] = 0
        line = scratch.latest[above]
        levels.line_of[d, direction, cell] = line
        scratch.length[direction, line] += 1
        scratch.total[direction, line] += cell


@inline
def _drop_lonely_cells(levels: _Levels, d: int, scratch: _Scratch, left: int) -> bool:
    """Delete cells that are alone in a line, until none is. Are any of the `left` left?"""
    doomed = 0
    for cell in range(levels.cells[d]):
        for direction in range(d):
            if scratch.weight[cell] == 0:
                break
            if scratch.length[direction, levels.line_of[d, direction, cell]] == 1:
                doomed = _doom(scratch, cell, doomed)
    while doomed > 0 and left - doomed >= (1 << d):
        doomed -= 1
        left -= 1
        cell = scratch.doomed[doomed]
        for direction in range(d):
            line = levels.line_of[d, direction, cell]
            scratch.length[direction, line] -= 1
            scratch.total[direction, line] -= cell
            if scratch.length[direction, line] == 1:
                doomed = _doom(scratch, scratch.total[direction, line], doomed)
    return left - doomed >= (1 << d)


@inline
def _doom(scratch: _Scratch, cell: int, doomed: int) -> int:
    """Delete a cell, unless it is deleted. Returns the new height of the stack."""
    if scratch.weight[cell] == 0:
        return doomed
    scratch.weight[cell] = 0
    scratch.doomed[doomed] = cell
    return doomed + 1


@inline
def _record(best: PseudoCubes, c: int, path: Integers, levels: _Levels, d: int) -> None:
    """Note that class c has a pseudo-cube on the points `path[:d]`."""
    if d > best.sizes[c]:
        best.sizes[c] = d
        for i in range(d):
            best.chosen[c, i] = path[i]
        for row in range(best.rows.shape[1]):
            best.rows[c, row] = levels.cell_of[d, row] != _NONE
