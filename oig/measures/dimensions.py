"""Combinatorial dimensions, each with its witness, for one class or for many over shared rows.

A *split* is a point with two disjoint sets of labels. The VC, Natarajan and graph dimensions all
ask for the most splits, at distinct points, such that some row takes each combination of sides.
The Littlestone dimension asks for the deepest tree of splits, and the DS dimension for a
pseudo-cube.

Many classes come as `member`, of shape (rows, classes), which says which rows each has.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from oig.measures.shatter_search import MAX_SHATTER_STEPS, Candidates, Shattered, search
from oig.measures.tree_search import TreeSearch
from oig_solvers.support.arrays import Flags, Integers, Words
from oig_solvers.support.errors import LimitError
from oig_solvers.support.limits import require_memory
from oig_solvers.support.rows import bitsets, distinct, flag_words, sorted_rows

MAX_PEELED_ROWS = 20_000_000  # in the search for a pseudo-cube

_BYTES_A_SPLIT = 400  # of Python's objects, besides the bits of its sides


class Split(NamedTuple):
    point: int
    left: int
    right: int | None  # None for any other label


class Tree(NamedTuple):
    """A split, and the trees on its two sides."""

    split: Split
    left: "Tree | None"
    right: "Tree | None"


class PseudoCube(NamedTuple):
    """Points, and rows on them that each have a neighbour in every direction."""

    points: tuple[int, ...]
    rows: Integers


class Splits:
    """The splits of a table: pairs of labels, or with `against_rest` one label and the others."""

    def __init__(self, table: Integers, against_rest: bool = False) -> None:
        self.table = table
        self.splits: list[Split] = []
        sides: list[Words] = []
        for point in _distinct_points(table):
            column = table[:, point]
            labels = np.unique(column[column >= 0]).tolist()
            most = len(sides) + len(labels) ** 2
            require_memory(most * (len(table) // 2 + _BYTES_A_SPLIT), "the splits")
            for split in _splits_at(point, labels, against_rest):
                self.splits.append(split)
                sides.append(_sides_of(split, column))
        words = math.ceil(len(table) / 64)
        self._sides = np.array(sides, np.uint64).reshape(len(sides), 2, words)

    def largest(self, member: Flags, steps: int = MAX_SHATTER_STEPS) -> Shattered:
        """For each class: the most splits that it shatters, and which."""
        return search(self._candidates, flag_words(member.T), None, steps)

    def count(self, member: Flags, enough: Integers) -> Integers:
        """How many sets of splits each class shatters, counted to one past `enough`."""
        return search(self._candidates, flag_words(member.T), enough, MAX_SHATTER_STEPS).found

    def littlestone(self, member: Flags) -> list[int]:
        """For each class, the depth of the deepest complete tree of splits that it shatters."""
        return [self._trees.deepest(rows) for rows in bitsets(member.T)]

    def tree(self, rows: int, depth: int) -> Tree | None:
        """A tree of that depth which the bitset `rows` shatters. The empty tree is None too."""
        if depth == 0:
            return None
        root = self._trees.root(rows, depth)
        if root is None:
            return None
        left, right = (self.tree(rows & side, depth - 1) for side in self._trees.sides[root])
        return Tree(self.splits[root], left, right)

    @cached_property
    def _candidates(self) -> Candidates:
        points = np.array([split.point for split in self.splits], np.int64)
        after = np.searchsorted(points, points, side="right")
        return Candidates(self._sides, after, rows=len(self.table))

    @cached_property
    def _trees(self) -> TreeSearch:
        sides = [(_bitset(left), _bitset(right)) for left, right in self._sides]
        return TreeSearch(sides, rows=len(self.table))


def _distinct_points(table: Integers) -> list[int]:
    """The first of each set of equal columns."""
    return sorted(distinct(table.T).first.tolist())


def _splits_at(point: int, labels: list[int], against_rest: bool) -> Iterable[Split]:
    if against_rest and len(labels) > 2:
        return (Split(point, label, None) for label in labels)
    return (Split(point, left, right) for left, right in combinations(labels, 2))


def _sides_of(split: Split, column: Integers) -> Words:
    """The rows on the left and on the right. An undefined label is on neither."""
    left = column == split.left
    right = ~left & (column >= 0) if split.right is None else column == split.right
    return flag_words(np.array([left, right]))


def _bitset(words: Words) -> int:
    return int.from_bytes(words.tobytes(), "little")


def pseudo_cube(table: Integers) -> PseudoCube:
    """A largest DS-shattered set of points, with its rows."""
    points = _distinct_points(table)
    best = PseudoCube((), table[:1, :0])
    cost = 100 + len(table) // 8  # of one try: a fixed part, and sorting, both in rows peeled
    spent = 0

    def extensions(chosen: tuple[int, ...], start: int) -> Iterator[PseudoCube]:
        """Add points from `points[start]` on. Only a shattered set can grow into another."""
        nonlocal spent
        for i in range(start, len(points)):
            if 2 << len(best.points) > len(table):  # too few rows to beat the best
                return
            spent += cost
            if spent > MAX_PEELED_ROWS:
                raise LimitError(f"the DS search is past its limit of {MAX_PEELED_ROWS:,} rows")
            extended = (*chosen, points[i])
            rows = _peel(sorted_rows(table[:, list(extended)]))
            if len(rows):
                yield PseudoCube(extended, rows)
                yield from extensions(extended, i + 1)

    for found in extensions((), 0):
        if len(found.points) > len(best.points):
            best = found
    return best


def _peel(rows: Integers) -> Integers:
    """Delete rows that are partial or lack a neighbour in some direction, until none does."""
    kept = [tuple(row) for row in rows.tolist() if min(row) >= 0]
    while True:
        before = len(kept)
        for i in range(rows.shape[1]):
            lines = Counter(row[:i] + row[i + 1 :] for row in kept)
            kept = [row for row in kept if lines[row[:i] + row[i + 1 :]] > 1]
        if len(kept) == before:
            return np.array(kept, rows.dtype)
