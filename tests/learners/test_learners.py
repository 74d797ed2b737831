import math
import random
from collections import Counter
from fractions import Fraction as F
from itertools import combinations_with_replacement, product

import numpy as np
import pytest

import oig
from tests import brute

RATES = [
    ("thresholds:4", False, "1/2 1/3 1/4 1/5 3/20 1/8"),
    ("thresholds:4", True, "1/2 3/8 1/3 19/64 21/80 91/384"),
    ("warmuth", False, "1/2 1/2 3/7 1/4 1/5 1/6 1/7"),
    ("warmuth", True, "1/2 1/2 11/24 25/64 7/20 61/192"),
]


@pytest.mark.parametrize(("source", "agnostic", "values"), RATES)
def test_known_rates(source, agnostic, values):
    H, expected = oig.load(source), [F(value) for value in values.split()]
    rates = oig.error_rates(H, range(1, len(expected) + 1), agnostic)
    assert [rate.value for rate in rates] == expected
    build = oig.agnostic_graph if agnostic else oig.realizable_graph
    assert all(oig.orient(build(H, r.sample), True).value == r.value * r.n for r in rates)
    assert oig.sample_complexity(H, expected[3], agnostic) == 4


def test_deterministic_rates_can_rise():
    H = oig.load("warmuth")
    assert [r.value for r in oig.error_rates(H, [1, 2, 3], deterministic=True)] == [
        1,
        F(1, 2),
        F(2, 3),
    ]
    assert oig.sample_complexity(H, 0.5, deterministic=True) == 4
    assert oig.sample_complexity(H, "1/1000") == 1000


def squared(a, b):
    return F((a - b) ** 2, 4)


