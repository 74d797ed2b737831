"""Cells of text that remember where they stood, so that an error can name the line."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass

from oig.exact import Float, as_number
from oig.io.rules import AMBIGUOUS, YES, Answer
from oig.io.rules.names import find_similar
from oig_solvers.support.errors import InputError, option
from oig_solvers.support.text import counted

_DIGITS = 10  # that no column's number has


@dataclass
class Table:
    """The non-empty rows of a table, with their line numbers."""

    name: str
    rows: list[list[str]]
    lines: Sequence[int]
    separator: str | None = None  # None for white space
    unit: str = "line"  # what `lines` counts
    notes: Sequence[str] = ()  # what was skipped, for people
    has_header: bool | None = None  # if its format says so
    has_row_names: bool | None = None  # likewise

    @staticmethod
    def of(name: str, rows: Iterable[Iterable[object]]) -> Table:
        """From rows that are not text, such as JSON's or a DataFrame's."""
        cells = [[_spelt(cell) for cell in row] for row in rows]
        return Table(name, cells, range(1, len(cells) + 1), unit="row")

    @property
    def has_separator(self) -> bool:
        return self.separator is not None

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.unit} {self.lines[row]}: {cause}")

    def settle(self, answer: Answer, doubt: str, keyword: str) -> bool:
        """A rule's answer as a flag. If it is ambiguous, ask the user for that keyword."""
        if answer is AMBIGUOUS:
            cure = f"give {option(keyword, True)} or {option(keyword, False)}"
            raise self.error(0, f"{doubt}; {cure}")
        return answer is YES

    def said_of_header(self, header: bool | None, wanted: Sequence[str] | None) -> bool | None:
        """Whether there is one, if the user, the format, or a heading among `wanted` says."""
        if header is not None:
            return header
        if self.has_header is None and not all(map(str.isdecimal, wanted or ())):
            return True
        return self.has_header

    def find_columns(self, wanted: Sequence[str], heading: Sequence[str] | None) -> list[int]:
        """The places from 0 of columns that the user gave by heading, or else by number from 1."""
        width = len(self.rows[0])
        places = []
        for column in wanted:
            if heading is not None and heading.count(column) == 1:
                places.append(heading.index(column))
            elif column.isdecimal() and len(column) < _DIGITS and 1 <= int(column) <= width:
                places.append(int(column) - 1)
            else:
                cure = f"give a heading that occurs once, or a number from 1 to {width}"
                raise InputError(f"{self.name} has no column {column!r}; {cure}")
        if len(set(places)) < len(places):
            raise InputError(f"{self.name}: a column is given twice")
        return places

    def merge_similar(self, names: Iterable[str], merge: bool | None) -> dict[str, str]:
        """The earlier name that each later spelling stands for. If there are any, `merge` must say.

        `names` are distinct cells. What is merged is added to the notes.
        """
        similar = find_similar(names)
        if not similar or merge is False:
            return {}
        later, first = next(iter(similar.items()))
        if merge is None:
            row = next((r for r, cells in enumerate(self.rows) if later in cells), 0)
            cure = f"give {option('merge_similar', True)} or {option('merge_similar', False)}"
            raise self.error(row, f"{later!r} may be {first!r} typed in another way; {cure}")
        merged = f"{counted(len(similar), 'similar spelling')} merged, as {later!r} into {first!r}"
        self.notes = [*self.notes, merged]
        return similar

    def keep(self, rows: Sequence[int]) -> None:
        """Drop all but these rows."""
        self.lines = [self.lines[r] for r in rows]
        self.rows = [self.rows[r] for r in rows]

    def pop_header(self) -> list[str]:
        """Take the first row off."""
        self.lines = self.lines[1:]
        return self.rows.pop(0)

    def parse[T](self, read: Callable[[list[str]], T]) -> list[T]:
        """Read every row, and put the line into the message of any that is bad."""
        results = []
        for r, row in enumerate(self.rows):
            try:
                results.append(read(row))
            except InputError as error:
                raise self.error(r, str(error)) from None
        return results

    def require_rectangle(self, hint: str = "") -> None:
        self.require_equally_long(self.rows, hint)

    def require_equally_long(self, rows: Sequence[Sized], hint: str) -> None:
        """Refuse the first of `rows`, one for each of ours, that is not of the usual length."""
        lengths = Counter(map(len, rows))
        if len(lengths) == 1:
            return
        usual, _ = lengths.most_common(1)[0]
        r = next(r for r, row in enumerate(rows) if len(row) != usual)
        cause = f"this row has {len(rows[r])} entries, others have {usual}"
        raise self.error(r, f"{cause}; {hint}" if hint else cause)


def _spelt(cell: object) -> str:
    """A cell as text. A float's own digits would turn 1/3 into 0.3333333333333333."""
    exact = as_number(cell) if isinstance(cell, Float) else None
    if exact is not None and exact != as_number(str(cell)):
        return str(exact)
    return str(cell).strip()
