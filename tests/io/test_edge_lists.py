"""Plain edge lists: names are text, a column has one role, and what is written reads back."""

import bz2
import csv
import gzip
import io
import lzma
import random
from collections import Counter

import networkx as nx
import pytest

import oig
from oig.io import format as file_format

AWKWARD = [
    *["007", "7", "0e12", "#ai", "%x", "//y", "#1", "+3", "-4", "1/2", "Ann Lee", "a,b", "x;y"],
    *['say "hi"', "Team # 1", "Team # 2", "é", "漢", "(0, 1)", "a|b", "0", "1", "2", "00", "ml"],
]
PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def edges_of(graph):
    names = graph.problem.names or range(graph.vertices)
    pairs = graph.problem.members.reshape(-1, 2).tolist()
    return {frozenset((str(names[u]), str(names[v]))) for u, v in pairs}


def read(tmp_path, text, name="g.txt", **options):
    (tmp_path / name).write_text(text)
    return oig.read_graph(tmp_path / name, **options)


def random_edges(rng):
    names = rng.choice([AWKWARD, list(map(str, range(3, 30))), list("cdefghijkl")])
    graph = nx.gnm_random_graph(7, rng.randint(9, 16), seed=rng.randrange(1 << 30))
    chosen = rng.sample(names, 7)
    return [rng.sample([chosen[u], chosen[v]], 2) for u, v in graph.edges]


def test_random_tables_give_the_same_graph_or_a_refusal(tmp_path):
    rng = random.Random(13)
    outcomes = Counter()
    for _ in range(600):
        edges = random_edges(rng)
        before = rng.choice([[], [], ["time"], ["edge_id"]])
        after = rng.choice([[], [], ["weight"], ["weight", "time"], ["kind"]])
        heading = [*before, *rng.choice([["source", "target"], ["left", "right"]]), *after]
        rows = [heading] if rng.random() < 0.5 else []
        has_header = bool(rows)
        for e, ends in enumerate(edges):
            others = {
                "time": 1000 + 20 * e,
                "edge_id": e + 101,
                "weight": rng.random(),
                "kind": "road",
            }
            rows.append([*map(others.get, before), *ends, *map(others.get, after)])
        text = io.StringIO()
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(text, delimiter=rng.choice(",;\t "), quoting=quoting).writerows(rows)
        packer = rng.choice(list(PACKERS))
        path = tmp_path / f"g.{rng.choice(['csv', 'txt', 'edges'])}{packer}"
        path.write_bytes(PACKERS[packer](text.getvalue().encode()))

        told = {"header": has_header, "ends": [len(before) + 1, len(before) + 2]}
        for kind, options in (("untold", {}), ("told", told)):
            try:
                graph = oig.read_graph(path, **options)
            except oig.InputError:
                continue
            assert edges_of(graph) == set(map(frozenset, edges)), text.getvalue()
            outcomes[kind] += 1
    assert outcomes["untold"] > 350
    assert outcomes["told"] > 540


@pytest.mark.parametrize("suffix", ["csv", "edges", "txt"])
def test_an_orientation_reads_back_in_the_same_names(tmp_path, suffix):
    rng = random.Random(5)
    for _ in range(60):
        graph = nx.Graph(random_edges(rng))
        oig.write_orientation(oig.orient(graph), tmp_path / f"o.{suffix}")
        again = oig.read_graph(tmp_path / f"o.{suffix}", header=suffix == "csv")
        assert edges_of(again) == set(map(frozenset, graph.edges))


@pytest.mark.parametrize("edges", [3, 4000])
@pytest.mark.parametrize("odd", ["007", "+7", "-0", "7e0", "0x7", "7#"])
def test_names_are_text_at_any_length(tmp_path, edges, odd):
    path = "".join(f"{i} {i + 1}\n" for i in range(5, 5 + edges))
    graph = read(tmp_path, f"{path}0 {odd}\n")
    assert graph.vertices == edges + 3
    assert frozenset(("0", odd)) in edges_of(graph)


@pytest.mark.parametrize("edges", [12, 4000])
def test_a_time_is_no_end_at_any_length(tmp_path, edges):
    rng = random.Random(1)
    pairs = [rng.sample(range(1, 8), 2) for _ in range(edges)]
    text = "".join(f"{20 * e} {u} {v}\n" for e, (u, v) in enumerate(pairs))
    with pytest.raises(oig.InputError, match=r"which columns are the ends.*ends="):
        read(tmp_path, text)
    graph = read(tmp_path, text, ends="2,3")
    assert edges_of(graph) == {frozenset(map(str, pair)) for pair in pairs}
    assert {"ends in columns 2 and 3", "column 1 ignored"} <= set(graph.notes)
    assert edges_of(read(tmp_path, f"time i j\n{text}")) == edges_of(graph)


