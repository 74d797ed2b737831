"""Certificates of plain graphs, orientation files and levels, and tampering with them."""

import copy
import json
import random
from fractions import Fraction as F
from pathlib import Path

import networkx as nx
import pytest

import oig
from tests import brute
from tests.test_checker import STORED, verdict


def stored(name):
    return json.loads((STORED / f"{name}.json").read_text())


@pytest.mark.parametrize("seed", range(16))
def test_what_is_proved_is_the_density_by_all_subsets(run, seed):
    rng = random.Random(seed)
    edges = {tuple(sorted(rng.sample(range(1, 8), rng.randint(2, 2 + seed % 2)))) for _ in range(9)}
    weights = {edge: rng.randint(1, [1, 1, 9, 10**15][seed // 2 % 4]) for edge in edges}
    rows = [" ".join(map(str, [weight, *edge])) for edge, weight in weights.items()]
    Path("g.hgr").write_text("\n".join([f"{len(rows)} 7 1", *rows]))
    density = max(
        F(sum(w * max(len({*edge} & {*subset}) - 1, 0) for edge, w in weights.items()), len(subset))
        for subset in brute.subsets(range(1, 8))
    )

    is_weighted = max(weights.values()) > 1
    run("orient g.hgr --levels --certificate c.json -o o.json" + " --weighted" * is_weighted)
    certificate = oig.check("c.json")
    orientation = oig.check("o.json")
    assert certificate.fractional.value == certificate.levels[0].density == density
    if is_weighted:
        assert orientation.fractional.value == density
    else:
        assert certificate.integral.value == orientation.integral.value == -(-density // 1)


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(0),
        nx.grid_2d_graph(2, 3),
        nx.MultiGraph([(1, "1")] * 3),
        oig.agnostic_graph(oig.load("thresholds:3")),
        oig.agnostic_graph(oig.load("rows:00,01,22")),
    ],
)
@pytest.mark.parametrize(("fractional", "engine"), [(False, "auto"), (True, "auto"), (True, "lp")])
def test_any_graph_gives_valid_files(tmp_path, graph, fractional, engine):
    solution = oig.orient(graph, fractional, engine)
    oig.write_orientation(solution, tmp_path / "o.json")
    oig.write_certificate(tmp_path / "c.json", graph, solution, oig.decompose(graph))
    for name in ("o.json", "c.json"):
        (proved,) = oig.check(tmp_path / name).optima.values()
        assert proved.value == solution.value


def test_bounds_and_claims_are_reported_as_such(run):
    run("graph intervals:6 -o g.graph")
    run("orient g.graph --engine peeling --certificate c.json")
    found = run("orient g.graph --engine peeling --json")["integral"]
    assert oig.check("c.json").integral[:2] == (F(found["lower"]), F(found["upper"]))

    graph = nx.Graph([(0, 1, {"w": 0.5}), (1, 2, {"w": 0.1})])  # someone must pay the half
    oig.write_certificate("c.json", graph, oig.orient(graph, False, weight="w"), weight="w")
    proved = oig.check("c.json").integral
    assert (proved.lower, proved.upper, proved.unproved) == (F(3, 10), F(1, 2), F(1, 2))
    assert "NOT proved" in run("check c.json")


def test_a_solution_of_another_graph_is_refused(tmp_path):
    graph = nx.karate_club_graph()
    path = oig.realizable_graph(oig.load("thresholds:3"))
    for given, solution in [
        (graph, oig.orient(nx.path_graph(34))),
        (graph, oig.orient(graph, weight="weight")),
        (graph, oig.decompose(nx.path_graph(34))),
        (path, oig.decompose(graph)),
    ]:
        with pytest.raises(oig.InputError, match="another graph"):
            oig.write_certificate(tmp_path / "c.json", given, solution)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("graph-certificate-1", ["optimum is 3/2", "optimum is 2", "3/2 × 4, 1 × 1", "no weights"]),
        ("graph-certificate-1-weighted", ["is 4/3", "4/3 × 3, 1/2 × 1", "total weight 9/2"]),
        ("orientation-1", ["valid orientation: 5 vertices, 7 edges", "optimum is 3/2"]),
        ("orientation-2", ["fractional optimum is 4/3", "total weight 9/2"]),
        ("orientation-2-hyperedges", ["integral optimum is 1", "up to 3 members"]),
        ("certificate-3", ["5/4 × 8, 1 × 2", "class: 10 hypotheses"]),
    ],
)
def test_stored_files_open_and_say_what_was_checked(run, name, lines):
    said = run("check", STORED / f"{name}.json")
    assert [line for line in lines if line not in said] == []


