"""The values of some measures at which a condition holds, as a union of boxes."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from oig_solvers.support.arrays import Flags
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track

MAX_COMBINATIONS = 1_000_000

Box = dict[str, range]


def boxes(
    pieces: Mapping[str, Sequence[range]], holds: Callable[[dict[str, int]], bool]
) -> list[Box]:
    """Each measure's values come in consecutive pieces, on each of which the condition is one."""
    shape = [len(each) for each in pieces.values()]
    count = math.prod(shape)
    require(count, MAX_COMBINATIONS, "combinations of values", "compare size with constants only")
    firsts = product(*([piece.start for piece in each] for each in pieces.values()))
    truths = (holds(dict(zip(pieces, values, strict=True))) for values in firsts)
    is_true = np.fromiter(track(truths, "reading the question", count), bool).reshape(shape)
    return [
        {
            name: range(each[span.start].start, each[span.stop - 1].stop)
            for (name, each), span in zip(pieces.items(), spans, strict=True)
        }
        for spans in _cover(is_true)
    ]


def _cover(is_true: Flags) -> Iterator[tuple[slice, ...]]:
    """Grow a box from each true cell that none covers yet. The boxes may overlap."""
    is_left = is_true.copy()
    while is_left.any():
        first = np.unravel_index(is_left.argmax(), is_left.shape)
        spans = [slice(int(place), int(place) + 1) for place in first]
        for axis, place in enumerate(first):
            beam = is_true[(*spans[:axis], slice(None), *spans[axis + 1 :])]
            others = tuple(other for other in range(beam.ndim) if other != axis)
            walls = np.flatnonzero(~beam.all(axis=others))
            start = walls[walls < place].max(initial=-1) + 1
            stop = walls[walls > place].min(initial=is_true.shape[axis])
            spans[axis] = slice(int(start), int(stop))
        is_left[tuple(spans)] = False
        yield tuple(spans)
