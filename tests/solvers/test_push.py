"""The push engine on the shapes that take its rarer ways, against OR-Tools' max flow."""

import math
from fractions import Fraction as F

import networkx as nx
import numpy as np
import pytest

from oig_solvers.engines.push import flow, locality, paths, pseudoflow
from oig_solvers.engines.push.adjacency import FAR_PLACE, NEIGHBOUR
from oig_solvers.engines.push.flow import Flow
from oig_solvers.engines.push.levels import decompose
from oig_solvers.engines.push.network import largest_sum, network_of
from oig_solvers.engines.push.subsets import outwards
from oig_solvers.engines.push.symmetry import by_colours
from oig_solvers.model.hypergraph import Weights
from oig_solvers.model.levels import certify_levels
from oig_solvers.support import jit
from oig_solvers.support.arrays import INT64
from tests.solvers.problems import hypergraph, solve

SHAPES = {
    "fan": nx.wheel_graph(60),
    "strip": nx.power(nx.path_graph(80), 2),
    "grid": nx.grid_2d_graph(9, 11),
    "tree": nx.random_labeled_tree(90, seed=1),
    "cliques": nx.disjoint_union_all([nx.complete_graph(k) for k in (14, 14, 13, 3)] + [nx.path_graph(150)]),
    "social": nx.disjoint_union(nx.gnm_random_graph(30, 300, seed=1), nx.barabasi_albert_graph(150, 2, seed=1)),
    "geometric": nx.random_geometric_graph(120, 0.13, seed=2),
}  # fmt: skip


def shuffled(graph, seed=0):
    rng = np.random.default_rng(seed)
    edges = np.array(nx.convert_node_labels_to_integers(graph).edges)
    return hypergraph(len(graph), rng.permutation(len(graph))[rng.permutation(edges)])


def random_hypergraph(seed):
    rng = np.random.default_rng(seed)
    n = 20 + seed
    sizes = rng.integers(2, [3, 4, 20][seed % 3], size=n)
    edges = [rng.choice(n, size, replace=False) for size in sizes]
    weights = Weights(rng.integers(1, 10 ** (3 * seed % 13) + 1, n)) if seed % 2 else None
    return hypergraph(n, edges, rng.integers(-1, 2, n) * (seed % 4 == 0), weights=weights)


@pytest.fixture
def in_small_steps(monkeypatch):
    """Let small graphs take the ways of large ones. Only interpreted kernels see such changes."""
    monkeypatch.setattr(jit, "SMALL", math.inf)
    monkeypatch.setattr(jit, "PATIENCE", math.inf)
    monkeypatch.setattr(locality, "_NEAR", 0)
    monkeypatch.setattr(locality, "_CLUSTER", 16)
    monkeypatch.setattr(pseudoflow, "_FURTHEST", 3)
    monkeypatch.setattr(flow, "_SCANS", 1)
    monkeypatch.setattr(flow, "_FIRST_TURN", 1)


@pytest.mark.parametrize("case", [*SHAPES, *range(12)])
def test_optima_and_levels(case, in_small_steps):
    problem = shuffled(SHAPES[case]) if case in SHAPES else random_hypergraph(case)
    density = solve(problem, True, "maxflow").value
    assert solve(problem, True, "push").value == density
    if problem.weights is None:
        assert solve(problem, False, "push").value == math.ceil(density)
    assert certify_levels(problem, decompose(problem)).density(0) == density


@pytest.mark.parametrize("shape", ["cliques", "social"])
def test_the_peak_holds_every_densest_subset(shape):
    problem = shuffled(SHAPES[shape])
    peak = paths.peak(problem)
    assert peak.witness[decompose(problem).level == 0].all()
    assert peak.witness.sum() <= 30


def test_a_search_that_runs_out_of_effort_hands_over(monkeypatch):
    monkeypatch.setattr(paths, "_EFFORT", 0)
    problem = shuffled(SHAPES["cliques"])
    assert paths.peak(problem) is None
    assert solve(problem, False, "push").value == 7
    assert solve(problem, True, "push").value == F(13, 2)


@pytest.fixture
def rounds(monkeypatch):
    """An entry for each call of the flow's kernel, which does a few scans' worth of work."""
    calls = []
    discharge = pseudoflow.discharge

    def counting(*arguments):
        calls.append(None)
        discharge(*arguments)

    monkeypatch.setattr(pseudoflow, "discharge", counting)
    return calls