def with_value(document, path, value):
    document = copy.deepcopy(document)
    part = document
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    return document


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        yield path, value
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(item, (*path, key))


@pytest.mark.parametrize(
    "name", ["graph-certificate-1", "graph-certificate-1-weighted", "certificate-3"]
)
def test_every_number_of_the_levels_matters(name):
    document = stored(name)
    for path, value in leaves(document["levels"], ("levels",)):
        if path == ("levels", "denominators", 1):  # no edge has its head there, so any will do
            continue
        for step in (-1, 1):
            changed = value + step if isinstance(value, int) else str(F(value) + step)
            assert not verdict(with_value(document, path, changed))["valid"], path


@pytest.mark.parametrize(
    "name", ["graph-certificate-1-weighted", "orientation-1", "orientation-2-hyperedges"]
)
def test_a_value_of_another_type_gets_a_verdict(name):
    document = stored(name)
    for path, _ in leaves(document):
        for value in (1.5, [[]], {"a": 1}):
            is_name = path[0] == "vertices" or name == "orientation-1"
            assert is_name or not verdict(with_value(document, path, value))["valid"], path
            assert "valid" in verdict(with_value(document, path, value))


def claiming(value):
    return {"value": value, "lower": value, "upper": value}


# K4 and the edge 3 – 4, whose levels are 3/2 and 1.
HALVES = [1] * 12
LEVELS = {"densities": ["3/2", "1"], "denominators": [2, 1], "level": [0, 0, 0, 0, 1]}


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        (["fractional", "orientation", "shares"], [*HALVES, 1, 1], "orientation gives"),
        (["fractional", "orientation", "shares"], [*HALVES, 2, 1], "do not add up"),
        (["fractional", "orientation", "shares"], [*HALVES, 3, -1], "negative"),
        (["fractional", "orientation", "shares"], HALVES, "not the graph's edges"),
        (["fractional", "witness"], [[0, 1], [1, 1]], "witness gives"),
        (["fractional", "witness"], [[5, 1]], "witness"),
        (["integral", "orientation"], {"denominator": 2, "shares": [*HALVES, 2, 0]}, "randomized"),
        (["integral", "status"], "claimed", "has a witness"),
        (["members", 13], 3, "same member twice"),
        (["members", 13], 5, "no vertex"),
        (["members", 13], 0, "orientation gives"),
        (["sizes"], [2] * 6, "do not add up"),
        (["sizes"], [2] * 5 + [3, 1], "two or more"),
        (["weights"], [0] * 7, "at least 1"),
        (["unit"], "2", "orientation gives"),
        (["unit"], "-1", "positive"),
        (["vertices", 0], 1, "distinct"),
        (["credits"], [9] * 5, "unknown key"),
        (["version"], 2, "later checker"),
        (["levels"], LEVELS | {"shares": [*HALVES, 1, 1]}, "head outside"),
        (["levels"], LEVELS | {"shares": [2, 0, *HALVES[2:], 2, 0]}, "another load"),
        (["levels", "densities"], ["1", "3/2"], "do not fall"),
    ],
)
def test_a_tampered_certificate_is_rejected(path, value, reason):
    document = stored("graph-certificate-1")
    document["fractional"]["orientation"] = {"denominator": 2, "shares": [*HALVES, 2, 0]}
    assert verdict(document)["valid"]
    assert reason in verdict(with_value(document, path, value))["reason"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (claiming("1"), "orientation gives"),
        (claiming("2"), "beats the lower bound"),
        ({"subset": ["a", "b"]}, "witness gives"),
        ({"subset": ["a", "a", "b", "c"]}, "distinct"),
        ({"subset": ["e"]}, "not among the vertices"),
        ({"weights": None}, "beats the lower bound"),
        ({"credits": [1, 1, 1, 1]}, "beats the lower bound"),
        ({"fractional": False}, "length 2"),
        ({"orientation": [["a", "b", "2"]] * 4}, "negative"),
    ],
)
def test_a_tampered_orientation_is_rejected(change, reason):
    assert reason in verdict(stored("orientation-2") | change)["reason"]


def test_earlier_versions_have_no_levels():
    assert "unknown key" in verdict(stored("certificate-3") | {"version": 2})["reason"]
