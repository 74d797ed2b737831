"""Evidence by states, and the compact rows that come with it, against the definitions."""

import json
import math
import random
import subprocess
import sys
import tracemalloc
from fractions import Fraction as F
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog

import oig
from oig import checker
from tests import brute
from tests.checker import documents
from tests.checker.documents import changed, claim
from tests.test_checker import places, verdict

FAR = 10**6  # bounds that any evidence here implies


def by_states(rows, sample=None, order=None, witness=None, labels="01", list_size=1):
    """A certificate that claims next to nothing, so that the verdict shows what is proved."""
    task = documents.task(rows, labels, agnostic=True, list_size=list_size)
    sample = sample or task["points"]
    evidence = documents.solution(-FAR, FAR, witness, order or list(dict.fromkeys(sample)))
    document = documents.certificate(task, sample, fractional=evidence)
    return documents.second_version(document, fractional="states")


def proved(document):
    result = verdict(document)["fractional"]
    return F(result["lower"]), F(result["upper"])


def claiming(document, lower, upper):
    return document | {"fractional": document["fractional"] | claim(lower, upper)}


def best_learner_of_earlier_slots(credit, k, list_size):
    """The least largest load, as a linear program in the chance of each label after each prefix."""
    n = len(next(iter(credit)))
    prefixes = [prefix for size in range(n) for prefix in product(range(k), repeat=size)]
    first = {prefix: k * i for i, prefix in enumerate(prefixes)}
    matrix = np.zeros((len(credit) + len(prefixes), k * len(prefixes) + 1))
    for row, v in zip(matrix, credit, strict=False):
        row[[first[v[:i]] + v[i] for i in range(n)]] = -1
        row[-1] = -1
    for row, start in zip(matrix[len(credit) :], first.values(), strict=True):
        row[start : start + k] = 1
    limits = [c - n for c in credit.values()] + [list_size] * len(prefixes)
    chances = [(0, 1)] * (k * len(prefixes))
    return linprog([0] * len(chances) + [1], matrix, limits, bounds=[*chances, (None, None)]).fun


@pytest.mark.parametrize("seed", range(120))
def test_the_bounds_are_the_products_density_and_the_best_learners_load(seed):
    rng = random.Random(seed)
    k = rng.randint(1, 4)
    labels = list(range(k))
    list_size = rng.choice([1, 1, 2, 3])
    rows = brute.random_rows(seed, 4, labels * 3 + rng.choice([[], ["*"]]))
    sample = rng.choices(range(4), k=rng.randint(1, {1: 6, 2: 6, 3: 4, 4: 3}[k]))
    order = rng.sample(sorted(set(sample)), len(set(sample)))
    subsets = [labels] * len(sample)
    witness = None
    if rng.random() < 0.7:
        subsets = [rng.sample(labels, rng.randint(1, k)) for _ in sample]
        witness = [list(map(str, subset)) for subset in subsets]
    document = by_states(rows, brute.names(sample), brute.names(order), witness, labels, list_size)

    lower, upper = proved(document)
    credit = brute.credits(rows, labels, sample, agnostic=True)
    assert lower == brute.density(credit, list(product(*subsets)), list_size)
    in_order = brute.credits(rows, labels, sorted(sample, key=order.index), agnostic=True)
    assert float(upper) == pytest.approx(best_learner_of_earlier_slots(in_order, k, list_size))
    if len(credit) <= 9:
        assert lower <= brute.max_density(credit, list_size) <= upper

    result = verdict(claiming(document, lower, upper))
    assert result["fractional"] == claim(lower, upper) | {"evidence": "states", "unproved": None}
    assert (result["vertices"], result["edges"]) == (len(credit), len(brute.edges(credit)))
    hair = F(1, 10**40)
    assert not verdict(claiming(document, lower + hair, FAR))["valid"]
    assert not verdict(claiming(document, -FAR, upper - hair))["valid"]


