"""Proper learners and ERMs, against published values and against the definition."""

import contextlib
import csv
import json
import math
import runpy
from collections import Counter
from fractions import Fraction as F
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import oig
from tests.brute import random_rows
from tests.test_checker import JUNK, STORED, places

ZERO_ONE = [[0, 1, 1], [1, 0, 1], [1, 1, 0]]
LOPSIDED = [[0, 2, F(2, 3)], [4, 0, 0], [2, F(4, 3), 0]]  # one wrong label is free
HUGE = [[0, 10**20, 1], [3, 0, 10**19], [7, 2, 0]]


class Definition:
    """Leave-one-out errors, slot by slot. An example is (point, label), and labels are 0, 1, …"""

    def __init__(self, rows, loss, n, agnostic):
        self.rows, self.loss, self.n = rows, loss, n
        examples = product(range(len(rows[0])), range(len(loss)))
        self.samples = [
            sample
            for sample in combinations_with_replacement(examples, n)
            if agnostic or any(all(row[x] == y for x, y in sample) for row in rows)
        ]
        self.trains = sorted({train for s in self.samples for train, _ in self.held_out(s)})

    def held_out(self, sample):
        return [(sample[:i] + sample[i + 1 :], sample[i]) for i in range(self.n)]

    def total(self, row, examples):
        worst = [max(column) for column in zip(*self.loss, strict=True)]
        return sum(worst[y] if row[x] == "*" else self.loss[row[x]][y] for x, y in examples)

    def credit(self, sample):
        return min(self.total(row, sample) for row in self.rows)

    def options(self, train, among):
        rows = [
            r for r in self.rows if among == "proper" or self.total(r, train) == self.credit(train)
        ]
        return sorted({tuple(0 if y == "*" else y for y in row) for row in rows})

    def error(self, learner, sample):
        paid = sum(
            chance * self.loss[function[x]][y]
            for train, (x, y) in self.held_out(sample)
            for function, chance in learner[train].items()
        )
        return F(paid - self.credit(sample), self.n)

    def bayes(self, prior, among):
        """The least mean error of any such learner under weights on samples."""
        prices = {t: dict.fromkeys(self.options(t, among), 0) for t in self.trains}
        for sample, weight in prior.items():
            for train, (x, y) in self.held_out(sample):
                for function in prices[train]:
                    prices[train][function] += weight * self.loss[function[x]][y]
        paid = sum(min(price.values()) for price in prices.values())
        credit = sum(weight * self.credit(sample) for sample, weight in prior.items())
        return F(paid - credit, self.n * sum(prior.values()))

    def best_deterministic(self, among):
        return min(
            max(self.error(learner, sample) for sample in self.samples)
            for picks in product(*(self.options(train, among) for train in self.trains))
            for learner in [{t: {f: 1} for t, f in zip(self.trains, picks, strict=True)}]
        )

    def best_randomized(self, among):
        columns = [(t, f) for t in self.trains for f in self.options(t, among)]
        loads = [
            [
                sum(self.loss[f[x]][y] for u, (x, y) in self.held_out(s) if u == t)
                for t, f in columns
            ]
            for s in self.samples
        ]
        found = linprog(
            [0] * len(columns) + [1],
            [[*map(float, load), -self.n] for load in loads],
            [float(self.credit(sample)) for sample in self.samples],
            [[int(t == train) for t, _ in columns] + [0] for train in self.trains],
            [1] * len(self.trains),
            [(0, None)] * len(columns) + [(None, None)],
        )
        return found.fun


def slots(counted):
    return tuple((int(x[1:]) - 1, int(y)) for x, y, copies in counted for _ in range(copies))


def mixtures_of(entries):
    return {
        slots(entry["train"]): {tuple(map(int, f)): F(p) for f, p in entry["functions"]}
        for entry in entries
    }


def named(train):
    return [(f"x{x + 1}", y) for x, y in train]


