"""Seeded trials of a reduction, beside the lone learner and ERM on the same draws."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.exact import Rational
from oig.io.text import Source
from oig.learners.base import Learner, Predictor
from oig.learners.baselines import ERM, Hedge
from oig.learners.canonical import Canonical
from oig.learners.named import LearnerLike, as_learner, in_order
from oig.learners.optimal import Agnostic, Realizable, optimal
from oig.markup import Tabular
from oig.pac.chance import Chance
from oig.pac.distributions import Distribution, Target
from oig.pac.plans import ALGORITHM, Plan, RateFunction, plan, plan_for, proven_rate
from oig.pac.reductions import reduce, require_reducible, tally
from oig.runner import run_shards
from oig_solvers.support import deadline
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError, unknown
from oig_solvers.support.limits import require, require_memory

MAX_TRIALS = 1_000_000
METHODS = {
    "reduction": "Algorithm {}",
    "prefix": "prefix predictors' mean",
    "lone": "lone learner",
    "erm": "ERM",
}
_TRIALS_A_SHARD = 5


@dataclass(frozen=True, repr=False)
class Experiment(Tabular):
    """The exact excess risk of each method in each trial.

    `prefix` is the prefix predictors' mean; `lone` and `erm` train once, on all the examples.
    """

    plan: Plan
    learner: str
    excess: dict[str, list[Fraction]]
    guaranteed: bool  # whether the learner is proved to have the rate that the plan assumes

    @property
    def trials(self) -> int:
        return len(self.excess["reduction"])

    def title(self, method: str) -> str:
        return METHODS[method].format(self.plan.algorithm)

    def failures(self, method: str = "reduction") -> int:
        return sum(excess > self.plan.epsilon for excess in self.excess[method])

    def failure_rate(self, method: str = "reduction") -> Chance:
        return Chance(Fraction(self.failures(method), self.trials), self.trials)

    def mean_excess(self, method: str = "reduction") -> float:
        return float(sum(self.excess[method]) / self.trials)

    def records(self) -> list[dict[str, object]]:
        def record(method: str) -> dict[str, object]:
            values = np.array(self.excess[method], float)
            quantiles = np.quantile(values, [0.5, 0.9, 0.95, 1], method="inverted_cdf").tolist()
            return {
                "method": method,
                "mean": self.mean_excess(method),
                **dict(zip(("median", "q90", "q95", "max"), quantiles, strict=True)),
                "failures": self.failures(method),
                "interval": self.failure_rate(method).interval(),
            }

        return [record(method) for method in METHODS]

    def __repr__(self) -> str:
        outcome = f"{self.failures()} of {self.trials} trials over ε = {self.plan.epsilon}"
        return f"<Experiment: {self.learner}, {self.plan.examples:,} examples, {outcome}>"


def default_learner(task: Task) -> Learner:
    """The optimal learner where it reaches PAC sizes; else Hedge, with the same proven rate."""
    return Hedge(task) if task.agnostic and not task.is_cube else optimal(task)


def has_proven_rate(task: Task, learner: Learner) -> bool:
    """Whether `proven_rate` is a theorem about this learner on this task."""
    if type(learner) not in ((Agnostic, Canonical, Hedge) if task.agnostic else (Realizable,)):
        return False
    own = learner.task
    return own.hypotheses == task.hypotheses and own.loss == task.loss


def default_distribution(
    task: Task, target: Target = "middle", noise: Rational | None = None
) -> Distribution:
    noise = Fraction(task.agnostic, 10) if noise is None else noise
    return Distribution.uniform(task.hypotheses, target, noise)


def require_fitting(task: Task, distribution: Distribution) -> None:
    if distribution.hypotheses != task.hypotheses:
        raise InputError("the distribution is over another class")
    if not task.agnostic and distribution.best_risk():
        raise InputError("no hypothesis fits the distribution, so it needs the agnostic setting")


def plan_task(
    task: Task,
    epsilon: Rational | None,
    delta: Rational,
    examples: int | None,
    aggregate: str | None,
    rate: RateFunction,
) -> Plan:
    """A plan from ε, or from a number of examples; with both, the examples must suffice."""
    if aggregate is None:
        squared = task.loss and task.convex and not task.loss.is_pseudometric
        aggregate = "validation" if task.agnostic else "mean" if squared else "median"
    if aggregate not in ALGORITHM:
        raise unknown("aggregate", aggregate, ALGORITHM)
    if task.agnostic and ALGORITHM[aggregate] == 1:
        raise InputError(f"the {aggregate} has no agnostic guarantee; use validation or random")
    require_reducible(task, aggregate)
    if epsilon is None:
        if examples is None:
            raise InputError("give ε, or a number of examples")
        return plan_for(examples, delta, rate, aggregate)
    found = plan(epsilon, delta, rate, aggregate)
    if examples is not None and examples < found.examples:
        raise InputError(
            f"this guarantee needs {found.examples:,} examples, not {examples:,}; "
            "leave out ε to see what they support"
        )
    return found


@door
def pac_experiment(
    hypotheses: HypothesisClass,
    epsilon: Rational,
    delta: Rational,
    agnostic: bool = False,
    *,
    distribution: Distribution | None = None,
    learner: LearnerLike | None = None,
    rate: RateFunction | None = None,
    aggregate: str | None = None,
    trials: int = 100,
    seed: int = 0,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    scheduler: str | None = None,
    order: str | None = None,
    time_limit: float | None = None,
) -> Experiment:
    """Plan for (ε, δ), then run the reduction `trials` times at the full planned sizes.

    The guarantee holds only for a learner that meets `rate`, by default the optimal one's.
    """
    task = Task(hypotheses, agnostic, loss, list_size)
    sizes = plan_task(
        task, epsilon, delta, None, aggregate, rate or proven_rate(hypotheses, agnostic)
    )
    learner = in_order(learner, order)
    chosen = default_learner(task) if learner is None else as_learner(task, learner)
    data = distribution or default_distribution(task)
    with within(Deadline.after(time_limit)):
        run = run_trials(task, chosen, data, sizes, trials, seed, scheduler=scheduler)
    return (
        run if rate in (None, proven_rate(hypotheses, agnostic)) else replace(run, guaranteed=False)
    )


def run_trials(
    task: Task,
    learner: Learner,
    distribution: Distribution,
    sizes: Plan,
    trials: int,
    seed: int,
    checkpoint: Source | None = None,
    scheduler: str | None = None,
) -> Experiment:
    if trials < 1:
        raise InputError("there must be at least one trial")
    require(trials, MAX_TRIALS, "trials")
    require_memory(64 * sizes.examples, f"drawing {sizes.examples:,} examples")
    require_fitting(task, distribution)
    job = None
    if checkpoint is not None:
        described = task.to_json()
        described["hypotheses"] = list(described["hypotheses"])
        job = [described, learner.name, distribution.weights.tolist(), vars(sizes), trials, seed]
    shard = partial(_shard, task, learner, distribution, sizes, trials, seed)
    shard = partial(_until, deadline.current(), shard)
    count = -(-trials // _TRIALS_A_SHARD)
    shards = run_shards(shard, count, "batches of trials", job, checkpoint, scheduler)
    columns = zip(*(map(Fraction, trial) for found in shards for trial in found), strict=True)
    excess = dict(zip(METHODS, map(list, columns), strict=True))
    return Experiment(sizes, learner.title, excess, has_proven_rate(task, learner))


def _until(end: Deadline, shard: Callable[[int], list[list[str]]], i: int) -> list[list[str]]:
    """A shard runs on another thread or machine, where the job's deadline is not yet current."""
    with within(end):
        return shard(i)


def _shard(
    task: Task, learner: Learner, data: Distribution, sizes: Plan, trials: int, seed: int, i: int
) -> list[list[str]]:
    best, results, erm = data.best_risk(task.loss or "zero-one"), [], ERM(task)
    for trial in range(trials)[i * _TRIALS_A_SHARD : (i + 1) * _TRIALS_A_SHARD]:
        deadline.current().check()
        rng = np.random.default_rng([seed, trial])
        cells = data.cells(sizes.examples, rng)
        counts, points = tally(task, cells)[None], range(len(data.weights))
        reduced = reduce(task, learner, cells, sizes, rng)
        whole = (
            Predictor(task, each.fit(counts, rng, points)[0].astype(int)) for each in (learner, erm)
        )
        results.append([str(data.risk(predictor) - best) for predictor in (*reduced, *whole)])
    return results
