"""A reduction's plans, beside the other ways to say how many examples are needed."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.exact import Rational
from oig.learners.named import LearnerLike, in_order
from oig.markup import Tabular
from oig.pac.distributions import Distribution
from oig.pac.experiment import Setup
from oig.pac.finite_classes import erm_sample_sizes, true_sample_size
from oig.pac.guarantees import quick_vc
from oig.pac.plans import Plan, RateFunction, ln, paper_plan
from oig_solvers.support.errors import InputError, LimitError
from oig_solvers.support.text import counted

_EFFORT = 100_000  # count vectors for ERM's true sample size: a fraction of a second


class Sizes(NamedTuple):
    """The examples that one (ε, δ) takes.

    Attributes
    ----------
    plan : Plan
        The cheapest reduction found.
    paper : int
        By the proofs of the paper's Theorems 3 and 4.
    erm : int
        By ERM's bound for a finite class.
    erm_true : int or None
        For the worst ERM on this very distribution, if that is quick to find.
    optimal_order : int or None
        (VC + ln(1/δ)) / ε, or over ε² if agnostic, where the VC dimension is quick to find.
    """

    plan: Plan
    paper: int
    erm: int
    erm_true: int | None
    optimal_order: int | None


@dataclass(frozen=True, repr=False)
class Plans(Tabular):
    """One `Sizes` for each ε, by place, with what they were planned for.

    Attributes
    ----------
    learner : str
        The learner's name.
    guaranteed : bool
        Whether it is proved to have the rate that the plans assume.
    best_risk, bayes_risk : Fraction
        On the distribution: the least risk in the class, and of any predictor.
    task : Task
        The class, the setting and the loss.

    Examples
    --------
    >>> import oig
    >>> plans = oig.pac_plans(oig.load("thresholds:4"), 0.2, 0.05)
    >>> plans.guaranteed, plans[0].plan.examples, plans[0].erm, plans[0].erm_true
    (True, 171, 24, 13)
    """

    sizes: list[Sizes]
    learner: str
    guaranteed: bool
    best_risk: Fraction
    bayes_risk: Fraction
    task: Task = field(compare=False)

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> Sizes:
        return self.sizes[index]

    def records(self) -> list[dict[str, object]]:
        """One dictionary for each ε, with the plan's fields and the other sizes."""
        return [
            {
                **vars(sizes.plan),
                "examples": sizes.plan.examples,
                "paper": sizes.paper,
                "erm": sizes.erm,
                "erm_true": sizes.erm_true,
                "optimal_order": sizes.optimal_order,
            }
            for sizes in self.sizes
        ]

    def __repr__(self) -> str:
        caveat = "" if self.guaranteed else "; no guarantee"
        return f"<Plans: {self.learner}, {counted(len(self), 'value')} of ε{caveat}>"


@door
def pac_plans(
    hypotheses: HypothesisClass,
    epsilon: Rational | Sequence[Rational] | None,
    delta: Rational,
    agnostic: bool = False,
    *,
    examples: int | None = None,
    distribution: Distribution | None = None,
    learner: LearnerLike | None = None,
    order: str | None = None,
    rate: RateFunction | None = None,
    aggregate: str | None = None,
    loss: LossLike = "zero-one",
    list_size: int = 1,
) -> Plans:
    """The examples that a reduction needs, beside the paper's sizes, ERM's and the optimal order.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    epsilon : number, sequence of numbers, or None
        The excess risks to reach; None to go by `examples`.
    delta : number
        The chance of failing to.
    agnostic : bool, default False
        The setting.
    examples : int, optional
        Without ε, plan for the least ε that this many support. With it, refuse if they are too few.
    distribution : Distribution, optional
        By default the points are uniform, and the target is the middle hypothesis, with 10% label
        noise if agnostic.
    learner : Learner, function or str, optional
        As for `score`. By default the optimal learner, or Hedge where that cannot reach PAC sizes.
    order : {"sorted", "random"}, optional
        As for `learner_from`.
    rate : callable, optional
        The learner's rate, as for `plan`. By default `proven_rate`.
    aggregate : {"median", "mean", "validation", "random"}, optional
        By default, the one that suits the setting and the loss.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`. It must lie in [0, 1].
    list_size : int, default 1
        The labels in one prediction.

    Returns
    -------
    Plans
        A table with one row for each ε.

    Raises
    ------
    InputError
        If the distribution, the loss or the aggregate does not suit the setting.
    LimitError
        Past 10^13 examples.

    Examples
    --------
    >>> import oig
    >>> plans = oig.pac_plans(oig.load("thresholds:20"), [0.2, 0.1], 0.05)
    >>> [(sizes.plan.examples, sizes.paper, sizes.erm) for sizes in plans]
    [(171, 483, 31), (343, 966, 61)]
    """
    task = Task(hypotheses, agnostic, loss, list_size)
    setup = Setup(task, in_order(learner, order), distribution, rate, aggregate)

    targets = (
        [epsilon] if isinstance(epsilon, str) or not isinstance(epsilon, Sequence) else epsilon
    )
    if not targets:
        raise InputError("give at least one ε")
    return compare(setup, [setup.plan(target, delta, examples) for target in targets])


def compare(setup: Setup, plans: list[Plan]) -> Plans:
    """These plans, beside the other sizes."""
    data = setup.distribution
    loss = setup.task.loss or "zero-one"
    return Plans(
        sizes=[_sizes(setup, plan) for plan in plans],
        learner=setup.learner.name,
        guaranteed=setup.guaranteed,
        best_risk=data.best_risk(loss),
        bayes_risk=data.risk(data.bayes(loss)),
        task=setup.task,
    )


def _sizes(setup: Setup, plan: Plan) -> Sizes:
    task = setup.task
    epsilon, delta = plan.epsilon, plan.delta
    paper = paper_plan(epsilon, delta, setup.rate, task.agnostic).examples
    bounds = erm_sample_sizes(len(task.hypotheses), epsilon, delta)
    erm = bounds["agnostic" if task.agnostic else "realizable"]
    erm_true = None
    with suppress(LimitError):
        loss = task.loss or "zero-one"
        erm_true = true_sample_size(setup.distribution, epsilon, delta, loss, effort=_EFFORT)
    vc = quick_vc(task.hypotheses)
    scale = epsilon**2 if task.agnostic else epsilon
    optimal_order = None if vc is None else math.ceil((vc + ln(1 / delta)) / scale)
    return Sizes(plan, paper, erm, erm_true, optimal_order)
