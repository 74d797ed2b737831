"""Learners that are optimal on every sample, read off orientations.

All the leave-one-out calls on a sample must reach the same orientation, so the graph that is
solved depends only on what they all see.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.rows import bitsets, distinct, members_of, sorted_rows
from oig.classes.task import Task
from oig.graphs.multisets import Examples, Quotient, with_test
from oig.graphs.oneinclusion import realizable
from oig.graphs.worstcase import optimum, require_deterministic
from oig.learners.base import Law, Learner, certain, draw, examples_of
from oig.learners.baselines import ERM
from oig.learners.canonical import Canonical
from oig.learners.memory import Memory
from oig_solvers.model.evidence import Listed, Orientation
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.solution import Solution
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InputError

_UNREALIZABLE = "no hypothesis fits the training examples; an agnostic learner takes any labels"


@door
def optimal_learner(
    hypotheses: HypothesisClass,
    agnostic: bool = False,
    *,
    deterministic: bool = False,
    loss: LossLike = "zero-one",
    list_size: int = 1,
) -> Learner:
    """A learner whose worst leave-one-out error on every multiset of points is the least possible.

    >>> import oig
    >>> learner = oig.optimal_learner(oig.load("thresholds:3"))
    >>> learner.predict_proba([("x1", 0), ("x3", 1)], "x2")
    {0: Fraction(1, 2), 1: Fraction(1, 2)}
    """
    return optimal(Task(hypotheses, agnostic, loss, list_size), deterministic)


def optimal(task: Task, deterministic: bool = False) -> Learner:
    if deterministic:
        require_deterministic(task)
    if not task.agnostic:
        return Realizable(task, deterministic)
    return Canonical(task) if task.is_cube else Agnostic(task)


class Realizable(Learner):
    """Keep the rows that agree with the repeated points, and orient their graph on the others.

    Keeping only those that agree with all the examples would be wrong: it would give each held-out
    example a graph of its own.
    """

    def __init__(self, task: Task, deterministic: bool) -> None:
        super().__init__(task)
        self.name = "optimal deterministic" if deterministic else "optimal"
        self._fractional = not deterministic
        self._mistakes = ERM(Task(task.hypotheses)).losses
        self._rows = [
            bitsets(column == np.arange(task.k)[:, None]) for column in task.hypotheses.table.T
        ]
        self._defined = [sum(rows) for rows in self._rows]
        self._graphs = Memory[tuple[Array, Array, Hypergraph, Orientation[Listed]]]()

    def law(self, train: Examples, test: int) -> Law:
        fitting, kept = (1 << len(self.task.hypotheses)) - 1, self._defined[test]
        for x, y, copies in train:
            fitting &= self._rows[x][y]
            kept &= self._rows[x][y] if copies > 1 else self._defined[x]
        if not fitting:
            raise InputError(_UNREALIZABLE)
        labels = [y for y, rows in enumerate(self._rows[test]) if rows & fitting]
        if len(labels) <= 1:
            return certain(labels[0] if labels else 0, self.task.k)

        known = {x: y for x, y, _ in train if kept & self._rows[x][y] != kept} | {test: labels[0]}
        points = sorted(known)
        table = self.task.hypotheses.table
        rows, along, graph, orientation = self._graphs.by_table(
            (kept, *points),
            lambda: (sorted_rows(table[members_of(kept)][:, points]), (len(points),)),
            self._solve,
        )
        column = points.index(test)
        vertex = (rows == [known[x] for x in points]).all(axis=1).argmax()
        edge = graph.edge_of[((graph.members == vertex) & (along == column)).argmax()]
        first, last = orientation.problem.option_starts[edge : edge + 2]
        options = labels if self.task.loss is None else range(self.task.k)
        shares = dict(zip(options, orientation.shares[first:last].tolist(), strict=True))
        return tuple(
            Fraction(shares.get(y, 0), orientation.denominator) for y in range(self.task.k)
        )

    def _solve(
        self, rows: Array, _: object
    ) -> tuple[tuple[Array, Array, Hypergraph, Orientation[Listed]], int]:
        graph, problem, column = realizable(
            self.task, rows, distinct(rows), np.ones(rows.shape[1], bool)
        )
        solution = optimum(problem, self._fractional)
        self.is_claimed |= solution.status == "claimed"
        solved = rows, column[graph.edge_of], graph, _oriented(solution)
        return solved, 8 * len(graph.members) + 200

    def fit(self, counts: Array, rng: np.random.Generator, points: Sequence[int]) -> Array:
        fitting = self._mistakes(counts) == 0
        if not fitting.any(axis=1).all():
            raise InputError(_UNREALIZABLE)
        picks = self.votes(fitting, points)
        choices = picks.sum(axis=2)
        picks[:, :, 0] |= choices == 0
        for i in np.flatnonzero((choices > 1).any(axis=1)):
            train = examples_of(counts[i])
            for j in np.flatnonzero(choices[i] > 1).tolist():
                picks[i, j] = draw(self.law(train, points[j]), rng)
        return picks


class Agnostic(Learner):
    """An optimal fractional orientation of the quotient graph."""

    name = "optimal"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._graphs = Memory[Orientation[Listed]]()

    def law(self, train: Examples, test: int) -> Law:
        k, graph = self.task.k, Quotient(self.task, sample := with_test(train, test))
        orientation = self._graphs.by_table(
            tuple(sample.items()),
            lambda: (sorted_rows(self.task.hypotheses.table[:, list(sample)]), (*sample.values(),)),
            lambda *_: (found := _oriented(optimum(graph.problem(), True)), 12 * len(found.shares)),
        )
        shares = orientation.shares.reshape(-1, k)[graph.edge(train, test)]
        return tuple(Fraction(share, orientation.denominator) for share in shares.tolist())


def _oriented(solution: Solution) -> Orientation[Listed]:
    orientation = solution.orientation
    assert orientation is not None
    return orientation.explicit()
