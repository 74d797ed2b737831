"""The densest subset by search over all subsets, with no flow and no duality.

The gain q·(edges - credit) - p·size of a subset is a sum of terms with few vertices each. So its
maximum follows by eliminating one vertex at a time from tables over its remaining neighbours. Many
problems that differ only in their credits are solved at once, one to a lane of the last axis.
"""

import heapq
from functools import lru_cache
from itertools import pairwise

import numpy as np

from oig_solvers.arrays import Array, holding, magnitude
from oig_solvers.limits import require, require_memory
from oig_solvers.problem import Problem

MAX_WIDTH = 28  # vertices in one table
MAX_VERTICES = 4096
_CACHE = 1 << 22  # table cells of all lanes together that stay in cache


def densest(problem: Problem, credits: Array, start: Array | None = None) -> tuple[Array, Array]:
    """For each column of `credits`: a densest subset, and its edges less its credit.

    The search sets out from the subsets `start`, or else from the whole.
    """
    scopes, position, cells = plan(problem)
    subsets = np.ones(credits.shape, bool) if start is None else start.copy()
    credits = credits.astype(np.promote_types(credits.dtype, np.int16))
    totals = enclosed(problem, subsets) - (credits * subsets).sum(axis=0)
    width = max(1, min(max(128, _CACHE // cells), 16 * _CACHE // cells))
    require_memory(8 * cells * width, "the exhaustive search")
    order = np.argsort(position)
    for first in range(0, len(totals), width):
        lanes = np.arange(first, min(first + width, len(totals)))
        while len(lanes):
            # Newton's step: a subset with positive gain is denser than the one in hand.
            q = subsets[:, lanes].sum(axis=0)
            unary = (-q * credits[:, lanes] - totals[lanes])[order]
            better = _eliminate(scopes, problem.list_size, unary, q, None) > 0
            lanes = lanes[better]
            if len(lanes):
                found = np.zeros((problem.vertices, len(lanes)), bool)
                _eliminate(scopes, problem.list_size, unary[:, better], q[better], found)
                subsets[:, lanes] = found = found[position]
                totals[lanes] = enclosed(problem, found) - (credits[:, lanes] * found).sum(axis=0)
    return subsets, totals


def enclosed(problem: Problem, subsets: Array) -> Array:
    """Σ max(|e ∩ U| - list size, 0) for each subset U. The first axis runs over the vertices."""
    total = np.zeros(subsets.shape[1:], np.int64)
    for size in np.unique(problem.sizes).tolist():
        places = problem.bounds[:-1][problem.sizes == size, None] + np.arange(size)
        inside = subsets[problem.members[places]].sum(axis=1, dtype=holding(size))
        total += np.maximum(inside - problem.list_size, 0).sum(axis=0, dtype=holding(places.size))
    return total


@lru_cache(maxsize=4)
def plan(problem: Problem) -> tuple[list[tuple[int, ...]], Array, int]:
    """The edges as positions in an elimination order, each vertex's position, the cells needed."""
    require(problem.vertices, MAX_VERTICES, "vertices in an exhaustive search")
    members = problem.members.tolist()
    edges = [members[a:b] for a, b in pairwise(problem.bounds.tolist())]
    near: list[set[int]] = [set() for _ in range(problem.vertices)]
    for edge in edges:
        for v in edge:
            near[v] |= set(edge) - {v}
    cells, order = min(_simulate(near, None), _simulate(near, _by_distance(near)))
    require(cells, 16 << MAX_WIDTH, "table cells in an exhaustive search")
    position = np.argsort(order)
    return [tuple(sorted(position[edge].tolist())) for edge in edges], position, cells


def _by_distance(near: list[set[int]]) -> list[int]:
    """Layer by layer from the first vertex. On a cube that is by weight, then lexicographically."""
    rank: dict[int, None] = {}
    for root in range(len(near)):
        layer = {root} - rank.keys()
        while layer:
            rank |= dict.fromkeys(sorted(layer))
            layer = {u for v in layer for u in near[v]} - rank.keys()
    return list(rank)


def _simulate(graph: list[set[int]], order: list[int] | None) -> tuple[int, list[int]]:
    """The cells that an order needs. With none given, a vertex of least degree goes next."""
    near = {v: set(others) for v, others in enumerate(graph)}
    lightest = sorted((len(others), v) for v, others in near.items())
    cells, done = 0, list[int]()
    while near:
        degree, v = (-1, order[len(done)]) if order else heapq.heappop(lightest)
        if not order and (v not in near or degree != len(near[v])):
            continue
        others = near.pop(v)
        cells += 2 << len(others)
        if len(others) >= MAX_WIDTH:
            return 32 << max(len(others), MAX_WIDTH), done
        done.append(v)
        for u in others:
            near[u] = (near[u] | others) - {u, v}
            heapq.heappush(lightest, (len(near[u]), u))
    return cells, done


def _eliminate(
    edges: list[tuple[int, ...]], list_size: int, unary: Array, q: Array, found: Array | None
) -> Array:
    """The largest gain in each lane. If `found` is given, it receives subsets that attain it."""
    most = magnitude(np.abs(unary).sum(axis=0)) + int(q.max()) * sum(len(e) - 1 for e in edges)
    kind, lanes = holding(most), len(q)
    buckets: list[list[tuple[tuple[int, ...], Array]]] = [
        [((v,), np.multiply.outer([0, 1], row).astype(kind))] for v, row in enumerate(unary)
    ]
    tables = {}
    for size in {len(edge) for edge in edges}:
        inside = np.bitwise_count(np.arange(1 << size)).astype(int).reshape((2,) * size)
        tables[size] = np.multiply.outer(np.maximum(inside - list_size, 0), q).astype(kind)
    for edge in edges:
        buckets[edge[0]].append((edge, tables[len(edge)]))

    gain, choices = np.zeros(lanes, kind), []
    for bucket in buckets:
        scope = sorted({v for members, _ in bucket for v in members})
        bucket.sort(key=lambda term: term[1].size)  # so that only the last sums are large
        shaped = (
            table.reshape([2 if v in members else 1 for v in scope] + [lanes])
            for members, table in bucket
        )
        total = sum(shaped, next(shaped))
        bucket.clear()
        if found is not None:
            choices.append((scope, total[1] > total[0]))
        best = np.maximum(total[0], total[1])
        if len(scope) == 1:
            gain += best
        else:
            buckets[scope[1]].append((tuple(scope[1:]), best))
    if found is not None:
        for (v, *later), take in reversed(choices):
            found[v] = take[(*found[later].astype(np.intp), np.arange(lanes))]
    return gain
