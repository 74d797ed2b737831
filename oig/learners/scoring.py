"""Any learner's exact worst-case leave-one-out error."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

from oig.classes.task import Task
from oig.graphs.multisets import Examples, count_multisets, labelled, samples, without
from oig.graphs.rates import RateSearch
from oig.labels import UNDEFINED, Label
from oig.learners.base import Learner, pairs_of
from oig.markup import Tabular
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track
from oig_solvers.support.rows import sorted_rows
from oig_solvers.support.text import brief

MAX_SCORED_SAMPLES = 20_000_000
MAX_SCORED_SLOTS = 2000

Payments = Callable[[Examples, int], Sequence[Fraction]]
"""From training examples and a test point to the expected loss against each true label."""


@dataclass(frozen=True, repr=False)
class Score(Tabular):
    """A learner's worst error on n slots, a labelled sample that attains it, and the optimum.

    Attributes
    ----------
    learner : str
        Its name, with any caveat.
    n : int
        The sample size, counting the test point.
    error : Fraction
        Its worst mean leave-one-out loss. In the agnostic setting, less the best hypothesis's.
    sample : list of (point, label)
        A worst labelled sample, with its repeats written out.
    optimum : Fraction
        The error of the best randomized learner.
    gap : Fraction
        `error - optimum`.

    Examples
    --------
    >>> import oig
    >>> found = oig.score(oig.load("thresholds:4"), "erm", 3)
    >>> found.error, found.optimum, found.gap
    (Fraction(1, 3), Fraction(1, 4), Fraction(1, 12))
    """

    learner: str
    n: int
    error: Fraction
    sample: list[tuple[str, Label]]
    optimum: Fraction

    @property
    def gap(self) -> Fraction:
        """By how much the error is above the optimum."""
        return self.error - self.optimum

    def records(self) -> list[dict[str, object]]:
        """One row, with every attribute."""
        return [vars(self) | {"gap": self.gap}]

    def __repr__(self) -> str:
        figures = f"error {brief(self.error)}, gap {brief(self.gap)}"
        return f"<Score: {self.learner}, n = {self.n}, {figures}>"


class WorstCase(NamedTuple):
    """A learner's worst error, and the first labelled sample that attains it."""

    error: Fraction
    sample: Examples


def score_on(task: Task, learner: Learner, n: int) -> Score:
    """A learner's worst case on n slots, beside the optimum."""
    worst = worst_case(task, learner, n)
    return Score(
        learner=learner.title,
        n=n,
        error=worst.error,
        sample=pairs_of(task, worst.sample),
        optimum=RateSearch(task).at(n).value,
    )


def worst_case(task: Task, learner: Learner, n: int) -> WorstCase:
    """Try every labelled multiset of n that the setting allows."""
    require_test_point(n)
    size = count_labelled(task, n, MAX_SCORED_SAMPLES)
    require(size, MAX_SCORED_SAMPLES, "labelled samples", "take a smaller n")

    points = len(task.hypotheses.points)
    worst_total: Fraction | None = None
    worst_sample: Examples = ()
    for sample in track(samples(points, n), "scoring samples", count_multisets(points, n)):
        # Labellings that differ only at the held-out example ask the same question.
        payments = cache(partial(learner.payments, task))
        for examples, credit in labelled(task, sample):
            total = leave_one_out(payments, examples, credit)
            if worst_total is None or total > worst_total:
                worst_total = total
                worst_sample = examples
    if worst_total is None:
        raise InputError("no hypothesis is defined anywhere")
    return WorstCase(worst_total * task.unit / n, worst_sample)


def require_test_point(n: int) -> None:
    """Refuse a sample size that leaves no slot for the test point."""
    if n < 1:
        raise InputError("n counts the test point, so it is at least 1")


def leave_one_out(payments: Payments, examples: Examples, credit: int = 0) -> Fraction:
    """The total loss in units over all held-out examples, less the credit."""
    # Summed by hand, since fractions reduce at every step.
    numerator = -credit
    denominator = 1
    for i, (x, y, copies) in enumerate(examples):
        top, bottom = payments(without(examples, i), x)[y].as_integer_ratio()
        numerator = numerator * bottom + copies * top * denominator
        denominator *= bottom
    return Fraction(numerator, denominator)


def count_labelled(task: Task, n: int, enough: int) -> int:
    """The labelled multisets of n that the setting allows; past `enough`, only a lower bound."""
    require(n, MAX_SCORED_SLOTS, "slots in a scored sample")
    table = task.hypotheses.table
    points = table.shape[1]
    if task.agnostic:
        return count_multisets(points * task.k, n)
    unlabelled = count_multisets(points, n)
    if n == 0 or unlabelled > enough:
        return unlabelled

    total = 0
    for size in range(min(n, points), 0, -1):
        multisets_a_support = math.comb(n - 1, size - 1)
        for support in combinations(range(points), size):
            rows = sorted_rows(table[:, support])
            labellings = int((rows != UNDEFINED).all(axis=1).sum())
            total += labellings * multisets_a_support
            if total > enough:
                return total
    return total
