"""The optimal error at each sample size, in the worst case over all multisets of points."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Self, overload

from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Sample, Task, write_sample
from oig.graphs.crossing import Crossing
from oig.graphs.worstcase import SampleSearch
from oig.markup import Tabular
from oig_solvers.model.solution import Status
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track
from oig_solvers.support.text import brief

MAX_SIZES = 10_000
ALL = "all"  # learners, as against the proper ones or the ERMs


@dataclass(frozen=True, repr=False)
class Rate:
    """The optimal error on n slots, and a worst sample.

    Attributes
    ----------
    n : int
        The sample size, which counts the test point.
    value : Fraction
        The error.
    sample : list of str
        The point in each slot of a sample on which no learner does better. A restricted learner
        can do better on any one sample, at a cost on others. There it is a sample on which the
        optimal learner has this error.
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
    among : {"all", "proper", "erm"}
        The learners of which these are the best one's errors.
    deterministic : bool
        Whether those use no randomness.

    Examples
    --------
    >>> import oig
    >>> rates = oig.error_rates(oig.load("thresholds:4"), [1, 2, 3])
    >>> len(rates), rates[0].n, rates[-1].value
    (3, 1, Fraction(1, 4))
    """

    task: Task
    rates: list[Rate]
    among: str = ALL
    deterministic: bool = False

    def __len__(self) -> int:
        return len(self.rates)

    @overload
    def __getitem__(self, index: int) -> Rate: ...
    @overload
    def __getitem__(self, index: slice) -> Rates: ...
    def __getitem__(self, index: int | slice) -> Rate | Rates:
        if isinstance(index, slice):
            return replace(self, rates=self.rates[index])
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
        restriction = "" if self.among == ALL else f", among {self.among}"
        return f"<Rates: {self.task}{restriction}, {len(self.rates)} sizes>"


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


def listed_sizes(sizes: Iterable[int]) -> Sequence[int]:
    """The sizes, unless they are too many."""
    wanted = sizes if isinstance(sizes, range) else list(sizes)
    require(len(wanted), MAX_SIZES, "sample sizes")
    return wanted


class RateFinder(ABC):
    """The rates of one task and kind of learner, each found once."""

    def __init__(self, task: Task, among: str, deterministic: bool) -> None:
        self._task = task
        self._among = among
        self._deterministic = deterministic
        self.at = cache(self._find)

    @abstractmethod
    def require(self, n: int) -> None:
        """Refuse a size that is known to be past a limit, at far less than the cost of its rate."""

    @abstractmethod
    def _find(self, n: int) -> Rate: ...

    @abstractmethod
    def complexity(self, epsilon: Fraction) -> SampleComplexity:
        """The least n from which on the error is at most ε."""

    def over(self, sizes: Iterable[int], on_rate: Callable[[Rate], object] | None = None) -> Rates:
        """The rates in the order of their sizes. `on_rate` gets each as soon as it is known."""
        wanted = listed_sizes(sizes)
        # The largest goes first: it is the likeliest to be refused, and its tables serve the rest.
        for n in sorted(set(wanted), reverse=True):
            self.require(n)
        rates = []
        for n in track(wanted, "sizes", len(wanted)):
            rates.append(self.at(n))
            if on_rate is not None:
                on_rate(rates[-1])
        return Rates(self._task, rates, self._among, self._deterministic)

    def first_within(self, epsilon: Fraction, too_few: int = 0) -> int:
        """The least n after `too_few` with error at most ε. After `too_few` no error may rise."""
        if epsilon <= 0:
            raise InputError("ε must be positive")
        power = 2 if self._task.agnostic else 1
        return Crossing(lambda n: self.at(n).value, self.require, power).first(epsilon, too_few)

    def least_enough(self, epsilon: Fraction, enough: int) -> SampleComplexity:
        """The sample complexity, given a size from which on the error is at most ε."""
        while enough > 1 and self.at(enough - 1).value <= epsilon:
            enough -= 1
        if enough == 1:
            return SampleComplexity(enough)
        return SampleComplexity(enough, self.at(enough - 1).status)


class RateSearch(RateFinder):
    """The rates of unrestricted learners, with the work shared between sizes."""

    def __init__(self, task: Task, deterministic: bool = False) -> None:
        super().__init__(task, ALL, deterministic)
        self._samples = SampleSearch(task, deterministic)

    def require(self, n: int) -> None:
        self._samples.require(n)

    def _find(self, n: int) -> Rate:
        (value, is_proved), sample = self._samples.worst(n)
        # Every upper bound is proved, so only the worst sample's lower bound can be in doubt.
        status: Status = "formula" if self._task.is_cube else "certified"
        return Rate(self._task.hypotheses, n, value / n, sample, status if is_proved else "claimed")

    def complexity(self, epsilon: Fraction) -> SampleComplexity:
        # Randomized rates never rise. Deterministic ones can, until every point has been seen.
        if self._deterministic:
            return self.least_enough(epsilon, self.first_within(epsilon, self._samples.points + 1))
        status: Status = "formula" if self._task.is_cube else "certified"
        return SampleComplexity(self.first_within(epsilon), status)
