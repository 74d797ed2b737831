"""`oig graph`."""

from pathlib import Path
from typing import Unpack

import click

from oig.arguments import whole
from oig.bench.instances import generate_graph
from oig.bench.suites import GENERATORS
from oig.classes.families import FAMILIES, usage
from oig.classes.task import Task, read_sample
from oig.cli.common import CLASS_HELP, OUTPUT, Report, command, tidily
from oig.cli.graphs import _wrote
from oig.cli.options import CLASS, SAMPLE, SEED, ClassOptions, read_class, refuse
from oig.exact import number
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.writing import GRAPH_SUFFIXES, write_graph
from oig.io.output import suffix_of
from oig_solvers.support.errors import InputError


@command(
    "graph",
    CLASS,
    SAMPLE,
    click.option("--edges", metavar="M", help="Generate a family with roughly this many edges."),
    SEED,
    click.option(
        "-o", "--output", type=OUTPUT, required=True, help=f"{', '.join(GRAPH_SUFFIXES)}."
    ),
    epilog=f"{CLASS_HELP}\n\nWith --edges it is a family of oig bench: {', '.join(GENERATORS)}.",
)
def graph_command(
    sample: str | None,
    edges: str | None,
    seed: int | None,
    output: str,
    **options: Unpack[ClassOptions],
) -> Report:
    """Write a realizable one-inclusion graph, or a generated graph, for other solvers.

    \b
    Examples:
      oig graph intervals:30,2 -o intervals.graph
      oig graph delaunay --edges 1e6 --seed 0 -o delaunay.npy
    """
    suffix_of(output, GRAPH_SUFFIXES)
    source = options["source"]
    if edges is not None:
        refuse("a generated graph is read from no file", "sample", *options.keys() - {"source"})
        graph = generate_graph(source, whole(number(edges, "--edges"), "--edges"), seed or 0)
    elif source in GENERATORS and not Path(source).is_file():
        raise InputError(f"{source} needs a size, such as --edges 1e5{_as_a_class(source)}")
    else:
        refuse("it goes with --edges", "seed")
        hypotheses = read_class(**options)
        graph = OneInclusionGraph(Task(hypotheses), read_sample(hypotheses, sample))
    with tidily():
        write_graph(graph, output)
    return _wrote(graph, output)


def _as_a_class(family: str) -> str:
    return f", or its parameters, as in {usage(family)}" if family in FAMILIES else ""
