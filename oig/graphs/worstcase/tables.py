"""Many tables of one width at once, each as the sorted set of its rows' codes."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from oig_solvers.support.arrays import Flags, Integers, holding

ABSENT = -1  # the code that pads a smaller set, in front


class Alphabet(NamedTuple):
    """A row's code is a 1 followed by one digit for each label, the first column's highest."""

    lowest: int  # the label of the digit 0, which is the undefined one if the class has it
    base: int

    def largest_code(self, size: int) -> int:
        return int(2 * self.base**size)


class Tables(NamedTuple):
    """Restrictions of a class to sets of equally many points."""

    alphabet: Alphabet
    points: Integers  # [table, column]
    codes: Integers  # [table, row]

    @property
    def size(self) -> int:
        """The points of each."""
        return int(self.points.shape[1])

    def take(self, chosen: Integers | slice) -> Tables:
        return Tables(self.alphabet, self.points[chosen], self.codes[chosen])

    def in_groups(self, most: int) -> Iterator[Tables]:
        """That many at a time, or else one."""
        step = max(1, most)
        return (self.take(slice(i, i + step)) for i in range(0, len(self.points), step))

    def rows(self, codes: Integers) -> Integers:
        """The rows that these codes stand for, along a new last axis."""
        rows = np.empty((*codes.shape, self.size), holding(self.alphabet.base))
        for j in range(self.size):
            rows[..., j] = self._digits(codes, j) + self.alphabet.lowest
        return rows

    def as_lanes(self, too_much: int) -> tuple[Integers, Integers]:
        """For `least_loss`: the rows of all the tables, and a handicap where one lacks a row."""
        is_present = self.codes != ABSENT
        codes, row_of = np.unique(self.codes[is_present], return_inverse=True)
        handicap = np.full((len(codes), len(self.codes)), too_much, holding(too_much))
        handicap[row_of, np.nonzero(is_present)[0]] = 0
        return self.rows(codes), handicap

    def are_symmetric(self, j: int) -> Flags:
        """Which tables stay the same when column j is swapped with the next."""
        left = self._digits(self.codes, j)
        right = self._digits(self.codes, j + 1)
        swapped = self.codes + (right - left) * (self._place(j) - self._place(j + 1))
        swapped = np.where(self.codes == ABSENT, ABSENT, swapped)
        return np.asarray((np.sort(swapped, axis=1) == self.codes).all(axis=1))

    def diagonals(self, j: int) -> Integers:
        """Each table's rows in which column j and the next agree, as codes without the next."""
        agree = self._digits(self.codes, j) == self._digits(self.codes, j + 1)
        low = self._place(j + 1)
        shorter = self.codes // self._place(j) * low + self.codes % low
        return as_sets(np.where(agree & (self.codes != ABSENT), shorter, ABSENT))

    def are_among(self, others: Integers) -> Flags:
        """Which tables are among these sets of codes."""
        keys = _keys(stacked([self.codes, others]))
        count = len(self.codes)
        known = set(keys[count:])
        return np.array([key in known for key in keys[:count]], bool)

    def _place(self, j: int) -> int:
        return int(self.alphabet.base ** (self.size - 1 - j))

    def _digits(self, codes: Integers, j: int) -> Integers:
        return codes // self._place(j) % self.alphabet.base


def as_sets(codes: Integers) -> Integers:
    """Each line sorted and without repeats, and all with as little padding as can be."""
    codes = np.sort(codes, axis=1)
    codes[:, :-1][codes[:, :-1] == codes[:, 1:]] = ABSENT
    codes.sort(axis=1)
    return codes[:, (codes != ABSENT).any(axis=0).argmax() :]


def stacked(parts: Sequence[Integers]) -> Integers:
    """Sets of codes, one part under the other."""
    width = max(part.shape[1] for part in parts)
    whole = np.full((sum(map(len, parts)), width), ABSENT, np.result_type(*parts))
    start = 0
    for part in parts:
        whole[start : start + len(part), width - part.shape[1] :] = part
        start += len(part)
    return whole


def first_of_each(sets: Integers) -> Integers:
    """Where each set that is not empty first occurs, in rising order."""
    backwards = zip(reversed(_keys(sets)), reversed(range(len(sets))), strict=True)
    first = np.sort(np.fromiter(dict(backwards).values(), np.int64))
    return np.asarray(first[sets[first, -1] != ABSENT])


def _keys(sets: Integers) -> list[Hashable]:
    if sets.dtype.hasobject:
        return list(map(tuple, sets.tolist()))
    as_bytes = np.ascontiguousarray(sets).view(f"V{sets.shape[1] * sets.itemsize}")
    return list(as_bytes.ravel().tolist())
