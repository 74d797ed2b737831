"""Everything that `import oig` offers."""

from oig.classes.families import load
from oig.classes.geometry import halfspaces, stumps
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import Loss
from oig.graphs.certificate import write_certificate
from oig.graphs.oneinclusion import OneInclusionGraph, agnostic_graph, realizable_graph
from oig.graphs.orient import orient
from oig_solvers.limits import InputError, LimitError
from oig_solvers.registry import register_engine
from oig_solvers.solution import InvalidEvidence, Solution

__all__ = [
    "HypothesisClass",
    "InputError",
    "InvalidEvidence",
    "LimitError",
    "Loss",
    "OneInclusionGraph",
    "Solution",
    "agnostic_graph",
    "halfspaces",
    "load",
    "orient",
    "realizable_graph",
    "register_engine",
    "stumps",
    "write_certificate",
]
