"""Two labels: the optima of many samples at once, in floats, with a proved margin.

The optimum is n/2 less the mean credit (Lemma 19). Cut the points into two halves. Among the
labellings of a half with a given number of slots, a row's mistakes depend only on each point's
*balance*, its ones less its zeros. So one matrix of credits, by the balances on the left and on the
right, serves every way to share those slots, and each way's mean is a product of three matrices.
"""

import math
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from oig.graphs.worstcase.candidates import Candidates, Screen
from oig.graphs.worstcase.copies import Family, Ranks, count_labellings, cut, list_copies
from oig.graphs.worstcase.tables import Tables
from oig.labels import UNDEFINED
from oig_solvers.model.credits import least_loss
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Floats, Integers, holding, offsets, widen

_CREDITS_AT_ONCE = 1 << 19  # so that they stay in the cache
_FEWEST_BALANCES = 32  # on the left at once, to repay the pass over the right half's rows
_LISTS_AT_ONCE = 128  # of copies in a half; more share more credits, but multiply more zeros
_LABELLINGS_AT_ONCE = 1 << 20  # of those lists
_LABELLINGS_A_JOB = 1 << 25  # so that many tables make work for many cores
_ROUNDINGS_A_SLOT = 10  # in the chance of a pair of balances
_STEPS_A_LABELLING = 20  # of a half, in the time of one credit
_MOST_POINTS = 40  # more have too many labellings to be worth counting
_ENDLESS = 10**300  # steps


class _Half(NamedTuple):
    """Ways to share some slots among half of the points."""

    copies: Integers  # [way, point]
    chances: Floats  # [way, balances]
    ones: Integers  # [balances, point], in one labelling that has them
    zeros: Integers

    def mistakes(self, rows: Integers) -> Integers:
        """[row, balances]. Floats hold these sums of small integers exactly."""
        wrong_on = np.hstack([rows != 1, rows != 0]).astype(np.float32)
        counts = np.hstack([self.ones, self.zeros]).astype(np.float32)
        slots = int(self.copies[0].sum())
        return np.asarray((wrong_on @ counts.T).astype(holding(slots)))


