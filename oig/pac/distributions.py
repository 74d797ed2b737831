"""Distributions over a finite domain and its labels, with exact risks."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from oig.arguments import Seed, door, is_series, items, plain
from oig.classes.hypotheses import HypothesisClass, labels_in_word
from oig.classes.losses import ZERO_ONE, LossLike
from oig.classes.task import Task
from oig.exact import Rational, number
from oig.io.registry import read_table
from oig.io.rules import YES
from oig.io.rules.frames import series_is_by_place
from oig.io.tables.data import data_columns
from oig.io.text import Source
from oig.labels import STAR, UNDEFINED, Label, as_label, label_set, normalise, point_name
from oig.learners.base import Predictor, Train, read_examples
from oig.markup import Tabular
from oig_solvers.support.arrays import Floats, Integers, Objects, magnitude, widen
from oig_solvers.support.errors import InputError

if TYPE_CHECKING:
    import pandas

Target = int | str | Sequence[object] | Mapping[Any, object] | Callable[[str], object]
"""A labelling: a row's number, `first`, `middle` or `last`, a word, labels, or a map to labels."""

_PLACES = {"first": 0.0, "middle": 0.5, "last": 1.0}  # how far down the class each target is


@dataclass(frozen=True, repr=False)
class MeanPredictor:
    """A predictor whose values are means of labels, and so need not be labels.

    Call it on a point. `Distribution.risk` takes it under the absolute or the squared loss.

    Attributes
    ----------
    task : Task
        What it was learned for.
    values : tuple of Fraction
        Its prediction at each point, in the order of the class.

    Examples
    --------
    >>> import oig
    >>> from fractions import Fraction
    >>> from oig.pac.distributions import MeanPredictor
    >>> H = oig.load("cube:1")
    >>> half = MeanPredictor(oig.erm(H, loss="squared").task, (Fraction(1, 2),))
    >>> half("x1"), oig.Distribution.uniform(H).risk(half)
    (Fraction(1, 2), Fraction(1, 4))
    """

    task: Task
    values: tuple[Fraction, ...]

    def __call__(self, point: object, rng: Seed = None) -> Fraction:
        """The value at a point. It draws nothing, and takes `rng` only as a `Predictor` does."""
        return self.values[self.task.hypotheses.point(point)]

    def __repr__(self) -> str:
        return f"<MeanPredictor on {len(self.values):,} points>"


