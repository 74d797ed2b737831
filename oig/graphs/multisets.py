"""Labelled multisets, which are all that a learner sees, and the quotient graph on them."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain, combinations_with_replacement, product

import numpy as np

from oig.classes.rows import sorted_rows
from oig.classes.task import Sample, Task
from oig.graphs.credits import least_loss
from oig_solvers.model.evidence import Listed
from oig_solvers.model.hypergraph import Hypergraph, Weights
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.arrays import Array, widen
from oig_solvers.support.limits import require, require_memory

Examples = tuple[tuple[int, int, int], ...]
"""A labelled multiset: (point, label, copies), sorted."""


def samples(points: int, n: int) -> Iterator[Sample]:
    """Every multiset of n points."""
    return (dict(Counter(slots)) for slots in combinations_with_replacement(range(points), n))


def count_multisets(kinds: int, n: int) -> int:
    """How many there are; past 10^300 only a lower bound, so that counting is instant."""
    return math.comb(kinds + n - 1, min(n, kinds - 1, 1000))


@lru_cache(maxsize=256)
def splits(copies: int, k: int) -> dict[tuple[int, ...], int]:
    """The ways to count out `copies` among k labels, numbered; with two, by the count of ones."""
    if k == 1:
        return {(copies,): 0}
    ways = ((c, *rest) for c in range(copies, -1, -1) for rest in splits(copies - c, k - 1))
    return {way: i for i, way in enumerate(ways)}


def labelled(task: Task, sample: Sample) -> Iterator[tuple[Examples, int]]:
    """Every labelling of `sample` that the setting allows, as a multiset, with its credit."""
    if not task.agnostic:
        rows = sorted_rows(task.hypotheses.table[:, list(sample)])
        for row in rows[(rows >= 0).all(axis=1)].tolist():
            yield tuple(zip(sample, row, sample.values(), strict=True)), 0
        return
    axes = (
        [tuple((x, y, c) for y, c in enumerate(way) if c) for way in splits(copies, task.k)]
        for x, copies in sample.items()
    )
    multisets = (tuple(chain.from_iterable(parts)) for parts in product(*axes))
    yield from zip(multisets, Quotient(task, sample).credits.tolist(), strict=True)


def without(examples: Examples, i: int) -> Examples:
    """With one copy of the i-th distinct example held out."""
    x, y, copies = examples[i]
    return examples[:i] + ((x, y, copies - 1),) * (copies > 1) + examples[i + 1 :]


def with_test(train: Examples, test: int) -> Sample:
    """The unlabelled multiset, which is the same whichever example is held out."""
    sample = {test: 1}
    for x, _, copies in train:
        sample[x] = sample.get(x, 0) + copies
    return dict(sorted(sample.items()))


class Quotient:
    """The agnostic graph with the copies of a point made indistinguishable.

    Vertices are labelled multisets, and edges are pairs of a training multiset and a test point.
    It has the slot graph's fractional optimum, and each of its orientations is a learner.
    """

    def __init__(self, task: Task, sample: Sample) -> None:
        self.task, self.sample = task, sample
        self.shape = [count_multisets(task.k, copies) for copies in sample.values()]
        self.vertices = math.prod(self.shape)

    @cached_property
    def credits(self) -> Array:
        require_memory(16 * self.vertices + 200 * sum(self.shape), "the labelled multisets")
        rows = sorted_rows(self.task.hypotheses.table[:, list(self.sample)])
        ways = (np.array(list(splits(copies, self.task.k))) for copies in self.sample.values())
        return least_loss(rows, [self.task.costs @ way.T for way in ways]).ravel()

    def problem(self) -> Listed:
        k, n = self.task.k, sum(self.sample.values())
        ends = k * len(self.sample) * self.vertices
        require_memory(100 * ends, "the quotient graph")
        require(ends, MAX_INDEX, "ends of edges")
        members, copies, orbits = [], [], widen(np.ones(1, int), n * k**n)
        for j, count in enumerate(self.sample.values()):
            after = np.array(list(splits(count - 1, k)))[:, None] + np.eye(k, dtype=int)
            index = np.array(
                [[splits(count, k)[(*way,)] for way in edge] for edge in after.tolist()]
            )
            grid = np.arange(self.vertices).reshape(math.prod(self.shape[:j]), self.shape[j], -1)
            edges = grid.swapaxes(1, 2)[:, :, index]
            members.append(edges.ravel())
            copies.append(np.broadcast_to(after.diagonal(axis1=1, axis2=2), edges.shape).ravel())
            orders = [
                math.factorial(count) // math.prod(map(math.factorial, way))
                for way in splits(count, k)
            ]
            orbits = np.multiply.outer(orbits, np.array(orders, orbits.dtype)).ravel()
        flat, repeats = np.concatenate(members).astype(np.uint32), n > len(self.sample)
        weights = None
        if repeats:
            first_copies = np.concatenate(copies)[::k]
            weights = Weights(orbits[flat[::k]] * first_copies, orbits)
        graph = Hypergraph(
            self.vertices,
            flat,
            np.arange(0, len(flat) + 1, k),
            self.credits,
            self.task.list_size,
            weights,
        )
        if self.task.loss is None:
            return graph
        return self.task.loss.game(graph, np.tile(np.arange(k), graph.edges))

    def edge(self, train: Examples, test: int) -> int:
        """The number of an edge in `problem`. Its options are the labels, in order."""
        k, counts = self.task.k, {x: [0] * self.task.k for x in self.sample}
        for x, y, copies in train:
            counts[x][y] = copies
        before = others = 0
        for (x, copies), size in zip(self.sample.items(), self.shape, strict=True):
            if x != test:
                others = others * size + splits(copies, k)[(*counts[x],)]
            if x < test:
                before += self.vertices // size * len(splits(copies - 1, k))
        own = splits(self.sample[test] - 1, k)
        return before + others * len(own) + own[(*counts[test],)]
