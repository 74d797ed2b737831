"""Our own flows: balance the loads locally, guess the densest subset, then repair exactly."""

import math

from oig_solvers.engines.flow.newton import lift, newton, rescale
from oig_solvers.engines.push import paths, relabel
from oig_solvers.engines.push.balance import balance, densest_level, outwards
from oig_solvers.engines.registry import UNWEIGHTED, engine
from oig_solvers.model.evidence import Evidence, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Options
from oig_solvers.support.arrays import Flags

_WORTH_CUTTING = 8  # a copy of the core repays itself once it drops one place in this many


@engine("push", UNWEIGHTED)
def solve(problem: Hypergraph, options: Options) -> Evidence[Oriented]:
    if problem.is_ordinary and not options.fractional:
        return _by_paths(problem)
    return _by_flows(problem, options.fractional)


def _by_paths(graph: Hypergraph) -> Evidence[Oriented]:
    """Reverse paths, and let push-relabel finish if they get too long."""
    found, is_optimal = paths.orient(graph)
    if is_optimal:
        return found
    return newton(graph, False, relabel.flow, found.witness, found.orientation)


def _by_flows(problem: Hypergraph, fractional: bool) -> Evidence[Oriented]:
    """Narrow the problem down by degrees, balance it, and then run Newton's iteration."""
    worst_load = problem.degrees - problem.credits
    guess, bound = densest_level(problem, worst_load)
    if fractional and problem.is_ordinary and bound.denominator == 1:  # whole edges may then do
        whole, _ = paths.orient(problem)
        if whole.orientation.largest_load() == bound:
            return Evidence(whole.orientation, guess)

    # A vertex that can pay for all its edges and stay under a lower bound is in no densest subset.
    core = worst_load >= math.ceil(bound)
    places_outside = int(problem.degrees[~core].sum())
    if _WORTH_CUTTING * places_outside > len(problem.members):
        return _within(problem, core, fractional)

    start, load = balance(problem)
    level, density = densest_level(problem, load)
    if density > bound:
        guess = level
    return newton(problem, fractional, relabel.flow, guess, start)


def _within(problem: Hypergraph, core: Flags, fractional: bool) -> Evidence[Oriented]:
    """Solve on the core alone, with every vertex outside it giving way."""
    inner, origin = problem.restrict(core)
    found = _by_flows(inner, fractional)
    outer = rescale(outwards(problem, core), found.orientation.denominator)
    return lift(outer, core, origin, found)
