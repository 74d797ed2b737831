"""Censuses that are grown a row at a time, each with a second count that it has to match.

The *trunk* is the classes with few rows, which every process grows once for itself. A shard is the
descendants of some of the trunk's last level, so it needs nothing from any other.
"""

from abc import abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from math import comb
from typing import ClassVar

import numpy as np

from oig.census import recounts
from oig.census.growth import Level, Rule, children, symmetries
from oig.census.sources import Census, Tally
from oig.census.words import Word
from oig.measures.batch import Batch
from oig_solvers.support.arrays import Words
from oig_solvers.support.text import counted

_ROOTS = 2000  # the classes of one size that end the trunk; checkpoints depend on it
_REMEMBERED = 8  # censuses


class Grown(Census):
    """One class of each orbit of a family, under permuting the points and each point's labels."""

    is_up_to_symmetry = True
    rule: ClassVar[Rule] = Rule.ANY
    branches: ClassVar[int] = 16
    """Its shards, unless the trunk is all of it. Checkpoints depend on it."""

    @property
    @abstractmethod
    def family(self) -> str:
        """Its name in a checkpoint."""

    @abstractmethod
    def recount(self) -> int:
        """The number of its labelled classes, found without growing them."""

    @property
    def size(self) -> int:
        in_trunk = sum(len(level.words) for level in _trunk(self))
        if self.shards == 1:
            return in_trunk
        return max(in_trunk, _recount(self) // symmetries(self.points, len(self.labels)))

    @property
    def shards(self) -> int:
        return self.branches if len(_trunk(self)[-1].words) else 1

    def batch(self, shard: int) -> Batch:
        return self._batch_of_words(*self.orbits(shard))

    def orbits(self, shard: int) -> Level:
        """The classes of one shard. The first also has the trunk."""
        trunk = _trunk(self)
        roots = trunk[-1].words[shard :: self.shards]
        levels = [self.grow(roots)]
        while len(levels[-1].words):
            levels.append(self.grow(levels[-1].words))
        return Level.joined([*trunk, *levels] if shard == 0 else levels)

    def grow(self, parents: Words) -> Level:
        """The children of classes of one size."""
        return children(self.points, len(self.labels), self.rule, parents)

    def _proven(self, visited: Tally, kind: str, total: str) -> str:
        """The coverage, once the second count agrees."""
        expected = _recount(self)
        if visited.labelled != expected:
            raise RuntimeError(f"the census covers {visited.labelled} classes, not {expected}")
        return (
            f"exhausted: all {visited.classes:,} non-empty {kind} {self._scope}, up to symmetry; "
            f"their orbits add up to {total}"
        )


@lru_cache(maxsize=_REMEMBERED)
def _trunk(census: Grown) -> list[Level]:
    """The levels up to the first that is wide enough to share out, or is empty."""
    levels = [census.grow(np.zeros(1, Word))]
    while 0 < len(levels[-1].words) < _ROOTS:
        levels.append(census.grow(levels[-1].words))
    return levels


@lru_cache(maxsize=_REMEMBERED)
def _recount(census: Grown) -> int:
    return census.recount()


class Multiclass(Grown):
    """All classes."""

    family = "all"

    def recount(self) -> int:
        return (1 << self.rows) - 1

    def coverage(self, visited: Tally) -> str:
        orbits = recounts.burnside(self.points, len(self.labels))
        if visited.classes != orbits:
            raise RuntimeError(f"the census has {visited.classes} orbits, not {orbits}")
        return self._proven(visited, "classes", f"2^{self.rows} - 1, and Burnside's lemma agrees")


@dataclass(frozen=True, kw_only=True)
class FewRows(Grown):
    """The classes with at most `most_rows` rows."""

    most_rows: int

    @property
    def family(self) -> str:
        return f"size:{self.most_rows}"

    def grow(self, parents: Words) -> Level:
        return super().grow(parents[np.bitwise_count(parents) < self.most_rows])

    def recount(self) -> int:
        return sum(comb(self.rows, size) for size in range(1, self.most_rows + 1))

    def coverage(self, visited: Tally) -> str:
        kind = f"classes of at most {counted(self.most_rows, 'row')}"
        return self._proven(visited, kind, f"{visited.labelled:,}, as the binomials do")


class _Halved(Grown):
    """A binary family in which the two halves of a class, at one point, tell whether it belongs."""

    kind: ClassVar[str]
    partners: ClassVar[recounts.Partners]

    def recount(self) -> int:
        partners = type(self).partners
        if self.points <= recounts.LISTED_POINTS:
            return len(recounts.listed(self.points, partners).words) - 1
        smaller = type(self)(self.points - 1)
        uppers = Level.joined([smaller.orbits(shard) for shard in range(smaller.shards)])
        smaller.coverage(Tally(len(uppers.words), int(uppers.orbit_sizes.sum())))  # proves them
        return recounts.count_pairs(smaller.points, partners, uppers)

    def coverage(self, visited: Tally) -> str:
        return self._proven(visited, self.kind, f"{visited.labelled:,}, as the pairs of halves do")


class VcOne(_Halved):
    family = "vc1"
    kind = "classes of VC dimension at most 1"
    rule = Rule.VC1
    partners = recounts.vc1_partners


class Ample(_Halved):
    """Growth misses an ample class without a corner. The second count shows that there is none."""

    family = "ample"
    kind = "ample classes"
    rule = Rule.AMPLE
    partners = recounts.ample_partners
    branches = 128
