"""Each vertex's slack, as planes: its credit plus the bound on the loads, less what it pays.

A vertex whose slack is negative is in *debt*, and one whose slack is positive has some to *spare*.
The planes, of shape (DIGITS, words), hold the binary digits of slack + 64.
"""

import math

import numpy as np

from oig_solvers.model.cube import Cube
from oig_solvers.model.planes import WORD, vertices_of_a_word
from oig_solvers.support.arrays import Integers, Words

DIGITS = 7  # so that slack + 64 is never negative in an int8, the type of the credits
SOLVENT = DIGITS - 1  # the top digit, which is 0 exactly for a debt
_OFFSET = 1 << SOLVENT


def before_paying(cube: Cube) -> Words:
    """The slack under the optimal bound, while no edge is decided."""
    shifted = cube.credits + (_OFFSET + math.ceil(cube.density))
    return np.array([_plane_of(shifted & (1 << digit)) for digit in range(DIGITS)])


def in_debt(cube: Cube, slack: Words) -> Words:
    """The plane of the vertices whose slack is negative."""
    debtors: Words = ~slack[SOLVENT] & vertices_of_a_word(cube)
    return debtors


def with_spare(slack: Words) -> Words:
    """The plane of the vertices whose slack is positive."""
    creditors: Words = slack[SOLVENT] & np.bitwise_or.reduce(slack[:SOLVENT])
    return creditors


def _plane_of(values: Integers) -> Words:
    """The plane of the vertices whose value is not 0."""
    octets = np.packbits(values, bitorder="little")
    if len(values) < WORD:
        octets = np.pad(octets, (0, WORD // 8 - len(octets)))
    return octets.view("<u8")
