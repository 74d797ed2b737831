import math
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import oig
from oig_solvers.engines.registry import find
from oig_solvers.model.options import Objective
from tests import brute

KNOWN = [
    ("thresholds:8", None, None, 9, "8/9", "467/256"),
    ("intervals:8", None, None, 37, "64/37", "171/64"),
    ("ball:10,3", None, None, 176, "115/44", "751/256"),
    ("cube:4", None, None, 16, "2", "2"),
    ("warmuth", None, None, 10, "1/2", "7/4"),
    ("warmuth", None, "x1,x2,x3", 7, "9/7", "11/8"),
    ("thresholds:3", None, "x1:2,x2:3,x3", 4, "1/2", "83/64"),
    ("rows:010", None, None, 1, "0", "0"),
    ("rows:000,011,101,110", None, None, 4, "0", "1"),
    ("rows:000,011,101,110", None, "x1,x2,x2", 4, "1/2", "1"),
    ("hexagon", None, None, 6, "1", "1"),
    ("rows:00,01,10,11,22", None, None, 5, "1", "1"),
    ("rows:0,1", "0,1,2", None, 2, "1/2", "1/2"),
]
EXACT = ["push", "cube", "maxflow", "cpsat", "lp", "networkx", "path-reversal"]


def assert_every_engine_gives(graph, expected):
    for name in ["auto", *EXACT]:
        for fractional in (True, False):
            engine = find(name)
            if engine and not (
                engine.accepts(graph.problem) and Objective.of(fractional) in engine.gives
            ):
                continue
            solution = oig.orient(graph, fractional, name)
            assert solution.status == "certified", name
            assert solution.value == (expected if fractional else math.ceil(expected)), name


@pytest.mark.parametrize(("source", "labels", "sample", "rows", "realizable", "agnostic"), KNOWN)
def test_known_values(source, labels, sample, rows, realizable, agnostic):
    H = oig.load(source, labels)
    assert oig.realizable_graph(H, sample).vertices == rows
    assert_every_engine_gives(oig.realizable_graph(H, sample), F(realizable))
    assert_every_engine_gives(oig.agnostic_graph(H, sample), F(agnostic))


@pytest.mark.parametrize("agnostic", [False, True])
@pytest.mark.parametrize("variant", ["plain", "partial", "lists"])
@given(data=st.data())
def test_engines_agree_with_all_subsets(agnostic, variant, data):
    rows, labels, sample = data.draw(brute.instances(agnostic, stars=variant == "partial"))
    credit, size = brute.credits(rows, labels, sample, agnostic), 1 + (variant == "lists")
    assume(credit)
    build = oig.agnostic_graph if agnostic else oig.realizable_graph
    graph = build(oig.HypothesisClass(rows, labels=labels), brute.names(sample), list_size=size)
    expected = brute.max_density(credit, size)
    assert (graph.vertices, graph.edges) == (len(credit), len(brute.edges(credit)))
    assert_every_engine_gives(graph, expected)
    assert brute.density(credit, list(oig.orient(graph, True).witness), size) == expected
    if graph.task.is_cube:
        assert oig.orient(graph, True, "states").value == expected


@pytest.mark.parametrize(
    ("rows", "value"),
    [
        (["0110"], 0),
        (["000", "011", "011", "101"], 0),
        (["1000", "1010", "1010", "1110"], F(2, 3)),
        (
            [f"{i:04b}" * 2 + end for i in range(16) for end in ["00", "01", "11"][: 1 + i % 3]],
            F(2, 3),
        ),
    ],
    ids=["one row", "no edges", "constant columns", "many components"],
)
def test_degenerate_classes(rows, value):
    assert_every_engine_gives(oig.realizable_graph(oig.HypothesisClass(rows)), value)


@pytest.mark.parametrize(("k", "points"), [(2, 63), (2, 64), (2, 200), (3, 70), (5, 40), (300, 9)])
def test_edges_of_wide_classes(k, points):
    rng = np.random.default_rng(k + points)
    rows = [rng.integers(k, size=points)]
    for _ in range(400):
        rows.append(rows[rng.integers(len(rows))].copy())
        rows[-1][rng.choice([0, points // 2, points - 1, rng.integers(points)])] = rng.integers(k)
    H = oig.HypothesisClass(np.array(rows), labels=range(k))
    graph = oig.realizable_graph(H)
    found = zip(graph.slots, oig.orient(graph).orientation, strict=True)
    assert sorted((i, list(e.members)) for i, e in found) == sorted(brute.edges(set(H)))


@pytest.mark.parametrize("n", [1, 2, 23, 200, 2000])
def test_one_point_repeated(n):
    solution = oig.orient(oig.agnostic_graph(oig.load("constants:1"), {"x1": n}), True)
    assert solution.value == F(n * math.comb(n - 1, (n - 1) // 2), 2**n)
    assert (solution.status, solution.engine) == ("certified", "states" if n > 22 else "cube")


def test_networkx_view():
    graph = oig.agnostic_graph(oig.HypothesisClass(["00", "01"])).to_networkx()
    assert dict(graph.nodes(data="credit")) == {(0, 0): 0, (0, 1): 0, (1, 0): 1, (1, 1): 1}
    assert graph.edges[(0, 0), (1, 0)]["point"] == "x1"
    assert oig.realizable_graph(oig.load("rows:0,1,2")).to_networkx().number_of_edges() == 3


def test_too_large_is_refused_with_its_size():
    with pytest.raises(oig.LimitError, match="GiB"):
        oig.orient(oig.agnostic_graph(oig.load("random:50,20000")))


@pytest.mark.parametrize("seed", range(6))
def test_the_exhaustive_search_returns_a_maximiser(seed):
    labels = [0, 1, 2][: 2 + seed % 2]
    H = oig.HypothesisClass(brute.random_rows(seed, 5 - len(labels), labels), labels=labels)
    credit = brute.credits(H, labels, range(len(H.points)), True)
    value, subset = oig.densest_subset(oig.agnostic_graph(H))
    assert value == brute.density(credit, set(subset)) == brute.max_density(credit)
