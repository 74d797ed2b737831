"""Cover's predictor: an optimal fractional orientation of the cube in 2^n numbers.

On axis i an edge leans towards the side whose completions have less credit on average, judging by
the bits before i alone. The loads then telescope to the same value at every vertex.
"""

import numpy as np

from oig_solvers.model.cover import Cover
from oig_solvers.model.cube import Cube
from oig_solvers.support.arrays import Integers, holding, magnitude


def cover(cube: Cube) -> Cover:
    """From the last axis to the first, while `sums[prefix]` is the credit of all completions."""
    sums = cube.credits
    sum_bound = magnitude(sums)
    leans: list[Integers] = []
    for _ in range(cube.n):
        lower, upper = sums[0::2], sums[1::2]
        leans.append(lower - upper)
        sum_bound *= 2
        sums = np.add(lower, upper, dtype=holding(sum_bound))
    return Cover(cube, leans[::-1])
