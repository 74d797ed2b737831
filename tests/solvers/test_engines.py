import math
import random
from collections import Counter
from fractions import Fraction as F
from typing import NamedTuple

import networkx as nx
import numpy as np
import pytest

import oig
from oig.classes.task import Task
from oig.graphs.multisets import Quotient
from oig_solvers.engines import exhaustive
from oig_solvers.engines.cube.cover import cover
from oig_solvers.engines.cube.planes import orient
from oig_solvers.engines.flow.maxflow import max_flow
from oig_solvers.engines.flow.network import Arcs, in_phases
from oig_solvers.engines.push import paths
from oig_solvers.engines.registry import ENGINES
from oig_solvers.model.cover import Cover
from oig_solvers.model.cube import Cube
from oig_solvers.model.evidence import Evidence, Orientation
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective
from oig_solvers.model.planes import Planes
from oig_solvers.model.solution import certify
from oig_solvers.support import jit
from oig_solvers.support.errors import InvalidEvidence
from tests import brute
from tests.solvers.problems import hypergraph, solve


def random_problem(seed, vertices):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 3 + seed % 3, size=rng.integers(1, 4 * vertices))
    weight = rng.random(vertices) ** (seed % 5) + 1e-9
    members = [rng.choice(vertices, size, replace=False, p=weight / weight.sum()) for size in sizes]
    credits = rng.integers(3, size=vertices) if seed % 2 else None
    list_size = 2 if seed % 7 == 0 else 1
    return hypergraph(vertices, members, credits=credits, list_size=list_size)


@pytest.fixture(params=["compiled", "interpreted"])
def kernels_run_one_way(request, monkeypatch):
    """Force every kernel to run that way, whatever it has done before, and check that it did."""
    threshold = -1 if request.param == "compiled" else math.inf
    monkeypatch.setattr(jit, "SMALL", threshold)
    monkeypatch.setattr(jit, "PATIENCE", threshold)
    calls = Counter()
    call, compiled = jit.kernel.__call__, jit.kernel.compiled

    def counted_call(kernel, *arguments, **named):
        calls["all"] += not any(array.dtype.hasobject for array in jit._arrays_in(arguments))
        return call(kernel, *arguments, **named)

    def counted_compiled(kernel):
        calls["compiled"] += 1
        return compiled.__get__(kernel)

    monkeypatch.setattr(jit.kernel, "__call__", counted_call)
    monkeypatch.setattr(jit.kernel, "compiled", property(counted_compiled))
    yield
    assert calls["all"] > 0
    assert calls["compiled"] == (calls["all"] if request.param == "compiled" else 0)


class Pair(NamedTuple):
    left: np.ndarray
    right: np.ndarray


def test_a_kernel_judges_by_the_arrays_inside_tuples(monkeypatch):
    monkeypatch.setattr(jit, "PATIENCE", math.inf)
    monkeypatch.setattr(jit.kernel, "compiled", property(lambda _: lambda pair: "compiled"))
    run = jit.kernel(lambda pair: "interpreted")
    small, large = np.zeros(jit.SMALL), np.zeros(jit.SMALL + 1)
    assert run(Pair(small, small)) == "interpreted"
    assert run(Pair(small, large)) == "compiled"
    assert run(Pair(small.astype(object), large)) == "interpreted"


def test_push_agrees_with_maxflow(kernels_run_one_way):
    for seed in range(60):
        problem = random_problem(seed, 5 + 2 * seed)
        for fractional in (True, False):
            ours, theirs = (solve(problem, fractional, e) for e in ("push", "maxflow"))
            assert (ours.status, ours.value) == ("certified", theirs.value)


def test_an_orientation_does_not_depend_on_whether_the_kernels_are_compiled(monkeypatch):
    graphs = [np.array(nx.random_geometric_graph(200, 0.12, seed=s).edges) for s in range(10)]
    found = []
    for threshold in (-1, math.inf):
        monkeypatch.setattr(jit, "SMALL", threshold)
        monkeypatch.setattr(jit, "PATIENCE", threshold)
        solutions = (oig.orient(g, engine=e) for g in graphs for e in ("push", "path-reversal"))
        found.append([solution.orientation.shares.tolist() for solution in solutions])
    assert found[0] == found[1]


