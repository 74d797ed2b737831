"""Finding parallel edges, which reading merges and writing therefore refuses."""

import numpy as np

from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Flags, Indices, Integers


def find_repeats(graph: Hypergraph) -> Flags:
    """For each edge, whether an earlier one has the same members."""
    if graph.starts is None:
        return _repeated_pairs(graph.members.reshape(-1, 2))
    return np.not_equal(find_firsts(graph), np.arange(graph.edges))


def find_firsts(graph: Hypergraph) -> Integers:
    """For each edge, the first one with the same members."""
    first_of = np.empty(graph.edges, np.int64)
    for size in np.flatnonzero(np.bincount(graph.sizes)):
        edges = np.flatnonzero(graph.sizes == size)
        members = graph.members[graph.option_starts[edges, None] + np.arange(size)]
        members.sort(axis=1)
        keys = members.view(np.uint64 if size == 2 else f"V{members[0].nbytes}").ravel()
        _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
        first_of[edges] = edges[firsts][inverse]
    return first_of


def _repeated_pairs(pairs: Indices) -> Flags:
    lesser = np.minimum(pairs[:, 0], pairs[:, 1]).astype(np.int64)
    greater = np.maximum(pairs[:, 0], pairs[:, 1])
    keys = (lesser << 32) | greater
    ordered = np.sort(keys)  # far quicker than finding the first of each, which few edges need
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    is_repeat = np.isin(lesser, repeated >> 32)
    suspects = np.flatnonzero(is_repeat)
    _, firsts = np.unique(keys[suspects], return_index=True)
    is_repeat[suspects[firsts]] = False
    return is_repeat
