"""`oig graph`."""

from typing import Unpack

import click

from oig.classes.task import Task, read_sample
from oig.cli.common import OUTPUT, Report, command, tidily
from oig.cli.graphs import _wrote
from oig.cli.options import CLASS, SAMPLE, ClassOptions, read_class
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.writing import GRAPH_SUFFIXES, write_graph
from oig.io.output import suffix_of


@command(
    "graph",
    CLASS,
    SAMPLE,
    click.option(
        "-o", "--output", type=OUTPUT, required=True, help=f"{', '.join(GRAPH_SUFFIXES)}."
    ),
)
def graph_command(sample: str | None, output: str, **options: Unpack[ClassOptions]) -> Report:
    """Write a realizable one-inclusion graph for other solvers.

    \b
    Example:
      oig graph intervals:30,2 -o intervals.graph
    """
    suffix_of(output, GRAPH_SUFFIXES)
    hypotheses = read_class(**options)
    graph = OneInclusionGraph(Task(hypotheses), read_sample(hypotheses, sample))
    with tidily():
        write_graph(graph, output)
    return _wrote(graph, output)
