"""What a file format declares, and what its readers are given."""

import codecs
import importlib
import io
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from oig.io.records import ClassRecord, GraphRecord, OrientationRecord
from oig.io.table import Table
from oig.io.text import TEXT_GROWTH, Source, decode, name_of, read_bytes
from oig.io.weights import Wanted
from oig.labels import Label
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require_memory

_PACKERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}  # the standard library's modules
_CHUNK = 1 << 22  # bytes that are unpacked between looks at the memory
_FAIR_SAMPLE = 1 << 26  # unpacked bytes, from which on the rest is taken to grow as they did
_START = 1 << 16  # bytes in which a banner is looked for, comments included


class File:
    """A file to be read, or standard input. Readers get its content from here, unpacked."""

    def __init__(self, source: Source) -> None:
        path = Path(source)
        self.source = source
        self.name = name_of(source)
        self._packer = _PACKERS.get(path.suffix.lower())
        self.suffix = (path.with_suffix("") if self._packer else path).suffix.lower()
        self._content: bytes | None = None  # kept, since a pipe can be read only once

    def read_bytes(self, growth: int = TEXT_GROWTH) -> bytes:
        """The content, if there is memory for `growth` times its size."""
        if self._content is None:
            self._content = (
                self._unpack(growth) if self._packer else read_bytes(self.source, growth)
            )
        require_memory(growth * len(self._content), f"reading {self.name}")
        return self._content

    @cached_property
    def text(self) -> str:
        return decode(self.read_bytes(), self.name)

    @cached_property
    def start(self) -> str:
        """The first bytes, one character each, whether or not they are text."""
        return self.read_bytes()[:_START].removeprefix(codecs.BOM_UTF8).decode("latin-1")

    def _unpack(self, growth: int) -> bytes:
        """A small file can unpack to any size, so it is given up once it looks too large."""
        packer = importlib.import_module(str(self._packer))
        content = read_bytes(self.source)
        packed = io.BytesIO(content)
        chunks: list[bytes] = []
        try:
            with packer.open(packed) as stream:
                while chunk := stream.read(_CHUNK):
                    chunks.append(chunk)
                    size = _CHUNK * len(chunks)
                    if size >= _FAIR_SAMPLE:
                        size = size * len(content) // packed.tell()
                    require_memory(growth * size, f"unpacking {self.name}")
        except InputError, MemoryError:
            raise
        except Exception as error:  # each library has errors of its own
            raise InputError(f"cannot unpack {self.name}: {error}") from None
        return b"".join(chunks)


class Hints(NamedTuple):
    """What the user said about a file. None leaves a question to the rules."""

    format: str | None = None
    header: bool | None = None
    row_names: bool | None = None
    labels: Sequence[Label] | None = None
    columns: Sequence[str] | None = None  # that hold the points, the coordinates or the two ends
    merge_similar: bool | None = None  # whether `Elm`, `elm` and `Elm.` are one name
    weight: Wanted = None


class Format(NamedTuple):
    """A file format: how to know it, and a function for each thing that it can do.

    One that gives `read_table` holds whatever a plain table can, and the rules then judge its
    cells. Any other is read by its specification alone.
    """

    name: str  # for messages
    suffixes: tuple[str, ...]  # in lower case, and no other format's
    banner: str | None = None  # a pattern for `File.start`, which no other kind of file matches
    is_generic: bool = False  # whether its extensions are used for anything, so a banner goes first

    read_table: Callable[[File], Table] | None = None
    read_class: Callable[[File, Hints], ClassRecord] | None = None
    read_graph: Callable[[File, Hints], GraphRecord] | None = None

    write_graph: Callable[[Hypergraph, Source], None] | None = None  # under the first suffix
    holds_hyperedges: bool = False
    writes_weights: bool = False
    names_weights: bool = False  # whether they are attributes; a table's are columns anyway
    write_orientation: Callable[[OrientationRecord, Source], None] | None = None
