"""The search for the worst multiset of n points, on which the optimal error is largest."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, pairwise

import numpy as np

from oig.classes.task import MAX_SAMPLE_SLOTS, Task
from oig.graphs.credits import MAX_COPIES, cube_value
from oig.graphs.multisets import Quotient, count_multisets
from oig.graphs.oneinclusion import realizable
from oig.graphs.worstcase.optima import Optimum, Worst, optimum
from oig_solvers.model.evidence import Listed
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track
from oig_solvers.support.rows import distinct, sorted_rows

MAX_SETS = 3_000_000  # sets of points, and also agnostic graphs
MAX_LABELLED_BY_FORMULA = 10**10  # labelled multisets
MAX_LABELLED_BY_SOLVER = 10**8
_UNION_ROWS = 1 << 16  # of graphs solved side by side; enough to repay the cost of a call
_SIZES_COUNTED = 64  # the sets of up to this many points already pass any limit

Points = tuple[int, ...]


def require_deterministic(task: Task) -> None:
    """Refuse a deterministic learner where there is none to give."""
    if not task.agnostic:
        return
    is_disputed = len(task.hypotheses) > 1 and not task.hypotheses.is_partial
    if is_disputed and task.loss is None and task.list_size == 1:
        raise InputError(
            "no deterministic agnostic learner gets below 1/2: on a repeated point where two "
            "hypotheses differ, its prediction switches at some count, and there it is always wrong"
        )
    raise InputError(
        "deterministic agnostic learners are not supported: an integral orientation of the "
        "slots is not a learner once points repeat"
    )


class SampleSearch:
    """Searches the samples of one task, and shares its work between sizes.

    A sample's *support* is the set of its points. Supports on which the class shows the same table
    have the same graphs, so only one of them is searched.
    """

    def __init__(self, task: Task, deterministic: bool) -> None:
        if deterministic:
            require_deterministic(task)
        self.task = task
        self.deterministic = deterministic
        self.points = sorted(distinct(task.hypotheses.table.T).first.tolist())  # unlike each other
        self._supports = cache(self._list_supports)
        self._worst_support = cache(self._find_worst_support)

    def worst(self, n: int) -> Worst:
        """A multiset of n points with the largest optimum."""
        if n < 1:
            raise InputError("n counts the test point, so it is at least 1")
        require(n, MAX_COPIES if self.task.agnostic else MAX_SAMPLE_SLOTS, "slots")
        sizes = range(1, min(n, len(self.points)) + 1)
        sets = sum(math.comb(len(self.points), size) for size in sizes[:_SIZES_COUNTED])
        require(sets, MAX_SETS, "sets of points to search", "take a smaller n or fewer points")
        candidates = self._agnostic(n, sizes) if self.task.agnostic else self._realizable(n, sizes)
        worst = max(candidates, key=lambda candidate: candidate.optimum, default=None)
        if worst is None:
            raise InputError("no hypothesis is defined anywhere")
        return Worst(worst.optimum, dict(sorted(worst.sample.items())))

    def _table(self, points: Iterable[int]) -> Integers:
        """The rows that count on these points."""
        rows = sorted_rows(self.task.hypotheses.table[:, list(points)])
        return rows if self.task.agnostic else rows[(rows >= 0).all(axis=1)]

    def _list_supports(self, size: int) -> list[Points]:
        """One set of points for each table that the class shows on that many."""
        shown: dict[bytes, Points] = {}
        total = math.comb(len(self.points), size)
        for points in track(combinations(self.points, size), f"sets of {size} points", total):
            shown.setdefault(self._table(points).tobytes(), points)
        return [points for table, points in shown.items() if table]

    def _solved(self, problem: Listed) -> Optimum:
        solution = optimum(problem, fractional=not self.deterministic)
        return Optimum(solution.value, solution.status == "certified")

    def _agnostic(self, n: int, sizes: range) -> Iterator[Worst]:
        """Every way to give n slots to the points of every support."""
        multisets = 0
        labelled = 0
        for size in sizes:
            supports = len(self._supports(size))
            multisets += supports * math.comb(n - 1, size - 1)
            labelled += supports * count_multisets(size * self.task.k, n)
        most = MAX_LABELLED_BY_FORMULA if self.task.is_cube else MAX_LABELLED_BY_SOLVER
        require(multisets, MAX_SETS, "multisets to solve", "take a smaller n")
        require(labelled, most, "labelled multisets", "take a smaller n")

        samples = (
            dict(zip(points, copies, strict=True))
            for size in reversed(sizes)
            for points in self._supports(size)
            for copies in _compositions(n, size)
        )
        for sample in track(samples, "multisets", multisets):
            if self.task.is_cube:
                value = cube_value(self._table(sample), list(sample.values()))
                yield Worst(Optimum(value), sample)
            else:
                yield Worst(self._solved(Quotient(self.task, sample).problem()), sample)

    def _realizable(self, n: int, sizes: range) -> Iterator[Worst]:
        """A repeated point only splits the others' graph, so the worst repeats at most one."""
        for size in reversed(sizes):
            if self._supports(size):
                found, (*once, last) = self._worst_support(size, size < n)
                yield Worst(found, dict.fromkeys(once, 1) | {last: n - len(once)})

    def _find_worst_support(self, size: int, repeats_last: bool) -> tuple[Optimum, Points]:
        """The worst set of that many points, seen once each; or the last of them more often."""
        supports = self._supports(size)
        if repeats_last:
            supports = [_to_the_end(points, i) for points in supports for i in range(size)]
        # Flows are cheaper on one large graph than on many small ones, and LPs dearer.
        step = 1 if self.task.loss else max(1, _UNION_ROWS // len(self.task.hypotheses))
        groups = [supports[i : i + step] for i in range(0, len(supports), step)]
        optima = [
            self._side_by_side(group, repeats_last)
            for group in track(groups, "graphs", len(groups))
        ]
        worst = max(optima)

        suspects = groups[optima.index(worst)]
        while len(suspects) > 1:
            middle = len(suspects) // 2
            is_in_front = self._side_by_side(suspects[:middle], repeats_last) == worst
            suspects = suspects[:middle] if is_in_front else suspects[middle:]
        return worst, suspects[0]

    def _side_by_side(self, supports: list[Points], repeats_last: bool) -> Optimum:
        """The largest optimum among these supports' graphs, which is that of their union."""
        tables = self.task.hypotheses.table[:, supports].swapaxes(0, 1)
        count, rows, size = tables.shape
        # Columns that have no edges spell each support's number, and so keep the graphs apart.
        places = np.arange((count - 1).bit_length())[::-1]
        digits = ((np.arange(count)[:, None] >> places) & 1).astype(np.int8)
        table = np.hstack([digits.repeat(rows, axis=0), tables.reshape(-1, size)])
        if self.task.hypotheses.is_partial:
            table = table[(table >= 0).all(axis=1)]
        once = np.arange(table.shape[1]) >= len(places)
        once[-1] = not repeats_last
        return self._solved(realizable(self.task, table, distinct(table), once).problem)


def _compositions(total: int, parts: int) -> Iterator[list[int]]:
    """Every list of that many positive numbers with that total."""
    for cuts in combinations(range(1, total), parts - 1):
        yield [end - start for start, end in pairwise((0, *cuts, total))]


def _to_the_end(points: Points, i: int) -> Points:
    return (*points[:i], *points[i + 1 :], points[i])
