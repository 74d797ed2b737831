"""What the engine's methods propose, and how it is made into evidence."""

import math
from typing import NamedTuple

import numpy as np

from oig_solvers.engines.lp.sparse import Vector
from oig_solvers.model.evidence import Listed, Orientation
from oig_solvers.support.arrays import INT64, Integers


class Candidate(NamedTuple):
    """Exact solutions of the LP and of its dual. Neither need be feasible."""

    shares: Integers
    denominator: int
    weights: Integers

    def orientation(self, problem: Listed) -> Orientation[Listed]:
        """The shares, mended into distributions where they are not quite that."""
        game = problem.game
        q = self.denominator
        starts = game.option_starts
        shares = self.shares.astype(object).clip(0, q)
        lacking = game.picks.astype(object) * q - np.add.reduceat(shares, starts[:-1])
        for e in np.flatnonzero(lacking).tolist():
            missing = lacking[e]
            for option in sorted(range(starts[e], starts[e + 1]), key=lambda j: -shares[j]):
                mended = min(max(shares[option] + missing, 0), q)
                missing -= mended - shares[option]
                shares[option] = mended
        chances = shares.astype(np.int64 if q <= INT64 // 2 else object)
        return Orientation.of_chances(problem, chances, q)

    def witness(self) -> Integers:
        """The positive weights; equal ones if there are none."""
        weights = self.weights.clip(min=0)
        return weights if np.count_nonzero(weights) else np.ones(len(weights), object)


def over_one_denominator(values: Vector, count: int) -> tuple[Integers, int]:
    """The first `count` values as numerators, and their common denominator."""
    ratios = {j: value.as_integer_ratio() for j, value in values.items() if j < count}
    q = math.lcm(*{denominator for _, denominator in ratios.values()})
    numerators = np.zeros(count, object)
    for j, (numerator, denominator) in ratios.items():
        numerators[j] = numerator * (q // denominator)
    return numerators, q
