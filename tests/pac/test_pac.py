import math
from fractions import Fraction as F
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import oig
from oig.classes.task import Task
from oig.pac.chance import Chance
from oig.pac.process import Process
from oig.pac.reductions import prefixes

IRIS = Path(__file__).parents[2] / "docs" / "iris.csv"


def slow(m):
    return math.sqrt(1 / (2 * m))


def guaranteed(plan, rate):
    """The plan's inequality, term by term."""
    n, k, t, delta = plan.n, plan.k, plan.validation, plan.delta
    total = math.fsum(rate(n + i) for i in range(1, k + 1))
    if plan.algorithm == 1:
        return (
            (2 if plan.aggregate == "median" else 1)
            * (total**0.5 + (2 * math.log(1 / delta)) ** 0.5) ** 2
            / k
        )
    spread = math.fsum((2 * i - 1) / (n + i) for i in range(1, k + 1))
    excess = (
        total / k + (2 + (spread / k) ** 0.5) * (math.log((2 if t else 1) / delta) / (2 * k)) ** 0.5
    )
    return excess + (t and (2 * math.log(2 * (k - 1) / delta) / t) ** 0.5)


def test_the_known_plans():
    assert oig.plan(0.1, 0.05, lambda m: F(1, m)).examples <= 343
    assert oig.plan(0.1, 0.05, slow, "validation").examples <= 23_046
    assert oig.paper_plan(0.1, 0.05, lambda m: 1 / m, False).examples == 966
    assert oig.paper_plan(0.1, 0.05, slow, True).examples == 565_848


@pytest.mark.parametrize("aggregate", ["median", "mean", "validation", "random"])
@pytest.mark.parametrize("epsilon", [0.5, 0.1, 0.02])
def test_plans_meet_their_inequalities(aggregate, epsilon):
    rate = slow if aggregate in ("validation", "random") else lambda m: 3 / m
    plan = oig.plan(epsilon, 0.05, rate, aggregate)
    assert 0.98 * epsilon < guaranteed(plan, rate) <= epsilon
    back = oig.plan_for(plan.examples, 0.05, rate, aggregate)
    assert back.examples == plan.examples
    assert guaranteed(back, rate) <= back.epsilon <= 1.002 * epsilon


def test_too_few_examples_are_an_error(run):
    H = oig.load("thresholds:4")
    train = oig.Distribution.uniform(H).draw(342, 0)
    with pytest.raises(oig.InputError, match="needs 343"):
        oig.algorithm1(oig.optimal_learner(H), train, 0.1, 0.05, oig.proven_rate(H))
    assert "needs 343" in run(
        "pac thresholds:4 --epsilon 0.1 --delta 0.05 --examples 342", status=2
    )
    assert "too few" in run("pac thresholds:4 --delta 0.05 --examples 5", status=2)


@pytest.mark.parametrize(
    ("arguments", "trials"),
    [
        ("thresholds:20", 100),
        ("thresholds:20 --agnostic", 100),
        ("thresholds:200", 100),
        ("rows:000,001,011,112,122,222 --agnostic", 20),
        ("rows:0*1,011,11*,*00 --agnostic --aggregate random", 10),
        ("rows:000,001,011,112,122,222 --list-size 2", 3),
        (f"stumps:{IRIS} --data {IRIS} --agnostic", 2),
    ],
)
def test_full_sizes_fail_no_more_often_than_delta(run, arguments, trials):
    found = run(f"pac {arguments} --epsilon 0.1 --delta 0.05 --trials {trials} --json")
    assert found["failures"] <= 0.05 * trials
    H, plan = oig.load(arguments.split()[0]), found["plan"]
    rate = oig.proven_rate(H, "--agnostic" in arguments)
    assert found["mean_prefix_excess"] <= np.mean(
        [rate(plan["n"] + i + 1) for i in range(plan["k"])]
    )