@pytest.mark.parametrize(
    ("source", "agnostic", "n", "values"),
    [
        ("rows:1000,0100,0010,0001", False, 4, "1/6 4/23 1/4"),
        ("warmuth", False, 3, "3/7 3/7 1/2 2/3"),
        ("warmuth", False, 4, "1/4 1/4 1/4 1/2"),
        ("cantor:4,2", False, 2, "2/5 1/2 2/3"),
        ("cantor:6,3", False, 3, "3/10 1/2 3/4"),
        ("cantor:6,3", False, 4, "3/14 4/13 3/8"),
        ("thresholds:4", True, 3, "1/3 1/3 5/12"),
        ("ball:5,1", True, 3, "7/24 19/53 4/9"),
    ],
)
def test_known_values(source, agnostic, n, values):
    kinds = [("all", False), ("proper", False), ("erm", False), ("proper", True)]
    for value, (among, deterministic) in zip(values.split(), kinds, strict=False):
        rate = oig.error_rate(
            oig.load(source), n, agnostic, among=among, deterministic=deterministic
        )
        assert rate.value == F(value)
        assert deterministic or among == "all" or rate.status == "certified"


def test_the_families():
    assert oig.load("singletons:4") == oig.load("rows:1000,0100,0010,0001")
    assert oig.load("cantor:3,2") == oig.load("rows:110,202,033")
    assert oig.load("cantor:5") == oig.load("cantor:5,2")
    assert len(oig.load("cantor:10").labels) == 1 + math.comb(10, 5)
    for source, cause in [("cantor:3,4", "no set of 4"), ("cantor:999", r"2\^64")]:
        with pytest.raises(oig.InputError, match=cause):
            oig.load(source)


@pytest.mark.parametrize("among", ["proper", "erm"])
@pytest.mark.parametrize("agnostic", [False, True])
@pytest.mark.parametrize("seed", range(9))
def test_the_optimum_and_its_certificate_meet_the_definition(seed, agnostic, among, tmp_path):
    loss = [ZERO_ONE, LOPSIDED, HUGE][seed % 3]
    rows = random_rows(seed, 3 - agnostic, [0, 1, 2, "*"] if seed % 2 else [0, 1, 2], most=6)
    H = oig.HypothesisClass(rows, labels=[0, 1, 2])
    path = tmp_path / "proof.json"
    rates = oig.error_rates(H, [1, 2, 3], agnostic, among=among, loss=loss, certificate=path)
    results = json.loads(path.read_text())["results"]
    for rate, result in zip(rates, results, strict=True):
        game = Definition(rows, loss, rate.n, agnostic)
        learner = mixtures_of(result["learner"])
        assert sorted(learner) == game.trains
        assert all(set(learner[t]) <= set(game.options(t, among)) for t in game.trains)
        errors = {sample: game.error(learner, sample) for sample in game.samples}
        prior = {slots(sample): weight for weight, sample in result["prior"]}
        assert max(errors.values()) == rate.value == game.bayes(prior, among)
        assert F(result["lower"]) == F(result["upper"]) == rate.value
        assert (result["examples"], result["claimed"]) == (rate.n - 1, None)
        worst = [[x for x, _ in named(s)] for s, error in errors.items() if error == rate.value]
        assert rate.sample in worst
    assert [proved.value for proved in oig.check(path).results] == [rate.value for rate in rates]
    if loss is not HUGE:
        assert game.best_randomized(among) == pytest.approx(float(rate.value), abs=1e-7)


