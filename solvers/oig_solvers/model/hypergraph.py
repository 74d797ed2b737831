"""The 0-1 problem: each edge picks its heads, and its other members pay."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oig_solvers.model.game import (
    NOT_A_DISTRIBUTION,
    Costs,
    Game,
    require_shares,
    require_weights,
)
from oig_solvers.model.incidence import edge_count, span
from oig_solvers.model.names import Names
from oig_solvers.support.arrays import (
    Flags,
    Indices,
    Integers,
    add_at,
    holding,
    magnitude,
    widen,
)
from oig_solvers.support.errors import InvalidEvidence
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.text import extent


class Weights(NamedTuple):
    """How many parallel edges each edge stands for, and how many vertices each vertex.

    A weighted graph has none for its vertices. Its shares are amounts: those of an edge of weight
    w add up to w times the denominator, for each pick.

    In a quotient by symmetries both are the sizes of orbits, and a vertex's weight divides those of
    its edges. Its shares are probabilities, as only they make each vertex's load a whole number.
    """

    edges: Integers
    vertices: Integers | None = None


class Restriction(NamedTuple):
    """A hypergraph on some of another's vertices."""

    graph: Hypergraph
    origin: Indices  # where each of its places stood in the other


@dataclass(frozen=True, eq=False, repr=False)
class Hypergraph:
    """Edges with members, under the 0-1 loss.

    An edge's options are its members. It picks `list_size` of them as heads, and every other one
    pays 1. A vertex's *load* is all that it pays, less its credit, which may be negative. With
    `weights`, a member pays its edge's weight over its own. All are in multiples of `unit`.

    `members` and `starts` are as `incidence` describes them.
    """

    vertices: int
    members: Indices
    starts: Integers | None = None
    credits: Integers = field(default_factory=lambda: np.zeros((), np.int64))
    list_size: int = 1
    weights: Weights | None = None
    names: Names | None = None  # of the vertices
    unit: Fraction = Fraction(1)  # what a weight of 1 stands for

    def __post_init__(self) -> None:
        # One credit may stand for all, and then takes no memory.
        credits = widen(self.credits, magnitude(self.credits))
        object.__setattr__(self, "credits", np.broadcast_to(credits, self.vertices))
        places = 2 * self.edges if self.starts is None else self.starts[-1]
        if self.members.dtype != np.uint32 or self.members.shape != (places,):
            raise ValueError("the members are one uint32 for each place of each edge")
        if self.members.max(initial=0) >= self.vertices or self.list_size < 1:
            raise ValueError("the members are vertices, and an edge picks at least one")
        if self.unit <= 0 or (self.unit != 1 and self.weights is None):
            raise ValueError("a unit is positive, and goes with weights")
        if self.weights is not None:
            self._require_weights(*self.weights)

    def _require_weights(self, edges: Integers, vertices: Integers | None) -> None:
        if len(edges) != self.edges or edges.min(initial=1) < 1:
            raise ValueError("each edge has one positive weight")
        if vertices is None:
            return
        if len(vertices) != self.vertices or vertices.min() < 1:
            raise ValueError("each vertex has one positive weight")
        if (edges[self.edge_of] % vertices[self.members]).any():
            raise ValueError("a vertex's weight divides those of its edges")

    def __repr__(self) -> str:
        return f"<Hypergraph: {extent(self.vertices, self.edges)}>"

    @property
    def edges(self) -> int:
        return edge_count(self.members, self.starts)

    @property
    def vertex_names(self) -> Names:
        """The `names`, or else the vertices' numbers."""
        return self.names or range(self.vertices)

    @cached_property
    def has_credits(self) -> bool:
        are_all_one = self.credits.strides == (0,)
        return bool(self.credits[0] if are_all_one else self.credits.any())

    @property
    def vertex_weights(self) -> Integers | None:
        """Those of a quotient."""
        return None if self.weights is None else self.weights.vertices

    @cached_property
    def edge_weights(self) -> Integers | None:
        """Those of a weighted graph, in a type that holds their sum over all places.

        They are what an edge's shares are multiplied by, so a quotient has none.
        """
        if self.weights is None or self.weights.vertices is not None:
            return None
        return widen(self.weights.edges, self.heaviest * len(self.members))

    @cached_property
    def heaviest(self) -> int:
        """The largest of the `edge_weights`, or 1. No share is more denominators than this."""
        if self.weights is None or self.weights.vertices is not None:
            return 1
        return int(self.weights.edges.max(initial=1))

    @property
    def has_pairs(self) -> bool:
        """Whether every edge is a pair with one head."""
        return self.starts is None and self.list_size == 1

    @property
    def is_graph(self) -> bool:
        """Whether every edge is an unweighted pair with one head."""
        return self.has_pairs and self.weights is None

    @property
    def is_ordinary(self) -> bool:
        """Whether it is a graph with no credits, as graph theory knows them."""
        return self.is_graph and not self.has_credits

    @cached_property
    def option_starts(self) -> Integers:
        """`starts`, written out even for pairs."""
        return np.arange(0, len(self.members) + 1, 2) if self.starts is None else self.starts

    @cached_property
    def sizes(self) -> Integers:
        return np.diff(self.option_starts)

    @cached_property
    def edge_of(self) -> Integers:
        """The edge at each place."""
        return np.repeat(np.arange(self.edges), self.sizes)

    @cached_property
    def payments(self) -> Integers:
        """What the member at each place pays, unless it is a head."""
        if self.weights is None:
            return np.ones(len(self.members), np.int64)
        ratios = np.repeat(self.weights.edges, self.sizes)
        if self.vertex_weights is not None:
            ratios = ratios // self.vertex_weights[self.members]
        return widen(ratios, magnitude(ratios) * len(ratios))

    @cached_property
    def degrees(self) -> Integers:
        """What each vertex would pay if it were no edge's head."""
        if self.vertex_weights is not None:
            return add_at(self.vertices, self.members, self.payments)
        weights = self.edge_weights
        degrees = np.zeros(self.vertices, np.int32 if weights is None else weights.dtype)
        if weights is None:
            _count(self.members, degrees)
        else:
            _weigh(self.members, self.starts, weights, degrees)
        return degrees

    @cached_property
    def worst_loads(self) -> Integers:
        """Each vertex's load if it were no edge's head, in units."""
        if not self.has_credits:
            return self.degrees
        return widen(self.degrees, self.extreme_load) - self.credits

    @cached_property
    def extreme_load(self) -> int:
        """No load, degree or credit is larger in size, in units."""
        credit = magnitude(self.credits) if self.has_credits else 0
        return int(self.degrees.max(initial=0)) + credit

    def members_of(self, e: int) -> list[int]:
        first, last = span(self.starts, e)
        return list(self.members[first:last].tolist())

    def edges_at(self, v: int) -> Integers:
        """The edges that have v as a member."""
        return np.asarray(self.edge_of[self.members == v])

    def loads(self, shares: Integers, denominator: int) -> Integers:
        """Each vertex's load, in units and times the denominator. Rejects a false orientation."""
        if self.vertex_weights is not None:
            return self.game.loads(shares, denominator)
        require_shares(shares, denominator, len(self.members))
        credit = magnitude(self.credits) if self.has_credits else 0
        most = denominator * (self._most_paid + credit)
        load = np.zeros(self.vertices, np.promote_types(holding(most), np.int32))
        if self.has_credits:
            load -= widen(self.credits, most) * denominator
        weights = self.edge_weights
        if not _pay(self.members, self.starts, weights, self.list_size, shares, denominator, load):
            raise InvalidEvidence(NOT_A_DISTRIBUTION)
        return load

    @cached_property
    def _most_paid(self) -> int:
        """No vertex pays more units, nor do all the members of one edge."""
        if self.weights is None:
            return len(self.members)
        largest_size = 2 if self.starts is None else magnitude(self.sizes)
        return max(magnitude(self.degrees), self.heaviest * largest_size)

    def lower_bound(self, witness: Integers | Flags) -> Fraction:
        """The density of a subset; or for integer weights, the least mean load under them.

        The density of U is (Σ max(|e ∩ U| - list size, 0) - the credits in U) / |U|, where each
        edge and each vertex counts as often as its weight.
        """
        require_weights(witness, self.vertices)
        if witness.dtype != bool:
            return self.game.lower_bound(witness)
        if self.vertex_weights is not None:
            return self.game.lower_bound(self.vertex_weights * witness)
        size = int(np.count_nonzero(witness))
        if size == self.vertices and self.is_graph:
            total = self.edges
        else:
            weights = self.edge_weights
            total = int(_enclosed(self.members, self.starts, weights, self.list_size, witness))
        if self.has_credits:
            total -= int(widen(self.credits[witness], magnitude(self.credits) * size).sum())
        return Fraction(total, size) * self.unit

    @cached_property
    def game(self) -> Game:
        """The same problem, with the same options: all pay, and a head gets its payment back.

        A game's shares are always probabilities; `Orientation.of_chances` brings them back.
        """
        refunds = Costs(self.members, np.arange(len(self.members)), -self.payments)
        base = self.degrees - self.credits
        return Game(self.option_starts, base, refunds, self.unit, self.list_size, self.names)

    def under_loss(
        self, labels: Integers, loss: Integers, unit: Fraction, label_names: Names
    ) -> Game:
        """The game in which each edge predicts any label, and its members pay the loss.

        `labels` gives the true label at each place. `loss[predicted, true]` and the credits are
        integers, in multiples of `unit`.
        """
        k = len(loss)
        # Every integral load is a multiple of this, so a larger unit rounds lower bounds further.
        step = math.gcd(*loss.ravel().tolist(), *np.unique(self.credits).tolist()) or 1
        most = magnitude(loss) * max(1, magnitude(self.payments))  # there may be no edge
        against = widen(loss // step, most).T[labels]
        listed = against != 0  # [place, predicted]
        listed[:, 0] |= ~listed.any(axis=1)  # a member that never pays is still a member
        place, predicted = np.nonzero(listed)
        costs = Costs(
            vertex=self.members[place],
            option=self.edge_of[place] * k + predicted,
            amount=against[place, predicted] * self.payments[place],
        )
        return Game(
            option_starts=np.arange(self.edges + 1) * k,
            base=-(widen(self.credits, max(step, magnitude(self.credits))) // step),
            costs=costs,
            unit=self.unit * unit * step,
            names=self.names,
            option_names=_Constant(label_names),
        )

    def restrict(self, inside: Flags) -> Restriction:
        """The problem on a subset of the vertices, with every outside member giving way.

        Edges are cut down to the subset. Those that then cost nothing are dropped.
        """
        staying = np.flatnonzero(inside)
        number = np.full(self.vertices, -1, np.int32)
        number[staying] = np.arange(len(staying))
        members = np.empty(len(self.members) + 1, np.uint32)
        origin = np.empty(len(self.members) + 1, np.uint32)
        starts = None if self.starts is None else np.zeros(len(self.starts), np.int64)
        weights = None if self.weights is None else self.weights.edges
        kept = None if weights is None else np.empty_like(weights)
        edges, places = _restrict(
            self.members,
            self.starts,
            weights,
            self.list_size,
            number,
            members,
            origin,
            starts,
            kept,
        )
        origin = origin[:places]
        starts = None if starts is None else starts[: edges + 1]
        of_vertices = None if self.vertex_weights is None else self.vertex_weights[inside]
        graph = Hypergraph(
            vertices=len(staying),
            members=members[:places],
            starts=starts,
            credits=self.credits[inside] if self.has_credits else np.zeros((), np.int64),
            list_size=self.list_size,
            weights=None if kept is None else Weights(kept[:edges], of_vertices),
            unit=self.unit,
        )
        return Restriction(graph, origin)


@dataclass(frozen=True)
class _Constant:
    """The same option names for every edge. Unlike a lambda, it can be sent to a cluster."""

    names: Names

    def __call__(self, e: int) -> Names:
        return self.names


@inline
def weight_of(weights: Integers | None, e: int) -> int:
    """An edge's weight, for kernels. Without weights it is 1, and costs nothing."""
    if weights is None:
        return 1
    return int(weights[e])


@kernel
def _count(members: Indices, degrees: Integers) -> None:
    """Add each vertex's number of places to `degrees`."""
    for v in members:
        degrees[v] += 1


@kernel
def _weigh(members: Indices, starts: Integers | None, weights: Integers, degrees: Integers) -> None:
    """Add the weights of each vertex's edges to `degrees`."""
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        for place in range(first, last):
            degrees[members[place]] += weights[e]


@kernel
def _pay(
    members: Indices,
    starts: Integers | None,
    weights: Integers | None,
    list_size: int,
    shares: Integers,
    denominator: int,
    load: Integers,
) -> bool:
    """Add what the members pay to `load`, and say whether the shares are distributions."""
    valid = True
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        whole = denominator * weight_of(weights, e)
        total = 0
        for place in range(first, last):
            share = int(shares[place])
            valid &= (share >= 0) & (share <= whole)
            total += share
            load[members[place]] += whole - share
        valid &= total == whole * min(list_size, int(last - first))
    return valid


@kernel
def _enclosed(
    members: Indices,
    starts: Integers | None,
    weights: Integers | None,
    list_size: int,
    inside: Integers | Flags,
) -> int:
    """Σ weight × max(|e ∩ U| - list size, 0), for the subset U that `inside` flags."""
    total = 0
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        count = 0
        for place in range(first, last):
            count += int(inside[members[place]])
        total += weight_of(weights, e) * max(count - list_size, 0)
    return total


@kernel
def _restrict(
    members: Indices,
    starts: Integers | None,
    weights: Integers | None,
    list_size: int,
    number: Integers,
    kept: Indices,
    origin: Indices,
    kept_starts: Integers | None,
    kept_weights: Integers | None,
) -> tuple[int, int]:
    """Copy the edges, cut down to the vertices whose new `number` is not -1.

    Fills `kept` with their members, `origin` with those members' old places, `kept_starts` and
    `kept_weights`. Returns the numbers of edges and of places. To avoid branches it writes every
    member and then steps on only past those that stay, so `kept` and `origin` need one spare entry.
    """
    edges = 0
    places = 0
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        size = 0
        for place in range(first, last):
            v = number[members[place]]
            # A pair stays whole or not at all, so its second place need not wait for its first.
            end = places + (place - first if starts is None else size)
            kept[end] = max(v, 0)
            origin[end] = place
            size += int(v >= 0)
        if kept_weights is not None:
            kept_weights[edges] = weight_of(weights, e)
        stays = int(size > list_size)
        edges += stays
        places += stays * size
        if kept_starts is not None:
            kept_starts[edges] = places
    return edges, places
