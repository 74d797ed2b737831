"""Labelled multisets, which are all that a learner sees, and the quotient graph on them."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain, combinations_with_replacement, islice, product

import numpy as np

from oig.classes.task import Sample, Task
from oig_solvers.model.credits import least_loss
from oig_solvers.model.evidence import Listed
from oig_solvers.model.hypergraph import Hypergraph, Weights
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.model.names import Word, Words, read_word
from oig_solvers.support.arrays import Integers, widen
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.rows import sorted_rows

Examples = tuple[tuple[int, int, int], ...]
"""A labelled multiset: (point, label, copies), sorted."""
Split = tuple[int, ...]
"""How many of one point's copies have each label."""

_FACTORS = 1000  # a binomial coefficient with this many is past 10^300


def samples(points: int, n: int) -> Iterator[Sample]:
    """Every multiset of n points."""
    return (dict(Counter(slots)) for slots in combinations_with_replacement(range(points), n))


def count_multisets(kinds: int, n: int) -> int:
    """How many there are; past 10^300 only a lower bound, so that counting is instant."""
    return math.comb(kinds + n - 1, min(n, kinds - 1, _FACTORS))


@lru_cache(maxsize=256)
def splits(copies: int, k: int) -> dict[Split, int]:
    """The ways to count out `copies` among k labels, numbered; with two, by the count of ones."""
    if k == 1:
        return {(copies,): 0}
    ways = (
        (first, *rest) for first in range(copies, -1, -1) for rest in splits(copies - first, k - 1)
    )
    return {way: number for number, way in enumerate(ways)}


def labelled(task: Task, sample: Sample) -> Iterator[tuple[Examples, int]]:
    """Every labelling of `sample` that the setting allows, as a multiset, with its credit."""
    if not task.agnostic:
        rows = sorted_rows(task.hypotheses.table[:, list(sample)])
        for row in rows[(rows >= 0).all(axis=1)].tolist():
            yield tuple(zip(sample, row, sample.values(), strict=True)), 0
        return
    by_point = [
        [_examples_at(x, split) for split in splits(copies, task.k)] for x, copies in sample.items()
    ]
    multisets = (tuple(chain.from_iterable(parts)) for parts in product(*by_point))
    yield from zip(multisets, Quotient(task, sample).credits.tolist(), strict=True)


def _examples_at(x: int, split: Split) -> Examples:
    return tuple((x, y, copies) for y, copies in enumerate(split) if copies)


def without(examples: Examples, i: int) -> Examples:
    """With one copy of the i-th distinct example held out."""
    x, y, copies = examples[i]
    left = ((x, y, copies - 1),) if copies > 1 else ()
    return examples[:i] + left + examples[i + 1 :]


def with_test(train: Examples, test: int) -> Sample:
    """The unlabelled multiset, which is the same whichever example is held out."""
    sample = {test: 1}
    for x, _, copies in train:
        sample[x] = sample.get(x, 0) + copies
    return dict(sorted(sample.items()))


class SortedLabellings(Words):
    """The labelled multisets of a sample, each as its labelling that never falls within a point."""

    nouns = ("labelled multiset", "labelled multisets")

    def __init__(self, task: Task, sample: Sample) -> None:
        self._labels = task.hypotheses.labels
        self._copies = list(sample.values())

    @cached_property
    def size(self) -> int:
        return math.prod(count_multisets(len(self._labels), copies) for copies in self._copies)

    def word(self, number: int) -> Word:
        backwards = []
        for ways in reversed(self._splits):
            number, digit = divmod(number, len(ways))
            by_label = zip(self._labels, ways[digit], strict=True)
            backwards.append([label for label, count in by_label for _ in range(count)])
        return tuple(chain.from_iterable(reversed(backwards)))

    def number(self, word: object) -> int:
        """Any labelling stands for its multiset."""
        k = len(self._labels)
        codes = iter(read_word(word, self._labels, sum(self._copies)))
        number = 0
        for copies in self._copies:
            counts = Counter(islice(codes, copies))
            numbered = splits(copies, k)
            number = number * len(numbered) + numbered[tuple(counts[y] for y in range(k))]
        return number

    @cached_property
    def _splits(self) -> list[list[Split]]:
        return [list(splits(copies, len(self._labels))) for copies in self._copies]


