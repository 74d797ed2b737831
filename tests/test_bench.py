import gzip
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections import Counter
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import networkx as nx
import numba
import numpy as np
import psutil
import pytest

import oig
from oig.bench.answers import read_answer_file
from oig.bench.compiling import off_the_clock
from oig.bench.events import Clock, Solved, read_events
from oig.bench.instances import Collector, build
from oig.bench.program import LAYOUTS, Program
from oig.bench.suites import GENERATORS
from oig.bench.verdicts import Bounds, judge
from oig.graphs.plain import PlainGraph
from oig_solvers.engines import registry
from oig_solvers.model.options import Objective

ENGINES = """
import os, time, numpy as np
def first(n, edges): return edges[:, 0]
def wrong(n, edges): return np.full(len(edges), -1)
def sleeps(n, edges): time.sleep(600)
def dies(n, edges): os._exit(9)
def eats(n, edges): return [np.ones(1 << 27), time.sleep(600)]
"""


def test_every_outcome_is_a_row(run):
    Path("mine.py").write_text(ENGINES)
    nx.write_edgelist(nx.karate_club_graph(), "club.edges")
    mine = [f"mine.py:{name}" for name in ("first", "wrong", "dies", "eats")]
    engines = ",".join(["maxflow", "cube", *mine])
    run(
        f"bench club.edges --engine {engines} --time-limit 300 --memory-limit 0.8 "
        "-o b.json --plot s.svg --profile p.pdf"
    )
    found = json.loads(Path("b.json").read_text())
    statuses = ["certified", "refused", "bounded", "invalid", "crashed", "out of memory"]
    assert [r["status"] for r in found["runs"]] == statuses
    assert (found["runs"][0]["upper"], found["runs"][0]["gap"]) == ("3", "0")
    assert int(found["runs"][2]["gap"]) == int(found["runs"][2]["upper"]) - 3 > 0
    assert found["versions"]["oig"] == oig.__version__
    assert Path("s.svg").stat().st_size > 1000 < Path("p.pdf").stat().st_size


def test_an_engine_past_the_time_limit_is_a_row(run):
    Path("mine.py").write_text(ENGINES)
    found = run("bench realizable:cube:3 --engine mine.py:sleeps --time-limit 0.1 --json")
    assert [row["status"] for row in found["runs"]] == ["timeout"]


def test_families_scale_with_the_size_asked_for():
    for name, generate in GENERATORS.items():
        made = generate(5000, np.random.default_rng(0))
        assert 4000 <= (build(made).edges if isinstance(made, str) else len(made)) <= 12_000, name


def test_a_suite_as_csv(tmp_path):
    found = oig.benchmark("agnostic", ["cube"], sizes=[100], repeat=2, time_limit=300)
    found.write(tmp_path / "b.csv")
    assert [(run.status, len(run.seconds)) for run in found.runs] == [("certified", 2)]
    assert "numba" in (tmp_path / "b.csv").read_text().splitlines()[0]


# K4 with a tail. K4 has density 3/2, the whole graph 4/3.
KITE = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3), (3, 4), (4, 5)]
PYTHON = shlex.quote(sys.executable) + " -S"


def kite():
    return PlainGraph.of(KITE).problem


def answered(tmp_path, text, first=0):
    (tmp_path / "answer").write_text(text)
    return read_answer_file(tmp_path / "answer", kite(), first)


def arcs_text(chance="", first=0):
    return "".join(f"{v + first} {u + first} {chance}\n" for u, v in KITE)


