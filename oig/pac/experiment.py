"""A PAC experiment: plan a reduction for a task, a learner and a distribution, and then run it."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.exact import Rational
from oig.io.text import Source
from oig.learners.base import Learner
from oig.learners.baselines import Hedge
from oig.learners.canonical import Canonical
from oig.learners.named import LearnerLike, as_learner, in_order, require_resumable
from oig.learners.optimal import Agnostic, Realizable, optimal
from oig.markup import Tabular
from oig.pac.chance import Chance
from oig.pac.distributions import Distribution
from oig.pac.guarantees import proven_rate
from oig.pac.plans import ALGORITHM, Plan, RateFunction, plan, plan_for
from oig.pac.reductions import require_reducible
from oig.pac.trials import METHODS, Trials
from oig_solvers.support import deadline
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError, unknown

AGNOSTIC_NOISE = Fraction(1, 10)  # of the default distribution

_TITLES = {"prefix": "prefix predictors' mean", "lone": "lone learner", "erm": "ERM"}
_QUANTILES = {"median": 0.5, "q90": 0.9, "q95": 0.95, "max": 1}


@dataclass(frozen=True, repr=False)
class Experiment(Tabular):
    """The exact excess risk of four methods, in each of some simulated trials.

    `reduction` is the planned aggregate, and `prefix` the prefix predictors' mean. `lone` and `erm`
    are the learner itself and ERM, trained once on all the same examples.

    Attributes
    ----------
    plan : Plan
        The sizes, and the guarantee that they were chosen for.
    learner : str
        The learner's name.
    excess : dict
        For each method, one `Fraction` a trial.
    guaranteed : bool
        Whether the learner is proved to have the rate that the plan assumes.
    task : Task
        The class, the setting and the loss.

    Examples
    --------
    >>> import oig
    >>> run = oig.pac_experiment(oig.load("thresholds:3"), 0.1, 0.05, learner="erm", trials=5)
    >>> run.trials, run.failures(), run.guaranteed
    (5, 0, False)
    """

    plan: Plan
    learner: str
    excess: dict[str, list[Fraction]]
    guaranteed: bool
    task: Task = field(compare=False)

    @property
    def trials(self) -> int:
        """How many there were."""
        return len(self.excess["reduction"])

    def title(self, method: str) -> str:
        """A method's name, for people."""
        return _TITLES.get(method, f"Algorithm {self.plan.algorithm}")

    def failures(self, method: str = "reduction") -> int:
        """The trials in which a method's excess risk was over ε."""
        return sum(excess > self.plan.epsilon for excess in self.excess[method])

    def failure_rate(self, method: str = "reduction") -> Chance:
        """Their share, which has a confidence `interval`."""
        return Chance(Fraction(self.failures(method), self.trials), self.trials)

    def mean_excess(self, method: str = "reduction") -> float:
        """A method's excess risk, on average over the trials."""
        return float(sum(self.excess[method]) / self.trials)

    def records(self) -> list[dict[str, object]]:
        """One dictionary a method, with its mean, its quantiles and its failures."""
        return [self._record(method) for method in METHODS]

    def _record(self, method: str) -> dict[str, object]:
        values = np.array(self.excess[method], float)
        quantiles = np.quantile(values, list(_QUANTILES.values()), method="inverted_cdf")
        return {
            "method": method,
            "mean": self.mean_excess(method),
            **dict(zip(_QUANTILES, quantiles.tolist(), strict=True)),
            "failures": self.failures(method),
            "interval": self.failure_rate(method).interval(),
        }

    def __repr__(self) -> str:
        outcome = f"{self.failures()} of {self.trials} trials over ε = {self.plan.epsilon}"
        caveat = "" if self.guaranteed else "; no guarantee"
        return f"<Experiment: {self.learner}, {self.plan.examples:,} examples, {outcome}{caveat}>"


def default_learner(task: Task) -> Learner:
    """The optimal learner where it reaches PAC sizes; else Hedge, with the same proven rate."""
    return Hedge(task) if task.agnostic and not task.is_cube else optimal(task)


def has_proven_rate(task: Task, learner: Learner) -> bool:
    """Whether `proven_rate` is a theorem about this learner on this task."""
    kinds = (Agnostic, Canonical, Hedge) if task.agnostic else (Realizable,)
    is_for_it = learner.task.hypotheses == task.hypotheses and learner.task.loss == task.loss
    return type(learner) in kinds and is_for_it


def default_noise(agnostic: bool) -> Fraction:
    return AGNOSTIC_NOISE if agnostic else Fraction(0)


def default_distribution(task: Task) -> Distribution:
    return Distribution.uniform(task.hypotheses, "middle", default_noise(task.agnostic))


