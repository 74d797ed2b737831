"""The exact functions and operators that combine measures in an expression."""

import ast
import math
import operator
from collections.abc import Callable
from fractions import Fraction

from oig.reals import Number, Real, bits, enclose, exp, log, log2, power, sqrt
from oig_solvers.support.errors import LimitError
from oig_solvers.support.limits import require

MAX_VALUE_BITS = 10_000  # of any value on the way


def _power(base: Number, exponent: Number) -> Number:
    if abs(enclose(exponent).low) * (bits(base) - 1) > MAX_VALUE_BITS:
        raise LimitError(f"a power is past the limit of {MAX_VALUE_BITS:,} bits")
    return power(base, exponent)


def _divide(a: Number, b: Number) -> Number:
    if isinstance(a, Real) or isinstance(b, Real):
        return enclose(a) / b
    return Fraction(a, b)


def _floor_divide(a: Number, b: Number) -> int:
    return math.floor(_divide(a, b))


def _remainder(a: Number, b: Number) -> Number:
    return a - b * _floor_divide(a, b)


def _comb(n: Number, k: Number) -> int:
    """As in `math`, but 0 for a negative k, which sums such as Sauer's rely on."""
    items = math.floor(n)
    chosen = math.floor(k)
    if n != items or k != chosen:
        raise ValueError("comb takes whole numbers")
    require(items, MAX_VALUE_BITS, "items in comb")
    return math.comb(items, chosen) if chosen >= 0 else 0


FUNCTIONS: dict[str, Callable[..., Number]] = {
    "sqrt": sqrt,
    "log": log,
    "log2": log2,
    "exp": exp,
    "min": min,
    "max": max,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "comb": _comb,
}
OPERATORS: dict[type[ast.AST], Callable[..., Number]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.FloorDiv: _floor_divide,
    ast.Mod: _remainder,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
