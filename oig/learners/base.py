"""The learner interface: a labelled multiset in, a law or a seeded draw out."""

import math
import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise, repeat
from typing import Any

import numpy as np

from oig.arguments import Seed, cells, door, is_frame, is_series, items, whole
from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.labels import Label, word
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require_memory

Law = tuple[Fraction, ...]
"""The probability that each label is predicted, or is on the list."""

Train = Iterable[tuple[Any, Any]] | Mapping[tuple[Any, Any], int]


class Learner(ABC):
    """A learner sees only counts of examples, so their order cannot matter to it.

    A subclass gives `law`, and overrides `fit` if it can draw faster than from that.
    """

    name = "learner"
    is_claimed = False
    """Whether its optimality has so far had to rest on CP-SAT's word."""

    def __init__(self, task: Task) -> None:
        self.task = task

    @abstractmethod
    def law(self, train: Examples, test: int) -> Law:
        """The exact law of the prediction at one point."""

    def fit(self, counts: Array, rng: np.random.Generator, points: Sequence[int]) -> Array:
        """Independent predictors, one for each (points, labels) table of `counts`.

        Entry [i, j, y] says whether the i-th predictor picks label y at `points[j]`.
        """
        trains = map(examples_of, counts)
        return np.array([[draw(self.law(train, x), rng) for x in points] for train in trains])

    def payments(self, task: Task, train: Examples, test: int) -> Sequence[Fraction]:
        """The expected loss in `task`'s units, against each true label."""
        law = self.law(train, test)
        if task.loss is None:  # quicker than through an array
            return [Fraction(p.denominator - p.numerator, p.denominator) for p in law]
        return list(task.payments(np.array(law)))

    def work(self, examples: int) -> int:
        """Roughly the numbers that one predictor takes, to refuse hopeless simulations."""
        hypotheses = self.task.hypotheses
        return max(len(hypotheses.points) * self.task.k, len(hypotheses) // 8)

    @door
    def predict_proba(self, train: Train, point: object) -> dict[Label, Fraction]:
        """Each label's exact probability at `point`, given (point, label) examples."""
        hypotheses = self.task.hypotheses
        law = self.law(examples_of(count(hypotheses, train)), hypotheses.point(point))
        return dict(zip(hypotheses.labels, law, strict=True))

    @door
    def predict(self, train: Train, point: object, rng: Seed = None) -> Any:
        """One draw from that law: a label, or a tuple of them for a list learner."""
        counts, x = count(self.task.hypotheses, train), self.task.hypotheses.point(point)
        return named(self.task, self.fit(counts[None], np.random.default_rng(rng), [x])[0, 0])

    @door
    def predictor(self, train: Train, rng: Seed = None) -> "Predictor":
        """One draw of a predictor on the whole domain."""
        counts = count(self.task.hypotheses, train)
        picks = self.fit(counts[None], np.random.default_rng(rng), range(len(counts)))
        return Predictor(self.task, picks[0].astype(np.int64))

    def losses(self, counts: Array) -> Array:
        """Each hypothesis's total loss, in units, on each table of counts."""
        flat = counts.reshape(len(counts), -1)
        if self._costs.dtype == object or int(flat.sum(axis=1).max()) * self._largest >= 2**53:
            return np.asarray(flat.astype(object) @ np.vectorize(int, [object])(self._costs))
        return np.asarray(flat @ self._costs)  # whole numbers, which these floats hold exactly

    def votes(self, chosen: Array, points: Sequence[int]) -> Array:
        """Whether some chosen hypothesis gives each label at each point."""
        says = self._says if points == range(self._says.shape[1]) else self._says[:, points]
        total = chosen.astype(np.float32) @ says.reshape(len(says), -1)
        return np.asarray(total.reshape(len(chosen), len(points), -1) > 0)

    @cached_property
    def _says(self) -> Array:
        table = self.task.hypotheses.table
        require_memory(16 * table.size * self.task.k, "a learner's view of the class")
        return np.asarray(table[:, :, None] == np.arange(self.task.k), np.float32)

    @cached_property
    def _costs(self) -> Array:
        if self.task.loss is None:
            return np.asarray(1 - self._says.reshape(len(self._says), -1).T, float)
        costs = self.task.costs[self.task.hypotheses.table].reshape(len(self._says), -1).T
        return costs.astype(float if self._largest < 2**53 else object)

    @cached_property
    def _largest(self) -> int:
        return int(self.task.costs.max())

    @property
    def title(self) -> str:
        """Its name, with any caveat."""
        return f"{self.name} (claimed)" if self.is_claimed else self.name

    def __repr__(self) -> str:
        return f"<Learner: {self.title}, {self.task}>"


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """A function on the whole domain: at x it picks label y with chance picks[x, y] / whole."""

    task: Task
    picks: Array
    whole: int = 1

    @door
    def proba(self, point: object) -> dict[Label, Fraction]:
        row = self.picks[self.task.hypotheses.point(point)].tolist()
        return {
            y: Fraction(p, self.whole)
            for y, p in zip(self.task.hypotheses.labels, row, strict=True)
        }

    @door
    def __call__(self, point: object, rng: Seed = None) -> Any:
        return named(self.task, draw((*self.proba(point).values(),), np.random.default_rng(rng)))

    def __repr__(self) -> str:
        if self.whole > 1 or self.task.list_size > 1 or len(self.picks) > 60:
            return f"<Predictor on {len(self.picks):,} points>"
        return f"<Predictor: {word([named(self.task, row) for row in self.picks])}>"


def read_examples(train: Train) -> Iterator[tuple[Hashable, Hashable]]:
    """(point, label) pairs in their order, also from a DataFrame or from a `Counter` of pairs."""
    rows: Iterable[Any] = train
    if is_frame(train):
        rows = _example_rows(train)
    elif isinstance(train, Mapping) or is_series(train):
        rows = _repeated(train)
    try:
        yield from ((point, label) for point, label in rows)
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError("training examples are (point, label) pairs") from None


def _example_rows(frame: Any) -> Array:
    headings = list(frame.columns)
    if sorted(map(str, headings)) == ["label", "point"]:
        return cells(frame[["point", "label"]])
    if len(headings) != 2:
        raise InputError("a DataFrame of examples has just two columns: point and label")
    return cells(frame)


def _repeated(counted: Any) -> Iterator[object]:
    """The keys of a mapping from examples to their copies; or a Series' own pairs."""
    for key, value in items(counted):
        if isinstance(key, tuple):
            yield from repeat(key, whole(value, f"the copies of {key}"))
        else:
            yield value


def count(hypotheses: HypothesisClass, train: Train) -> Array:
    """(point, label) pairs as a table of counts."""
    counts = np.zeros((len(hypotheses.points), len(hypotheses.labels)), np.int64)
    try:
        tallied = Counter(read_examples(train))
    except TypeError:
        raise InputError("a point or a label is a number or a string") from None
    for (point, label), copies in tallied.items():
        counts[hypotheses.point(point), hypotheses.label(label)] += copies
    return counts


def examples_of(counts: Array) -> Examples:
    points, labels = np.nonzero(counts)
    return tuple(
        zip(points.tolist(), labels.tolist(), counts[points, labels].tolist(), strict=True)
    )


def counts_of(task: Task, examples: Examples) -> Array:
    counts = np.zeros((len(task.hypotheses.points), task.k), np.int64)
    for x, y, copies in examples:
        counts[x, y] = copies
    return counts


def pairs_of(task: Task, examples: Examples) -> list[tuple[str, Label]]:
    """The examples by name, sorted by point and label, with repeats written out."""
    points, labels = task.hypotheses.points, task.hypotheses.labels
    pairs = []
    for x, y, copies in examples:
        pairs += [(points[x], labels[y])] * copies
    return pairs


def certain(label: int, k: int) -> Law:
    return (_ZERO,) * label + (_ONE,) + (_ZERO,) * (k - label - 1)


_ZERO, _ONE = Fraction(0), Fraction(1)


def draw(law: Law, rng: np.random.Generator) -> list[bool]:
    """Picks with exactly these chances: laid end to end, marked every unit from a random start."""
    q = math.lcm(*(p.denominator for p in law))
    start = 0
    if q > 1:
        start = int(rng.integers(q)) if q < 2**63 else random.Random(rng.bytes(32)).randrange(q)
    ends = accumulate((p.numerator * (q // p.denominator) for p in law), initial=start)
    return [b // q > a // q for a, b in pairwise(ends)]


def named(task: Task, picks: Iterable[object]) -> Any:
    labels = tuple(y for y, picked in zip(task.hypotheses.labels, picks, strict=True) if picked)
    return labels[0] if task.list_size == 1 else labels
