"""Roots and logarithms between rational bounds, so that no float decides a comparison."""

import decimal
import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Union

from oig_solvers.limits import InputError
from oig_solvers.solution import brief

Number = Union[int, Fraction, "Real"]

_DIGITS = 60
_CONTEXT = decimal.Context(prec=_DIGITS)


@dataclass(frozen=True, eq=False, repr=False)
class Real:
    """A number in [low, high]. Its `square` is kept where that is rational, to settle ties."""

    low: Fraction
    high: Fraction
    square: Fraction | None = None

    def __neg__(self) -> "Real":
        return Real(-self.high, -self.low, self.square)

    def __abs__(self) -> "Real":
        return -self if self < 0 else self

    def __add__(self, other: Number) -> "Real":
        return Real(self.low + enclose(other).low, self.high + enclose(other).high)

    def __sub__(self, other: Number) -> "Real":
        return self + -other

    def __rsub__(self, other: Number) -> "Real":
        return -self + other

    def __mul__(self, other: Number) -> Number:
        b = enclose(other)
        ends = [x * y for x in (self.low, self.high) for y in (b.low, b.high)]
        if self.square is not None and b.square is not None:
            return sqrt(self.square * b.square) if max(ends) > 0 else -sqrt(self.square * b.square)
        return ends[0] if min(ends) == max(ends) else Real(min(ends), max(ends))

    def __truediv__(self, other: Number) -> Number:
        b = enclose(other)
        if b.low <= 0 <= b.high:
            raise ZeroDivisionError("division by zero")
        return self * Real(1 / b.high, 1 / b.low, b.square and 1 / b.square)

    def __rtruediv__(self, other: Number) -> Number:
        return enclose(other) / self

    __radd__, __rmul__ = __add__, __mul__

    def _compare(self, other: Number) -> int:
        b = enclose(other)
        if self.high < b.low or b.high < self.low:
            return 1 if self.low > b.high else -1
        if self.square is not None and b.square is not None:
            return ((self.square > b.square) - (self.square < b.square)) * (
                1 if self.high > 0 else -1
            )
        raise InputError(
            f"cannot decide a comparison whose sides agree to {_DIGITS - 10} digits; "
            "write it with fewer roots and logarithms, or with log2"
        )

    def __lt__(self, other: Number) -> bool:
        return self._compare(other) < 0

    def __le__(self, other: Number) -> bool:
        return self._compare(other) <= 0

    def __gt__(self, other: Number) -> bool:
        return self._compare(other) > 0

    def __ge__(self, other: Number) -> bool:
        return self._compare(other) >= 0

    def __eq__(self, other: Any) -> bool:
        return self._compare(other) == 0

    def __floor__(self) -> int:
        return math.floor(self.high) - (self < math.floor(self.high))

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __float__(self) -> float:
        return float(self.low)

    def __repr__(self) -> str:
        return f"<Real: {self}>"

    def __str__(self) -> str:
        """Exact: a root, or else an enclosure."""
        if self.square is not None:
            return f"{'-' * (self.high < 0)}sqrt({self.square})"
        low, high = math.floor(self.low * 10**12), math.ceil(self.high * 10**12)
        return f"[{decimal.Decimal(f'{low}e-12'):f}, {decimal.Decimal(f'{high}e-12'):f}]"


def enclose(x: Number) -> Real:
    return x if isinstance(x, Real) else Real(Fraction(x), Fraction(x), Fraction(x) ** 2)


def readable(x: Number) -> str:
    """For people: exact where that is short, with a decimal beside it."""
    if isinstance(x, Real):
        short = x.square is not None and x.square.denominator < 10**8
        return f"{x} (≈{float(x):.4g})" if short else f"≈{float(x):.6g}"
    text = brief(Fraction(x))
    if x.denominator == 1 or "≈" in text:
        return text
    rounded = f"{float(x):.4g}"
    return f"{text} ({'≈' * (Fraction(rounded) != x)}{rounded})"


def sqrt(x: Number) -> Number:
    def root(y: Fraction, up: int) -> Fraction:
        scale = 10**_DIGITS
        return Fraction(
            math.isqrt(y.numerator * y.denominator * scale**2) + up, y.denominator * scale
        )

    if x < 0:
        raise ValueError("the root of a negative number")
    if isinstance(x, Real):
        return Real(root(max(x.low, Fraction(0)), 0), root(x.high, 1))
    low = root(x := Fraction(x), 0)
    return low if low * low == x else Real(low, root(x, 1), x)


def log(x: Number) -> Number:
    if x <= 0:
        raise ValueError("the logarithm of a number that is not positive")
    return 0 if not isinstance(x, Real) and x == 1 else _rising(_CONTEXT.ln, x)


def log2(x: Number) -> Number:
    if not isinstance(x, Real) and x > 0 and (x.numerator * x.denominator).bit_count() == 1:
        return x.numerator.bit_length() - x.denominator.bit_length()
    return enclose(log(x)) / log(2)


def exp(x: Number) -> Number:
    if abs(enclose(x).low) > 10**5:
        raise ValueError("an exponent past 100,000")
    return 1 if not isinstance(x, Real) and x == 0 else _rising(_CONTEXT.exp, x)


def _rising(function: Callable[[decimal.Decimal], decimal.Decimal], x: Number) -> Real:
    """`decimal` rounds correctly, so one step outwards on either side encloses the truth."""
    ends = []
    for end, step in ((enclose(x).low, _CONTEXT.next_minus), (enclose(x).high, _CONTEXT.next_plus)):
        ends.append(Fraction(step(function(step(_CONTEXT.divide(end.numerator, end.denominator))))))
    return Real(*ends)
