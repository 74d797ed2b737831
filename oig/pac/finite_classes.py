"""The theory of ERM on finite classes: its bounds, and the exact truth on small instances."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from oig.arguments import door
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.exact import Rational, number, probability
from oig.learners.base import Train, count
from oig.pac.chance import MAX_VECTORS, Event, exactly, vector_count
from oig.pac.distributions import Distribution
from oig.reals import Number, exp, log
from oig_solvers.support.arrays import Array, magnitude, widen
from oig_solvers.support.errors import InputError, unknown
from oig_solvers.support.limits import require


@door
def erm_sample_sizes(hypotheses: int, epsilon: Rational, delta: Rational) -> dict[str, int]:
    """The three sample sizes for a class of that many hypotheses, under a loss in [0, 1].

    >>> erm_sample_sizes(21, 0.1, 0.05)
    {'realizable': 61, 'uniform_convergence': 337, 'agnostic': 1347}
    """
    if hypotheses < 1:
        raise InputError("a class has at least one hypothesis")
    e, d = probability(epsilon, "ε"), probability(delta, "δ")
    return {
        "realizable": math.ceil(log(hypotheses / d) / e),
        "uniform_convergence": math.ceil(log(2 * hypotheses / d) / (2 * e * e)),
        "agnostic": math.ceil(2 * log(2 * hypotheses / d) / (e * e)),
    }


@door
def hoeffding_bound(m: int, epsilon: Rational, width: Rational = 1) -> Number:
    """2 exp(-2mε² / width²), on the chance that a mean of m strays more than ε."""
    span = number(width, "the width")
    if span <= 0:
        raise InputError("the width must be positive")
    return 2 * exp(-2 * m * (number(epsilon, "ε") / span) ** 2)


class Risks:
    """Events about the training and true risks of a class, on samples of m examples."""

    def __init__(self, distribution: Distribution, m: int, loss: LossLike = "zero-one") -> None:
        task = Task(distribution.hypotheses, True, loss)
        m = max(m, 1)  # only a scale
        bound = 2 * m * distribution.total * magnitude(task.costs)
        self._costs = widen(task.costs, bound)[task.hypotheses.table].reshape(
            len(task.hypotheses), -1
        )
        self._total, self._scale = distribution.total, m * distribution.total / task.unit
        self.true = widen(distribution.risks(task), bound) * m

    def training(self, vectors: Array) -> Array:
        """On the same scale as `true`."""
        return np.asarray(vectors @ self._costs.T * self._total)

    def erm_fails(self, epsilon: Fraction, tie: str = "worst") -> Event:
        """ERM's excess risk is over ε."""
        if tie not in ("worst", "first"):
            raise unknown("tie rule", tie, ["worst", "first"])
        bad = self.true - self.true.min() > math.floor(epsilon * self._scale)

        def event(vectors: Array) -> Any:
            risks = self.training(vectors)
            if tie == "first":
                return bad[risks.argmin(axis=1)]
            return (bad & (risks == risks.min(axis=1, keepdims=True))).any(axis=1)

        return event

    def strays(self, epsilon: Fraction, rows: slice = slice(None)) -> Event:
        """The sample is not ε-representative for these hypotheses."""
        limit = math.floor(epsilon * self._scale)
        return lambda vectors: np.asarray(
            (abs(self.training(vectors) - self.true)[:, rows] > limit).any(axis=1)
        )


@door
def is_representative(
    distribution: Distribution, train: Train, epsilon: Rational, loss: LossLike = "zero-one"
) -> bool:
    """Whether every hypothesis's training risk is within ε of its true risk."""
    counts = count(distribution.hypotheses, train).reshape(1, -1)
    if not counts.any():
        raise InputError("an empty sample has no training risk")
    return not Risks(distribution, int(counts.sum()), loss).strays(number(epsilon, "ε"))(counts)[0]


@door
def erm_failure(
    distribution: Distribution,
    m: int,
    epsilon: Rational,
    tie: str = "worst",
    loss: LossLike = "zero-one",
) -> Fraction:
    """The exact probability that ERM on m examples has excess risk over ε.

    >>> import oig
    >>> oig.erm_failure(oig.Distribution.uniform(oig.load("thresholds:4"), "0011"), 5, 0.2)
    Fraction(227, 512)
    """
    return exactly(
        distribution, m, Risks(distribution, m, loss).erm_fails(number(epsilon, "ε"), tie)
    )


@door
def true_sample_size(
    distribution: Distribution,
    epsilon: Rational,
    delta: Rational,
    loss: LossLike = "zero-one",
    *,
    effort: int = 5 * MAX_VECTORS,
) -> int:
    """The first m at which the worst ERM fails with probability at most δ on this distribution."""
    m, spent = 1, 0
    while erm_failure(distribution, m, epsilon, loss=loss) > probability(delta, "δ"):
        m += 1
        spent += vector_count(distribution, m) * (1 + len(distribution.hypotheses) // 64) + 10 * m
        require(spent, effort, "count vectors", "take a larger ε or fewer points")
    return m
