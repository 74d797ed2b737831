"""Expressions against Python's own evaluation of the same text."""

import math
import random
import re
from fractions import Fraction as F

import pytest

import oig
from oig.census.expressions import Expression
from oig.reals import enclose

PYTHON = {"min": min, "max": max, "abs": abs, "floor": math.floor, "ceil": math.ceil, "F": F}
VALUES = [{"n": 3, "vc": 0, "density": F(3, 4)}, {"n": 2, "vc": 2, "density": F(0)}]


def written(rng, depth):
    """A random expression. Every part that Python might leave an int is a fraction inside `[…]`."""
    if depth == 0:
        return rng.choice(["n", "vc", "density", "0", "1", "2", "0.5", "1e-1", "True"])
    a, b, c = (f"[{written(rng, rng.randrange(depth))}]" for _ in range(3))
    relations = [rng.choice(["<", "<=", "==", "!=", ">", ">="]) for _ in range(2)]
    return rng.choice(
        [
            *(f"{a} {op} {b}" for op in ("+", "-", "*", "/", "//", "%", "and", "or", "and", "or")),
            f"{a} or {b} and {c}",
            f"{a} {relations[0]} {b} {relations[1]} {c}",
            f"{a} if {b} else {c}",
            f"not {a}",
            f"-{a} ** {rng.choice(['2', '-1', '0', '3'])}",
            f"{rng.choice(['min', 'max'])}({a}, {b})",
            f"{rng.choice(['abs', 'floor', 'ceil'])}({a})",
        ]
    )


@pytest.mark.parametrize("seed", range(10))
def test_random_expressions_mean_what_python_means(seed):
    rng = random.Random(seed)
    for _ in range(200):
        text = written(rng, 4)
        ours = text.replace("[", "(").replace("]", ")").replace("**", rng.choice(["**", "^"]))
        exact = re.sub(r"0\.5|1e-1", r"F('\g<0>')", text).replace("[", "F(").replace("]", ")")
        for values in VALUES:
            try:
                expected = eval(exact, PYTHON | values)
            except ZeroDivisionError:
                with pytest.raises((ZeroDivisionError, oig.InputError), match=r"zero|Fraction"):
                    Expression(ours)(**values)
            else:
                assert Expression(ours)(**values) == expected, ours


@pytest.mark.parametrize("exponent", ["1/2", "-1/3", "5/3", "-7/2", "sqrt(2)", "-log(3)", "40"])
@pytest.mark.parametrize("base", ["2", "1/7", "27/8", "sqrt(8)", "log(5)"])
def test_powers_enclose_the_floats(base, exponent):
    found = enclose(Expression(f"({base}) ^ ({exponent})")())
    assert float(found.low) == pytest.approx(eval(f"({base}) ** ({exponent})", vars(math)))
    assert 0 <= found.high - found.low < found.low / 10**40


def test_exact_powers_settle_ties():
    assert Expression("(27/8)^(-2/3) == 4/9 and 8^(1/6) == sqrt(2) and 0^(1/3) == 0 and 0^0 == 1")()


def test_or_gives_its_operand(run):
    assert run("search --points 3 --json --maximize", "density/(vc or 1)")["best"] == "3/4"
    assert oig.search(3, claim="density/(vc or 1) <= 3/4").verdict == "holds"
    assert oig.search(2, maximize="maximum or ample").best == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0^(-1/3)", "division by zero"),
        ("(size - 1)^(-sqrt(2))", "division by zero"),
        ("(-size)^(1/3)", "negative"),
        ("exp(size*10000)", "limit"),
        ("2^9000 * 2^9000 * size", "limit"),
        ("exp(-size*10^6)", "exponent"),
    ],
)
def test_what_has_no_value_is_refused(run, text, cause):
    assert cause in run("search --points 2 --maximize", text, status=2)


def test_values_past_floats_are_printed(run):
    assert "e+1737" in run("search --points 2 --maximize", "exp(size*1000)")
    assert "e+1505" in run("search --points 2 --maximize", "2^5000 * size / 3")
