"""CP-SAT's word: right where it is taken, marked wherever it flows, and bound by the time limit."""

import json
import math
import random
from fractions import Fraction as F
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import oig
from oig_solvers.engines import cpsat
from tests import brute

ROWS = "rows:00,01,02,11,12,22,10"
H = oig.load(ROWS)
TEN_DIGITS = (
    ",0,1,2\n0,0,1.3333333333,1.3333333333\n1,2,0,1.3333333333\n2,0.8571428571,1.3333333333,0"
)
NEAR_TIES = (
    ",0,1,2\n0,0,2.000000002,3.000000004\n1,3.000000002,0,1.000000003\n2,1.000000002,2.000000002,0"
)


def by_enumeration(matrix):
    """The least largest load over all 243 orientations, for a matrix of integers."""
    vertices, loads = list(H), 0
    lines = brute.edges(vertices)
    choices = np.array(list(product(range(3), repeat=len(lines))))
    for (slot, members), predicted in zip(lines, choices.T, strict=True):
        paid = [[matrix[y][v[slot]] * (v in members) for v in vertices] for y in range(3)]
        loads = loads + np.array(paid)[predicted]
    return int(loads.max(axis=1).min())


def random_losses(rng, places):
    """Half are rounded ratios of small numbers, whose near ties are what CP-SAT gets wrong."""

    def one():
        ratio = F(rng.randint(1, 9), rng.choice([1, 3, 7])) if rounded else F(rng.uniform(0.1, 3))
        return math.floor(ratio * 10**places) + rng.randrange(3) * rng.randrange(2)

    rounded = rng.randrange(2)
    return [[one() * (a != b) for b in range(3)] for a in range(3)]


@pytest.mark.parametrize(
    ("text", "value"),
    [(TEN_DIGITS, F(1369047619, 625000000)), (NEAR_TIES, F(750000001, 250000000))],
)
def test_losses_of_many_digits(run, text, value):
    Path("loss.csv").write_text(text)
    assert F(run(f"solve {ROWS} --loss loss.csv --json")["integral"]["value"]) == value
    task = f"{ROWS} --loss loss.csv --n 2 --deterministic --json"
    assert F(run(f"rate {task}")["rates"][0]["error"]) == value / 2
    assert F(run(f"export {task} -o t.json")["error"]) == value / 2


def test_random_losses_of_ten_decimals_against_enumeration():
    rng = random.Random(0)
    for _ in range(500):
        units = random_losses(rng, 10)
        graph = oig.realizable_graph(H, loss=[[F(x, 10**10) for x in row] for row in units])
        assert oig.orient(graph).value == F(by_enumeration(units), 10**10), units


def test_past_its_digits_cpsat_gives_only_bounds():
    rng, statuses = random.Random(0), set()
    for _ in range(10):
        units = random_losses(rng, 15)
        solution = oig.orient(oig.realizable_graph(H, loss=units))
        assert solution.lower <= by_enumeration(units) <= solution.upper
        statuses.add(solution.status)
    assert "bounded" in statuses
    assert "claimed" not in statuses


def test_a_claim_is_marked_wherever_it_flows(run):
    Path("loss.csv").write_text(TEN_DIGITS)
    task = f"{ROWS} --loss loss.csv"
    assert run(f"solve {task} --json")["integral"]["status"] == "claimed"
    rates = run(f"rate {task} --deterministic --n 2,3 --epsilon 1 --plot r.svg --json")
    assert rates["rates"][0]["status"] == rates["sample_complexity_status"] == "claimed"
    for arguments in [
        "solve",
        "rate --deterministic --n 2",
        "export --deterministic --n 2 -o t.json",
        "score --learner optimal-deterministic --n 2",
        "score --learner t.json --n 2",
    ]:
        assert "claimed" in run(f"{arguments} {task}"), arguments
    run(f"draw {task} -o g.dot")
    assert all("claimed" in Path(name).read_text() for name in ("r.svg", "t.json", "g.dot"))
    options = {"deterministic": True, "loss": "loss.csv"}
    assert "claimed" in repr(oig.error_rate(H, 2, **options))
    assert repr(oig.sample_complexity(H, 1, **options)) == "3 (claimed)"
    assert "claimed" not in run(f"rate {task} --n 2")


def test_a_race_of_workers_still_writes_the_same_certificate(run, monkeypatch):
    monkeypatch.setattr(cpsat, "_ALONE_FIRST", 0)
    rows = ",".join("".join(row) for row in brute.random_rows(3, 4, "012", 20))
    written = set()
    for _ in range(4):
        run(f"solve rows:{rows} --agnostic --loss squared --time-limit 300 --certificate c.json")
        written.add(Path("c.json").read_text())
    (text,) = written
    assert json.loads(text)["integral"]["status"] != "bounded"


@pytest.mark.parametrize(
    "arguments",
    [
        "rate --n 9",
        "rate --epsilon 0.01",
        "score --learner optimal --n 9",
        "export --n 9 -o t.json",
        "pac --epsilon 0.9 --delta 0.9 --learner optimal",
    ],
)
def test_every_command_that_reaches_the_lp_keeps_to_a_time_limit(run, arguments):
    task = ["rows:0 0,0 1/2,1/2 1,1 1", "--agnostic", "--loss=squared", "--time-limit=0"]
    assert "time limit" in run(arguments, *task, status=3)
    assert not Path("t.json").exists()


def test_time_limits_in_python_and_on_graphs(run):
    with pytest.raises(oig.Unfinished, match="time limit"):
        oig.error_rates(H, [3], loss="squared", time_limit=0)
    assert oig.error_rate(H, 1, loss="squared").status == "certified"
    run("graph intervals:6 -o g.edges")
    found = run("orient g.edges --engine lp --time-limit 0 --json", status=3)
    assert found["fractional"]["status"] == "bounded"
    run(f"draw {ROWS} --loss squared --time-limit 0 -o g.dot")
    assert "at most" in Path("g.dot").read_text()
