"""`oig draw`."""

from typing import Unpack

import click

from oig.classes.task import read_sample
from oig.cli.common import OUTPUT, Report, command, tidily
from oig.cli.options import (
    SAMPLE,
    SECONDS,
    TASK,
    TaskOptions,
    read_task,
    refuse,
)
from oig.cli.orient import ENDS, FRACTIONAL
from oig.cli.text import Row, columns, describe, describe_graph, noted
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import Graph
from oig.graphs.reading import read_graph
from oig_solvers.support.text import extent

_FOR_GRAPH_FILES = {"source", "header", "format", "merge_similar"}


@command(
    "draw",
    TASK,
    SAMPLE,
    FRACTIONAL,
    click.option(
        "--time-limit", type=SECONDS, default=10.0, metavar="S", help="For lp and cpsat (10)."
    ),
    click.option(
        "--graph", "is_plain", is_flag=True, help="CLASS is a graph file, as in `oig orient`."
    ),
    ENDS,
    click.option(
        "-o", "--output", type=OUTPUT, required=True, help=".svg, .png, .pdf, .dot or .tex."
    ),
)
def draw_command(
    sample: str | None,
    fractional: bool,
    time_limit: float,
    is_plain: bool,
    ends: str | None,
    output: str,
    **options: Unpack[TaskOptions],
) -> Report:
    """Draw a graph with an optimal orientation, its loads and its densest subset.

    \b
    Examples:
      oig draw intervals:4 -o intervals.svg
      oig draw thresholds:3 --agnostic --fractional -o cube.tex
    """
    from oig.plots import draw

    graph: Graph
    if is_plain:
        refuse("a graph file is no class", "sample", *options.keys() - _FOR_GRAPH_FILES)
        graph = read_graph(
            options["source"],
            options["header"],
            format=options["format"],
            ends=ends,
            merge_similar=options["merge_similar"],
        )
    else:
        refuse("it goes with --graph", "ends")
        task = read_task(**options)
        graph = OneInclusionGraph(task, read_sample(task.hypotheses, sample))
    with tidily():
        draw(graph, output, fractional=fractional, time_limit=time_limit)
    return _wrote(graph, output)


def _wrote(graph: Graph, output: str) -> Report:
    rows: list[Row] = [("wrote", output)]
    if isinstance(graph, OneInclusionGraph):
        rows = [*describe(graph.task.hypotheses), describe_graph(graph), *rows]
    else:
        rows = [("graph", extent(graph.vertices, graph.edges)), *noted(graph.notes), *rows]
    data = {"vertices": graph.vertices, "edges": graph.edges, "output": output}
    return Report(data, columns(rows))
