"""Evidence on multisets, and integral bounds by rounding, against the graph on the slots."""

import json
import random
from collections import Counter
from fractions import Fraction as F
from pathlib import Path

import pytest

import oig
from oig import checker
from tests import brute
from tests.checker import documents
from tests.checker.documents import changed, claim, rounding, second_version
from tests.checker.test_definitions import Case, written
from tests.test_checker import verdict


def multiset_of(labelling, sample):
    """The labelling in which the labels of each point's copies never fall."""
    return tuple(y for _, y in sorted(zip(map(sample.index, sample), labelling, strict=True)))


@pytest.mark.parametrize("seed", range(150))
def test_multisets_prove_what_they_give_on_the_slots(seed):
    case = Case(seed, points=3)
    case.agnostic = True
    rng = case.rng
    points = rng.sample(range(case.points), case.points)
    slots = rng.randint(1, 5 if len(case.labels) < 4 else 4)
    sample = sorted(rng.choices(points, k=slots), key=points.index)
    credit = case.credits(sample)
    labellings = Counter(multiset_of(v, sample) for v in credit)
    vertices = sorted(labellings)

    predictions = {}
    load = {v: -c for v, c in credit.items()}
    for i, members in brute.edges(credit):
        least = min(vertices.index(multiset_of(v, sample)) for v in members)
        name = sample.index(sample[i]), least
        chances = predictions.setdefault(name, case.prediction(sure=False))
        for v in members:
            load[v] += case.pays(chances, v[i])
    upper = max(load.values())

    weights = {m: rng.randint(1, 5) for m in rng.sample(vertices, rng.randint(1, len(vertices)))}
    share = {m: F(weights.get(m, 0), count) for m, count in labellings.items()}
    lower = case.weighted_bound(credit, {v: share[multiset_of(v, sample)] for v in credit})

    orientation = [[*name, written(chances)] for name, chances in predictions.items()]
    rng.shuffle(orientation)
    witness = [[vertices.index(m), weight] for m, weight in weights.items()]
    evidence = documents.solution(lower - 1, upper + 1, witness, orientation)
    document = documents.certificate(case.task(), brute.names(sample), fractional=evidence)
    result = verdict(second_version(document, fractional="multisets"))
    assert result["fractional"] == claim(lower, upper) | {"evidence": "multisets", "unproved": None}
    assert (result["vertices"], result["edges"]) == (len(credit), len(brute.edges(credit)))


def two_copies():
    """The constants on two copies of a point. The vertices are 00, 01 and 11."""
    orientation = [[0, 0, {"0": "3/4", "1": "1/4"}], [0, 1, {"0": "1/4", "1": "3/4"}]]
    evidence = documents.solution("1/2", "1/2", [[0, 1], [1, 2], [2, 1]], orientation)
    task = documents.task(["00", "11"], agnostic=True)
    document = documents.certificate(task, ["x1", "x1"], fractional=evidence)
    return second_version(document, fractional="multisets")


def rounded():
    return two_copies() | {"integral": rounding(1, 1)}


def rounded_under_a_matrix():
    """The fractional optimum is 15/32, a prediction's losses add up to 5/4, and each is in 1/4."""
    return second_version(documents.with_matrix()) | {"integral": rounding("1/2", "3/2")}


REFUSALS = {
    two_copies: [
        ({"hypotheses": ["00"]}, "witness gives 0, not 1/2"),
        ({"fractional.witness.1.1": 1}, "witness gives 1/3, not 1/2"),
        ({"fractional.witness.2.0": 3}, "graph lacks"),
        ({"fractional.orientation.0.2": {"0": "1"}}, "orientation gives 3/4, not 1/2"),
        ({"fractional.orientation.1.0": 1}, "not the graph's edges"),
        ({"fractional.orientation.1.1": 2}, "not the graph's edges"),
        ({"fractional.orientation.1.1": 0}, "oriented twice"),
        ({"sample": ["x1", "x2"]}, "not the graph's edges"),
        ({"sample": ["x1"] * 20_000 + ["x2"] * 20_000}, "not the graph's edges"),
        ({"sample": ["x1", "x2", "x1"]}, "must be consecutive"),
        ({"agnostic": False}, "agnostic setting only"),
        ({"fractional.evidence": "edges"}, "not the graph's edges"),
        ({"integral": two_copies()["fractional"]}, "no evidence for the integral"),
    ],
    rounded: [
        ({"integral": rounding(0, 0)}, "rounding gives 1, not 0"),
        ({"integral": rounding(2, 2)}, "rounding beats the lower bound 2"),
        ({"integral.status": "certified"}, "status is wrong"),
        ({"integral.status": "claimed"}, "status is wrong"),
        ({"integral.status": "bounded"}, "status is wrong"),
        ({"integral.orientation": []}, "must be null"),
        ({"integral.witness": [[0, 1]]}, "must be null"),
    ],
    rounded_under_a_matrix: [
        ({"integral": rounding("1/2", "5/4")}, "rounding gives 3/2, not 5/4"),
        ({"integral": rounding("3/4", "3/2")}, "rounding gives 1/2, not 3/4"),
        ({"integral": rounding("3/2", "3/2") | {"status": "claimed"}}, "status is wrong"),
        ({"integral.status": "formula"}, "status is wrong"),
    ],
}


