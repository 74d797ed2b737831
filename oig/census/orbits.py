"""The orbits of binary classes under permuting and flipping points, on up to five points.

A class is a *word* with one bit a row, and its orbit is named by its least word. A *facet* is the
class of the rows with one label at one point, on the other points; the word's upper and lower
halves are two of them. In a least word the upper half is a least word on one point fewer, and no
facet has a smaller one. So the orbits can be found for one upper half at a time.
"""

from functools import cache
from itertools import permutations
from math import factorial
from typing import NamedTuple

import numpy as np

from oig_solvers.support.arrays import Integers

_HALF = np.uint16  # holds a word on four points
_LOWER = 0
_UPPER = 1


class LeastWords(NamedTuple):
    words: Integers
    orbit_sizes: Integers


class _Symmetries(NamedTuple):
    """How the symmetries act on every word on a few points."""

    images: Integers  # [symmetry, word]
    least: Integers  # [word]: its least image
    towards_least: Integers  # [word]: a symmetry that gives it


@cache
def upper_halves(points: int) -> list[int]:
    """The upper halves that a least word can have, in rising order."""
    halves: list[int] = np.unique(_symmetries(points - 1).least).tolist()
    return halves


def least_words(points: int, upper: int) -> LeastWords:
    """The least words with this upper half, and the sizes of their orbits."""
    images, least, towards_least = _symmetries(points - 1)
    lower = _lower_halves(points, upper)
    parts = _facet_parts(points)
    facets = parts[:, _LOWER].take(lower, axis=2) | parts[:, _UPPER, :, upper, None]

    # A rival image of a word moves a facet like `upper` to the top, and the opposite one below it.
    axis, side, word = np.nonzero(least.take(facets) == upper)
    to_the_top = towards_least[facets[axis, side, word]]
    below = images[to_the_top, facets[axis, 1 - side, word]]
    # After that, only the symmetries that fix `upper` are free.
    fixing = images[images[:, upper] == upper]
    rival = fixing.take(below, axis=1).min(axis=0)

    defeats = np.bincount(word[rival < lower[word]], minlength=len(lower))
    ties = np.bincount(word[rival == lower[word]], minlength=len(lower))
    is_least = defeats == 0
    lower = lower[is_least]

    fixing_both_halves = (fixing.take(lower, axis=1) == lower).sum(axis=0)
    stabiliser = ties[is_least] * fixing_both_halves
    half_bits = 1 << (points - 1)
    return LeastWords((upper << half_bits) | lower, (factorial(points) << points) // stabiliser)


def _lower_halves(points: int, upper: int) -> Integers:
    """Those that make, under `upper`, a word with no facet whose least image is smaller."""
    least = _symmetries(points - 1).least
    lower = np.flatnonzero(least >= upper)
    for parts in _facet_parts(points):
        both_sides = parts[_LOWER].take(lower, axis=1) | parts[_UPPER, :, upper, None]
        lower = lower[least.take(both_sides).min(axis=0) >= upper]
    return lower


@cache
def _symmetries(points: int) -> _Symmetries:
    row_images = _row_images(points)
    images = np.zeros((len(row_images), 1), _HALF)  # of the empty word
    for row in range(1 << points):
        # The words with this row are those without it, and its image.
        image_bit = (1 << row_images[:, row, None]).astype(_HALF)
        images = np.hstack([images, images | image_bit])
    least = images.min(axis=0)
    towards_least = np.zeros(len(least), np.intp)
    for symmetry, image in enumerate(images):
        towards_least[image == least] = symmetry
    return _Symmetries(images, least, towards_least)


def _row_images(points: int) -> Integers:
    """[symmetry, row]: where a permutation of the points, and then a flip, takes the row."""
    rows = np.arange(1 << points)
    images = []
    for permutation in permutations(range(points)):
        permuted = np.zeros_like(rows)
        for source, target in enumerate(permutation):
            permuted |= ((rows >> source) & 1) << target
        images += [permuted ^ flip for flip in range(1 << points)]
    return np.array(images)


@cache
def _facet_parts(points: int) -> Integers:
    """[axis, half, side, word]: what the word, as that half of a class, puts into that facet."""
    half_bits = 1 << (points - 1)
    words = np.arange(1 << half_bits)
    parts = np.zeros((points, 2, 2, len(words)), _HALF)
    for row in range(1 << points):
        half, bit = divmod(row, half_bits)
        has_row = (words >> bit) & 1
        for axis in range(points):
            side = (row >> axis) & 1
            parts[axis, half, side] |= (has_row << _without_bit(row, axis)).astype(_HALF)
    return parts


def _without_bit(row: int, axis: int) -> int:
    above = row >> (axis + 1)
    below = row & ((1 << axis) - 1)
    return (above << axis) | below
