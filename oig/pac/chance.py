"""The probability of an event: exact where the outcomes are few, and otherwise simulated.

An outcome is a *count vector*: how often each example occurs, in the order of the distribution's
flattened weights.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, combinations

import numpy as np

from oig.graphs.multisets import count_multisets
from oig.pac.distributions import Distribution
from oig.pac.plans import MAX_PLANNED_EXAMPLES
from oig_solvers.support.arrays import Flags, Integers, Objects
from oig_solvers.support.limits import require

MAX_VECTORS = 2_000_000
MAX_VECTOR_CELLS = 80_000_000
MAX_EXACT_EXAMPLES = 5000
# Up to both of these, an exact sum is about as quick as a simulation.
_QUICK_EXAMPLES = 2000
_QUICK_VECTORS = 100_000
_CHUNK = 1 << 20  # numbers that an event is asked about at once

Event = Callable[[Integers], Flags]
"""From count vectors, one a row, to whether the event happens on each."""


@dataclass(frozen=True)
class Chance:
    """A probability, or a frequency that estimates one.

    Attributes
    ----------
    value : Fraction
        The probability or the frequency.
    trials : int or None
        For a frequency, the number of trials.

    Examples
    --------
    >>> import oig
    >>> rate = oig.pac_experiment(oig.load("thresholds:3"), 0.1, 0.05, trials=10).failure_rate()
    >>> rate.value, round(rate.interval()[1], 3)
    (Fraction(0, 1), 0.308)
    """

    value: Fraction
    trials: int | None = None

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """Clopper and Pearson's interval for a frequency; for a probability, just itself."""
        if self.trials is None:
            return float(self.value), float(self.value)
        from scipy.special import betaincinv

        hits = int(self.value * self.trials)
        misses = self.trials - hits
        tail = (1 - confidence) / 2
        low = betaincinv(hits, misses + 1, tail) if hits else 0
        high = betaincinv(hits + 1, misses, 1 - tail) if misses else 1
        return float(low), float(high)


def vector_count(distribution: Distribution, m: int) -> int:
    """The ways that m examples can fall on the support."""
    return count_multisets(int(np.count_nonzero(distribution.weights)), m)


def count_vectors(distribution: Distribution, m: int) -> Integers:
    """Each of those ways, as a row."""
    cells = distribution.weights.size
    total = vector_count(distribution, m)
    most = min(MAX_VECTORS, MAX_VECTOR_CELLS // cells)
    require(total, most, "count vectors", "take fewer examples or points")

    # Stars and bars: the counts are the gaps between the bars.
    support = np.flatnonzero(distribution.weights)
    bars = len(support) - 1
    places = chain.from_iterable(combinations(range(m + bars), bars))
    cuts = np.fromiter(places, np.int32, total * bars).reshape(total, bars)
    vectors = np.zeros((total, cells), np.int32)
    vectors[:, support] = np.diff(cuts, axis=1, prepend=-1, append=m + bars) - 1
    return vectors


def likelihoods(distribution: Distribution, vectors: Integers, m: int) -> Objects:
    """The multinomial probability of each vector, times the distribution's `total` to the m."""
    one_order = monomials(distribution.weights.ravel(), vectors, m)
    return np.asarray(orders(vectors, m) * one_order)


def orders(vectors: Integers, m: int) -> Objects:
    """In how many orders each vector's m examples can be drawn."""
    factorials = np.array([math.factorial(count) for count in range(m + 1)], object)
    repeats = np.ones(len(vectors), object)
    for cell in np.flatnonzero(vectors.any(axis=0)).tolist():
        repeats *= factorials[vectors[:, cell]]
    return np.asarray(factorials[m] // repeats)


def monomials(weights: Integers, vectors: Integers, m: int) -> Objects:
    """The weight of one such order, for vectors that count nothing where the weight is 0."""
    products = np.ones(len(vectors), object)
    for cell in np.flatnonzero(weights).tolist():
        powers = np.cumprod(np.array([1] + [int(weights[cell])] * m, object))
        products *= powers[vectors[:, cell]]
    return products


def exactly(distribution: Distribution, m: int, event: Event) -> Fraction:
    """The probability that m examples' counts fall in `event`."""
    require(m, MAX_EXACT_EXAMPLES, "examples in an exact probability")
    vectors = count_vectors(distribution, m)
    hits = vectors[_happens(distribution, event, vectors)]
    return Fraction(int(likelihoods(distribution, hits, m).sum()), distribution.total**m)


def chance(distribution: Distribution, m: int, event: Event, trials: int, seed: int) -> Chance:
    """That probability if it is quick to find, and else its frequency in seeded trials."""
    require(m, MAX_PLANNED_EXAMPLES, "examples")
    if m <= _QUICK_EXAMPLES and vector_count(distribution, m) <= _QUICK_VECTORS:
        return Chance(exactly(distribution, m, event))
    vectors = np.random.default_rng(seed).multinomial(m, distribution.chances, trials)
    hits = int(_happens(distribution, event, vectors).sum())
    return Chance(Fraction(hits, trials), trials)


def _happens(distribution: Distribution, event: Event, vectors: Integers) -> Flags:
    numbers_each = max(len(distribution.hypotheses), vectors.shape[1])
    step = max(1, _CHUNK // numbers_each)
    return np.concatenate([event(vectors[i : i + step]) for i in range(0, len(vectors), step)])
