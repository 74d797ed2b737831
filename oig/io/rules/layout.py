"""Rules for what in a text is the table, and where its cells part."""

import re
from collections.abc import Collection, Sequence
from itertools import islice
from string import digits
from typing import NamedTuple

from oig.io.rules import NO, YES, Answer, ambiguous_if, yes_if
from oig.io.rules.cells import Rows, is_numeral

COMMENT_MARKS = ("#", "%", "//", "```")
_SURE_COMMENT = re.compile(r"(#|%|//)( |$)|##|%%|```")
_REMARK = re.compile(r'\s+(#|%|//)(\s[^"]*)?$')
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_TUPLES = re.compile(r"[-\d]+(,[-\d]+)+(\s+[-\d]+(,[-\d]+)+)+")
_SPACED_START = re.compile(r'([^",]*?[^\s",])(?:\s?[:=] [^\s,]+| +[-+]?[\d.]+),')
_SEPARATORS = "\t;|,"  # the comma is last because it may be a decimal one
_LINES_FOR_SEPARATOR = 200  # from the end, where there are no titles
_ROWS_FOR_TITLE = 1000  # likewise


def find_comment(line: str) -> int | None:
    """A comment starts at a `#`, `%` or `//` that stands alone, or at a Markdown fence."""
    if _SURE_COMMENT.match(line):
        return 0
    remark = _REMARK.search(line)
    return None if remark is None else remark.start()


class Surroundings(NamedTuple):
    """What the rest of a table tells about a line that opens like a comment."""

    rows: Rows  # some that do not open so, of the usual length
    initials: Collection[str]  # of the cells past the first, in all rows of that length
    separated: bool


def is_commented_out(row: Sequence[str], is_above: bool, around: Surroundings) -> Answer:
    """A line such as `#ai,ml` is a comment if it has another length, or is words above numbers.

    Otherwise it is a row where later cells start so too, or between separators where its first
    cell is unlike the others' without the mark. What is left may be either.
    """
    mark = row[0][0]
    others = around.rows
    if len(row) == 1 or (others and len(row) != len(others[0])):
        return YES
    if mark in around.initials or row[0] in ("#", "#N/A"):
        return NO
    are_words = not any(map(is_numeral, row[1:]))
    if is_above and are_words and others and all(is_numeral(other[-1]) for other in others):
        return YES
    stem = row[0].lstrip(mark).rstrip(digits)
    is_like_others = any(other[0].rstrip(digits) == stem for other in others)
    return ambiguous_if(is_like_others or not around.separated)


def find_separator(lines: Sequence[str]) -> str | None:
    """The separator is the mark that most of the last lines hold, if at least half of them do.

    Otherwise white space parts the cells, as it does where the final lines have spaces for tabs,
    and between pieces such as `0,1 1,1`.
    """
    last = [
        _QUOTED.sub("x", line).strip().removesuffix(";")
        for line in islice(filter(None, reversed(lines)), _LINES_FOR_SEPARATOR)
    ]
    holding = {mark: sum(mark in line for line in last) for mark in _SEPARATORS}
    best = max(holding, key=holding.__getitem__)
    if not last or 2 * holding[best] < len(last):
        return None
    if best == "\t" and any("\t" not in line and " " in line for line in last[: holding[best]]):
        return None
    return None if all(map(_SPACED_TUPLES.fullmatch, last)) else best


def mixes_separators(lines: Sequence[str], separator: str | None) -> Answer:
    """Lines such as `h1: 0,1` or `1 2 0,5`, each with a start of its own, may part in two ways."""
    last = list(islice(filter(None, reversed(lines)), _LINES_FOR_SEPARATOR))
    starts = {found[1] for line in last if (found := _SPACED_START.match(line))}
    return ambiguous_if(separator == "," and len(starts) == len(last) > 1)


def is_markdown_rule(cells: Sequence[str], above: Sequence[str]) -> Answer:
    """Dashes between bars are no row of minus signs if they are long, or stand under a header."""
    text = "|".join(cells)
    is_dashes = re.fullmatch("[-:|]+", text) is not None
    return yes_if(is_dashes and ("--" in text or any(cell[:1].isalnum() for cell in above)))


def is_title(rows: Rows, r: int) -> Answer:
    """A row above the table is a title if it is prose, and unlike the last rows."""
    width = _filled(rows[-1])
    body = rows[max(r + 1, len(rows) - _ROWS_FOR_TITLE) :]
    usual = {cell for below in body if _filled(below) == width for cell in below}
    if width == 1:
        return _is_title_over_words(rows[r], usual, len(max(rows[-1])))
    return yes_if(_is_prose(rows[r], usual) and not _fits_as_header(rows, r, body))


def _is_title_over_words(row: Sequence[str], words: set[str], length: int) -> Answer:
    """Over words, a title has two letters that they lack, and is a phrase or of another length."""
    text = "".join(row)
    foreign = set(filter(str.isalpha, text)) - set("".join(words))
    is_misfit = length not in (len(text), len(row[0]))
    is_phrase = len(row) > 1 and not foreign.isdisjoint(row[0])
    return yes_if(len(foreign) > 1 and (is_misfit or is_phrase))


def _is_prose(row: Sequence[str], usual: set[str]) -> bool:
    """Whether it has a word that the body lacks, and does not start as the body's rows do."""
    has_new_word = any(len(cell) > 1 and cell[0].isalpha() and cell not in usual for cell in row)
    starts_as_usual = row[0] != "" and row[0] in usual
    has_usual_word = any(cell.isalpha() and cell in usual for cell in row[:2])
    return has_new_word and not starts_as_usual and not has_usual_word


def _fits_as_header(rows: Rows, r: int, body: Rows) -> bool:
    """Whether it is as wide as the table, or lacks just the cell over a column of names."""
    row = rows[r]
    width = _filled(rows[-1])
    has_empty_corner = row[0] == ""
    if _filled(row) in (width, len(rows[-1])):
        return True
    if has_empty_corner and (_filled(row) > 1 or width == 2):
        return True
    later = {cell for below in body[1:] for cell in below}
    header_follows = any(map(str.isalpha, "".join(set(rows[r + 1][1:]) - later)))
    if _filled(row) != width - 1 or header_follows:
        return False
    is_over_names = len({below[0] for below in body}) == len(body)
    return has_empty_corner or (is_over_names and width > 2)


def _filled(row: Sequence[str]) -> int:
    return len(row) - row.count("")
