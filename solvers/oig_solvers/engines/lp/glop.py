"""A game's LP in floating point, by OR-Tools' GLOP. Only the basis is taken from it."""

from itertools import pairwise
from typing import NamedTuple

from ortools.linear_solver import linear_solver_pb2

from oig_solvers.model.game import Game
from oig_solvers.support.arrays import magnitude
from oig_solvers.support.deadline import NEVER, Deadline
from oig_solvers.support.interrupts import interruptible

try:
    from ortools.linear_solver.python import pywraplp
except ImportError:  # before OR-Tools 10
    from ortools.linear_solver import pywraplp

_STRICT = "primal_feasibility_tolerance:1e-13 dual_feasibility_tolerance:1e-13 "
SETTINGS = (
    "",
    _STRICT + "use_preprocessing:false",
    _STRICT + "use_preprocessing:false use_dual_simplex:true use_scaling:false",
)
"""To try in turn until a basis is exactly optimal. The later suit losses of very unlike size."""

_LONGEST = 1e9  # seconds that GLOP's own limit can hold


class Basis(NamedTuple):
    options: list[int]  # the basic ones
    rows: list[int]  # whose slack is basic; the vertices come first, and then the edges
    full_options: list[int]  # those at their upper bound, which only lists have


def optimal_basis(game: Game, settings: str, deadline: Deadline) -> Basis | None:
    """The basis that GLOP ends with, or None if it does not reach an optimum."""
    solver = relax(game, settings, deadline)
    if solver is None:
        return None
    columns = [variable.basis_status() for variable in solver.variables()[: game.options]]
    rows = [constraint.basis_status() for constraint in solver.constraints()]
    basic, full = solver.BASIC, solver.AT_UPPER_BOUND
    return Basis(
        options=[option for option, status in enumerate(columns) if status == basic],
        rows=[row for row, status in enumerate(rows) if status == basic],
        full_options=[option for option, status in enumerate(columns) if status == full],
    )


def relax(game: Game, settings: str = "", deadline: Deadline = NEVER) -> pywraplp.Solver | None:
    """GLOP, once it has solved the LP; None if it did not."""
    solver = pywraplp.Solver.CreateSolver("GLOP")
    solver.LoadModelFromProto(linear_program(game, deadline))
    solver.SetSolverSpecificParametersAsString(f"{settings} change_status_to_imprecise:false")
    if deadline.left < _LONGEST:
        solver.SetTimeLimit(max(1, int(1000 * deadline.left)))
    status = interruptible(solver.Solve, solver.InterruptSolve)
    return solver if status == solver.OPTIMAL else None


def linear_program(game: Game, deadline: Deadline) -> linear_solver_pb2.MPModelProto:
    """One variable an option, and then the bound λ."""
    model = linear_solver_pb2.MPModelProto()
    probability = linear_solver_pb2.MPVariableProto(lower_bound=0)
    if game.list_size > 1:
        probability.upper_bound = 1
    model.variable.extend([probability] * game.options)
    model.variable.add(objective_coefficient=1)
    bound = game.options

    scale = magnitude(game.costs.amount) or 1  # GLOP gives up on large coefficients
    for options, amounts, base in game.rows():
        deadline.check()
        model.constraint.add(
            var_index=[*options, bound],
            coefficient=[*(amount / scale for amount in amounts), -1],
            upper_bound=-base / scale,
        )
    spans = pairwise(game.option_starts.tolist())
    for (first, last), picks in zip(spans, game.picks.tolist(), strict=True):
        deadline.check()
        model.constraint.add(
            var_index=range(first, last),
            coefficient=[1] * (last - first),
            lower_bound=picks,
            upper_bound=picks,
        )
    return model
