"""The size of the best unlabelled compression scheme.

A *decoder* gives a labelling of all points for some sets of points. Each realizable sample must
agree with the labelling of one of its own subsets. A lone point has only two subsets, so no scheme
exists once a point takes three labels.

Rows and sets of points are bitsets here.
"""

from itertools import combinations

import numpy as np

from oig.labels import word
from oig.measures.batch import Batch
from oig.measures.columns import Column, integers
from oig.measures.declaration import TOTAL_BINARY, Role, Witness, built_in
from oig.measures.demands import Demand, satisfy
from oig.measures.effort import Effort, known_to_lie_in
from oig.measures.naming import point_names
from oig.measures.shattering import natarajan
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track
from oig_solvers.support.rows import bitsets, members_of

MAX_COMPRESSION_STEPS = 20_000_000  # in the search for one class
MAX_COMPRESSION_POINTS = 10  # of a class that its bounds do not settle

_Decoder = dict[int, int]


def _best_decoders(batch: Batch) -> list[_Decoder]:
    table = batch.universe.hypotheses.table
    every_row = bitsets(table > 0)
    shattered = batch.once(natarajan)
    effort = Effort("a compression scheme", MAX_COMPRESSION_STEPS, len(batch))
    decoders = []
    for i in track(range(len(batch)), "compression schemes", len(batch)):
        rows = [every_row[row] for row in np.flatnonzero(batch.member[:, i])]
        decoders.append(_best_decoder(rows, table.shape[1], shattered.at(i), effort))
    return decoders


def _best_decoder(rows: list[int], points: int, vc: int, effort: Effort) -> _Decoder:
    """The sizes rise from the VC dimension, since a shattered set needs all of its subsets."""
    peeled = _by_peeling(rows, points, effort)
    most = points if peeled is None else _size(peeled)
    for size in range(vc, most + 1):
        if peeled is not None and size == most:
            return peeled
        with known_to_lie_in(size, most):
            found = _by_search(rows, points, size, effort)
        if found is not None:
            return found
    raise AssertionError("keeping the points with the second label is a scheme")


def _size(decoder: _Decoder) -> int:
    return max(kept.bit_count() for kept in decoder)


def _by_peeling(rows: list[int], points: int, effort: Effort) -> _Decoder | None:
    """Remove a row with few edges in turn, and let their points stand for it if they are unused.

    The last row to go that agrees with a sample has no edge left outside it, so this is a scheme.
    """
    present = set(rows)
    flips = [1 << x for x in range(points)]
    edges = {}
    for row in rows:
        effort.spend(points)
        edges[row] = sum(flip for flip in flips if (row ^ flip) in present)
    decoder: _Decoder = {}
    while edges:
        effort.spend(len(edges) + points)
        free = (row for row, kept in edges.items() if kept not in decoder)
        removed = min(free, key=lambda row: edges[row].bit_count(), default=None)
        if removed is None:
            return None
        decoder[edges.pop(removed)] = removed
        for flip in flips:
            if (removed ^ flip) in edges:
                edges[removed ^ flip] ^= flip
    return decoder


def _by_search(rows: list[int], points: int, size: int, effort: Effort) -> _Decoder | None:
    """One variable for each small set, whose values are all labellings."""
    require(points, MAX_COMPRESSION_POINTS, "points in a search for a compression scheme")
    labellings = np.arange(1 << points)
    sets = [sum(1 << x for x in each) for each in _by_size(points)]
    small = [kept for kept in sets if kept.bit_count() <= size]
    demands = []
    for sample in sets:
        patterns = np.array(sorted({row & sample for row in rows}))
        effort.spend(len(small) + len(rows))
        inside = [number for number, kept in enumerate(small) if kept & sample == kept]
        demands.append(Demand(inside, bitsets((labellings & sample) == patterns[:, None])))
    values = satisfy(len(small), len(labellings), demands, effort)
    return None if values is None else dict(zip(small, values, strict=True))


def _by_size(points: int) -> list[tuple[int, ...]]:
    """Every set of points, the smallest first."""
    return [each for size in range(points + 1) for each in combinations(range(points), size)]


def _compression_witness(batch: Batch) -> Witness:
    hypotheses = batch.universe.hypotheses
    points = range(len(hypotheses.points))
    decoder = batch.once(_best_decoders)[0]
    entries = [
        {
            "points": point_names(batch, members_of(kept)),
            "labelling": word([hypotheses.labels[(decoder[kept] >> x) & 1] for x in points]),
        }
        for kept in sorted(decoder, key=lambda kept: (kept.bit_count(), kept))
    ]
    return Witness({"decoder": entries}, "a decoder", is_abridged=True)


@built_in(
    Role.DIMENSION, invariant=True, applies_to=TOTAL_BINARY, witness=_compression_witness, place=25
)
def compression(batch: Batch) -> Column[int]:
    """The fewest of its points, without their labels, that recover any realizable sample."""
    return integers([_size(decoder) for decoder in batch.once(_best_decoders)])
