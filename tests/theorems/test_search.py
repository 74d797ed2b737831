import contextlib
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oig
from oig.census.expressions import Expression


def test_the_smallest_counterexample(run):
    found = run("search --points 4 --json --claim", "density <= vc / 2", status=1)
    assert (found["verdict"], found["example"]) == ("fails", ["0000", "0001", "0010"])
    assert (
        run("search --points 3 --json --claim", "vc <= littlestone <= log2(size)")["verdict"]
        == "holds"
    )
    assert "division by zero" in run("search --points 3 --maximize density/vc", status=2)
    assert oig.search(2, where="vc > 0", maximize="agnostic / sqrt(n * vc)").best == "sqrt(9/32)"


def test_a_function_sees_every_labelled_class_unless_it_is_invariant():
    def claim(H):
        return "000" in H.words()

    assert oig.search(3, claim=claim).classes == 255
    assert oig.search(3, claim=claim).example == ["001"]
    assert oig.search(3, claim=claim, invariant=True).classes == 21
    with pytest.raises(oig.LimitError, match="invariant"):
        oig.search(5, claim=claim, method="census")


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "n.real",
        "[n]",
        "'a'",
        "lambda: 1",
        "9**9**9",
        "(" * 300 + "1" + ")" * 300,
        "-" * 500 + "1",
        "nope",
        "n =",
        "1/0",
    ],
)
def test_only_arithmetic_is_read(text):
    with pytest.raises(oig.InputError):
        Expression(text)


def test_arithmetic_is_exact():
    assert Expression("(n / 3) ^ 2 + 7 // 2 + 7 % 2 + comb(n, 2) + 4 ** -0.5")(n=4) == F(221, 18)
    assert Expression("1 if not 0 < n < 3 else 2")(n=3) == 1


WORDS = [
    *"()+-*/<,",
    "**",
    "==",
    " and ",
    " not ",
    "n",
    "vc",
    "0",
    "2",
    "0.5",
    "sqrt(",
    "log(",
    "min(",
    "floor(",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS), max_size=9).map("".join))
def test_fuzzed_expressions_are_answered_or_refused(text):
    with contextlib.suppress(oig.InputError):
        assert oig.search(1, claim=text).verdict in ("holds", "fails")


@pytest.mark.parametrize(
    ("question", "setting"),
    [
        ("--maximize density", []),
        ("--maximize agnostic", ["--agnostic"]),
        ("--where whole>0", ["--agnostic"]),
        ("--where whole>0 --maximize density", []),
        (
            "--maximize agnostic_rate(1) --loss absolute --labels 0,5",
            ["--agnostic", "--loss=absolute"],
        ),
    ],
)
def test_the_printed_command_is_in_the_question_s_setting(run, question, setting):
    command = f"search --points 1 {question}"
    arguments = run(command, "--json")["arguments"]
    printed = run(command).partition("oig solve ")[2].splitlines()[0]
    assert printed == " ".join([arguments, *setting])
    run(f"solve {printed}")
