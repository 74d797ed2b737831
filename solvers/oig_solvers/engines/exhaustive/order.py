"""An order in which to eliminate the vertices, so that the tables stay small.

Eliminating a vertex takes a table over it and its remaining neighbours, and joins all of those.
"""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from oig_solvers.support.limits import require

MAX_TABLE_WIDTH = 28  # vertices in one table
MAX_TABLE_CELLS = 16 << MAX_TABLE_WIDTH  # in all tables together
MAX_SEARCHED_MEMBERS = 20  # of one edge, whose table is written out in Python

Neighbours = dict[int, set[int]]


class _Trial(NamedTuple):
    cells: int
    order: list[int]


def elimination_order(vertices: int, edges: list[tuple[int, ...]]) -> list[int]:
    """The cheaper of two: a vertex of least degree next, or layer by layer."""
    largest = max(map(len, edges), default=0)
    require(largest, MAX_SEARCHED_MEMBERS, "members of an edge in an exhaustive search")
    trials = []
    for rule in (_by_least_degree, _by_distance):
        graph = _neighbours(vertices, edges)
        trials.append(_try_out(graph, rule(graph)))
    best = min(trials)
    require(best.cells, MAX_TABLE_CELLS, "table cells in an exhaustive search")
    return best.order


def _neighbours(vertices: int, edges: list[tuple[int, ...]]) -> Neighbours:
    graph: Neighbours = {v: set() for v in range(vertices)}
    for edge in edges:
        for v in edge:
            graph[v] |= set(edge) - {v}
    return graph


def _try_out(graph: Neighbours, order: Iterable[int]) -> _Trial:
    """Eliminate the vertices from `graph`, and count the cells. It stops at too wide a table."""
    cells = 0
    done: list[int] = []
    for v in order:
        others = graph.pop(v)
        if len(others) >= MAX_TABLE_WIDTH:
            return _Trial(32 << len(others), done)  # an estimate, and past `MAX_TABLE_CELLS`
        cells += 2 << len(others)
        done.append(v)
        for u in others:
            graph[u] = (graph[u] | others) - {u, v}
    return _Trial(cells, done)


def _by_least_degree(graph: Neighbours) -> Iterator[int]:
    """A vertex of least degree each time. The caller eliminates it before asking for the next."""
    heap = sorted((len(others), v) for v, others in graph.items())
    while graph:
        degree, v = heapq.heappop(heap)
        if v in graph and degree == len(graph[v]):  # otherwise the entry is out of date
            affected = graph[v]
            yield v
            for u in affected:
                heapq.heappush(heap, (len(graph[u]), u))


def _by_distance(graph: Neighbours) -> list[int]:
    """Layer by layer from the first vertex. On a cube that is by weight, then lexicographically."""
    order: list[int] = []
    seen: set[int] = set()
    for root in graph:
        layer = {root} - seen
        while layer:
            order += sorted(layer)
            seen |= layer
            layer = {u for v in layer for u in graph[v]} - seen
    return order
