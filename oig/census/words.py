"""A class on at most 64 possible rows as a *word*, with one bit a row, for kernels."""

import numpy as np

from oig_solvers.support.jit import inline

Word = np.uint64

NO_ROWS = Word(0)
_ONE = Word(1)
_TWO = Word(2)
_FOUR = Word(4)
_TOP_BYTE = Word(56)
_LOW_OF_TWO = Word(0x5555555555555555)
_LOW_OF_FOUR = Word(0x3333333333333333)
_LOW_OF_EIGHT = Word(0x0F0F0F0F0F0F0F0F)
_EVERY_BYTE = Word(0x0101010101010101)


@inline
def bit(row: int) -> Word:
    return _ONE << Word(row)


@inline
def ones(word: Word) -> int:
    """Its number of rows. The compiler makes one instruction of this. The product overflows."""
    twos = word - ((word >> _ONE) & _LOW_OF_TWO)
    fours = (twos & _LOW_OF_FOUR) + ((twos >> _TWO) & _LOW_OF_FOUR)
    eights = (fours + (fours >> _FOUR)) & _LOW_OF_EIGHT
    return int(np.int64((eights * _EVERY_BYTE) >> _TOP_BYTE))


@inline
def first_row(word: Word) -> int:
    return ones(~word & (word - _ONE))


@inline
def without_first(word: Word) -> Word:
    return word & (word - _ONE)
