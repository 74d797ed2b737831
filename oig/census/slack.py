"""How far a condition is from being true, or false. It guides a search, and decides nothing."""

import ast
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise

from oig.census.expressions import Evaluate, Expression, Values
from oig.measures.arithmetic import OPERATORS
from oig.reals import Number, enclose

Distance = Callable[[Values], float]

UNGRADED = 1.0  # the distance of a condition that can only say yes or no
_TIE = 1e-6  # what equal sides lack, where they should differ
_HUGE = Fraction(10**100)  # so that sums of estimates stay finite


def estimate(value: Number) -> float:
    """A finite float, near the value unless that is huge."""
    return float(max(-_HUGE, min(enclose(value).low, _HUGE)))


def distance_to(wanted: bool, expression: Expression) -> Distance:
    """0 where the expression has the wanted truth value, and else the gaps in its comparisons.

    >>> distance = distance_to(True, Expression("vc == 2 and (size > 9 or not n < 5)"))
    >>> round(distance({"vc": 4, "size": 3, "n": 4})), distance({"vc": 2, "size": 3, "n": 5})
    (3, 0.0)
    """

    def graded(node: ast.expr, wanted: bool) -> Distance:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return graded(operand, not wanted)
            case ast.BoolOp(op, operands):
                parts = [graded(operand, wanted) for operand in operands]
                return _joined(parts, needs_all=isinstance(op, ast.And) == wanted)
            case ast.Compare(left, ops, rest):
                sides = pairwise(expression.part(side) for side in (left, *rest))
                links = [_gap(op, *pair, wanted) for op, pair in zip(ops, sides, strict=True)]
                return _joined(links, needs_all=wanted)
        return _gap(ast.NotEq(), expression.part(node), lambda _: 0, wanted)

    return graded(expression.tree, wanted)


def _joined(parts: list[Distance], needs_all: bool) -> Distance:
    if needs_all:
        return lambda values: sum(part(values) for part in parts)
    return lambda values: min(part(values) for part in parts)


def _gap(op: ast.cmpop, left: Evaluate, right: Evaluate, wanted: bool) -> Distance:
    relation = OPERATORS[type(op)]

    def distance(values: Values) -> float:
        try:
            a = left(values)
            b = right(values)
            if bool(relation(a, b)) == wanted:
                return 0.0
        except ArithmeticError, TypeError, ValueError:
            return UNGRADED  # such as a division that an earlier `and` or `or` guards
        return abs(estimate(a) - estimate(b)) + _TIE

    return distance
