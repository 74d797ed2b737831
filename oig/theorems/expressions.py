"""Users' arithmetic over named quantities: parsed by `ast`, and evaluated exactly by walking it."""

import ast
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from oig.classes.labels import number
from oig.reals import Real, enclose, exp, log, log2, sqrt
from oig_solvers.limits import InputError, LimitError, require, unknown

NAMES = (
    *("n", "size", "vc", "littlestone", "edges", "min_degree", "density", "outdegree"),
    *("agnostic", "maximum", "ample", "rademacher", "natarajan", "ds", "graph_dimension", "labels"),
)
MAX_LENGTH, MAX_DEPTH, MAX_BITS = 2000, 100, 10_000


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(exponent, Real) or Fraction(exponent).denominator > 2:
        return exp(exponent * log(base)) if base != 0 else 0
    low = enclose(base).low
    if (
        abs(exponent) * (max(abs(low.numerator), low.denominator).bit_length() - 1) > MAX_BITS
        or abs(exponent) > 10 * MAX_BITS
    ):
        raise LimitError(f"a power is past the limit of {MAX_BITS:,} bits")
    top, bottom = Fraction(exponent).as_integer_ratio()
    whole: Any = (
        math.prod([base] * abs(top)) if isinstance(base, Real) else Fraction(base) ** abs(top)
    )
    whole = whole if top >= 0 else Fraction(1) / whole
    return whole if bottom == 1 else sqrt(whole)


def _comb(n: Any, k: Any) -> int:
    if n != math.floor(n) or k != math.floor(k):
        raise ValueError("comb takes whole numbers")
    require(math.floor(n), MAX_BITS, "items in comb")
    return math.comb(math.floor(n), math.floor(k)) if k >= 0 else 0


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{f.__name__: f for f in (sqrt, log, log2, exp)},
    "min": min,
    "max": max,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "comb": _comb,
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: Fraction(1) * a / b,
    ast.FloorDiv: lambda a, b: math.floor(Fraction(1) * a / b),
    ast.Mod: lambda a, b: a - b * math.floor(Fraction(1) * a / b),
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: lambda a: a,
    ast.Not: lambda a: a == 0,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: lambda a, b: not a == b,  # noqa: SIM201
}
_Value = Callable[[dict[str, Any]], Any]


class Expression:
    """Numbers, `NAMES`, `FUNCTIONS`, arithmetic, comparisons, `and`, `or`, `not` and `if`.

    >>> Expression("0.1 + 1/5 == 0.3 and sqrt(2 * n) <= 4")(n=8)
    True
    """

    def __init__(self, text: str) -> None:
        require(len(text), MAX_LENGTH, "characters in an expression")
        self.text = text.strip().translate({ord("≤"): "<=", ord("≥"): ">=", ord("^"): "**"})
        self.names: list[str] = []
        try:
            self._value = self._compile(ast.parse(self.text, mode="eval").body, 0)
        except (RecursionError, MemoryError):
            raise LimitError("the expression is nested too deeply") from None
        except (SyntaxError, ArithmeticError, TypeError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(f"cannot read {text!r}: {getattr(error, 'msg', error)}") from None

    def __call__(self, **values: Any) -> Any:
        return self._value(values)

    def _compile(self, node: ast.expr, depth: int) -> _Value:
        require(depth, MAX_DEPTH, "levels in an expression")
        value = self._node(node, lambda child: self._compile(child, depth + 1))
        if any(isinstance(part, ast.Name) and part.id in NAMES for part in ast.walk(node)):
            return value
        constant = value({})  # now, so that a bad one is refused before any search
        return lambda _: constant

    def _node(self, node: ast.expr, read: Callable[[ast.expr], _Value]) -> _Value:
        match node:
            case ast.Constant(value=int() | float()):
                exact = number(ast.get_source_segment(self.text, node), "a constant")
                return lambda _: exact
            case ast.Name(id=name):
                if name not in NAMES:
                    raise unknown("quantity", name, NAMES)
                self.names += [name] * (name not in self.names)
                return lambda values: values[name]
            case ast.UnaryOp(op=op, operand=a) if type(op) in _OPERATORS:
                return _apply(_OPERATORS[type(op)], [read(a)])
            case ast.BinOp(left=a, op=op, right=b) if type(op) in _OPERATORS:
                return _apply(_OPERATORS[type(op)], [read(a), read(b)])
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                if name not in FUNCTIONS:
                    raise unknown("function", name, FUNCTIONS)
                return _apply(FUNCTIONS[name], [*map(read, arguments)])
            case ast.Compare(a, ops, rest) if all(type(op) in _OPERATORS for op in ops):
                sides = [*map(read, [a, *rest])]
                links = [_apply(_OPERATORS[type(op)], sides[i : i + 2]) for i, op in enumerate(ops)]
                return lambda values: all(link(values) for link in links)
            case ast.BoolOp(op=op, values=parts):
                join, tests = all if isinstance(op, ast.And) else any, [*map(read, parts)]
                return lambda values: join(test(values) != 0 for test in tests)
            case ast.IfExp(test=a, body=b, orelse=c):
                test, then, otherwise = read(a), read(b), read(c)
                return lambda values: (then if test(values) != 0 else otherwise)(values)
        raise InputError(f"{ast.get_source_segment(self.text, node)!r} is not arithmetic")


def _apply(function: Callable[..., Any], arguments: list[_Value]) -> _Value:
    return lambda values: function(*(argument(values) for argument in arguments))
