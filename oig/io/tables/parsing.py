"""Splitting text into a table, as people save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator

from oig.io.format import File
from oig.io.rules import YES, layout
from oig.io.table import Table
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import counted

_PADDING = " \r\n\xa0\x1a\ufeff"  # with a no-break space, DOS's end of file and a byte order mark


def read_plain_table(file: File) -> Table:
    return parse_table(file.text, file.name)


def parse_table(text: str, name: str) -> Table:
    """Split text into cells, less comments, empty rows and columns, and titles."""
    lines = _bare_lines(text)
    separator = layout.find_separator(lines)
    if separator != ";" and ";" in text:  # as MATLAB ends its rows
        lines = [line.removesuffix(";") for line in lines]

    numbered = _split(lines, separator, name)
    if separator == "|":
        numbered = _without_markdown_rules(numbered)
    rows = []
    numbers = []
    for number, cells in numbered:
        if any(cells):
            rows.append(cells)
            numbers.append(number)
    if not rows:
        raise InputError(f"{name} has no rows")

    titles = _count_titles(rows)
    del rows[:titles], numbers[:titles]
    if separator is not None:
        rows = _without_empty_margins(rows)
    notes = [f"{counted(titles, 'title line')} skipped"] if titles else []
    return Table(name, rows, numbers, separator, notes=notes)


def _bare_lines(text: str) -> list[str]:
    """Every line, less padding, comments and the brackets around a row."""
    text = unicodedata.normalize("NFC", text)
    if layout.is_nested_lists(text) is YES:
        text = re.sub(r"\] *, *\[", "]\n[", text[text.index("[") :])
    lines = [line.strip(_PADDING) for line in io.StringIO(text, newline=None)]
    if any(mark in text for mark in layout.COMMENT_MARKS):
        lines = [line[: layout.find_comment(line)] for line in lines]
    if "[" in text or "(" in text:
        lines = [
            line.strip("[](), ") if layout.is_bracketed_row(line) is YES else line for line in lines
        ]
    return lines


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
