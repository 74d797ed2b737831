"""The worst samples of one task, in either setting."""

from oig.classes.task import Task
from oig.graphs.worstcase.agnostic import AgnosticSearch
from oig.graphs.worstcase.optima import Worst
from oig.graphs.worstcase.realizable import RealizableSearch
from oig.graphs.worstcase.supports import Supports
from oig_solvers.support import deadline
from oig_solvers.support.errors import InputError


def require_deterministic(task: Task) -> None:
    """Refuse a deterministic learner where there is none to give."""
    if not task.agnostic:
        return
    is_disputed = len(task.hypotheses) > 1 and not task.hypotheses.is_partial
    if is_disputed and task.loss is None and task.list_size == 1:
        raise InputError(
            "no deterministic agnostic learner gets below 1/2: on a repeated point where two "
            "hypotheses differ, its prediction switches at some count, and there it is always wrong"
        )
    raise InputError(
        "deterministic agnostic learners are not supported: an integral orientation of the "
        "slots is not a learner once points repeat"
    )


class SampleSearch:
    """Searches the samples of one task, and shares its work between sizes."""

    def __init__(self, task: Task, deterministic: bool) -> None:
        if deterministic:
            require_deterministic(task)
        supports = Supports(task)
        self.deterministic = deterministic
        self.points = len(supports.columns.points)  # that are unlike each other
        self._search = (
            AgnosticSearch(task, supports)
            if task.agnostic
            else RealizableSearch(task, supports, deterministic)
        )

    def require(self, n: int) -> None:
        """Refuse a size that is known to be past a limit, at far less than the search's cost."""
        if n < 1:
            raise InputError("n counts the test point, so it is at least 1")
        deadline.current().check()
        self._search.require(n)

    def worst(self, n: int) -> Worst:
        """A multiset of n points with the largest optimum."""
        self.require(n)
        return self._search.worst(n)
