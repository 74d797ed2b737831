"""A hypergraph as a network, laid out for a flow, and the way back for its shares.

Small edges stay as they are. If they are large, or pick several heads, each becomes a *hub*: a node
with a pair to each member. The member's share of the pair is its share of the edge. The hub so pays
for all of those, and may pay as much as the edge picks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from oig_solvers.engines.push.adjacency import Adjacency, adjacency, cliques, places_of_cliques
from oig_solvers.model.evidence import Oriented
from oig_solvers.model.hypergraph import Hypergraph, weight_of
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.arrays import Indices, Integers, holding, magnitude, widen
from oig_solvers.support.jit import kernel
from oig_solvers.support.limits import require, require_memory

# Arcs for each place, up to which a pair for every two members is quicker than hubs. Edges of four
# members have 3, and those of five have 4.
_FEW_ARCS = 3.5

_BYTES_AN_ARC = 24  # for the network and its flow
_BYTES_A_NODE = 120


class Network(NamedTuple):
    """Edges between nodes. The shares of each add up to its weight times a denominator."""

    members: Indices  # (places,)
    starts: Integers | None  # as `model.incidence` describes them
    weights: Integers | None  # (edges,)
    shares: Integers  # (places,)
    graph: Adjacency  # of the pairs within the edges
    origin: Indices | None  # each of their places in its edge; None if the edges are pairs
    worst_load: Integers  # (nodes,): its load if it has no share of any edge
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
    largest_share = max(2 * problem.vertices, start.denominator) * problem.heaviest
    kind = np.promote_types(holding(largest_share), np.int32)
    network = _of_hubs(start, kind) if _needs_hubs(problem) else _of_edges(start, kind)
    return network._replace(worst_load=widen(network.worst_load, largest_sum(problem)))


def by_place(problem: Hypergraph, shares: Integers) -> Integers:
    """The network's shares as the problem's. Those of a hub with room add up to too little."""
    return shares[::2].copy() if _needs_hubs(problem) else shares


def top_up(problem: Hypergraph, shares: Integers, denominator: int) -> None:
    """Hand out the picks that an edge has left, which changes `shares` and raises no load."""
    if _needs_hubs(problem):
        _top_up(problem.option_starts, problem.edge_weights, problem.list_size, denominator, shares)


def _needs_hubs(problem: Hypergraph) -> bool:
    if problem.has_pairs:
        return False
    is_crowded = places_of_cliques(problem.sizes) > _FEW_ARCS * len(problem.members)
    return is_crowded or problem.list_size > 1


def _require_room(nodes: int, arcs: int) -> None:
    require(arcs, MAX_INDEX, "ends of the pairs in the push engine")
    require_memory(_BYTES_AN_ARC * arcs + _BYTES_A_NODE * nodes, "the push engine")


def _of_edges(start: Oriented, kind: DTypeLike) -> Network:
    problem = start.problem
    if problem.starts is None:
        _require_room(problem.vertices, len(problem.members))
        graph, origin = adjacency(problem.members, _counts(problem)), None
    else:
        _require_room(problem.vertices, places_of_cliques(problem.sizes))
        graph, origin = cliques(problem.members, problem.starts, problem.vertices)
    return Network(
        members=problem.members,
        starts=problem.starts,
        weights=problem.edge_weights,
        shares=start.shares.astype(kind),
        graph=graph,
        origin=origin,
        worst_load=problem.worst_loads,
        sizes=np.ones(problem.vertices, np.int8),
    )


def _of_hubs(start: Oriented, kind: DTypeLike) -> Network:
    problem = start.problem
    places = 2 * len(problem.members)
    _require_room(problem.vertices + problem.edges, places)
    ends = np.empty(places, np.uint32)
    shares = np.empty(places, kind)
    edges = problem.members, problem.option_starts, problem.edge_weights
    _spokes(*edges, start.shares, start.denominator, ends, shares, problem.vertices)
    unpicked = np.maximum(problem.sizes - problem.list_size, 0)
    if problem.edge_weights is not None:
        unpicked = unpicked * problem.edge_weights
    return Network(
        members=ends,
        starts=None,
        weights=None if problem.edge_weights is None else problem.payments,
        shares=shares,
        graph=adjacency(ends, np.concatenate([_counts(problem), problem.sizes])),
        origin=None,
        worst_load=np.concatenate([problem.worst_loads, unpicked]),
        sizes=np.repeat(np.array([1, 0], np.int8), [problem.vertices, problem.edges]),
    )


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
