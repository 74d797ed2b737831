"""A learner's memory of the graphs that it has solved."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from oig_solvers.support.arrays import Array

T = TypeVar("T")

_CAPACITY = 40_000_000  # numbers; past it, everything is forgotten


class Memory(Generic[T]):
    def __init__(self) -> None:
        self._known: dict[Hashable, T] = {}
        self._size = 0

    def by_table(
        self,
        key: Hashable,
        describe: Callable[[], tuple[Array, tuple[int, ...]]],
        solve: Callable[[Array, tuple[int, ...]], tuple[T, int]],
    ) -> T:
        """Look up `key`, else the rows and copies that it describes, else solve for them.

        Many samples show the same table. `solve` also says how many numbers its answer holds.
        """
        answer = self._known.get(key)
        if answer is None:
            if self._size > _CAPACITY:
                self._known, self._size = {}, 0
            rows, copies = describe()
            answer = self._known.get(table := (rows.tobytes(), copies))
            if answer is None:
                answer, size = solve(rows, copies)
                self._known[table] = answer
                self._size += size + rows.size
            self._known[key] = answer
            self._size += 60
        return answer
