"""Rules for whether a table's first row holds names, for each kind of table."""

import re
from collections.abc import Sequence
from itertools import chain
from string import digits
from typing import NamedTuple

from oig.io.rules import NO, YES, Answer, ambiguous_if, first_to_speak, yes_if
from oig.io.rules.cells import (
    NAME_HEADINGS,
    Declared,
    Rows,
    are_counting,
    are_distinct,
    are_rising,
    is_value,
    meaning,
    sure_labels,
)

_NUMBERED_POINT = re.compile(r"[xp]_?\d+", re.IGNORECASE)


class _Top(NamedTuple):
    """The first row of a class, beside the rest."""

    cells: Sequence[str]
    below: set[str]  # the cells of all other rows
    foreign: int  # how many of `cells` are no sure label
    is_over_numbers: bool  # whether at least half of `below` are values
    has_labels: bool  # whether they were declared
    has_separator: bool  # other than white space


def class_lacks_corner(rows: Rows) -> Answer:
    """A first row with text that is one cell short has no cell over the names, as R writes it."""
    is_short = len(rows) > 1 and len(rows[0]) == len(rows[1]) - 1
    return yes_if(is_short and not all(map(is_value, rows[0])))


def class_has_header(rows: Rows, corner: str | None, labels: Declared, separated: bool) -> Answer:
    """A class has a header if a heading such as `name` is over its names, or a rule below says so.

    `rows` are without their names, and `corner` is the first of those, if they have any.
    """
    if corner is not None and corner.lower() in NAME_HEADINGS:
        return YES
    below = set(chain.from_iterable(rows[1:]))
    sure = sure_labels(below, labels)
    top = _Top(
        cells=rows[0],
        below=below,
        foreign=sum(meaning(cell) not in sure for cell in rows[0]),
        is_over_numbers=2 * sum(map(is_value, below)) >= len(below) > 0,
        has_labels=bool(labels),
        has_separator=separated,
    )
    if len(top.cells) == 1:  # words, or a single point
        return first_to_speak((_counting_word, _name_over_words), top)
    return first_to_speak((_text_over_labels, _unlike_the_rest, _counting_row, _rising_row), top)


def _counting_word(top: _Top) -> Answer:
    """A word such as `123`, with a digit that no other word has, may number the points."""
    (word,) = top.cells
    if len(word) <= 2 or word not in digits or not top.below or top.has_labels:
        return NO
    return ambiguous_if(not set(word) <= set("".join(top.below)))


def _name_over_words(top: _Top) -> Answer:
    """Over numbers, a cell is a heading if it is letters, or starts so and has another length."""
    (word,) = top.cells
    if not top.is_over_numbers or not word[:1].isalpha():
        return NO
    return yes_if(word.isalpha() or len(word) != len(min(top.below)))


def _text_over_labels(top: _Top) -> Answer:
    """Text that is no label is a header over numbers or declared labels, or if like x1, x2."""
    if top.foreign < len(top.cells) or any(map(is_value, top.cells)):
        return NO
    is_numbered = all(_NUMBERED_POINT.fullmatch(cell) for cell in top.cells)
    return yes_if(top.has_labels or top.is_over_numbers or is_numbered)


def _unlike_the_rest(top: _Top) -> Answer:
    """Distinct cells may be a header if at least two, and at least half, are no sure label."""
    is_lone_row_of_values = not top.below and any(map(is_value, top.cells))
    if is_lone_row_of_values or not are_distinct([meaning(cell) for cell in top.cells]):
        return NO
    return ambiguous_if(top.foreign > 1 and 2 * top.foreign >= len(top.cells))


def _counting_row(top: _Top) -> Answer:
    """Between separators, 0, 1, 2, … or 1, 2, 3, … may number the points."""
    return ambiguous_if(top.has_separator and are_counting(top.cells))


def _rising_row(top: _Top) -> Answer:
    """Rising numbers, one of which no other row has, may be the points' places on a line."""
    return ambiguous_if(bool(top.below) and top.foreign > 0 and are_rising(top.cells))


def loss_lacks_corner(rows: Rows) -> Answer:
    """A first row that is one cell shorter than the last has no cell over the predictions."""
    return yes_if(len(rows[0]) == len(rows[-1]) - 1)
