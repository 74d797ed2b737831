"""Learners to compare against: ERM and Hedge."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.learners.base import Learner, Part, counts_of, size_of
from oig.learners.laws import Law, blend, certain
from oig.learners.subsamples import count_subsamples, subsamples
from oig.learners.view import least_of
from oig_solvers.support.arrays import Flags, Floats, Integers, Objects
from oig_solvers.support.errors import InputError, unknown
from oig_solvers.support.limits import require

MAX_HEDGE_LOSS = 1000  # units, since an exact weight is a power with that exponent
TIES = ("first", "random", "worst")

_FACTOR_DENOMINATOR = 10**6  # at most, of Hedge's factor; that is within about 10^-12 of e^-η
_NUMBERS_A_STEP = 100  # of a matrix product, in `exact_work`
_LOSSES_A_STEP = 10_000  # in the exponents of Hedge's common denominator


class _Proper(Learner, built_in=True):
    """Predicts as one hypothesis does, and the first label where that is undefined."""

    def _labels_at(self, test: int) -> Integers:
        """What each hypothesis predicts."""
        labels: Integers = np.maximum(self.task.hypotheses.table[:, test], 0)
        return labels

    def _mixture(self, weights: Flags | Objects, test: int) -> Law:
        """The law of a hypothesis that is drawn in proportion to these whole weights."""
        labels = self._labels_at(test)
        total = int(weights.sum())
        return tuple(Fraction(int(weights[labels == y].sum()), total) for y in range(self.task.k))

    def _parts(self, weights: Flags | Objects) -> Iterator[Part]:
        """The same draw, as a law of whole functions."""
        total = int(weights.sum())
        for row in np.flatnonzero(weights).tolist():
            labels = np.maximum(self.task.hypotheses.table[row], 0).tolist()
            yield Part.fixed(Fraction(int(weights[row]), total), labels, self.task.k)

    def _draw(
        self, weights: Flags | Floats, rng: np.random.Generator, points: Sequence[int]
    ) -> Flags:
        """One hypothesis for each row of (batch, hypotheses) weights, as `fit` gives it."""
        ends = np.cumsum(weights, axis=1, dtype=float)
        marks = rng.random((len(ends), 1)) * ends[:, -1:]
        chosen = (ends <= marks).sum(axis=1)
        labels = np.maximum(self.task.hypotheses.table[chosen][:, points], 0)
        picks: Flags = labels[:, :, None] == np.arange(self.task.k)
        return picks


class ERM(_Proper, built_in=True):
    """A hypothesis of least training loss. The worst tie needs the truth, so it only scores."""

    enough_copies = 1

    def __init__(self, task: Task, tie: str = "first") -> None:
        if tie not in TIES:
            raise unknown("tie rule", tie, TIES)
        super().__init__(task)
        self.tie = tie
        self.name = f"ERM ({tie} tie)"

    def law(self, train: Examples, test: int) -> Law:
        self._require_predictable()
        minimisers = self._minimisers_on(train)
        if self.tie == "first":  # a mixture of one, which scoring asks for very often
            return certain(int(self._labels_at(test)[minimisers.argmax()]), self.task.k)
        return self._mixture(minimisers, test)

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
        self._require_predictable()
        return self._draw(self._minimisers(counts), rng, points)

    def predictor_law(self, train: Examples) -> Iterator[Part]:
        self._require_predictable()
        return self._parts(self._minimisers_on(train))

    def exact_work(self, train: Examples) -> int:
        search = self.work(size_of(train)) // _NUMBERS_A_STEP
        return search + int(self._minimisers_on(train).sum()) * super().exact_work(train)

    def payments(self, task: Task, train: Examples, test: int) -> Sequence[Fraction]:
        if self.tie != "worst":
            return super().payments(task, train, test)
        predictions = self._labels_at(test)[self._minimisers_on(train)]
        worst_costs = task.costs[predictions].max(axis=0)
        return [Fraction(cost) for cost in worst_costs.tolist()]

    def _require_predictable(self) -> None:
        if self.tie == "worst":
            raise InputError("ERM's worst tie depends on the true label, so it can only be scored")

    def _minimisers(self, counts: Integers) -> Flags:
        """(batch, hypotheses): those of least loss that the tie rule may choose."""
        losses = self._view.losses(counts)
        if self.tie != "first":
            return least_of(losses)
        first: Flags = np.arange(losses.shape[1]) == losses.argmin(axis=1)[:, None]
        return first

    def _minimisers_on(self, train: Examples) -> Flags:
        batch = counts_of(self.task, train)[None]
        chosen: Flags = self._minimisers(batch)[0]
        return chosen


class Hedge(_Proper, built_in=True):
    """Exponential weights in a random order, with excess at most √(ln|H| / 2m) on m slots.

    The factor e^-η is replaced by a fraction within about 10^-12 of it, so that the law is exact.
    """

    name = "Hedge"

    def __init__(self, task: Task) -> None:
        task.require_unit_loss("Hedge")
        super().__init__(task)

    def law(self, train: Examples, test: int) -> Law:
        mixtures = ((chance, self._mixture(each, test)) for chance, each in self._stages(train))
        return blend(mixtures, self.task.k)

    def predictor_law(self, train: Examples) -> Iterator[Part]:
        total = np.zeros(len(self.task.hypotheses), object)  # each one's chance, times `scale`
        scale = 1
        for chance, weights in self._stages(train):
            share = chance / weights.sum()
            common = math.lcm(scale, share.denominator)
            total *= common // scale
            total += weights * (share.numerator * (common // share.denominator))
            scale = common
        return self._parts(total)

    def exact_work(self, train: Examples) -> int:
        stages = count_subsamples(train)
        # Each stage lengthens the common denominator, and more so with more examples.
        lengthening = 1 + stages * size_of(train) // _LOSSES_A_STEP
        return len(self.task.hypotheses) * (stages * lengthening + super().exact_work(train))

    def _stages(self, train: Examples) -> Iterator[tuple[Fraction, Objects]]:
        """For each set of examples that may come before the test point: its chance, and weights."""
        examples = size_of(train)
        most_loss = examples * int(self.task.costs.max())
        require(most_loss, MAX_HEDGE_LOSS, "units of loss in Hedge's exact law")
        factor = Fraction(math.exp(-self._rate(examples))).limit_denominator(_FACTOR_DENOMINATOR)
        for earlier in subsamples(train):
            # The test point takes each place in the order alike, and so does each set before it.
            chance = Fraction(earlier.ways, (examples + 1) * math.comb(examples, earlier.size))
            yield chance, self._weights(earlier.examples, factor)

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
        # Give the test point a uniform time; each example then comes before it with that chance.
        times = rng.random((len(counts), 1, 1))
        losses = self._view.losses(rng.binomial(counts, times))
        rates = self._rate(counts.sum(axis=(1, 2)))[:, None]
        leads = (losses.min(axis=1, keepdims=True) - losses).astype(float)
        return self._draw(np.exp(rates * leads), rng, points)

    def _rate(self, examples: int | Integers) -> Floats:
        """η for one unit of loss."""
        rate: Floats = np.sqrt(8 * math.log(len(self.task.hypotheses)) / (examples + 1))
        return rate * float(self.task.unit)

    def _weights(self, train: Examples, factor: Fraction) -> Objects:
        """Whole numbers in proportion to `factor` to the power of each hypothesis's loss."""
        batch = counts_of(self.task, train)[None]
        losses = self._view.losses(batch)[0].astype(int).tolist()
        least, most = min(losses), max(losses)
        top, bottom = factor.as_integer_ratio()
        weights = [top ** (loss - least) * bottom ** (most - loss) for loss in losses]
        return np.array(weights, object)


