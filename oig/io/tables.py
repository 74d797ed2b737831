"""Tables as people save them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from oig.exact import Float, as_number
from oig.io.text import Source, name_of, read_text
from oig_solvers.support.errors import InputError

T = TypeVar("T")

_SEPARATORS = "\t;|,"  # the comma is last because it may be a decimal one
_COMMENT = re.compile(r"""^"?(#(?![A-Z/0]+[!?]?\b|[,;\t])|%|//|```).*|\s+(#|%|//)(\s[^"]*)?$""")
_QUOTED = re.compile(r'"[^"]*"')


@dataclass
class Table:
    """The non-empty rows of a text table, with their line numbers."""

    name: str
    rows: list[list[str]]
    lines: Sequence[int]
    separator: str | None = None  # None for white space
    unit: str = "line"  # what `lines` counts
    titles: int = 0  # lines of prose that were skipped

    @staticmethod
    def of(name: str, rows: Iterable[Iterable[object]]) -> "Table":
        """From rows that are not text, such as JSON's or a DataFrame's."""
        cells = [[_spelt(cell) for cell in row] for row in rows]
        return Table(name, cells, range(1, len(cells) + 1), unit="row")

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.unit} {self.lines[row]}: {cause}")

    def drop(self, count: int) -> None:
        self.rows, self.lines = self.rows[count:], self.lines[count:]

    def parse(self, read: Callable[[list[str]], T]) -> list[T]:
        """Read every row, and put the line into the message of any that is bad."""
        results = []
        for r, row in enumerate(self.rows):
            try:
                results.append(read(row))
            except InputError as error:
                raise self.error(r, str(error)) from None
        return results

    def require_rectangle(self, hint: str = "") -> None:
        width = Counter(map(len, self.rows)).most_common(1)[0][0]
        for r, row in enumerate(self.rows):
            if len(row) != width:
                raise self.error(r, f"this row has {len(row)} entries, others have {width}{hint}")


def _spelt(cell: object) -> str:
    """A cell as text. A float's own digits would turn 1/3 into 0.3333333333333333."""
    exact = as_number(cell) if isinstance(cell, Float) else None
    if exact is not None and exact != as_number(str(cell)):
        return str(exact)
    return str(cell).strip()


def parse_table(text: str, name: str) -> Table:
    """Split text into cells, less comments, empty rows and columns, and titles."""
    text = unicodedata.normalize("NFC", text)
    if re.match(r"\s*(\w+\()?\[\s*\[", text):  # nested lists, on one line or on many
        text = re.sub(r"\] *, *\[", "]\n[", text[text.index("[") :])
    lines = [line.strip(" \r\n\xa0\x1a\ufeff") for line in io.StringIO(text, newline=None)]
    if any(mark in text for mark in ("#", "%", "//", "```")):
        lines = [_COMMENT.sub("", line) for line in lines]
    if "[" in text or "(" in text:  # rows printed as lists or tuples
        lines = [line.strip("[](), ") if line.startswith(("[", "(")) else line for line in lines]
    separator = _separator(lines)
    if separator != ";" and ";" in text:  # as MATLAB ends its rows
        lines = [line.removesuffix(";") for line in lines]
    rows, numbers, above = [], [], list[str]()
    for number, cells in _split(lines, separator, name):
        if any(cells) and not (separator == "|" and _is_rule(cells, above)):
            rows.append(cells)
            numbers.append(number)
        above = cells
    if not rows:
        raise InputError(f"{name} has no rows")
    table = Table(name, rows, numbers, separator, titles=_titles(rows))
    table.drop(table.titles)
    if separator is not None:
        _drop_empty_margins(table.rows)
    return table


def read_table(source: Source) -> Table:
    return parse_table(read_text(source), name_of(source))


def _separator(lines: list[str]) -> str | None:
    """The separator that most of the last lines hold, if half of them do."""
    last = [_QUOTED.sub("x", line).strip() for line in islice(filter(None, lines[::-1]), 200)]
    last = [line.removesuffix(";") for line in last]
    counts = {mark: sum(mark in line for line in last) for mark in _SEPARATORS}
    best = max(counts, key=counts.__getitem__)
    mixed = best == "\t" and any("\t" not in line and " " in line for line in last[: counts[best]])
    return best if 2 * counts[best] >= len(last) > 0 and not mixed else None


def _split(lines: list[str], separator: str | None, name: str) -> Iterator[tuple[int, list[str]]]:
    if separator is None and not any('"' in line for line in lines):
        yield from enumerate((line.split() for line in lines), 1)
        return
    spaced = lines if separator else (line.replace("\t", " ") for line in lines)
    reader = csv.reader(
        (line + "\n" for line in spaced), delimiter=separator or " ", skipinitialspace=True
    )
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}") from None


def _is_rule(cells: list[str], above: list[str]) -> bool:
    """Whether this is the line under a Markdown header, and not a row of minus signs."""
    text, headed = "|".join(cells), any(c[:1].isalnum() for c in above)
    return bool(re.fullmatch("[-:|]+", text)) and (headed or "--" in text)


def _titles(rows: list[list[str]]) -> int:
    """How many leading rows are prose: of another width than the body, and unlike any of it."""
    width = sum(map(bool, rows[-1]))
    for r, row in enumerate(rows[:-1]):
        filled = [cell for cell in row if cell]
        body = rows[max(r + 1, len(rows) - 1000) :]
        cells = {cell for below in body for cell in below if sum(map(bool, below)) == width}
        letters = set(filter(str.isalpha, "".join(filled)))
        if width == 1:  # words, so compare characters
            foreign = letters - set("".join(cells))
            misfit = len(max(rows[-1])) not in (len("".join(row)), len(row[0]))
            phrase = len(row) > 1 and not foreign.isdisjoint(row[0])
            prose = len(foreign) > 1 and (misfit or phrase)
        else:
            # One cell short may be a header over a name column, unless a header follows it.
            last = len(filled) == width - 1 and not any(map(str.isalpha, "".join(rows[r + 1][1:])))
            names = len({below[0] for below in body}) == len(body) or not row[0]
            header = len(filled) in (width, len(rows[-1])) or (
                last and names and (width > 2 or not row[0])
            )
            wordy = any(
                len(cell) > 1 and cell[0].isalpha() and cell not in cells for cell in filled
            )
            familiar = row[0] in cells - {""} or any(c.isalpha() and c in cells for c in row[:2])
            prose = wordy and not (header or familiar or (not row[0] and len(filled) > 1))
        if not prose:
            return r
    return len(rows) - 1


def _drop_empty_margins(rows: list[list[str]]) -> None:
    width = max(map(len, rows))
    while not any(len(row) >= width and row[width - 1] for row in rows):
        width -= 1
    margin = 0
    while not any(row[margin] for row in rows):
        margin += 1
    if margin or any(len(row) > width for row in rows):
        rows[:] = [row[margin:width] for row in rows]
