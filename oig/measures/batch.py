"""Many classes at once, as subsets of shared rows. One class is a batch of one."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Sample, Task
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.labels import Label
from oig.measures.columns import Column, listed
from oig.measures.dimensions import Splits
from oig.measures.patience import Slow
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support import deadline
from oig_solvers.support.arrays import INT64, Flags, Integers
from oig_solvers.support.errors import InputError, LimitError
from oig_solvers.support.rows import sorted_rows

HUGE_EXPONENT = 200
"""A power this high is past every limit, so a size need not be computed any further."""


class Inapplicable(InputError):
    """A measure or a statement does not concern these classes."""


@dataclass(frozen=True, eq=False)
class Universe:
    """The rows that the classes of a batch choose from, sorted, and the copies of each point."""

    hypotheses: HypothesisClass
    sample: Sample

    @cached_property
    def copies(self) -> list[int]:
        return list(self.sample.values())

    @cached_property
    def n(self) -> int:
        """The number of slots."""
        return sum(self.copies)

    @cached_property
    def k(self) -> int:
        """The number of labels."""
        return len(self.hypotheses.labels)

    @cached_property
    def is_total(self) -> Flags:
        """For each row, whether it is defined at every point."""
        return np.asarray((self.hypotheses.table >= 0).all(axis=1))

    @cached_property
    def graph(self) -> Hypergraph:
        """The realizable graph. Its vertices are the rows that are defined everywhere."""
        if not self.is_total.any():
            raise Inapplicable("no hypothesis is defined on the whole sample")
        return OneInclusionGraph(Task(self.hypotheses), self.sample).hypergraph

    @cached_property
    def agnostic_graph(self) -> Hypergraph:
        return OneInclusionGraph(Task(self.hypotheses, agnostic=True), self.sample).hypergraph

    @cached_property
    def splits(self) -> Splits:
        return Splits(self.hypotheses.table)


@lru_cache(maxsize=8)
def all_rows(points: int, labels: tuple[Label, ...]) -> Universe:
    """Every labelling of that many points, each of which occurs once."""
    digits = np.indices((len(labels),) * points).reshape(points, -1).T
    hypotheses = HypothesisClass(np.array(labels, object)[digits], labels=labels)
    return Universe(hypotheses, dict.fromkeys(range(points), 1))


class Case(NamedTuple):
    """The classes of a batch that share one combination of values."""

    values: dict[str, object]
    classes: int
    smallest: int  # the first of them with the fewest rows


@dataclass(frozen=True, eq=False)
class Batch:
    """`member[r, i]` says whether class i holds row r. It stands for `weights[i]` labelled ones."""

    universe: Universe
    member: Flags
    weights: Integers
    settings: object = None  # of `verify`, for the measures that involve a learner
    _known: dict[object, object] = field(default_factory=dict, init=False)
    _refused: dict[object, LimitError | Slow] = field(default_factory=dict, init=False)

    @staticmethod
    def of(hypotheses: HypothesisClass, sample: Sample) -> Batch:
        """One class, cut down to the points of a sample."""
        rows = sorted_rows(hypotheses.table[:, list(sample)])
        names = [hypotheses.points[x] for x in sample]
        universe = Universe(hypotheses.like(rows, names), dict(enumerate(sample.values())))
        return Batch(universe, np.ones((len(rows), 1), bool), np.ones(1, np.int64))

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def sizes(self) -> Integers:
        """Each class's number of rows."""
        return np.asarray(self.member.sum(axis=0))

    def hypotheses(self, i: int) -> HypothesisClass:
        whole = self.universe.hypotheses
        return whole.like(whole.table[self.member[:, i]], whole.points)

    def select(self, chosen: Flags | Integers) -> Batch:
        return replace(self, member=self.member[:, chosen], weights=self.weights[chosen])

    def once[T](self, compute: Callable[[Batch], T]) -> T:
        """`compute(self)`, remembered. So is a limit, which may take minutes to reach."""
        if compute in self._refused:
            raise copy(self._refused[compute])
        if compute not in self._known:
            try:
                self._known[compute] = compute(self)
            except (LimitError, Slow) as error:
                self._refused[compute] = copy(error)  # without the frames of its traceback
                raise
        return cast(T, self._known[compute])

    def each[T](self, function: Callable[[HypothesisClass], T], method: str = "") -> Column[T]:
        """A column that is computed one class at a time, until the job's deadline."""
        values = []
        for i in range(len(self)):
            deadline.current().check()
            values.append(function(self.hypotheses(i)))
        return listed(values, method)

    def cases(self, columns: Mapping[str, Column[object]]) -> tuple[Integers, list[Case]]:
        """Each class's case, and the cases. Exact arithmetic is then done once for each."""
        case_of = np.zeros(len(self), np.int64)
        for column in columns.values():
            refined = case_of * len(column.values) + column.codes
            _, case_of = np.unique(refined, return_inverse=True)
        counts = np.bincount(case_of)
        # One key orders the classes by size and then by number, so a case's least is its smallest.
        keys = self.sizes * len(self) + np.arange(len(self))
        least_keys = np.full(len(counts), INT64)
        np.minimum.at(least_keys, case_of, keys)
        cases = []
        for key, count in zip(least_keys.tolist(), counts.tolist(), strict=True):
            smallest = key % len(self)
            values = {name: column.at(smallest) for name, column in columns.items()}
            cases.append(Case(values, count, smallest))
        return case_of, cases
