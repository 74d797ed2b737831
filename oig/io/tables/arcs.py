"""Writing rows of vertices' names, so that they read back as they came."""

import re

import numpy as np

from oig.arguments import in_quotes
from oig.io.output import defused, writing
from oig.io.records import OrientationRecord
from oig.io.text import Source

_NEEDS_QUOTES = re.compile(r'^(#|%|//|```|[\[({]|$)|[",;|\t\r\n]|\s(#|%|//)')
_ROWS_AT_ONCE = 1 << 12


def write_arcs(
    path: Source, orientation: OrientationRecord, separator: str, has_header: bool = False
) -> None:
    """A column's values are spelt once, however many rows hold them."""
    columns = [
        np.array([_spelt(value, separator) for value in values], object)[indices]
        for values, indices in orientation.columns
    ]
    with writing(path) as file:
        if has_header:
            file.write(separator.join(orientation.heading) + "\n")
        for start in range(0, len(columns[0]), _ROWS_AT_ONCE):
            cells = (column[start : start + _ROWS_AT_ONCE].tolist() for column in columns)
            file.write("\n".join(map(separator.join, zip(*cells, strict=True))) + "\n")


def _spelt(name: object, separator: str) -> str:
    """A name is quoted if a reader could take any of it for a separator or a comment."""
    cell = str(defused(name) if separator == "," else name)  # a spreadsheet opens only CSV
    if _NEEDS_QUOTES.search(cell) or (separator == " " and len(cell.split()) > 1):
        return in_quotes(cell)
    return cell
