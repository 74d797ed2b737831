"""The one-inclusion graph of a class on a sample."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.rows import Packed, distinct, sorted_rows
from oig.classes.task import Sample, SampleLike, Task, read_sample
from oig.graphs.credits import MAX_COPIES, least_loss
from oig.graphs.edges import find_edges
from oig.labels import Label
from oig_solvers.engines.cube import Cube
from oig_solvers.model.problem import Problem, lines
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.text import about, counted, extent, html_table


class OneInclusionGraph:
    """Vertices are labellings of the slots, in lexicographic order. An edge is a maximal set of
    two or more that agree outside one slot. Copies of a point take consecutive slots.

    The realizable graph has the class's labellings. The agnostic one has all, each with the least
    loss of a hypothesis as its credit, and is built only when it is needed.
    """

    def __init__(self, task: Task, sample: Sample) -> None:
        self.task, self.copies, self.n = task, sample, sum(sample.values())
        whole = list(sample) == list(range(len(task.hypotheses.points)))
        self.table = task.hypotheses.table if whole else task.hypotheses.table[:, list(sample)]
        self.dropped = 0  # hypotheses that are no vertex, being undefined somewhere on the sample
        if task.agnostic:
            require(self.n, MAX_COPIES, "slots in an agnostic sample")
            self.vertices: int = task.k**self.n
            self.edges: int = self.n * self.vertices // task.k if task.k > 1 else 0
            return
        if task.hypotheses.is_partial:
            self.table, whole = self.table[(self.table >= 0).all(axis=1)], False
            self.dropped = len(task.hypotheses) - len(self.table)
            if not len(self.table):
                raise InputError("no hypothesis is defined on the whole sample")
        self._rows = task.hypotheses.packed if whole else distinct(self.table)
        once = np.array(list(sample.values())) == 1
        self.problem, self._column = realizable(task, self.table, self._rows, once, self._names)
        self.vertices, self.edges = self.problem.vertices, self.problem.edges

    @cached_property
    def problem(self) -> Problem | Cube:
        """What the engines solve."""
        task, n = self.task, self.n
        require_memory(self.memory, f"the agnostic graph, with {about(self.vertices)} vertices,")
        rows = np.repeat(sorted_rows(self.table), list(self.copies.values()), axis=1)
        credits = least_loss(rows, [task.costs] * n).ravel()
        if task.is_cube:
            return Cube(credits, self._names)
        members = lines(task.k, n if task.k > 1 else 0)
        return Problem(
            self.vertices,
            members,
            None if task.k == 2 else np.arange(0, len(members) + 1, task.k),
            credits,
            labels=np.tile(np.arange(task.k), self.edges) if task.loss else None,
            names=self._names,
            **task.rules(),
        )

    @property
    def memory(self) -> int:
        """Roughly the bytes that solving the agnostic graph takes."""
        return self.vertices * (self.n // 4 + 4 if self.task.is_cube else 90 * self.n)

    @property
    def explicit(self) -> Problem:
        """The problem with its edges listed."""
        return self.problem.explicit if isinstance(self.problem, Cube) else self.problem

    @property
    def sample(self) -> list[str]:
        """The point in each slot."""
        return [self.task.hypotheses.points[x] for x, c in self.copies.items() for _ in range(c)]

    @property
    def has_repeats(self) -> bool:
        return self.n > len(self.copies)

    @property
    def slots(self) -> Array:
        """The slot along which each edge runs."""
        if self.task.agnostic:
            return np.repeat(np.arange(self.n), self.edges // self.n)
        return np.asarray(np.cumsum(list(self.copies.values()))[self._column] - 1)

    def codes(self, vertices: Array, slots: Array) -> Array:
        """The label, as an index, of each of these vertices in each of these slots."""
        if self.task.agnostic:
            return np.asarray(vertices // self.task.k ** (self.n - 1 - slots) % self.task.k)
        column = np.searchsorted(np.cumsum(list(self.copies.values())), slots, side="right")
        return np.asarray(self.table[self._rows.first[vertices], column])

    def labelling(self, vertex: int) -> tuple[Label, ...]:
        return tuple(self.task.hypotheses.named(self.codes(np.array(vertex), np.arange(self.n))))

    @property
    def _names(self) -> Sequence[tuple[Label, ...]]:
        return _Lazy(self.labelling, self)

    def to_networkx(self) -> Any:
        """Nodes are labellings, with their `credit`; edges carry their `slot` and `point`.

        A hyperedge becomes a clique, and all its pairs carry the same `edge` number.
        """
        import networkx as nx

        require_memory(600 * self.edges * self.task.k + 8 * self.n * self.vertices, "networkx")
        problem, sample, graph = self.explicit, self.sample, nx.Graph()
        names, graph.graph["plain"] = list(self._names), problem.is_bare
        for name, credit in zip(names, problem.credit.tolist(), strict=True):
            graph.add_node(name, credit=credit * self.task.unit)
        edges = np.split(problem.members, problem.bounds[1:-1])
        for e, (slot, members) in enumerate(zip(self.slots.tolist(), edges, strict=False)):
            pairs = combinations((names[v] for v in members), 2)
            graph.add_edges_from(pairs, slot=slot, point=sample[slot], edge=e)
        return graph

    def __str__(self) -> str:
        text = f"{self.task}, n = {self.n:,}: {extent(self.vertices, self.edges)}"
        return f"{text}, {counted(self.dropped, 'partial row')} dropped" if self.dropped else text

    def __repr__(self) -> str:
        return f"<OneInclusionGraph: {self}>"

    def _repr_html_(self) -> str:
        facts = {"class": self.task.hypotheses, "setting": self.task, "n": self.n}
        sizes = {"vertices": about(self.vertices), "edges": about(self.edges)}
        return html_table([{**facts, **sizes}], "One-inclusion graph")


class _Lazy(Sequence[Any]):
    """The vertices' names, made on demand."""

    def __init__(self, name: Callable[[int], object], graph: OneInclusionGraph) -> None:
        self._name, self._graph = name, graph

    def __len__(self) -> int:
        return self._graph.vertices

    def __getitem__(self, vertex: Any) -> Any:
        return self._name(range(len(self))[vertex])


def realizable(
    task: Task, table: Array, rows: Packed, once: Array, names: Sequence[Any] | None = None
) -> tuple[Problem, Array]:
    """The problem on these rows, with edges along the columns seen `once`; each edge's column."""
    members, starts, column = find_edges(rows, once)
    pairs = len(members) == 2 * len(column)
    bounds = None if pairs else starts.astype(np.int64)
    labels = table[rows.first[members], np.repeat(column, np.diff(starts))] if task.loss else None
    problem = Problem(len(rows.first), members, bounds, labels=labels, names=names, **task.rules())
    return problem, column


@door
def realizable_graph(
    hypotheses: HypothesisClass,
    sample: SampleLike = None,
    *,
    loss: LossLike = "zero-one",
    list_size: int = 1,
) -> OneInclusionGraph:
    """The graph on the class's own labellings of `sample`, by default every point once.

    A repeated point has no edges, since its other copies give its label away.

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
    """The graph on all labellings of `sample`, each credited with its distance to the class."""
    task = Task(hypotheses, True, loss, list_size)
    return OneInclusionGraph(task, read_sample(hypotheses, sample))
