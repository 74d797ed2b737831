"""The classes that meet the two forms of Sauer's lemma: maximum ones, and ample ones."""

import math

import numpy as np

from oig.measures.batch import Batch
from oig.measures.columns import Column, integers
from oig.measures.declaration import TOTAL_BINARY, Role, built_in
from oig.measures.shattering import vc
from oig_solvers.support.errors import LimitError


def sauer_bound(n: int, dimension: int) -> int:
    """The most rows that a class of this VC dimension has on n points."""
    return sum(math.comb(n, i) for i in range(dimension + 1))


@built_in(Role.FACT, invariant=True, applies_to=TOTAL_BINARY, place=7, is_basic=True)
def maximum(batch: Batch) -> Column[int]:
    """Whether the class meets Sauer's bound."""
    try:
        dimensions = batch.once(vc)
    except LimitError as error:
        raise LimitError("it needs the VC dimension") from error
    bounds = [sauer_bound(batch.universe.n, dimension) for dimension in dimensions.values]
    return integers(np.array(bounds, object)[dimensions.codes] == batch.sizes)


@built_in(Role.FACT, invariant=True, applies_to=TOTAL_BINARY, place=8, is_basic=True)
def ample(batch: Batch) -> Column[int]:
    """Whether the class shatters as many sets as it has rows."""
    universe = batch.universe
    table = universe.hypotheses.table
    # The splits leave out copies of a column, and a varying column's copy breaks ampleness.
    varies = table.min(axis=0) < table.max(axis=0)
    varying_slots = np.array(universe.copies) @ varies
    has_no_copies = varying_slots == len(universe.splits.splits)
    shattered_sets = universe.splits.count(batch.member, batch.sizes)
    return integers((shattered_sets == batch.sizes) & has_no_copies)
