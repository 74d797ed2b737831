"""What a file format declares, and what its readers are given."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from oig.io.records import ClassRecord, GraphRecord, OrientationRecord
from oig.io.text import Source, name_of, read_bytes, read_text
from oig.labels import Label
from oig_solvers.model.hypergraph import Hypergraph


class File:
    """A file to be read, or standard input. Readers get its content from here."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.name = name_of(source)
        self.suffix = Path(source).suffix.lower()

    @cached_property
    def text(self) -> str:
        """Kept, since a pipe can be read only once, and its banner may be looked at first."""
        return read_text(self.source)

    def read_bytes(self, growth: int) -> bytes:
        """The raw content, if there is memory for `growth` times its size."""
        return read_bytes(self.source, growth)


class Hints(NamedTuple):
    """What the user said about a file. None leaves a question to the rules."""

    header: bool | None = None
    row_names: bool | None = None
    labels: Sequence[Label] | None = None


class Format(NamedTuple):
    """A file format: how to know it, and a function for each thing that it can do."""

    name: str  # for messages
    suffixes: tuple[str, ...]  # in lower case, and no other format's
    banner: str | None = None  # a pattern for the start of a file that has no extension
    is_table: bool = False  # whether a graph in it may have a header

    read_class: Callable[[File, Hints], ClassRecord] | None = None
    read_graph: Callable[[File, Hints], GraphRecord] | None = None

    write_graph: Callable[[Hypergraph, Source], None] | None = None  # under the first suffix
    holds_hyperedges: bool = False
    write_orientation: Callable[[OrientationRecord, Source], None] | None = None