@door
def erm(hypotheses: HypothesisClass, tie: str = "first", *, loss: LossLike = "zero-one") -> Learner:
    """Empirical risk minimisation: predict as a hypothesis of least training loss does.

    Where that hypothesis is undefined, it predicts the first label. It takes any examples, so its
    own setting is the agnostic one.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class to choose from.
    tie : {"first", "random", "worst"}, default "first"
        Which minimiser: the first in the class's order, a uniform one, or the one that loses most
        at the test point. The last depends on the true label, so it can only be scored.
    loss : str, matrix, function or Loss, default "zero-one"
        The loss that it minimises.

    Returns
    -------
    Learner

    Raises
    ------
    InputError
        If the tie rule or the loss is unknown.

    Examples
    --------
    On thresholds the worst tie errs on both sides of the step, and the first on only one:

    >>> import oig
    >>> H = oig.load("thresholds:4")
    >>> [oig.score(H, oig.erm(H, tie), 4).error for tie in ("first", "worst")]
    [Fraction(1, 4), Fraction(1, 2)]
    """
    return ERM(Task(hypotheses, True, loss), tie)


@door
def hedge(hypotheses: HypothesisClass, *, loss: LossLike = "zero-one") -> Learner:
    """Exponential weights: an agnostic learner for any labels and any loss in [0, 1], at any size.

    It puts the test point among the examples in a random order, and draws a hypothesis by its loss
    on those that come before. On m slots its excess error is at most √(ln|H| / 2m). In an exact law
    the factor e^-η is a fraction within about 10^-12 of it.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class to compete with.
    loss : str, matrix, function or Loss, default "zero-one"
        With values in [0, 1].

    Returns
    -------
    Learner

    Raises
    ------
    InputError
        If the loss is unknown, or passes 1.

    Examples
    --------
    >>> import oig
    >>> import math
    >>> H = oig.load("thresholds:3")
    >>> oig.score(H, oig.hedge(H), 3, agnostic=True).error <= math.sqrt(math.log(len(H)) / 6)
    True
    """
    return Hedge(Task(hypotheses, True, loss))
