"""Users' arithmetic over measures: parsed by `ast`, and evaluated exactly by walking it.

An expression means what Python means by it over fractions, except that `^` is a power.
"""

import ast
from collections.abc import Callable, Mapping, Sequence

from oig.classes.losses import Loss
from oig.classes.task import MAX_SAMPLE_SLOTS
from oig.exact import number
from oig.measures.arithmetic import FUNCTIONS, MAX_VALUE_BITS, OPERATORS
from oig.measures.declaration import Measure
from oig.measures.rates import RATES, rate_measure
from oig.measures.registry import numeric_measures
from oig.reals import Number, Undefined, bits
from oig_solvers.support.errors import InputError, LimitError, unknown
from oig_solvers.support.limits import require

MAX_EXPRESSION_LENGTH = 2000  # characters
MAX_EXPRESSION_DEPTH = 100

Values = Mapping[str, Number]
Evaluate = Callable[[Values], Number]

_SPELLINGS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "·": "*", "^": "**"})


class Expression:
    """Numbers, measures, `FUNCTIONS`, arithmetic, comparisons, `and`, `or`, `not` and `if`.

    Its names are looked up in `known`, by default the registry. Those it uses are its `measures`.
    So is each call of one of `RATES`, under a name such as `rate(5)`. Those alone use the `loss`.

    >>> Expression("0.1 + 1/5 == 0.3 and sqrt(2 * n) <= 4")(n=8)
    True
    >>> Expression("density / (vc or 1)")(density=3, vc=2)
    Fraction(3, 2)
    """

    def __init__(
        self, text: str, known: Mapping[str, Measure] | None = None, loss: Loss | None = None
    ) -> None:
        require(len(text), MAX_EXPRESSION_LENGTH, "characters in an expression")
        self.text = text
        self.loss = loss
        self.measures: dict[str, Measure] = {}
        self._known = numeric_measures() if known is None else known
        self._python = text.strip().translate(_SPELLINGS)
        try:
            self.tree = ast.parse(self._python, mode="eval").body
            self._evaluate = self.part(self.tree)
            if not self.measures:
                self._evaluate({})  # so that a bad constant is refused before any search
        except RecursionError, MemoryError:
            raise LimitError("the expression is nested too deeply") from None
        except (SyntaxError, ArithmeticError, TypeError, ValueError) as error:
            if isinstance(error, InputError) and not isinstance(error, Undefined):
                raise
            raise InputError(f"cannot read {text!r}: {explain(error)}") from None

    def __call__(self, /, **values: Number) -> Number:
        return self._evaluate(values)

    def __reduce__(self) -> tuple[object, ...]:
        """A worker compiles it again, with the measures that its own registry may lack."""
        return Expression, (self.text, self.measures, self.loss)

    def part(self, node: ast.expr) -> Evaluate:
        """What evaluates one node of its `tree`."""
        return self._compile(node, 0)

    def _compile(self, node: ast.expr, depth: int) -> Evaluate:
        require(depth, MAX_EXPRESSION_DEPTH, "levels in an expression")
        match node:
            case ast.Constant(value=int(constant)):
                return lambda _: constant
            case ast.Constant(value=float()):
                decimal = number(self._source(node).replace("_", ""), "a constant")
                return lambda _: decimal
            case ast.Name(name):
                return self._measure(name)
            case ast.Call(ast.Name(name)) if name in RATES:
                return self._rate(name, node)
        return self._operation(node, depth)

    def _operation(self, node: ast.expr, depth: int) -> Evaluate:
        def parts(*children: ast.expr) -> list[Evaluate]:
            return [self._compile(child, depth + 1) for child in children]

        match node:
            case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
                return _call(OPERATORS[type(op)], parts(operand))
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                return _call(OPERATORS[type(op)], parts(left, right))
            case ast.Call(ast.Name(name), arguments, keywords=[]):
                if name not in FUNCTIONS:
                    raise unknown("function", name, [*FUNCTIONS, *RATES])
                return _call(FUNCTIONS[name], parts(*arguments))
            case ast.Compare(left, ops, rest) if all(type(op) in OPERATORS for op in ops):
                return _chain([OPERATORS[type(op)] for op in ops], parts(left, *rest))
            case ast.BoolOp(op, operands):
                return _first_that_is(isinstance(op, ast.Or), parts(*operands))
            case ast.IfExp(test, body, orelse):
                condition, then, otherwise = parts(test, body, orelse)
                return lambda values: then(values) if condition(values) else otherwise(values)
        raise InputError(f"{self._source(node)!r} is not arithmetic")

    def _source(self, node: ast.expr) -> str:
        return ast.get_source_segment(self._python, node) or self._python

    def _measure(self, name: str) -> Evaluate:
        if name in RATES and name not in self._known:
            raise _needs_a_size(name)
        if name not in self._known:
            raise unknown("quantity", name, self._known)
        self.measures[name] = self._known[name]
        return lambda values: values[name]

    def _rate(self, name: str, call: ast.expr) -> Evaluate:
        match call:
            case ast.Call(args=[ast.Constant(value=n)], keywords=[]) if type(n) is int and n > 0:
                require(n, MAX_SAMPLE_SLOTS, "slots in a sample")
                measure = rate_measure(name, n, self.loss)
                self.measures[measure.name] = measure
                return lambda values: values[measure.name]
        raise _needs_a_size(name)


def _needs_a_size(name: str) -> InputError:
    return InputError(f"{name} takes one sample size, a whole number from 1 on, as in {name}(5)")


def explain(error: Exception) -> str:
    """Why an expression has no value, in words."""
    if isinstance(error, ZeroDivisionError):
        return "division by zero"
    return error.msg if isinstance(error, SyntaxError) else str(error)


def _call(function: Callable[..., Number], arguments: Sequence[Evaluate]) -> Evaluate:
    def evaluate(values: Values) -> Number:
        result = function(*(argument(values) for argument in arguments))
        require(bits(result), MAX_VALUE_BITS, "bits in a value")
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
