"""The largest densities of many small parts of one graph, by a min cut on each part alone.

At a density p/q, each edge hands q shares to its members, and a vertex needs q·(degree - credit)
- p of them. If every need can be met, no set is denser. If not, the vertices that no spare share
can reach are denser, and hold a densest set. So the part shrinks until its density stands.
"""

from typing import NamedTuple

import numpy as np

from oig.measures.problems import Problems
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Flags, Indices, Integers, offsets
from oig_solvers.support.jit import inline, kernel

_CELLS_A_CALL = 1 << 18  # classes times vertices, so that an interrupt never waits long
_UNREACHED = 1 << 30


class _Graph(NamedTuple):
    """Vertex v lies in `edges[starts[v] : starts[v + 1]]`."""

    starts: Indices
    edges: Indices
    first_places: Indices  # [edge]: where its room begins in the arrays over places


class _Part(NamedTuple):
    """The vertices that are still in question. An edge's places are those of its members here."""

    vertices: Indices  # in any order
    queue: Indices
    degree: Indices  # [vertex]
    places: Indices  # like `_Graph.edges`: each vertex's places, as many as its degree
    level: Indices  # [vertex]: the steps from a spare share
    spare: Integers  # [vertex]: its shares less its need
    filled: Indices  # [edge]: its members here; 0 between uses
    owner: Indices  # [place]
    following: Indices  # [place]: the edge's next place, in a ring
    shares: Integers  # [place]


