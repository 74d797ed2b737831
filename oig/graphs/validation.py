"""`validate_orientation`: another program's orientation, scored against the optimum."""

import os
import unicodedata
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from oig.arguments import door, is_frame
from oig.exact import Rational, as_number, number
from oig.graphs.arcs import orientation_of, orientation_of_members
from oig.graphs.levels import with_one_head
from oig.graphs.orient import as_graph
from oig.io.orientations import Expected, Rows, rows_in, rows_in_file, table_of_rows
from oig.io.output import defused
from oig.io.records import MEMBER_COLUMNS
from oig_solvers.engines.registry import solve
from oig_solvers.model.evidence import Oriented, spelt
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective, Options
from oig_solvers.model.solution import round_up
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError, InvalidEvidence, inapplicable, option
from oig_solvers.support.text import brief, html_table

_NO_VERTEX = -1
# How the rows number a vertex, if that shift fits.
_SHIFTS = {1: "one lower", 0: "as the graph does", -1: "one higher"}


@dataclass(frozen=True, repr=False)
class Validated:
    """How good an orientation is. `validate_orientation` returns it.

    Attributes
    ----------
    largest : Fraction
        Its largest out-degree.
    vertex : hashable
        The first vertex that has it.
    ties : int
        How many vertices have it.
    optimum : Fraction
        The certified optimum.
    gap : Fraction
        The largest out-degree less the optimum.
    fractional : bool
        Whether that optimum is the fractional one.
    optimal : bool or None
        Whether no orientation is better. It is None for whole edges with weights, unless a
        simple bound settles it, since their own optimum is NP-hard.
    notes : tuple of str
        What reading assumed, and whether the reverse reading would be better.
    """

    largest: Fraction
    vertex: Hashable
    ties: int
    optimum: Fraction
    fractional: bool
    optimal: bool | None
    notes: tuple[str, ...]

    @property
    def gap(self) -> Fraction:
        """The largest out-degree less the optimum."""
        return self.largest - self.optimum

    @property
    def verdict(self) -> str:
        """`optimal`, for people."""
        return {True: "optimal", False: "not optimal", None: "perhaps not optimal"}[self.optimal]

    def summary(self) -> dict[str, object]:
        """All of it, ready for JSON."""
        exact = {key: str(getattr(self, key)) for key in ("largest", "optimum", "gap")}
        return vars(self) | exact

    def __repr__(self) -> str:
        optimum = f"{Objective.of(self.fractional)} optimum {brief(self.optimum)}"
        return f"<Validated: largest out-degree {brief(self.largest)}, {optimum}, {self.verdict}>"

    def _repr_html_(self) -> str:
        record = {
            "largest out-degree": brief(self.largest),
            "at": self.vertex,
            f"{Objective.of(self.fractional)} optimum": brief(self.optimum),
            "gap": brief(self.gap),
        }
        return html_table([record], "; ".join([f"The orientation is {self.verdict}", *self.notes]))


@door
def validate_orientation(
    graph: object,
    orientation: object,
    fractional: bool = False,
    *,
    weight: str | int | bool | None = None,
    reverse: bool = False,
    shift: Rational = 0,
) -> Validated:
    """Check that some arcs orient a graph, and compare their largest out-degree with the optimum.

    Nothing is guessed. If the arcs would be better the other way round, the `notes` say so. If they
    would fit with the vertices numbered from one more or less, the error does.

    Parameters
    ----------
    graph : any graph that `orient` takes
        A class needs the 0-1 loss, and no lists.
    orientation : path, rows, DataFrame or networkx DiGraph
        A row for each edge, in any order and in the graph's own names: the tail, which pays, the
        head, and perhaps the chance of that direction. A hypergraph has the rows that
        `write_orientation` gives it. A file is a table, JSON, or a directed graph in any format.
    fractional : bool, default False
        Whether to compare with the fractional optimum even if no edge is split.
    weight : str, int or bool, optional
        As for `orient`.
    reverse : bool, default False
        Whether the head pays, as in a program that bounds the in-degree.
    shift : int, default 0
        What to add to each number in the rows, to get the graph's name for that vertex.

    Returns
    -------
    Validated
        The largest out-degree, where it is, the optimum and the gap.

    Raises
    ------
    InvalidEvidence
        If the rows are no orientation of this graph. The message names an edge.
    InputError
        If they cannot be read.

    Examples
    --------
    >>> import oig
    >>> star = [[0, 1], [0, 2], [0, 3]]
    >>> oig.validate_orientation(star, star)
    <Validated: largest out-degree 3, integral optimum 1, not optimal>
    >>> oig.validate_orientation(star, star, reverse=True).optimal
    True
    """
    problem = with_one_head(as_graph(graph, weight), "out-degrees are")
    added = number(shift, option("shift"))
    if added.denominator != 1:
        raise InputError(f"{option('shift')} must be an integer, not {shift}")
    if reverse and problem.starts is not None:
        raise inapplicable("reverse", "a hyperedge has no reverse")

    vertices = _Vertices(problem)
    due = problem.edges if problem.starts is None else len(problem.members)
    rows = _rows_of(orientation, Expected(vertices.has, due))
    oriented = _oriented(problem, vertices, rows, int(added))
    scored = _scored(_reversed(oriented) if reverse else oriented, fractional, rows.notes)
    if scored.optimal or problem.starts is not None:
        return scored
    other = (oriented if reverse else _reversed(oriented)).largest_load()
    if other >= scored.largest:
        return scored
    cure = f"{'drop' if reverse else 'give'} {option('reverse', True)} if that is what was meant"
    note = f"with every arc turned round, the largest out-degree would be {brief(other)}; {cure}"
    return replace(scored, optimal=False, notes=(*scored.notes, note))


