"""A table in no particular format, and its cells. A cell that is not exact says so itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from oig.reals import Number, Real
from oig.tables.formulas import latex_formula
from oig_solvers.support.text import outwards, rounded

_IN_FULL = 10**12  # a fraction's terms, below this
_DIGITS = 4  # of an approximation
_BOUND_DIGITS = 6


class Math(NamedTuple):
    """Mathematics, as plain text and in LaTeX's math mode."""

    text: str
    tex: str


Cell = str | bool | Number | Math | None
"""A string stays text in every format, whoever wrote it. None is a value that is not given."""


@dataclass(frozen=True)
class Sheet:
    """People get the question, the rows and the notes. Programs get the records, unrounded."""

    question: list[str]
    headings: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    notes: list[str]
    records: Sequence[Mapping[str, object]]


def formula(text: str) -> Math:
    """A claim or an expression."""
    return Math(text, latex_formula(text))


def value(x: Number) -> Math:
    """Exact where that is short, and else marked as an approximation."""
    if isinstance(x, Real):
        if x.square is None or not _is_short(x.square):
            return approximately(x)
        sign = "-" if x.high < 0 else ""
        square = value(x.square)
        return Math(f"{sign}√({square.text})", rf"{sign}\sqrt{{{square.tex}}}")
    if x.denominator == 1 and abs(x.numerator) < _IN_FULL**2:
        return Math(f"{x.numerator:,}", f"{x.numerator:,}".replace(",", "{,}"))
    if not _is_short(x):
        return approximately(x)
    sign = "-" if x < 0 else ""
    return Math(str(x), rf"{sign}\frac{{{abs(x.numerator)}}}{{{x.denominator}}}")


def decimal(x: Fraction) -> Math:
    """A short decimal, which is marked unless it is the very number."""
    digits = rounded(x, _DIGITS)
    return _numeral(digits) if Fraction(digits) == x else approximately(x)


def approximately(x: Number | float) -> Math:
    """A rounded value, or an estimate."""
    near = x.low if isinstance(x, Real) else Fraction(x)
    return _after("≈", r"\approx", _numeral(rounded(near, _DIGITS)))


def at_most(x: int | Fraction, as_decimal: bool = False) -> Math:
    """An upper bound. Its decimal is rounded up."""
    is_rounded = as_decimal or not _is_short(x)
    shown = _ends(x, x)[1] if is_rounded else value(x)
    return _after("≤", r"\le", shown)


def at_least(x: int | Fraction, as_decimal: bool = False) -> Math:
    """A lower bound. Its decimal is rounded down."""
    is_rounded = as_decimal or not _is_short(x)
    shown = _ends(x, x)[0] if is_rounded else value(x)
    return _after("≥", r"\ge", shown)


def bracket(lower: Fraction | float, upper: Fraction | float, digits: int = _BOUND_DIGITS) -> Math:
    """An interval, rounded outwards."""
    low, high = _ends(lower, upper, digits)
    return Math(f"[{low.text}, {high.text}]", f"[{low.tex}, {high.tex}]")


def _is_short(x: int | Fraction) -> bool:
    return max(abs(x.numerator), x.denominator) < _IN_FULL


def _ends(
    lower: Fraction | float, upper: Fraction | float, digits: int = _BOUND_DIGITS
) -> tuple[Math, Math]:
    low, high = outwards(Fraction(lower), Fraction(upper), digits)
    return _numeral(low), _numeral(high)


def _numeral(digits: str) -> Math:
    mantissa, _, exponent = digits.partition("e")
    if not exponent:
        return Math(digits, digits)
    return Math(digits, rf"{mantissa} \cdot 10^{{{int(exponent)}}}")


def _after(sign: str, command: str, number: Math) -> Math:
    return Math(f"{sign} {number.text}", rf"{{{command}}}\,{number.tex}")
