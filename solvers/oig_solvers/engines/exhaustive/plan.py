"""The elimination of all vertices, written out as steps that each join two tables.

A table has a cell for each subset of its *scope*, whose vertices are the bits of the cell's number.
All tables lie end to end: first the leaves, for the vertices and edges, then each step's result.
"""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oig_solvers.engines.exhaustive.order import MAX_TABLE_WIDTH, elimination_order
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Integers
from oig_solvers.support.limits import require

MAX_SEARCHED_VERTICES = 4096

NO_VERTEX = -1
_EDGE_ROW = -1  # of the gains; each row before it is a vertex's

# The columns of a scope, which has a row for each bit of a step's result.
VERTEX = 0
LEFT_STRIDE = 1  # how many cells further on the left table has that vertex in; 0 if it lacks it
RIGHT_STRIDE = 2


class Leaves(NamedTuple):
    """The first cells. Each is a multiple of one row of the gains."""

    factor: Integers
    row: Integers


class Steps(NamedTuple):
    """A step adds two tables. If it also eliminates a vertex, it keeps the better of out and in."""

    left: Integers  # (steps,): the first cell of one table
    right: Integers  # and of the other
    result: Integers  # and of their sum
    width: Integers  # the vertices in the sum's scope
    eliminated: Integers  # a vertex, or `NO_VERTEX`
    scopes: Integers  # (steps, bits, 3); row `width` is for the eliminated vertex


class Plan(NamedTuple):
    leaves: Leaves
    steps: Steps
    cells: int


class _Table(NamedTuple):
    start: int
    scope: tuple[int, ...]

    def stride(self, v: int) -> int:
        return 1 << self.scope.index(v) if v in self.scope else 0


class _Join(NamedTuple):
    left: _Table
    right: _Table
    result: _Table
    eliminated: int


_ZERO = _Table(0, ())  # the first leaf is what vertex 0 gains when it is out


@lru_cache(maxsize=4)
def plan(problem: Hypergraph) -> Plan:
    """The steps for this graph, whatever its credits. The last cell is the maximum."""
    require(problem.vertices, MAX_SEARCHED_VERTICES, "vertices in an exhaustive search")
    members = problem.members.tolist()
    edges = [tuple(members[a:b]) for a, b in pairwise(problem.option_starts.tolist())]
    order = elimination_order(problem.vertices, edges)
    leaves, tables = _leaves(problem, edges)
    joins = _joins(tables, order, len(leaves.factor))
    return Plan(leaves, _as_arrays(joins), cells=joins[-1].result.start + 1)


def _leaves(problem: Hypergraph, edges: list[tuple[int, ...]]) -> tuple[Leaves, list[_Table]]:
    """A table for each vertex, and one for each edge. Edges of one size share their cells."""
    factors = [0, 1] * problem.vertices
    rows = [v for v in range(problem.vertices) for _ in range(2)]
    tables = [_Table(2 * v, (v,)) for v in range(problem.vertices)]
    starts: dict[int, int] = {}
    for edge in edges:
        size = len(edge)
        if size not in starts:
            starts[size] = len(factors)
            factors += [max(i.bit_count() - problem.list_size, 0) for i in range(1 << size)]
            rows += [_EDGE_ROW] * (1 << size)
        tables.append(_Table(starts[size], edge))
    return Leaves(np.array(factors), np.array(rows)), tables


def _joins(tables: list[_Table], order: list[int], cells: int) -> list[_Join]:
    """Bucket elimination: a table waits in the bucket of the first of its vertices to go."""
    turn_of = {v: turn for turn, v in enumerate(order)}
    buckets: list[list[_Table]] = [[] for _ in range(len(order) + 1)]  # the last for the maximum
    for table in tables:
        buckets[min(turn_of[v] for v in table.scope)].append(table)

    joins = []
    for turn, v in enumerate(order):
        bucket = buckets[turn]
        if len(bucket) == 1:
            bucket.append(_ZERO)  # a step takes two
        while bucket:
            left, right = _take_narrow_pair(bucket)
            eliminated = NO_VERTEX if bucket else v
            remaining = {*left.scope, *right.scope} - {eliminated}
            scope = tuple(sorted(remaining, key=lambda u: -turn_of[u]))
            result = _Table(cells, scope)
            cells += 1 << len(scope)
            joins.append(_Join(left, right, result, eliminated))
            if bucket:
                bucket.append(result)
            else:  # a constant just goes to the next bucket
                buckets[turn_of[scope[-1]] if scope else turn + 1].append(result)
    return joins


def _take_narrow_pair(bucket: list[_Table]) -> tuple[_Table, _Table]:
    """Remove the narrowest table, and the one that widens it least."""
    bucket.sort(key=lambda table: -len(table.scope))
    left = bucket.pop()
    right = min(bucket, key=lambda table: len({*table.scope, *left.scope}))
    bucket.remove(right)
    return left, right


def _as_arrays(joins: list[_Join]) -> Steps:
    scopes = np.zeros((len(joins), MAX_TABLE_WIDTH + 1, 3), np.int32)
    for scope, (left, right, result, eliminated) in zip(scopes, joins, strict=True):
        vertices = (*result.scope, eliminated)
        scope[: len(vertices)] = [(v, left.stride(v), right.stride(v)) for v in vertices]
    return Steps(
        left=np.array([join.left.start for join in joins]),
        right=np.array([join.right.start for join in joins]),
        result=np.array([join.result.start for join in joins]),
        width=np.array([len(join.result.scope) for join in joins]),
        eliminated=np.array([join.eliminated for join in joins]),
        scopes=scopes,
    )
