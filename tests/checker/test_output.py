"""What the verdict says of its task, and how the command and the script deliver it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from oig import checker
from tests.checker import documents
from tests.checker.documents import changed, no_edge, one_edge, stored_table, with_matrix
from tests.test_checker import verdict


def shown(run, document):
    Path("c.json").write_text(json.dumps(document))
    return run("check c.json").splitlines()


def test_a_certificate_names_its_task(run):
    run("solve rows:00*,010,011,211 --list-size 2 --sample x3,x1:4 --certificate c.json")
    assert run("check c.json --json")["task"] == {
        "hypotheses": 4,
        "points": 3,
        "labels": ["0", "1", "2"],
        "partial": True,
        "agnostic": False,
        "loss": None,
        "list_size": 2,
        "n": 5,
        "sample": {"x3": 1, "x1": 4},
    }
    assert run("check c.json").splitlines()[-3:] == [
        "class: 4 hypotheses on 3 points, labels 0, 1, 2; partial",
        "sample: x3, x1:4",
        "setting: realizable, 0-1 loss, lists of 2",
    ]


def test_the_matrix_is_shown(run):
    document = with_matrix()
    assert verdict(document)["task"]["loss"] == document["loss"]
    assert shown(run, document)[-4:] == [
        "setting: agnostic, loss matrix",
        "loss of predicting 0: 0, 1/4, 1",
        "loss of predicting 1/2: 1/4, 0, 1/4",
        "loss of predicting 1: 1, 1/4, 0",
    ]


def test_a_repeated_hypothesis_counts_once():
    document = one_edge()
    document["hypotheses"] *= 2
    assert verdict(document)["task"]["hypotheses"] == 2


def test_a_table_is_not_called_optimal(run):
    result = verdict(stored_table())
    assert result["optimality_checked"] is False
    assert (result["format"], result["task"]["n"], result["task"]["partial"]) == (
        "oig-table",
        2,
        False,
    )
    assert shown(run, stored_table())[2].startswith("NOT checked")


def test_a_huge_task_is_shown_briefly(run):
    labels = [f"{y}{'y' * 500}" for y in range(30)]
    loss = [[10**500 * (a != b) for b in labels] for a in labels]
    task = documents.task([labels[:1] * 200], labels, loss=loss)
    evidence = documents.solution(0, 0, [[0, 1]], [])
    sample = task["points"] + ["x7"] * 1000
    lines = shown(run, documents.certificate(task, sample, fractional=evidence))
    assert "sample: x1, x2, x3, …, x200 (200 points, 1 repeated)" in lines
    assert len(lines) < 20
    assert max(map(len, lines)) < 200


@pytest.mark.parametrize("mark", ["\n", "\r", "\x1b[1A", "\x85", "\u2028", "\u202e", "\ud800"])
def test_names_forge_no_line(run, mark):
    name = f"a{mark}proved: 0"
    document = changed(no_edge([name]), {"points": [name], "sample": [name], "loss": [["0"]]})
    lines = shown(run, document)
    assert len(lines) == 6
    assert all(line.isprintable() for line in lines)


def test_a_name_is_not_taken_for_copies(run):
    document = changed(no_edge(["0"]), {"points": ["x1:50"], "sample": ["x1:50"]})
    assert "sample: 'x1:50'" in shown(run, document)


def test_a_value_past_the_floats_is_shown(run):
    price = f"{10**400}/3"
    entry = {"train": [], "test": "x1", "predict": {"1": "1"}}
    table = documents.table(documents.task(["0"], loss=[[0, 1], [price, 0]]), 1, price, [entry])
    assert "error ≈3.33333333333e+399" in shown(run, table)[1]


@pytest.fixture
def script(tmp_path):
    """Run a copy of the checker with no packages in reach, on a valid file by default."""
    shutil.copy(checker.__file__, tmp_path)
    (tmp_path / "c.json").write_text(json.dumps(no_edge(["λ"])))
    (tmp_path / "cut.json").write_text(json.dumps(one_edge())[:-40])
    (tmp_path / "λ.json").write_text(json.dumps(one_edge() | {"λ": 1}))
    (tmp_path / "deep.json").write_text("[" * 200_000)

    def start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
        command = [sys.executable, "-S", "checker.py", *arguments]
        environment = os.environ | {"PYTHONIOENCODING": "ascii", "PYTHONPATH": ""}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, stdout=stdout, stderr=stderr, check=False
        )

    return start


@pytest.mark.parametrize(("file", "status"), [("c.json", 0), ("cut.json", 1), ("λ.json", 1)])
def test_the_script_runs_alone_and_prints_ascii(script, tmp_path, file, status):
    done = script(file)
    assert (done.returncode, done.stderr) == (status, b"")
    assert json.loads(done.stdout.decode("ascii")) == checker.check((tmp_path / file).read_bytes())


@pytest.mark.parametrize("arguments", [[], ["c.json", "c.json"], ["λ"], ["."], ["deep.json"]])
def test_no_verdict_is_status_2(script, arguments):
    done = script(*arguments)
    assert (done.returncode, done.stdout) == (2, b"")
    assert done.stderr.decode("ascii").startswith("not checked: ")


@pytest.mark.parametrize("file", ["c.json", "cut.json"])
def test_a_closed_pipe_is_status_2(script, file):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        assert script(file, stdout=pipe, stderr=pipe).returncode == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no always-full device")
def test_a_full_disk_is_status_2(script):
    with Path("/dev/full").open("wb") as full:
        assert script("c.json", stdout=full).returncode == 2


def test_lack_of_memory_is_status_2(monkeypatch, capfd):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(checker, "parse", exhausted)
    assert checker.main([__file__]) == 2
    assert "out of memory" in capfd.readouterr().err


def test_the_script_says_why(tmp_path, capfd):
    (tmp_path / "empty.json").write_text("{}")
    assert checker.main([str(tmp_path / "empty.json")]) == 1
    assert "neither" in json.loads(capfd.readouterr().out)["reason"]
    assert checker.main([str(tmp_path / "λ.json")]) == 2
    assert "\\u03bb.json" in capfd.readouterr().err
