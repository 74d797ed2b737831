"""The pieces that the commands' text is made of."""

import sys
from collections.abc import Iterable, Sequence

from oig.classes.hypotheses import HypothesisClass
from oig.cli.console import legible
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.reals import Number, Real, readable
from oig_solvers.support.text import counted, extent


def describe(hypotheses: HypothesisClass) -> tuple[str, str]:
    """A row that echoes what was read."""
    points = hypotheses.points
    names = ", ".join(points if len(points) <= 8 else [*points[:3], "…", points[-1]])
    summary = str(hypotheses).replace(", labels", f" ({names}), labels", 1)
    return "class", "; ".join([summary, *hypotheses.notes])


def describe_graph(graph: OneInclusionGraph) -> tuple[str, str]:
    """A row that says which graph was built, and what became of undefined labels."""
    text = f"{graph.task}; {extent(graph.vertices, graph.edges)}"
    if graph.dropped:
        text += f"; {counted(graph.dropped, 'row')} with a * on the sample dropped"
    elif graph.task.agnostic and graph.task.hypotheses.is_partial:
        text += "; a * counts as the largest loss"
    return "graph", text


def show(value: Number) -> str:
    text = readable(value)
    return f"{text} (exact in --json)" if text[0] == "≈" and not isinstance(value, Real) else text


def columns(rows: Iterable[Sequence[object]]) -> list[str]:
    """Rows of cells, aligned. A row's last cell may run on."""
    encoding = sys.__stdout__.encoding if sys.__stdout__ else "utf-8"
    cells = [[legible(str(cell), encoding) for cell in row] for row in rows]
    widths = [
        max((len(row[j]) for row in cells if j < len(row) - 1), default=0)
        for j in range(max(map(len, cells)))
    ]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
