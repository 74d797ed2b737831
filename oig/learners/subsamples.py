"""The parts of a labelled multiset: listing them all, and drawing one."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oig.graphs.multisets import Examples, count_multisets
from oig.learners.base import size_of
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Integers
from oig_solvers.support.limits import require

MAX_SUBSAMPLES = 200_000  # that one exact law averages over

_FACTORS_COUNTED = 200  # of a product that is only held against a limit


class Subsample(NamedTuple):
    examples: Examples
    size: int
    ways: int  # to choose it, if the copies of an example are told apart


def count_subsamples(train: Examples, size: int | None = None) -> int:
    """A bound on the sub-multisets, of that size or of any."""
    every = math.prod(copies + 1 for _, _, copies in train[:_FACTORS_COUNTED])
    if size is None or not train:
        return every
    left_out = size_of(train) - size
    return min(every, count_multisets(len(train), min(size, left_out)))


def subsamples(train: Examples, size: int | None = None) -> Iterator[Subsample]:
    """Each sub-multiset, of that size or of any."""
    require(count_subsamples(train, size), MAX_SUBSAMPLES, "subsamples in an exact law")
    limit = deadline.current()
    remaining = size_of(train)
    started = [Subsample((), 0, 1)]
    for x, y, copies in train:
        limit.check()
        remaining -= copies
        extended = []
        for examples, taken, ways in started:
            least = 0 if size is None else max(0, size - taken - remaining)
            most = copies if size is None else min(copies, size - taken)
            for count in range(least, most + 1):
                more = (*examples, (x, y, count)) if count else examples
                extended.append(Subsample(more, taken + count, ways * math.comb(copies, count)))
        started = extended
    for subsample in started:
        limit.check()
        yield subsample


def shares(total: int, parts: int) -> list[int]:
    """Sizes that are as equal as can be, the larger ones first."""
    return [len(range(part, total, parts)) for part in range(parts)]


def spread(train: Examples, size: int) -> Examples:
    """That many copies of these examples, as evenly as can be. No such multiset has more parts."""
    pairs = zip(train, shares(size, len(train)), strict=True)
    return tuple((x, y, copies) for (x, y, _), copies in pairs if copies)


def draw_subsamples(counts: Integers, sizes: Integers, rng: np.random.Generator) -> Integers:
    """For each table of a batch, the counts of that many examples drawn without replacement.

    The draws are shared out between two halves of the examples, then between their halves, and so
    on, which takes a few calls for the whole batch.
    """
    flat = counts.reshape(len(counts), -1)
    cells = flat.shape[1]
    depth = (cells - 1).bit_length()
    padded = np.pad(flat, ((0, 0), (0, (1 << depth) - cells)))
    drawn = sizes[:, None]
    for level in range(depth):
        halves = padded.reshape(len(flat), 1 << level, 2, -1).sum(axis=3)
        left = rng.hypergeometric(halves[:, :, 0], halves[:, :, 1], drawn)
        drawn = np.stack([left, drawn - left], axis=2).reshape(len(flat), -1)
    return drawn[:, :cells].reshape(counts.shape)
