"""A learning task: the class, the setting and the loss. Graphs, learners and tables share it."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from oig.arguments import flag, is_frame, is_series, items, plain, whole
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import MAX_LABELS, Loss, LossLike
from oig.exact import number
from oig.labels import declared, point_name
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

SampleLike = str | Iterable[object] | Mapping[Any, int] | None
Sample = dict[int, int]
"""A multiset of points: the copies of each column."""

MAX_SLOTS = 10**9


class Task:
    """What is to be learned. `loss` is None for the 0-1 loss, however it was given."""

    def __init__(
        self,
        hypotheses: HypothesisClass,
        agnostic: bool = False,
        loss: LossLike = "zero-one",
        list_size: int = 1,
    ) -> None:
        matrix = (
            None
            if isinstance(loss, str) and loss == "zero-one"
            else Loss.over(hypotheses.labels, loss)
        )
        self.hypotheses, self.agnostic, self.list_size = hypotheses, agnostic, list_size
        self.loss = None if matrix is None or matrix.is_zero_one else matrix
        self._matrix = matrix
        self.k = len(hypotheses.labels)
        if list_size < 1:
            raise InputError("a list holds at least one label")
        if list_size > 1 and self.loss is not None:
            raise InputError("lists go with the 0-1 loss only")

    @property
    def is_cube(self) -> bool:
        """Whether the agnostic graph is the binary cube, for which there are closed forms."""
        return self.agnostic and self.k == 2 and self.loss is None and self.list_size == 1

    @cached_property
    def convex(self) -> Callable[[Any, Any], Any] | None:
        """See `Loss.convex`. On the labels 0 and 1 such a loss is also the 0-1 loss."""
        return None if self._matrix is None else self._matrix.convex

    @property
    def unit(self) -> Fraction:
        return Fraction(1) if self.loss is None else self.loss.unit

    @cached_property
    def costs(self) -> Array:
        """Losses in units, by prediction and true label. The last row, for `*`, is the worst."""
        require(self.k, MAX_LABELS, "labels in a loss matrix")
        if self.loss is None:
            return 1 - np.eye(self.k + 1, self.k, dtype=np.int64)
        return np.vstack([self.loss.units, self.loss.units.max(axis=0)])

    def payments(self, picks: Array, whole: Any = 1) -> Array:
        """The loss in units against each true label, if `picks / whole` is the prediction."""
        return np.asarray(whole - picks if self.loss is None else picks @ self.loss.units)

    def require_unit_loss(self, user: str) -> None:
        if (largest := int(self.costs.max()) * self.unit) > 1:
            raise InputError(
                f"{user} needs a loss in [0, 1], but this one reaches {largest}; rescale it"
            )

    def to_json(self) -> dict[str, Any]:
        texts = np.array([*map(str, self.hypotheses.labels), "*"], object)
        loss = self.loss and [list(map(str, row)) for row in self.loss.matrix]
        return {
            "points": self.hypotheses.points,
            "labels": texts[:-1].tolist(),
            "hypotheses": (texts[row].tolist() for row in self.hypotheses.table),
            "agnostic": self.agnostic,
            "loss": loss,
            "list_size": self.list_size,
        }

    @staticmethod
    def from_json(document: dict[str, Any]) -> "Task":
        labels = declared(document["labels"])
        loss: LossLike = "zero-one"
        if document["loss"] is not None:
            rows = (tuple(number(cell, "a loss") for cell in row) for row in document["loss"])
            loss = Loss("matrix", labels, tuple(rows))
        hypotheses = HypothesisClass(document["hypotheses"], document["points"], labels)
        agnostic = flag(document["agnostic"], "agnostic")
        return Task(hypotheses, agnostic, loss, whole(document["list_size"], "list_size"))

    @property
    def error(self) -> str:
        """What a learner is scored by, for people."""
        return "excess error" if self.agnostic else "error"

    def __str__(self) -> str:
        parts = ["agnostic" if self.agnostic else "realizable"]
        parts += [f"{self.loss.name} loss"] if self.loss else []
        return ", ".join(parts + ([f"lists of {self.list_size}"] if self.list_size > 1 else []))


def read_sample(hypotheses: HypothesisClass, sample: SampleLike) -> Sample:
    """From point names, a mapping to copies, text such as `x1,x2:3`, or None for every point."""
    if sample is None:
        return dict.fromkeys(range(len(hypotheses.points)), 1)
    pairs: Iterable[tuple[object, Any]]
    if isinstance(sample, str):
        pairs = (_copies(item, hypotheses) for item in split(sample))
    elif is_series(sample):
        pairs = _counted(sample, hypotheses)
    elif isinstance(sample, Mapping):
        pairs = sample.items()
    elif isinstance(sample, Iterable) and not is_frame(sample):
        pairs = Counter(map(point_name, sample)).items()
    else:
        raise InputError("a sample is a list of points, a mapping to their copies, or text")
    counted: Sample = {}
    for name, given in pairs:
        copies = whole(given, f"the copies of {name}")
        if copies == 0:
            raise InputError(f"the copies of {name} must be at least 1")
        column = hypotheses.point(name)
        counted[column] = counted.get(column, 0) + copies
    if not counted:
        raise InputError("a sample needs at least one point")
    require(sum(counted.values()), MAX_SLOTS, "slots in a sample")
    return counted


def _counted(series: Any, hypotheses: HypothesisClass) -> list[tuple[Any, object]]:
    """A Series holds either points, or their copies as `value_counts` gives them."""
    values, points = plain(series), set(hypotheses.points)
    may_list = all(point_name(value) in points for value in values)
    may_count = not any(isinstance(value, str) for value in values)
    if may_count and may_list and series.name != "count":
        if all(point_name(key) in points for key in series.index):
            raise InputError("this Series may hold points or their copies; give a list or a dict")
        may_count = False
    if may_count:  # a categorical column also counts the points that do not occur
        return [(point, copies) for point, copies in items(series) if copies != 0]
    return list(Counter(values).items())


def write_sample(hypotheses: HypothesisClass, sample: Sample) -> str:
    """The text that `read_sample` reads back."""
    items = (hypotheses.points[x] + (f":{c}" if c > 1 else "") for x, c in sample.items())
    return ",".join('"' + i.replace('"', '""') + '"' if {*i} & {*',"'} else i for i in items)


def split(text: str) -> list[str]:
    """Items between commas. One that holds a comma goes in double quotes."""
    return [
        item.strip() for item in next(csv.reader([" ".join(text.splitlines())])) if item.strip()
    ]


def _copies(item: str, hypotheses: HypothesisClass) -> tuple[str, object]:
    name, colon, copies = item.rpartition(":")
    if not colon or item in hypotheses.points:
        return item, 1
    return name.strip(), int(copies) if copies.strip().isdecimal() and len(copies) < 99 else copies
