"""The evidence for a dense decomposition, and `certify_levels`, which alone believes it.

The first level is the largest densest subset. Each edge that meets it takes its head there, the
other members pay, and the next level is found in the same way among the vertices that are left.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oig_solvers.model.evidence import Edge, Orientation, Oriented, edges_as_html
from oig_solvers.model.hypergraph import Hypergraph, weight_of
from oig_solvers.model.incidence import edge_count, span
from oig_solvers.support.arrays import Indices, Integers, magnitude, widen
from oig_solvers.support.errors import InvalidEvidence
from oig_solvers.support.jit import kernel
from oig_solvers.support.limits import require_memory
from oig_solvers.support.text import counted

_BYTES_A_LONG_SHARE = 40  # apart from its digits


class Layers(NamedTuple):
    """An orientation that gives every vertex its level's density as its load.

    One denominator for all the levels could have thousands of digits. So an edge's shares are over
    that of the densest level that it meets, and add up to it times the edge's weight.
    """

    level: Integers  # (vertices,) int32, from 0 for the densest
    denominators: Integers  # (levels,)
    shares: Integers  # (places,)


def first_levels(problem: Hypergraph, level: Integers) -> Integers:
    """For each edge, the densest level that it meets."""
    return np.minimum.reduceat(level[problem.members], problem.option_starts[:-1])


@dataclass(frozen=True, eq=False, repr=False)
class LayeredOrientation:
    """Layers that are certified. Iterating gives the edges."""

    problem: Hypergraph
    layers: Layers
    numerators: Integers  # of each level's density in units, over its denominator

    def density(self, level: int) -> Fraction:
        in_units = Fraction(int(self.numerators[level]), int(self.layers.denominators[level]))
        return in_units * self.problem.unit

    def largest_load(self) -> Fraction:
        return self.density(0)

    @cached_property
    def denominators(self) -> Integers:
        """Of each edge's shares."""
        return self.layers.denominators[first_levels(self.problem, self.layers.level)]

    def explicit(self) -> Oriented:
        """The same over one denominator, if there is memory for that."""
        common = math.lcm(*self.layers.denominators.tolist())
        most = common * self.problem.heaviest
        size = len(self.layers.shares) * (_BYTES_A_LONG_SHARE + most.bit_length() // 8)
        require_memory(2 * size, "one denominator for all the levels")
        factors = common // widen(self.denominators, most)
        shares = widen(self.layers.shares, most) * factors[self.problem.edge_of]
        return Orientation(self.problem, shares, common)

    def edge(self, first: object, second: object) -> Edge:
        """The edge that joins two vertices, by their names; of parallel ones, the first."""
        return self._edge(self._over(1).joining(first, second))

    def __len__(self) -> int:
        return self.problem.edges

    def __iter__(self) -> Iterator[Edge]:
        return map(self._edge, range(len(self)))

    def _edge(self, e: int) -> Edge:
        return self._over(int(self.denominators[e])).edge_at(e)

    def _over(self, denominator: int) -> Oriented:
        """An orientation that is right on the edges that have this denominator."""
        return Orientation(self.problem, self.layers.shares, denominator)

    def __repr__(self) -> str:
        return f"<Orientation of {counted(len(self), 'edge')}>"

    def _repr_html_(self) -> str:
        return edges_as_html(self, len(self))


def certify_levels(problem: Hypergraph, layers: Layers) -> LayeredOrientation:
    """The decomposition that these layers prove. Raises `InvalidEvidence` if they prove none.

    No set is denser than its mean load, and it is that dense if its edges have their heads inside.
    So it is enough that loads are equal within a level and fall from each to the next, and that no
    edge has a head outside the densest level that it meets.
    """
    _require_form(problem, layers)
    level, denominators, shares = layers
    # No load, and no whole of an edge, is larger in size.
    most = magnitude(denominators) * max(1, problem.extreme_load)
    denominators = widen(denominators, most)
    load = np.zeros(problem.vertices, denominators.dtype)
    if problem.has_credits:
        load -= widen(problem.credits, most) * denominators[level]
    weights = problem.edge_weights
    if not _pay(problem.members, problem.starts, weights, level, denominators, shares, load):
        raise InvalidEvidence("an edge is not a distribution on the densest level that it meets")

    numerators = np.zeros_like(denominators)
    numerators[level] = load
    if (numerators[level] != load).any():
        raise InvalidEvidence("two vertices of one level have different loads")
    crossed = widen(numerators, magnitude(numerators) * magnitude(denominators))
    if (crossed[:-1] * denominators[1:] <= crossed[1:] * denominators[:-1]).any():
        raise InvalidEvidence("the densities of the levels do not fall")
    return LayeredOrientation(problem, layers, numerators)


def _require_form(problem: Hypergraph, layers: Layers) -> None:
    if problem.list_size != 1 or problem.vertex_weights is not None:
        raise ValueError("levels need one head an edge, and no weights on the vertices")
    level, denominators, shares = layers
    if level.shape != (problem.vertices,) or shares.shape != problem.members.shape:
        raise InvalidEvidence("each vertex has one level, and each member of an edge one share")
    for numbers in layers:
        is_long = numbers.dtype.hasobject and set(map(type, numbers.tolist())) <= {int}
        if numbers.dtype.kind != "i" and not is_long:
            raise InvalidEvidence("levels, denominators and shares are integers")
    if level.min() < 0 or denominators.shape != (int(level.max()) + 1,) or denominators.min() < 1:
        raise InvalidEvidence("levels count from 0, and each has a positive denominator")
    is_used = np.zeros(len(denominators), bool)
    is_used[level] = True
    if not is_used.all():
        raise InvalidEvidence("a level has no vertex")


@kernel
def _pay(
    members: Indices,
    starts: Integers | None,
    weights: Integers | None,
    level: Integers,
    denominators: Integers,
    shares: Integers,
    load: Integers,
) -> bool:
    """Add what each member pays, over its own level's denominator, to `load`.

    Says whether each edge's shares are a distribution on the densest level that it meets. It stops
    at the first that is out of range, so that no sum can wrap.
    """
    for e in range(edge_count(members, starts)):
        first, last = span(starts, e)
        weight = weight_of(weights, e)
        densest = level[members[first]]
        for place in range(first + 1, last):
            densest = min(densest, level[members[place]])
        left = weight * int(denominators[densest])
        for place in range(first, last):
            v = members[place]
            share = int(shares[place])
            if share < 0 or share > left or (share > 0 and level[v] != densest):
                return False
            left -= share
            load[v] += weight * int(denominators[level[v]]) - share
        if left != 0:
            return False
    return True
