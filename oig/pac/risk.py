"""The exact law of a learner's risk on one distribution, over its examples and its own draws."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oig.arguments import door
from oig.classes.losses import ZERO_ONE, LossLike
from oig.classes.task import Task
from oig.exact import Rational, number
from oig.learners.base import Learner
from oig.learners.laws import Law, outcomes
from oig.learners.named import LearnerLike, as_learner, in_order
from oig.markup import Tabular
from oig.pac.distributions import Distribution
from oig.pac.experiment import require_setting
from oig.pac.trainings import CappedTrainings, Trainings
from oig_solvers.support import deadline
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track
from oig_solvers.support.text import brief, counted

MAX_RISK_STEPS = 30_000_000  # of `Learner.exact_work`, over all the training sets
MAX_RISK_VALUES = 200_000

_CURE = "take fewer examples or points"
_REMEMBERED = 100_000  # laws at one point


@dataclass(frozen=True, repr=False)
class RiskLaw(Tabular):
    """The law of the risk of the predictor that a learner draws from independent examples.

    A *risk* is the predictor's expected loss on a new example. Its *excess* is that less
    `best_risk`, and may be negative.

    Attributes
    ----------
    task : Task
        The class, the setting and the loss.
    learner : str
        Its name, with any caveat.
    examples : int
        The size of the training set.
    law : dict
        From each risk that can occur, in rising order, to its chance.
    best_risk : Fraction
        The least risk in the class.
    mean, mean_excess : Fraction
        The mean of the risk, and of the excess risk.

    Examples
    --------
    >>> import oig
    >>> data = oig.Distribution.uniform(oig.load("thresholds:2"), "11")
    >>> oig.risk_law("erm", data, 3).law
    {Fraction(0, 1): Fraction(7, 8), Fraction(1, 2): Fraction(1, 8)}
    """

    task: Task
    learner: str
    examples: int
    law: dict[Fraction, Fraction]
    best_risk: Fraction

    @cached_property
    def mean(self) -> Fraction:
        """The mean risk."""
        return _sum([risk * chance for risk, chance in self.law.items()])

    @property
    def mean_excess(self) -> Fraction:
        """The mean excess risk."""
        return self.mean - self.best_risk

    def failure(self, epsilon: Rational) -> Fraction:
        """The chance that the excess risk is over ε. Reaching ε is no failure."""
        allowed = self.best_risk + read_epsilon(epsilon)
        return _sum([chance for risk, chance in self.law.items() if risk > allowed])

    def records(self) -> list[dict[str, Fraction]]:
        """One row a value: `risk`, `excess`, its `chance`, and the chance of being `above` it."""
        rows = []
        above = Fraction(1)
        for risk, chance in self.law.items():
            above -= chance
            excess = risk - self.best_risk
            rows.append({"risk": risk, "excess": excess, "chance": chance, "above": above})
        return rows

    def __repr__(self) -> str:
        size = counted(self.examples, "example")
        return f"<RiskLaw: {self.learner}, {size}, mean risk {brief(self.mean)}>"


def read_epsilon(epsilon: Rational) -> Fraction:
    """The excess risk that still counts as success."""
    exact = number(epsilon, "ε")
    if exact < 0:
        raise InputError(f"ε must be at least 0, not {epsilon}")
    return exact


class _Loss(NamedTuple):
    """The law of a loss, in multiples of the task's unit over the distribution's total."""

    weights: dict[int, int]  # each value's chance, times the denominator
    denominator: int


class _Losses:
    """What a predictor loses on one distribution, if its points are drawn independently."""

    def __init__(self, task: Task, distribution: Distribution) -> None:
        self._task = task
        self._weights = distribution.weights.astype(object)
        self._points: list[int] = np.flatnonzero(distribution.weights.any(axis=1)).tolist()
        self._known: dict[tuple[object, ...], _Loss] = {}

    def of(self, laws: Sequence[Law]) -> _Loss:
        sure = 0
        total = _Loss({0: 1}, 1)
        for x in self._points:
            loss = self._at(x, laws[x])
            if len(loss.weights) == 1:
                sure += next(iter(loss.weights))
            else:
                total = _convolve(total, loss)
        shifted = {sure + value: weight for value, weight in total.weights.items()}
        return _Loss(shifted, total.denominator)

    def _at(self, x: int, law: Law) -> _Loss:
        key = (x, *map(Fraction.as_integer_ratio, law))  # fractions are slow to hash
        if key not in self._known:
            if len(self._known) > _REMEMBERED:
                self._known = {}
            denominator = math.lcm(*(chance.denominator for chance in law))
            weights = Counter[int]()
            for chance, picks in outcomes(law):
                paid = self._task.payments(np.array(picks, np.int64).astype(object))
                weights[int(paid @ self._weights[x])] += int(chance * denominator)
            self._known[key] = _Loss(weights, denominator)
        return self._known[key]


def _convolve(first: _Loss, second: _Loss) -> _Loss:
    """The law of the sum of two independent losses."""
    weights: dict[int, int] = defaultdict(int)
    for more, factor in second.weights.items():
        for value, weight in first.weights.items():
            weights[value + more] += weight * factor
        _require_few(len(weights))
    return _Loss(weights, first.denominator * second.denominator)


def _require_few(values: int) -> None:
    require(values, MAX_RISK_VALUES, "values of the risk", "take fewer points, or rounder weights")


def _sum(terms: list[Fraction]) -> Fraction:
    """By halves, since each term of a running sum would pay for the whole common denominator."""
    if len(terms) < 2:
        return terms[0] if terms else Fraction(0)
    deadline.current().check()
    half = len(terms) // 2
    return _sum(terms[:half]) + _sum(terms[half:])


def _trainings(learner: Learner, distribution: Distribution, m: int) -> Trainings:
    """The training sets in the form that is quickest to sum over, unless none is quick enough."""
    forms = [Trainings(distribution, m)]
    is_its_class = learner.task.hypotheses == distribution.hypotheses
    if learner.enough_copies is not None and is_its_class and distribution.best_risk() == 0:
        forms.append(CappedTrainings(distribution, m, learner.enough_copies))
    widest = forms[0].widest()
    each = learner.exact_work(widest)

    def steps(form: Trainings) -> int:
        return form.work + form.size * each

    best = min(forms, key=steps)
    require(steps(best), MAX_RISK_STEPS, "steps for the exact law of the risk", _CURE)
    next(iter(learner.predictor_law(widest)))  # to meet the learner's own limits at once
    return best


def risk_on(task: Task, learner: Learner, distribution: Distribution, m: int) -> RiskLaw:
    """Sum over the training sets, and over the parts of the learner's mixture on each."""
    trainings = _trainings(learner, distribution, m)
    losses = _Losses(task, distribution)
    limit = deadline.current()
    numerators: dict[int, Counter[int]] = defaultdict(Counter)  # by loss and denominator
    for train, likelihood in track(trainings, "training sets", trainings.size):
        for chance, laws in learner.predictor_law(train):
            limit.check()
            loss = losses.of(laws)
            factor = likelihood * chance.numerator
            denominator = loss.denominator * chance.denominator
            for value, weight in loss.weights.items():
                numerators[value][denominator] += factor * weight
            _require_few(len(numerators))

    scale = distribution.total**m
    law = {}
    for value in sorted(numerators):
        mass = _sum([Fraction(top, bottom) for bottom, top in numerators[value].items()])
        if mass:
            law[task.unit * value / distribution.total] = mass / scale
    return RiskLaw(task, learner.title, m, law, distribution.best_risk(task.loss or ZERO_ONE))


