"""Rules for what in a text is the table, and where its cells part."""

import re
from collections.abc import Sequence
from itertools import islice

from oig.io.rules import Answer, yes_if
from oig.io.rules.cells import Rows

COMMENT_MARKS = ("#", "%", "//", "```")  # a text with none of them has no comment
_COMMENT = re.compile(
    r"""
    ^"? ( \# (?! [A-Z/0]+[!?]?\b | [,;\t] )  # but not a spreadsheet's #N/A, nor the heading #
        | % | // | ``` ) .*
    | \s+ ( \# | % | // ) ( \s[^"]* )? $
    """,
    re.VERBOSE,
)
_NESTED_LISTS = re.compile(r"\s*(\w+\()?\[\s*\[")
_QUOTED = re.compile(r'"[^"]*"')
_SEPARATORS = "\t;|,"  # the comma is last because it may be a decimal one
_LINES_FOR_SEPARATOR = 200  # from the end, where there are no titles
_ROWS_FOR_TITLE = 1000  # likewise


def find_comment(line: str) -> int | None:
    """A comment opens a line with `#`, `%`, `//` or a fence, or follows a mark between spaces."""
    comment = _COMMENT.search(line)
    return None if comment is None else comment.start()


def is_nested_lists(text: str) -> Answer:
    """A text that opens with `[[`, perhaps inside a call, is a list of rows as Python prints it."""
    return yes_if(_NESTED_LISTS.match(text) is not None)


def is_bracketed_row(line: str) -> Answer:
    """A line that opens with a bracket is a row printed as a list or a tuple."""
    return yes_if(line.startswith(("[", "(")))


def find_separator(lines: Sequence[str]) -> str | None:
    """The separator is the mark that most of the last lines hold, if at least half of them do.

    Otherwise white space parts the cells, as it does where the final lines have spaces for tabs.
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
    return best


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
    header_follows = any(map(str.isalpha, "".join(rows[r + 1][1:])))
    if _filled(row) != width - 1 or header_follows:
        return False
    is_over_names = len({below[0] for below in body}) == len(body)
    return has_empty_corner or (is_over_names and width > 2)


def _filled(row: Sequence[str]) -> int:
    return len(row) - row.count("")
