"""One sample's exact optimum."""

from fractions import Fraction
from typing import NamedTuple

from oig.classes.task import Sample
from oig_solvers.engines.registry import solve
from oig_solvers.model.evidence import Listed
from oig_solvers.model.options import Objective, Options
from oig_solvers.model.solution import Solution
from oig_solvers.support import deadline
from oig_solvers.support.errors import Unfinished
from oig_solvers.support.text import brief


class Optimum(NamedTuple):
    """One sample's optimum. Of two equal ones, the proved one is the greater."""

    value: Fraction
    is_proved: bool = True  # otherwise its lower bound is only CP-SAT's word


class Worst(NamedTuple):
    optimum: Optimum
    sample: Sample


def optimum(problem: Listed, fractional: bool, where: str = "on one sample") -> Solution:
    """A solution that is the same in every run, and whose bounds meet by the job's deadline."""
    limit = deadline.current()
    solution = solve(problem, Options(Objective.of(fractional), deadline=limit))
    if solution.status == "bounded":
        cause = "the time limit ran out" if limit.left == 0 else "the bounds do not meet"
        bounds = f"[{brief(solution.lower)}, {brief(solution.upper)}]"
        raise Unfinished(f"{cause}: {where} the optimum lies in {bounds}")
    return solution
