"""The paper's Algorithms 1 and 2: predictors on growing prefixes, then one aggregate of them."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from oig.arguments import Seed, door, is_series
from oig.classes.task import Task
from oig.exact import Rational
from oig.learners.base import Learner, Predictor, Train, read_examples
from oig.pac.distributions import MeanPredictor, best_response
from oig.pac.plans import ALGORITHM, Plan, RateFunction, plan
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Array, widen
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
    """A realizable PAC learner: the median of the prefix predictors, or their `mean`.

    `train` holds independent examples in the order drawn; the plan takes as many as it needs.
    """
    return _run(learner, train, plan(epsilon, delta, rate, "mean" if mean else "median"), rng)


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

    The `randomized` form holds out nothing, and asks a random prefix predictor at each query.
    """
    return _run(
        learner, train, plan(epsilon, delta, rate, "random" if randomized else "validation"), rng
    )


def _run(learner: Learner, train: Train, sizes: Plan, rng: Seed) -> Predictor | MeanPredictor:
    task, hypotheses = learner.task, learner.task.hypotheses
    require_reducible(task, sizes.aggregate)
    if isinstance(train, Mapping) or _is_tallied(train):
        raise InputError("the reductions need a list of the examples, in the order drawn")
    pairs = list(islice(read_examples(train), sizes.examples))
    if len(pairs) < sizes.examples:
        raise InputError(
            f"this guarantee needs {sizes.examples:,} examples, and there are {len(pairs):,}; "
            "plan_for gives the ε that they support"
        )
    cell = {(x, y): hypotheses.point(x) * task.k + hypotheses.label(y) for x, y in set(pairs)}
    cells = np.array([cell[pair] for pair in pairs])
    if sizes.algorithm == 1 and learner.losses(tally(task, cells)[None]).min():
        raise InputError("no hypothesis fits the examples, so they need Algorithm 2")
    return reduce(task, learner, cells, sizes, np.random.default_rng(rng))[0]


def _is_tallied(train: Any) -> bool:
    """Whether this is what pandas' `value_counts` makes of examples."""
    return is_series(train) and bool(train.index.nlevels > 1)


def require_reducible(task: Task, aggregate: str) -> None:
    """Refuse a loss under which this aggregate has no guarantee."""
    task.require_unit_loss(f"Algorithm {ALGORITHM[aggregate]}")
    cure = "; Algorithm 2 (--aggregate validation) takes it"
    if ALGORITHM[aggregate] == 1 and task.list_size > 1:
        raise InputError(f"lists have no median or mean, so Algorithm 1 cannot take the task{cure}")
    if aggregate == "mean" and not task.convex:
        raise InputError("the mean needs a convex loss: absolute or squared")
    if aggregate == "median" and task.loss and (broken := task.loss.violation()):
        a, b, c = broken
        raise InputError(
            f"the median needs a pseudometric, but ℓ({a}, {c}) > ℓ({a}, {b}) + ℓ({c}, {b}){cure}"
        )


def tally(task: Task, cells: Array) -> Array:
    """Examples as a table of counts."""
    return np.bincount(cells, minlength=len(task.hypotheses.points) * task.k).reshape(-1, task.k)


def prefixes(task: Task, cells: Array, n: int, k: int) -> Iterator[Array]:
    """The counts of the first n, …, n + k - 1 examples, in batches. Each costs one increment."""
    counts = tally(task, cells[:n])
    step = max(1, _CHUNK // max(counts.size, len(task.hypotheses) // 4))
    for start in range(n, n + k, step):
        size = min(step, n + k - start)
        added = np.zeros((size, counts.size), np.int64)
        added[0] = counts.ravel()
        added[np.arange(1, size), cells[start : start + size - 1]] = 1
        yield np.cumsum(added, axis=0).reshape(size, *counts.shape)
        counts = counts + tally(task, cells[start : start + size])


def reduce(
    task: Task, learner: Learner, cells: Array, sizes: Plan, rng: np.random.Generator
) -> tuple[Predictor | MeanPredictor, Predictor]:
    """The aggregate, and the even mixture of the prefix predictors, whose risk is their mean risk.

    Each prefix predictor draws fresh randomness; sharing any would void the guarantee.
    """
    held_out = tally(task, cells[sizes.n + sizes.k - 1 : sizes.examples])
    price = -held_out if task.loss is None else widen(held_out, 0) @ task.loss.units.T
    votes, best = np.zeros(held_out.shape, np.int64), list[tuple[int, Array]]()
    for counts in prefixes(task, cells, sizes.n, sizes.k):
        deadline.current().check()
        picks = learner.fit(counts, rng, range(len(votes)))
        votes += picks.sum(axis=0)
        losses = picks.reshape(len(picks), -1) @ price.ravel()
        if not best or losses.min() < best[0][0]:
            best = [(losses.min(), picks[losses.argmin()].astype(np.int64))]
    mixture = Predictor(task, votes, sizes.k)
    if sizes.aggregate == "median":  # over all labels, not only those predicted
        return best_response(task, votes), mixture
    if sizes.aggregate == "mean":
        means = votes.astype(object) @ np.array(task.hypotheses.labels, object)
        return MeanPredictor(task, tuple(Fraction(total) / sizes.k for total in means)), mixture
    return mixture if sizes.aggregate == "random" else Predictor(task, best[0][1]), mixture
