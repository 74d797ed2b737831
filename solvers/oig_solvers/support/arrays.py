"""The types of our arrays, and integer arithmetic that never wraps."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]
"""Of whatever width holds them. Past 64 bits they are Python's, in an array of objects."""
Indices = NDArray[np.uint32]
Words = NDArray[np.uint64]
"""64 flags to an entry."""
Flags = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Objects = NDArray[np.object_]
"""Labels, fractions and other Python values."""

INT64 = 2**63 - 1
_SPARSEST = 8  # possible keys for each actual one, up to which a table of them beats sorting


def holding(bound: int) -> np.dtype[np.integer[Any]]:
    """The narrowest signed type for magnitudes up to `bound`; Python integers past 64 bits."""
    return np.min_scalar_type(-abs(bound) - 1)


def widen(values: Integers | Flags | Objects, bound: int) -> Integers:
    """`values` in a type safe for arithmetic whose results stay within `bound`."""
    return values.astype(holding(max(bound, INT64)), copy=False)


def magnitude(values: Integers | Flags) -> int:
    """The largest absolute value, or 0 if there is none."""
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def add_at(size: int, index: Integers, values: Integers) -> Integers:
    """Sums of `values` by `index`. Unlike `np.bincount` it never passes through floats."""
    total = np.zeros(size, values.dtype)
    np.add.at(total, index, values)
    return total


def offsets(sizes: Integers) -> Integers:
    """Where consecutive runs of these sizes start, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def binomials(n: int) -> Iterator[int]:
    """C(n, 0), …, C(n, n), one at a time, since together they may not fit in memory."""
    coefficient = 1
    for chosen in range(n + 1):
        yield coefficient
        coefficient = coefficient * (n - chosen) // (chosen + 1)


def number_columns(matrix: Integers) -> tuple[Integers, Integers]:
    """One example of each distinct column, in lexicographic order, and each column's rank in it.

    The entries are not negative. They are read as the digits of a key, which is replaced by its
    rank whenever it is about to overflow.
    """
    keys = np.zeros(matrix.shape[1], np.int64)
    span = 1  # all keys are below this
    for digits in matrix:
        base = int(digits.max()) + 1
        if span * base > INT64:
            span, keys = _ranks(keys, span)
            if span == len(keys):  # all differ already
                break
        keys *= base
        keys += digits
        span *= base
    count, ranks = _ranks(keys, span)
    examples = np.empty(count, np.int64)
    examples[ranks] = np.arange(len(ranks))
    return examples, ranks


def _ranks(keys: NDArray[np.int64], span: int) -> tuple[int, NDArray[np.int64]]:
    """The number of distinct keys, which are below `span`, and the rank of each among them."""
    if span > _SPARSEST * len(keys):
        distinct, ranks = np.unique(keys, return_inverse=True)
        return len(distinct), ranks
    occurs = np.zeros(span, bool)
    occurs[keys] = True
    distinct = np.flatnonzero(occurs)
    rank_of = np.empty(span, np.int64)
    rank_of[distinct] = np.arange(len(distinct))
    return len(distinct), rank_of[keys]
