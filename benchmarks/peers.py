"""Other solvers, used as an expert would. Most functions prepare, and return the call to time."""

import numpy as np
from ortools.graph.python.max_flow import SimpleMaxFlow

from oig_solvers.engines.lp import glop
from oig_solvers.engines.push.paths import _greedy
from oig_solvers.support.deadline import NEVER


def _network(edges, budget):
    """A greedy orientation as a flow network on the vertices, with source n and sink n + 1."""
    n, members = len(budget), edges.astype(np.uint32).ravel()
    shares = np.empty(len(members), np.int8)
    twice = (np.bincount(members, minlength=n) - 2 * budget).astype(np.int32)
    _greedy(members, shares, twice, False)
    turned = shares[::2].astype(bool)
    tails = np.where(turned, members[1::2], members[::2])
    heads = np.where(turned, members[::2], members[1::2])
    excess = twice // 2
    over, under = np.flatnonzero(excess > 0), np.flatnonzero(excess < 0)
    tails = np.concatenate([tails, np.full(len(over), n), under], dtype=np.int32, casting="unsafe")
    heads = np.concatenate(
        [heads, over, np.full(len(under), n + 1)], dtype=np.int32, casting="unsafe"
    )
    capacities = np.concatenate([np.ones(len(edges), np.int64), excess[over], -excess[under]])
    return tails, heads, capacities, int(excess[over].sum())


def ortools_flow(edges, budget):
    """One max flow, handed the optimal budgets and a greedy start. True if it meets them."""
    tails, heads, capacities, excess = _network(edges, budget)
    source = len(budget)

    def run():
        network = SimpleMaxFlow()
        arcs = network.add_arcs_with_capacity(tails, heads, capacities)
        network.add_arc_with_capacity(source, source + 1, 0)
        network.solve(source, source + 1)
        network.flows(arcs)
        return network.optimal_flow() == excess

    return run


def min_cut_loop(edges, credits):
    """For each row of credits on the cube, one min cut: is any subset denser than the whole?"""
    size = credits.shape[1]
    degree, vertices = 2 * len(edges) // size, np.arange(size, dtype=np.int32)
    tails = np.concatenate([edges.ravel(), np.full(size, size), vertices]).astype(np.int32)
    heads = np.concatenate([edges[:, ::-1].ravel(), vertices, np.full(size, size + 1)]).astype(
        np.int32
    )
    excess = size * (degree - 2 * credits) - 2 * (len(edges) - credits.sum(axis=1, keepdims=True))
    inner = np.full((len(credits), edges.size), size)
    capacities = np.hstack([inner, np.maximum(excess, 0), np.maximum(-excess, 0)])

    def run():
        flows = []
        for row in capacities:
            network = SimpleMaxFlow()
            network.add_arcs_with_capacity(tails, heads, row)
            network.solve(size, size + 1)
            flows.append(network.optimal_flow())
        return flows == np.maximum(excess, 0).sum(axis=1).tolist()

    return run


def ortools_lp(game, name):
    """GLOP or PDLP in floating point, on a model that is already built."""
    model = glop.linear_program(game, NEVER)

    def run():
        solver = glop.pywraplp.Solver.CreateSolver(name)
        solver.LoadModelFromProto(model)
        assert solver.Solve() == solver.OPTIMAL

    return run
