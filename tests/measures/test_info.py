"""What `info` computes and when, and its searches against the definitions."""

import copy
import json
import pickle
from collections import Counter
from fractions import Fraction as F
from itertools import combinations, product

import numpy as np
import pytest

import oig
from oig.measures import cube_search, diagram_search, dimensions, effort, patience
from oig.measures.batch import Batch
from oig.measures.cube_search import pseudo_cubes
from oig.measures.declaration import Measure
from oig.measures.diagram_search import shattered_sets
from oig.measures.dimensions import Splits
from oig.measures.tree_search import TreeSearch
from oig_solvers.support import deadline, jit
from tests import brute, processes


def random_table(seed, rows, points, labels):
    """With undefined labels for odd seeds."""
    rng = np.random.default_rng(seed)
    table = rng.integers(labels, size=(rows, points))
    if seed % 2:
        table[rng.random(table.shape) < 0.1] = -1
    return table


def core(table, points):
    """The union of all pseudo-cubes on these points."""
    kept = {row for row in map(tuple, table[:, list(points)].tolist()) if -1 not in row}
    while True:
        lines = Counter((i, row[:i] + row[i + 1 :]) for row in kept for i in range(len(row)))
        lonely = {r for r in kept for i in range(len(r)) if lines[i, r[:i] + r[i + 1 :]] == 1}
        if not lonely:
            return kept
        kept -= lonely


def shatters(table, splits):
    def side(row, split):
        label = row[split.point]
        if label == split.left:
            return "left"
        return "right" if label >= 0 and split.right in (None, label) else None

    seen = {tuple(side(row, split) for split in splits) for row in table.tolist()}
    return seen >= set(product(["left", "right"], repeat=len(splits)))


def shattered_sizes(table, splits):
    sets = (s for d in range(len(table).bit_length()) for s in combinations(splits, d))
    return [len(s) for s in sets if len({x.point for x in s}) == len(s) and shatters(table, s)]


