"""The PAC optimum, against the definitions taken literally."""

import json
import math
import re
from collections import defaultdict
from fractions import Fraction as F
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import oig
from oig.games import interior
from oig.games.bernstein import Lattice
from tests import brute


def absolute(predicted, true):
    return abs(predicted - true)


def risk(function, weights, loss):
    return sum(weight * loss(function[x], y) for (x, y), weight in weights.items())


def payoff(H, function, weights, loss, epsilon):
    excess = risk(function, weights, loss) - min(risk(h, weights, loss) for h in H)
    return excess if epsilon is None else int(excess > epsilon)


def samples(weights, m):
    """Each ordered sample with its chance."""
    for sample in product(weights, repeat=m):
        yield sample, math.prod(weights[example] for example in sample)


def as_weights(distribution):
    H = distribution.hypotheses
    return {
        (H.point(each["point"]), each["label"]): each["weight"] for each in distribution.records()
    }


def allowed(H, sample, among, loss):
    if among == "all":
        return list(product(H.labels, repeat=len(H.points)))
    losses = {h: sum(loss(h[x], y) for x, y in sample) for h in H}
    return [h for h in H if among == "proper" or losses[h] == min(losses.values())]


def bayes(H, prior, m, loss, epsilon, among):
    """Every ordered sample takes its cheapest function."""
    posterior = defaultdict(list)
    for distribution, weight in prior:
        weights = as_weights(distribution)
        for sample, chance in samples(weights, m):
            posterior[sample].append((weight * chance, weights))
    return sum(
        min(
            sum(mass * payoff(H, function, weights, loss, epsilon) for mass, weights in masses)
            for function in allowed(H, sample, among, loss)
        )
        for sample, masses in posterior.items()
    )


def value(H, learner, weights, m, loss, epsilon):
    total = 0
    for sample, chance in samples(weights, m):
        counts = {example: sample.count(example) for example in sample}
        train = tuple(sorted((x, H.label(y), copies) for (x, y), copies in counts.items()))
        for part, laws in learner.predictor_law(train):
            supports = [
                [pair for pair in zip(H.labels, law, strict=True) if pair[1]] for law in laws
            ]
            for picks in product(*supports):
                function, chances = zip(*picks, strict=True)
                paid = payoff(H, function, weights, loss, epsilon)
                total += chance * part * math.prod(chances) * paid
    return total


def grid(H, agnostic, steps):
    """Every distribution of the setting whose chances are multiples of 1 / steps."""
    points = range(len(H.points))
    supports = [[(x, h[x]) for x in points if h[x] != "*"] for h in H]
    for support in [list(product(points, H.labels))] if agnostic else supports:
        for drawn in combinations_with_replacement(support, steps):
            yield {example: F(drawn.count(example), steps) for example in drawn}


CASES = [
    ("thresholds:2", 2, False, {}),
    ("thresholds:2", 0, True, {}),
    ("thresholds:2", 1, True, {}),
    ("thresholds:2", 3, False, {"epsilon": F(1, 5)}),
    ("constants:1", 3, True, {"epsilon": F(1, 5)}),
    ("rows:0,1,2", 2, True, {}),
    ("rows:0,2", 2, True, {"loss": absolute, "epsilon": F(3, 10)}),
    ("rising:2,3", 1, False, {"loss": absolute}),
    ("rows:0*,11,*0", 2, False, {}),
    ("rows:0*,*1", 1, True, {}),
    ("singletons:3", 1, False, {"among": "proper"}),
    ("constants:1", 2, True, {"among": "erm"}),
    ("thresholds:2", 2, False, {"among": "proper", "epsilon": F(1, 5)}),
    ("thresholds:2", 2, False, {"deterministic": True}),
]


