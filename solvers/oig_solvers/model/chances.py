"""Chances as the integer shares that an orientation holds."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from oig_solvers.support.arrays import Integers, holding
from oig_solvers.support.limits import require_memory


def over_one_denominator(chances: Sequence[Fraction]) -> tuple[Integers, int]:
    """Fractions from 0 to 1, as numerators over their least common denominator."""
    common = math.lcm(*{chance.denominator for chance in chances})
    require_memory(len(chances) * common.bit_length() // 2, "one denominator for all the chances")
    numerators = [chance.numerator * (common // chance.denominator) for chance in chances]
    return np.array(numerators, holding(common)), common
