"""The one mechanism behind the statements about learners: a class, a learner, a distribution."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import product
from typing import Any

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.learners.base import Learner
from oig.learners.named import LearnerLike, as_learner
from oig.measures.batch import Batch, Column, Inapplicable, quantity
from oig.measures.quantities import each
from oig.pac.chance import Chance, Event, chance
from oig.pac.distributions import Distribution
from oig.pac.experiment import default_distribution, default_learner, run_trials
from oig.pac.guarantees import proven_rate
from oig.pac.plans import paper_plan
from oig.pac.process import MAX_SIMULATED, Process
from oig.reals import Number, log, sqrt
from oig.theorems.statements import Claim, Comparison, statement
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

MAX_ENUMERATED = 100_000
_CONFIDENCE = 0.999

# The settings that each kind of check reads.
SIMULATION = ("trials", "seed")
PREFIXES = ("learner", "n", "delta", *SIMULATION)


@dataclass(frozen=True)
class Settings:
    """What the statements are tried on. By default their bounds are not vacuous."""

    learner: LearnerLike | None = None
    distribution: Distribution | None = None
    n: int | None = None
    k: int | None = None
    epsilon: Fraction = Fraction(1, 5)
    delta: Fraction = Fraction(1, 4)
    trials: int = 30
    seed: int = 0

    def __post_init__(self) -> None:
        if any(size is not None and size < 1 for size in (self.n, self.k, self.trials)):
            raise InputError("n, k and the trials are at least 1")


class Study:
    """One class in one setting, with a learner that is credited with the proven rate."""

    def __init__(self, hypotheses: HypothesisClass, agnostic: bool, settings: Settings) -> None:
        self.task = Task(hypotheses, agnostic)
        self.settings = settings
        if (hypotheses.table < 0).all():
            raise Inapplicable("no hypothesis is defined on the sample")
        self.rate = proven_rate(hypotheses, agnostic)

    @property
    def delta(self) -> Fraction:
        return self.settings.delta

    @cached_property
    def learner(self) -> Learner:
        chosen = self.settings.learner
        return default_learner(self.task) if chosen is None else as_learner(self.task, chosen)

    @cached_property
    def data(self) -> Distribution:
        given, hypotheses = self.settings.distribution, self.task.hypotheses
        if given is None:
            return default_distribution(self.task)
        data = Distribution(
            hypotheses, {(r["point"], r["label"]): r["weight"] for r in given.records()}
        )
        if not self.task.agnostic and data.best_risk():
            raise Inapplicable("it needs a realizable distribution")
        return data

    @property
    def premise(self) -> str:
        """What a failure may refute instead of the statement."""
        given = self.settings.learner is not None
        formula = self.rate.formula if self.task.agnostic or self.rate.scale else "1/m"
        return f"; assuming the rate {formula} of {self.learner.name}" * given

    def error(self, m: int) -> Number:
        """The proven rate at m, exactly."""
        if self.task.agnostic:
            return sqrt(log(len(self.task.hypotheses)) * Fraction(1, 2 * m))
        return Fraction(max(1, int(self.rate.scale)), m)

    @cached_property
    def process(self) -> Process:
        settings = self.settings
        if self.task.agnostic:
            n, k = settings.n or 1000, settings.k or 4000
        else:  # Lemma 12 fixes k
            n = settings.n or 8 * math.floor(self.error(1))
            k = math.ceil(3 * log(2 / self.delta) / self.error(n))
        return Process(self.learner, self.data, n, k, settings.trials, settings.seed)

    @property
    def allowance(self) -> Number:
        """kε(n), which bounds the process's total mean loss."""
        return self.process.k * self.error(self.process.n)

    def tail(
        self, claim: str, threshold: Number, bound: Number, strict: bool = True, **signs: int
    ) -> list[Comparison]:
        """A sum along the prefix process exceeds `threshold` with probability at most `bound`."""
        process = self.process
        sizes = f"n = {process.n}, k = {process.k}{self.premise}"
        found = bounded(claim, process.tail(threshold, strict, **signs), bound, sizes)
        most = process.k * max(1, sum(sign > 0 for sign in signs.values()))
        reachable = threshold < most if strict else threshold <= most
        return [found if reachable else replace(found, trivial=0)]

    def on_counts(self, claim: str, m: int, event: Event, bound: Number) -> list[Comparison]:
        found = chance(self.data, m, event, 100 * self.settings.trials, self.settings.seed)
        return [bounded(claim, found, bound, f"m = {m}, ε = {self.settings.epsilon}")]

    def reduction(self) -> list[Comparison]:
        settings = self.settings
        sizes = paper_plan(settings.epsilon, self.delta, self.rate, self.task.agnostic)
        work = sizes.k * self.learner.work(sizes.examples)
        require(settings.trials * work, MAX_SIMULATED, "numbers to simulate")
        run = run_trials(self.task, self.learner, self.data, sizes, settings.trials, settings.seed)
        note = f"{sizes.examples:,} examples, ε = {sizes.epsilon}{self.premise}"
        return [bounded("P(excess risk > ε) ≤ δ", run.failure_rate(), self.delta, note)]

    @cached_property
    def sequences(self) -> list[tuple[Examples, Examples, Fraction, Fraction]]:
        """Each ordered sample's multiset without and with its last, its chance, the last loss."""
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


def by_distribution(name: str, *reads: str) -> Callable[[Claim], Claim]:
    """Register a statement about one distribution, which also reads these `Settings`."""
    return statement(name, reads=("distribution", *reads), most_classes=1)
