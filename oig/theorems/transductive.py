"""Statements about all learners at one size: Lemma 22, and the failure of determinism."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.graphs.multisets import Quotient, count_multisets
from oig.graphs.rates import RateSearch
from oig.learners.optimal import optimal
from oig.learners.scoring import count_labelled, worst_case
from oig.learners.wrappers import Subsampled
from oig.measures.batch import Batch
from oig.measures.columns import Column
from oig.measures.declaration import TOTAL, Role, built_in
from oig.theorems.comparisons import Comparison
from oig.theorems.statements import statement
from oig.theorems.study import HUGE_POWER, MAX_ENUMERATED, Study
from oig_solvers.support.limits import require

_DEFAULT_SIZE = 2
_MOST_COPIES = 6  # of the disputed point
_MOST_LEARNERS = 5000  # that are all tried


class DeterministicError(NamedTuple):
    """The least worst-case error, on that many copies of one point."""

    error: Fraction
    copies: int


@statement("lemma22", reads=("learner", "n"), most_classes=30)
def lemma22(realizable: Study, noisy: Study) -> list[Comparison]:
    """A learner keeps its error at the next size by subsampling, so rates never rise."""
    return _at_the_next_size(realizable) + _at_the_next_size(noisy)


def _at_the_next_size(study: Study) -> list[Comparison]:
    task = study.task
    n = study.settings.n or _DEFAULT_SIZE
    require(count_labelled(task, n + 1, MAX_ENUMERATED), MAX_ENUMERATED, "labelled samples")
    learner = optimal(task) if study.settings.learner is None else study.learner
    wrapped_error = worst_case(task, Subsampled(learner, n - 1), n + 1)[0]
    error = worst_case(task, learner, n)[0]
    rates = RateSearch(task)

    def at_most(claim: str, left: Fraction, right: Fraction) -> Comparison:
        return Comparison(
            f"{task}: {claim}", left, "≤", right, note=f"n = {n}", method="all labelled samples"
        )

    return [
        at_most("wrapped error at n + 1 ≤ error at n", wrapped_error, error),
        at_most("ε(n + 1) ≤ ε(n)", rates.at(n + 1).value, rates.at(n).value),
    ]


@built_in(Role.PARAMETER, invariant=True, applies_to=TOTAL)
def deterministic_error(batch: Batch) -> Column[DeterministicError | None]:
    """The best deterministic agnostic learner's error on one disputed point, if there is one."""
    return batch.each(_best_deterministic, "all deterministic learners")


def _best_deterministic(hypotheses: HypothesisClass) -> DeterministicError | None:
    disputed = np.flatnonzero(np.ptp(hypotheses.table, axis=0))
    if not len(disputed):
        return None
    k = len(hypotheses.labels)
    copies = _affordable_copies(k)
    problem = Quotient(Task(hypotheses, agnostic=True), {int(disputed[0]): copies}).problem()
    vertex, option, cost = problem.game.costs
    edge, label = np.divmod(option, k)

    answers = np.indices((k,) * problem.edges).reshape(problem.edges, -1)  # [edge, learner]
    paid = cost[:, None] * (answers[edge] == label[:, None])  # [cost, learner]
    is_payer = np.arange(problem.vertices)[:, None] == vertex  # [vertex, cost]
    loads = problem.game.base[:, None] + is_payer @ paid  # [vertex, learner]
    least_worst = int(loads.max(axis=0).min())
    return DeterministicError(Fraction(least_worst, copies), copies)


def _affordable_copies(k: int) -> int:
    """The most copies at which every learner can be tried: a label for each training multiset."""
    for copies in range(_MOST_COPIES, 1, -1):
        multisets = count_multisets(k, copies - 1)
        if k ** min(multisets, HUGE_POWER) <= _MOST_LEARNERS:
            return copies
    return 1


@statement("deterministic-agnostic", most_classes=1000)
def deterministic_agnostic(deterministic_error: DeterministicError | None) -> list[Comparison]:
    """With two or more hypotheses, no deterministic agnostic learner has error below 1/2."""
    if deterministic_error is None:
        return []
    error, copies = deterministic_error
    note = f"one point, {copies} copies"
    return [Comparison("1/2 ≤ deterministic error", Fraction(1, 2), "≤", error, note=note)]
