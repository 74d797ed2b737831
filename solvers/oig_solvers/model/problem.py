"""The orientation problem: choose for every edge so that the largest excess load is least."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from oig_solvers.support.arrays import Array, add_at, magnitude, offsets, widen
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.text import extent

MAX_INDEX = 2**31 - 1  # vertices and members are numbered in 32 bits


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """A hypergraph with credits.

    Each edge spreads a probability over its *options*. Without a `loss` these are its members:
    the edge picks `list_size` heads, and every other member pays 1. With one they are the labels,
    and a member pays `loss[option, its label]`. A vertex's *load* is all that it pays, less its
    credit. Losses and credits are integers, in multiples of `unit`.

    In a quotient by symmetries, a vertex stands for `orbits` vertices, and a member pays `copies`
    times. The product of the two is then the same for all members of an edge.
    """

    vertices: int
    members: Array  # uint32, edge after edge
    starts: Array | None = None  # where each edge's members start; None if all edges are pairs
    credits: Array | None = None
    list_size: int = 1
    loss: Array | None = None
    labels: Array | None = None  # of each member; needed with a loss
    unit: Fraction = Fraction(1)
    copies: Array | None = None
    orbits: Array | None = None
    names: Sequence[Hashable] | None = None  # of the vertices
    label_names: Sequence[Hashable] | None = None
    memo: dict[str, Any] = field(default_factory=dict, init=False)  # what engines share

    def __repr__(self) -> str:
        return f"<Problem: {extent(self.vertices, self.edges)}>"

    @property
    def edges(self) -> int:
        return edge_count(self.members, self.starts)

    @property
    def is_plain(self) -> bool:
        """Whether every member pays 0 or 1 for its edge."""
        return self.loss is None and self.copies is None

    @property
    def is_graph(self) -> bool:
        """Whether every edge is a pair with one head."""
        return self.is_plain and self.starts is None and self.list_size == 1

    @property
    def is_bare(self) -> bool:
        """Whether it is a graph with no credits."""
        return self.is_graph and self.credits is None

    @cached_property
    def bounds(self) -> Array:
        """`starts`, written out even for pairs."""
        return np.arange(0, len(self.members) + 1, 2) if self.starts is None else self.starts

    @cached_property
    def sizes(self) -> Array:
        return np.diff(self.bounds)

    @cached_property
    def edge_of(self) -> Array:
        """The edge of each member."""
        return np.repeat(np.arange(self.edges), self.sizes)

    @cached_property
    def credit(self) -> Array:
        """`credits`, written out even where there are none."""
        if self.credits is None:
            return np.zeros(self.vertices, np.int64)
        return widen(self.credits, magnitude(self.credits))

    @cached_property
    def degrees(self) -> Array:
        """What each vertex would pay if it were no edge's head."""
        if self.copies is not None:
            return add_at(self.vertices, self.members, self.copies.astype(np.int64))
        degrees = np.zeros(self.vertices, np.int32)
        _count(self.members, degrees)
        return degrees

    @property
    def option_bounds(self) -> Array:
        """Where each edge's options start."""
        return self.bounds if self.loss is None else np.arange(self.edges + 1) * len(self.loss)

    @property
    def picks(self) -> Array:
        """How many options each edge picks."""
        return np.minimum(np.diff(self.option_bounds), self.list_size)

    def cheapest(self, price: Array) -> Array:
        """Which options are picked if every edge takes its cheapest."""
        bounds = self.option_bounds
        edge = np.repeat(np.arange(self.edges), np.diff(bounds))
        picked = np.empty(len(price), bool)
        picked[np.lexsort((price, edge))] = np.arange(len(price)) - bounds[edge] < self.list_size
        return picked

    @cached_property
    def linear(self) -> tuple[Array, Array, Array, Array]:
        """Loads as a linear map: `base[v]`, plus `cost` times P(`option`) wherever `vertex` = v."""
        copies = np.ones(len(self.members), np.int64) if self.copies is None else self.copies
        if self.loss is None:
            return self.degrees - self.credit, self.members, np.arange(len(copies)), -copies
        costs = widen(self.loss, magnitude(self.loss) * magnitude(copies)).T[self.labels]
        member, label = np.nonzero(costs)
        option = self.edge_of[member] * len(self.loss) + label
        return -self.credit, self.members[member], option, costs[member, label] * copies[member]

    def restrict(self, inside: Array) -> tuple["Problem", Array]:
        """The problem on a subset of the vertices, and where its members stand among ours.

        Edges are cut down to the subset. Those that then cost nothing are dropped.
        """
        members, origin = (np.empty(len(self.members) + 1, np.uint32) for _ in range(2))
        starts = None if self.starts is None else np.zeros(len(self.starts), np.int64)
        number = np.where(inside, np.cumsum(inside, dtype=np.int32) - 1, -1)
        edges, size = _restrict(
            self.members, self.starts, self.list_size, number, members, origin, starts
        )
        origin = origin[:size]
        return replace(
            self,
            vertices=int(np.count_nonzero(inside)),
            members=members[:size],
            starts=None if starts is None else starts[: edges + 1],
            credits=None if self.credits is None else self.credits[inside],
            copies=None if self.copies is None else self.copies[origin],
            orbits=None if self.orbits is None else self.orbits[inside],
            names=None,
        ), origin


def hypergraph(vertices: int, members: Array, sizes: Array, **rest: Any) -> Problem:
    """A problem from its edges' members and sizes."""
    starts = None if (sizes == 2).all() else offsets(sizes)
    return Problem(vertices, members.astype(np.uint32, copy=False).ravel(), starts, **rest)


def lines(k: int, n: int) -> Array:
    """The members of the edges of {0..k-1}^n, axis by axis, with vertices numbered in base k."""
    require(n * k**n, MAX_INDEX, "ends of edges")
    require_memory(8 * n * k**n, "listing the edges")
    members = np.empty((n, k**n), np.uint32)
    for axis in range(n):
        grid = np.arange(k**n, dtype=np.uint32).reshape(k**axis, k, -1)
        members[axis].reshape(k**axis, -1, k)[:] = grid.swapaxes(1, 2)
    return members.ravel()


@inline
def edge_count(members: Array, starts: Array | None) -> int:
    return len(members) // 2 if starts is None else len(starts) - 1


@inline
def span(starts: Array | None, e: int) -> tuple[int, int]:
    """Where edge e's members start and end. For pairs this compiles to a constant length."""
    return (2 * e, 2 * e + 2) if starts is None else (starts[e], starts[e + 1])


@kernel
def _count(members: Array, degrees: Array) -> None:
    for v in members:
        degrees[v] += 1


@kernel
def _restrict(
    members: Array,
    starts: Array | None,
    list_size: int,
    number: Array,
    kept: Array,
    origin: Array,
    kept_starts: Array | None,
) -> tuple[int, int]:
    edges = size = 0
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        end = size
        for k in range(first, last):
            v = number[members[k]]
            kept[end], origin[end] = max(v, 0), k
            end += int(v >= 0)
        costly = int(end - size > list_size)
        edges += costly
        size += costly * (end - size)
        if kept_starts is not None:
            kept_starts[edges] = size
    return edges, size
