"""The optimal error at each sample size, in the worst case over all multisets of points."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise
from typing import NamedTuple, Self

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.rows import distinct, sorted_rows
from oig.classes.task import MAX_SLOTS, Sample, Task, write_sample
from oig.exact import Rational, number
from oig.graphs.credits import MAX_COPIES, cube_value
from oig.graphs.multisets import Quotient, count_multisets
from oig.graphs.oneinclusion import realizable
from oig.markup import Tabular
from oig_solvers.engines.registry import solve
from oig_solvers.model.evidence import Listed
from oig_solvers.model.options import Objective, Options
from oig_solvers.model.solution import Solution, Status
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Array
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError, Unfinished
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track
from oig_solvers.support.text import brief

MAX_SIZES = 10_000
MAX_SETS = 3_000_000  # sets of points, and also agnostic graphs
MAX_LABELLED = 10**10  # labelled multisets by the formula; a hundredth of it by flows or the LP
_UNION_ROWS = 1 << 16

Points = tuple[int, ...]


class Optimum(NamedTuple):
    """One sample's optimum. Of two equal ones, the proved one is the greater."""

    value: Fraction
    is_proved: bool = True  # otherwise its lower bound is only CP-SAT's word


Worst = tuple[Optimum, Sample]


class SampleComplexity(int):
    """The least n from which on the error is at most ε, with the `status` of that "least"."""

    status: Status

    def __new__(cls, n: int, status: Status = "certified") -> Self:
        complexity = super().__new__(cls, n)
        complexity.status = status
        return complexity

    def __repr__(self) -> str:
        return f"{int(self)} (claimed)" if self.status == "claimed" else str(int(self))


@dataclass(frozen=True, repr=False)
class Rate:
    """The optimal error on n slots, and a sample on which no learner does better."""

    hypotheses: HypothesisClass
    n: int
    value: Fraction
    copies: Sample
    status: Status

    @property
    def sample(self) -> list[str]:
        return [self.hypotheses.points[x] for x, c in self.copies.items() for _ in range(c)]

    def __repr__(self) -> str:
        sample = write_sample(self.hypotheses, self.copies)
        caveat = ", claimed" if self.status == "claimed" else ""
        return f"<Rate: ε({self.n}) = {brief(self.value)}{caveat}, on {sample}>"


@dataclass(frozen=True, repr=False)
class Rates(Tabular):
    task: Task
    rates: list[Rate]

    def __iter__(self) -> Iterator[Rate]:
        return iter(self.rates)

    def records(self) -> list[dict[str, object]]:
        return [
            {
                "n": r.n,
                "error": r.value,
                "sample": write_sample(r.hypotheses, r.copies),
                "status": r.status,
            }
            for r in self.rates
        ]

    def __repr__(self) -> str:
        return f"<Rates: {self.task}, {len(self.rates)} sizes>"


def require_deterministic(task: Task) -> None:
    """Refuse a deterministic learner where there is none to give."""
    disputed = len(task.hypotheses) > 1 and not task.hypotheses.is_partial
    if task.agnostic and task.loss is None and task.list_size == 1 and disputed:
        raise InputError(
            "no deterministic agnostic learner gets below 1/2: on a repeated point where two "
            "hypotheses differ, its prediction switches at some count, and there it is always wrong"
        )
    if task.agnostic:
        raise InputError(
            "deterministic agnostic learners are not supported: an integral orientation of the "
            "slots is not a learner once points repeat"
        )


def optimum(problem: Listed, fractional: bool) -> Solution:
    """A solution that is the same in every run, and whose bounds meet."""
    solution = solve(problem, Options(Objective.of(fractional), deadline=deadline.current()))
    if solution.status == "bounded":
        lower, upper = brief(solution.lower), brief(solution.upper)
        cause = (
            "the time limit ran out" if deadline.current().left == 0 else "the bounds do not meet"
        )
        raise Unfinished(f"{cause}: on one sample the optimum lies in [{lower}, {upper}]")
    return solution