@pytest.mark.parametrize("among", ["proper", "erm"])
@pytest.mark.parametrize(
    ("rows", "loss", "n", "agnostic"),
    [
        ([[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 1], [1, 0]], 2, False),
        ([[0, 1], [1, 2], [2, 0]], LOPSIDED, 2, False),
        ([[0, "*"], [1, 1], ["*", 0]], [[0, 3], [2, 0]], 3, False),
        ([[0], [1]], [[0, 1], [1, 0]], 5, True),
        ([[0], [1], [2]], LOPSIDED, 3, True),
        ([[0, "*"], ["*", 1], [1, 0]], [[0, 1], [1, 0]], 2, True),
    ],
)
def test_no_deterministic_learner_does_better(rows, loss, n, agnostic, among, tmp_path):
    H = oig.HypothesisClass(rows)
    kind = {"among": among, "deterministic": True, "loss": loss}
    game = Definition(rows, loss, n, agnostic)
    rate = oig.error_rate(H, n, agnostic, certificate=tmp_path / "proof.json", **kind)
    assert rate.value == game.best_deterministic(among)
    assert (
        oig.score(H, oig.optimal_learner(H, agnostic, **kind), n, agnostic, loss=loss).error
        == rate.value
    )

    (result,) = json.loads((tmp_path / "proof.json").read_text())["results"]
    step = F(math.gcd(*(int(3 * cost) for row in loss for cost in row)), 3 * n)
    bayes = game.bayes({slots(sample): weight for weight, sample in result["prior"]}, among)
    assert F(result["lower"]) == math.ceil(bayes / step) * step
    is_claimed = F(result["lower"]) < rate.value
    assert result["claimed"] == (str(rate.value) if is_claimed else None)
    assert rate.status == ("claimed" if is_claimed else "certified")
    (proved,) = oig.check(tmp_path / "proof.json").results
    assert (proved.lower, proved.upper) == (F(result["lower"]), rate.value)


def test_a_claimed_optimum_stays_marked(run):
    kind = "warmuth --n 4 --among proper --deterministic"
    assert "1/2 (0.5), claimed" in run(f"rate {kind} --certificate c.json")
    (result,) = json.loads(Path("c.json").read_text())["results"]
    assert (result["lower"], result["claimed"], result["upper"]) == ("1/4", "1/2", "1/2")
    assert run(f"export {kind} -o t.json --certificate e.json --json")["claimed"]
    assert oig.check("e.json").results[0].unproved == F(1, 2)
    assert "claimed" in oig.load_table("t.json").name


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("warmuth", {}),
        ("warmuth", {"deterministic": True}),
        ("thresholds:2", {"agnostic": True}),
        ("rising:2,3", {"agnostic": True, "loss": "squared"}),
        ("rows:00,10,20,01,11,22", {"list_size": 2}),
        ("rows:00,12", {"agnostic": True, "list_size": 2}),
        ("rows:0*,*1,11", {}),
    ],
)
def test_the_one_game_has_the_unrestricted_optimum(source, options, tmp_path):
    rates = oig.error_rates(
        oig.load(source), [3, 1, 2, 3], certificate=tmp_path / "c.json", **options
    )
    results = oig.check(tmp_path / "c.json").results
    expected = sorted({(rate.n - 1, rate.value) for rate in rates})
    assert [(proved.examples, proved.value) for proved in results] == expected


@pytest.mark.parametrize("deterministic", [False, True])
@pytest.mark.parametrize("among", ["proper", "erm"])
@pytest.mark.parametrize("source", ["singletons:4", "cantor:3,2", "rows:0*1,*10,111,000"])
def test_the_sample_complexity_is_past_the_last_size_that_fails(source, among, deterministic):
    H = oig.load(source)
    kind = {"among": among, "deterministic": deterministic}
    rates = oig.error_rates(H, range(1, 8), **kind)
    for epsilon in (F(1), F(1, 2), F(1, 3), F(1, 5)):
        last = max((rate.n for rate in rates if rate.value > epsilon), default=0)
        assert oig.sample_complexity(H, epsilon, **kind) == last + 1


def test_a_rate_that_rises_is_not_taken_at_its_first_dip():
    H = oig.load("singletons:6")
    rates = oig.error_rates(H, range(2, 8), among="erm")
    assert [rate.n for rate in rates if rate.value <= F(3, 10)] == [3, 7]
    assert oig.sample_complexity(H, F(3, 10), among="erm") == 7