@pytest.mark.parametrize("effort", [0, 16])
def test_tight_graphs(effort, monkeypatch):
    monkeypatch.setattr(paths, "_EFFORT", effort)
    rng = np.random.default_rng(0)
    strip = nx.power(nx.path_graph(3000), 2)
    graphs = [strip, nx.grid_2d_graph(50, 50, periodic=True), nx.triangular_lattice_graph(40, 60)]
    for graph in [*graphs, nx.hypercube_graph(8), nx.random_geometric_graph(900, 0.07, seed=1)]:
        edges = np.array(nx.convert_node_labels_to_integers(graph).edges)
        edges = rng.permutation(len(graph))[rng.permutation(edges)]
        value = oig.orient(edges, True, "maxflow").value
        assert oig.orient(edges, True, "push").value == value
        assert oig.orient(edges, False, "push").value == math.ceil(value)
        rough = oig.orient(edges, False, "peeling")
        assert rough.lower <= math.ceil(value) <= rough.upper <= 2 * rough.lower
        assert rough.upper == max(nx.core_number(graph).values())


@pytest.mark.parametrize("n", [5, 6, 7, 11, 13])
def test_cube_orientations_survive_the_general_check(n):
    for source in [f"thresholds:{n}", f"random:{n},9,{n}", f"ball:{n},2", f"random:{n},30,1"]:
        cube = oig.agnostic_graph(oig.load(source)).problem
        for fractional in (True, False):
            solution = solve(cube, fractional)
            evidence = Evidence(solution.orientation.explicit(), np.ones(2**n, bool))
            general = certify(cube.hypergraph, Objective.of(fractional), evidence, "")
            assert general.value == solution.value