class RateSearch:
    """Searches the samples of one task, and shares its work between sizes."""

    def __init__(self, task: Task, deterministic: bool = False) -> None:
        if deterministic:
            require_deterministic(task)
        self.task, self.deterministic = task, deterministic
        # Equal columns are one point.
        self._points = sorted(distinct(task.hypotheses.table.T).first.tolist())
        self._supports, self._worst = cache(self._list_supports), cache(self._find_worst)

    def at(self, n: int) -> Rate:
        if n < 1:
            raise InputError("n counts the test point, so it is at least 1")
        require(n, MAX_COPIES if self.task.agnostic else MAX_SLOTS, "slots")
        sizes = range(1, min(n, len(self._points)) + 1)
        sets = sum(math.comb(len(self._points), size) for size in sizes[:64])
        require(sets, MAX_SETS, "sets of points to search", "take a smaller n or fewer points")
        found = self._agnostic(n, sizes) if self.task.agnostic else self._realizable(n)
        worst = max(found, key=lambda pair: pair[0], default=None)
        if worst is None:
            raise InputError("no hypothesis is defined anywhere")
        sample = dict(sorted(worst[1].items()))
        # Every upper bound is checked, so only the worst sample's lower bound can be in doubt.
        value, is_proved = worst[0]
        proved: Status = "formula" if self.task.is_cube else "certified"
        return Rate(self.task.hypotheses, n, value / n, sample, proved if is_proved else "claimed")

    def over(self, sizes: Iterable[int]) -> Rates:
        wanted = sizes if isinstance(sizes, range) else list(sizes)
        require(len(wanted), MAX_SIZES, "sample sizes")
        # The largest goes first, so that one past a limit is refused at once.
        rates = {n: self.at(n) for n in track(sorted(wanted, reverse=True), "sizes", len(wanted))}
        return Rates(self.task, [rates[n] for n in wanted])

    def complexity(self, epsilon: Fraction) -> SampleComplexity:
        """The least n from which on the error is at most ε."""
        if epsilon <= 0:
            raise InputError("ε must be positive")
        # Randomized rates never rise. Deterministic ones can, until every point has been seen.
        low = len(self._points) + 1 if self.deterministic else 0
        high = low + 1
        while self.at(high).value > epsilon:
            low, high = high, high + 1 + high // 8
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self.at(middle).value > epsilon else (low, middle)
        while self.deterministic and high > 1 and self.at(high - 1).value <= epsilon:
            high -= 1
        # It is the least because the error one size earlier is no smaller than was found.
        return SampleComplexity(high, self.at(high - 1).status if high > 1 else "certified")

    def _table(self, points: Iterable[int]) -> Array:
        rows = sorted_rows(self.task.hypotheses.table[:, list(points)])
        return rows if self.task.agnostic else rows[(rows >= 0).all(axis=1)]

    def _list_supports(self, size: int) -> list[Points]:
        """One set of points for each table that the class shows on that many."""
        shown: dict[bytes, Points] = {}
        sets, total = combinations(self._points, size), math.comb(len(self._points), size)
        for points in track(sets, f"sets of {size} points", total):
            shown.setdefault(self._table(points).tobytes(), points)
        return [points for table, points in shown.items() if table]

    def _solved(self, problem: Listed) -> Optimum:
        solution = optimum(problem, not self.deterministic)
        return Optimum(solution.value, solution.status == "certified")

    def _agnostic(self, n: int, sizes: range) -> Iterator[Worst]:
        graphs = sum(len(self._supports(s)) * math.comb(n - 1, s - 1) for s in sizes)
        work = sum(len(self._supports(s)) * count_multisets(s * self.task.k, n) for s in sizes)
        require(graphs, MAX_SETS, "multisets to solve", "take a smaller n")
        most = MAX_LABELLED // (1 if self.task.is_cube else 100)
        require(work, most, "labelled multisets", "take a smaller n")
        multisets = (
            dict(zip(points, (b - a for a, b in pairwise((0, *cuts, n))), strict=True))
            for size in reversed(sizes)
            for points in self._supports(size)
            for cuts in combinations(range(1, n), size - 1)
        )
        for sample in track(multisets, "multisets", graphs):
            if self.task.is_cube:
                yield Optimum(cube_value(self._table(sample), [*sample.values()])), sample
            else:
                yield self._solved(Quotient(self.task, sample).problem()), sample

    def _realizable(self, n: int) -> Iterator[Worst]:
        """A repeated point only splits the others' graph, so the worst repeats at most one."""
        for size in range(min(n, len(self._points)), 0, -1):
            if self._supports(size):
                value, (*once, last) = self._worst(size, size < n)
                yield value, dict.fromkeys(once, 1) | {last: n - len(once)}

    def _find_worst(self, size: int, repeating: bool) -> tuple[Optimum, Points]:
        """The worst set of that many points, seen once each; or the last of them more often."""
        sets = self._supports(size)
        if repeating:
            sets = [(*s[:i], *s[i + 1 :], s[i]) for s in sets for i in range(size)]
        step = 1 if self.task.loss else max(1, _UNION_ROWS // len(self.task.hypotheses))
        groups = [sets[i : i + step] for i in range(0, len(sets), step)]
        values = [self._side_by_side(g, repeating) for g in track(groups, "graphs", len(groups))]
        group = groups[values.index(worst := max(values))]
        while half := group[: len(group) // 2]:
            group = half if self._side_by_side(half, repeating) == worst else group[len(half) :]
        return worst, group[0]

    def _side_by_side(self, sets: list[Points], repeating: bool) -> Optimum:
        """The largest optimum among these sets' graphs, which is the optimum of their union."""
        tables = self.task.hypotheses.table[:, sets].swapaxes(0, 1)
        count, rows, size = tables.shape
        # Columns that have no edges spell each set's number, and so keep the graphs apart.
        digits = np.arange(count)[:, None] >> np.arange((count - 1).bit_length())[::-1] & 1
        table = np.hstack([digits.astype(np.int8).repeat(rows, axis=0), tables.reshape(-1, size)])
        if self.task.hypotheses.is_partial:
            table = table[(table >= 0).all(axis=1)]
        once = np.array([False] * digits.shape[1] + [True] * (size - 1) + [not repeating])
        return self._solved(realizable(self.task, table, distinct(table), once).problem)


@door
def error_rate(
    hypotheses: HypothesisClass,
    n: int,
    agnostic: bool = False,
    *,
    deterministic: bool = False,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    time_limit: float | None = None,
) -> Rate:
    """The best learner's leave-one-out error on the worst multiset of n points.

    The worst sample may repeat a point, and need not be the whole domain:

    >>> import oig
    >>> oig.error_rate(oig.HypothesisClass(["000", "001"]), 3, agnostic=True)
    <Rate: ε(3) = 1/4, on x3:3>
    """
    with within(Deadline.after(time_limit)):
        return RateSearch(Task(hypotheses, agnostic, loss, list_size), deterministic).at(n)


@door
def error_rates(
    hypotheses: HypothesisClass,
    sizes: Iterable[int],
    agnostic: bool = False,
    *,
    deterministic: bool = False,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    time_limit: float | None = None,
) -> Rates:
    """`error_rate` at each of `sizes`, with the work shared."""
    with within(Deadline.after(time_limit)):
        return RateSearch(Task(hypotheses, agnostic, loss, list_size), deterministic).over(sizes)


@door
def sample_complexity(
    hypotheses: HypothesisClass,
    epsilon: Rational,
    agnostic: bool = False,
    *,
    deterministic: bool = False,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    time_limit: float | None = None,
) -> SampleComplexity:
    """The least n from which on the optimal error is at most ε."""
    search = RateSearch(Task(hypotheses, agnostic, loss, list_size), deterministic)
    with within(Deadline.after(time_limit)):
        return search.complexity(number(epsilon, "ε"))
