"""A learner from whatever a user has: a learner, a function, a name, a table or `file.py:name`."""

from collections.abc import Callable
from functools import partial

from oig.classes.losses import ZERO_ONE
from oig.classes.task import Task
from oig.io.code import load_function
from oig.learners.base import Learner
from oig.learners.baselines import ERM, Hedge
from oig.learners.consistent import Closure, Halving, StandardOptimal
from oig.learners.function import Function, Ordered
from oig.learners.majority import MajorityOfThree
from oig.learners.optimal import optimal
from oig.learners.stored import load_table
from oig_solvers.support.errors import InputError, inapplicable, option, unknown

LearnerLike = Learner | Ordered | Callable[..., object] | str


def _majority_of_erms(task: Task) -> Learner:
    return MajorityOfThree(ERM(Task(task.hypotheses, task.agnostic, task.loss or ZERO_ONE)))


_TEXTBOOK: dict[str, Callable[[Task], Learner]] = {
    "halving": Halving,
    "soa": StandardOptimal,
    "closure": Closure,
    "majority-of-three": _majority_of_erms,
}
LEARNERS: dict[str, Callable[[Task], Learner]] = {
    "optimal": optimal,
    "optimal-deterministic": partial(optimal, deterministic=True),
    "erm": ERM,
    "erm-random": partial(ERM, tie="random"),
    "erm-worst": partial(ERM, tie="worst"),
    "hedge": Hedge,
    **_TEXTBOOK,
}

_IN_A_FILE = ".py:"  # marks `file.py:name`


def is_built_in(learner: LearnerLike | None) -> bool:
    """Whether this names one of ours, or leaves the choice to us."""
    return learner is None or (isinstance(learner, str) and learner in LEARNERS)


def needs_every_labelling(learner: LearnerLike | None) -> bool:
    """Whether a census must try it on every labelled class. Closure, for one, favours a label."""
    return not is_built_in(learner) or learner in _TEXTBOOK


def require_resumable(learner: LearnerLike | None) -> None:
    """Refuse a checkpoint for a learner that may be another one by the next run."""
    if not is_built_in(learner):
        raise InputError("a checkpoint cannot tell whether your learner has changed; leave it out")


def in_order[Chosen: LearnerLike | None](learner: Chosen, order: str | None) -> Chosen | Ordered:
    """A user's function, with the order in which it is to get its examples, if one is given."""
    if order is None:
        return learner
    function: object = learner
    if isinstance(learner, str) and _IN_A_FILE in learner:
        function = load_function(learner)
    if not callable(function):
        raise inapplicable("order", "only a function of your own sees its examples in an order")
    return Ordered(function, order)


def as_learner(task: Task, learner: LearnerLike) -> Learner:
    """A learner that can be run on `task`."""
    if isinstance(learner, str):
        return _by_name(task, learner)
    if isinstance(learner, Ordered):
        return Function(task, learner.function, learner.order)
    if isinstance(learner, Learner):
        _require_suitable(task, learner)
        return learner
    return Function(task, learner)


def _by_name(task: Task, name: str) -> Learner:
    if name in LEARNERS:
        return LEARNERS[name](task)
    if name.lower().endswith(".json"):
        return as_learner(task, load_table(name))
    if _IN_A_FILE in name:
        return as_learner(task, load_function(name))
    raise unknown("learner", name, [*LEARNERS, "TABLE.json", "FILE.py:FUNCTION"])


def _require_suitable(task: Task, learner: Learner) -> None:
    theirs = learner.task.hypotheses
    ours = task.hypotheses
    if theirs.points != ours.points or theirs.labels != ours.labels:
        raise InputError("the learner is for other points or labels than the class has")
    if learner.task.list_size > task.list_size:
        cure = option("list_size", learner.task.list_size)
        raise InputError(f"the learner gives lists, so it needs {cure}")
