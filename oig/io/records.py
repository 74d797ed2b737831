"""What readers return and writers take: plain values, which know nothing of any format."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from oig.labels import Label
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.errors import InputError

NOT_PAIRS = "expected a graph, or its edges as an (m, 2) array of integers"
ORIENTATION_FORMAT = "oig-orientation"
ORIENTATION_VERSION = 2
ARC_COLUMNS = ("tail", "head", "probability")  # of that direction; an integral one has none
MEMBER_COLUMNS = ("edge", "member", "probability")  # of being the head, in a hypergraph


class ClassRecord(NamedTuple):
    """A class as it was written. Repeated rows are still there, and labels keep their spelling."""

    rows: Iterable[object]  # words, sequences of labels, mappings, or an array
    points: Iterable[object] | None = None  # the names above the columns
    labels: Iterable[object] | None = None  # if they were declared
    row_names: Sequence[str] | None = None
    notes: Sequence[str] = ()  # what reading skipped or assumed, for people


class Amounts(NamedTuple):
    """Exact weights: each is its value, which is not negative, times the unit."""

    values: Integers
    unit: Fraction = Fraction(1)

    def at(self, places: Integers | Flags) -> Amounts:
        return Amounts(self.values[places], self.unit)


class GraphRecord(NamedTuple):
    """A graph as it was written. Loops and repeated edges are still there."""

    ends: Integers  # (edges, 2), indices into `names`; with `sizes`, one edge's after another
    names: Sequence[Hashable] | None = None  # if None, the vertices are the integers that occur
    weighted: bool = False  # whether there were weights or other columns
    notes: Sequence[str] = ()  # what reading ignored or assumed, for people
    sizes: Integers | None = None  # of hyperedges, which need `names` and have distinct members
    is_array: bool = False  # whether to take `ends` as an array from Python, with parallel edges
    weights: Amounts | None = None  # one for each edge, if they were asked for
    is_multigraph: bool = False  # whether the file says that the weights of repeated edges add up


class PointsRecord(NamedTuple):
    """Points in space."""

    vectors: list[list[Fraction]]
    names: Sequence[object] | None = None
    notes: Sequence[str] = ()


class LossRecord(NamedTuple):
    """A square matrix, with the same labels in the same order on both axes."""

    name: str
    labels: tuple[Label, ...]
    matrix: tuple[tuple[Fraction, ...], ...]  # by prediction, then by true label


class Column(NamedTuple):
    """Cells of which many are alike."""

    values: Sequence[object]
    indices: Integers  # for each row, into `values`


class OrientationRecord(NamedTuple):
    """An orientation of a graph, in the user's own names."""

    heading: Sequence[str]
    columns: Sequence[Column]
    facts: Callable[[], Mapping[str, object]]  # all else that proves it, for a format with room

    def rows(self) -> Iterator[tuple[object, ...]]:
        cells = (map(values.__getitem__, indices.tolist()) for values, indices in self.columns)
        return zip(*cells, strict=True)


def require_pairs(ends: Integers) -> None:
    if ends.ndim != 2 or ends.shape[1] != 2 or ends.dtype.kind not in "iu":
        raise InputError(NOT_PAIRS)
