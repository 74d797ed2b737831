"""`oig solve`."""

from collections.abc import Iterator
from typing import Unpack

import click

from oig.classes.task import read_sample, write_sample
from oig.cli import status
from oig.cli.common import OUTPUT, Report, command, tidily
from oig.cli.levels import LEVELS, levels_as_data, levels_as_rows
from oig.cli.optima import ENGINE, SOLVER_TIME, Optima, between, explained, solve_both
from oig.cli.options import SAMPLE, TASK, TaskOptions, read_task
from oig.cli.text import BLANK, columns, describe, describe_graph, show
from oig.graphs.levels import Decomposition, decompose
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import engine_named
from oig.lean.scope import is_lean, not_covered, require_covered

_CERTIFICATE = click.option(
    "--certificate",
    type=OUTPUT,
    help="Write the evidence here, for `oig check`; or to FILE.lean, as a proof in Lean 4.",
)


@command(
    "solve",
    TASK,
    SAMPLE,
    ENGINE,
    LEVELS,
    _CERTIFICATE,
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
      oig solve intervals:8 --agnostic --certificate proof.lean
      oig solve warmuth --levels
      oig solve constants:1 --agnostic --sample x1:2000
      oig solve rows:00,01,02,11,12,22 --loss squared --time-limit 10
    """
    task = read_task(**options)
    graph = OneInclusionGraph(task, read_sample(task.hypotheses, sample))
    may_list = _plan(certificate, graph, engine, levels) if certificate else True
    decomposition = decompose(graph) if levels else None  # first, as it may be refused
    optima = solve_both(graph, engine, time_limit, may_list)
    written = None
    if certificate:
        with tidily():
            written = _write(certificate, graph, optima, decomposition)
    is_open = any(solution.status == "bounded" for solution in optima)
    data = _data(graph, optima) | levels_as_data(decomposition)
    lines = _explain(graph, optima, decomposition, written)
    return Report(data, lines, status.STOPPED if is_open else status.DONE)


def _plan(path: str, graph: OneInclusionGraph, engine: str, levels: bool) -> bool:
    """Refuse a certificate that cannot be written. Returns whether the edges may be listed."""
    from oig.graphs.certificate import plan_certificate, require_listable

    if is_lean(path):
        if levels:
            raise not_covered("levels")
        require_covered(graph.task, graph.copies)
        return True
    may_list = plan_certificate(graph, engine_named(engine))
    if levels:
        require_listable(graph)
    return may_list


def _write(
    path: str, graph: OneInclusionGraph, optima: Optima, decomposition: Decomposition | None
) -> str:
    """Write the certificate, and say how to check it."""
    from oig.graphs.certificate import write_certificate
    from oig.graphs.lean import write_lean

    if is_lean(path):
        error = write_lean(path, graph, optima.fractional)
        claim = f"the optimal {graph.task.error} is {show(error)}"
        return f"Wrote {path}, a proof that {claim}.\nCheck it with: lean {path}"
    write_certificate(path, graph, *optima, *filter(None, [decomposition]))
    return f"Wrote {path}. Re-check it with: oig check {path}"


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
    written: str | None,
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
    if written:
        yield f"\n{written}"
