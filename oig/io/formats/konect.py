"""KONECT: `% sym unweighted`, perhaps `% EDGES VERTICES VERTICES`, and then an edge a line.

A weight and a time may follow the ends. `bip` numbers each side from 1. The files are named
`out.NETWORK`, so they are known by their first line.
"""

import re

import numpy as np

from oig.io.format import File, Format, Hints
from oig.io.graphs import (
    BYTES_PER_NAME,
    graph_record,
    headless,
    numbered,
    require_vertices,
    two_sided,
)
from oig.io.lines import Lines, Words
from oig.io.records import GraphRecord
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError

_BANNER = r"\s*+%[ \t]*(?P<kind>sym|asym|bip)(?=\s)[ \t]*(?P<weights>\w*)[^\r\n]*+\s*+"
_COUNTS = re.compile(r"%((?:[ \t]*+\d{1,18}+\b){1,3})[ \t]*(?:[\r\n]|\Z)")
_WITH_PARALLEL_EDGES = ("positive", "multiposweighted", "multiweighted", "multisigned")
_SIDES = ("left", "right")


def read_graph(file: File, hints: Hints) -> GraphRecord:
    banner = re.match(_BANNER, file.start)
    if banner is None:
        raise headless(file, "KONECT", "such as `% sym unweighted`")
    lines = Lines.of(file, comment=b"%", separators=b",")  # as Network Repository's copies have
    lines.require(lines.widths >= 2, "an edge needs two ends")
    declared = _COUNTS.match(file.start, banner.end())
    counts = [int(count) for count in declared[1].split()] if declared else []
    if counts:
        lines.require_count(counts[0], "edges")

    sizes = counts[1:]
    if not sizes and not len(lines):
        raise InputError(f"{file.name} has no edges")
    notes = []
    if (lines.widths > 3).any():
        notes.append("times ignored")
    if banner["weights"] == "dynamic":
        if hints.weight is not None:
            raise InputError(f"{file.name} has additions and removals of edges, and no weights")
        notes.append("removals of edges ignored")
    record = graph_record(
        np.zeros((0, 2), np.int64),
        None,
        weighted=bool((lines.widths > 2).any()),
        weights=None if hints.weight is None else lines.weights(2),
        directed=banner["kind"] == "asym",
        notes=notes,
    )._replace(is_multigraph=banner["weights"] in _WITH_PARALLEL_EDGES)
    if banner["kind"] == "bip":
        return _bipartite(file, record, lines, sizes)
    return _one_sided(file, record, lines, sizes)


def _one_sided(file: File, record: GraphRecord, lines: Lines, sizes: list[int]) -> GraphRecord:
    if not sizes:
        ends = [lines.column(side).integers() for side in (0, 1)]
        return record._replace(ends=np.column_stack(ends))
    vertices = max(sizes)
    require_vertices(file, vertices)
    return record._replace(ends=lines.pairs(vertices), names=numbered(vertices))


def _bipartite(file: File, record: GraphRecord, lines: Lines, sizes: list[int]) -> GraphRecord:
    if len(sizes) == 1 or 0 in sizes:
        raise InputError(f"{file.name}: its second line must give the size of each side")
    if sizes:
        require_vertices(file, sum(sizes), BYTES_PER_NAME)
    left, tails = _side(lines.column(0), sizes[0] if sizes else None)
    right, heads = _side(lines.column(1), sizes[1] if sizes else None)
    return two_sided(record._replace(ends=np.column_stack([tails, heads])), _SIDES, (left, right))


def _side(ends: Words, size: int | None) -> tuple[range | list[int], Integers]:
    """Its vertices, which without a size are those that occur; and each end's index among them."""
    if size is not None:
        return numbered(size), ends.indices(size)
    numbers, indices = np.unique(ends.integers(), return_inverse=True)
    return numbers.tolist(), indices


FORMAT = Format("KONECT", (".konect",), _BANNER, read_graph=read_graph)
