"""The registry of statements.

A statement is a function whose parameters name quantities. It returns the comparisons that it
claims, its main one first.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from oig.reals import Number
from oig.theorems.batch import Batch


@dataclass(frozen=True)
class Comparison:
    """`left` against `right`. An upper bound is vacuous if it is no better than `trivial`."""

    claim: str
    left: Number
    relation: Literal["≤", "="]
    right: Number
    trivial: Number | None = None
    ratio: Number | None = None  # a figure to maximise over the classes
    note: str = ""
    method: str = ""
    consistent: bool | None = None  # for a simulation: whether its interval reaches the bound

    @property
    def holds(self) -> bool:
        if self.consistent is not None:
            return self.consistent
        return bool(self.left <= self.right if self.relation == "≤" else self.left == self.right)

    @property
    def vacuous(self) -> bool:
        return self.trivial is not None and bool(self.right >= self.trivial)


Claim = Callable[..., list[Comparison]]


@dataclass(frozen=True)
class Statement:
    name: str
    claim: Claim
    false_on: Callable[[Batch], bool] | None = None  # where it is known to fail
    most_classes: float = math.inf  # in a census, unless it is asked for by name
    ratio: str = ""

    @property
    def summary(self) -> str:
        return " ".join((self.claim.__doc__ or "").split())

    @property
    def quantities(self) -> list[str]:
        return list(inspect.signature(self.claim).parameters)


STATEMENTS: dict[str, Statement] = {}


def statement(name: str, **details: Any) -> Callable[[Claim], Claim]:
    """Register a claim under a name, for `verify`."""

    def register(claim: Claim) -> Claim:
        STATEMENTS[name] = Statement(name, claim, **details)
        return claim

    return register
