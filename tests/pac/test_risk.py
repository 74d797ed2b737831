"""The exact law of the risk, against sums over ordered samples and against seeded draws."""

import math
import random
from collections import Counter
from fractions import Fraction as F
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import oig
from oig.learners.named import as_learner

STEPS = oig.load("thresholds:3")
THREE = oig.load("rows:00,01,12,22")
BALL = oig.load("ball:6,1")
LOSS = [[0, 0.1, F(1, 3)], [0.1, 0, 0.7], [1, 0.2, 0]]
CLEAN = oig.Distribution(STEPS, {("x1", 0): 1, ("x2", 1): 2, ("x3", 1): 4})
NOISY = oig.Distribution(STEPS, {("x1", 0): 1, ("x1", 1): 2, ("x3", 0): 4})
MIXED = oig.Distribution(THREE, {("x1", 0): 1, ("x1", 1): 2, ("x1", 2): 4, ("x2", 1): 3})


def literal(learner, data, m, loss):
    """Every ordered sample, and every function that may be drawn from it."""
    law = Counter()
    H = data.hypotheses
    for sample in product(np.argwhere(data.weights).tolist(), repeat=m):
        likelihood = math.prod(F(int(data.weights[x, y]), data.total) for x, y in sample)
        train = tuple(sorted((x, y, c) for (x, y), c in Counter(map(tuple, sample)).items()))
        for chance, laws in learner.predictor_law(train):
            for labels in product(*(np.flatnonzero(law).tolist() for law in laws)):
                drawn = math.prod(law[y] for law, y in zip(laws, labels, strict=True))
                law[data.risk([H.labels[y] for y in labels], loss)] += likelihood * chance * drawn
    return law


@pytest.mark.parametrize(
    ("name", "data", "m", "loss"),
    [
        ("optimal", CLEAN, 0, "zero-one"),
        ("optimal", CLEAN, 4, "zero-one"),
        ("erm-random", CLEAN, 4, "zero-one"),
        ("halving", CLEAN, 4, "zero-one"),
        ("majority-of-three", CLEAN, 4, "zero-one"),
        ("optimal", NOISY, 2, "zero-one"),
        ("erm", NOISY, 4, "zero-one"),
        ("optimal", MIXED, 2, LOSS),
        ("hedge", MIXED, 2, LOSS),
    ],
)
def test_against_the_literal_sum(name, data, m, loss):
    learner = as_learner(oig.Task(data.hypotheses, data is not CLEAN, loss), name)
    expected = literal(learner, data, m, loss)
    found = oig.risk_law(name, data, m, loss=loss)
    assert list(found.law.items()) == sorted(expected.items())
    assert oig.risk_law(learner, data, m).law == found.law
    assert found.mean == sum(risk * chance for risk, chance in expected.items())
    assert found.mean_excess == found.mean - data.best_risk(loss)


@pytest.mark.parametrize("name", ["optimal", "optimal-deterministic", "erm-random", "soa"])
def test_ignoring_further_copies_changes_nothing(name):
    H = oig.load("warmuth")
    data = oig.Distribution.uniform(H)
    learner = as_learner(oig.Task(H), name)
    quick = oig.risk_law(learner, data, 7).law
    learner.enough_copies = None
    assert oig.risk_law(learner, data, 7).law == quick


def test_pac_sizes_are_in_reach():
    data = oig.Distribution.uniform(oig.load("thresholds:4"), "0011")
    assert oig.risk_law("erm", data, 1000).failure(0) == F(3, 4) ** 1000


@pytest.mark.parametrize("epsilon", [0, F(1, 7), 0.2, 1])
def test_failure_is_an_excess_strictly_over_epsilon(epsilon):
    expected = oig.erm_failure(NOISY, 5, epsilon, "first")
    assert oig.risk_law("erm", NOISY, 5).failure(epsilon) == expected


def test_lists_have_the_law_of_their_draws():
    learner = oig.learner_from(lambda train, x: {0: 0.5, 1: 0.75, 2: 0.25}, THREE, list_size=2)
    law = oig.risk_law(learner, MIXED, 1).law
    rng, draws = np.random.default_rng(0), 1000
    seen = Counter(MIXED.risk(learner.predictor([], rng)) for _ in range(draws))
    assert seen.keys() == law.keys()
    assert max(abs(seen[risk] / draws - chance) for risk, chance in law.items()) < 0.05


def test_the_deterministic_learner_points_to_the_centre_of_a_ball():
    data = oig.Distribution.uniform(BALL, "000000")
    for m in range(5):
        assert oig.risk_law("optimal-deterministic", data, m).law == {0: 1}


@pytest.mark.parametrize("seed", range(12))
def test_it_stays_optimal(seed):
    k, n, list_size = [(2, 4, 1), (3, 3, 1), (4, 3, 2)][seed % 3]
    rows = list(product(range(k), repeat=n))
    H = oig.HypothesisClass(random.Random(seed).sample(rows, len(rows) // 2), labels=range(k))
    learner = oig.optimal_learner(H, deterministic=True, list_size=list_size)
    best = oig.error_rate(H, n, deterministic=True, list_size=list_size).value
    assert oig.score(H, learner, n, list_size=list_size).error == best


def test_the_command(run):
    Path("data.csv").write_text("point,label,weight\nx1,0,1\nx1,1,2\nx3,0,4\n")
    line = "risk thresholds:3 --agnostic --data data.csv --learner erm --examples 1"
    # Only (x1, 1) moves ERM from 000, of risk 2/7, to 111, of risk 5/7.
    found = run(line, "--epsilon", "0.4", "--plot", "risk.svg", "--json")
    assert (found["mean"], found["mean_excess"], found["failure"]) == ("20/49", "6/49", "2/7")
    assert found["law"] == [
        {"risk": "2/7", "excess": "0", "chance": "5/7", "above": "2/7"},
        {"risk": "5/7", "excess": "3/7", "chance": "2/7", "above": "0"},
    ]
    assert Path("risk.svg").stat().st_size
    assert run(line, "--json")["failure"] is None


def test_the_chart_shows_the_tail():
    (line,) = oig.plot_risk(oig.risk_law("erm", NOISY, 1)).figure.axes[1].lines
    assert line.get_xydata()[1:3].tolist() == [[0, 2 / 7], [3 / 7, 0]]


@pytest.mark.parametrize(
    ("words", "cause", "status"),
    [
        ("thresholds:40 --examples 40", "past the limit", 2),
        ("thresholds:3 --examples 1000000000000", "past the limit", 2),
        ("thresholds:3 --examples 40 --agnostic", "past the limit", 2),
        ("thresholds:3 --examples 2 --noise 0.1", "agnostic setting", 2),
        ("thresholds:3 --examples 2 --epsilon -1", "at least 0", 2),
        ("thresholds:3 --examples 2 --learner erm-worst", "only be scored", 2),
        ("thresholds:3 --examples 2 --order random", "does not apply", 2),
        ("thresholds:3 --examples 2 --time-limit 0", "time limit", 3),
    ],
)
def test_refusals(words, cause, status, run):
    assert cause in run(f"risk {words}", status=status)
