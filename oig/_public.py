"""Everything that `import oig` offers."""

from oig.classes.families import load
from oig.classes.geometry import halfspaces, stumps
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import Loss
from oig.graphs.certificate import write_certificate
from oig.graphs.oneinclusion import OneInclusionGraph, agnostic_graph, realizable_graph
from oig.graphs.orient import orient
from oig.graphs.rates import error_rate, error_rates, sample_complexity
from oig.learners.base import Learner, Predictor
from oig.learners.baselines import erm, hedge, learner_from, subsampled
from oig.learners.export import export
from oig.learners.optimal import optimal_learner
from oig.learners.scoring import score
from oig.learners.tables import load_table, lookup_table
from oig_solvers.limits import InputError, LimitError
from oig_solvers.registry import register_engine
from oig_solvers.solution import InvalidEvidence, Solution, Unfinished

__all__ = [
    "HypothesisClass",
    "InputError",
    "InvalidEvidence",
    "Learner",
    "LimitError",
    "Loss",
    "OneInclusionGraph",
    "Predictor",
    "Solution",
    "Unfinished",
    "agnostic_graph",
    "erm",
    "error_rate",
    "error_rates",
    "export",
    "halfspaces",
    "hedge",
    "learner_from",
    "load",
    "load_table",
    "lookup_table",
    "optimal_learner",
    "orient",
    "realizable_graph",
    "register_engine",
    "sample_complexity",
    "score",
    "stumps",
    "subsampled",
    "write_certificate",
]
