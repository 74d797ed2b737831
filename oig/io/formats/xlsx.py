"""An Excel workbook with one filled sheet: its values, as they were last computed."""

import io
import re
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from oig.io.format import File, Format
from oig.io.libraries import library_reading
from oig.io.rules import YES, layout
from oig.io.table import Table
from oig.io.text import TEXT_GROWTH
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.text import counted

if TYPE_CHECKING:
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet.worksheet import Worksheet

MAX_SHEET_ROWS = 1 << 20  # Excel's own limit
MAX_SHEET_CELLS = 5_000_000  # empty ones included, since openpyxl yields them too

# Programs that compute nothing store 0 for every formula, and leave this request for Excel.
_UNCOMPUTED = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")

_Rows = dict[int, list[object]]  # by their numbers in the sheet


def read_table(file: File) -> Table:
    with library_reading(file, "a workbook"):
        sheets = _filled_sheets(file)
    if not sheets:
        raise InputError(f"{file.name} has no rows")
    if len(sheets) > 1:
        names = ", ".join(map(repr, sheets))
        cure = "save the one that you mean by itself"
        raise InputError(f"{file.name} has several filled sheets ({names}); {cure}")

    ((title, rows),) = sheets.items()
    cells = Table.of(file.name, rows.values()).rows
    titles = 0
    while titles < len(cells) - 1 and layout.is_title(cells, titles) is YES:
        titles += 1
    notes = [f"sheet {title!r}"]
    if titles:
        notes.append(f"{counted(titles, 'title line')} skipped")
    grid = _without_margins(cells[titles:])
    return Table(file.name, grid, list(rows)[titles:], separator="\t", unit="row", notes=notes)


def _filled_sheets(file: File) -> dict[str, _Rows]:
    import zipfile

    from openpyxl import load_workbook

    content = file.read_bytes()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        # zipfile never unpacks more than a member declares.
        size = sum(member.file_size for member in archive.infolist())
        require_memory(TEXT_GROWTH * size, f"unpacking {file.name}")
        is_computed = _UNCOMPUTED.search(archive.read("xl/workbook.xml")) is None

    # openpyxl shows a cell's value or its formula, and never both.
    with (
        closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as values,
        closing(load_workbook(io.BytesIO(content), read_only=True)) as formulas,
    ):
        sheets = {
            sheet.title: _filled_rows(sheet, typed, is_computed, file.name)
            for sheet, typed in zip(values.worksheets, formulas.worksheets, strict=True)
        }
    return {title: rows for title, rows in sheets.items() if rows}


def _filled_rows(values: Worksheet, formulas: Worksheet, is_computed: bool, name: str) -> _Rows:
    """The rows that hold something, all of one length."""
    rows: _Rows = {}
    both = zip(_every_row(values, name), _every_row(formulas, name), strict=True)
    for number, (shown, typed) in enumerate(both, 1):
        for cell, source in zip(shown, typed, strict=True):
            is_stored = cell.value is not None or cell.data_type == "str"  # which may be empty
            if source.data_type == "f" and not (is_stored and is_computed):
                cause = f"the formula in {source.coordinate} has no stored value"
                raise InputError(f"{name}: {cause}; open the workbook and save it again")
        row: list[object] = ["" if cell.value is None else cell.value for cell in shown]
        if any(str(value).strip() for value in row):
            rows[number] = row
    width = max(map(len, rows.values()), default=0)
    return {number: row + [""] * (width - len(row)) for number, row in rows.items()}


def _every_row(sheet: Worksheet, name: str) -> Iterator[tuple[ReadOnlyCell, ...]]:
    """A sheet declares its size, but may be wrong, and openpyxl would stop there."""
    what = f"cells in a sheet of {name}"
    require((sheet.max_row or 0) * (sheet.max_column or 0), MAX_SHEET_CELLS, what)
    sheet.reset_dimensions()
    width = 1
    for height, row in enumerate(sheet.iter_rows(), 1):
        width = max(width, len(row))
        require(height, MAX_SHEET_ROWS, f"rows in a sheet of {name}")
        require(height * width, MAX_SHEET_CELLS, what)
        yield row


def _without_margins(rows: list[list[str]]) -> list[list[str]]:
    filled = [j for j, column in enumerate(zip(*rows, strict=True)) if any(column)]
    return [row[filled[0] : filled[-1] + 1] for row in rows]


FORMAT = Format(
    "Excel workbook",
    (".xlsx", ".xlsm"),
    banner=r"PK\x03\x04(?s:.*?)xl/(workbook\.xml|worksheets/)",
    read_table=read_table,
)