@door
def risk_law(
    learner: LearnerLike,
    distribution: Distribution,
    examples: int,
    agnostic: bool | None = None,
    *,
    loss: LossLike | None = None,
    list_size: int | None = None,
    order: str | None = None,
    time_limit: float | None = None,
) -> RiskLaw:
    """The exact law of a learner's risk on one distribution.

    It is that of `distribution.risk(learner.predictor(distribution.draw(examples)))`, over both
    the examples and the learner's own randomness.

    Parameters
    ----------
    learner : Learner, function or str
        As for `score`.
    distribution : Distribution
        It gives the class, the examples and the risks.
    examples : int
        The size of the training set. No test point is counted.
    agnostic : bool, optional
        The setting, which decides what a name such as "optimal" stands for. By default it is
        agnostic if no hypothesis fits the distribution.
    loss : str, path, matrix, function or Loss, optional
        The loss that is paid. By default a `Learner`'s own, or else the 0-1 loss.
    list_size : int, optional
        How many labels a prediction may hold. By default a `Learner`'s own, or else 1.
    order : {"sorted", "random"}, optional
        As for `learner_from`.
    time_limit : float, optional
        In seconds.

    Returns
    -------
    RiskLaw
        With the `law` and the `mean` of the risk, `mean_excess`, and `failure(epsilon)`, which is
        the chance that the excess risk is over ε. `plot_risk` draws it.

    Raises
    ------
    InputError
        If the learner does not suit the distribution, or the law of its predictors is unknown.
    LimitError
        If the sum would be too long.
    Unfinished
        If the time runs out.

    Examples
    --------
    >>> import oig
    >>> H = oig.load("thresholds:4")
    >>> found = oig.risk_law(oig.erm(H), oig.Distribution.uniform(H, "0011"), 5)
    >>> found.mean, found.failure(0.25)
    (Fraction(275, 4096), Fraction(1, 32))
    """
    if agnostic is None:
        agnostic = distribution.best_risk() > 0
    own = learner.task if isinstance(learner, Learner) else Task(distribution.hypotheses)
    if loss is None:
        loss = own.loss or ZERO_ONE
    if list_size is None:
        list_size = own.list_size
    task = Task(distribution.hypotheses, agnostic, loss, list_size)
    require_setting(task, distribution)
    with within(Deadline.after(time_limit)):
        return risk_on(task, as_learner(task, in_order(learner, order)), distribution, examples)
