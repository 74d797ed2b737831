"""The statements behind the two reductions: the identities, the claims and the theorems.

Along the prefix process, d is a predictor's loss on the next example, and L is its risk.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial

import numpy as np

from oig.graphs.multisets import Examples
from oig.learners.base import Predictor
from oig.learners.scoring import leave_one_out
from oig.pac.finite_classes import Risks
from oig.reals import Number, exp, log, sqrt
from oig.theorems.comparisons import Comparison
from oig.theorems.study import PREFIXES, SIMULATION, OrderedSample, Study, by_distribution


@by_distribution("forward-identity", "learner", "n")
def forward_identity(noisy: Study) -> Comparison:
    """Given the examples so far, the mean loss on the next is the predictor's risk."""

    def risk(train: Examples) -> Fraction:
        points = range(len(noisy.data.weights))
        laws = np.array([noisy.learner.law(train, x) for x in points])
        denominator = math.lcm(*(chance.denominator for chance in laws.flat))
        return noisy.data.risk(Predictor(noisy.task, laws * denominator, denominator))

    claim = "E[d | examples so far] = risk"
    return _conditional_mean(claim, noisy, lambda sample: sample.before, risk)


@by_distribution("backward-identity", "learner", "n")
def backward_identity(noisy: Study) -> Comparison:
    """Given the multiset with the next example in it, the mean loss is its leave-one-out error."""
    payments = cache(partial(noisy.learner.payments, noisy.task))

    def error(examples: Examples) -> Fraction:
        size = sum(copies for _, _, copies in examples)
        return leave_one_out(payments, examples) / size

    claim = "E[d | multiset] = leave-one-out error"
    return _conditional_mean(claim, noisy, lambda sample: sample.after, error)


def _conditional_mean(
    claim: str,
    study: Study,
    given: Callable[[OrderedSample], Examples],
    expected: Callable[[Examples], Fraction],
) -> Comparison:
    """The mean of the last loss given a multiset, where it is furthest from what is expected."""
    chances: dict[Examples, Fraction] = defaultdict(Fraction)
    losses: dict[Examples, Fraction] = defaultdict(Fraction)
    for sample in study.ordered_samples:
        multiset = given(sample)
        chances[multiset] += sample.chance
        losses[multiset] += sample.chance * sample.loss

    def gap_then_mean(sides: tuple[Fraction, Fraction]) -> tuple[Fraction, Fraction]:
        mean, expectation = sides
        return abs(mean - expectation), mean

    every = [(losses[each] / chances[each], expected(each)) for each in chances]
    left, right = max(every, key=gap_then_mean)
    note = f"{len(every):,} multisets"
    return Comparison(claim, left, "=", right, note=note, method="all ordered samples")


@by_distribution("lemma11", *PREFIXES)
def lemma11(realizable: Study) -> Comparison:
    """Multiplicative Azuma, on the losses read backwards, whose means add up to μ = kε(n)."""
    mean = realizable.allowance
    threshold = mean * Fraction(3, 2)
    bound = exp(mean * Fraction(-1, 10))
    return realizable.tail("P(Σd ≥ 3μ/2) ≤ exp(-μ/10)", threshold, bound, strict=False, loss=1)


@by_distribution("lemma12", *PREFIXES)
def lemma12(realizable: Study) -> Comparison:
    """The prefix predictors' mean risk is at most 4ε(n), with probability 1 - δ."""
    threshold = 4 * realizable.allowance
    return realizable.tail("P(ΣL > 4kε) ≤ δ", threshold, realizable.delta, risk=1)


@by_distribution("claim13", *PREFIXES)
def claim13(realizable: Study) -> Comparison:
    """Forwards: the risks exceed the losses by at most 2kε(n), with probability 1 - δ/2."""
    claim = "P(ΣL - Σd > 2kε) ≤ δ/2"
    threshold = 2 * realizable.allowance
    return realizable.tail(claim, threshold, realizable.delta / 2, risk=1, loss=-1)


