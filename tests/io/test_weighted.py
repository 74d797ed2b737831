"""Weights from Python and from files, and back into files."""

import random
from decimal import Decimal
from fractions import Fraction as F
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import oig
from oig.exact import as_number
from oig.graphs.orient import as_graph
from oig.io import amounts
from tests import brute


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def weights_of(graph):
    """By the names of an edge's members, as sorted text."""
    problem = graph.problem
    names = problem.names or range(problem.vertices)
    edges = (sorted(str(names[v]) for v in problem.members_of(e)) for e in range(problem.edges))
    weights = (weight * problem.unit for weight in problem.weights.edges.tolist())
    return dict(zip(map("".join, edges), weights, strict=True))


def read(name, text, weight=True, **options):
    Path(name).write_text(text)
    return oig.read_graph(name, weight=weight, **options)


def converted(values):
    wholes, unit = amounts.of_values(values, lambda _, cause: oig.InputError(cause))
    return [whole * unit for whole in wholes.tolist()]


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64, np.longdouble])
def test_floats_in_bulk_are_read_as_single_ones_are(kind):
    rng = np.random.default_rng(0)
    ratios = rng.integers(1, 10 ** rng.integers(1, 5, 300)) / rng.integers(1, 200, 300)
    scattered = rng.random(200) * 10.0 ** rng.integers(-12, 4, 200)
    special = [0, -0.0, 2**-26, 1 / 3, 1 / 99991, 1001 / 64, 1e4]
    values = np.concatenate([ratios, scattered, scattered.round(3), special]).astype(kind)
    assert converted(values) == [as_number(value) for value in values]


@pytest.mark.parametrize("copies", [1, 300], ids=["interpreted", "compiled"])
def test_words_in_bulk_are_read_as_single_ones_are(copies):
    words = ["7", "007", "1.", ".5", "+2", "-0", "1e3", "1E-3", "2.5e+10", "1/3", "0,5", "1e-300"]
    words += ["9" * 18, "9" * 19, "0." + "3" * 16, "0." + "0" * 70 + "1", f"{1 / 3:.18e}"]
    assert converted(words * copies) == list(map(as_number, words)) * copies


@pytest.mark.parametrize("word", [".", "e5", "1e", "1e+", "1.2.3", "1e1000", "+", "1/0", "1,000"])
def test_words_that_are_no_numbers(word):
    with pytest.raises(oig.InputError, match="finite number"):
        converted(["1", word])


@pytest.mark.parametrize("seed", range(24))
def test_networkx_against_all_subsets(seed):
    rng = random.Random(seed)
    pool = [(0, 0), (3, 3), (0.1, F(1, 10)), (1 / 3, F(1, 3)), (Decimal("2.5"), F(5, 2))]
    pool += [(F(2, 7), F(2, 7)), (np.float32(0.7), F(7, 10)), (None, 1)]
    pool += [(2**63 + 1, 2**63 + 1), (1e-30, F(1, 10**30)), (1e40, 10**40)][: seed % 4]
    graph = nx.MultiDiGraph()
    edges = []
    for _ in range(12):
        u, v = rng.choices("abcdef", k=2)
        given, exact = rng.choice(pool)
        graph.add_edge(u, v, **({} if given is None else {"cost": given}))
        edges.append(({u, v}, exact * (u != v)))

    def density(subset):
        return F(sum(weight for ends, weight in edges if ends <= set(subset)), len(subset))

    found = oig.orient(graph, weight="cost")
    assert found.status == "certified"
    assert found.value == max(map(density, brute.subsets("abcdef"))) == density(list(found.witness))


def test_known_densities():
    karate = nx.karate_club_graph()
    assert oig.orient(nx.les_miserables_graph(), weight="weight").value == F(299, 11)
    assert oig.orient(karate, fractional=True).value == F(21, 8)
    triples = list(karate.edges(data="weight"))
    matrix = nx.to_scipy_sparse_array(karate)
    nx.write_edgelist(karate, "attributes.edges")
    nx.write_weighted_edgelist(karate, "third.edges")
    nx.write_gml(karate, "k.gml")
    nx.write_graphml(karate, "k.graphml")
    nx.write_pajek(karate, "k.net")
    np.save("k.npy", triples)
    np.savetxt("k.txt", triples, ["%d", "%d", "%.18e"])
    frame = nx.to_pandas_edgelist(karate)
    frame.to_csv("k.csv")
    frame.to_excel("k.xlsx", index=False)
    forms = [karate, triples, karate.edges(data=True), np.array(triples), np.array(triples, float)]
    forms += [matrix, sparse.triu(matrix), frame, frame.astype(str), pd.DataFrame(triples)]
    for graph in [*forms, *Path().iterdir()]:
        assert oig.orient(graph, weight="weight").value == F(127, 14)
    assert oig.orient(matrix, fractional=True).value == F(21, 8)


