import json
from pathlib import Path

import networkx as nx
import numpy as np

import oig
from oig.bench.suites import GENERATORS
from oig.bench.worker import build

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
