import json
from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oig import checker

STORED = Path(__file__).parent / "stored"


def verdict(document):
    return checker.check(json.dumps(document).encode())


@pytest.mark.parametrize(
    "arguments",
    [
        "warmuth --sample x3,x1,x2",
        "thresholds:3 --agnostic --sample x2:3,x1:2,x3",
        "thresholds:70",
        "hexagon --agnostic",
        "rows:010",
        "rows:0*,*1,22 --agnostic --loss absolute",
        "rows:00,10,20,01,11,22 --list-size 2",
        "rows:00,01,02,11,12,22 --loss squared --sample x2,x1",
        "rows:00,01,02,11,12,22 --loss squared --agnostic",
    ],
)
def test_the_checker_confirms_the_solver(run, arguments):
    solved = run(f"solve {arguments} --certificate c.json --json")
    checked = run("check c.json --json")
    assert checked["fractional"]["value"] == solved["fractional"]["value"]
    assert checked["integral"]["upper"] == solved["integral"]["upper"]
    assert (checked["integral"]["status"] == "certified") == (
        solved["integral"]["status"] == "certified"
    )


@pytest.mark.parametrize(
    ("arguments", "evidence", "status"),
    [
        ("intervals:40", "states", 0),
        ("thresholds:3 --sample x2:30,x1:20,x3", "states", 0),
        ("rising:12,3 --engine states", "states", 3),
        ("rows:0*1,*10,221 --list-size 2 --engine states --sample x3:2,x1:3,x2", "states", 0),
        ("rows:0,1,2 --sample x1:20", "multisets", 0),
        ("rows:01,1*,22 --loss squared --sample x2:9,x1:8", "multisets", 3),
    ],
)
def test_the_checker_confirms_the_solver_without_the_cube(run, arguments, evidence, status):
    solved = run(f"solve {arguments} --agnostic --certificate c.json --json", status=status)
    checked = run("check c.json --json")
    assert checked["fractional"]["evidence"] == evidence
    assert checked["integral"]["evidence"] == "rounding"
    assert (checked["vertices"], checked["edges"]) == (solved["vertices"], solved["edges"])
    for kind in ("fractional", "integral"):
        for key in ("value", "lower", "upper", "status"):
            assert checked[kind][key] == solved[kind][key]


def flip_heads(c):
    for edge in c["integral"]["orientation"]:
        edge[2] = {"0" if edge[0] % 2 else "1": "1"}


TAMPERINGS = {
    "flipped heads": (flip_heads, "orientation gives"),
    "missing edge": (lambda c: c["integral"]["orientation"].pop(), "not the graph's edges"),
    "bad sum": (lambda c: c["fractional"]["orientation"][0][2].popitem(), "add up"),
    "wrong subset": (lambda c: c["fractional"]["witness"].pop(), "witness gives"),
    "low claim": (lambda c: c["fractional"].update(value="1/2", lower="1/2", upper="1/2"), "gives"),
    "high claim": (lambda c: c["integral"].update(value="2", lower="2", upper="2"), "beats"),
    "wrong value": (lambda c: c["fractional"].update(value="1/2"), "value"),
    "changed class": (lambda c: c["hypotheses"].pop(2), "edges"),
    "changed sample": (lambda c: c["sample"].append("x1"), "edges"),
    "later version": (lambda c: c.update(version=4), "later"),
}


@pytest.mark.parametrize("name", TAMPERINGS)
def test_tampering_is_caught(run, name):
    run("solve thresholds:5 --certificate c.json")
    certificate = json.loads(Path("c.json").read_text())
    tamper, reason = TAMPERINGS[name]
    tamper(certificate)
    Path("c.json").write_text(json.dumps(certificate))
    assert reason in run("check c.json --json", status=1)["reason"]


def test_tampered_dual_weights_are_caught():
    certificate = json.loads((STORED / "certificate-1.json").read_text())
    assert verdict(certificate)["fractional"]["value"] == "15/32"
    certificate["fractional"]["witness"][0][1] += 50
    assert "witness gives" in verdict(certificate)["reason"]


@pytest.mark.parametrize(
    ("name", "lower", "upper"),
    [("2", "9/7", "9/7"), ("2-states", "23/36", "2/3"), ("2-multisets", "315/256", "315/256")],
)
def test_stored_certificates_of_version_2_open(name, lower, upper):
    proved = checker.check((STORED / f"certificate-{name}.json").read_bytes())["fractional"]
    assert (proved["lower"], proved["upper"]) == (lower, upper)


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.fractions(0, 2).map(str),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("01"), inner),
    max_leaves=4,
)


@settings(max_examples=400)
@given(st.data(), JUNK)
def test_fuzzed_evidence_never_proves_another_value(data, junk):
    certificate = json.loads((STORED / "certificate-1.json").read_text())
    evidence = data.draw(st.booleans())
    node, key = data.draw(
        st.sampled_from([*places(certificate["fractional"] if evidence else certificate)])
    )
    node[key] = junk
    result = verdict(certificate)
    assert result["valid"] or result["reason"]
    if result["valid"] and evidence:
        assert F(result["fractional"]["lower"]) <= F(15, 32) <= F(result["fractional"]["upper"])


def test_a_claim_is_never_taken_on_trust(run):
    run("solve cube:3 --certificate c.json")
    forged = json.loads(Path("c.json").read_text())
    for edge in forged["integral"]["orientation"]:
        edge[2] = {"1": "1"}
    forged["integral"] |= {"value": "3", "lower": "3", "upper": "3", "status": "claimed"}
    assert not verdict(forged)["valid"]
    run("solve rows:00,01,02,11,12,22 --loss squared --certificate c.json")
    forged = json.loads(Path("c.json").read_text())
    forged["integral"] |= {"status": "claimed", "witness": [[0, 1]]}
    Path("c.json").write_text(json.dumps(forged))
    assert "NOT proved" in run("check c.json")