@pytest.mark.parametrize(
    ("text", "vertices"),
    [
        ("#From To\n1 2\n2 3\n", 3),
        ("#a long remark\nann bob\nbob cy\n", 3),
        ("1 2 # first\n% note\n2 3\n", 3),
        ("#ai #ml\n#ml cats\n#ai cats\n", 3),
        ("007,7\n#ai,7\n0e12,007\n", 4),
    ],
)
def test_comments(tmp_path, text, vertices):
    assert read(tmp_path, text).vertices == vertices


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2\n#2 3\n3 1\n", "line 2.*name or start a comment"),
        ("a,b\nb,Team # 1\nb,Team # 2\n", "line 2.*comment or part of 'Team'"),
        ("0 0 1 2 3\n1 2 2 3 4\n", "matrix"),
        ("2 -1 -1\n-1 2 -1\n-1 -1 2\n", "matrix"),
        (",x,y,z\na,0,0,3\nb,0,4,1\nc,1,1,7\nd,0,0,2\ne,5,0,0\n", "ends="),
        ("1 2 4\n2 1 3\n3 2 4\n4 1 3\n", "ends="),
        ("1 2 0,5\n2 3 0,5\n3 1 0,5\n", "as well as commas"),
        ("A: B, C\nB: A, C\nC: A, B\n", "as well as commas"),
        ("1: 2\n2: 3\n3: 1\n", "'1:' may be"),
        ("Graph 1\n1 2\n2 3\n", "header=True"),
        ("a b\nb NA\n", "line 2.*missing.*ends="),
        ("a b\nb A\n", "line 2.*merge_similar=True"),
        ("1.0 2.0\n2 3\n", "line 2.*merge_similar=True"),
        (",a,b,c\na,0,2,1\nb,2,0,5\nc,1,5,0\n", "matrix"),
    ],
)
def test_questions(tmp_path, text, cause):
    with pytest.raises(oig.InputError, match=cause):
        read(tmp_path, text)


def test_options_settle_names_either_way(tmp_path):
    text = "Elm oak\noak ash\nash elm.\nash NA\n"
    assert read(tmp_path, text, ends=[1, 2], merge_similar=False).vertices == 5
    merged = read(tmp_path, text, ends=[1, 2], merge_similar=True)
    assert merged.vertices == 4
    assert "1 similar spelling merged, as 'elm.' into 'Elm'" in merged.notes


@pytest.mark.parametrize("edges", [[], [(1, 3)], [(2, 1), (0, 1), (1, 3), (2, 3)]])
def test_lone_vertices_survive_an_edge_list(tmp_path, edges):
    graph = nx.empty_graph(5)
    graph.add_edges_from(edges)
    oig.write_graph(graph, tmp_path / "g.edges")
    again = oig.read_graph(tmp_path / "g.edges")
    assert again.vertices == 5
    assert edges_of(again) == {frozenset((str(u + 1), str(v + 1))) for u, v in edges}


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz"])
def test_unpacking_stops_long_before_the_memory_limit(tmp_path, monkeypatch, suffix):
    asked = []

    def require_memory(size, what):
        asked.append(size)
        if size > 1 << 34:
            raise oig.LimitError(what)

    monkeypatch.setattr(file_format, "require_memory", require_memory)
    piece = PACKERS[suffix](bytes(1 << 22))
    (path := tmp_path / f"g.txt{suffix}").write_bytes(
        piece * ((1 << 24) // len(piece))
    )  # 16 GB or more
    with pytest.raises(oig.LimitError, match="unpacking"):
        oig.read_graph(path)
    assert len(asked) < 20


def test_a_broken_or_foreign_file_is_named(tmp_path):
    (tmp_path / "cut.txt.gz").write_bytes(gzip.compress(b"1 2\n" * 99)[:-9])
    with pytest.raises(oig.InputError, match="cannot unpack"):
        oig.read_graph(tmp_path / "cut.txt.gz")
    with pytest.raises(oig.InputError, match="Graphviz file, which oig does not read"):
        read(tmp_path, "graph G {\na -- b\n}\n")
