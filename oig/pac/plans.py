"""The fewest examples that the reductions need. docs/pac.md proves the inequalities used here."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import SupportsFloat

import numpy as np

from oig.arguments import door
from oig.exact import Rational, probability
from oig.pac.guarantees import ProvenRate
from oig_solvers.support.arrays import Floats
from oig_solvers.support.errors import InputError, unknown
from oig_solvers.support.limits import require
from oig_solvers.support.text import html_table

RateFunction = Callable[[int], SupportsFloat]
"""m ↦ a bound on a learner's leave-one-out error on every sample of m slots. It must not rise."""

ALGORITHM = {"median": 1, "mean": 1, "validation": 2, "random": 2}
"""The paper's number for the reduction with each aggregate."""

MAX_PLANNED_EXAMPLES = 10**13
_MARGIN = 1 + 1e-9  # far more than the rounding of the floats that a plan is searched in
_NO_ROOM = 1e-50  # of ε, left for validation; its inverse square still fits a float
_GRID = 256  # sizes tried at once for each of n and k
_ZOOM = _GRID // 8  # grid points kept on either side of the best
_FIRST_KNOTS = 256
_KNOT_BITS = 15  # a rate is summed in stretches of at most 2^-15 of the size
_EPSILON_DIGITS = 4  # to which `plan_for` rounds up


@dataclass(frozen=True)
class Plan:
    """The sizes of a reduction from transductive to PAC learning.

    It trains k predictors, on the first n, …, n + k - 1 examples, and holds out `validation` more.
    The aggregate then has excess risk at most `epsilon`, with probability 1 - `delta`.

    Attributes
    ----------
    aggregate : {"median", "mean", "validation", "random"}
        How the predictors become one.
    epsilon, delta : Fraction
        The guarantee.
    n, k, validation : int
        The sizes.

    Examples
    --------
    >>> import oig
    >>> sizes = oig.plan(0.1, 0.05, lambda m: 1 / m)
    >>> sizes.n, sizes.k, sizes.examples
    (50, 294, 343)
    """

    aggregate: str
    epsilon: Fraction
    delta: Fraction
    n: int
    k: int
    validation: int = 0

    @property
    def examples(self) -> int:
        """How many it takes in all."""
        return self.n + self.k - 1 + self.validation

    @property
    def algorithm(self) -> int:
        """The paper's number for it: 1 is realizable, and 2 agnostic."""
        return ALGORITHM[self.aggregate]

    def __repr__(self) -> str:
        sizes = f"n = {self.n}, k = {self.k}, validation = {self.validation}"
        return f"<Plan: Algorithm {self.algorithm}, {sizes}: {self.examples:,} examples>"

    def _repr_html_(self) -> str:
        record = {
            "ε": self.epsilon,
            "δ": self.delta,
            "first prefix, n": f"{self.n:,}",
            "predictors, k": f"{self.k:,}",
            "held out": f"{self.validation:,}",
            "examples": f"{self.examples:,}",
        }
        return html_table([record], f"Algorithm {self.algorithm}, {self.aggregate}")


class _RateSums:
    """ε(1) + … + ε(m), from above.

    The sums are kept at knots. At first every size is one; later each short stretch is charged at
    its first, largest, rate.
    """

    def __init__(self, rate: RateFunction) -> None:
        self._rate = rate
        self._knots: Floats = np.zeros(1)
        self._sums: Floats = np.zeros(1)

    def up_to(self, sizes: Floats) -> Floats:
        while self._knots[-1] < sizes.max():
            self._extend()
        return np.asarray(np.interp(sizes, self._knots, self._sums))

    def _extend(self) -> None:
        """About double the reach."""
        last = int(self._knots[-1])
        step = max(1, last >> _KNOT_BITS)
        stretches = min(max(last, _FIRST_KNOTS), 1 << _KNOT_BITS)
        starts = last + step * np.arange(stretches)
        if isinstance(self._rate, ProvenRate):
            rates = self._rate(starts + 1.0)
        else:
            rates = np.array([float(self._rate(m + 1)) for m in starts.tolist()])
        rises = step > 1 and (np.diff(rates) > 0).any()
        if rises or not (rates >= 0).all():
            raise InputError("a rate must not be negative, and must not rise with m")
        self._knots = np.append(self._knots, starts + step)
        self._sums = np.append(self._sums, self._sums[-1] + np.cumsum(np.minimum(rates, 1) * step))


