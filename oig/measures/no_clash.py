"""The no-clash teaching dimension: each row gets some points, and any two differ on theirs.

An order of recursive teaching gives such sets, so `rtd` is an upper bound. All but one member of
an edge need its point, so `outdegree` is a lower bound. Only the sizes between them are searched.
"""

import math
from functools import cache
from itertools import combinations

import numpy as np

from oig.measures.batch import Batch
from oig.measures.columns import Column, integers
from oig.measures.declaration import TOTAL, Role, Witness, built_in
from oig.measures.demands import Demand, satisfy
from oig.measures.densities import outdegree
from oig.measures.effort import Effort, known_to_lie_in
from oig.measures.naming import point_names, row_names
from oig.measures.teaching import teaching_plan
from oig_solvers.support.arrays import Integers
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track
from oig_solvers.support.rows import bitsets, members_of

MAX_NO_CLASH_STEPS = 20_000_000  # in the search for one class
MAX_NO_CLASH_ROWS = 400  # in a class that its bounds do not settle
MAX_NO_CLASH_SETS = 20_000  # that a row chooses from

_Sets = list[tuple[int, ...]]


def _better_than_rtd(batch: Batch) -> dict[int, _Sets]:
    """For each class that can do with fewer points than its `rtd`: the fewest, for each row."""
    upper = batch.once(teaching_plan).sizes
    if (upper <= 1).all():
        return {}
    densest = batch.once(outdegree)
    lower = np.maximum(np.array(densest.values)[densest.codes], 1)
    effort = Effort("sets that do not clash", MAX_NO_CLASH_STEPS, len(batch))
    unsettled = np.flatnonzero(lower < upper).tolist()
    found = {}
    for i in track(unsettled, "sets that do not clash", len(unsettled)):
        table = batch.universe.hypotheses.table[batch.member[:, i]]
        for size in range(lower[i], upper[i]):
            with known_to_lie_in(size, upper[i]):
                sets = _sets_of_size(table, size, effort)
            if sets is not None:
                found[i] = sets
                break
    return found


def _sets_of_size(table: Integers, size: int, effort: Effort) -> _Sets | None:
    """More points never make a clash, so every row gets exactly that many."""
    rows, points = table.shape
    require(rows, MAX_NO_CLASH_ROWS, "rows in a search for sets that do not clash")
    require(math.comb(points, size), MAX_NO_CLASH_SETS, "sets of points for a row to choose from")
    choices = list(combinations(range(points), size))
    having = [0] * points
    for number, chosen in enumerate(choices):
        for x in chosen:
            having[x] |= 1 << number

    @cache
    def meeting(differing: int) -> int:
        """The choices with one of these points."""
        effort.spend(points)
        found = 0
        for x in members_of(differing):
            found |= having[x]
        return found

    pairs = []
    for row in range(rows):
        effort.spend(row)
        for other, differing in enumerate(bitsets(table[:row] != table[row])):
            distance = differing.bit_count()
            demand = Demand((other, row), [meeting(differing)], is_counted=distance == 1)
            pairs.append((distance, demand))
    pairs.sort(key=lambda pair: pair[0])  # near rows leave the least freedom
    values = satisfy(rows, len(choices), [demand for _, demand in pairs], effort)
    return None if values is None else [choices[value] for value in values]


def _no_clash_witness(batch: Batch) -> Witness:
    searched = batch.once(_better_than_rtd).get(0)
    sets = batch.once(teaching_plan).sets() if searched is None else dict(enumerate(searched))
    named = [
        {"row": name, "points": point_names(batch, sets[row])}
        for row, name in enumerate(row_names(batch))
    ]
    return Witness({"sets": named}, "a set of points for each row", is_abridged=True)


@built_in(
    Role.DIMENSION,
    invariant=True,
    title="no-clash teaching",
    applies_to=TOTAL,
    witness=_no_clash_witness,
    place=24,
)
def no_clash(batch: Batch) -> Column[int]:
    """The fewest points for each row, such that any two rows differ on the union of theirs."""
    sizes = batch.once(teaching_plan).sizes.copy()
    for i, sets in batch.once(_better_than_rtd).items():
        sizes[i] = len(sets[0])
    return integers(sizes)