def steps(ranks: Ranks, spare: int, tables: int, is_partial: bool) -> int:
    """About how long the screen takes, in the time of one credit."""
    if len(ranks) > _MOST_POINTS:
        return _ENDLESS
    halves = cut(ranks, len(ranks) // 2)
    credits = count_labellings(ranks, spare, 2)
    in_halves = sum(count_labellings(half, spare, 2) for half in halves)
    if all(map(any, halves)):
        in_halves *= spare // 4 + 1  # about, over all ways to share the spare slots between them
        if not is_partial:
            credits = min(credits, _count_balances(ranks, spare))
    return tables * credits + _STEPS_A_LABELLING * in_halves


def _count_balances(ranks: Ranks, spare: int) -> int:
    """The pairs of balances, over all ways to share the slots between the halves, or a few more.

    Those of r points are counted by (1 + z)^(r-1) / (1 - z)^(r+1), where z marks a slot.
    """
    repeated = sum(map(bool, ranks))
    slots = spare + repeated
    pairs = sum(
        math.comb(repeated - 2, i) * math.comb(slots - i + repeated + 1, repeated + 1)
        for i in range(repeated - 1)
    )
    return pairs << (len(ranks) - repeated)


def screens(family: Family) -> Iterator[Screen]:
    """Pieces of work that cover the family. Each keeps the samples that may be its worst."""
    middle = len(family.ranks) // 2
    left_ranks, right_ranks = cut(family.ranks, middle)
    for spare in range(family.spare + 1):
        lefts = _in_pieces(list_copies(left_ranks, spare))
        rights = _in_pieces(list_copies(right_ranks, family.spare - spare))
        for left, right in product(lefts, rights):
            labellings = _labellings(left).sum() * _labellings(right).sum()
            for tables in family.tables.in_groups(int(_LABELLINGS_A_JOB // labellings)):
                yield partial(_screen, tables, left, right)


def _labellings(copies: Integers) -> Floats:
    """The labelled multisets of each list."""
    return np.asarray(np.prod(copies + 1.0, axis=1))


def _in_pieces(copies: Integers) -> list[Integers]:
    labellings = _labellings(copies).max(initial=1)
    step = int(np.clip(_LABELLINGS_AT_ONCE // labellings, 1, _LISTS_AT_ONCE))
    return [copies[start : start + step] for start in range(0, len(copies), step)]


def _screen(tables: Tables, left_copies: Integers, right_copies: Integers) -> Candidates:
    """The samples with these halves that rounding leaves in doubt for the largest optimum.

    A mean is a sum of terms that are never negative, so its relative error is at most ε/2 for each
    rounding on a term's way, to first order: those of the chances, and one for each term of either
    sum. The margin allows twice that, which covers the higher orders, underflow and the last steps.
    """
    is_partial = tables.alphabet.lowest == UNDEFINED
    left = _half(left_copies, is_partial)
    right = _half(right_copies, is_partial)
    n = int(left_copies[0].sum() + right_copies[0].sum())
    roundings = len(left.ones) + len(right.ones) + _ROUNDINGS_A_SLOT * n
    margin = n * roundings * np.finfo(float).eps

    groups = tables.in_groups(_CREDITS_AT_ONCE // (len(left.ones) * len(right.ones)))
    optima = n / 2 - np.concatenate(
        [_mean_credits(each, left, right, n) for each in groups], axis=2
    )
    lefts, rights, kept = np.nonzero(optima >= optima.max() - 2 * margin)
    copies = np.hstack([left_copies[lefts], right_copies[rights]])
    return Candidates(tables.points[kept], copies, optima[lefts, rights, kept] + margin)


def _mean_credits(tables: Tables, left: _Half, right: _Half, n: int) -> Floats:
    """[left way, right way, table]."""
    rows, handicap = tables.as_lanes(too_much=n + 1)
    middle = left.copies.shape[1]
    # Each half acts as one column, whose labels are the distinct halves of the rows.
    left_rows, left_labels = _numbered(rows[:, :middle])
    right_rows, right_labels = _numbered(rows[:, middle:])
    pairs = np.column_stack([left_labels, right_labels])
    left_costs = left.mistakes(left_rows)
    right_costs = right.mistakes(right_rows)

    lanes = len(tables.points)
    width = len(right.ones) * lanes
    step = max(_FEWEST_BALANCES, _CREDITS_AT_ONCE // width)
    means = np.zeros((len(left.copies), width))
    for start in range(0, len(left.ones), step):
        deadline.current().check()
        part = slice(start, start + step)
        credits = least_loss(pairs, [left_costs[:, part], right_costs], handicap)
        means += left.chances[:, part] @ credits.reshape(-1, width).astype(float)
    return right.chances @ means.reshape(len(means), -1, lanes)


def _numbered(rows: Integers) -> tuple[Integers, Integers]:
    """The distinct rows of two labels and `*`, in order, and each row's place among them."""
    places = 3 ** np.arange(rows.shape[1])[::-1]
    _, first, numbers = np.unique(rows @ places, return_index=True, return_inverse=True)
    return rows[first], numbers


def _half(copies: Integers, is_partial: bool) -> _Half:
    """Every labelling by counts of each list of copies, merged where no row tells them apart."""
    way = np.arange(len(copies))
    chances = np.ones(len(copies))
    keys = np.zeros(len(copies), np.int64)
    sources = []  # for each point: which labelling of the earlier ones each extends, and its ones
    for column in copies.T:
        counts = column[way]
        source = np.repeat(np.arange(len(way)), counts + 1)
        ones = np.arange(len(source)) - offsets(counts + 1)[source]
        way = way[source]
        chances = chances[source] * np.concatenate([_coin_tosses(c) for c in counts.tolist()])
        zeros = counts[source] - ones
        radix = int(column.max()) + 1
        # A `*` errs on every copy, so then the balance is not enough.
        digits = ones * radix + zeros if is_partial else ones - zeros + radix
        base = int(digits.max()) + 1
        keys = widen(keys, (int(keys.max()) + 1) * base)[source] * base + digits
        sources.append((source, ones))

    _, first, balances = np.unique(keys, return_index=True, return_inverse=True)
    matrix = np.zeros((len(copies), len(first)))
    matrix[way, balances] = chances
    totals = copies[way[first]]
    all_ones = np.empty_like(totals)
    for j, (source, ones) in reversed(list(enumerate(sources))):
        all_ones[:, j] = ones[first]
        first = source[first]
    return _Half(copies, matrix, all_ones, totals - all_ones)


@lru_cache(maxsize=1024)
def _coin_tosses(count: int) -> Floats:
    """The chance of each number of ones, with at most 3·count + 1 roundings."""
    ones = np.arange((count + 1) // 2, count)
    upper = np.cumprod(np.append(1, (count - ones) / (ones + 1)))  # relative to the middle
    weights = np.concatenate([upper[::-1][: (count + 1) // 2], upper])
    return np.asarray(weights / weights.sum())
