"""Rules for whether the first row of a class holds names."""

import re
from collections import Counter
from collections.abc import Sequence

from oig.io.rules import AMBIGUOUS, NO, YES, Answer, ambiguous_if, yes_if
from oig.io.rules.cells import (
    Declared,
    Rows,
    are_counting,
    are_distinct,
    is_value,
    meaning,
    sure_labels,
)

_NUMBERED_POINT = re.compile(r"[xp]_?\d+", re.IGNORECASE)


def lacks_corner(rows: Rows, header: bool | None) -> Answer:
    """A header, or a first row with text, that is one cell short has no cell over the names."""
    if header is False or len(rows) == 1 or len(rows[0]) != len(rows[1]) - 1:
        return NO
    return yes_if(header or not all(map(is_value, rows[0])))


def is_header(top: Sequence[str], below: Counter[str], labels: Declared, separated: bool) -> Answer:
    """New text throughout is a header over numbers or declared labels, or if it is like x1, x2.

    Other distinct cells may be one if some is new, or if they count 0, 1, … between separators.
    """
    sure = sure_labels(below, labels)
    if top and not any(is_value(cell) or cell in sure for cell in top):
        values = sum(count for cell, count in below.items() if is_value(cell))
        is_over_numbers = 2 * values >= below.total() > 0
        if labels or is_over_numbers or all(map(_NUMBERED_POINT.fullmatch, top)):
            return YES
    if not are_distinct(top):
        return NO
    if separated and len(top) > 1 and are_counting(top):
        return AMBIGUOUS
    is_too_small = len(top) == 1 or not below  # for a number to stand out by being new
    if is_too_small and any(map(is_value, top)):
        return NO
    return ambiguous_if(not sure.issuperset(map(meaning, top)))
