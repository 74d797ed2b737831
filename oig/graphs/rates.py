"""The optimal error at each sample size, in the worst case over all multisets of points."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Self, overload

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Sample, Task, write_sample
from oig.exact import Rational, number
from oig.graphs.crossing import Crossing
from oig.graphs.worstcase import SampleSearch
from oig.markup import Tabular
from oig_solvers.model.solution import Status
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError, option
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track
from oig_solvers.support.text import brief

MAX_SIZES = 10_000


@dataclass(frozen=True, repr=False)
class Rate:
    """The optimal error on n slots, and a sample on which no learner does better.

    Attributes
    ----------
    n : int
        The sample size, which counts the test point.
    value : Fraction
        The error.
    sample : list of str
        The point in each slot of a worst sample.
    status : {"certified", "formula", "claimed"}
        As for a `Solution`.

    Examples
    --------
    >>> import oig
    >>> rate = oig.error_rate(oig.HypothesisClass(["000", "011"]), 3)
    >>> rate.value, rate.sample
    (Fraction(1, 6), ['x1', 'x1', 'x2'])
    """

    hypotheses: HypothesisClass
    n: int
    value: Fraction
    copies: Sample
    status: Status

    @property
    def sample(self) -> list[str]:
        """The point in each slot."""
        points = self.hypotheses.points
        return [points[x] for x, copies in self.copies.items() for _ in range(copies)]

    def __repr__(self) -> str:
        sample = write_sample(self.hypotheses, self.copies)
        caveat = ", claimed" if self.status == "claimed" else ""
        return f"<Rate: ε({self.n}) = {brief(self.value)}{caveat}, on {sample}>"


@dataclass(frozen=True, repr=False)
class Rates(Tabular, Sequence[Rate]):
    """A sequence of `Rate`, in the order in which their sizes were asked for.

    Attributes
    ----------
    task : Task
        The class, the setting and the loss.

    Examples
    --------
    >>> import oig
    >>> rates = oig.error_rates(oig.load("thresholds:4"), [1, 2, 3])
    >>> len(rates), rates[0].n, rates[-1].value
    (3, 1, Fraction(1, 4))
    """

    task: Task
    rates: list[Rate]

    def __len__(self) -> int:
        return len(self.rates)

    @overload
    def __getitem__(self, index: int) -> Rate: ...
    @overload
    def __getitem__(self, index: slice) -> "Rates": ...
    def __getitem__(self, index: int | slice) -> "Rate | Rates":
        if isinstance(index, slice):
            return Rates(self.task, self.rates[index])
        return self.rates[index]

    def records(self) -> list[dict[str, object]]:
        """One dictionary a size, with `n`, `error`, `sample` and `status`."""
        return [
            {
                "n": rate.n,
                "error": rate.value,
                "sample": write_sample(rate.hypotheses, rate.copies),
                "status": rate.status,
            }
            for rate in self.rates
        ]

    def __repr__(self) -> str:
        return f"<Rates: {self.task}, {len(self.rates)} sizes>"


class SampleComplexity(int):
    """The least n from which on the error is at most ε.

    Attributes
    ----------
    status : {"certified", "formula", "claimed"}
        That of the error one size earlier, on which "least" rests.

    Examples
    --------
    >>> import oig
    >>> n = oig.sample_complexity(oig.load("thresholds:4"), 0.2)
    >>> n, n.status
    (4, 'certified')
    """

    status: Status

    def __new__(cls, n: int, status: Status = "certified") -> Self:
        complexity = super().__new__(cls, n)
        complexity.status = status
        return complexity

    def __repr__(self) -> str:
        return f"{int(self)} (claimed)" if self.status == "claimed" else str(int(self))


class RateSearch:
    """The rates of one task, with the work shared between sizes."""

    def __init__(self, task: Task, deterministic: bool = False) -> None:
        self._task = task
        self._samples = SampleSearch(task, deterministic)
        self.at = cache(self._find)

    def _find(self, n: int) -> Rate:
        (value, is_proved), sample = self._samples.worst(n)
        # Every upper bound is proved, so only the worst sample's lower bound can be in doubt.
        status: Status = "formula" if self._task.is_cube else "certified"
        return Rate(self._task.hypotheses, n, value / n, sample, status if is_proved else "claimed")

    def over(self, sizes: Iterable[int], on_rate: Callable[[Rate], object] | None = None) -> Rates:
        """The rates in the order of their sizes. `on_rate` gets each as soon as it is known."""
        wanted = sizes if isinstance(sizes, range) else list(sizes)
        require(len(wanted), MAX_SIZES, "sample sizes")
        # The largest goes first: it is the likeliest to be refused, and its tables serve the rest.
        for n in sorted(set(wanted), reverse=True):
            self._samples.require(n)
        rates = []
        for n in track(wanted, "sizes", len(wanted)):
            rates.append(self.at(n))
            if on_rate is not None:
                on_rate(rates[-1])
        return Rates(self._task, rates)

    def complexity(self, epsilon: Fraction) -> SampleComplexity:
        """The least n from which on the error is at most ε."""
        if epsilon <= 0:
            raise InputError("ε must be positive")

        # Randomized rates never rise. Deterministic ones can, until every point has been seen.
        may_rise = self._samples.deterministic
        power = 2 if self._task.agnostic else 1
        crossing = Crossing(lambda n: self.at(n).value, self._samples.require, power)
        enough = crossing.first(epsilon, too_few=self._samples.points + 1 if may_rise else 0)
        while may_rise and enough > 1 and self.at(enough - 1).value <= epsilon:
            enough -= 1
        if may_rise and enough > 1:
            return SampleComplexity(enough, self.at(enough - 1).status)
        return SampleComplexity(enough, "formula" if self._task.is_cube else "certified")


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
