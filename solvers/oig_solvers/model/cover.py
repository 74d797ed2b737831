"""A fractional orientation of the cube in 2^n numbers, and the check of its largest load."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from oig_solvers.model.cube import CubeOrientation
from oig_solvers.support.arrays import Integers, holding, magnitude
from oig_solvers.support.errors import InvalidEvidence


@dataclass(frozen=True, eq=False, repr=False)
class Cover(CubeOrientation):
    """An orientation in which an edge on axis i looks only at its *prefix*, the bits before i.

    The upper end is the head with probability 1/2 + leans[i][prefix] / 2^(n-i).
    """

    leans: list[Integers]  # 2^i of them for axis i

    def largest_load(self) -> Fraction:
        """The axes are taken from the last to the first, so no vertex's load is written out.

        After `done` of them, `worst[prefix]` is 2^done times the most that a vertex with this
        prefix pays on those axes, less its credit.
        """
        load_bound = magnitude(self.problem.credits) + self.problem.n + 1
        worst = -self.problem.credits
        for done, lean in enumerate(reversed(self.leans)):
            half = 1 << done  # the probability 1/2, on this axis's scale
            if magnitude(lean) > half:
                raise InvalidEvidence("an edge's probability is outside [0, 1]")
            # The lower end pays half + lean, and the upper end half - lean.
            kind = holding(2 * half * load_bound)
            lower = np.multiply(worst[0::2], 2, dtype=kind)
            upper = np.multiply(worst[1::2], 2, dtype=kind)
            lower += lean
            upper -= lean
            worst = np.maximum(lower, upper, out=lower)
            worst += half
        return Fraction(int(worst.item()), self.problem.vertices)

    @property
    def denominator(self) -> int:
        return self.problem.vertices

    def upwards(self, axis: int) -> Integers:
        by_prefix = self.denominator // 2 + (self.leans[axis].astype(np.int64) << axis)
        edges_a_prefix = self.problem.vertices >> (axis + 1)
        return np.repeat(by_prefix, edges_a_prefix)

    def upwards_from(self, lower: int, axis: int) -> int:
        prefix = lower >> (self.problem.n - axis)
        return self.denominator // 2 + (int(self.leans[axis][prefix]) << axis)
