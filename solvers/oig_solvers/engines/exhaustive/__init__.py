"""The densest subset by search over all subsets, with no flow and no duality.

The gain q·(edges - credit) - p·size of a subset is a sum of terms with few vertices each. So its
maximum follows by eliminating one vertex at a time from tables over its remaining neighbours. Many
problems that differ only in their credits are solved at once, one to a lane of the last axis.
"""

from typing import NamedTuple

import numpy as np

from oig_solvers.engines.exhaustive.elimination import maximise
from oig_solvers.engines.exhaustive.plan import plan
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Flags, Integers, holding, magnitude


class Densest(NamedTuple):
    subsets: Flags  # (vertices, lanes)
    totals: Integers  # (lanes,): each subset's edges less its credit


def densest(problem: Hypergraph, credits: Integers, start: Flags | None = None) -> Densest:
    """A densest subset for each column of `credits`.

    The search sets out from the subsets `start`, or else from the whole.
    """
    steps = plan(problem)
    subsets = np.ones(credits.shape, bool) if start is None else start.copy()
    totals = np.zeros(credits.shape[1], np.int64)
    lanes = np.arange(credits.shape[1])  # those that may still improve
    while len(lanes):
        # Newton's step: a subset with positive gain is denser than the one in hand, p / q.
        found = subsets.take(lanes, axis=1)
        credit = credits.take(lanes, axis=1)
        p = enclosed(problem, found) - (credit * found).sum(axis=0, dtype=np.int32)
        q = found.sum(axis=0, dtype=np.int32)
        totals[lanes] = p
        improved = maximise(steps, _gains(problem, credit, p, q), found)
        lanes = lanes[improved]
        subsets[:, lanes] = found[:, improved]
    return Densest(subsets, totals)


def enclosed(problem: Hypergraph, subsets: Flags) -> Integers:
    """Σ max(|e ∩ U| - list size, 0) for each subset U. The first axis runs over the vertices."""
    total = np.zeros(subsets.shape[1:], np.int64)
    for size in np.unique(problem.sizes).tolist():
        firsts = problem.option_starts[:-1][problem.sizes == size]
        places = firsts[:, None] + np.arange(size)
        inside = subsets[problem.members[places]].sum(axis=1, dtype=holding(size))
        total += np.maximum(inside - problem.list_size, 0).sum(axis=0, dtype=holding(places.size))
    return total


def _gains(problem: Hypergraph, credit: Integers, p: Integers, q: Integers) -> Integers:
    """What each vertex gains, and in the last row an edge, in a type that holds every sum."""
    gains = np.vstack([-q * credit - p.astype(np.int32), q])
    from_vertices = magnitude(np.abs(gains).sum(axis=0))
    from_edges = int(q.max()) * (len(problem.members) - problem.edges)
    return gains.astype(holding(from_vertices + from_edges))
