"""`oig orient`, `oig graph` and `oig draw`."""

from typing import Unpack

import click

from oig.classes.task import read_sample
from oig.cli import status
from oig.cli.common import OUTPUT, Report, command, tidily
from oig.cli.optima import ENGINE, SOLVER_TIME, explained, solve_both
from oig.cli.options import (
    FORMAT,
    MERGE_SIMILAR,
    SAMPLE,
    SECONDS,
    TASK,
    TaskOptions,
    read_task,
    refuse,
)
from oig.cli.text import BLANK, Row, columns, describe, describe_graph, noted
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import Graph
from oig.graphs.reading import read_graph
from oig.graphs.writing import (
    ORIENTATION_SUFFIXES,
    arcs,
    write_orientation,
)
from oig.io.output import suffix_of
from oig_solvers.model.solution import Solution
from oig_solvers.support.text import extent

FRACTIONAL = click.option("--fractional", is_flag=True, help="The randomized orientation instead.")
ENDS = click.option(
    "--ends", metavar="A,B", help="The two columns of an edge list to use, by heading or number."
)
_TIMED = ("lp", "cpsat")  # any other engine that ends with bounds is a heuristic, and is done
_FOR_GRAPH_FILES = {"source", "header", "format", "merge_similar"}
_SHOWN = 24  # edges up to which an orientation is printed


@command(
    "orient",
    click.argument("source", metavar="GRAPH"),
    ENGINE,
    SOLVER_TIME,
    FORMAT,
    click.option("--header/--no-header", default=None, help="Whether an edge list has a header."),
    ENDS,
    MERGE_SIMILAR,
    click.option(
        "-o", "--output", type=OUTPUT, help="Write the orientation: .csv, .edges or .json."
    ),
    FRACTIONAL,
    epilog="GRAPH is a list of edges, or METIS, hMETIS, Matrix Market, DIMACS, PACE, KONECT, GML, "
    "GraphML, Pajek, graph6, sparse6, an adjacency list or .npy. It may be compressed; - is "
    "standard input.",
)
def orient_command(
    source: str,
    engine: str,
    time_limit: float | None,
    format: str | None,
    header: bool | None,
    ends: str | None,
    merge_similar: bool | None,
    output: str | None,
    fractional: bool,
) -> Report:
    """The least largest out-degree and the largest density of any graph.

    \b
    Examples:
      oig orient roads.graph -o oriented.csv
      oig orient friends.edges --engine peeling
    """
    if output:
        suffix_of(output, ORIENTATION_SUFFIXES)
    graph = read_graph(source, header, format=format, ends=ends, merge_similar=merge_similar)
    optima = solve_both(graph, engine, time_limit)
    chosen = optima.fractional if fractional else optima.integral
    if output:
        with tidily():
            write_orientation(chosen, output)

    density = "edges / vertices" if graph.problem.is_graph else "(members - edges) / vertices"
    rows: list[Row] = [
        ("graph", extent(graph.vertices, graph.edges)),
        *noted(graph.notes),
        BLANK,
        *explained(optima.fractional, f"the largest density, {density}, of a subgraph"),
        *explained(optima.integral, "the least possible largest out-degree"),
    ]
    if output:
        rows += [BLANK, ("wrote", output)]
    elif 0 < graph.edges <= _SHOWN and graph.problem.is_graph:
        rows += [BLANK, ("orientation", _arrows(chosen))]
    data = {
        "vertices": graph.vertices,
        "edges": graph.edges,
        "repeats": graph.repeats,
        "loops": graph.loops,
        "weighted": graph.weighted,
        "notes": graph.notes,
        **optima.summary(),
    }
    ran_out = any(found.status == "bounded" and found.engine in _TIMED for found in optima)
    return Report(data, columns(rows), status.STOPPED if ran_out else status.DONE)


def _arrows(solution: Solution) -> str:
    shown = []
    for tail, head, *chance in arcs(solution):
        shown.append(f"{tail}→{head} ({chance[0]})" if chance else f"{tail}→{head}")
    return "  ".join(shown)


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
