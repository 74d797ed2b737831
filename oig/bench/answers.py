"""Reading what a program answers.

    seconds 0.012    its own time
    value 7/3        the optimum, by its word
    subset 4 8 9     vertices of a dense subset, on any number of such lines
    4 8              an arc, whose tail pays
    8 9 0.25         an arc and its chance

Every line is optional, and they may come in any order.
"""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np

from oig.bench.verdicts import printed_number
from oig.graphs.arcs import orientation_of
from oig.io.format import File
from oig.io.lines import Lines, Words, shown
from oig_solvers.model.answer import Answer, subset_of
from oig_solvers.model.evidence import Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.errors import InputError, InvalidEvidence, LimitError
from oig_solvers.support.text import counted

_KEYWORDS = (b"seconds", b"value", b"subset")
_STARTS_OF_ARCS = list(b"0123456789")


def read_answer_file(path: Path, graph: Hypergraph, first: int) -> tuple[Answer, str]:
    """The answer, whose vertices count from `first`, and a remark on any lines that are not of it.

    Raises `InvalidEvidence` if there is none, or it is malformed.
    """
    if not path.is_file():
        raise InvalidEvidence("it wrote no file {answer}")
    file = File(path)
    file.name = "the answer"
    try:
        return _read(Lines.of(file, comment=b"#"), graph, first)
    except LimitError:
        raise
    except InputError as error:
        raise InvalidEvidence(str(error)) from None


def _read(lines: Lines, graph: Hypergraph, first: int) -> tuple[Answer, str]:
    is_arc = np.isin(lines.column(0).initials, _STARTS_OF_ARCS)
    worded = lines[~is_arc]
    openers = [worded.row(line).spelt(0).lower().rstrip(b":") for line in range(len(worded))]
    is_seconds, is_value, is_subset = (
        np.array([opener == keyword for opener in openers], bool) for keyword in _KEYWORDS
    )
    seconds = _only_number(worded[is_seconds], "seconds")
    answer = Answer(
        orientation=_orientation(lines[is_arc], graph, first) if is_arc.any() else None,
        subset=_subset(worded[is_subset], graph, first) if is_subset.any() else None,
        value=_only_number(worded[is_value], "value"),
        seconds=None if seconds is None else float(Fraction(seconds)),
    )

    remark = ""
    others = worded[~(is_seconds | is_value | is_subset)]
    if len(others):
        remark = f"{counted(len(others), 'line')} ignored, such as {shown(others.text(0))}"
    if not graph.edges:  # its one orientation takes no line
        answer = answer._replace(orientation=Orientation(graph, np.zeros(0, np.int8)))
    if not answer.has_evidence and answer.value is None:
        cause = "the answer has no arc, subset or value"
        raise InvalidEvidence(f"{cause}; {remark}" if remark else cause)
    return answer, remark


def _only_number(lines: Lines, keyword: str) -> str | None:
    """The text of the number on the one line with that keyword, if there is such a line."""
    if not len(lines):
        return None
    if len(lines) > 1:
        raise lines.error(1, f"a second line with {keyword}")
    text = lines.row(0).spelt(-1).decode("latin-1")
    if lines.widths[0] != 2 or printed_number(text) is None:
        raise lines.error(0, f"expected {keyword} and one number, not {shown(lines.text(0))}")
    return text


def _vertices(words: Words, graph: Hypergraph, first: int) -> Integers:
    vertices = words.integers() - first
    is_vertex = (vertices >= 0) & (vertices < graph.vertices)
    words.require(is_vertex, f"a vertex from {first} to {first + graph.vertices - 1}")
    return vertices


def _subset(lines: Lines, graph: Hypergraph, first: int) -> Flags:
    cells = lines.cells()
    return subset_of(graph, _vertices(cells.words[cells.columns > 0], graph, first))


def _orientation(lines: Lines, graph: Hypergraph, first: int) -> Oriented:
    has_chance = lines.widths == 3
    lines.require((lines.widths == 2) | has_chance, "expected a tail, a head and perhaps a chance")
    tails, heads = (_vertices(lines.column(side), graph, first) for side in (0, 1))
    chances = None
    if has_chance.any():
        chances = np.full(len(lines), Fraction(1), object)
        chances[has_chance] = _chances(lines[has_chance].column(2))
    as_given = replace(graph, names=range(first, first + graph.vertices))  # for messages
    found = orientation_of(as_given, tails, heads, None if chances is None else chances.tolist())
    return replace(found, problem=graph)


def _chances(words: Words) -> list[Fraction | None]:
    exact = cache(printed_number)
    spans = zip(words.starts.tolist(), words.stops.tolist(), strict=True)
    chances = [exact(words.content[start:stop].decode("latin-1")) for start, stop in spans]
    words.require(np.array([chance is not None for chance in chances]), "a chance from 0 to 1")
    return chances
