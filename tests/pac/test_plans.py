"""Plans against the inequalities of docs/pac.md, summed term by term, and the paper's sizes."""

import math
from fractions import Fraction as F
from itertools import count

import numpy as np
import pytest

import oig

AGGREGATES = ["median", "mean", "validation", "random"]


def fast(m):
    return 2 / m


def slow(m):
    return (0.3 / m) ** 0.5


def perfect(m):
    return 0 * m


def excess_before_validation(aggregate, rate, delta, n, most):
    """What n and k guarantee, for k = 1, …, most. No error is above 1, whatever the rate says."""
    k = np.arange(1, most + 1)
    E = np.cumsum(np.minimum(rate(n + k), 1))
    if aggregate in ("median", "mean"):
        risks = (np.sqrt(E) + math.sqrt(2 * math.log(1 / delta))) ** 2
        return 2 * risks / k if aggregate == "median" else risks / k
    V = np.cumsum((2 * k - 1) / (n + k))
    confidence = math.log(2 / delta) if aggregate == "validation" else math.log(1 / delta)
    return E / k + (2 + np.sqrt(V / k)) * np.sqrt(confidence / (2 * k))


def validation_cost(delta, k, t):
    return np.sqrt(2 * np.log(2 * (k - 1) / delta) / t)


def guarantee(plan, rate):
    delta = float(plan.delta)
    excess = excess_before_validation(plan.aggregate, rate, delta, plan.n, plan.k)[-1]
    if plan.aggregate == "validation":
        return excess + validation_cost(delta, plan.k, plan.validation)
    assert plan.validation == 0
    return excess


def best_guarantee(aggregate, rate, delta, examples):
    """The least ε over every n, k and t with n + k - 1 + t = examples."""
    best = math.inf
    for n in range(1, examples + 1):
        excess = excess_before_validation(aggregate, rate, delta, n, examples + 1 - n)
        if aggregate == "validation":
            k = np.arange(2, len(excess))
            excess = excess[k - 1] + validation_cost(delta, k, examples + 1 - n - k)
        best = excess.min(initial=best)
    return best


@pytest.mark.parametrize("aggregate", AGGREGATES)
@pytest.mark.parametrize(
    ("epsilon", "delta", "rate"),
    [(0.4, 0.03, fast), (0.6, 0.3, slow), (0.95, 0.9, perfect)],
)
def test_a_plan_meets_its_inequality_and_no_smaller_one_does(aggregate, epsilon, delta, rate):
    plan = oig.plan(epsilon, delta, rate, aggregate)
    assert (plan.epsilon, plan.delta) == (F(str(epsilon)), F(str(delta)))
    assert plan.examples == plan.n + plan.k - 1 + plan.validation
    assert plan.algorithm == (1 if aggregate in ("median", "mean") else 2)
    assert guarantee(plan, rate) <= epsilon
    assert best_guarantee(aggregate, rate, delta, plan.examples - 1) > epsilon


@pytest.mark.parametrize("aggregate", AGGREGATES)
@pytest.mark.parametrize("rate", [perfect, slow, oig.proven_rate(oig.load("thresholds:3"))])
def test_a_plan_is_sound_for_an_epsilon_that_the_last_one_only_just_missed(aggregate, rate):
    """Whole sizes leave some slack, which would hide a small error in the inequality."""
    epsilon = 0.4
    for _ in range(3):
        reached = guarantee(oig.plan(epsilon, 0.1, rate, aggregate), rate)
        assert reached <= epsilon
        epsilon = float(reached) * (1 - 1e-11)


def test_a_rate_may_stay_level():
    def level(m):
        return np.maximum(1 / m, 1e-5)

    plan = oig.plan(2e-4, 0.05, level)
    assert plan.examples > 100_000
    assert guarantee(plan, level) <= 2e-4