def test_only_a_randomized_proper_learner_has_an_agnostic_sample_complexity():
    coin = oig.load("constants:1")  # on one point every learner is proper
    assert oig.sample_complexity(coin, 0.1, True, among="proper") == oig.sample_complexity(
        coin, 0.1, True
    )
    errors = [rate.value for rate in oig.error_rates(coin, [3, 4, 5, 6], True, among="erm")]
    assert errors == [F(1, 3), F(1, 2), F(3, 10), F(1, 2)]
    for kind in ({"among": "erm"}, {"among": "proper", "deterministic": True}):
        with pytest.raises(oig.InputError, match="need not fall"):
            oig.sample_complexity(coin, 0.4, True, **kind)


def test_one_learner_serves_every_size_and_draws_hypotheses():
    H = oig.load("singletons:4")
    learner = oig.optimal_learner(H, among="proper")
    for n in (4, 1, 3):
        assert oig.score(H, learner, n).error == oig.error_rate(H, n, among="proper").value
    train = [("x1", 0), ("x1", 0), ("x2", 0)]
    drawn = [tuple(map(learner.predictor(train, seed), H.points)) for seed in range(300)]
    assert all(function in H for function in drawn)
    for x, point in enumerate(H.points):
        chance = learner.predict_proba(train, point)[1]
        assert np.mean([f[x] for f in drawn]) == pytest.approx(float(chance), abs=0.1)
    with pytest.raises(oig.InputError, match="no hypothesis fits"):
        learner.predict([("x1", 1), ("x2", 1)], "x3")


@pytest.mark.parametrize("source", ["singletons:3", "cantor:37,1", "rows:0*,*1,10"])
def test_every_format_keeps_the_hypotheses(source, tmp_path):
    H = oig.load(source)
    n = 1 if len(H.labels) > 36 else 3
    table = oig.lookup_table(oig.optimal_learner(H, among="proper"), n)
    for suffix in ("json", "csv", "tex", "py"):
        oig.export(table, tmp_path / f"t.{suffix}")
    assert oig.check(tmp_path / "t.json").error == table.error
    loaded = oig.load_table(tmp_path / "t.json")
    assert (loaded.task.hypotheses, loaded.among, loaded.error) == (H, "proper", table.error)
    assert loaded.mixtures == table.mixtures == oig.lookup_table(loaded, n).mixtures

    module = runpy.run_path(tmp_path / "t.py")
    heading, *rows = csv.reader((tmp_path / "t.csv").read_text().splitlines())
    assert heading == ["train", "chance", *H.points]
    assert len(rows) == len(table.records()) == (tmp_path / "t.tex").read_text().count("$ \\\\")
    chances = Counter()
    for train, chance, *labels in rows:
        pairs = [pair.split("=") for pair in train.split(",") if pair]
        functions = module["predictors"](pairs)
        assert (dict(zip(H.points, labels, strict=True)), F(chance)) in functions
        assert module["predictor"](pairs, 1) in [function for function, _ in functions]
        chances[tuple(map(tuple, pairs)), labels[0]] += F(chance)
    for (pairs, label), chance in chances.items():
        assert module["predict_proba"](pairs, "x1")[label] == chance
        assert table.predict_proba(pairs, "x1")[int(label)] == chance


def test_a_table_is_proper_only_for_its_own_class(run):
    run("export singletons:3 --agnostic --n 2 --among erm -o t.json")
    for source, among in [("singletons:3", "erm"), ("thresholds:3", "all")]:
        run(f"export {source} --n 2 --learner t.json -o again.json")
        assert oig.load_table("again.json").among == among
        assert oig.check("again.json").among == among


def test_an_unrestricted_table_keeps_its_version_and_has_a_certificate(run):
    error = run("export singletons:3 --n 2 -o plain.json --certificate c.json --json")["error"]
    assert oig.check("c.json").results[0].value == F(error)
    assert json.loads(Path("plain.json").read_text())["version"] == 1


