"""Work stays in proportion to the file, and the interpreter is left as it was."""

import gc
import json
import sys
import tracemalloc
from pathlib import Path

import pytest

from oig import checker
from tests.checker.documents import certificate, changed, no_edge, one_edge, solution, table, task
from tests.test_checker import verdict


def test_memory_is_linear_in_the_slots():
    document = changed(one_edge(), {"sample": ["x1", "x2", *["x1"] * 30_000]})
    data = json.dumps(document).encode()
    tracemalloc.start()
    try:
        result = checker.check(data)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result["task"]["sample"] == {"x1": 30_001, "x2": 1}
    assert peak < 50 * len(data)


def test_one_label_on_many_slots():
    evidence = solution(-70_000, -70_000, [[0, 1]], [])
    sample = ["x1"] * 70_000 + ["x2"] * 80_000
    document = certificate(task(["*0", "0*"], "0", agnostic=True), sample, fractional=evidence)
    assert verdict(document)["fractional"]["value"] == "-70000"


@pytest.mark.parametrize("agnostic", [False, True])
def test_one_long_entry(agnostic):
    entry = {"train": [["x1", "0"]] * 20_000, "test": "x1", "predict": {"0": "1"}}
    assert verdict(table(task(["0"], "0", agnostic), 20_001, 0, [entry]))["samples"] == 1
    wider = task(["0" * 50, "1" * 50], "01", agnostic)
    assert "missing" in verdict(table(wider, 20_001, 0, [entry]))["reason"]


@pytest.mark.parametrize("slots", [3, 40, 100_000])
def test_no_cube_is_built_for_too_few_edges(slots):
    document = changed(one_edge(), {"agnostic": True, "sample": ["x1"] * slots})
    assert "not the graph's edges" in verdict(document)["reason"]


def many_labels(k):
    """A valid certificate with 2k edges and k^2 vertices."""
    firsts = [(0, v) for v in range(k)] + [(1, v * k) for v in range(k)]
    evidence = solution(0, 0, [[0, 1]], [[slot, v, {"0": "1"}] for slot, v in firsts])
    return certificate(task(["00"], range(k), agnostic=True), ["x1", "x2"], fractional=evidence)


def many_samples(size):
    """A valid table with `size` entries and size^2 samples."""
    entries = [{"train": [], "test": f"x{x + 1}", "predict": {"0": "1"}} for x in range(size)]
    return table(task(["0" * size], range(size), agnostic=True), 1, 0, entries)


def many_denominators(size):
    """A star whose edges have long denominators with next to no common factor."""
    rows = ["0" * i + "1" + "0" * (size - 1 - i) for i in range(size)] + ["0" * size]
    longs = [10**2000 + i for i in range(size)]
    orientation = [[i, 0, {"0": f"{q - 1}/{q}", "1": f"1/{q}"}] for i, q in enumerate(longs)]
    star = task(rows)
    return certificate(star, star["points"], fractional=solution(0, 1, [[0, 1]], orientation))


def nearly_sure(digits):
    return {"0": f"{'9' * digits}/1{'0' * digits}", "1": f"1/1{'0' * digits}"}


def long_weight(digits):
    return changed(many_labels(200), {"fractional.witness.0.1": 10**digits})


def long_probability(digits):
    changes = {"fractional.orientation.0.2": nearly_sure(digits), "fractional.value": None}
    bounded = {"fractional.upper": "1", "fractional.status": "bounded"}
    return changed(many_labels(100), changes | bounded)


def long_loss(digits):
    loss = [[str(int(a != b)) for b in range(50)] for a in range(50)]
    loss[0][1] = f"1/{'7' * digits}"
    return no_edge(range(50)) | {"loss": loss}


def long_entry(digits):
    entry = {"train": [], "test": "x1", "predict": nearly_sure(digits)}
    error = f"1/1{'0' * digits}"
    return table(task(["0"], range(3000), agnostic=True), 1, error, [entry])


@pytest.mark.parametrize(
    ("make", "small", "large"),
    [
        (many_labels, 100, 5000),
        (many_samples, 50, 3000),
        (many_denominators, 5, 200),
        (long_weight, 100, 4000),
        (long_probability, 100, 20_000),
        (long_loss, 100, 50_000),
        (long_entry, 100, 20_000),
    ],
)
def test_work_that_outgrows_the_file_is_given_up(make, small, large):
    assert verdict(make(small))["valid"]
    with pytest.raises(checker.TooCostly, match="--no-limit"):
        verdict(make(large))


def test_a_wrong_count_of_edges_is_invalid_however_large_the_graph():
    document = many_labels(5000)
    document["fractional"]["orientation"].pop()
    assert "not the graph's edges" in verdict(document)["reason"]


@pytest.mark.parametrize("number", ['"DIGITS"', "DIGITS"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_millions_of_digits_are_not_converted(number, encoding):
    text = json.dumps(changed(one_edge(), {"fractional.lower": "X"})).replace('"X"', number)
    with pytest.raises(checker.TooCostly):
        checker.check(text.replace("DIGITS", "7" * 20_000_000).encode(encoding))


@pytest.mark.parametrize(
    "command",
    [
        "solve ball:9,2 --certificate f.json",
        "solve intervals:7 --agnostic --certificate f.json",
        "solve rows:00,01,12,22 --agnostic --loss squared --certificate f.json",
        "export intervals:5 --n 4 -o f.json",
        "export thresholds:4 --agnostic --n 4 -o f.json",
    ],
)
def test_ordinary_files_pay_their_own_way(run, monkeypatch, command):
    run(command)
    monkeypatch.setattr(checker, "FREE_STEPS", 0)
    monkeypatch.setattr(checker, "STEPS_PER_BYTE", checker.STEPS_PER_BYTE // 10)
    assert run("check f.json --json")["valid"]


def test_the_limit_can_be_lifted(run, monkeypatch):
    monkeypatch.setattr(checker, "FREE_STEPS", 0)
    monkeypatch.setattr(checker, "STEPS_PER_BYTE", 0)
    Path("c.json").write_text(json.dumps(no_edge(["0"])))
    assert "was not checked" in run("check c.json", status=2)
    assert run("check c.json --no-limit --json")["valid"]
    assert checker.main(["c.json"]) == 2
    assert checker.main(["--no-limit", "c.json"]) == 0


@pytest.mark.parametrize("collecting", [False, True])
def test_the_interpreter_is_left_as_it_was(collecting):
    long = changed(one_edge(), {"fractional.lower": f"{'1' * 5000}/{'2' * 5000}"})
    before = sys.get_int_max_str_digits()
    try:
        sys.set_int_max_str_digits(1234)
        if not collecting:
            gc.disable()
        assert verdict(long)["valid"]
        assert not checker.check(b"{")["valid"]
        with pytest.raises(checker.TooCostly, match="nested"):
            checker.check(b"[" * 200_000)
        assert (sys.get_int_max_str_digits(), gc.isenabled()) == (1234, collecting)
    finally:
        sys.set_int_max_str_digits(before)
        gc.enable()
