"""The whole functions that a learner may output: any, a hypothesis, or one of least loss."""

from itertools import product
from typing import NamedTuple

import numpy as np

from oig.classes.task import Task
from oig.graphs.rates import ALL as ALL
from oig.learners.view import ClassView, least_of
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.errors import InputError, unknown
from oig_solvers.support.limits import require

PROPER = "proper"
ERM = "erm"
AMONG = (ALL, PROPER, ERM)
_NOUNS = {ALL: "learner", PROPER: "proper learner", ERM: "ERM"}

MAX_FUNCTIONS = 4096
_HOPELESS_POINTS = 64


class Choices(NamedTuple):
    functions: Integers  # [function, point]: distinct and sorted
    allowed: Flags  # [training set, function]


def kind_of(among: str, deterministic: bool) -> str:
    """Such a learner, for people."""
    return f"{'deterministic' if deterministic else 'randomized'} {_NOUNS[among]}"


def require_among(task: Task, among: str) -> None:
    """Refuse an unknown restriction, or one that the task cannot have."""
    if among not in AMONG:
        raise unknown("kind of learner", among, AMONG)
    if among != ALL and task.list_size > 1:
        raise InputError("a hypothesis gives one label, so a list learner is never proper")


def choices(task: Task, counts: Integers, among: str) -> Choices:
    """For a (batch, points, labels) array of training sets.

    Where a hypothesis is undefined it predicts the first label, as `erm` does.
    """
    table = task.hypotheses.table
    if among == ALL:
        points = table.shape[1]
        require(task.k ** min(points, _HOPELESS_POINTS), MAX_FUNCTIONS, "functions on the domain")
        functions = np.array(list(product(range(task.k), repeat=points)))
    else:
        functions, function_of = np.unique(np.maximum(table, 0), axis=0, return_inverse=True)
    allowed = np.full((len(counts), len(functions)), among != ERM)
    if among == ERM:
        training_set, hypothesis = np.nonzero(least_of(ClassView(task).losses(counts)))
        allowed[training_set, function_of.ravel()[hypothesis]] = True
    return Choices(functions, allowed)