def test_a_memoriser_fails_on_many_points_and_a_blind_learner_before_validation():
    memoriser = oig.pac_experiment(
        oig.load("thresholds:200"), 0.1, 0.05, trials=2, learner=lambda s, x: dict(s).get(x, 0)
    )
    assert memoriser.failures() == 2
    blind = oig.pac_experiment(
        oig.load("thresholds:3"),
        0.3,
        0.1,
        True,
        trials=1,
        learner=lambda s, x, rng: rng.integers(2),
    )
    assert blind.failures() == 0
    assert blind.mean_excess("prefix") > 0.3


def test_prefix_counts_are_those_of_the_prefixes():
    task, cells = Task(oig.load("thresholds:300")), np.random.default_rng(0).integers(600, size=400)
    found = np.concatenate(list(prefixes(task, cells, 50, 351)))
    assert all(
        (found[i].ravel() == np.bincount(cells[: 50 + i], minlength=600)).all() for i in range(351)
    )


def test_the_median_ranges_over_all_labels_and_losses_are_checked():
    def star(a, b):
        return 0 if a == b else F(1, 2) if "hub" in (a, b) else 1

    class Cycling(oig.Learner):
        def law(self, train, test):
            return tuple(F(y == sum(c for *_, c in train) % 3) for y in range(4))

    H = oig.HypothesisClass([["a"]], labels=["a", "b", "c", "hub"])
    arguments = [("x1", "a")] * 5000, 0.3, 0.1, lambda m: 1 / m
    assert oig.algorithm1(Cycling(Task(H, loss=star)), *arguments)("x1") == "hub"

    H = oig.HypothesisClass([[0, 0], [0, 0.5], [0.5, 1]])
    data = oig.Distribution.uniform(H)
    arguments = data.draw(500, 1), 0.2, 0.1, oig.proven_rate(H)
    with pytest.raises(oig.InputError, match=r"pseudometric.*ℓ\(0, 1\)"):
        oig.algorithm1(oig.optimal_learner(H, loss="squared"), *arguments)
    assert (
        data.risk(oig.algorithm1(oig.optimal_learner(H, loss="squared"), *arguments, mean=True))
        < 0.01
    )
    for algorithm in (oig.algorithm1, oig.algorithm2):
        with pytest.raises(oig.InputError, match=r"\[0, 1\]"):
            algorithm(oig.optimal_learner(H, loss=lambda a, b: 4 * abs(a - b)), *arguments)
    with pytest.raises(oig.InputError, match="lists"):
        oig.algorithm1(oig.optimal_learner(H, list_size=2), *arguments)


def test_risks_are_exact(tmp_path):
    H = oig.load("thresholds:2")
    (path := tmp_path / "d.csv").write_text(
        "Survey\nweight;point;label\n0,1;x1;1\n0,2;x2;0\n0,1;x2;1\n0,1;x2;0\n"
    )
    data = oig.Distribution.read(H, path)
    assert [data.risk(h) for h in H.words()] == [F(2, 5), F(4, 5), F(3, 5)]
    assert (data.best_risk(), data.risk(data.bayes()), repr(data.bayes())) == (
        F(2, 5),
        F(1, 5),
        "<Predictor: 10>",
    )
    path.write_text("x1,1\nx7,0\n")
    with pytest.raises(oig.InputError, match=r"line 2.*x7"):
        oig.Distribution.read(H, path)
    with pytest.raises(oig.InputError, match="agnostic"):
        oig.pac_experiment(H, 0.2, 0.1, distribution=data)
    assert oig.Distribution.uniform(oig.load("rows:0*,11"), "0*").records() == [
        {"point": "x1", "label": 0, "weight": 1}
    ]
    train = [("x1", 0), ("x2", 1), ("x2", 1), ("x1", 1)]
    assert oig.Distribution.empirical(H, train).risk("01") == F(1, 4)
    assert oig.is_representative(oig.Distribution.uniform(H), train, 0.25)
    assert not oig.is_representative(oig.Distribution.uniform(H), train, 0.24)


