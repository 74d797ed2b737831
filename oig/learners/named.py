"""A learner from whatever a user has: a learner, a function, a name, a table or `file.py:name`."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from oig.classes.task import Task
from oig.io.code import load_function
from oig.learners.base import Learner
from oig.learners.baselines import ERM, Hedge
from oig.learners.function import Function, Ordered
from oig.learners.optimal import optimal
from oig_solvers.support.errors import InputError, inapplicable, unknown

LearnerLike = Learner | Ordered | Callable[..., Any] | str
Chosen = TypeVar("Chosen", bound=LearnerLike | None)

LEARNERS: dict[str, Callable[[Task], Learner]] = {
    "optimal": optimal,
    "optimal-deterministic": partial(optimal, deterministic=True),
    "erm": ERM,
    "erm-random": partial(ERM, tie="random"),
    "erm-worst": partial(ERM, tie="worst"),
    "hedge": Hedge,
}


def is_built_in(learner: LearnerLike | None) -> bool:
    """Whether this names one of ours, or leaves the choice to us."""
    return learner is None or (isinstance(learner, str) and learner in LEARNERS)


def require_resumable(learner: LearnerLike | None) -> None:
    if not is_built_in(learner):
        raise InputError("a checkpoint cannot tell whether your learner has changed; leave it out")


def in_order(learner: Chosen, order: str | None) -> Chosen | Ordered:
    """A user's function, with the order in which it is to get its examples, if one is given."""
    if order is None:
        return learner
    function = load_function(learner) if isinstance(learner, str) and ".py:" in learner else learner
    if not callable(function):
        raise inapplicable("order", "only a function of your own sees its examples in an order")
    return Ordered(function, order)


def as_learner(task: Task, learner: LearnerLike) -> Learner:
    if isinstance(learner, str):
        if learner in LEARNERS:
            return LEARNERS[learner](task)
        if learner.lower().endswith(".json"):
            from oig.learners.tables import load_table

            return as_learner(task, load_table(learner))
        if ".py:" not in learner:
            raise unknown("learner", learner, [*LEARNERS, "TABLE.json", "FILE.py:FUNCTION"])
        return as_learner(task, load_function(learner))
    if isinstance(learner, Ordered):
        return Function(task, *learner)
    if not isinstance(learner, Learner):
        return Function(task, learner)
    theirs, ours = learner.task.hypotheses, task.hypotheses
    if (theirs.points, theirs.labels) != (ours.points, ours.labels):
        raise InputError("the learner is for other points or labels than the class has")
    if learner.task.list_size > task.list_size:
        raise InputError(f"the learner gives lists; set the list size to {learner.task.list_size}")
    return learner
