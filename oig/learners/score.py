"""`score`: the front door to scoring, for every kind of learner."""

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.learners.named import LearnerLike, as_learner, in_order
from oig.learners.scoring import Score, score_on
from oig_solvers.support.deadline import Deadline, within


@door
def score(
    hypotheses: HypothesisClass,
    learner: LearnerLike,
    n: int,
    agnostic: bool = False,
    *,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    order: str | None = None,
    time_limit: float | None = None,
) -> Score:
    """A learner's exact worst-case leave-one-out error, beside the least that is possible.

    It leaves each example out of every labelled multiset of n, and takes the worst mean loss. In
    the agnostic setting the best hypothesis's loss is subtracted.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    learner : Learner, function or str
        A function is as for `learner_from`. A string is "optimal", "optimal-deterministic", "erm",
        "erm-random", "erm-worst", "hedge", "halving", "soa", "closure", "majority-of-three", the
        path of a JSON table, or "file.py:name".
    n : int
        The sample size, counting the test point.
    agnostic : bool, default False
        Whether every labelling counts, or only those that some hypothesis fits.
    loss : str, matrix, function or Loss, default "zero-one"
        The loss that is paid.
    list_size : int, default 1
        How many labels a prediction may hold.
    order : {"sorted", "random"}, optional
        For a function whose answer depends on the order of its examples.
    time_limit : float, optional
        In seconds.

    Returns
    -------
    Score
        With `error`, a worst `sample`, the `optimum` and the `gap`.

    Raises
    ------
    InputError
        If n is 0, or the learner is unknown, is for another class, or gives no valid law.
    LimitError
        If there are too many labelled samples.
    Unfinished
        If the time runs out.

    Examples
    --------
    >>> import oig
    >>> oig.score(oig.load("thresholds:4"), "erm", 3)
    <Score: ERM (first tie), n = 3, error 1/3, gap 1/12>
    """
    task = Task(hypotheses, agnostic, loss, list_size)
    with within(Deadline.after(time_limit)):
        chosen = as_learner(task, in_order(learner, order))
        return score_on(task, chosen, n)
