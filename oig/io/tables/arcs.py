"""Writing rows of vertices' names, so that they read back as they came."""

import re
from collections.abc import Iterable
from functools import cache

from oig.io.output import defused, writing
from oig.io.text import Source

_NEEDS_QUOTES = re.compile(r'^(#|%|//|```|[\[({]|$)|[",;|\t\r\n]|\s(#|%|//)')


def write_arcs(path: Source, rows: Iterable[Iterable[object]], separator: str) -> None:
    """A name is quoted if a reader could take any of it for a separator or a comment."""

    @cache
    def spelt(name: object) -> str:
        cell = str(defused(name) if separator == "," else name)  # a spreadsheet opens only CSV
        if _NEEDS_QUOTES.search(cell) or (separator == " " and len(cell.split()) > 1):
            return '"' + cell.replace('"', '""') + '"'
        return cell

    with writing(path) as file:
        file.writelines(separator.join(map(spelt, row)) + "\n" for row in rows)