def test_a_vertex_with_many_children_passes_each_once(rounds):
    petals = 3000
    sunflower = hypergraph(petals + 2, [[0, v, v + 1] for v in range(1, petals + 1)])
    assert solve(sunflower, True, "push").value == F(2 * petals - 2, petals)  # less its two ends
    assert len(rounds) <= 3


@pytest.mark.parametrize("seed", [18, 38])  # few seeds open an arc that a scan has passed
def test_no_arc_with_capacity_drops_by_two_labels(seed, in_small_steps, monkeypatch):
    """Lifting rests on this. Within an edge of three or more, one arc can open another."""
    drops = set()
    discharge = pseudoflow.discharge

    def watching(graph, state, labels, parts, *rest):
        discharge(graph, state, labels, parts, *rest)
        tails = state.label.repeat(np.diff(graph.first))
        heads = state.label[graph.arcs[:, NEIGHBOUR]]
        givers = state.origin[graph.arcs[:, FAR_PLACE] ^ parts["side"][0]]
        is_open = (state.shares[givers] > 0) & (heads != pseudoflow.LIFTED)
        drops.update((tails - heads)[is_open].tolist())

    monkeypatch.setattr(pseudoflow, "discharge", watching)
    monkeypatch.setattr(flow, "_SCANS", 0)
    monkeypatch.setattr(flow, "_FIRST_TURN", 1000)
    rng = np.random.default_rng(seed)
    edges = [rng.choice(80, rng.integers(3, 5), replace=False) for _ in range(100)]
    problem = hypergraph(80, edges)
    everything = np.ones(80, bool)
    lopsided = Flow(network_of(outwards(problem, everything)))
    _, denser = lopsided.minimise(problem.lower_bound(everything), fractional=True)
    assert problem.lower_bound(denser) == solve(problem, True, "maxflow").value
    assert max(drops) == 1


def test_a_path_with_chords_does_not_climb_for_long(rounds):
    path = [[v, v + 1] for v in range(2000)]
    chords = np.random.default_rng(2).choice(2000, (3, 2), replace=False).tolist()
    problem = hypergraph(2001, path + chords)
    assert solve(problem, True, "push").value == solve(problem, True, "maxflow").value
    assert len(rounds) <= 16  # with one side alone it takes over 40


def test_heavy_edges_at_one_vertex_stay_within_64_bits(in_small_steps):
    leaves, weight = 100, 10**14 + 1
    edges = [[0, v + 1] for v in range(leaves)]
    star = hypergraph(leaves + 1, edges, weights=Weights(np.full(leaves, weight)))
    assert largest_sum(star) <= INT64
    assert certify_levels(star, decompose(star)).density(0) == F(weight * leaves, leaves + 1)


def test_credits_past_64_bits():
    cycle = hypergraph(3, [[0, 1], [1, 2], [2, 0]], np.full(3, 10**20, object))
    assert solve(cycle, False, "push").value == 1 - 10**20


def test_credits_whose_difference_is_past_64_bits(monkeypatch):
    monkeypatch.setattr(jit, "SMALL", 0)
    path = hypergraph(3, [[0, 1], [1, 2]], [2**62 + 5, 0, -(2**62) - 5])
    assert solve(path, True, "push").value == 2**62 + 5


def test_weights_past_64_bits_go_to_a_flow_in_phases(monkeypatch):
    monkeypatch.setattr(jit, "SMALL", 5)
    weights = Weights(np.array([10**30, 10**30 + 1, 10**30 + 3, 7], object))
    triangle = hypergraph(4, [[0, 1], [1, 2], [0, 2], [2, 3]], weights=weights)
    assert solve(triangle, True, "push").value == F(3 * 10**30 + 4, 3)


@pytest.mark.parametrize(
    "graph",
    [
        nx.complete_multipartite_graph(2, 5, 9),
        nx.disjoint_union(nx.complete_graph(10), nx.star_graph(12)),
        nx.lollipop_graph(9, 4),
        nx.hypercube_graph(8).subgraph(v for v in nx.hypercube_graph(8) if sum(v) < 4),
    ],
)
def test_symmetric_graphs_are_solved_by_their_colours(graph):
    problem = shuffled(graph)
    found = by_colours(problem)
    density = solve(problem, True, "maxflow").value
    assert found.orientation.largest_load() == problem.lower_bound(found.witness) == density


def test_a_graph_without_symmetry_has_too_many_colours():
    assert by_colours(shuffled(SHAPES["social"])) is None
