"""The dense decomposition, by splitting at the mean density.

Hold a part to its mean density. If it meets that, every load equals it. Otherwise its upper side
has all the levels above the mean, and none below. All the parts of one generation share one flow.
"""

from typing import NamedTuple

import numpy as np

from oig_solvers.engines.push.balance import Balance
from oig_solvers.engines.push.flow import Bounds, Flow
from oig_solvers.engines.push.locality import Local, is_scattered
from oig_solvers.engines.push.network import by_place, largest_sum, network_of
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.levels import Layers
from oig_solvers.support import jit
from oig_solvers.support.arrays import Flags, Integers, widen

_SWEEPS = 4  # for the start; more cost as much as they save


class _Runs(NamedTuple):
    """Parts of the flow, each of which is some consecutive levels."""

    starts: Integers
    stops: Integers
    vertices: Integers
    loads: Integers  # in all

    def bounds(self) -> Bounds:
        """The mean loads, over the least even denominators."""
        common = np.gcd(self.loads, self.vertices)
        q = (self.vertices // common).astype(np.int64)
        factor = 1 + q % 2
        return Bounds(self.starts, self.stops, self.loads // common * factor, q * factor)

    def where(self, chosen: Flags | Integers) -> _Runs:
        return _Runs(*(column[chosen] for column in self))


def decompose(problem: Hypergraph) -> Layers:
    """The levels, with an orientation that `certify_levels` accepts."""
    with jit.working_on(len(problem.members)):
        if not is_scattered(problem):
            return _decompose(problem)
        local = Local(problem)
        level, denominators, shares = _decompose(local.graph)
        return Layers(local.back(level), denominators, local.shares_back(shares))


def _decompose(problem: Hypergraph) -> Layers:
    balance = Balance(problem)
    if balance.is_dense:
        balance.sweep(_SWEEPS)
    network = network_of(balance.start())
    flow = Flow(network)
    even = _even_parts(problem, flow)

    # A split may pass through the level at the mean itself, which is put together again here.
    _, _, p, q = even.bounds()
    is_new = np.ones(len(q), bool)
    is_new[1:] = (p[1:] != p[:-1]) | (q[1:] != q[:-1])
    steps = np.zeros(flow.nodes, np.int32)
    steps[even.starts[is_new][1:]] = 1
    level = flow.by_node(np.cumsum(steps, dtype=np.int32))[: problem.vertices]
    return Layers(level, q[is_new], by_place(problem, network.shares))


def _even_parts(problem: Hypergraph, flow: Flow) -> _Runs:
    """Parts in which every vertex has the same load, the densest first."""
    mean = problem.lower_bound(np.ones(problem.vertices, bool)) / problem.unit
    total = widen(np.array([int(mean * problem.vertices)], object), largest_sum(problem))
    runs = _Runs(np.array([0]), np.array([flow.nodes]), np.array([problem.vertices]), total)
    even = []
    while len(runs.starts):
        bounds = runs.bounds()
        middles, vertices, overloads = flow.hold(bounds)
        loads = (bounds.p * vertices + overloads) // bounds.q
        upper = _Runs(runs.starts, middles, vertices, loads)
        lower = _Runs(middles, runs.stops, runs.vertices - vertices, runs.loads - loads)
        is_split = overloads != 0
        even.append(runs.where(~is_split))
        runs = _joined([upper.where(is_split), lower.where(is_split)])
    return _joined(even)


def _joined(several: list[_Runs]) -> _Runs:
    """In the order of their nodes."""
    runs = _Runs(*map(np.concatenate, zip(*several, strict=True)))
    return runs.where(np.argsort(runs.starts))
