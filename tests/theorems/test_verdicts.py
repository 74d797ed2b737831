"""Users' statements, and that only a proof holds."""

import math
import operator
from dataclasses import fields
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest

import oig
from oig.theorems.statements import STATEMENTS
from oig.theorems.study import Settings

H = oig.load("thresholds:3")
RELATIONS = {
    operator.le: ["<=", "≤"],
    operator.ge: [">=", "≥"],
    operator.lt: ["<"],
    operator.gt: [">"],
    operator.eq: ["=", "=="],
    operator.ne: ["!=", "≠"],
}


def checked(claim, *arguments, invariant=False, **options):
    oig.statement("mine", invariant=invariant)(claim)
    return oig.verify("mine", *arguments, **options)["mine"]


@pytest.mark.parametrize("test", RELATIONS)
def test_every_relation_in_every_spelling(test):
    for sign, right in product(RELATIONS[test], [3, 4, 5]):
        found = checked(lambda size: [oig.Comparison("c", size, sign, right)], H)  # noqa: B023
        assert found.verdict == ("holds" if test(4, right) else "fails")
        left, said, right = found.tightest.reading.split()
        assert next(t for t in RELATIONS if said in RELATIONS[t])(int(left), int(right))


def test_a_lower_bound_is_tightest_where_it_is_least():
    found = checked(lambda size, vc: oig.Comparison("c", size, "≥", 2**vc, 0), all_classes=3)
    assert (found.holds, found.vacuous, found.tightest.slack) == (True, False, "0")


def test_floats_are_read_but_decide_no_tie():
    assert checked(lambda size: oig.Comparison("c", size / 3, "==", F(4, 3)), H).holds
    assert checked(lambda n: oig.Comparison("c", np.float32(0.1) * 2, "<", math.sqrt(n)), H).holds
    with pytest.raises(oig.InputError, match="cannot decide"):
        checked(lambda n: oig.Comparison("c", math.sqrt(n) ** 2, "<", n), H)


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (lambda vc: [oig.Comparison("c", vc, "=<", 1)], "unknown relation"),
        (lambda vc: [oig.Comparison("c", vc, "≤", math.nan)], "right side"),
        (lambda vc: vc <= 1, "list of oig.Comparison"),
        (lambda vc: None, "list of oig.Comparison"),
    ],
)
def test_what_is_no_comparison_is_refused(claim, cause):
    with pytest.raises(oig.InputError, match=cause):
        checked(claim, H)


def test_a_built_in_statement_is_never_replaced():
    with pytest.raises(oig.InputError, match="built-in"):
        oig.statement("lemma19")(lambda vc: [])
    assert oig.verify("lemma19", H).holds


def test_a_statement_about_the_class_itself_sees_every_labelled_class():
    def claim(hypotheses):  # false, but true of the class that stands for each orbit
        return oig.Comparison("c", "000" in hypotheses or len(hypotheses) > 1, "=", 1)

    assert checked(claim, all_classes=3, invariant=True).instances == 21
    assert checked(claim, all_classes=3).failures == 7
    assert "symmetric" in oig.verify(all_classes=1).skipped["mine"]
    assert oig.search(3, claim=lambda H: "000" not in H).failures == 128


def test_a_sample_never_holds(run):
    words = ["search --points 4 --labels 0,1,2 --samples 20 --claim", "density <= 4"]
    assert run(*words, "--json")["verdict"] == "unrefuted"
    assert "holds" not in run(*words)
    assert "among those sampled" in run(
        "search --points 3 --labels 0,1,2 --samples 20 --maximize size"
    )
    for arguments in [
        "density-ds --all-classes 3 --labels 0,1,2 --samples 5",
        "theorem3 --class thresholds:2 --trials 2",
        "symmetrization-any --class cube:5",
    ]:
        assert run(f"verify {arguments} --json")["results"][0]["verdict"] == "unrefuted"
        assert "holds" not in run(f"verify {arguments}")
    found = oig.verify(["theorem3", "sauer"], H, trials=2)
    assert (bool(found), found.holds, found["theorem3"].counterexample) == (True, False, None)
    assert not found["theorem3"].tightest.holds
    assert "1 of 2 hold on 1 class, 1 unrefuted" in repr(found)


def test_a_filter_that_nothing_passes_says_so(run):
    for question in ("", "--claim vc<0", "--maximize vc"):
        assert "none passes the filter" in run(f"search --points 2 --where vc>2 {question}")
    assert "no class passes" in repr(oig.search(2, where="vc > 2", claim="vc < 0"))


@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        ("verify lemma19 --class cube:2 --n 3", "n"),
        ("verify lemma12 --class cube:2 --k 3", "k"),
        ("verify lemma19 --class cube:2 --checkpoint c.json", "checkpoint"),
        ("verify lemma19 --all-classes 2 --samples 5", "samples"),
        ("verify lemma19 --all-classes 2 --seed 5", "seed"),
        ("verify lemma19 --all-classes 2 --transpose", "transpose"),
        ("verify lemma19 --list", "names"),
        ("search --points 2 --seed 1", "seed"),
        ("solve cube:2 --header", "header"),
        ("score cube:2 --learner erm --order random --n 2", "order"),
        ("pac cube:2 --epsilon 0.5 --delta 0.5 --plan-only --trials 5", "trials"),
        ("draw g.edges --graph --loss squared -o g.dot", "loss"),
        ("bench realizable:cube:2 --sizes 100", "sizes"),
    ],
)
def test_an_option_that_does_not_apply_is_refused(run, arguments, option):
    assert f"{option} does not apply" in run(arguments, status=2)


@pytest.mark.parametrize("name", list(STATEMENTS))
def test_a_statement_declares_the_options_that_it_reads(name, monkeypatch):
    options, read = {field.name for field in fields(Settings)}, set()

    def spy(self, key):
        read.add(key)
        return object.__getattribute__(self, key)

    monkeypatch.setattr(Settings, "__post_init__", lambda self: None)
    monkeypatch.setattr(Settings, "__getattribute__", spy)
    oig.verify(
        name,
        oig.load("thresholds:1"),
        **{"trials": 1} if "trials" in STATEMENTS[name].reads else {},
    )
    assert read & options == set(STATEMENTS[name].reads)
