"""The depth-first search for shattered sets of splits. A set of rows is an array of words.

With d splits chosen, the rows fall into 2^d *cells*, one for each combination of sides, and the
splits are shattered if none is empty. Cells are numbered as in a heap: cell 1 is the whole class,
and the next split divides cell i into cells 2i and 2i + 1.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oig.measures.cursor import Cursor
from oig.measures.effort import Effort
from oig_solvers.support.arrays import Integers, Words
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require_memory

MAX_SHATTER_STEPS = 20_000_000_000  # words of rows read in the search for one class

_STEPS_A_CELL = 4  # what looking at a cell costs besides reading its words
_FIRST_CELLS = 32  # enough for four splits
_GROWTH = 4  # of the cells, each time that they run out
_ONE = np.uint64(1)


class Candidates(NamedTuple):
    """The splits, in the order of their points."""

    sides: Words  # (splits, 2, words): the rows on the left and on the right
    after: Integers  # (splits,): the first split at a later point
    rows: int


class Shattered(NamedTuple):
    found: Integers  # (classes,): the size of the largest shattered set, or the number of sets
    chosen: Integers  # (classes, most splits): the largest set comes first in its row


class ShatterSearch:
    """For each class's largest shattered set; or with `enough`, their number, to one past that.

    `classes` has shape (classes, words). They may take `steps` each, on average.
    """

    def __init__(
        self, candidates: Candidates, classes: Words, enough: Integers | None, steps: int
    ) -> None:
        self._effort = Effort("shattered sets", steps, len(classes))
        self._candidates = candidates
        self._classes = classes
        self._enough = enough
        self._cells = np.empty((_FIRST_CELLS, classes.shape[1]), np.uint64)
        depth = candidates.rows.bit_length()
        self._cursor = Cursor.start(depth)
        empty_set = 0 if enough is None else 1  # it has no splits, and counts as one set
        chosen = np.zeros((len(classes), depth), np.int64)
        self.best = Shattered(np.full(len(classes), empty_set), chosen)

    def run(self, pause_after: float = math.inf) -> bool:
        """Go on until `best` is final, or that many steps are spent. Returns whether it is."""
        splits = len(self._candidates.after)
        slices = self._cursor.tracking(self._slices(), "shattered sets", len(self._classes), splits)
        return all(spent <= pause_after for spent in slices)

    def _slices(self) -> Iterator[int]:
        job = (self._candidates, self._classes, self._enough, self.best, self._cursor)
        while True:
            yield from self._effort.slices(_shatter, *job, self._cells)
            if self._cursor.at[0] == len(self._classes):
                return
            require_memory(_GROWTH * self._cells.nbytes, "the search for shattered sets")
            self._cells = np.tile(self._cells, (_GROWTH, 1))


@kernel
def _shatter(
    candidates: Candidates,
    classes: Words,
    enough: Integers | None,
    best: Shattered,
    cursor: Cursor,
    cells: Words,
    steps: int,
) -> int:
    """Improve `best` from the cursor on. Returns the steps spent: 0 if done, or out of cells.

    classes : (classes, words)
    enough : (classes,) to count the sets, or None to find the largest
    cells : (a power of 2, words)

    At depth d the splits `path[:d]` are shattered, and cells 2^d to 2^(d+1) - 1 are theirs.
    """
    sides, after, _ = candidates
    found = best.found
    words = classes.shape[1]
    path = cursor.path
    c = cursor.at[0]
    d = cursor.depth[0]
    spent = 0
    while c < len(classes) and spent <= steps and (4 << max(d, 0)) <= len(cells):
        if d < 0:
            for w in range(words):
                cells[1, w] = classes[c, w]
            d = 0
            path[0] = 0
        split = path[d]
        untried = len(after) - split
        is_settled = d + untried <= found[c] if enough is None else found[c] > enough[c]
        if untried == 0 or is_settled:
            d -= 1
            if d < 0:
                c += 1
            else:
                path[d] += 1
            continue

        # To beat the best so far, every new cell must still be able to halve often enough.
        needed = 1 << max(0, found[c] - d) if enough is None else 1
        passed = _large_halves(cells, d, sides, split, needed)
        spent += (words + _STEPS_A_CELL) * (passed + 1)
        if passed < (2 << d):
            path[d] += 1
            continue

        _divide(cells, d, sides, split)
        spent += words << d
        d += 1
        path[d] = after[split]
        _record(best, c, path, d, enough is not None)
    cursor.at[0] = c
    cursor.depth[0] = d
    return spent


@inline
def _large_halves(cells: Words, d: int, sides: Words, split: int, needed: int) -> int:
    """How many halves of depth d's cells have `needed` rows, from the last until one has not."""
    last = (4 << d) - 1
    for passed in range(2 << d):
        half = last - passed
        missing = needed
        for w in range(cells.shape[1]):
            missing -= ones(cells[half >> 1, w] & sides[split, half & 1, w])
            if missing <= 0:
                break
        if missing > 0:
            return passed
    return 2 << d


@inline
def ones(word: np.uint64) -> int:
    """The number of ones. The loop compiles to one instruction."""
    count = 0
    while word:
        word &= word - _ONE
        count += 1
    return count


@inline
def _divide(cells: Words, d: int, sides: Words, split: int) -> None:
    """Fill the cells of depth d + 1 with the halves of those of depth d."""
    for half in range(2 << d, 4 << d):
        for w in range(cells.shape[1]):
            cells[half, w] = cells[half >> 1, w] & sides[split, half & 1, w]


@inline
def _record(best: Shattered, c: int, path: Integers, d: int, is_counting: bool) -> None:
    """Note that class c shatters the splits `path[:d]`."""
    if is_counting:
        best.found[c] += 1
    elif d > best.found[c]:
        best.found[c] = d
        for i in range(d):
            best.chosen[c, i] = path[i]