class _Bound:
    """The excess risk that sizes guarantee with probability 1 - δ, over arrays of sizes."""

    def __init__(self, rate: RateFunction, delta: Fraction, aggregate: str) -> None:
        if aggregate not in ALGORITHM:
            raise unknown("aggregate", aggregate, ALGORITHM)
        self._sums = _RateSums(rate)
        self._aggregate = aggregate
        self._confidence = ln(1 / delta)
        self.validates = aggregate == "validation"
        self.least_k = 2 if self.validates else 1

    def before_validation(self, n: Floats, k: Floats) -> Floats:
        """The bound, but for the cost of picking a predictor."""
        total_rate = self._sums.up_to(n + k) - self._sums.up_to(n)  # E
        if ALGORITHM[self._aggregate] == 1:
            mean_risk = (np.sqrt(total_rate) + math.sqrt(2 * self._confidence)) ** 2 / k
            factor = 2 if self._aggregate == "median" else 1
            return np.asarray(mean_risk * factor * _MARGIN)

        # V = 2k - (2n + 1)(H(n + k) - H(n)), with the harmonic numbers bounded from below.
        harmonic = np.log1p(k / (n + 0.5)) - 1 / (24 * n * n)
        spread = np.maximum(2 * k - (2 * n + 1) * harmonic, 0)
        confidence = self._confidence
        if self.validates:
            confidence += math.log(2)  # the other half of δ goes to validation
        deviation = (2 + np.sqrt(spread / k)) * np.sqrt(confidence / (2 * k))
        return np.asarray((total_rate / k + deviation) * _MARGIN)

    def selection(self, k: Floats) -> Floats:
        """Validation on t examples costs the root of this over t."""
        if not self.validates:
            return np.zeros_like(k)
        rivals = np.maximum(k - 1, 1)
        return np.asarray(2 * (np.log(2 * rivals) + self._confidence) * _MARGIN)


@door
def plan(epsilon: Rational, delta: Rational, rate: RateFunction, aggregate: str = "median") -> Plan:
    """The cheapest plan found that gives excess risk at most ε with probability 1 - δ.

    Parameters
    ----------
    epsilon, delta : number
        The guarantee. Each lies strictly between 0 and 1.
    rate : callable
        From m to a bound on the learner's leave-one-out error on every sample of m slots, such as
        `proven_rate`. It must not rise with m.
    aggregate : {"median", "mean", "validation", "random"}, default "median"
        The first two are Algorithm 1, for realizable data, and the others Algorithm 2.

    Returns
    -------
    Plan
        Sizes that meet the inequality of the manual's proof.

    Raises
    ------
    InputError
        If the rate is negative, or rises.
    LimitError
        Past 10^13 examples.

    Examples
    --------
    >>> import oig
    >>> oig.plan(0.1, 0.05, lambda m: 1 / m).examples
    343
    """
    target = probability(epsilon, "ε")
    chance = probability(delta, "δ")
    bound = _Bound(rate, chance, aggregate)

    def held_out(n: Floats, k: Floats) -> Floats:
        """The validation examples that close the gap to ε; infinity if none do."""
        room = float(target) - bound.before_validation(n, k)
        needed = np.ceil(bound.selection(k) / np.maximum(room, _NO_ROOM) ** 2)
        return np.where(room > _NO_ROOM, needed, np.inf)

    # Once n = k = reach works with at most 4·reach held out, no size past 6·reach is of use.
    reach = 2.0
    while held_out(_floats(reach), _floats(reach)) > 4 * reach:
        reach *= 2
        require(int(reach), MAX_PLANNED_EXAMPLES, "or more examples", "take a larger ε")
    n, k = _minimise(lambda n, k: n + k + held_out(n, k), bound.least_k, 6 * reach)
    return Plan(aggregate, target, chance, n, k, int(held_out(_floats(n), _floats(k))))


