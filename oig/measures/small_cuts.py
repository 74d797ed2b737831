"""The largest densities of many small parts of one graph, by a min cut on each part alone.

At a density p/q, each edge hands q shares to its members, and a vertex needs q·(degree - credit)
- p of them. If every need can be met, no set is denser. If not, the vertices that no spare share
can reach are denser, and hold a densest set. So the part shrinks until its density stands.

The inner loops write first and count afterwards, since a mispredicted branch costs more.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oig.measures.problems import Problems
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Flags, Indices, Integers, number_columns, offsets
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
    ends: Indices  # [vertex]: where its places end
    places: Indices  # like `_Graph.edges`: each vertex's places in edges of two or more
    level: Indices  # [vertex]: the steps from a spare share
    spare: Integers  # [vertex]: its shares less its need
    filled: Indices  # [edge]: its members here
    turn: Indices  # [edge]: the member that is dealt next; 0 between deals
    owner: Indices  # [place]
    following: Indices  # [place]: the edge's next place, in a ring
    shares: Integers  # [place]


def largest_densities(problems: Problems) -> tuple[Integers, Integers]:
    """For each class, a numerator and a denominator. Where vertices vary, they have no credits."""
    graph, credits, present = problems
    by_vertex = np.argsort(graph.members, kind="stable")
    arrays = (offsets(graph.degrees), graph.edge_of[by_vertex], graph.option_starts)
    incidence = _Graph(*(each.astype(np.uint32) for each in arrays))
    part = _empty_part(graph.vertices, graph.edges, len(graph.members))
    if present is None:
        densities = _densities(incidence, part, np.ones(credits.T.shape, bool), credits.T)
        return densities[:, 0], densities[:, 1]
    # Related classes often have one core, which is then solved once.
    cores = present.T.copy()
    no_credits = np.zeros(graph.vertices, np.int32)
    for chosen in _slices(cores):
        _prune_each(incidence, part, cores[chosen], no_credits)
    firsts, core_of = number_columns(np.packbits(cores, axis=1).T)
    distinct = cores[firsts]
    densities = _densities(incidence, part, distinct, np.broadcast_to(no_credits, distinct.shape))
    return densities[core_of, 0], densities[core_of, 1]


def _densities(graph: _Graph, part: _Part, present: Flags, credits: Integers) -> Integers:
    densities = np.empty((len(present), 2), np.int64)
    for chosen in _slices(present):
        own_credits = np.array(credits[chosen], np.int32, order="C")
        _solve_each(graph, part, present[chosen], own_credits, densities[chosen])
    return densities


def _slices(present: Flags) -> Iterator[slice]:
    classes, vertices = present.shape
    at_once = max(1, _CELLS_A_CALL // vertices)
    for first in range(0, classes, at_once):
        deadline.current().check()
        yield slice(first, first + at_once)


def _empty_part(vertices: int, edges: int, places: int) -> _Part:
    return _Part(
        vertices=np.empty(vertices, np.uint32),
        queue=np.empty(vertices + 1, np.uint32),
        ends=np.empty(vertices, np.uint32),
        places=np.empty(places, np.uint32),
        level=np.empty(vertices, np.uint32),
        spare=np.empty(vertices, np.int64),
        filled=np.zeros(edges, np.uint32),
        turn=np.zeros(edges, np.uint32),
        owner=np.empty(places, np.uint32),
        following=np.empty(places, np.uint32),
        shares=np.empty(places, np.int64),
    )


@kernel
def _prune_each(graph: _Graph, part: _Part, present: Flags, credits: Integers) -> None:
    """Cut each class, a row of `present`, down to its core."""
    for i in range(len(present)):
        size, total = _load(graph, part, present[i], credits)
        kept, _ = _prune(graph, part, size, total, credits)
        for v in part.vertices[kept:size]:
            present[i, v] = False
        _drop(graph, part, 0, kept, credits)


@kernel
def _solve_each(
    graph: _Graph, part: _Part, present: Flags, credits: Integers, densities: Integers
) -> None:
    """`present` and `credits` are [class, vertex]. Fills `densities`."""
    for i in range(len(present)):
        own = credits[i]
        size, total = _load(graph, part, present[i], own)
        while size > 0:
            size, total = _prune(graph, part, size, total, own)
            densities[i, 0] = total
            densities[i, 1] = size
            _deal(graph, part, size)
            kept = _keep_starved(graph, part, size)
            total -= _drop(graph, part, kept, size, own)
            size = kept


@inline
def _load(graph: _Graph, part: _Part, present: Flags, credits: Integers) -> tuple[int, int]:
    """Make these vertices the part. Returns its size, and the numerator of its density."""
    size = 0
    for v in range(len(present)):
        part.vertices[size] = v
        size += int(present[v])
    total = 0
    for member in part.vertices[:size]:
        total += _join(graph, part, member) - int(credits[member])
    return size, total


@inline
def _prune(graph: _Graph, part: _Part, size: int, total: int, credits: Integers) -> tuple[int, int]:
    """Shrink to the *core*, where all vertices are needy or none is. The density never falls."""
    while True:
        kept = _keep_needy(graph, part, size, total, credits)
        if kept == 0 or kept == size:
            return size, total
        total -= _drop(graph, part, kept, size, credits)
        size = kept


@inline
def _drop(graph: _Graph, part: _Part, first: int, end: int, credits: Integers) -> int:
    """Take out the vertices at these positions, and return what the numerator loses."""
    loss = 0
    for v in part.vertices[first:end]:
        loss += _leave(graph, part, v) - int(credits[v])
    return loss


@inline
def _join(graph: _Graph, part: _Part, v: int) -> int:
    """Add v to its edges, and return the degree that it has then."""
    degree = 0
    for i in range(graph.starts[v], graph.starts[v + 1]):
        e = graph.edges[i]
        degree += int(part.filled[e] > 0)
        part.filled[e] += 1
    return degree


@inline
def _leave(graph: _Graph, part: _Part, v: int) -> int:
    """Take v out of its edges, and return the degree that it had."""
    degree = 0
    for i in range(graph.starts[v], graph.starts[v + 1]):
        e = graph.edges[i]
        part.filled[e] -= 1
        degree += int(part.filled[e] > 0)
    return degree


@inline
def _sift(part: _Part, position: int, kept: int, stays: bool) -> int:
    """One step in moving the vertices that stay to the front. Returns how many are there."""
    v = part.vertices[position]
    part.vertices[position] = part.vertices[kept]
    part.vertices[kept] = v
    return kept + int(stays)


@inline
def _keep_needy(graph: _Graph, part: _Part, size: int, total: int, credits: Integers) -> int:
    """A vertex that needs no share is in no densest set above this density."""
    kept = 0
    for position in range(size):
        v = part.vertices[position]
        degree = 0
        for i in range(graph.starts[v], graph.starts[v + 1]):
            degree += int(part.filled[graph.edges[i]] > 1)
        need = size * (degree - int(credits[v])) - total
        part.spare[v] = -need
        kept = _sift(part, position, kept, need > 0)
    return kept


@inline
def _deal(graph: _Graph, part: _Part, size: int) -> None:
    """Give the members their places, and each edge's shares to them evenly."""
    for v in part.vertices[:size]:
        end = graph.starts[v]
        held = 0
        for i in range(graph.starts[v], graph.starts[v + 1]):
            e = graph.edges[i]
            members = part.filled[e]
            turn = part.turn[e]
            part.turn[e] = 0 if turn + 1 == members else turn + 1
            place = graph.first_places[e] + turn
            part.following[place] = graph.first_places[e] + part.turn[e]
            part.owner[place] = v
            part.shares[place] = np.uint32(size + turn) // members
            is_shared = members > 1
            held += part.shares[place] if is_shared else 0
            part.places[end] = place
            end += np.uint32(is_shared)
        part.ends[v] = end
        part.spare[v] += held


