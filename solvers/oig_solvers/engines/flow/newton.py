"""Newton's iteration on the density, for flows that start afresh at each bound.

Try the density of the best subset known as the bound on all loads. Either a flow achieves it, and
the subset is densest, or the flow's cut is a denser subset. Then repeat inside that cut: outside
it, the failed flow already keeps the loads low enough.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig_solvers.model.evidence import Evidence, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.incidence import edge_count, span
from oig_solvers.support.arrays import INT64, Flags, Indices, Integers, holding
from oig_solvers.support.errors import InputError
from oig_solvers.support.jit import kernel


class Attempt(NamedTuple):
    """What a flow makes of a bound on the loads.

    If it fails, `cut` is a subset that is denser than the bound. No vertex outside it is over the
    bound, and no load can move from it to the outside.
    """

    orientation: Oriented
    cut: Flags | None


Flow = Callable[[Hypergraph, Fraction], Attempt]
"""From a hypergraph and a bound."""


def in_units(
    solve: Callable[[Hypergraph], Evidence[Oriented]], graph: Hypergraph, fractional: bool
) -> Evidence[Oriented]:
    """Solve by flows, which count in the graph's units as if those were 1."""
    if graph.weights is not None and not fractional:
        raise InputError("with weights, a flow gives only the fractional optimum")
    found = solve(graph if graph.unit == 1 else replace(graph, unit=Fraction(1)))
    return replace(found, orientation=replace(found.orientation, problem=graph))


def newton(graph: Hypergraph, fractional: bool, flow: Flow) -> Evidence[Oriented]:
    """Solve by flows, starting from the whole."""
    subset = np.ones(graph.vertices, bool)
    bound = graph.lower_bound(subset)
    if not fractional:
        bound = Fraction(math.ceil(bound))
    outer, cut = flow(graph, bound)
    if cut is None:
        return Evidence(outer, subset)

    core, origin = graph.restrict(cut)
    found = newton(core, fractional, flow)
    inner = found.orientation

    # The two parts need one denominator q. Rounding the outer shares adds under 1/q an edge to a
    # load, so any q from `fine` on keeps those loads in the gap under the new bound.
    gap = core.lower_bound(found.witness) - bound
    fine = int(graph.degrees.max(initial=1)) / gap
    exact = math.lcm(inner.denominator, outer.denominator)
    q = min(exact, inner.denominator * math.ceil(fine / inner.denominator))
    return lift(rescale(outer, q), cut, origin, Evidence(rescale(inner, q), found.witness))


def lift(
    outer: Oriented, inside: Flags, origin: Indices, found: Evidence[Oriented]
) -> Evidence[Oriented]:
    """Evidence for the restriction to `inside`, written into `outer`, which is changed."""
    outer.shares[origin] = found.orientation.shares
    subset = np.zeros(len(inside), bool)
    subset[inside] = found.witness
    return Evidence(outer, subset)


def rescale(orientation: Oriented, q: int) -> Oriented:
    """Nearly the same orientation over the denominator q: no share falls by 1/q or more."""
    graph = orientation.problem
    old = orientation.denominator
    shares = np.empty(len(graph.members), np.promote_types(holding(q * graph.heaviest), np.int16))
    if q % old == 0:
        np.multiply(orientation.shares, q // old, out=shares, dtype=shares.dtype, casting="unsafe")
    elif old * q * graph.heaviest * graph.list_size <= INT64:
        _round(graph.starts, orientation.shares, old, shares, q)
    else:
        _round(graph.starts, orientation.shares.astype(object), old, shares, q)
    return Orientation(graph, shares, q)


@kernel
def _round(starts: Integers | None, shares: Integers, old: int, rounded: Integers, q: int) -> None:
    """Fill `rounded` with `shares` times q / old.

    It rounds the running totals within each edge, so that each edge's sum is kept.
    """
    for e in range(edge_count(shares, starts)):
        first, last = span(starts, e)
        total = 0
        before = 0
        for place in range(first, last):
            total += int(shares[place])
            after = (total * q + old // 2) // old
            rounded[place] = after - before
            before = after