@pytest.mark.parametrize("n", [1, 3, 6, 8])
def test_the_cubes_checks_agree_with_the_general_one_on_arbitrary_orientations(n):
    rng = np.random.default_rng(n)
    cube = Cube(rng.integers(-3, 9, 2**n).astype(np.int8))
    pays = np.zeros((n, max(1, 2**n // 64)), np.uint64)
    load = (-cube.credits).tolist()
    for b in range(n):
        for lower in (v for v in range(2**n) if not v & (1 << b)):
            payer = lower + (int(rng.integers(2)) << b)
            pays[b, payer // 64] |= np.uint64(1 << (payer % 64))
            load[payer] += 1
    planes = Planes(cube, pays)
    assert planes.largest_load() == planes.explicit().largest_load() == max(load)

    halves = [2 ** (n - 1 - axis) for axis in range(n)]
    leans = [rng.integers(-half, half + 1, 2**axis) for axis, half in enumerate(halves)]
    leaning = Cover(cube, leans)
    assert leaning.largest_load() == leaning.explicit().largest_load()
    leans[0][0] = halves[0] + 1
    with pytest.raises(InvalidEvidence, match="probability"):
        leaning.largest_load()


def test_the_cube_engine_reaches_the_bound_either_way(kernels_run_one_way):
    for source in ["intervals:9", "intervals:12", "thresholds:11", "random:12,200,2"]:
        cube = oig.agnostic_graph(oig.load(source)).problem
        assert orient(cube).explicit().largest_load() == math.ceil(cube.density)


def test_false_evidence_is_never_certified():
    path = Hypergraph(3, np.array([0, 1, 1, 2], np.uint32))
    whole = np.ones(3, bool)

    def certified(shares):
        evidence = Evidence(Orientation(path, np.array(shares)), whole)
        return certify(path, Objective.INTEGRAL, evidence, "")

    for shares in ([1, 1, 0, 1], [2, -1, 0, 1], [0, 1]):
        with pytest.raises(InvalidEvidence):
            certified(shares)
    poor = certified([1, 0, 0, 1])
    assert (poor.status, poor.lower, poor.upper) == ("bounded", 1, 2)

    cube = Cube(np.bitwise_count(np.arange(128)).astype(np.int8))
    planes, leaning = orient(cube), cover(cube)
    planes.pays[3, 1] ^= np.uint64(4)
    with pytest.raises(InvalidEvidence):
        planes.largest_load()
    leaning.leans[-1][5] = 0
    assert leaning.largest_load() == F(1, 2) > cube.density


def test_a_users_engine_is_validated(monkeypatch):
    for name in ("first", "wrong", "exact"):
        monkeypatch.setitem(ENGINES, name, None)
        del ENGINES[name]
    oig.register_engine("first", lambda n, edges: edges[:, 0])
    oig.register_engine("wrong", lambda n, edges: np.zeros(len(edges), int))
    oig.register_engine("exact", lambda n, edges: (edges[:, 1], [0, 1, 2]))
    triangle = [[0, 1], [1, 2], [2, 0], [3, 0]]
    rough = oig.orient(triangle, engine="first")
    assert (rough.status, rough.lower, rough.upper) == ("bounded", 1, 2)
    assert oig.orient(triangle, engine="exact").status == "certified"
    with pytest.raises(InvalidEvidence):
        oig.orient(triangle, engine="wrong")
    with pytest.raises(oig.InputError, match="maxflow"):
        oig.orient(triangle, engine="nope")


@pytest.mark.parametrize(("n", "k"), [(1, 2), (2, 2), (3, 2), (4, 2), (2, 3)])
def test_exhaustive_against_literal_enumeration(n, k):
    rng = np.random.default_rng(n)
    problem = oig.agnostic_graph(oig.HypothesisClass([[0] * n], labels=range(k))).hypergraph
    credits = rng.integers(4, size=(k**n, 3 if n == 4 else 12))
    subsets, totals = exhaustive.densest(problem, credits)
    for column, subset, total in zip(credits.T, subsets.T, totals, strict=True):
        credit = dict(zip(problem.names, column.tolist(), strict=True))
        found = [v for v, inside in zip(credit, subset, strict=True) if inside]
        density = F(int(total), len(found))
        assert density == brute.density(credit, found) == brute.max_density(credit)


@pytest.mark.parametrize("seed", range(14))
def test_exhaustive_against_flows(seed):
    problem = random_problem(seed, 16)
    subsets, _ = exhaustive.densest(problem, problem.credits[:, None])
    assert problem.lower_bound(subsets[:, 0]) == solve(problem, True, "maxflow").value


@pytest.mark.parametrize("seed", range(10))
def test_flows_past_64_bits(seed):
    rng = random.Random(seed)
    network = nx.gnp_random_graph(9, 0.5, seed, directed=True)
    network.add_edge(0, 8)
    capacities = [rng.getrandbits(rng.choice([3, 90, 200])) for _ in network.edges]
    nx.set_edge_attributes(network, dict(zip(network.edges, capacities, strict=True)), "capacity")
    tails, heads = np.array(network.edges).T
    flow, reached = in_phases(max_flow, Arcs(tails, heads, np.array(capacities, object)), 0, 8)
    net = [flow[tails == v].sum() - flow[heads == v].sum() for v in range(9)]
    value = nx.maximum_flow_value(network, 0, 8)
    assert net == [value, *[0] * 7, -value]
    assert all(0 <= f <= c for f, c in zip(flow, capacities, strict=True))
    leaving = np.isin(tails, reached()) & ~np.isin(heads, reached())
    assert np.array(capacities, object)[leaving].sum() == value


def test_a_quotient_with_huge_orbits_stays_a_flow():
    problem = Quotient(Task(oig.load("rows:0,1", labels="0,1,2"), True), {0: 45}).problem()
    solution = solve(problem, True)
    assert (solution.engine, solution.status) == ("maxflow", "certified")
    assert solution.value == F(45 * math.comb(44, 22), 2**45)


def test_tiles_do_not_change_the_orientation(monkeypatch):
    cube = oig.agnostic_graph(oig.load("random:10,30,1")).problem
    whole = orient(cube)
    monkeypatch.setattr("oig_solvers.engines.cube.planes._TILE", 4)
    assert (orient(cube).pays == whole.pays).all()
