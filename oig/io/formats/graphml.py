"""GraphML, which keeps the names of the vertices. networkx reads and writes it."""

import io

from oig.io.format import File, Format, Hints
from oig.io.libraries import from_networkx, library_reading, to_networkx
from oig.io.output import writing
from oig.io.records import GraphRecord
from oig.io.text import Source
from oig_solvers.model.hypergraph import Hypergraph

_GROWTH = 30  # bytes of memory for a byte of XML


def read_graph(file: File, hints: Hints) -> GraphRecord:
    import networkx as nx

    with library_reading(file, "GraphML"):
        return from_networkx(nx.read_graphml(io.BytesIO(file.read_bytes(_GROWTH))))


def write_graph(graph: Hypergraph, path: Source) -> None:
    import networkx as nx

    with writing(path, "wb") as file:
        nx.write_graphml(to_networkx(graph, ".graphml"), file)


FORMAT = Format("GraphML", (".graphml",), read_graph=read_graph, write_graph=write_graph)