def largest_densities(problems: Problems) -> tuple[Integers, Integers]:
    """For each class, a numerator and a denominator."""
    graph, credits, present = problems
    if present is None:
        present = np.ones(credits.shape, bool)
    by_vertex = np.argsort(graph.members, kind="stable")
    arrays = (offsets(graph.degrees), graph.edge_of[by_vertex], graph.option_starts)
    incidence = _Graph(*(each.astype(np.uint32) for each in arrays))
    part = _empty_part(graph.vertices, graph.edges, len(graph.members))
    classes = credits.shape[1]
    densities = np.empty((classes, 2), np.int64)
    at_once = max(1, _CELLS_A_CALL // graph.vertices)
    for first in range(0, classes, at_once):
        deadline.current().check()
        chosen = slice(first, first + at_once)
        own_vertices = np.ascontiguousarray(present[:, chosen].T)
        own_credits = np.ascontiguousarray(credits[:, chosen].T, np.int32)
        _solve_each(incidence, part, own_vertices, own_credits, densities[chosen])
    return densities[:, 0], densities[:, 1]


def _empty_part(vertices: int, edges: int, places: int) -> _Part:
    return _Part(
        vertices=np.empty(vertices, np.uint32),
        queue=np.empty(vertices + 1, np.uint32),
        degree=np.empty(vertices, np.uint32),
        places=np.empty(places, np.uint32),
        level=np.empty(vertices, np.uint32),
        spare=np.empty(vertices, np.int64),
        filled=np.zeros(edges, np.uint32),
        owner=np.empty(places, np.uint32),
        following=np.empty(places, np.uint32),
        shares=np.empty(places, np.int64),
    )


@kernel
def _solve_each(
    graph: _Graph, part: _Part, present: Flags, credits: Integers, densities: Integers
) -> None:
    """`present` and `credits` are [class, vertex]. Fills `densities`."""
    for i in range(len(present)):
        size = 0
        for v in range(present.shape[1]):
            part.vertices[size] = v
            size += int(present[i, v])
        top, bottom = _solve(graph, part, size, credits[i])
        densities[i, 0] = top
        densities[i, 1] = bottom


@inline
def _solve(graph: _Graph, part: _Part, size: int, credits: Integers) -> tuple[int, int]:
    top = -1
    bottom = 0  # below every density
    while size > 0:
        total = _count(graph, part, size, credits)
        if total * bottom > top * size:
            top = total
            bottom = size
        kept = _keep_needy(part, size, credits, top, bottom)
        if kept == size:
            _deal(graph, part, size, bottom)
            kept = _keep_starved(graph, part, size)
        size = kept
    return top, bottom


@inline
def _count(graph: _Graph, part: _Part, size: int, credits: Integers) -> int:
    """Set the degrees, and return the numerator of the part's density."""
    total = 0
    for v in part.vertices[:size]:
        total -= int(credits[v])
        for e in graph.edges[graph.starts[v] : graph.starts[v + 1]]:
            total += int(part.filled[e] > 0)
            part.filled[e] += 1
    for v in part.vertices[:size]:
        degree = 0
        for e in graph.edges[graph.starts[v] : graph.starts[v + 1]]:
            degree += int(part.filled[e] > 1)
        part.degree[v] = degree
    for v in part.vertices[:size]:
        for e in graph.edges[graph.starts[v] : graph.starts[v + 1]]:
            part.filled[e] = 0
    return total


@inline
def _keep_needy(part: _Part, size: int, credits: Integers, top: int, bottom: int) -> int:
    """A vertex that needs no share is in no densest set above this density."""
    kept = 0
    for v in part.vertices[:size]:
        need = bottom * (int(part.degree[v]) - int(credits[v])) - top
        part.spare[v] = -need
        part.vertices[kept] = v
        kept += int(need > 0)
    return kept


@inline
def _deal(graph: _Graph, part: _Part, size: int, shares: int) -> None:
    """Give the members their places, and each edge's shares to them."""
    for v in part.vertices[:size]:
        for e in graph.edges[graph.starts[v] : graph.starts[v + 1]]:
            part.owner[graph.first_places[e] + part.filled[e]] = v
            part.filled[e] += 1
        part.degree[v] = 0
    for v in part.vertices[:size]:
        for e in graph.edges[graph.starts[v] : graph.starts[v + 1]]:
            if part.filled[e] > 1:
                _deal_edge(graph, part, e, shares)
            part.filled[e] = 0


@inline
def _deal_edge(graph: _Graph, part: _Part, e: int, shares: int) -> None:
    first = graph.first_places[e]
    members = part.filled[e]
    each = shares // int(members)
    odd = shares - each * int(members)
    for place in range(first, first + members):
        v = part.owner[place]
        part.shares[place] = each
        part.spare[v] += each
        part.following[place] = place + 1
        part.places[graph.starts[v] + part.degree[v]] = place
        part.degree[v] += 1
    part.following[first + members - 1] = first
    part.shares[first] += odd
    part.spare[part.owner[first]] += odd


@inline
def _keep_starved(graph: _Graph, part: _Part, size: int) -> int:
    """Meet all the needs that can be met. If some remain, keep what no spare share reaches."""
    has_moved = True
    while has_moved:
        has_moved = False
        reached = _set_levels(graph, part, size)
        for position in range(reached - 1, -1, -1):
            v = part.queue[position]
            if part.spare[v] < 0:
                _draw(graph, part, v)
                has_moved = True
    kept = 0
    lacking = 0
    for v in part.vertices[:size]:
        if part.level[v] == _UNREACHED:
            part.vertices[kept] = v
            kept += 1
            lacking -= part.spare[v]
    return kept if lacking > 0 else 0


@inline
def _set_levels(graph: _Graph, part: _Part, size: int) -> int:
    """Queue the vertices that a spare share can reach, nearest first, and count them."""
    reached = 0
    for v in part.vertices[:size]:
        has_spare = part.spare[v] > 0
        part.level[v] = 0 if has_spare else _UNREACHED
        part.queue[reached] = v
        reached += int(has_spare)
    position = 0
    while position < reached < size:
        v = part.queue[position]
        position += 1
        first = graph.starts[v]
        for place in part.places[first : first + part.degree[v]]:
            if part.shares[place] == 0:
                continue
            other = part.following[place]
            while other != place:
                taker = part.owner[other]
                if part.level[taker] == _UNREACHED:
                    part.level[taker] = part.level[v] + 1
                    part.queue[reached] = taker
                    reached += 1
                other = part.following[other]
    return reached


@inline
def _draw(graph: _Graph, part: _Part, v: int) -> None:
    """Take what v lacks from its neighbours on the level before, who may then lack it."""
    first = graph.starts[v]
    for place in part.places[first : first + part.degree[v]]:
        other = part.following[place]
        while other != place:
            giver = part.owner[other]
            if part.level[giver] < part.level[v]:
                taken = min(part.shares[other], -part.spare[v])
                part.shares[other] -= taken
                part.shares[place] += taken
                part.spare[giver] -= taken
                part.spare[v] += taken
            other = part.following[other]
        if part.spare[v] == 0:
            return
