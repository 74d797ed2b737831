"""The optimal error at each sample size, among all learners or restricted ones."""

from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.exact import Rational, number
from oig.graphs.rates import Rate, RateFinder, Rates, RateSearch, SampleComplexity, listed_sizes
from oig.io.output import require_writable
from oig.io.text import Source
from oig.lean.scope import refuse_lean
from oig.learners.choices import ALL, ERM, PROPER
from oig.learners.restricted import Games
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError, option


class RestrictedRates(RateFinder):
    """The rates of the best proper learner or the best ERM."""

    def __init__(self, games: Games) -> None:
        super().__init__(games.task, games.among, games.deterministic)
        self._games = games

    def require(self, n: int) -> None:
        self._games.require(n)

    def _find(self, n: int) -> Rate:
        solved = self._games.at(n)
        sample = Counter[int]()
        for x, _, copies in solved.worst:
            sample[x] += copies
        return Rate(self._task.hypotheses, n, solved.error, dict(sample), solved.status)

    def complexity(self, epsilon: Fraction) -> SampleComplexity:
        """It takes a rate that is known to fall; docs/restricted.md has the proofs."""
        if self._among == PROPER and not self._deterministic:  # Lemma 22 keeps a learner proper
            return SampleComplexity(self.first_within(epsilon))
        if self._task.agnostic:
            raise InputError(
                "the excess error of an ERM or of a deterministic learner need not fall with n, so "
                "no size shows that it stays within ε; ask for its error at given sizes"
            )
        # An ERM is proper, and its rate falls once there are as many slots as points.
        erm = self
        if self._among != ERM:
            erm = RestrictedRates(Games(self._task, ERM, self._deterministic))
        points = len(self._task.hypotheses.points)
        return self.least_enough(epsilon, erm.first_within(epsilon, too_few=points - 1))


def rate_finder(games: Games) -> RateFinder:
    """The quickest way to the optima of these games. Unrestricted ones split by sample."""
    if games.among == ALL:
        return RateSearch(games.task, games.deterministic)
    return RestrictedRates(games)


def find_rates(
    finder: RateFinder,
    sizes: Iterable[int],
    games: Games,
    certificate: Source | None,
    on_rate: Callable[[Rate], object] | None = None,
) -> Rates:
    """The rates, and perhaps a certificate from their games, which is refused before any work."""
    if certificate is None:
        return finder.over(sizes, on_rate)
    refuse_lean(certificate)
    require_writable(certificate)
    wanted = listed_sizes(sizes)
    if not wanted:
        raise InputError("a certificate needs a sample size")
    for n in (min(wanted), max(wanted)):
        games.require(n)
    rates = finder.over(wanted, on_rate)
    games.certify(certificate, wanted)
    return rates


@door
def error_rate(
    hypotheses: HypothesisClass,
    n: int,
    agnostic: bool = False,
    *,
    among: str = ALL,
    deterministic: bool = False,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    time_limit: float | None = None,
    certificate: Source | None = None,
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
    among : {"all", "proper", "erm"}, default "all"
        Whether the learner may predict anything, or has to output a hypothesis, or one of least
        loss on its examples.
    deterministic : bool, default False
        Whether the learner may use no randomness. Realizable only, unless it is restricted.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`.
    list_size : int, default 1
        The labels in one prediction.
    time_limit : float, optional
        In seconds.
    certificate : str or path, optional
        Where to write the learner and a prior that bounds every other, which `check` re-proves.

    Returns
    -------
    Rate
        The exact `value`, and a worst `sample`.

    Raises
    ------
    InputError
        If n is 0, or the learner is unrestricted, deterministic and agnostic, or restricted with
        lists.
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

    Having to output a hypothesis has a price:

    >>> H = oig.load("singletons:4")
    >>> print(*(oig.error_rate(H, 4, among=among).value for among in ("all", "proper", "erm")))
    1/6 4/23 1/4
    """
    with within(Deadline.after(time_limit)):
        games = Games(Task(hypotheses, agnostic, loss, list_size), among, deterministic)
        return find_rates(rate_finder(games), [n], games, certificate)[0]


@door
def error_rates(
    hypotheses: HypothesisClass,
    sizes: Iterable[int],
    agnostic: bool = False,
    *,
    among: str = ALL,
    deterministic: bool = False,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    time_limit: float | None = None,
    on_rate: Callable[[Rate], object] | None = None,
    certificate: Source | None = None,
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
    among : {"all", "proper", "erm"}, default "all"
        Whether the learner may predict anything, or has to output a hypothesis, or one of least
        loss on its examples.
    deterministic : bool, default False
        Whether the learner may use no randomness. Realizable only, unless it is restricted.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`.
    list_size : int, default 1
        The labels in one prediction.
    time_limit : float, optional
        In seconds.
    on_rate : callable, optional
        It gets each `Rate` as soon as that is known, so that a time limit or Ctrl-C loses none.
    certificate : str or path, optional
        Where to write the learner and a prior that bounds every other, which `check` re-proves.

    Returns
    -------
    Rates
        One `Rate` a size, in the order given. `plot_rates` draws them.

    Raises
    ------
    InputError
        If a size is 0, or the learner is unrestricted, deterministic and agnostic, or restricted
        with lists.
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
        games = Games(Task(hypotheses, agnostic, loss, list_size), among, deterministic)
        return find_rates(rate_finder(games), sizes, games, certificate, on_rate)


@door
def sample_complexity(
    hypotheses: HypothesisClass,
    epsilon: Rational,
    agnostic: bool = False,
    *,
    among: str = ALL,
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
    among : {"all", "proper", "erm"}, default "all"
        Whether the learner may predict anything, or has to output a hypothesis, or one of least
        loss on its examples.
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
        If ε is not positive, or an agnostic learner is to be deterministic or an ERM, whose error
        need not fall.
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
        games = Games(Task(hypotheses, agnostic, loss, list_size), among, deterministic)
        return rate_finder(games).complexity(number(epsilon, "ε"))
