"""From rows as a user gives them to a table of small integers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from oig.io.indexed import index
from oig.io.rules import AMBIGUOUS
from oig.io.rules.labels import is_word_among_labels
from oig.labels import STAR, UNDEFINED, Label, declared, label_set, normalise, point_name
from oig_solvers.support.arrays import Integers, holding
from oig_solvers.support.errors import InputError, unknown


class Encoded(NamedTuple):
    """Every row that was given, repeats included."""

    table: Integers  # (rows, points), indices into `labels` or `UNDEFINED`; no one else's array
    labels: tuple[Label, ...]
    spellings: dict[Label, list[str]]  # the labels that were written in several ways


def encode(rows: object, labels: Iterable[object] | None) -> Encoded:
    """The rows over these labels, or over those that they show."""
    indices, values = index(rows)
    if labels is None:
        for value in values:
            if is_word_among_labels(value) is AMBIGUOUS:
                raise InputError(f"{value} is a word among labels; give each word as its own row")
    named = () if labels is None else declared(labels)
    listed = set(named)
    seen = [normalise(value, listed) for value in values]
    known = named or label_set(seen)
    code_of = label_codes(known)
    for label in seen:
        if label not in code_of:
            raise unknown("label", label, known)

    codes = np.array([code_of[label] for label in seen], holding(len(known)))
    are_in_order = np.array_equal(codes, np.arange(len(codes)))  # then a copy is quicker
    table = indices.astype(codes.dtype) if are_in_order else codes[indices]
    return Encoded(table, known, _spellings(values, seen))


def label_codes(labels: Sequence[Label]) -> dict[Label, int]:
    """The entry that stands for each label in a table, and for `*`."""
    return {label: code for code, label in enumerate(labels)} | {STAR: UNDEFINED}


def point_names(points: Iterable[object] | None, count: int) -> tuple[str, ...]:
    """Distinct names for that many points; by default x1, x2, …"""
    if points is None:
        return tuple(f"x{j + 1}" for j in range(count))
    names = tuple(map(point_name, points))
    require_name_each(names, count)
    commonest, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise InputError(f"two points are named {commonest!r}")
    if "" in names:
        raise InputError("a point has no name")
    return names


def require_name_each(names: Sequence[object], columns: int) -> None:
    if len(names) != columns:
        raise InputError(f"{len(names)} points are named, but the rows have {columns} labels")


def _spellings(values: Sequence[object], labels: Sequence[Label]) -> dict[Label, list[str]]:
    """The labels that were written in several ways, with those ways."""
    ways: dict[Label, set[str]] = {}
    for value, label in zip(values, labels, strict=True):
        ways.setdefault(label, set()).add(str(value).strip())
    return {label: sorted(ways[label]) for label in sorted(ways, key=str) if len(ways[label]) > 1}
