"""A class as one Boolean for each row, or for each orbit of rows, with bounds on its measures."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np
from ortools.sat.python import cp_model

from oig.census.boxes import Box
from oig_solvers.support import deadline, progress
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import Unfinished
from oig_solvers.support.interrupts import interruptible
from oig_solvers.support.limits import require

MAX_SAT_TERMS = 30_000_000
_SEEDS = 1 << 31

type Literal = cp_model.IntVar
Points = tuple[int, ...]


def find_class(
    points: int, k: int, is_cyclic: bool, boxes: list[Box], seed: int
) -> Integers | None:
    """The rows of a class whose measures lie in one of the boxes, or None if CP-SAT sees none."""
    encoding = Encoding(points, k, is_cyclic)
    encoding.model.add_bool_or([encoding.within(box) for box in boxes])

    limit = deadline.current()
    solver = cp_model.CpSolver()
    solver.parameters.catch_sigint_signal = False  # its own handler can hang or kill Python
    solver.parameters.num_workers = 1  # so that the answer repeats
    solver.parameters.random_seed = seed % _SEEDS
    solver.parameters.max_time_in_seconds = limit.left
    # These are all but clauses, on which neither its LP nor its presolve repays the time.
    solver.parameters.linearization_level = 0
    solver.parameters.cp_model_presolve = False
    with progress.stage("CP-SAT"):
        status = interruptible(lambda: solver.solve(encoding.model), solver.stop_search)
    if status == cp_model.INFEASIBLE:
        return None
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        raise Unfinished("the time limit ran out before CP-SAT found a class or ruled one out")
    return encoding.chosen(solver)


class Encoding:
    """Each bound is a literal that implies it. A constraint is stated once for each orbit."""

    def __init__(self, points: int, k: int, is_cyclic: bool) -> None:
        self.model = cp_model.CpModel()
        self.rows = np.indices((k,) * points).reshape(points, -1).T
        self._points = points
        self._k = k
        self._turns = range(points if is_cyclic else 1)
        self._places = k ** np.arange(points)[::-1]
        turned = [np.roll(self.rows, turn, axis=1) @ self._places for turn in self._turns]
        self._examples, self._orbit_of = np.unique(np.min(turned, axis=0), return_inverse=True)
        self._has = [self._new() for _ in self._examples]
        self._terms = 0
        self._patterns = cache(self._list_patterns)
        self._bound = cache(self._state_bound)

        if is_cyclic:
            self.model.add_bool_or(self._has)
        else:  # renaming each point's labels turns any row into the first
            self.model.add_bool_or([self._has[0]])

    def chosen(self, solver: cp_model.CpSolver) -> Integers:
        """The rows of the class that the solver found."""
        has = np.array([solver.boolean_value(each) for each in self._has])
        return np.asarray(self.rows[has[self._orbit_of]])

    def within(self, box: Box) -> Literal:
        """That each measure lies in its range. An end that no class can pass is left out."""
        bounds = []
        for measure, values in box.items():
            least, most = (1, len(self.rows)) if measure == "size" else (0, self._points)
            if values[0] > least:
                bounds.append(self._bound(measure, True, values[0]))
            if values[-1] < most:
                bounds.append(self._bound(measure, False, values[-1]))
        literal = self._new()
        self.model.add_bool_and(bounds).only_enforce_if(literal)
        return literal

    def _state_bound(self, measure: str, is_lower: bool, value: int) -> Literal:
        """That the measure is at least this value, or else at most it."""
        literal = self._new()
        at_least, at_most = {
            "size": (self._size_at_least, self._size_at_most),
            "vc": (self._vc_at_least, self._vc_at_most),
            "min_degree": (self._degree_at_least, self._degree_at_most),
            "least_teaching": (self._teaching_at_least, self._teaching_at_most),
        }[measure]
        for constraint in (at_least if is_lower else at_most)(value):
            constraint.only_enforce_if(literal)
        return literal

    def _size_at_least(self, size: int) -> Iterator[cp_model.Constraint]:
        yield self.model.add(self._count(np.arange(len(self.rows))) >= size)

    def _size_at_most(self, size: int) -> Iterator[cp_model.Constraint]:
        yield self.model.add(self._count(np.arange(len(self.rows))) <= size)

    def _vc_at_least(self, size: int) -> Iterator[cp_model.Constraint]:
        """Some set of that many points shows every pattern."""
        options = []
        for points in self._sets(size):
            options.append(self._new())
            shown = [is_shown for is_shown, _ in self._patterns(points)]
            self.model.add_bool_and(shown).only_enforce_if(options[-1])
        yield self.model.add_bool_or(options)

    def _vc_at_most(self, size: int) -> Iterator[cp_model.Constraint]:
        """Each set of one point more lacks a pattern."""
        for points in self._sets(size + 1):
            yield self.model.add_bool_or([~is_shown for is_shown, _ in self._patterns(points)])

    def _teaching_at_least(self, size: int) -> Iterator[cp_model.Constraint]:
        """On each set of one point fewer, no pattern has just one row."""
        for points in self._sets(size - 1):
            for is_shown, rows in self._patterns(points):
                yield self.model.add(self._count(rows) >= 2).only_enforce_if(is_shown)

    def _teaching_at_most(self, size: int) -> Iterator[cp_model.Constraint]:
        """On some set of that many points, some pattern has just one row."""
        options = []
        for points in self._sets(size):
            for _, rows in self._patterns(points):
                options.append(self._new())
                self.model.add(self._count(rows) == 1).only_enforce_if(options[-1])
        yield self.model.add_bool_or(options)

    def _degree_at_least(self, degree: int) -> Iterator[cp_model.Constraint]:
        for row, has in zip(self._examples.tolist(), self._has, strict=True):
            yield self.model.add(self._degree(row) >= degree).only_enforce_if(has)

    def _degree_at_most(self, degree: int) -> Iterator[cp_model.Constraint]:
        options = []
        for row, has in zip(self._examples.tolist(), self._has, strict=True):
            options.append(self._new())
            self.model.add_implication(options[-1], has)
            self.model.add(self._degree(row) <= degree).only_enforce_if(options[-1])
        yield self.model.add_bool_or(options)

    def _degree(self, row: int) -> cp_model.LinearExpr:
        """The points at which the class has a row that differs from this one only there."""
        edges = []
        for label, place in zip(self.rows[row].tolist(), self._places.tolist(), strict=True):
            others = np.delete(np.arange(self._k), label)
            edges.append(self._any(row + (others - label) * place))
        return cp_model.LinearExpr.sum(edges)

    def _sets(self, size: int) -> Iterator[Points]:
        """One set of that many points from each orbit."""
        self._terms += math.comb(self._points, size) * len(self.rows) // len(self._turns)
        require(self._terms, MAX_SAT_TERMS, "terms in the SAT model")
        for points in combinations(range(self._points), size):
            deadline.current().check()
            turned = (sorted((x + turn) % self._points for x in points) for turn in self._turns)
            if list(points) == min(turned):
                yield points

    def _list_patterns(self, points: Points) -> list[tuple[Literal, Integers]]:
        """For each labelling of these points: whether the class shows it, and the rows that do."""
        patterns = self.rows[:, list(points)] @ self._k ** np.arange(len(points), dtype=np.int64)
        groups = np.argsort(patterns, kind="stable").reshape(self._k ** len(points), -1)
        return [(self._any(rows), rows) for rows in groups]

    def _any(self, rows: Integers) -> Literal:
        """True exactly if the class has one of these rows."""
        literals = [self._has[orbit] for orbit in np.unique(self._orbit_of[rows]).tolist()]
        if len(literals) == 1:
            return literals[0]
        some = self._new()
        self.model.add_bool_or(literals).only_enforce_if(some)
        self.model.add_bool_and([~each for each in literals]).only_enforce_if(~some)
        return some

    def _count(self, rows: Integers) -> cp_model.LinearExpr:
        """How many of these rows the class has."""
        orbits, counts = np.unique(self._orbit_of[rows], return_counts=True)
        literals = [self._has[orbit] for orbit in orbits.tolist()]
        return cp_model.LinearExpr.weighted_sum(literals, counts.tolist())

    def _new(self) -> Literal:
        return self.model.new_bool_var("")
