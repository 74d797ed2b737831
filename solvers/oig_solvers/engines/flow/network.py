"""The flow network of a 0-1 problem, for engines that hand it to a library."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from oig_solvers.model.problem import Problem
from oig_solvers.model.solution import Orientation
from oig_solvers.support.arrays import Array, add_at, holding, magnitude, widen
from oig_solvers.support.limits import require_memory

MaxFlow = Callable[[Array, Array, Array, int, int], tuple[Array, Callable[[], Array]]]
"""From tails, heads, capacities, source and sink: each arc's flow, and a call for the cut."""


def route(
    max_flow: MaxFlow, problem: Problem, bound: Fraction, start: Orientation | None
) -> tuple[Orientation, Array | None]:
    """Move load from the vertices over `bound` to those under it; see `newton.Flow`.

    A pair is two opposite arcs. A larger edge is a node, joined both ways to its members.
    """
    require_memory(200 * len(problem.members), "the flow network")
    p, q = bound.as_integer_ratio()
    vertices, members = problem.vertices, problem.members.astype(np.int32)
    orbits = np.ones(vertices, np.int64) if problem.orbits is None else problem.orbits
    budget = q * magnitude(problem.credit) + abs(p)
    most = magnitude(orbits) * (q * int(problem.degrees.sum()) + vertices * budget)
    orbits, credit = widen(orbits, most), widen(problem.credit, most)
    weight = (
        np.ones(1, orbits.dtype) if problem.copies is None else problem.copies * orbits[members]
    )
    full = np.broadcast_to(weight * q, members.shape)  # the share that stands for probability 1
    share = _even(problem, full)
    excess = add_at(vertices, members, full - share) - orbits * (credit * q + p)

    pairs = problem.is_graph
    other = members.reshape(-1, 2)[:, ::-1].ravel() if pairs else vertices + problem.edge_of
    arcs: list[tuple[Array, Array, Array]] = [(members, other, full - share)]
    if not pairs:
        arcs.append((other, members, share))
    source = vertices + (0 if pairs else problem.edges)
    over, under = np.flatnonzero(excess > 0), np.flatnonzero(excess < 0)
    arcs.append((np.full(len(over), source), over, excess[over]))
    arcs.append((under, np.full(len(under), source + 1), -excess[under]))
    tails, heads, capacities = (np.concatenate(column) for column in zip(*arcs, strict=True))

    cut = None
    if len(over):
        used = np.flatnonzero(capacities)
        flow = np.zeros_like(capacities)
        exact = partial(_in_phases, max_flow) if flow.dtype.hasobject else max_flow
        flow[used], reached = exact(tails[used], heads[used], capacities[used], source, source + 1)
        shed = flow[: len(members)]
        share += shed - (
            shed.reshape(-1, 2)[:, ::-1].ravel() if pairs else flow[len(members) : 2 * len(members)]
        )
        if flow[tails == source].sum() < excess[over].sum():
            side = reached()
            cut = np.zeros(vertices, bool)
            cut[side[side < vertices]] = True
    common = math.lcm(*np.unique(weight).tolist())
    share = widen(share, common * q) * (common // widen(weight, common))
    return Orientation(problem, share.astype(holding(common * q)), common * q), cut


def _in_phases(
    max_flow: MaxFlow, tails: Array, heads: Array, capacities: Array, source: int, sink: int
) -> tuple[Array, Callable[[], Array]]:
    """A `MaxFlow` for integers of any size: each phase routes the leading bits of what is left."""
    arcs, flow = len(capacities), np.zeros_like(capacities)
    both_ways = np.concatenate([tails, heads]), np.concatenate([heads, tails])
    left = capacities[tails == source].sum()  # bounds the flow still to come
    while True:
        shift = max(0, (2 * arcs * left).bit_length() - 62)
        residual = np.minimum(np.concatenate([capacities - flow, flow]), left + 1) >> shift
        step, reached = max_flow(*both_ways, residual.astype(np.int64), source, sink)
        flow += (step[:arcs] - step[arcs:]).astype(object) << shift
        if not shift:
            return flow, reached
        left = 2 * arcs << shift  # what rounding can have hidden in the cut


def _even(problem: Problem, full: Array) -> Array:
    """Shares that spread each edge evenly over its members."""
    edge = problem.edge_of
    rank = np.arange(len(edge)) - problem.bounds[edge]
    whole, size = full * problem.picks[edge], problem.sizes[edge]
    return np.asarray((whole + rank) // size)
