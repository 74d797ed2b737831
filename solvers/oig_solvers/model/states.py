"""A grid's credits, as an automaton that reads a labelling slot by slot.

A *state* holds the least cost so far of each node of the table's diagram, less their minimum. The
minima, the *drops*, add up to the credit. Labellings with equal states have equal futures, so each
state is kept once.

A *step* reads one slot, and has a *branch* for each label. On the cube it reads a whole run of
equal or opposite columns, and has a branch for each count of ones.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from oig_solvers.model.credits import least_of_siblings, mistakes_by_ones
from oig_solvers.model.diagram import Arcs, diagram
from oig_solvers.model.grid import Grid
from oig_solvers.model.swelling import Shape, Swelling
from oig_solvers.support.arrays import Flags, Integers, holding, number_columns, offsets
from oig_solvers.support.errors import InvalidEvidence
from oig_solvers.support.limits import require_memory
from oig_solvers.support.progress import track


class Step(NamedTuple):
    """What each state becomes on each branch."""

    slots: range  # by their places in the order
    after: Integers  # (branches, states)
    drop: Integers  # (branches, states)


class States:
    """The automaton of a grid under the 0-1 loss, with its columns in some order.

    Attributes
    ----------
    slots : (n,)
        The slots in the order in which they are read.
    flipped : (n,)
        For each of those, whether the steps know its two labels by each other's names.
    steps : list of Step
        They lead from the one first state to the one last.
    """

    def __init__(self, grid: Grid, order: Sequence[int], most_work: int | None = None) -> None:
        if sorted(order) != list(range(len(grid.copies))):
            raise InvalidEvidence("an order has each column once")
        if not grid.is_zero_one:
            raise ValueError("states are for the 0-1 loss")
        self.grid = grid
        self.order = order
        copies = np.array(grid.copies)[order]
        first_slots = offsets(np.array(grid.copies))[order]
        self.slots = np.arange(grid.n) + np.repeat(first_slots - offsets(copies)[:-1], copies)

        columns = np.ascontiguousarray(grid.table.T[order])
        if grid.is_cube:
            self.flipped = np.repeat(_flip_to_start_with_zero(columns), copies)
            starts = np.flatnonzero(np.append(True, (columns[1:] != columns[:-1]).any(axis=1)))
            columns = columns[starts]
            sizes = np.add.reduceat(copies, starts).tolist()
        else:
            self.flipped = np.zeros(grid.n, bool)
            columns = _repeated(columns, copies)
            sizes = [1] * grid.n
        self.steps = list(_steps(grid, diagram(columns), sizes, most_work))

    @property
    def count(self) -> int:
        """The number of states."""
        return 1 + sum(step.after.shape[1] for step in self.steps)


def _flip_to_start_with_zero(columns: Integers) -> Flags:
    """Swap the labels of each column whose first defined one is 1, and say which those were."""
    is_defined = columns >= 0
    to_flip = columns[np.arange(len(columns)), is_defined.argmax(axis=1)] == 1
    columns[to_flip] ^= is_defined[to_flip]
    return np.asarray(to_flip)


def _repeated(columns: Integers, copies: Integers) -> Integers:
    """One column for each slot."""
    require_memory(int(copies.sum()) * columns[0].nbytes, "the table on all slots")
    return np.repeat(columns, copies, axis=0)


def _steps(
    grid: Grid, layers: list[Arcs], sizes: list[int], most_work: int | None
) -> Iterator[Step]:
    """Every state that some labelling reaches. Step i reads `sizes[i]` slots along `layers[i]`."""
    branches = [math.comb(size + grid.k - 1, size) for size in sizes]
    shapes = [
        Shape(size, count, len(arcs.source), len(arcs.firsts))
        for size, count, arcs in zip(sizes, branches, layers, strict=True)
    ]
    swelling = Swelling(shapes, grid.k, most_work)
    kind = holding(grid.n)
    states = np.zeros((1, 1), kind)  # [node, state]
    read = 0
    for arcs, size in track(zip(layers, sizes, strict=True), "states", len(sizes)):
        swelling.allow(states.shape[1])
        mistakes = grid.costs if size == 1 else mistakes_by_ones(size)
        costs = least_of_siblings(
            states[arcs.source], mistakes[arcs.label].astype(kind), arcs.firsts
        )
        drop = costs.min(axis=0)
        costs -= drop
        slots = range(read, read + size)
        read += size
        # A node that is behind by all the slots to come can at best tie, so further is no worse.
        np.minimum(costs, grid.n - read, out=costs)
        examples, after = number_columns(costs)
        shape = (-1, states.shape[1])
        yield Step(slots, after.astype(np.int32).reshape(shape), drop.reshape(shape))
        states = costs.take(examples, axis=1)  # unlike indexing, this keeps each node's together
