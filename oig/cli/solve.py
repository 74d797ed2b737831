"""`oig solve`."""

from collections.abc import Iterator
from typing import Any

import click

from oig.classes.task import read_sample, write_sample
from oig.cli.common import OUTPUT, STOPPED, Report, command, tidily
from oig.cli.options import SAMPLE, TASK, read_task
from oig.cli.text import columns, describe, describe_graph, show
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import FORMULA, engine_named, orient
from oig.graphs.plain import PlainGraph
from oig_solvers.engines.registry import lookup
from oig_solvers.model.options import Objective
from oig_solvers.model.solution import Solution
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.text import brief

ENGINE = click.option(
    "--engine",
    default="auto",
    metavar="E",
    help="auto (the default), another such as push, maxflow or lp, or FILE.py:FUNCTION.",
)
SOLVER_TIME = click.option(
    "--time-limit",
    type=click.FloatRange(0),
    metavar="S",
    help="Seconds for lp and cpsat (default: none for lp, 60 for cpsat; inf for no limit).",
)
_CPSAT_SECONDS = 60.0


@command(
    "solve",
    TASK,
    SAMPLE,
    ENGINE,
    click.option("--certificate", type=OUTPUT, help="Write the evidence here, for `oig check`."),
    SOLVER_TIME,
)
def solve_command(
    sample: str | None, engine: str, certificate: str | None, time_limit: float | None, **rest: Any
) -> Report:
    """The optimal leave-one-out error of a class on one sample.

    \b
    Examples:
      oig solve intervals:24 --agnostic
      oig solve my_class.csv --certificate proof.json
      oig solve constants:1 --agnostic --sample x1:2000
      oig solve rows:00,01,02,11,12,22 --loss squared --time-limit 10
    """
    task = read_task(**rest)
    graph = OneInclusionGraph(task, read_sample(task.hypotheses, sample))
    if certificate:
        from oig.graphs.certificate import require_certifiable, write_certificate

        require_certifiable(graph)
        engine = "cube" if engine == "auto" and task.is_cube else engine
    fractional, integral = both(graph, engine, time_limit)
    if certificate:
        with tidily():
            write_certificate(certificate, graph, fractional, integral)
    met = fractional.lower == fractional.upper
    data = {
        "hypotheses": len(task.hypotheses),
        "merged": task.hypotheses.merged,
        "partial": task.hypotheses.is_partial,
        "dropped": graph.dropped,
        "notes": task.hypotheses.notes,
        "points": len(task.hypotheses.points),
        "labels": [str(label) for label in task.hypotheses.labels],
        "agnostic": task.agnostic,
        "n": graph.n,
        "vertices": graph.vertices,
        "edges": graph.edges,
        "error": fractional.upper / graph.n if met else None,
        "fractional": fractional.summary(),
        "integral": integral.summary(),
    }
    lines = _explain(graph, fractional, integral, certificate)
    return Report(data, lines, status_of([fractional, integral]))


def status_of(solutions: list[Solution]) -> int:
    """The exit status that these answers earn."""
    return STOPPED if any(solution.status == "bounded" for solution in solutions) else 0


def both(
    graph: OneInclusionGraph | PlainGraph, engine: str, time_limit: float | None = None
) -> list[Solution]:
    """The fractional and the integral optimum. `auto` takes the one that `engine` does not give."""
    deadline, solutions, engine = Deadline.after(time_limit), [], engine_named(engine)
    if engine not in ("auto", FORMULA):
        lookup(engine).require(graph.problem)
    for fractional in (True, False):
        able = engine in ("auto", FORMULA) or Objective.of(fractional) in lookup(engine).gives
        left = _CPSAT_SECONDS if time_limit is None and not fractional else deadline.left
        solutions.append(orient(graph, fractional, engine if able else "auto", time_limit=left))
    return solutions


def value_of(solution: Solution) -> str:
    if solution.lower == solution.upper:
        return show(solution.value)
    return f"between {brief(solution.lower)} and {brief(solution.upper)}"


def evidence_of(solution: Solution) -> str:
    if solution.witness is None:
        return "formula: exact by Lemma 19 from counts, with no certificate"
    kind = "weights on" if int(solution.witness.weights.max()) > 1 else "a subset of"
    size = f"{len(solution.witness):,} vert{'ex' if len(solution.witness) == 1 else 'ices'}"
    return {
        "certified": f"certified: an orientation meets {kind} {size}",
        "claimed": "claimed: the orientation is checked, the lower bound is only CP-SAT's word",
        "bounded": "bounded: both ends are proved, but they do not meet",
    }[solution.status] + f" ({solution.engine})"


def _explain(
    graph: OneInclusionGraph, fractional: Solution, integral: Solution, certificate: str | None
) -> Iterator[str]:
    task, n = graph.task, graph.n
    sample = write_sample(task.hypotheses, graph.copies)
    if n == len(graph.copies) == len(task.hypotheses.points):
        sample = "every point once"
    paid = ("excess " if task.agnostic else "") + ("loss" if task.loss else "mistakes")
    who = "the best deterministic learner"
    if task.agnostic and graph.has_repeats:
        who = "the best orientation of the slots (with repeats, not a learner)"
    error = f"between {brief(fractional.lower / n)} and {brief(fractional.upper / n)}"
    if fractional.lower == fractional.upper:
        error = show(fractional.value / n)
    yield from columns(
        [
            describe(task.hypotheses),
            ("sample", f"{sample}; n = {n:,}"),
            describe_graph(graph),
            ("",),
            (task.error, error),
            ("", f"the optimal leave-one-out {task.error} on this sample: fractional / n"),
            ("fractional", value_of(fractional)),
            ("", f"worst-case expected {paid} of the best randomized learner"),
            ("", evidence_of(fractional)),
            ("integral", value_of(integral)),
            ("", f"worst-case {paid} of {who}"),
            ("", evidence_of(integral)),
        ]
    )
    if integral.status == "bounded" and integral.engine == "cpsat":
        yield "\nCP-SAT ran out of time, or the losses have too many digits to take its word."
        yield "--time-limit gives it longer."
    if certificate:
        yield f"\nWrote {certificate}. Re-check it with: oig check {certificate}"
