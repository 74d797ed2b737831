"""Statements about learners: Lemma 22, determinism, the martingale claims and the lecture's bounds."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.graphs.multisets import Examples, Quotient, count_multisets
from oig.graphs.rates import RateSearch
from oig.learners.base import Learner, Predictor
from oig.learners.baselines import Subsampled
from oig.learners.named import LearnerLike, as_learner
from oig.learners.optimal import optimal
from oig.learners.scoring import count_labelled, leave_one_out, worst_case
from oig.pac.chance import Chance, Event, chance
from oig.pac.distributions import Distribution
from oig.pac.experiment import default_distribution, default_learner, run_trials
from oig.pac.lecture import Risks, erm_sample_sizes, hoeffding_bound
from oig.pac.plans import paper_plan, proven_rate
from oig.pac.process import MAX_SIMULATED, Process
from oig.reals import Number, exp, log, sqrt
from oig.theorems.batch import Batch, Column, Inapplicable, quantity
from oig.theorems.quantities import each
from oig.theorems.statements import Comparison, statement
from oig_solvers.limits import require

MAX_ENUMERATED = 100_000
_CONFIDENCE = 0.999


@dataclass(frozen=True)
class Settings:
    """What these statements are tried on. Each has defaults under which its bound says something."""

    learner: LearnerLike | None = None
    distribution: Distribution | None = None
    n: int | None = None
    k: int | None = None
    epsilon: Fraction = Fraction(1, 5)
    delta: Fraction = Fraction(1, 4)
    trials: int = 30
    seed: int = 0


class Study:
    """One class in one setting, with a learner that is credited with the proven rate."""

    def __init__(self, hypotheses: HypothesisClass, agnostic: bool, settings: Settings) -> None:
        self.task, self.settings, self.delta = Task(hypotheses, agnostic), settings, settings.delta
        self.rate = proven_rate(hypotheses, agnostic)

    @cached_property
    def learner(self) -> Learner:
        chosen = self.settings.learner
        return default_learner(self.task) if chosen is None else as_learner(self.task, chosen)

    @cached_property
    def data(self) -> Distribution:
        given, hypotheses = self.settings.distribution, self.task.hypotheses
        if given is None:
            defined = (hypotheses.table >= 0).any(axis=1)
            return default_distribution(self.task, int(np.flatnonzero(defined)[defined.sum() // 2]))
        data = Distribution(
            hypotheses, {(r["point"], r["label"]): r["weight"] for r in given.records()}
        )
        if not self.task.agnostic and data.best_risk():
            raise Inapplicable("it needs a realizable distribution")
        return data

    def error(self, m: int) -> Number:
        """The proven rate at m, exactly."""
        if self.task.agnostic:
            return sqrt(log(len(self.task.hypotheses)) * Fraction(1, 2 * m))
        return Fraction(max(1, int(self.rate.scale)), m)

    @cached_property
    def process(self) -> Process:
        settings = self.settings
        n = settings.n or (1000 if self.task.agnostic else int(8 * self.error(1)))  # type: ignore[arg-type]
        k = (
            (settings.k or 4000)
            if self.task.agnostic
            else math.ceil(3 * log(2 / self.delta) / self.error(n))
        )
        return Process(self.learner, self.data, n, k, settings.trials, settings.seed)

    def tail(
        self, claim: str, threshold: Number, bound: Number, strict: bool = True, **signs: int
    ) -> list[Comparison]:
        """A sum along the prefix process exceeds `threshold` with probability at most `bound`."""
        process = self.process
        found = bounded(
            claim,
            process.tail(threshold, strict, **signs),
            bound,
            f"n = {process.n}, k = {process.k}",
        )
        reachable = threshold < process.k * max(1, sum(sign > 0 for sign in signs.values()))
        return [found if reachable else replace(found, trivial=0)]

    def on_counts(self, claim: str, m: int, event: Event, bound: Number) -> list[Comparison]:
        found = chance(self.data, m, event, 100 * self.settings.trials, self.settings.seed)
        return [bounded(claim, found, bound, f"m = {m}, ε = {self.settings.epsilon}")]

    def reduction(self) -> list[Comparison]:
        settings = self.settings
        sizes = paper_plan(settings.epsilon, self.delta, self.rate, self.task.agnostic)
        cells = max(self.data.weights.size, len(self.task.hypotheses) // 8)
        require(settings.trials * sizes.k * cells, MAX_SIMULATED, "numbers to simulate")
        run = run_trials(self.task, self.learner, self.data, sizes, settings.trials, settings.seed)
        note = f"{sizes.examples:,} examples, ε = {sizes.epsilon}"
        return [bounded("P(excess risk > ε) ≤ δ", run.failure_rate(), self.delta, note)]

    @cached_property
    def sequences(self) -> list[tuple[Examples, Examples, Fraction, Fraction]]:
        """For each ordered sample: its multiset without and with the last, its chance, that loss."""
        support = np.argwhere(self.data.weights).tolist()
        m = (self.settings.n or (2 if len(support) <= 30 else 1)) + 1
        require(len(support) ** min(m, 64), MAX_ENUMERATED, "ordered samples", "take a smaller n")
        law, found = cache(self.learner.law), list[Any]()
        for sample in product(map(tuple, support), repeat=m):
            (x, y), weight = sample[-1], math.prod(int(self.data.weights[cell]) for cell in sample)
            before, after = (
                tuple(sorted((*cell, c) for cell, c in Counter(part).items()))
                for part in (sample[:-1], sample)
            )
            found.append(
                (before, after, Fraction(weight, self.data.total**m), 1 - law(before, x)[y])
            )
        return found


def bounded(claim: str, found: Chance, bound: Number, note: str) -> Comparison:
    if found.trials is None:
        return Comparison(claim, found.value, "≤", bound, 1, note=note, method="exact probability")
    consistent = bool(Fraction(found.interval(_CONFIDENCE)[0]) <= bound)
    method = f"simulated, {found.trials:,} trials"
    return Comparison(
        claim, found.value, "≤", bound, 1, note=note, method=method, consistent=consistent
    )


@quantity
def realizable(batch: Batch) -> Column:
    return each(batch, lambda found: Study(found, False, batch.settings or Settings()))


@quantity
def noisy(batch: Batch) -> Column:
    return each(batch, lambda found: Study(found, True, batch.settings or Settings()))


by_class = partial(statement, most_classes=30)
by_distribution = partial(statement, most_classes=1)


@by_class("lemma22")
def lemma22(realizable: Study, noisy: Study) -> list[Comparison]:
    """Training on a random subsample keeps a learner's error at the next size, so rates never rise."""
    found, n = [], realizable.settings.n or 2
    for study in (realizable, noisy):
        task, chosen = study.task, study.settings.learner
        require(count_labelled(task, n + 1, MAX_ENUMERATED), MAX_ENUMERATED, "labelled samples")
        learner, rates = optimal(task) if chosen is None else study.learner, RateSearch(task)
        wrapped = worst_case(task, Subsampled(learner, n - 1), n + 1)[0]
        details: Any = {"method": "all labelled samples", "note": f"n = {n}"}
        found += [
            Comparison(
                f"{task}: wrapped error at n + 1 ≤ error at n",
                wrapped,
                "≤",
                worst_case(task, learner, n)[0],
                **details,
            ),
            Comparison(
                f"{task}: ε(n + 1) ≤ ε(n)", rates.at(n + 1).value, "≤", rates.at(n).value, **details
            ),
        ]
    return found


