"""`oig solve`."""

from collections.abc import Iterator
from typing import Unpack

from oig.classes.task import read_sample, write_sample
from oig.cli import status
from oig.cli.common import Report, command, tidily
from oig.cli.levels import LEVELS, levels_as_data, levels_as_rows
from oig.cli.optima import CERTIFICATE, ENGINE, SOLVER_TIME, Optima, between, explained, solve_both
from oig.cli.options import SAMPLE, TASK, TaskOptions, read_task
from oig.cli.text import BLANK, columns, describe, describe_graph
from oig.graphs.levels import Decomposition, decompose
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import engine_named


@command(
    "solve",
    TASK,
    SAMPLE,
    ENGINE,
    LEVELS,
    CERTIFICATE,
    SOLVER_TIME,
)
def solve_command(
    sample: str | None,
    engine: str,
    levels: bool,
    certificate: str | None,
    time_limit: float | None,
    **options: Unpack[TaskOptions],
) -> Report:
    """The optimal leave-one-out error of a class on one sample.

    \b
    Examples:
      oig solve intervals:200 --agnostic
      oig solve my_class.csv --certificate proof.json
      oig solve warmuth --levels
      oig solve constants:1 --agnostic --sample x1:2000
      oig solve rows:00,01,02,11,12,22 --loss squared --time-limit 10
    """
    task = read_task(**options)
    graph = OneInclusionGraph(task, read_sample(task.hypotheses, sample))
    may_list = True
    if certificate:
        from oig.graphs.certificate import plan_certificate, require_listable, write_certificate

        may_list = plan_certificate(graph, engine_named(engine))
        if levels:
            require_listable(graph)
    decomposition = decompose(graph) if levels else None  # first, as it may be refused
    optima = solve_both(graph, engine, time_limit, may_list)
    if certificate:
        with tidily():
            write_certificate(certificate, graph, *optima, *filter(None, [decomposition]))
    is_open = any(solution.status == "bounded" for solution in optima)
    data = _data(graph, optima) | levels_as_data(decomposition)
    lines = _explain(graph, optima, decomposition, certificate)
    return Report(data, lines, status.STOPPED if is_open else status.DONE)


def _data(graph: OneInclusionGraph, optima: Optima) -> dict[str, object]:
    hypotheses = graph.task.hypotheses
    lower, upper = optima.fractional.lower, optima.fractional.upper
    return {
        "hypotheses": len(hypotheses),
        "merged": hypotheses.merged,
        "partial": hypotheses.is_partial,
        "dropped": graph.dropped,
        "notes": hypotheses.notes,
        "points": len(hypotheses.points),
        "labels": [str(label) for label in hypotheses.labels],
        "agnostic": graph.task.agnostic,
        "n": graph.n,
        "vertices": graph.vertices,
        "edges": graph.edges,
        "error": upper / graph.n if lower == upper else None,
        **optima.summary(),
    }


def _explain(
    graph: OneInclusionGraph,
    optima: Optima,
    decomposition: Decomposition | None,
    certificate: str | None,
) -> Iterator[str]:
    task = graph.task
    fractional, integral = optima
    if graph.n == len(graph.copies) == len(task.hypotheses.points):
        sample = "every point once"
    else:
        sample = write_sample(task.hypotheses, graph.copies)
    paid = "mistakes" if task.loss is None else "loss"
    who = "the best deterministic learner"
    if task.agnostic:
        paid = f"excess {paid}"
        if graph.has_repeats:
            who = "the best orientation of the slots (with repeats, not a learner)"
    hardness = f"each labelling's expected {paid} under the most balanced learner, hardest first"

    yield from columns(
        [
            *describe(task.hypotheses),
            ("sample", f"{sample}; n = {graph.n:,}"),
            describe_graph(graph),
            BLANK,
            (task.error, between(fractional.lower / graph.n, fractional.upper / graph.n)),
            ("", f"the optimal leave-one-out {task.error} on this sample: fractional / n"),
            *explained(fractional, f"worst-case expected {paid} of the best randomized learner"),
            *explained(integral, f"worst-case {paid} of {who}"),
            *levels_as_rows(decomposition, hardness, "labellings"),
        ]
    )
    if integral.status == "bounded" and integral.engine == "cpsat":
        yield "\nCP-SAT ran out of time, or the losses have too many digits to take its word."
        yield "--time-limit gives it longer."
    if certificate:
        yield f"\nWrote {certificate}. Re-check it with: oig check {certificate}"
