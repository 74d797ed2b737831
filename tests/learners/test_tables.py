import contextlib
import csv
import json
import os
import runpy
import shutil
import subprocess
import sys
from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oig
from tests.test_checker import JUNK, STORED, places, verdict

HOSTILE = ["=1+1", "a_b%", '"', "<b>\\"]


def test_the_same_bytes_in_every_process(tmp_path):
    for seed in "12":
        arguments = f"export rows:00,01,12,22 --agnostic --n 4 -o {tmp_path}/{seed}.json".split()
        subprocess.run(
            [sys.executable, "-m", "oig", *arguments],
            env=os.environ | {"PYTHONHASHSEED": seed},
            check=True,
        )
    assert (tmp_path / "1.json").read_bytes() == (tmp_path / "2.json").read_bytes()


def test_every_format_keeps_names_as_text(tmp_path):
    H = oig.HypothesisClass(oig.load("thresholds:4").table, HOSTILE)
    table = oig.lookup_table(oig.optimal_learner(H, True), 2)
    for suffix in ("json", "csv", "tex", "py"):
        oig.export(table, tmp_path / f"t.{suffix}")
    module = runpy.run_path(tmp_path / "t.py")
    for pairs, point, law in table.entries():
        assert tuple(module["predict_proba"](pairs, point).values()) == law
        assert (
            tuple(oig.load_table(tmp_path / "t.json").predict_proba(pairs, point).values()) == law
        )
    assert {module["predict"]([('"', True)], "a_b%", seed) for seed in range(40)} == {"0", "1"}
    rows = list(csv.reader((tmp_path / "t.csv").read_text().splitlines()))
    assert len(rows) == 1 + len(table)
    assert not any(cell.startswith("=") for row in rows for cell in row)
    assert r"a\_b\%" in (tmp_path / "t.tex").read_text()
    if shutil.which("pdflatex"):
        text = r"\documentclass{article}\begin{document}\input{t}\end{document}"
        (tmp_path / "main.tex").write_text(text)
        subprocess.run(
            ["pdflatex", "-halt-on-error", "main"], cwd=tmp_path, check=True, capture_output=True
        )


def test_commands(run):
    assert "entries" in run("export thresholds:3 --n 3 -o t.json")
    assert run("predict t.json --train x3=1,x1=0 --at x2 --json")["predict"] == {
        "0": "1/2",
        "1": "1/2",
    }
    assert "takes 2 training" in run("predict t.json --train x3=1 --at x2", status=2)
    assert run("score thresholds:3 --learner t.json --n 3 --json")["gap"] == "0"
    Path("mine.py").write_text(
        "ZERO = 0\ndef guess(train, x):\n    return ZERO\ndef bad(train, x):\n    1 / 0"
    )
    assert run("score thresholds:3 --learner mine.py:guess --n 2 --json")["error"] == "1"
    assert "ZeroDivisionError" in run("score thresholds:3 --learner mine.py:bad --n 2", status=2)
    rates = run("rate thresholds:4 --n 3..5 --epsilon 0.15 --json")
    assert [r["error"] for r in rates["rates"]] == ["1/4", "1/5", "3/20"]
    assert rates["sample_complexity"] == 5


@pytest.mark.parametrize(
    ("tamper", "reason"),
    [
        (lambda t: t["entries"].pop(7), "missing"),
        (lambda t: t.update(error="1/4"), "error"),
        (lambda t: t["entries"][0].update(predict={"1": "1"}), "error"),
        (lambda t: t["entries"].append(t["entries"][0]), "repeats"),
    ],
)
def test_the_stored_table_opens_and_tampering_is_caught(tamper, reason):
    table = json.loads((STORED / "table-1.json").read_text())
    assert F(verdict(table)["error"]) == oig.load_table(STORED / "table-1.json").error == F(3, 8)
    tamper(table)
    assert reason in verdict(table)["reason"]


@settings(max_examples=300)
@given(st.data(), JUNK)
def test_fuzzed_tables(tmp_path_factory, data, junk):
    table = json.loads((STORED / "table-1.json").read_text())
    node, key = data.draw(st.sampled_from([*places(table)]))
    node[key] = junk
    (path := tmp_path_factory.getbasetemp() / "fuzzed.json").write_text(json.dumps(table))
    result = verdict(table)
    assert result["valid"] or result["reason"]
    with contextlib.suppress(oig.InputError):
        loaded = oig.load_table(path)
        if result["valid"]:
            found = oig.score(
                loaded.task.hypotheses,
                loaded,
                2,
                loaded.task.agnostic,
                list_size=loaded.task.list_size,
            )
            assert found.error == F(result["error"])
