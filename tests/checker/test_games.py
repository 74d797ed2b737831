"""Games, and tables of functions, against brute force from the definitions."""

import json
import math
import random
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

import oig
from oig import checker
from tests.checker.documents import changed
from tests.checker.games import Game, normalised
from tests.checker.test_output import shown
from tests.test_checker import verdict

OBJECTIVES = ["leave-one-out", "risk", "failure"]
SKEWED = [[0, "2/3", 2], ["4/3", 0, 0], [2, "2/3", 0]]
TINY = Fraction(1, 10**40)
THRESHOLDS = ["00", "01", "11"]

TASKS = {
    "total": {"rows": ["000", "011", "101"]},
    "partial": {"rows": ["1*0", "100", "*11", "***"]},
    "matrix": {"rows": ["01", "02", "2*"], "labels": "012", "loss": SKEWED},
    "agnostic": {"rows": ["0*", "11"], "agnostic": True},
    "agnostic matrix": {"rows": ["0", "2", "*"], "labels": "012", "loss": SKEWED, "agnostic": True},
}


def at_random(game, m, seed=0):
    rng = random.Random(seed)
    return game.random_learner(rng, m), game.random_prior(rng, m), game.random_trees(rng)


def random_document(game, m=2, seed=0):
    return game.document(game.result(m, *at_random(game, m, seed)))


def bounds(document):
    result = verdict(document)
    assert result["valid"], result["reason"]
    return [Fraction(result["results"][0][side]) for side in ("lower", "upper")]


def assert_exact(document):
    """The file's bounds are proved, and no tighter ones are."""
    (result,) = document["results"]
    lower = Fraction(result["lower"])
    upper = Fraction(result["upper"])
    assert bounds(document) == [lower, upper]
    higher = document | {"results": [result | {"lower": str(lower + TINY)}]}
    assert "the prior gives" in verdict(higher)["reason"]
    below = document | {"results": [result | {"upper": str(upper - TINY)}]}
    assert "the learner gives" in verdict(below)["reason"]


@pytest.mark.parametrize("among", ["all", "proper", "erm", "given"])
@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("task", TASKS)
def test_the_bounds_are_those_of_the_definition(task, objective, among):
    epsilon = Fraction(1, 2) if objective == "failure" else None
    for m, deterministic in [(0, False), (1, True), (2, False)]:
        rules = {"among": among, "deterministic": deterministic, "epsilon": epsilon}
        game = Game(objective=objective, **rules, **TASKS[task])
        assert_exact(random_document(game, m, seed=f"{task} {among} {m}"))


@pytest.mark.parametrize("among", ["all", "given"])
@pytest.mark.parametrize("objective", OBJECTIVES[:2])
@pytest.mark.parametrize("agnostic", [False, True])
def test_lists(agnostic, objective, among):
    rows = ["0", "1"] if agnostic else ["00", "01", "02", "12"]
    game = Game(rows, objective, among, agnostic, labels="012", list_size=2)
    for m in range(3):
        assert_exact(random_document(game, m, seed=m))


def nearly_erm(game, rng, m):
    """A good learner, whose worst case is inside the simplex and needs a deep tree."""
    erm = Game(game.rows, among="erm", agnostic=game.agnostic)
    return {
        train: normalised(Counter(erm.allowed(train) * 9 + rng.choices(game.allowed(train))))
        for train in game.samples(m)
    }


@pytest.mark.parametrize("epsilon", [None, Fraction(0), Fraction(1, 4), Fraction(2, 5)])
@pytest.mark.parametrize(
    ("rows", "agnostic", "m"),
    [(["001", "011"], False, 3), (["0", "1"], True, 5), (THRESHOLDS, True, 1)],
)
def test_no_distribution_on_a_grid_beats_the_upper_bound(rows, agnostic, m, epsilon):
    game = Game(rows, "risk" if epsilon is None else "failure", agnostic=agnostic, epsilon=epsilon)
    rng = random.Random(1)
    learner = nearly_erm(game, rng, m)
    result = game.result(m, learner, game.random_prior(rng, m), game.random_trees(rng, 7))
    assert_exact(game.document(result))
    lower, upper = bounds(game.document(result))
    scores = []
    for support in {tuple(game.support(row)) for row in rows}:
        for counts in product(range(7), repeat=len(support)):
            if sum(counts) == 6:
                distribution = normalised(dict(zip(support, counts, strict=True)))
                scores.append(game.score(learner, distribution, m))
    assert lower <= upper
    assert max(scores) <= upper <= bounds(game.document(result | {"upper": "9"}))[1]


