"""`decompose` and `--levels`, on known graphs and on classes."""

import json
from fractions import Fraction as F
from pathlib import Path

import networkx as nx
import pytest

import oig
from tests.solvers.test_levels import by_definition

KNOWN = [
    (nx.karate_club_graph(), "21/8×16 5/2×2 2×15 1×1"),
    (nx.les_miserables_graph(), "124/23×23 5×1 17/4×8 23/6×6 11/3×3 3×4 2×12 3/2×2 1×18"),
    (nx.petersen_graph(), "3/2×10"),
    (nx.empty_graph(3), "0×3"),
]


@pytest.mark.parametrize(("graph", "expected"), KNOWN)
def test_known_levels(graph, expected):
    found = oig.decompose(graph)
    assert " ".join(f"{each.density}×{each.size}" for each in found.levels) == expected
    assert [found.level_of(v) for each in found.levels for v in each.vertices] == [
        each for each in found.levels for _ in range(each.size)
    ]
    assert "<table" in found._repr_html_()


def test_the_first_weighted_level_is_the_weighted_density(run):
    for graph, density in (
        (nx.karate_club_graph(), F(127, 14)),
        (nx.les_miserables_graph(), F(299, 11)),
    ):
        first = oig.decompose(graph, weight="weight").levels[0]
        assert first.density == density
        assert graph.subgraph(first.vertices).size("weight") == density * first.size
        nx.write_weighted_edgelist(graph, "g.edges")
        found = run("orient g.edges --weighted --levels --json")
        assert found["fractional"]["value"] == found["levels"][0]["density"] == str(density)
        assert found["integral"] is None
        assert set(found["levels"][0]["vertices"]) == set(first.vertices)


@pytest.mark.parametrize(
    ("name", "sample", "agnostic"),
    [
        ("warmuth", "x1,x2,x3,x4", False),
        ("rising:3,3", "x1,x2,x3", False),
        ("rising:3,3", "x3,x1:2,x2", False),
        ("thresholds:2", "x2,x1:2", True),
        ("rows:00,01,22", "x1,x2", True),
        ("rows:0*,*1,22", "x2,x1", True),
    ],
)
def test_levels_of_a_class_are_those_of_the_definition(run, name, sample, agnostic):
    graph = (oig.agnostic_graph if agnostic else oig.realizable_graph)(oig.load(name), sample)
    problem = graph.hypergraph
    edges = [problem.members_of(e) for e in range(graph.edges)]
    expected = list(
        by_definition(graph.vertices, edges, [1] * len(edges), problem.credits.tolist())
    )

    command = f"solve {name} --sample {sample} --levels" + " --agnostic" * agnostic
    assert run(command, "--certificate", "c.json", "--json")["levels"] == [
        {
            "density": str(density),
            "vertices": [list(map(str, graph.labelling(v))) for v in sorted(level)],
        }
        for density, level in expected
    ]
    assert list(oig.check("c.json").levels) == [(d, len(level)) for d, level in expected]
    hardest = "".join(map(str, graph.labelling(min(expected[0][1]))))
    assert hardest in run(command)
    assert oig.decompose(graph).level_of(hardest).index == 0


def test_a_long_list_is_cut_short_only_in_the_text(run):
    cliques = nx.disjoint_union_all(map(nx.complete_graph, range(2, 22)))
    nx.write_edgelist(cliques, "g.edges", data=False)
    assert "… 5 more levels" in run("orient g.edges --levels --certificate c.json")
    densities = [str(F(size, 2)) for size in range(20, 0, -1)]
    assert [
        each["density"] for each in run("orient g.edges --levels --json")["levels"]
    ] == densities
    assert json.loads(Path("c.json").read_text())["levels"]["densities"] == densities


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("rising:2,3 --loss squared", "0-1 loss only"),
        ("rising:2,3 --list-size 2", "not for lists"),
        ("intervals:200 --agnostic", "every labelling listed"),
    ],
)
def test_levels_are_refused_where_they_do_not_apply(run, options, cause):
    assert cause in run(f"solve {options} --levels", status=2)


@pytest.mark.parametrize("weight", [None, True])
@pytest.mark.parametrize("graph", [[], nx.Graph()])
def test_an_empty_graph_gets_no_invented_vertex(graph, weight):
    found = oig.decompose(graph, weight=weight)
    assert (found.levels, repr(found)) == ([], "<Decomposition: 0 levels>")
    with pytest.raises(oig.InputError):
        found.level_of(0)
