"""A batch's rows and points by name, as witnesses give them."""

from collections.abc import Iterable

from oig.labels import word
from oig.measures.batch import Batch


def row_names(batch: Batch) -> list[str]:
    hypotheses = batch.universe.hypotheses
    return [word(row) for row in hypotheses.named(hypotheses.table).tolist()]


def point_names(batch: Batch, points: Iterable[int]) -> list[str]:
    """Each once, in the class's order."""
    return [batch.universe.hypotheses.points[x] for x in sorted(set(points))]
