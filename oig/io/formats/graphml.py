"""GraphML, which keeps the names of the vertices. networkx writes it.

Only the structure and the weights are read. networkx's reader loses nested graphs, and fails on
mixed directions and on attributes that oig has no use for. A node that holds a graph is a vertex
too.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from oig.exact import as_number
from oig.io.format import File, Format, Hints
from oig.io.graphs import graph_record, require_one_graph, require_vertices, with_hyperedges
from oig.io.libraries import library_reading, to_networkx
from oig.io.output import writing
from oig.io.records import Amounts, GraphRecord
from oig.io.text import Source
from oig.io.weights import USUAL, Wanted, is_usual, not_held, of_attribute, spelt
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import counted

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_GROWTH = 30  # bytes of memory for a byte of XML
_BANNER = r"(?s)(?>\s*<!--.*?-->|\s*<(?:\?|!DOCTYPE)[^>]*>)*+\s*<(?:\w+:)?graphml[\s>]"
_STRUCTURE = ("graph", "node", "edge", "hyperedge")  # what may hold more of the graph
_IGNORED = "attributes ignored"
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"

_Parts = dict[str, list["Element"]]
"""Elements by their tag, in the file's order."""


def read_graph(file: File, hints: Hints) -> GraphRecord:
    from xml.etree.ElementTree import fromstring

    with library_reading(file, "GraphML"):
        root = fromstring(file.read_bytes(_GROWTH))
    if _tag(root) != "graphml":
        raise InputError(f"{file.name} is XML, but not GraphML")
    require_one_graph(file, len(_children(root, "graph")))
    parts = _parts(root)
    if parts["locator"] or parts["include"]:
        raise InputError(f"{file.name} keeps a part of its graph in another file")

    index = _declared(file, parts["node"])
    edges = [_ends(file, edge) for edge in parts["edge"] + parts["hyperedge"]]
    members = [index.setdefault(end, len(index)) for edge in edges for end in edge]
    require_vertices(file, len(index))
    notes = list(_notes(parts, undeclared=len(index) - len(parts["node"])))
    weights = None
    if hints.weight is not None:
        weights, note = _weights(file, parts, hints.weight)
        notes = [*(f"other {kept}" if kept == _IGNORED else kept for kept in notes), note]
    record = graph_record(
        np.array(members, np.int64),
        list(index),
        weighted=_has_weights(parts),
        directed=_has_directions(parts),
        weights=weights,
        notes=notes,
    )
    if not parts["hyperedge"]:
        return record._replace(ends=record.ends.reshape(-1, 2))
    return with_hyperedges(record, np.repeat(np.arange(len(edges)), list(map(len, edges))))


def _tag(element: Element) -> str:
    """Less its namespace, which writers spell in several ways or leave out."""
    return element.tag.rpartition("}")[2]


def _children(element: Element, tag: str) -> list[Element]:
    return [child for child in element if _tag(child) == tag]


def _parts(root: Element) -> _Parts:
    """At any depth, but not inside `data`, where any XML may stand."""
    parts: _Parts = defaultdict(list)
    waiting = list(reversed(root))
    while waiting:
        element = waiting.pop()
        tag = _tag(element)
        parts[tag].append(element)
        if tag in _STRUCTURE:
            waiting.extend(reversed(element))
    return parts


def _attribute(file: File, element: Element, key: str) -> str:
    value = element.get(key)
    if value is None:
        raise InputError(f"{file.name}: one <{_tag(element)}> has no {key}")
    return value


def _declared(file: File, nodes: list[Element]) -> dict[str, int]:
    index: dict[str, int] = {}
    for node in nodes:
        name = _attribute(file, node, "id")
        if name in index:
            raise InputError(f"{file.name}: two nodes have the id {name!r}")
        index[name] = len(index)
    return index


def _ends(file: File, edge: Element) -> list[str]:
    if _tag(edge) == "edge":
        return [_attribute(file, edge, "source"), _attribute(file, edge, "target")]
    ends = [_attribute(file, end, "node") for end in _children(edge, "endpoint")]
    if not ends:
        raise InputError(f"{file.name}: one <hyperedge> has no endpoint")
    return ends


def _has_weights(parts: _Parts) -> bool:
    return any(key.get("attr.name", "").lower() == "weight" for key in parts["key"])


def _weights(file: File, parts: _Parts, wanted: Wanted) -> tuple[Amounts, str]:
    """networkx declares one attribute by several keys if its values have several types."""
    name = USUAL if is_usual(wanted) else str(wanted)
    spellings = (name, name.title()) if name == USUAL else (name,)
    keys = [
        key
        for key in parts["key"]
        if key.get("attr.name", key.get("id")) in spellings
        and key.get("for", "all") in ("edge", "hyperedge", "all")
    ]
    ids = {key.get("id") for key in keys}
    defaults = [default for key in keys for default in _children(key, "default")]
    edges = parts["edge"] + parts["hyperedge"]

    def value(edge: Element) -> str | None:
        found = [data for data in _children(edge, "data") if data.get("key") in ids] or defaults
        return (found[0].text or "").strip() if found else None

    def blame(edge: int, cause: str) -> InputError:
        return InputError(f"{file.name}, the edge {tuple(_ends(file, edges[edge]))}: {cause}")

    return of_attribute(file.name, name, list(map(value, edges)), blame)


def _has_directions(parts: _Parts) -> bool:
    by_default = any(graph.get("edgedefault") == "directed" for graph in parts["graph"])
    return by_default or any(edge.get("directed") in ("true", "1") for edge in parts["edge"])


def _notes(parts: _Parts, undeclared: int) -> Iterable[str]:
    nested = len(parts["graph"]) - 1
    if nested:
        yield f"{counted(nested, 'nested graph')} merged, with each group kept as a vertex"
    if undeclared:
        yield f"{counted(undeclared, 'undeclared node')} added"
    if parts["data"]:
        yield _IGNORED


def write_graph(graph: Hypergraph, path: Source) -> None:
    import networkx as nx

    named = to_networkx(graph, ".graphml")
    unwritable = next(filter(re.compile(_NOT_XML).search, named), None)
    if unwritable is not None:
        raise InputError(f"the name {unwritable!r} has a character that GraphML cannot hold")
    if graph.weights is not None:
        names = list(named)
        pairs = graph.members.reshape(-1, 2).tolist()
        for (u, v), weight in zip(pairs, _typed_weights(graph), strict=True):
            named.edges[names[u], names[v]][USUAL] = weight
    with writing(path, "wb") as file:
        nx.write_graphml(named, file)


def _typed_weights(graph: Hypergraph) -> list[int] | list[float]:
    """GraphML's numbers are integers or doubles."""
    words = spelt(graph, "GraphML", "decimal")
    if graph.unit.denominator == 1:
        return list(map(int, words))
    for word in dict.fromkeys(words):
        if as_number(str(float(word))) != Fraction(word):
            raise not_held("GraphML", Fraction(word))
    return list(map(float, words))


FORMAT = Format(
    "GraphML",
    (".graphml",),
    _BANNER,
    read_graph=read_graph,
    write_graph=write_graph,
    writes_weights=True,
    names_weights=True,
)
