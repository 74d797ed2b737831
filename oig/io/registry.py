"""Finding a file's format, and handing the file to it. No format is listed anywhere."""

import importlib
import pkgutil
import re
from collections.abc import Callable
from functools import cache

from oig.io import formats
from oig.io.format import File, Format, Hints
from oig.io.output import suffix_of
from oig.io.records import ClassRecord, GraphRecord, OrientationRecord
from oig.io.text import Source
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.errors import InputError, inapplicable

_FALLBACK = "table"  # the format of a file that no other one claims


@cache
def known_formats() -> dict[str, Format]:
    """The `FORMAT` of each module in `formats`, by the module's name."""
    names = [module.name for module in pkgutil.iter_modules(formats.__path__)]
    return {name: importlib.import_module(f"{formats.__name__}.{name}").FORMAT for name in names}


def format_of(file: File) -> Format:
    """By the extension; if there is none, by the banner; and otherwise a plain table."""
    for form in known_formats().values():
        if file.suffix in form.suffixes:
            return form
        if not file.suffix and form.banner and re.match(form.banner, file.text):
            return form
    return known_formats()[_FALLBACK]


def read_class_file(source: Source, hints: Hints) -> ClassRecord:
    file = File(source)
    form = format_of(file)
    if form.read_class is None:
        cure = "use oig orient, oig draw with its graph option, or oig.read_graph"
        raise InputError(f"{file.name} is a graph, not a class; {cure}")
    return form.read_class(file, hints)


def read_graph_file(source: Source, hints: Hints) -> GraphRecord:
    file = File(source)
    form = format_of(file)
    if form.read_graph is None and form.write_graph is None:  # a format of classes only
        form = known_formats()[_FALLBACK]
    if form.read_graph is None:
        cause = f"{form.name} files are written for other solvers, and not read"
        raise InputError(f"{file.name}: {cause}")
    if hints.header is not None and not form.is_table:
        raise inapplicable("header", f"a {file.suffix or form.name} file has its own form")
    return form.read_graph(file, hints)


def graph_writers(hyperedges: bool = False) -> dict[str, Callable[[Hypergraph, Source], None]]:
    """By extension. With `hyperedges`, only those that can hold them."""
    return {
        form.suffixes[0]: form.write_graph
        for form in known_formats().values()
        if form.write_graph is not None and (form.holds_hyperedges or not hyperedges)
    }


def orientation_writers() -> dict[str, Callable[[OrientationRecord, Source], None]]:
    """By extension."""
    return {
        suffix: form.write_orientation
        for form in known_formats().values()
        if form.write_orientation is not None
        for suffix in form.suffixes
    }


def write_graph_file(graph: Hypergraph, path: Source) -> None:
    suffix = suffix_of(path, sorted(graph_writers()))
    writers = graph_writers(hyperedges=graph.starts is not None)
    if suffix not in writers:
        cure = f"write it as {' or '.join(writers)}"
        raise InputError(f"the graph has edges with more than two members; {cure}")
    writers[suffix](graph, path)


def write_orientation_file(orientation: OrientationRecord, path: Source) -> None:
    writers = orientation_writers()
    writers[suffix_of(path, sorted(writers))](orientation, path)
