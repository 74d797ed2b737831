"""Statements about all learners at one size: Lemma 22, and the failure of determinism."""

from fractions import Fraction
from typing import Any

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.graphs.multisets import Quotient, count_multisets
from oig.graphs.rates import RateSearch
from oig.learners.baselines import Subsampled
from oig.learners.optimal import optimal
from oig.learners.scoring import count_labelled, worst_case
from oig.measures.batch import Batch, Column, Inapplicable, quantity
from oig.measures.quantities import each
from oig.theorems.statements import Comparison, statement
from oig.theorems.study import MAX_ENUMERATED, Study
from oig_solvers.support.limits import require


@statement("lemma22", reads=("learner", "n"), most_classes=30)
def lemma22(realizable: Study, noisy: Study) -> list[Comparison]:
    """A learner keeps its error at the next size by subsampling, so rates never rise."""
    found, n = [], realizable.settings.n or 2
    for study in (realizable, noisy):
        task, chosen = study.task, study.settings.learner
        require(count_labelled(task, n + 1, MAX_ENUMERATED), MAX_ENUMERATED, "labelled samples")
        learner, rates = optimal(task) if chosen is None else study.learner, RateSearch(task)
        wrapped = worst_case(task, Subsampled(learner, n - 1), n + 1)[0]
        details: Any = {"method": "all labelled samples", "note": f"n = {n}"}
        sides = {
            "wrapped error at n + 1 ≤ error at n": (wrapped, worst_case(task, learner, n)[0]),
            "ε(n + 1) ≤ ε(n)": (rates.at(n + 1).value, rates.at(n).value),
        }
        found += [Comparison(f"{task}: {c}", a, "≤", b, **details) for c, (a, b) in sides.items()]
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
        base, (vertex, option, cost) = problem.game.base, problem.game.costs
        learners = np.indices((k,) * problem.edges).reshape(problem.edges, -1)  # one a column
        paid = cost[:, None] * (learners[option // k] == option[:, None] % k)
        loads = base[:, None] + (np.arange(problem.vertices)[:, None] == vertex) @ paid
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
