"""Users' arithmetic over named quantities: parsed by `ast`, and evaluated exactly by walking it.

An expression means what Python means by it over fractions, except that `^` is a power.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from oig.exact import number
from oig.reals import Number, Real, bits, enclose, exp, log, log2, power, sqrt
from oig_solvers.support.errors import InputError, LimitError, unknown
from oig_solvers.support.limits import require

NAMES = (
    *("n", "size", "vc", "littlestone", "edges", "min_degree", "density", "outdegree"),
    *("agnostic", "maximum", "ample", "rademacher", "natarajan", "ds", "graph_dimension", "labels"),
)
MAX_LENGTH = 2000  # characters
MAX_DEPTH = 100
MAX_BITS = 10_000  # of any value on the way

Values = Mapping[str, Number]
Evaluate = Callable[[Values], Number]

_SPELLINGS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "·": "*", "^": "**"})


def _power(base: Number, exponent: Number) -> Number:
    if abs(enclose(exponent).low) * (bits(base) - 1) > MAX_BITS:
        raise LimitError(f"a power is past the limit of {MAX_BITS:,} bits")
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
    items, chosen = math.floor(n), math.floor(k)
    if n != items or k != chosen:
        raise ValueError("comb takes whole numbers")
    require(items, MAX_BITS, "items in comb")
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
_OPERATORS: dict[type[ast.AST], Callable[..., Number]] = {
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


class Expression:
    """Numbers, `NAMES`, `FUNCTIONS`, arithmetic, comparisons, `and`, `or`, `not` and `if`.

    >>> Expression("0.1 + 1/5 == 0.3 and sqrt(2 * n) <= 4")(n=8)
    True
    >>> Expression("density / (vc or 1)")(density=3, vc=2)
    Fraction(3, 2)
    """

    def __init__(self, text: str) -> None:
        require(len(text), MAX_LENGTH, "characters in an expression")
        self.text = text.strip().translate(_SPELLINGS)
        self.names: list[str] = []
        try:
            self._evaluate = self._compile(ast.parse(self.text, mode="eval").body, 0)
            if not self.names:
                self._evaluate({})  # so that a bad constant is refused before any search
        except (RecursionError, MemoryError):
            raise LimitError("the expression is nested too deeply") from None
        except InputError:
            raise
        except (SyntaxError, ArithmeticError, TypeError, ValueError) as error:
            raise InputError(f"cannot read {text!r}: {explain(error)}") from None

    def __call__(self, **values: Number) -> Number:
        return self._evaluate(values)

    def _compile(self, node: ast.expr, depth: int) -> Evaluate:
        require(depth, MAX_DEPTH, "levels in an expression")

        def parts(*children: ast.expr) -> list[Evaluate]:
            return [self._compile(child, depth + 1) for child in children]

        match node:
            case ast.Constant(value=int(constant)):
                return lambda _: constant
            case ast.Constant(value=float()):
                decimal = number(self._source(node).replace("_", ""), "a constant")
                return lambda _: decimal
            case ast.Name(name):
                return self._quantity(name)
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return _call(_OPERATORS[type(op)], parts(operand))
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _call(_OPERATORS[type(op)], parts(left, right))
            case ast.Call(ast.Name(name), arguments, keywords=[]):
                if name not in FUNCTIONS:
                    raise unknown("function", name, FUNCTIONS)
                return _call(FUNCTIONS[name], parts(*arguments))
            case ast.Compare(left, ops, rest) if all(type(op) in _OPERATORS for op in ops):
                return _chain([_OPERATORS[type(op)] for op in ops], parts(left, *rest))
            case ast.BoolOp(op, operands):
                return _first_that_is(isinstance(op, ast.Or), parts(*operands))
            case ast.IfExp(test, body, orelse):
                condition, then, otherwise = parts(test, body, orelse)
                return lambda values: then(values) if condition(values) else otherwise(values)
        raise InputError(f"{self._source(node)!r} is not arithmetic")

    def _source(self, node: ast.expr) -> str:
        return ast.get_source_segment(self.text, node) or self.text

    def _quantity(self, name: str) -> Evaluate:
        if name not in NAMES:
            raise unknown("quantity", name, NAMES)
        if name not in self.names:
            self.names.append(name)
        return lambda values: values[name]


def explain(error: Exception) -> str:
    """Why an expression has no value, in words."""
    if isinstance(error, ZeroDivisionError):
        return "division by zero"
    return error.msg if isinstance(error, SyntaxError) else str(error)


def _call(function: Callable[..., Number], arguments: Sequence[Evaluate]) -> Evaluate:
    def evaluate(values: Values) -> Number:
        result = function(*(argument(values) for argument in arguments))
        require(bits(result), MAX_BITS, "bits in a value")
        return result

    return evaluate


def _chain(relations: Sequence[Callable[..., Number]], sides: Sequence[Evaluate]) -> Evaluate:
    """`a < b < c`, which evaluates each side once, and stops at the first false link."""

    def evaluate(values: Values) -> Number:
        left = sides[0](values)
        for relation, side in zip(relations, sides[1:], strict=True):
            right = side(values)
            if not relation(left, right):
                return False
            left = right
        return True

    return evaluate


def _first_that_is(truth: bool, operands: Sequence[Evaluate]) -> Evaluate:
    """`or` gives its first true operand, and `and` its first false one; else either the last."""

    def evaluate(values: Values) -> Number:
        for operand in operands[:-1]:
            value = operand(values)
            if bool(value) == truth:
                return value
        return operands[-1](values)

    return evaluate
