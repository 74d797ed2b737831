"""The realizable search: many small graphs side by side, solved as one."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from oig.classes.task import MAX_SAMPLE_SLOTS, Task
from oig.graphs.oneinclusion import realizable
from oig.graphs.worstcase.optima import Optimum, Worst, optimum
from oig.graphs.worstcase.supports import MAX_SETS, Supports
from oig.graphs.worstcase.tables import ABSENT, Tables
from oig.runner import in_parallel
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track
from oig_solvers.support.rows import distinct

_UNION_ROWS = 1 << 16  # of graphs solved side by side; enough to repay the cost of a call


class _Graphs(NamedTuple):
    """Some of the tables, each with its points seen once, but perhaps for one."""

    tables: Tables
    chosen: Integers  # each graph's table
    repeated: Integers | None  # each graph's repeated column

    def take(self, part: slice) -> _Graphs:
        repeated = None if self.repeated is None else self.repeated[part]
        return _Graphs(self.tables, self.chosen[part], repeated)

    def orders(self) -> Integers:
        """[graph, place]: the columns in order, but with the repeated one last."""
        places = np.tile(np.arange(self.tables.size), (len(self.chosen), 1))
        if self.repeated is not None:
            places += places >= self.repeated[:, None]
            places[:, -1] = self.repeated
        return places


class RealizableSearch:
    """A repeated point only splits the others' graph, so the worst sample repeats at most one."""

    def __init__(self, task: Task, supports: Supports, deterministic: bool) -> None:
        self._task = task
        self._supports = supports
        self._deterministic = deterministic
        self._worst_support = cache(self._find_worst_support)

    def require(self, n: int) -> None:
        """Refuse a size past a limit. The tables are listed only if that hangs on them."""
        require(n, MAX_SAMPLE_SLOTS, "slots")
        if self._supports.sets(n) > MAX_SETS:
            self._supports.tables(n)

    def worst(self, n: int) -> Worst:
        worst = max(self._by_size(n), key=lambda candidate: candidate.optimum, default=None)
        if worst is None:
            raise InputError("no hypothesis is defined anywhere")
        return worst

    def _by_size(self, n: int) -> Iterator[Worst]:
        for tables in self._supports.tables(n):
            support = self._worst_support(tables.size, tables.size < n)
            if support is not None:
                found, (*once, last) = support
                copies = dict.fromkeys(once, 1) | {last: n - len(once)}
                yield Worst(found, dict(sorted(copies.items())))

    def _find_worst_support(self, size: int, repeats: bool) -> tuple[Optimum, list[int]] | None:
        """The worst set of that many points, seen once each; or the last of them more often."""
        tables = self._supports.tables(size)[0]
        if repeats:
            graphs = _Graphs(tables, *np.nonzero(self._supports.repeatable(size)))
        else:
            graphs = _Graphs(tables, np.arange(len(tables.points)), None)
        if not len(graphs.chosen):
            return None

        worst, suspects = self._worst_group(graphs)
        while len(suspects.chosen) > 1:
            middle = len(suspects.chosen) // 2
            front = suspects.take(slice(middle))
            is_in_front = self._side_by_side(front) == worst
            suspects = front if is_in_front else suspects.take(slice(middle, None))
        columns = tables.points[suspects.chosen[0], suspects.orders()[0]]
        return worst, self._supports.columns.points[columns].tolist()

    def _worst_group(self, graphs: _Graphs) -> tuple[Optimum, _Graphs]:
        """The largest optimum, and the first group of graphs that has it."""
        # Flows are cheaper on one large graph than on many small ones, and LPs dearer.
        are_flows = self._task.loss is None
        step = max(1, _UNION_ROWS // graphs.tables.codes.shape[1]) if are_flows else 1
        groups = [graphs.take(slice(i, i + step)) for i in range(0, len(graphs.chosen), step)]
        if are_flows:
            solved = in_parallel(partial(self._side_by_side, group) for group in groups)
        else:  # on this thread, where Ctrl-C can stop the LP and CP-SAT
            solved = (self._side_by_side(group) for group in groups)
        optima = list(track(solved, "graphs", len(groups)))
        worst = max(optima)
        return worst, groups[optima.index(worst)]

    def _side_by_side(self, graphs: _Graphs) -> Optimum:
        """The largest optimum among these graphs, which is that of their union."""
        codes = graphs.tables.codes[graphs.chosen]
        graph_of, _ = np.nonzero(codes != ABSENT)
        rows = graphs.tables.rows(codes[codes != ABSENT])
        if graphs.repeated is not None:
            rows = np.take_along_axis(rows, graphs.orders()[graph_of], axis=1)
        # Columns that have no edges spell each graph's number, and so keep the graphs apart.
        places = np.arange((len(codes) - 1).bit_length())[::-1]
        digits = ((np.arange(len(codes))[:, None] >> places) & 1).astype(np.int8)
        table = np.hstack([digits[graph_of], rows])
        once = np.arange(table.shape[1]) >= len(places)
        once[-1] = graphs.repeated is None

        problem = realizable(self._task, table, distinct(table), once).problem
        solution = optimum(problem, fractional=not self._deterministic)
        return Optimum(solution.value, solution.status == "certified")
