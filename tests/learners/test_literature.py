"""The textbook learners and the wrappers against their definitions, and every joint law."""

import math
import random
from collections import Counter
from fractions import Fraction as F
from functools import cache
from itertools import permutations, product

import numpy as np
import pytest

import oig
from oig.learners.base import counts_of, pairs_of

INTERVALS = oig.load("intervals:5")
STEPS = oig.load("thresholds:3")
THREE = oig.load("rows:000,011,012,112,222,*01,021")
TEXTBOOK = ["halving", "soa", "closure", "majority-of-three"]


def last_label(train, point):
    return {train[-1][1]: F(3, 4), 2: F(1, 4)} if point == "x3" else train[-1][1]


ONE = ((0, 0, 2),)
TWO = ((0, 0, 2), (1, 1, 1))
NOISY = ((0, 0, 2), (0, 1, 1), (2, 1, 2))
JOINT = {
    "realizable": (oig.optimal_learner(THREE), ONE),
    "deterministic": (oig.optimal_learner(THREE, deterministic=True), ONE),
    "agnostic": (oig.optimal_learner(THREE, True), TWO),
    "canonical": (oig.optimal_learner(STEPS, True), NOISY),
    "canonical, partial": (oig.optimal_learner(oig.load("rows:0*1,110,*00"), True), NOISY),
    "erm": (oig.erm(THREE), TWO),
    "erm-random": (oig.erm(THREE, "random"), ONE),
    "hedge": (oig.hedge(THREE), NOISY),
    "subsampled": (oig.subsampled(oig.erm(THREE, "random"), 2), NOISY),
    "resampled": (oig.resampled(oig.erm(STEPS, "random")), NOISY),
    "resampled twice": (oig.resampled(oig.optimal_learner(STEPS, True), 2), NOISY),
    "random order": (oig.learner_from(last_label, THREE, order="random"), NOISY),
    "sorted order": (oig.learner_from(last_label, THREE, order="sorted"), NOISY),
    "table": (oig.lookup_table(oig.erm(STEPS, "random"), 3), ONE),
    "halving": (oig.halving(THREE), ONE),
    "soa": (oig.soa(THREE), ONE),
    "closure": (oig.closure(STEPS), TWO),
    "majority": (oig.majority_of_three(oig.erm(THREE, "random")), NOISY),
    "majority of coins": (oig.majority_of_three(oig.optimal_learner(STEPS, True)), TWO),
}


def functions(learner, train):
    """The chance of each whole function."""
    chances = Counter()
    for chance, laws in learner.predictor_law(train):
        for labels in product(range(learner.task.k), repeat=len(laws)):
            chances[labels] += chance * math.prod(map(tuple.__getitem__, laws, labels, strict=True))
    return +chances


@pytest.mark.parametrize("name", JOINT)
def test_the_joint_law_is_what_is_drawn_and_has_the_right_marginals(name):
    learner, train = JOINT[name]
    chances = functions(learner, train)
    for x, y in product(range(3), range(learner.task.k)):
        assert sum(p for f, p in chances.items() if f[x] == y) == learner.law(train, x)[y]

    rng, draws = np.random.default_rng(0), 1500
    picks = [learner.predictor(pairs_of(learner.task, train), rng).picks for _ in range(60)]
    batch = np.array([counts_of(learner.task, train)] * (draws - len(picks)))
    picks.extend(learner.fit(batch, rng, range(3)))
    seen = Counter(map(tuple, np.argmax(picks, axis=2).tolist()))
    assert seen.keys() <= chances.keys()
    for function, p in chances.items():
        assert abs(seen[function] - draws * p) <= 4 * math.sqrt(draws * p * (1 - p)) + 1


class Coins(oig.Learner):
    def law(self, train, test):
        return [0.5, 0.5]


class OneCoin:
    def fit(self, counts, rng, points):
        return np.repeat(rng.integers(2, size=(len(counts), 1, 1)) == [0, 1], len(points), axis=1)


def test_a_subclass_that_draws_in_its_own_way_must_say_how():
    class Silent(OneCoin, Coins):
        pass

    class Heir(Silent):
        pass

    class Told(Silent):
        def predictor_law(self, train):
            return [(0.5, [[1, 0]] * 3), (0.5, [[0, 1]] * 3)]

    class Outdated(Told):
        def predictor(self, train, rng=None):
            return super().predictor([], rng)

    task, data = oig.Task(STEPS), oig.Distribution.uniform(STEPS, "000")
    assert oig.risk_law(Coins(task), data, 1).law[0] == F(1, 8)
    assert oig.risk_law(Told(task), data, 1).law == {0: F(1, 2), 1: F(1, 2)}
    for learner in (Silent(task), Heir(task), Outdated(task), oig.resampled(Silent(task))):
        with pytest.raises(oig.InputError, match="give it a predictor_law"):
            oig.risk_law(learner, data, 1)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "pairs of a chance and 3 laws"),
        ([(1, [[1, 0]])], "pairs of a chance and 3 laws"),
        ([(0.5, [[1, 0]] * 3)], "add up to 1/2"),
        ([(1, [[1, 1]] * 3)], "add up to 2"),
    ],
)
def test_a_subclass_gives_a_valid_mixture(answer, cause):
    class Wrong(Coins):
        def predictor_law(self, train):
            return answer

    with pytest.raises(oig.InputError, match=cause):
        Wrong(oig.Task(STEPS)).predictor_law(())