@pytest.mark.parametrize("aggregate", AGGREGATES)
@pytest.mark.parametrize(
    ("examples", "delta", "rate"),
    [(601, 0.03, fast), (150, 0.3, slow), (70, 0.9, perfect)],
)
def test_given_examples_support_the_least_epsilon_rounded_up(aggregate, examples, delta, rate):
    plan = oig.plan_for(examples, delta, rate, aggregate)
    assert plan.examples <= examples
    assert guarantee(plan, rate) <= plan.epsilon
    assert plan.epsilon <= 1.001 * best_guarantee(aggregate, rate, delta, examples)


@pytest.mark.parametrize("aggregate", AGGREGATES)
def test_examples_are_too_few_exactly_when_they_support_no_epsilon_below_one(aggregate):
    least = next(m for m in count(1) if best_guarantee(aggregate, fast, 0.3, m) < 1)
    assert oig.plan_for(least, 0.3, fast, aggregate).epsilon <= 1
    for examples in (1, least - 1):
        with pytest.raises(oig.InputError, match="too few"):
            oig.plan_for(examples, 0.3, fast, aggregate)


@pytest.mark.parametrize(("aggregate", "epsilon"), [("median", 1e-4), ("validation", 0.02)])
def test_a_plan_of_many_examples_is_sound_and_nearly_tight(aggregate, epsilon):
    rate = oig.proven_rate(oig.load("intervals:6"), aggregate == "validation")
    for given in (rate, lambda m: rate(m)):
        plan = oig.plan(epsilon, 0.05, given, aggregate)
        assert plan.examples > 300_000
        assert 0.9999 * epsilon < guarantee(plan, rate) <= epsilon


@pytest.mark.parametrize(
    "rate", [lambda m: -0.01, lambda m: math.nan, lambda m: 1 / m if m < 100_000 else 2 / m]
)
def test_a_rate_that_is_negative_or_rises_between_the_sizes_read_is_refused(rate):
    with pytest.raises(oig.InputError, match="a rate must not"):
        oig.plan(1e-4, 0.05, rate)


@pytest.mark.parametrize("outside", [0, 1, -0.5, 1.5])
def test_epsilon_and_delta_lie_strictly_between_zero_and_one(outside):
    for epsilon, delta in [(outside, 0.5), (0.5, outside)]:
        with pytest.raises(oig.InputError, match="strictly between"):
            oig.plan(epsilon, delta, fast)


@pytest.mark.parametrize("rate", [fast, slow, perfect])
@pytest.mark.parametrize(("epsilon", "delta"), [(0.13, 0.03), (0.25, 0.4), (0.81, 0.67)])
def test_the_papers_sizes(epsilon, delta, rate):
    def first_size_within(error):
        return next(m for m in count(1) if rate(m) <= error)

    plan = oig.paper_plan(epsilon, delta, rate, False)
    assert (plan.aggregate, plan.n) == ("median", first_size_within(epsilon / 8))
    assert plan.examples == plan.n + math.ceil(24 * math.log(2 / delta) / epsilon)

    plan = oig.paper_plan(epsilon, delta, rate, True)
    k = math.ceil(1152 * math.log(6 / delta) / epsilon**2)
    assert (plan.aggregate, plan.n) == ("validation", first_size_within(epsilon / 4))
    assert plan.validation == math.ceil(8 * math.log(2 * k / delta) / epsilon**2)
    assert plan.examples == plan.n + k + plan.validation


@pytest.mark.parametrize(
    ("name", "size", "mistakes"),
    [
        ("thresholds:8", 9, 1),
        ("intervals:6", 22, 2),
        ("cube:3", 8, 3),
        ("rows:0,1,2", 3, 1),
        ("rows:00,01,12,22", 4, 2),
        ("rows:00,01,02,10,11,12,20", 7, 2),
    ],
)
def test_the_proven_rates(name, size, mistakes):
    """VC/m for two labels and ⌊log2 |H|⌋/m for more; √(ln|H| / 2m) if agnostic."""
    H = oig.load(name)
    assert oig.proven_rate(H).formula.endswith(f"= {mistakes}/m")
    for m in (1, 7, 1000):
        assert oig.proven_rate(H)(m) == pytest.approx(mistakes / m)
        assert oig.proven_rate(H, True)(m) == pytest.approx(math.sqrt(math.log(size) / (2 * m)))
