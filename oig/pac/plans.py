"""The fewest examples that the reductions need. docs/pac.md proves the inequalities used here."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.exact import Rational, probability
from oig.measures.dimensions import Splits
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InputError, LimitError, unknown
from oig_solvers.support.limits import require

RateFunction = Callable[[int], Any]
"""m ↦ a bound on a learner's leave-one-out error on every sample of m slots. It must not rise."""

ALGORITHM = {"median": 1, "mean": 1, "validation": 2, "random": 2}
MAX_EXAMPLES = 10**13
_MARGIN = 1 + 1e-9  # far more than the rounding of the floats that a plan is searched in
_GRID = 256


@dataclass(frozen=True)
class Plan:
    """Train on prefixes of n to n + k - 1 examples, and hold out `validation` more."""

    aggregate: str
    epsilon: Fraction
    delta: Fraction
    n: int
    k: int
    validation: int = 0

    @property
    def examples(self) -> int:
        return self.n + self.k - 1 + self.validation

    @property
    def algorithm(self) -> int:
        return ALGORITHM[self.aggregate]

    def __repr__(self) -> str:
        sizes = f"n = {self.n}, k = {self.k}, validation = {self.validation}"
        return f"<Plan: Algorithm {self.algorithm}, {sizes}: {self.examples:,} examples>"


@dataclass(frozen=True)
class ProvenRate:
    """The rate `scale` / m^`power`, with how it is written."""

    scale: float
    power: float
    formula: str

    def __call__(self, m: Any) -> Any:
        return self.scale / m**self.power


@door
def proven_rate(hypotheses: HypothesisClass, agnostic: bool = False) -> ProvenRate:
    """A rate that the optimal learner meets at every size, for any loss in [0, 1].

    Hedge meets the agnostic one too.
    """
    size = len(hypotheses)
    if agnostic:
        return ProvenRate(math.sqrt(math.log(size) / 2), 0.5, f"√(ln {size} / 2m)")
    if (vc := _vc(hypotheses)) is not None:
        return ProvenRate(vc, 1, f"VC/m = {vc}/m")
    return ProvenRate(size.bit_length() - 1, 1, f"⌊log2 |H|⌋/m = {size.bit_length() - 1}/m")


def optimal_order(hypotheses: HypothesisClass, sizes: Plan, agnostic: bool) -> int | None:
    """The order in Corollaries 5 and 9: (VC + ln(1/δ)) / ε, or over ε² if agnostic."""
    if (vc := _vc(hypotheses)) is None:
        return None
    return math.ceil((vc + _log(1 / sizes.delta)) / sizes.epsilon ** (1 + agnostic))


@lru_cache(maxsize=1)
def _vc(hypotheses: HypothesisClass) -> int | None:
    """The VC dimension, if there are two labels and it takes about a second at most."""
    if len(hypotheses.labels) == 2:
        with suppress(LimitError):
            everyone = np.ones((len(hypotheses), 1), bool)
            return int(Splits(hypotheses.table).largest(everyone, steps=10**9)[0][0])
    return None


class _Bound:
    """The excess risk that sizes guarantee with probability 1 - δ, over arrays of sizes."""

    def __init__(self, rate: RateFunction, delta: Fraction, aggregate: str) -> None:
        if aggregate not in ALGORITHM:
            raise unknown("aggregate", aggregate, ALGORITHM)
        self.rate, self.aggregate, self.confidence = rate, aggregate, _log(1 / delta)
        self.knots, self.sums = np.zeros(1), np.zeros(1)
        self.least_k = 2 if aggregate == "validation" else 1

    def _summed(self, sizes: Array) -> Array:
        """ε(1) + … + ε(m). Past 2^16, each short stretch is charged at its first, largest, rate."""
        while (last := int(self.knots[-1])) < sizes.max():
            step = max(1, last >> 15)
            starts = last + step * np.arange(min(max(last, 256), 1 << 15))
            if isinstance(self.rate, ProvenRate):
                rates = self.rate(starts + 1.0)
            else:
                rates = np.array([float(self.rate(m + 1)) for m in starts.tolist()])
            if not (rates >= 0).all() or (step > 1 and (np.diff(rates) > 0).any()):
                raise InputError("a rate must not be negative, and must not rise with m")
            self.knots = np.append(self.knots, starts + step)
            self.sums = np.append(self.sums, self.sums[-1] + np.cumsum(np.minimum(rates, 1) * step))
        return np.asarray(np.interp(sizes, self.knots, self.sums))

    def before_validation(self, n: Array, k: Array) -> Array:
        total = self._summed(n + k) - self._summed(n)
        if ALGORITHM[self.aggregate] == 1:
            mean = (np.sqrt(total) + math.sqrt(2 * self.confidence)) ** 2 / k
            return np.asarray(mean * (2 if self.aggregate == "median" else 1) * _MARGIN)
        # V = 2k - (2n + 1)(H(n + k) - H(n)), with the harmonic numbers bounded from below.
        spread = 2 * k - (2 * n + 1) * (np.log1p(k / (n + 0.5)) - 1 / (24 * n * n))
        confidence = self.confidence + math.log(2) * (self.aggregate == "validation")
        deviation = (2 + np.sqrt(np.maximum(spread, 0) / k)) * np.sqrt(confidence / (2 * k))
        return np.asarray((total / k + deviation) * _MARGIN)

    def selection(self, k: Array) -> Array:
        """Validation on t examples costs the root of this over t."""
        if self.aggregate != "validation":
            return np.zeros_like(k)
        return np.asarray(2 * (np.log(2 * np.maximum(k - 1, 1)) + self.confidence) * _MARGIN)


