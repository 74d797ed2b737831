"""Distributions over a finite domain and its labels, with exact risks."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from oig.arguments import Seed, door, is_series, items, plain
from oig.classes.geometry import point_column
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.exact import Rational, number
from oig.io.tables import read_table
from oig.io.text import Source
from oig.labels import STAR, UNDEFINED, Label, normalise, point_name
from oig.learners.base import Predictor, Train, read_examples
from oig.markup import Tabular
from oig_solvers.support.arrays import Array, magnitude, widen
from oig_solvers.support.errors import InputError

Target = int | str | Sequence[object] | Mapping[Any, object] | Callable[[str], object]
"""A labelling: a row's number, `first`, `middle` or `last`, a word, labels, or a map to labels."""

_TARGETS: dict[str, float] = {"first": 0, "middle": 0.5, "last": 1}
_LIKE_WEIGHT = {"weights", "count", "probability", "prob", "p", "w"}


@dataclass(frozen=True, repr=False)
class MeanPredictor:
    """A predictor whose values are means of labels, and so need not be labels."""

    task: Task
    values: tuple[Fraction, ...]

    def __call__(self, point: object, rng: Seed = None) -> Fraction:
        return self.values[self.task.hypotheses.point(point)]

    def __repr__(self) -> str:
        return f"<MeanPredictor on {len(self.values):,} points>"


