"""Ordinary graphs, from a reader or from Python, with or without weights."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.io.records import NOT_PAIRS, Amounts, GraphRecord, require_pairs
from oig_solvers.model.hypergraph import Hypergraph, Weights
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.arrays import Flags, Indices, Integers, magnitude, offsets, widen
from oig_solvers.support.errors import InputError
from oig_solvers.support.jit import kernel
from oig_solvers.support.limits import require
from oig_solvers.support.text import counted, extent, html_table

# An array's integers number its vertices from 0, unless that would leave most of them unused.
_IDS_PER_END = 4
_SPARE_IDS = 1024
_COUNTED_IDS_PER_END = 8  # up to here, counting the ids is quicker than sorting them


@dataclass(frozen=True, repr=False)
class PlainGraph:
    """A graph without loops, and what was dropped in reading it. `orient` takes it.

    Attributes
    ----------
    vertices, edges : int
        How many there are.
    loops : int
        How many were dropped.
    repeats : int
        How many edges of a file were merged into an earlier one.
    weighted : bool
        Whether the file had weights or other columns, read or not.
    uses_weights : bool
        Whether its edges have weights, as they do only if `weight` asked for them.
    notes : tuple of str
        For a file, its format and all that reading used, ignored, merged or dropped.
    is_empty : bool
        Whether it was given no vertex. The engines need one, so it then has a lone stand-in.
    problem : Hypergraph
        The graph as the engines take it, with the names of its vertices.

    Examples
    --------
    >>> import oig
    >>> from pathlib import Path
    >>> _ = Path("path.edges").write_text("a b\\nb c\\nb a\\n")
    >>> graph = oig.read_graph("path.edges")
    >>> graph, graph.repeats
    (<PlainGraph: 3 vertices, 2 edges>, 1)
    """

    problem: Hypergraph
    loops: int = 0
    repeats: int = 0
    weighted: bool = False
    notes: tuple[str, ...] = ()
    is_empty: bool = False

    @property
    def vertices(self) -> int:
        """How many there are."""
        return self.problem.vertices

    @property
    def edges(self) -> int:
        """How many there are."""
        return self.problem.edges

    @property
    def hypergraph(self) -> Hypergraph:
        """The same as `problem`, under the name that a one-inclusion graph has for it."""
        return self.problem

    @property
    def uses_weights(self) -> bool:
        """Whether its edges have weights."""
        return self.problem.weights is not None

    @staticmethod
    def of(graph: object, weight: object = None) -> PlainGraph:
        """A graph from Python. Parallel edges stay, loops go, and directions are ignored.

        Parameters
        ----------
        graph : networkx graph, SciPy sparse matrix, (m, 2) array of integers, or list of pairs
            The ends are the names of the vertices.
        weight : str, int or bool, optional
            As `orient` takes it. The graph may then also be a DataFrame, or rows of three.

        Returns
        -------
        PlainGraph

        Raises
        ------
        InputError
            If it is none of these, or a weight is no finite number from 0.

        Examples
        --------
        >>> from oig.graphs.plain import PlainGraph
        >>> PlainGraph.of([[0, 1], [0, 1], [1, 1]])
        <PlainGraph: 2 vertices, 2 edges>
        """
        if isinstance(graph, HypothesisClass):  # numpy would take rows on two points for edges
            raise InputError(f"{NOT_PAIRS}; oig.realizable_graph makes a graph of a class")
        is_bare = weight is None or weight is False
        if is_bare and not hasattr(graph, "adj") and not hasattr(graph, "tocoo"):
            pairs = _as_integer_pairs(graph)
            if pairs is not None:
                return _from_ends(pairs, names=None)
        from oig.io.objects import record_of  # late, since `oig solve` needs no reader

        return graph_from(record_of(graph, weight))

    def __repr__(self) -> str:
        kind = ", weighted" if self.uses_weights else ""
        return f"<PlainGraph: {extent(self.vertices, self.edges)}{kind}>"

    def _repr_html_(self) -> str:
        sizes = ("vertices", "edges", "repeats", "loops")
        return html_table([{key: getattr(self, key) for key in sizes}], "Graph")


def graph_from(record: GraphRecord) -> PlainGraph:
    """The graph that a reader found, less its loops and its edges of weight 0."""
    if record.sizes is not None:
        graph = _from_runs(record.ends, record.sizes, record.names or ())
    elif record.names is None and not record.is_array:
        graph = _from_ids(record.ends)
    else:
        graph = _from_ends(record.ends, record.names)
    graph = replace(graph, weighted=record.weighted, notes=tuple(record.notes))
    if record.weights is None:
        return graph

    is_proper = record.ends[:, 0] != record.ends[:, 1] if record.sizes is None else record.sizes > 1
    weights = record.weights.at(is_proper)
    is_positive = weights.values > 0
    zeros = int((~is_positive).sum())
    notes = [f"{counted(zeros, 'edge')} of weight 0 dropped"] if zeros else []
    problem = only_edges(graph.problem, is_positive, weights)
    return replace(graph, problem=problem, notes=(*graph.notes, *notes))


def only_edges(graph: Hypergraph, is_kept: Flags, weights: Amounts | None = None) -> Hypergraph:
    """Some of the edges, perhaps with `weights`, which has one for each of the old edges."""
    members = graph.members[np.repeat(is_kept, graph.sizes)]
    sizes = graph.sizes[is_kept]
    starts = offsets(sizes) if (sizes > 2).any() else None
    if weights is None:
        return replace(graph, members=members, starts=starts)
    values = weights.values[is_kept]
    step = int(np.gcd.reduce(values, initial=0))  # the larger the unit, the smaller all numbers
    if step > 1:
        values = values // step
    kept = Weights(widen(values, magnitude(values)))
    unit = weights.unit * step if step else Fraction(1)
    return replace(graph, members=members, starts=starts, weights=kept, unit=unit)


def _as_integer_pairs(pairs: object) -> Integers | None:
    """None unless numpy takes them for numbers."""
    try:
        ends = np.asarray(pairs)
    except ValueError, OverflowError:
        return None
    if ends.size == 0 and ends.ndim > 0:
        return np.zeros((0, 2), np.int64)
    has_tuples_for_names = ends.ndim > 2 and not isinstance(pairs, np.ndarray)
    if ends.dtype.kind in "OU" or has_tuples_for_names:
        return None
    require_pairs(ends)
    return ends


def _from_ends(pairs: Integers, names: Sequence[Hashable] | None) -> PlainGraph:
    """With `names`, the pairs index into it. Otherwise the integers are the names."""
    ends = pairs.ravel()
    require(len(ends), MAX_INDEX, "ends of edges")
    members = np.empty(len(ends), np.uint32)
    low, high, loops = _narrow(ends.astype(np.int64, copy=False), members)
    if names is None and (low < 0 or high > _IDS_PER_END * len(ends) + _SPARE_IDS):
        return _from_ids(ends)
    if loops:
        is_proper = members[0::2] != members[1::2]
        members = members.reshape(-1, 2)[is_proper].ravel()
    vertices = len(names) if names else int(high) + 1
    problem = Hypergraph(vertices, members, names=names or None)
    return PlainGraph(problem, int(loops), is_empty=not names and not len(ends))


def _from_runs(members: Integers, sizes: Integers, names: Sequence[Hashable]) -> PlainGraph:
    """Hyperedges, one after another. One with a single member is a loop."""
    require(len(members), MAX_INDEX, "members of edges")
    is_proper = sizes > 1
    kept = members[np.repeat(is_proper, sizes)].astype(np.uint32)
    starts = offsets(sizes[is_proper]) if (sizes > 2).any() else None
    return PlainGraph(Hypergraph(len(names), kept, starts, names=names), int((~is_proper).sum()))


def _from_ids(ends: Integers) -> PlainGraph:
    """The vertices are just the integers that occur, in order."""
    if ends.size and ends.min() >= 0 and ends.max() < _COUNTED_IDS_PER_END * ends.size:
        occurs = np.bincount(ends.ravel().astype(np.int64, copy=False)) > 0
        ids = np.flatnonzero(occurs)
        vertex_of_id = np.cumsum(occurs) - 1
        vertices = vertex_of_id[ends]
    else:
        ids, vertices = np.unique(ends, return_inverse=True)
    return _from_ends(vertices, ids.tolist())


@kernel
def _narrow(ends: Integers, members: Indices) -> tuple[int, int, int]:
    """Copy `ends`, int64 and two for each edge, into the 32 bits of `members`.

    Returns the least and the greatest of 0 and the ends, and the number of loops.
    """
    low = 0
    high = 0
    loops = 0
    for edge in range(len(ends) // 2):
        u = int(ends[2 * edge])
        v = int(ends[2 * edge + 1])
        members[2 * edge] = u & MAX_INDEX
        members[2 * edge + 1] = v & MAX_INDEX
        low = min(low, u, v)
        high = max(high, u, v)
        if u == v:
            loops += 1
    return low, high, loops
