"""An orientation of the slots, as the table of a symmetric learner."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

Word = tuple[int, ...]
"""A label's index for each slot."""

# As in `scramble` of Soundness.lean.
_EXPONENT = 17
_PRIME = 2**61 - 1


class View(NamedTuple):
    """All that a symmetric learner sees."""

    test: int
    examples: tuple[tuple[int, int], ...]  # points with their labels, sorted


class Table(NamedTuple):
    """Each label's chance as `shares / denominator`, by a view's fingerprint under this salt."""

    salt: int
    denominator: int
    shares: dict[int, Word]


def symmetric_table(k: int, sample: Sequence[int], hits: Mapping[Word, Sequence[int]]) -> Table:
    """Average an orientation over the permutations of equal points, which keeps it optimal.

    `hits[y][i]` is its chance of being right in slot i of y, times a common denominator.
    """
    totals: defaultdict[View, list[int]] = defaultdict(lambda: [0] * k)
    for labelling, shares in hits.items():
        examples = list(zip(sample, labelling, strict=True))
        for slot, (point, label) in enumerate(examples):
            others = sorted(examples[:slot] + examples[slot + 1 :])
            totals[View(point, tuple(others))][label] += shares[slot]

    denominator = math.lcm(*(sum(total) // math.gcd(*total) for total in totals.values()))
    laws = {view: _scaled(total, denominator) for view, total in totals.items()}
    for salt in count(1):
        by_fingerprint = {_fingerprint(salt, k, view): law for view, law in laws.items()}
        if len(by_fingerprint) == len(laws):  # no two views collide
            break
    return Table(salt, denominator, by_fingerprint)


def _fingerprint(salt: int, k: int, view: View) -> int:
    pairs = [(view.test, k), *view.examples]
    return sum(pow(salt + point * (k + 1) + label, _EXPONENT, _PRIME) for point, label in pairs)


def _scaled(odds: Sequence[int], denominator: int) -> Word:
    total = sum(odds)
    return tuple(each * denominator // total for each in odds)
