"""Learners that train another one on a random draw from their examples."""

import math
from collections.abc import Sequence

import numpy as np

from oig.arguments import door
from oig.graphs.multisets import Examples
from oig.learners.base import Learner, size_of
from oig.learners.laws import Law
from oig.learners.subsamples import subsamples
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.errors import InputError


class Subsampled(Learner, built_in=True):
    """Lemma 22's wrapper: train on `size` of the examples, drawn without replacement."""

    def __init__(self, learner: Learner, size: int) -> None:
        super().__init__(learner.task)
        self.learner = learner
        self.size = size
        self.name = f"{learner.name} on {size} examples"

    @property
    def title(self) -> str:
        return f"{self.learner.title} on {self.size} examples"

    def law(self, train: Examples, test: int) -> Law:
        examples = size_of(train)
        self._require_enough(examples)
        total = np.zeros(self.task.k, object)
        for kept in subsamples(train, self.size):
            total += np.array(self.learner.law(kept.examples, test)) * kept.ways
        return tuple(total / math.comb(examples, self.size))

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
        self._require_enough(int(counts.sum(axis=(1, 2)).min()))
        kept = [rng.multivariate_hypergeometric(table.ravel(), self.size) for table in counts]
        return self.learner.fit(np.reshape(kept, counts.shape), rng, points)

    def _require_enough(self, examples: int) -> None:
        if not 0 <= self.size <= examples:
            raise InputError(f"cannot draw {self.size} of {examples} training examples")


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