@pytest.mark.parametrize("seed", range(60))
def test_runs_of_equal_and_opposite_columns_give_the_cubes_density(seed):
    rng = random.Random(seed)
    cells = rng.choice(["01", "0011*"])
    columns = ["".join(rng.choices(cells, k=5))]
    for _ in range(4):
        last = columns[-1]
        opposite = last.translate(str.maketrans("01", "10"))
        nearly = rng.choice("01*") + rng.choice([last, opposite])[1:]
        columns.append(rng.choice([last, opposite, nearly, "".join(rng.choices(cells, k=5))]))
    rows = list(zip(*columns, strict=True))
    sample = [*range(5), *rng.choices(range(5), k=rng.randint(0, 3))]
    rng.shuffle(sample)
    credit = brute.credits(rows, "01", sample, agnostic=True)
    density = brute.density(credit, list(credit))
    document = by_states(rows, brute.names(sample), brute.names(range(5)))
    assert proved(document) == (density, density)


def thresholds(m):
    return ["0" * i + "1" * (m - i) for i in range(m + 1)]


def intervals(m):
    ends = combinations_with_replacement(range(m + 1), 2)
    return ["0" * a + "1" * (b - a) + "0" * (m - b) for a, b in ends]


def test_values_from_the_random_walk():
    assert proved(by_states(thresholds(32))) == (F(17387629027, 2**32),) * 2
    assert proved(by_states(intervals(32))) == (F(13215808865, 2**31),) * 2


def test_a_run_agrees_with_its_slots_one_by_one():
    sample = ["x1", "x2", "x3"] * 30
    by_slots = by_states(thresholds(3), sample, witness=[["1", "0"]] * len(sample))
    assert proved(by_states(thresholds(3), sample)) == proved(by_slots)


