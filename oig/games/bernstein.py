"""Polynomials on a simplex in Bernstein's form, and de Casteljau's rule for halving it.

A polynomial of degree d has one coefficient for each way that d draws can fall on the corners. Its
value at a distribution is the mean coefficient, so the largest one bounds it, and its value at a
corner is the coefficient with all draws there.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from oig.graphs.multisets import splits
from oig_solvers.support.arrays import Integers


class _Halving(NamedTuple):
    """The indices for one edge, from the corner that is *kept* to the one that is *moved*."""

    order: Integers  # the coefficients, by falling draws at the moved corner
    neighbour: Integers  # in that order: each with one of those draws at the kept corner instead
    active: list[int]  # for each step: how many have that many draws at the moved corner
    ends: Integers  # in that order: those with no draw at the kept corner
    targets: list[Integers]  # for each step from 0: where the active ends go in the other half


class Lattice:
    """The ways that `degree` draws fall on the corners: one row of `draws` for each."""

    def __init__(self, corners: int, degree: int) -> None:
        self.degree = degree
        self._steps = np.eye(corners, dtype=np.int64)
        self._fewer = np.array(  # [j, total]: the ways to have fewer on the first j + 1 corners
            [
                [math.comb(total + j, j + 1) for total in range(degree + 1)]
                for j in range(corners - 1)
            ],
            np.int64,
        ).reshape(corners - 1, degree + 1)
        ways = np.array(list(splits(degree, corners)))
        self.draws = ways[np.argsort(self.rank(ways))]
        self.at_corners = self.rank(degree * self._steps)
        self._halvings: dict[tuple[int, int], _Halving] = {}

    def rank(self, draws: Integers) -> Integers:
        """The row of each."""
        totals = draws[:, :-1].cumsum(axis=1)
        return np.asarray(self._fewer[np.arange(totals.shape[1]), totals].sum(axis=1))

    def halve(self, coefficients: Integers, kept: int, moved: int) -> tuple[Integers, Integers]:
        """Those on the half with the midpoint for the moved corner, and on the other half.

        The lattice goes along the first axis. Every mean is rounded up, so bounds stay bounds.
        """
        halving = self._halving(kept, moved)
        work = coefficients[halving.order]
        other = np.empty_like(coefficients)
        other[halving.targets[0]] = work[halving.ends]
        for active, targets in zip(halving.active, halving.targets[1:], strict=True):
            sums = work[halving.neighbour[:active]]
            sums += work[:active]
            sums += 1
            np.right_shift(sums, 1, out=work[:active])
            other[targets] = work[halving.ends[: len(targets)]]
        first = np.empty_like(coefficients)
        first[halving.order] = work
        return first, other

    def _halving(self, kept: int, moved: int) -> _Halving:
        if (kept, moved) in self._halvings:
            return self._halvings[kept, moved]
        order = np.argsort(-self.draws[:, moved], kind="stable")
        draws = self.draws[order]
        shift = self._steps[kept] - self._steps[moved]
        at_moved = draws[:, moved]
        ends = np.flatnonzero(draws[:, kept] == 0)
        steps = range(self.degree + 1)
        halving = _Halving(
            order=order,
            neighbour=np.argsort(order)[self.rank(draws[at_moved > 0] + shift)],
            active=[int(np.count_nonzero(at_moved >= step)) for step in steps[1:]],
            ends=ends,
            targets=[
                self.rank(draws[ends[at_moved[ends] >= step]] + step * shift) for step in steps
            ],
        )
        self._halvings[kept, moved] = halving
        return halving


lattice = lru_cache(maxsize=16)(Lattice)