def test_the_worst_erm_fails_as_is_known():
    data = oig.Distribution.uniform(oig.load("thresholds:4"), "0011")
    failure = [2 * F(3, 4) ** m - F(1, 2) ** m for m in range(1, 15)]
    assert [oig.erm_failure(data, m, F(1, 5)) for m in range(1, 15)] == failure
    assert oig.true_sample_size(data, 0.2, 0.05) == 1 + next(
        i for i, p in enumerate(failure) if p <= 0.05
    )


def test_clopper_and_pearson():
    assert Chance(F(0), 100).interval() == pytest.approx((0, 1 - 0.025**0.01))
    assert Chance(F(1, 2), 10).interval() == pytest.approx((0.187086, 0.812914), abs=1e-6)


def test_the_exact_process_against_all_sequences_and_against_simulation():
    H = oig.load("thresholds:2")
    data, learner = oig.Distribution.uniform(H, noise=0.25), oig.optimal_learner(H, True)
    examples = {(r["point"], r["label"]): r["weight"] for r in data.records()}
    expected = 0
    for sample in product(examples, repeat=4):
        wrong = [
            1 - learner.predict_proba(sample[:i], sample[i][0])[sample[i][1]] for i in (1, 2, 3)
        ]
        twice = sum(math.prod(wrong[:i] + wrong[i + 1 :]) for i in range(3)) - 2 * math.prod(wrong)
        expected += math.prod(map(examples.get, sample)) * twice
    process = Process(learner, data, 1, 3, 3000, 0)
    assert process.tail(1, loss=1) == Chance(expected)
    exact = process.tail(0, risk=1, loss=-1, best=1, fitted=-1).value
    process.exact = False
    low, high = process.tail(0, risk=1, loss=-1, best=1, fitted=-1).interval(0.999)
    assert low < exact < high


def test_no_guarantee_is_given_where_its_premise_fails(run):
    assert "agnostic" in run(
        "pac thresholds:4 --epsilon 0.2 --delta 0.1 --noise 0.3 --plan-only", status=2
    )
    H = oig.load("thresholds:4")
    noisy = oig.Distribution.uniform(H, noise=0.3).draw(500, 0)
    with pytest.raises(oig.InputError, match="Algorithm 2"):
        oig.algorithm1(oig.erm(H), noisy, 0.2, 0.1, oig.proven_rate(H))
    Path("mine.py").write_text("def f(train, point): print('noise'); return 0")
    assert run("score thresholds:2 --learner mine.py:f --n 1 --json")["error"] == "1"
    for command in ("pac thresholds:4 --epsilon 0.2 --delta 0.1", "verify lemma12 --all-classes 1"):
        assert "has changed" in run(f"{command} --learner mine.py:f --checkpoint c.json", status=2)


def test_targets_and_data_in_other_forms(run):
    H = oig.load("thresholds:3")
    data = oig.Distribution.uniform(H, "001")
    forms = ["101", [1, 0, 1], {"x1": 1, "x2": 0, "x3": 1}, lambda x: x != "x2"]
    assert [data.risk(form) for form in forms] == [F(1, 3)] * 4
    assert oig.erm_failure(data, 0, 0.2) == 1
    Path("d.csv").write_text("x,label\nx3,1\nx2,0\nx1,0\n")
    assert oig.Distribution.read(H, "d.csv").records() == data.records()
    Path("d.csv").write_text("point,label,P(x)\nx1,0,0.9\nx2,0,0.1\n")
    with pytest.raises(oig.InputError, match="weight"):
        oig.Distribution.read(H, "d.csv")
    for arguments in ("rows:0*,**", "thresholds:4 --loss squared --aggregate mean"):
        assert run(f"pac {arguments} --epsilon 0.2 --delta 0.1 --trials 3 --json")["failures"] == 0