def test_programs_are_rows(run):
    np.save("kite.npy", KITE)
    Path("solver.py").write_text(
        "import sys, time\n"
        "pairs = [line.split() for line in sys.stdin][2:]\n"
        "time.sleep(0.02)\n"
        "assert sys.argv[1] == 'a,b c'\n"
        "with open(sys.argv[2].removeprefix('--to='), 'w') as file:\n"
        "    print('seconds 0.004', file=file)\n"
        "    for u, v in pairs: print(*((v, u) if (u, v) == ('4', '1') else (u, v)), file=file)\n"
    )
    engines = [
        f"maxflow,mine=run:{PYTHON} solver.py 'a,b c' --to={{answer}} < {{graph.mtx}}",
        "run:echo subset 0 1 2 3",
        "run:echo value 3/2",
        "run:sh -c 'echo it broke >&2; kill -SEGV $$'",
    ]
    options = [word for engine in engines for word in ("--engine", engine)]
    printed = run("bench kite.npy --repeat 1 -o b.json", *options)
    found = json.loads(Path("b.json").read_text())
    ours, mine, subset, _, crash = found["runs"]
    assert [(each["label"], each["status"]) for each in found["runs"]] == [
        ("maxflow", "certified"),
        ("mine", "certified"),
        ("echo", "optimal"),
        ("echo#2", "wrong"),
        ("sh", "crashed"),
    ]
    assert (mine["upper"], mine["reported"], subset["upper"]) == ("2", 0.004, None)
    assert mine["speedup"] == ours["median"] / 0.004
    assert mine["wall_speedup"] == ours["median"] / mine["median"]
    assert mine["cpu"] > 0
    assert crash["detail"] == "it broke (Segmentation fault)"
    assert [each["compared"] for each in found["summaries"]] == [1, 1, 1, 0, 0]
    assert "it says 3/2, but the optimum is 2; for the density, give --fractional" in printed


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_program_gets_the_graph_in_its_format(tmp_path, layout):
    program = Program.of(f"run:cat {{graph.{layout}}}")
    program.write_graph(kite(), tmp_path)
    program.run(tmp_path)
    copy = program.answer(tmp_path).rename(tmp_path / f"copy{program.layout.suffix}")
    if layout[:-1] in ("sized", "pairs"):
        rows = np.loadtxt(copy, int).tolist()
        heading = [[6, 8]] if layout.startswith("sized") else []
        assert rows == heading + (np.array(KITE) + int(layout[-1])).tolist()
        assert program.layout.first == int(layout[-1])
    else:
        edges = oig.orient(oig.read_graph(copy)).orientation
        first = program.layout.first
        assert sorted(tuple(sorted(v - first for v in edge.members)) for edge in edges) == KITE


def test_the_default_format_is_a_bare_edge_list(tmp_path):
    program = Program.of("run:cp {graph} {answer}")
    program.write_graph(kite(), tmp_path)
    program.run(tmp_path)
    assert program.answer(tmp_path).read_text() == "".join(f"{u} {v}\n" for u, v in KITE)


@pytest.mark.parametrize(
    ("engine", "cause"),
    [
        ("run:./absent {graph}", "no program ./absent"),
        ("run:", "needs a program"),
        ("run:cat 'open", "no closing quotation"),
        ("run:cat {graph.pdf}", "choose from pairs0"),
        ("run:cat {graph} {graph.mtx}", "one graph file"),
        ("run:cat {graph} > {answer}", "no shell"),
        ("run:cat {graph} | sort", "no shell"),
        ("run:cat < other.txt", "only the graph"),
    ],
)
def test_a_bad_command_is_refused_before_any_instance_is_read(engine, cause):
    with pytest.raises(oig.InputError, match=cause):
        oig.benchmark("no such file", engine)


def test_an_answer_with_all_its_parts(tmp_path):
    text = (
        f"# hello\r\nSubset: 1 2\n{arcs_text('0.1', 1)}solving\nsubset 3 4\nvalue 1.5\nseconds 1e-3"
    )
    answer, remark = answered(tmp_path, text, first=1)
    assert answer.upper(Objective.FRACTIONAL) == Fraction(27, 10)  # 0.9 of three edges
    assert answer.lower(kite(), Objective.FRACTIONAL) == Fraction(3, 2)
    assert answer.lower(kite(), Objective.INTEGRAL) == 2
    assert (answer.value, answer.seconds) == ("1.5", 0.001)
    assert remark == "1 line ignored, such as 'solving'"
    with pytest.raises(oig.InvalidEvidence, match="fractional"):
        answer.upper(Objective.INTEGRAL)


def test_long_decimals_give_a_true_bound(tmp_path):
    answer, _ = answered(tmp_path, arcs_text("0.333333333333333314829616256247"))
    chance = Fraction("0.333333333333333314829616256247")
    assert answer.upper(Objective.FRACTIONAL) == 3 * (1 - chance) > 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no arc, subset or value"),
        ("seconds 1\ndensity 3", "such as 'density 3'"),
        ("0 1", "0 – 2 is missing"),
        (arcs_text() + "0 5", "no edge"),
        (arcs_text(first=1), "line 8: expected a vertex from 0 to 5"),
        (arcs_text("1.5"), "outside"),
        (arcs_text("nan"), "line 1: expected a chance"),
        ("3", "a tail, a head"),
        ("subset", "empty"),
        ("subset 0 -1", "whole number"),
        ("value 1/0", "one number"),
        ("value 1\nvalue 2", "line 2: a second"),
    ],
)
def test_a_malformed_answer_names_its_fault(tmp_path, text, cause):
    with pytest.raises(oig.InvalidEvidence, match=cause):
        answered(tmp_path, text)


