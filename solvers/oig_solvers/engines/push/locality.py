"""A copy of a hypergraph in which neighbours are close in memory.

On a large graph with scattered numbers, sweeps and flows mostly wait for the cache. So each vertex
joins its least neighbour, and those clusters are contracted and clustered in turn. That takes only
passes over the edges, whose reads overlap where those of a search would not.

In the kernels, `members` and `starts` are as `model.incidence` describes them.
"""

from dataclasses import replace

import numpy as np

from oig_solvers.model.hypergraph import Hypergraph, Weights
from oig_solvers.model.incidence import edge_count, span
from oig_solvers.support.arrays import Flags, Indices, Integers, offsets
from oig_solvers.support.jit import kernel

_NEAR = 1 << 14  # vertices whose numbers differ by less are in the cache together
_SAMPLE = 1000  # edges that are looked at to tell whether a graph is scattered
_CLUSTER = 512  # vertices in a cluster, on average, past which nothing more is gained
_BLOCKS = 1 << 10  # of vertices, by which the edges are sorted; so many runs fill at once


def is_scattered(problem: Hypergraph) -> bool:
    """Whether the first two members of most edges are far apart."""
    edges = np.arange(0, problem.edges, problem.edges // _SAMPLE + 1)
    firsts = 2 * edges if problem.starts is None else problem.starts[edges]
    seconds = np.minimum(firsts + 1, len(problem.members) - 1)
    distances = abs(problem.members[firsts].astype(np.int64) - problem.members[seconds])
    return 2 * int(np.count_nonzero(distances > _NEAR)) > len(edges)


class Local:
    """The copy, as `graph`, and the ways there and back."""

    def __init__(self, problem: Hypergraph) -> None:
        self._problem = problem
        vertices = problem.vertices
        self._numbers = _by_clusters(
            vertices, problem.members, problem.starts, vertices // _CLUSTER
        )

        leaders = (
            problem.members[::2] if problem.starts is None else problem.members[problem.starts[:-1]]
        )
        blocks = self._numbers.take(leaders)
        blocks >>= (vertices // _BLOCKS).bit_length()
        self._edge_numbers = _ranks(blocks, _BLOCKS)
        starts = None
        if problem.starts is not None:
            starts = offsets(_moved(problem.sizes, self._edge_numbers))
        members = np.empty_like(problem.members)
        _copy_edges(
            problem.members, problem.starts, self._numbers, self._edge_numbers, starts, members
        )

        self.graph = replace(
            problem,
            members=members,
            starts=starts,
            credits=self.there(problem.credits) if problem.has_credits else np.zeros((), np.int64),
            weights=problem.weights and Weights(_moved(problem.weights.edges, self._edge_numbers)),
            names=None,
        )

    def there[A: (Integers, Flags)](self, by_vertex: A) -> A:
        return _moved(by_vertex, self._numbers)

    def back[A: (Integers, Flags)](self, by_vertex: A) -> A:
        return by_vertex.take(self._numbers)

    def shares_back(self, shares: Integers) -> Integers:
        original = np.empty_like(shares)
        _fetch_shares(self.graph.starts, shares, self._edge_numbers, self._problem.starts, original)
        return original


def _by_clusters(vertices: int, members: Indices, starts: Integers | None, enough: int) -> Indices:
    """New numbers, cluster by cluster. The clusters are ordered alike, unless few `enough`."""
    cluster = np.arange(vertices, dtype=np.uint32)
    clusters = _cluster(members, starts, cluster)
    if enough < clusters < vertices:
        between = np.empty(2 * len(members) + 2, np.uint32)
        places = _contract(members, starts, cluster, between)
        cluster = _by_clusters(clusters, between[:places], None, enough).take(cluster)
    return _ranks(cluster, clusters)


def _ranks(keys: Indices, span: int) -> Indices:
    """Where each key stands once they are sorted, with ties in order. All are below `span`."""
    ranks = np.empty(len(keys), np.uint32)
    _count_off(keys, np.zeros(span + 1, np.uint32), ranks)
    return ranks


def _moved[A: (Integers, Flags)](values: A, numbers: Indices) -> A:
    moved = np.empty(len(values), values.dtype)
    moved.put(numbers, values)
    return moved


@kernel
def _cluster(members: Indices, starts: Integers | None, cluster: Indices) -> int:
    """Join each vertex to its least neighbour, if that is less than itself. Returns the clusters.

    cluster : (vertices,), from each vertex's own number to that of its cluster
    """
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        least = members[first]
        for place in range(first + 1, last):
            least = min(least, members[place])
        for place in range(first, last):
            cluster[members[place]] = min(cluster[members[place]], least)

    clusters = 0
    for v in range(len(cluster)):
        is_least = cluster[v] == v
        cluster[v] = clusters if is_least else cluster[cluster[v]]
        clusters += int(is_least)
    return clusters


@kernel
def _contract(members: Indices, starts: Integers | None, cluster: Indices, between: Indices) -> int:
    """Fill `between` with pairs of clusters that an edge joins, and return their places.

    To avoid branches it writes every pair, and then steps on only past those that stay.
    """
    places = 0
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        own = cluster[members[first]]
        for place in range(first + 1, last):
            other = cluster[members[place]]
            between[places] = own
            between[places + 1] = other
            places += 2 * int(own != other)
    return places


@kernel
def _count_off(keys: Indices, free: Indices, ranks: Indices) -> None:
    """Fill `ranks` by a counting sort. `free` is scratch: a zero for each key, and one more."""
    for key in keys:
        free[key + 1] += 1
    for key in range(1, len(free)):
        free[key] += free[key - 1]
    for i in range(len(keys)):
        ranks[i] = free[keys[i]]
        free[keys[i]] += 1


@kernel
def _copy_edges(
    members: Indices,
    starts: Integers | None,
    numbers: Indices,
    edge_numbers: Indices,
    new_starts: Integers | None,
    new_members: Indices,
) -> None:
    """Fill `new_members`, with the edges and their members under their new numbers."""
    for e in range(len(edge_numbers)):
        first, last = span(starts, e)
        new_first, _ = span(new_starts, int(edge_numbers[e]))
        for rank in range(last - first):
            new_members[new_first + rank] = numbers[members[first + rank]]


@kernel
def _fetch_shares(
    new_starts: Integers | None,
    new_shares: Integers,
    edge_numbers: Indices,
    starts: Integers | None,
    shares: Integers,
) -> None:
    """Fill `shares` from where `_copy_edges` put their edges."""
    for e in range(len(edge_numbers)):
        first, last = span(starts, e)
        new_first, _ = span(new_starts, int(edge_numbers[e]))
        for rank in range(last - first):
            shares[first + rank] = new_shares[new_first + rank]
