"""Each way in which a file can be invalid, and the reason that it gets."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oig
from oig import checker
from oig.labels import normalise
from tests.checker.documents import changed, claim, no_edge, one_edge, stored_table, with_matrix
from tests.test_checker import places, verdict

DOCUMENTS = [one_edge, with_matrix, stored_table]
PREDICTION = "fractional.orientation.0.2"


def claiming(kind, lower, upper):
    return {f"{kind}.{key}": value for key, value in claim(lower, upper).items()}


REFUSALS = {
    one_edge: [
        ({"format": "oig-checkpoint"}, "neither"),
        ({"version": 0}, "version must be an integer from 1"),
        ({"version": 4, "new": 1}, "later checker"),
        ({"points": []}, "at least one"),
        ({"points": ["x1", "x1"]}, "points must be distinct"),
        ({"labels": ["0", "1", "0"]}, "labels must be distinct"),
        ({"labels": ["0", "1", "*"]}, "* is not a label"),
        ({"labels": ["0", "1", " * "]}, "* is not a label"),
        ({"hypotheses": []}, "no hypothesis"),
        ({"hypotheses.0": "00"}, "must be a list"),
        ({"hypotheses.0": ["0"]}, "length 2, not 1"),
        ({"hypotheses.0": ["0", "0", "0"]}, "length 2, not 3"),
        ({"hypotheses.0.1": "2"}, "'2' is not a label"),
        ({"hypotheses": [["*", "0"], ["0", "*"]]}, "no hypothesis is defined"),
        ({"list_size": 0}, "from 1"),
        ({"sample": []}, "sample is empty"),
        ({"sample.1": "x3"}, "'x3' is not a point"),
        ({"sample": ["x1", "x2", "x2"]}, "not the graph's edges"),
        ({"agnostic": True}, "not the graph's edges"),
        ({"fractional.orientation": []}, "not the graph's edges"),
        ({"fractional.orientation.0.0": 0}, "not the graph's edges"),
        ({"fractional.orientation.0.1": 1}, "not the graph's edges"),
        ({"fractional.orientation.0.0": -1}, "from 0"),
        ({"fractional.orientation.0.1": -1}, "from 0"),
        ({"fractional.orientation.0": [1, 0]}, "length 3"),
        ({"integral.orientation": [[1, 0, {"1": "1"}]] * 2}, "oriented twice"),
        ({"integral.orientation.0.2": {"0": "1/2", "1": "1/2"}}, "randomized"),
        ({PREDICTION: {"0": "3/2", "1": "-1/2"}}, "outside [0, 1]"),
        ({PREDICTION: {"0": "1", "1": "1", "2": "-1"}, "labels": [*"012"]}, "outside [0, 1]"),
        ({PREDICTION: {"0": "2"}, "list_size": 2}, "outside [0, 1]"),
        ({PREDICTION: {"0": "1", "1": "1"}}, "do not add up to 1"),
        ({PREDICTION: {"0": "1/2"}}, "do not add up to 1"),
        ({PREDICTION: {}}, "do not add up to 1"),
        ({PREDICTION: {"0": "1", "1": "1", "2": "1/9"}, "labels": [*"012"], "list_size": 2}, "too much"),
        ({PREDICTION: {"*": "1"}}, "'*' is not a label"),
        *[({PREDICTION: {"0": text}}, "fraction") for text in ["1.0", "1/0", "1/00", " 1", "1\n", "١", "1e0", "-1/-1", ""]],
        ({"fractional.witness": []}, "witness is empty"),
        ({"fractional.witness.1.0": 0}, "repeats a vertex"),
        ({"fractional.witness.1.0": 2}, "graph lacks"),
        ({"fractional.witness.1.0": -1}, "from 0"),
        ({"fractional.witness.1.1": 0}, "from 1"),
        ({"fractional.witness.1": [1, 1, 1]}, "length 2"),
        ({"fractional.witness.1.1": 2}, "witness gives 1/3, not 1/2"),
        ({"integral.witness": [[0, 1]]}, "witness gives 0, not 1"),
        (claiming("fractional", 0, "1/3"), "orientation gives 1/2, not 1/3"),
        (claiming("fractional", "2/3", 1), "beats the lower bound 2/3"),
        ({"fractional.value": None}, "value is not"),
        ({"fractional.value": "1/3"}, "value is not"),
        ({"fractional.upper": "1"}, "value is not"),
        ({"fractional.status": "bounded"}, "status is wrong"),
        ({"fractional.status": "formula"}, "status is wrong"),
        (claiming("fractional", 0, 1) | {"fractional.status": "certified"}, "status is wrong"),
        ({"integral.status": "claimed"}, "every optimum has a witness"),
    ],
    with_matrix: [
        ({"loss.0.1": "-1"}, "negative"),
        ({"loss.0.1": "-1/4"}, "negative"),
        ({"loss.1.1": "1"}, "true label"),
        ({"loss.0": ["0", "1"]}, "length 3"),
        ({"loss": []}, "length 3"),
        ({"list_size": 2}, "0-1 loss only"),
        ({"fractional.status": "claimed"}, "status is wrong"),
        (claiming("integral", 0, 1) | {"integral.status": "claimed"}, "status is wrong"),
        (claiming("integral", 1, 1) | {"integral.status": "claimed"}, "beats"),
    ],
    stored_table: [
        ({"n": 0}, "from 1"),
        ({"n": 1}, "does not have 0 training"),
        ({"n": 10**30}, "training examples"),
        ({"entries": []}, "table is empty"),
        ({"entries.0.train": None}, "must be a list"),
        ({"entries.1.train": []}, "does not have 1 training"),
        ({"entries.0.train.0": ["x1", "0", "0"]}, "length 2"),
        ({"entries.0.train.0": ["x3", "0"]}, "not a point"),
        ({"entries.0.train.0": ["x1", "*"]}, "not a label"),
        ({"entries.0.test": "x3"}, "not a point"),
        ({"entries.0.test": "x2"}, "repeats an entry"),
        ({"entries.0.predict": {"0": "2", "1": "-1"}}, "outside [0, 1]"),
        ({"labels": [*"012"]}, "missing"),
        ({"deterministic": True}, "randomized"),
        ({"error": "1/4"}, "give the error 3/8, not 1/4"),
        ({"error": "1/2"}, "give the error 3/8, not 1/2"),
        ({"agnostic": False, "hypotheses": [["*", "*"]]}, "no sample"),
    ],
}  # fmt: skip


@pytest.mark.parametrize("make", DOCUMENTS)
def test_the_untouched_documents_are_valid(make):
    assert verdict(make())["valid"] is True


@pytest.mark.parametrize(
    ("make", "changes", "reason"), [(make, *case) for make in REFUSALS for case in REFUSALS[make]]
)
def test_each_refusal(make, changes, reason):
    result = verdict(changed(make(), changes))
    assert result["valid"] is False
    assert reason in result["reason"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("dup_class", "repeats the key 'hypotheses'"),
        ("dup_setting", "repeats the key 'agnostic'"),
        ("extra", "unknown key"),
        ("labels_alias", "'1' and '1.0' are the same"),
        ("sample_map", "the sample must be a list"),
    ],
)
def test_files_that_would_mislead_a_referee(name, reason):
    data = (Path(__file__).parent / "misleading" / f"{name}.json").read_bytes()
    assert reason in checker.check(data)["reason"]


@pytest.mark.parametrize("data", [b"", b"{", b"\xff\xff\xff", b"{}{}", b"[]", b"1", b"{}"])
def test_what_is_no_document(data):
    assert checker.check(data)["valid"] is False


def test_a_certificate_needs_a_solution():
    document = one_edge()
    del document["fractional"]
    assert verdict(document)["integral"]["value"] == "1"
    del document["integral"]
    assert "no solution" in verdict(document)["reason"]


def lookalikes(value):
    """Values of other types, and above all those that Python would treat as this one."""
    others = [None, True, False, 0, 1, 1.0, float("nan"), float("inf"), "", "1", [], {}, [value]]
    if isinstance(value, list):
        others += ["".join(map(str, value)), dict.fromkeys(map(str, value), 1)]
    if isinstance(value, dict):
        others += [list(value.items())]
    if isinstance(value, int):
        others += [float(value), str(value)]
    return [other for other in others if type(other) is not type(value)]


@pytest.mark.parametrize("make", DOCUMENTS)
def test_no_value_may_have_another_type(make):
    document = make()
    for node, key in list(places(document)):
        original = node[key]
        for other in lookalikes(original):
            node[key] = other
            assert not verdict(document)["valid"], (key, other)
        node[key] = original


@pytest.mark.parametrize("make", DOCUMENTS)
def test_no_object_may_gain_or_repeat_a_key(make):
    document = make()
    objects = [node[key] for node, key in places(document) if isinstance(node[key], dict)]
    for node in [document, *objects]:
        for key in list(node):
            node["TWIN"] = node[key]
            assert "'TWIN'" in verdict(document)["reason"]
            repeating = json.dumps(document).replace("TWIN", key)
            assert f"repeats the key '{key}'" in checker.check(repeating.encode())["reason"]
            del node["TWIN"]


@pytest.mark.parametrize("make", DOCUMENTS)
def test_no_key_may_be_missing(make):
    document = make()
    for node, key in list(places(document)):
        if isinstance(node, dict) and key not in ("fractional", "integral"):
            original = node.pop(key)
            assert not verdict(document)["valid"], key
            node[key] = original


SPELLINGS = [
    *["1", "1.0", "1.", "01", "+1", "+", " 1 ", "'1'", "' 1'", "2/2", "1E0", "10e-1", "True", "١", "1,0"],
    *["1.00000000000000000001e+00", "1.00000000000000000001", "1,000", "1000", "1_000", "1e3"],
    *["0", "-0", "false", "-1", "-", "−1", "1/2", ".5", "0,5", "1/0", "2/0", "'1", "1'", "''", "(1)", "'1)", "(1'"],
    *["a", "A", " a", "'a'", "1e1000", "10e999", "1" * 801, "+" + "1" * 801],
]  # fmt: skip


def test_labels_are_the_same_just_when_oig_reads_them_so():
    for i, first in enumerate(SPELLINGS):
        for second in SPELLINGS[:i]:
            differ = normalise(first) != normalise(second)
            assert verdict(no_edge([first, second]))["valid"] == differ, (first, second)


@settings(max_examples=500)
@given(st.text("01.,/+-e' −", min_size=1, max_size=6))
def test_a_label_means_what_oig_would_write(label):
    try:
        written = str(normalise(label))
    except oig.InputError:
        written = label.strip()
    assert checker.meaning(label) == written


def test_a_float_past_the_largest_is_text():
    assert verdict(no_edge(["9" * 300 + "." + "0" * 16 + "e+99", "0"]))["valid"]


def test_a_reason_is_one_short_line():
    reason = verdict(changed(one_edge(), {"sample.0": "\n\x1b[2J" * 1000}))["reason"]
    assert reason.isprintable()
    assert len(reason) < 100
