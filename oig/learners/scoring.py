"""Any learner's exact worst-case leave-one-out error."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import combinations

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.rows import sorted_rows
from oig.classes.task import Task
from oig.graphs.multisets import Examples, count_multisets, labelled, samples, without
from oig.graphs.rates import RateSearch
from oig.labels import Label
from oig.learners.base import Learner, pairs_of
from oig.learners.named import LearnerLike, as_learner, in_order
from oig.markup import Tabular
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track
from oig_solvers.support.text import brief

MAX_SAMPLES = 20_000_000
MAX_SLOTS = 2000


@dataclass(frozen=True, repr=False)
class Score(Tabular):
    """A learner's worst error on n slots, a labelled sample that attains it, and the optimum."""

    learner: str
    n: int
    error: Fraction
    sample: list[tuple[str, Label]]
    optimum: Fraction

    @property
    def gap(self) -> Fraction:
        return self.error - self.optimum

    def records(self) -> list[dict[str, object]]:
        return [vars(self) | {"gap": self.gap}]

    def __repr__(self) -> str:
        figures = f"error {brief(self.error)}, gap {brief(self.gap)}"
        return f"<Score: {self.learner}, n = {self.n}, {figures}>"


@door
def score(
    hypotheses: HypothesisClass,
    learner: LearnerLike,
    n: int,
    agnostic: bool = False,
    *,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    order: str | None = None,
    time_limit: float | None = None,
) -> Score:
    """Leave each example out of every labelled multiset of n, and take the worst mean loss.

    In the agnostic setting the best hypothesis's loss is subtracted.

    >>> import oig
    >>> oig.score(oig.load("thresholds:4"), "erm", 3)
    <Score: ERM (first tie), n = 3, error 1/3, gap 1/12>
    """
    task = Task(hypotheses, agnostic, loss, list_size)
    with within(Deadline.after(time_limit)):
        return score_on(task, as_learner(task, in_order(learner, order)), n)


def score_on(task: Task, learner: Learner, n: int) -> Score:
    error, sample = worst_case(task, learner, n)
    return Score(learner.title, n, error, pairs_of(task, sample), RateSearch(task).at(n).value)


def worst_case(task: Task, learner: Learner, n: int) -> tuple[Fraction, Examples]:
    if n < 1:
        raise InputError("n counts the test point, so it is at least 1")
    require(
        count_labelled(task, n, MAX_SAMPLES), MAX_SAMPLES, "labelled samples", "take a smaller n"
    )
    points, worst = len(task.hypotheses.points), None
    for sample in track(samples(points, n), "scoring samples", count_multisets(points, n)):
        payments = cache(partial(learner.payments, task))
        for examples, credit in labelled(task, sample):
            excess = leave_one_out(payments, examples, credit)
            if worst is None or excess > worst[0]:
                worst = excess, examples
    if worst is None:
        raise InputError("no hypothesis is defined anywhere")
    return worst[0] * task.unit / n, worst[1]


def leave_one_out(
    payments: Callable[[Examples, int], Sequence[Fraction]], examples: Examples, credit: int = 0
) -> Fraction:
    """The total loss in units over all held-out examples, less the credit."""
    top, bottom = -credit, 1  # summed by hand, since fractions reduce at every step
    for i, (x, y, copies) in enumerate(examples):
        p, q = payments(without(examples, i), x)[y].as_integer_ratio()
        top, bottom = top * q + copies * p * bottom, bottom * q
    return Fraction(top, bottom)


def count_labelled(task: Task, n: int, enough: int) -> int:
    """The labelled multisets of n that the setting allows; past `enough`, only a lower bound."""
    require(n, MAX_SLOTS, "slots in a scored sample")
    table = task.hypotheses.table
    points = table.shape[1]
    if task.agnostic or n == 0:
        return count_multisets(points * task.k if task.agnostic else points, n)
    if (unlabelled := count_multisets(points, n)) > enough:
        return unlabelled
    total = 0
    for size in range(min(n, points), 0, -1):
        for support in combinations(range(points), size):
            rows = sorted_rows(table[:, support])
            total += int((rows >= 0).all(axis=1).sum()) * math.comb(n - 1, size - 1)
            if total > enough:
                return total
    return total
