"""The probability of an event: exact where the outcomes are few, and otherwise simulated."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, combinations

import numpy as np

from oig.graphs.multisets import count_multisets
from oig.pac.distributions import Distribution
from oig.pac.plans import MAX_EXAMPLES
from oig_solvers.support.arrays import Array
from oig_solvers.support.limits import require

MAX_VECTORS = 2_000_000
_CHUNK = 1 << 20  # numbers

Event = Callable[[Array], Array]
"""From flat count vectors, one a row, to whether the event happens on each."""


@dataclass(frozen=True)
class Chance:
    """A probability; or, with `trials`, a frequency."""

    value: Fraction
    trials: int | None = None

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """Clopper and Pearson's."""
        if self.trials is None:
            return float(self.value), float(self.value)
        from scipy.special import betaincinv

        hits, tail = int(self.value * self.trials), (1 - confidence) / 2
        misses = self.trials - hits
        low = betaincinv(hits, misses + 1, tail) if hits else 0
        return float(low), float(betaincinv(hits + 1, misses, 1 - tail) if misses else 1)


def vector_count(distribution: Distribution, m: int) -> int:
    return count_multisets(int(np.count_nonzero(distribution.weights)), m)


def count_vectors(distribution: Distribution, m: int) -> Array:
    """Every way that m examples can fall on the support."""
    support = np.flatnonzero(distribution.weights)
    total, bars = vector_count(distribution, m), len(support) - 1
    require(
        total,
        min(MAX_VECTORS, 40 * MAX_VECTORS // distribution.weights.size),
        "count vectors",
        "take fewer examples or points",
    )
    places = chain.from_iterable(combinations(range(m + bars), bars))
    cuts = np.fromiter(places, np.int32, total * bars).reshape(total, bars)
    vectors = np.zeros((total, distribution.weights.size), np.int32)
    vectors[:, support] = np.diff(cuts, axis=1, prepend=-1, append=m + bars) - 1
    return vectors


def likelihoods(distribution: Distribution, vectors: Array, m: int) -> Array:
    """The multinomial probability of each vector, times `total` to the m."""
    factorials = np.array([math.factorial(c) for c in range(m + 1)], object)
    top, bottom = np.full(len(vectors), factorials[m], object), np.ones(len(vectors), object)
    for weight, counts in zip(distribution.weights.ravel().tolist(), vectors.T, strict=True):
        if weight:
            top *= np.array([weight**c for c in range(m + 1)], object)[counts]
            bottom *= factorials[counts]
    return np.asarray(top // bottom)


def exactly(distribution: Distribution, m: int, event: Event) -> Fraction:
    """The probability that m examples' counts fall in `event`."""
    require(m, 5000, "examples in an exact probability")
    vectors = count_vectors(distribution, m)
    hits = vectors[_where(distribution, event, vectors)]
    return Fraction(int(likelihoods(distribution, hits, m).sum()), distribution.total**m)


def chance(distribution: Distribution, m: int, event: Event, trials: int, seed: int) -> Chance:
    require(m, MAX_EXAMPLES, "examples")
    if m <= 2000 and vector_count(distribution, m) <= MAX_VECTORS // 20:
        return Chance(exactly(distribution, m, event))
    vectors = np.random.default_rng(seed).multinomial(m, distribution.chances, trials)
    return Chance(Fraction(int(_where(distribution, event, vectors).sum()), trials), trials)


def _where(distribution: Distribution, event: Event, vectors: Array) -> Array:
    step = max(1, _CHUNK // max(len(distribution.hypotheses), vectors.shape[1]))
    return np.concatenate([event(vectors[i : i + step]) for i in range(0, len(vectors), step)])
