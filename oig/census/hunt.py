"""The questions of one search, and the examples that answer them. Every method shares these."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig.census.questions import Answer, Question
from oig.census.results import Example, Search
from oig.census.sources import Tally
from oig.io.text import Source
from oig.measures.batch import Batch
from oig.measures.instances import Instance, instance
from oig.reals import Number, Real, enclose, readable
from oig_solvers.support.arrays import Integers
from oig_solvers.support.deadline import Deadline


class Find(NamedTuple):
    """An example, as a checkpoint stores it."""

    value: Number  # 0, unless something is maximised
    size: int
    instance: Instance
    measures: dict[str, Number]


@dataclass(frozen=True)
class SearchPart:
    """What one batch held. Checkpoints store it."""

    visited: Tally
    passed: Tally
    failures: int
    find: Find | None
    runners_up: list[Find] = field(default_factory=list)

    @property
    def finds(self) -> list[Find]:
        return [] if self.find is None else [self.find, *self.runners_up]


class Run(NamedTuple):
    """Where a method runs, and for how long."""

    asked: Sequence[object]  # the questions, as given
    options: list[object]  # that change what a shard finds, where they are given
    checkpoint: Source | None
    scheduler: str | None
    deadline: Deadline
    symmetry: str | None = None  # that the solver's class must have

    def job(self, visited: object) -> list[object]:
        """Describes the search, so that its checkpoint resumes no other."""
        return ["search", self.asked, visited, *self.options]


@dataclass(frozen=True)
class Hunt:
    where: Question | None
    claim: Question | None
    maximize: Question | None
    top: int = 1  # how many examples are wanted

    def examine(self, batch: Batch) -> SearchPart:
        """Ask the questions of every class, exactly."""
        visited = Tally.of(batch)
        if self.where is not None and len(batch):
            batch = batch.select(self.where.is_true(batch))
        if not len(batch):
            return SearchPart(visited, Tally.of(batch), 0, None)
        answer_of, answers = self._answers(batch)
        serves = np.array([self.claim is None or answer.value == 0 for answer in answers])
        examples = np.flatnonzero(serves[answer_of])
        failures = 0 if self.claim is None else len(examples)

        finds = []
        places = _places(answers)[answer_of[examples]]
        for i in examples[np.lexsort((batch.sizes[examples], places))[: self.top]].tolist():
            answer = answers[answer_of[i]]
            size = int(batch.sizes[i])
            finds.append(Find(answer.value, size, instance(batch, i), answer.measures))
        best = finds[0] if finds else None
        return SearchPart(visited, Tally.of(batch), failures, best, finds[1:])

    def _answers(self, batch: Batch) -> tuple[Integers, list[Answer]]:
        question = self.maximize or self.claim
        if question is None:
            return np.zeros(len(batch), np.int64), [Answer(0, {})]
        return question.answers(batch)

    def with_examples(self, outcome: Search, finds: Iterable[Find]) -> Search:
        """The outcome, with the best of these finds. Among equals the earlier comes first."""
        ranked = sorted(finds, key=lambda find: rank(find.value, find.size))[: self.top]
        if not ranked:
            return outcome
        top = [self._example(find) for find in ranked]
        return replace(
            outcome,
            best=top[0].value,
            best_value=None if self.maximize is None else ranked[0].value,
            reading=top[0].reading,
            example=top[0].rows,
            arguments=top[0].arguments,
            quantities=top[0].quantities,
            values=ranked[0].measures,
            top=top,
        )

    def _example(self, find: Find) -> Example:
        quantities = {name: str(value) for name, value in find.measures.items()}
        example = Example(find.instance.rows, find.instance.arguments, quantities)
        if self.maximize is None:
            return example
        value = str(find.value) if isinstance(find.value, Real) else Fraction(find.value)
        return example._replace(value=value, reading=readable(find.value))


def rank(value: Number, size: int) -> tuple[Fraction, int]:
    """Least for the largest value, and then for the fewest rows."""
    return -enclose(value).low, size


def _places(answers: list[Answer]) -> Integers:
    """For each answer, how many different values are larger."""
    values = [enclose(answer.value).low for answer in answers]
    place = {value: i for i, value in enumerate(sorted(set(values), reverse=True))}
    return np.array([place[value] for value in values])
