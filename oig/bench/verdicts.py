"""What an answer is worth, beside the bounds that all the engines on its instance have proved."""

import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from oig.bench.events import Solved
from oig_solvers.support.text import brief

OPTIMAL = ("certified", "optimal")
FROM_WORST = ("wrong", "unchecked", "bounded", "claimed", "agrees", "optimal", "certified")

_EXACT = re.compile(r"[0-9]{1,400}(/0*[1-9][0-9]{0,400})?")
_DECIMAL = re.compile(r"([0-9]{1,200}\.?[0-9]{0,400}|\.[0-9]{1,400})([eE][+-]?[0-9]{1,3})?|-0\.0*")
_ROUNDING = Fraction(1, 2**50)  # relative; digits past this are a double's error


def printed_number(text: str) -> Fraction | None:
    """The number from 0 that a program printed, exactly, if it is one."""
    return Fraction(text) if _EXACT.fullmatch(text) or _DECIMAL.fullmatch(text) else None


class Bounds(NamedTuple):
    """Proved bounds on the optimum. None is no bound."""

    lower: Fraction | None
    upper: Fraction | None

    @staticmethod
    def of(solved: Solved) -> Bounds:
        lower, upper = solved.lower, solved.upper
        return Bounds(*(None if text is None else Fraction(text) for text in (lower, upper)))

    @staticmethod
    def best_of(answers: Iterable[Solved]) -> Bounds:
        each = [Bounds.of(solved) for solved in answers]
        return Bounds(
            max((lower for lower, _ in each if lower is not None), default=None),
            min((upper for _, upper in each if upper is not None), default=None),
        )

    @property
    def meet(self) -> bool:
        return self.lower is not None and self.lower == self.upper


class Verdict(NamedTuple):
    status: str
    gap: Fraction | None = None  # from its evidence to the best bound on the other side
    detail: str = ""


def judge(solved: Solved, best: Bounds) -> Verdict:
    """The verdict on one answer. `best` takes its own bounds into account too."""
    own = Bounds.of(solved)
    gap = _gap(solved, best)
    value = solved.value
    # A heuristic may well print the value of its own evidence, which is no claim of optimality.
    attained = [own.upper, own.lower] if solved.offers_subset else [own.upper]
    points = [Bounds(bound, bound) for bound in attained if bound is not None]
    if value is not None and not any(_stands_for(value, point) for point in points):
        if not _stands_for(value, best):
            return Verdict("wrong", None, f"it says {value}, but the optimum is {_spelt(best)}")
        if own == (None, None):
            return _judge_value(value, best)
    if own.meet:
        return Verdict("certified", gap)
    if gap == 0:
        return Verdict("optimal", gap)
    return Verdict("claimed" if solved.is_claimed else "bounded", gap)


def _gap(solved: Solved, best: Bounds) -> Fraction | None:
    """That of its orientation or of its subset, whichever is less."""
    own = Bounds.of(solved)
    gaps = []
    if own.upper is not None and best.lower is not None:
        gaps.append(own.upper - best.lower)
    if solved.offers_subset and own.lower is not None and best.upper is not None:
        gaps.append(best.upper - own.lower)
    return min(gaps, default=None)


def _judge_value(value: str, best: Bounds) -> Verdict:
    """For an answer that is only a value, which contradicts nothing."""
    if not best.meet:
        return Verdict("unchecked", detail="no engine certified the optimum; add one, such as push")
    return Verdict("optimal", Fraction(0)) if _EXACT.fullmatch(value) else Verdict("agrees")


def _stands_for(value: str, bounds: Bounds) -> bool:
    """Whether some number within the bounds would be printed so, rounded or cut off."""
    printed = Fraction(value)
    nearest = max(printed, bounds.lower or 0)
    if bounds.upper is not None:
        nearest = min(nearest, bounds.upper)
    if _EXACT.fullmatch(value):
        return nearest == printed
    last_place = Fraction(10) ** int(Decimal(value).as_tuple().exponent)
    excess = nearest - printed
    return -last_place / 2 <= excess < last_place or abs(excess) <= printed * _ROUNDING


def _spelt(bounds: Bounds) -> str:
    lower = brief(bounds.lower or Fraction(0))
    if bounds.upper is None:
        return f"at least {lower}"
    return lower if bounds.meet else f"from {lower} to {brief(bounds.upper)}"
