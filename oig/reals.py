"""Roots and logarithms between rational bounds, so that no float decides a comparison."""

import decimal
import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np

from oig.arguments import door
from oig.exact import Float, number, significant_digits
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import brief, rounded

MAX_EXPONENT = 100_000
_DIGITS = 60  # of an enclosure
_CONTEXT = decimal.Context(prec=_DIGITS)
_PRINTED_PLACES = 12
_UNSURE_DIGITS = 3  # at the end of a float that was computed, and not written down


class Undefined(InputError):
    """A root or a logarithm has no value there."""


@dataclass(frozen=True, eq=False, repr=False)
class Real:
    """A number in [low, high]. Its `square` is kept where that is rational, to settle ties.

    It takes part in arithmetic and comparisons like a fraction. A comparison that the enclosures
    and the squares leave open is an `InputError`.

    Attributes
    ----------
    low, high : Fraction
        Bounds on the number, which agree to about 60 digits.
    square : Fraction or None
        Its exact square, if that is known to be rational.

    Examples
    --------
    >>> import oig
    >>> 3 * oig.sqrt(2)
    <Real: sqrt(18)>
    >>> 1.414 < oig.sqrt(2) < 1.415
    True
    """

    low: Fraction
    high: Fraction
    square: Fraction | None = None

    def __pos__(self) -> Real:
        return self

    def __neg__(self) -> Real:
        return Real(-self.high, -self.low, self.square)

    def __abs__(self) -> Real:
        return -self if self < 0 else self

    def __add__(self, other: Number) -> Real:
        if not isinstance(other, Real) and other == 0:
            return self  # with its square
        term = enclose(other)
        return Real(self.low + term.low, self.high + term.high)

    def __sub__(self, other: Number) -> Real:
        return self + -other

    def __rsub__(self, other: Number) -> Real:
        return -self + other

    def __mul__(self, other: Number) -> Number:
        factor = enclose(other)
        ends = [x * y for x in (self.low, self.high) for y in (factor.low, factor.high)]
        if self.square is not None and factor.square is not None:
            size = sqrt(self.square * factor.square)
            return size if max(ends) > 0 else -size
        return ends[0] if min(ends) == max(ends) else Real(min(ends), max(ends))

    def __truediv__(self, other: Number) -> Number:
        divisor = enclose(other)
        if divisor == 0:
            raise ZeroDivisionError("division by zero")
        square = None if divisor.square is None else 1 / divisor.square
        return self * Real(1 / divisor.high, 1 / divisor.low, square)

    def __rtruediv__(self, other: Number) -> Number:
        return enclose(other) / self

    def __pow__(self, exponent: Number) -> Number:
        return power(self, _exact(exponent))

    __radd__ = __add__
    __rmul__ = __mul__

    def _sign_against(self, other: Number) -> int:
        """The sign of self - other."""
        rival = enclose(other)
        if self.low > rival.high:
            return 1
        if self.high < rival.low:
            return -1
        if self.square is None or rival.square is None:
            raise InputError(
                f"cannot decide a comparison of two numbers so near {rounded(self.low, 12)}; "
                "write it with fractions, with fewer roots and logarithms, or with log2"
            )
        # The enclosures overlap, so the two have one sign.
        larger = (self.square > rival.square) - (self.square < rival.square)
        return larger if self.high > 0 else -larger

    def __lt__(self, other: Number) -> bool:
        return self._sign_against(other) < 0

    def __le__(self, other: Number) -> bool:
        return self._sign_against(other) <= 0

    def __gt__(self, other: Number) -> bool:
        return self._sign_against(other) > 0

    def __ge__(self, other: Number) -> bool:
        return self._sign_against(other) >= 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int | Fraction | Real) and self._sign_against(other) == 0

    def __bool__(self) -> bool:
        return self._sign_against(0) != 0

    def __floor__(self) -> int:
        candidate = math.floor(self.high)
        return candidate - 1 if self < candidate else candidate

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __float__(self) -> float:
        return float(self.low)

    def __repr__(self) -> str:
        return f"<Real: {self}>"

    def __str__(self) -> str:
        """Exact: a root, or else an enclosure."""
        if self.square is not None:
            sign = "-" if self.high < 0 else ""
            return f"{sign}sqrt({self.square})"
        scale = 10**_PRINTED_PLACES
        ends = math.floor(self.low * scale), math.ceil(self.high * scale)
        low, high = (Decimal(f"{end}e-{_PRINTED_PLACES}") for end in ends)
        return f"[{low:f}, {high:f}]"


