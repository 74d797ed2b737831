"""The one reading of numbers and labels."""

import numbers
import re
from collections.abc import Container, Iterable, Sequence
from fractions import Fraction

import numpy as np

from oig.arguments import plain, split_commas
from oig.exact import Float, as_number
from oig_solvers.support.errors import InputError, option

Label = int | Fraction | str

STAR = "*"  # marks an undefined label
UNDEFINED = -1  # its code in a table

_MISSING = {"?", "na", "n/a", "n.a.", "<na>", "nan", "nat", "none", "null", "inf", "-inf", "--"}
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]?")  # such as #N/A and #DIV/0!


def as_label(value: object) -> Label:
    """The label that `value` means: `1`, `"1"`, `"+1"`, `1.0` and `True` are all 1.

    Text such as `none` is taken at its word, so this is for labels that the user names.
    """
    if not isinstance(value, str | numbers.Number | np.generic):
        raise InputError(f"{value!r} is not a label; {STAR} marks an undefined one")
    text = str(value).strip()
    is_quoted = len(text) > 2 and text[0] == text[-1] == "'"  # as Python prints a string
    exact = as_number(text[1:-1] if is_quoted else value)
    if exact is not None:
        return exact.numerator if exact.denominator == 1 else exact
    if not text or isinstance(value, Float):
        what = f"the missing value {text!r}" if text else "an empty cell"
        raise InputError(f"{what} is not a label; {STAR} marks an undefined one")
    return text


def normalise(value: object, labels: Container[Label] = ()) -> Label:
    """The label in a cell. Text that marks a missing value is none, unless it is among `labels`."""
    label = as_label(value)
    if not isinstance(label, str) or label in labels:
        return label
    if label.lower() in _MISSING or _SPREADSHEET_ERROR.fullmatch(label):
        cause = f"the missing value {label!r} is not a label, unless {option('labels')} lists it"
        raise InputError(f"{cause}; {STAR} marks an undefined one")
    return label


def label_set(seen: Iterable[Label]) -> tuple[Label, ...]:
    """The labels of a table that shows these: numbers in order, then text.

    A table of only 0, only 1 or only -1 is taken to be binary.
    """
    labels = set(seen) - {STAR}
    if labels <= {0, 1}:
        return (0, 1)
    if labels == {-1}:
        return (-1, 1)
    return tuple(sorted(labels, key=lambda label: (isinstance(label, str), label)))


def declared(labels: Iterable[object]) -> tuple[Label, ...]:
    """A label set as the user named it: in a list, or between commas."""
    if isinstance(labels, str):
        labels = split_commas(labels)
    named = tuple(map(as_label, labels))
    if not named or len(set(named)) < len(named) or STAR in named:
        raise InputError(f"the labels must be distinct, at least one, and not {STAR}")
    return named


def point_name(point: object) -> str:
    """Points are known by their text, which must not depend on whose numbers they hold."""
    if isinstance(point, tuple):
        return str(tuple(map(plain, point)))
    return str(point)


def word(labels: Sequence[Label]) -> str:
    """A labelling for display: run together where each label is one character."""
    texts = [str(label) for label in labels]
    gap = "" if all(len(text) == 1 for text in texts) else " "
    return gap.join(texts)
