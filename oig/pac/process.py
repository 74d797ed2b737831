"""The prefix process that the paper's martingale claims are about, and tails of sums along it.

At step i a predictor is trained on the first n + i - 1 examples and meets the next one. It draws
its prediction at each point independently, which keeps its leave-one-out law.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import product

import numpy as np

from oig.classes.task import Task
from oig.graphs.multisets import count_multisets
from oig.learners.base import Learner, examples_of
from oig.learners.baselines import ERM
from oig.pac.chance import Chance, count_vectors, likelihoods
from oig.pac.distributions import Distribution
from oig.pac.reductions import prefixes
from oig.reals import Number
from oig_solvers.support.arrays import Array, widen
from oig_solvers.support.limits import require

TERMS = (
    "risk",  # of the predictor
    "loss",  # of the predictor, on the next example
    "best",  # the loss there of the best hypothesis for the distribution
    "fitted",  # the loss there of the best hypothesis for the examples, that one included
)
MAX_EXACT = 20_000  # count vectors over all steps
MAX_SIMULATED = 200_000_000  # numbers over all trials

Step = tuple[tuple[int, ...], tuple[int, ...], int, list[int]]  # from, to, weight, terms


class Process:
    """Under the 0-1 loss. Terms are integers, in multiples of 1 / the distribution's total."""

    def __init__(
        self, learner: Learner, distribution: Distribution, n: int, k: int, trials: int, seed: int
    ) -> None:
        self.learner, self.distribution, self.n, self.k = learner, distribution, n, k
        self.trials, self.seed, self.task = trials, seed, Task(distribution.hypotheses)
        self._erm = ERM(self.task)
        self._mistakes = self.task.costs[self.task.hypotheses.table].reshape(
            len(self.task.hypotheses), -1
        )
        cells, points = int(np.count_nonzero(distribution.weights)), len(distribution.weights)
        vectors = count_multisets(cells + 1, n + k - 1) - count_multisets(cells + 1, n - 1)
        predictors = self.task.k ** min(points, 64) if learner.task.agnostic else 1
        self.exact = n + k <= 150 and vectors * predictors <= MAX_EXACT and points <= 8

    def tail(self, threshold: Number, strict: bool = True, **signs: int) -> Chance:
        """The chance that Σ over the steps of these signed `TERMS` exceeds `threshold`."""
        weights = [signs.get(term, 0) for term in TERMS]
        scaled = threshold * self.distribution.total
        limit = math.floor(scaled) if strict else math.ceil(scaled) - 1
        if not self.exact:
            return Chance(
                Fraction(int((self._sums @ weights > limit).sum()), self.trials), self.trials
            )
        # For each count vector, the law of the running sum.
        vectors = count_vectors(self.distribution, self.n)
        start = zip(vectors.tolist(), likelihoods(self.distribution, vectors, self.n), strict=True)
        laws: dict[tuple[int, ...], dict[int, int]] = {(*v,): {0: weight} for v, weight in start}
        for steps in self._steps:
            after: dict[tuple[int, ...], dict[int, int]] = defaultdict(Counter)
            for source, target, weight, terms in steps:
                shift, law = sum(map(int.__mul__, terms, weights)), after[target]
                for total, mass in laws[source].items():
                    law[total + shift] += mass * weight
            laws = after
        masses = [(total > limit, mass) for law in laws.values() for total, mass in law.items()]
        return Chance(Fraction(sum(mass for hit, mass in masses if hit), sum(m for _, m in masses)))

    def _terms(self, counts: Array, picks: Array, cells: Array) -> Array:
        """`TERMS` for a batch of counts, predictors and next examples."""
        data, rows = self.distribution, np.arange(len(cells))
        counts, picks = counts.reshape(len(rows), -1).copy(), picks.reshape(len(rows), -1)
        counts[rows, cells] += 1
        fitted, best = self._erm.losses(counts).argmin(axis=1), data.risks(self.task).argmin()
        losses = [~picks[rows, cells], self._mistakes[best, cells], self._mistakes[fitted, cells]]
        scaled = np.array(losses).astype(data.weights.dtype) * data.total
        return np.column_stack([~picks @ data.weights.ravel(), *scaled])

    @cached_property
    def _steps(self) -> list[list[Step]]:
        return [list(self._transitions(m)) for m in range(self.n, self.n + self.k)]

    def _transitions(self, m: int) -> Iterator[Step]:
        """From every count vector of m, by every predictor and next example."""
        data, k = self.distribution, self.task.k
        support, moves = np.flatnonzero(data.weights).tolist(), []
        for vector in count_vectors(data, m):
            train = examples_of(vector.reshape(-1, k))
            laws = (self.learner.law(train, x) for x in range(len(data.weights)))
            for choice in product(*([(y, p) for y, p in enumerate(law) if p] for law in laws)):
                chance = math.prod((p for _, p in choice if p != 1), start=Fraction(1))
                moves += [(vector, [y for y, _ in choice], cell, chance) for cell in support]
        vectors, labels, cells, chances = zip(*moves, strict=True)
        before, picks = np.array(vectors), np.eye(k, dtype=bool)[np.array(labels)]
        terms = self._terms(before, picks, np.array(cells)).tolist()
        after = before + np.eye(before.shape[1], dtype=int)[list(cells)]
        common, weights = math.lcm(*{p.denominator for p in chances}), data.weights.ravel().tolist()
        for a, b, cell, p, row in zip(
            before.tolist(), after.tolist(), cells, chances, terms, strict=True
        ):
            yield (*a,), (*b,), p.numerator * (common // p.denominator) * weights[cell], row

    @cached_property
    def _sums(self) -> Array:
        """Each term's sum in each simulated run."""
        data, n = self.distribution, self.n
        size = self.trials * (n + self.k * self.learner.work(n + self.k))
        require(size, MAX_SIMULATED, "numbers to simulate", "take fewer trials or a smaller class")
        sums = np.zeros((self.trials, len(TERMS)), object)
        for trial, total in enumerate(sums):
            rng, seen = np.random.default_rng([self.seed, trial]), n
            cells = data.cells(n + self.k, rng)
            for counts in prefixes(self.task, cells, n, self.k):
                picks = self.learner.fit(counts, rng, range(len(data.weights)))
                terms = self._terms(counts, picks, cells[seen : seen + len(counts)])
                total += widen(terms, len(terms) * data.total).sum(axis=0).astype(object)
                seen += len(counts)
        return sums
