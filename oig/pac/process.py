"""The prefix process that the paper's martingale claims are about, and tails of sums along it.

At step i a predictor is trained on the first n + i - 1 examples and meets the next one. It draws
its prediction at each point independently, which keeps its leave-one-out law.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from oig.classes.task import Task
from oig.graphs.multisets import count_multisets
from oig.learners.base import Learner, examples_of
from oig.learners.baselines import ERM
from oig.pac.chance import Chance, count_vectors, likelihoods
from oig.pac.distributions import Distribution
from oig.pac.reductions import prefixes
from oig.reals import Number
from oig_solvers.support.arrays import Flags, Integers, Objects, widen
from oig_solvers.support.limits import require

TERMS = (
    "risk",  # of the predictor
    "loss",  # of the predictor, on the next example
    "best",  # the loss there of the best hypothesis for the distribution
    "fitted",  # the loss there of the best hypothesis for the examples, that one included
)
MAX_SIMULATED = 200_000_000  # numbers over all trials
# A tail is summed exactly up to all of these, and past any it is simulated.
_EXACT_STATES = 20_000  # count vectors over all steps, times the predictors at each
_EXACT_EXAMPLES = 150
_EXACT_POINTS = 8

Vector = tuple[int, ...]


class _Move(NamedTuple):
    """One step, with one predictor and one next example."""

    source: Vector
    target: Vector
    weight: int  # its probability, times a constant of the step
    terms: list[int]


class Process:
    """Under the 0-1 loss. Terms are integers, in multiples of 1 / the distribution's total."""

    def __init__(
        self, learner: Learner, distribution: Distribution, n: int, k: int, trials: int, seed: int
    ) -> None:
        self.learner = learner
        self.distribution = distribution
        self.n = n
        self.k = k
        self.trials = trials
        self.seed = seed
        self.task = Task(distribution.hypotheses)
        table = distribution.hypotheses.table
        self._erm = ERM(self.task)
        self._mistakes = self.task.costs[table].reshape(len(table), -1)  # [hypothesis, cell]
        self.exact = self._is_small()

    def _is_small(self) -> bool:
        points = len(self.distribution.weights)
        if points > _EXACT_POINTS or self.n + self.k > _EXACT_EXAMPLES:
            return False
        # Vectors of at most m examples are those of exactly m, with one spare cell.
        cells = int(np.count_nonzero(self.distribution.weights)) + 1
        vectors = count_multisets(cells, self.n + self.k - 1) - count_multisets(cells, self.n - 1)
        predictors: int = self.task.k**points if self.learner.task.agnostic else 1
        return vectors * predictors <= _EXACT_STATES

    def tail(self, threshold: Number, strict: bool = True, **signs: int) -> Chance:
        """The chance that Σ over the steps of these signed `TERMS` exceeds `threshold`.

        Unless it is `strict`, reaching the threshold counts too.
        """
        factors = [signs.get(term, 0) for term in TERMS]
        scaled = threshold * self.distribution.total
        limit = math.floor(scaled) if strict else math.ceil(scaled) - 1
        if not self.exact:
            hits = int((self._simulated_sums @ factors > limit).sum())
            return Chance(Fraction(hits, self.trials), self.trials)
        law = self._law_of_sum(factors)
        over = sum(mass for total, mass in law.items() if total > limit)
        return Chance(Fraction(over, law.total()))

    def _law_of_sum(self, factors: Sequence[int]) -> Counter[int]:
        """The weight of each value of the sum. On the way, that law is kept for each vector."""
        vectors = count_vectors(self.distribution, self.n)
        weights = likelihoods(self.distribution, vectors, self.n)
        laws = {
            tuple(vector): Counter({0: weight})
            for vector, weight in zip(vectors.tolist(), weights, strict=True)
        }
        for moves in self._steps:
            after: dict[Vector, Counter[int]] = defaultdict(Counter)
            for source, target, weight, terms in moves:
                shift = sum(map(int.__mul__, terms, factors, strict=True))
                law = after[target]
                for total, mass in laws[source].items():
                    law[total + shift] += mass * weight
            laws = after
        merged = Counter[int]()
        for law in laws.values():
            merged.update(law)
        return merged

    def _terms(self, counts: Integers, picks: Flags, cells: Integers) -> Integers:
        """[step, term], for a batch of steps: their counts, predictors and next examples."""
        data = self.distribution
        steps = np.arange(len(cells))
        misses = ~picks.reshape(len(cells), -1)
        with_next = counts.reshape(len(cells), -1).copy()
        with_next[steps, cells] += 1
        best = data.risks(self.task).argmin()
        fitted = self._erm.losses(with_next).argmin(axis=1)
        losses = [misses[steps, cells], self._mistakes[best, cells], self._mistakes[fitted, cells]]
        scaled = np.array(losses).astype(data.weights.dtype) * data.total
        return np.column_stack([misses @ data.weights.ravel(), *scaled])

    @cached_property
    def _steps(self) -> list[list[_Move]]:
        return [self._moves(m) for m in range(self.n, self.n + self.k)]

    def _moves(self, m: int) -> list[_Move]:
        """From every count vector of m, by every predictor and next example."""
        data = self.distribution
        support = np.flatnonzero(data.weights).tolist()
        choices = [
            (vector, labels, chance, cell)
            for vector in count_vectors(data, m)
            for labels, chance in self._predictors(vector)
            for cell in support
        ]
        vectors, labels, chances, cells = zip(*choices, strict=True)
        sources = np.array(vectors)
        targets = sources + np.eye(data.weights.size, dtype=int)[list(cells)]
        picks = np.eye(self.task.k, dtype=bool)[np.array(labels)]
        terms = self._terms(sources, picks, np.array(cells))

        common = math.lcm(*{chance.denominator for chance in chances})
        cell_weights = data.weights.ravel().tolist()
        weights = (
            chance.numerator * (common // chance.denominator) * cell_weights[cell]
            for chance, cell in zip(chances, cells, strict=True)
        )
        ends = map(tuple, sources.tolist()), map(tuple, targets.tolist())
        return list(map(_Move, *ends, weights, terms.tolist(), strict=True))

    def _predictors(self, vector: Integers) -> Iterator[tuple[list[int], Fraction]]:
        """Each predictor that the learner may draw from these counts, with its chance."""
        train = examples_of(vector.reshape(-1, self.task.k))
        laws = (self.learner.law(train, x) for x in range(len(self.distribution.weights)))
        possible = ([(y, p) for y, p in enumerate(law) if p] for law in laws)
        for choice in product(*possible):
            chance = math.prod((p for _, p in choice if p != 1), start=Fraction(1))
            yield [y for y, _ in choice], chance

    @cached_property
    def _simulated_sums(self) -> Objects:
        """[trial, term]"""
        data = self.distribution
        examples = self.n + self.k
        size = self.trials * (self.n + self.k * self.learner.work(examples))
        require(size, MAX_SIMULATED, "numbers to simulate", "take fewer trials or a smaller class")
        sums = np.zeros((self.trials, len(TERMS)), object)
        for trial in range(self.trials):
            rng = np.random.default_rng([self.seed, trial])
            cells = data.cells(examples, rng)
            seen = self.n
            for counts in prefixes(self.task, cells, self.n, self.k):
                picks = self.learner.fit(counts, rng, range(len(data.weights)))
                terms = self._terms(counts, picks, cells[seen : seen + len(counts)])
                sums[trial] += widen(terms, len(terms) * data.total).sum(axis=0).astype(object)
                seen += len(counts)
        return sums
