"""Newton's iteration on the density, shared by every engine that is built on a flow.

Try the density of the best subset known as the bound on all loads. Either a flow achieves it, and
the subset is densest, or the flow's cut is a denser subset. Then repeat inside that cut: outside
it, the failed flow already keeps the loads low enough.
"""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from oig_solvers.model.bounds import density
from oig_solvers.model.problem import Problem, edge_count, span
from oig_solvers.model.solution import Evidence, Orientation
from oig_solvers.support.arrays import INT64, Array, holding
from oig_solvers.support.jit import kernel

Flow = Callable[[Problem, Fraction, Orientation | None], tuple[Orientation, Array | None]]
"""From a problem, a bound and perhaps a warm start: an orientation, and the cut if it fails.

No vertex outside the cut is over the bound, and no load can move from the cut to the outside.
"""


def newton(
    problem: Problem,
    fractional: bool,
    flow: Flow,
    guess: Array | None = None,
    start: Orientation | None = None,
) -> Evidence:
    """Solve a 0-1 problem by flows, from the subset `guess` or else from the whole."""
    subset = np.ones(problem.vertices, bool) if guess is None else guess
    weights = subset if problem.orbits is None else subset * problem.orbits
    bound = density(problem, weights)
    if not fractional:
        bound = Fraction(math.ceil(bound))
    outer, cut = flow(problem, bound, start)
    if cut is None:
        return Evidence(outer, weights)
    core, origin = problem.restrict(cut)
    warm = Orientation(core, outer.shares[origin], outer.denominator)
    found = newton(core, fractional, flow, start=warm)
    inner = found.orientation.explicit()
    # Rounding the outer shares adds under 1/q an edge to a load, so a fine q keeps it in the gap.
    fine = int(problem.degrees.max(initial=1)) / (density(core, found.weights) - bound)
    q = min(
        math.lcm(inner.denominator, outer.denominator),
        inner.denominator * math.ceil(fine / inner.denominator),
    )
    return lift(rescale(outer, q), cut, origin, Evidence(rescale(inner, q), found.weights))


def lift(outer: Orientation, inside: Array, origin: Array, found: Evidence) -> Evidence:
    """Evidence for a restricted problem, written into an orientation of the whole."""
    outer.shares[origin] = found.orientation.explicit().shares
    weights = np.zeros(len(inside), found.weights.dtype)
    weights[inside] = found.weights
    return Evidence(outer, weights)


def rescale(orientation: Orientation, q: int) -> Orientation:
    """Nearly the same orientation over the denominator q: no share falls by 1/q or more."""
    problem, old = orientation.problem, orientation.denominator
    shares = np.empty(len(problem.members), np.promote_types(holding(q), np.int32))
    if q % old == 0:
        np.multiply(orientation.shares, q // old, out=shares, dtype=shares.dtype)
    elif old * q * problem.list_size <= INT64:
        _round(problem.starts, orientation.shares, old, shares, q)
    else:
        _round(problem.starts, orientation.shares.astype(object), old, shares, q)
    return Orientation(problem, shares, q)


@kernel
def _round(starts: Array | None, shares: Array, old: int, rounded: Array, q: int) -> None:
    """Round the running totals within each edge, so that each edge's sum is kept."""
    for e in range(edge_count(shares, starts)):
        first, last = span(starts, e)
        total = before = 0
        for k in range(first, last):
            total += int(shares[k])
            after = (total * q + old // 2) // old
            rounded[k], before = after - before, after