def test_a_function_that_fails_at_every_corner_may_succeed_between():
    """The excess of 01 is 1 at the corners 1 and 2, and only 1/2 at their midpoint."""
    game = Game(["00", "11"], "failure", "given", agnostic=True, epsilon=Fraction(1, 2))
    tree = [[1, 2], [0, 1], None, [1, 3], None, None, [2, 3], [0, 2], None, None, None]
    for seed in range(5):
        learner, prior, _ = at_random(game, 1, seed)
        assert_exact(game.document(game.result(1, learner, prior, {None: tree})))


def towards(point, depth, low=Fraction(0), high=Fraction(1)):
    """Halve a segment again and again, where its second corner has about this share."""
    if depth == 0 or not low <= point <= high:
        return [None]
    middle = (low + high) / 2
    return [
        [0, 1],
        *towards(point, depth - 1, low, middle),
        *towards(point, depth - 1, middle, high),
    ]


def majority(*sizes, delta="1/20", **rules):
    """The majority's chance of failing on one coin, at 1/5. It is optimal at an odd size."""
    game = Game(["0", "1"], "failure", agnostic=True, epsilon=Fraction(1, 5), delta=delta, **rules)
    heads, tails = (0, "1"), (0, "0")
    prior = [(1, [heads] * 6001 + [tails] * 4000), (1, [tails] * 6001 + [heads] * 4000)]
    tree = [[0, 1], *towards(Fraction(4, 5), 12), *towards(Fraction(1, 5), 12)]
    results = []
    for m in sizes:
        learner = {
            (tails,) * (m - ones) + (heads,) * ones: {("1" if 2 * ones > m else "0",): 1}
            for ones in range(m + 1)
        }
        chance = sum(math.comb(m, i) * 3**i * 2 ** (m - i) for i in range(m // 2 + 1))
        value = Fraction(chance, 5**m)
        near = (value * Fraction(99, 100), value * Fraction(101, 100))
        results.append(game.result(m, learner, prior, {None: tree}, near))
    return game.document(*results)


def checked(document):
    Path("game.json").write_text(json.dumps(document))
    return oig.check("game.json")


@pytest.mark.parametrize(
    ("sizes", "delta", "expected"),
    [
        ((67, 5, 65, 71), "1/20", (66, 67)),
        ((5, 7), "1/20", (8, None)),
        ((1, 3), "1/2", (0, 1)),
        ((1, 3, 5), "44/125", (2, 5)),  # the value at 3, which its bracket straddles
    ],
)
def test_the_sample_complexity(run, sizes, delta, expected):
    result = checked(majority(*sizes, delta=delta))
    assert result.sample_complexity == expected
    assert [each.examples for each in result.results] == sorted(sizes)
    assert result.question == ("failure", "all", False, Fraction(1, 5), Fraction(delta))
    assert "the sample complexity is" in repr(result)


@pytest.mark.parametrize(
    "rules", [{"among": "proper"}, {"among": "erm"}, {"among": "given"}, {"deterministic": True}]
)
def test_other_learners_have_only_what_each_size_shows(run, rules):
    document = majority(1, 3, 5, delta="44/125", **rules)
    result = checked(document)
    assert result.sample_complexity is None
    assert [each.suffices for each in result.results] == [False, None, True]
    assert not any("complexity" in line for line in shown(run, document))


def test_a_reason_gives_the_size_and_a_readable_value():
    reason = verdict(changed(majority(3, 67), {"results.1.lower": "1/20"}))["reason"]
    assert reason.startswith("at m = 67, the prior gives about 0.048")
    assert reason.endswith(", less than 1/20")


def test_a_bound_at_delta_is_not_above_it(run):
    (result,) = checked(majority(3)).results
    assert checked(majority(3, delta=result.lower)).sample_complexity == (0, None)
    assert checked(majority(3, delta=result.upper)).sample_complexity == (0, 3)


def test_the_printed_bounds_are_rounded_outward(run):
    document = majority(65, 67)
    lines = shown(run, document)
    assert lines[:2] == [
        "valid game: the worst P(excess risk > 1/5) over all distributions, from m examples",
        "at its least over all randomized learners",
    ]
    assert lines[4] == "proved: the sample complexity is from 66 to 67"
    assert lines[2].endswith("above δ = 1/20")
    for line, result in zip(lines[2:], checked(document).results, strict=False):
        lower, upper = (Fraction(word.strip(",")) for word in line.split() if word[:2] == "0.")
        assert 0 <= result.lower - lower < 1e-7
        assert 0 <= upper - result.upper < 1e-7


def test_a_claimed_bound_is_not_proved(run):
    document = random_document(Game(THRESHOLDS, "leave-one-out", "proper", deterministic=True))
    (result,) = document["results"]
    result["claimed"] = result["upper"]
    (proved,) = checked(document).results
    assert proved.lower < proved.unproved == proved.upper
    assert shown(run, document)[3].startswith("NOT proved")
    assert "only a deterministic" in verdict(document | {"deterministic": False})["reason"]
    result["claimed"] = str(proved.upper + TINY)
    assert "beats the claimed" in verdict(document)["reason"]
    result["claimed"] = result["lower"]
    assert "not above" in verdict(document)["reason"]
    result["lower"] = "-1"
    assert checked(document).results[0].unproved is None


def closure(objective="risk", among="erm", epsilon=None):
    """From two examples of a threshold, the least hypothesis that fits them."""
    game = Game(THRESHOLDS, objective, among, epsilon=epsilon)
    erm = Game(THRESHOLDS, among="erm")
    learner = {train: {erm.allowed(train)[0]: 1} for train in game.samples(2)}
    prior = [(1, [(0, "0"), (0, "0"), (1, y)]) for y in "01"]
    trees = {row: [[0, 1], [0, 1], None, None, None] for row in THRESHOLDS}
    if objective == "table":
        return game.table(learner, 3)
    return game.document(game.result(2, learner, prior, trees))


def without(document, path):
    node = document
    *way, last = (int(step) if step.isdigit() else step for step in path.split("."))
    for step in way:
        node = node[step]
    del node[last]
    return document


@pytest.mark.parametrize("epsilon", [None, Fraction(1, 4)])
@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("results.0.cells.1", "has no cell"),
        ("results.0.cells.1.tree", "lacks the key"),
        ("results.0.cells.0.tree.4", "lacks a cell"),  # where the root's bound would do
        ("results.0.cells.1.tree.1", "after its last leaf"),
        ("results.0.learner.3", "entry is missing"),
        ("results.0.prior.0", "the prior gives"),
        ("results.0", "no result"),
        ("delta", "lacks the key"),
        ("hypotheses.0", "no hypothesis fits"),
    ],
)
def test_nothing_may_be_left_out(path, reason, epsilon):
    document = closure("risk" if epsilon is None else "failure", epsilon=epsilon)
    assert verdict(document)["valid"]
    assert reason in verdict(without(document, path))["reason"]


