"""Where a depth-first search of many classes stands, so that it can run in slices."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from oig_solvers.support.arrays import Integers
from oig_solvers.support.progress import stage


class Cursor(NamedTuple):
    """At depth d the search has chosen `path[:d]`, and `path[d]` is the next to try."""

    at: Integers  # (1,): the class
    depth: Integers  # (1,): -1 before the class is begun
    path: Integers

    @staticmethod
    def start(deepest: int) -> Cursor:
        return Cursor(np.zeros(1, np.int64), np.full(1, -1), np.zeros(deepest + 1, np.int64))

    def tracking(
        self, slices: Iterable[int], what: str, classes: int, choices: int
    ) -> Iterator[int]:
        """Yield `slices`, noting the progress. A path starts with one of `choices`."""
        with stage(what, classes * choices) as progress:
            for spent in slices:
                progress.done = int(self.at[0] * choices + self.path[0])
                yield spent
