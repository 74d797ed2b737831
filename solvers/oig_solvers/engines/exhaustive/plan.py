"""An order in which to eliminate the vertices, written out as steps that each join two tables."""

import heapq
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Array
from oig_solvers.support.limits import require

MAX_WIDTH = 28  # vertices in one table
MAX_VERTICES = 4096


class Plan(NamedTuple):
    """All tables lie end to end. One has a cell for each subset of its scope.

    A step adds two tables. If it also eliminates a vertex, it keeps the better of out and in.
    """

    leaves: Array  # the first cells: a factor, and the vertex whose gain it scales, or -1 for q
    steps: Array  # where the two tables and the result start, its width, the vertex or -1
    scopes: Array  # [step, b]: the vertex of the result's bit b, and its stride in the two tables
    cells: int


class _Table(NamedTuple):
    start: int
    scope: tuple[int, ...]


@lru_cache(maxsize=4)
def plan(problem: Hypergraph) -> Plan:
    require(problem.vertices, MAX_VERTICES, "vertices in an exhaustive search")
    members = problem.members.tolist()
    edges = [tuple(members[a:b]) for a, b in pairwise(problem.option_starts.tolist())]
    order = _order(problem.vertices, edges)
    position = np.argsort(order).tolist()

    leaves = [(bit, v) for v in range(problem.vertices) for bit in (0, 1)]
    buckets = [[_Table(2 * v, (v,))] for v in order] + [[]]
    starts = {}
    for size in {*map(len, edges)}:
        starts[size] = len(leaves)
        leaves += [(max(i.bit_count() - problem.list_size, 0), -1) for i in range(1 << size)]
    for edge in edges:
        buckets[min(position[v] for v in edge)].append(_Table(starts[len(edge)], edge))

    steps, scopes, cells = [], [], len(leaves)
    for i, (v, bucket) in enumerate(zip(order, buckets, strict=False)):
        bucket += [_Table(0, ())] * (len(bucket) == 1)  # a zero
        while bucket:
            bucket.sort(key=lambda table: -len(table.scope))
            a = bucket.pop()
            bucket.remove(b := min(bucket, key=lambda table: len({*table.scope, *a.scope})))
            gone = -1 if bucket else v
            scope = tuple(sorted({*a.scope, *b.scope} - {gone}, key=lambda u: -position[u]))
            steps.append((a.start, b.start, cells, len(scope), gone))
            scopes.append([(u, _stride(a, u), _stride(b, u)) for u in (*scope, gone)])
            later = buckets[position[scope[-1]] if scope else i + 1]
            (bucket or later).append(_Table(cells, scope))
            cells += 1 << len(scope)
    padded = [scope + [(0, 0, 0)] * (MAX_WIDTH + 1 - len(scope)) for scope in scopes]
    return Plan(np.array(leaves), np.array(steps), np.array(padded, np.int32), cells)


def _stride(table: _Table, v: int) -> int:
    return 1 << table.scope.index(v) if v in table.scope else 0


def _order(vertices: int, edges: list[tuple[int, ...]]) -> list[int]:
    """The cheaper of two: a vertex of least degree next, or layer by layer."""
    require(max(map(len, edges), default=0), 20, "members of an edge in an exhaustive search")
    near: list[set[int]] = [set() for _ in range(vertices)]
    for edge in edges:
        for v in edge:
            near[v] |= set(edge) - {v}
    cells, order = min(_simulate(near, None), _simulate(near, _by_distance(near)))
    require(cells, 16 << MAX_WIDTH, "table cells in an exhaustive search")
    return order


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
