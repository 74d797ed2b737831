"""All the shattered sets of splits of a structured class, in one pass over its decision diagram.

With some splits chosen among the points read so far, each combination of sides leads to a set of
nodes: its *cell*. The splits are shattered if no cell is empty, and how they can be extended
depends only on the cells. A cell that contains another can be forgotten, as it empties no sooner.
So sets of splits with the same least cells are taken together, and a narrow diagram has few kinds.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from oig_solvers.engines.states.order import tree_order
from oig_solvers.model.diagram import Arcs, diagram
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Integers
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track

MAX_CELL_WORK = 5_000_000  # nodes followed and cells compared, which takes about a second

_WORK_A_KIND = 20  # what making one costs besides

_Cells = frozenset[int]  # each a bitset of one layer's nodes


class Split(NamedTuple):
    point: int
    left: int
    right: int | None  # None for any other label


class Sets(NamedTuple):
    """Some shattered sets of splits."""

    number: int
    largest: tuple[int, ...]


def shattered_sets(table: Integers, splits: Sequence[Split]) -> Sets:
    """Those of the class of all the rows. Raises `LimitError` if it has too little structure."""
    at_point = defaultdict(list)
    for number, split in enumerate(splits):
        at_point[split.point].append(number)
    points = list(at_point)
    columns = table.T[points]
    order = tree_order(columns.T)
    layers = diagram(columns[order])

    sweep = _Sweep(splits)
    for place, arcs in track(zip(order, layers, strict=True), "shattered sets", len(order)):
        sweep.cross(arcs, at_point[points[place]])
    (sets,) = sweep.kinds.values()  # the last layer has one node
    return Sets(sets.number, tuple(sorted(sets.largest)))


class _Sweep:
    """`kinds` has the shattered sets among the points read so far, by their least cells."""

    def __init__(self, splits: Sequence[Split]) -> None:
        self._splits = splits
        self._work = 0
        self.kinds: dict[_Cells, Sets] = {frozenset([1]): Sets(1, ())}

    def cross(self, arcs: Arcs, numbers: list[int]) -> None:
        """Read a point, and take none of its splits, or one."""
        leaving = _leaving(arcs)

        @cache
        def onward(cell: int, split: Split | None, is_left: bool) -> int:
            self._spend(len(arcs.source))
            reached = 0
            for source, label, target in leaving:
                if cell & source and (split is None or _is_on_side(label, split, is_left)):
                    reached |= target
            return reached

        before = self.kinds
        self.kinds = {}
        for cells, sets in before.items():
            self._add({onward(cell, None, True) for cell in cells}, sets)
            for number in numbers:
                split = self._splits[number]
                halves = {onward(cell, split, side) for cell in cells for side in (True, False)}
                self._add(halves, Sets(sets.number, (*sets.largest, number)))

    def _add(self, cells: set[int], sets: Sets) -> None:
        self._spend(_WORK_A_KIND + len(cells) ** 2)
        if 0 in cells:
            return
        least = frozenset(
            cell
            for cell in cells
            if not any(other != cell and (other & cell) == other for other in cells)
        )
        if least in self.kinds:
            known = self.kinds[least]
            sets = Sets(known.number + sets.number, max(known.largest, sets.largest, key=len))
        self.kinds[least] = sets

    def _spend(self, work: int) -> None:
        deadline.current().check()
        self._work += work
        require(self._work, MAX_CELL_WORK, "steps on the decision diagram")


def _leaving(arcs: Arcs) -> list[tuple[int, int, int]]:
    """Each arc's source as a bit, its label, and its target as a bit."""
    targets = arcs.firsts.searchsorted(range(len(arcs.source)), side="right") - 1
    each = zip(arcs.source.tolist(), arcs.label.tolist(), targets.tolist(), strict=True)
    return [(1 << source, label, 1 << target) for source, label, target in each]


def _is_on_side(label: int, split: Split, is_left: bool) -> bool:
    if is_left:
        return label == split.left
    if split.right is None:
        return label >= 0 and label != split.left
    return label == split.right