FIRST = "results.0.learner.0"  # trained on two copies of (x1, 0)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"among": "all", f"{FIRST}.functions.0.0": "10"}, "the learner gives"),
        ({"among": "proper", f"{FIRST}.functions.0.0": "10"}, "not a hypothesis"),
        ({f"{FIRST}.functions.0.0": "11"}, "least loss"),
        ({f"{FIRST}.functions.0.0": "0*"}, "undefined"),
        ({f"{FIRST}.functions.0.0": "0"}, "length 2"),
        ({f"{FIRST}.functions.0.1": "1/2"}, "add up to 1"),
        ({f"{FIRST}.functions": []}, "add up to 1"),
        ({f"{FIRST}.functions": [["00", "2"], ["01", "-1"]]}, "outside [0, 1]"),
        ({f"{FIRST}.functions": [["00", "1/2"], ["00", "1/2"]]}, "repeats a function"),
        ({f"{FIRST}.functions": [["00", "1/2"], ["01", "1/2"]], "deterministic": True}, "random"),
        ({f"{FIRST}.predict": [{"0": "1"}] * 2}, "must have functions"),
        ({f"{FIRST}.train": [["x1", "0", 3]]}, "2 training examples"),
        ({f"{FIRST}.train": [["x1", "1", 2]]}, "repeats an entry"),
        ({f"{FIRST}.train": [["x1", "0", 1]] * 2}, "repeats an example"),
        ({"results.0.learner": []}, "missing"),
        ({"results.0.prior.0.0": 2}, "the prior gives"),
        ({"results.0.prior.0.0": 0}, "a weight"),
        ({"results.0.prior.0.1.0.2": 1}, "the prior gives"),
        ({"results.0.prior.0.1.0.2": -1}, "a count"),
        ({"results.0.prior.0.1.0.1": "1"}, "no hypothesis fits a scenario"),
        ({"results.0.prior.0.1": []}, "empty"),
        ({"results.0.prior": []}, "empty"),
        ({"results.0.cells": None}, "must be a list"),
        ({"results.0.cells.1.tree": []}, "lacks a cell"),
        ({"results.0.cells.1.tree": [None]}, "the learner gives"),
        ({"results.0.cells.0.tree.1": [0, 0]}, "two corners"),
        ({"results.0.cells.0.tree.1": [0, 2]}, "two corners"),
        ({"results.0.cells.0.tree.1": [0, -1]}, "a corner"),
        ({"results.0.cells.0.hypothesis": "01"}, "repeat a hypothesis"),
        ({"results.0.cells.0.hypothesis": None}, "has no cell"),
        ({"results.0.examples": 10**30}, "training examples"),
        ({"hypotheses": [*THRESHOLDS, "10"]}, "missing"),
        ({"hypotheses": [*THRESHOLDS, "0*"]}, "has no cell"),
        ({"agnostic": True}, "missing"),
        ({"loss": [["0", "2"], ["2", "0"]]}, "the learner gives"),
        ({"list_size": 2}, "never proper"),
        ({"among": "best"}, "must be one of"),
        ({"objective": "regret"}, "must be one of"),
        ({"objective": "failure"}, "needs an epsilon"),
        ({"objective": "leave-one-out"}, "must be null"),
        ({"objective": "leave-one-out", "results.0.prior.0.1.0.2": 1}, "must have 3"),
        ({"epsilon": "1/4"}, "failure only"),
        ({"delta": "1/4"}, "failure only"),
        ({"version": 2}, "later checker"),
    ],
)
def test_a_changed_game_is_rejected(changes, reason):
    assert reason in verdict(changed(closure(), changes))["reason"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"epsilon": "1/10"}, "the learner gives"),
        ({"epsilon": "6001/10001"}, "the prior gives"),
        (
            {"epsilon": "2001/10001"},
            "the prior gives",
        ),  # the prior's very excess, which is no failure
        ({"list_size": 2}, "list size of 1"),
        ({"results.0.cells.0.hypothesis": "0"}, "null hypothesis"),
        ({"results.0.cells": []}, "null hypothesis"),
        ({"results.1.examples": 3}, "repeat a number"),
    ],
)
def test_a_changed_failure_is_rejected(changes, reason):
    assert reason in verdict(changed(majority(3, 5), changes))["reason"]