class Distribution(Tabular):
    """A distribution over the examples (point, label) of a class, with exact probabilities.

    Parameters
    ----------
    hypotheses : HypothesisClass
        It gives the points and the labels. No hypothesis has to fit the distribution.
    weights : mapping or Series
        From (point, label) pairs to numbers, which need not add up to 1.

    Attributes
    ----------
    hypotheses : HypothesisClass
    weights : ndarray of shape (points, labels)
        Whole numbers in lowest terms.
    total : int
        Their sum. Example (x, y) has probability `weights[x, y] / total`.
    notes : tuple of str
        If it came from a file: the format, and the columns used and ignored.

    Raises
    ------
    InputError
        If a point or a label is unknown, a weight is negative, or none is positive.

    Examples
    --------
    No threshold labels x1 with 1 and x2 with 0, so the best gives up the lighter example:

    >>> import oig
    >>> data = oig.Distribution(oig.load("thresholds:2"), {("x1", 1): 1, ("x2", 0): 3})
    >>> data.best_risk()
    Fraction(1, 4)
    """

    @door
    def __init__(
        self, hypotheses: HypothesisClass, weights: Mapping[tuple[Any, Any], object]
    ) -> None:
        exact = np.zeros((len(hypotheses.points), len(hypotheses.labels)), object)
        for example, weight in items(weights):
            if not isinstance(example, tuple) or len(example) != 2:
                raise InputError(f"weights go with (point, label) pairs, not with {example!r}")
            point, label = example
            exact[hypotheses.point(point), hypotheses.label(label)] += _weight(weight)
        if not exact.any():
            raise InputError("a distribution needs some positive weight")
        whole = _in_lowest_terms(exact)
        self.hypotheses = hypotheses
        self.total = int(whole.sum())
        self.weights = widen(whole, self.total)
        self.notes: tuple[str, ...] = ()

    @staticmethod
    @door
    def uniform(
        hypotheses: HypothesisClass, target: Target = "middle", noise: Rational = 0
    ) -> Distribution:
        """Uniform points with a target's labels, each changed to another with chance `noise`.

        Parameters
        ----------
        hypotheses : HypothesisClass
            It gives the points and the labels.
        target : int, str, sequence, mapping or callable, default "middle"
            A row's number from 0, `"first"`, `"middle"` or `"last"`, or any labelling: a word, a
            list, a mapping or a function. Points where it is undefined are left out.
        noise : number, default 0
            The chance of a wrong label. The wrong ones are equally likely.

        Returns
        -------
        Distribution

        Raises
        ------
        InputError
            If the target is no labelling of the points, or the noise is no probability.

        Examples
        --------
        >>> import oig
        >>> oig.Distribution.uniform(oig.load("thresholds:3"), "011", noise=0.1).best_risk()
        Fraction(1, 10)
        """
        chance = number(noise, "the noise")
        if not 0 <= chance <= 1:
            raise InputError("the noise is a probability")
        each_wrong = chance / max(1, len(hypotheses.labels) - 1)
        truths = zip(hypotheses.points, _codes(hypotheses, target), strict=True)
        weights = {
            (point, label): 1 - chance if code == true else each_wrong
            for point, true in truths
            if true != UNDEFINED
            for code, label in enumerate(hypotheses.labels)
        }
        return Distribution(hypotheses, weights)

    @staticmethod
    @door
    def empirical(hypotheses: HypothesisClass, train: Train) -> Distribution:
        """Uniform on these examples, so that risk under it is training risk.

        Parameters
        ----------
        hypotheses : HypothesisClass
            It gives the points and the labels.
        train : iterable of (point, label) pairs
            Or anything else that a learner takes. Repeats count.

        Returns
        -------
        Distribution

        Raises
        ------
        InputError
            If there is no example, or a point or a label is unknown.

        Examples
        --------
        >>> import oig
        >>> train = [("x1", 0), ("x1", 0), ("x2", 1)]
        >>> oig.Distribution.empirical(oig.load("thresholds:2"), train).risk("11")
        Fraction(2, 3)
        """
        return Distribution(hypotheses, Counter(read_examples(train)))

    @staticmethod
    @door
    def read(hypotheses: HypothesisClass, source: Source) -> Distribution:
        """A distribution from a table of examples. Weights of one example add up.

        Parameters
        ----------
        hypotheses : HypothesisClass
            It gives the points and the labels.
        source : str or path
            Rows of `point,label[,weight]`, or any table with columns of those names. Without a
            column of points, the rows are the class's points in order. Without a column `label`,
            the last is the label if it holds words, or looks like labels beside coordinates. Two
            labels such as `no` and `yes` beside coordinates stand for the class's two, in order,
            if it holds the opposite of each hypothesis, as stumps and halfspaces do.

        Returns
        -------
        Distribution

        Raises
        ------
        InputError
            If the columns are unclear, or a point, a label or a weight is bad.

        Examples
        --------
        >>> import oig
        >>> from pathlib import Path
        >>> _ = Path("data.csv").write_text("point,label,weight\\nx1,0,3\\nx2,1,1\\n")
        >>> oig.Distribution.read(oig.load("thresholds:2"), "data.csv").risk("00")
        Fraction(1, 4)
        """
        table = read_table(source)
        columns = data_columns(table, hypotheses.points)
        written = set(table.parse(lambda row: normalise(row[columns.label], hypotheses.labels)))
        renamed = _renamed(hypotheses, written) if columns.has_coordinates else {}
        points_in_order = iter(hypotheses.points)
        weights: dict[tuple[str, Label], Fraction] = {}

        def add(row: list[str]) -> None:
            name = next(points_in_order) if columns.point is None else row[columns.point]
            point = hypotheses.points[hypotheses.point(name)]
            label = normalise(row[columns.label], hypotheses.labels)
            label = hypotheses.labels[hypotheses.label(renamed.get(label, label))]
            weight = _weight(1 if columns.weight is None else row[columns.weight])
            weights[point, label] = weights.get((point, label), 0) + weight

        table.parse(add)
        data = Distribution(hypotheses, weights)
        data.notes = (
            *columns.notes,
            *(f"label {old} read as {new}" for old, new in renamed.items()),
        )
        return data

    @door
    def draw(self, size: int, rng: Seed = None) -> list[tuple[str, Label]]:
        """Independent examples.

        Parameters
        ----------
        size : int
            How many.
        rng : int or numpy Generator, optional
            The same seed gives the same examples.

        Returns
        -------
        list of (point, label) pairs

        Raises
        ------
        InputError
            If the size is not a whole number.

        Examples
        --------
        >>> import oig
        >>> oig.Distribution(oig.load("cube:2"), {("x2", 1): 1}).draw(2)
        [('x2', 1), ('x2', 1)]
        """
        points = self.hypotheses.points
        labels = self.hypotheses.labels
        cells = self.cells(size, np.random.default_rng(rng)).tolist()
        return [(points[cell // len(labels)], labels[cell % len(labels)]) for cell in cells]

    def cells(self, size: int | tuple[int, ...], rng: np.random.Generator) -> Integers:
        """Independent examples, as indices into the flattened `weights`.

        Parameters
        ----------
        size : int or tuple of int
            The shape of the result.
        rng : numpy Generator
            The source of the draws.

        Returns
        -------
        ndarray of integers
            Example (x, y) is x times the number of labels, plus y.

        Examples
        --------
        >>> import oig
        >>> import numpy as np
        >>> data = oig.Distribution(oig.load("cube:2"), {("x2", 1): 1})
        >>> data.cells(2, np.random.default_rng(0)).tolist()
        [3, 3]
        """
        return rng.choice(self.weights.size, size, p=self.chances)

    @property
    def chances(self) -> Floats:
        """The probability of each entry of the flattened `weights`, rounded."""
        return np.asarray(self.weights.ravel() / self.total, float)

    def risks(self, task: Task) -> Integers:
        """Every hypothesis's risk, as a whole number.

        Parameters
        ----------
        task : Task
            It gives the loss. An undefined label costs the most that any prediction could.

        Returns
        -------
        ndarray of integers
            For each row of the class, its risk in `task.unit`, times `total`.

        Examples
        --------
        >>> import oig
        >>> H = oig.load("thresholds:3")
        >>> oig.Distribution.uniform(H, "011").risks(oig.erm(H).task).tolist()
        [2, 1, 0, 1]
        """
        costs = widen(task.costs, magnitude(task.costs) * self.total)
        paid = self.weights @ costs.T  # by point and prediction
        every_point = np.arange(len(paid))
        risks: Integers = paid[every_point, self.hypotheses.table].sum(axis=1)
        return risks

    @door
    def risk(self, predictor: Target, loss: LossLike | None = None) -> Fraction:
        """The expected loss of a predictor, exactly.

        Parameters
        ----------
        predictor : Predictor, or a target as for `uniform`
            The expectation is also over its own randomness. An undefined label costs the most that
            any prediction could.
        loss : str, path, matrix, callable or Loss, optional
            As for `Loss.over`. By default the predictor's own, or else the 0-1 loss.

        Returns
        -------
        Fraction

        Raises
        ------
        InputError
            If the predictor is no labelling of the points, or is a mean of labels under a loss
            other than the absolute or the squared one.

        Examples
        --------
        >>> import oig
        >>> oig.Distribution.uniform(oig.load("thresholds:3"), "011").risk("000")
        Fraction(2, 3)
        """
        task = getattr(predictor, "task", None) if loss is None else None
        if task is None:
            task = Task(self.hypotheses, True, ZERO_ONE if loss is None else loss)
        if isinstance(predictor, MeanPredictor):
            return self._risk_of_means(predictor, task)
        if isinstance(predictor, Predictor):
            payments = task.payments(predictor.picks.astype(object), predictor.whole)
            return self._mean(payments) * task.unit / predictor.whole
        costs = task.costs[_codes(self.hypotheses, predictor)]
        return self._mean(costs.astype(object)) * task.unit

    def _mean(self, payments: Integers | Objects) -> Fraction:
        """The expectation of Python integers, one for each point and true label."""
        return Fraction(int((payments * self.weights).sum()), self.total)

    def _risk_of_means(self, predictor: MeanPredictor, task: Task) -> Fraction:
        loss = task.convex
        if loss is None:
            raise InputError("a mean of labels has a risk only under the absolute or squared loss")
        paid = Fraction(0)
        for value, weights in zip(predictor.values, self.weights.tolist(), strict=True):
            for label, weight in zip(self.hypotheses.labels, weights, strict=True):
                paid += weight * loss(value, label)
        return paid / self.total

    @door
    def best_risk(self, loss: LossLike = ZERO_ONE) -> Fraction:
        """The least risk in the class.

        Parameters
        ----------
        loss : str, path, matrix, callable or Loss, default "zero-one"
            As for `Loss.over`.

        Returns
        -------
        Fraction
            It is 0 if the distribution is realizable.

        Raises
        ------
        InputError
            If the loss does not fit the labels.

        Examples
        --------
        >>> import oig
        >>> oig.Distribution.uniform(oig.load("thresholds:3"), "101").best_risk()
        Fraction(1, 3)
        """
        task = Task(self.hypotheses, True, loss)
        return Fraction(int(self.risks(task).min()), self.total) * task.unit

    @door
    def bayes(self, loss: LossLike = ZERO_ONE) -> Predictor:
        """The best predictor of all, in the class or not.

        Parameters
        ----------
        loss : str, path, matrix, callable or Loss, default "zero-one"
            As for `Loss.over`.

        Returns
        -------
        Predictor
            At each point, the first label with the least expected loss.

        Raises
        ------
        InputError
            If the loss does not fit the labels.

        Examples
        --------
        >>> import oig
        >>> data = oig.Distribution.uniform(oig.load("thresholds:3"), "101", noise=0.1)
        >>> data.risk(data.bayes())
        Fraction(1, 10)
        """
        task = Task(self.hypotheses, True, loss)
        return best_response(task, self.weights)

    def records(self) -> list[dict[str, object]]:
        """The examples that can occur.

        Returns
        -------
        list of dict
            Each has a `point`, a `label`, and its probability as `weight`.

        Examples
        --------
        >>> import oig
        >>> oig.Distribution(oig.load("cube:2"), {("x2", 1): 5}).records()
        [{'point': 'x2', 'label': 1, 'weight': Fraction(1, 1)}]
        """
        return [
            {
                "point": self.hypotheses.points[x],
                "label": self.hypotheses.labels[y],
                "weight": Fraction(int(self.weights[x, y]), self.total),
            }
            for x, y in np.argwhere(self.weights).tolist()
        ]

    def __repr__(self) -> str:
        return f"<Distribution on {np.count_nonzero(self.weights):,} examples>"


def best_response(task: Task, weights: Integers | Objects) -> Predictor:
    """At each point, the first label with the least loss against these weights on the labels."""
    costs = task.costs[: task.k]  # less the row for `*`
    paid = weights.astype(object) @ costs.T  # by point and prediction
    picks = np.eye(task.k, dtype=np.int64)[paid.argmin(axis=1)]
    return Predictor(task, picks)


def _renamed(hypotheses: HypothesisClass, written: set[Label]) -> dict[Label, Label]:
    """The class's two labels for two others, if it is the same class either way round."""
    labels = hypotheses.labels
    if len(written) != 2 or len(labels) != 2 or written == set(labels) or STAR in written:
        return {}
    rows = {row.tobytes() for row in hypotheses.table}
    if not all(row.tobytes() in rows for row in 1 - hypotheses.table):
        return {}
    return dict(zip(label_set(written), labels, strict=True))


def _weight(value: object) -> Fraction:
    weight = number(value, "a weight")
    if weight < 0:
        raise InputError(f"the weight {value} is negative")
    return weight


def _in_lowest_terms(fractions: Objects) -> Objects:
    """The least whole numbers in the same proportions as a matrix of fractions."""
    denominators = {fraction.denominator for fraction in fractions.ravel().tolist()}
    scaled = fractions * math.lcm(*denominators)
    whole = np.array([list(map(int, row)) for row in scaled], object)
    whole //= math.gcd(*whole.flat)
    return whole


def _codes(hypotheses: HypothesisClass, target: object) -> list[int]:
    """The code of a target's label at each point."""
    labels = _labels(hypotheses, target)
    points = len(hypotheses.points)
    if not isinstance(labels, Sequence | np.ndarray) or len(labels) != points:
        raise InputError(f"a target is {points} labels, or first, middle or last")
    return [UNDEFINED if as_label(label) == STAR else hypotheses.label(label) for label in labels]


def _labels(hypotheses: HypothesisClass, target: object) -> object:
    """A target's labels in the order of the points, if it is a target at all."""
    points = hypotheses.points
    if is_series(target):
        target = _list_or_mapping(target, points)
    if isinstance(target, str):
        if target in _PLACES:
            return hypotheses[_row_at(hypotheses, _PLACES[target])]
        return labels_in_word(target, len(points))
    if isinstance(target, int | np.integer) and not isinstance(target, bool):
        return hypotheses[target] if 0 <= target < len(hypotheses) else None
    if isinstance(target, Mapping):
        label_at = {point_name(point): label for point, label in target.items()}
        return [label_at.get(point) for point in points]
    if callable(target):
        return [target(point) for point in points]
    return target


def _list_or_mapping(series: pandas.Series, points: Sequence[str]) -> object:
    return plain(series) if series_is_by_place(series, points) is YES else dict(items(series))


def _row_at(hypotheses: HypothesisClass, place: float) -> int:
    """The row that is this far down those that are defined somewhere."""
    defined = np.flatnonzero((hypotheses.table != UNDEFINED).any(axis=1))
    if not len(defined):
        raise InputError("no hypothesis is defined anywhere")
    return int(defined[min(int(len(defined) * place), len(defined) - 1)])
