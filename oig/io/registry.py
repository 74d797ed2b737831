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
from oig.io.table import Table
from oig.io.tables.classes import class_in
from oig.io.tables.edges import edges_in
from oig.io.text import Source
from oig.io.unread import refuse_unread
from oig.io.weights import no_weights, require_usual
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.errors import InputError, refuse_given, unknown

_FALLBACK = "table"  # the format of a file that no other one claims


@cache
def known_formats() -> dict[str, Format]:
    """The `FORMAT` of each module in `formats`, by the module's name."""
    names = [module.name for module in pkgutil.iter_modules(formats.__path__)]
    return {name: importlib.import_module(f"{formats.__name__}.{name}").FORMAT for name in names}


def format_of(file: File, named: str | None = None) -> Format:
    """The one that is `named`; else by the extension; else by the banner; else a plain table."""
    known = known_formats()
    if named is not None:
        return _named(named)
    by_suffix = next((form for form in known.values() if file.suffix in form.suffixes), None)
    if by_suffix is not None and not by_suffix.is_generic:
        return by_suffix
    for form in known.values():
        if form.banner and re.match(form.banner, file.start):
            return form
    refuse_unread(file)
    return by_suffix or known[_FALLBACK]


def _named(name: str) -> Format:
    """A format by its module's name, or by one of its extensions."""
    known = {module.replace("_", "-"): form for module, form in known_formats().items()}
    wanted = name.lower().removeprefix(".")
    for module, form in known.items():
        if wanted == module or f".{wanted}" in form.suffixes:
            return form
    raise unknown("format", name, known)


def read_table(source: Source, named: str | None = None) -> Table:
    """The cells of a file of coordinates, data or losses."""
    file = File(source)
    form = format_of(file, named)
    if form.read_table is None:
        raise InputError(f"{file.name} is {form.name}, and a table is needed here")
    table = form.read_table(file)
    table.notes = [f"format {form.name}", *table.notes]
    return table


def read_class_file(source: Source, hints: Hints) -> ClassRecord:
    file = File(source)
    form = format_of(file, hints.format)
    if form.read_class is not None:
        record = form.read_class(file, hints)
    elif form.read_table is not None:
        record = class_in(form.read_table(file), hints)
    else:
        cure = "use oig orient, oig draw with its graph option, or oig.read_graph"
        raise InputError(f"{file.name} is a graph ({form.name}), not a class; {cure}")
    return record._replace(notes=[f"format {form.name}", *record.notes])


def read_graph_file(source: Source, hints: Hints) -> GraphRecord:
    file = File(source)
    form = format_of(file, hints.format)
    if form.read_table is None:
        refuse_given(
            f"{form.name} is read by its specification",
            header=hints.header,
            ends=hints.columns,
            merge_similar=hints.merge_similar,
        )
        if hints.weight is not None and not form.names_weights:
            require_usual(f"a {form.name} file", hints.weight)
    if form.read_graph is not None:
        record = form.read_graph(file, hints)
    elif form.read_table is not None:
        record = edges_in(form.read_table(file), hints)
    else:
        raise InputError(f"{file.name} is {form.name}, which oig does not read as a graph")
    if hints.weight is not None and record.weights is None:
        raise no_weights(file.name)
    return record._replace(notes=[f"format {form.name}", *record.notes])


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
    keeping = [form.suffixes[0] for form in known_formats().values() if form.writes_weights]
    if graph.weights is not None and suffix not in keeping:
        raise InputError(f"{suffix} would lose the weights; write {', '.join(sorted(keeping))}")
    writers[suffix](graph, path)


def write_orientation_file(orientation: OrientationRecord, path: Source) -> None:
    writers = orientation_writers()
    writers[suffix_of(path, sorted(writers))](orientation, path)
