"""The game over all labelled multisets of n at once.

A learner that outputs one function for all test points ties the samples together, so its optimum
does not split by multiset. The vertices are the labelled samples, the edges are the training
multisets, and the options are functions. A load is a leave-one-out error.
"""

from typing import NamedTuple

import numpy as np

from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.learners.base import counts_of
from oig.learners.choices import ALL, ERM, choices
from oig.learners.scoring import count_labelled, require_test_point
from oig.learners.tables import training_sets
from oig.learners.view import ClassView
from oig_solvers.engines.lp import MAX_OPTIONS
from oig_solvers.model.game import Costs, Game
from oig_solvers.support.arrays import (
    Flags,
    Integers,
    holding,
    magnitude,
    number_columns,
    offsets,
    widen,
)
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require, require_memory

MAX_JOINT_SAMPLES = 1_000_000
MAX_JOINT_COSTS = 50_000_000

_BYTES_A_COST = 100  # at the height of building and solving
_BYTES_A_COUNT = 8


class LeaveOneOut(NamedTuple):
    """A game, and what its parts stand for.

    An unrestricted learner has an edge for each training multiset and then each test point. Its
    options are the labels, as constant functions.
    """

    game: Game
    samples: Integers  # [vertex, point, label]: copies
    trains: list[Examples]
    functions: Integers  # [function, point]
    function_of: Integers  # each option


class _HeldOut(NamedTuple):
    """Each way to split a labelled sample into a training multiset and one example."""

    sample: Integers
    train: Integers
    point: Integers
    label: Integers
    copies: Integers  # of that example in the sample


def require_game(task: Task, n: int, among: str) -> None:
    """Refuse a size whose game is too large, without building it."""
    require_test_point(n)
    cure = "take a smaller n"
    samples = count_labelled(task, n, MAX_JOINT_SAMPLES)
    require(samples, MAX_JOINT_SAMPLES, "or more labelled samples in one game", cure)
    if not samples:
        raise InputError("no hypothesis is defined anywhere")

    points = len(task.hypotheses.points)
    examples = points * task.k
    held_out = samples * min(n, examples if task.agnostic else points)
    costs = held_out * (task.k if among == ALL else len(task.hypotheses))
    require(costs, MAX_JOINT_COSTS, "costs in one game", cure)
    if among != ERM:  # an ERM's are known only once the game is built
        width = examples if among == ALL else len(task.hypotheses)
        options = count_labelled(task, n - 1, MAX_JOINT_SAMPLES) * width
        require(options, MAX_OPTIONS, "variables in one game", cure)
    counts = (held_out + _BYTES_A_COUNT * samples) * examples * holding(n).itemsize
    require_memory(_BYTES_A_COST * costs + counts, "the game")


def leave_one_out_game(task: Task, n: int, among: str) -> LeaveOneOut:
    """The game whose optimum is the least worst error on n slots, among these learners."""
    require_game(task, n, among)
    trains = list(training_sets(task, n))
    counts = np.array([counts_of(task, train) for train in trains], holding(n))
    samples, held = _completions(task, counts)

    if among == ALL:
        points = counts.shape[1]
        functions: Integers = np.arange(task.k)[:, None].repeat(points, axis=1)
        allowed = np.ones((len(trains) * points, task.k), bool)
        edge = held.train * points + held.point
    else:
        functions, allowed = choices(task, counts, among)
        edge = held.train
    starts = offsets(allowed.sum(axis=1))
    _, function_of = np.nonzero(allowed)

    # In the largest unit that will do, a deterministic learner's bound is rounded up furthest.
    losses = widen(task.costs, n * int(task.costs.max()))
    step = int(np.gcd.reduce(losses.ravel())) or 1
    way, option = _options_at(edge, starts)
    predicted = functions[function_of[option], held.point[way]]
    amount = held.copies[way] * (losses // step)[predicted, held.label[way]]
    is_paid = amount != 0
    costs = Costs(held.sample[way[is_paid]], option[is_paid], amount[is_paid])

    # Each label on a list is charged if it is wrong, and all but one are wrong in any case.
    refund = n * (min(task.list_size, task.k) - 1)
    credits = _credits(task, samples)
    base = -(widen(credits, max(step, magnitude(credits))) // step) - refund
    game = Game(starts, base, costs, task.unit * step / n, task.list_size)
    return LeaveOneOut(game, samples, trains, functions, function_of)


def _completions(task: Task, trains: Integers) -> tuple[Integers, _HeldOut]:
    """The samples that one more example makes of these training sets, and how each arises."""
    train, point, label = np.nonzero(_may_follow(task, trains))
    ways = np.arange(len(train))
    completed = np.take(np.moveaxis(trains, 0, -1), train, axis=-1)  # [point, label, way]
    completed[point, label, ways] += 1
    firsts, sample = number_columns(completed.reshape(-1, len(ways)))
    samples = np.moveaxis(completed[:, :, firsts], -1, 0)
    return samples, _HeldOut(sample, train, point, label, completed[point, label, ways])


def _may_follow(task: Task, trains: Integers) -> Flags:
    """[training set, point, label]: whether the setting allows that example next."""
    if task.agnostic:
        return np.ones(trains.shape, bool)
    zero_one = ClassView(Task(task.hypotheses))  # under a loss, a wrong label may be free
    return zero_one.votes(zero_one.losses(trains) == 0, range(trains.shape[1]))


def _options_at(edges: Integers, starts: Integers) -> tuple[Integers, Integers]:
    """All the options of each of these edges, after the place of their edge in the list."""
    widths = np.diff(starts)[edges]
    place = np.arange(len(edges)).repeat(widths)
    rank = np.arange(len(place)) - offsets(widths)[place]
    return place, starts[edges[place]] + rank


def _credits(task: Task, samples: Integers) -> Integers:
    """The best hypothesis's loss on each sample, in units."""
    if not task.agnostic:
        return np.zeros(len(samples), np.int64)
    least = ClassView(task).losses(samples).min(axis=1)
    return least.astype(object if least.dtype == object else np.int64)