def test_the_published_errors_on_intervals():
    largest = oig.erm(oig.HypothesisClass(sorted(INTERVALS, key=sum, reverse=True)))
    learners = [largest, oig.majority_of_three(largest), "closure", "halving"]
    scores = [oig.score(INTERVALS, learner, 7) for learner in learners]
    assert [each.error for each in scores] == [F(4, 7), F(27, 35), F(2, 7), F(3, 7)]
    assert scores[0].optimum == F(16, 77)


@cache
def littlestone(rows):
    if not rows:
        return -1
    depths = [0]
    for x in range(len(rows[0])):
        sides = [tuple(row for row in rows if row[x] == y) for y in range(3)]
        if sum(map(bool, sides)) > 1:
            depths.append(1 + sorted(map(littlestone, sides))[-2])
    return max(depths)


@pytest.mark.parametrize("seed", range(8))
def test_the_version_space_learners_follow_their_definitions(seed):
    rng, k = random.Random(seed), 2 + seed % 2
    rows = rng.sample(list(product([*range(k), *"*"[: seed // 4]], repeat=4)), 12)
    H = oig.HypothesisClass(rows, labels=range(k))
    merits = {oig.halving(H): len, oig.soa(H): littlestone}
    for target, seen in product(rows, [(), (0,), (3,), (1, 2, 2)]):
        train = [(x, target[x]) for x in seen if target[x] != "*"]
        fitting = [row for row in rows if all(row[x] == y for x, y in train)]
        named = [(H.points[x], y) for x, y in train]
        for x, point in enumerate(H.points):
            sides = [tuple(row for row in fitting if row[x] == y) for y in range(k)]
            for learner, merit in merits.items():
                assert learner.predict(named, point) == sides.index(max(sides, key=merit))
            if k == 2:
                assert oig.closure(H).predict(named, point) == (bool(sides[1]) and not sides[0])


@pytest.mark.parametrize("size", range(6))
def test_the_wrappers_are_means_over_orders_and_over_draws(size):
    voter = oig.erm(THREE)
    train = [("x1", 0), ("x2", 2), ("x3", 1), ("x1", 1), ("x2", 2)][:size]
    fitted = cache(lambda pairs: voter.predict(pairs, "x2"))

    def vote(order):
        votes = [fitted(order[i::3]) for i in range(3)]
        return max(votes, key=votes.count)

    for wrapper, labels in [
        (oig.majority_of_three(voter), Counter(map(vote, permutations(train)))),
        (oig.resampled(voter), Counter(fitted(tuple(sorted(d))) for d in product(train, repeat=size))),
    ]:  # fmt: skip
        expected = {y: F(labels[y], labels.total()) for y in range(3)}
        assert wrapper.predict_proba(train, "x2") == expected


def test_a_table_fixes_the_number_of_draws():
    erm = oig.erm(STEPS)
    table = oig.lookup_table(erm, 3)
    error = oig.score(STEPS, oig.resampled(table), 5).error
    assert error == oig.score(STEPS, oig.resampled(erm, 2), 5).error
    assert error != oig.score(STEPS, oig.resampled(erm), 5).error
    with pytest.raises(oig.InputError, match="takes 2 training examples, not 3"):
        oig.resampled(table, 3)
    with pytest.raises(oig.InputError, match="no training example"):
        oig.resampled(table).predict([], "x1")


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: oig.score(STEPS, "halving", 2, True), "realizable only"),
        (lambda: oig.soa(STEPS).predict([("x1", 1), ("x2", 0)], "x3"), "no hypothesis fits"),
        (lambda: oig.closure(THREE), "two labels, not 3"),
        (lambda: oig.majority_of_three(oig.optimal_learner(THREE, list_size=2)), "no majority"),
        (lambda: JOINT["majority"][0].law(((0, 0, 999), (1, 1, 999), (2, 2, 999)), 0), "limit"),
    ],
)
def test_refusals(attempt, cause):
    with pytest.raises(oig.InputError, match=cause):
        attempt()


@pytest.mark.parametrize("name", TEXTBOOK)
def test_a_name_works_everywhere_and_carries_no_guarantee(name, run):
    pac = f"pac thresholds:3 --learner {name} --epsilon 0.4 --delta 0.2 --trials 2 --json"
    first = run(pac, "--checkpoint", "run.json")
    assert not first["guaranteed"]
    assert run(pac, "--checkpoint", "run.json") == first == run(pac)
    run(pac.replace(name, "erm"), "--checkpoint", "run.json", status=2)

    table = run(f"export intervals:3 --learner {name} --n 3 -o t.json --json")
    assert table["error"] == run(f"score intervals:3 --learner {name} --n 3 --json")["error"]
    run("check t.json")
    assert "assuming the rate" in run(f"verify claim14 --class thresholds:2 --learner {name} --n 2")


def test_a_census_tries_closure_on_every_labelled_class():
    assert oig.verify("claim14", all_classes=1, learner="closure", n=1).classes == 3
