"""graph6: an adjacency matrix as one word. networkx reads and writes it."""

import re

from oig.io.format import File, Format, Hints
from oig.io.graphs import require_one_graph, require_vertices
from oig.io.libraries import NETWORKX_BYTES, from_networkx, library_reading, to_networkx
from oig.io.lines import content_of
from oig.io.output import writing
from oig.io.records import GraphRecord
from oig.io.text import Source
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require, require_memory

MAX_GRAPH6_VERTICES = 5000  # the format is quadratic

_ZERO = ord("?")  # a character stands for the six bits by which it exceeds this
_SIZE_LENGTH = 8  # characters, at most


def only_word(file: File, kind: str, mark: bytes = b"") -> bytes:
    """The one graph in a file of graph6 or sparse6, if networkx can hold its vertices."""
    from networkx.readwrite.graph6 import data_to_n

    words = content_of(file).replace(f">>{kind}<<".encode(), b"").split()
    require_one_graph(file, len(words))
    (word,) = words
    if not re.fullmatch(mark + rb"[?-~]+", word):  # networkx takes any character
        form = f"{mark.decode()!r} and then " if mark else ""
        raise InputError(f"{file.name} is not {kind}, which has {form}characters from ? to ~")
    with library_reading(file, kind):
        vertices, _ = data_to_n([code - _ZERO for code in word[len(mark) :][:_SIZE_LENGTH]])
    require_vertices(file, vertices, NETWORKX_BYTES)
    return word


def read_graph(file: File, hints: Hints) -> GraphRecord:
    import networkx as nx

    word = only_word(file, "graph6")
    edges = sum((code - _ZERO).bit_count() for code in word)  # and a few bits of the size
    require_memory(NETWORKX_BYTES * edges, f"reading {file.name}")
    with library_reading(file, "graph6"):
        return from_networkx(nx.from_graph6_bytes(word))


def write_graph(graph: Hypergraph, path: Source) -> None:
    import networkx as nx

    require(graph.vertices, MAX_GRAPH6_VERTICES, "vertices in graph6")
    word = nx.to_graph6_bytes(to_networkx(graph, ".g6"), header=False)
    with writing(path, "wb") as file:
        file.write(word)


FORMAT = Format("graph6", (".g6",), ">>graph6<<", read_graph=read_graph, write_graph=write_graph)
