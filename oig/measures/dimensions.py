"""Combinatorial dimensions, each with its witness, for one class or for many over shared rows.

A *split* is a point with two disjoint sets of labels. The VC, Natarajan and graph dimensions all
ask for the most splits, at distinct points, such that some row takes each combination of sides.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from oig.classes.rows import bitsets, distinct, sorted_rows
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import LimitError
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require_memory
from oig_solvers.support.progress import track

MAX_STEPS = 20_000_000_000  # words of rows read in the search for one class's shattered sets
MAX_NODES = 20_000_000  # splits tried for a Littlestone tree; rows peeled for a DS witness
_TRIAL_STEPS = 500_000  # few enough for the interpreter


class Split(NamedTuple):
    point: int
    left: int
    right: int | None  # None for any other label


class Splits:
    """The splits of a table: pairs of labels, or with `against_rest` one label and the others."""

    def __init__(self, table: Array, against_rest: bool = False) -> None:
        self.table, self.splits = table, list[Split]()
        sides: list[Array] = []
        for x in sorted(distinct(table.T).first.tolist()):
            column = table[:, x]
            labels = np.unique(column[column >= 0]).tolist()
            pairs: Any = combinations(labels, 2)
            if against_rest and len(labels) > 2:
                pairs = ((y, None) for y in labels)
            require_memory((len(sides) + len(labels) ** 2) * (len(table) // 2 + 400), "the splits")
            for a, b in pairs:
                self.splits.append(Split(x, a, b))
                right = (column != a) & (column >= 0) if b is None else column == b
                sides.append(_words(np.array([column == a, right])))
        self._sides = np.array(sides, np.uint64).reshape(len(sides), 2, -(-len(table) // 64))
        self._trees: dict[tuple[int, int], int | None] = {}
        self._nodes = 0

    def largest(self, member: Array, steps: int = MAX_STEPS) -> tuple[Array, Array]:
        """For each class, a column of `member`: the most splits that it shatters, and which."""
        return self._search(member, None, steps)

    def count(self, member: Array, enough: Array) -> Array:
        """How many sets of splits each class shatters, counted to one past `enough`."""
        return self._search(member, enough, MAX_STEPS)[0]

    def _search(self, member: Array, enough: Array | None, steps: int) -> tuple[Array, Array]:
        classes, depth = _words(member.T), len(self.table).bit_length()
        points = np.array([split.point for split in self.splits], np.int64)
        after = np.searchsorted(points, points, side="right")
        found = np.full(len(classes), int(enough is not None))
        chosen, path = np.zeros((len(classes), depth), np.int64), np.zeros(depth + 1, np.int64)
        room, left, long = 4, steps * len(classes), False
        for first in track(range(len(points)), "shattered sets", len(points)):
            while True:  # a search starts again if it needs more cells, or compiling
                require_memory(classes.shape[1] * 16 << room, "the search for shattered sets")
                cells, before = np.empty((2 << room, classes.shape[1]), np.uint64), found.copy()
                state = classes, self._sides, after, first, enough, found, chosen, path, cells
                spent = _shatter.compiled(*state, left) if long else _shatter(*state, _TRIAL_STEPS)
                if spent < 0:
                    room += 2
                elif not long and spent > _TRIAL_STEPS:
                    long = True
                else:
                    break
                found = before
            left -= spent
            if left < 0:
                raise LimitError(
                    f"the search for shattered sets is past its limit of {steps:,} steps"
                    + f"; the dimension is at least {found.min()}" * (enough is None)
                )
        return found, chosen

    @cached_property
    def _bitsets(self) -> list[list[int]]:
        return [[int.from_bytes(side.tobytes(), "little") for side in pair] for pair in self._sides]

    def littlestone(self, member: Array) -> list[int]:
        """For each class, the depth of the deepest complete tree of splits that it shatters."""
        depths, everything = [], list(range(len(self.splits)))
        for rows in bitsets(member.T):
            depth, self._nodes = 0, 0
            while self._root(rows, depth + 1, everything) is not None:
                depth += 1
            depths.append(depth)
        return depths

    def tree(self, rows: int, depth: int) -> tuple[Split, Any, Any] | None:
        """A shattered tree of that depth: a split, and the trees on its two sides."""
        root = self._root(rows, depth, list(range(len(self.splits)))) if depth else None
        if root is None:
            return None
        left, right = (self.tree(rows & side, depth - 1) for side in self._bitsets[root])
        return self.splits[root], left, right

    def _root(self, rows: int, depth: int, candidates: list[int]) -> int | None:
        if rows.bit_count() >> depth == 0:
            return None
        if (rows, depth) not in self._trees:
            self._nodes += len(candidates) * (1 + len(self.table) // 4096)
            if self._nodes > MAX_NODES:
                raise LimitError(
                    f"the Littlestone search is past its limit of {MAX_NODES:,} splits"
                )
            halves = (
                (s, *sorted((rows & side for side in self._bitsets[s]), key=int.bit_count))
                for s in candidates
            )
            useful = sorted((h for h in halves if h[1]), key=lambda h: -h[1].bit_count())
            rest, root = [s for s, _, _ in useful], None
            for s, small, large in useful:
                if small.bit_count() >> depth - 1 == 0:
                    break
                if depth == 1 or all(
                    self._root(half, depth - 1, rest) is not None for half in (small, large)
                ):
                    root = s
                    break
            self._trees[rows, depth] = root
        return self._trees[rows, depth]


def pseudo_cube(table: Array) -> tuple[tuple[int, ...], Array]:
    """A largest DS-shattered set of points, and rows on it that each have a neighbour every way."""
    points = sorted(distinct(table.T).first.tolist())
    best: tuple[tuple[int, ...], Array] = ((), table[:1, :0])
    work = 0

    def shattered(chosen: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], Array]]:
        nonlocal work
        for x in points:
            if (not chosen or x > chosen[-1]) and 2 << len(best[0]) <= len(table):
                work += 100 + len(table) // 8
                if work > MAX_NODES:
                    raise LimitError(f"the DS search is past its limit of {MAX_NODES:,} rows")
                if len(rows := _peel(sorted_rows(table[:, [*chosen, x]]))):
                    yield (*chosen, x), rows
                    yield from shattered((*chosen, x))  # subsets of shattered sets are shattered

    for found in shattered(()):
        best = max(best, found, key=lambda pair: len(pair[0]))
    return best


def _peel(rows: Array) -> Array:
    """Delete rows that lack a neighbour in some direction, until none does."""
    kept, size = [tuple(row) for row in rows.tolist() if min(row) >= 0], -1
    while len(kept) != size:
        size = len(kept)
        for i in range(rows.shape[1]):
            lines = Counter(row[:i] + row[i + 1 :] for row in kept)
            kept = [row for row in kept if lines[row[:i] + row[i + 1 :]] > 1]
    return np.array(kept, rows.dtype)


def _words(flags: Array) -> Array:
    padded = np.zeros((len(flags), -(-flags.shape[1] // 64) * 64), bool)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


@inline
def _has(cells: Array, cell: int, sides: Array, split: int, side: int, needed: int) -> bool:
    """Whether the cell has `needed` rows on that side of the split."""
    for w in range(cells.shape[1]):
        word, ones = cells[cell, w] & sides[split, side, w], 0
        while word:  # this compiles to one instruction
            word &= word - np.uint64(1)
            ones += 1
        needed -= ones
        if needed <= 0:
            return True
    return False


@kernel
def _shatter(
    classes: Array,
    sides: Array,
    after: Array,
    first: int,
    enough: Array | None,
    found: Array,
    chosen: Array,
    path: Array,
    cells: Array,
    steps: int,
) -> int:
    """Search depth first from the split `first`. Returns its steps, or -1 if `cells` is too small.

    At depth d, cells 2^d to 2^(d+1) - 1 hold the rows that take each combination of sides.
    """
    spent, words = 0, classes.shape[1]
    for c in range(len(classes)):
        for w in range(words):
            cells[1, w] = classes[c, w]
        d, path[0] = 0, first
        while d >= 0 and spent <= steps and (enough is None or found[c] <= enough[c]):
            s = path[d]
            hopeless = enough is None and d + len(after) - s <= found[c]
            if s == len(after) or hopeless or (d == 0 and s != first):
                d -= 1
                path[max(d, 0)] += 1
                continue
            # To beat the best so far, every cell must still be able to halve often enough.
            needed = 1 if enough is not None else 1 << max(0, found[c] - d)
            half = (4 << d) - 1
            while half >= 2 << d and _has(cells, half >> 1, sides, s, half & 1, needed):
                half -= 1
            spent += (words + 4) * ((4 << d) - half)
            if half >= 2 << d:
                path[d] += 1
                continue
            if 4 << d > len(cells):
                return -1
            for cell in range(2 << d, 4 << d):
                for w in range(words):
                    cells[cell, w] = cells[cell >> 1, w] & sides[s, cell & 1, w]
            spent += words << d
            d += 1
            if enough is not None:
                found[c] += 1
            elif d > found[c]:
                found[c] = d
                for i in range(d):
                    chosen[c, i] = path[i]
            path[d] = after[s]
    return spent
