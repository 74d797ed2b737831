"""Our own flows: balance the loads locally, guess the densest subset, then repair exactly."""

import math

from oig_solvers.engines.flow.newton import lift, newton, rescale
from oig_solvers.engines.push import paths, relabel
from oig_solvers.engines.push.balance import balance, densest_level, outwards
from oig_solvers.model.bounds import upper_bound
from oig_solvers.model.problem import Problem
from oig_solvers.model.solution import Evidence
from oig_solvers.support.deadline import Deadline


def solve(problem: Problem, fractional: bool, deadline: Deadline) -> Evidence:
    if problem.is_bare and not fractional:
        found, done = paths.orient(problem)
        if done:
            return found
        return newton(problem, False, relabel.flow, found.weights, found.orientation.explicit())
    return _solve(problem, fractional)


def _solve(problem: Problem, fractional: bool) -> Evidence:
    # A vertex that can pay for all its edges and stay under a lower bound is in no densest subset.
    most = problem.degrees - problem.credit
    guess, bound = densest_level(problem, most)
    if fractional and problem.is_bare and bound.denominator == 1:  # whole edges may then do
        whole = paths.orient(problem)[0].orientation.explicit()
        if upper_bound(whole) == bound:
            return Evidence(whole, guess)
    core = most >= math.ceil(bound)
    if 8 * int(problem.degrees[~core].sum()) > len(problem.members):
        inner, origin = problem.restrict(core)
        found = _solve(inner, fractional)
        outer = rescale(outwards(problem, core), found.orientation.explicit().denominator)
        return lift(outer, core, origin, found)
    start, load = balance(problem)
    level, value = densest_level(problem, load)
    return newton(problem, fractional, relabel.flow, level if value > bound else guess, start)
