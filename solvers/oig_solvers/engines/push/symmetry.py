"""Solve a graph with few kinds of vertices on those kinds alone.

Colour refinement splits the vertices until any two of one colour have equally many neighbours of
each colour. Averaging an orientation over the edges between two colours then raises no largest
load, so an optimum treats them all alike. A Hamming ball has one colour for each radius.
"""

import hashlib
import math
from fractions import Fraction

import numpy as np

from oig_solvers.engines.push.adjacency import adjacency
from oig_solvers.engines.push.flow import Flow
from oig_solvers.engines.push.network import Network
from oig_solvers.model.evidence import Evidence, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import INT64, Indices, Integers, Words, holding
from oig_solvers.support.jit import kernel

_COLOURS = 32  # at most, so that a graph without symmetry is soon given up
_LEAST_DEGREE = 8  # of the busiest vertex; a sparser graph is too wide to have so few colours

# Two random words for each colour: one for its neighbours to add up, and one for itself.
_MARKS = np.frombuffer(hashlib.shake_128(b"colours").digest(16 * _COLOURS), "<u8")


def by_colours(graph: Hypergraph) -> Evidence[Oriented] | None:
    """The fractional optimum of a graph with no weights or credits, if it has few colours."""
    colour = _refined(graph)
    if colour is None:
        return None
    sizes = np.bincount(colour)
    between = np.zeros((len(sizes), len(sizes)), np.int64)
    _count_between(graph.members, colour, between)
    network = _quotient(sizes, between)
    q, denser = Flow(network).minimise(Fraction(graph.edges, graph.vertices), fractional=True)

    chances = np.full(between.shape, Fraction(1, 2))  # of [a, b], that a is the head
    partners = network.members.reshape(-1, 2)[:, ::-1].ravel()
    for a, b, share in zip(network.members, partners, network.shares, strict=True):
        chances[a, b] = Fraction(share, q * int(between[a, b] + between[b, a]))
    denominator = math.lcm(*(chance.denominator for chance in chances.flat))
    if denominator * len(graph.members) > INT64:
        return None
    table = (chances * denominator).astype(np.promote_types(holding(denominator), np.int32))
    shares = np.empty(len(graph.members), table.dtype)
    _look_up(graph.members, colour, table, shares)
    witness = np.ones(graph.vertices, bool) if denser is None else denser[colour]
    return Evidence(Orientation(graph, shares, denominator), witness)


def _refined(graph: Hypergraph) -> Integers | None:
    """Each vertex's colour, unless there are too many."""
    if graph.extreme_load < _LEAST_DEGREE:
        return None
    colour = np.empty(graph.vertices, np.uint8)
    signature = graph.degrees.astype(np.uint64)
    colours = 0
    while True:
        before = colours
        colours = _number(signature, np.empty(_COLOURS, np.uint64), colour)
        if colours > _COLOURS:
            return None
        if colours == before:
            return colour
        with np.errstate(over="ignore"):  # the sums are meant to wrap
            _sign(graph.members, colour, _MARKS, signature)


def _quotient(sizes: Integers, between: Integers) -> Network:
    """A node for each colour. It counts in Python's integers, as it is too small to compile for."""
    inside = between.diagonal()
    across = between + between.T - 2 * np.diag(inside)
    firsts, seconds = np.nonzero(np.triu(across))
    weights = across[firsts, seconds].astype(object)
    ends = np.column_stack([firsts, seconds]).ravel().astype(np.uint32)
    return Network(
        members=ends,
        starts=None,
        weights=weights,
        shares=weights.repeat(2),
        graph=adjacency(ends, np.count_nonzero(across, axis=1)),
        origin=None,
        worst_load=(across.sum(axis=1) + inside).astype(object),
        sizes=sizes,
    )


@kernel
def _number(signature: Words, seen: Words, colour: Integers) -> int:
    """Fill `colour` with a number for each distinct signature, and return how many there are.

    `seen` is scratch. Once there are more than fit into it, this stops.
    """
    colours = 0
    for v in range(len(signature)):
        own = 0
        while own < colours and seen[own] != signature[v]:
            own += 1
        if own == len(seen):
            return own + 1
        seen[own] = signature[v]
        colour[v] = own
        colours = max(colours, own + 1)
    return colours


@kernel
def _sign(ends: Indices, colour: Integers, marks: Words, signature: Words) -> None:
    """Fill `signature` with a sum that tells each vertex's colour, and those of its neighbours."""
    for v in range(len(colour)):
        signature[v] = marks[_COLOURS + colour[v]]
    for e in range(len(ends) // 2):
        u, v = ends[2 * e], ends[2 * e + 1]
        signature[u] += marks[colour[v]]
        signature[v] += marks[colour[u]]


@kernel
def _count_between(ends: Indices, colour: Integers, between: Integers) -> None:
    """Count the edges in `between`, by the colours of their first and second ends."""
    for e in range(len(ends) // 2):
        between[colour[ends[2 * e]], colour[ends[2 * e + 1]]] += 1


@kernel
def _look_up(ends: Indices, colour: Integers, table: Integers, shares: Integers) -> None:
    """Fill `shares` from the table, by each end's own colour and then the other's."""
    for e in range(len(ends) // 2):
        a, b = colour[ends[2 * e]], colour[ends[2 * e + 1]]
        shares[2 * e] = table[a, b]
        shares[2 * e + 1] = table[b, a]
