"""The integral optimum by CP-SAT, with the fractional optimum's witness as its lower bound."""

import os
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from ortools.sat.python import cp_model

from oig_solvers.engines import lp
from oig_solvers.engines.flow import maxflow
from oig_solvers.model.bounds import density, round_up, upper_bound
from oig_solvers.model.problem import Problem
from oig_solvers.model.solution import Evidence, Orientation
from oig_solvers.support.arrays import INT64, magnitude
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import Unfinished
from oig_solvers.support.interrupts import interruptible
from oig_solvers.support.limits import require

# CP-SAT's presolve returns wrong optima from coefficients of about 10^9 on, so it stops far short.
_PRESOLVE_UP_TO = 1 << 16
# Its search is guided by floats, which must hold every load with room to spare.
_TRUSTED_UP_TO = 1 << 44
_ALONE_FIRST = 0.3  # of CP-SAT's deterministic seconds; most problems end within them
_PORTFOLIO = 8  # the fewest workers that run all of its main strategies


class _Found(NamedTuple):
    orientation: Orientation
    is_optimal: bool  # on CP-SAT's word


def solve(problem: Problem, fractional: bool, deadline: Deadline) -> Evidence:
    """The best integral orientation found by the deadline; the same each time, if there is time."""
    require(int(problem.option_bounds[-1]), lp.MAX_OPTIONS, "variables of the CP-SAT model")
    base, _, _, cost = problem.linear
    most = magnitude(base) + magnitude(cost) * len(cost)
    require(most, INT64 // 4, "units of loss in CP-SAT's sums", "round the losses")
    relaxed = (maxflow if problem.loss is None else lp).solve(problem, True, deadline)
    rounded = _likeliest(relaxed.orientation.explicit())
    lower = int(round_up(problem, density(problem, relaxed.weights)) / problem.unit)
    upper = _units(rounded)

    found = None
    if lower < upper:
        with suppress(Unfinished):
            found = _search(_Model(problem, deadline), lower, upper)
    if found is None:
        return Evidence(rounded, relaxed.weights)
    is_trusted = magnitude(base) + magnitude(cost) * magnitude(problem.degrees) <= _TRUSTED_UP_TO
    claimed = upper_bound(found.orientation) if found.is_optimal and is_trusted else None
    return Evidence(found.orientation, relaxed.weights, claimed)


def _search(model: "_Model", lower: int, upper: int) -> _Found | None:
    """A portfolio of workers is far stronger than one, but only one repeats its answer.

    So the portfolio finds just the optimum, and one worker then finds an orientation that has it.
    """
    alone = model.minimise(lower, upper, workers=1, effort=_ALONE_FIRST)
    if alone is not None:
        if alone.is_optimal:
            return alone
        upper = _units(alone.orientation)
    raced = model.minimise(lower, upper, workers=max(_PORTFOLIO, os.cpu_count() or 1))
    if raced is None or not raced.is_optimal:
        return raced or alone
    optimum = _units(raced.orientation)
    return model.minimise(optimum, optimum, workers=1) or raced


class _Model:
    """One Boolean an option, and a bound on every vertex's load."""

    def __init__(self, problem: Problem, deadline: Deadline) -> None:
        self._problem = problem
        self._deadline = deadline
        self._model = model = cp_model.CpModel()
        self._picked: list[cp_model.IntVar] = []
        for options, picks in zip(np.diff(problem.option_bounds), problem.picks, strict=True):
            deadline.check()
            edge = [model.new_bool_var("") for _ in range(options)]
            model.add(cp_model.LinearExpr.sum(edge) == int(picks))
            self._picked += edge
        self._bound = model.new_int_var(0, 0, "")
        for options, costs, constant in lp.rows(problem):
            deadline.check()
            load = cp_model.LinearExpr.weighted_sum([self._picked[j] for j in options], costs)
            model.add(load + constant <= self._bound)
        model.minimize(self._bound)

    def minimise(
        self, lower: int, upper: int, workers: int, effort: float = float("inf")
    ) -> _Found | None:
        """The best orientation found whose largest load, in units, is at most `upper`."""
        if self._deadline.left == 0:
            return None
        domain = self._model.proto.variables[self._bound.index].domain
        domain[0], domain[1] = lower, upper
        solver = cp_model.CpSolver()
        solver.parameters.catch_sigint_signal = False  # its own handler can hang or kill Python
        solver.parameters.cp_model_presolve = magnitude(self._problem.linear[3]) <= _PRESOLVE_UP_TO
        solver.parameters.num_workers = workers
        solver.parameters.max_deterministic_time = effort
        solver.parameters.max_time_in_seconds = self._deadline.left
        status = interruptible(lambda: solver.solve(self._model), solver.stop_search)
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):  # then its values mean nothing
            return None
        shares = np.array([solver.value(option) for option in self._picked], np.int8)
        return _Found(Orientation(self._problem, shares), status == cp_model.OPTIMAL)


def _units(orientation: Orientation) -> int:
    """An integral orientation's largest load, in units."""
    return int(upper_bound(orientation) / orientation.problem.unit)


def _likeliest(orientation: Orientation) -> Orientation:
    """Each edge takes its most probable options."""
    problem = orientation.problem
    return Orientation(problem, problem.cheapest(-orientation.shares).astype(np.int8))
