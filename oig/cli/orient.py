"""`oig orient`."""

import click

from oig.cli import status
from oig.cli.common import OUTPUT, Report, command, tidily
from oig.cli.optima import ENGINE, SOLVER_TIME, explained, solve_both
from oig.cli.options import (
    FORMAT,
    MERGE_SIMILAR,
)
from oig.cli.text import BLANK, Row, columns, noted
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
