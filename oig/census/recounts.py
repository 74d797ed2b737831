"""Second counts, which grow no class and take no least image, to prove that a census is whole."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from oig.census.growth import Level, symmetries
from oig.census.words import Word, ones
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Flags, Indices
from oig_solvers.support.jit import kernel

LISTED_POINTS = 5  # up to which a family's labelled classes can be listed
_HALVES_AT_ONCE = 1 << 15  # which stay in the processor's cache
_INTERPRETED_HALVES = 200
_ONLY_THE_EMPTY_SET = 1


class Halves(NamedTuple):
    """Labelled binary classes, in rising order. The empty one counts."""

    words: Indices
    shattered: Indices  # bit S says whether the class shatters the set S of points


Partners = Callable[[int, Halves, slice], Flags]
"""From an upper half's number and all halves: which of some may lie below it."""


@cache
def burnside(points: int, labels: int) -> int:
    """The orbits of non-empty classes: the mean number of classes that a symmetry fixes."""
    rows = np.arange(labels**points)
    grid = rows.reshape((labels,) * points)
    renamings = product(permutations(range(labels)), repeat=points)
    renamed = np.array([grid[np.ix_(*each)] for each in renamings])
    by_cycles: Counter[int] = Counter()
    for axes in permutations(range(1, points + 1)):
        images = renamed.transpose(0, *axes).reshape(len(renamed), -1)
        least_in_cycle = np.broadcast_to(rows, images.shape)
        for _ in rows:
            onward = np.take_along_axis(least_in_cycle, images, axis=1)
            least_in_cycle = np.minimum(least_in_cycle, onward)
        by_cycles.update((least_in_cycle == rows).sum(axis=1).tolist())
    fixed = sum(count << cycles for cycles, count in by_cycles.items())
    return fixed // symmetries(points, labels) - 1


@cache
def listed(points: int, partners: Partners) -> Halves:
    """A family's classes, as the pairs of its classes on one point fewer that are partners."""
    if points == 0:
        return Halves(np.arange(2, dtype=np.uint32), np.arange(2, dtype=np.uint32))
    halves = listed(points - 1, partners)
    half_bits = 1 << (points - 1)
    words = []
    shattered = []
    for upper, (word, sets) in enumerate(zip(*halves, strict=True)):
        lower = np.flatnonzero(partners(upper, halves, slice(None)))
        words.append((word << half_bits) | halves.words[lower])
        unions = np.searchsorted(halves.words, word | halves.words[lower])
        with_new_point = sets & halves.shattered[lower]
        shattered.append((with_new_point << half_bits) | halves.shattered[unions])
    return Halves(np.concatenate(words), np.concatenate(shattered))


def count_pairs(points: int, partners: Partners, uppers: Level) -> int:
    """The non-empty pairs of halves on `points` points. `uppers` are the halves' orbits."""
    halves = listed(points, partners)
    numbers = np.searchsorted(halves.words, uppers.words.astype(np.uint32)).tolist()
    total = len(halves.words) - 1  # those with an empty upper half
    for first in range(0, len(halves.words), _HALVES_AT_ONCE):
        deadline.current().check()
        some = slice(first, first + _HALVES_AT_ONCE)
        counts = [np.count_nonzero(partners(upper, halves, some)) for upper in numbers]
        total += int(uppers.orbit_sizes @ counts)
    return total


def ample_partners(upper: int, halves: Halves, some: slice) -> Flags:
    """Their union must be ample, and shatter only what a half does. That is one equation."""
    words = halves.words[some]
    are_partners = np.empty(len(words), bool)
    match = _match_sizes if len(halves.words) <= _INTERPRETED_HALVES else _match_sizes.compiled
    with np.errstate(over="ignore"):
        sets = halves.shattered
        match(halves.words[upper], sets[upper], words, sets[some], are_partners)
    return are_partners


@kernel
def _match_sizes(word: int, sets: int, words: Indices, shattered: Indices, equal: Flags) -> None:
    """Whether each union has as many rows as its two halves shatter sets."""
    for i in range(len(words)):
        equal[i] = ones(Word(word | words[i])) == ones(Word(sets | shattered[i]))


def vc1_partners(upper: int, halves: Halves, some: slice) -> Flags:
    """Their union must have VC dimension at most 1, and no point may vary in both."""
    unions = halves.words[upper] | halves.words[some]
    places = np.searchsorted(halves.words, unions).clip(max=len(halves.words) - 1)
    shared = halves.shattered[upper] & halves.shattered[some]
    return np.asarray((halves.words[places] == unions) & (shared <= _ONLY_THE_EMPTY_SET))
