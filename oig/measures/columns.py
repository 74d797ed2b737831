"""A measure's values over a batch. Few values recur often, so each is kept once."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from oig_solvers.support.arrays import Flags, Integers, Objects

Value = TypeVar("Value", covariant=True)


class Column(NamedTuple, Generic[Value]):  # noqa: UP046, as mypy would infer invariance
    """Class i has `values[codes[i]]`."""

    codes: Integers
    values: Sequence[Value]
    method: str = ""  # how it was computed, for a statement's report
    sampled: bool = False  # whether it is a worst case among only some, and so proves nothing

    def at(self, i: int) -> Value:
        return self.values[int(self.codes[i])]

    def mapped[A](self, function: Callable[[Value], A]) -> Column[A]:
        values = [function(value) for value in self.values]
        return Column(self.codes, values, self.method, self.sampled)


def listed[A](values: Sequence[A], method: str = "") -> Column[A]:
    """One value for each class, of any kind."""
    return Column(np.arange(len(values)), values, method)


def constant[A](value: A, classes: int) -> Column[A]:
    return Column(np.zeros(classes, np.int64), [value])


def integers(values: Integers | Flags | Objects | Sequence[int], method: str = "") -> Column[int]:
    """One whole number or truth value for each class. They come out as Python's."""
    distinct, codes = np.unique(values, return_inverse=True)
    return Column(codes, distinct.tolist(), method)


def paired[A, B](first: Column[A], second: Column[B], method: str = "") -> Column[tuple[A, B]]:
    width = len(second.values)
    pairs = integers(first.codes * width + second.codes, method)
    return pairs.mapped(lambda pair: (first.values[pair // width], second.values[pair % width]))


def ratios(
    tops: Integers | Objects, bottoms: Integers | Objects, method: str = ""
) -> Column[Fraction]:
    return paired(integers(tops), integers(bottoms), method).mapped(lambda pair: Fraction(*pair))
