"""The output says what was read and what was solved."""

from pathlib import Path

import oig


def test_undefined_labels_are_reported(run):
    rows = "rows:* *,A *,* B,C C"
    text = run("solve", rows)
    assert "the class is partial" in text
    assert "3 rows with a * on the sample dropped" in text
    assert run("solve", rows, "--json")["dropped"] == 3
    assert "counts as the largest loss" in run("solve --agnostic", rows)
    assert "partial" in run("verify lemma19 --class rows:0*,11")
    assert "3 partial rows dropped" in repr(oig.realizable_graph(oig.load(rows)))


def test_spellings_of_one_label_are_reported(run):
    text = run("solve", "rows:- 1,-1 1,1 1")
    assert "'-' and '-1' are read as one label, -1; 1 repeated row merged" in text
    assert oig.load("rows:-+,++").notes == []


def test_an_agnostic_error_is_an_excess(run):
    for arguments in [
        "solve",
        "rate --plot r.svg",
        "score --learner erm --n 2",
        "export --n 2 -o t.tex",
    ]:
        assert "excess" not in run(f"{arguments} thresholds:2")
        assert "excess error" in run(f"{arguments} thresholds:2 --agnostic")
    assert "leave-one-out excess error" in Path("r.svg").read_text()
    assert "excess error" in Path("t.tex").read_text()


def test_only_a_guarantee_rules_out_a_region(run):
    for learner, guaranteed in [("optimal", True), ("erm", False), ("hedge", False)]:
        command = f"pac thresholds:3 --epsilon 0.5 --delta 0.5 --trials 2 --learner {learner}"
        assert run(f"{command} --plot p.svg --json")["guaranteed"] == guaranteed
        assert ("ruled out" in Path("p.svg").read_text()) == guaranteed
    H = oig.load("thresholds:3")
    assert not oig.pac_experiment(H, 0.5, 0.5, rate=lambda m: 0.01 / m, trials=1).guaranteed
