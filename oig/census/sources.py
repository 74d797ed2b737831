"""Every class on a few points, in shards.

A binary class is a word with one bit a row, and its orbit under permuting and flipping points is
named by its least word. That word's upper half is a least word on one point fewer, and no facet of
the class has a smaller one. The shards share out the possible upper halves.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from math import factorial
from typing import Any

import numpy as np

from oig.labels import declared
from oig.measures.batch import Batch, all_rows
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InputError, inapplicable
from oig_solvers.support.limits import require

MAX_POINTS = 5
MAX_LABELLED_POINTS = 4
MAX_ROWS = 4096  # that a sampled class chooses from
MAX_SAMPLES = 10_000_000
_ALL_LABELLED = 9  # rows up to which every class over more labels is visited
# Checkpoints number the shards, so these three are part of their format.
_SHARD = 4096
_ORBIT_SHARDS = 40
_SAMPLES_A_SHARD = 50


@dataclass(frozen=True)
class Census:
    """The non-empty classes on `points` points, all of them or a seeded sample."""

    points: int
    labels: tuple[Any, ...] = (0, 1)
    up_to_symmetry: bool = True
    samples: int = 200
    seed: int = 0

    def __post_init__(self) -> None:
        if self.points < 1 or len(self.labels) < 2 or self.samples < 1:
            raise InputError("a census needs a point, two labels and a sample, at least")
        require(self.samples, MAX_SAMPLES, "sampled classes")
        if len(self.labels) > 2:
            require(len(self.labels) ** min(self.points, 64), MAX_ROWS, "possible rows in a census")
        elif self.up_to_symmetry:
            require(self.points, MAX_POINTS, "points in a census")
        else:
            cure = "if your function or statement respects the symmetries, declare invariant=True"
            require(
                self.points, MAX_LABELLED_POINTS, "points in a census of labelled classes", cure
            )

    @staticmethod
    def of(
        points: int,
        labels: Iterable[object] | None,
        up_to_symmetry: bool,
        samples: int | None,
        seed: int | None,
    ) -> "Census":
        """From a user's options, where None is the default."""
        named = (0, 1) if labels is None else declared(labels)
        size = Census.samples if samples is None else samples
        census = Census(points, named, up_to_symmetry, size, seed or 0)
        if samples is not None and census.is_exhaustive:
            raise inapplicable("samples", "every class is visited")
        return census

    @property
    def is_exhaustive(self) -> bool:
        return self.kind != "sampled"

    @property
    def rows(self) -> int:
        return int(len(self.labels) ** self.points)

    @property
    def kind(self) -> str:
        if len(self.labels) == 2:
            return "orbits" if self.up_to_symmetry else "labelled"
        return "labelled" if self.rows <= _ALL_LABELLED else "sampled"

    @property
    def size(self) -> int:
        """Roughly how many classes it visits."""
        if self.kind == "sampled":
            return self.samples
        symmetries = factorial(self.points) << self.points if self.kind == "orbits" else 1
        return max(self.rows, (1 << self.rows) // symmetries)

    @property
    def shards(self) -> int:
        if self.kind == "orbits":
            return _ORBIT_SHARDS if self.points == MAX_POINTS else 1
        return -(-self.size // (_SAMPLES_A_SHARD if self.kind == "sampled" else _SHARD))

    def batch(self, shard: int, settings: Any = None) -> Batch:
        if self.kind == "sampled":
            count = min(_SAMPLES_A_SHARD, self.samples - shard * _SAMPLES_A_SHARD)
            rng = np.random.default_rng([self.seed, shard])
            member = rng.random((self.rows, count)) < rng.random(count) ** 2
            member[rng.integers(self.rows, size=count), np.arange(count)] = True
            weights = np.ones(count, np.int64)
        else:
            if self.kind == "labelled":
                words = np.arange(shard * _SHARD, min((shard + 1) * _SHARD, 1 << self.rows))
                weights = np.ones_like(words)
            else:
                uppers = _uppers(self.points - 1)[shard :: self.shards]
                found = [_orbits(self.points, upper) for upper in uppers]
                words, weights = map(np.concatenate, zip(*found, strict=True))
            words, weights = words[words > 0], weights[words > 0]
            bits = 1 << np.arange(self.rows, dtype=np.uint32)
            member = words.astype(np.uint32) & bits[:, None] > 0
        return Batch(all_rows(self.points, self.labels), member, weights, settings)

    def coverage(self, classes: int, labelled: int) -> str:
        """What was visited. Raises if the orbits do not add up to all classes."""
        over = f"on {self.points} point{'s' * (self.points > 1)} with {len(self.labels)} labels"
        if self.kind == "sampled":
            return f"only sampled: {classes:,} random classes {over} (seed {self.seed})"
        if labelled != (1 << self.rows) - 1:
            raise RuntimeError(f"the census covers {labelled} classes, not 2^{self.rows} - 1")
        if self.kind == "labelled":
            return f"exhausted: all {classes:,} non-empty classes {over}"
        return (
            f"exhausted: all {classes:,} non-empty classes {over}, up to symmetry; "
            f"their orbits add up to 2^{self.rows} - 1"
        )


@cache
def _images(n: int) -> Array:
    """[g, w] is the image of word w on n ≤ 4 points under symmetry g."""
    rows = np.arange(1 << n)
    moves = [
        sum((rows >> i & 1) << j for i, j in enumerate(p)) + 0 * rows
        for p in permutations(range(n))
    ]
    targets = np.array([move ^ flip for move in moves for flip in range(1 << n)])
    images = np.zeros((len(targets), 1), np.uint16)
    for row in rows:  # the words with this bit are those without, and its image
        images = np.hstack([images, images | (1 << targets[:, row, None]).astype(np.uint16)])
    return images


@cache
def _least(n: int) -> tuple[Array, Array]:
    """Each word's least image, and a symmetry that gives it."""
    least = _images(n).min(axis=0)
    towards = np.zeros(len(least), np.intp)
    for g, image in enumerate(_images(n)):
        towards[image == least] = g
    return least, towards


@cache
def _uppers(n: int) -> list[int]:
    return [*np.unique(_least(n)[0]).tolist()]


@cache
def _facets(n: int) -> Array:
    """[axis, half, side, w]: what the word w, as that half of a class, puts into that facet."""
    rows, size = np.arange(1 << n), 1 << n - 1
    facets = np.zeros((n, 2, 2, 1 << size), np.uint16)
    for axis in range(n):
        place = rows >> axis + 1 << axis | rows & (1 << axis) - 1
        for row in rows.tolist():
            has = np.arange(1 << size) >> row % size & 1
            facets[axis, row // size, row >> axis & 1] |= (has << place[row]).astype(np.uint16)
    return facets


def _orbits(n: int, upper: int) -> tuple[Array, Array]:
    """The least words on n points with this upper half, and the sizes of their orbits."""
    images, (least, towards) = _images(n - 1), _least(n - 1)
    lower, parts = np.flatnonzero(least >= upper), _facets(n)
    for from_lower, from_upper in zip(parts[:, 0], parts[:, 1, :, upper, None], strict=True):
        facets = from_lower.take(lower, axis=1) | from_upper
        lower = lower[least.take(facets).min(axis=0) >= upper]
    facets = parts[:, 0].take(lower, axis=2) | parts[:, 1, :, upper, None]
    # A rival image has a facet like `upper` on top. Below it, only the symmetries of that are free.
    axis, side, word = np.nonzero(least.take(facets) == upper)
    below = images[towards[facets[axis, side, word]], facets[axis, 1 - side, word]]
    fixing = images[images[:, upper] == upper]
    lowest = fixing.take(below, axis=1).min(axis=0)
    keep = np.bincount(word[lowest < lower[word]], minlength=len(lower)) == 0
    ties = np.bincount(word[lowest == lower[word]], minlength=len(lower))
    lower = lower[keep]
    stabiliser = ties[keep] * (fixing.take(lower, axis=1) == lower).sum(axis=0)
    return upper << (1 << n - 1) | lower, (factorial(n) << n) // stabiliser