def test_the_integral_optimum_is_only_sought_on_request():
    path = [("a", "b", 3), ("b", "c", 0.5)]
    assert oig.orient(path, weight=True).value == F(3, 2)
    assert oig.orient(path, fractional=False, weight=True).value == 3
    assert oig.orient([(0, 1, 0)], weight=True).value == 0
    assert oig.orient([], weight=True).value == 0


@pytest.mark.parametrize(
    ("graph", "weight", "message"),
    [
        *(([("a", "b", bad)], True, r"\('a', 'b'\): a weight is") for bad in (-1, None, "x", 1j)),
        (np.array([[0, 1, np.nan]]), True, "not 'nan'"),
        (np.array([[0.5, 1, 1]]), True, "whole numbers"),
        (np.ones((3, 3)) - np.eye(3), True, "three edges or a matrix"),
        ([(0, 1, 2), (1, 2)], True, "row 2"),
        ([(0, None, 2)], True, "lacks an end"),
        ([(0, 1, 2)], "cost", "no names"),
        ([(0, 1, 2)], [2], "must be a name"),
        (nx.path_graph(3), "wieght", "no edge weights named"),
        (sparse.csr_array([[0, 1], [2, 0]]), True, "different weights"),
        (pd.DataFrame({"u": [0], "v": [1]}), True, "no edge weights"),
        (pd.DataFrame({"u": [0], "v": [1], "weight": [pd.NA]}), True, "a weight is"),
        (oig.realizable_graph(oig.load("cube:2")), True, "one-inclusion"),
        (as_graph([[0, 1]]), True, "already read"),
    ],
)
def test_bad_weights_from_python(graph, weight, message):
    with pytest.raises(oig.InputError, match=message):
        oig.orient(graph, weight=weight)


def test_what_would_ignore_weights_refuses_them():
    graph = as_graph([(0, 1, 2)], True)
    for call in (oig.densest_subset, oig.draw, lambda graph: oig.write_graph(graph, "g.g6")):
        with pytest.raises(oig.InputError, match="weights"):
            call(graph)


MATRIX = "%%MatrixMarket matrix "


