"""`decompose`: the dense decomposition of any graph, exact and certified."""

from collections.abc import Hashable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from oig.arguments import door
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import Graph, as_graph
from oig.graphs.plain import PlainGraph
from oig_solvers.model.evidence import spelt
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.levels import LayeredOrientation, certify_levels
from oig_solvers.model.names import Names, Words, number_of
from oig_solvers.support import progress
from oig_solvers.support.arrays import Integers, offsets
from oig_solvers.support.errors import InputError, LimitError
from oig_solvers.support.text import HTML_ROWS, brief, counted, html_table

_LEVELS_SHOWN = 6  # in a repr
_NAMES_SHOWN = 6  # of a level, in a table
_LONGEST_NAME = 40  # characters that are shown of it


class Level:
    """The vertices that have one load in the most balanced orientation.

    Attributes
    ----------
    index : int
        Its place, from 0 for the densest.
    density : Fraction
        That load.
    size : int
        How many vertices it has.
    vertices : list
        Their names, in the graph's order. They are made when they are first asked for.
    """

    def __init__(self, index: int, density: Fraction, numbers: Integers, names: Names) -> None:
        self.index = index
        self.density = density
        self.size = len(numbers)
        self._numbers = numbers
        self._names = names

    @cached_property
    def vertices(self) -> list[Hashable]:
        """The names of its vertices."""
        return [self._names[v] for v in self._numbers.tolist()]

    def examples(self) -> str:
        """The first few of its vertices, for people."""
        shown = [_short(self._names[v]) for v in self._numbers[:_NAMES_SHOWN].tolist()]
        return ", ".join(shown + ["…"] * (self.size > _NAMES_SHOWN))

    def __repr__(self) -> str:
        vertices = counted(self.size, "vertex", "vertices")
        return f"<Level {self.index}: density {brief(self.density)}, {vertices}>"


def _short(name: Hashable) -> str:
    """A labelling with one character a label is shown as a word."""
    is_word = isinstance(name, tuple) and all(len(str(label)) == 1 for label in name)
    text = "".join(map(str, name)) if isinstance(name, tuple) and is_word else spelt(name)
    return text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}…"


class Decomposition:
    """The levels of a graph, with the orientation that proves them. `decompose` returns it.

    Attributes
    ----------
    levels : list of Level
        The densest first. Each has its `density`, its `size` and its `vertices`.
    orientation : iterable of edges
        As in a `Solution`. It gives every vertex its level's density as its load.

    Examples
    --------
    >>> import oig
    >>> decomposition = oig.decompose([[0, 1], [2, 3], [3, 4]])
    >>> decomposition.levels
    [<Level 0: density 2/3, 3 vertices>, <Level 1: density 1/2, 2 vertices>]
    """

    def __init__(self, orientation: LayeredOrientation, is_empty: bool = False) -> None:
        self.orientation = orientation
        self._level = orientation.layers.level
        self._names: Names = () if is_empty else orientation.problem.vertex_names

    @cached_property
    def levels(self) -> list[Level]:
        """The densest first."""
        if not self._names:  # the orientation has only a stand-in vertex
            return []
        by_level = np.argsort(self._level, kind="stable")
        groups = np.split(by_level, offsets(np.bincount(self._level))[1:-1])
        return [
            Level(index, self.orientation.density(index), numbers, self._names)
            for index, numbers in enumerate(groups)
        ]

    def level_of(self, vertex: object) -> Level:
        """The level that holds a vertex.

        Parameters
        ----------
        vertex : hashable
            Its name. A labelling may also be a string, such as `"011"`.

        Returns
        -------
        Level

        Raises
        ------
        InputError
            If there is no such vertex.

        Examples
        --------
        >>> import oig
        >>> oig.decompose([[0, 1], [2, 3], [3, 4]]).level_of(1).density
        Fraction(1, 2)
        """
        number = self._numbers.get(vertex) if isinstance(vertex, Hashable) else None
        if number is None:
            number = number_of(self._names, vertex)
        return self.levels[int(self._level[number])]

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        """Where the names are a list, which would be searched anew for each vertex."""
        is_listed = isinstance(self._names, list | tuple)
        return {name: v for v, name in enumerate(self._names)} if is_listed else {}

    def summary(self) -> list[dict[str, object]]:
        """Each level's `density` and all its `vertices`, ready for JSON."""
        return [
            {"density": str(each.density), "vertices": self._as_data(each.vertices)}
            for each in self.levels
        ]

    def _as_data(self, names: list[Any]) -> list[Any]:
        """In JSON a label is a string."""
        if isinstance(self._names, Words):
            return [list(map(str, labelling)) for labelling in names]
        return names

    def __repr__(self) -> str:
        shown = [f"{brief(each.density)} × {each.size}" for each in self.levels[:_LEVELS_SHOWN]]
        if len(self.levels) > _LEVELS_SHOWN:
            shown.append("…")
        return f"<Decomposition: {', '.join([counted(len(self.levels), 'level'), *shown])}>"

    def _repr_html_(self) -> str:
        records = [
            {"density": brief(each.density), "size": each.size, "vertices": each.examples()}
            for each in self.levels[: HTML_ROWS + 1]
        ]
        return html_table(records, f"Dense decomposition: {counted(len(self.levels), 'level')}")


@door
def decompose(graph: object, *, weight: str | int | bool | None = None) -> Decomposition:
    """The dense decomposition: every vertex's load in the most balanced fractional orientation.

    The first level is the largest densest subset. Its edges to the rest are paid by their outer
    ends, and the next level is the largest densest subset of what is left. For a class, a level's
    density is the expected leave-one-out mistakes on its labellings, less their credit, of the
    learner whose mistakes, sorted from the worst, are least. So the first levels are the hard ones.

    The answer is always certified: it is recomputed from an orientation that proves all levels.

    Parameters
    ----------
    graph : any graph that `orient` takes
        A class needs the 0-1 loss, and no lists.
    weight : str, int or bool, optional
        As for `orient`.

    Returns
    -------
    Decomposition
        Its `levels`, the `level_of` a vertex, and the `orientation`.

    Raises
    ------
    InputError
        Under another loss, or with lists.
    LimitError
        If an agnostic graph is too large to list.

    Examples
    --------
    >>> import networkx, oig
    >>> oig.decompose(networkx.karate_club_graph())
    <Decomposition: 4 levels, 21/8 × 16, 5/2 × 2, 2 × 15, 1 × 1>
    """
    ours = as_graph(graph, weight)
    is_empty = isinstance(ours, PlainGraph) and ours.is_empty
    problem = with_one_head(ours, "levels are")
    from oig_solvers.engines.push import levels  # late, for a quick start of other commands

    with progress.stage("dense decomposition"):
        return Decomposition(certify_levels(problem, levels.decompose(problem)), is_empty)


def with_one_head(graph: Graph, subject: str) -> Hypergraph:
    """The graph's listed edges, if each picks one member and the others pay in full."""
    if isinstance(graph, OneInclusionGraph):
        if graph.task.loss is not None:
            raise InputError(f"{subject} defined under the 0-1 loss only")
        if graph.task.list_size != 1:
            raise InputError(f"{subject} defined for single predictions only, not for lists")
    try:
        return graph.hypergraph
    except LimitError as error:
        raise LimitError(f"{subject} computed with every labelling listed: {error}") from None
