"""A learner's worst case over all distributions, by halving cells until their bounds are close."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from oig.games.arena import ONE, Arena, Output
from oig.games.cells import Cells, Judged, roots, together
from oig.learners.proofs import Tree
from oig_solvers.support.arrays import Integers
from oig_solvers.support.deadline import Deadline

MAX_LEAVES = 2_000_000
_HELD = 1 << 24  # numbers in waiting cells, past which the deepest go first
_BATCH = 1 << 20  # numbers that are judged together
_IN_CACHE = 1 << 17  # and that are halved together


class Cover:
    """Halvings whose leaves together bound a learner on every distribution. All is over `ONE`.

    `enough` gives, from the highest value at any corner so far, a bound that needs no more halving.

    Attributes
    ----------
    upper : int
        The largest bound of a leaf.
    is_cut_short : bool
        Whether the deadline or a limit left some bound above what is enough.
    """

    def __init__(
        self, arena: Arena, output: Output, enough: Callable[[int], float], deadline: Deadline
    ) -> None:
        self.upper = -ONE
        self.is_cut_short = False
        self._degree = arena.degree
        self._roots = len(arena.roots)
        self._leaves = self._roots
        self._values: list[Integers] = []
        self._corners: list[Integers] = []
        self._halved: list[tuple[Integers, int, int]] = []

        is_used = (output.masses > 0).any(axis=0)
        used = Output(output.costs[is_used], output.masses[:, is_used])
        waiting = deque(roots(arena, used))
        highest = -ONE
        while waiting:
            held = sum(len(cells.nodes) * cells.width for cells in waiting)
            cells = waiting.popleft() if held <= _HELD else waiting.pop()
            judged = Judged(arena, used.costs, cells)
            highest = max(highest, int(judged.values.max()))
            is_wanted = judged.bounds > enough(highest)
            has_midpoints = ~(cells.corners & 1).any(axis=(1, 2))
            may_go_on = self._leaves <= MAX_LEAVES and deadline.left > 0
            is_halved = is_wanted & has_midpoints & may_go_on
            self.is_cut_short |= bool((is_wanted & ~is_halved).any())

            self.upper = int(judged.bounds[~is_halved].max(initial=self.upper))
            self._values.append(judged.values[~is_halved])
            self._corners.append(judged.worst_corners[~is_halved])
            if is_halved.any():
                chosen = np.flatnonzero(is_halved)
                (children,) = together(self._halve(cells, chosen, judged.edges(chosen)))
                waiting += _in_batches(children, np.arange(len(children.nodes)), _BATCH)

    def _halve(self, cells: Cells, chosen: Integers, edges: Integers) -> Iterator[Cells]:
        """Halving number h makes the nodes 2h and 2h + 1 after the roots."""
        for kept, moved in np.unique(edges, axis=0).tolist():
            alike = chosen[(edges == (kept, moved)).all(axis=1)]
            for parents in _in_batches(cells, alike, _IN_CACHE):
                halvings = self._leaves - self._roots + np.arange(len(parents.nodes))
                self._halved.append((parents.nodes, kept, moved))
                self._leaves += len(halvings)
                yield from parents.halves(self._degree, kept, moved, self._roots + 2 * halvings)

    def worst_corners(self) -> tuple[Integers, Integers]:
        """Each leaf's worst corner for the learner, and about its value; the worst first."""
        values = np.concatenate(self._values)
        order = np.argsort(-values, kind="stable")
        return np.concatenate(self._corners)[order], values[order]

    def trees(self) -> list[Tree]:
        """One for each root."""
        inner: dict[int, tuple[tuple[int, int], int]] = {}  # each node's edge and first child
        for nodes, kept, moved in self._halved:
            for node in nodes.tolist():
                inner[node] = (kept, moved), self._roots + 2 * len(inner)
        trees = []
        for root in range(self._roots):
            tree: Tree = []
            todo = [root]
            while todo:
                edge, first = inner.get(todo.pop(), (None, 0))
                tree.append(edge)
                if edge is not None:
                    todo += [first + 1, first]
            trees.append(tree)
        return trees


def _in_batches(cells: Cells, chosen: Integers, numbers: int) -> Iterator[Cells]:
    at_once = max(1, numbers // cells.width)
    for start in range(0, len(chosen), at_once):
        yield cells.take(chosen[start : start + at_once])
