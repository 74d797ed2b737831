"""A class as two matrices, so that a whole batch of training sets takes one product."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from oig.classes.task import Task
from oig_solvers.support.arrays import Flags, Floats, Integers, Objects
from oig_solvers.support.limits import require_memory

Losses = Floats | Objects
"""Whole numbers: in floats while those hold them exactly, and else as Python's integers."""

MAX_VOTERS = 2**24  # that single precision counts

_EXACT_IN_FLOATS = 2**53  # whole numbers below this
_BYTES_A_CELL = 16  # of both matrices, and of what building them takes


class ClassView:
    """What each hypothesis says at each point, and what each example costs it."""

    def __init__(self, task: Task) -> None:
        self._task = task

    def losses(self, counts: Integers) -> Losses:
        """(batch, hypotheses): the total loss in units, on (batch, points, labels) counts."""
        flat = counts.reshape(len(counts), -1)
        costs = self._costs
        most_examples = int(flat.sum(axis=1).max())
        losses: Losses
        if costs.dtype != object and most_examples * self._largest_cost < _EXACT_IN_FLOATS:
            losses = flat @ costs
        else:
            losses = flat.astype(object) @ np.vectorize(int, [object])(costs)
        return losses

    def votes(self, chosen: Flags, points: Sequence[int]) -> Flags:
        """(batch, points, labels): whether some chosen hypothesis gives the label at the point."""
        return self.voters(chosen, points) > 0

    def voters(self, chosen: Flags, points: Sequence[int]) -> Floats:
        """(batch, points, labels): how many do. The count is exact up to `MAX_VOTERS`."""
        says = self._says
        if points != range(says.shape[1]):  # the whole domain needs no copy
            says = says[:, points]
        voters = chosen.astype(np.float32) @ says.reshape(len(says), -1)
        return voters.reshape(len(chosen), len(points), -1)

    @cached_property
    def _says(self) -> Floats:
        """(hypotheses, points, labels): 1 at the label that the hypothesis gives."""
        table = self._task.hypotheses.table
        k = self._task.k
        require_memory(_BYTES_A_CELL * table.size * k, "a learner's view of the class")
        return np.asarray(table[:, :, None] == np.arange(k), np.float32)

    @cached_property
    def _costs(self) -> Losses:
        """(points × labels, hypotheses): the loss in units on one example."""
        hypotheses = len(self._says)
        if self._task.loss is None:
            return (1 - self._says.reshape(hypotheses, -1).T).astype(float)
        costs = self._task.costs[self._task.hypotheses.table].reshape(hypotheses, -1).T
        return costs.astype(float if self._largest_cost < _EXACT_IN_FLOATS else object)

    @cached_property
    def _largest_cost(self) -> int:
        return int(self._task.costs.max())


def least_of(losses: Losses) -> Flags:
    """(batch, hypotheses): whether no hypothesis loses less on that training set."""
    is_least: Flags = losses == losses.min(axis=1, keepdims=True)
    return is_least
