"""Simplices of distributions, each with a learner's polynomials on it, and how to halve them.

All is in whole numbers over `ONE`, rounded up, so every bound is proved.

For the risk, a cell carries one polynomial: the expected excess over its root's hypothesis. For
failure it carries one for each function: the chance of drawing it. A function's excess risk is
convex, so it fails somewhere in a cell only if it fails at a corner.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oig.games.arena import ONE, TOTAL, Arena, Output, Root
from oig.games.bernstein import lattice
from oig.learners.proofs import FAILURE
from oig_solvers.support.arrays import Flags, Floats, Integers, widen

_LENGTH_WEIGHT = 0.05  # of an edge's length beside its promise, so that no cell grows too thin


class Cells(NamedTuple):
    """Cells with equally many corners."""

    nodes: Integers  # their numbers in the trees
    corners: Integers  # [cell, corner, atom]
    coefficients: Integers  # [lattice, cell, polynomial]

    @property
    def width(self) -> int:
        """The numbers in one cell."""
        return int(self.coefficients[:, 0].size + self.corners[0].size)

    def take(self, chosen: Integers) -> Cells:
        return Cells(self.nodes[chosen], self.corners[chosen], self.coefficients.take(chosen, 1))

    def halves(self, degree: int, kept: int, moved: int, firsts: Integers) -> list[Cells]:
        """Along one edge. The first half has its midpoint in place of the moved corner."""
        midpoints = (self.corners[:, kept] + self.corners[:, moved]) >> 1
        polynomials = lattice(self.corners.shape[1], degree).halve(self.coefficients, kept, moved)
        halves = []
        for second, replaced in enumerate((moved, kept)):
            corners = self.corners.copy()
            corners[:, replaced] = midpoints
            halves.append(Cells(firsts + second, corners, polynomials[second]))
        return halves


def together(parts: Iterable[Cells]) -> list[Cells]:
    """One batch for each number of corners."""
    by_corners = defaultdict(list)
    for part in parts:
        by_corners[part.corners.shape[1]].append(part)
    return [
        Cells(
            np.concatenate([part.nodes for part in alike]),
            np.concatenate([part.corners for part in alike]),
            np.concatenate([part.coefficients for part in alike], axis=1),
        )
        for alike in by_corners.values()
    ]


def hellinger(distributions: Integers, examples: int) -> Floats:
    """Coordinates in which distance is about how well that many examples tell two apart."""
    return np.asarray(np.sqrt(distributions * ((examples + 1) / TOTAL) + 1 / 2))


def roots(arena: Arena, output: Output) -> list[Cells]:
    """The arena's roots, numbered from 0."""
    costs, masses = output
    polynomials: list[Integers]
    if arena.question.objective == FAILURE:
        polynomials = [masses[root.trains].astype(np.int64) for root in arena.roots]
    else:
        bound = ONE * arena.largest_cost * len(costs)
        paid = _up(widen(masses, bound) @ widen(costs, bound), arena.largest_cost)
        polynomials = [_excess(arena, root, paid)[:, None] for root in arena.roots]
    certain = TOTAL * np.eye(arena.atoms, dtype=np.int64)
    return together(
        Cells(np.array([node]), certain[None, root.atoms], polynomial[:, None])
        for node, (root, polynomial) in enumerate(zip(arena.roots, polynomials, strict=True))
    )