class Quotient:
    """The agnostic graph with the copies of a point made indistinguishable.

    Vertices are labelled multisets, and edges are pairs of a training multiset and a test point.
    It has the slot graph's fractional optimum, and each of its orientations is a learner.

    A vertex is one `Split` for each point, so the vertices are the cells of an array of `shape`.
    """

    def __init__(self, task: Task, sample: Sample) -> None:
        self.task = task
        self.sample = sample
        self.shape = [count_multisets(task.k, copies) for copies in sample.values()]
        self.vertices = math.prod(self.shape)

    @cached_property
    def credits(self) -> Integers:
        require_memory(16 * self.vertices + 200 * sum(self.shape), "the labelled multisets")
        rows = sorted_rows(self.task.hypotheses.table[:, list(self.sample)])
        costs = []  # for each point: [predicted label, split]
        for copies in self.sample.values():
            counts = np.array(list(splits(copies, self.task.k)))
            costs.append(self.task.costs @ counts.T)
        return least_loss(rows, costs).ravel()

    @cached_property
    def edges_by_point(self) -> list[int]:
        """How many edges test each point."""
        trained = [count_multisets(self.task.k, copies - 1) for copies in self.sample.values()]
        return [self.vertices // size * own for size, own in zip(self.shape, trained, strict=True)]

    def problem(self) -> Listed:
        """The `hypergraph` under the task's loss."""
        graph = self.hypergraph
        if self.task.loss is None:
            return graph
        return self.task.loss.game(graph, labels=np.tile(np.arange(self.task.k), graph.edges))

    @cached_property
    def hypergraph(self) -> Hypergraph:
        """Its edges come by test point. The members of each, and so its options, go by label."""
        k = self.task.k
        places = k * len(self.sample) * self.vertices
        require_memory(100 * places, "the quotient graph")
        require(places, MAX_INDEX, "ends of edges")
        by_point = [
            self._edges_at(axis, copies) for axis, copies in enumerate(self.sample.values())
        ]
        members = np.concatenate([members for members, _ in by_point]).astype(np.uint32)

        weights = None
        if max(self.sample.values()) > 1:
            # An edge's first member pays once for each copy of the example that it holds out.
            orbits = self._orbits()
            held_out = np.concatenate([copies for _, copies in by_point])
            weights = Weights(edges=orbits[members[::k]] * held_out, vertices=orbits)
        starts = np.arange(0, len(members) + 1, k)
        return Hypergraph(
            vertices=self.vertices,
            members=members,
            starts=starts,
            credits=self.credits,
            list_size=self.task.list_size,
            weights=weights,
            names=SortedLabellings(self.task, self.sample),
        )

    def _edges_at(self, axis: int, copies: int) -> tuple[Integers, Integers]:
        """The edges that test one point: their members, and each first one's copies of label 0."""
        k = self.task.k
        trained = np.array(list(splits(copies - 1, k)))
        completed = trained[:, None] + np.eye(k, dtype=int)  # [training split, test label, count]
        number = splits(copies, k)
        numbers = np.array(
            [[number[tuple(split)] for split in edge] for edge in completed.tolist()]
        )
        earlier = math.prod(self.shape[:axis])
        grid = np.arange(self.vertices).reshape(earlier, self.shape[axis], -1)
        members = grid.swapaxes(1, 2)[:, :, numbers]  # [earlier, later, training split, test label]
        held_out = np.broadcast_to(completed[:, 0, 0], members.shape[:-1])
        return members.ravel(), held_out.ravel()

    def _orbits(self) -> Integers:
        """How many labellings of the slots each vertex stands for."""
        n = sum(self.sample.values())
        orbits = widen(np.ones(1, np.int64), n * self.task.k**n)
        for copies in self.sample.values():
            orders = [
                math.factorial(copies) // math.prod(map(math.factorial, split))
                for split in splits(copies, self.task.k)
            ]
            orbits = np.multiply.outer(orbits, np.array(orders, orbits.dtype)).ravel()
        return orbits

    def edge(self, train: Examples, test: int) -> int:
        """The number of an edge in `problem`."""
        k = self.task.k
        counts = {x: [0] * k for x in self.sample}
        for x, y, copies in train:
            counts[x][y] = copies
        before = sum(self.edges_by_point[: list(self.sample).index(test)])
        others = 0  # the number of the other points' splits, in mixed radix
        for (x, copies), size in zip(self.sample.items(), self.shape, strict=True):
            if x != test:
                others = others * size + splits(copies, k)[tuple(counts[x])]
        own = splits(self.sample[test] - 1, k)
        return before + others * len(own) + own[tuple(counts[test])]
