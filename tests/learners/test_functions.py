"""Users' functions, whose answers must rest on neither hidden randomness nor an unasked order."""

import random
from fractions import Fraction as F
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import oig

H = oig.load("intervals:5")
ROWS = sorted((dict(zip(H.points, row, strict=True)) for row in H), key=lambda h: -sum(h.values()))


def largest(train, point):
    """The ERM that takes the largest consistent interval."""
    examples = set(train)
    return next(h for h in ROWS if all(h[x] == y for x, y in examples))[point]


def majority_of_three(train, point):
    third = len(train) // 3
    parts = train[:third], train[third : 2 * third], train[2 * third :]
    return int(sum(largest(part, point) for part in parts) >= 2)


@pytest.mark.parametrize(
    ("function", "symptom"),
    [
        (lambda train, x: random.randrange(2), "global random"),
        (lambda train, x: int(np.random.random() < 1e-9), "global random"),
        (lambda counts, x: dict(counts.keys()).get(x, random.random() < 0), "global random"),
        (lambda train, x: random.SystemRandom().randrange(2), "different answers|order"),
        (lambda counts, x: random.SystemRandom().randrange(2), "different answers"),
    ],
)
def test_hidden_randomness_is_refused(function, symptom):
    with pytest.raises(oig.InputError, match=symptom):
        oig.score(H, function, 3)
    with pytest.raises(oig.InputError, match=symptom):
        oig.pac_experiment(H, 0.2, 0.1, learner=function, trials=2)


def test_a_dependence_on_order_is_a_question():
    def fussy(train, point):
        assert train == sorted(train)
        return 0

    for function in (majority_of_three, fussy):
        with pytest.raises(oig.InputError, match=r'"random".*"sorted"'):
            oig.score(H, function, 5)
        with pytest.raises(oig.InputError, match=r'"random".*"sorted"'):
            oig.pac_experiment(H, 0.2, 0.1, learner=function, trials=1)
    assert oig.score(H, fussy, 4, order="sorted").error == 1


def test_sums_of_floats_may_depend_on_order():
    def smooth(train, point):
        p = sum(0.1 / int(x[1]) for x, _ in train)
        return {0: 1 - p, 1: p}

    assert oig.score(H, smooth, 4).error < 1


def test_majority_of_three_learns_from_shuffled_examples():
    failures = [
        oig.pac_experiment(
            H, 0.1, 0.05, learner=majority_of_three, order=order, trials=2
        ).failures()
        for order in ("sorted", "random")
    ]
    assert failures == [2, 0]


@pytest.mark.parametrize("seed", range(6))
def test_the_random_order_law_is_the_mean_over_all_permutations(seed):
    train = oig.Distribution.uniform(H, seed + 3).draw(5, seed)
    learner = oig.learner_from(majority_of_three, H, order="random")
    for x in H.points:
        ones = sum(majority_of_three(list(order), x) for order in permutations(train))
        assert learner.predict_proba(train, x)[1] == F(ones, 120)


def test_the_command_takes_an_order(run):
    Path("mine.py").write_text("def last(train, x):\n    return train[-1][1]")
    command = "constants:1 --agnostic --learner mine.py:last --n 3"
    assert "order" in run(f"score {command}", status=2)
    assert run(f"score {command} --order sorted --json")["error"] == "2/3"
    assert run(f"export {command} --order random -o t.json --json")["error"] == "1/3"
