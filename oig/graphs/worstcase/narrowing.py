"""More labels, or lists: ever closer and dearer bounds, each on the samples that the last left."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from oig.classes.task import Task
from oig.graphs.multisets import count_multisets
from oig.graphs.worstcase import excess
from oig.graphs.worstcase.candidates import (
    Candidates,
    Contest,
    Screen,
    by_copies,
    by_size,
    screened,
)
from oig.graphs.worstcase.supports import Supports
from oig.graphs.worstcase.tables import Tables
from oig_solvers.support.arrays import Floats
from oig_solvers.support.limits import require_memory

_FEW = 2  # samples, which are solved sooner than bounded
_EFFORTS = (1, 3, 8)  # of balancing; past the last a flow is as quick
_LOADS_AT_ONCE = 1 << 16  # so that they stay in the cache
_BYTES_A_PLACE = 24

Bound = Callable[[Tables, list[int]], Floats]
"""From tables and one list of copies, to an upper bound on each one's optimum."""


def narrowed(
    task: Task, supports: Supports, parts: list[Candidates], contest: Contest, is_large: bool
) -> list[Candidates]:
    """The candidates that may still be worst. Each round solves the most promising one."""
    if _count(parts) <= _FEW:
        return parts
    screens = _screens(task, supports, parts, partial(excess.in_order, task))
    parts = contest.after_the_highest(screened(screens, is_large))
    for effort in _EFFORTS:
        enough = float(contest.to_beat())
        at_most_tied = [part.take(part.bounds < enough) for part in parts]
        in_doubt = by_size(part.take(part.bounds >= enough) for part in parts)
        if _count(in_doubt) <= _FEW:
            break
        bound = partial(excess.balanced, task, effort=effort, enough=enough)
        closer = screened(_screens(task, supports, in_doubt, bound), is_large)
        parts = contest.after_the_highest(by_size(at_most_tied + closer))
    return parts


def _count(parts: list[Candidates]) -> int:
    return sum(len(part.bounds) for part in parts)


def _screens(
    task: Task, supports: Supports, parts: list[Candidates], bound: Bound
) -> Iterator[Screen]:
    """Pieces of work, each on samples with the same copies."""

    def tightened(batch: Candidates) -> Candidates:
        found = bound(supports.tables_on(batch.points), batch.copies[0].tolist())
        return batch._replace(bounds=np.minimum(batch.bounds, found))

    for group in chain.from_iterable(map(by_copies, parts)):
        copies = group.copies[0].tolist()
        vertices = math.prod(count_multisets(task.k, count) for count in copies)
        require_memory(_BYTES_A_PLACE * task.k * len(copies) * vertices, "the quotient graph")
        lanes = max(1, _LOADS_AT_ONCE // max(vertices, len(task.hypotheses)))
        for start in range(0, len(group.bounds), lanes):
            yield partial(tightened, group.take(slice(start, start + lanes)))
