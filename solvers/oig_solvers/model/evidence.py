"""What an engine returns: an orientation for the upper bound, and a witness for the lower."""

import math
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np

from oig_solvers.model.game import Game
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.names import VERTICES, Names, Product, Words, nouns_for, number_of
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import HTML_ROWS, about, counted, html_table

Listed = Hypergraph | Game
"""A problem whose edges are written out."""

NO_EDGE = "no edge joins these two vertices"


class Edge(NamedTuple):
    """An oriented edge: its members, and the probability of each option that has any."""

    members: tuple[Hashable, ...]
    heads: dict[Hashable, Fraction]


class AnyOrientation(Protocol):
    """An orientation, perhaps stored without its edges. Iterating gives them."""

    def largest_load(self) -> Fraction:
        """Recomputed from what is stored. Raises `InvalidEvidence` if that is no orientation."""

    def explicit(self) -> Orientation[Listed]:
        """The same orientation, edge by edge."""

    def edge(self, first: object, second: object) -> Edge:
        """The edge that joins two vertices, by their names. Raises `InputError` if none does."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Edge]: ...


@dataclass(frozen=True, eq=False, repr=False)
class Orientation[P: Listed]:
    """Each option's probability, as `shares / denominator`. Iterating gives its edges."""

    problem: P
    shares: Integers
    denominator: int = 1

    def loads(self) -> Integers:
        """Each vertex's load, in units and times the denominator."""
        return self.problem.loads(self.shares, self.denominator)

    def largest_load(self) -> Fraction:
        return Fraction(int(self.loads().max()), self.denominator) * self.problem.unit

    def explicit(self) -> Orientation[P]:
        return self

    def edge(self, first: object, second: object) -> Edge:
        """The edge that joins two vertices, by their names; of parallel ones, the first."""
        u = number_of(self._names, first)
        v = number_of(self._names, second)
        shared = np.intersect1d(self.problem.edges_at(u), self.problem.edges_at(v))
        if u == v or not len(shared):
            raise InputError(NO_EDGE)
        return self._edge(int(shared[0]))

    def __len__(self) -> int:
        return self.problem.edges

    def __iter__(self) -> Iterator[Edge]:
        return map(self._edge, range(self.problem.edges))

    @property
    def _names(self) -> Names:
        return range(self.problem.vertices) if self.problem.names is None else self.problem.names

    def _edge(self, e: int) -> Edge:
        problem = self.problem
        names = self._names
        members = tuple(names[v] for v in problem.members_of(e))
        options = problem.options_of(e) if isinstance(problem, Game) else members
        shares = self.shares[problem.option_starts[e] : problem.option_starts[e + 1]].tolist()
        heads = {
            option: Fraction(share, self.denominator)
            for option, share in zip(options, shares, strict=True)
            if share
        }
        return Edge(members, heads)

    def __repr__(self) -> str:
        nouns = nouns_for(self.problem.names)
        between = "" if nouns == VERTICES else f" between {nouns[1]}"
        return f"<Orientation of {counted(len(self), 'edge')}{between}>"

    def _repr_html_(self) -> str:
        return edges_as_html(self, len(self))


def edges_as_html(orientation: AnyOrientation, edges: int) -> str:
    """The first edges of an orientation, for a notebook."""
    records = [
        {
            "members": ", ".join(map(_spelt, edge.members)),
            "heads": ", ".join(f"{_spelt(head)}: {chance}" for head, chance in edge.heads.items()),
        }
        for edge in islice(orientation, HTML_ROWS + 1)
    ]
    return html_table(records, f"Orientation of {counted(edges, 'edge')}")


class Witness(Mapping[Hashable, int]):
    """Integer weights on vertices, which prove a lower bound. A subset is the 0/1 case."""

    vertices: int  # of the whole problem
    nouns = VERTICES

    @property
    @abstractmethod
    def size(self) -> int:
        """The vertices that have weight. Unlike `len`, it does not stop at 2^63."""

    def __len__(self) -> int:
        return self.size

    def __bool__(self) -> bool:
        return self.size > 0

    @property
    def extent(self) -> str:
        """On how many vertices it is, for people."""
        return f"on {about(self.size)} of {counted(self.vertices, *self.nouns)}"

    def __repr__(self) -> str:
        return f"<Witness {self.extent}>"

    def _repr_html_(self) -> str:
        return self._as_html(self.items())

    def _as_html(self, items: Iterable[tuple[Hashable, int]]) -> str:
        shown = islice(items, HTML_ROWS + 1)
        records = [{"vertex": _spelt(name), "weight": weight} for name, weight in shown]
        return html_table(records, f"Witness {self.extent}")


class ListedWitness(Witness):
    """One weight for each vertex."""

    def __init__(self, weights: Integers | Flags, names: Names | None = None) -> None:
        self.weights = weights
        self.vertices = len(weights)
        self.nouns = nouns_for(names)
        self._names = range(len(weights)) if names is None else names

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.weights))

    @cached_property
    def _named(self) -> dict[Hashable, int]:
        return {self._names[v]: int(self.weights[v]) for v in np.flatnonzero(self.weights).tolist()}

    def __getitem__(self, vertex: Hashable) -> int:
        names = self._names
        if vertex not in self._named and isinstance(names, Words) and vertex in names:
            vertex = names[names.number(vertex)]  # it was spelt otherwise
        return self._named[vertex]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._named)

    def _repr_html_(self) -> str:
        weighted = (v for v, weight in enumerate(self.weights) if weight)
        return self._as_html((self._names[v], int(self.weights[v])) for v in weighted)


class ProductWitness(Witness):
    """The labellings whose label in each slot is among its `subsets[slot, label]`."""

    def __init__(self, subsets: Flags, labels: Names) -> None:
        self.subsets = subsets
        self.vertices = len(labels) ** len(subsets)
        self._labels = labels

    @cached_property
    def _words(self) -> Product:
        return Product(self._labels, [np.flatnonzero(subset).tolist() for subset in self.subsets])

    @property
    def factors(self) -> list[list[Hashable]]:
        """The labels of each slot."""
        return [[self._labels[code] for code in factor] for factor in self._words.factors]

    @cached_property
    def size(self) -> int:
        return math.prod(self.subsets.sum(axis=1).tolist())

    def __getitem__(self, vertex: Hashable) -> int:
        if vertex not in self._words:
            raise KeyError(vertex)
        return 1

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._words)

    def __eq__(self, other: object) -> bool:
        """Without going through the labellings, wherever they could be too many."""
        if isinstance(other, ProductWitness):
            return self.factors == other.factors
        return isinstance(other, Mapping) and len(other) == self.size and super().__eq__(other)

    __hash__ = None  # type: ignore[assignment]


def _spelt(name: Hashable) -> str:
    """A name for people. A tuple would show its fractions as `Fraction(1, 2)`."""
    return f"({', '.join(map(str, name))})" if isinstance(name, tuple) else str(name)


@dataclass(frozen=True)
class Evidence[O: AnyOrientation]:
    """An engine's answer. None of it is believed until `certify` has recomputed the bounds."""

    orientation: O
    witness: Integers | Flags
    claimed: Fraction | None = None  # a lower bound that rests on the engine's word alone


Oriented = Orientation[Hypergraph]
"""An orientation of a hypergraph: its shares go by place."""
