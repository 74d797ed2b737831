"""A learning task: the class, the setting and the loss. Graphs, learners and tables share it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from oig.arguments import door, is_frame, is_series, items, join_commas, plain, split_commas, whole
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import MAX_LOSS_LABELS, ZERO_ONE, ConvexLoss, Loss, LossLike
from oig.exact import number
from oig.io.rules import AMBIGUOUS, YES
from oig.io.rules.frames import series_holds_copies
from oig.labels import STAR, declared, point_name
from oig_solvers.model.grid import zero_one
from oig_solvers.support.arrays import Integers, Objects
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

if TYPE_CHECKING:
    import pandas

SampleLike = str | Iterable[object] | Mapping[Any, int] | None
Sample = dict[int, int]
"""A multiset of points: the copies of each column."""

MAX_SAMPLE_SLOTS = 10**9
_MAX_COPIES_DIGITS = 98  # far past the limit on slots, and within what `int` parses


class Task:
    """What is to be learned: a class, a setting, a loss and a list size.

    Every learner and every one-inclusion graph has one as its `task`. A subclass of `Learner` hands
    one to its base.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    agnostic : bool, default False
        Whether any labelling may occur, with the learner scored by its excess over the best
        hypothesis. Otherwise some hypothesis fits the sample.
    loss : str, path, matrix, callable or Loss, default "zero-one"
        As for `Loss.over`, on the labels of the class.
    list_size : int, default 1
        How many labels a prediction holds. It is right if the true one is among them.

    Attributes
    ----------
    hypotheses : HypothesisClass
    agnostic : bool
    loss : Loss or None
        None for the 0-1 loss, however it was given.
    list_size : int
    k : int
        The number of labels.

    Raises
    ------
    InputError
        If the loss does not fit the labels, or lists are empty or go with another loss than 0-1.

    Examples
    --------
    On the labels 0 and 1, the squared loss is the 0-1 loss:

    >>> import oig
    >>> task = oig.agnostic_graph(oig.load("thresholds:3"), loss="squared").task
    >>> task, task.loss, task.k
    (<Task: agnostic>, None, 2)
    """

    @door
    def __init__(
        self,
        hypotheses: HypothesisClass,
        agnostic: bool = False,
        loss: LossLike = ZERO_ONE,
        list_size: int = 1,
    ) -> None:
        self.hypotheses = hypotheses
        self.agnostic = agnostic
        self.list_size = list_size
        self.k = len(hypotheses.labels)
        # The default needs no matrix, so it takes any number of labels.
        is_default = isinstance(loss, str) and loss == ZERO_ONE
        given = None if is_default else Loss.over(hypotheses.labels, loss)
        self._given_loss = given
        self.loss = None if given is None or given.is_zero_one else given
        if list_size < 1:
            raise InputError("a list holds at least one label")
        if list_size > 1 and self.loss is not None:
            raise InputError("lists go with the 0-1 loss only")

    @property
    def is_cube(self) -> bool:
        """Whether the agnostic graph is the binary cube, for which there are closed forms."""
        return self.agnostic and self.k == 2 and self.loss is None and self.list_size == 1

    @cached_property
    def convex(self) -> ConvexLoss | None:
        """See `Loss.convex`. On the labels 0 and 1 such a loss is also the 0-1 loss."""
        return None if self._given_loss is None else self._given_loss.convex

    @property
    def unit(self) -> Fraction:
        """A fraction of which every loss is a whole multiple."""
        return Fraction(1) if self.loss is None else self.loss.unit

    @cached_property
    def costs(self) -> Integers:
        """Losses in units, by prediction and true label. The last row, for `*`, is the worst."""
        require(self.k, MAX_LOSS_LABELS, "labels in a loss matrix")
        if self.loss is None:
            return zero_one(self.k)
        return np.vstack([self.loss.units, self.loss.units.max(axis=0)])

    @property
    def error(self) -> str:
        """What a learner is scored by, for people."""
        return "excess error" if self.agnostic else "error"

    def payments(self, picks: Integers | Objects, whole: int = 1) -> Integers:
        """What a randomized prediction loses against each true label.

        Parameters
        ----------
        picks : array whose last axis has one entry for each label
            `picks / whole` is the chance that the label is predicted, or is in the list.
        whole : int, default 1
            The common denominator.

        Returns
        -------
        ndarray
            Of the same shape: the expected loss in `unit`, times `whole`.

        Examples
        --------
        >>> import oig
        >>> import numpy as np
        >>> task = oig.realizable_graph(oig.load("rows:0,1,2"), loss="absolute").task
        >>> task.payments(np.array([1, 0, 1]), 2).tolist()
        [2, 2, 2]
        """
        return np.asarray(whole - picks if self.loss is None else picks @ self.loss.units)

    def require_unit_loss(self, user: str) -> None:
        """Refuse a loss that exceeds 1.

        Parameters
        ----------
        user : str
            What needs the bound, for the message.

        Raises
        ------
        InputError
            If some loss is above 1.

        Examples
        --------
        >>> import oig
        >>> oig.realizable_graph(oig.load("thresholds:3")).task.require_unit_loss("Hedge")
        """
        largest = int(self.costs.max()) * self.unit
        if largest > 1:
            raise InputError(
                f"{user} needs a loss in [0, 1], but this one reaches {largest}; rescale it"
            )

    def to_json(self) -> dict[str, Any]:
        """The task as certificates and lookup tables store it.

        Returns
        -------
        dict
            Labels and losses are strings, and `hypotheses` is an iterator over the rows.

        Examples
        --------
        >>> import oig
        >>> list(oig.realizable_graph(oig.load("cube:1")).task.to_json()["hypotheses"])
        [['0'], ['1']]
        """
        labels = [str(label) for label in self.hypotheses.labels]
        text_by_code = np.array([*labels, STAR], object)
        loss = None if self.loss is None else [list(map(str, row)) for row in self.loss.matrix]
        return {
            "points": self.hypotheses.points,
            "labels": labels,
            "hypotheses": (text_by_code[row].tolist() for row in self.hypotheses.table),
            "agnostic": self.agnostic,
            "loss": loss,
            "list_size": self.list_size,
        }

    @staticmethod
    def from_json(document: Mapping[str, Any]) -> Task:
        """The task that a certificate or a lookup table describes.

        Parameters
        ----------
        document : mapping
            With the keys that `to_json` gives.

        Returns
        -------
        Task

        Raises
        ------
        InputError
            If the values describe no task.
        KeyError
            If a key is missing.

        Examples
        --------
        >>> import oig
        >>> task = oig.realizable_graph(oig.load("warmuth")).task
        >>> task.from_json(task.to_json()).hypotheses == task.hypotheses
        True
        """
        labels = declared(document["labels"])
        loss: LossLike = ZERO_ONE
        if document["loss"] is not None:
            rows = (tuple(number(cell, "a loss") for cell in row) for row in document["loss"])
            loss = Loss("matrix", labels, tuple(rows))
        hypotheses = HypothesisClass(document["hypotheses"], document["points"], labels)
        return Task(hypotheses, document["agnostic"], loss, document["list_size"])

    def __str__(self) -> str:
        parts = ["agnostic" if self.agnostic else "realizable"]
        if self.loss is not None:
            parts.append(f"{self.loss.name} loss")
        if self.list_size > 1:
            parts.append(f"lists of {self.list_size}")
        return ", ".join(parts)

    def __repr__(self) -> str:
        return f"<Task: {self}>"


def read_sample(hypotheses: HypothesisClass, sample: SampleLike) -> Sample:
    """From point names, a mapping to copies, text such as `x1,x2:3`, or None for every point."""
    if sample is None:
        return dict.fromkeys(range(len(hypotheses.points)), 1)
    copies_at: Sample = {}
    for name, given in _points_and_copies(sample, hypotheses):
        copies = whole(given, f"the copies of {name}")
        if copies == 0:
            raise InputError(f"the copies of {name} must be at least 1")
        column = hypotheses.point(name)
        copies_at[column] = copies_at.get(column, 0) + copies
    if not copies_at:
        raise InputError("a sample needs at least one point")
    require(sum(copies_at.values()), MAX_SAMPLE_SLOTS, "slots in a sample")
    return copies_at


def write_sample(hypotheses: HypothesisClass, sample: Sample) -> str:
    """The text that `read_sample` reads back."""
    parts = []
    for column, copies in sample.items():
        part = hypotheses.points[column]
        if copies > 1:
            part += f":{copies}"
        parts.append(part)
    return join_commas(parts)


def split(text: str) -> list[str]:
    """The items of a sample, which may run over several lines. Empty ones are dropped."""
    one_line = " ".join(text.splitlines())
    parts = split_commas(one_line)
    return [part.strip() for part in parts if part.strip()]


def _points_and_copies(
    sample: SampleLike, hypotheses: HypothesisClass
) -> Iterable[tuple[object, object]]:
    """The sample as pairs, neither part of which is checked yet."""
    if isinstance(sample, str):
        return (_point_and_copies(part, hypotheses) for part in split(sample))
    if is_series(sample):
        return _in_series(sample, hypotheses)
    if isinstance(sample, Mapping):
        return sample.items()
    if isinstance(sample, Iterable) and not is_frame(sample):
        return Counter(map(point_name, sample)).items()
    raise InputError("a sample is a list of points, a mapping to their copies, or text")


def _point_and_copies(part: str, hypotheses: HypothesisClass) -> tuple[str, object]:
    """From `x2:3` or `x2`. A point's own name may hold a colon."""
    name, colon, copies = part.rpartition(":")
    if not colon or part in hypotheses.points:
        return part, 1
    is_count = copies.strip().isdecimal() and len(copies) <= _MAX_COPIES_DIGITS
    return name.strip(), int(copies) if is_count else copies


def _in_series(
    series: pandas.Series, hypotheses: HypothesisClass
) -> Iterable[tuple[object, object]]:
    """A Series holds either points, or their copies as `value_counts` gives them."""
    holds_copies = series_holds_copies(series, set(hypotheses.points))
    if holds_copies is AMBIGUOUS:
        raise InputError("this Series may hold points or their copies; give a list or a dict")
    if holds_copies is YES:
        # A categorical column also counts the points that do not occur.
        return [(point, copies) for point, copies in items(series) if copies != 0]
    return Counter(plain(series)).items()
