"""The fractional optimum under any loss: GLOP finds a basis, and fractions do the rest.

Minimise the bound λ, subject to one row a vertex (load ≤ λ) and one an edge (its probabilities add
up). The exact primal solution of the basis is the orientation, and the exact dual one the witness.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import cast

import numpy as np
from ortools.linear_solver import linear_solver_pb2

from oig_solvers.engines.lp import simplex
from oig_solvers.engines.lp.sparse import Row
from oig_solvers.model.bounds import density, upper_bound
from oig_solvers.model.problem import Problem
from oig_solvers.model.solution import Evidence, Orientation
from oig_solvers.support.arrays import Array, magnitude
from oig_solvers.support.deadline import NEVER, Deadline
from oig_solvers.support.errors import Unfinished
from oig_solvers.support.interrupts import interruptible
from oig_solvers.support.limits import require

try:
    from ortools.linear_solver.python import pywraplp
except ImportError:  # before OR-Tools 10
    from ortools.linear_solver import pywraplp

MAX_OPTIONS = 2_000_000
_LONGEST = 1e9  # seconds that GLOP's own limit can hold
_PIVOT_WORK = 5_000_000  # entries of the matrix, summed over the exact pivots

# Tried in turn until a basis is exactly optimal. The later ones are for losses of very unlike size.
_STRICT = "primal_feasibility_tolerance:1e-13 dual_feasibility_tolerance:1e-13 "
_SETTINGS = (
    "",
    _STRICT + "use_preprocessing:false",
    _STRICT + "use_preprocessing:false use_dual_simplex:true use_scaling:false",
)


def solve(problem: Problem, fractional: bool, deadline: Deadline) -> Evidence:
    if "lp" in problem.memo:
        return cast(Evidence, problem.memo["lp"])
    require(int(problem.option_bounds[-1]), MAX_OPTIONS, "variables of the LP")
    best = Evidence(_orientation(problem, {}), _weights(problem, {}))
    upper, lower = upper_bound(best.orientation.explicit()), density(problem, best.weights)
    candidates = _candidates(problem, deadline)
    with suppress(Unfinished):
        while lower < upper and (pair := next(candidates, None)):
            orientation, weights = _orientation(problem, pair[0]), _weights(problem, pair[1])
            if (bound := upper_bound(orientation)) < upper:
                upper, best = bound, best._replace(orientation=orientation)
            if (bound := density(problem, weights)) > lower:
                lower, best = bound, best._replace(weights=weights)
    if lower == upper:
        problem.memo["lp"] = best  # CP-SAT asks for it next
    return best


def _candidates(problem: Problem, deadline: Deadline) -> Iterator[tuple[Row, Row]]:
    """Exact primal and dual solutions: of each basis that GLOP finds, then of pivots from there."""
    pivots: Iterator[tuple[Row, Row]] = iter(())
    for settings in _SETTINGS:
        if (solver := relax(problem, settings, deadline)) is not None:
            yield next(pivots := _exact(problem, solver, deadline))
    if problem.list_size == 1:  # the pivots know no upper bounds
        yield from islice(pivots, _PIVOT_WORK // (len(problem.linear[3]) + 1))


def rows(problem: Problem) -> Iterator[tuple[list[int], list[int], int]]:
    """Each vertex's load as options, their costs and a constant."""
    base, vertex, option, cost = problem.linear
    order = np.argsort(vertex, kind="stable")
    cuts = np.searchsorted(vertex[order], np.arange(problem.vertices + 1)).tolist()
    options, costs = option[order].tolist(), cost[order].tolist()
    for v, constant in enumerate(base.tolist()):
        yield options[cuts[v] : cuts[v + 1]], costs[cuts[v] : cuts[v + 1]], constant