@by_distribution("claim14", *PREFIXES)
def claim14(realizable: Study) -> Comparison:
    """Backwards: the losses add up to at most 2kε(n), with probability 1 - δ/2."""
    threshold = 2 * realizable.allowance
    return realizable.tail("P(Σd > 2kε) ≤ δ/2", threshold, realizable.delta / 2, loss=1)


def _deviation(study: Study) -> Number:
    """√(8k ln(3/δ)), which by Azuma a martingale passes with chance at most δ/3."""
    return sqrt(8 * study.process.k * log(3 / study.delta))


def _best_total(study: Study) -> Fraction:
    """The best hypothesis's risk, summed along the process."""
    return study.process.k * study.data.best_risk()


@by_distribution("lemma15", "k", *PREFIXES)
def lemma15(noisy: Study) -> Comparison:
    """The mean excess risk is below ε(n) + √(72 ln(3/δ)/k), with probability at least 1 - δ."""
    claim = "P(mean excess ≥ ε + √(72·ln(3/δ)/k)) ≤ δ"
    threshold = _best_total(noisy) + noisy.allowance + 3 * _deviation(noisy)
    return noisy.tail(claim, threshold, noisy.delta, strict=False, risk=1)


@by_distribution("claim16", "k", *PREFIXES)
def claim16(noisy: Study) -> Comparison:
    """Forwards: excess risks pass excess losses by over √(8k ln(3/δ)) with chance at most δ/3."""
    claim = "P(Σexcess - Σd > √(8k·ln(3/δ))) ≤ δ/3"
    threshold = _best_total(noisy) + _deviation(noisy)
    return noisy.tail(claim, threshold, noisy.delta / 3, risk=1, loss=-1, best=1)


@by_distribution("claim17", "k", *PREFIXES)
def claim17(noisy: Study) -> Comparison:
    """Backwards: the same for the losses beyond each multiset's best hypothesis, and kε(n)."""
    claim = "P(Σd̃ > kε + √(8k·ln(3/δ))) ≤ δ/3"
    threshold = noisy.allowance + _deviation(noisy)
    return noisy.tail(claim, threshold, noisy.delta / 3, loss=1, fitted=-1)


@by_distribution("claim18", "k", *PREFIXES)
def claim18(noisy: Study) -> Comparison:
    """Backwards: the same for each multiset's best hypothesis against the distribution's."""
    claim = "P(Σ(d - d̃) > √(8k·ln(3/δ))) ≤ δ/3"
    return noisy.tail(claim, _deviation(noisy), noisy.delta / 3, fitted=1, best=-1)


@by_distribution("lemma21", "epsilon", "delta", *SIMULATION)
def lemma21(noisy: Study) -> Comparison:
    """Among k predictors of mean excess at most ε, validation on ln(k/δ)/ε² picks one within 3ε."""
    epsilon = noisy.settings.epsilon
    risks = noisy.data.risks(noisy.task)
    total_excess = Fraction(int((risks - risks.min()).sum()), noisy.data.total)
    # The predictors are the hypotheses, with the best repeated until the premise holds.
    k = max(len(risks), math.ceil(total_excess / epsilon))
    validation = math.ceil(log(k / noisy.delta) / epsilon**2)
    picks_badly = Risks(noisy.data, validation).erm_fails(3 * epsilon)
    return noisy.on_counts("P(excess > 3ε) ≤ 2δ", validation, picks_badly, 2 * noisy.delta)


@by_distribution("theorem3", "learner", "epsilon", "delta", *SIMULATION)
def theorem3(realizable: Study) -> Comparison:
    """Algorithm 1 is (ε, δ)-PAC on m(ε/8) + 24 ln(2/δ)/ε examples, the size that is proved."""
    return realizable.reduction()


@by_distribution("theorem4", "learner", "epsilon", "delta", *SIMULATION)
def theorem4(noisy: Study) -> Comparison:
    """Algorithm 2 is (ε, δ)-PAC with k = 1152 ln(6/δ)/ε² and t = 8 ln(2k/δ)/ε², as is proved."""
    return noisy.reduction()
