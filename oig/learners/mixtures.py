"""A lookup table that draws one whole function for each training multiset."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.learners.base import Part, examples_of
from oig.learners.laws import Law, certain, draw
from oig.learners.tables import LookupTable
from oig_solvers.support.arrays import Flags, Integers

Mixture = dict[tuple[int, ...], Fraction]
"""The chance of each function, which is its label at every point."""


class MixtureTable(LookupTable, built_in=True):
    """Its laws at the single points follow from the mixtures, but do not determine them."""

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
        laws = {train: _marginals(task, mixture) for train, mixture in mixtures.items()}
        super().__init__(task, n, laws, name, error)

    def predictor_law(self, train: Examples) -> Iterator[Part]:
        for function, chance in self._mixture(train).items():
            yield Part(chance, [certain(label, self.task.k) for label in function])

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
        drawn = []
        for train in map(examples_of, counts):
            mixture = self._mixture(train)
            drawn.append(list(mixture)[draw(tuple(mixture.values()), rng).index(True)])
        return np.asarray(np.array(drawn)[:, points, None] == np.arange(self.task.k))

    def _mixture(self, train: Examples) -> Mixture:
        self.law(train, 0)  # which says why, if there is no entry
        return self.mixtures[train]


def _marginals(task: Task, mixture: Mixture) -> list[Law]:
    laws = [[Fraction()] * task.k for _ in task.hypotheses.points]
    for function, chance in mixture.items():
        for law, label in zip(laws, function, strict=True):
            law[label] += chance
    return [tuple(law) for law in laws]
