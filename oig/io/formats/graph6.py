"""graph6: an adjacency matrix as one word. networkx reads and writes it."""

from oig.io.format import File, Format, Hints
from oig.io.libraries import from_networkx, library_reading, to_networkx
from oig.io.output import writing
from oig.io.records import GraphRecord
from oig.io.text import Source
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

MAX_GRAPH6_VERTICES = 5000  # the format is quadratic


def read_graph(file: File, hints: Hints) -> GraphRecord:
    import networkx as nx

    words = file.text.split()
    if len(words) != 1:
        raise InputError(f"{file.name} holds {len(words)} graphs; give one at a time")
    with library_reading(file, "graph6"):
        return from_networkx(nx.from_graph6_bytes(words[0].encode()))


def write_graph(graph: Hypergraph, path: Source) -> None:
    import networkx as nx

    with writing(path, "wb") as file:
        named = to_networkx(graph, ".g6")
        require(graph.vertices, MAX_GRAPH6_VERTICES, "vertices in graph6")
        file.write(nx.to_graph6_bytes(named, header=False))


FORMAT = Format("graph6", (".g6",), read_graph=read_graph, write_graph=write_graph)