@pytest.mark.parametrize("asked", [{"objective": "failure", "epsilon": "1/2"}, {"among": "proper"}])
def test_a_law_for_each_point_is_not_a_function(asked):
    assert "must have functions" in verdict(closure(among="all") | asked)["reason"]


def test_nothing_may_be_left_over():
    document = closure()
    document["results"][0]["cells"].append({"hypothesis": "10", "tree": [None]})
    assert "belongs to no hypothesis" in verdict(document)["reason"]
    unfitted = {"train": [["x1", "0", 1], ["x1", "1", 1]], "functions": [["00", "1"]]}
    document["results"][0]["learner"].append(unfitted)
    assert "no hypothesis fits the training" in verdict(document)["reason"]


@pytest.mark.parametrize("among", ["all", "proper", "erm"])
@pytest.mark.parametrize("task", TASKS)
def test_a_table_of_functions(task, among):
    game = Game(among=among, **TASKS[task])
    for n in (1, 3):
        learner = game.random_learner(random.Random(n), n - 1)
        table = game.table(learner, n)
        result = verdict(table)
        assert (result["among"], result["entries"]) == (among, len(learner))
        assert result["error"] == table["error"]
        table["error"] = str(Fraction(table["error"]) + TINY)
        assert "give the error" in verdict(table)["reason"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"entries.0.functions.0.0": "11"}, "least loss"),
        ({"entries.0.functions.0.0": "10", "among": "proper"}, "not a hypothesis"),
        ({"entries.0.functions.0.0": "10", "among": "all"}, "give the error"),
        ({"entries.0.predict": [{"0": "1"}] * 2, "among": "all"}, "must have functions"),
        ({"among": "given"}, "must be one of"),
        ({"version": 1}, "unknown key"),
    ],
)
def test_a_changed_table_is_rejected(changes, reason):
    assert reason in verdict(changed(closure("table"), changes))["reason"]


