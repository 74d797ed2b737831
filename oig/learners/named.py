"""A learner from whatever a user has: a learner, a function, a name, a table or `file.py:name`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from oig.classes.task import Task
from oig.files import load_function
from oig.learners.base import Learner
from oig.learners.baselines import ERM, Hedge
from oig.learners.function import Function
from oig.learners.optimal import optimal
from oig_solvers.limits import InputError, unknown

LearnerLike = Learner | Callable[..., Any] | str

LEARNERS: dict[str, Callable[[Task], Learner]] = {
    "optimal": optimal,
    "optimal-deterministic": partial(optimal, deterministic=True),
    "erm": ERM,
    "erm-random": partial(ERM, tie="random"),
    "erm-worst": partial(ERM, tie="worst"),
    "hedge": Hedge,
}


def require_resumable(learner: LearnerLike | None) -> None:
    if learner is not None and not (isinstance(learner, str) and learner in LEARNERS):
        raise InputError("a checkpoint cannot tell whether your learner has changed; leave it out")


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
    if not isinstance(learner, Learner):
        if not callable(learner):
            raise InputError("a learner is a function of (train, point), or a Learner")
        return Function(task, learner)
    theirs, ours = learner.task.hypotheses, task.hypotheses
    if (theirs.points, theirs.labels) != (ours.points, ours.labels):
        raise InputError("the learner is for other points or labels than the class has")
    if learner.task.list_size > task.list_size:
        raise InputError(f"the learner gives lists; set the list size to {learner.task.list_size}")
    return learner
