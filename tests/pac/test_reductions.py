"""Algorithms 1 and 2: which examples each part sees, and what the aggregate is."""

import random
from collections import Counter
from fractions import Fraction as F

import pytest

import oig

EPSILON, DELTA = F(1, 2), F(1, 4)
PAIR = oig.load("cube:2")
MANY = oig.load("cube:13")  # so many hypotheses that the prefixes come in several batches
FORMS = {
    "median": (oig.algorithm1, {}),
    "mean": (oig.algorithm1, {"mean": True}),
    "validation": (oig.algorithm2, {}),
    "random": (oig.algorithm2, {"randomized": True}),
}


class Scripted(oig.Learner):
    """Predicts label number `script(examples seen, point number)`, and records what it saw."""

    def __init__(self, hypotheses, script, loss="zero-one"):
        super().__init__(oig.erm(hypotheses, loss=loss).task)
        self.hypotheses, self.script, self.seen = hypotheses, script, set()

    def law(self, train, test):
        points, labels = self.hypotheses.points, self.hypotheses.labels
        self.seen.add(frozenset(((points[x], labels[y]), copies) for x, y, copies in train))
        label = self.script(sum(copies for _, _, copies in train), test)
        return tuple(F(y == label) for y in range(len(labels)))


def rate(m):
    return 1 / m


PLANS = {aggregate: oig.plan(EPSILON, DELTA, rate, aggregate) for aggregate in FORMS}


def reduced(aggregate, learner, train, seed=0):
    algorithm, options = FORMS[aggregate]
    return algorithm(learner, train, EPSILON, DELTA, rate, rng=seed, **options)


def prefix_sizes(aggregate):
    plan = PLANS[aggregate]
    return range(plan.n, plan.n + plan.k)


def random_script(seed, hypotheses):
    rng = random.Random(seed)
    labels = range(len(hypotheses.labels))
    table = [rng.choices(labels, k=len(hypotheses.points)) for _ in range(500)]
    return lambda size, x: table[size][x]


def fitting(hypotheses, size, seed=0):
    return oig.Distribution.uniform(hypotheses).draw(size, seed)


@pytest.mark.parametrize("hypotheses", [PAIR, MANY])
@pytest.mark.parametrize("aggregate", FORMS)
def test_the_learner_is_trained_on_each_prefix_and_on_nothing_else(aggregate, hypotheses):
    train = fitting(hypotheses, PLANS[aggregate].examples + 5)
    learner = Scripted(hypotheses, lambda size, x: 0, "absolute")
    reduced(aggregate, learner, iter(train))
    prefixes = (Counter(train[:size]) for size in prefix_sizes(aggregate))
    assert learner.seen == {frozenset(prefix.items()) for prefix in prefixes}


def test_validation_reads_exactly_the_examples_after_the_longest_prefix():
    plan = PLANS["validation"]
    longest = plan.n + plan.k - 1
    end = longest + plan.validation
    learner = Scripted(PAIR, lambda size, x: x * (size % 2))

    def is_read(position):
        """The predictors differ only at x2, so the one example there decides, if it is read."""
        answers = []
        for label in (0, 1):
            train = [("x1", 0)] * (end + 1)
            train[position] = ("x2", label)
            answers.append(reduced("validation", learner, train)("x2"))
        return answers == [0, 1]

    positions = [0, plan.n, longest - 1, longest, longest + 1, end - 1, end]
    assert [p for p in positions if is_read(p)] == [longest, longest + 1, end - 1]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("loss", [[[0, 1], [1, 0]], [[0, 1], [F(1, 5), 0]]])
def test_validation_returns_a_predictor_of_least_held_out_loss(loss, seed):
    script, sizes = random_script(seed, MANY), prefix_sizes("validation")
    train = oig.Distribution.uniform(MANY, noise=0.3).draw(PLANS["validation"].examples, seed)

    def held_out_loss(row):
        return sum(loss[row[MANY.points.index(x)]][y] for x, y in train[sizes[-1] :])

    rows = [[script(size, x) for x in range(len(MANY.points))] for size in sizes]
    found = reduced("validation", Scripted(MANY, script, loss), train)
    chosen = [found(x) for x in MANY.points]
    assert chosen in rows
    assert held_out_loss(chosen) == min(map(held_out_loss, rows))


@pytest.mark.parametrize("place", [0, 1, -1])
def test_validation_can_choose_the_predictors_at_either_end(place):
    good = prefix_sizes("validation")[place]
    learner = Scripted(MANY, lambda size, x: int(size == good))
    assert reduced("validation", learner, [("x1", 1)] * PLANS["validation"].examples)("x1") == 1


