"""The two bounds, recomputed in integers: an orientation's largest load, a witness's density."""

import math
from fractions import Fraction

import numpy as np

from oig_solvers.model.problem import Problem, edge_count, span
from oig_solvers.model.solution import Orientation
from oig_solvers.support.arrays import Array, add_at, holding, magnitude, widen
from oig_solvers.support.errors import InvalidEvidence
from oig_solvers.support.jit import kernel


def loads(orientation: Orientation) -> Array:
    """Each vertex's load, in units and times the denominator. Rejects a false orientation."""
    problem, shares, q = orientation.problem, orientation.shares, orientation.denominator
    options = len(problem.members) if problem.loss is None else problem.edges * len(problem.loss)
    if shares.shape != (options,) or shares.dtype.kind not in "iuO" or q < 1:
        raise InvalidEvidence("an orientation needs one integer share for each option")
    credit = 0 if problem.credits is None else magnitude(problem.credits)
    most = q * (len(problem.members) + credit)
    if problem.is_plain:
        load = np.zeros(problem.vertices, np.promote_types(holding(most), np.int32))
        if problem.credits is not None:
            load -= widen(problem.credit, most) * q
        valid = _pay(problem.members, problem.starts, problem.list_size, shares, q, load)
    else:
        base, vertex, option, cost = problem.linear
        shares = widen(shares, q * (magnitude(base) + magnitude(cost) * len(cost) + options))
        totals = np.add.reduceat(shares, problem.option_bounds[:-1])
        valid = bool(((shares >= 0) & (shares <= q)).all())
        valid &= bool((totals == problem.picks.astype(shares.dtype) * q).all())
        load = base.astype(shares.dtype) * q + add_at(len(base), vertex, cost * shares[option])
    if not valid:
        raise InvalidEvidence("an edge's shares are not a distribution over its options")
    return load


def upper_bound(orientation: Orientation) -> Fraction:
    """The largest load."""
    largest = int(loads(orientation).max())
    return Fraction(largest, orientation.denominator) * orientation.problem.unit


def density(problem: Problem, weights: Array) -> Fraction:
    """The least mean load under these weights, which no orientation's largest load is below.

    For a subset U it is (Σ max(|e ∩ U| - list size, 0) - credits in U) / |U|.
    """
    if weights.shape != (problem.vertices,) or weights.dtype.kind not in "biuO":
        raise InvalidEvidence("a witness needs one integer weight for each vertex")
    if weights.min() < 0 or not weights.any():
        raise InvalidEvidence("a witness's weights must be non-negative and not all zero")
    if problem.is_plain and weights.dtype == bool:
        size = int(np.count_nonzero(weights))
        if size == problem.vertices and problem.is_graph:
            total = problem.edges
        else:
            total = int(_enclosed(problem.members, problem.starts, problem.list_size, weights))
        if problem.credits is not None:
            total -= int(problem.credit[weights].sum())
        return Fraction(total, size) * problem.unit
    base, vertex, option, cost = problem.linear
    most = magnitude(base) * len(base) + magnitude(cost) * len(cost) + len(base)
    weights = widen(weights, magnitude(weights) * most)
    price = add_at(int(problem.option_bounds[-1]), option, cost * weights[vertex])
    total = price[problem.cheapest(price)].sum() + (base * weights).sum()
    return Fraction(int(total), int(weights.sum())) * problem.unit


def round_up(problem: Problem, bound: Fraction) -> Fraction:
    """The first value from `bound` on that the load of an integral orientation can take."""
    step = problem.unit
    if problem.loss is not None:
        step *= math.gcd(*problem.loss.ravel().tolist(), *np.unique(problem.credit).tolist()) or 1
    return math.ceil(bound / step) * step


@kernel
def _pay(
    members: Array, starts: Array | None, list_size: int, shares: Array, q: int, load: Array
) -> bool:
    """Add what the members pay to `load`, and say whether the shares are distributions."""
    valid = True
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        total = 0
        for k in range(first, last):
            share = int(shares[k])
            valid &= (share >= 0) & (share <= q)
            total += share
            load[members[k]] += q - share
        valid &= total == q * min(list_size, last - first)
    return valid


@kernel
def _enclosed(members: Array, starts: Array | None, list_size: int, inside: Array) -> int:
    total = 0
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        count = 0
        for k in range(first, last):
            count += int(inside[members[k]])
        total += max(count - list_size, 0)
    return total
