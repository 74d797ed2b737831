"""Textbook learners that look only at the version space: the hypotheses that fit the examples.

Each is deterministic. A tie goes to the first label, as does a point where nothing is defined.
"""

from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.learners.base import Learner, Part, counts_of
from oig.learners.laws import Law, certain
from oig.learners.optimal import version_spaces
from oig.learners.view import MAX_VOTERS, ClassView
from oig.measures.batch import Inapplicable
from oig.measures.dimensions import Splits
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.limits import require
from oig_solvers.support.rows import bitsets

_REMEMBERED = 1 << 28  # bits of version spaces; past it, they are all forgotten
_BITS_A_KEY = 1000


class _Consistent(Learner, built_in=True):
    """A fixed function of the version space."""

    enough_copies = 1

    def __init__(self, task: Task) -> None:
        if task.agnostic:
            raise Inapplicable(
                f"{self.name} needs a hypothesis that fits the examples, so it is realizable only"
            )
        super().__init__(task)
        self._zero_one = ClassView(Task(task.hypotheses))

    @abstractmethod
    def _labels(self, fitting: Flags, points: Sequence[int]) -> Integers:
        """(batch, points): the predictions, from (batch, hypotheses) version spaces."""

    def _labels_on(self, train: Examples, points: Sequence[int]) -> list[int]:
        fitting = version_spaces(self._zero_one, counts_of(self.task, train)[None])
        labels: list[int] = self._labels(fitting, points)[0].tolist()
        return labels

    def law(self, train: Examples, test: int) -> Law:
        (label,) = self._labels_on(train, [test])
        return certain(label, self.task.k)

    def predictor_law(self, train: Examples) -> list[Part]:
        labels = self._labels_on(train, range(len(self.task.hypotheses.points)))
        return [Part.fixed(Fraction(1), labels, self.task.k)]

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
        labels = self._labels(version_spaces(self._zero_one, counts), points)
        picks: Flags = labels[:, :, None] == np.arange(self.task.k)
        return picks


class Halving(_Consistent, built_in=True):
    """The label that the most fitting hypotheses give."""

    name = "halving"

    def __init__(self, task: Task) -> None:
        require(len(task.hypotheses), MAX_VOTERS, "hypotheses in a vote")
        super().__init__(task)

    def _labels(self, fitting: Flags, points: Sequence[int]) -> Integers:
        labels: Integers = self._zero_one.voters(fitting, points).argmax(axis=2)
        return labels


class Closure(_Consistent, built_in=True):
    """The second label where the fitting hypotheses agree on it, and else the first."""

    name = "closure"

    def __init__(self, task: Task) -> None:
        if task.k != 2:
            raise Inapplicable(f"closure intersects sets, so it needs two labels, not {task.k}")
        super().__init__(task)

    def _labels(self, fitting: Flags, points: Sequence[int]) -> Integers:
        says = self._zero_one.votes(fitting, points)
        return (says[:, :, 1] & ~says[:, :, 0]).astype(np.int64)


class StandardOptimal(_Consistent, built_in=True):
    """The label whose fitting hypotheses have the largest Littlestone dimension."""

    name = "SOA"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._splits = Splits(task.hypotheses.table)
        self._choices: dict[tuple[int, int], int] = {}  # by version space and point

    def _labels(self, fitting: Flags, points: Sequence[int]) -> Integers:
        possible = self._zero_one.votes(fitting, points)
        labels: Integers = possible.argmax(axis=2)
        spaces = bitsets(fitting)
        # Only the points at which the fitting hypotheses disagree need a search.
        for i, j in np.argwhere(possible.sum(axis=2) > 1).tolist():
            key = (spaces[i], points[j])
            if key not in self._choices:
                self._make_room()
                self._choices[key] = self._deepest(fitting[i], points[j])
            labels[i, j] = self._choices[key]
        return labels

    def _deepest(self, fitting: Flags, point: int) -> int:
        deadline.current().check()
        column = self.task.hypotheses.table[:, point]
        labels = np.unique(column[fitting & (column >= 0)])
        depths = self._splits.littlestone(fitting[:, None] & (column[:, None] == labels))
        return int(labels[np.argmax(depths)])

    def _make_room(self) -> None:
        hypotheses = self.task.hypotheses
        if len(self._choices) * (len(hypotheses) + _BITS_A_KEY) > _REMEMBERED:
            self._splits = Splits(hypotheses.table)  # which remembers its searches too
            self._choices = {}


@door
def halving(hypotheses: HypothesisClass) -> Learner:
    """Predict the label that the most hypotheses give, of those that fit the examples.

    It takes any labels, and a tie goes to the first. It refuses examples that no hypothesis fits.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.

    Returns
    -------
    Learner

    Raises
    ------
    LimitError
        Past 2^24 hypotheses.

    Examples
    --------
    >>> import oig
    >>> oig.halving(oig.load("thresholds:5")).predictor([("x1", 0)])
    <Predictor: 00011>
    """
    return Halving(Task(hypotheses))


@door
def soa(hypotheses: HypothesisClass) -> Learner:
    """Littlestone's standard optimal algorithm, as a function of its examples.

    Among the hypotheses that fit them, it predicts the label that leaves the largest Littlestone
    dimension. It takes any labels, and a tie goes to the first. It refuses examples that no
    hypothesis fits.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.

    Returns
    -------
    Learner

    Raises
    ------
    LimitError
        When it is used, if the search for a Littlestone dimension is too long.

    Examples
    --------
    >>> import oig
    >>> oig.soa(oig.load("thresholds:5")).predictor([])
    <Predictor: 00011>
    """
    return StandardOptimal(Task(hypotheses))


@door
def closure(hypotheses: HypothesisClass) -> Learner:
    """Predict the intersection of the hypotheses that fit the examples.

    A hypothesis is the set of points where it gives the second of the two labels, such as 1. In a
    class that is closed under intersection, this is the least one that fits. It refuses examples
    that no hypothesis fits.

    Parameters
    ----------
    hypotheses : HypothesisClass
        With two labels.

    Returns
    -------
    Learner

    Raises
    ------
    InputError
        If there are not two labels.

    Examples
    --------
    >>> import oig
    >>> oig.closure(oig.load("intervals:6")).predictor([("x2", 1), ("x4", 1)])
    <Predictor: 011100>
    """
    return Closure(Task(hypotheses))