@door
def plan(epsilon: Rational, delta: Rational, rate: RateFunction, aggregate: str = "median") -> Plan:
    """The cheapest plan found that gives excess risk at most ε with probability 1 - δ.

    `aggregate` is `median` or `mean` for Algorithm 1, and `validation` or `random` for Algorithm 2.

    >>> plan(0.1, 0.05, lambda m: 1 / m).examples
    343
    """
    target, chance = probability(epsilon, "ε"), probability(delta, "δ")
    bound = _Bound(rate, chance, aggregate)

    def validation(n: Array, k: Array) -> Array:
        room = float(target) - bound.before_validation(n, k)
        return np.where(
            room > 1e-50, np.ceil(bound.selection(k) / np.maximum(room, 1e-50) ** 2), np.inf
        )

    reach = 2.0
    while validation(np.array(reach), np.array(reach)) > 4 * reach:
        reach *= 2
        require(int(reach), MAX_EXAMPLES, "or more examples", "take a larger ε")
    n, k = _minimise(lambda n, k: n + k + validation(n, k), bound.least_k, 6 * reach)
    return Plan(
        aggregate, target, chance, n, k, int(validation(np.array(n, float), np.array(k, float)))
    )


@door
def plan_for(examples: int, delta: Rational, rate: RateFunction, aggregate: str = "median") -> Plan:
    """The plan with the least ε found for this many examples; that ε is rounded up."""
    require(examples, MAX_EXAMPLES, "examples")
    chance = probability(delta, "δ")
    bound, holds_out = _Bound(rate, chance, aggregate), aggregate == "validation"

    def excess(n: Array, k: Array) -> Array:
        left = examples + 1 - n - k
        total = bound.before_validation(n, k) + np.sqrt(bound.selection(k) / np.maximum(left, 1))
        return np.where(left >= holds_out, total, np.inf)

    n, k = _minimise(excess, bound.least_k, max(examples, 2))
    best = float(excess(np.array(n, float), np.array(k, float)))
    if best >= 1:
        raise InputError(f"{examples:,} examples are too few to guarantee any ε below 1")
    scale = 10 ** (3 - math.floor(math.log10(best)))
    epsilon = Fraction(math.ceil(best * scale), scale)
    return Plan(aggregate, epsilon, chance, n, k, (examples + 1 - n - k) * holds_out)


@door
def paper_plan(epsilon: Rational, delta: Rational, rate: RateFunction, agnostic: bool) -> Plan:
    """The sizes that the proofs of the paper's Theorems 3 and 4 give."""
    target, chance = probability(epsilon, "ε"), probability(delta, "δ")
    low, n, goal = 0, 1, float(target / (4 if agnostic else 8)) * (1 + 1e-12)
    while rate(n) > goal:
        low, n = n, 2 * n
        require(n, 100 * MAX_EXAMPLES, "examples")
    while n - low > 1:
        middle = (low + n) // 2
        low, n = (middle, n) if rate(middle) > goal else (low, middle)
    if not agnostic:
        return Plan("median", target, chance, n, math.ceil(24 * _log(2 / chance) / target) + 1)
    k = math.ceil(1152 * _log(6 / chance) / target**2)
    return Plan(
        "validation", target, chance, n, k + 1, math.ceil(8 * _log(2 * k / chance) / target**2)
    )


def _log(x: Fraction) -> float:
    return math.log(x.numerator) - math.log(x.denominator)


def _minimise(cost: Callable[[Array, Array], Array], least_k: int, reach: float) -> tuple[int, int]:
    """Search a grid of whole n and k, and zoom in on its best until no sizes are skipped."""
    windows = [(1.0, reach), (float(least_k), reach)]
    while True:
        axes = [np.unique(np.round(np.geomspace(*window, _GRID))) for window in windows]
        finest = all(high - low <= 2 * _GRID for low, high in windows)
        if finest:
            axes = [np.arange(low, high + 1) for low, high in windows]
        costs = cost(axes[0][:, None], axes[1][None, :])
        best = divmod(int(np.argmin(costs)), costs.shape[1])
        if finest:
            return int(axes[0][best[0]]), int(axes[1][best[1]])
        windows = [
            (axis[max(i - _GRID // 8, 0)], axis[min(i + _GRID // 8, len(axis) - 1)])
            for axis, i in zip(axes, best, strict=True)
        ]
