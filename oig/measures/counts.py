"""The class itself, and its plain counts."""

from oig.classes.hypotheses import HypothesisClass
from oig.measures.batch import Batch
from oig.measures.columns import Column, constant, integers
from oig.measures.declaration import Role, built_in


@built_in(Role.PARAMETER, invariant=False)
def hypotheses(batch: Batch) -> Column[HypothesisClass]:
    """The class, on the sample's distinct points."""
    return batch.each(lambda found: found)


@built_in(Role.NUMBER, invariant=True)
def n(batch: Batch) -> Column[int]:
    """The number of slots: the points, with their copies."""
    return constant(batch.universe.n, len(batch))


@built_in(Role.NUMBER, invariant=True)
def labels(batch: Batch) -> Column[int]:
    """The number of labels, used or not."""
    return constant(batch.universe.k, len(batch))


@built_in(Role.NUMBER, invariant=True)
def size(batch: Batch) -> Column[int]:
    """The number of distinct rows."""
    return integers(batch.sizes)
