"""The general problem: a learner mixes among options, and an adversary picks a vertex."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oig_solvers.model.names import Names
from oig_solvers.support.arrays import Flags, Integers, add_at, magnitude, offsets, widen
from oig_solvers.support.errors import InvalidEvidence
from oig_solvers.support.text import extent


class Costs(NamedTuple):
    """A sparse matrix: `vertex[i]` pays `amount[i]` times the probability of `option[i]`."""

    vertex: Integers
    option: Integers
    amount: Integers


class Row(NamedTuple):
    """One vertex's load: `base`, plus each of `amounts` times its option's probability."""

    options: list[int]
    amounts: list[int]
    base: int


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """Each edge picks among options of its own, and each vertex's load is linear in the picks.

    An edge is whatever the learner sees, and a vertex is a scenario: a labelled sample, or a
    distribution. Options may be labels, hypotheses or whole functions. They are numbered across
    all edges, and edge e has those from `option_starts[e]` up to the next.

    The load of v is `base[v]`, plus its `costs`. All are integers, in multiples of `unit`.
    """

    option_starts: Integers
    base: Integers
    costs: Costs
    unit: Fraction = Fraction(1)
    list_size: int = 1  # the options that an edge picks, if it has that many
    names: Names | None = None  # of the vertices
    option_names: Callable[[int], Names] | None = None  # of each edge's options

    def __post_init__(self) -> None:
        vertex, option, amount = self.costs
        if self.option_starts[0] != 0 or (self.option_counts < 1).any():
            raise ValueError("every edge needs an option, and they are numbered from 0")
        if not len(vertex) == len(option) == len(amount):
            raise ValueError("a cost needs a vertex, an option and an amount")
        for index, count in ((vertex, self.vertices), (option, self.options)):
            if len(index) and not 0 <= index.min() <= index.max() < count:
                raise ValueError("a cost names a vertex or an option that does not exist")
        if self.vertices < 1 or self.unit <= 0 or self.list_size < 1:
            raise ValueError("a game needs a vertex, a positive unit and a pick")

    def __repr__(self) -> str:
        return f"<Game: {extent(self.vertices, self.edges)}>"

    @property
    def game(self) -> Game:
        """Itself, as every kind of problem has one."""
        return self

    @property
    def vertices(self) -> int:
        return len(self.base)

    @property
    def edges(self) -> int:
        return len(self.option_starts) - 1

    @property
    def options(self) -> int:
        return int(self.option_starts[-1])

    @cached_property
    def option_counts(self) -> Integers:
        return np.diff(self.option_starts)

    @cached_property
    def picks(self) -> Integers:
        """How many options each edge picks."""
        return np.minimum(self.option_counts, self.list_size)

    @cached_property
    def largest_total(self) -> int:
        """No sum of loads, or of their terms, is larger than this many units."""
        amounts = self.costs.amount
        return magnitude(self.base) * self.vertices + magnitude(amounts) * len(amounts)

    def rows(self) -> list[Row]:
        """The matrix vertex by vertex, in Python's integers."""
        vertex, option, amount = self.costs
        order = np.argsort(vertex, kind="stable")
        cuts = offsets(np.bincount(vertex, minlength=self.vertices)).tolist()
        options = option[order].tolist()
        amounts = amount[order].tolist()
        return [
            Row(options[first:last], amounts[first:last], base)
            for first, last, base in zip(cuts, cuts[1:], self.base.tolist(), strict=False)
        ]

    def cheapest(self, price: Integers) -> Flags:
        """Which options are picked if every edge takes its cheapest."""
        by_edge_and_price = np.lexsort((price, self._edge_of_option))
        rank = np.arange(self.options) - self.option_starts[self._edge_of_option]
        picked = np.empty(self.options, bool)
        picked[by_edge_and_price] = rank < self.list_size
        return picked

    def loads(self, shares: Integers, denominator: int) -> Integers:
        """Each vertex's load, in units and times the denominator. Rejects a false orientation."""
        require_shares(shares, denominator, self.options)
        if not ((shares >= 0) & (shares <= denominator)).all():
            raise InvalidEvidence(NOT_A_DISTRIBUTION)
        shares = widen(shares, denominator * (self.largest_total + self.options))
        totals = np.add.reduceat(shares, self.option_starts[:-1])
        if not (totals == self.picks.astype(shares.dtype) * denominator).all():
            raise InvalidEvidence(NOT_A_DISTRIBUTION)
        vertex, option, amount = self.costs
        paid = add_at(self.vertices, vertex, amount * shares[option])
        return self.base.astype(shares.dtype) * denominator + paid

    def lower_bound(self, weights: Integers | Flags) -> Fraction:
        """The least mean load under these weights, which no orientation's largest load is below."""
        require_weights(weights, self.vertices)
        wide = widen(weights, magnitude(weights) * (self.largest_total + self.vertices))
        vertex, option, amount = self.costs
        price = add_at(self.options, option, amount * wide[vertex])
        total = price[self.cheapest(price)].sum() + (self.base * wide).sum()
        return Fraction(int(total), int(wide.sum())) * self.unit

    def members_of(self, e: int) -> list[int]:
        """The vertices that have a cost on one of edge e's options."""
        members, starts = self._members
        return list(members[starts[e] : starts[e + 1]].tolist())

    def edges_at(self, v: int) -> Integers:
        """The edges that have v as a member."""
        return np.asarray(self._edge_of_option[self.costs.option[self.costs.vertex == v]])

    def options_of(self, e: int) -> Names:
        """The names of edge e's options."""
        if self.option_names is None:
            return range(self.option_counts[e])
        return self.option_names(e)

    @cached_property
    def _edge_of_option(self) -> Integers:
        return np.repeat(np.arange(self.edges), self.option_counts)

    @cached_property
    def _members(self) -> tuple[Integers, Integers]:
        edge = self._edge_of_option[self.costs.option]
        edges, members = np.divmod(
            np.unique(edge * self.vertices + self.costs.vertex), self.vertices
        )
        return members, offsets(np.bincount(edges, minlength=self.edges))


NOT_A_DISTRIBUTION = "an edge's shares are not a distribution over its options"


def require_shares(shares: Integers, denominator: int, options: int) -> None:
    if shares.shape != (options,) or shares.dtype.kind not in "iuO" or denominator < 1:
        raise InvalidEvidence("an orientation needs one integer share for each option")


def require_weights(weights: Integers | Flags, vertices: int) -> None:
    if weights.shape != (vertices,) or weights.dtype.kind not in "biuO":
        raise InvalidEvidence("a witness needs one integer weight for each vertex")
    if weights.min() < 0 or not weights.any():
        raise InvalidEvidence("a witness's weights must be non-negative and not all zero")
