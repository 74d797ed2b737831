"""An adjacency list, as networkx writes it: on each line a vertex, and then its neighbours.

The format has no quotes. networkx writes any name, and its reader cuts one at a `#` or a space.
"""

import re

import numpy as np

from oig.io.format import File, Format, Hints
from oig.io.graphs import require_vertices
from oig.io.lines import content_of, error_at, shown
from oig.io.records import GraphRecord
from oig.io.text import decode
from oig_solvers.support.errors import InputError

_GROWTH = 40  # bytes of memory for a byte of text
_COMMAND = re.compile(rb"\A#.*(?=\n# GMT )")  # networkx's first line
_COMMENT = re.compile(rb"#(?<!\S#)(?![\w\x80-\xff]).*")
_PUNCTUATED = re.compile(rb"[,:;]\Z|\A\{|\A-[->]\Z")  # as in `1: 2, 3`, `(0, 1)` or `1 -> 2`
_FORM = "an adjacency list has only names, with spaces between them"


def read_graph(file: File, hints: Hints) -> GraphRecord:
    file.read_bytes(_GROWTH)
    content = _COMMENT.sub(b"", _COMMAND.sub(b"", content_of(file)))
    if b"#" in content:
        cause = "this # may be in a name; put spaces around it, or use a format with quotes"
        raise error_at(file.name, content, content.index(b"#"), cause)

    index: dict[bytes, int] = {}
    tails: list[int] = []
    heads: list[int] = []
    for line in content.splitlines():
        vertices = [index.setdefault(name, len(index)) for name in line.split()]
        neighbours = vertices[1:]
        tails += vertices[:1] * len(neighbours)
        heads += neighbours
    require_vertices(file, len(index))

    for name in index:
        if _PUNCTUATED.search(name) or (not heads and re.search(rb"[,;]", name)):
            raise InputError(f"{file.name}: {shown(name)} is not one name; {_FORM}")
    names = [decode(name, file.name) for name in index]
    return GraphRecord(np.array([tails, heads], np.int64).T, names)


FORMAT = Format("adjacency list", (".adjlist",), read_graph=read_graph)
