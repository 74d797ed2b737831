import contextlib
import csv
import json
import math
from collections import Counter
from fractions import Fraction as F
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oig

TRAP = nx.disjoint_union_all([nx.complete_bipartite_graph(12, 300), *[nx.complete_graph(24)] * 2])
GRAPHS = [
    (nx.karate_club_graph(), F(21, 8)),
    (nx.les_miserables_graph(), F(124, 23)),
    (nx.petersen_graph(), F(3, 2)),
    (nx.complete_bipartite_graph(5, 9), F(45, 14)),
    (TRAP, F(150, 13)),
    (nx.empty_graph(3), 0),
    (nx.empty_graph(0), 0),
    (nx.MultiGraph([("a", (1, 2))] * 5), F(5, 2)),
    (np.array([[-7, 10**12]] * 3 + [[4, 4]]), F(3, 2)),
]


@pytest.mark.parametrize(("graph", "value"), GRAPHS)
def test_known_densities(graph, value):
    for engine in ("auto", "push", "maxflow", "networkx"):
        assert oig.orient(graph, True, engine).value == value
    for engine in ("auto", "push", "maxflow", "networkx", "path-reversal"):
        assert oig.orient(graph, engine=engine).value == math.ceil(value)
    rough = oig.orient(graph, engine="peeling")
    assert rough.lower <= math.ceil(value) <= rough.upper


def test_answers_are_in_the_users_names():
    graph = nx.les_miserables_graph()
    dense = graph.subgraph(oig.orient(graph, True).witness)
    assert F(dense.size(), len(dense)) == F(124, 23)
    edges = list(oig.orient(graph).orientation)
    assert {frozenset(edge.members) for edge in edges} == set(map(frozenset, graph.edges))
    assert max(Counter(v for e in edges for v in e.members if v not in e.heads).values()) == 6


FILES = {
    "snap.edges": ("# Nodes: 4\n10\t20\n20\t10\n20\t30\n10\t30\n30\t99\n99\t99\n", 4, 4, "1"),
    "names.csv": (
        "\ufeffMy friends\nsource;target;weight\r\nAnn Lee;Bo;1\r\nBo;Cy;2\r\n",
        3,
        2,
        "2/3",
    ),
    "networkx.txt": ("a b {}\nb c {'weight': 3}\n", 3, 2, "2/3"),
    "attributes.txt": ("a b {'w': 2, 'c': 'r'}\nb c {'w': 2, 'c': 'r'}\n", 3, 2, "2/3"),
    "pandas.csv": (",source,target\n0,5,6\n1,6,7\n2,5,7\n", 3, 3, "1"),
    "indexed.csv": (",0,1\n0,5,6\n1,6,7\n2,5,7\n", 3, 3, "1"),
    "gephi.csv": ("Source,Type,Target\na,line,b\nb,line,c\n", 3, 2, "2/3"),
    "people.csv": ("person,friend,years\nann,bob,1\nbob,cy,2\n", 3, 2, "2/3"),
    "arrows.txt": ("1 -- 2\n2 -> 3\n", 3, 2, "2/3"),
    "floats.txt": ("1.0 2.0\n2.0 3.0\n", 3, 2, "2/3"),
    "lone.GRAPH": ("% note\n4 3\n3 4\n\n1 4\n1 3\n", 4, 3, "1"),
    "weighted.graph": ("3 2 11\n5 2 9\n5 1 9 3 9\n5 2 9\n", 3, 2, "2/3"),
    "six.g6": ("EJ]w\n", 6, 10, "9/5"),
    "m.mtx": ("%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1\n3 2\n", 4, 2, "2/3"),
    "long.csv": (
        "from,to\n" + "".join(f"{i},{i + 1}\n" for i in range(20_000)),
        20_001,
        20_000,
        "20000/20001",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_graph_files(run, name):
    text, *expected = FILES[name]
    Path(name).write_text(text)
    found = run("orient", name, "--json")
    assert [found["vertices"], found["edges"], found["fractional"]["value"]] == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("sized.txt", "3 3\n1 2\n2 3\n1 3\n", "--header"),
        ("tuples.txt", "(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}\n", "--ends"),
        ("sets.txt", "{1,2}\n{1,3}\n", "whole name"),
        ("one_weight.txt", "ann bob 3\nbob cy\ncy dan\n", "line 1"),
        ("friends.csv", "person,friend\nann,bob\nbob,cy\n", "--header"),
        ("mixed.txt", "1 2\na b\nb c\n", "--header"),
        ("matrix.txt", "0 1 1\n1 0 0\n1 0 0\n", "two names"),
        ("ragged.txt", "1 2\n3\n4 5\n", "line 2"),
        ("one_way.graph", "2 1\n2\n\n", "both ends"),
        ("zero.graph", "2 1\n1\n0\n", "from 1"),
        ("bad.graphml", "<graphml", "GraphML"),
    ],
)
def test_bad_graph_files(run, name, text, cause):
    Path(name).write_text(text)
    assert cause in run("orient", name, status=2)