class Distribution(Tabular):
    """Example (x, y) has probability `weights[x, y] / total`.

    `weights` maps (point, label) pairs to numbers, which need not add up to 1.
    """

    @door
    def __init__(self, hypotheses: HypothesisClass, weights: Mapping[tuple[Any, Any], Any]) -> None:
        exact = np.zeros((len(hypotheses.points), len(hypotheses.labels)), object)
        for example, weight in items(weights):
            if not isinstance(example, tuple) or len(example) != 2:
                raise InputError(f"weights go with (point, label) pairs, not with {example!r}")
            point, label = example
            exact[hypotheses.point(point), hypotheses.label(label)] += _weight(weight)
        if not exact.any():
            raise InputError("a distribution needs some positive weight")
        exact *= math.lcm(*(weight.denominator for weight in exact.flat))
        whole = np.array([[*map(int, row)] for row in exact], object)
        whole //= math.gcd(*whole.flat)
        self.hypotheses, self.total = hypotheses, int(whole.sum())
        self.weights: Array = widen(whole, self.total)

    @staticmethod
    @door
    def uniform(
        hypotheses: HypothesisClass, target: Target = "middle", noise: Rational = 0
    ) -> "Distribution":
        """Uniform points with a target's labels, each changed to another with chance `noise`.

        `target` is a row's number from 0, `first`, `middle` or `last`, or any labelling: a word, a
        list, a mapping or a function. Points where it is undefined are left out.
        """
        chance, labels = number(noise, "the noise"), hypotheses.labels
        if not 0 <= chance <= 1:
            raise InputError("the noise is a probability")
        others = chance / max(1, len(labels) - 1)
        row = zip(hypotheses.points, _codes(hypotheses, target), strict=True)
        weights = {
            (point, label): 1 - chance if y == true else others
            for point, true in row
            for y, label in enumerate(labels)
            if true >= 0
        }
        return Distribution(hypotheses, weights)

    @staticmethod
    @door
    def empirical(hypotheses: HypothesisClass, train: Train) -> "Distribution":
        """Uniform on these examples, so that risk under it is training risk."""
        return Distribution(hypotheses, Counter(read_examples(train)))

    @staticmethod
    @door
    def read(hypotheses: HypothesisClass, source: Source) -> "Distribution":
        """From rows of `point,label[,weight]`, or from columns with those headings."""
        table = read_table(source)
        table.require_rectangle()
        heading = [cell.lower() for cell in table.rows[0]]
        if "label" in heading:
            point, label = point_column(heading), heading.index("label")
            if point is None:  # then any column that holds nothing but their names
                columns = enumerate(zip(*table.rows[1:], strict=True))
                named = (
                    j for j, cells in columns if j != label and {*cells} <= {*hypotheses.points}
                )
                point = next(named, None)
            weight = heading.index("weight") if "weight" in heading else None
            third = (point, label, len(heading)) == (0, 1, 3)
            if weight is None and (third or not _LIKE_WEIGHT.isdisjoint(heading)):
                raise table.error(0, "head the column of weights `weight`")
            table.drop(1)
        elif len(heading) in (2, 3) and table.rows[0][0] in hypotheses.points:
            point, label, weight = 0, 1, 2 if len(heading) == 3 else None
        else:
            raise table.error(
                0, "expected a row point,label[,weight], or a header with those words"
            )
        if point is None and len(table.rows) != len(hypotheses.points):
            raise InputError(f"{table.name} has no column `point`, and not one row for each point")
        in_order, weights = iter(hypotheses.points), dict[tuple[Any, Any], Fraction]()

        def add(row: list[str]) -> None:
            name = next(in_order) if point is None else row[point]
            key = (
                hypotheses.points[hypotheses.point(name)],
                hypotheses.labels[hypotheses.label(row[label])],
            )
            weights[key] = weights.get(key, 0) + _weight(1 if weight is None else row[weight])

        table.parse(add)
        return Distribution(hypotheses, weights)

    @door
    def draw(self, size: int, rng: Seed = None) -> list[tuple[str, Label]]:
        """Independent examples, as (point, label) pairs."""
        points, labels = self.hypotheses.points, self.hypotheses.labels
        cells = self.cells(size, np.random.default_rng(rng)).tolist()
        return [(points[cell // len(labels)], labels[cell % len(labels)]) for cell in cells]

    def cells(self, size: Any, rng: np.random.Generator) -> Array:
        """Independent examples, as indices into the flattened weights."""
        return np.asarray(rng.choice(self.weights.size, size, p=self.chances))

    @property
    def chances(self) -> Array:
        return np.asarray(self.weights.ravel() / self.total, float)

    def risks(self, task: Task) -> Array:
        """Every hypothesis's risk, in units and times `total`."""
        costs = widen(task.costs, magnitude(task.costs) * self.total)
        by_label = self.weights @ costs.T
        return np.asarray(by_label[np.arange(len(by_label)), self.hypotheses.table].sum(axis=1))

    @door
    def risk(self, predictor: Target, loss: LossLike | None = None) -> Fraction:
        """The expected loss of a predictor, or of a target as for `uniform`.

        By default the loss is the predictor's own, or else the 0-1 loss.
        """
        task = getattr(predictor, "task", None) if loss is None else None
        task = task or Task(self.hypotheses, True, "zero-one" if loss is None else loss)
        if isinstance(predictor, MeanPredictor):
            if (function := task.convex) is None:
                raise InputError(
                    "a mean of labels has a risk only under the absolute or squared loss"
                )
            rows = zip(predictor.values, self.weights.tolist(), strict=True)
            paid = (
                w * function(value, y)
                for value, row in rows
                for y, w in zip(self.hypotheses.labels, row, strict=True)
            )
            return Fraction(sum(paid)) / self.total
        if isinstance(predictor, Predictor):
            payments = task.payments(predictor.picks.astype(object), predictor.whole)
            return (
                Fraction(int((payments * self.weights).sum()), self.total * predictor.whole)
                * task.unit
            )
        costs = task.costs[_codes(self.hypotheses, predictor)].astype(object)
        return Fraction(int((costs * self.weights).sum()), self.total) * task.unit

    @door
    def best_risk(self, loss: LossLike = "zero-one") -> Fraction:
        """The least risk in the class."""
        task = Task(self.hypotheses, True, loss)
        return Fraction(int(self.risks(task).min()), self.total) * task.unit

    @door
    def bayes(self, loss: LossLike = "zero-one") -> Predictor:
        """The best predictor of all, in the class or not."""
        task = Task(self.hypotheses, True, loss)
        return best_response(task, self.weights)

    def records(self) -> list[dict[str, object]]:
        points, labels = self.hypotheses.points, self.hypotheses.labels
        return [
            {
                "point": points[x],
                "label": labels[y],
                "weight": Fraction(int(self.weights[x, y]), self.total),
            }
            for x, y in np.argwhere(self.weights).tolist()
        ]

    def __repr__(self) -> str:
        return f"<Distribution on {np.count_nonzero(self.weights):,} examples>"


def best_response(task: Task, weights: Array) -> Predictor:
    """At each point, the first label with the least loss against these weights on the labels."""
    best = (weights.astype(object) @ task.costs[:-1].T).argmin(axis=1)
    return Predictor(task, np.eye(task.k, dtype=np.int64)[best])


def _codes(hypotheses: HypothesisClass, target: Any) -> list[int]:
    """A target's label at each point."""
    table, points = hypotheses.table, hypotheses.points
    if isinstance(target, str) and target in _TARGETS:
        defined = np.flatnonzero((table >= 0).any(axis=1))
        if not len(defined):
            raise InputError("no hypothesis is defined anywhere")
        target = defined[min(int(len(defined) * _TARGETS[target]), len(defined) - 1)]
    if is_series(target):
        by_point = set(map(point_name, target.index)) == set(points)
        by_place = target.index.tolist() == list(range(len(target)))
        target = plain(target) if by_place and not by_point else dict(items(target))
    if isinstance(target, Mapping):
        target = {point_name(point): label for point, label in target.items()}
    if isinstance(target, int | np.integer):
        target = hypotheses.named(table[target]) if 0 <= target < len(table) else ()
    elif isinstance(target, Mapping) or callable(target):
        target = [*map(target.get if isinstance(target, Mapping) else target, points)]
    elif isinstance(target, str) and (" " in target or len(points) == 1):
        target = target.split()
    if not isinstance(target, Sequence | np.ndarray) or len(target) != len(points):
        raise InputError(f"a target is {len(points)} labels, or first, middle or last")
    return [UNDEFINED if normalise(y) == STAR else hypotheses.label(y) for y in target]


def _weight(value: object) -> Fraction:
    if (weight := number(value, "a weight")) < 0:
        raise InputError(f"the weight {value} is negative")
    return weight
