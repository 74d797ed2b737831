"""A learner's worst case over all distributions, by halving simplices until their bounds are close.

All is in whole numbers over `ONE`, rounded up, so every bound is proved.

For the risk, a cell carries one polynomial: the expected excess over its root's hypothesis. For
failure it carries one for each function: the chance of drawing it. A function's excess risk is
convex, so it fails somewhere in a cell only if it fails at a corner.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from oig.games.arena import ONE, TOTAL, Arena, Output, Root
from oig.games.bernstein import Lattice, lattice
from oig.learners.proofs import FAILURE, Tree
from oig_solvers.support.arrays import Flags, Floats, Integers, widen
from oig_solvers.support.deadline import Deadline

MAX_CELL_NUMBERS = 60_000_000  # coefficients that are held at once
MAX_LEAVES = 2_000_000
_IN_CACHE = 1 << 17  # coefficients that are halved together

Rule = Callable[[Integers, Integers, int], Flags]
"""Which cells to halve: from their bounds, their best corners' values, and the best of all."""


class _Cells(NamedTuple):
    """Cells with equally many corners."""

    nodes: Integers  # their numbers in the trees
    corners: Integers  # [cell, corner, atom]
    coefficients: Integers  # [lattice, cell, polynomial]

    @property
    def width(self) -> int:
        """The coefficients of one cell."""
        return self.coefficients[:, 0].size

    def take(self, chosen: Integers) -> "_Cells":
        return _Cells(self.nodes[chosen], self.corners[chosen], self.coefficients.take(chosen, 1))


@dataclass
class Cover:
    """The leaves of some halvings, which together bound the learner on every distribution."""

    roots: int  # which are the first nodes
    upper: int = -ONE
    is_cut_short: bool = False  # by the deadline or by a limit
    _values: list[Integers] = field(default_factory=list)
    _corners: list[Integers] = field(default_factory=list)
    _halved: list[tuple[Integers, int, int]] = field(default_factory=list)
    _halvings: int = 0

    def add_leaves(self, bounds: Integers, values: Integers, corners: Integers) -> None:
        self.upper = int(bounds.max(initial=self.upper))
        self._values.append(values)
        self._corners.append(corners)

    def add_halvings(self, nodes: Integers, kept: int, moved: int) -> Integers:
        """The numbers of their first children. Each second child has the next."""
        firsts = self.roots + 2 * (self._halvings + np.arange(len(nodes)))
        self._halved.append((nodes, kept, moved))
        self._halvings += len(nodes)
        return firsts

    @property
    def leaves(self) -> int:
        return self.roots + self._halvings

    def best_corners(self) -> tuple[Integers, Integers]:
        """Each leaf's worst corner for the learner, with about its value; the worst first."""
        values = np.concatenate(self._values)
        order = np.argsort(-values, kind="stable")
        return np.concatenate(self._corners)[order], values[order]

    def trees(self) -> list[Tree]:
        """One for each root."""
        halvings = (
            (node, (kept, moved)) for nodes, kept, moved in self._halved for node in nodes.tolist()
        )
        inner = {node: (edge, self.roots + 2 * i) for i, (node, edge) in enumerate(halvings)}
        trees = []
        for root in range(self.roots):
            tree: Tree = []
            todo = [root]
            while todo:
                edge, first = inner.get(todo.pop(), (None, 0))
                tree.append(edge)
                if edge is not None:
                    todo += [first + 1, first]
            trees.append(tree)
        return trees


def cover(arena: Arena, output: Output, rule: Rule, deadline: Deadline) -> Cover:
    """Halve, level by level, until the rule is content."""
    is_failure = arena.question.objective == FAILURE
    degree = arena.examples if is_failure else arena.examples + 1
    is_used = (output.masses > 0).any(axis=0)
    costs = output.costs[is_used]
    level = _roots(arena, costs, output.masses[:, is_used])
    found = Cover(len(arena.roots))
    best = -ONE
    while level:
        judged = [_judge(arena, costs, cells, degree) for cells in level]
        best = max(best, *(int(each.values.max()) for each in judged))
        wanted = [rule(each.bounds, each.values, best) for each in judged]
        held = sum(
            int(flags.sum()) * cells.width for flags, cells in zip(wanted, level, strict=True)
        )
        may_go_on = (
            2 * held <= MAX_CELL_NUMBERS and found.leaves <= MAX_LEAVES and deadline.left > 0
        )

        children: list[_Cells] = []
        for cells, each, flags in zip(level, judged, wanted, strict=True):
            # An edge can be halved for as long as its corners are even.
            halving = flags & may_go_on & ~(cells.corners & 1).any(axis=(1, 2))
            found.is_cut_short |= bool((flags & ~halving).any())
            found.add_leaves(each.bounds[~halving], each.values[~halving], each.corners[~halving])
            children += _children(cells, np.flatnonzero(halving), degree, found)
        level = _together(children)
    return found