@pytest.mark.parametrize(("source", "m", "agnostic", "options"), CASES)
def test_both_bounds_by_the_definition(source, m, agnostic, options, tmp_path):
    H = oig.load(source, "0,1,2" if source == "rows:0,2" else None)
    found = oig.minimax(H, m, agnostic, **options)
    loss = options.get("loss", brute.zero_one)
    epsilon = options.get("epsilon")
    assert found.is_narrow
    assert bayes(H, found.prior, m, loss, epsilon, options.get("among", "all")) == found.lower
    steps = 7 if agnostic and len(H.points) > 1 else 17
    worst = max(
        value(H, found.learner, each, m, loss, epsilon) for each in grid(H, agnostic, steps)
    )
    assert found.lower - F(1, 10) < worst <= found.upper

    found.write_certificate(tmp_path / "proof.json")
    (proved,) = oig.check(tmp_path / "proof.json").results
    assert proved.lower == found.lower
    assert proved.upper <= found.upper


@pytest.mark.parametrize("epsilon", [None, F(1, 5)])
@pytest.mark.parametrize(
    ("name", "agnostic"), [("erm-random", True), ("optimal", True), ("halving", False)]
)
def test_a_learner_s_worst_case(name, agnostic, epsilon, tmp_path):
    H = oig.load("thresholds:2")
    found = oig.minimax(H, 2, agnostic, learner=name, epsilon=epsilon)
    learner = {"erm-random": oig.erm(H, "random"), "halving": oig.halving(H)}.get(name)
    learner = learner or oig.optimal_learner(H, agnostic)
    ((worst, _),) = found.prior
    assert found.is_narrow
    assert value(H, learner, as_weights(worst), 2, brute.zero_one, epsilon) == found.lower
    for each in grid(H, agnostic, 5):
        assert value(H, learner, each, 2, brute.zero_one, epsilon) <= found.upper
    assert found.transductive == oig.score(H, learner, 3, agnostic).error
    found.write_certificate(tmp_path / "proof.json")
    assert oig.check(tmp_path / "proof.json").results[0].lower == found.lower


@pytest.mark.parametrize(
    ("source", "agnostic", "m", "epsilon", "low", "high", "transductive"),
    [
        ("thresholds:2", False, 2, None, 0.093023, 0.093023, "1/6"),
        ("thresholds:3", False, 3, None, 0.083102, 0.083102, "1/6"),
        ("thresholds:3", False, 20, None, 0.01319, 0.01320, "2/63"),
        ("thresholds:4", False, 6, None, 0.04963, 0.04967, "3/28"),
        ("thresholds:4", False, 10, None, 0.03071, 0.03180, "3/44"),
        ("constants:1", True, 5, None, 0.070553, 0.070553, "5/32"),
        ("constants:1", True, 999, None, 0.00537555, 0.00537555, None),
        ("thresholds:2", True, 10, None, 0.06475, 0.06480, None),
        ("thresholds:2", False, 21, 0.1, 0.05458, 0.05474, None),
        ("thresholds:2", False, 22, 0.1, 0.04912, 0.04927, None),
        ("thresholds:3", False, 11, 0.2, 0.05711, 0.05868, None),
        ("thresholds:3", False, 12, 0.2, 0.04564, 0.04700, None),
        ("constants:1", True, 65, 0.2, 0.051000, 0.051000, None),
        ("constants:1", True, 67, 0.2, 0.048456, 0.048456, None),
    ],
)
def test_known_values(source, agnostic, m, epsilon, low, high, transductive):
    found = oig.minimax(oig.load(source), m, agnostic, epsilon=epsilon)
    assert found.lower <= high + 1e-5
    assert found.upper >= low - 1e-5
    assert found.upper - found.lower <= found.lower * (F(1, 50) if epsilon else F(1, 1000))
    assert transductive is None or found.transductive == F(transductive)


@pytest.mark.parametrize(
    ("source", "agnostic", "epsilon", "expected"),
    [
        ("thresholds:2", False, 0.1, 22),
        ("thresholds:3", False, 0.2, 12),
        ("constants:1", True, 0.2, 67),
    ],
)
def test_sample_complexities(source, agnostic, epsilon, expected, tmp_path):
    found = oig.pac_complexity(oig.load(source), epsilon, 0.05, agnostic)
    assert found.value == expected < found.erm < found.plan
    found.write_certificate(tmp_path / "proof.json")
    assert tuple(oig.check(tmp_path / "proof.json").sample_complexity) == (expected, expected)


