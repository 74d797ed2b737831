"""What a search asks of each class: an expression over measures, or a user's function."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from oig.census import work
from oig.census.expressions import Expression, explain
from oig.census.slack import UNGRADED, distance_to
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import Loss
from oig.measures.batch import Batch, Inapplicable
from oig.measures.custom import MeasureFailed
from oig.measures.instances import instance
from oig.reals import Number, Undefined, as_real
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.errors import InputError, LimitError, Unfinished

QuestionLike = str | Callable[[HypothesisClass], object]


class Answer(NamedTuple):
    """For the classes of a batch that agree on all that the question reads."""

    value: Number
    measures: dict[str, Number]  # that it read


def is_no_value(error: BaseException | None) -> bool:
    """Whether a question's error only says that it is undefined, or past a limit, on some class."""
    if isinstance(error, MeasureFailed):
        return is_no_value(error.__cause__)
    return isinstance(error, Undefined | LimitError | Unfinished | ArithmeticError)


class Question(ABC):
    is_invariant: bool
    """Whether one class of an orbit speaks for all."""
    expression: Expression | None = None
    """Its text, if it has one."""

    @abstractmethod
    def answers(self, batch: Batch) -> tuple[Integers, list[Answer]]:
        """Which answer each class has, and the answers."""

    @abstractmethod
    def require_resumable(self) -> None:
        """Refuse a checkpoint, unless the question's text fixes its meaning."""

    @abstractmethod
    def cost(self, points: int, labels: int) -> int:
        """The work that annealing counts for one class, besides its rows."""

    def distance_to(self, wanted: bool) -> Callable[[Answer], float]:
        """How far an answer is from that truth value."""
        return lambda answer: 0.0 if (answer.value != 0) == wanted else UNGRADED

    def is_true(self, batch: Batch) -> Flags:
        """For each class, whether its answer is other than 0."""
        answer_of, answers = self.answers(batch)
        return np.array([answer.value != 0 for answer in answers])[answer_of]


def as_question(asked: QuestionLike, invariant: bool, loss: Loss | None = None) -> Question:
    """`invariant` is the user's word on a function. A measure has its own."""
    if isinstance(asked, str):
        return _Written(Expression(asked, loss=loss))
    if not callable(asked):
        raise InputError(f"a question is an expression or a function of a class, not {asked!r}")
    return _Function(asked, invariant)


class _Written(Question):
    expression: Expression

    def __init__(self, expression: Expression) -> None:
        self.expression = expression
        self.is_invariant = all(each.invariant for each in expression.measures.values())

    def require_resumable(self) -> None:
        for each in self.expression.measures.values():
            if not each.is_built_in:
                raise InputError(
                    f"a checkpoint cannot tell whether your measure {each.name} has changed; "
                    "leave it out"
                )

    def cost(self, points: int, labels: int) -> int:
        return work.of_measures(self.expression.measures.values(), points, labels)

    def distance_to(self, wanted: bool) -> Callable[[Answer], float]:
        distance = distance_to(wanted, self.expression)
        return lambda answer: distance(answer.measures)

    def answers(self, batch: Batch) -> tuple[Integers, list[Answer]]:
        expression = self.expression
        try:
            columns = {name: each.column(batch) for name, each in expression.measures.items()}
        except Inapplicable as error:
            raise InputError(f"{expression.text}: {error}; try natarajan or ds") from None
        case_of, cases = batch.cases(columns)
        answers = []
        for case in cases:
            measures = cast(dict[str, Number], case.values)
            try:
                value = +expression(**measures)  # which makes a number of a truth value
            except (ArithmeticError, TypeError, ValueError) as error:
                where = instance(batch, case.smallest).arguments
                raise Undefined(
                    f"{expression.text} on {where}: {explain(error)}; "
                    "a filter can leave such classes out"
                ) from None
            answers.append(Answer(value, measures))
        return case_of, answers


class _Function(Question):
    def __init__(self, function: Callable[[HypothesisClass], object], invariant: bool) -> None:
        self._function = function
        self.is_invariant = invariant

    def require_resumable(self) -> None:
        raise InputError("a checkpoint cannot tell whether a function has changed; use expressions")

    def cost(self, points: int, labels: int) -> int:
        return work.A_FUNCTION

    def answers(self, batch: Batch) -> tuple[Integers, list[Answer]]:
        column = batch.each(lambda found: as_real(self._function(found), "the function's value"))
        return column.codes, [Answer(value, {}) for value in column.values]
