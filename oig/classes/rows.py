"""Rows of small integers packed into machine words, so that they sort and compare quickly."""

from typing import NamedTuple

import numpy as np

from oig_solvers.support.arrays import Array


class Packed(NamedTuple):
    """The distinct rows of a table, in lexicographic order."""

    first: Array  # where each first occurs
    words: Array  # (rows, words) uint64, the first column in the highest bits
    bits: int  # of one entry
    levels: int  # the values that an entry can take


def distinct(table: Array) -> Packed:
    rows, columns = table.shape
    low = min(0, int(table.min(initial=0)))
    levels = max(2, int(table.max(initial=0)) - low + 1)
    bits = 1 << ((levels - 1).bit_length() - 1).bit_length()
    entries = table.astype(np.int32) - low if low else table
    if bits >= 8:
        octets = np.ascontiguousarray(entries, f">u{bits // 8}").view(np.uint8)
    elif bits == 1:
        octets = np.packbits(entries, axis=1)
    else:
        octets = np.zeros((rows, -(-columns * bits // 8)), np.uint8)
        for i in range(8 // bits):
            part = entries[:, i :: 8 // bits].astype(np.uint8)
            octets[:, : part.shape[1]] |= part << 8 - bits * (i + 1)
    padded = np.zeros((rows, max(8, -(-octets.shape[1] // 8) * 8)), np.uint8)
    padded[:, : octets.shape[1]] = octets
    words = padded.view(">u8").astype(np.uint64)
    if (words[1:, 0] > words[:-1, 0]).all():
        return Packed(np.arange(rows), words, bits, levels)
    keys = words if words.shape[1] == 1 else padded.view(f"V{padded.shape[1]}")
    index = np.unique(keys.ravel(), return_index=True)[1]
    return Packed(index, words[index], bits, levels)


def sorted_rows(table: Array) -> Array:
    """The distinct rows, in lexicographic order."""
    return np.asarray(table[distinct(table).first])


def bitsets(flags: Array) -> list[int]:
    """Each row of flags as a Python integer, its first flag in the lowest bit."""
    return [
        int.from_bytes(row.tobytes(), "little")
        for row in np.packbits(flags, axis=1, bitorder="little")
    ]


def members_of(bitset: int) -> Array:
    octets = np.frombuffer(bitset.to_bytes(bitset.bit_length() // 8 + 1, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(octets, bitorder="little"))
