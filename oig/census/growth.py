"""The orbits of a family with one more row, under permuting the points and each point's labels.

Every class has one *parent*, up to symmetry: itself without its *last* row. That is chosen among
the rows that the family can spare, by least degree, then by least colour, then by first place in
the least image. A class is kept only where it is grown from its parent (McKay's canonical
augmentation). So the descendants of different classes never meet, and can be found apart.

*Colours* are numbers that the symmetries keep. The least image is taken only over the symmetries
that sort the points and labels by colour, and most classes have just one. A child keeps its
parent's rows as they are, so that relatives share the work on their densest part.
"""

from enum import IntEnum
from functools import cache
from math import factorial
from typing import NamedTuple

import numpy as np

from oig.census.words import NO_ROWS, Word, bit, first_row, ones, without_first
from oig_solvers.support import deadline
from oig_solvers.support.arrays import Indices, Integers, Words
from oig_solvers.support.jit import inline, kernel

_INTERPRETED_ROWS = 9  # up to which a whole census may be quicker than numba's start
_PARENTS_A_CALL = 4096
# Colours decide which class stands for an orbit, and its shard, so checkpoints depend on these.
_COLOUR_MASK = (1 << 30) - 1
_COLOUR_FACTOR = 0x2C1B3C6D
_COLOUR_SHIFT = 13
_REFINEMENTS = 2


class Rule(IntEnum):
    """Which classes may be grown. All but `ANY` need two labels."""

    ANY = 0
    VC1 = 1
    AMPLE = 2


_VC1 = int(Rule.VC1)
_AMPLE = int(Rule.AMPLE)


class Level(NamedTuple):
    """One class of each of some orbits."""

    words: Words
    orbit_sizes: Integers

    @staticmethod
    def joined(levels: list[Level]) -> Level:
        words = np.concatenate([each.words for each in levels])
        return Level(words, np.concatenate([each.orbit_sizes for each in levels]))


class _Grid(NamedTuple):
    """All rows on some points."""

    digits: Indices  # [row, point]: its label there
    showing: Words  # [point, label]: the rows with that label there
    across: Words  # [row, point]: the other rows that differ from it only there
    neighbours: Words  # [row]: those for all points
    subcubes: Words  # [row, set of points]: the rows that agree with it outside the set
    powers: Integers  # [point]: of the number of labels
    everything: Words  # one word, with all rows


class _Work(NamedTuple):
    """Room for one class. A *line* is a point's labels, or after the last point, the points."""

    rows: Indices  # its rows, in any order
    images: Words  # the least ones of its parent's children so far
    up_to_degree: Words  # [degree]: the rows of its parent that have at most that
    row_colours: Integers  # [row]
    colours: Integers  # [line, item]
    order: Indices  # [line, place]: the item there, which sets out one symmetry
    worth: Integers  # [point, label]: what it adds to the number of a row's image


def symmetries(points: int, labels: int) -> int:
    return int(factorial(points) * factorial(labels) ** points)