def test_a_bracket_that_holds_delta_gives_a_range():
    # The majority of 3 fails with a chance that tends to exactly 44/125, at 3 and at 4 examples.
    found = oig.pac_complexity(oig.load("constants:1"), 0.2, F(44, 125), True)
    assert (found.lower, found.upper) == (3, 5)
    with pytest.raises(ValueError, match="from 3 to 5"):
        _ = found.value


def test_no_example_is_needed_for_one_hypothesis():
    assert oig.pac_complexity(oig.load("rows:01"), 0.1, 0.1).value == 0
    found = oig.minimax(oig.load("rows:01"), 3, agnostic=True)
    assert (found.lower, found.upper) == (0, 0)


def test_the_best_deterministic_learner_by_trying_all():
    H = oig.load("constants:1")

    def worst_case(answers):  # by the number of ones
        ones = np.arange(3)[:, None]
        p = np.linspace(0, 1, 2001)
        chances = np.array([1, 2, 1])[:, None] * p**ones * (1 - p) ** (2 - ones)
        says_one = np.array(answers) @ chances
        return (says_one * (1 - p) + (1 - says_one) * p - np.minimum(p, 1 - p)).max()

    best = min(map(worst_case, product([0, 1], repeat=3)))
    found = oig.minimax(H, 2, agnostic=True, deterministic=True)
    assert found.lower < 0.1251 < found.claimed <= best + 1e-6
    assert best <= found.upper <= best * 1.002


def test_a_list_of_two_among_three_constants():
    # With no example the list misses a third of the time, and one example gives the answer away.
    curve = oig.minimax_curve(oig.load("rows:0,1,2"), [0, 1], list_size=2)
    assert curve[0].lower <= F(1, 3) <= curve[0].upper < 0.334
    assert curve[1].upper == 0


def test_past_the_time_limit_the_bracket_is_wide_and_true(run):
    found = run(
        "minimax thresholds:4 --examples 6 --time-limit 0 --certificate c.json --json", status=3
    )
    (result,) = found["results"]
    assert not result["is_narrow"]
    assert F(result["lower"]) < 0.04963 < 0.04967 < F(result["upper"])
    assert run("check c.json --json")["valid"]
    found = run("minimax thresholds:2 --epsilon 0.1 --delta 0.05 --time-limit 0 --json", status=3)
    assert found["sample_complexity"] == {"lower": 0, "upper": None}
    found = run("minimax thresholds:2 --examples 1..500 --time-limit 0 --json", status=3)
    assert (len(found["results"]), found["complete"]) == (1, False)


def test_a_bracket_is_narrow_only_relative_to_its_value():
    assert not oig.minimax(oig.load("thresholds:2"), 1, loss=[[0, 1], [10**9, 0]]).is_narrow


def test_a_restricted_game_under_a_loss_of_many_digits():
    large = F("1.23456789012345678901")
    found = oig.minimax(oig.load("constants:1"), 0, among="erm", loss=[[0, large], [large, 0]])
    assert found.transductive == found.upper == large / 2


@pytest.mark.parametrize("options", ["", "--epsilon 0.2", "--among proper"])
def test_the_exported_learner_has_the_same_worst_case(run, options):
    (best,) = run(f"minimax thresholds:3 --examples 3 {options} -o t.json --json")["results"]
    assert run("check t.json --json")["valid"]
    objective = options if "epsilon" in options else ""
    (again,) = run(f"minimax thresholds:3 --examples 3 {objective} --learner t.json --json")[
        "results"
    ]
    assert F(again["lower"]) <= F(best["upper"])
    assert F(best["lower"]) <= F(again["upper"])


@pytest.mark.parametrize(
    ("tamper", "reason"),
    [
        (lambda result: result["cells"].pop(), "cell"),
        (
            lambda result: max(result["cells"], key=lambda each: len(each["tree"]))["tree"].pop(),
            "tree",
        ),
        (
            lambda result: result["learner"][0].update(predict=[{"1": "1"}] * 2),
            "learner|cell|upper",
        ),
        (lambda result: result["prior"].pop(0), "prior"),
    ],
)
def test_tampering_is_caught(run, tamper, reason):
    run("minimax thresholds:2 --examples 2 --certificate c.json")
    document = json.loads(Path("c.json").read_text())
    tamper(document["results"][0])
    Path("c.json").write_text(json.dumps(document))
    assert re.search(reason, run("check c.json --json", status=1)["reason"])


