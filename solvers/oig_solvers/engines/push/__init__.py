"""Our own flows: narrow the problem down, balance its loads locally, then repair them exactly."""

from functools import partial

from oig_solvers.engines.flow.newton import in_units
from oig_solvers.engines.push import paths
from oig_solvers.engines.push.density import by_flows, least_bound, within
from oig_solvers.engines.push.symmetry import by_colours
from oig_solvers.engines.registry import UNFOLDED, engine
from oig_solvers.model.evidence import Evidence, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Options
from oig_solvers.support import jit


@engine("push", UNFOLDED)
def solve(problem: Hypergraph, options: Options) -> Evidence[Oriented]:
    with jit.working_on(len(problem.members)):
        if not problem.is_ordinary:
            return in_units(partial(by_flows, options=options), problem, options.fractional)
        if options.fractional:
            return _density(problem, options)
        return _integral(problem, options)


def _integral(graph: Hypergraph, options: Options) -> Evidence[Oriented]:
    """Reverse paths, and let a flow finish if they get too long."""
    found, is_optimal = paths.orient(graph)
    if is_optimal:
        return found
    return least_bound(found.orientation, found.witness, graph.lower_bound(found.witness), options)


def _density(graph: Hypergraph, options: Options) -> Evidence[Oriented]:
    """Whole edges or a symmetry may leave little or nothing for a flow to do."""
    if graph.edges % graph.vertices == 0:
        found, _ = paths.orient(graph)
        if found.orientation.largest_load() == graph.lower_bound(found.witness):
            return found
    symmetric = by_colours(graph)
    if symmetric is not None:
        return symmetric
    peak = paths.peak(graph)
    if peak is None:
        return by_flows(graph, options)
    return within(peak.orientation, peak.witness.astype(bool), options)