def children(points: int, labels: int, rule: Rule, parents: Words) -> Level:
    """The orbits whose parents these are."""
    grid = _grid(points, labels)
    rows = len(grid.digits)
    lines = (points + 1, max(points, labels))
    work = _Work(
        rows=np.empty(rows, np.uint32),
        images=np.empty(rows, Word),
        up_to_degree=np.empty(points * (labels - 1) + 1, Word),
        row_colours=np.empty(rows, np.int64),
        colours=np.empty(lines, np.int64),
        order=np.empty(lines, np.uint32),
        worth=np.empty((points, labels), np.int64),
    )
    is_tiny = rows <= _INTERPRETED_ROWS
    grow = _grow if is_tiny else _grow.compiled
    found = [Level(np.empty(0, Word), np.empty(0, np.int64))]
    for first in range(0, len(parents), _PARENTS_A_CALL):
        deadline.current().check()
        some = parents[first : first + _PARENTS_A_CALL].copy()
        words = np.empty(len(some) * rows, Word)
        stabilisers = np.empty(len(words), np.int64)
        with np.errstate(over="ignore"):
            count = grow(grid, work, int(rule), some, words, stabilisers)
        found.append(Level(words[:count], symmetries(points, labels) // stabilisers[:count]))
    return Level.joined(found)


def degree_sums(points: int, labels: int, words: Words) -> Integers:
    """For each class, the ordered pairs of its rows that differ at one point."""
    sums = np.zeros(len(words), np.int64)
    for row, neighbours in enumerate(_grid(points, labels).neighbours):
        holders = np.where(words & bit(row), words, NO_ROWS)
        sums += np.bitwise_count(holders & neighbours)
    return sums


@cache
def _grid(points: int, labels: int) -> _Grid:
    rows = np.arange(labels**points)
    powers = labels ** np.arange(points)
    digits = rows[:, None] // powers % labels
    bits = Word(1) << rows.astype(Word)
    single_points = 1 << np.arange(points)
    differences = (digits[:, None] != digits) @ single_points  # [row, row]: a set of points
    sets = np.arange(1 << points)
    return _Grid(
        digits=digits.astype(np.uint32),
        showing=(digits.T[:, None] == np.arange(labels)[:, None]) @ bits,
        across=(differences[:, None] == single_points[:, None]) @ bits,
        neighbours=np.isin(differences, single_points) @ bits,
        subcubes=((differences[:, None] & ~sets[:, None]) == 0) @ bits,
        powers=powers,
        everything=bits.sum(keepdims=True),
    )


@kernel
def _grow(
    grid: _Grid, work: _Work, rule: int, parents: Words, words: Words, stabilisers: Integers
) -> int:
    """Write the children, and how many symmetries fix each. Return their number."""
    count = 0
    for parent in parents:
        eldest = count
        _sort_by_degree(grid, work, parent)
        absent = grid.everything[0] & ~parent
        while absent:
            row = first_row(absent)
            absent = without_first(absent)
            if not _can_add(grid, rule, parent, row):
                continue
            child = parent | bit(row)
            rivals = _rivals(grid, work, rule, child, row)
            if not rivals:
                continue
            image, stabiliser = _image_if_last(grid, work, child, row, rivals)
            if stabiliser > 0 and _is_new(image, work.images[: count - eldest]):
                work.images[count - eldest] = image
                words[count] = child
                stabilisers[count] = stabiliser
                count += 1
    return count


@inline
def _is_new(word: Word, siblings: Words) -> bool:
    equal = 0
    for sibling in siblings:
        equal += int(sibling == word)
    return equal == 0


@inline
def _can_add(grid: _Grid, rule: int, word: Word, row: int) -> bool:
    """Whether a class of the family stays in it with this row."""
    if rule == _VC1:
        return not _shatters_a_pair(grid, word | bit(row))
    if rule == _AMPLE:
        # The row must complete a cube, on points that were not yet shattered.
        directions = _directions(grid, word, row)
        other_points = grid.subcubes.shape[1] - 1 - directions
        completes = (grid.subcubes[row, directions] & ~word) == bit(row)
        return bool(completes & ((grid.subcubes[row, other_points] & word) == NO_ROWS))
    return True


@inline
def _can_spare(grid: _Grid, rule: int, word: Word, row: int) -> bool:
    """An ample class can spare just its corners: the rows that lie in only one largest cube."""
    if rule == _AMPLE:
        return bool((grid.subcubes[row, _directions(grid, word, row)] & ~word) == NO_ROWS)
    return True


@inline
def _directions(grid: _Grid, word: Word, row: int) -> int:
    """The set of the points at which the row has a neighbour in the class."""
    directions = 0
    for point in range(len(grid.powers)):
        directions |= int((grid.across[row, point] & word) != NO_ROWS) << point
    return directions


@inline
def _shatters_a_pair(grid: _Grid, word: Word) -> bool:
    for point in range(len(grid.powers)):
        low = word & grid.showing[point, 0]
        high = word & grid.showing[point, 1]
        for other in grid.showing[:point]:
            if low & other[0] and low & other[1] and high & other[0] and high & other[1]:
                return True
    return False


@inline
def _rivals(grid: _Grid, work: _Work, rule: int, word: Word, row: int) -> Word:
    """The spare rows of least degree, if this row is one of them, and else none."""
    degree = ones(word & grid.neighbours[row])
    suspects = work.up_to_degree[degree] | bit(row)  # as no degree has fallen
    rivals = NO_ROWS
    while suspects:
        other = first_row(suspects)
        suspects = without_first(suspects)
        other_degree = ones(word & grid.neighbours[other])
        if other_degree <= degree and _can_spare(grid, rule, word, other):
            if other_degree < degree:
                return NO_ROWS
            rivals |= bit(other)
    return rivals


@inline
def _sort_by_degree(grid: _Grid, work: _Work, word: Word) -> None:
    """Fill `up_to_degree`."""
    for degree in range(len(work.up_to_degree)):
        work.up_to_degree[degree] = NO_ROWS
    rest = word
    while rest:
        row = first_row(rest)
        rest = without_first(rest)
        work.up_to_degree[ones(word & grid.neighbours[row])] |= bit(row)
    for degree in range(1, len(work.up_to_degree)):
        work.up_to_degree[degree] |= work.up_to_degree[degree - 1]


@inline
def _image_if_last(
    grid: _Grid, work: _Work, word: Word, row: int, rivals: Word
) -> tuple[Word, int]:
    """The least image and how many symmetries give it, or 0 of them if the row is not last."""
    size = _list_rows(grid, work, word)
    for refinement in range(_REFINEMENTS):
        if refinement > 0:
            _colour_rows(grid, work, size)
        _colour_labels(grid, work, size)
        rivals = _least_coloured(grid, work, rivals)
        if not rivals & bit(row):
            return word, 0
    _sort_by_colour(grid, work)
    least = word
    ties = 0
    is_last = False
    has_more = True
    while has_more:
        image, last = _image(grid, work, size, rivals)
        if ties == 0 or image < least:
            least = image
            ties = 0
            is_last = False
        if image == least:
            ties += 1
            is_last |= last == row
        has_more = _next_symmetry(grid, work)
    return least, ties if is_last else 0


@inline
def _scrambled(colour: int) -> int:
    product = ((colour & _COLOUR_MASK) + 1) * _COLOUR_FACTOR
    return (product ^ (product >> _COLOUR_SHIFT)) & _COLOUR_MASK


@inline
def _list_rows(grid: _Grid, work: _Work, word: Word) -> int:
    """List and count them, and colour them by degree."""
    size = 0
    rest = word
    while rest:
        row = first_row(rest)
        rest = without_first(rest)
        work.rows[size] = row
        work.row_colours[row] = _scrambled(ones(word & grid.neighbours[row]))
        size += 1
    return size


@inline
def _colour_labels(grid: _Grid, work: _Work, size: int) -> None:
    """Colour each point's labels by the rows that show them, and the point by its labels."""
    points, labels = grid.showing.shape
    for point in range(points):
        for label in range(labels):
            work.colours[point, label] = 0
    for row in work.rows[:size]:
        colour = work.row_colours[row]
        for point in range(points):
            work.colours[point, grid.digits[row, point]] += colour
    for point in range(points):
        work.colours[points, point] = 0
        for label in range(labels):
            work.colours[point, label] = _scrambled(work.colours[point, label])
            work.colours[points, point] += work.colours[point, label]


@inline
def _row_colour(grid: _Grid, work: _Work, row: int) -> int:
    colour = int(work.row_colours[row])
    for point in range(len(grid.powers)):
        colour += work.colours[point, grid.digits[row, point]]
    return _scrambled(colour)


@inline
def _colour_rows(grid: _Grid, work: _Work, size: int) -> None:
    for row in work.rows[:size]:
        work.row_colours[row] = _row_colour(grid, work, row)


@inline
def _least_coloured(grid: _Grid, work: _Work, rows: Word) -> Word:
    chosen = NO_ROWS
    least = _COLOUR_MASK
    while rows:
        row = first_row(rows)
        rows = without_first(rows)
        colour = _row_colour(grid, work, row)
        if colour < least:
            least = colour
            chosen = NO_ROWS
        if colour == least:
            chosen |= bit(row)
    return chosen


@inline
def _length(grid: _Grid, line: int) -> int:
    points, labels = grid.showing.shape
    return int(labels if line < points else points)


@inline
def _sort_by_colour(grid: _Grid, work: _Work) -> None:
    """Set out the first symmetry: items of one colour stay in rising order."""
    for line in range(len(work.order)):
        order = work.order[line]
        colours = work.colours[line]
        for item in range(_length(grid, line)):
            place = item
            while place > 0 and colours[order[place - 1]] > colours[item]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = item


@inline
def _next_symmetry(grid: _Grid, work: _Work) -> bool:
    """Step on like an odometer, whose wheels are the runs of one colour. False after the last."""
    for line in range(len(work.order)):
        order = work.order[line]
        colours = work.colours[line]
        length = _length(grid, line)
        start = 0
        for end in range(1, length + 1):
            if end == length or colours[order[end]] != colours[order[start]]:
                if end - start > 1 and _next_permutation(order[start:end]):
                    return True
                start = end
    return False


@inline
def _next_permutation(items: Indices) -> bool:
    """In lexicographic order. After the last comes the first, and False."""
    tail = len(items) - 1
    while tail > 0 and items[tail - 1] > items[tail]:
        tail -= 1
    for step in range((len(items) - tail) // 2):
        left = tail + step
        right = len(items) - 1 - step
        items[left], items[right] = items[right], items[left]
    if tail == 0:
        return False
    larger = tail
    while items[larger] < items[tail - 1]:
        larger += 1
    items[tail - 1], items[larger] = items[larger], items[tail - 1]
    return True


@inline
def _image(grid: _Grid, work: _Work, size: int, rivals: Word) -> tuple[Word, int]:
    """The class under the symmetry that is set out, and the rival that comes first in it."""
    points, labels = grid.showing.shape
    for place in range(points):
        point = work.order[points, place]
        for label in range(labels):
            work.worth[point, work.order[point, label]] = label * grid.powers[place]
    image = NO_ROWS
    first = 0
    first_target = len(grid.digits)
    for row in work.rows[:size]:
        target = 0
        for each in range(points):
            target += work.worth[each, grid.digits[row, each]]
        image |= bit(target)
        if target < first_target and rivals & bit(row):
            first = int(row)
            first_target = target
    return image, first
