"""From the names of instances to graphs: suites, families, classes, files and folders."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from oig.arguments import door
from oig.bench.suites import GENERATORS, SUITES
from oig.classes.families import load
from oig.graphs.oneinclusion import agnostic_graph, realizable_graph
from oig.graphs.orient import Graph
from oig.graphs.plain import PlainGraph, graph_from
from oig.graphs.reading import read_graph
from oig.io.format import File
from oig.io.records import GraphRecord
from oig.io.registry import format_of, known_formats, write_graph_file
from oig.io.text import Source
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError, unknown
from oig_solvers.support.limits import require, require_memory

MIN_GENERATED_EDGES = 10
MAX_GENERATED_EDGES = 200_000_000

_BYTES_AN_EDGE = 100  # while it is generated
_GRAPH_OF_A_CLASS = {"realizable": realizable_graph, "agnostic": agnostic_graph}


class Instance(NamedTuple):
    family: str
    name: str
    edges: int
    source: str  # that `build` takes


def build(source: str) -> Graph:
    """The graph of `realizable:CLASS`, of `agnostic:CLASS` or of a file."""
    setting, _, name = source.partition(":")
    if setting in _GRAPH_OF_A_CLASS:
        return _GRAPH_OF_A_CLASS[setting](load(name))
    return read_graph(source)


@door
def generate_graph(family: str, edges: int, seed: int = 0) -> Graph:
    """A graph of a generated family: the very one that `benchmark` times at this size and seed.

    Parameters
    ----------
    family : str
        One of a suite of `benchmark`, such as "delaunay", "holes" or "ball".
    edges : int
        Roughly how many it is to have.
    seed : int, default 0
        For all that is random in it.

    Returns
    -------
    PlainGraph or OneInclusionGraph
        For `orient` and `write_graph`. It is a one-inclusion graph if the family is of classes.

    Raises
    ------
    InputError
        If the family is unknown, or `edges` is under 10.
    LimitError
        If the graph is too large to generate.

    Examples
    --------
    >>> import oig
    >>> oig.generate_graph("tree", 1000)
    <PlainGraph: 1,001 vertices, 1,000 edges>
    """
    if family not in GENERATORS:
        raise unknown("generated family", family, GENERATORS)
    _require_size(edges)
    made = _generated(family, edges, seed)
    return build(made) if isinstance(made, str) else _from_rows(made)


def _from_rows(edges: Integers) -> PlainGraph:
    count, members = edges.shape
    if members == 2:
        return PlainGraph.of(edges)
    vertices = range(int(edges.max()) + 1)
    return graph_from(GraphRecord(edges.ravel(), vertices, sizes=np.full(count, members)))


def _require_size(size: int) -> None:
    require(size, MAX_GENERATED_EDGES, "edges in a generated instance")
    require_memory(_BYTES_AN_EDGE * size, "generating an instance")
    if size < MIN_GENERATED_EDGES:
        raise InputError(f"a generated instance has at least {MIN_GENERATED_EDGES} edges")


def _generated(family: str, size: int, seed: int) -> Integers | str:
    return GENERATORS[family](size, np.random.default_rng([seed, size]))


@dataclass
class Collector:
    """Finds the instances of a benchmark, and notes what it passes over."""

    sizes: list[int]
    seed: int
    scratch: Path  # a folder for the edges of generated graphs
    notes: list[str] = field(default_factory=list)

    def collect(self, wanted: list[Source]) -> list[Instance]:
        for size in self.sizes:
            _require_size(size)
        is_alone = len(wanted) == 1
        return [instance for each in wanted for instance in self._named(each, is_alone)]

    def _named(self, wanted: Source, is_alone: bool) -> Iterator[Instance]:
        name = str(wanted)
        if isinstance(wanted, str) and (name in SUITES or name in GENERATORS):
            if Path(name).exists():
                self.notes.append(f"{name} is generated; for your own of that name, give ./{name}")
            for family in SUITES.get(name, [name]):
                yield from (self._generate(family, size) for size in self.sizes)
        elif Path(name).is_dir():
            yield from self._in_folder(Path(name), is_alone)
        else:
            yield Instance(name, name, build(name).edges, source=name)

    def _generate(self, family: str, size: int) -> Instance:
        made = _generated(family, size, self.seed)
        if isinstance(made, str):
            return Instance(family, made.removeprefix("realizable:"), build(made).edges, made)
        suffix = ".npy" if made.shape[1] == 2 else ".hgr"
        path = self.scratch / f"{family}{size}{suffix}"
        write_graph_file(_from_rows(made).problem, path)
        return Instance(family, f"{family}:{size}", len(made), source=str(path))

    def _in_folder(self, folder: Path, is_alone: bool) -> list[Instance]:
        """Its graph files. Their own names tell them apart, if there are no other instances."""
        instances = []
        skipped = []
        for path in sorted(folder.iterdir()):
            if path.name.startswith("."):
                continue
            try:
                edges = _graph_in(path).edges
            except InputError as error:
                skipped.append(f"skipped {path}: {str(error).replace(str(path), 'it')}")
            else:
                name = path.name if is_alone else str(path)
                instances.append(Instance(str(folder), name, edges, source=str(path)))
        if not instances:
            raise InputError("; ".join([f"the folder {folder} has no graph file", *skipped[:1]]))
        self.notes += skipped
        return instances


def _graph_in(path: Path) -> PlainGraph:
    """The graph in a file that was not asked for by name. Raises `InputError` for a stray file."""
    if not path.is_file():
        raise InputError("it is a folder" if path.is_dir() else "it is no regular file")
    formats = known_formats()
    file = File(path)
    form = format_of(file)
    if form.read_table is None or form in (formats["edges"], formats["npy"]):
        return read_graph(path)

    # Any text with two words a line is a table of edges, so here it takes more to be a graph.
    stray = InputError("it is no list of edges between numbered vertices")
    try:
        graph = read_graph(path)
    except InputError:
        if file.start.lstrip()[:1].isdigit():  # it may well be meant as one
            raise
        raise stray from None
    if not all(isinstance(name, int) for name in graph.problem.names or ()):
        raise stray
    return graph
