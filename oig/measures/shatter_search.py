"""The depth-first search for shattered sets of splits. A set of rows is an array of words.

With d splits chosen, the rows fall into 2^d *cells*, one for each combination of sides, and the
splits are shattered if none is empty. Cells are numbered as in a heap: cell 1 is the whole class,
and the next split divides cell i into cells 2i and 2i + 1.
"""

from typing import NamedTuple

import numpy as np

from oig_solvers.support.arrays import Integers, Words
from oig_solvers.support.errors import LimitError
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require_memory
from oig_solvers.support.progress import track

MAX_SHATTER_STEPS = 20_000_000_000  # words of rows read in the search for one class

_TRIAL_STEPS = 500_000  # few enough for the interpreter
_STEPS_A_CELL = 4  # what looking at a cell costs besides reading its words
_FIRST_CELLS = 32  # enough for four splits
_GROWTH = 4  # of the cells, each time that they run out
_OUT_OF_CELLS = -1
_ONE = np.uint64(1)


class Candidates(NamedTuple):
    """The splits, in the order of their points."""

    sides: Words  # (splits, 2, words): the rows on the left and on the right
    after: Integers  # (splits,): the first split at a later point
    rows: int


class Shattered(NamedTuple):
    found: Integers  # (classes,): the size of the largest shattered set, or the number of sets
    chosen: Integers  # (classes, most splits): the largest set comes first in its row


def search(
    candidates: Candidates, classes: Words, enough: Integers | None, steps: int
) -> Shattered:
    """Each class's largest shattered set; or with `enough`, their number, to one past that.

    `classes` has shape (classes, words). They may take `steps` each, on average.
    """
    runner = _Runner(candidates, classes, enough)
    left = steps * len(classes)
    splits = len(candidates.after)
    for first in track(range(splits), "shattered sets", splits):
        left -= runner.search_from(first, left)
        if left < 0:
            message = f"the search for shattered sets is past its limit of {steps:,} steps"
            if enough is None:
                message += f"; the dimension is at least {runner.best.found.min()}"
            raise LimitError(message)
    return runner.best


class _Runner:
    """Starts the kernel small and interpreted, and again with more cells or compiled if need be.

    The arrays' sizes say nothing of how long this search takes, so the kernel cannot tell by them.
    """

    def __init__(self, candidates: Candidates, classes: Words, enough: Integers | None) -> None:
        self._candidates = candidates
        self._classes = classes
        self._enough = enough
        self._cells = _FIRST_CELLS
        self._is_long = False
        depth = candidates.rows.bit_length()
        self._path = np.zeros(depth + 1, np.int64)
        empty_set = 0 if enough is None else 1  # it has no splits, and counts as one set
        chosen = np.zeros((len(classes), depth), np.int64)
        self.best = Shattered(np.full(len(classes), empty_set), chosen)

    def search_from(self, first: int, steps: int) -> int:
        """Take the sets that start with the split `first`. Returns the steps spent."""
        before = self.best.found.copy()
        while True:
            spent = self._attempt(first, steps)
            if spent == _OUT_OF_CELLS:
                self._cells *= _GROWTH
            elif spent > _TRIAL_STEPS and not self._is_long:
                self._is_long = True
            else:
                return spent
            self.best.found[:] = before

    def _attempt(self, first: int, steps: int) -> int:
        words = self._classes.shape[1]
        require_memory(8 * words * self._cells, "the search for shattered sets")
        cells = np.empty((self._cells, words), np.uint64)
        job = (self._candidates, self._classes, self._enough, self.best, self._path, cells, first)
        if self._is_long:
            return _shatter.compiled(*job, steps)
        return _shatter(*job, _TRIAL_STEPS)


@kernel
def _shatter(
    candidates: Candidates,
    classes: Words,
    enough: Integers | None,
    best: Shattered,
    path: Integers,
    cells: Words,
    first: int,
    steps: int,
) -> int:
    """Improve `best` by the sets that start with the split `first`, in about `steps` at most.

    classes : (classes, words)
    enough : (classes,) to count the sets, or None to find the largest
    path : (most splits + 1,), scratch
    cells : (a power of 2, words), scratch

    At depth d the splits `path[:d]` are shattered, cells 2^d to 2^(d+1) - 1 are theirs, and
    `path[d]` is the next to try. Returns the steps spent, or `_OUT_OF_CELLS`.
    """
    sides, after, _ = candidates
    found = best.found
    words = classes.shape[1]
    spent = 0
    for c in range(len(classes)):
        for w in range(words):
            cells[1, w] = classes[c, w]
        d = 0
        path[0] = first
        while path[0] == first and spent <= steps and (enough is None or found[c] <= enough[c]):
            split = path[d]
            untried = len(after) - split
            if untried == 0 or (enough is None and d + untried <= found[c]):
                d = max(d - 1, 0)
                path[d] += 1
                continue

            # To beat the best so far, every new cell must still be able to halve often enough.
            needed = 1 << max(0, found[c] - d) if enough is None else 1
            passed = _large_halves(cells, d, sides, split, needed)
            spent += (words + _STEPS_A_CELL) * (passed + 1)
            if passed < (2 << d):
                path[d] += 1
                continue

            if (4 << d) > len(cells):
                return _OUT_OF_CELLS
            _divide(cells, d, sides, split)
            spent += words << d
            d += 1
            path[d] = after[split]
            _record(best, c, path, d, enough is not None)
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
