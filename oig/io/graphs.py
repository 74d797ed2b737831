"""What the readers of graph formats share: their vertices, their notes and their refusals."""

from collections.abc import Hashable, Sequence

import numpy as np

from oig.io.format import File
from oig.io.records import Amounts, GraphRecord
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError, option
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.text import counted

BYTES_PER_NAME = 160  # for a vertex whose name is text
_BYTES_PER_NUMBER = 64  # for one that has only its number


def require_vertices(file: File, count: int, bytes_each: int = _BYTES_PER_NUMBER) -> None:
    """Refuse a number of vertices before anything is allocated for them."""
    if count == 0:
        raise InputError(f"{file.name} has no vertices")
    require(count, MAX_INDEX, f"vertices in the header of {file.name}")
    require_memory(bytes_each * count, f"the graph that {file.name} promises")


def require_one_graph(file: File, count: int) -> None:
    if count == 0:
        raise InputError(f"{file.name} holds no graph")
    if count > 1:
        raise InputError(f"{file.name} holds {count:,} graphs; give one at a time")


def headless(file: File, kind: str, header: str) -> InputError:
    """The error for a file that does not start as its format does."""
    cure = f"if it is a plain list of edges, give {option('format', 'edges')}"
    return InputError(f"{file.name} lacks the header of {kind}, {header}; {cure}")


def numbered(count: int) -> range:
    return range(1, count + 1)


def graph_record(
    ends: Integers,
    names: Sequence[Hashable] | None,
    *,
    weighted: bool = False,
    weights: Amounts | None = None,
    directed: bool = False,
    notes: Sequence[str] = (),
) -> GraphRecord:
    """A record whose notes also tell of weights and directions.

    `weighted` says that the file has some, and `weights` are those that were read.
    """
    notes = list(notes)
    if weights is not None:
        notes.append("edge weights read")
    elif weighted:
        notes.append("weights ignored")
    if directed:
        notes.append("directions ignored")
    return GraphRecord(ends, names, bool(weighted) or weights is not None, notes, weights=weights)


def two_sided(
    record: GraphRecord, prefixes: tuple[str, str], sides: tuple[Sequence[int], Sequence[int]]
) -> GraphRecord:
    """The graph in which an edge's first end indexes one side, and its second end the other."""
    names = [f"{prefix}{v}" for prefix, side in zip(prefixes, sides, strict=True) for v in side]
    ends = record.ends + np.array([0, len(sides[0])])
    note = f"bipartite, with its sides named {names[0]}… and {names[len(sides[0])]}…"
    return record._replace(ends=ends, names=names, notes=[note, *record.notes])


def with_hyperedges(record: GraphRecord, edge_of: Integers) -> GraphRecord:
    """The graph in which each of the record's ends is a member of that edge, once."""
    places = (edge_of << 32) | record.ends
    _, firsts = np.unique(places, return_index=True)
    firsts.sort()
    notes = list(record.notes)
    if len(firsts) < len(places):
        notes.append(f"{counted(len(places) - len(firsts), 'repeated member')} merged")
    sizes = np.bincount(edge_of[firsts])
    return record._replace(ends=record.ends[firsts], sizes=sizes, notes=notes)


def labelled(record: GraphRecord, labels: Sequence[str | None]) -> GraphRecord:
    """The graph under its vertices' labels, if they tell the vertices apart."""
    if all(label is None for label in labels):
        return record
    given = zip(record.names or (), labels, strict=True)
    names = [str(name) if label is None else label for name, label in given]
    if len(set(names)) < len(names):
        return record._replace(notes=[*record.notes, "labels ignored, since some are equal"])
    return record._replace(names=names)
