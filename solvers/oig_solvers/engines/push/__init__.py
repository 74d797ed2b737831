"""Our own flows: balance the loads locally, guess the densest subset, then repair exactly."""

import math

from oig_solvers.engines.flow.newton import lift, newton, rescale
from oig_solvers.engines.push import paths, relabel
from oig_solvers.engines.push.balance import balance, densest_level, outwards
from oig_solvers.engines.registry import CUBES as CUBES
from oig_solvers.engines.registry import GRAPHS as GRAPHS
from oig_solvers.engines.registry import UNWEIGHTED, engine
from oig_solvers.model.evidence import Evidence, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective as Objective
from oig_solvers.model.options import Options
from oig_solvers.support.deadline import Deadline as Deadline


@engine("push", UNWEIGHTED)
def solve(problem: Hypergraph, options: Options) -> Evidence[Oriented]:
    fractional = options.fractional
    if problem.is_ordinary and not fractional:
        found, done = paths.orient(problem)
        if done:
            return found
        return newton(problem, False, relabel.flow, found.witness, found.orientation)
    return _solve(problem, fractional)


def _solve(problem: Hypergraph, fractional: bool) -> Evidence[Oriented]:
    # A vertex that can pay for all its edges and stay under a lower bound is in no densest subset.
    most = problem.degrees - problem.credits
    guess, bound = densest_level(problem, most)
    if fractional and problem.is_ordinary and bound.denominator == 1:  # whole edges may then do
        whole = paths.orient(problem)[0].orientation
        if whole.largest_load() == bound:
            return Evidence(whole, guess)
    core = most >= math.ceil(bound)
    if 8 * int(problem.degrees[~core].sum()) > len(problem.members):
        inner, origin = problem.restrict(core)
        found = _solve(inner, fractional)
        outer = rescale(outwards(problem, core), found.orientation.denominator)
        return lift(outer, core, origin, found)
    start, load = balance(problem)
    level, value = densest_level(problem, load)
    return newton(problem, fractional, relabel.flow, level if value > bound else guess, start)
