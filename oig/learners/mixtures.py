"""Learners that draw one whole function for each training multiset, and their tables."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.labels import Label, word
from oig.learners.base import Part, examples_of
from oig.learners.choices import ALL
from oig.learners.laws import Law, certain, draw
from oig.learners.tables import LookupTable, Pairs, Tabulating, named_pairs
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.progress import track

Mixture = dict[tuple[int, ...], Fraction]
"""The chance of each function, which is its label at every point."""


class Mixing(Tabulating, built_in=True):
    """Its laws at the single points follow from the mixtures, but do not determine them."""

    among: str  # the functions that it may draw

    @abstractmethod
    def mixture(self, train: Examples) -> Mixture:
        """The functions that it draws from on these examples."""

    def predictor_law(self, train: Examples) -> Iterator[Part]:
        for function, chance in self.mixture(train).items():
            yield Part(chance, [certain(label, self.task.k) for label in function])

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
        drawn = []
        for train in map(examples_of, counts):
            mixture = self.mixture(train)
            drawn.append(list(mixture)[draw(tuple(mixture.values()), rng).index(True)])
        return np.asarray(np.array(drawn)[:, points, None] == np.arange(self.task.k))

    def table_over(self, task: Task, n: int, trains: Iterable[Examples]) -> MixtureTable:
        mixtures = {train: self.mixture(train) for train in trains}
        # What is proper or an ERM for one class and loss need not be for another.
        is_own = task.hypotheses == self.task.hypotheses and _losses(task) == _losses(self.task)
        return MixtureTable(task, n, mixtures, self.title, self.among if is_own else ALL)


class MixtureTable(Mixing, LookupTable, built_in=True):
    """A lookup table that keeps its `mixtures`. Its records have one row for each function."""

    def __init__(
        self,
        task: Task,
        n: int,
        mixtures: dict[Examples, Mixture],
        name: str,
        among: str,
        error: Fraction | None = None,
    ) -> None:
        self.mixtures = mixtures
        self.among = among
        points = range(len(task.hypotheses.points))
        laws = {
            train: [marginal(task, mixture, x) for x in points]
            for train, mixture in mixtures.items()
        }
        super().__init__(task, n, laws, name, error)

    def mixture(self, train: Examples) -> Mixture:
        self.law(train, 0)  # which says why, if there is no entry
        return self.mixtures[train]

    def draws(self) -> Iterator[tuple[Pairs, list[Label], Fraction]]:
        """Training examples as in `entries`, a function's label at each point, and its chance."""
        labels = self.task.hypotheses.labels
        for train, mixture in track(self.mixtures.items(), "writing", len(self.mixtures)):
            pairs = named_pairs(self.task, train)
            for function, chance in mixture.items():
                yield pairs, [labels[y] for y in function], chance

    def _records(self) -> Iterator[dict[str, object]]:
        for pairs, function, chance in self.draws():
            train = ", ".join(map("=".join, pairs))
            yield {"train": train, "predictor": word(function), "chance": chance}


def marginal(task: Task, mixture: Mixture, point: int) -> Law:
    """The law of the drawn function's label at one point."""
    law = [Fraction()] * task.k
    for function, chance in mixture.items():
        law[function[point]] += chance
    return tuple(law)


def _losses(task: Task) -> tuple[tuple[Fraction, ...], ...] | None:
    return None if task.loss is None else task.loss.matrix
