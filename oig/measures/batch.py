"""Many classes at once, as subsets of shared rows. One class is a batch of one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.classes.rows import sorted_rows
from oig.classes.task import Sample, Task
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.measures.dimensions import Splits
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InputError


class Inapplicable(InputError):
    """A quantity or a statement does not concern these classes."""


class Column(NamedTuple):
    """A quantity over a batch: class i has `values[codes[i]]`. Few values recur often."""

    codes: Array
    values: Sequence[Any]
    method: str = ""
    sampled: bool = False  # whether it is a worst case among only some, and so proves nothing


QUANTITIES: dict[str, Callable[["Batch"], Column]] = {}


def quantity(function: Callable[["Batch"], Column]) -> Callable[["Batch"], Column]:
    """Register a quantity, which statements then ask for by the name of a parameter."""
    QUANTITIES[function.__name__] = function
    return function


@dataclass(frozen=True, eq=False)
class Universe:
    """The rows that the classes of a batch choose from, sorted, and the copies of each point."""

    hypotheses: HypothesisClass
    copies: Sample

    @cached_property
    def n(self) -> int:
        return sum(self.copies.values())

    @cached_property
    def graph(self) -> Hypergraph:
        """The realizable graph. Its vertices are the rows that are defined everywhere."""
        if (self.hypotheses.table < 0).any(axis=1).all():
            raise Inapplicable("no hypothesis is defined on the whole sample")
        return OneInclusionGraph(Task(self.hypotheses), self.copies).hypergraph

    @cached_property
    def agnostic_graph(self) -> Hypergraph:
        return OneInclusionGraph(Task(self.hypotheses, True), self.copies).hypergraph

    @cached_property
    def splits(self) -> Splits:
        return Splits(self.hypotheses.table)


@lru_cache(maxsize=8)
def all_rows(points: int, labels: tuple[Any, ...]) -> Universe:
    digits = np.indices((len(labels),) * points).reshape(points, -1).T
    hypotheses = HypothesisClass(np.array(labels, object)[digits], labels=labels)
    return Universe(hypotheses, dict.fromkeys(range(points), 1))


@dataclass(frozen=True, eq=False)
class Batch:
    """`member[r, i]` says whether class i holds row r. It stands for `weights[i]` labelled ones."""

    universe: Universe
    member: Array
    weights: Array
    settings: Any = None  # for statements about learners
    _known: dict[str, Any] = field(default_factory=dict, init=False)

    @staticmethod
    def of(hypotheses: HypothesisClass, sample: Sample, settings: Any = None) -> "Batch":
        """One class, cut down to the points of a sample."""
        shown = hypotheses.table[:, list(sample)]
        names = [hypotheses.points[x] for x in sample]
        universe = Universe(
            hypotheses.like(sorted_rows(shown), names), dict(enumerate(sample.values()))
        )
        return Batch(
            universe, np.ones((len(universe.hypotheses), 1), bool), np.ones(1, int), settings
        )

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, name: str) -> Column:
        column: Column = self.once(name, QUANTITIES[name])
        return column

    def once(self, name: str, compute: Callable[["Batch"], Any]) -> Any:
        if name not in self._known:
            self._known[name] = compute(self)
        return self._known[name]

    def select(self, chosen: Array) -> "Batch":
        return replace(self, member=self.member[:, chosen], weights=self.weights[chosen])

    def hypotheses(self, i: int) -> HypothesisClass:
        whole = self.universe.hypotheses
        return whole.like(whole.table[self.member[:, i]], whole.points)

    @cached_property
    def sizes(self) -> Array:
        return np.asarray(self.member.sum(axis=0))

    def cases(self, names: Sequence[str]) -> tuple[Array, Iterator[tuple[dict[str, Any], int]]]:
        """Each class's case; and each case's quantities, with its first class of fewest rows.

        A case is a distinct combination of values, so exact arithmetic is done once for each.
        """
        columns, case = {name: self[name] for name in names}, np.zeros(len(self), np.int64)
        for column in columns.values():
            case = np.unique(case * len(column.values) + column.codes, return_inverse=True)[1]
        order = np.argsort(self.sizes, kind="stable")
        firsts = order[np.unique(case[order], return_index=True)[1]].tolist()
        return case, (
            ({name: c.values[c.codes[i]] for name, c in columns.items()}, i) for i in firsts
        )
