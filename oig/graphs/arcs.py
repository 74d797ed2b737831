"""Another program's arcs, matched with the edges of a graph."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from oig_solvers.model.chances import over_one_denominator
from oig_solvers.model.evidence import Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InvalidEvidence
from oig_solvers.support.text import counted

_VERTEX_BITS = 32


def orientation_of(
    problem: Hypergraph,
    tails: Integers,
    heads: Integers,
    chances: Sequence[Fraction] | None = None,
) -> Oriented:
    """The orientation in which each tail pays, for sure or else with its chance.

    Tails and heads are the numbers of vertices, and the arcs may come in any order. Parallel edges
    take theirs in the order given. Raises `InvalidEvidence` unless each edge has just one arc.
    """
    if problem.starts is not None:
        raise InvalidEvidence("an edge with more than two members is no arc")
    arcs = _as_arcs(problem, tails, heads)
    arc_of = _match(problem, arcs)
    to_head, denominator = np.ones(len(arcs), np.int8), 1
    if chances is not None:
        _require_chances(problem, arcs, chances)
        to_head, denominator = over_one_denominator(chances)

    to_head = to_head[arc_of]
    to_tail = denominator - to_head
    is_forwards = problem.members[1::2] == arcs[arc_of, 1]
    shares = np.empty(len(problem.members), to_head.dtype)
    shares[0::2] = np.where(is_forwards, to_tail, to_head)
    shares[1::2] = np.where(is_forwards, to_head, to_tail)
    return Orientation(problem, shares, denominator)


def edge_named(problem: Hypergraph, members: Sequence[int]) -> str:
    """An edge for a message, in the graph's own names."""
    names = range(problem.vertices) if problem.names is None else problem.names
    return " – ".join(repr(names[v]) for v in members)


def _as_arcs(problem: Hypergraph, tails: Integers, heads: Integers) -> Integers:
    """An (m, 2) array of int64, whose entries are all vertices."""
    ends = [np.asarray(tails), np.asarray(heads)]
    if ends[0].ndim != 1 or ends[0].shape != ends[1].shape:
        raise InvalidEvidence("an arc has one tail and one head")
    if any(end.size and end.dtype.kind not in "iu" for end in ends):
        raise InvalidEvidence("tails and heads are the numbers of vertices")
    arcs = np.column_stack([end.astype(np.int64) for end in ends])
    is_outside = (arcs < 0) | (arcs >= problem.vertices)
    if is_outside.any():
        tail, head = arcs[is_outside.argmax() // 2].tolist()
        raise InvalidEvidence(f"the arc {tail} → {head} has an end that is no vertex")
    return arcs


def _require_chances(problem: Hypergraph, arcs: Integers, chances: Sequence[Fraction]) -> None:
    if len(chances) != len(arcs):
        raise InvalidEvidence("each arc has one chance")
    for arc, chance in enumerate(chances):
        if not 0 <= chance.numerator <= chance.denominator:
            edge = edge_named(problem, arcs[arc].tolist())
            raise InvalidEvidence(f"the edge {edge} has the chance {chance}, outside [0, 1]")


def _match(problem: Hypergraph, arcs: Integers) -> Integers:
    """For each edge, its arc."""
    wanted = _keys(problem.members.reshape(-1, 2))
    given = _keys(arcs)
    edge_order = np.argsort(wanted, kind="stable")
    arc_order = np.argsort(given, kind="stable")
    wanted = wanted[edge_order]
    given = given[arc_order]
    if not np.array_equal(wanted, given):
        raise _mismatch(problem, wanted, given)
    arc_of = np.empty(len(wanted), np.int64)
    arc_of[edge_order] = arc_order
    return arc_of


def _keys(pairs: Integers) -> Integers:
    """One number for each pair, which is the same in both directions."""
    lesser = np.minimum(pairs[:, 0], pairs[:, 1]).astype(np.uint64)
    greater = np.maximum(pairs[:, 0], pairs[:, 1]).astype(np.uint64)
    return (lesser << np.uint64(_VERTEX_BITS)) | greater


def _mismatch(problem: Hypergraph, wanted: Integers, given: Integers) -> InvalidEvidence:
    """The error for the first key that these sorted lists do not hold equally often."""
    both = min(len(wanted), len(given))
    differs = np.append(wanted[:both] != given[:both], True)
    place = int(differs.argmax())
    key = min(keys[place] for keys in (wanted, given) if place < len(keys))
    members = divmod(int(key), 1 << _VERTEX_BITS)
    return miscounted(problem, members, int((wanted == key).sum()), int((given == key).sum()))


def miscounted(
    problem: Hypergraph, members: Sequence[int], due: int, found: int
) -> InvalidEvidence:
    """The error for an edge that the graph has `due` times, and an orientation `found` times."""
    edge = edge_named(problem, members)
    if due == 0:
        return InvalidEvidence(f"{edge} is no edge of the graph")
    if found == 0:
        return InvalidEvidence(f"the edge {edge} is missing")
    times = f"{counted(found, 'time')}, and the graph has it {counted(due, 'time')}"
    return InvalidEvidence(f"the edge {edge} is oriented {times}")
