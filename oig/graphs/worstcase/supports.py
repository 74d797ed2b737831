"""The distinct tables that a class shows on sets of its points, and which points need repeating.

A sample's *support* is the set of its points. Supports with the same table have the same graphs,
so only one of them is searched.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from oig.classes.task import Task
from oig.graphs.worstcase.columns import arranged
from oig.graphs.worstcase.tables import ABSENT, Alphabet, Tables, as_sets, first_of_each, stacked
from oig.labels import UNDEFINED
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Flags, Integers, holding, widen
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.progress import stage

MAX_SETS = 3_000_000  # sets of points, unless the class shows few tables on them
_CODES_AT_ONCE = 1 << 21  # in the drafts that go on together
_CODES_IN_ALL = 1 << 28  # that a walk past MAX_SETS may handle, which takes some seconds
_BIG_CODE = 8  # the cost of a code past 64 bits, in small ones
_BYTES_A_CELL = 8  # of the class
_COPIES_MADE = 4  # of the tables, while they are sorted
_SIZES_COUNTED = 64  # the sets of up to this many points already pass any limit
_CURE = "take a smaller n or fewer points"


class _Drafts(NamedTuple):
    """Sets of points, chosen among the columns before `column`, in lexicographic order.

    A draft is the class's table on its points and on all later columns. So equal drafts end in the
    same tables, and the first stands for all. One of its rows is a *key*: the row's code on the
    points, times the rows of the class, plus the number of the row's remaining part.
    """

    column: int
    points: Integers  # [draft, place], of which the first `sizes` count
    sizes: Integers
    keys: Integers  # [draft, row], as sets

    def take(self, chosen: Integers | Flags | slice) -> _Drafts:
        return _Drafts(self.column, self.points[chosen], self.sizes[chosen], self.keys[chosen])


class Supports:
    """Lists the tables of one task, as far as they are asked for.

    Their points are places in `columns`.
    """

    def __init__(self, task: Task) -> None:
        self.columns = arranged(task)
        self._agnostic = task.agnostic
        lowest = UNDEFINED if task.hypotheses.is_partial else 0
        self._alphabet = Alphabet(lowest, base=max(2, task.k - lowest))
        self._rows = len(self.columns.table)
        self._width = len(self.columns.points)
        self._listed: dict[int, Tables] = {}
        self._listed_up_to = 0
        self.repeatable = cache(self._find_repeatable)

    def sizes(self, n: int) -> range:
        """Those of the supports of n slots, the largest first."""
        return range(min(n, self._width), 0, -1)

    def sets(self, n: int) -> int:
        """The number of the supports of n slots, or a lower bound that is past every limit."""
        return sum(math.comb(self._width, size) for size in self.sizes(min(n, _SIZES_COUNTED)))

    def tables(self, n: int) -> list[Tables]:
        """For each size, the largest first, every table that has a row, on its first support."""
        most = min(n, self._width)
        if most > self._listed_up_to:
            parts: defaultdict[int, list[Tables]] = defaultdict(list)
            held = 0
            for part in self._walk(most):
                parts[part.size].append(part)
                held += part.codes.nbytes
                require_memory(_COPIES_MADE * held, "listing the class's tables")
            self._listed = {size: _joined(each) for size, each in parts.items()}
            self._listed_up_to = most
        return [self._listed[size] for size in self.sizes(n) if size in self._listed]

    def tables_on(self, points: Integers) -> Tables:
        """Those on these supports, with every row, as the agnostic setting has them."""
        kind = holding(self._alphabet.largest_code(points.shape[1]))
        codes = np.ones((len(points), self._rows), kind)
        for column in points.T:
            codes *= self._alphabet.base
            codes += self.columns.table.T[column].astype(kind) - self._alphabet.lowest
        return Tables(self._alphabet, points, as_sets(codes))

    def _find_repeatable(self, size: int) -> Flags:
        """[table, column]: the points that a worst sample of more than `size` slots may repeat.

        Let a table A be the diagonal of a listed table B: B's rows that agree at x and at the next
        point y, without y. Take a sample on A that repeats x, and move one copy to y. On the slots
        B shows every row that A did, and perhaps more. More rows never lower the optimum:

        - Realizable: the old graph is induced in the new, so an orientation of the new one orients
          the old one with no larger loads, and is integral if it was. Rows with a `*` are in
          neither table.
        - Agnostic: the graph is the same and no credit rises, so no load falls. A `*` agrees only
          with a `*`, so each old row costs what it did.

        Neither case depends on the labels, the lists or the loss. So a worst sample with as many
        points as can be repeats no such x.
        """
        self.tables(size + 1)
        tables = self._listed[size]
        # While the chain has a point to spare, its others can shift to put that beside any of them.
        in_chain = tables.points >= self._chain
        has_spare = in_chain.sum(axis=1) < self._width - self._chain
        repeatable: Flags = ~(in_chain & has_spare[:, None])
        if size + 1 in self._listed:
            for j in np.flatnonzero(repeatable.any(axis=0)).tolist():
                deadline.current().check()
                repeatable[:, j] &= ~tables.are_among(self._listed[size + 1].diagonals(j))
        return repeatable

    def _walk(self, most: int) -> Iterator[Tables]:
        """Every table on up to that many points, some more than once.

        Each column in turn is taken or left. A class with structure keeps few drafts. Where they
        swell they go on in parts, which at worst visits every set.
        """
        keys = widen(np.arange(len(self._remainders[0])) + self._rows, self._largest_key(most))
        no_points = np.zeros((1, most), holding(self._width))
        todo = [_Drafts(0, no_points, np.zeros(1, np.int64), keys[None])]
        sets = self.sets(most)
        handled = 0
        with stage("points to take or leave", self._width) as progress:
            while todo:
                deadline.current().check()
                drafts = self._advanced(todo.pop())
                progress.done = drafts.column
                is_done = self._are_done(drafts, most)
                yield from self._finished(drafts.take(is_done))

                handled += drafts.keys.size * (_BIG_CODE if keys.dtype.hasobject else 1)
                parts = _in_parts(drafts.take(~is_done))
                if len(parts) > 1 or handled > _CODES_IN_ALL:
                    require(sets, MAX_SETS, "sets of points to search", _CURE)
                todo += parts

    def _largest_key(self, size: int) -> int:
        return self._alphabet.largest_code(size) * self._rows

    def _are_done(self, drafts: _Drafts, most: int) -> Flags:
        is_done: Flags = (drafts.sizes == most) | (drafts.column == self._width)
        if drafts.column > self._chain:  # a table's first support leaves no gap there
            last_taken = drafts.points[np.arange(len(is_done)), drafts.sizes - 1]
            is_done |= (drafts.sizes == 0) | (last_taken != drafts.column - 1)
        return is_done

    @cached_property
    def _remainders(self) -> list[Integers]:
        """For each column, the distinct parts of the rows from there on.

        Each is its first digit, times the rows of the class, plus the number of its own remainder.
        """
        backwards = self._growing_parts(self.columns.table.T[::-1])
        return [parts for parts, _ in backwards][::-1]

    @cached_property
    def _chain(self) -> int:
        """The first column of the *chain* in which the columns end, as do those of thresholds.

        Deleting either of two neighbours there leaves the same table, which is their diagonal. So
        a support's table depends on how many points of the chain it has, and not on which.
        """
        table = self.columns.table
        nothing = np.zeros(self._rows, np.int64)
        before = [nothing, *(numbers for _, numbers in self._growing_parts(table.T))]
        after: Integers = nothing
        later = None  # the rows that are left without the next column
        for back, (_, numbers) in enumerate(self._growing_parts(table.T[::-1]), start=1):
            j = self._width - back
            left = len(np.unique(before[j] * self._rows + after))
            # The diagonal is a part of both tables, so it is enough to count.
            if later and not left == later == np.count_nonzero(table[:, j] == table[:, j + 1]):
                return j + 1
            later = left
            after = numbers
        return 0

    def _growing_parts(self, columns: Integers) -> Iterator[tuple[Integers, Integers]]:
        """After each of these columns, the distinct parts of the rows, and each row's number."""
        require_memory(_BYTES_A_CELL * columns.size, "listing the class's tables")
        numbers = np.zeros(self._rows, np.int64)
        for column in columns:
            deadline.current().check()
            digits = column.astype(np.int64) - self._alphabet.lowest
            parts, numbers = np.unique(digits * self._rows + numbers, return_inverse=True)
            yield parts, numbers

    def _advanced(self, drafts: _Drafts) -> _Drafts:
        """The distinct drafts one column on: each takes it, and then each leaves it."""
        codes = drafts.keys // self._rows
        is_absent = drafts.keys == ABSENT
        numbers = np.where(is_absent, 0, drafts.keys - codes * self._rows).astype(np.int64)
        remainders = self._remainders[drafts.column]
        taken = codes * (self._alphabet.base * self._rows) + remainders[numbers]
        left = codes * self._rows + (remainders % self._rows)[numbers]
        taken[is_absent] = ABSENT
        left[is_absent] = ABSENT
        if self._alphabet.lowest == UNDEFINED and not self._agnostic:
            taken[remainders[numbers] < self._rows] = ABSENT  # the row is undefined here

        keys = as_sets(np.stack([taken, left], axis=1).reshape(2 * len(codes), -1))
        points = drafts.points.repeat(2, axis=0)
        points[np.arange(0, len(points), 2), drafts.sizes] = drafts.column
        sizes = drafts.sizes.repeat(2)
        sizes[::2] += 1
        return _Drafts(drafts.column + 1, points, sizes, keys).take(first_of_each(keys))

    def _finished(self, drafts: _Drafts) -> Iterator[Tables]:
        """The tables of drafts that take no more points."""
        for size in set(drafts.sizes.tolist()) - {0}:
            alike = drafts.take(drafts.sizes == size)
            kind = holding(self._alphabet.largest_code(size))
            codes = as_sets((alike.keys // self._rows).astype(kind))
            yield Tables(self._alphabet, alike.points[:, :size], codes).take(first_of_each(codes))


def _in_parts(drafts: _Drafts) -> list[_Drafts]:
    count, rows = drafts.keys.shape
    if count * rows <= _CODES_AT_ONCE or count == 1:
        return [drafts] if count else []
    return [drafts.take(slice(count // 2)), drafts.take(slice(count // 2, None))]


def _joined(parts: list[Tables]) -> Tables:
    """Each table once, on its first support in lexicographic order."""
    if len(parts) == 1:
        return parts[0]
    points = np.concatenate([part.points for part in parts])
    tables = Tables(parts[0].alphabet, points, stacked([part.codes for part in parts]))
    tables = tables.take(np.lexsort(points.T[::-1]))
    return tables.take(first_of_each(tables.codes))
