"""Which rows agree at which points, in the packed forms that the searches' kernels read."""

import math
from typing import NamedTuple

import numpy as np

from oig.measures.batch import Batch
from oig_solvers.support.arrays import Integers, Words
from oig_solvers.support.limits import require_memory
from oig_solvers.support.progress import track
from oig_solvers.support.rows import distinct, flag_words


class Agreement(NamedTuple):
    """A table with no undefined labels, on one of each set of equal columns."""

    points: Integers  # (points,): their numbers in the table
    groups: Integers  # (rows, points): the group of the rows that have this label there
    sharing: Words  # (groups, words of rows)
    planes: Words  # (rows, bits of a label, words of points)


def agreement(batch: Batch) -> Agreement:
    """That of the rows which the batch's classes choose from."""
    whole = batch.universe.hypotheses.table
    points = np.sort(distinct(whole.T).first)
    table = whole[:, points]
    rows = len(table)
    labels = int(table.max()) + 1
    size = 16 * table.size + len(points) * min(labels, rows) * 16 * math.ceil(rows / 64)
    require_memory(size, "the rows that agree at each point")

    groups = np.empty(table.shape, np.int64)
    sharing: list[Words] = []
    for x, column in track(enumerate(table.T), "points", len(points)):
        used, group = np.unique(column, return_inverse=True)
        groups[:, x] = len(sharing) + group
        sharing.extend(flag_words(column[None] == label)[0] for label in used)
    planes = [flag_words(((table >> bit) & 1) > 0) for bit in range(labels.bit_length())]
    return Agreement(points, groups, np.array(sharing), np.stack(planes, axis=1))
