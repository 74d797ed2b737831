"""sparse6: a list of edges as one word. networkx reads it."""

from oig.io.format import File, Format, Hints
from oig.io.formats.graph6 import only_word
from oig.io.libraries import NETWORKX_BYTES, from_networkx, library_reading
from oig.io.records import GraphRecord
from oig_solvers.support.limits import require_memory


def read_graph(file: File, hints: Hints) -> GraphRecord:
    import networkx as nx

    word = only_word(file, "sparse6", mark=b":")
    require_memory(NETWORKX_BYTES * len(word), f"reading {file.name}")
    with library_reading(file, "sparse6"):
        return from_networkx(nx.from_sparse6_bytes(word))


FORMAT = Format("sparse6", (".s6",), ">>sparse6<<", read_graph=read_graph)