Number = int | Fraction | Real


def enclose(x: Number) -> Real:
    """Any number as a `Real`."""
    x = _exact(x)
    if isinstance(x, Real):
        return x
    exact = Fraction(x)
    return Real(exact, exact, exact**2)


def _exact(x: object) -> Number:
    """Users' arithmetic brings in floats and numpy's scalars, where 0.1 has to mean 1/10."""
    return x if isinstance(x, Number) else as_real(x, "the argument")


def as_real(value: object, what: str) -> Number:
    """A user's number. A float that fills its digits was rounded, so it becomes an enclosure."""
    if isinstance(value, Real):
        return value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    exact = number(value, what)
    if not isinstance(value, Float):
        return exact
    sure = np.finfo(type(value)).precision - _UNSURE_DIGITS
    is_count = exact.denominator == 1 and abs(exact) < 2 ** np.finfo(type(value)).nmant
    is_short = exact != Fraction(str(value)) or significant_digits(value) <= sure
    if is_count or is_short:
        return exact
    error = abs(exact) / 10**sure
    return Real(exact - error, exact + error)


def bits(x: Number) -> int:
    """The length of a fraction's longer term; for a `Real`, of its size or of that's inverse."""
    if not isinstance(x, Real):
        return max(x.numerator.bit_length(), x.denominator.bit_length())
    size = max(abs(x.low), abs(x.high))
    return 2 + abs(size.numerator.bit_length() - size.denominator.bit_length())


def readable(x: Number) -> str:
    """For people: exact where that is short, with a decimal beside it."""
    if isinstance(x, Real):
        is_short = x.square is not None and x.square.denominator < 10**8
        return f"{x} (≈{rounded(x.low, 4)})" if is_short else f"≈{rounded(x.low, 6)}"
    exact = Fraction(x)
    text = brief(exact)
    if exact.denominator == 1 or text != str(exact):
        return text
    short = rounded(exact, 4)
    return f"{text} ({short})" if Fraction(short) == exact else f"{text} (≈{short})"


@door
def sqrt(x: Number | float) -> Number:
    """The exact square root, for the sides of a `Comparison` and the values of a measure.

    The root of a fraction keeps its square, so that ties between such roots are settled, which
    `math.sqrt` cannot do.

    Parameters
    ----------
    x : int, Fraction, float or Real
        A number from 0. The float 0.1 means 1/10.

    Returns
    -------
    Fraction or Real
        A fraction if `x` is the square of one, and else a number between two close fractions.

    Raises
    ------
    InputError
        If `x` is negative, or no number.

    Examples
    --------
    >>> import oig
    >>> oig.sqrt(2.25)
    Fraction(3, 2)
    >>> oig.sqrt(2) * oig.sqrt(8) == 4
    True
    """
    x = _exact(x)
    if x < 0:
        raise Undefined("the root of a negative number")
    if isinstance(x, Real):
        return Real(_around_root(max(x.low, Fraction(0)))[0], _around_root(x.high)[1])
    low, high = _around_root(Fraction(x))
    return low if low * low == x else Real(low, high, Fraction(x))


def _around_root(x: Fraction) -> tuple[Fraction, Fraction]:
    """Close fractions with low ≤ √x < high, from √(p/q) = √(pq) / q."""
    scale = x.denominator * 10**_DIGITS
    root = math.isqrt(x.numerator * x.denominator * 10 ** (2 * _DIGITS))
    return Fraction(root, scale), Fraction(root + 1, scale)


