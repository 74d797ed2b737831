"""`oig orient`."""

import click

from oig.cli import status
from oig.cli.common import OUTPUT, Report, command, tidily
from oig.cli.levels import LEVELS, levels_as_data, levels_as_rows
from oig.cli.optima import CERTIFICATE, ENGINE, SOLVER_TIME, explained, solve_both
from oig.cli.options import FORMAT, MERGE_SIMILAR, refuse
from oig.cli.text import BLANK, Row, columns, noted, show
from oig.graphs.levels import decompose
from oig.graphs.orient import engine_named, orient
from oig.graphs.plain import PlainGraph
from oig.graphs.reading import read_graph
from oig.graphs.writing import ORIENTATION_SUFFIXES, orientation_record, write_orientation
from oig.io.output import suffix_of
from oig.io.text import name_of
from oig_solvers.model.options import Objective
from oig_solvers.model.solution import Solution
from oig_solvers.support.errors import InputError, InvalidEvidence
from oig_solvers.support.text import counted, extent

FRACTIONAL = click.option("--fractional", is_flag=True, help="The randomized orientation instead.")
ENDS = click.option(
    "--ends", metavar="A,B", help="The two columns of an edge list to use, by heading or number."
)
_TIMED = ("lp", "cpsat")  # any other engine that ends with bounds is a heuristic, and is done
_SHOWN = 24  # edges up to which an orientation is printed
_LEVELS_MEAN = "each vertex's out-degree in the most balanced orientation, densest first"
_NOT_WITH_VALIDATE = ("engine", "time_limit", "output", "levels", "certificate")


@command(
    "orient",
    click.argument("source", metavar="GRAPH"),
    ENGINE,
    SOLVER_TIME,
    FORMAT,
    click.option("--header/--no-header", default=None, help="Whether an edge list has a header."),
    ENDS,
    MERGE_SIMILAR,
    click.option("--weighted", is_flag=True, help="Use the edges' weights, for the density alone."),
    click.option("--weight", metavar="NAME", help="Likewise, from this column or attribute."),
    click.option(
        "--repeats",
        type=click.Choice(["sum", "max"]),
        help="The weight of an edge that is listed again.",
    ),
    click.option(
        "-o", "--output", type=OUTPUT, help="Write the orientation: .csv, .edges or .json."
    ),
    FRACTIONAL,
    LEVELS,
    CERTIFICATE,
    click.option("--validate", metavar="FILE", help="Score this orientation against the optimum."),
    click.option("--reverse", is_flag=True, help="In that file the head pays, not the tail."),
    click.option("--shift", default=0, metavar="N", help="Add N to each vertex's number in it."),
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
    weighted: bool,
    weight: str | None,
    repeats: str | None,
    output: str | None,
    fractional: bool,
    levels: bool,
    certificate: str | None,
    validate: str | None,
    reverse: bool,
    shift: int,
) -> Report:
    """The least largest out-degree and the largest density of any graph.

    \b
    Examples:
      oig orient roads.graph -o oriented.csv
      oig orient friends.edges --levels --certificate proof.json
      oig orient trade.csv --weight volume
      oig orient roads.graph --validate their_arcs.txt
    """
    if validate is None:
        refuse("it goes with --validate", "reverse", "shift")
    else:
        refuse("--validate only scores the orientation that it is given", *_NOT_WITH_VALIDATE)
    if source == validate == "-":
        raise InputError("only one of the graph and the orientation can be standard input")
    if output:
        suffix_of(output, ORIENTATION_SUFFIXES)
    graph = read_graph(
        source,
        header,
        format=format,
        ends=ends,
        merge_similar=merge_similar,
        weight=weighted if weight is None else weight,
        repeats=repeats,
    )
    if validate is not None:
        return _validated(graph, validate, fractional, reverse, shift)
    if certificate:
        from oig.graphs.certificate import require_listable, write_certificate

        require_listable(graph)

    if graph.uses_weights:  # whose integral optimum is NP-hard
        optima = [orient(graph, True, engine_named(engine), time_limit=time_limit)]
    else:
        optima = list(solve_both(graph, engine, time_limit))
    chosen = optima[0] if fractional else optima[-1]
    decomposition = decompose(graph) if levels else None
    with tidily():
        if output:
            write_orientation(chosen, output)
        if certificate:
            write_certificate(certificate, graph, *optima, *filter(None, [decomposition]))

    rows = [*_described(graph), *_optima_explained(graph, optima)]
    rows += levels_as_rows(decomposition, _LEVELS_MEAN, "vertices")
    if not output and 0 < graph.edges <= _SHOWN and graph.problem.has_pairs:
        rows += [BLANK, ("orientation", _arrows(chosen))]
    if output or certificate:
        rows.append(BLANK)
    if output:
        rows.append(("wrote", output))
    if certificate:
        rows.append(("wrote", f"{certificate}; re-check it with: oig check {certificate}"))

    data = _data(graph) | {"fractional": None, "integral": None}
    data |= {str(Objective.of(found.fractional)): found.summary() for found in optima}
    data |= levels_as_data(decomposition)
    ran_out = any(found.status == "bounded" and found.engine in _TIMED for found in optima)
    return Report(data, columns(rows), status.STOPPED if ran_out else status.DONE)


