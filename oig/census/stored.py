"""The records that shards return, as the JSON of a checkpoint, and back.

A record is a dataclass or a named tuple, and is stored as an object with its fields' names. So
renaming a field changes the format, but adding one with a default does not. A number other than an
`int` is stored as text: `3/4`, `-sqrt(2)`, or `[low, high]` with both ends in full.
"""

import inspect
from decimal import Decimal
from fractions import Fraction
from functools import cache
from types import NoneType, UnionType
from typing import Any, cast, get_args, get_origin, get_type_hints

from oig.reals import Number, Real, sqrt

_PLAIN = (NoneType, bool, int, str)


def to_stored(value: object) -> object:
    """JSON data from which `from_stored` makes the same value."""
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, float):
        return repr(value)
    if isinstance(value, Fraction | Real):
        return _number_text(value)
    if isinstance(value, list):
        return [to_stored(item) for item in value]
    if isinstance(value, dict):
        return {key: to_stored(item) for key, item in value.items()}
    kind: type = type(value)
    return {name: to_stored(getattr(value, name)) for name in _field_types(kind)}


def from_stored[T](kind: type[T], data: object) -> T:
    """The record that `data` holds. Raises `ValueError` if it holds none of this kind."""
    try:
        return cast(T, _read(kind, data))
    except (ArithmeticError, AttributeError, LookupError, TypeError) as error:
        raise ValueError(f"not a stored {kind.__name__}") from error


def _read(kind: Any, data: Any) -> object:
    """`kind` is an annotation, and `data` is whatever the file held."""
    if kind == Number:
        return data if isinstance(data, int) else _read_number(data)
    if kind is float:
        return float(data)
    if kind in _PLAIN:
        if not isinstance(data, kind):
            raise TypeError(data)
        return data
    origin = get_origin(kind)
    if origin is UnionType:
        present, _ = get_args(kind)  # the other is None
        return None if data is None else _read(present, data)
    if origin is list:
        (item_kind,) = get_args(kind)
        return [_read(item_kind, item) for item in data]
    if origin is dict:
        _, item_kind = get_args(kind)
        return {key: _read(item_kind, item) for key, item in data.items()}
    types = _field_types(kind)
    return kind(**{name: _read(types[name], data[name]) for name in types if name in data})


@cache
def _field_types(kind: type) -> dict[str, object]:
    """Of the fields that a record is made from."""
    annotations = get_type_hints(kind)
    return {name: annotations[name] for name in inspect.signature(kind).parameters}


def _number_text(x: Fraction | Real) -> str:
    if isinstance(x, Fraction):
        # Through `Decimal`, since Python refuses to print or read an `int` of many digits.
        top = Decimal(x.numerator)
        return str(top) if x.denominator == 1 else f"{top}/{Decimal(x.denominator)}"
    if x.square is None:
        return f"[{_number_text(x.low)}, {_number_text(x.high)}]"
    sign = "-" if x.high < 0 else ""
    return f"{sign}sqrt({_number_text(x.square)})"


def _read_number(text: str) -> Number:
    if text.startswith("["):
        low, high = text.strip("[]").split(", ")
        return Real(_read_fraction(low), _read_fraction(high))
    sign, root, square = text.partition("sqrt")
    if not root:
        return _read_fraction(text)
    size = sqrt(_read_fraction(square.strip("()")))
    return -size if sign else size


def _read_fraction(text: str) -> Fraction:
    top, _, bottom = text.partition("/")
    return Fraction(Decimal(top)) / Fraction(Decimal(bottom or 1))