def relax(
    problem: Problem, settings: str = "", deadline: Deadline = NEVER
) -> pywraplp.Solver | None:
    """GLOP, once it has solved the LP in floating point; None if it did not."""
    bounds = problem.option_bounds.tolist()
    scale = magnitude(problem.linear[3]) or 1  # GLOP gives up on large coefficients
    model = linear_solver_pb2.MPModelProto()
    option = linear_solver_pb2.MPVariableProto(lower_bound=0)
    if problem.list_size > 1:
        option.upper_bound = 1
    model.variable.extend([option] * bounds[-1])
    model.variable.add(objective_coefficient=1)
    for options, costs, constant in rows(problem):
        deadline.check()
        model.constraint.add(
            var_index=[*options, bounds[-1]],
            coefficient=[*(cost / scale for cost in costs), -1],
            upper_bound=-constant / scale,
        )
    for first, last, picks in zip(bounds, bounds[1:], problem.picks.tolist(), strict=False):
        deadline.check()
        model.constraint.add(
            var_index=range(first, last),
            coefficient=[1] * (last - first),
            lower_bound=picks,
            upper_bound=picks,
        )
    solver = pywraplp.Solver.CreateSolver("GLOP")
    solver.LoadModelFromProto(model)
    solver.SetSolverSpecificParametersAsString(f"{settings} change_status_to_imprecise:false")
    if deadline.left < _LONGEST:
        solver.SetTimeLimit(max(1, int(1000 * deadline.left)))
    return solver if interruptible(solver.Solve, solver.InterruptSolve) == solver.OPTIMAL else None


def _exact(
    problem: Problem, solver: pywraplp.Solver, deadline: Deadline
) -> Iterator[tuple[Row, Row]]:
    """The solutions of the solver's basis and of those after it. λ follows the options."""
    base, vertex, option, cost = problem.linear
    options, vertices = np.diff(problem.option_bounds), problem.vertices
    columns = [{row: 1} for row in (vertices + np.arange(problem.edges)).repeat(options).tolist()]
    for v, j, a in zip(vertex.tolist(), option.tolist(), cost.tolist(), strict=True):
        columns[j][v] = a
    free = len(columns)
    columns += [dict.fromkeys(range(vertices), -1), *({v: 1} for v in range(vertices))]
    right = dict(enumerate([*(-base).tolist(), *problem.picks.tolist()]))

    status = [variable.basis_status() for variable in solver.variables()[:free]]
    basis = {j for j, s in enumerate(status) if s == solver.BASIC} | {free}
    for r, constraint in enumerate(solver.constraints()):
        if constraint.basis_status() == solver.BASIC:
            basis.add(r + (free + 1 if r < vertices else len(columns)))
    full = {j: Fraction(1) for j, s in enumerate(status) if s == solver.AT_UPPER_BOUND}
    for j in full:
        for r, a in columns[j].items():
            right[r] -= a
    for primal, dual in simplex.solutions(columns, right, free, basis, deadline):
        yield primal | full, {r: -weight for r, weight in dual.items()}


def _orientation(problem: Problem, primal: Row) -> Orientation:
    """These probabilities, mended into distributions where the basis was not quite feasible."""
    bounds = problem.option_bounds.tolist()
    shares, q = _integers(primal, bounds[-1])
    shares = [min(max(share, 0), q) for share in shares]
    for first, last, picks in zip(bounds, bounds[1:], problem.picks.tolist(), strict=False):
        if missing := picks * q - sum(shares[first:last]):
            for j in sorted(range(first, last), key=lambda j: -shares[j]):
                mended = min(max(shares[j] + missing, 0), q)
                shares[j], missing = mended, missing - (mended - shares[j])
    return Orientation(problem, np.array(shares, np.int64 if q < 2**62 else object), q)


def _weights(problem: Problem, dual: Row) -> Array:
    weights = [max(weight, 0) for weight in _integers(dual, problem.vertices)[0]]
    return np.array(weights if any(weights) else [1] * problem.vertices, object)


def _integers(values: Row, count: int) -> tuple[list[int], int]:
    """The first `count` values over their common denominator."""
    q = math.lcm(*{value.denominator for j, value in values.items() if j < count})
    ratios = (values.get(j, 0).as_integer_ratio() for j in range(count))
    return [numerator * (q // denominator) for numerator, denominator in ratios], q
