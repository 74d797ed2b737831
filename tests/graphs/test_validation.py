"""Scoring another program's orientation."""

import json
import random
from collections import Counter
from fractions import Fraction as F
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io

import oig

KARATE = nx.karate_club_graph()
PAW = [[1, 2], [2, 3], [3, 1], [3, 4]]
HYPER = "3 5\n1 2 3\n2 3 4\n4 5\n"


def random_arcs(graph, seed):
    rng = random.Random(seed)
    arcs = [tuple(rng.sample(edge, 2)) for edge in graph.edges()]
    rng.shuffle(arcs)
    return arcs


def lines(arcs, form="{} {}"):
    return "".join(form.format(*arc) + "\n" for arc in arcs)


WRITERS = {
    "a.txt": lambda arcs, p: p.write_text(lines(arcs)),
    "arrows.txt": lambda arcs, p: p.write_text("# mine\n" + lines(arcs, "{} -> {}")),
    "swapped.csv": lambda arcs, p: p.write_text("head,tail\r\n" + lines(arcs, "{1},{0}\r")),
    "extra.csv": lambda arcs, p: p.write_text("source,target,weight\n" + lines(arcs, "{},{},7")),
    "pandas.csv": lambda arcs, p: pd.DataFrame(arcs).to_csv(p),
    "savetxt.txt": lambda arcs, p: np.savetxt(p, arcs),
    "a.npy": lambda arcs, p: np.save(p, arcs),
    "a.json": lambda arcs, p: p.write_text(json.dumps(arcs)),
    "a.edges.gz": lambda arcs, p: nx.write_edgelist(nx.DiGraph(arcs), p),
    "a.adjlist": lambda arcs, p: nx.write_adjlist(nx.DiGraph(arcs), p),
    "a.gml": lambda arcs, p: nx.write_gml(nx.DiGraph(arcs), p),
    "a.graphml": lambda arcs, p: nx.write_graphml(nx.DiGraph(arcs), p),
    "a.net": lambda arcs, p: nx.write_pajek(nx.DiGraph(arcs), p),
    "a.mtx": lambda arcs, p: scipy.io.mmwrite(
        p, nx.to_scipy_sparse_array(nx.DiGraph(arcs), range(34))
    ),
    "a.dimacs": lambda arcs, p: p.write_text("p sp 34 78\n" + lines(np.add(arcs, 1), "a {} {} 1")),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_counted_out_degree(tmp_path, name):
    arcs = random_arcs(KARATE, name)
    WRITERS[name](arcs, tmp_path / name)
    shift = -1 if name in ("a.mtx", "a.dimacs") else 0
    found = oig.validate_orientation(KARATE, tmp_path / name, shift=shift)
    degrees = Counter(tail for tail, _ in arcs)
    assert found.largest == degrees[found.vertex] == max(degrees.values())
    assert (found.optimum, found.gap, found.optimal) == (3, found.largest - 3, False)


@pytest.mark.parametrize("header", ["", "to,from\n"])
def test_a_long_list_is_read_as_a_short_one_is(tmp_path, header):
    graph = nx.gnm_random_graph(1000, 6000, seed=1)
    arcs = random_arcs(graph, 0)
    (tmp_path / "a.csv").write_text(header + lines(arcs, "{1},{0}" if header else "{},{}"))
    found = oig.validate_orientation(graph, tmp_path / "a.csv")
    degrees = Counter(tail for tail, _ in arcs)
    assert found.largest == degrees[found.vertex] == max(degrees.values())


def test_python_values_with_chances_and_weights():
    arcs = random_arcs(KARATE, 1)
    rows = [(tail, head, F(e % 7, 6)) for e, (tail, head) in enumerate(arcs)]
    loads = Counter()
    for tail, head, chance in rows:
        loads[tail] += chance * KARATE.edges[tail, head]["weight"]
        loads[head] += (1 - chance) * KARATE.edges[tail, head]["weight"]
    for given in (rows, pd.DataFrame(rows, columns=["tail", "head", "probability"])):
        found = oig.validate_orientation(KARATE, given, weight="weight")
        assert (found.largest, found.optimum) == (max(loads.values()), F(127, 14))
        assert found.optimal is False

    whole = oig.validate_orientation(KARATE, nx.DiGraph(arcs), weight="weight")
    paid = KARATE.to_directed().edge_subgraph(arcs).out_degree(weight="weight")
    assert whole.largest == max(dict(paid).values())
    with pytest.raises(oig.InputError, match="list of rows"):
        oig.validate_orientation(KARATE, dict.fromkeys(arcs, 0.5))


def test_an_orientation_object_is_not_mistaken_for_rows():
    with pytest.raises(oig.InputError, match="write_orientation"):
        oig.validate_orientation(KARATE, oig.orient(KARATE).orientation)


def test_whole_weighted_edges_are_optimal_only_by_a_proof():
    def verdict(weights, arcs):
        path = [(v, v + 1, weight) for v, weight in enumerate(weights)]
        return oig.validate_orientation(path, arcs, weight=True).optimal

    assert verdict([9, 1], [(0, 1), (1, 2)]) is True
    assert verdict([9, 1], [(1, 0), (1, 2)]) is False  # the reverse is better
    assert verdict([9, 9, 9], [(1, 0), (1, 2), (3, 2)]) is None


@pytest.mark.parametrize("suffix", ["csv", "edges", "json"])
@pytest.mark.parametrize("fractional", [False, True])
def test_our_own_orientations_are_optimal(tmp_path, suffix, fractional):
    odd = nx.Graph([("=1+1", "a b"), ("a b", (0, "x")), ((0, "x"), "=1+1"), ("tail", "head")])
    three = oig.load("rows:0 0,0 1/2,0 1,1/2 1,1 1")
    path = tmp_path / f"o.{suffix}"
    for graph in (KARATE, odd, oig.realizable_graph(three), oig.agnostic_graph(three)):
        solution = oig.orient(graph, fractional)
        oig.write_orientation(solution, path)
        found = oig.validate_orientation(graph, path, fractional)
        assert (found.largest, found.optimal) == (solution.value, True)


@pytest.mark.parametrize(
    ("graph", "text", "status", "message"),
    [
        ("g.edges", "1 2\n2 3\n3 1\n4 3\n", 0, "verdict  optimal"),
        ("g.edges", "1 2\n2 3\n3 1\n3 4\n", 0, "would be 1; give --reverse"),
        ("g.edges", "1 2 0.33333\n2 3 1\n3 1 1\n4 3 1\n", 0, "rounding counts"),
        ("g.edges", "1 2\n2 3\n3 1\n", 1, "the edge 3 – 4 is missing"),
        ("g.edges", "", 1, "the edge 1 – 2 is missing"),
        ("g.edges", "1 2\n2 3\n3 1\n4 3\n1 4\n", 1, "1 – 4 is no edge"),
        ("g.edges", "1 2\n2 3\n3 1\n4 3\n3 4\n", 1, "3 – 4 is oriented 2 times"),
        ("g.edges", "1 2\n2 3\n3 1\nfour 3\n", 1, "has no vertex 'four'"),
        ("g.edges", "0 1\n1 2\n2 0\n3 2\n", 1, "give --shift 1"),
        ("g.edges", "1 2 1\n2 3 1\n3 1 1\n4 3 5\n", 2, "line 4: '5' is no chance"),
        ("g.edges", "1 2\n2 3\n3\n4 3\n", 2, "line 3"),
        ("g.edges", "p edge 4 1\ne 1 2\n", 2, "no directions"),
        ("g.edges", '{"format": "oig-graph-certificate"}', 2, "oig check"),
        ("g.hgr", "c 5 1\nc 4 0\nb 4 1\nb 3 0\nb 2 0\na 3 1/2\na 2 1/2\na 1 0\n", 0, "3/2"),
        ("g.hgr", "a 1 1\na 2 0\na 3 0\n", 1, "2 – 3 – 4 is missing"),
        ("g.hgr", "a 1 1\na 2 0\n", 1, "1 – 2 is no edge"),
        ("g.hgr", "a 1 1\na 1 0\n", 1, "has 1 twice"),
        ("g.hgr", "a 1 1\na 9 0\n", 1, "'9', in the edge numbered a"),
        ("g.hgr", "c 5 1\nc 4 1\nb 4 1\nb 3 0\nb 2 0\na 3 1\na 2 0\na 1 0\n", 1, "add up to 2"),
        ("g.hgr", "1 2\n", 2, "edge, member, probability"),
    ],
)
def test_what_the_command_says(run, graph, text, status, message):
    Path(graph).write_text(HYPER if graph == "g.hgr" else lines(PAW))
    Path("a.txt").write_text(text)
    assert message in run(f"orient {graph} --validate a.txt", status=status)
    if status < 2:
        found = run(f"orient {graph} --validate a.txt --json", status=status)
        assert found["validation"]["valid"] is (status == 0)


def test_the_options_of_the_command(run):
    Path("g.edges").write_text(lines(PAW))
    Path("a.txt").write_text(lines(np.add(PAW, 1)))
    found = run("orient g.edges --validate a.txt --shift -1 --reverse --json")["validation"]
    assert (found["largest"], found["gap"], found["optimal"]) == ("1", "0", True)
    assert "does not apply" in run("orient g.edges --reverse", status=2)
    assert "does not apply" in run("orient g.edges --validate a.txt --levels", status=2)
    assert "not overwriting" in run("orient g.edges -o p.json --certificate p.json", status=2)
