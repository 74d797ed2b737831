"""The edges among a set of rows, in time linear in the table.

Sort the rows cyclically, starting after column i. Rows that differ only at i are then adjacent. One
stable counting sort on column i turns that order into the one for column i - 1.

Only the word that holds column i, a row's *key*, moves with the row. For its other words a single
number stands, its *context*, which adjacent rows share exactly if they agree on all of those.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.arrays import Flags, Indices, Integers, Words
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.progress import track
from oig_solvers.support.rows import Packed

_WORD = 64  # bits
_BYTES_AN_EDGE = 16
_BYTES_A_ROW = 64


class Edges(NamedTuple):
    members: Indices  # the rows of one edge after another
    starts: Indices  # where each edge starts among them, and where the last one ends
    columns: Integers  # the column along which each edge runs


class _Sorted(NamedTuple):
    """The rows in some order."""

    rows: Indices  # (rows,): their numbers
    keys: Words  # (rows,)


class _Columns(NamedTuple):
    """The columns of one word."""

    bits: int  # of each
    wanted: Flags  # (columns,)
    found: Integers  # (columns,): the number of edges along each


class _Listing(NamedTuple):
    """Space for the edges. The one after the last so far already has its start."""

    members: Indices
    starts: Indices


def find_edges(rows: Packed, wanted: Flags) -> Edges:
    """All edges along the `wanted` columns: by falling column, with members by rising label."""
    count, words = rows.words.shape
    listing = _space_for_edges(count, int(wanted.sum()))
    edges = 0
    found = np.zeros(len(wanted), np.int64)

    order = np.arange(count, dtype=np.uint32)
    spare_order = np.empty(count, np.uint32)
    buckets = np.empty(rows.levels, np.uint32)
    contexts = _Contexts(rows.words)
    per_word = _WORD // rows.bits
    for w in track(reversed(range(words)), "building the graph", words):
        current = _Sorted(order, rows.words[order, w])
        spare = _Sorted(spare_order, np.empty(count, np.uint64))
        in_word = slice(w * per_word, (w + 1) * per_word)
        columns = _Columns(rows.bits, wanted[in_word], found[in_word])
        edges = _scan(current, spare, contexts.outside(w, order), columns, buckets, listing, edges)
        if len(columns.wanted) % 2 == 1:  # each column's sort moved the rows to the other side
            current, spare = spare, current
        order, spare_order = current.rows, spare.rows
        if w > 0:
            contexts.leave_word(current)

    starts = listing.starts[: edges + 1]
    falling = np.arange(len(wanted), dtype=np.int32)[::-1]
    return Edges(listing.members[: starts[-1]], starts, np.repeat(falling, found[::-1]))


def _space_for_edges(rows: int, columns: int) -> _Listing:
    # An optimal learner errs at most log2(rows) times on a row, and that bounds the density.
    most = rows * min(rows.bit_length(), columns) + 1
    require_memory(_BYTES_AN_EDGE * most + _BYTES_A_ROW * rows, "the graph")
    require(2 * most, 2 * MAX_INDEX, "possible ends of edges")
    listing = _Listing(np.empty(2 * most, np.uint32), np.empty(most + 1, np.uint32))
    listing.starts[0] = 0
    return listing


class _Contexts:
    """Each row's context, while the words are taken from the last to the first."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._contexts = np.zeros(len(words), np.uint32)
        self._suffixes = np.zeros(len(words), np.int64)  # equal where all the words taken are

    def outside(self, w: int, order: Indices) -> Indices:
        """The contexts for word w, by row. `order` is cyclic, starting after that word."""
        if self._words.shape[1] > 1:
            prefixes: Integers = np.cumsum(self._first_differences < w)
            self._contexts[order] = _number_runs(prefixes[order], self._suffixes[order])
        return self._contexts

    def leave_word(self, current: _Sorted) -> None:
        """Make the keys part of the suffixes. `current` is cyclic, starting at their word."""
        self._suffixes[current.rows] = _number_runs(current.keys, self._suffixes[current.rows])

    @cached_property
    def _first_differences(self) -> Integers:
        """The first word in which each row differs from the one before it."""
        return np.append(0, np.argmax(self._words[1:] != self._words[:-1], axis=1))


def _number_runs(first: Integers, second: Integers) -> Integers:
    """Number the runs of positions over which neither array changes."""
    changes = (first[1:] != first[:-1]) | (second[1:] != second[:-1])
    return np.cumsum(np.append(False, changes))


@kernel
def _scan(
    current: _Sorted,
    spare: _Sorted,
    contexts: Indices,
    columns: _Columns,
    buckets: Indices,
    listing: _Listing,
    edges: int,
) -> int:
    """List the edges along one word's columns, last to first. Returns the new number of edges.

    contexts : (rows,), by the row's number
    buckets : (labels,), scratch

    At each column, `current` is in the cyclic order that starts after it. The sort then writes the
    next order into `spare`, and the two change roles. `columns.found` is filled.
    """
    mask = np.uint64((1 << columns.bits) - 1)
    for i in range(len(columns.wanted) - 1, -1, -1):
        shift = np.uint64(_WORD - columns.bits * (i + 1))
        if columns.wanted[i]:
            columns.found[i] = _list_runs(current, contexts, ~(mask << shift), listing, edges)
            edges += int(columns.found[i])
        if columns.bits == 1:
            _sort_by_bit(current, spare, shift)
        else:
            _sort_by_label(current, spare, shift, mask, buckets)
        current, spare = spare, current
    return edges


@inline
def _list_runs(
    current: _Sorted, contexts: Indices, others: np.uint64, listing: _Listing, listed: int
) -> int:
    """List each run of rows that agree on the bits `others` and in context. Returns how many."""
    rows, keys = current
    members, starts = listing
    edge = listed
    place = int(np.int64(starts[edge]))
    last_member = -1
    for j in range(1, len(keys)):
        if (keys[j] ^ keys[j - 1]) & others or contexts[rows[j]] != contexts[rows[j - 1]]:
            continue
        if last_member != j - 1:  # a new edge
            starts[edge] = place
            edge += 1
            members[place] = rows[j - 1]
            place += 1
        members[place] = rows[j]
        place += 1
        last_member = j
    starts[edge] = place
    return edge - listed


@inline
def _sort_by_bit(source: _Sorted, target: _Sorted, shift: np.uint64) -> None:
    """`_sort_by_label` for two labels, whose two running positions fit in registers."""
    rows, keys = source
    one = np.uint64(1)
    next_zero = np.uint64(0)
    next_one = np.uint64(len(keys))
    for j in range(len(keys)):
        next_one -= (keys[j] >> shift) & one
    for j in range(len(keys)):
        key, row = keys[j], rows[j]
        bit = (key >> shift) & one
        position = next_one if bit else next_zero
        target.keys[position] = key
        target.rows[position] = row
        next_zero += bit ^ one
        next_one += bit


@inline
def _sort_by_label(
    source: _Sorted, target: _Sorted, shift: np.uint64, mask: np.uint64, buckets: Indices
) -> None:
    """A stable counting sort on one column. `buckets` count each label, then say where it goes."""
    rows, keys = source
    for label in range(len(buckets)):
        buckets[label] = 0
    for j in range(len(keys)):
        buckets[(keys[j] >> shift) & mask] += 1
    start = 0
    for label in range(len(buckets)):
        size = int(buckets[label])
        buckets[label] = start
        start += size
    for j in range(len(keys)):
        key, row = keys[j], rows[j]
        bucket = (key >> shift) & mask
        position = buckets[bucket]
        buckets[bucket] += 1
        target.keys[position] = key
        target.rows[position] = row
