"""Cover's predictor: an optimal fractional orientation of the cube in 2^n numbers.

On axis i an edge leans towards the side whose completions have less credit on average, judging by
the bits before i alone. The loads then telescope to the same value at every vertex.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from oig_solvers.model.cube import Cube, CubeOrientation
from oig_solvers.support.arrays import Array, holding, magnitude
from oig_solvers.support.errors import InvalidEvidence


@dataclass(frozen=True, eq=False, repr=False)
class Cover(CubeOrientation):
    """On axis i, the upper end is the head with probability 1/2 + leans[i][prefix] / 2^(n-i)."""

    leans: list[Array]

    def largest_load(self) -> Fraction:
        # From the last axis up: the largest load still to come after each prefix, scaled.
        worst, most = -self.problem.credits, magnitude(self.problem.credits) + self.problem.n + 1
        for done, lean in enumerate(reversed(self.leans)):
            half = 1 << done
            if magnitude(lean) > half:
                raise InvalidEvidence("an edge's probability is outside [0, 1]")
            kind = holding(2 * half * most)
            low, high = (np.multiply(worst[side::2], 2, dtype=kind) for side in (0, 1))
            low += lean
            high -= lean
            worst = np.maximum(low, high, out=low)
            worst += half
        return Fraction(int(worst.item()), self.problem.vertices)

    @property
    def denominator(self) -> int:
        return self.problem.vertices

    def upwards(self, axis: int) -> Array:
        q = self.problem.vertices
        return np.repeat(q // 2 + (self.leans[axis].astype(np.int64) << axis), q >> axis + 1)


def cover(cube: Cube) -> Cover:
    sums, most, leans = cube.credits, magnitude(cube.credits), []
    for done in range(cube.n):
        low, high = sums[0::2], sums[1::2]
        leans.append(low - high)
        sums = np.add(low, high, dtype=holding(most << done + 1))
    return Cover(cube, leans[::-1])
