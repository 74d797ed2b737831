"""A census is any source of batches. Each of its shards is pure, so it may run anywhere."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from math import factorial
from typing import ClassVar, NamedTuple

import numpy as np

from oig.census.orbits import least_words, upper_halves
from oig.labels import Label
from oig.measures.batch import Batch, all_rows
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.text import counted

# Checkpoints number the shards, so these four are part of their format.
_LABELLED_A_SHARD = 4096
_SAMPLES_A_SHARD = 50
_ORBIT_SHARDS = 40
_ONE_SHARD_POINTS = 4  # up to which all orbits make one shard


class Tally(NamedTuple):
    """A number of classes, and of the labelled ones that they stand for."""

    classes: int
    labelled: int

    @staticmethod
    def of(batch: Batch) -> Tally:
        return Tally(len(batch), int(batch.weights.sum()))

    @staticmethod
    def total(tallies: Iterable[Tally]) -> Tally:
        classes, labelled = zip(*tallies, strict=True)
        return Tally(sum(classes), sum(labelled))


@dataclass(frozen=True)
class Census(ABC):
    """Non-empty classes on `points` points, in shards."""

    points: int
    labels: tuple[Label, ...] = (0, 1)

    is_exhaustive: ClassVar[bool] = True
    """Whether a claim that survives it is proved."""
    is_up_to_symmetry: ClassVar[bool] = False
    """Whether one class stands for its orbit, so that only invariant questions may be asked."""

    @property
    @abstractmethod
    def size(self) -> int:
        """Roughly how many classes it visits."""

    @property
    @abstractmethod
    def shards(self) -> int:
        """The number of its batches."""

    @abstractmethod
    def batch(self, shard: int) -> Batch:
        """The classes of one shard, which may be none."""

    @abstractmethod
    def coverage(self, visited: Tally) -> str:
        """What was visited, for people. Raises if that is less than it promises."""

    @property
    def rows(self) -> int:
        """The number of rows that a class chooses from."""
        return int(len(self.labels) ** self.points)

    @property
    def _scope(self) -> str:
        return f"on {counted(self.points, 'point')} with {len(self.labels)} labels"

    def _batch_of(self, member: Flags, weights: Integers) -> Batch:
        return Batch(all_rows(self.points, self.labels), member, weights)

    def _batch_of_words(self, words: Integers, weights: Integers) -> Batch:
        """Bit r of a word says whether its class has row r. The empty class is left out."""
        is_class = words > 0
        kind = np.min_scalar_type((1 << self.rows) - 1)
        row_bits = 1 << np.arange(self.rows, dtype=kind)
        member = (words[is_class].astype(kind) & row_bits[:, None]) > 0
        return self._batch_of(member, weights[is_class])

    def _exhausted(self, visited: Tally) -> str:
        if visited.labelled != (1 << self.rows) - 1:
            raise RuntimeError(
                f"the census covers {visited.labelled} classes, not 2^{self.rows} - 1"
            )
        return f"exhausted: all {visited.classes:,} non-empty classes {self._scope}"


class Orbits(Census):
    """One binary class of each orbit under permuting and flipping points."""

    is_up_to_symmetry = True

    @property
    def size(self) -> int:
        symmetries = factorial(self.points) << self.points
        return max(self.rows, (1 << self.rows) // symmetries)

    @property
    def shards(self) -> int:
        return 1 if self.points <= _ONE_SHARD_POINTS else _ORBIT_SHARDS

    def batch(self, shard: int) -> Batch:
        uppers = upper_halves(self.points)[shard :: self.shards]
        found = [least_words(self.points, upper) for upper in uppers]
        words = np.concatenate([each.words for each in found])
        weights = np.concatenate([each.orbit_sizes for each in found])
        return self._batch_of_words(words, weights)

    def coverage(self, visited: Tally) -> str:
        proof = f"their orbits add up to 2^{self.rows} - 1"
        return f"{self._exhausted(visited)}, up to symmetry; {proof}"


class Labelled(Census):
    """Every class."""

    @property
    def size(self) -> int:
        return 1 << self.rows

    @property
    def shards(self) -> int:
        return len(range(0, self.size, _LABELLED_A_SHARD))

    def batch(self, shard: int) -> Batch:
        first = shard * _LABELLED_A_SHARD
        words = np.arange(first, min(first + _LABELLED_A_SHARD, self.size))
        return self._batch_of_words(words, np.ones_like(words))

    def coverage(self, visited: Tally) -> str:
        return self._exhausted(visited)


@dataclass(frozen=True, kw_only=True)
class Samples(Census):
    """Seeded random classes."""

    count: int
    seed: int

    is_exhaustive = False

    @property
    def size(self) -> int:
        return self.count

    @property
    def shards(self) -> int:
        return len(range(0, self.count, _SAMPLES_A_SHARD))

    def batch(self, shard: int) -> Batch:
        classes = min(_SAMPLES_A_SHARD, self.count - shard * _SAMPLES_A_SHARD)
        rng = np.random.default_rng([self.seed, shard])
        draws = rng.random((self.rows, classes))
        row_chances = rng.random(classes) ** 2  # one a class; the square favours small classes
        member = draws < row_chances
        sure_rows = rng.integers(self.rows, size=classes)  # so that no class is empty
        member[sure_rows, np.arange(classes)] = True
        return self._batch_of(member, np.ones(classes, np.int64))

    def coverage(self, visited: Tally) -> str:
        return f"only sampled: {visited.classes:,} random classes {self._scope} (seed {self.seed})"
