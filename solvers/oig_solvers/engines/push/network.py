"""A hypergraph as a network of pairs, laid out for a flow, and the way back for its shares.

A larger edge becomes a *hub*: a node with a pair to each member. The member's share of the pair is
its share of the edge. The hub so pays for all of those, and may pay as much as the edge picks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from oig_solvers.model.evidence import Oriented
from oig_solvers.model.hypergraph import Hypergraph, weight_of
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.arrays import Indices, Integers, holding, magnitude, widen
from oig_solvers.support.jit import kernel
from oig_solvers.support.limits import require, require_memory

_BYTES_A_PLACE = 48  # for the network and its flow
_BYTES_A_NODE = 120


class Network(NamedTuple):
    """Pairs of nodes. The two shares of a pair add up to its weight times a denominator."""

    ends: Indices  # (places,)
    weights: Integers | None  # (pairs,)
    shares: Integers  # (places,)
    counts: Integers  # (nodes,): the pairs at each
    worst_load: Integers  # (nodes,): its load if it has no share of any pair
    sizes: Integers  # (nodes,): the vertices that each stands for, and whose bounds it may use up


def largest_sum(problem: Hypergraph) -> int:
    """No excess is larger in size, nor is twice the sum of all overloads.

    That holds if the bound is a density, over a denominator of at most twice the vertices.
    """
    credit = magnitude(problem.credits) if problem.has_credits else 0
    over_the_bound = int(problem.degrees.sum()) + 2 * credit * problem.vertices
    return 4 * problem.vertices * over_the_bound


def network_of(start: Oriented) -> Network:
    """Its first nodes are the vertices. Its types hold the numbers that any flow on it may need."""
    problem = start.problem
    nodes = problem.vertices + (0 if problem.has_pairs else problem.edges)
    require_memory(_BYTES_A_PLACE * len(problem.members) + _BYTES_A_NODE * nodes, "the push engine")
    largest_share = max(2 * problem.vertices, start.denominator) * problem.heaviest
    kind = np.promote_types(holding(largest_share), np.int32)
    network = _of_pairs(start, kind) if problem.has_pairs else _of_hubs(start, kind)
    return network._replace(worst_load=widen(network.worst_load, largest_sum(problem)))


def by_place(problem: Hypergraph, shares: Integers) -> Integers:
    """The network's shares as the problem's. Those of a hub with room add up to too little."""
    return shares if problem.has_pairs else shares[::2].copy()


def top_up(problem: Hypergraph, shares: Integers, denominator: int) -> None:
    """Hand out the picks that an edge has left, which changes `shares` and raises no load."""
    if not problem.has_pairs:
        _top_up(problem.option_starts, problem.edge_weights, problem.list_size, denominator, shares)


def _of_pairs(start: Oriented, kind: DTypeLike) -> Network:
    graph = start.problem
    return Network(
        ends=graph.members,
        weights=graph.edge_weights,
        shares=start.shares.astype(kind),
        counts=_counts(graph),
        worst_load=graph.worst_loads,
        sizes=np.ones(graph.vertices, np.int8),
    )


def _of_hubs(start: Oriented, kind: DTypeLike) -> Network:
    problem = start.problem
    places = 2 * len(problem.members)
    require(places, MAX_INDEX, "ends of the pairs in the push engine")
    unpicked = np.maximum(problem.sizes - problem.list_size, 0)
    if problem.edge_weights is not None:
        unpicked = unpicked * problem.edge_weights
    network = Network(
        ends=np.empty(places, np.uint32),
        weights=None if problem.edge_weights is None else problem.payments,
        shares=np.empty(places, kind),
        counts=np.concatenate([_counts(problem), problem.sizes]),
        worst_load=np.concatenate([problem.worst_loads, unpicked]),
        sizes=np.repeat(np.array([1, 0], np.int8), [problem.vertices, problem.edges]),
    )
    edges = problem.members, problem.option_starts, problem.edge_weights
    _spokes(*edges, start.shares, start.denominator, network.ends, network.shares, problem.vertices)
    return network


def _counts(problem: Hypergraph) -> Integers:
    """The edges at each vertex."""
    if problem.weights is None:
        return problem.degrees
    return np.bincount(problem.members, minlength=problem.vertices)


@kernel
def _spokes(
    members: Indices,
    starts: Integers,
    weights: Integers | None,
    shares: Integers,
    denominator: int,
    ends: Indices,
    pair_shares: Integers,
    first_hub: int,
) -> None:
    """Fill `ends` and `pair_shares` with a pair for each place: its member, and then its hub."""
    for e in range(len(starts) - 1):
        whole = denominator * weight_of(weights, e)
        for place in range(starts[e], starts[e + 1]):
            ends[2 * place] = members[place]
            ends[2 * place + 1] = first_hub + e
            pair_shares[2 * place] = int(shares[place])
            pair_shares[2 * place + 1] = whole - int(shares[place])


@kernel
def _top_up(
    starts: Integers, weights: Integers | None, list_size: int, denominator: int, shares: Integers
) -> None:
    """Raise each edge's first `shares` until they add up to its picks."""
    for e in range(len(starts) - 1):
        whole = denominator * weight_of(weights, e)
        left = whole * min(list_size, int(starts[e + 1] - starts[e]))
        for place in range(starts[e], starts[e + 1]):
            left -= int(shares[place])
        for place in range(starts[e], starts[e + 1]):
            more = min(left, whole - int(shares[place]))
            shares[place] += more
            left -= more