def _described(graph: PlainGraph) -> list[Row]:
    return [("graph", extent(graph.vertices, graph.edges)), *noted(graph.notes), BLANK]


def _data(graph: PlainGraph) -> dict[str, object]:
    keys = ("vertices", "edges", "repeats", "loops", "weighted", "notes")
    return {key: getattr(graph, key) for key in keys}


def _optima_explained(graph: PlainGraph, optima: list[Solution]) -> list[Row]:
    fractional, *integral = optima
    if integral:
        total = "edges" if graph.problem.has_pairs else "(members - edges)"
        rest = explained(integral[0], "the least possible largest out-degree")
    else:
        total = "weight" if graph.problem.has_pairs else "Σ weight × (members - 1)"
        rest = [("integral", "not computed: with weights it is NP-hard")]
    meaning = f"the largest density, {total} / vertices, of a subgraph"
    return [*explained(fractional, meaning), *rest]


def _validated(graph: PlainGraph, path: str, fractional: bool, reverse: bool, shift: int) -> Report:
    from oig.graphs.validation import validate_orientation

    rows = _described(graph)
    try:
        found = validate_orientation(graph, path, fractional, reverse=reverse, shift=shift)
    except InvalidEvidence as error:
        data = _data(graph) | {"validation": {"valid": False, "reason": str(error)}}
        return Report(data, columns([*rows, ("INVALID", error)]), status.FAILED)

    where = f"at {found.vertex!r}"
    if found.ties > 1:
        where += f" and {counted(found.ties - 1, 'other vertex', 'other vertices')}"
    verdict = found.verdict
    if found.gap:
        verdict += f": {show(found.gap)} above the {Objective.of(found.fractional)} optimum"
    if found.optimal is None:
        verdict += "; with weights the integral one is NP-hard"
    rows += [
        ("valid", f"{name_of(path)} orients every edge once"),
        *(("", note) for note in found.notes),
        ("largest", f"out-degree {show(found.largest)}, {where}"),
        ("optimum", f"{show(found.optimum)}, {Objective.of(found.fractional)} and certified"),
        ("verdict", verdict),
    ]
    return Report(_data(graph) | {"validation": {"valid": True, **found.summary()}}, columns(rows))


def _arrows(solution: Solution) -> str:
    shown = []
    for tail, head, *chance in orientation_record(solution).rows():
        shown.append(f"{tail}→{head} ({chance[0]})" if chance else f"{tail}→{head}")
    return "  ".join(shown)
