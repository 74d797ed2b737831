"""Rules for whether a class's cells are labels, words of labels, or slips."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from oig.exact import as_number
from oig.io.rules import NO, YES, Answer, ambiguous_if, first_to_speak, yes_if
from oig.io.rules.cells import Declared, is_value
from oig.labels import STAR, Label

_SET_OR_MASK = ("{", "0b", "0x", "set(", "frozenset(", "∅")
_WORD = re.compile(r"'?([\w*]+|[-+*]+)'?")
_CELLS_PER_TEXT = 6  # on average, from where on a text that occurs once stands out
_CELLS_PER_NUMBER = 3  # the same for a number that is also far from the others


class Tally(NamedTuple):
    """The labels in a table, other than `*`."""

    counts: Counter[Label]
    cells: int  # the sum of the counts
    numbers: list[int | Fraction]  # the labels that are numbers, in order
    in_words: bool  # whether each was a character of a word


class _Suspect(NamedTuple):
    """A label, as it was written, among all of them."""

    label: Label
    cell: str
    tally: Tally


def is_set_or_mask(cell: str) -> Answer:
    """A row that opens like `{a, b}`, `0b101` or `0x1f` is a set or a bit mask."""
    return YES if cell.startswith(_SET_OR_MASK) else NO


def are_masks(tally: Tally, points: int) -> Answer:
    """One digit a line may be bit masks, if there are three or more and they leave a gap."""
    numbers = tally.numbers
    if not tally.in_words or points != 1 or len(numbers) <= 2:
        return NO
    return ambiguous_if(numbers[-1] - numbers[0] >= len(numbers))


def is_line_of_words(cells: Sequence[str]) -> Answer:
    """A table's only row may be several hypotheses, if its cells are words of one length."""
    if len(cells) == 1 or cells[0].lower() in ("true", "false"):
        return NO
    lengths = set(map(len, cells))
    return ambiguous_if(len(lengths) == 1 and lengths != {1} and all(map(_WORD.fullmatch, cells)))


def is_column_of_words(cells: Iterable[str], labels: Declared) -> Answer:
    """A lone column holds words, unless a longer cell is a declared label or a number like -1."""
    declared = set(map(str, labels or ()))
    longer = (cell for cell in cells if len(cell) > 1)
    has_label = any(
        cell in declared or (not cell.isdigit() and as_number(cell) is not None) for cell in longer
    )
    return yes_if(not has_label)


def are_characters_labels(alphabet: Collection[str]) -> Answer:
    """Words are not one character a label if they hold punctuation, or both signs and digits."""
    has_punctuation = any(mark in alphabet for mark in ",;./ ")
    has_sign = "+" in alphabet or "-" in alphabet
    has_digit = any(map(str.isdigit, alphabet))
    return yes_if(not has_punctuation and not (has_sign and has_digit))


def is_word_among_labels(value: object) -> Answer:
    """Digits with a leading zero, such as `011`, may be a whole word where a label should be."""
    return ambiguous_if(isinstance(value, str) and re.fullmatch(r"'?0\d+'?", value) is not None)


def json_is_table(rows: Iterable[object]) -> Answer:
    """JSON's rows are judged as a table's if they mix text and values: that is names or slips."""
    cells: set[str] = set()
    for row in rows:
        if isinstance(row, list):
            cells.update(map(str, row))
        elif isinstance(row, dict):
            cells.update(map(str, row.values()))
    return yes_if({is_value(cell) for cell in cells - {STAR}} == {True, False})


def is_slip(label: Label, cell: str, tally: Tally) -> Answer:
    """An undeclared label may be a slip, if one of the rules below finds it unlike the others."""
    suspect = _Suspect(label, cell, tally)
    if isinstance(label, str):
        return first_to_speak((_text_among_numbers, _other_case, _lone_text, _unsplit), suspect)
    return first_to_speak((_leading_zero, _sign_beside_zero, _lone_outlier), suspect)


def _text_among_numbers(suspect: _Suspect) -> Answer:
    """Text may be a slip where any other label is a number."""
    return ambiguous_if(bool(suspect.tally.numbers))


def _other_case(suspect: _Suspect) -> Answer:
    """Outside words, text may be a slip if it is at least as common in another case."""
    label, _, tally = suspect
    if tally.in_words:
        return NO
    lowered = str(label).lower()
    twins = (other for other in tally.counts if other != label and str(other).lower() == lowered)
    return ambiguous_if(any(tally.counts[twin] >= tally.counts[label] for twin in twins))


def _lone_text(suspect: _Suspect) -> Answer:
    """Text may be a slip if it occurs once, where labels mostly recur."""
    return ambiguous_if(_is_lone(suspect, _CELLS_PER_TEXT))


def _unsplit(suspect: _Suspect) -> Answer:
    """Text that holds a separator, or a space between digits, may be several cells."""
    return ambiguous_if(re.search(r"[,;\t]|\d\s+\d", str(suspect.label)) is not None)


def _leading_zero(suspect: _Suspect) -> Answer:
    """A number with a leading zero may be two cells run together."""
    return ambiguous_if(re.fullmatch(r"0\d+", suspect.cell) is not None)


def _sign_beside_zero(suspect: _Suspect) -> Answer:
    """A bare sign may mark a missing value where 0 is a label."""
    return ambiguous_if(suspect.cell in ("+", "-") and 0 in suspect.tally.counts)


def _lone_outlier(suspect: _Suspect) -> Answer:
    """A number may be a slip if it occurs once, further from the others than they are apart."""
    if not _is_lone(suspect, _CELLS_PER_NUMBER):
        return NO
    others = [number for number in suspect.tally.numbers if number != suspect.label]
    if not others:
        return NO
    reach = max(1, others[-1] - others[0])
    return ambiguous_if(not others[0] - reach <= Fraction(suspect.label) <= others[-1] + reach)


def _is_lone(suspect: _Suspect, cells_per_label: int) -> bool:
    label, _, tally = suspect
    return tally.counts[label] == 1 and tally.cells >= cells_per_label * len(tally.counts)
