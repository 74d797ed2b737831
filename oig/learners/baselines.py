"""Learners to compare against: ERM, Hedge, and Lemma 22's wrapper."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.learners.base import Law, Learner, counts_of
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InputError, unknown
from oig_solvers.support.limits import require

MAX_SUBSAMPLES = 200_000
TIES = ("first", "random", "worst")


class _Proper(Learner):
    """Predicts as one hypothesis does, and the first label where that is undefined."""

    def _label(self, test: int) -> Array:
        return np.asarray(np.maximum(self.task.hypotheses.table[:, test], 0))

    def _law(self, weights: Array, test: int) -> Law:
        labels, total = self._label(test), int(weights.sum())
        return tuple(Fraction(int(weights[labels == y].sum()), total) for y in range(self.task.k))

    def _draw(self, weights: Array, rng: np.random.Generator, points: Sequence[int]) -> Array:
        ends = np.cumsum(weights, axis=1, dtype=float)
        chosen = (ends <= rng.random((len(ends), 1)) * ends[:, -1:]).sum(axis=1)
        labels = np.maximum(self.task.hypotheses.table[chosen][:, points], 0)
        return np.asarray(labels[:, :, None] == np.arange(self.task.k))


class ERM(_Proper):
    """A hypothesis of least training loss. The worst tie needs the truth, so it only scores."""

    def __init__(self, task: Task, tie: str = "first") -> None:
        if tie not in TIES:
            raise unknown("tie rule", tie, TIES)
        super().__init__(task)
        self.tie, self.name = tie, f"ERM ({tie} tie)"

    def _minimisers(self, counts: Array, scoring: bool = False) -> Array:
        if self.tie == "worst" and not scoring:
            raise InputError("ERM's worst tie depends on the true label, so it can only be scored")
        losses = self.losses(counts)
        if self.tie == "first":
            return np.asarray(np.arange(losses.shape[1]) == losses.argmin(axis=1)[:, None])
        return np.asarray(losses == losses.min(axis=1, keepdims=True))

    def law(self, train: Examples, test: int) -> Law:
        return self._law(self._minimisers(counts_of(self.task, train)[None])[0], test)

    def fit(self, counts: Array, rng: np.random.Generator, points: Sequence[int]) -> Array:
        return self._draw(self._minimisers(counts), rng, points)

    def payments(self, task: Task, train: Examples, test: int) -> Sequence[Fraction]:
        if self.tie != "worst":
            return super().payments(task, train, test)
        tied = self._minimisers(counts_of(self.task, train)[None], scoring=True)[0]
        return [*map(Fraction, task.costs[self._label(test)[tied]].max(axis=0).tolist())]


class Hedge(_Proper):
    """Exponential weights in a random order, with excess at most √(ln|H| / 2m) on m slots.

    The factor e^-η is replaced by a fraction within about 10^-12 of it, so that the law is exact.
    """

    name = "Hedge"

    def __init__(self, task: Task) -> None:
        task.require_unit_loss("Hedge")
        super().__init__(task)

    def _rate(self, examples: Any) -> Any:
        """η for one unit of loss."""
        rate = np.sqrt(8 * math.log(len(self.task.hypotheses)) / (examples + 1))
        return rate * float(self.task.unit)

    def law(self, train: Examples, test: int) -> Law:
        m = sum(copies for _, _, copies in train)
        require(m * int(self.task.costs.max()), 1000, "units of loss in Hedge's exact law")
        p, q = Fraction(math.exp(-self._rate(m))).limit_denominator(10**6).as_integer_ratio()
        law = np.zeros(self.task.k, object)
        for kept, size, ways in _subsamples(train):
            losses = self.losses(counts_of(self.task, kept)[None])[0].astype(int).tolist()
            least, most = min(losses), max(losses)
            weights = np.array(
                [p ** (loss - least) * q ** (most - loss) for loss in losses], object
            )
            law += np.array(self._law(weights, test)) * Fraction(ways, (m + 1) * math.comb(m, size))
        return tuple(law)

    def fit(self, counts: Array, rng: np.random.Generator, points: Sequence[int]) -> Array:
        losses = self.losses(rng.binomial(counts, rng.random((len(counts), 1, 1))))
        rate = self._rate(counts.sum(axis=(1, 2)))[:, None]
        return self._draw(
            np.exp(rate * (losses.min(axis=1, keepdims=True) - losses).astype(float)), rng, points
        )


class Subsampled(Learner):
    """Lemma 22's wrapper: train on `size` of the examples, drawn without replacement."""

    def __init__(self, learner: Learner, size: int) -> None:
        super().__init__(learner.task)
        self.learner, self.size, self.name = learner, size, f"{learner.name} on {size} examples"

    @property
    def title(self) -> str:
        return f"{self.learner.title} on {self.size} examples"

    def _require(self, examples: int) -> None:
        if not 0 <= self.size <= examples:
            raise InputError(f"cannot draw {self.size} of {examples} training examples")

    def law(self, train: Examples, test: int) -> Law:
        self._require(m := sum(copies for _, _, copies in train))
        laws = (
            np.array(self.learner.law(kept, test)) * ways
            for kept, size, ways in _subsamples(train, self.size)
        )
        return tuple(sum(laws, np.zeros(self.task.k, object)) / math.comb(m, self.size))

    def fit(self, counts: Array, rng: np.random.Generator, points: Sequence[int]) -> Array:
        self._require(int(counts.sum(axis=(1, 2)).min()))
        kept = [rng.multivariate_hypergeometric(table.ravel(), self.size) for table in counts]
        return self.learner.fit(np.reshape(kept, counts.shape), rng, points)


def _subsamples(train: Examples, size: int | None = None) -> Iterator[tuple[Examples, int, int]]:
    """Each sub-multiset, of that size or of any, with its size and the ways to choose it."""
    total = sum(copies for _, _, copies in train)
    spare = total if size is None else total - size
    choices = [
        range(max(0, c - spare), min(c, total if size is None else size) + 1) for _, _, c in train
    ]
    require(math.prod(map(len, choices[:200])), MAX_SUBSAMPLES, "subsamples in an exact law")
    for kept in product(*choices):
        if size in (None, sum(kept)):
            pairs = list(zip(train, kept, strict=True))
            ways = math.prod(math.comb(copies, j) for (_, _, copies), j in pairs)
            yield tuple((x, y, j) for (x, y, _), j in pairs if j), sum(kept), ways


@door
def erm(hypotheses: HypothesisClass, tie: str = "first", *, loss: LossLike = "zero-one") -> Learner:
    """Empirical risk minimisation; `tie` is `first`, `random` or, for scoring only, `worst`."""
    return ERM(Task(hypotheses, True, loss), tie)


@door
def hedge(hypotheses: HypothesisClass, *, loss: LossLike = "zero-one") -> Learner:
    """An agnostic learner for any labels and any loss in [0, 1], at any size."""
    return Hedge(Task(hypotheses, True, loss))


@door
def subsampled(learner: Learner, size: int) -> Learner:
    """`learner` on `size` random examples. At any larger n it keeps its error at size + 1."""
    return Subsampled(learner, size)