@inline
def _keep_starved(graph: _Graph, part: _Part, size: int) -> int:
    """Meet all the needs that can be met. If some remain, keep what no spare share reaches."""
    while _lack(part, size) > 0:
        has_moved = False
        reached = _set_levels(graph, part, size)
        for position in range(reached - 1, -1, -1):
            v = part.queue[position]
            if part.spare[v] < 0:
                _draw(graph, part, v)
                has_moved = True
        if not has_moved:
            return _keep_unreached(part, size)
    return 0


@inline
def _lack(part: _Part, size: int) -> int:
    lack = 0
    for v in part.vertices[:size]:
        lack -= min(part.spare[v], 0)
    return lack


@inline
def _keep_unreached(part: _Part, size: int) -> int:
    kept = 0
    for position in range(size):
        kept = _sift(part, position, kept, part.level[part.vertices[position]] == _UNREACHED)
    return kept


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
        onward = part.level[v] + 1
        for i in range(graph.starts[v], part.ends[v]):
            place = part.places[i]
            offer = onward if part.shares[place] > 0 else _UNREACHED
            other = part.following[place]
            while other != place:
                taker = part.owner[other]
                level = part.level[taker]
                part.level[taker] = min(level, offer)
                part.queue[reached] = taker
                reached += int(offer < level)
                other = part.following[other]
    return reached


@inline
def _draw(graph: _Graph, part: _Part, v: int) -> None:
    """Take what v lacks from its neighbours on the level before, who may then lack it."""
    lack = -part.spare[v]
    level = part.level[v]
    for i in range(graph.starts[v], part.ends[v]):
        place = part.places[i]
        other = part.following[place]
        while other != place:
            giver = part.owner[other]
            wanted = lack if part.level[giver] < level else 0
            taken = min(part.shares[other], wanted)
            part.shares[other] -= taken
            part.shares[place] += taken
            part.spare[giver] -= taken
            lack -= taken
            other = part.following[other]
    part.spare[v] = -lack