@pytest.mark.parametrize(
    ("tamper", "reason"),
    [
        (lambda t: t.update(among="erm"), "draws a function"),
        (lambda t: t["entries"][1].update(functions=[["000", "1"]]), "draws a function"),
        (lambda t: t["entries"][1].update(functions=[["10", "1"]]), "each point"),
        (lambda t: t["entries"][0]["functions"].pop(), "add up to 2/3"),
        (lambda t: t.update(version=3), "upgrade"),
    ],
)
def test_the_stored_table_opens_and_tampering_is_caught(tamper, reason, tmp_path):
    loaded = oig.load_table(STORED / "table-2.json")
    H = loaded.task.hypotheses
    assert oig.score(H, loaded, 2).error == loaded.error == F(1, 3)
    assert oig.check(STORED / "table-2.json").error == F(1, 3)
    drawn = {repr(loaded.predictor([("x1", 0)], seed)) for seed in range(40)}
    assert drawn == {f"<Predictor: {row}>" for row in ("100", "010", "001")}
    table = json.loads((STORED / "table-2.json").read_text())
    tamper(table)
    (tmp_path / "t.json").write_text(json.dumps(table))
    with pytest.raises(oig.InputError, match=reason):
        oig.load_table(tmp_path / "t.json")
    assert not oig.check(tmp_path / "t.json")


@settings(max_examples=60)
@given(st.data(), JUNK)
def test_a_fuzzed_table_is_refused_or_draws_its_hypotheses(tmp_path_factory, data, junk):
    table = json.loads((STORED / "table-2.json").read_text())
    node, key = data.draw(st.sampled_from([*places(table)]))
    node[key] = junk
    (path := tmp_path_factory.getbasetemp() / "fuzzed-2.json").write_text(json.dumps(table))
    with contextlib.suppress(oig.InputError):
        loaded = oig.load_table(path)
        rows = np.maximum(loaded.task.hypotheses.table, 0).tolist()
        assert all(list(f) in rows for mixture in loaded.mixtures.values() for f in mixture)


@pytest.mark.parametrize(
    ("command", "status", "reason"),
    [
        ("rate hexagon --among proper --list-size 2", 2, "never proper"),
        ("rate intervals:20 --n 1,9 --among erm", 2, "labelled samples in one game"),
        ("rate intervals:20 --n 1,9 --certificate c.json", 2, "labelled samples in one game"),
        ("rate intervals:20 --n 1,4 --among proper", 2, "in one game"),
        ("rate rows:** --labels 0,1 --among erm", 2, "defined anywhere"),
        ("rate warmuth --among erm --time-limit 0", 3, "time limit"),
        ("rate warmuth --agnostic --deterministic --certificate c.json", 2, "below 1/2"),
        ("export warmuth --n 2 --among erm --learner hedge -o t.json", 2, "optimal learner only"),
        ("export warmuth --n 0 --among erm -o t.json", 2, "at least 1"),
    ],
)
def test_refusals_come_before_any_result(run, command, status, reason):
    found = run(f"{command} --json", status=status)
    assert reason in found["problem"]
    assert not found.get("rates")
    assert not list(Path().iterdir())


def test_a_wrong_kind_of_learner_is_named():
    with pytest.raises(oig.InputError, match="all, proper, erm"):
        oig.optimal_learner(oig.load("warmuth"), among="improper")


def test_the_picture_has_the_unrestricted_optimum_in_place_of_its_bound():
    rates = oig.error_rates(oig.load("singletons:4"), [3, 4], among="erm")
    (axes,) = oig.plot_rates(rates[1:]).figure.axes
    drawn = {line.get_label(): line.get_ydata()[0] for line in axes.lines}
    assert drawn == {
        "best randomized ERM, exact": 1 / 4,
        "best learner of any kind": 1 / 6,
        "random guessing": 1 / 2,
    }


def test_a_game_s_certificate_is_never_written_as_lean(tmp_path):
    hypotheses = oig.load("cube:1")
    path = tmp_path / "proof.lean"
    with pytest.raises(oig.InputError, match="only oig solve"):
        oig.minimax(hypotheses, 1).write_certificate(path)
    finished = []
    with pytest.raises(oig.InputError, match="only oig solve"):
        oig.error_rates(hypotheses, [1], among="erm", certificate=path, on_rate=finished.append)
    assert not finished
    assert not path.exists()