def test_a_table_says_what_it_keeps_to(run):
    assert checked(closure("table")).among == "erm"
    assert "a hypothesis of least loss" in shown(run, closure("table"))[2]


def places(node):
    """Each list or object in a document, with each of its keys."""
    if isinstance(node, list | dict):
        for key in range(len(node)) if isinstance(node, list) else node:
            yield node, key
            yield from places(node[key])


@pytest.mark.parametrize("objective", [*OBJECTIVES, "table"])
def test_a_value_of_the_wrong_type_is_rejected_anywhere(objective):
    epsilon = Fraction(1, 2) if objective == "failure" else None
    game = Game(["0", "1"], objective, epsilon=epsilon)
    document = closure("table") if objective == "table" else random_document(game, 1)
    for node, key in places(document):
        kept = node[key]
        for stranger in (1.0, {"x": []}, [[[]]]):
            node[key] = stranger
            assert not verdict(document)["valid"], (key, stranger)
        node[key] = kept
    assert verdict(document)["valid"]


def chain(document, depth):
    return changed(document, {"results.0.cells.0.tree": [[0, 1]] * depth + [None] * (depth + 1)})


def test_a_deep_tree_needs_no_recursion_and_no_arithmetic_below_the_claim():
    assert verdict(chain(closure(), 30_000))["valid"]


def one_hypothesis(points, m, objective="risk", total=1):
    """A small file about a class with one row, which is defined at its first point alone."""
    epsilon = Fraction(1, 2) if objective == "failure" else None
    game = Game(["0" + "*" * (points - 1)], objective, epsilon=epsilon)
    result = game.result(0, {(): {("0",) * points: 1}}, [], {game.rows[0]: [None]}, (0, 0))
    changes = {"examples": m, "learner.0.train": [["x1", "0", m]]}
    prior = [[1, [["x1", "0", total]]]]
    return game.document(changed(result | {"prior": prior}, changes))


def many_totals(size):
    prior = [[1, [["x1", "0", 10**6 + i]]] for i in range(size)]
    return changed(one_hypothesis(1, 1000), {"results.0.prior": prior})


def deep_failure(depth):
    """No bound meets the claim, so every cell on the way down is computed."""
    tree = [[1, 0], None] * depth + [None]
    changes = {"results.0.cells.0.tree": tree, "results.0.upper": "-1", "epsilon": "-1"}
    return changed(majority(41), changes)


@pytest.mark.parametrize(
    ("make", "small", "large"),
    [
        (lambda m: one_hypothesis(2, m), 1000, 10**12),
        (lambda m: one_hypothesis(2, m, total=10**50), 100, 10**6),
        (lambda points: one_hypothesis(points, 1, "failure"), 8, 40),
        (many_totals, 3, 1000),
        (deep_failure, 30, 3000),
    ],
)
def test_work_that_outgrows_the_file_is_given_up(monkeypatch, make, small, large):
    monkeypatch.setattr(checker, "FREE_STEPS", checker.FREE_STEPS // 100)
    result = verdict(make(small))
    assert result["valid"] or "the learner gives 1, more than -1" in result["reason"]
    with pytest.raises(checker.TooCostly, match="--no-limit"):
        verdict(make(large))


def test_waiting_cells_need_room(monkeypatch):
    monkeypatch.setattr(checker, "LAYER_BYTES", 20_000)
    assert verdict(majority(5))["valid"]
    with pytest.raises(checker.TooCostly, match="memory"):
        verdict(majority(67))
