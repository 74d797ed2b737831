"""Learners that train another one on a random draw from their examples."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from oig.arguments import door
from oig.graphs.multisets import Examples
from oig.learners.base import Learner, Part, size_of
from oig.learners.laws import Law, blend
from oig.learners.subsamples import count_subsamples, spread, subsamples
from oig.learners.tables import LookupTable
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require
from oig_solvers.support.text import counted

MAX_RESAMPLED = 5000  # draws in an exact law, whose chances hold their factorial


class _Retrained(Learner, built_in=True):
    """Draws one training set from its examples, and hands it to `learner` for all the points."""

    def __init__(self, learner: Learner, how: str) -> None:
        super().__init__(learner.task)
        self.learner = learner
        self._how = how
        self.name = f"{learner.name} {how}"

    @property
    def title(self) -> str:
        return f"{self.learner.title} {self._how}"

    @abstractmethod
    def _draws(self, train: Examples) -> Iterator[tuple[Fraction, Examples]]:
        """Each training set that may be drawn, with its chance."""

    def law(self, train: Examples, test: int) -> Law:
        laws = ((chance, self.learner.law(drawn, test)) for chance, drawn in self._draws(train))
        return blend(laws, self.task.k)

    def predictor_law(self, train: Examples) -> Iterator[Part]:
        for chance, drawn in self._draws(train):
            for part in self.learner.predictor_law(drawn):
                yield Part(chance * part.chance, part.laws)


class Subsampled(_Retrained, built_in=True):
    """Lemma 22's wrapper: train on `size` of the examples, drawn without replacement."""

    def __init__(self, learner: Learner, size: int) -> None:
        super().__init__(learner, f"on {size} examples")
        self.size = size

    def _draws(self, train: Examples) -> Iterator[tuple[Fraction, Examples]]:
        examples = size_of(train)
        self._require_enough(examples)
        ways = math.comb(examples, self.size)
        for kept in subsamples(train, self.size):
            yield Fraction(kept.ways, ways), kept.examples

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
        self._require_enough(int(counts.sum(axis=(1, 2)).min()))
        kept = [rng.multivariate_hypergeometric(table.ravel(), self.size) for table in counts]
        return self.learner.fit(np.reshape(kept, counts.shape), rng, points)

    def exact_work(self, train: Examples) -> int:
        self._require_enough(size_of(train))
        each = self.learner.exact_work(spread(train, self.size))
        return count_subsamples(train, self.size) * each

    def _require_enough(self, examples: int) -> None:
        if not 0 <= self.size <= examples:
            raise InputError(f"cannot draw {self.size} of {examples} training examples")


class Resampled(_Retrained, built_in=True):
    """Train on `size` draws with replacement, or on as many as there are examples."""

    def __init__(self, learner: Learner, size: int | None) -> None:
        super().__init__(learner, "resampled" if size is None else f"on {counted(size, 'draw')}")
        self.size = size

    def _draws(self, train: Examples) -> Iterator[tuple[Fraction, Examples]]:
        examples = size_of(train)
        size = self._size_from(examples)
        require(size, MAX_RESAMPLED, "draws in an exact law")
        copies_of = {(x, y): copies for x, y, copies in train}
        for drawn in subsamples(_supply(train, size), size):
            ways = math.factorial(size)
            for x, y, times in drawn.examples:
                ways = ways // math.factorial(times) * copies_of[x, y] ** times
            yield Fraction(ways, examples**size), drawn.examples

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
        flat = counts.reshape(len(counts), -1)
        examples = flat.sum(axis=1)
        sizes = [self._size_from(each) for each in examples.tolist()]
        drawn = rng.multinomial(sizes, flat / np.maximum(examples, 1)[:, None])
        return self.learner.fit(drawn.reshape(counts.shape), rng, points)

    def exact_work(self, train: Examples) -> int:
        size = self._size_from(size_of(train))
        each = self.learner.exact_work(spread(train, size))
        return count_subsamples(_supply(train, size), size) * each

    def _size_from(self, examples: int) -> int:
        if self.size is None:
            return examples
        if self.size and not examples:
            raise InputError("there is no training example to draw from")
        return self.size


def _supply(train: Examples, size: int) -> Examples:
    """Each example as often as there are draws, so that the resamples are parts of this."""
    return tuple((x, y, size) for x, y, _ in train)


@door
def subsampled(learner: Learner, size: int) -> Learner:
    """A learner trained on `size` of its examples, drawn without replacement (Lemma 22).

    At any larger n, its error is at most that of `learner` at n = `size` + 1.

    Parameters
    ----------
    learner : Learner
        The one to wrap.
    size : int
        How many training examples it gets. The wrapper refuses to predict from fewer.

    Returns
    -------
    Learner

    Raises
    ------
    InputError
        If `learner` is not a `Learner`, or `size` is not a whole number.

    Examples
    --------
    >>> import oig
    >>> H = oig.load("thresholds:4")
    >>> learner = oig.optimal_learner(H)
    >>> oig.score(H, oig.subsampled(learner, 2), 5).error <= oig.score(H, learner, 3).error
    True
    """
    return Subsampled(learner, size)


@door
def resampled(learner: Learner, size: int | None = None) -> Learner:
    """A learner trained on draws with replacement from its examples: from PAC to transductive.

    Let `learner` have expected risk at most R on m examples of every realizable distribution. With
    m draws, the wrapper's leave-one-out error on n slots is then at most R / (1 - 1/n)^m, which for
    m = n - 1 is below e·R.

    Parameters
    ----------
    learner : Learner
        The one to wrap.
    size : int, optional
        The number of draws. By default as many as there are examples, or as a lookup table takes.

    Returns
    -------
    Learner
        One resample serves all the points of a predictor.

    Raises
    ------
    InputError
        If `learner` is not a `Learner`, or is a lookup table for another size.

    Examples
    --------
    Two draws miss the first example with chance 1/4:

    >>> import oig
    >>> learner = oig.resampled(oig.erm(oig.load("thresholds:3")))
    >>> learner.predict_proba([("x2", 1), ("x3", 1)], "x2")
    {0: Fraction(1, 4), 1: Fraction(3, 4)}
    """
    if isinstance(learner, LookupTable):
        if size not in (None, learner.n - 1):
            raise InputError(f"this table takes {learner.n - 1} training examples, not {size}")
        size = learner.n - 1
    return Resampled(learner, size)
