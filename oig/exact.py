"""The one reading of numbers, whether they come as text, as floats or from numpy."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import numpy as np

from oig_solvers.support.errors import InputError

Rational = int | float | Fraction | str
"""A number as a user may give it: `0.1`, `"1/10"` and `Fraction(1, 10)` are the same."""

Float = float | np.floating

_NUMBER = re.compile(
    r"[+-]?(\d{1,400}/\d{1,400}|(\d{1,400}\.?\d{0,400}|\.\d{1,400})(e[+-]?\d{1,3})?)"
)
_DECIMAL_COMMA = re.compile(r"[+-]?(0,\d+|\d+,(\d{1,2}|\d{4,}))(e[+-]?\d+)?")  # 1,000 is neither
_FLOAT_IN_FULL = re.compile(r"\.\d{16,}e[+-]\d\d$")  # as numpy's savetxt writes it
_ALIASES = {"true": 1, "false": 0, "+": 1, "-": -1}


def as_number(value: object) -> Fraction | None:
    """The exact number that `value` spells, if any."""
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Float):
        return meant_by(value) if math.isfinite(value) else None
    return _parse(str(value))


def number(value: object, what: str) -> Fraction:
    """Like `as_number`, but anything else is an error about `what`."""
    exact = as_number(value)
    is_sign = isinstance(value, str) and value in ("+", "-")  # a label, and never an amount
    if exact is None or is_sign:
        raise InputError(f"{what} must be a number such as 0.1 or 1/10, not {value!r}")
    return exact


def probability(value: object, what: str) -> Fraction:
    """A number strictly between 0 and 1."""
    exact = number(value, what)
    if not 0 < exact < 1:
        raise InputError(f"{what} must lie strictly between 0 and 1, not {value}")
    return exact


def meant_by(value: Float) -> Fraction:
    """The number that was most likely written down to get this finite float.

    That is its shortest decimal, unless a ratio with about half as many digits rounds to it too.

    >>> meant_by(0.1), meant_by(1 / 3), meant_by(0.3333)
    (Fraction(1, 10), Fraction(1, 3), Fraction(3333, 10000))
    """
    half = significant_digits(value) // 2
    ratio = Fraction(*value.as_integer_ratio()).limit_denominator(10**half)
    is_short = len(f"{abs(ratio.numerator)}{ratio.denominator}") <= half + 1
    if is_short and type(value)(float(ratio)) == value:
        return ratio
    return Fraction(str(value))


def significant_digits(value: Float) -> int:
    """The length of the shortest decimal that rounds to a float, in that float's own precision."""
    return len(Decimal(str(value)).normalize().as_tuple().digits)


@lru_cache(maxsize=4096)
def _parse(text: str) -> Fraction | None:
    text = text.strip().lower().replace("−", "-")
    if text in _ALIASES:
        return Fraction(_ALIASES[text])
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text) or re.search("/0+$", text):
        return None
    if _FLOAT_IN_FULL.search(text):
        return as_number(float(text))
    return Fraction(text)
