"""Counts, fractions and tables, for people."""

import decimal
import html
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

HTML_ROWS = 30  # that a notebook shows of a table
_IN_FULL = 10**12  # counts below this
_READABLE = 10**30  # denominators below this


def about(count: int) -> str:
    """A count for a message, however large."""
    if count < _IN_FULL:
        return f"{count:,}"
    exponent = math.log10(count)
    mantissa = min(10 ** (exponent % 1), 9.9)
    return f"{mantissa:.1f}e{int(exponent)}"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as `1 row` or `2,000 rows`."""
    return f"1 {noun}" if count == 1 else f"{about(count)} {plural or noun + 's'}"


def extent(vertices: int, edges: int) -> str:
    """A graph's size."""
    return f"{counted(vertices, 'vertex', 'vertices')}, {counted(edges, 'edge')}"


def brief(value: Fraction) -> str:
    """The fraction itself, or a marked approximation where it is too long to read."""
    is_short = value.denominator < _READABLE and abs(value) < sys.float_info.max
    return str(value) if is_short else f"≈{rounded(value, 12)}"


def rounded(value: Fraction, digits: int) -> str:
    """A decimal with that many significant digits, also past the range of floats."""
    if not value or sys.float_info.min < abs(value) < sys.float_info.max:
        return f"{float(value):.{digits}g}"
    context = decimal.Context(prec=digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
    return f"{context.normalize(context.divide(value.numerator, value.denominator)):g}"


def outwards(lower: Fraction, upper: Fraction, digits: int = 6) -> tuple[str, str]:
    """Two bounds as decimals, each rounded away from the other, so that they are still bounds."""
    down = decimal.Context(prec=digits, rounding=decimal.ROUND_FLOOR)
    up = decimal.Context(prec=digits, rounding=decimal.ROUND_CEILING)
    return (
        f"{down.divide(*lower.as_integer_ratio()):g}",
        f"{up.divide(*upper.as_integer_ratio()):g}",
    )


def html_table(records: Sequence[Mapping[str, object]], caption: str, most: int = HTML_ROWS) -> str:
    """The first `most` records under their keys, with every cell as text."""
    rows = [_html_row("th", records[0])] if records else []
    rows += [_html_row("td", record.values()) for record in records[:most]]
    if len(records) > most:
        rows.append(_html_row("td", ["…"]))
    return f"<table><caption>{html.escape(caption)}</caption>{''.join(rows)}</table>"


def _html_row(tag: str, cells: Iterable[object]) -> str:
    inner = "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells)
    return f"<tr>{inner}</tr>"