def _excess(arena: Arena, root: Root, paid: Integers) -> Integers:
    """The expected excess's coefficients: the leave-one-out excess on each labelled sample.

    paid : [training multiset, atom]
    """
    corners = len(root.atoms)
    trained = lattice(corners, arena.examples)
    samples = lattice(corners, arena.examples + 1)
    own = widen(arena.hypothesis_costs[root.hypothesis], ONE * arena.largest_cost)
    credit = (own * ONE // arena.largest_cost).astype(np.int64)
    total = np.zeros(len(samples.draws), np.int64)
    for corner, atom in enumerate(root.atoms.tolist()):
        completed = trained.draws + (np.arange(corners) == corner)
        excess = paid[root.trains, atom] - credit[atom]
        total[samples.rank(completed)] += completed[:, corner] * excess
    return _up(total, arena.examples + 1)


def _up(numerators: Integers, denominator: int) -> Integers:
    return (-(-numerators // denominator)).astype(np.int64)


class Judged:
    """What some cells' polynomials say of the learner.

    Attributes
    ----------
    bounds : (cells,)
        It does no worse anywhere in each.
    values, worst_corners : (cells,), (cells, atoms)
        It does about this badly at that corner of each.
    """

    def __init__(self, arena: Arena, costs: Integers, cells: Cells) -> None:
        self._arena = arena
        self._costs = costs
        self._cells = cells
        self._lattice = lattice(cells.corners.shape[1], arena.degree)
        at_corners = cells.coefficients[self._lattice.at_corners].swapaxes(0, 1)
        if arena.question.objective == FAILURE:
            somewhere = self._fails.any(axis=1).astype(np.int64)
            self._bounding = np.einsum("lcf,cf->lc", cells.coefficients, somewhere)
            values: Integers = (at_corners * self._fails).sum(axis=2)
        else:
            self._bounding = cells.coefficients[:, :, 0]
            values = at_corners[:, :, 0]
        self.bounds: Integers = self._bounding.max(axis=0)
        worst = np.arange(len(values)), values.argmax(axis=1)
        self.values: Integers = values[worst]
        self.worst_corners: Integers = cells.corners[worst]

    @cached_property
    def _fails(self) -> Flags:
        """[cell, corner, function]."""
        return self._arena.fails(self._cells.corners, self._costs)

    def edges(self, chosen: Integers) -> Integers:
        """[chosen cell, end]: the edge whose halving promises to lower the bound most.

        This takes far fewer cells than the longest edge, as a good learner's risk is nearly flat
        along some directions.
        """
        ends = np.column_stack(np.triu_indices(self._cells.corners.shape[1], 1))
        peaks = self._bounding[:, chosen].argmax(axis=0)
        promise = np.column_stack([self._bulge(chosen, peaks, *edge) for edge in ends.tolist()])
        if self._arena.question.objective == FAILURE:
            promise += self._doubt(chosen, peaks, ends)
        places = hellinger(self._cells.corners[chosen], self._arena.degree)
        lengths = np.square(places[:, ends[:, 0]] - places[:, ends[:, 1]]).sum(axis=2)
        scores = _over_the_largest(promise) + _LENGTH_WEIGHT * _over_the_largest(lengths)
        return np.asarray(ends[scores.argmax(axis=1)])

    def _bulge(self, chosen: Integers, peaks: Integers, first: int, second: int) -> Floats:
        """About how far one edge's curvature lifts the largest coefficient over the polynomial."""
        draws = self._lattice.draws[peaks]
        spread = draws[:, first] * draws[:, second]
        shift = np.zeros_like(draws)
        shift[spread > 0, first] = 1
        shift[spread > 0, second] = -1
        before = self._bounding[self._lattice.rank(draws - shift), chosen]
        after = self._bounding[self._lattice.rank(draws + shift), chosen]
        concavity = 2 * self._bounding[peaks, chosen] - before - after
        return np.asarray(concavity * (spread / (2 * self._arena.degree + 1)))

    def _doubt(self, chosen: Integers, peaks: Integers, ends: Integers) -> Floats:
        """[chosen cell, edge]: about what it adds to count functions that fail only in part."""
        fails = self._fails[chosen]
        in_doubt = fails.any(axis=1) & ~fails.all(axis=1)
        chances = self._cells.coefficients[peaks, chosen] * in_doubt
        excesses = self._arena.excesses(self._cells.corners[chosen], self._costs)
        shares = (excesses / (TOTAL * self._arena.largest_cost)).astype(float)
        widths = np.abs(shares[:, ends[:, 0]] - shares[:, ends[:, 1]])  # [cell, edge, function]
        slope = 2 * np.sqrt(self._arena.degree + 1)  # of a typical polynomial, relative to itself
        return np.asarray(slope * (widths * chances[:, None]).sum(axis=2))


def _over_the_largest(scores: Floats) -> Floats:
    return np.asarray(scores / (scores.max(axis=1, keepdims=True) + np.finfo(float).tiny))
