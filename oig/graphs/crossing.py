"""The first size at which a falling error reaches a target, from few and no needless sizes."""

import math
from collections.abc import Callable
from fractions import Fraction

from oig_solvers.support.errors import LimitError

_GROWTH = 2  # the most by which a guess multiplies the size, whose cost rises steeply
_GUESSES = 8  # once a size is known to be enough or too large; after those, halving is surer


class Crossing:
    """Narrows a range of sizes by guessing that the error falls as a power of n.

    A refused size only ends the range. The refusal stands once every smaller one is too small.

    error : the exact error at a size
    require : refuses a size that is known to be past a limit, at little cost
    power : the error is expected to fall as n^(-1/power)
    """

    def __init__(
        self, error: Callable[[int], Fraction], require: Callable[[int], None], power: int
    ) -> None:
        self._error = error
        self._require = require
        self._power = power

    def first(self, target: Fraction, too_few: int) -> int:
        """The least size after `too_few` whose error is at most the target, which is positive."""
        end: float = math.inf  # a size that is enough, or else is refused
        refusal = None
        guess = too_few + 1
        tries = 0
        while too_few + 1 < end:
            if end < math.inf:
                tries += 1
            if tries > _GUESSES:
                guess = (too_few + int(end)) // 2
            n = int(min(max(guess, too_few + 1), end - 1))
            try:
                error = self._error(n)
            except LimitError as past:
                end, refusal = self._first_refused(too_few, n, past)
                continue
            if error <= target:
                end = n
                refusal = None
            else:
                too_few = n
            ratio = float(min(max(error, Fraction(0)) / target, Fraction(_GROWTH)))
            guess = math.ceil(n * min(ratio**self._power, _GROWTH))
        if refusal is not None:
            reason = str(refusal).partition("; ")[0]  # its cure would be a smaller n
            raise LimitError(f"reaching ε takes the error at n = {too_few + 1:,}, where {reason}")
        return too_few + 1

    def _first_refused(
        self, fits: int, refused: int, refusal: LimitError
    ) -> tuple[int, LimitError]:
        """The size from which the limits refuse, as far as can be told without solving."""
        while refused - fits > 1:
            middle = (fits + refused) // 2
            try:
                self._require(middle)
            except LimitError as past:
                refused = middle
                refusal = past
            else:
                fits = middle
        return refused, refusal