@pytest.mark.parametrize(
    ("parts", "status"),
    [
        ({"value": "10525/182"}, "optimal"),
        ({"value": "57.8297"}, "agrees"),
        ({"value": "57.8296"}, "agrees"),  # cut off
        ({"value": "5.783e1"}, "agrees"),
        ({"value": f"{10525 / 182:.30f}"}, "agrees"),
        ({"value": "57.8298"}, "wrong"),
        ({"value": "57.8295"}, "wrong"),
        ({"value": "57.829700"}, "wrong"),
        ({"value": "58"}, "wrong"),
        ({"lower": "10525/182", "offers_subset": True}, "optimal"),
        ({"lower": "10525/182", "offers_subset": True, "value": "60"}, "wrong"),
        ({"lower": "57", "offers_subset": True, "value": "57.0"}, "bounded"),
        ({"lower": "8", "upper": "10525/182"}, "optimal"),
        ({"lower": "8", "upper": "60", "value": "60"}, "bounded"),
        ({"lower": "8", "upper": "60", "value": "10525/182"}, "bounded"),
        ({"lower": "10525/182", "upper": "60"}, "bounded"),  # the whole graph is not its find
    ],
)
def test_verdicts(parts, status):
    optimum = Fraction(10525, 182)
    solved = Solved(1, 1, 1, None, None)._replace(**parts)
    assert judge(solved, Bounds(optimum, optimum)).status == status


def test_a_value_alone_is_never_optimal():
    solved = Solved(1, 1, 1, None, None, value="3")
    assert judge(solved, Bounds.best_of([solved])).status == "unchecked"
    assert judge(solved, Bounds(Fraction(3), Fraction(4))).status == "unchecked"
    assert judge(solved, Bounds(Fraction(4), None)).status == "wrong"


def test_a_functions_other_answers(monkeypatch):
    monkeypatch.setitem(registry.ENGINES, "mine", None)
    del registry.ENGINES["mine"]

    def solved(answer):
        oig.register_engine("mine", lambda n, edges: answer, fractional=True)
        return oig.orient([[0, 1], [1, 2]], fractional=True, engine="mine")

    assert solved({"heads": [1, 1], "chances": [Fraction(2, 3)] * 2}).value == Fraction(2, 3)
    assert solved({"heads": [1, 1], "chances": np.array([0.7, 0.7])}).upper == Fraction(7, 10)
    assert solved({"subset": {0, 1}}).lower == Fraction(1, 2)
    assert solved({"subset": np.array([True, True, False])}).lower == Fraction(1, 2)
    for answer, cause in [
        (0.67, "only a value"),
        ({"head": [1, 1]}, "use heads"),
        ({"subset": [3]}, "no vertex"),
        ({"heads": [1, 1], "chances": [1, 1.01]}, "from 0 to 1"),
    ]:
        with pytest.raises(oig.InvalidEvidence, match=cause):
            solved(answer)


def test_compiling_pauses_the_time_limit(tmp_path):
    log = tmp_path / "log"
    double = numba.njit(lambda x: 2 * x)
    with off_the_clock(log):
        double(1)
        pauses = read_events(log)
        double(2)
    assert pauses[-2:] == [Clock(is_running=False), Clock(is_running=True)]
    assert read_events(log) == pauses


def has_ended(pid_file):
    try:
        psutil.Process(int(Path(pid_file).read_text())).wait(0.5)
    except psutil.NoSuchProcess:
        return True
    except psutil.TimeoutExpired as waited:
        return psutil.Process(waited.pid).status() == psutil.STATUS_ZOMBIE
    return True