@door
def plan_for(examples: int, delta: Rational, rate: RateFunction, aggregate: str = "median") -> Plan:
    """The plan with the least ε found for a number of examples.

    Parameters
    ----------
    examples : int
        How many there are.
    delta : number
        The chance of failing.
    rate : callable
        As for `plan`.
    aggregate : {"median", "mean", "validation", "random"}, default "median"
        As for `plan`.

    Returns
    -------
    Plan
        Its `epsilon` is rounded up to four digits.

    Raises
    ------
    InputError
        If the examples guarantee no ε below 1.
    LimitError
        Past 10^13 examples.

    Examples
    --------
    >>> import oig
    >>> oig.plan_for(343, 0.05, lambda m: 1 / m).epsilon <= 0.1
    True
    """
    require(examples, MAX_PLANNED_EXAMPLES, "examples")
    chance = probability(delta, "δ")
    bound = _Bound(rate, chance, aggregate)

    def excess(n: Floats, k: Floats) -> Floats:
        left = examples + 1 - n - k
        picking = np.sqrt(bound.selection(k) / np.maximum(left, 1))
        return np.where(left >= bound.validates, bound.before_validation(n, k) + picking, np.inf)

    n, k = _minimise(excess, bound.least_k, max(examples, 2))
    best = float(excess(_floats(n), _floats(k)))
    if best >= 1:
        raise InputError(f"{examples:,} examples are too few to guarantee any ε below 1")
    scale = 10 ** (_EPSILON_DIGITS - 1 - math.floor(math.log10(best)))
    epsilon = Fraction(math.ceil(best * scale), scale)
    return Plan(aggregate, epsilon, chance, n, k, examples + 1 - n - k if bound.validates else 0)


@door
def paper_plan(epsilon: Rational, delta: Rational, rate: RateFunction, agnostic: bool) -> Plan:
    """The sizes that the proofs of the paper's Theorems 3 and 4 give.

    They are larger than the sizes printed in those theorems, and far larger than `plan`'s.

    Parameters
    ----------
    epsilon, delta : number
        The guarantee.
    rate : callable
        As for `plan`.
    agnostic : bool
        Theorem 4 and Algorithm 2 if true, and else Theorem 3 and Algorithm 1.

    Returns
    -------
    Plan
        With the median, or with validation.

    Raises
    ------
    LimitError
        If the rate needs more than 10^15 examples to get low enough.

    Examples
    --------
    >>> import oig
    >>> oig.paper_plan(0.1, 0.05, lambda m: 1 / m, agnostic=False).examples
    966
    """
    target = probability(epsilon, "ε")
    chance = probability(delta, "δ")
    if not agnostic:
        steps = math.ceil(24 * ln(2 / chance) / target)
        return Plan("median", target, chance, _first_below(rate, target / 8), steps + 1)
    steps = math.ceil(1152 * ln(6 / chance) / target**2)
    held_out = math.ceil(8 * ln(2 * steps / chance) / target**2)
    return Plan("validation", target, chance, _first_below(rate, target / 4), steps + 1, held_out)


def _first_below(rate: RateFunction, error: Fraction) -> int:
    """The least m at which the rate is at most `error`."""
    goal = float(error) * (1 + 1e-12)  # so that rounding spoils no tie, as of 1/80 with 0.1/8
    too_few = 0
    enough = 1
    while float(rate(enough)) > goal:
        too_few = enough
        enough *= 2
        require(enough, 100 * MAX_PLANNED_EXAMPLES, "examples")
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        if float(rate(middle)) > goal:
            too_few = middle
        else:
            enough = middle
    return enough


def ln(x: Fraction) -> float:
    """The natural logarithm, also of a fraction that no float holds."""
    return math.log(x.numerator) - math.log(x.denominator)


def _floats(size: float) -> Floats:
    return np.array(size, float)


def _minimise(
    cost: Callable[[Floats, Floats], Floats], least_k: int, reach: float
) -> tuple[int, int]:
    """Search a grid of whole n and k, and zoom in on its best until no sizes are skipped."""
    windows = [(1.0, reach), (float(least_k), reach)]
    while True:
        is_finest = all(high - low <= 2 * _GRID for low, high in windows)
        if is_finest:
            ns, ks = (np.arange(low, high + 1) for low, high in windows)
        else:
            ns, ks = (np.unique(np.round(np.geomspace(low, high, _GRID))) for low, high in windows)
        row, column = divmod(int(np.argmin(cost(ns[:, None], ks[None, :]))), len(ks))
        if is_finest:
            return int(ns[row]), int(ks[column])
        windows = [_around(ns, row), _around(ks, column)]


def _around(axis: Floats, best: int) -> tuple[float, float]:
    return axis[max(best - _ZOOM, 0)], axis[min(best + _ZOOM, len(axis) - 1)]