def test_the_stored_game_opens():
    checked = oig.check(Path(__file__).parents[1] / "stored" / "game-1.json")
    assert tuple(checked.sample_complexity) == (3, 3)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("thresholds:2 --delta 0.1", "needs --epsilon"),
        ("thresholds:2 --epsilon 0.1 --delta 0.1 --examples 3", "--examples does not apply"),
        ("thresholds:2 --epsilon 0.1 --delta 0.1 --learner erm", "--learner does not apply"),
        ("thresholds:2 --learner erm --among proper", "--among does not apply"),
        ("thresholds:2 --epsilon 0.1 --delta 1e-9", "at least 1e-06"),
        ("thresholds:3 --examples 1..300", "options"),
        ("thresholds:2 --epsilon 0", "positive"),
        ("thresholds:2 --tolerance 0", "--tolerance"),
        ("thresholds:2 --examples 1..2 -o t.json", "one number of examples"),
        ("rows:0,1,2 --list-size 2 --epsilon 0.1", "--list-size"),
        ("thresholds:20 --examples 1,20", "fewer examples"),
        ("thresholds:2 --examples 5000", "examples in a minimax game"),
        ("rows:** --labels 0,1", "defined anywhere"),
    ],
)
def test_refusals(run, arguments, reason):
    assert reason in run(f"minimax {arguments} --json", status=2)["problem"]


@pytest.mark.parametrize(("corners", "degree"), [(2, 7), (3, 4), (5, 3)])
def test_halving_keeps_the_polynomial(corners, degree):
    lattice = Lattice(corners, degree)
    rng = np.random.default_rng(corners)
    coefficients = rng.integers(-99, 99, len(lattice.draws)) << degree  # so nothing is rounded

    def at(coefficients, shares):
        orders = [
            math.factorial(degree) / math.prod(map(math.factorial, row)) for row in lattice.draws
        ]
        return (coefficients * orders * (shares**lattice.draws).prod(axis=1)).sum()

    ends = [corners - 1, 0]
    shares = rng.dirichlet(np.ones(corners))
    for half, replaced in zip(lattice.halve(coefficients, *ends), ends[::-1], strict=True):
        places = np.eye(corners)
        places[replaced] = places[ends].mean(axis=0)
        assert at(half, shares) == pytest.approx(at(coefficients, shares @ places))


@pytest.mark.parametrize(("source", "n"), [("cube:2", 2), ("thresholds:2", 1), ("rows:0,1,2", 3)])
def test_the_two_directions_hold(source, n):
    names = ["expected-below-transductive", "transductive-below-pac"]
    assert oig.verify(names, oig.load(source), n=n).holds


def test_the_rounds_use_one_blas_thread_and_give_the_others_back(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    seen = set()
    near_optimum = interior.near_optimum

    def watching(*arguments):
        seen.update(threads())
        return near_optimum(*arguments)

    monkeypatch.setattr(interior, "near_optimum", watching)
    with threadpool_limits(2):
        before = threads()
        oig.minimax(oig.load("thresholds:2"), 2)
        assert threads() == before
    assert seen == {1}


def test_the_published_ratios(run):
    page = (Path(__file__).parents[2] / "docs" / "minimax.md").read_text()
    rows = re.findall(
        r"^\| (?:`(.+)` )?\| (\d+) \| ([\d.]+) \| ([\d.]+) \| ([\d.]+) \|", page, re.M
    )
    assert len(rows) > 20
    task = ""
    for named, m, *figures in rows:
        task = named or task
        (found,) = run(f"minimax {task} --examples {m} --json")["results"]
        measured = [float(F(found[key])) for key in ("upper", "transductive", "ratio")]
        assert measured == pytest.approx(list(map(float, figures)), rel=0.007)
