"""The depth-first search for teaching sets. A set of rows or of points is an array of words.

A row's *rivals* are the other rows that agree with it on the points chosen so far. A teaching set
must have a point where any given rival differs, so the search branches on the nearest rival's.
"""

from typing import NamedTuple

import numpy as np

from oig.measures.agreement import Agreement, agreement
from oig.measures.batch import Batch
from oig.measures.effort import Effort
from oig.measures.shatter_search import ones
from oig_solvers.support.arrays import Flags, Integers, Words
from oig_solvers.support.jit import inline, kernel
from oig_solvers.support.rows import flag_words

MAX_TEACHING_STEPS = 5_000_000_000  # words read in the search for one class

_STEPS_A_MOVE = 4  # what trying a point or a rival costs besides reading its words
_UNSTARTED = -1
_ZERO = np.uint64(0)
_ONE = np.uint64(1)


class Lessons(NamedTuple):
    """Lesson i is to teach row `rows[i]` within class `classes[i]`, by `size` points at most."""

    size: int
    classes: Integers
    rows: Integers
    taught: Flags  # (lessons,): whether that can be done
    points: Integers  # (lessons, size): if so, by these, which may end in repeats


class _Stack(NamedTuple):
    """The search's state, by depth."""

    place: Integers  # (2,): the lesson and the depth to resume at
    rivals: Words  # (size + 1, words of rows)
    allowed: Words  # (size + 1, words of points): those that no earlier branch has tried
    untried: Words  # (size + 1, words of points): the branches that remain


class Teacher:
    """Finds teaching sets for the classes of a batch, or for their subclasses."""

    def __init__(self, batch: Batch) -> None:
        self._agreement = batch.once(agreement)
        self._effort = Effort("teaching sets", MAX_TEACHING_STEPS, len(batch))

    def teach(self, member: Flags, wanted: Flags, size: int) -> Lessons:
        """The lessons that succeed, among the `wanted` rows of `member`: both are [row, class]."""
        if size == 0:
            classes, rows = np.nonzero((wanted & (member.sum(axis=0) == 1)).T)
            return Lessons(
                0, classes, rows, np.ones(len(rows), bool), np.zeros((len(rows), 0), int)
            )
        classes, rows = (np.ascontiguousarray(each) for each in np.nonzero(wanted.T))
        taught = np.zeros(len(rows), bool)
        points = np.zeros((len(rows), size), np.int64)
        members = flag_words(member.T)
        point_words = self._agreement.planes.shape[2]
        stack = _Stack(
            np.array([0, _UNSTARTED]),
            np.zeros((size + 1, members.shape[1]), np.uint64),
            np.zeros((size + 1, point_words), np.uint64),
            np.zeros((size + 1, point_words), np.uint64),
        )
        lessons = Lessons(size, classes, rows, taught, points)
        self._effort.finish(_teach, self._agreement, members, lessons, stack)
        named = self._agreement.points[points[taught]]
        return Lessons(size, classes[taught], rows[taught], taught[taught], named)


@kernel
def _teach(table: Agreement, members: Words, lessons: Lessons, stack: _Stack, steps: int) -> int:
    """Go on with the lessons for about `steps`, and return the steps spent.

    members : (classes, words of rows)

    At depth d of lesson i the points `lessons.points[i, :d]` are chosen, and leave some rivals.
    """
    i = stack.place[0]
    d = stack.place[1]
    spent = 0
    while i < len(lessons.rows) and spent < steps:
        row = lessons.rows[i]
        spent += _STEPS_A_MOVE + members.shape[1]
        if d == _UNSTARTED:
            d = 0
            has_rivals = _start(stack, members, lessons.classes[i], row)
        else:
            point = _next_point(stack, d)
            if point < 0:
                if d == 0:
                    i += 1
                d -= 1
                continue
            for later in range(d, lessons.size):
                lessons.points[i, later] = point
            has_rivals = _choose(table, stack, d, table.groups[row, point])
            d += 1

        if not has_rivals:
            lessons.taught[i] = True
            i += 1
            d = _UNSTARTED
        elif d == lessons.size:
            d -= 1
        else:
            spent += _branch(table, stack, d, row, d + 1 == lessons.size)
    stack.place[0] = i
    stack.place[1] = d
    return spent


@inline
def _start(stack: _Stack, members: Words, c: int, row: int) -> bool:
    """Set up depth 0, and say whether the row has a rival."""
    for w in range(stack.allowed.shape[1]):
        stack.allowed[0, w] = ~_ZERO
    left = _ZERO
    for w in range(members.shape[1]):
        stack.rivals[0, w] = members[c, w]
        if w == (row >> 6):
            stack.rivals[0, w] ^= _ONE << np.uint64(row & 63)
        left |= stack.rivals[0, w]
    return bool(left != _ZERO)


@inline
def _next_point(stack: _Stack, d: int) -> int:
    """Take an untried point, which later branches then do without. If there is none, -1."""
    for w in range(stack.untried.shape[1]):
        word = stack.untried[d, w]
        if word:
            stack.untried[d, w] = word & (word - _ONE)
            stack.allowed[d, w] ^= word ^ stack.untried[d, w]
            return 64 * w + _lowest(word)
    return -1


@inline
def _choose(table: Agreement, stack: _Stack, d: int, group: int) -> bool:
    """Set up depth d + 1 with the rivals in that group, and say whether there are any."""
    for w in range(stack.allowed.shape[1]):
        stack.allowed[d + 1, w] = stack.allowed[d, w]
    left = _ZERO
    for w in range(stack.rivals.shape[1]):
        stack.rivals[d + 1, w] = stack.rivals[d, w] & table.sharing[group, w]
        left |= stack.rivals[d + 1, w]
    return bool(left != _ZERO)


@inline
def _branch(table: Agreement, stack: _Stack, d: int, row: int, is_last: bool) -> int:
    """Fill `untried[d]` from the nearest rival, and return the steps spent.

    The last point must tell every rival from the row, so there each rival narrows the choice.
    """
    _, bits, point_words = table.planes.shape
    for v in range(point_words):
        stack.untried[d, v] = stack.allowed[d, v]
    fewest = 64 * point_words + 1
    spent = 0
    for w in range(stack.rivals.shape[1]):
        word = stack.rivals[d, w]
        while word and fewest > 1:
            rival = 64 * w + _lowest(word)
            word &= word - _ONE
            spent += _STEPS_A_MOVE + bits * point_words
            among = stack.untried if is_last else stack.allowed
            count = 0
            for v in range(point_words):
                count += ones(among[d, v] & _differing(table, row, rival, v))
            if count < fewest:
                fewest = count
                for v in range(point_words):
                    stack.untried[d, v] = among[d, v] & _differing(table, row, rival, v)
    return spent


@inline
def _differing(table: Agreement, row: int, rival: int, v: int) -> np.uint64:
    """Word v of the points where two rows differ."""
    word = _ZERO
    for bit in range(table.planes.shape[1]):
        word |= table.planes[row, bit, v] ^ table.planes[rival, bit, v]
    return word


@inline
def _lowest(word: np.uint64) -> int:
    """The position of the lowest one."""
    return ones(~word & (word - _ONE))
