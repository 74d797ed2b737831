"""The optimum of any hypergraph, from the densest subset that can be guessed."""

import math
from fractions import Fraction

from oig_solvers.engines.flow.newton import lift, rescale
from oig_solvers.engines.push.balance import Balance
from oig_solvers.engines.push.flow import Flow
from oig_solvers.engines.push.locality import Local, is_scattered
from oig_solvers.engines.push.network import by_place, largest_sum, network_of, top_up
from oig_solvers.engines.push.subsets import Level, densest_level, level_of, outwards
from oig_solvers.model.evidence import Evidence, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Options
from oig_solvers.support import jit
from oig_solvers.support.arrays import INT64, Flags, Integers

_WORTH_CUTTING = 8  # a copy of the core repays itself once it drops one place in this many


def by_flows(
    problem: Hypergraph, options: Options, hint: Flags | None = None
) -> Evidence[Oriented]:
    """Narrow the problem down by degrees, or else balance it. `hint` is a subset that is dense."""
    guess = densest_level(problem, problem.worst_loads) if hint is None else level_of(problem, hint)
    found = _narrowed(problem, guess, options)
    if found is not None:
        return found
    if not is_scattered(problem):
        return _balanced(problem, guess, options)

    local = Local(problem)
    found = _balanced(local.graph, Level(local.there(guess.subset), guess.density), options)
    shares = local.shares_back(found.orientation.shares)
    orientation = Orientation(problem, shares, found.orientation.denominator)
    return Evidence(orientation, local.back(found.witness.astype(bool)))


def _narrowed(problem: Hypergraph, guess: Level, options: Options) -> Evidence[Oriented] | None:
    """Solve without the vertices that are surely under the guess, if there are enough of them."""
    core = problem.worst_loads >= math.ceil(guess.density)
    if _WORTH_CUTTING * int((problem.degrees * ~core).sum()) <= int(problem.degrees.sum()):
        return None
    return within(outwards(problem, core), core, options, guess.subset[core])


def _balanced(problem: Hypergraph, guess: Level, options: Options) -> Evidence[Oriented]:
    """Balance the loads, narrow the problem down if the guess improves, or finish by a flow."""
    balance = Balance(problem)
    for denser in balance.denser_than(guess):
        guess = denser
        found = _narrowed(problem, guess, options)
        if found is not None:
            return found
    if largest_sum(problem) > INT64 and len(problem.members) > jit.SMALL:
        return _beyond_64_bits(problem, options)
    start = balance.start() if options.fractional else balance.whole_edges()
    return least_bound(start, guess.subset, guess.density, options)


def within(
    outer: Oriented, core: Flags, options: Options, hint: Flags | None = None
) -> Evidence[Oriented]:
    """Solve on a core alone. In `outer` all other vertices give way, and stay under the optimum."""
    inner, origin = outer.problem.restrict(core)
    found = by_flows(inner, options, hint)
    return lift(rescale(outer, found.orientation.denominator), core, origin, found)


def least_bound(
    start: Oriented, subset: Integers | Flags, density: Fraction, options: Options
) -> Evidence[Oriented]:
    """The optimum by one flow, from an orientation and a subset of that `density`."""
    problem = start.problem
    network = network_of(start)
    q, denser = Flow(network).minimise(density, options.fractional)
    shares = by_place(problem, network.shares)
    top_up(problem, shares, q)
    witness = subset if denser is None else denser[: problem.vertices]
    return Evidence(Orientation(problem, shares, q), witness)


def _beyond_64_bits(problem: Hypergraph, options: Options) -> Evidence[Oriented]:
    """Kernels on Python's integers are interpreted, but OR-Tools can take those in phases."""
    from oig_solvers.engines.flow import maxflow  # late, as it is slow to import

    return maxflow.solve(problem, options)
