"""The search for shattered trees of splits. A set of rows is a bitset, and a split two of them."""

from collections.abc import Sequence

from oig_solvers.support import deadline
from oig_solvers.support.errors import LimitError

MAX_TRIED_SPLITS = 20_000_000  # for one class

_ROWS_A_TRY = 4096  # on a longer bitset, a try counts as several


class TreeSearch:
    """It remembers its answers, which classes over the same rows share."""

    def __init__(self, sides: list[tuple[int, int]], rows: int) -> None:
        self.sides = sides
        self._cost = 1 + rows // _ROWS_A_TRY
        self._tried = 0
        self._roots: dict[tuple[int, int], int | None] = {}

    def deepest(self, rows: int) -> int:
        """The depth of the deepest complete tree that these rows shatter."""
        self._tried = 0
        depth = 0
        while self.root(rows, depth + 1) is not None:
            depth += 1
        return depth

    def root(self, rows: int, depth: int) -> int | None:
        """The split at the top of a shattered tree of that depth, from 1, if there is one."""
        return self._root(rows, depth, range(len(self.sides)))

    def _root(self, rows: int, depth: int, candidates: Sequence[int]) -> int | None:
        if rows.bit_count() < (1 << depth):  # each leaf needs a row
            return None
        if (rows, depth) not in self._roots:
            self._roots[rows, depth] = self._search(rows, depth, candidates)
        return self._roots[rows, depth]

    def _search(self, rows: int, depth: int, candidates: Sequence[int]) -> int | None:
        """Try the most even splits first, and of each the smaller side, which fails sooner."""
        deadline.current().check()
        self._tried += self._cost * len(candidates)
        if self._tried > MAX_TRIED_SPLITS:
            raise LimitError(
                f"the Littlestone search is past its limit of {MAX_TRIED_SPLITS:,} splits"
            )
        smaller = self._smaller_sides(rows, candidates)
        useful = sorted(smaller, key=smaller.__getitem__, reverse=True)
        for split in useful:
            if smaller[split] < (1 << (depth - 1)):
                return None
            if depth == 1:
                return split
            halves = sorted((rows & side for side in self.sides[split]), key=int.bit_count)
            if all(self._root(half, depth - 1, useful) is not None for half in halves):
                return split
        return None

    def _smaller_sides(self, rows: int, candidates: Sequence[int]) -> dict[int, int]:
        """The number of rows on the smaller side, for each split that has some on both."""
        sizes = {}
        for split in candidates:
            left, right = self.sides[split]
            size = min((rows & left).bit_count(), (rows & right).bit_count())
            if size > 0:
                sizes[split] = size
        return sizes
