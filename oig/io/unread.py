"""Formats that oig knows and does not read, so that it can name them."""

import re
from typing import NamedTuple

from oig.io.format import File
from oig_solvers.support.errors import InputError

_AS_TABLE = "save it as .csv"
_AS_GRAPH = "save it as .graphml, or as a list of edges"
_UNPACKED = "unpack it first"


class _Unread(NamedTuple):
    name: str
    suffixes: str  # between spaces
    magic: str | None  # a pattern for `File.start`
    cure: str


_UNREAD = (
    _Unread("a MATLAB data file", ".mat", "MATLAB [0-9.]+ MAT-file", _AS_TABLE),
    _Unread("an old Office file", ".xls .doc", "\xd0\xcf\x11\xe0", "save it as .xlsx or .csv"),
    _Unread("an office document", ".ods .odt .docx .numbers .xlsb", None, _AS_TABLE),
    _Unread("an R data file", ".rds .rda .rdata", "RD[AX][23]\n", _AS_TABLE),
    _Unread("a pickle", ".pkl .pickle .gpickle .sobj", "\x80[\x02-\x05]", _AS_TABLE),
    _Unread("an archive of numpy arrays", ".npz", None, "save one array as .npy"),
    _Unread("an HDF5 file", ".h5 .hdf5", "\x89HDF", _AS_TABLE),
    _Unread("a Parquet or Arrow file", ".parquet .feather .arrow", "PAR1|ARROW1", _AS_TABLE),
    _Unread("an ARFF file", ".arff", None, _AS_TABLE),
    _Unread(
        "a PDF or a picture", ".pdf .png .jpg .jpeg .svg", "%PDF-|\x89PNG|\xff\xd8\xff", _AS_TABLE
    ),
    _Unread("a Graphviz file", ".dot .gv", r'\s*(strict\s+)?(di)?graph\s*[\w"]*\s*\{', _AS_GRAPH),
    _Unread("a GEXF file", ".gexf", None, _AS_GRAPH),
    _Unread("a UCINET file", ".dl", r"(?i)\s*dl[\s,]+n\s*=", _AS_GRAPH),
    _Unread("an LGL file", ".lgl", None, _AS_GRAPH),
    _Unread("a LEDA file", ".gw .lgr .leda", r"LEDA\.GRAPH", _AS_GRAPH),
    _Unread("a TGF file", ".tgf", None, _AS_GRAPH),
    _Unread("a digraph6 file", ".d6", ">>digraph6<<", _AS_GRAPH),
    _Unread("an archive", ".zip .tar .tgz .7z .rar .zst", "PK\x03\x04|(?s:.{257})ustar", _UNPACKED),
    _Unread("compressed", "", "\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ", "end its name in .gz, .bz2 or .xz"),
    _Unread("XML or HTML", ".html .htm", r"\s*<[?!]\w", "oig reads only GraphML"),
)


def refuse_unread(file: File) -> None:
    """Raise if the file's extension, or else its first bytes, are those of such a format."""
    by_suffix = (kind for kind in _UNREAD if file.suffix in kind.suffixes.split())
    by_magic = (kind for kind in _UNREAD if kind.magic and re.match(kind.magic, file.start))
    kind = next(by_suffix, None) or next(by_magic, None)
    if kind is not None:
        raise InputError(f"{file.name} is {kind.name}, which oig does not read; {kind.cure}")
