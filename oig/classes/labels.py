"""The one reading of numbers and labels."""

import numbers
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from oig_solvers.limits import InputError

Label = int | Fraction | str

STAR = "*"  # marks an undefined label
UNDEFINED = -1  # its code in a table

_NUMBER = re.compile(
    r"[+-]?(\d{1,400}/\d{1,400}|(\d{1,400}\.?\d{0,400}|\.\d{1,400})(e[+-]?\d{1,3})?)"
)
_DECIMAL_COMMA = re.compile(r"[+-]?(0,\d+|\d+,(\d{1,2}|\d{4,}))(e[+-]?\d+)?")  # 1,000 is neither
_ALIASES = {"true": 1, "false": 0, "+": 1, "-": -1}
NAME_HEADINGS = {"", "#", "name", "id", "index", "hypothesis", "concept", "row", "unnamed: 0"}
_MISSING = {"", "?", "na", "n/a", "n.a.", "<na>", "nan", "nat", "none", "null", "inf", "-inf", "--"}


def as_number(value: object) -> Fraction | None:
    """The exact number that `value` spells, if any. The float 0.1 means 1/10."""
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    return _parse(str(value))


@lru_cache(maxsize=4096)
def _parse(text: str) -> Fraction | None:
    text = text.strip().lower().replace("−", "-")
    if text in _ALIASES:
        return Fraction(_ALIASES[text])
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text) or re.search("/0+$", text):
        return None
    if re.search(r"\.\d{16,}e[+-]\d\d$", text):  # a float written out in full, as numpy does
        text = repr(float(text))
    return Fraction(text)


def number(value: object, what: str) -> Fraction:
    """Like `as_number`, but anything else is an error."""
    exact = as_number(value)
    if exact is None or value in ("+", "-"):  # signs are labels only
        raise InputError(f"{what} must be a number such as 0.1 or 1/10, not {value!r}")
    return exact


def normalise(value: object) -> Label:
    """The label that `value` means: `1`, `"1"`, `"+1"`, `1.0` and `True` are all 1."""
    if not isinstance(value, str | numbers.Number | np.generic):
        raise InputError(f"{value!r} is not a label; {STAR} marks an undefined one")
    text = str(value).strip()
    exact = as_number(text[1:-1] if len(text) > 2 and text[0] == text[-1] == "'" else value)
    if exact is not None:
        return exact.numerator if exact.denominator == 1 else exact
    if text.lower() in _MISSING or re.fullmatch(r"#[A-Z/0]+[!?]?", text):
        what = f"the missing value {text!r}" if text else "an empty cell"
        raise InputError(f"{what} is not a label; {STAR} marks an undefined one")
    return text


def label_set(seen: Iterable[Label]) -> tuple[Label, ...]:
    """The labels of a table that shows these: numbers in order, then text."""
    labels = set(seen) - {STAR}
    if labels <= {0, 1}:
        return (0, 1)
    if labels == {-1}:
        return (-1, 1)
    return tuple(sorted(labels, key=lambda label: (isinstance(label, str), label)))


def declared(labels: Iterable[object]) -> tuple[Label, ...]:
    """A label set as the user named it."""
    named = tuple(map(normalise, labels.split(",") if isinstance(labels, str) else labels))
    if not named or len(set(named)) < len(named) or STAR in named:
        raise InputError(f"the labels must be distinct, at least one, and not {STAR}")
    return named


def word(labels: Sequence[Label]) -> str:
    """A labelling for display: run together where each label is one character."""
    texts = [str(label) for label in labels]
    return ("" if all(len(text) == 1 for text in texts) else " ").join(texts)