@quantity
def deterministic_error(batch: Batch) -> Column:
    """The best deterministic agnostic learner's error on one disputed point, repeated."""
    if batch.universe.hypotheses.is_partial:
        raise Inapplicable("it needs a class with no undefined labels")

    def best(found: HypothesisClass) -> tuple[Fraction, int] | None:
        k, disputed = len(found.labels), np.flatnonzero(np.ptp(found.table, axis=0))
        if not len(disputed):
            return None
        n = max(n for n in range(1, 7) if n == 1 or k ** min(count_multisets(k, n - 1), 64) <= 5000)
        problem = Quotient(Task(found, True), {int(disputed[0]): n}).problem()
        base, vertex, option, cost = problem.linear
        picked = (
            np.indices((k,) * problem.edges).reshape(problem.edges, -1)[option // k]
            == (option % k)[:, None]
        )
        loads = base[:, None] + (np.arange(problem.vertices)[:, None] == vertex) @ (
            cost[:, None] * picked
        )
        return Fraction(int(loads.max(axis=0).min()), n), n

    return each(batch, best, "all deterministic learners")


@statement("deterministic-agnostic", most_classes=1000)
def deterministic_agnostic(deterministic_error: tuple[Fraction, int] | None) -> list[Comparison]:
    """With two or more hypotheses, no deterministic agnostic learner has error below 1/2."""
    if deterministic_error is None:
        return []
    error, n = deterministic_error
    return [
        Comparison(
            "1/2 ≤ deterministic error", Fraction(1, 2), "≤", error, note=f"one point, {n} copies"
        )
    ]


@by_distribution("forward-identity")
def forward_identity(noisy: Study) -> list[Comparison]:
    """Given the examples so far, the mean loss on the next is the predictor's risk."""

    def risk(train: Examples) -> Fraction:
        laws = np.array([noisy.learner.law(train, x) for x in range(len(noisy.data.weights))])
        whole = math.lcm(*(p.denominator for p in laws.flat))
        return noisy.data.risk(Predictor(noisy.task, laws * whole, whole))

    return [_conditional("E[d | examples so far] = risk", noisy, 0, risk)]


@by_distribution("backward-identity")
def backward_identity(noisy: Study) -> list[Comparison]:
    """Given the multiset with the next example in it, the mean loss is its leave-one-out error."""
    payments = cache(partial(noisy.learner.payments, noisy.task))

    def error(examples: Examples) -> Fraction:
        return leave_one_out(payments, examples) / sum(copies for _, _, copies in examples)

    return [_conditional("E[d | multiset] = leave-one-out error", noisy, 1, error)]


def _conditional(claim: str, study: Study, given: int, expected: Any) -> Comparison:
    """The conditional mean of the last loss, where it is furthest from what is expected."""
    mass, loss = Counter[Any](), Counter[Any]()
    for *multisets, weight, paid in study.sequences:
        mass[multisets[given]] += weight  # type: ignore[assignment]
        loss[multisets[given]] += weight * paid  # type: ignore[assignment]
    sides = [(Fraction(loss[key]) / mass[key], expected(key)) for key in mass]
    left, right = max(sides, key=lambda pair: (abs(pair[0] - pair[1]), pair[0]))
    return Comparison(
        claim, left, "=", right, method="all ordered samples", note=f"{len(sides):,} multisets"
    )


@by_distribution("lemma11")
def lemma11(realizable: Study) -> list[Comparison]:
    """Multiplicative Azuma, on the losses read backwards, whose means add up to μ = kε(n)."""
    mean = realizable.process.k * realizable.error(realizable.process.n)
    return realizable.tail(
        "P(Σd ≥ 3μ/2) ≤ exp(-μ/10)",
        mean * Fraction(3, 2),
        exp(mean * Fraction(-1, 10)),
        False,
        loss=1,
    )


@by_distribution("lemma12")
def lemma12(realizable: Study) -> list[Comparison]:
    """The prefix predictors' mean risk is at most 4ε(n), with probability 1 - δ."""
    mean = realizable.process.k * realizable.error(realizable.process.n)
    return realizable.tail("P(ΣL > 4kε) ≤ δ", 4 * mean, realizable.delta, risk=1)


@by_distribution("claim13")
def claim13(realizable: Study) -> list[Comparison]:
    """Forwards: the risks exceed the losses by at most 2kε(n), with probability 1 - δ/2."""
    mean = realizable.process.k * realizable.error(realizable.process.n)
    return realizable.tail(
        "P(ΣL - Σd > 2kε) ≤ δ/2", 2 * mean, realizable.delta / 2, risk=1, loss=-1
    )


@by_distribution("claim14")
def claim14(realizable: Study) -> list[Comparison]:
    """Backwards: the losses add up to at most 2kε(n), with probability 1 - δ/2."""
    mean = realizable.process.k * realizable.error(realizable.process.n)
    return realizable.tail("P(Σd > 2kε) ≤ δ/2", 2 * mean, realizable.delta / 2, loss=1)


def _azuma(study: Study) -> tuple[Number, Number, Fraction]:
    """√(8k ln(3/δ)), kε(n), and k times the best risk."""
    k = study.process.k
    return (
        sqrt(8 * k * log(3 / study.delta)),
        k * study.error(study.process.n),
        k * study.data.best_risk(),
    )


@by_distribution("lemma15")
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


@by_distribution("claim16")
def claim16(noisy: Study) -> list[Comparison]:
    """Forwards: excess risks exceed excess losses by at most √(8k ln(3/δ)), with probability 1 - δ/3."""
    deviation, _, best = _azuma(noisy)
    return noisy.tail(
        "P(Σexcess - Σd > √(8k·ln(3/δ))) ≤ δ/3",
        best + deviation,
        noisy.delta / 3,
        risk=1,
        loss=-1,
        best=1,
    )


@by_distribution("claim17")
def claim17(noisy: Study) -> list[Comparison]:
    """Backwards: the same for the losses beyond each multiset's best hypothesis, and kε(n)."""
    deviation, mean, _ = _azuma(noisy)
    return noisy.tail(
        "P(Σd̃ > kε + √(8k·ln(3/δ))) ≤ δ/3", mean + deviation, noisy.delta / 3, loss=1, fitted=-1
    )


@by_distribution("claim18")
def claim18(noisy: Study) -> list[Comparison]:
    """Backwards: the same for each multiset's best hypothesis against the distribution's."""
    return noisy.tail(
        "P(Σ(d - d̃) > √(8k·ln(3/δ))) ≤ δ/3", _azuma(noisy)[0], noisy.delta / 3, fitted=1, best=-1
    )


@by_distribution("lemma21")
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


@by_distribution("theorem3")
def theorem3(realizable: Study) -> list[Comparison]:
    """Algorithm 1 is (ε, δ)-PAC on m(ε/8) + 24 ln(2/δ)/ε examples, the size that is proved."""
    return realizable.reduction()


@by_distribution("theorem4")
def theorem4(noisy: Study) -> list[Comparison]:
    """Algorithm 2 is (ε, δ)-PAC with k = 1152 ln(6/δ)/ε² and t = 8 ln(2k/δ)/ε², as is proved."""
    return noisy.reduction()


def _lecture(study: Study, bound: str) -> tuple[int, Risks, Fraction]:
    epsilon = study.settings.epsilon
    m = erm_sample_sizes(len(study.task.hypotheses), epsilon, study.delta)[bound]
    return m, Risks(study.data, m), epsilon


@by_distribution("erm-realizable")
def erm_realizable(realizable: Study) -> list[Comparison]:
    """On ln(|H|/δ)/ε realizable examples, every ERM is (ε, δ)-PAC."""
    m, risks, epsilon = _lecture(realizable, "realizable")
    return realizable.on_counts(
        "P(worst ERM's risk > ε) ≤ δ", m, risks.erm_fails(epsilon), realizable.delta
    )


@by_distribution("uniform-convergence")
def uniform_convergence(noisy: Study) -> list[Comparison]:
    """ln(2|H|/δ)/(2ε²) examples are ε-representative, with probability 1 - δ."""
    m, risks, epsilon = _lecture(noisy, "uniform_convergence")
    return noisy.on_counts("P(not ε-representative) ≤ δ", m, risks.strays(epsilon), noisy.delta)


@by_distribution("erm-agnostic")
def erm_agnostic(noisy: Study) -> list[Comparison]:
    """On 2 ln(2|H|/δ)/ε² examples, every ERM is agnostically (ε, δ)-PAC."""
    m, risks, epsilon = _lecture(noisy, "agnostic")
    return noisy.on_counts(
        "P(worst ERM's excess > ε) ≤ δ", m, risks.erm_fails(epsilon), noisy.delta
    )


@by_distribution("representative")
def representative(noisy: Study) -> list[Comparison]:
    """On an ε/2-representative sample, every ERM has excess risk at most ε."""
    m, epsilon = noisy.settings.n or 8, noisy.settings.epsilon
    risks = Risks(noisy.data, m)
    fails, strays = risks.erm_fails(epsilon), risks.strays(epsilon / 2)
    return noisy.on_counts(
        "P(ε/2-representative, yet ERM fails) ≤ 0", m, lambda v: fails(v) & ~strays(v), 0
    )


@by_distribution("hoeffding")
def hoeffding(noisy: Study) -> list[Comparison]:
    """The first hypothesis's training risk strays over ε with probability at most 2 exp(-2mε²)."""
    m, epsilon = noisy.settings.n or 12, noisy.settings.epsilon
    event = Risks(noisy.data, m).strays(epsilon, slice(1))
    return noisy.on_counts(
        "P(|L_S - L_D| > ε) ≤ 2·exp(-2mε²)", m, event, hoeffding_bound(m, epsilon)
    )