def half_the_mean_distance_of_a_walk(n):
    """The optimum of the two constants on an even number of slots."""
    return F(n * math.comb(n, n // 2), 2 ** (n + 1))


def test_many_equal_and_opposite_columns_are_one_step():
    n = 6000
    document = by_states(["01" * (n // 2), "10" * (n // 2)])
    assert proved(document) == (half_the_mean_distance_of_a_walk(n),) * 2


def test_counts_and_bounds_may_have_more_digits_than_python_prints(tmp_path):
    n = 15_000
    path = tmp_path / "c.json"
    path.write_text(json.dumps(by_states(["0", "1"], ["x1"] * n)))
    checked = oig.check(path)
    assert checked.fractional.value == half_the_mean_distance_of_a_walk(n)
    assert (checked.report["vertices"], checked.report["edges"]) == (2**n, n * 2 ** (n - 1))
    assert "≈48.8" in repr(checked)
    assert repr(checked.fractional).endswith("evidence='states')")

    command = [sys.executable, "-m", "oig", "check", str(path), "--json"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    with checker.exact_and_quick():
        assert json.loads(printed) == checked.report


def test_a_huge_graph_is_shown_briefly(run):
    Path("c.json").write_text(json.dumps(by_states(["0", "1"], ["x1"] * 15_000)))
    assert "2.8e4515 vertices" in run("check c.json").splitlines()[0]


def three_labels():
    """The optimum is 1/2 on each point, and the whole graph's density is less."""
    document = by_states(["00", "01", "10", "11"], witness=[["0", "1"], ["1", "0"]], labels="012")
    return claiming(document, 1, 1)


def two_labels():
    return claiming(by_states(thresholds(2)), "3/4", "3/4")


ORDER = "fractional.orientation"
WITNESS = "fractional.witness"
REFUSALS = {
    two_labels: [
        ({"hypotheses": ["11", "01"]}, "beats the lower bound 3/4"),
        ({"hypotheses": ["11", "01", "00", "10"]}, "orientation gives 1, not 3/4"),
        ({"sample": ["x1", "x2", "x2"]}, "gives 7/8, not 3/4"),
        ({ORDER: ["x1"]}, "each point of the sample once"),
        ({ORDER: ["x1", "x1"]}, "each point of the sample once"),
        ({ORDER: ["x1", "x2", "x1"]}, "each point of the sample once"),
        ({"sample": ["x1", "x1"]}, "each point of the sample once"),
        ({ORDER: ["x1", "x3"]}, "'x3' is not a point"),
        ({ORDER: [0, 1]}, "must be a string"),
        ({ORDER: None}, "the order must be a list"),
        ({"agnostic": False}, "agnostic setting only"),
        ({"loss": [["0", "1"], ["1", "0"]]}, "0-1 loss only"),
        ({"list_size": 2}, "beats"),
        ({"fractional.status": "formula"}, "status is wrong"),
        ({"fractional.status": "claimed"}, "status is wrong"),
        ({"fractional.evidence": "edges"}, "not the graph's edges"),
        ({"fractional.evidence": "rounding"}, "no evidence for the fractional"),
        ({"fractional.evidence": "trust"}, "no evidence for the fractional"),
        ({"fractional.evidence": None}, "must be a string"),
        ({"integral": two_labels()["fractional"]}, "no evidence for the integral"),
        ({"fractional": documents.one_edge()["fractional"]}, "lacks the key 'evidence'"),
        ({"version": 1}, "a hypothesis must be a list"),
        ({"version": 1, "hypotheses": [["0", "0"]]}, "unknown key 'evidence'"),
        ({"hypotheses.0": "1"}, "length 2, not 1"),
        ({"hypotheses.0": "12"}, "'2' is not a label's digit"),
        ({"hypotheses.0": "1١"}, "not a label's digit"),
        ({"hypotheses.0": 11}, "must be a list"),
        ({"labels": list(map(str, range(37)))}, "must be a list"),
    ],
    three_labels: [
        ({WITNESS: None}, "witness gives 2/3, not 1"),
        ({f"{WITNESS}.0": ["0"]}, "witness gives 1/2, not 1"),
        ({f"{WITNESS}.0": []}, "at least one"),
        ({f"{WITNESS}.0": ["0", "1", "1"]}, "distinct"),
        ({f"{WITNESS}.0": ["0", "*"]}, "'*' is not a label"),
        ({f"{WITNESS}.0": "01"}, "must be a list"),
        ({WITNESS: [["0", "1"]]}, "length 2, not 1"),
        ({"hypotheses.0": "22"}, "beats the lower bound 1"),
    ],
}


@pytest.mark.parametrize(
    ("make", "changes", "reason"),
    [(make, *refusal) for make, refusals in REFUSALS.items() for refusal in refusals],
)
def test_a_wrong_file_is_refused(make, changes, reason):
    assert verdict(make())["valid"]
    assert reason in verdict(changed(make(), changes))["reason"]


@pytest.mark.parametrize("junk", [None, True, -1, 0.5, "0" * 9, [[]], {"0": []}])
def test_junk_anywhere_is_invalid(junk):
    for index in range(len(list(places(three_labels())))):
        document = three_labels()
        node, key = list(places(document))[index]
        if key != "engine" and node[key] is not junk:
            node[key] = junk
            assert not verdict(document)["valid"], key


def test_a_digit_is_a_labels_index_and_a_row_may_still_be_a_list():
    labels = [str(y) for y in reversed(range(36))]
    document = by_states([["0"], ["25"]], witness=[["0", "25"]], labels=labels)
    assert document["hypotheses"] == ["z", "a"]
    assert proved(document) == (F(1, 2), F(1, 2))
    assert proved(changed(document, {"hypotheses.0": ["0"]})) == (F(1, 2), F(1, 2))


def test_tables_have_no_third_version():
    assert "later checker" in verdict(documents.stored_table() | {"version": 3})["reason"]


def shuffled(m):
    return brute.names(random.Random(0).sample(range(m), m))


def unstructured(m, labels):
    rng = random.Random(0)
    return by_states([rng.choices(labels, k=m) for _ in range(30)], labels=labels)


@pytest.mark.parametrize(
    "document",
    [
        by_states(thresholds(60), order=shuffled(60)),
        unstructured(60, "01"),
        unstructured(60, "012"),
        by_states(thresholds(2), ["x1", "x2"] * 2000),
    ],
)
def test_states_that_swell_are_given_up_within_bounded_memory(monkeypatch, document):
    monkeypatch.setattr(checker, "FREE_STEPS", 3_000_000)
    monkeypatch.setattr(checker, "LAYER_BYTES", 5_000_000)
    monkeypatch.setattr(checker, "STEPS_PER_BYTE", 0)
    assert verdict(by_states(thresholds(60)))["valid"]
    tracemalloc.start()
    try:
        with pytest.raises(checker.TooCostly, match="--no-limit"):
            verdict(document)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2 * checker.LAYER_BYTES


def test_a_long_file_earns_no_room_for_a_wide_layer(monkeypatch):
    monkeypatch.setattr(checker, "LAYER_BYTES", 50_000)
    assert verdict(by_states(thresholds(14)))["valid"]
    data = json.dumps(unstructured(14, "01")).encode()
    with pytest.raises(checker.TooCostly, match="states are too many"):
        checker.check(data)
    assert checker.check(data, limited=False)["valid"]
