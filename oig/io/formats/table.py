"""A plain table, which is also what a file of no known format is taken for."""

from itertools import chain

from oig.io.format import File, Format, Hints
from oig.io.output import suffix_of, write_csv
from oig.io.records import ClassRecord, OrientationRecord
from oig.io.tables.classes import class_in
from oig.io.tables.edges import read_edge_list
from oig.io.tables.parsing import parse_table
from oig.io.text import Source


def read_class(file: File, hints: Hints) -> ClassRecord:
    return class_in(parse_table(file.text, file.name), hints)


def write_orientation(orientation: OrientationRecord, path: Source) -> None:
    if suffix_of(path, FORMAT.suffixes) == ".txt":
        write_csv(path, orientation.arcs, " ")
        return
    heading = ["tail", "head"]
    if orientation.fractional:
        heading.append("probability")
    write_csv(path, chain([heading], orientation.arcs))


FORMAT: Format = Format(
    "table",
    (".csv", ".txt"),
    is_table=True,
    read_class=read_class,
    read_graph=read_edge_list,
    write_orientation=write_orientation,
)
