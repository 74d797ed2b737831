"""The paper's Algorithms 1 and 2: predictors on growing prefixes, then one aggregate of them.

An example is a *cell*: its point times the number of labels, plus its label.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np

from oig.arguments import Seed, door, is_series
from oig.classes.task import Task
from oig.exact import Rational
from oig.learners.base import Learner, Predictor, Train, read_examples
from oig.pac.distributions import MeanPredictor, best_response
from oig.pac.plans import ALGORITHM, Plan, RateFunction, plan
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Integers, widen
from oig_solvers.support.errors import InputError

_CHUNK = 1 << 16  # numbers in one batch of prefixes


@door
def algorithm1(
    learner: Learner,
    train: Train,
    epsilon: Rational,
    delta: Rational,
    rate: RateFunction,
    *,
    mean: bool = False,
    rng: Seed = None,
) -> Predictor | MeanPredictor:
    """A realizable PAC learner: the median of a transductive learner's prefix predictors.

    If the learner meets `rate`, the result has risk at most ε with probability 1 - δ.

    Parameters
    ----------
    learner : Learner
        Its loss lies in [0, 1], and is a pseudometric.
    train : iterable of (point, label)
        Independent examples in the order drawn. The plan takes as many as it needs.
    epsilon, delta : number
        The guarantee.
    rate : callable
        As for `plan`.
    mean : bool, default False
        Take the predictors' mean, which needs fewer examples, and the absolute or squared loss.
    rng : int or numpy Generator, optional
        The source of the learner's randomness.

    Returns
    -------
    Predictor
        A function of a point. A mean need not be a label.

    Raises
    ------
    InputError
        If the examples are too few or no hypothesis fits them, or the loss gives no guarantee.

    Examples
    --------
    >>> import oig
    >>> H = oig.load("thresholds:4")
    >>> train = oig.Distribution.uniform(H, "0011").draw(343, rng=0)
    >>> oig.algorithm1(oig.optimal_learner(H), train, 0.1, 0.05, oig.proven_rate(H), rng=0)
    <Predictor: 0011>
    """
    sizes = plan(epsilon, delta, rate, "mean" if mean else "median")
    return _run(learner, train, sizes, rng)


@door
def algorithm2(
    learner: Learner,
    train: Train,
    epsilon: Rational,
    delta: Rational,
    rate: RateFunction,
    *,
    randomized: bool = False,
    rng: Seed = None,
) -> Predictor | MeanPredictor:
    """An agnostic PAC learner: the prefix predictor that does best on held-out examples.

    If the learner meets `rate`, the result has excess risk at most ε with probability 1 - δ.

    Parameters
    ----------
    learner : Learner
        Its loss lies in [0, 1].
    train : iterable of (point, label)
        Independent examples in the order drawn. The plan takes as many as it needs.
    epsilon, delta : number
        The guarantee.
    rate : callable
        As for `plan`.
    randomized : bool, default False
        Hold out nothing, and ask a random prefix predictor at each query.
    rng : int or numpy Generator, optional
        The source of the learner's randomness.

    Returns
    -------
    Predictor
        A function of a point.

    Raises
    ------
    InputError
        If the examples are too few, or the loss leaves [0, 1].

    Examples
    --------
    >>> import oig
    >>> H = oig.load("thresholds:4")
    >>> train = oig.Distribution.uniform(H, "0011", noise=0.1).draw(5000, rng=0)
    >>> oig.algorithm2(oig.hedge(H), train, 0.3, 0.1, oig.proven_rate(H, True), rng=0)
    <Predictor: 0011>
    """
    sizes = plan(epsilon, delta, rate, "random" if randomized else "validation")
    return _run(learner, train, sizes, rng)


def _run(learner: Learner, train: Train, sizes: Plan, rng: Seed) -> Predictor | MeanPredictor:
    task = learner.task
    require_reducible(task, sizes.aggregate)
    cells = _cells(task, train, sizes.examples)
    if sizes.algorithm == 1 and learner.losses(tally(task, cells)[None]).min() > 0:
        raise InputError("no hypothesis fits the examples, so they need Algorithm 2")
    return reduce(task, learner, cells, sizes, np.random.default_rng(rng)).aggregate


def _cells(task: Task, train: Train, needed: int) -> Integers:
    """The first `needed` examples."""
    is_value_counts = is_series(train) and getattr(train, "index").nlevels > 1  # noqa: B009
    if isinstance(train, Mapping) or is_value_counts:
        raise InputError("the reductions need a list of the examples, in the order drawn")
    pairs = list(islice(read_examples(train), needed))
    if len(pairs) < needed:
        raise InputError(
            f"this guarantee needs {needed:,} examples, and there are {len(pairs):,}; "
            "plan_for gives the ε that they support"
        )
    hypotheses = task.hypotheses
    cell = {(x, y): hypotheses.point(x) * task.k + hypotheses.label(y) for x, y in set(pairs)}
    return np.array([cell[pair] for pair in pairs])


def require_reducible(task: Task, aggregate: str) -> None:
    """Refuse a loss under which this aggregate has no guarantee."""
    task.require_unit_loss(f"Algorithm {ALGORITHM[aggregate]}")
    cure = "Algorithm 2, with the aggregate validation, takes it"
    if ALGORITHM[aggregate] == 1 and task.list_size > 1:
        raise InputError(
            f"lists have no median or mean, so Algorithm 1 cannot take the task; {cure}"
        )
    if aggregate == "mean" and not task.convex:
        raise InputError("the mean needs a convex loss: absolute or squared")
    violation = task.loss.violation() if task.loss and aggregate == "median" else None
    if violation is not None:
        a, b, c = violation
        broken = f"ℓ({a}, {c}) > ℓ({a}, {b}) + ℓ({c}, {b})"
        raise InputError(f"the median needs a pseudometric, but {broken}; {cure}")


def tally(task: Task, cells: Integers) -> Integers:
    """Examples as a (points, labels) table of counts."""
    return np.bincount(cells, minlength=len(task.hypotheses.points) * task.k).reshape(-1, task.k)


def prefixes(task: Task, cells: Integers, n: int, k: int) -> Iterator[Integers]:
    """The counts of the first n, …, n + k - 1 examples, in batches. Each costs one increment."""
    counts = tally(task, cells[:n])
    numbers_each = max(counts.size, len(task.hypotheses) // 4)
    step = max(1, _CHUNK // numbers_each)
    for start in range(n, n + k, step):
        size = min(step, n + k - start)
        increments = np.zeros((size, counts.size), np.int64)
        increments[0] = counts.ravel()
        increments[np.arange(1, size), cells[start : start + size - 1]] = 1
        yield np.cumsum(increments, axis=0).reshape(size, *counts.shape)
        counts = counts + tally(task, cells[start : start + size])


class Reduced(NamedTuple):
    aggregate: Predictor | MeanPredictor
    mixture: Predictor  # of the prefix predictors, evenly; its risk is their mean risk


def reduce(
    task: Task, learner: Learner, cells: Integers, sizes: Plan, rng: np.random.Generator
) -> Reduced:
    """Train the prefix predictors, and aggregate them.

    Each draws fresh randomness; sharing any would void the guarantee.
    """
    held_out = tally(task, cells[sizes.n + sizes.k - 1 : sizes.examples])
    # What each prediction at each point loses on the held-out examples, up to a constant.
    price = -held_out if task.loss is None else widen(held_out, 0) @ task.loss.units.T
    votes = np.zeros(held_out.shape, np.int64)
    least_loss = None
    validated = votes  # the first predictor with that loss, once there is one
    for counts in prefixes(task, cells, sizes.n, sizes.k):
        deadline.current().check()
        picks = learner.fit(counts, rng, range(len(votes)))
        votes += picks.sum(axis=0)
        losses = picks.reshape(len(picks), -1) @ price.ravel()
        if least_loss is None or losses.min() < least_loss:
            least_loss = losses.min()
            validated = picks[losses.argmin()].astype(np.int64)

    mixture = Predictor(task, votes, sizes.k)
    match sizes.aggregate:
        case "median":  # over all labels, not only those predicted
            return Reduced(best_response(task, votes), mixture)
        case "mean":
            totals = votes.astype(object) @ np.array(task.hypotheses.labels, object)
            means = tuple(Fraction(total) / sizes.k for total in totals)
            return Reduced(MeanPredictor(task, means), mixture)
        case "validation":
            return Reduced(Predictor(task, validated), mixture)
        case _:
            return Reduced(mixture, mixture)