def require_setting(task: Task, distribution: Distribution) -> None:
    """Refuse a distribution that the task does not allow."""
    if distribution.hypotheses != task.hypotheses:
        raise InputError("the distribution is over another class")
    if not task.agnostic and distribution.best_risk() > 0:
        cure = "it needs the agnostic setting"
        raise InputError(f"no hypothesis fits the distribution, so {cure}")


class Setup:
    """A task, a learner with a rate, a distribution and an aggregate that suit each other."""

    def __init__(
        self,
        task: Task,
        learner: LearnerLike | None,
        distribution: Distribution | None,
        rate: RateFunction | None,
        aggregate: str | None,
    ) -> None:
        self.task = task
        self.aggregate = _default_aggregate(task) if aggregate is None else aggregate
        if self.aggregate not in ALGORITHM:
            raise unknown("aggregate", self.aggregate, ALGORITHM)
        if task.agnostic and ALGORITHM[self.aggregate] == 1:
            cure = "use validation or random"
            raise InputError(f"the {self.aggregate} has no agnostic guarantee; {cure}")
        require_reducible(task, self.aggregate)

        self.distribution = default_distribution(task) if distribution is None else distribution
        require_setting(task, self.distribution)

        self._given = learner
        self.learner = default_learner(task) if learner is None else as_learner(task, learner)
        self.proven_rate = proven_rate(task.hypotheses, task.agnostic)
        self.rate = self.proven_rate if rate is None else rate
        self.guaranteed = self.rate == self.proven_rate and has_proven_rate(task, self.learner)

    def plan(self, epsilon: Rational | None, delta: Rational, examples: int | None) -> Plan:
        """A plan from ε, or from a number of examples; with both, the examples must suffice."""
        if epsilon is None:
            if examples is None:
                raise InputError("give ε, or a number of examples")
            return plan_for(examples, delta, self.rate, self.aggregate)
        found = plan(epsilon, delta, self.rate, self.aggregate)
        if examples is not None and examples < found.examples:
            raise InputError(
                f"this guarantee needs {found.examples:,} examples, not {examples:,}; "
                "leave out ε to see what they support"
            )
        return found

    def run(
        self, sizes: Plan, trials: int, seed: int, checkpoint: Source | None, scheduler: str | None
    ) -> Experiment:
        """Run the trials, by the job's deadline."""
        if checkpoint is not None:
            require_resumable(self._given)
        run = run_trials(
            self.task, self.learner, self.distribution, sizes, trials, seed, checkpoint, scheduler
        )
        return replace(run, guaranteed=self.guaranteed)


def _default_aggregate(task: Task) -> str:
    if task.agnostic or task.list_size > 1:
        return "validation"
    is_only_convex = task.loss is not None and task.convex and not task.loss.is_pseudometric
    return "mean" if is_only_convex else "median"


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
    """Trials at sizes that were planned for the proven rate."""
    job = Trials(task, learner, distribution, sizes, trials, seed, deadline.current())
    excess = job.run(checkpoint, scheduler)
    return Experiment(sizes, learner.title, excess, has_proven_rate(task, learner), task)


@door
def pac_experiment(
    hypotheses: HypothesisClass,
    epsilon: Rational | None,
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
    trials: int = 100,
    seed: int = 0,
    checkpoint: Source | None = None,
    scheduler: str | None = None,
    time_limit: float | None = None,
) -> Experiment:
    """Plan a reduction for (ε, δ), and run it many times at the full planned sizes.

    Each trial's risk is exact, and the trials are a simulation. The guarantee holds only for a
    learner that meets `rate`; the result's `guaranteed` says whether that is proved.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    epsilon : number or None
        The excess risk to reach; None to go by `examples`.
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
    trials : int, default 100
        How many to run.
    seed : int, default 0
        It decides every draw, on any number of cores.
    checkpoint : str or path, optional
        A file to save progress in, and to resume from. For built-in learners only.
    scheduler : str, optional
        The address of a Dask cluster to run on.
    time_limit : float, optional
        In seconds.

    Returns
    -------
    Experiment
        Its `plan`, each trial's `excess` risk, and `failures()`. `plot_experiment` draws it.

    Raises
    ------
    InputError
        If the distribution, the loss or the aggregate does not suit the setting.
    LimitError
        If the examples would not fit in memory.
    Unfinished
        If the time limit runs out.

    Examples
    --------
    >>> import oig
    >>> oig.pac_experiment(oig.load("thresholds:20"), 0.1, 0.05, trials=10)
    <Experiment: optimal, 343 examples, 0 of 10 trials over ε = 1/10>
    """
    with within(Deadline.after(time_limit)):
        task = Task(hypotheses, agnostic, loss, list_size)
        setup = Setup(task, in_order(learner, order), distribution, rate, aggregate)
        return setup.run(setup.plan(epsilon, delta, examples), trials, seed, checkpoint, scheduler)
