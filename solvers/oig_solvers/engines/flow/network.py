"""The flow network of a hypergraph, for engines that hand it to a library.

Start from an even split of every edge. Flow from a vertex to an edge is load that it sheds, by
taking a larger share. The source feeds the vertices over the bound, and those under it feed the
sink. A pair is just two opposite arcs; a larger edge is a node, joined both ways to its members.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from oig_solvers.engines.flow.newton import Attempt, in_units, newton
from oig_solvers.model.evidence import Evidence, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Options
from oig_solvers.support.arrays import Flags, Integers, add_at, holding, magnitude, widen
from oig_solvers.support.limits import require_memory

_BYTES_A_PLACE = 200
_PHASE_BITS = 62  # of the total flow in one phase


class Arcs(NamedTuple):
    tails: Integers
    heads: Integers
    capacities: Integers


class Routed(NamedTuple):
    """A maximum flow."""

    flows: Integers  # on each arc
    source_side: Callable[[], Integers]  # the nodes of a minimum cut, found only if asked for


MaxFlow = Callable[[Arcs, int, int], Routed]
"""From arcs with capacities of 64 bits, the source and the sink."""


def solve_by(max_flow: MaxFlow, graph: Hypergraph, options: Options) -> Evidence[Oriented]:
    """Newton's iteration on a library's max flow."""
    by_newton = partial(newton, fractional=options.fractional, flow=partial(_attempt, max_flow))
    return in_units(by_newton, graph, options.fractional)


def _attempt(max_flow: MaxFlow, graph: Hypergraph, bound: Fraction) -> Attempt:
    """A `newton.Flow`. With the bound p/q, it counts loads in multiples of 1/q."""
    require_memory(_BYTES_A_PLACE * len(graph.members), "the flow network")
    p, q = bound.as_integer_ratio()
    one = np.ones(1, np.int64)
    edge_weight = one if graph.weights is None else graph.weights.edges
    vertex_weight = one if graph.vertex_weights is None else graph.vertex_weights
    budgets = graph.vertices * (q * magnitude(graph.credits) + abs(p))
    most = magnitude(vertex_weight) * (q * int(graph.degrees.sum()) + budgets)
    weight = widen(edge_weight, most)
    if graph.weights is not None:
        weight = weight[graph.edge_of]

    full = np.broadcast_to(weight * q, graph.members.shape)  # the share for probability 1
    shares = _even_split(graph, full)
    allowed = widen(vertex_weight, most) * (widen(graph.credits, most) * q + p)
    excess = add_at(graph.vertices, graph.members, full - shares) - allowed
    cut = _shed(max_flow, graph, shares, full, excess) if excess.max() > 0 else None

    if graph.vertex_weights is None:
        return Attempt(Orientation(graph, shares.astype(holding(q * graph.heaviest)), q), cut)

    # A quotient's shares are probabilities, and so far each is over its own edge's weight.
    common = math.lcm(*np.unique(edge_weight).tolist())
    shares = widen(shares, common * q) * (common // widen(weight, common))
    return Attempt(Orientation(graph, shares.astype(holding(common * q)), common * q), cut)


def _even_split(graph: Hypergraph, full: Integers) -> Integers:
    """Shares that spread each edge's picks evenly over its members."""
    edge = graph.edge_of
    rank = np.arange(len(edge)) - graph.option_starts[edge]
    size = graph.sizes[edge]
    return (full * np.minimum(size, graph.list_size) + rank) // size


def _shed(
    max_flow: MaxFlow, graph: Hypergraph, shares: Integers, full: Integers, excess: Integers
) -> Flags | None:
    """Move all the excess that can be moved, changing `shares`. If some is left, return the cut."""
    members = graph.members.astype(np.int32)
    places = len(members)
    if graph.has_pairs:
        source = graph.vertices
        groups = [Arcs(members, _partners(members), full - shares)]
    else:
        source = graph.vertices + graph.edges
        hubs = graph.vertices + graph.edge_of
        groups = [Arcs(members, hubs, full - shares), Arcs(hubs, members, shares)]
    sink = source + 1
    over = np.flatnonzero(excess > 0)
    under = np.flatnonzero(excess < 0)
    groups.append(Arcs(np.full(len(over), source), over, excess[over]))
    groups.append(Arcs(under, np.full(len(under), sink), -excess[under]))
    tails, heads, capacities = (np.concatenate(column) for column in zip(*groups, strict=True))

    used = np.flatnonzero(capacities)
    exactly = partial(in_phases, max_flow) if capacities.dtype.hasobject else max_flow
    routed = exactly(Arcs(tails[used], heads[used], capacities[used]), source, sink)
    flows = np.zeros_like(capacities)
    flows[used] = routed.flows
    taken = flows[:places]
    given = _partners(taken) if graph.has_pairs else flows[places : 2 * places]
    shares += taken - given

    if flows[tails == source].sum() == excess[over].sum():
        return None
    side = routed.source_side()
    cut = np.zeros(graph.vertices, bool)
    cut[side[side < graph.vertices]] = True
    return cut


def _partners(by_place: Integers) -> Integers:
    """In a graph, the value at the other end of each place's edge."""
    return by_place.reshape(-1, 2)[:, ::-1].ravel()


def in_phases(max_flow: MaxFlow, arcs: Arcs, source: int, sink: int) -> Routed:
    """A `MaxFlow` for integers of any size: each phase routes the leading bits of what is left."""
    tails, heads, capacities = arcs
    count = len(capacities)
    both_tails = np.concatenate([tails, heads])
    both_heads = np.concatenate([heads, tails])
    flows = np.zeros_like(capacities)
    left = capacities[tails == source].sum()  # bounds the flow still to come
    while True:
        shift = max(0, (2 * count * left).bit_length() - _PHASE_BITS)
        residual = np.minimum(np.concatenate([capacities - flows, flows]), left + 1)
        leading = (residual >> shift).astype(np.int64)
        phase = max_flow(Arcs(both_tails, both_heads, leading), source, sink)
        forwards = phase.flows[:count] - phase.flows[count:]
        flows += forwards.astype(object) << shift
        if shift == 0:
            return Routed(flows, phase.source_side)
        left = (2 * count) << shift  # what rounding can have hidden in the cut