def _rows_of(orientation: object, expected: Expected) -> Rows:
    if isinstance(orientation, str | os.PathLike):
        return rows_in_file(orientation, expected)
    if is_frame(orientation):
        orientation = orientation.to_dict("records")  # type: ignore[attr-defined]
    elif hasattr(orientation, "adj"):
        if not hasattr(orientation, "out_edges"):
            raise InputError("an undirected graph is no orientation; give a DiGraph")
        orientation = orientation.out_edges()
    return rows_in(table_of_rows("the orientation", orientation), expected)


class _Vertices:
    """A graph's vertices, by the ways in which a table may spell them."""

    def __init__(self, problem: Hypergraph) -> None:
        names = list(problem.vertex_names)
        texts = map(str, names)
        cells = [unicodedata.normalize("NFC", text).strip() for text in texts]
        self._numbers = {cell: v for v, cell in enumerate(cells)}
        if len(self._numbers) < len(cells):
            twice = next(cell for v, cell in enumerate(cells) if self._numbers[cell] != v)
            raise InputError(f"two vertices are both written {twice!r}; rename one")
        for v, name in enumerate(names):
            if isinstance(name, tuple):
                self._numbers.setdefault(spelt(name), v)

    def has(self, cell: str) -> bool:
        return self._number(cell, 0) != _NO_VERTEX

    def numbers(self, cells: list[str], shift: int) -> Integers:
        return np.array([self._number(cell, shift) for cell in cells], np.int64)

    def _number(self, cell: str, shift: int) -> int:
        cell = unicodedata.normalize("NFC", cell)
        if not shift and cell in self._numbers:
            return self._numbers[cell]
        if defused(cell[1:]) == cell:  # as oig writes what a spreadsheet would run
            return self._numbers.get(cell[1:], _NO_VERTEX)
        # pandas and numpy may write the integer 7 as 7.0, but 007 is another name.
        value = as_number(cell) if shift or "." in cell else None
        return _NO_VERTEX if value is None else self._numbers.get(str(value + shift), _NO_VERTEX)


def _oriented(problem: Hypergraph, vertices: _Vertices, rows: Rows, shift: int) -> Oriented:
    """The rows as an orientation. If they are none, the error tells of a shift that would fit."""
    try:
        return _matched(problem, vertices, rows, shift)
    except InvalidEvidence as error:
        reason = str(error)
    for other, numbered in _SHIFTS.items():
        if other == shift:
            continue
        with suppress(InvalidEvidence):
            _matched(problem, vertices, rows, other)
            cure = f"give {option('shift', other)} if that is what was meant"
            reason += f"; all would fit if the rows number each vertex {numbered}, so {cure}"
    raise InvalidEvidence(reason)


def _matched(problem: Hypergraph, vertices: _Vertices, rows: Rows, shift: int) -> Oriented:
    cells, texts, chances, _ = rows
    ends = vertices.numbers(texts, shift)[cells]
    is_strange = ends == _NO_VERTEX
    if problem.starts is None:
        if is_strange.any():
            r, side = divmod(int(is_strange.argmax()), 2)
            edge = " – ".join(texts[cell] for cell in cells[r])
            cause = f"which has no vertex {texts[cells[r, side]]!r}"
            raise InvalidEvidence(f"{edge} is no edge of the graph, {cause}")
        return orientation_of(problem, ends[:, 0], ends[:, 1], chances)

    if chances is None:
        raise InputError(f"a hypergraph's orientation has the columns {', '.join(MEMBER_COLUMNS)}")
    if is_strange[:, 1].any():
        label, stranger = (texts[cell] for cell in cells[is_strange[:, 1].argmax()])
        raise InvalidEvidence(f"{stranger!r}, in the edge numbered {label}, is no vertex")
    labels = [texts[cell] for cell in cells[:, 0].tolist()]
    return orientation_of_members(problem, labels, ends[:, 1], chances)


def _reversed(oriented: Oriented) -> Oriented:
    return replace(oriented, shares=oriented.shares.reshape(-1, 2)[:, ::-1].ravel())


def _scored(oriented: Oriented, fractional: bool, notes: list[str]) -> Validated:
    problem = oriented.problem
    loads = oriented.loads()
    worst = int(loads.argmax())
    largest = Fraction(int(loads[worst]), oriented.denominator) * problem.unit
    is_split = fractional or not oriented.is_integral
    by_density = is_split or problem.weights is not None
    optimum = solve(problem, Options(Objective.of(by_density))).value
    optimal: bool | None = largest == optimum
    if by_density and not is_split:
        # Someone pays the heaviest edge in full.
        least = max(round_up(problem, optimum), problem.heaviest * problem.unit)
        optimal = largest <= least or None
    return Validated(
        largest=largest,
        vertex=worst if problem.names is None else problem.names[worst],
        ties=int(np.count_nonzero(loads == loads[worst])),
        optimum=optimum,
        fractional=by_density,
        optimal=optimal,
        notes=tuple(notes),
    )
