"""The one mechanism behind the statements about learners: a class, a learner, a distribution."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.learners.base import Learner
from oig.learners.named import LearnerLike, as_learner
from oig.measures.batch import Batch, Inapplicable
from oig.measures.columns import Column
from oig.measures.declaration import Role, built_in
from oig.pac.chance import Chance, Event, chance
from oig.pac.distributions import Distribution
from oig.pac.experiment import default_distribution, default_learner, run_trials
from oig.pac.guarantees import proven_rate
from oig.pac.plans import paper_plan
from oig.pac.process import MAX_SIMULATED, Process
from oig.reals import Number, log, sqrt
from oig.theorems.comparisons import Comparison
from oig.theorems.statements import Claim, statement
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

MAX_ENUMERATED = 100_000
HUGE_POWER = 64  # is past every limit here, so a larger one is not computed
_CONFIDENCE = 0.999  # with which a simulation has to exceed a bound, to refute it
_DRAWS_A_TRIAL = 100  # of count vectors, which are far cheaper than a learner's run
_SMALL_SUPPORT = 30  # examples, up to which all ordered triples are enumerated by default

# Default sizes of the prefix process, at which its bounds are not vacuous.
_AGNOSTIC_EXAMPLES = 1000
_AGNOSTIC_PREFIXES = 4000
_REALIZABLE_EXAMPLES = 8  # for each unit of the rate's constant

# The settings that each kind of check reads.
SIMULATION = ("trials", "seed")
PREFIXES = ("learner", "n", "delta", *SIMULATION)


@dataclass(frozen=True)
class Settings:
    """What the statements are tried on. A checkpoint stores these fields."""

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


class OrderedSample(NamedTuple):
    """Examples in the order drawn, of which the learner meets the last after the others."""

    before: Examples  # the multiset without the last
    after: Examples  # and with it
    chance: Fraction
    loss: Fraction  # the learner's mean loss on the last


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
        given = self.settings.distribution
        if given is None:
            return default_distribution(self.task)
        weights = {(each["point"], each["label"]): each["weight"] for each in given.records()}
        data = Distribution(self.task.hypotheses, weights)
        if not self.task.agnostic and data.best_risk() > 0:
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
        if self.task.agnostic:
            n = settings.n or _AGNOSTIC_EXAMPLES
            k = settings.k or _AGNOSTIC_PREFIXES
        else:
            n = settings.n or _REALIZABLE_EXAMPLES * math.floor(self.error(1))
            k = math.ceil(3 * log(2 / self.delta) / self.error(n))  # as Lemma 12 fixes it
        return Process(self.learner, self.data, n, k, settings.trials, settings.seed)

    @property
    def allowance(self) -> Number:
        """kε(n), which bounds the process's total mean loss."""
        return self.process.k * self.error(self.process.n)

    def tail(
        self, claim: str, threshold: Number, bound: Number, *, strict: bool = True, **signs: int
    ) -> Comparison:
        """A sum along the prefix process exceeds `threshold` with probability at most `bound`.

        `signs` gives the sum, by the names of the process's terms. Unless `strict`, it is enough
        to reach the threshold.
        """
        process = self.process
        note = self._with_premise(f"n = {process.n}, k = {process.k}")
        found = _at_most(claim, process.tail(threshold, strict, **signs), bound, note)
        positive_terms = sum(sign > 0 for sign in signs.values())
        largest_sum = process.k * max(1, positive_terms)
        can_happen = threshold < largest_sum if strict else threshold <= largest_sum
        return found if can_happen else replace(found, trivial=0)

    def on_counts(self, claim: str, m: int, event: Event, bound: Number) -> Comparison:
        """An event of the counts of m examples has probability at most `bound`."""
        settings = self.settings
        found = chance(self.data, m, event, _DRAWS_A_TRIAL * settings.trials, settings.seed)
        return _at_most(claim, found, bound, f"m = {m}, ε = {settings.epsilon}")

    def reduction(self) -> Comparison:
        """The setting's algorithm is PAC, at the size that the paper's proof gives."""
        settings = self.settings
        sizes = paper_plan(settings.epsilon, self.delta, self.rate, self.task.agnostic)
        work = sizes.k * self.learner.work(sizes.examples)
        require(settings.trials * work, MAX_SIMULATED, "numbers to simulate")
        run = run_trials(self.task, self.learner, self.data, sizes, settings.trials, settings.seed)
        note = self._with_premise(f"{sizes.examples:,} examples, ε = {sizes.epsilon}")
        return _at_most("P(excess risk > ε) ≤ δ", run.failure_rate(), self.delta, note)

    @cached_property
    def ordered_samples(self) -> list[OrderedSample]:
        """All those of n + 1 examples that have some chance."""
        weights = self.data.weights
        support = [(x, y) for x, y in np.argwhere(weights).tolist()]
        default_n = 2 if len(support) <= _SMALL_SUPPORT else 1
        m = (self.settings.n or default_n) + 1
        count = len(support) ** min(m, HUGE_POWER)
        require(count, MAX_ENUMERATED, "ordered samples", "take a smaller n")

        law = cache(self.learner.law)
        found = []
        for sample in product(support, repeat=m):
            before = _multiset(sample[:-1])
            point, label = sample[-1]
            weight = math.prod(int(weights[example]) for example in sample)
            probability = Fraction(weight, self.data.total**m)
            loss = 1 - law(before, point)[label]
            found.append(OrderedSample(before, _multiset(sample), probability, loss))
        return found

    def _with_premise(self, note: str) -> str:
        """With the user's learner, a failure may refute its rate and not the statement."""
        if self.settings.learner is None:
            return note
        formula = self.rate.formula if self.task.agnostic or self.rate.scale else "1/m"
        return f"{note}; assuming the rate {formula} of {self.learner.name}"


def _multiset(examples: Sequence[tuple[int, int]]) -> Examples:
    return tuple(sorted((x, y, copies) for (x, y), copies in Counter(examples).items()))


def _at_most(claim: str, found: Chance, bound: Number, note: str) -> Comparison:
    """A probability, exact or simulated, against its bound."""
    exact = Comparison(
        claim, found.value, "≤", bound, trivial=1, note=note, method="exact probability"
    )
    if found.trials is None:
        return exact
    lowest, _ = found.interval(_CONFIDENCE)
    method = f"simulated, {found.trials:,} trials"
    return replace(exact, method=method, consistent=Fraction(lowest) <= bound)


@built_in(Role.PARAMETER, invariant=True)
def realizable(batch: Batch) -> Column[Study]:
    """The class under a distribution that one of its rows fits."""
    return _studies(batch, agnostic=False)


@built_in(Role.PARAMETER, invariant=True)
def noisy(batch: Batch) -> Column[Study]:
    """The class under any distribution."""
    return _studies(batch, agnostic=True)


def _studies(batch: Batch, agnostic: bool) -> Column[Study]:
    settings = batch.settings
    assert isinstance(settings, Settings)
    return batch.each(lambda found: Study(found, agnostic, settings))


def by_distribution[C: Claim](name: str, *reads: str) -> Callable[[C], C]:
    """Register a statement about one distribution, which also reads these `Settings`."""
    return statement(name, reads=("distribution", *reads), most_classes=1)
