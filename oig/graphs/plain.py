"""Ordinary graphs, from networkx or from an array of edges."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InputError
from oig_solvers.support.jit import kernel
from oig_solvers.support.limits import require
from oig_solvers.support.text import extent, html_table


@dataclass(frozen=True, repr=False)
class PlainGraph:
    """A graph without loops, and how many loops and repeats were dropped in reading it."""

    problem: Hypergraph
    loops: int = 0
    repeats: int = 0
    weighted: bool = False  # whether the file had weights, which are ignored

    @property
    def vertices(self) -> int:
        return self.problem.vertices

    @property
    def edges(self) -> int:
        return self.problem.edges

    @property
    def hypergraph(self) -> Hypergraph:
        return self.problem

    @staticmethod
    def of(graph: Any) -> "PlainGraph":
        """From networkx or from pairs of integers. Parallel edges stay; directions are ignored."""
        if not hasattr(graph, "adj"):
            return PlainGraph.from_edges(graph)
        if graph.graph.get("plain") is False:
            raise InputError("networkx has no credits or hyperedges; give the one-inclusion graph")
        names = list(graph)
        index = {name: v for v, name in enumerate(names)}
        ends = np.fromiter(map(index.__getitem__, chain.from_iterable(graph.edges())), np.int64)
        return PlainGraph.from_edges(ends.reshape(-1, 2), names)

    @staticmethod
    def from_edges(pairs: Any, names: Sequence[Hashable] | None = None) -> "PlainGraph":
        """With `names`, the pairs index into it. Otherwise the integers are the names."""
        try:
            edges = np.asarray(pairs)
        except (ValueError, OverflowError):
            edges = np.zeros(1)
        if edges.size == 0 and edges.ndim:
            edges = np.zeros((0, 2), np.int64)
        PlainGraph.require_pairs(edges)
        require(edges.size, MAX_INDEX, "ends of edges")
        ends, members = edges.ravel(), np.empty(edges.size, np.uint32)
        low, high, loops = _copy(ends.astype(np.int64, copy=False), members)
        if names is None and (low < 0 or high > 4 * len(ends) + 1024):  # close the gaps
            return PlainGraph.from_ids(ends)
        if loops:
            members = members.reshape(-1, 2)[members[0::2] != members[1::2]].ravel()
        vertices = len(names) if names else int(high) + 1
        return PlainGraph(Hypergraph(vertices, members, names=names or None), int(loops))

    @staticmethod
    def from_ids(ends: Array) -> "PlainGraph":
        """The vertices are just the integers that occur."""
        if ends.size and ends.min() >= 0 and ends.max() < 8 * ends.size:  # no need to sort
            used = np.bincount(ends.ravel().astype(np.int64, copy=False)) > 0
            names, index = np.flatnonzero(used), (np.cumsum(used) - 1)[ends]
        else:
            names, index = np.unique(ends, return_inverse=True)
        return PlainGraph.from_edges(index.reshape(-1, 2), names.tolist())

    @staticmethod
    def require_pairs(edges: Array) -> None:
        if edges.ndim != 2 or edges.shape[1] != 2 or edges.dtype.kind not in "iu":
            raise InputError("expected a graph, or its edges as an (m, 2) array of integers")

    def __repr__(self) -> str:
        return f"<PlainGraph: {extent(self.vertices, self.edges)}>"

    def _repr_html_(self) -> str:
        sizes = ("vertices", "edges", "repeats", "loops")
        return html_table([{key: getattr(self, key) for key in sizes}], "Graph")


@kernel
def _copy(ends: Array, members: Array) -> tuple[int, int, int]:
    """Narrow the ends to 32 bits; find their least and greatest, and count loops."""
    low = high = loops = 0
    for e in range(len(ends) // 2):
        u, v = int(ends[2 * e]), int(ends[2 * e + 1])
        members[2 * e], members[2 * e + 1] = u & MAX_INDEX, v & MAX_INDEX
        low, high, loops = min(low, u, v), max(high, u, v), loops + int(u == v)
    return low, high, loops
