"""What an outside solver returns, which may be less than the evidence of one of ours."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig_solvers.model.evidence import Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective
from oig_solvers.model.solution import round_up
from oig_solvers.support.arrays import Flags
from oig_solvers.support.errors import InvalidEvidence


class Answer(NamedTuple):
    """Any of an orientation, a subset and a value, and the time that the solver says it took."""

    orientation: Oriented | None = None
    subset: Flags | None = None
    value: str | None = None  # as it was printed, since that tells its precision
    seconds: float | None = None

    @property
    def has_evidence(self) -> bool:
        return self.orientation is not None or self.subset is not None

    def witness(self, graph: Hypergraph) -> Flags:
        """The subset, or else the whole graph, whose density is a bound for free."""
        return np.ones(graph.vertices, bool) if self.subset is None else self.subset

    def lower(self, graph: Hypergraph, objective: Objective) -> Fraction | None:
        """The lower bound that it proves, if it has any evidence."""
        if not self.has_evidence:
            return None
        density = graph.lower_bound(self.witness(graph))
        return round_up(graph, density) if objective is Objective.INTEGRAL else density

    def upper(self, objective: Objective) -> Fraction | None:
        """The upper bound that it proves, if it has an orientation."""
        if self.orientation is None:
            return None
        if objective is Objective.INTEGRAL and self.orientation.denominator != 1:
            raise InvalidEvidence("an orientation with chances is for the fractional optimum only")
        return self.orientation.largest_load()


def subset_of(graph: Hypergraph, vertices: Iterable[object]) -> Flags:
    """The flags of a subset, from the numbers of its vertices or from flags."""
    listed = np.asarray(vertices if isinstance(vertices, np.ndarray) else list(vertices))
    if listed.dtype == bool and listed.shape == (graph.vertices,):
        listed = np.flatnonzero(listed)
    if listed.size == 0:
        raise InvalidEvidence("the subset is empty")
    is_vertex = np.isin(listed, np.arange(graph.vertices))
    if listed.dtype == bool or not is_vertex.all():
        stray = listed.flat[is_vertex.argmin()]
        raise InvalidEvidence(f"the subset has {stray}, which is no vertex")
    subset = np.zeros(graph.vertices, bool)
    subset[listed.astype(np.int64)] = True
    return subset
