"""The front doors to the optimal error at each sample size."""

from collections.abc import Callable, Iterable

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.exact import Rational, number
from oig.graphs.rates import Rate, Rates, RateSearch, SampleComplexity
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError, option


@door
def error_rate(
    hypotheses: HypothesisClass,
    n: int,
    agnostic: bool = False,
    *,
    deterministic: bool = False,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    time_limit: float | None = None,
) -> Rate:
    """The best learner's leave-one-out error on the worst multiset of n points.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    n : int
        The sample size, which counts the test point.
    agnostic : bool, default False
        Whether any labelling may occur. The error is then the excess over the best hypothesis.
    deterministic : bool, default False
        Whether the learner may use no randomness. Realizable only.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`.
    list_size : int, default 1
        The labels in one prediction.
    time_limit : float, optional
        In seconds.

    Returns
    -------
    Rate
        The exact `value`, and a worst `sample`.

    Raises
    ------
    InputError
        If a deterministic agnostic learner is asked for, or n is 0.
    LimitError
        If there are too many samples to search.
    Unfinished
        If the time limit runs out.

    Examples
    --------
    The worst sample may repeat a point, and need not be the whole domain:

    >>> import oig
    >>> oig.error_rate(oig.HypothesisClass(["000", "001"]), 3, agnostic=True)
    <Rate: ε(3) = 1/4, on x3:3>
    """
    with within(Deadline.after(time_limit)):
        return RateSearch(Task(hypotheses, agnostic, loss, list_size), deterministic).at(n)


@door
def error_rates(
    hypotheses: HypothesisClass,
    sizes: Iterable[int],
    agnostic: bool = False,
    *,
    deterministic: bool = False,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    time_limit: float | None = None,
    on_rate: Callable[[Rate], object] | None = None,
) -> Rates:
    """`error_rate` at several sizes, with the work shared.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    sizes : iterable of int
        The sample sizes, each counting the test point.
    agnostic : bool, default False
        Whether any labelling may occur. The error is then the excess over the best hypothesis.
    deterministic : bool, default False
        Whether the learner may use no randomness. Realizable only.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`.
    list_size : int, default 1
        The labels in one prediction.
    time_limit : float, optional
        In seconds.
    on_rate : callable, optional
        It gets each `Rate` as soon as that is known, so that a time limit or Ctrl-C loses none.

    Returns
    -------
    Rates
        One `Rate` a size, in the order given. `plot_rates` draws them.

    Raises
    ------
    InputError
        If a deterministic agnostic learner is asked for, or a size is 0.
    LimitError
        If there are too many samples to search.
    Unfinished
        If the time limit runs out.

    Examples
    --------
    Randomized rates never rise, but deterministic ones can:

    >>> import oig
    >>> rates = oig.error_rates(oig.load("warmuth"), [1, 2, 3], deterministic=True)
    >>> print(*(rate.value for rate in rates))
    1 1/2 2/3

    A list of your own keeps the sizes that are finished, however the call ends:

    >>> finished = []
    >>> _ = oig.error_rates(oig.load("warmuth"), [1, 2], time_limit=60, on_rate=finished.append)
    >>> [rate.n for rate in finished]
    [1, 2]
    """
    if on_rate is not None and not callable(on_rate):
        raise InputError(f"{option('on_rate')} takes a function of one rate")
    with within(Deadline.after(time_limit)):
        search = RateSearch(Task(hypotheses, agnostic, loss, list_size), deterministic)
        return search.over(sizes, on_rate)


@door
def sample_complexity(
    hypotheses: HypothesisClass,
    epsilon: Rational,
    agnostic: bool = False,
    *,
    deterministic: bool = False,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    time_limit: float | None = None,
) -> SampleComplexity:
    """The least n from which on the optimal leave-one-out error is at most ε.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    epsilon : number
        The error to reach.
    agnostic : bool, default False
        Whether any labelling may occur. The error is then the excess over the best hypothesis.
    deterministic : bool, default False
        Whether the learner may use no randomness. Realizable only.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`.
    list_size : int, default 1
        The labels in one prediction.
    time_limit : float, optional
        In seconds.

    Returns
    -------
    int
        It counts the test point, and has a `status` as a `Rate` does.

    Raises
    ------
    InputError
        If a deterministic agnostic learner is asked for, or ε is not positive.
    LimitError
        If there are too many samples to search.
    Unfinished
        If the time limit runs out.

    Examples
    --------
    >>> import oig
    >>> oig.sample_complexity(oig.load("warmuth"), 1 / 100)
    100
    """
    with within(Deadline.after(time_limit)):
        search = RateSearch(Task(hypotheses, agnostic, loss, list_size), deterministic)
        return search.complexity(number(epsilon, "ε"))
