"""Combinatorial dimensions, each with its witness, for one class or for many over shared rows.

A *split* is a point with two disjoint sets of labels. The VC, Natarajan and graph dimensions all
ask for the most splits, at distinct points, such that some row takes each combination of sides.
The Littlestone dimension asks for the deepest tree of splits.

Many classes come as `member`, of shape (rows, classes), which says which rows each has.
"""

import math
from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from oig.measures.diagram_search import Sets, shattered_sets
from oig.measures.diagram_search import Split as Split
from oig.measures.shatter_search import MAX_SHATTER_STEPS, Candidates, Shattered, ShatterSearch
from oig.measures.tree_search import TreeSearch
from oig_solvers.support.arrays import Flags, Integers, Words
from oig_solvers.support.errors import LimitError
from oig_solvers.support.limits import require_memory
from oig_solvers.support.rows import bitsets, distinct, flag_words

_QUICK_STEPS = 100_000_000  # after which a search is long enough to look for structure
_BYTES_A_SPLIT = 400  # of Python's objects, besides the bits of its sides


class Tree(NamedTuple):
    """A split, and the trees on its two sides."""

    split: Split
    left: Tree | None
    right: Tree | None


class Splits:
    """The splits of a table: pairs of labels, or with `against_rest` one label and the others."""

    def __init__(self, table: Integers, against_rest: bool = False) -> None:
        self.table = table
        self.splits: list[Split] = []
        sides: list[Words] = []
        for point in distinct_points(table):
            column = np.ascontiguousarray(table[:, point])
            labels = np.flatnonzero(np.bincount(column[column >= 0])).tolist()
            most = len(sides) + len(labels) ** 2
            require_memory(most * (len(table) // 2 + _BYTES_A_SPLIT), "the splits")
            for split in _splits_at(point, labels, against_rest):
                self.splits.append(split)
                sides.append(_sides_of(split, column))
        words = math.ceil(len(table) / 64)
        self._sides = np.array(sides, np.uint64).reshape(len(sides), 2, words)

    def largest(self, member: Flags, steps: int = MAX_SHATTER_STEPS) -> Shattered:
        """For each class: the most splits that it shatters, and which."""
        search = ShatterSearch(self._candidates, flag_words(member.T), None, steps)
        try:
            sets = self._finish(search, member)
        except LimitError as error:
            least = search.best.found.min()
            raise LimitError(f"{error}; the dimension is at least {least}") from None
        if sets is None:
            return search.best
        return Shattered(np.array([len(sets.largest)]), np.array([sets.largest], np.int64))

    def count(self, member: Flags, enough: Integers) -> Integers:
        """How many sets of splits each class shatters, counted to one past `enough`."""
        search = ShatterSearch(self._candidates, flag_words(member.T), enough, MAX_SHATTER_STEPS)
        sets = self._finish(search, member)
        if sets is None:
            return search.best.found
        return np.array([min(sets.number, enough[0] + 1)])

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

    def _finish(self, search: ShatterSearch, member: Flags) -> Sets | None:
        """Run the search to its end, unless it proves long and the diagram gives the sets."""
        is_whole = member.shape[1] == 1 and member.all()
        if is_whole and search.run(pause_after=_QUICK_STEPS):
            return None
        if is_whole and self._on_diagram is not None:
            return self._on_diagram
        search.run()
        return None

    @cached_property
    def _on_diagram(self) -> Sets | None:
        try:
            return shattered_sets(self.table, self.splits)
        except LimitError:
            return None

    @cached_property
    def _candidates(self) -> Candidates:
        points = np.array([split.point for split in self.splits], np.int64)
        after = np.searchsorted(points, points, side="right")
        return Candidates(self._sides, after, rows=len(self.table))

    @cached_property
    def _trees(self) -> TreeSearch:
        sides = [(_bitset(left), _bitset(right)) for left, right in self._sides]
        return TreeSearch(sides, rows=len(self.table))


def distinct_points(table: Integers) -> list[int]:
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
