"""The door: every public function has its arguments checked and normalised here, once.

numpy's integers wrap, and hash like Python's, so one that got inside would spoil an answer and
then the caches. Behind the door a count is an `int` and a flag is a `bool`.
"""

import functools
import inspect
import math
import numbers
import re
import sys
from annotationlib import Format
from collections.abc import Callable, Hashable, Iterable, Mapping
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import numpy as np

from oig.exact import as_number, meant_by
from oig_solvers.support.arrays import Objects
from oig_solvers.support.errors import InputError

Seed = Union[int, "np.random.Generator", None]  # in quotes, as numpy.random is slow to import
Columns = str | int | Iterable[str | int] | None
Reader = Callable[[Any, str], object]
"""From an argument and its parameter's name to the value that the function gets."""

# The csv module would refuse a line break in a name, and swallow all after a lone quote.
_ITEM = re.compile(r""",(?:\s*"(?P<quoted>(?:[^"]|"")*+)")?(?P<bare>[^,]*)""")

_HOW_TO_MAKE = {
    "HypothesisClass": "; make one with oig.load",
    "Learner": "; oig.learner_from makes one of a function",
    "LookupTable": "; oig.lookup_table makes one of a learner",
}


def door[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function as public: each argument is read as its annotation says.

    | annotation | what is taken |
    | --- | --- |
    | `int` | A whole number from 0, of any type but `bool` |
    | `bool` | True or False, or 1 or 0 |
    | `float` | A number from 0 to infinity |
    | `str`, or a class of ours | An instance of it |
    | `Iterable[int]` | Whole numbers |
    | any other | Anything, with numpy's and pandas' scalars and vectors made `plain` |
    """

    @functools.cache
    def parameters() -> tuple[list[str], dict[str, Reader]]:
        """The names of those that may come by place, and each one's reader."""
        every = parameters_of(function).values()
        placed = [p.name for p in every if p.kind is p.POSITIONAL_OR_KEYWORD]
        return placed, {p.name: _reader(p.annotation) for p in every}

    @functools.wraps(function)
    def enter(*by_place: Any, **by_name: Any) -> R:
        placed, readers = parameters()
        arguments = list(by_place)
        for place, name in enumerate(placed[: len(arguments)]):
            arguments[place] = readers[name](arguments[place], name)
        for name in by_name:
            if name in readers:
                by_name[name] = readers[name](by_name[name], name)
        return function(*arguments, **by_name)

    return enter


def parameters_of(function: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    """By name. An annotation may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF).parameters


def drop_annotations(public: object) -> None:
    """Let `help()` show a function's or a class's parameters without their types.

    Written out, aliases such as that of a loss take lines. The docstring gives them in words.
    """
    members = vars(public).values() if isinstance(public, type) else [public]
    for member in members:
        function = getattr(member, "__func__", member)  # inside a static or a class method
        if inspect.isfunction(function):
            bare = [p.replace(annotation=p.empty) for p in parameters_of(function).values()]
            vars(function)["__signature__"] = inspect.Signature(bare)


def _reader(annotation: object) -> Reader:
    if annotation in _READERS:
        return _READERS[annotation]
    is_union = isinstance(annotation, UnionType)
    choices = get_args(annotation) if is_union else (annotation,)
    if len(choices) == 2 and choices[1] is NoneType:
        return functools.partial(_unless_none, _reader(choices[0]))
    if isinstance(annotation, type) and annotation.__module__.startswith("oig"):
        return functools.partial(_instance, annotation)
    if any(get_origin(choice) is Mapping for choice in choices):
        # A Series may stand for a mapping or for a list, and only the function can tell which.
        return lambda value, _: value if is_series(value) else plain(value)
    return lambda value, _: plain(value)


def plain(value: object) -> Any:
    """A scalar of numpy's as Python's, and a vector of numpy's or pandas' as a list of those."""
    if isinstance(value, np.floating):
        # Widening would turn the float32 0.1 into 0.10000000149.
        return float(meant_by(value) if math.isfinite(value) else value)
    if isinstance(value, np.generic):
        return value.item()
    dimensions = getattr(value, "ndim", None)
    if dimensions not in (0, 1) or hasattr(value, "filled"):  # a masked array keeps its mask
        return value
    array = np.asarray(value)
    if dimensions == 0:
        return plain(array[()])
    if array.dtype.kind in "biuU" or array.dtype == float:
        return array.tolist()
    return [plain(item) for item in array]


def is_series(value: object) -> bool:
    pandas = sys.modules.get("pandas")  # if it was never imported, this is nothing of its
    return pandas is not None and isinstance(value, pandas.Series)


def is_frame(value: object) -> bool:
    """Whether this is a DataFrame."""
    return hasattr(value, "columns") and hasattr(value, "to_numpy")


def items(mapping: Any) -> list[tuple[Hashable, object]]:
    """The keys and values of a mapping or of a Series."""
    if is_series(mapping):
        return list(zip(mapping.index.tolist(), plain(mapping), strict=True))
    if not isinstance(mapping, Mapping):
        raise InputError(f"expected a mapping, not {type(mapping).__name__}")
    return list(mapping.items())


def cells(frame: Any) -> Objects:
    """A DataFrame's cells. Its own `to_numpy` would round them all to one type."""
    if len(set(frame.dtypes)) == 1:
        return np.asarray(frame.to_numpy())
    table = np.empty(frame.shape, object)
    for j, name in enumerate(frame.columns):
        column = frame.iloc[:, j] if hasattr(frame, "iloc") else frame[name]
        table[:, j] = plain(column.to_numpy())
    return table


def split_commas(text: str) -> list[str]:
    """Items between commas. As in CSV, one may open with double quotes, which hide its commas."""
    return [quoted.replace('""', '"') + bare for quoted, bare in _ITEM.findall(f",{text}")]


def join_commas(items: Iterable[object], comma: str = ",") -> str:
    """The text that `split_commas` reads back. For people, the `comma` may have a space."""
    return comma.join(_as_item(str(item)) for item in items)


def _as_item(text: str) -> str:
    return in_quotes(text) if "," in text or '"' in text else text


def in_quotes(text: str) -> str:
    """Between double quotes, with its own doubled, as in CSV."""
    return '"' + text.replace('"', '""') + '"'


def column_names(columns: Columns) -> list[str] | None:
    """Columns as text: each a heading, or a number from 1. One string has them between commas."""
    if columns is None:
        return None
    listed = split_commas(columns) if isinstance(columns, str) else columns
    return [
        str(column).strip() for column in (listed if isinstance(listed, Iterable) else [listed])
    ]


def whole(value: object, what: str) -> int:
    """A whole number from 0. It may come as a float, since pandas makes floats of mixed rows."""
    if type(value) is int and value >= 0:
        return value
    value = plain(value)
    is_amount = isinstance(value, numbers.Number) and not isinstance(value, bool)
    exact = as_number(value) if is_amount else None
    if exact is None or exact.denominator != 1 or exact < 0:
        raise InputError(f"{what} must be a whole number from 0, not {value!r}")
    return exact.numerator


def _wholes(values: object, what: str) -> Iterable[int]:
    values = plain(values)
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{what} must be a list of whole numbers, not {values!r}")
    if isinstance(values, range) and min(values.start, values.stop + 1) >= 0:
        return values  # it may be too long to list, and is refused by its length
    return [whole(value, f"each of the {what}") for value in values]


def flag(value: object, what: str) -> bool:
    """True or False. The string "False" would be true, so it is refused."""
    value = plain(value)
    if not isinstance(value, int) or value not in (0, 1):
        raise InputError(f"{what} must be True or False, not {value!r}")
    return bool(value)


def _amount(value: object, what: str) -> float:
    value = plain(value)
    if not isinstance(value, numbers.Real) or not float(value) >= 0:
        raise InputError(f"{what} must be a number from 0, not {value!r}")
    return float(value)


def _seed(value: object, what: str) -> object:
    is_number = isinstance(plain(value), numbers.Number)
    return whole(value, what) if is_number else value


def _instance(kind: type, value: object, what: str) -> object:
    value = plain(value) if kind is str else value
    if not isinstance(value, kind):
        cure = _HOW_TO_MAKE.get(kind.__name__, "")
        raise InputError(f"{what} must be a {kind.__name__}, not {type(value).__name__}{cure}")
    return value


def _unless_none(read: Reader, value: object, what: str) -> object:
    return None if value is None else read(value, what)


_READERS: dict[object, Reader] = {
    int: whole,
    bool: flag,
    float: _amount,
    str: functools.partial(_instance, str),
    Iterable[int]: _wholes,
    Seed: _seed,
}
