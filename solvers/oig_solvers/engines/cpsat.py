"""The integral optimum by CP-SAT, with the fractional optimum's witness as its lower bound."""

import os
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from ortools.sat.python import cp_model

from oig_solvers.engines import lp
from oig_solvers.engines.flow import maxflow
from oig_solvers.engines.registry import LISTED, engine
from oig_solvers.model.evidence import Evidence, Listed, Orientation
from oig_solvers.model.game import Game
from oig_solvers.model.options import Objective, Options
from oig_solvers.model.solution import round_up
from oig_solvers.support.arrays import INT64, Integers, add_at, magnitude, widen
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
    shares: Integers
    bound: int  # on every load, in units
    is_optimal: bool  # on CP-SAT's word


@engine("cpsat", LISTED, [Objective.INTEGRAL])
def solve(problem: Listed, options: Options) -> Evidence[Orientation[Listed]]:
    """Round the fractional optimum. If that leaves a gap, search until the deadline."""
    game = problem.game
    require(game.options, lp.MAX_OPTIONS, "variables of the CP-SAT model")
    require(game.largest_total, INT64 // 4, "units of loss in CP-SAT's sums", "round the losses")
    relax = replace(options, objective=Objective.FRACTIONAL)
    relaxed = lp.solve(game, relax) if isinstance(problem, Game) else maxflow.solve(problem, relax)
    likeliest = game.cheapest(-relaxed.orientation.shares)
    rounded = Orientation(problem, likeliest.astype(np.int8))
    lower = int(round_up(problem, problem.lower_bound(relaxed.witness)) / problem.unit)
    upper = int(rounded.loads().max())

    found = None
    if lower < upper:
        with suppress(Unfinished):
            found = _search(_Model(game, options.deadline), lower, upper, options.repeatable)
    if found is None:
        return Evidence(rounded, relaxed.witness)
    is_trusted = found.is_optimal and _largest_load(game) <= _TRUSTED_UP_TO
    claimed = found.bound * problem.unit if is_trusted else None
    return Evidence(Orientation(problem, found.shares), relaxed.witness, claimed)


def _largest_load(game: Game) -> int:
    """No vertex's terms add up to more, whatever their signs."""
    vertex, _, amount = game.costs
    sizes = abs(widen(amount, game.largest_total))
    return magnitude(game.base) + magnitude(add_at(game.vertices, vertex, sizes))


def _search(model: _Model, lower: int, upper: int, repeatable: bool) -> _Found | None:
    """A portfolio of workers is far stronger than one, but only one repeats its answer.

    So the portfolio finds just the optimum, and one worker then finds an orientation that has it.
    """
    alone = model.minimise(lower, upper, workers=1, effort=_ALONE_FIRST)
    if alone is not None:
        if alone.is_optimal:
            return alone
        upper = alone.bound
    raced = model.minimise(lower, upper, workers=max(_PORTFOLIO, os.cpu_count() or 1))
    if raced is None or not raced.is_optimal or not repeatable:
        return raced or alone
    return model.minimise(raced.bound, raced.bound, workers=1) or raced


class _Model:
    """One Boolean an option, and a bound on every vertex's load."""

    def __init__(self, game: Game, deadline: Deadline) -> None:
        self._may_presolve = magnitude(game.costs.amount) <= _PRESOLVE_UP_TO
        self._deadline = deadline
        self._model = model = cp_model.CpModel()
        self._picked: list[cp_model.IntVar] = []
        for options, picks in zip(game.option_counts, game.picks, strict=True):
            deadline.check()
            edge = [model.new_bool_var("") for _ in range(options)]
            model.add(cp_model.LinearExpr.sum(edge) == int(picks))
            self._picked += edge
        self._bound = model.new_int_var(0, 0, "")
        for options, amounts, base in game.rows():
            deadline.check()
            load = cp_model.LinearExpr.weighted_sum([self._picked[j] for j in options], amounts)
            model.add(load + base <= self._bound)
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
        solver.parameters.cp_model_presolve = self._may_presolve
        solver.parameters.num_workers = workers
        solver.parameters.max_deterministic_time = effort
        solver.parameters.max_time_in_seconds = self._deadline.left
        status = interruptible(lambda: solver.solve(self._model), solver.stop_search)
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):  # then its values mean nothing
            return None
        shares = np.array([solver.value(option) for option in self._picked], np.int8)
        return _Found(shares, solver.value(self._bound), status == cp_model.OPTIMAL)
