"""Rows of small integers packed into machine words, so that they sort and compare quickly."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oig_solvers.support.arrays import Flags, Integers, Words

_Octets = NDArray[np.uint8]


class Packed(NamedTuple):
    """The distinct rows of a table, in lexicographic order."""

    first: Integers  # where each first occurs
    words: Words  # (rows, words), the first column in the highest bits
    bits: int  # of one entry: a power of 2, so that no entry straddles two words
    levels: int  # the values that an entry can take


def distinct(table: Integers | Flags) -> Packed:
    """Pack, sort and deduplicate the rows. Negative entries are first shifted up to 0."""
    lowest = int(table.min(initial=0))
    levels = max(2, int(table.max(initial=0)) - lowest + 1)
    bits = _power_of_two_from((levels - 1).bit_length())
    entries = table.astype(np.int32) - lowest if lowest < 0 else table
    octets = _in_whole_words(_pack(entries, bits))
    words = octets.view(">u8").astype(np.uint64)

    is_sorted = (words[1:, 0] > words[:-1, 0]).all()
    if is_sorted:
        return Packed(np.arange(len(table)), words, bits, levels)
    # Rows of several words sort as strings of bytes, which is slower.
    keys = words if words.shape[1] == 1 else octets.view(f"V{octets.shape[1]}")
    _, first = np.unique(keys.ravel(), return_index=True)
    return Packed(first, words[first], bits, levels)


def sorted_rows[T: (Integers, Flags)](table: T) -> T:
    """The distinct rows, in lexicographic order."""
    return table[distinct(table).first]


def flag_words(flags: Flags) -> Words:
    """Each row of flags in whole words, its first flag in the lowest bit."""
    return _in_whole_words(np.packbits(flags, axis=1, bitorder="little")).view("<u8")


def bitsets(flags: Flags) -> list[int]:
    """Each row of flags as a Python integer, its first flag in the lowest bit."""
    octets = np.packbits(flags, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in octets]


def members_of(bitset: int) -> Integers:
    """The positions of a bitset's ones, in rising order."""
    octets = np.frombuffer(bitset.to_bytes(bitset.bit_length() // 8 + 1, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(octets, bitorder="little"))


def _power_of_two_from(least: int) -> int:
    return 1 << (least - 1).bit_length()


def _pack(entries: Integers | Flags, bits: int) -> _Octets:
    """Each row's entries in that many bits each, the highest bit first."""
    if bits >= 8:
        return np.ascontiguousarray(entries, f">u{bits // 8}").view(np.uint8)
    if bits == 1:
        return np.packbits(entries, axis=1)
    rows, columns = entries.shape
    per_octet = 8 // bits
    octets = np.zeros((rows, math.ceil(columns / per_octet)), np.uint8)
    for rank in range(per_octet):
        part = entries[:, rank::per_octet].astype(np.uint8)
        octets[:, : part.shape[1]] |= part << (8 - bits * (rank + 1))
    return octets


def _in_whole_words(octets: _Octets) -> _Octets:
    """The rows padded with zeros to a whole number of words, and at least one."""
    rows, width = octets.shape
    words = max(1, math.ceil(width / 8))
    padded = np.zeros((rows, 8 * words), np.uint8)
    padded[:, :width] = octets
    return padded
