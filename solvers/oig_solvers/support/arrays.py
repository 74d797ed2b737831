"""The types of our arrays, and integer arithmetic that never wraps."""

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
