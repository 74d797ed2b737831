"""hMETIS: the numbers of edges and vertices, then each edge's members, numbered from 1."""

from oig.io.format import Format
from oig.io.output import write_runs
from oig.io.text import Source
from oig_solvers.model.hypergraph import Hypergraph


def write_graph(graph: Hypergraph, path: Source) -> None:
    write_runs(path, f"{graph.edges} {graph.vertices}", graph.members + 1, graph.option_starts)


FORMAT = Format("hMETIS", (".hgr",), write_graph=write_graph, holds_hyperedges=True)
