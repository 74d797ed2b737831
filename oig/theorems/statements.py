"""The registry of statements.

A statement is a function whose parameters name quantities. It returns the comparisons that it
claims, its main one first.
"""

import inspect
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from oig.arguments import door
from oig.measures.batch import Batch
from oig.reals import Number, as_real
from oig_solvers.support.errors import InputError, unknown

_TESTS: dict[str, Callable[[Number, Number], bool]] = {
    "≤": operator.le,
    "<": operator.lt,
    "≥": operator.ge,
    ">": operator.gt,
    "=": operator.eq,
    "≠": operator.ne,
}
_SPELLINGS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠"}
_NEGATIONS = {"≤": ">", "<": "≥", "≥": "<", ">": "≤", "=": "≠", "≠": "="}


@dataclass(frozen=True)
class Comparison:
    """`left` against `right`, a bound that is vacuous if it is no better than `trivial`."""

    claim: str
    left: Number
    relation: str
    right: Number
    trivial: Number | None = None
    ratio: Number | None = None  # a figure to maximise over the classes
    note: str = ""
    method: str = ""
    consistent: bool | None = None  # for a simulation: whether its interval reaches the bound

    def __post_init__(self) -> None:
        relation = _SPELLINGS.get(self.relation, self.relation)
        if relation not in _TESTS:
            raise unknown("relation", relation, [*_TESTS, *_SPELLINGS])
        normal: dict[str, object] = {"claim": str(self.claim), "relation": str(relation)}
        normal |= {"note": str(self.note), "method": str(self.method)}
        for side in ("left", "right", "trivial", "ratio"):
            value = getattr(self, side)
            if value is not None or side in ("left", "right"):
                normal[side] = as_real(
                    value[()] if isinstance(value, np.ndarray) else value,
                    f"the {side} side of {self.claim}",
                )
        vars(self).update(normal)

    @property
    def is_simulated(self) -> bool:
        """Whether `left` is a frequency, which can refute the claim but never prove it."""
        return self.consistent is not None

    @property
    def fails(self) -> bool:
        """Whether this refutes the claim."""
        if self.consistent is not None:
            return not self.consistent
        return not self._is_met

    @property
    def holds(self) -> bool:
        """Whether this proves the claim."""
        return not self.is_simulated and self._is_met

    @property
    def _is_met(self) -> bool:
        return _TESTS[self.relation](self.left, self.right)

    @property
    def sign(self) -> str:
        """The relation that is true of the two sides: the claimed one, or its negation."""
        return self.relation if self._is_met else _NEGATIONS[self.relation]

    @property
    def _is_lower_bound(self) -> bool:
        return self.relation in ("≥", ">")

    @property
    def slack(self) -> Number:
        """By how much an inequality is met."""
        return self.left - self.right if self._is_lower_bound else self.right - self.left

    @property
    def vacuous(self) -> bool:
        """Whether the bound is no better than the trivial one."""
        if self.trivial is None:
            return False
        return self.right <= self.trivial if self._is_lower_bound else self.right >= self.trivial


Claim = TypeVar("Claim", bound=Callable[..., Comparison | list[Comparison]])


@dataclass(frozen=True)
class Statement:
    name: str
    claim: Callable[..., Comparison | list[Comparison]]
    invariant: bool = False  # whether one that takes the class itself respects the symmetries
    reads: tuple[str, ...] = ()  # the options of `verify` that it depends on
    false_on: Callable[[Batch], bool] | None = None  # where it is known to fail
    most_classes: float = math.inf  # in a census, unless it is asked for by name
    ratio: str = "ratio"

    @property
    def summary(self) -> str:
        return " ".join((self.claim.__doc__ or "").split())

    @property
    def quantities(self) -> list[str]:
        return list(inspect.signature(self.claim).parameters)

    @property
    def is_built_in(self) -> bool:
        return self.claim.__module__.startswith("oig.")

    @property
    def respects_symmetry(self) -> bool:
        """Whether one class of an orbit speaks for all. Measures do; the class itself may not."""
        return self.invariant or "hypotheses" not in self.quantities

    def comparisons(self, values: Mapping[str, object]) -> list[Comparison]:
        """What it claims of a class with these quantities; nothing if its premise fails."""
        found = self.claim(**values)
        listed = [found] if isinstance(found, Comparison) else found
        if not isinstance(listed, list | tuple) or not all(
            isinstance(each, Comparison) for each in listed
        ):
            raise InputError(f"{self.name} must return a list of oig.Comparison, not {found!r}")
        return listed


STATEMENTS: dict[str, Statement] = {}


@door
def statement(name: str, *, invariant: bool = False, **details: Any) -> Callable[[Claim], Claim]:
    """Register a claim under a name, for `verify`. One of your own may be defined again."""

    def register(claim: Claim) -> Claim:
        if name in STATEMENTS and STATEMENTS[name].is_built_in:
            raise InputError(f"{name!r} is a built-in statement; choose another name")
        STATEMENTS[name] = Statement(name, claim, invariant, **details)
        return claim

    return register
