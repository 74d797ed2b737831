"""`oig orient`, `oig graph` and `oig draw`."""

from typing import Any

import click

from oig.classes.task import Task, read_sample
from oig.cli.common import OUTPUT, Report, command, tidily
from oig.cli.options import CLASS, SAMPLE, TASK, read_class, read_task, refuse
from oig.cli.solve import ENGINE, SOLVER_TIME, both, evidence_of, status_of, value_of
from oig.cli.text import columns, describe, describe_graph
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.reading import read_graph
from oig.graphs.writing import (
    GRAPH_SUFFIXES,
    ORIENTATION_SUFFIXES,
    arcs,
    write_graph,
    write_orientation,
)
from oig.io.output import suffix_of
from oig_solvers.support.text import extent

FRACTIONAL = click.option("--fractional", is_flag=True, help="The randomized orientation instead.")
TIMED = ("lp", "cpsat")  # any other engine that ends with bounds is a heuristic, and is done
_SHOWN = 24  # edges of an orientation that are printed


@command(
    "orient",
    click.argument("source", metavar="GRAPH"),
    ENGINE,
    SOLVER_TIME,
    click.option("--header/--no-header", default=None, help="Whether an edge list has a header."),
    click.option(
        "-o", "--output", type=OUTPUT, help="Write the orientation: .csv, .edges or .json."
    ),
    FRACTIONAL,
    epilog="GRAPH is METIS (.graph), Matrix Market (.mtx), graph6 (.g6), .graphml, .npy, or else "
    "a list of edges; - is standard input.",
)
def orient_command(
    source: str,
    engine: str,
    header: bool | None,
    output: str | None,
    fractional: bool,
    time_limit: float | None,
) -> Report:
    """The least largest out-degree and the largest density of any graph.

    \b
    Examples:
      oig orient roads.graph -o oriented.csv
      oig orient friends.edges --engine peeling
    """
    if output:
        suffix_of(output, ORIENTATION_SUFFIXES)
    graph = read_graph(source, header)
    density, degree = both(graph, engine, time_limit)
    chosen = density if fractional else degree
    if output:
        with tidily():
            write_orientation(chosen, output)
    dropped = f"{graph.repeats:,} repeated edges merged, {graph.loops:,} loops dropped"
    rows = [
        ("graph", extent(graph.vertices, graph.edges)),
        ("", dropped + "; weights and other columns ignored" * graph.weighted),
        ("",),
        ("fractional", value_of(density)),
        ("", "the largest density, edges / vertices, of a subgraph"),
        ("", evidence_of(density)),
        ("integral", value_of(degree)),
        ("", "the least possible largest out-degree"),
        ("", evidence_of(degree)),
    ]
    if output:
        rows += [("",), ("wrote", output)]
    elif 0 < graph.edges <= _SHOWN:
        shown = (f"{u}→{v}{''.join(f' ({p})' for p in chance)}" for u, v, *chance in arcs(chosen))
        rows += [("",), ("orientation", "  ".join(shown))]
    sizes = {
        key: getattr(graph, key) for key in ("vertices", "edges", "repeats", "loops", "weighted")
    }
    return Report(
        sizes | {"fractional": density.summary(), "integral": degree.summary()},
        columns(rows),
        status_of([s for s in (density, degree) if s.engine in TIMED]),
    )


@command(
    "graph",
    CLASS,
    SAMPLE,
    click.option(
        "-o", "--output", type=OUTPUT, required=True, help=f"{', '.join(GRAPH_SUFFIXES)}."
    ),
)
def graph_command(sample: str | None, output: str, **reading: Any) -> Report:
    """Write a realizable one-inclusion graph for other solvers.

    \b
    Example:
      oig graph intervals:30,2 -o intervals.graph
    """
    suffix_of(output, GRAPH_SUFFIXES)
    hypotheses = read_class(**reading)
    graph = OneInclusionGraph(Task(hypotheses), read_sample(hypotheses, sample))
    with tidily():
        write_graph(graph, output)
    data = {"vertices": graph.vertices, "edges": graph.edges, "output": output}
    return Report(data, columns([describe(hypotheses), describe_graph(graph), ("wrote", output)]))


@command(
    "draw",
    TASK,
    SAMPLE,
    FRACTIONAL,
    click.option(
        "--time-limit",
        type=click.FloatRange(0),
        default=10.0,
        metavar="S",
        help="For lp and cpsat (10).",
    ),
    click.option(
        "--graph", "plain", is_flag=True, help="CLASS is a graph file, as in `oig orient`."
    ),
    click.option(
        "-o", "--output", type=OUTPUT, required=True, help=".svg, .png, .pdf, .dot or .tex."
    ),
)
def draw_command(
    sample: str | None, fractional: bool, plain: bool, output: str, time_limit: float, **rest: Any
) -> Report:
    """Draw a graph with an optimal orientation, its loads and its densest subset.

    \b
    Examples:
      oig draw intervals:4 -o intervals.svg
      oig draw thresholds:3 --agnostic --fractional -o cube.tex
    """
    from oig.plots import draw

    graph: Any
    if plain:
        refuse("a graph file is no class", "sample", *rest.keys() - {"source", "header"})
        graph, rows = read_graph(rest["source"], rest["header"]), []
    else:
        task = read_task(**rest)
        graph = OneInclusionGraph(task, read_sample(task.hypotheses, sample))
        rows = [describe(task.hypotheses), describe_graph(graph)]
    with tidily():
        draw(graph, output, fractional=fractional, time_limit=time_limit)
    data = {"vertices": graph.vertices, "edges": graph.edges, "output": output}
    return Report(data, columns([*rows, ("wrote", output)]))
