"""Everything that `import oig` offers."""

from oig.arguments import drop_annotations
from oig.bench.instances import generate_graph
from oig.bench.runs import benchmark
from oig.census.search import search
from oig.checking import check
from oig.classes.families import load
from oig.classes.geometry import halfspaces, stumps
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import Loss
from oig.classes.task import Task
from oig.games.complexity import pac_complexity
from oig.games.curves import minimax, minimax_curve
from oig.graphs.certificate import write_certificate
from oig.graphs.densest import densest_subset
from oig.graphs.levels import decompose
from oig.graphs.oneinclusion import OneInclusionGraph, agnostic_graph, realizable_graph
from oig.graphs.orient import orient, register_engine
from oig.graphs.reading import read_graph
from oig.graphs.validation import validate_orientation
from oig.graphs.writing import write_graph, write_orientation
from oig.learners.base import Learner, Predictor
from oig.learners.baselines import erm, hedge
from oig.learners.consistent import closure, halving, soa
from oig.learners.export import export
from oig.learners.function import learner_from
from oig.learners.majority import majority_of_three
from oig.learners.optimal import optimal_learner
from oig.learners.rates import error_rate, error_rates, sample_complexity
from oig.learners.score import score
from oig.learners.stored import load_table
from oig.learners.tables import lookup_table
from oig.learners.wrappers import resampled, subsampled
from oig.measures.custom import measure
from oig.measures.info import info
from oig.pac.comparison import pac_plans
from oig.pac.distributions import Distribution
from oig.pac.experiment import pac_experiment
from oig.pac.finite_classes import (
    erm_failure,
    erm_sample_sizes,
    hoeffding_bound,
    is_representative,
    true_sample_size,
)
from oig.pac.guarantees import proven_rate
from oig.pac.plans import Plan, paper_plan, plan, plan_for
from oig.pac.reductions import algorithm1, algorithm2
from oig.pac.risk import risk_law
from oig.plots import (
    draw,
    plot_experiment,
    plot_minimax,
    plot_profile,
    plot_rates,
    plot_risk,
    plot_scaling,
)
from oig.reals import log, sqrt
from oig.tables.writer import write_results
from oig.theorems.comparisons import Comparison
from oig.theorems.statements import statement, statements
from oig.theorems.verify import verify
from oig_solvers.model.solution import Solution
from oig_solvers.support.errors import InputError, InvalidEvidence, LimitError, Unfinished

__all__ = [
    "Comparison",
    "Distribution",
    "HypothesisClass",
    "InputError",
    "InvalidEvidence",
    "Learner",
    "LimitError",
    "Loss",
    "OneInclusionGraph",
    "Plan",
    "Predictor",
    "Solution",
    "Task",
    "Unfinished",
    "agnostic_graph",
    "algorithm1",
    "algorithm2",
    "benchmark",
    "check",
    "closure",
    "decompose",
    "densest_subset",
    "draw",
    "erm",
    "erm_failure",
    "erm_sample_sizes",
    "error_rate",
    "error_rates",
    "export",
    "generate_graph",
    "halfspaces",
    "halving",
    "hedge",
    "hoeffding_bound",
    "info",
    "is_representative",
    "learner_from",
    "load",
    "load_table",
    "log",
    "lookup_table",
    "majority_of_three",
    "measure",
    "minimax",
    "minimax_curve",
    "optimal_learner",
    "orient",
    "pac_complexity",
    "pac_experiment",
    "pac_plans",
    "paper_plan",
    "plan",
    "plan_for",
    "plot_experiment",
    "plot_minimax",
    "plot_profile",
    "plot_rates",
    "plot_risk",
    "plot_scaling",
    "proven_rate",
    "read_graph",
    "realizable_graph",
    "register_engine",
    "resampled",
    "risk_law",
    "sample_complexity",
    "score",
    "search",
    "soa",
    "sqrt",
    "statement",
    "statements",
    "stumps",
    "subsampled",
    "true_sample_size",
    "validate_orientation",
    "verify",
    "write_certificate",
    "write_graph",
    "write_orientation",
    "write_results",
]

for _name in __all__:
    drop_annotations(globals()[_name])
