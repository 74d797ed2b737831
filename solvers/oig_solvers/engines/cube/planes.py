"""An optimal integral orientation of the cube, worked out for 64 vertices at a time.

One pass an axis lets the end with more slack pay. Further sweeps let debts wander into spare slack,
and `repair` then walks the few that remain there along shortest paths.

The kernel is made of short plain loops over words, since those compile to vector code. Its loops
over digits run to `len(slack)`: with a constant they are unrolled, and compile twice as slowly.
"""

import numpy as np

from oig_solvers.engines.cube.repair import repair
from oig_solvers.engines.cube.slack import before_paying, in_debt
from oig_solvers.model.cube import Cube
from oig_solvers.model.planes import INNER_BITS, LOWER_ENDS, WORD, Planes, vertices_of_a_word
from oig_solvers.support.arrays import Words
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.progress import track

_TILE = 512  # words of each plane that are worked on together, so that they stay in cache
_MAX_SWEEPS = 24  # in case the debts never get few
_VERTICES_A_DEBT = 256  # from here on, paths are cheaper than sweeps

_NOBODY = np.uint64(0)
_EVERYBODY = ~_NOBODY
_EVEN = np.uint64(sum(1 << v for v in range(WORD) if v.bit_count() % 2 == 0))


def orient(cube: Cube) -> Planes:
    """An orientation in which no load is over the cube's density, rounded up."""
    slack = before_paying(cube)
    # Ties go by parity, so that an axis with nothing but ties is undone exactly by the next one.
    pays = np.tile(_of_even_weight(cube, slack.shape[1]), (cube.n, 1))
    changed = np.empty_like(slack[0, :_TILE])
    for sweep in range(_MAX_SWEEPS):
        charged = _NOBODY if sweep == 0 else _EVERYBODY
        for b in track(range(cube.n), "orienting the cube", cube.n):
            _richer_pays(slack, pays[b], b, charged, changed)
        debts = int(np.bitwise_count(in_debt(cube, slack)).sum())
        if debts * _VERTICES_A_DEBT <= cube.vertices:
            break
    pays &= vertices_of_a_word(cube)
    repair(cube, pays, slack)
    return Planes(cube, pays)


def _of_even_weight(cube: Cube, words: int) -> Words:
    """The plane of the vertices with an even number of ones."""
    is_odd_word = np.bitwise_count(np.arange(words)) & 1
    return np.where(is_odd_word, ~_EVEN, _EVEN) & vertices_of_a_word(cube)


@kernel
def _richer_pays(slack: Words, pays: Words, b: int, charged: np.uint64, changed: Words) -> None:
    """Let the end with more slack pay for each edge across bit b. On a tie `pays` stands.

    slack : (digits, words), changed to match `pays`
    pays : (words,), bit b's plane, changed
    charged : all ones if `slack` already counts what `pays` holds, and else 0
    changed : (words of a tile,), scratch

    The tiles go in rising order, so an edge is decided before either end's slack changes.
    """
    apart = (1 << b) >> INNER_BITS  # the words from an edge's lower end to its upper end
    size = len(changed)
    for start in range(0, len(pays), size):
        tile = pays[start : start + size]
        for w in range(size):
            changed[w] = tile[w] & charged
        if start & apart:  # only upper ends, whose edges an earlier tile has decided
            lower = pays[start - apart :]
            for w in range(size):
                tile[w] = ~lower[w]
        else:
            _decide_lower_ends(slack, tile, start, b)
            _mirror_to_upper_ends(tile, b)
        for w in range(size):
            changed[w] ^= tile[w]
        _charge(slack, tile, start, changed)


@inline
def _decide_lower_ends(slack: Words, tile: Words, start: int, b: int) -> None:
    """Each lower end pays if it is richer, and not if it is poorer. Upper ends get garbage.

    Every unequal digit overwrites the decision, so the highest one stands.
    """
    apart = (1 << b) >> INNER_BITS
    shift = np.uint64((1 << b) if b < INNER_BITS else 0)
    for digit in range(len(slack)):
        mine = slack[digit, start:]
        theirs = slack[digit, start + apart :]
        for w in range(min(len(tile), len(theirs))):
            unequal = mine[w] ^ (theirs[w] >> shift)
            tile[w] ^= (tile[w] ^ mine[w]) & unequal


@inline
def _mirror_to_upper_ends(tile: Words, b: int) -> None:
    """Each upper end in the tile pays exactly if its lower end does not."""
    apart = (1 << b) >> INNER_BITS
    if b < INNER_BITS:
        shift = np.uint64(1 << b)
        for w in range(len(tile)):
            tile[w] = (tile[w] & LOWER_ENDS[b]) | ((~tile[w] & LOWER_ENDS[b]) << shift)
    elif apart < len(tile):
        for pair in range(len(tile) // 2):
            lower = np.uint64(pair + (pair & -apart))  # `pair` with a 0 inserted at `apart`
            tile[lower + np.uint64(apart)] = ~tile[lower]


@inline
def _charge(slack: Words, tile: Words, start: int, carry: Words) -> None:
    """Take 1 from each vertex in `carry` that now pays, and give 1 to the others in it.

    `carry` is used up: from digit to digit it holds those that still borrow or carry.
    """
    for digit in range(len(slack)):
        plane = slack[digit, start:]
        for w in range(len(carry)):
            before, flipped = plane[w], carry[w]
            carry[w] = flipped & (before ^ tile[w])
            plane[w] = before ^ flipped
