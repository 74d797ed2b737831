"""The search for the worst multiset of n points, on which the optimal error is largest."""

from oig.graphs.worstcase.optima import optimum
from oig.graphs.worstcase.search import SampleSearch, require_deterministic

__all__ = ["SampleSearch", "optimum", "require_deterministic"]
