"""Integer arrays that never wrap."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

INT64 = 2**63 - 1


def holding(bound: int) -> np.dtype[Any]:
    """The narrowest signed type for magnitudes up to `bound`; Python integers past 64 bits."""
    return np.min_scalar_type(-abs(bound) - 1)


def widen(values: Array, bound: int) -> Array:
    """`values` in a type safe for arithmetic whose results stay within `bound`."""
    return values.astype(np.int64 if bound <= INT64 else object, copy=False)


def magnitude(values: Array) -> int:
    """The largest absolute value, or 0 if there is none."""
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def add_at(size: int, index: Array, values: Array) -> Array:
    """Sums of `values` by `index`. Unlike `np.bincount` it never passes through floats."""
    total = np.zeros(size, values.dtype)
    np.add.at(total, index, values)
    return total


def offsets(sizes: Array) -> Array:
    """Where consecutive runs of these sizes start, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts
