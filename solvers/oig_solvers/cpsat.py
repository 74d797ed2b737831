"""The integral optimum by CP-SAT, with the fractional optimum's witness as its lower bound."""

import math
import os
import time

import numpy as np
from ortools.sat.python import cp_model

from oig_solvers import lp, maxflow
from oig_solvers.arrays import INT64, magnitude
from oig_solvers.bounds import density, round_up, upper_bound
from oig_solvers.interrupt import interruptible
from oig_solvers.limits import require
from oig_solvers.problem import Problem
from oig_solvers.solution import Evidence, Orientation


def solve(problem: Problem, fractional: bool, time_limit: float | None) -> Evidence:
    bounds = problem.option_bounds.tolist()
    require(bounds[-1], lp.MAX_OPTIONS, "variables of the CP-SAT model")
    base, _, _, cost = problem.linear
    most = magnitude(base) + magnitude(cost) * len(cost)
    require(most, INT64 // 4, "units of loss in CP-SAT's sums", "round the losses")
    relaxed = (maxflow if problem.loss is None else lp).solve(problem, True, time_limit)
    deadline = time.monotonic() + (math.inf if time_limit is None else time_limit)
    best = _likeliest(relaxed.orientation.explicit())
    lower = int(round_up(problem, density(problem, relaxed.weights)) / problem.unit)
    upper = int(upper_bound(best) / problem.unit)
    if lower == upper:
        return Evidence(best, relaxed.weights)

    model = cp_model.CpModel()
    picked = [model.new_bool_var("") for _ in range(bounds[-1])]
    bound = model.new_int_var(lower, upper, "")
    for first, last, picks in zip(bounds, bounds[1:], problem.picks.tolist(), strict=False):
        model.add(cp_model.LinearExpr.sum(picked[first:last]) == picks)
    for options, costs, constant in lp.rows(problem):
        load = cp_model.LinearExpr.weighted_sum([picked[j] for j in options], costs)
        model.add(load + constant <= bound)
    model.minimize(bound)

    solver = cp_model.CpSolver()
    solver.parameters.catch_sigint_signal = False  # its own handler can hang or kill Python
    solver.parameters.max_time_in_seconds = max(0.0, deadline - time.monotonic())
    # A portfolio of workers is far stronger, but only one worker with no clock repeats its answer.
    solver.parameters.num_workers = 1 if time_limit is None else max(8, os.cpu_count() or 1)
    status = interruptible(lambda: solver.solve(model), solver.stop_search)
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):  # otherwise its values mean nothing
        best = Orientation(problem, np.array([solver.value(x) for x in picked], np.int8))
    claimed = solver.value(bound) * problem.unit if status == cp_model.OPTIMAL else None
    return Evidence(best, relaxed.weights, claimed)


def _likeliest(orientation: Orientation) -> Orientation:
    """Each edge takes its most probable options."""
    problem = orientation.problem
    return Orientation(problem, problem.cheapest(-orientation.shares).astype(np.int8))