@pytest.mark.parametrize(
    ("make", "changes", "reason"),
    [(make, *refusal) for make, refusals in REFUSALS.items() for refusal in refusals],
)
def test_a_wrong_file_is_refused(make, changes, reason):
    assert verdict(make())["valid"]
    assert reason in verdict(changed(make(), changes))["reason"]


def test_multisets_that_outgrow_the_file_are_given_up():
    k = 3000
    orientation = [[0, v, {"0": "1"}] for v in range(k)]
    document = changed(two_copies(), {"fractional.orientation": orientation})
    with pytest.raises(checker.TooCostly):
        verdict(document | {"labels": list(map(str, range(k))), "hypotheses": [["0", "0"]]})


def test_each_optimum_has_its_own_graph():
    orientation = [[slot, v, {"0": "1"}] for slot, v in [(0, 0), (0, 1), (1, 0), (1, 2)]]
    on_slots = documents.solution(1, 2, [[v, 1] for v in range(4)], orientation)
    result = verdict(two_copies() | {"integral": on_slots | {"evidence": "edges"}})
    assert result["fractional"]["value"] == "1/2"
    assert (result["integral"]["lower"], result["integral"]["upper"]) == ("1", "2")


def test_rounding_needs_a_fractional_solution():
    document = rounded()
    del document["fractional"]
    assert "no fractional solution" in verdict(document)["reason"]


def test_rounding_is_never_called_certified(run):
    Path("c.json").write_text(json.dumps(rounded()))
    assert run("check c.json --json")["integral"]["status"] == "formula"
    assert run("check c.json").splitlines()[1:3] == [
        "proved: the fractional optimum is 1/2",
        "follows from the fractional bounds by rounding: the integral optimum is 1",
    ]
    checked = oig.check("c.json")
    assert (checked.fractional.evidence, checked.integral.evidence) == ("multisets", "rounding")
    assert verdict(rounded_under_a_matrix())["integral"]["status"] == "bounded"


def test_rounding_starts_from_what_was_proved_and_not_from_what_was_claimed():
    document = rounded()
    document["fractional"] |= claim(-5, 5)
    assert verdict(document)["integral"]["value"] == "1"


def test_t_adds_up_a_row_of_the_matrix_and_not_a_column():
    loss = [[0, 4, 6], [2, 0, 2], [2, 2, 0]]
    task = documents.task(["0"], "012", loss=loss)
    fractional = documents.solution(0, 0, [[0, 1]], [])
    document = second_version(documents.certificate(task, ["x1"], fractional=fractional))
    assert verdict(document | {"integral": rounding(0, 99)})["integral"]["upper"] == "10"


@pytest.mark.parametrize("seed", range(40))
def test_the_rounded_bounds_hold_the_integral_optimum(seed):
    rng = random.Random(seed)
    agnostic = rng.random() < 0.5
    labels = [0, 1] if agnostic else [0, 1, 2]
    rows = brute.random_rows(seed, 2, labels)
    credit = brute.credits(rows, labels, [0, 1], agnostic)
    vertices = sorted(credit)
    list_size = rng.choice([1, 1, 2])
    orientation = [
        [i, vertices.index(members[0]), {str(v[i]): str(min(1, F(list_size, len(members)))) for v in members}]
        for i, members in brute.edges(credit)
    ]  # fmt: skip
    fractional = documents.solution(-9, 9, [[v, 1] for v in range(len(vertices))], orientation)
    task = documents.task(rows, labels, agnostic, list_size=list_size)
    document = second_version(documents.certificate(task, ["x1", "x2"], fractional=fractional))
    result = verdict(document | {"integral": rounding(-9, 9)})
    best = brute.best_integral(credit, labels, list_size=list_size)
    assert F(result["integral"]["lower"]) <= best <= F(result["integral"]["upper"])
    for side in ("lower", "upper"):
        assert 0 <= F(result["integral"][side]) - F(result["fractional"][side]) < 1
