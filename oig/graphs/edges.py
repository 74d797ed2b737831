"""The edges among a set of rows, in time linear in the table.

Sort the rows cyclically, starting after column i. Rows that differ only at i are then adjacent. One
stable counting sort on column i turns that order into the one for column i - 1.
"""

import numpy as np

from oig.classes.rows import Packed
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.support.arrays import Array
from oig_solvers.support.jit import kernel
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.progress import track


def find_edges(rows: Packed, wanted: Array) -> tuple[Array, Array, Array]:
    """The members of all edges along the `wanted` columns, where each starts, and its column.

    Edges come by falling column, and their members by rising label.
    """
    count, words = rows.words.shape
    # An optimal learner errs at most log2(count) times on a row, and that bounds the density.
    most = count * min(count.bit_length(), int(wanted.sum())) + 1
    require_memory(16 * most + 64 * count, "the graph")
    members, starts = np.empty(2 * most, np.uint32), np.empty(most + 1, np.uint32)
    require(len(members), 2 * MAX_INDEX, "possible ends of edges")
    found, along = np.zeros(2, np.int64), np.zeros(len(wanted), np.int64)

    order, spare = np.arange(count, dtype=np.uint32), np.empty(count, np.uint32)
    context, suffix = np.zeros(count, np.uint32), np.zeros(count, np.int64)
    shared = np.append(0, np.argmax(rows.words[1:] != rows.words[:-1], axis=1)) if words > 1 else 0
    per_word, place = 64 // rows.bits, np.empty(rows.levels, np.uint32)
    for w in track(reversed(range(words)), "building the graph", words):
        keys, moved = rows.words[order, w], np.empty(count, np.uint64)
        if words > 1:  # number the runs of rows that agree outside this word
            prefix = np.cumsum(shared < w)[order]
            context[order] = np.cumsum(_changes(prefix) | _changes(suffix[order]))
        columns = slice(w * per_word, (w + 1) * per_word)
        output = members, starts, found, along[columns]
        _scan(keys, moved, order, spare, context, rows.bits, place, wanted[columns], *output)
        if len(wanted[columns]) % 2:
            order, spare, keys = spare, order, moved
        if w:
            suffix[order] = np.cumsum(_changes(keys) | _changes(suffix[order]))
    edges, size = found
    starts[edges] = size
    column = np.repeat(np.arange(len(wanted), dtype=np.int32)[::-1], along[::-1])
    return members[:size], starts[: edges + 1], column


def _changes(values: Array) -> Array:
    return np.append(False, values[1:] != values[:-1])


@kernel
def _scan(
    keys: Array,
    moved: Array,
    order: Array,
    spare: Array,
    context: Array,
    bits: int,
    place: Array,
    wanted: Array,
    members: Array,
    starts: Array,
    found: Array,
    along: Array,
) -> None:
    """Take the columns of one word, last to first. `keys` and `order` swap with their doubles."""
    edges, size, mask = found[0], found[1], np.uint64((1 << bits) - 1)
    for i in range(len(wanted) - 1, -1, -1):
        shift = np.uint64(64 - bits * (i + 1))
        outside, before, last = ~(mask << shift), edges, -1
        for j in range(1, len(keys) if wanted[i] else 0):
            if not (keys[j] ^ keys[j - 1]) & outside and context[order[j]] == context[order[j - 1]]:
                if last != j - 1:
                    starts[edges], members[size] = size, order[j - 1]
                    edges, size = edges + 1, size + 1
                members[size] = order[j]
                size, last = size + 1, j
        along[i] = edges - before

        if bits == 1:  # two running places fit in registers
            zero, one = np.uint64(0), np.uint64(len(keys))
            for j in range(len(keys)):
                one -= keys[j] >> shift & mask
            for j in range(len(keys)):
                bit = keys[j] >> shift & mask
                at = one if bit else zero
                moved[at], spare[at] = keys[j], order[j]
                zero, one = zero + (bit ^ mask), one + bit
        else:
            for label in range(len(place)):
                place[label] = 0
            for j in range(len(keys)):
                place[keys[j] >> shift & mask] += 1
            total = 0
            for label in range(len(place)):
                place[label], total = total, total + int(place[label])
            for j in range(len(keys)):
                at = np.uint64(place[keys[j] >> shift & mask])
                moved[at], spare[at] = keys[j], order[j]
                place[keys[j] >> shift & mask] += 1
        keys, moved, order, spare = moved, keys, spare, order
    found[0], found[1] = edges, size