@pytest.mark.parametrize("hypotheses", [MANY, oig.load("rows:00,12")])
def test_the_random_form_is_the_even_mixture(hypotheses):
    script, sizes = random_script(0, hypotheses), prefix_sizes("random")
    found = reduced("random", Scripted(hypotheses, script), fitting(hypotheses, sizes[-1]))
    for x, point in enumerate(hypotheses.points):
        votes = Counter(script(size, x) for size in sizes)
        assert found.proba(point) == {y: F(votes[y], len(sizes)) for y in hypotheses.labels}


QUARTERS = oig.HypothesisClass([[0, 0, 0, 0], [1, F(1, 4), F(3, 4), 1]])


def test_the_mean_is_the_mean_prediction():
    script, sizes = random_script(0, QUARTERS), prefix_sizes("mean")
    found = reduced("mean", Scripted(QUARTERS, script, "squared"), fitting(QUARTERS, sizes[-1]))
    for x, point in enumerate(QUARTERS.points):
        assert found(point) == F(sum(QUARTERS.labels[script(m, x)] for m in sizes), len(sizes))


@pytest.mark.parametrize(
    ("loss", "distance"), [("zero-one", lambda a, b: a != b), ("absolute", lambda a, b: abs(a - b))]
)
def test_the_median_is_a_label_nearest_to_the_predictions(loss, distance):
    script, sizes = random_script(0, QUARTERS), prefix_sizes("median")
    found = reduced("median", Scripted(QUARTERS, script, loss), fitting(QUARTERS, sizes[-1]))
    for x, point in enumerate(QUARTERS.points):
        predictions = [QUARTERS.labels[script(size, x)] for size in sizes]
        totals = {y: sum(distance(y, p) for p in predictions) for y in QUARTERS.labels}
        assert totals[found(point)] == min(totals.values())


def test_the_median_may_be_a_label_that_nobody_predicted():
    def star(a, b):
        """Label 3 is the centre of a star, and the others are its tips."""
        return 0 if a == b else F(1, 2) if 3 in (a, b) else 1

    learner = Scripted(oig.load("rows:0,1,2,3"), lambda size, x: size % 3, star)
    assert reduced("median", learner, [("x1", 0)] * PLANS["median"].examples)("x1") == 3


def test_each_predictor_has_its_own_randomness_and_a_seed_repeats_them_all():
    coin = oig.learner_from(lambda counts, point: {0: F(1, 2), 1: F(1, 2)}, PAIR)
    train = fitting(PAIR, PLANS["random"].examples)

    def chances(seed):
        found = reduced("random", coin, train, seed)
        return [found.proba(point)[1] for point in PAIR.points]

    assert all(F(1, 5) < chance < F(4, 5) for chance in chances(1))
    assert chances(1) == chances(1) != chances(2)


@pytest.mark.parametrize("aggregate", FORMS)
def test_one_example_too_few_is_refused(aggregate):
    needed = PLANS[aggregate].examples
    with pytest.raises(oig.InputError, match=f"needs {needed} examples"):
        reduced(aggregate, oig.erm(PAIR, loss="absolute"), fitting(PAIR, needed - 1))


@pytest.mark.parametrize("aggregate", ["median", "mean"])
def test_algorithm_1_needs_a_hypothesis_that_fits_the_examples_it_takes(aggregate):
    learner, needed = oig.erm(PAIR, loss="absolute"), PLANS[aggregate].examples
    assert reduced(aggregate, learner, [("x1", 1)] * needed + [("x1", 0)])("x1") == 1
    with pytest.raises(oig.InputError, match="no hypothesis fits"):
        reduced(aggregate, learner, [("x1", 1)] * (needed - 1) + [("x1", 0)])


def two_labels(counts, point):
    return [0, 1]


@pytest.mark.parametrize(
    ("learner", "accepted"),
    [
        (oig.erm(QUARTERS), {"median", "validation", "random"}),
        (oig.erm(QUARTERS, loss="absolute"), set(FORMS)),
        (oig.erm(QUARTERS, loss="squared"), {"mean", "validation", "random"}),
        (oig.erm(PAIR, loss=[[0, 1], [F(1, 2), 0]]), {"validation", "random"}),
        (oig.erm(PAIR, loss=[[0, 2], [2, 0]]), set()),
        (oig.learner_from(two_labels, QUARTERS, list_size=2), {"validation", "random"}),
        (two_labels, set()),
    ],
)
def test_an_aggregate_runs_only_where_it_has_a_guarantee(learner, accepted):
    train = [("x1", 0)] * max(plan.examples for plan in PLANS.values())
    for aggregate in FORMS:
        if aggregate in accepted:
            assert reduced(aggregate, learner, train)("x1") in (0, (0, 1))
        else:
            with pytest.raises(oig.InputError):
                reduced(aggregate, learner, train)