@pytest.mark.parametrize("edges", [4, 9000, 9001])
def test_a_header_narrower_than_its_rows_is_refused_at_any_length(tmp_path, edges):
    lines = (f"{i} {i + 1} 5\n" for i in range(edges))
    (path := tmp_path / "g.edges").write_text("source target\n" + "".join(lines))
    with pytest.raises(oig.InputError, match=r"line 1.*2 entries, others have 3"):
        oig.read_graph(path)


@pytest.mark.parametrize("suffix", ["edges", "graph", "mtx", "g6", "graphml"])
def test_exported_graphs_read_back(run, suffix):
    run(f"graph intervals:8 -o g.{suffix}")
    found = run(f"orient g.{suffix} --json")
    assert (found["edges"], found["repeats"], found["fractional"]["value"]) == (64, 0, "64/37")


def test_hyperedges_need_hmetis(run):
    assert ".hgr" in run("graph rows:0,1,2 -o g.edges", status=2)
    run("graph rows:0,1,2 -o g.hgr")
    assert Path("g.hgr").read_text() == "1 3\n1 2 3\n"


def test_written_orientations(run):
    Path("g.csv").write_text('=1+1,b\nb,"c, d"\n"c, d",=1+1\n')
    assert "1 loops" not in run("orient g.csv -o out.csv")
    _, *rows = csv.reader(Path("out.csv").read_text().splitlines())
    assert sorted(tail for tail, _ in rows) == ["'=1+1", "b", "c, d"]
    run("orient g.csv --fractional -o out.json")
    assert sorted(json.loads(Path("out.json").read_text())["subset"]) == ["=1+1", "b", "c, d"]


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from([*'01123 \n\n\n,%#-a{"', "11", "9" * 30]), max_size=16).map("".join)
)
def test_fuzzed_graph_files_are_read_or_refused(tmp_path_factory, text):
    for suffix in ("edges", "graph", "g6"):
        (path := tmp_path_factory.getbasetemp() / f"fuzz.{suffix}").write_text(text)
        with contextlib.suppress(oig.InputError):
            assert oig.orient(oig.read_graph(path)).status == "certified"


def test_what_a_plain_graph_cannot_hold_is_refused(tmp_path):
    hyper = oig.realizable_graph(oig.load("rows:00,01,02,10,11,12"))
    lists = oig.realizable_graph(hyper.task.hypotheses, list_size=2)
    with pytest.raises(oig.InputError, match="list of arcs"):
        oig.write_orientation(oig.orient(lists), tmp_path / "o.csv")
    for graph in (hyper, oig.agnostic_graph(oig.load("thresholds:3"))):
        with pytest.raises(oig.InputError, match="credits or hyperedges"):
            oig.orient(graph.to_networkx())


def test_any_networkx_graph_can_be_written(tmp_path):
    graph = nx.relabel_nodes(nx.path_graph(3), {0: np.int64(7), 1: frozenset("a")})
    oig.write_orientation(oig.orient(graph), tmp_path / "o.json")
    assert len(json.loads((tmp_path / "o.json").read_text())["orientation"]) == 2
    oig.write_graph(graph, tmp_path / "g.graphml")
    assert "<td>3</td><td>2</td>" in oig.read_graph(tmp_path / "g.graphml")._repr_html_()
    assert oig.read_graph(tmp_path / "g.graphml").edges == 2
    for lossy in (nx.Graph([(1, "1"), ("1", 2)]), nx.MultiGraph([(0, 1)] * 2)):
        with pytest.raises(oig.InputError, match="would merge"):
            oig.write_graph(lossy, tmp_path / "g.g6")


@pytest.mark.parametrize("names", ["abc", [1, "1", 2], [(0, 0), (0, 1), (1, 1)], ["a", (0, 1), 2]])
def test_named_pairs_are_read_as_named_triples_are(names):
    a, b, c = names
    pairs = [(a, b), (a, b), (b, c), (c, c)]
    levels = oig.decompose(pairs).summary()
    assert levels == [{"density": "1", "vertices": [a, b, c]}]
    assert levels == oig.decompose([(*pair, 1) for pair in pairs], weight=True).summary()


@pytest.mark.parametrize(
    "rows",
    [["ab", "bc"], [("a", "b", "c")], [("a", None)], [(0.5, 1.5)], [(F(1, 2), 1)], {("a", "b"): 2}],
)
def test_rows_that_are_not_plainly_pairs_of_names_are_refused(rows):
    with pytest.raises(oig.InputError, match=r"expected a graph|lacks an end"):
        oig.orient(rows)