@pytest.mark.parametrize("seed", range(16))
def test_pseudo_cubes_of_a_batch(seed, monkeypatch):
    monkeypatch.setattr(effort, "_COMPILED_SLICE", 1000)
    table = random_table(seed, 50, 5, labels=2 + seed // 4)
    member = np.random.default_rng(seed).random((50, 4)) < [0.1, 0.4, 0.7, 1]
    found = pseudo_cubes(table, member)
    for c, size in enumerate(found.sizes):
        rows = table[member[:, c]]
        assert size == max((len(s) for s in brute.subsets(range(5)) if core(rows, s)), default=0)
        points = found.chosen[c, :size]
        if size:
            assert set(map(tuple, table[found.rows[c]][:, points].tolist())) == core(rows, points)


@pytest.mark.parametrize("against_rest", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_shattered_sets_by_the_diagram_and_by_search(seed, against_rest):
    labels = 2 + seed // 8
    table = np.unique(random_table(seed, 15, 12 // labels, labels), axis=0)
    splits = Splits(table, against_rest)
    sizes = shattered_sizes(table, splits.splits)
    sets = shattered_sets(table, splits.splits)
    assert (sets.number, len(sets.largest)) == (len(sizes), max(sizes))
    assert shatters(table, [splits.splits[number] for number in sets.largest])

    everyone = np.ones((len(table), 1), bool)
    assert splits.largest(everyone).found[0] == max(sizes)
    assert splits.count(everyone, np.array([10**6]))[0] == len(sizes)


@pytest.mark.parametrize("name", ["intervals:24,2", "ball:30,4"])
def test_structure_answers_where_the_search_would_not(name, monkeypatch):
    monkeypatch.setattr(dimensions, "_QUICK_STEPS", 0)
    monkeypatch.setattr(dimensions, "MAX_SHATTER_STEPS", 100_000)
    monkeypatch.setattr(Splits.largest, "__defaults__", (100_000,))
    rng = np.random.default_rng(0)
    table = rng.permutation(oig.load(name).table, axis=1)
    table ^= rng.integers(2, size=table.shape[1], dtype=table.dtype)
    found = oig.info(oig.HypothesisClass(table), only="vc,ds,graph,maximum,ample")
    assert found.dimensions == {"vc": 4, "ds": 4, "graph": 4}
    assert found.facts == {"maximum": True, "ample": True}

    # A maximum class less a row that is in several 4-cubes is not ample.
    middle = np.abs(table - np.median(table, axis=0)).sum(axis=1).argmin()
    holed = oig.info(oig.HypothesisClass(np.delete(table, middle, axis=0)))
    assert (holed.vc, holed.maximum) == (4, False)
    if name.startswith("ball"):
        assert holed.ample is False

    monkeypatch.setattr(diagram_search, "MAX_CELL_WORK", 10)
    assert "is at least" in oig.info(oig.load(name), only="vc").missing["vc"]


def test_the_search_goes_on_where_there_is_no_structure(monkeypatch):
    H = oig.load("random:8,60,1")
    monkeypatch.setattr(effort, "_INTERPRETED_SLICE", 20)
    expected = oig.info(H, only="vc,ample").entries
    monkeypatch.setattr(dimensions, "_QUICK_STEPS", 50)
    monkeypatch.setattr(diagram_search, "MAX_CELL_WORK", 10)
    assert oig.info(H, only="vc,ample").entries == expected


def test_the_ds_search_has_a_limit(monkeypatch):
    monkeypatch.setattr(cube_search, "MAX_DS_STEPS", 10)
    assert "past its limit of 10 steps" in oig.info(oig.load("hexagon"), only="ds").missing["ds"]


def test_only_what_is_asked_is_computed(run):
    calls = []
    oig.measure("counted")(lambda H: calls.append(H) or 1)
    H = oig.load("intervals:8")
    found = oig.info(H, only=["density", "graph_dimension", "vc", "graph"])
    assert (found.dimensions, found.facts) == ({"graph": 2, "vc": 2}, {"density": F(64, 37)})
    assert (found.size, oig.info(H).littlestone) == (37, 4)
    data = run("info intervals:8 --only vc,density,labels --json")
    assert (data["dimensions"], data["density"], data["labels"]) == ({"vc": 2}, "64/37", ["0", "1"])
    assert run("info intervals:8 --only size").split()[-2:] == ["size", "37"]
    assert not calls

    oig.info(H, only="counted")
    assert len(calls) == 1
    assert pickle.loads(pickle.dumps(oig.info(H))).counted == 1


@pytest.mark.parametrize(
    ("only", "message"),
    [("vc,cv", "unknown measure 'cv'"), ("", "needs the name"), ([], "needs the name"), (3, "'3'")],
)
def test_bad_names(only, message):
    with pytest.raises(oig.InputError, match=message):
        oig.info(oig.load("cube:1"), only=only)


@pytest.fixture
def clock(monkeypatch):
    """The clock of work, which stands still until a test moves it."""
    now = [0]
    monkeypatch.setattr(patience, "_work_clock", lambda: now[0])
    return now


def slow_down(monkeypatch, clock, owner, name):
    calls = []
    original = getattr(owner, name)

    def slowly(*arguments):
        calls.append(arguments)
        clock[0] += 100
        return original(*arguments)

    monkeypatch.setattr(owner, name, slowly)
    return calls


def test_the_command_leaves_out_what_is_slow_and_python_does_not(run, monkeypatch, clock):
    slow_down(monkeypatch, clock, TreeSearch, "deepest")
    searches = slow_down(monkeypatch, clock, Splits, "largest")
    data = run("info thresholds:7 --json")
    assert data["missing"]["littlestone"] == "it is slow; ask for it with --only littlestone"
    assert {"vc", "natarajan", "ds", "graph", "maximum"} < set(data["missing"])
    assert (data["dimensions"]["vc"], data["ample"], len(searches)) == (None, True, 1)
    assert run("info thresholds:7 --only littlestone --json")["dimensions"] == {"littlestone": 3}

    found = oig.info(oig.load("thresholds:7"))
    assert (found.dimensions["littlestone"], found.dimensions["vc"]) == (3, 1)


def test_a_slow_teaching_dimension_is_listed_once_it_is_read(monkeypatch, clock):
    slow_down(monkeypatch, clock, Batch, "once")
    found = oig.info(oig.load("cube:3"))
    assert dict(found.dimensions)["rtd"] is None
    assert dict(found.missing)["rtd"] == 'it is slow; ask for it with only="rtd"'
    assert (found.dimensions["rtd"], dict(found.dimensions)["rtd"], found.star) == (3, 3, 3)
    assert "rtd" not in found.missing


def test_a_listing_computes_what_is_looked_at_and_acts_as_a_dict(monkeypatch, clock):
    computed = slow_down(monkeypatch, [0], Measure, "column")
    found = oig.info(oig.load("cube:2"))
    assert (found.dimensions["vc"], found.dimensions.get("rtd"), found.facts["ample"]) == (2, 2, 1)
    assert {measure.name for measure, _ in computed if not measure.is_basic} == {"rtd"}
    assert found.dimensions.get("ample", "no dimension") == "no dimension"

    whole = {entry.key: entry.value for entry in found.entries if entry.is_dimension}
    for convert in (dict, copy.deepcopy, lambda d: json.loads(json.dumps(d)), lambda d: {} | d):
        assert list(convert(oig.info(oig.load("cube:2")).dimensions).items()) == list(whole.items())
    assert whole == oig.info(oig.load("cube:2")).dimensions
    assert json.dumps(oig.info(oig.load("cube:2")).missing) == "{}"
    assert "compression" in json.loads(json.dumps(oig.info(oig.load("random:12,40,1")).missing))


def test_compiling_is_not_work(monkeypatch):
    allowance = patience.Allowance(10)
    now = patience.time.thread_time
    with jit.compiling.running():
        monkeypatch.setattr(patience.time, "thread_time", lambda: now() + 20)
    allowance.check()
    monkeypatch.setattr(patience.time, "thread_time", lambda: now() + 40)
    with pytest.raises(patience.Slow):
        allowance.check()


@pytest.mark.parametrize("name", ["natarajan", "ds", "littlestone"])
def test_a_callers_deadline_stops_a_search(name):
    with deadline.within(deadline.Deadline.after(0)), pytest.raises(oig.Unfinished):
        oig.info(oig.load("hexagon"), only=name)


INTERRUPTED = """
    import signal, oig
    from oig.cli import main

    oig.measure("stop")(lambda H: signal.raise_signal(signal.SIGINT))
    main()
"""


def test_ctrl_c_keeps_what_is_finished():
    words = ["info", "cube:2", "--only", "vc,stop,size"]
    text = processes.python(INTERRUPTED, *words).stdout
    assert text.splitlines()[-1].split()[:2] == ["VC", "2,"]
    data = json.loads(processes.python(INTERRUPTED, *words, "--json").stdout)
    assert (data["dimensions"], data["problem"]) == ({"vc": 2}, "interrupted")
