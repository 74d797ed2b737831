"""Counts, fractions and tables, for people."""

import decimal
import html
import math
import sys
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any


def about(count: int) -> str:
    """A count for a message, however large."""
    if count < 10**12:
        return f"{count:,}"
    exponent = math.log10(count)
    return f"{min(10 ** (exponent % 1), 9.9):.1f}e{int(exponent)}"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as `1 row` or `2,000 rows`."""
    return f"1 {noun}" if count == 1 else f"{about(count)} {plural or noun + 's'}"


def extent(vertices: int, edges: int) -> str:
    """A graph's size, for people."""
    return f"{counted(vertices, 'vertex', 'vertices')}, {counted(edges, 'edge')}"


def brief(value: Fraction) -> str:
    """The fraction itself, or a marked approximation where it is too long to read."""
    return str(value) if value.denominator < 10**30 else f"≈{rounded(value, 12)}"


def rounded(value: Fraction, digits: int) -> str:
    """A decimal with that many significant digits, also past the range of floats."""
    if not value or sys.float_info.min < abs(value) < sys.float_info.max:
        return f"{float(value):.{digits}g}"
    context = decimal.Context(prec=digits)
    return f"{context.normalize(context.divide(value.numerator, value.denominator)):g}"


def html_table(records: Sequence[Mapping[str, object]], caption: str, most: int = 30) -> str:
    def row(tag: str, cells: Any) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

    head = row("th", records[0]) if records else ""
    body = "".join(row("td", record.values()) for record in records[:most])
    more = row("td", ["…"]) if len(records) > most else ""
    return f"<table><caption>{html.escape(caption)}</caption>{head}{body}{more}</table>"
