"""The pieces that the commands' text is made of."""

import sys
from collections.abc import Iterable, Sequence

from oig.arguments import join_commas
from oig.classes.hypotheses import HypothesisClass
from oig.cli.console import legible
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.reals import Number, Real, readable
from oig_solvers.support.text import counted, extent

Row = Sequence[object]
BLANK: Row = ("",)

_POINTS_NAMED = 8


def describe(hypotheses: HypothesisClass) -> list[Row]:
    """Rows that echo what was read."""
    points = hypotheses.points
    shown = points if len(points) <= _POINTS_NAMED else [*points[:3], "…", points[-1]]
    summary = str(hypotheses).replace(", labels", f" ({join_commas(shown, ', ')}), labels", 1)
    return [("class", summary), *noted(hypotheses.notes)]


def noted(notes: Sequence[str]) -> list[Row]:
    """A row with what reading assumed, ignored or merged, if there is any."""
    return [("read", "; ".join(notes))] if notes else []


def describe_graph(graph: OneInclusionGraph) -> tuple[str, str]:
    """A row that says which graph was built, and what became of undefined labels."""
    text = f"{graph.task}; {extent(graph.vertices, graph.edges)}"
    if graph.dropped:
        text += f"; {counted(graph.dropped, 'row')} with a * on the sample dropped"
    elif graph.task.agnostic and graph.task.hypotheses.is_partial:
        text += "; a * counts as the largest loss"
    return "graph", text


def show(value: Number) -> str:
    """A number for people, with where to find a fraction that is too long to print."""
    text = readable(value)
    is_shortened = not isinstance(value, Real) and text.startswith("≈")
    return f"{text} (exact in --json)" if is_shortened else text


def columns(rows: Iterable[Row]) -> list[str]:
    """Rows of cells, aligned. A row's last cell may run on."""
    encoding = sys.__stdout__.encoding if sys.__stdout__ else "utf-8"
    table = [[legible(str(cell), encoding) for cell in row] for row in rows]
    widths = [0] * max(map(len, table))
    for cells in table:
        for j, cell in enumerate(cells[:-1]):
            widths[j] = max(widths[j], len(cell))
    return ["  ".join(map(str.ljust, cells, widths, strict=False)).rstrip() for cells in table]
