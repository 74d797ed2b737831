"""An edge list: a plain table that is known to hold a graph."""

from oig.io.format import Format
from oig.io.output import write_csv, write_runs
from oig.io.records import OrientationRecord
from oig.io.tables.edges import read_edge_list
from oig.io.tables.parsing import read_plain_table
from oig.io.text import Source
from oig_solvers.model.hypergraph import Hypergraph


def write_graph(graph: Hypergraph, path: Source) -> None:
    heading = f"# Nodes: {graph.vertices} Edges: {graph.edges}"  # as SNAP has it
    write_runs(path, heading, graph.members + 1, graph.option_starts)


def write_orientation(orientation: OrientationRecord, path: Source) -> None:
    write_csv(path, orientation.arcs, " ")


FORMAT = Format(
    "edge list",
    (".edges",),
    is_generic=True,
    read_table=read_plain_table,
    read_graph=read_edge_list,
    write_graph=write_graph,
    write_orientation=write_orientation,
)
