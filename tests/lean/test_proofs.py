"""Lean proofs, as far as they can be tested with no Lean. `make lean` does the rest."""

import json
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest

import oig
from oig.cli import solve
from oig.lean.scope import require_covered
from oig.lean.text import string_literal
from tests import brute
from tests.lean.recheck import AWKWARD_NAMES, CHECKED, digest, main


def written(graph, folder):
    oig.write_certificate(folder / "proof.lean", graph, oig.orient(graph, fractional=True))
    return (folder / "proof.lean").read_text("utf-8")


def field(text, name):
    return json.loads(re.search(rf"^  {name} := (.*?)\n(?!    )", text, re.M | re.S)[1])


def tree(text, name):
    definitions = "".join(re.findall(rf"^def {name}[LR]* : SearchTree.*?\n\n", text, re.M | re.S))
    nodes = re.findall(r"\.node (\d+) (\[.*?\])", definitions)
    return {int(key): tuple(json.loads(entry)) for key, entry in nodes}


def value(text):
    return Fraction(*map(int, re.search(r"def value : Rat := (\S+) / (\S+)", text).groups()))


def test_the_soundness_text_is_the_one_that_lean_checked():
    assert digest() == CHECKED.read_text().strip(), "the Lean text changed: run make lean"


@pytest.mark.parametrize("seed", range(24))
def test_the_table_and_the_witness_in_the_file_meet_at_its_value(seed, tmp_path):
    draw = random.Random(seed)
    k = draw.choice([2, 3])
    agnostic = seed % 2 == 1
    rows = [[0, 0, 0], *(draw.choices([*range(k)] * 4 + ["*"], k=3) for _ in range(8))]
    hypotheses = oig.HypothesisClass(rows, labels=range(k))
    sample = sorted(draw.choices(range(3), k=draw.randint(1, 4)))
    make = oig.agnostic_graph if agnostic else oig.realizable_graph
    text = written(make(hypotheses, [f"x{x + 1}" for x in sample]), tmp_path)

    stored = [["*" if label == k else label for label in row] for row in field(text, "hypotheses")]
    assert list(map(tuple, stored)) == list(dict.fromkeys(map(tuple, rows)))
    assert (field(text, "sample"), field(text, "agnostic")) == (sample, agnostic)

    table, salt, whole = tree(text, "table"), field(text, "salt"), field(text, "denominator")
    assert {sum(shares) for shares in table.values()} == {whole}

    def miss(y, slot):
        seen = [(x, k if i == slot else y[i]) for i, x in enumerate(sample)]
        key = sum((salt + x * (k + 1) + label) ** 17 % (2**61 - 1) for x, label in seen)
        return 1 - Fraction(table[key][y[slot]], whole)

    n = len(sample)
    credit = brute.credits(rows, range(k), sample, agnostic)
    worst = max(sum(miss(y, i) for i in range(n)) - credit[y] for y in credit)
    assert worst == n * value(text) == brute.density(credit, list(tree(text, "witness").values()))


@pytest.mark.parametrize("engine", ["auto", "cube", "states", "lp"])
def test_any_engine_gives_a_proof_of_the_printed_error(run, engine):
    task = "solve thresholds:3 --agnostic --sample x1:2,x3 --json"
    report = run(f"{task} --engine {engine} --certificate p.lean")
    text = Path("p.lean").read_text("utf-8")
    assert value(text) == Fraction(report["error"])
    assert text.endswith("#print axioms optimal_error\n")
    assert not re.search(r"sorry|native|^import|^axiom", text, re.M)


def test_the_command_says_what_it_proved(run):
    assert "a proof that the optimal error is 3/7" in run(
        "solve warmuth --sample x1,x2,x3 --certificate p.lean"
    )


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("rows:0,1,2 --loss absolute", "does not cover losses"),
        ("rows:0,1,2 --list-size 2", "does not cover lists"),
        ("warmuth --levels", "does not cover levels"),
        ("intervals:10 --agnostic", "steps in a Lean proof"),
        ("intervals:22", "steps in a Lean proof"),
        ("cube:11 --sample x1", "cells of the class in a Lean proof"),
        ("constants:201 --sample x1", "points in a Lean proof"),
        ("constants:1 --agnostic --sample x1:100000", "slots in a Lean proof"),
    ],
)
def test_refusals_come_before_solving(run, monkeypatch, task, message):
    monkeypatch.delattr(solve, "solve_both")
    monkeypatch.delattr(solve, "decompose")
    assert message in run(f"solve {task} --certificate p.lean", status=2)
    assert not Path("p.lean").exists()


def test_the_published_sizes_are_within_the_limit():
    for graph in (
        oig.realizable_graph(oig.load("intervals:21")),
        oig.agnostic_graph(oig.load("intervals:9")),
    ):
        require_covered(graph.task, graph.copies)


def test_refusals_in_python(tmp_path):
    graph = oig.realizable_graph(oig.load("thresholds:3"))
    other = oig.realizable_graph(oig.load("thresholds:4"))
    lists = oig.realizable_graph(oig.load("rows:0,1,2"), list_size=2)
    for arguments, message in [
        (([[0, 1]], oig.orient([[0, 1]], True)), "plain graphs"),
        ((graph, oig.orient(graph)), "fractional optimum"),
        ((graph, oig.orient(graph, True), oig.decompose(graph)), "levels"),
        ((graph, oig.orient(other, True)), "another graph"),
        ((lists, oig.orient(lists, True)), "lists"),
    ]:
        with pytest.raises(oig.InputError, match=message):
            oig.write_certificate(tmp_path / "p.lean", *arguments)
    assert not list(tmp_path.iterdir())


def test_names_stay_in_their_strings(tmp_path):
    rows = ["000000", "000001"]
    plain = written(oig.realizable_graph(oig.HypothesisClass(rows)), tmp_path)
    hypotheses = oig.HypothesisClass(rows, AWKWARD_NAMES)
    named = written(oig.realizable_graph(hypotheses), tmp_path)
    (changed,) = set(named.splitlines()) - set(plain.splitlines())
    assert changed.isprintable()
    expected = [name.replace("\U000e0001", "[U+E0001]") for name in AWKWARD_NAMES]
    assert field(named, "points") == expected  # Lean's escapes here are also JSON's
    assert string_literal("\ud800") == '"[U+D800]"'


def test_make_lean_says_how_to_get_lean(tmp_path):
    with pytest.raises(SystemExit, match="conda-forge lean4"):
        main(str(tmp_path / "lean"))