def power(base: Number, exponent: Number) -> Number:
    """base ** exponent: a fraction if both are fractions and it is one."""
    if not isinstance(exponent, Real) and exponent.denominator == 1:
        return _whole_power(base, exponent.numerator)
    if base < 0:
        raise ValueError("a fractional power of a negative number")
    if base == 0:
        return _whole_power(0, 1 if exponent > 0 else -1)
    if not isinstance(exponent, Real):
        # base^(p/q) is the root of a fraction if base^2 is a q-th power.
        square = enclose(base).square
        root = None if square is None else _exact_root(square, exponent.denominator)
        if root is not None:
            return sqrt(root**exponent.numerator)
    return exp(exponent * log(base))


def _whole_power(base: Number, exponent: int) -> Number:
    if not isinstance(base, Real):
        return Fraction(base) ** exponent
    result: Number = Fraction(1)
    for digit in f"{abs(exponent):b}":
        result = _shortened(result * result)
        if digit == "1":
            result = result * base
    return result if exponent >= 0 else enclose(1) / result


def _shortened(x: Number) -> Number:
    """An enclosure with its ends rounded outwards, since squaring doubles their length."""
    if isinstance(x, Real) and x.square is None:
        return _rising(_CONTEXT.plus, x)
    return x


def _exact_root(x: Fraction, degree: int) -> Fraction | None:
    """The positive fraction whose `degree`-th power is x, if there is one."""
    if degree > bits(x):
        return x if x == 1 else None
    root = Fraction(_floor_root(x.numerator, degree), _floor_root(x.denominator, degree))
    return root if root**degree == x else None


def _floor_root(x: int, degree: int) -> int:
    """By Newton's iteration from above."""
    root = 1 << (x.bit_length() // degree + 1)
    while root**degree > x:
        root = ((degree - 1) * root + x // root ** (degree - 1)) // degree
    return root


@door
def log(x: Number | float) -> Number:
    """The natural logarithm between rational bounds, so that no float decides a comparison.

    A comparison of two numbers whose bounds overlap, such as ln 4 and 2 ln 2, is refused.

    Parameters
    ----------
    x : int, Fraction, float or Real
        A positive number. The float 0.1 means 1/10.

    Returns
    -------
    int or Real
        0 at 1, and else a number between two fractions that agree to about 60 digits.

    Raises
    ------
    InputError
        If `x` is not positive, or no number.

    Examples
    --------
    >>> import oig
    >>> oig.log(2)
    <Real: [0.693147180559, 0.693147180560]>
    >>> oig.log(3) > 1
    True
    """
    x = _exact(x)
    if x <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    if not isinstance(x, Real) and x == 1:
        return 0
    return _rising(_CONTEXT.ln, x)


def log2(x: Number) -> Number:
    """The binary logarithm: an integer at a power of 2."""
    if not isinstance(x, Real) and x > 0 and (x.numerator * x.denominator).bit_count() == 1:
        return x.numerator.bit_length() - x.denominator.bit_length()
    return enclose(log(x)) / log(2)


def exp(x: Number) -> Number:
    """The exponential function."""
    if abs(enclose(x).low) > MAX_EXPONENT:
        raise ValueError(f"an exponent past {MAX_EXPONENT:,}")
    if not isinstance(x, Real) and x == 0:
        return 1
    return _rising(_CONTEXT.exp, x)


def _rising(function: Callable[[Decimal], Decimal], x: Number) -> Real:
    """`decimal` rounds correctly, so one step outwards on either side encloses the truth."""

    def beyond(end: Fraction, step: Callable[[Decimal], Decimal]) -> Fraction:
        argument = step(_CONTEXT.divide(end.numerator, end.denominator))
        return Fraction(step(function(argument)))

    around = enclose(x)
    return Real(beyond(around.low, _CONTEXT.next_minus), beyond(around.high, _CONTEXT.next_plus))
