"""The fractional and the integral optimum of one graph, as `solve` and `orient` report them."""

from fractions import Fraction
from typing import NamedTuple

import click

from oig.cli.common import OUTPUT
from oig.cli.options import SECONDS
from oig.cli.text import show
from oig.graphs.forms import is_on_slots, rounded
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import Graph, engine_named, solve_graph
from oig_solvers.engines.registry import lookup
from oig_solvers.model.evidence import ListedWitness
from oig_solvers.model.options import AUTO, Objective, Options
from oig_solvers.model.solution import Solution
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.text import brief, counted

_CPSAT_SECONDS = 60.0  # unless a limit is given

ENGINE = click.option(
    "--engine",
    default=AUTO,
    metavar="E",
    help="auto (the default), another such as states, push or lp, or FILE.py:FUNCTION.",
)
CERTIFICATE = click.option(
    "--certificate", type=OUTPUT, help="Write the evidence here, for `oig check`."
)
SOLVER_TIME = click.option(
    "--time-limit",
    type=SECONDS,
    metavar="S",
    help="Seconds for lp, cpsat and states (default: 60 for cpsat, else none; inf for no limit).",
)


class Optima(NamedTuple):
    fractional: Solution
    integral: Solution

    def summary(self) -> dict[str, object]:
        return {"fractional": self.fractional.summary(), "integral": self.integral.summary()}


def solve_both(
    graph: Graph, engine: str, time_limit: float | None, may_list: bool = True
) -> Optima:
    """Both optima within one time limit. `auto` takes the one that `engine` does not give."""
    deadline = Deadline.after(time_limit)
    engine = engine_named(engine)
    engines = dict.fromkeys(Objective, engine)
    if engine != AUTO:
        chosen = lookup(engine)
        if Objective.FRACTIONAL not in chosen.gives:  # or it would be refused only afterwards
            chosen.require(graph.problem)
        engines = {goal: engine if goal in chosen.gives else AUTO for goal in Objective}

    options = Options(Objective.FRACTIONAL, engines[Objective.FRACTIONAL], deadline)
    fractional = solve_graph(graph, options, may_list)
    is_unlisted = options.engine == engine and not is_on_slots(fractional)
    if is_unlisted and isinstance(graph, OneInclusionGraph):
        return Optima(fractional, rounded(graph.task, fractional))
    if time_limit is None:
        deadline = Deadline.after(_CPSAT_SECONDS)
    options = Options(Objective.INTEGRAL, engines[Objective.INTEGRAL], deadline)
    return Optima(fractional, solve_graph(graph, options))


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
        return f"{solution.status}: follows from the fractional optimum by rounding; no orientation"
    if solution.status == "claimed":
        said = "the orientation is checked, the lower bound is only CP-SAT's word"
    elif solution.status == "bounded":
        said = "both ends are proved, but they do not meet"
    else:
        is_weighted = isinstance(witness, ListedWitness) and int(witness.weights.max()) > 1
        kind = "weights on" if is_weighted else "a subset of"
        said = f"an orientation meets {kind} {counted(witness.size, *witness.nouns)}"
    return f"{solution.status}: {said} ({solution.engine})"
