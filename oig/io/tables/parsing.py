"""Splitting text into a table, as people save them."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator

from oig.io.format import File
from oig.io.rules import AMBIGUOUS, NO, YES, layout
from oig.io.table import Table
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import counted

_EXAMPLE_ROWS = 200  # from the end, against which a line is judged
_PADDING = " \r\n\xa0\x1a\ufeff"  # with a no-break space, DOS's end of file and a byte order mark


def read_plain_table(file: File) -> Table:
    return parse_table(file.text, file.name)


def parse_table(text: str, name: str, may_be_empty: bool = False) -> Table:
    """Split text into cells, less comments, empty rows and columns, and titles."""
    text = unicodedata.normalize("NFC", text)
    whole_lines = [line.strip(_PADDING) for line in io.StringIO(text, newline=None)]
    lines = whole_lines
    marked = set()  # the numbers of lines that open like a comment, and may be rows
    if any(mark in text for mark in layout.COMMENT_MARKS):
        lines = [line[: layout.find_comment(line)] for line in whole_lines]
        marked = {at for at, line in enumerate(lines, 1) if line.startswith(layout.COMMENT_MARKS)}
    unmarked = [line for at, line in enumerate(lines, 1) if at not in marked] if marked else lines
    separator = layout.find_separator(unmarked if any(unmarked) else lines)
    if layout.mixes_separators(lines, separator) is AMBIGUOUS:
        cure = "use one separator throughout, or quote the first cell of a row"
        raise InputError(f"{name}: spaces may part its cells, as well as commas; {cure}")

    numbered = _split(lines, separator, name)
    if separator == "|":
        numbered = _without_markdown_rules(numbered)
    rows = {number: cells for number, cells in numbered if any(cells)}
    table = Table(name, list(rows.values()), list(rows), separator)
    if separator is not None and lines is not whole_lines:
        _refuse_cut_names(table, lines, whole_lines)
    if marked and table.rows:
        _drop_commented_out(table, marked)
    if not table.rows:
        if may_be_empty:
            return table
        raise InputError(f"{name} has no rows")

    titles = _count_titles(table.rows)
    if titles:
        table.keep(range(titles, len(table.rows)))
        table.notes = [*table.notes, f"{counted(titles, 'title line')} skipped"]
    if separator is not None:
        table.rows = _without_empty_margins(table.rows)
    return table


def _drop_commented_out(table: Table, marked: set[int]) -> None:
    """Of the rows on the `marked` lines, keep those whose mark is part of a name."""
    unmarked = [row for at, row in zip(table.lines, table.rows, strict=True) if at not in marked]
    width = len((unmarked or table.rows)[-1])
    examples = [row for row in unmarked[-_EXAMPLE_ROWS:] if len(row) == width]
    initials = {cell[:1] for row in table.rows if len(row) == width for cell in row[1:]}
    around = layout.Surroundings(examples, initials, table.has_separator)
    kept: list[int] = []
    for r, (at, row) in enumerate(zip(table.lines, table.rows, strict=True)):
        answer = NO
        if at in marked:
            answer = layout.is_commented_out(row, not kept, around)
        if answer is AMBIGUOUS:
            cure = "quote the name, or put a space after the mark of a comment"
            raise table.error(r, f"{row[0]!r} may be a name or start a comment; {cure}")
        if answer is NO:
            kept.append(r)
    if len(kept) < len(table.rows):
        table.notes = [f"{counted(len(table.rows) - len(kept), 'line')} skipped as commented out"]
        table.keep(kept)


def _refuse_cut_names(table: Table, lines: list[str], whole_lines: list[str]) -> None:
    """Between separators a name may hold spaces, so `Team # 1` need not end in a comment."""
    for r, at in enumerate(table.lines):
        remark = whole_lines[at - 1][len(lines[at - 1]) :]
        last = table.rows[r][-1]
        if remark and any(map(str.isalpha, last)):
            cure = "quote the cell, or give the comment a line of its own"
            raise table.error(r, f"{remark.strip()!r} may be a comment or part of {last!r}; {cure}")


def _split(lines: list[str], separator: str | None, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells."""
    if separator is None:
        if not any('"' in line for line in lines):
            yield from enumerate(map(str.split, lines), 1)
            return
        lines = [line.replace("\t", " ") for line in lines]
    ended = (line + "\n" for line in lines)  # a quoted cell may span lines
    reader = csv.reader(ended, delimiter=separator or " ", skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}") from None


def _without_markdown_rules(
    numbered: Iterable[tuple[int, list[str]]],
) -> Iterator[tuple[int, list[str]]]:
    above: list[str] = []
    for number, cells in numbered:
        if layout.is_markdown_rule(cells, above) is not YES:
            yield number, cells
        above = cells


def _count_titles(rows: list[list[str]]) -> int:
    """How many leading rows are titles. The last row never is."""
    titles = 0
    while titles < len(rows) - 1 and layout.is_title(rows, titles) is YES:
        titles += 1
    # One cell above a lone column is its header, or above letters perhaps a label.
    while titles and len(rows[titles - 1]) == len(rows[-1]) == 1:
        titles -= 1
        if not any(map(str.isalpha, rows[-1][0])):
            break
    return titles


def _without_empty_margins(rows: list[list[str]]) -> list[list[str]]:
    widest = max(map(len, rows))
    end = widest
    while not any(len(row) >= end and row[end - 1] for row in rows):
        end -= 1
    start = 0
    while not any(row[start] for row in rows):
        start += 1
    if start == 0 and end == widest:
        return rows
    return [row[start:end] for row in rows]
