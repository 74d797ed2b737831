"""The one-inclusion graph of a class on a sample."""

from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Sample, SampleLike, Task, read_sample
from oig.graphs.credits import MAX_COPIES
from oig.graphs.edges import find_edges
from oig.graphs.multisets import Quotient
from oig.labels import Label
from oig_solvers.model.cube import Cube
from oig_solvers.model.evidence import AnyOrientation, Evidence, Listed
from oig_solvers.model.grid import Grid
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.names import Names, Words, read_word
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.rows import Packed, distinct, sorted_rows
from oig_solvers.support.text import about, counted, extent, html_table

Labelling = tuple[Label, ...]

_NETWORKX_BYTES = 600  # for each label of each edge


class Realizable(NamedTuple):
    """The one-inclusion graph on a table's distinct rows, which are its vertices in their order."""

    hypergraph: Hypergraph
    problem: Listed  # under the task's loss
    columns: Integers  # along which each edge runs


def realizable(
    task: Task, table: Integers, rows: Packed, once: Flags, names: Names | None = None
) -> Realizable:
    """The graph on the distinct `rows` of `table`, with edges along the columns seen `once`."""
    members, starts, columns = find_edges(rows, once)
    are_pairs = len(members) == 2 * len(columns)
    graph = Hypergraph(
        vertices=len(rows.first),
        members=members,
        starts=None if are_pairs else starts.astype(np.int64),
        list_size=task.list_size,
        names=names,
    )
    if task.loss is None:
        return Realizable(graph, graph, columns)
    labels = table[rows.first[members], columns[graph.edge_of]]
    return Realizable(graph, task.loss.game(graph, labels), columns)


