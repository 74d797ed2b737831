"""A plain table, which is also what a file of no known format is taken for."""

from oig.io.format import Format
from oig.io.output import suffix_of
from oig.io.records import OrientationRecord
from oig.io.tables.arcs import write_arcs
from oig.io.tables.edges import read_edge_list
from oig.io.tables.parsing import read_plain_table
from oig.io.text import Source


def write_orientation(orientation: OrientationRecord, path: Source) -> None:
    if suffix_of(path, FORMAT.suffixes) == ".txt":
        write_arcs(path, orientation, " ")
    else:
        write_arcs(path, orientation, ",", has_header=True)


FORMAT: Format = Format(
    "plain table",
    (".csv", ".txt"),
    is_generic=True,
    read_table=read_plain_table,
    read_graph=read_edge_list,
    write_orientation=write_orientation,
)
