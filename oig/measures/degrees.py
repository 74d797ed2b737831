"""The edges and the degrees of the realizable graph."""

import numpy as np

from oig.measures.batch import Batch
from oig.measures.columns import Column, integers
from oig.measures.declaration import Role, built_in
from oig.measures.problems import present_vertices
from oig_solvers.support.arrays import Flags

_ABSENT = np.int32(1 << 30)  # the degree of a row that a class lacks, which is never the least


@built_in(Role.NUMBER, invariant=True)
def edges(batch: Batch) -> Column[int]:
    """The number of edges with two or more members."""
    edge_starts = batch.universe.graph.option_starts[:-1]
    has_edge = np.logical_or.reduceat(_live_ends(batch), edge_starts)
    return integers(has_edge.sum(axis=0))


@built_in(Role.NUMBER, invariant=True)
def min_degree(batch: Batch) -> Column[int]:
    """The fewest such edges at any row."""
    degrees = np.where(present_vertices(batch), 0, _ABSENT)
    for vertex, is_live in zip(batch.universe.graph.members, _live_ends(batch), strict=True):
        degrees[vertex] += is_live
    return integers(degrees.min(axis=0))


def _live_ends(batch: Batch) -> Flags:
    """[member of an edge, class]: whether the class has both it and another member."""
    graph = batch.universe.graph
    has_end = present_vertices(batch)[graph.members]
    edge_sizes = np.add.reduceat(has_end, graph.option_starts[:-1], axis=0, dtype=np.int16)
    return has_end & (edge_sizes > 1)[graph.edge_of]