class OneInclusionGraph:
    """The graph that a transductive learner orients.

    Vertices are labellings of the slots, in lexicographic order. An edge is a maximal set of two
    or more that agree outside one slot. Copies of a point take consecutive slots. The realizable
    graph has the class's labellings. The agnostic one has all, each with the least loss of a
    hypothesis as its credit, and is built only when it is needed.

    `realizable_graph` and `agnostic_graph` make one, and `orient` solves it.

    Attributes
    ----------
    n : int
        The number of slots.
    vertices, edges : int
        Their numbers.
    sample : list of str
        The point in each slot.
    dropped : int
        The hypotheses that are no realizable vertex, being undefined somewhere on the sample.

    Examples
    --------
    >>> import oig
    >>> graph = oig.agnostic_graph(oig.load("thresholds:2"), "x1,x2:2")
    >>> graph.sample, graph.vertices, graph.edges
    (['x1', 'x2', 'x2'], 8, 12)
    """

    def __init__(self, task: Task, sample: Sample) -> None:
        hypotheses = task.hypotheses
        is_whole = list(sample) == list(range(len(hypotheses.points)))
        self.task = task
        self.copies = sample
        self.n = sum(sample.values())
        self.table = hypotheses.table if is_whole else hypotheses.table[:, list(sample)]
        self.dropped = 0
        self.relaxation: Evidence[AnyOrientation] | None = None  # `orient` keeps a game's here
        if task.agnostic:
            require(self.n, MAX_COPIES, "slots in an agnostic sample")
            self.vertices: int = task.k**self.n
            self.edges: int = self.n * self.vertices // task.k if task.k > 1 else 0
            return

        if hypotheses.is_partial:
            self.table = self.table[(self.table >= 0).all(axis=1)]
            self.dropped = len(hypotheses) - len(self.table)
            if not len(self.table):
                raise InputError("no hypothesis is defined on the whole sample")
        is_unchanged = self.table is hypotheses.table
        self._rows = hypotheses.packed if is_unchanged else distinct(self.table)
        once = np.array(list(sample.values())) == 1
        self._realizable = realizable(task, self.table, self._rows, once, _Labellings(self))
        self.vertices = self._realizable.hypergraph.vertices
        self.edges = self._realizable.hypergraph.edges

    @cached_property
    def problem(self) -> Listed | Cube:
        """What the engines solve, with every vertex listed."""
        if not self.task.agnostic:
            return self._realizable.problem
        if self.task.is_cube:
            return self.grid.cube
        if self.task.loss is None:
            return self.hypergraph
        hypergraph = self.hypergraph  # first, since it refuses a graph that is too large
        return self.task.loss.game(hypergraph, np.tile(np.arange(self.task.k), self.edges))

    @property
    def hypergraph(self) -> Hypergraph:
        """The edges with their members, and the credits in the task's units."""
        return self.grid.hypergraph if self.task.agnostic else self._realizable.hypergraph

    @cached_property
    def grid(self) -> Grid:
        """The agnostic graph with nothing listed."""
        task = self.task
        rows = self.table if self.table is task.hypotheses.table else sorted_rows(self.table)
        copies = list(self.copies.values())
        return Grid(rows, copies, task.costs, task.list_size, task.hypotheses.labels)

    @cached_property
    def quotient(self) -> Quotient:
        """The agnostic graph on labelled multisets."""
        return Quotient(self.task, self.copies)

    @cached_property
    def quotient_problem(self) -> Listed:
        """What the engines solve of the `quotient`."""
        return self.quotient.problem()

    @property
    def sample(self) -> list[str]:
        """The point in each slot."""
        points = self.task.hypotheses.points
        return [points[x] for x, copies in self.copies.items() for _ in range(copies)]

    @property
    def has_repeats(self) -> bool:
        """Whether a point takes several slots."""
        return self.n > len(self.copies)

    @property
    def slots(self) -> Integers:
        """The slot along which each edge runs."""
        if self.task.agnostic:
            return np.repeat(np.arange(self.n), self.edges // self.n)
        return self._slots_up_to[self._realizable.columns] - 1

    @property
    def _slots_up_to(self) -> Integers:
        """For each point of the sample, the slots that it and those before it take."""
        return np.cumsum(list(self.copies.values()))

    def codes(self, vertices: Integers, slots: Integers) -> Integers:
        """The label, as an index, of each of these vertices in each of these slots."""
        if self.task.agnostic:
            k = self.task.k
            return np.asarray(vertices // k ** (self.n - 1 - slots) % k)
        columns = np.searchsorted(self._slots_up_to, slots, side="right")
        return np.asarray(self.table[self._rows.first[vertices], columns])

    def labelling(self, vertex: int) -> Labelling:
        """A vertex's label in each slot."""
        if self.task.agnostic:
            return self.grid.names[vertex]
        codes = self.codes(np.array(vertex), np.arange(self.n))
        return tuple(self.task.hypotheses.named(codes))

    def vertex(self, labelling: object) -> int:
        """The vertex that has these labels. Raises `InputError` if there is none."""
        if self.task.agnostic:
            return self.grid.names.number(labelling)
        codes = np.array(read_word(labelling, self.task.hypotheses.labels, self.n))
        by_point = codes[self._slots_up_to - 1]
        found = np.flatnonzero((self.table[self._rows.first] == by_point).all(axis=1))
        if not len(found) or (np.repeat(by_point, list(self.copies.values())) != codes).any():
            raise InputError("no hypothesis has this labelling")
        return int(found[0])

    def to_networkx(self) -> Any:
        """The graph for networkx. A hyperedge becomes a clique.

        Returns
        -------
        networkx.Graph
            Nodes are labellings, with their `credit`. Edges carry their `slot`, their `point` and
            an `edge` number, which all the pairs of a hyperedge share.

        Raises
        ------
        LimitError
            If it would not fit in memory.

        Examples
        --------
        >>> import oig
        >>> graph = oig.realizable_graph(oig.load("thresholds:2")).to_networkx()
        >>> graph.edges[(0, 0), (0, 1)]["point"]
        'x2'
        """
        import networkx as nx

        size = _NETWORKX_BYTES * self.edges * self.task.k + 8 * self.n * self.vertices
        require_memory(size, "networkx")
        hypergraph = self.hypergraph
        names = list(_Labellings(self))
        sample = self.sample
        graph = nx.Graph(plain=hypergraph.is_ordinary and self.task.loss is None)
        for name, credit in zip(names, hypergraph.credits.tolist(), strict=True):
            graph.add_node(name, credit=credit * self.task.unit)
        for e, slot in enumerate(self.slots.tolist()):
            pairs = combinations((names[v] for v in hypergraph.members_of(e)), 2)
            graph.add_edges_from(pairs, slot=slot, point=sample[slot], edge=e)
        return graph

    def __str__(self) -> str:
        text = f"{self.task}, n = {self.n:,}: {extent(self.vertices, self.edges)}"
        return f"{text}, {counted(self.dropped, 'partial row')} dropped" if self.dropped else text

    def __repr__(self) -> str:
        return f"<OneInclusionGraph: {self}>"

    def _repr_html_(self) -> str:
        record = {
            "class": self.task.hypotheses,
            "setting": self.task,
            "n": self.n,
            "vertices": about(self.vertices),
            "edges": about(self.edges),
        }
        return html_table([record], "One-inclusion graph")


class _Labellings(Words):
    """A graph's vertices by name."""

    def __init__(self, graph: OneInclusionGraph) -> None:
        self._graph = graph

    @property
    def size(self) -> int:
        return self._graph.vertices

    def word(self, number: int) -> Labelling:
        return self._graph.labelling(number)

    def number(self, word: object) -> int:
        return self._graph.vertex(word)


@door
def realizable_graph(
    hypotheses: HypothesisClass,
    sample: SampleLike = None,
    *,
    loss: LossLike = "zero-one",
    list_size: int = 1,
) -> OneInclusionGraph:
    """The one-inclusion graph on the class's own labellings of a sample.

    A repeated point has no edges, since its other copies give its label away. A hypothesis that is
    undefined somewhere on the sample is dropped.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    sample : list, mapping or str, optional
        Points, a mapping from points to their copies, or text such as `"x1,x2:3"`. By default,
        every point once.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`.
    list_size : int, default 1
        The labels in one prediction. Lists go with the 0-1 loss only.

    Returns
    -------
    OneInclusionGraph
        For `orient`.

    Raises
    ------
    InputError
        If a point is unknown, or no hypothesis is defined on the whole sample.
    LimitError
        If the graph would not fit in memory.

    Examples
    --------
    >>> import oig
    >>> oig.realizable_graph(oig.load("thresholds:3"), ["x1", "x2", "x2"])
    <OneInclusionGraph: realizable, n = 3: 3 vertices, 1 edge>
    """
    task = Task(hypotheses, False, loss, list_size)
    return OneInclusionGraph(task, read_sample(hypotheses, sample))


@door
def agnostic_graph(
    hypotheses: HypothesisClass,
    sample: SampleLike = None,
    *,
    loss: LossLike = "zero-one",
    list_size: int = 1,
) -> OneInclusionGraph:
    """The graph on all labellings of a sample, each credited with its distance to the class.

    Its optimum is the best learner's worst *excess* over the best hypothesis. An unused label of
    the class changes it, and an undefined one counts as the largest loss.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    sample : list, mapping or str, optional
        Points, a mapping from points to their copies, or text such as `"x1,x2:3"`. By default,
        every point once.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`.
    list_size : int, default 1
        The labels in one prediction. Lists go with the 0-1 loss only.

    Returns
    -------
    OneInclusionGraph
        For `orient`. Nothing is built before then.

    Raises
    ------
    InputError
        If a point is unknown.
    LimitError
        Past 100,000 slots.

    Examples
    --------
    One hypothesis needs no learning, so the excess is 0:

    >>> import oig
    >>> oig.orient(oig.agnostic_graph(oig.HypothesisClass(["010"])), fractional=True).value
    Fraction(0, 1)
    """
    task = Task(hypotheses, True, loss, list_size)
    return OneInclusionGraph(task, read_sample(hypotheses, sample))
