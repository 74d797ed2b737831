"""GML: nested lists of keys and values, as in `graph [ node [ id 1 ] … ]`.

networkx's reader refuses repeated edges, repeated labels and UTF-8, which public files have.
"""

import html
import re
from typing import NamedTuple

import numpy as np

from oig.io.format import File, Format, Hints
from oig.io.graphs import graph_record, labelled, require_one_graph, require_vertices
from oig.io.lines import content_of, error_at, shown
from oig.io.records import Amounts, GraphRecord
from oig.io.text import decode
from oig.io.weights import Wanted, is_usual, of_attribute
from oig_solvers.support.errors import InputError

_GROWTH = 40  # bytes of memory for a byte of GML
_BANNER = (
    r'(?:\s*+(?:#[^\r\n]*+|(?:Creator|Version)\s++(?:"[^"]*+"|[\d.]++)))*+'
    r"\s*+graph\s*+\[\s*+[A-Za-z#]"
)
_GAP = rb"(?:\s++|#[^\n]*+)*+"
_STEP = re.compile(
    _GAP + rb"(?:(?P<key>[A-Za-z_][\w.-]*+)" + _GAP + rb'(?P<value>\[|"[^"]*+"|[^\s"\[\]]++)'
    rb"|(?P<close>\])|(?P<end>\Z)|(?P<stray>\S++))"
)
_INTEGER = re.compile(rb"[-+]?\d{1,100}")
_ENTITY = re.compile(r"&#?\w{1,32};")
_WEIGHTS = (b"weight", b"value")


class _List(NamedTuple):
    start: int  # in the file
    values: dict[bytes, list[bytes]]  # by key
    lists: dict[bytes, list[_List]]


class _Document(NamedTuple):
    name: str
    content: bytes

    def error(self, place: int, cause: str) -> InputError:
        return error_at(self.name, self.content, place, cause)

    def parse(self) -> _List:
        opened = [_List(0, {}, {})]
        for step in _STEP.finditer(self.content):
            key, value = step.group("key", "value")
            if value == b"[":
                inner = _List(step.start("key"), {}, {})
                opened[-1].lists.setdefault(key, []).append(inner)
                opened.append(inner)
            elif key:
                opened[-1].values.setdefault(key, []).append(value)
            elif step["close"] and len(opened) > 1:
                opened.pop()
            elif step["end"] is None:
                found = step["close"] or step["stray"]
                raise self.error(step.end(), f"expected a GML key and its value at {shown(found)}")
        if len(opened) > 1:
            raise self.error(opened[-1].start, "this list is never closed")
        return opened[0]

    def only(self, owner: _List, key: bytes) -> str:
        """The one value of that key."""
        values = owner.values.get(key, ())
        if len(values) != 1:
            raise self.error(owner.start, f"expected one {key.decode()} in this list")
        if _INTEGER.fullmatch(values[0]):
            return str(int(values[0]))
        return self.text(values[0])

    def label(self, node: _List) -> str | None:
        values = node.values.get(b"label")
        return self.text(values[0]) if values else None

    def text(self, value: bytes) -> str:
        quoted = decode(value, self.name)
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), quoted.strip('"'))


def read_graph(file: File, hints: Hints) -> GraphRecord:
    file.read_bytes(_GROWTH)
    document = _Document(file.name, content_of(file))
    graphs = document.parse().lists.get(b"graph", [])
    require_one_graph(file, len(graphs))
    (graph,) = graphs
    nodes = graph.lists.get(b"node", [])
    edges = graph.lists.get(b"edge", [])
    for part in (graph, *nodes):
        if b"graph" in part.lists:
            raise document.error(part.start, "this list holds another graph; give one at a time")
    require_vertices(file, len(nodes))

    index: dict[str, int] = {}
    for vertex, node in enumerate(nodes):
        name = document.only(node, b"id")
        if index.setdefault(name, vertex) != vertex:
            raise document.error(node.start, f"an earlier node has the id {name!r}")
    ends = [_end(document, edge, key, index) for edge in edges for key in (b"source", b"target")]
    weights = None
    notes: list[str] = []
    if hints.weight is not None:
        weights, *notes = _weights(document, edges, hints.weight)
    record = graph_record(
        np.array(ends, np.int64).reshape(-1, 2),
        list(index),
        weighted=any(key in edge.values for edge in edges for key in _WEIGHTS),
        directed=graph.values.get(b"directed") == [b"1"],
        weights=weights,
        notes=notes,
    )._replace(is_multigraph=graph.values.get(b"multigraph") == [b"1"])
    return labelled(record, [document.label(node) for node in nodes])


def _weights(document: _Document, edges: list[_List], wanted: Wanted) -> tuple[Amounts, str]:
    keys = _WEIGHTS if is_usual(wanted) else (str(wanted).encode(),)
    key = next((key for key in keys if any(key in edge.values for edge in edges)), keys[0])

    def blame(edge: int, cause: str) -> InputError:
        return document.error(edges[edge].start, cause)

    values = [document.only(edge, key) if key in edge.values else None for edge in edges]
    return of_attribute(document.name, key.decode(), values, blame)


def _end(document: _Document, edge: _List, key: bytes, index: dict[str, int]) -> int:
    name = document.only(edge, key)
    if name not in index:
        raise document.error(edge.start, f"no node has the id {name!r}")
    return index[name]


FORMAT = Format("GML", (".gml",), _BANNER, read_graph=read_graph, names_weights=True)
