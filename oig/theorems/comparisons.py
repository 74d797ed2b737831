"""What a statement claims of one class: two exact numbers, and a relation between them."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from oig.arguments import flag
from oig.reals import Number, as_real
from oig_solvers.support.errors import unknown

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
    """One claim of a statement on one class: `left` against the bound `right`.

    The sides are compared exactly. A side may be a float, but one that fills its digits is taken
    as rounded, and settles no near tie; `sqrt` and `log` are exact.

    Parameters
    ----------
    claim : str
        What is claimed, in words that are the same for every class.
    left : number
        The quantity.
    relation : {"≤", "<", "≥", ">", "=", "≠"}
        Also spelt as in Python.
    right : number
        The bound.
    trivial : number, optional
        A bound that holds anyway. The comparison is vacuous if `right` is no better.
    ratio : number, optional
        A figure to maximise over the classes, such as the constant that this one needs.
    note : str, optional
        Shown beside the two sides.
    method : str, optional
        How the sides were computed.
    consistent : bool, optional
        Only for a simulated `left`: whether its confidence interval reaches the bound.
    agnostic : bool, default False
        Whether it concerns the agnostic graph, so that a counterexample is to be solved there.

    Raises
    ------
    InputError
        If the relation is unknown, or a side is no number.

    Examples
    --------
    >>> import oig
    >>> bound = oig.Comparison("density ≤ √2", 1.5, "<=", oig.sqrt(2))
    >>> bound.fails, bound.sign
    (True, '>')
    """

    claim: str
    left: Number
    relation: str
    right: Number
    trivial: Number | None = None
    ratio: Number | None = None
    note: str = ""
    method: str = ""
    consistent: bool | None = None
    agnostic: bool = False

    def __post_init__(self) -> None:
        relation = _SPELLINGS.get(self.relation, self.relation)
        if relation not in _TESTS:
            raise unknown("relation", relation, [*_TESTS, *_SPELLINGS])
        vars(self).update(
            claim=str(self.claim),
            left=self._number("left"),
            relation=str(relation),
            right=self._number("right"),
            trivial=None if self.trivial is None else self._number("trivial"),
            ratio=None if self.ratio is None else self._number("ratio"),
            note=str(self.note),
            method=str(self.method),
            agnostic=flag(self.agnostic, "agnostic"),
        )

    def _number(self, side: str) -> Number:
        return as_real(getattr(self, side), f"the {side} side of {self.claim}")

    @property
    def is_simulated(self) -> bool:
        """Whether `left` is a frequency, which can refute the claim but never prove it."""
        return self.consistent is not None

    @property
    def fails(self) -> bool:
        """Whether this refutes the claim."""
        if self.is_simulated:
            return not self.consistent
        return not self._is_met

    @property
    def holds(self) -> bool:
        """Whether this proves the claim."""
        return not self.is_simulated and self._is_met

    @property
    def sign(self) -> str:
        """The relation that is true of the two sides: the claimed one, or its negation."""
        return self.relation if self._is_met else _NEGATIONS[self.relation]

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

    @property
    def _is_met(self) -> bool:
        return _TESTS[self.relation](self.left, self.right)

    @property
    def _is_lower_bound(self) -> bool:
        return self.relation in ("≥", ">")
