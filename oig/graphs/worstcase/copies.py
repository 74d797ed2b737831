"""The ways to share the slots among a support's points that can make a worst sample."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oig.graphs.worstcase.tables import Tables
from oig_solvers.support.arrays import Flags, Integers, offsets

_COUNTLESS = 1e200  # counting stops here, far past every limit and short of overflow

Ranks = tuple[int, ...]
"""For each point, 0 if it is never repeated, and otherwise its place, from 1, in a *run*.

Neighbours in a run can be swapped without changing the table, and so without changing the optimum.
Hence it is enough that their copies never rise along the run.
"""


class Family(NamedTuple):
    """Samples of n slots: on each of these tables, every list of copies that the ranks allow."""

    tables: Tables
    ranks: Ranks
    n: int

    @property
    def spare(self) -> int:
        """The slots that are left once each point has one."""
        return self.n - len(self.ranks)


def by_ranks(tables: Tables, repeatable: Flags) -> Iterator[tuple[Tables, Ranks]]:
    """The tables that have a point to repeat, in groups with the same ranks."""
    ranks = repeatable.astype(np.int64)
    with_the_next = repeatable[:, :-1] & repeatable[:, 1:]
    for j in np.flatnonzero(with_the_next.any(axis=0)).tolist():
        pairs = np.flatnonzero(with_the_next[:, j])
        runs_on = pairs[tables.take(pairs).are_symmetric(j)]
        ranks[runs_on, j + 1] += ranks[runs_on, j]
    groups: defaultdict[Ranks, list[int]] = defaultdict(list)
    for table in np.flatnonzero(ranks.any(axis=1)).tolist():
        groups[tuple(ranks[table].tolist())].append(table)
    for shared, members in groups.items():
        yield tables.take(np.array(members)), shared


def cut(ranks: Ranks, middle: int) -> tuple[Ranks, Ranks]:
    """The ranks before a place and from it on. A run that is cut starts afresh."""
    later = [min(rank, place) for place, rank in enumerate(ranks[middle:], start=1)]
    return ranks[:middle], tuple(later)


def count_copies(ranks: Ranks, spare: int) -> int:
    """How many lists `list_copies` gives, to the precision of a float."""
    ways = np.zeros(spare + 1)  # by the spare slots that they use
    ways[0] = 1
    for rank in ranks:
        if 0 < rank <= spare:
            by_remainder = np.append(ways, np.zeros(-len(ways) % rank)).reshape(-1, rank)
            ways = np.minimum(by_remainder.cumsum(axis=0).ravel()[: spare + 1], _COUNTLESS)
    return int(ways[spare])


def count_labellings(ranks: Ranks, spare: int, k: int) -> int:
    """The labelled multisets of all the lists of copies, if the runs were of one point each."""
    repeated = sum(map(bool, ranks))
    slots = spare + repeated
    # Inclusion and exclusion, over the points that get no slot.
    using_all = sum(
        (-1) ** (repeated - used)
        * math.comb(repeated, used)
        * math.comb(slots + used * k - 1, slots)
        for used in range(1, repeated + 1)
    )
    return int(max(1, using_all) * k ** (len(ranks) - repeated))


def list_copies(ranks: Ranks, spare: int) -> Integers:
    """[list, point]: every way to hand out the spare slots, on top of one for each point.

    A point takes each further copy together with those before it in its run.
    """
    copies = np.ones((1, len(ranks)), np.int32)
    left = np.array([spare])
    takers = [j for j, rank in enumerate(ranks) if 0 < rank <= spare]
    if not takers:
        return copies[:0] if spare else copies
    for j in reversed(takers[1:]):
        choices = left // ranks[j] + 1
        source = np.repeat(np.arange(len(left)), choices)
        taken = np.arange(len(source)) - offsets(choices)[source]
        copies = copies[source]
        copies[:, j + 1 - ranks[j] : j + 1] += taken[:, None]
        left = left[source] - taken * ranks[j]
    copies[:, takers[0]] += left  # it starts its run, so it can take any number
    return copies
