"""The fractional and the integral optimum of one graph, as `solve` and `orient` report them."""

from fractions import Fraction
from typing import NamedTuple

import click

from oig.cli.options import SECONDS
from oig.cli.text import show
from oig.graphs.orient import FORMULA, Graph, engine_named, orient
from oig_solvers.engines.registry import lookup
from oig_solvers.model.options import AUTO, Objective
from oig_solvers.model.solution import Solution
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.text import brief, counted

_CPSAT_SECONDS = 60.0  # unless a limit is given

ENGINE = click.option(
    "--engine",
    default=AUTO,
    metavar="E",
    help="auto (the default), another such as push, maxflow or lp, or FILE.py:FUNCTION.",
)
SOLVER_TIME = click.option(
    "--time-limit",
    type=SECONDS,
    metavar="S",
    help="Seconds for lp and cpsat (default: none for lp, 60 for cpsat; inf for no limit).",
)


class Optima(NamedTuple):
    fractional: Solution
    integral: Solution

    def summary(self) -> dict[str, object]:
        return {"fractional": self.fractional.summary(), "integral": self.integral.summary()}


def solve_both(graph: Graph, engine: str, time_limit: float | None) -> Optima:
    """Both optima within one time limit. `auto` takes the one that `engine` does not give."""
    deadline = Deadline.after(time_limit)
    engine = engine_named(engine)
    engines = dict.fromkeys(Objective, engine)
    if engine not in (AUTO, FORMULA):
        chosen = lookup(engine)
        chosen.require(graph.problem)
        engines = {goal: engine if goal in chosen.gives else AUTO for goal in Objective}
    fractional = orient(graph, True, engines[Objective.FRACTIONAL], time_limit=deadline.left)
    seconds = _CPSAT_SECONDS if time_limit is None else deadline.left
    integral = orient(graph, False, engines[Objective.INTEGRAL], time_limit=seconds)
    return Optima(fractional, integral)


def between(lower: Fraction, upper: Fraction) -> str:
    """A value, or its bounds."""
    return show(upper) if lower == upper else f"between {brief(lower)} and {brief(upper)}"


def explained(solution: Solution, meaning: str) -> list[tuple[str, str]]:
    """Rows with an optimum, what it means, and what proves it."""
    title = str(Objective.of(solution.fractional))
    value = between(solution.lower, solution.upper)
    return [(title, value), ("", meaning), ("", _evidence(solution))]


def _evidence(solution: Solution) -> str:
    witness = solution.witness
    if witness is None:
        return "formula: exact by Lemma 19 from counts, with no certificate"
    if solution.status == "claimed":
        said = "the orientation is checked, the lower bound is only CP-SAT's word"
    elif solution.status == "bounded":
        said = "both ends are proved, but they do not meet"
    else:
        kind = "weights on" if int(witness.weights.max()) > 1 else "a subset of"
        said = f"an orientation meets {kind} {counted(len(witness), 'vertex', 'vertices')}"
    return f"{solution.status}: {said} ({solution.engine})"
