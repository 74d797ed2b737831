"""A learner's memory of the graphs that it has solved."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from oig.classes.task import Sample, Task
from oig_solvers.support.arrays import Integers
from oig_solvers.support.rows import sorted_rows

_CAPACITY = 40_000_000  # numbers; past it, everything is forgotten
_KEY_SIZE = 60  # the numbers that one key is counted as


class Restriction(NamedTuple):
    """A class on a sample. Its graph depends on nothing else."""

    rows: Integers  # (distinct rows, distinct points), sorted
    copies: tuple[int, ...]  # of each point

    @staticmethod
    def of(task: Task, sample: Sample) -> Restriction:
        rows = sorted_rows(task.hypotheses.table[:, list(sample)])
        return Restriction(rows, tuple(sample.values()))


class Memory[Answer]:
    """Answers by sample, and by restriction, since many samples show the same one.

    `size` says how many numbers an answer holds.
    """

    def __init__(self, size: Callable[[Answer], int]) -> None:
        self._size_of = size
        self._known: dict[Hashable, Answer] = {}
        self._held = 0

    def recall(
        self,
        sample: Hashable,
        restrict: Callable[[], Restriction],
        solve: Callable[[Restriction], Answer],
    ) -> Answer:
        """The answer for this sample; else for its restriction; else a new one."""
        answer = self._known.get(sample)
        if answer is not None:
            return answer
        if self._held > _CAPACITY:
            self._known = {}
            self._held = 0

        restriction = restrict()
        key = (restriction.rows.tobytes(), restriction.copies)
        answer = self._known.get(key)
        if answer is None:
            answer = solve(restriction)
            self._known[key] = answer
            self._held += self._size_of(answer) + restriction.rows.size
        self._known[sample] = answer
        self._held += _KEY_SIZE
        return answer