# It leaves an orphan in a session of its own, which takes this many MiB.
DAEMON = """
import os, sys, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        open("pid.new", "w").write(str(os.getpid()))
        os.rename("pid.new", "pid")
        held = b"x" * (int(sys.argv[1]) << 20)
        time.sleep(60)
    os._exit(0)
time.sleep(60)
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over orphans")


@on_linux
@pytest.mark.parametrize(
    ("mib", "seconds", "status"), [(0, 0.1, "timeout"), (200, 30, "out of memory")]
)
def test_limits_cover_a_programs_children(run, mib, seconds, status):
    Path("daemon.py").write_text(DAEMON)
    engine = f"run:{PYTHON} daemon.py {mib}"
    found = oig.benchmark("realizable:cube:2", engine, time_limit=seconds, memory_limit=0.1)
    assert found.runs[0].status == status
    assert has_ended("pid")


@on_linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_signal_leaves_no_process(run, tmp_path, name):
    Path("daemon.py").write_text(DAEMON)
    engine = f"run:{PYTHON} daemon.py 0"
    command = [sys.executable, "-m", "oig", "bench", "realizable:cube:2", "--engine", engine]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(tmp_path)}) as bench:
        while not Path("pid").exists() and bench.poll() is None:
            time.sleep(0.02)
        bench.send_signal(signal.Signals[name])
    assert has_ended("pid")


def test_a_folder_stands_for_its_graphs(tmp_path):
    oig.write_graph(KITE, tmp_path / "a.graph")
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(b"# SNAP\n1 2\n2 3\n"))
    (tmp_path / "c.edges").write_text("ann bob\n")
    (tmp_path / "README").write_text("My graphs\nfrom here\n")
    (tmp_path / "cut.graph").write_text("3 2\n2\n")
    (tmp_path / "more").mkdir()
    collector = Collector([], 0, tmp_path)
    found = [(each.name, each.edges) for each in collector.collect([tmp_path])]
    assert found == [("a.graph", 8), ("b.txt.gz", 2), ("c.edges", 1)]
    skipped = [Path(note.split(":")[0]).name for note in collector.notes]
    assert skipped == ["README", "cut.graph", "more"]
    with pytest.raises(oig.InputError, match="no graph file"):
        collector.collect([tmp_path / "more"])


@pytest.mark.parametrize("family", ["delaunay", "two-tree", "halves"])
def test_the_exported_graph_is_the_timed_one(run, tmp_path, family):
    (instance,) = Collector([300], 7, tmp_path).collect([family])
    run(f"graph {family} --edges 3e2 --seed 7 -o g.npy")
    timed = build(instance.source).hypergraph.members.reshape(-1, 2)
    assert np.array_equal(np.load("g.npy"), timed)
    assert not np.array_equal(oig.generate_graph(family, 300, 8).hypergraph.members, timed.ravel())


def test_triangles_are_hyperedges(tmp_path):
    (instance,) = Collector([200], 7, tmp_path).collect(["triangles"])
    timed, exported = build(instance.source), oig.generate_graph("triangles", 200, 7)
    rows = [np.sort(graph.hypergraph.members.reshape(-1, 3)) for graph in (timed, exported)]
    assert np.array_equal(*rows)
    assert set(timed.hypergraph.sizes) == set(exported.hypergraph.sizes) == {3}
    sides = nx.Graph([side for row in rows[0].tolist() for side in combinations(row, 2)])
    assert len(sides) - sides.number_of_edges() + instance.edges == 1  # Euler's formula


def test_a_family_needs_a_size_and_a_class_has_none(run):
    assert "--edges 1e5, or its parameters" in run("graph cube -o g.npy", status=2)
    assert "unknown generated family" in run("graph cube:3 --edges 100 -o g.npy", status=2)
    assert "goes with --edges" in run("graph cube:3 --seed 1 -o g.npy", status=2)


def test_an_array_keeps_parallel_edges(tmp_path):
    oig.write_graph([[0, 1], [1, 0]], tmp_path / "g.npy")
    assert oig.read_graph(tmp_path / "g.npy").edges == 2


def test_the_hard_families_have_their_shapes():
    def made(family):
        edges = oig.generate_graph(family, 600).hypergraph.members.reshape(-1, 2)
        graph = nx.Graph(edges.tolist())
        assert graph.number_of_edges() == len(edges)
        return graph

    assert nx.is_tree(made("tree"))
    assert nx.vf2pp_is_isomorphic(made("cubic-grid"), nx.grid_graph([7, 7, 7]))
    assert set(map(frozenset, made("grid").edges)) > set(map(frozenset, made("holes").edges))
    tube = made("tube")
    assert Counter(degree for _, degree in tube.degree) == {4: 40, 6: len(tube) - 40}
    assert nx.is_planar(tube)
    two_tree = made("two-tree")
    assert two_tree.number_of_edges() == 2 * len(two_tree) - 3
    assert nx.is_chordal(two_tree)
    assert max(nx.core_number(two_tree).values()) == 2


@pytest.mark.parametrize("engine", ["heiorient", "heiorient-dfs"])
def test_heiorient_agrees_with_a_flow(engine):
    pytest.importorskip("chszlablib")
    for seed in range(10):
        graph = nx.gnm_random_graph(30, 20 * seed, seed)
        assert oig.orient(graph, engine=engine).upper == oig.orient(graph, engine="maxflow").value
    with pytest.raises(oig.InputError, match="parallel"):
        oig.orient([[0, 1], [1, 0]], engine=engine)


def test_heiorient_without_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "chszlablib", None)
    assert "heiorient" in registry.names()
    with pytest.raises(oig.InputError, match=r"\[bench\].*no build for 3\.15"):
        oig.benchmark("grid", "heiorient-dfs")
    with pytest.raises(oig.InputError, match=r"\[bench\]"):
        oig.orient(KITE, engine="heiorient")


def test_an_instance_is_not_a_graph_in_memory():
    with pytest.raises(oig.InputError, match="a name or a path"):
        oig.benchmark([[0, 1], [1, 2]], "maxflow")