VARIANTS = {
    "two labels": (2, [], {}),
    "three labels": (3, [], {}),
    "partial": (2, ["*"], {}),
    "squared": (3, ["*"], {"loss": squared}),
    "lists": (3, [], {"list_size": 2}),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("setting", ["realizable", "deterministic", "agnostic"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_literal_loop_through_a_reloaded_table(tmp_path, run, variant, setting, seed):
    k, stars, options = VARIANTS[variant]
    agnostic, deterministic, n = setting == "agnostic", setting == "deterministic", 2 + seed
    rows = [*brute.random_rows(seed, 3, [*range(k), *range(k), *stars], 12), [0, 1, 0]]
    H, loss = oig.HypothesisClass(rows, labels=range(k)), options.get("loss", brute.zero_one)
    learner = oig.optimal_learner(H, agnostic, deterministic=deterministic, **options)
    oig.export(oig.lookup_table(learner, n), tmp_path / "t.json")
    table, worst = oig.load_table(tmp_path / "t.json"), []
    for sample in combinations_with_replacement(range(3), n):
        names, loads = brute.names(sample), []
        for labels, credit in brute.credits(rows, range(k), sample, agnostic, loss).items():
            pairs, load = list(zip(names, labels, strict=True)), -credit
            for i, (x, y) in enumerate(pairs):
                law = table.predict_proba(pairs[i + 1 :] + pairs[:i], x)
                load += (
                    sum(p * loss(a, y) for a, p in law.items()) if loss is squared else 1 - law[y]
                )
            loads.append(load)
        if loads:
            graph = (oig.agnostic_graph if agnostic else oig.realizable_graph)(H, names, **options)
            assert max(loads) == oig.orient(graph, not deterministic).value
            worst.append(max(loads) / n)
    rate = oig.error_rate(H, n, agnostic, deterministic=deterministic, **options)
    assert max(worst) == rate.value == table.error == F(run("check t.json --json")["error"])


@pytest.mark.parametrize("seed", range(8))
def test_the_sampled_law_is_the_exact_one(seed):
    rng = random.Random(seed)
    H = oig.HypothesisClass(brute.random_rows(seed, 3, [0, 1, 0, 1, "*"]))
    learner = oig.optimal_learner(H, agnostic=True)
    train = [(rng.randrange(3), rng.randrange(2)) for _ in range(seed % 5)]
    m, chance = len(train), np.full(3, F(1, 2))
    for fates in product([0, 1, None], repeat=m):  # replaced by that coin, or kept
        counts, kept = np.zeros((1, 3, 2), int), fates.count(None)
        for (x, y), fate in zip(train, fates, strict=True):
            counts[0, x, y if fate is None else fate] += 1
        weight = F(1, (m + 1) * math.comb(m, kept) * 2 ** (m - kept))
        chance += learner.lean(counts, range(3))[0].astype(object) * weight / 2
    named = [(f"x{x + 1}", y) for x, y in train]
    assert [learner.predict_proba(named, x)[1] for x in H.points] == list(chance)


H3 = oig.load("rows:000,011,012,112,222,*01")
LEARNERS = {
    "realizable": oig.optimal_learner(H3),
    "lists": oig.optimal_learner(H3, True, list_size=2),
    "agnostic": oig.optimal_learner(H3, True),
    "canonical": oig.optimal_learner(oig.load("thresholds:3"), True),
    "erm": oig.erm(H3, "random"),
    "hedge": oig.hedge(H3),
    "subsampled": oig.subsampled(oig.erm(H3, "random"), 1),
}


@pytest.mark.parametrize("name", LEARNERS)
def test_draws_follow_the_law(name):
    learner, rng = LEARNERS[name], np.random.default_rng(0)
    counts = np.zeros((4000, 3, learner.task.k), int)
    counts[:, 0, 0], counts[:, 1, 1] = 2, 1
    train = [("x2", "1"), ("x1", 0), ("x1", False)]
    laws = [[*learner.predict_proba(train, x).values()] for x in H3.points]
    assert np.abs(learner.fit(counts, rng, range(3)).mean(axis=0) - laws).max() < 0.035
    assert learner.predict(train, "x3", rng=5) == learner.predict(train[::-1], "x3", rng=5)


@pytest.mark.parametrize("sample", [{f"x{j}": 1 for j in range(1, 21)}, {"x3": 40, "x9": 25}])
def test_the_canonical_learner_is_an_equaliser_on_many_slots(sample):
    H, rng = oig.load("intervals:20"), random.Random(1)
    pairs = [(x, rng.randrange(2)) for x in Counter(sample).elements()]
    learner = oig.optimal_learner(H, True)
    mistakes = sum(
        1 - learner.predict_proba(pairs[:i] + pairs[i + 1 :], x)[y]
        for i, (x, y) in enumerate(pairs)
    )
    best = min(sum(row[H.point(x)] != y for x, y in pairs) for row in H)
    assert mistakes - best == oig.orient(oig.agnostic_graph(H, sample), True).value


def test_thousands_of_examples():
    H, rng = oig.load("thresholds:3000"), random.Random(0)
    train = [(f"x{j}", j > 1500) for j in rng.choices(range(1, 3001), k=4000) if abs(j - 1500) > 3]
    assert 0 < oig.optimal_learner(H).predict_proba(train, "x1500")[1] < 1
    assert oig.optimal_learner(H, True).predict(train, "x2900", rng=1) in (0, 1)
    with pytest.raises(oig.LimitError, match="predict"):
        oig.optimal_learner(H, True).predict_proba(train, "x1")


def test_refusals():
    H = oig.load("thresholds:3")
    with pytest.raises(oig.InputError, match="no hypothesis fits"):
        oig.optimal_learner(H).predict([("x1", 1), ("x3", 0)], "x1")
    with pytest.raises(oig.InputError, match="1/2"):
        oig.optimal_learner(H, True, deterministic=True)
    with pytest.raises(oig.InputError, match="only be scored"):
        oig.erm(H, "worst").predict([], "x1")
    with pytest.raises(oig.InputError, match="add up to 3/5"):
        oig.score(H, lambda train, x: {0: 0.3, 1: 0.3}, 2)
    with pytest.raises(oig.InputError, match="unknown point"):
        oig.erm(H).predict([("x9", 1)], "x1")


def test_scores():
    H, seen = oig.load("thresholds:4"), []

    def memorise(train, x):
        seen.append(train)
        return dict(train).get(x, 0)

    found = oig.score(H, memorise, 3, order="sorted")
    assert (found.error, found.gap, [y for _, y in found.sample]) == (1, F(3, 4), [1, 1, 1])
    assert all(train == sorted(train) for train in seen)
    errors = [oig.score(H, name, 4).error for name in ("optimal", "erm", "erm-worst")]
    assert errors == [F(1, 5), F(1, 4), F(1, 2)]
    assert oig.score(H, "erm", 4, agnostic=True).error >= F(1, 2)
    assert oig.score(H, oig.subsampled(oig.optimal_learner(H), 2), 5).error <= F(1, 4)
    assert oig.score(H, "hedge", 4, agnostic=True).error ** 2 <= math.log(5) / 8


def test_functions_may_take_counts_and_return_floats():
    def lean(counts, point):
        return {0: 1 / 3, 1: 2 / 3} if counts[point, 1] > 1 else 0

    learner = oig.learner_from(lean, oig.load("thresholds:2"))
    assert learner.predict_proba([("x1", 1)] * 2, "x1") == {0: F(1, 3), 1: F(2, 3)}
    assert learner.predict([("x1", 1)], "x1") == 0


def test_a_table_in_either_setting_has_the_learners_score():
    H = oig.load("thresholds:3")
    for agnostic, n in product([False, True], [1, 3]):
        assert (
            oig.lookup_table(oig.erm(H), n, agnostic).error
            == oig.score(H, "erm", n, agnostic).error
        )
