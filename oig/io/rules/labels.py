"""Rules for whether a class's cells are labels, words of labels, or slips."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from oig.io.rules import AMBIGUOUS, NO, YES, Answer, ambiguous_if, yes_if
from oig.io.rules.cells import Declared, is_value
from oig.labels import Label

_SET_OR_MASK = ("{", "0b", "0x", "set(", "frozenset(", "∅")
_WORD = re.compile(r"'?([\w*]+|[-+*]+)'?")
_UNSPLIT = re.compile(r"[,;\t]|\d\s+\d")
_NAME_OR_NUMBER = re.compile(r"(?!0)\w+")
_CELLS_PER_TEXT = 6  # on average, from where on a text that occurs once stands out
_CELLS_PER_NUMBER = 3  # the same for a number that is also far from the others


class Tally(NamedTuple):
    """The labels in a table, other than `*`."""

    counts: Counter[Label]
    cells: int  # the sum of the counts
    numbers: list[int | Fraction]  # the labels that are numbers, in order


def is_set_or_mask(cell: str) -> Answer:
    """A row that opens like `{a, b}`, `0b101` or `0x1f` is a set or a bit mask."""
    return YES if cell.startswith(_SET_OR_MASK) else NO


def are_masks(tally: Tally) -> Answer:
    """One digit a line may be bit masks, if there are three or more and they leave a gap."""
    numbers = tally.numbers
    if len(numbers) <= 2:
        return NO
    return ambiguous_if(numbers[-1] - numbers[0] >= len(numbers))


def is_line_of_words(cells: Sequence[str]) -> Answer:
    """A table's only row may be several hypotheses, if its cells are words of one length."""
    if len(cells) == 1 or cells[0].lower() in ("true", "false"):
        return NO
    lengths = set(map(len, cells))
    return ambiguous_if(len(lengths) == 1 and lengths != {1} and all(map(_WORD.fullmatch, cells)))


def is_column_of_words(cells: Collection[str], labels: Declared, headed: bool) -> Answer:
    """A lone column holds words, unless a longer cell is a declared label or a number like -1.

    Under a heading, cells such as `red` or `10` may be either.
    """
    declared = set(map(str, labels or ()))
    longer = [cell for cell in cells if len(cell) > 1]
    if any(cell in declared or (not cell.isdigit() and is_value(cell)) for cell in longer):
        return NO
    if headed and longer and not labels and all(map(_NAME_OR_NUMBER.fullmatch, longer)):
        return AMBIGUOUS
    return YES


def are_characters_labels(alphabet: Collection[str]) -> Answer:
    """Words are not one character a label if they hold punctuation, or both signs and digits."""
    has_punctuation = any(mark in alphabet for mark in ",;./ ")
    has_sign = "+" in alphabet or "-" in alphabet
    has_digit = any(map(str.isdigit, alphabet))
    return yes_if(not has_punctuation and not (has_sign and has_digit))


def is_word_among_labels(value: object) -> Answer:
    """Digits with a leading zero, such as `011`, may be a whole word where a label should be."""
    return ambiguous_if(isinstance(value, str) and re.fullmatch(r"'?0\d+'?", value) is not None)


def json_may_have_names(first: object, texts: Iterable[str]) -> Answer:
    """JSON's lists may hold names if they hold text, or if the first has digits in quotes."""
    if not isinstance(first, list):
        return NO
    has_quoted_digits = any(isinstance(cell, str) and cell.isdigit() for cell in first)
    return yes_if(has_quoted_digits or not all(map(is_value, texts)))


def is_misfit(label: Label, cell: str, tally: Tally) -> Answer:
    """Text among numbers, a bare sign beside 0, and an unsplit cell like `a;b` may be slips."""
    if isinstance(label, str):
        return ambiguous_if(bool(tally.numbers) or _UNSPLIT.search(cell) is not None)
    return ambiguous_if(cell in ("+", "-") and 0 in tally.counts)


def is_stray(label: Label, tally: Tally) -> Answer:
    """Where labels recur, one that occurs once may be a slip, unless it is a number near theirs."""
    cells_per_label = _CELLS_PER_TEXT if isinstance(label, str) else _CELLS_PER_NUMBER
    if tally.counts[label] > 1 or tally.cells < cells_per_label * len(tally.counts):
        return NO
    if isinstance(label, str):
        return AMBIGUOUS
    others = [number for number in tally.numbers if number != label]
    if not others:
        return NO
    reach = max(1, others[-1] - others[0])
    return ambiguous_if(not others[0] - reach <= label <= others[-1] + reach)