@pytest.mark.parametrize(
    ("name", "text", "weight"),
    [
        ("g.edges", "1 2 4\n2 3 1\n2 1 4.0\n3 3 9\n1 3 0\n", True),
        ("g.edges", "1 2 {'weight': Fraction(8, 2), 'x': 7}\n2 3 {}\n", True),
        ("g.edges", "1 2 1999 4\n2 3 2000 1\n", 4),
        ("g.csv", "\ufeffWeight;Source;Target\r\n4,0;1;2\r\n1;2;3\r\n", "weight"),
        ("g.csv", "a,b,km,toll\n1,2,4,7\n2,3,1,8\n", "km"),
        ("g.csv", "from,to,year,km\n1,2,1999,4\n2,3,2000,1\n", True),
        ("g.json", "[[1, 2, 4.0], [2, 3, 1]]", True),
        ("out.g", "% sym posweighted\n1 2 4 99\n2 3 1 98\n", True),
        ("out.g", "% sym positive\n1 2 2\n1 2 2\n2 3 1\n", True),
        ("g.graph", "3 2 11\n9 2 4\n9 1 4 3 1\n9 2 1\n", True),
        ("g.hgr", "3 3 11\n4 1 2\n7 3\n1 2 3\n5\n5\n5\n", True),
        ("g.mtx", MATRIX + "coordinate real general\n3 3 3\n1 2 .4D1\n2 1 4\n3 2 1\n", True),
        ("g.mtx", MATRIX + "array real symmetric\n3 3\n0\n4\n0\n0\n1\n0\n", True),
        ("g.gr", "p sp 3 3\na 1 2 4\na 2 1 4\na 2 3 1\n", True),
        ("g.net", "*Vertices 3\n*Edges\n2 3\n1 2 4 c Blue\n", True),
        ("g.net", "*Vertices 3\n*Matrix\n0 4 0\n4 0 0\n0 0 0\n*Edgeslist\n2 3\n", True),
        (
            "g.gml",
            "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ]"
            " edge [ source 1 target 2 value 4 ] edge [ source 2 target 3 ] ]",
            True,
        ),
        (
            "g.graphml",
            '<graphml><key id="k" for="edge" attr.name="km"><default>4</default></key><graph>'
            '<edge source="1" target="2"/><edge source="2" target="3"><data key="k">1</data></edge>'
            "</graph></graphml>",
            "km",
        ),
    ],
)
def test_formats(name, text, weight):
    graph = read(name, text, weight)
    assert weights_of(graph) == {"12": 4, "23": 1}
    assert any("weights" in note and "ignored" not in note for note in graph.notes)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.edges", "1 2\n2 3\n", "no edge weights"),
        ("g.edges", "1 2 {}\n2 3 {}\n", "no edge weights"),
        ("g.csv", "u,v,time\n1,2,5\n", "no edge weights"),
        ("g.graph", "2 1 10\n5 2\n5 1\n", "no edge weights"),
        ("g.mtx", MATRIX + "coordinate pattern general\n2 2 1\n1 2\n", "no edge weights"),
        ("g.net", "*Vertices 2\n*Edges\n1 2\n", "no edge weights"),
        ("g.g6", "A_\n", "no edge weights"),
        ("g.edges", "1 2 3 4\n2 3 4 5\n", "which column"),
        ("g.edges", "1 2 3\n2 3 -1\n", "line 2: a weight is"),
        ("g.csv", "u,v,weight\n1,2,3\n2,3,\n", "line 3: the weight is missing"),
        ("g.col", "p edge 3 2\ne 1 2 5\ne 2 3\n", "line 3: the weight is missing"),
        ("g.graph", "2 1 1\n2 4\n1 5\n", "line 3: .* other end"),
        ("g.edges", "1 2 3\n2 1 5\n", "weights 3 and 5; give repeats"),
    ],
)
def test_bad_files(name, text, message):
    with pytest.raises(oig.InputError, match=message):
        read(name, text)


def test_repeats():
    text = "1 2 3\n2 1 5\n2 3 1\n1 2 3\n"
    assert weights_of(read("g.edges", text, repeats="sum")) == {"12": 11, "23": 1}
    assert weights_of(read("g.edges", text, repeats="max")) == {"12": 5, "23": 1}
    assert weights_of(read("g.hgr", "2 3 1\n2 1 2 3\n3 3 1 2\n", repeats="sum")) == {"123": 5}


@pytest.mark.parametrize("last", ["0.25", "1e+05", "1/3", "1" * 40, '"7"'])
def test_a_long_list_whose_last_weight_is_unlike_the_others(last):
    text = "".join(f"{v},{v + 1}, {v % 9 + 1}\n" for v in range(2000))
    expected = [v % 9 + 1 for v in range(2000)] + [F(last.strip('"'))]
    assert list(weights_of(read("g.csv", f"{text}0,5,{last}\n")).values()) == expected
    with pytest.raises(oig.InputError, match="line 2001"):
        read("g.csv", f"{text}0,5,nan\n")


@pytest.mark.parametrize("suffix", [".edges", ".graph", ".hgr", ".mtx", ".graphml"])
@pytest.mark.parametrize("weight", [1, 10**30, F(1, 80), F(1, 3)])
def test_writing_keeps_the_weights_or_refuses(suffix, weight):
    star = nx.Graph()
    star.add_nodes_from([1, 2, 3, 4, 5])
    star.add_weighted_edges_from([(1, 2, weight), (1, 3, 1), (1, 4, 6)])
    decimals = (".edges", ".mtx", ".graphml")
    if suffix not in {80: decimals, 3: (".edges",)}.get(weight.denominator, suffix):
        with pytest.raises(oig.InputError, match="cannot hold the weight"):
            oig.write_graph(star, f"g{suffix}", weight="weight")
        return
    oig.write_graph(star, f"g{suffix}", weight="weight")
    graph = oig.read_graph(f"g{suffix}", weight=True)
    assert (graph.vertices, weights_of(graph)) == (5, {"12": weight, "13": 1, "14": 6})
