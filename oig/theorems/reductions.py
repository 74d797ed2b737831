"""The statements behind the two reductions: the identities, the claims and the theorems."""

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
from oig.theorems.statements import Comparison
from oig.theorems.study import PREFIXES, SIMULATION, Study, by_distribution


@by_distribution("forward-identity", "learner", "n")
def forward_identity(noisy: Study) -> list[Comparison]:
    """Given the examples so far, the mean loss on the next is the predictor's risk."""

    def risk(train: Examples) -> Fraction:
        laws = np.array([noisy.learner.law(train, x) for x in range(len(noisy.data.weights))])
        whole = math.lcm(*(p.denominator for p in laws.flat))
        return noisy.data.risk(Predictor(noisy.task, laws * whole, whole))

    return [_conditional("E[d | examples so far] = risk", noisy, 0, risk)]


@by_distribution("backward-identity", "learner", "n")
def backward_identity(noisy: Study) -> list[Comparison]:
    """Given the multiset with the next example in it, the mean loss is its leave-one-out error."""
    payments = cache(partial(noisy.learner.payments, noisy.task))

    def error(examples: Examples) -> Fraction:
        return leave_one_out(payments, examples) / sum(copies for _, _, copies in examples)

    return [_conditional("E[d | multiset] = leave-one-out error", noisy, 1, error)]


def _conditional(
    claim: str, study: Study, given: int, expected: Callable[[Examples], Fraction]
) -> Comparison:
    """The conditional mean of the last loss, where it is furthest from what is expected."""
    mass: dict[Examples, Fraction] = defaultdict(Fraction)
    loss = mass.copy()
    for *multisets, weight, paid in study.sequences:
        mass[multisets[given]] += weight
        loss[multisets[given]] += weight * paid
    sides = [(loss[key] / mass[key], expected(key)) for key in mass]
    left, right = max(sides, key=lambda pair: (abs(pair[0] - pair[1]), pair[0]))
    return Comparison(
        claim, left, "=", right, method="all ordered samples", note=f"{len(sides):,} multisets"
    )


@by_distribution("lemma11", *PREFIXES)
def lemma11(realizable: Study) -> list[Comparison]:
    """Multiplicative Azuma, on the losses read backwards, whose means add up to μ = kε(n)."""
    mean = realizable.allowance
    return realizable.tail(
        "P(Σd ≥ 3μ/2) ≤ exp(-μ/10)",
        mean * Fraction(3, 2),
        exp(mean * Fraction(-1, 10)),
        False,
        loss=1,
    )


@by_distribution("lemma12", *PREFIXES)
def lemma12(realizable: Study) -> list[Comparison]:
    """The prefix predictors' mean risk is at most 4ε(n), with probability 1 - δ."""
    mean = realizable.allowance
    return realizable.tail("P(ΣL > 4kε) ≤ δ", 4 * mean, realizable.delta, risk=1)


@by_distribution("claim13", *PREFIXES)
def claim13(realizable: Study) -> list[Comparison]:
    """Forwards: the risks exceed the losses by at most 2kε(n), with probability 1 - δ/2."""
    mean = realizable.allowance
    return realizable.tail(
        "P(ΣL - Σd > 2kε) ≤ δ/2", 2 * mean, realizable.delta / 2, risk=1, loss=-1
    )


@by_distribution("claim14", *PREFIXES)
def claim14(realizable: Study) -> list[Comparison]:
    """Backwards: the losses add up to at most 2kε(n), with probability 1 - δ/2."""
    mean = realizable.allowance
    return realizable.tail("P(Σd > 2kε) ≤ δ/2", 2 * mean, realizable.delta / 2, loss=1)


def _azuma(study: Study) -> tuple[Number, Number, Fraction]:
    """√(8k ln(3/δ)), kε(n), and k times the best risk."""
    k = study.process.k
    return (
        sqrt(8 * k * log(3 / study.delta)),
        study.allowance,
        k * study.data.best_risk(),
    )


@by_distribution("lemma15", "k", *PREFIXES)
def lemma15(noisy: Study) -> list[Comparison]:
    """The mean excess risk is below ε(n) + √(72 ln(3/δ)/k), with probability at least 1 - δ."""
    deviation, mean, best = _azuma(noisy)
    return noisy.tail(
        "P(mean excess ≥ ε + √(72·ln(3/δ)/k)) ≤ δ",
        best + mean + 3 * deviation,
        noisy.delta,
        False,
        risk=1,
    )


@by_distribution("claim16", "k", *PREFIXES)
def claim16(noisy: Study) -> list[Comparison]:
    """Forwards: excess risks pass excess losses by over √(8k ln(3/δ)) with chance at most δ/3."""
    deviation, _, best = _azuma(noisy)
    return noisy.tail(
        "P(Σexcess - Σd > √(8k·ln(3/δ))) ≤ δ/3",
        best + deviation,
        noisy.delta / 3,
        risk=1,
        loss=-1,
        best=1,
    )


@by_distribution("claim17", "k", *PREFIXES)
def claim17(noisy: Study) -> list[Comparison]:
    """Backwards: the same for the losses beyond each multiset's best hypothesis, and kε(n)."""
    deviation, mean, _ = _azuma(noisy)
    return noisy.tail(
        "P(Σd̃ > kε + √(8k·ln(3/δ))) ≤ δ/3", mean + deviation, noisy.delta / 3, loss=1, fitted=-1
    )


@by_distribution("claim18", "k", *PREFIXES)
def claim18(noisy: Study) -> list[Comparison]:
    """Backwards: the same for each multiset's best hypothesis against the distribution's."""
    return noisy.tail(
        "P(Σ(d - d̃) > √(8k·ln(3/δ))) ≤ δ/3", _azuma(noisy)[0], noisy.delta / 3, fitted=1, best=-1
    )


@by_distribution("lemma21", "epsilon", "delta", *SIMULATION)
def lemma21(noisy: Study) -> list[Comparison]:
    """Among k predictors of mean excess at most ε, validation on ln(k/δ)/ε² picks one within 3ε."""
    # The predictors are the hypotheses, with the best repeated until the premise holds.
    epsilon, risks = noisy.settings.epsilon, noisy.data.risks(noisy.task)
    k = max(
        len(risks),
        math.ceil(Fraction(int((risks - risks.min()).sum()), noisy.data.total) / epsilon),
    )
    t = math.ceil(log(k / noisy.delta) / epsilon**2)
    return noisy.on_counts(
        "P(excess > 3ε) ≤ 2δ", t, Risks(noisy.data, t).erm_fails(3 * epsilon), 2 * noisy.delta
    )


@by_distribution("theorem3", "learner", "epsilon", "delta", *SIMULATION)
def theorem3(realizable: Study) -> list[Comparison]:
    """Algorithm 1 is (ε, δ)-PAC on m(ε/8) + 24 ln(2/δ)/ε examples, the size that is proved."""
    return realizable.reduction()


@by_distribution("theorem4", "learner", "epsilon", "delta", *SIMULATION)
def theorem4(noisy: Study) -> list[Comparison]:
    """Algorithm 2 is (ε, δ)-PAC with k = 1152 ln(6/δ)/ε² and t = 8 ln(2k/δ)/ε², as is proved."""
    return noisy.reduction()