def hellinger(distributions: Integers, examples: int) -> Floats:
    """Coordinates in which distance is about how well that many examples tell two apart."""
    return np.asarray(np.sqrt(distributions * ((examples + 1) / TOTAL) + 1 / 2))


def _roots(arena: Arena, costs: Integers, masses: Integers) -> list[_Cells]:
    polynomials: list[Integers]
    if arena.question.objective == FAILURE:
        polynomials = [masses[root.trains].astype(np.int64) for root in arena.roots]
    else:
        bound = ONE * arena.largest_cost * len(costs)
        paid = _up(widen(masses, bound) @ widen(costs, bound), arena.largest_cost)
        polynomials = [_excess(arena, root, paid)[:, None] for root in arena.roots]
    certain = TOTAL * np.eye(arena.atoms, dtype=np.int64)
    return _together(
        [
            _Cells(np.array([node]), certain[None, root.atoms], polynomial[:, None])
            for node, (root, polynomial) in enumerate(zip(arena.roots, polynomials, strict=True))
        ]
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


class _Judged(NamedTuple):
    bounds: Integers
    values: Integers  # at the best corner
    corners: Integers  # [cell, atom]: that corner


def _judge(arena: Arena, costs: Integers, cells: _Cells, degree: int) -> _Judged:
    at_corners = cells.coefficients[lattice(cells.corners.shape[1], degree).at_corners]
    if arena.question.objective == FAILURE:
        fails = arena.fails(cells.corners, costs)  # [cell, corner, function]
        somewhere = fails.any(axis=1).astype(np.int64)
        bounds = np.einsum("lcf,cf->lc", cells.coefficients, somewhere).max(axis=0)
        values = (at_corners.swapaxes(0, 1) * fails).sum(axis=2)
    else:
        bounds = cells.coefficients.max(axis=0)[:, 0]
        values = at_corners[:, :, 0].T
    best = np.arange(len(values)), values.argmax(axis=1)
    return _Judged(bounds, values[best], cells.corners[best])


def _children(cells: _Cells, chosen: Integers, degree: int, found: Cover) -> Iterator[_Cells]:
    """The halves of the chosen cells, each along its longest edge."""
    corners = cells.corners.shape[1]
    if not len(chosen):
        return
    firsts, seconds = np.triu_indices(corners, 1)
    places = hellinger(cells.corners[chosen], degree)
    longest = np.square(places[:, firsts] - places[:, seconds]).sum(axis=2).argmax(axis=1)
    at_once = max(1, _IN_CACHE // cells.width)
    for edge in np.unique(longest).tolist():
        alike = chosen[longest == edge]
        for start in range(0, len(alike), at_once):
            parents = cells.take(alike[start : start + at_once])
            ends = int(firsts[edge]), int(seconds[edge])
            yield from _halves(parents, lattice(corners, degree), *ends, found)


def _halves(cells: _Cells, grid: Lattice, kept: int, moved: int, found: Cover) -> Iterator[_Cells]:
    firsts = found.add_halvings(cells.nodes, kept, moved)
    midpoints = (cells.corners[:, kept] + cells.corners[:, moved]) >> 1
    halves = grid.halve(cells.coefficients, kept, moved)
    for nodes, replaced, coefficients in zip(
        (firsts, firsts + 1), (moved, kept), halves, strict=True
    ):
        corners = cells.corners.copy()
        corners[:, replaced] = midpoints
        yield _Cells(nodes, corners, coefficients)


def _together(parts: list[_Cells]) -> list[_Cells]:
    """One batch for each number of corners."""
    by_corners = defaultdict(list)
    for part in parts:
        by_corners[part.corners.shape[1]].append(part)
    return [
        _Cells(
            np.concatenate([part.nodes for part in alike]),
            np.concatenate([part.corners for part in alike]),
            np.concatenate([part.coefficients for part in alike], axis=1),
        )
        for alike in by_corners.values()
    ]
