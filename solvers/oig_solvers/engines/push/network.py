"""A hypergraph as a network of pairs, laid out for a flow, and the way back for its shares.

A larger edge becomes a *hub*: a node with a pair to each member. The member's share of the pair is
its share of the edge. The hub so pays for all of those, and may pay as much as the edge picks.
"""

from typing import NamedTuple

import numpy as np

from oig_solvers.model.evidence import Oriented
from oig_solvers.model.hypergraph import Hypergraph, weight_of
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.arrays import Flags, Indices, Integers, holding
from oig_solvers.support.jit import kernel
from oig_solvers.support.limits import require


class Network(NamedTuple):
    """Pairs of nodes. The two shares of a pair add up to its weight times a denominator."""

    ends: Indices  # (places,)
    weights: Integers | None  # (pairs,)
    shares: Integers  # (places,)
    counts: Integers  # (nodes,): the pairs at each
    worst_load: Integers  # (nodes,): its load if it has no share of any pair
    is_vertex: Flags  # (nodes,): a vertex's load is held to a bound, and a hub's to 0


def network_of(start: Oriented, largest_denominator: int) -> Network:
    """Its first nodes are the vertices. Its shares have a type that holds any that a flow wants."""
    problem = start.problem
    most = max(largest_denominator, start.denominator) * problem.heaviest
    shares = start.shares.astype(np.promote_types(holding(most), np.int32))
    return _of_pairs(problem, shares) if problem.has_pairs else _of_hubs(start, shares)


def by_place(problem: Hypergraph, shares: Integers) -> Integers:
    """The network's shares as the problem's. Those of a hub with room add up to too little."""
    return shares if problem.has_pairs else shares[::2].copy()


def top_up(problem: Hypergraph, shares: Integers, denominator: int) -> None:
    """Hand out the picks that an edge has left, which changes `shares` and raises no load."""
    if not problem.has_pairs:
        _top_up(problem.option_starts, problem.edge_weights, problem.list_size, denominator, shares)


def _of_pairs(graph: Hypergraph, shares: Integers) -> Network:
    is_vertex = np.ones(graph.vertices, bool)
    return Network(
        graph.members, graph.edge_weights, shares, _counts(graph), graph.worst_loads, is_vertex
    )


def _of_hubs(start: Oriented, shares: Integers) -> Network:
    problem = start.problem
    require(2 * len(shares), MAX_INDEX, "ends of the pairs in the push engine")
    hubs = (problem.vertices + problem.edge_of).astype(np.uint32)
    unpicked = np.maximum(problem.sizes - problem.list_size, 0)
    hubs_shares = start.denominator - shares
    weights = None
    if problem.edge_weights is not None:
        weights = problem.payments
        hubs_shares = start.denominator * weights.astype(shares.dtype) - shares
        unpicked = unpicked * problem.edge_weights
    return Network(
        ends=np.column_stack([problem.members, hubs]).ravel(),
        weights=weights,
        shares=np.column_stack([shares, hubs_shares]).ravel(),
        counts=np.concatenate([_counts(problem), problem.sizes]),
        worst_load=np.concatenate([problem.worst_loads, unpicked]),
        is_vertex=np.arange(problem.vertices + problem.edges) < problem.vertices,
    )


def _counts(problem: Hypergraph) -> Integers:
    """The edges at each vertex."""
    if problem.weights is None:
        return problem.degrees
    return np.bincount(problem.members, minlength=problem.vertices)


@kernel
def _top_up(
    starts: Integers, weights: Integers | None, list_size: int, denominator: int, shares: Integers
) -> None:
    for e in range(len(starts) - 1):
        whole = denominator * weight_of(weights, e)
        left = whole * min(list_size, int(starts[e + 1] - starts[e]))
        for place in range(starts[e], starts[e + 1]):
            left -= int(shares[place])
        for place in range(starts[e], starts[e + 1]):
            more = min(left, whole - int(shares[place]))
            shares[place] += more
            left -= more
