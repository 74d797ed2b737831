"""Learners that are optimal on every sample, read off orientations.

All the leave-one-out calls on a sample must reach the same orientation, so the graph that is
solved depends only on what they all see.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.graphs.multisets import Examples, Quotient, with_test
from oig.graphs.oneinclusion import realizable
from oig.graphs.worstcase import optimum, require_deterministic
from oig.learners.base import Learner, examples_of
from oig.learners.canonical import Canonical
from oig.learners.centres import centred
from oig.learners.choices import ALL
from oig.learners.laws import UNREALIZABLE, Law, certain, draw
from oig.learners.memory import Memory, Restriction
from oig.learners.restricted import Games, Restricted
from oig.learners.view import ClassView
from oig_solvers.model.evidence import Listed, Orientation
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.solution import Solution
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.errors import InputError
from oig_solvers.support.rows import bitsets, distinct, members_of, sorted_rows

# What a solved graph is counted as in a learner's memory.
_NUMBERS_A_GRAPH = 200
_NUMBERS_A_MEMBER = 8
_NUMBERS_A_SHARE = 12


@door
def optimal_learner(
    hypotheses: HypothesisClass,
    agnostic: bool = False,
    *,
    among: str = ALL,
    deterministic: bool = False,
    loss: LossLike = "zero-one",
    list_size: int = 1,
) -> Learner:
    """A learner whose worst leave-one-out error on every multiset of points is the least possible.

    It predicts by an optimal orientation of the one-inclusion graph on the training points and the
    test point. Each graph is solved when it is first needed, so one learner serves every n.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class to learn.
    agnostic : bool, default False
        Whether it takes any labels, and is optimal in its excess over the best hypothesis.
        Otherwise it refuses examples that no hypothesis fits.
    among : {"all", "proper", "erm"}, default "all"
        Whether it may predict anything, or has to output a hypothesis, or one of least loss on its
        examples. A restricted learner is optimal in its worst case over all samples of a size, and
        not on each. It solves a whole size when that is first needed, so it suits only small ones.
    deterministic : bool, default False
        Whether it is the best learner that uses no randomness. Realizable only, unless restricted.
    loss : str, matrix, function or Loss, default "zero-one"
        The loss under which it is optimal.
    list_size : int, default 1
        How many labels it may give. Lists go with the 0-1 loss only.

    Returns
    -------
    Learner
        Its `is_claimed` turns true if an optimum ever rests on CP-SAT's word alone.

    Raises
    ------
    InputError
        If it is to be unrestricted, agnostic and deterministic, or restricted with lists, or the
        loss does not suit the task.

    Examples
    --------
    >>> import oig
    >>> learner = oig.optimal_learner(oig.load("thresholds:3"))
    >>> learner.predict_proba([("x1", 0), ("x3", 1)], "x2")
    {0: Fraction(1, 2), 1: Fraction(1, 2)}

    A proper learner's predictor is a hypothesis:

    >>> proper = oig.optimal_learner(oig.load("singletons:3"), among="proper")
    >>> proper.predictor([("x1", 0), ("x3", 0)])
    <Predictor: 010>
    """
    task = Task(hypotheses, agnostic, loss, list_size)
    if among != ALL:
        return Restricted(Games(task, among, deterministic))
    return optimal(task, deterministic)


def optimal(task: Task, deterministic: bool = False) -> Learner:
    """The optimal learner of a task."""
    if deterministic:
        require_deterministic(task)
    if not task.agnostic:
        return Realizable(task, deterministic)
    return Canonical(task) if task.is_cube else Agnostic(task)


class _Solved(NamedTuple):
    """A realizable graph with an optimal orientation."""

    rows: Integers  # (vertices, columns): each vertex's labels
    columns: Integers  # for each of the graph's members, the column along which its edge runs
    graph: Hypergraph
    orientation: Orientation[Listed]

    def shares(self, labels: list[int], column: int) -> list[int]:
        """Those of the options of the edge along `column`, at the vertex with these labels."""
        vertex = (self.rows == labels).all(axis=1).argmax()
        member = ((self.graph.members == vertex) & (self.columns == column)).argmax()
        edge = self.graph.edge_of[member]
        first, last = self.orientation.problem.option_starts[edge : edge + 2]
        shares: list[int] = self.orientation.shares[first:last].tolist()
        return shares

    def size(self) -> int:
        return _NUMBERS_A_GRAPH + _NUMBERS_A_MEMBER * len(self.graph.members)


class Realizable(Learner, built_in=True):
    """Keep the rows that agree with the repeated points, and orient their graph on the others.

    Keeping only those that agree with all the examples would be wrong: it would give each held-out
    example a graph of its own. Sets of rows are integers, with one bit a row.
    """

    enough_copies = 2

    def __init__(self, task: Task, deterministic: bool) -> None:
        super().__init__(task)
        self.name = "optimal deterministic" if deterministic else "optimal"
        self._fractional = not deterministic
        self._zero_one = ClassView(Task(task.hypotheses))  # under a loss, a wrong label may be free
        self._graphs = Memory[_Solved](_Solved.size)
        labels = np.arange(task.k)[:, None]
        # The rows that give point x label y, and those that give it any.
        self._giving = [bitsets(column == labels) for column in task.hypotheses.table.T]
        self._defined = [sum(by_label) for by_label in self._giving]

    def law(self, train: Examples, test: int) -> Law:
        fitting = (1 << len(self.task.hypotheses)) - 1
        kept = self._defined[test]
        for x, y, copies in train:
            agreeing = self._giving[x][y]
            fitting &= agreeing
            kept &= agreeing if copies > 1 else self._defined[x]
        if not fitting:
            raise InputError(UNREALIZABLE)

        possible = [y for y, rows in enumerate(self._giving[test]) if rows & fitting]
        if len(possible) > 1:
            return self._law_of_edge(train, test, kept, possible)
        return certain(possible[0] if possible else 0, self.task.k)

    def _law_of_edge(self, train: Examples, test: int, kept: int, possible: list[int]) -> Law:
        """The law at a point where the examples leave several labels `possible`."""
        # One end of the edge. A point on which all the kept rows agree is no part of the graph.
        end = {x: y for x, y, _ in train if (kept & self._giving[x][y]) != kept}
        end[test] = possible[0]
        points = sorted(end)
        solved = self._graphs.recall(
            (kept, *points), lambda: self._restrict(kept, points), self._solve
        )
        shares = solved.shares([end[x] for x in points], points.index(test))

        labels = range(self.task.k)
        options = possible if self.task.loss is None else labels
        share_of = dict(zip(options, shares, strict=True))
        denominator = solved.orientation.denominator
        return tuple(Fraction(share_of.get(y, 0), denominator) for y in labels)

    def _restrict(self, kept: int, points: list[int]) -> Restriction:
        table = self.task.hypotheses.table[members_of(kept)]
        return Restriction(sorted_rows(table[:, points]), (1,) * len(points))

    def _solve(self, restriction: Restriction) -> _Solved:
        rows = restriction.rows
        once = np.ones(rows.shape[1], bool)
        graph, problem, columns = realizable(self.task, rows, distinct(rows), once)
        solution = optimum(problem, self._fractional)
        if solution.status == "claimed":
            self.is_claimed = True
        orientation = _orientation(solution)
        if not self._fractional and self.task.loss is None:
            orientation = centred(graph, orientation)
        return _Solved(rows, columns[graph.edge_of], graph, orientation)

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
        fitting = version_spaces(self._zero_one, counts)
        picks = self._view.votes(fitting, points)
        possible = picks.sum(axis=2)
        picks[:, :, 0] |= possible == 0  # where no fitting row is defined, the first label

        # Only the points at which the fitting rows disagree need a graph.
        is_open = possible > 1
        for i in np.flatnonzero(is_open.any(axis=1)):
            train = examples_of(counts[i])
            for j in np.flatnonzero(is_open[i]).tolist():
                picks[i, j] = draw(self.law(train, points[j]), rng)
        return picks


class Agnostic(Learner, built_in=True):
    """An optimal fractional orientation of the quotient graph."""

    name = "optimal"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._graphs = Memory[Orientation[Listed]](_size_of_orientation)

    def law(self, train: Examples, test: int) -> Law:
        sample = with_test(train, test)
        graph = Quotient(self.task, sample)
        orientation = self._graphs.recall(
            tuple(sample.items()),
            lambda: Restriction.of(self.task, sample),
            lambda _: _orientation(optimum(graph.problem(), True)),
        )
        shares = orientation.shares.reshape(-1, self.task.k)[graph.edge(train, test)]
        return tuple(Fraction(share, orientation.denominator) for share in shares.tolist())


def version_spaces(zero_one: ClassView, counts: Integers) -> Flags:
    """(batch, hypotheses): those that fit each training set, as some must."""
    fitting: Flags = zero_one.losses(counts) == 0
    if not fitting.any(axis=1).all():
        raise InputError(UNREALIZABLE)
    return fitting


def _orientation(solution: Solution) -> Orientation[Listed]:
    assert solution.orientation is not None
    return solution.orientation.explicit()


def _size_of_orientation(orientation: Orientation[Listed]) -> int:
    return _NUMBERS_A_SHARE * len(orientation.shares)
