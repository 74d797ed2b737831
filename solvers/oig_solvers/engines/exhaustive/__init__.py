"""The densest subset by search over all subsets, with no flow and no duality.

The gain q·(edges - credit) - p·size of a subset is a sum of terms with few vertices each. So its
maximum follows by eliminating one vertex at a time from tables over its remaining neighbours. Many
problems that differ only in their credits are solved at once, one to a lane of the last axis.
"""

import numpy as np

from oig_solvers.engines.exhaustive.plan import plan
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Array, holding, magnitude
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require_memory

_LANES = 128  # enough to fill vector registers, and few enough to stay in cache


def densest(problem: Hypergraph, credits: Array, start: Array | None = None) -> tuple[Array, Array]:
    """For each column of `credits`: a densest subset, and its edges less its credit.

    The search sets out from the subsets `start`, or else from the whole.
    """
    leaves, steps, scopes, cells = plan(problem)
    subsets = np.ones(credits.shape, bool) if start is None else start.copy()
    lanes, totals = np.arange(credits.shape[1]), np.zeros(credits.shape[1], np.int64)
    while len(lanes):
        # Newton's step: a subset with positive gain is denser than the one in hand.
        found, credit = subsets.take(lanes, axis=1), credits.take(lanes, axis=1)
        p = totals[lanes] = enclosed(problem, found) - (credit * found).sum(axis=0, dtype=np.int32)
        q = found.sum(axis=0, dtype=np.int32)
        gains = np.vstack([-q * credit - p.astype(np.int32), q])
        shared = int(q.max()) * (len(problem.members) - problem.edges)
        kind = holding(magnitude(np.abs(gains).sum(axis=0)) + shared)
        width = min(len(lanes), _LANES, max(1, (1 << 26) // cells))
        require_memory(cells * width * kind.itemsize, "the exhaustive search")
        tables, better = np.zeros((cells, width), kind), np.zeros(len(lanes), bool)
        _eliminate(leaves, steps, scopes, gains.astype(kind), tables, found, better)
        lanes = lanes[better]
        subsets[:, lanes] = found[:, better]
    return subsets, totals


def enclosed(problem: Hypergraph, subsets: Array) -> Array:
    """Σ max(|e ∩ U| - list size, 0) for each subset U. The first axis runs over the vertices."""
    total = np.zeros(subsets.shape[1:], np.int64)
    for size in np.unique(problem.sizes).tolist():
        places = problem.option_starts[:-1][problem.sizes == size, None] + np.arange(size)
        inside = subsets[problem.members[places]].sum(axis=1, dtype=holding(size))
        total += np.maximum(inside - problem.list_size, 0).sum(axis=0, dtype=holding(places.size))
    return total


@kernel
def _eliminate(
    leaves: Array,
    steps: Array,
    scopes: Array,
    gains: Array,
    tables: Array,
    found: Array,
    better: Array,
) -> None:
    """Mark the lanes whose largest gain is positive, and write their maximisers into `found`."""
    for first in range(0, len(better), tables.shape[1]):
        lanes = min(tables.shape[1], len(better) - first)
        for cell in range(len(leaves)):
            factor, gain, leaf = leaves[cell, 0], gains[leaves[cell, 1], first:], tables[cell]
            for lane in range(lanes):
                leaf[lane] = factor * gain[lane]
        for s in range(len(steps)):
            _join(steps[s], scopes[s], tables)
        for lane in range(lanes):
            better[first + lane] = tables[-1, lane] > 0
            for s in range(len(steps) - 1 if better[first + lane] else -1, -1, -1):
                _decide(steps[s], scopes[s], tables[:, lane], found[:, first + lane])


@inline
def _join(step: Array, scope: Array, tables: Array) -> None:
    a, b, result, width = step[0], step[1], step[2], step[3]
    for i in range(1 << width):
        a_out, a_in = tables[a], tables[a + scope[width, 1]]
        b_out, b_in = tables[b], tables[b + scope[width, 2]]
        best, narrow = tables[result + i], tables.dtype.type
        for lane in range(len(best)):
            best[lane] = max(narrow(a_out[lane] + b_out[lane]), narrow(a_in[lane] + b_in[lane]))
        bit = 0  # count up by one in both tables
        while i >> bit & 1:
            a, b, bit = a - scope[bit, 1], b - scope[bit, 2], bit + 1
        a, b = a + scope[bit, 1], b + scope[bit, 2]


@inline
def _decide(step: Array, scope: Array, table: Array, found: Array) -> None:
    """Whether the step's vertex is in, given those that are eliminated later."""
    a, b, width, v = step[0], step[1], step[3], step[4]
    if v >= 0:
        for bit in range(width):
            if found[scope[bit, 0]]:
                a, b = a + scope[bit, 1], b + scope[bit, 2]
        found[v] = table[a + scope[width, 1]] + table[b + scope[width, 2]] > table[a] + table[b]
