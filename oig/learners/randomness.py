"""Watching a user's code for randomness of its own, under which no result would be exact."""

import random
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from oig.learners.laws import Law
from oig_solvers.support.errors import InputError

RETRIES = 8  # of one question, to tell what always happens from what happened by chance
UNSTEADY = "gives different answers to one question"
_SUMMING_ERROR = Fraction(1, 10**12)  # of floats that are added in another order


def is_random(name: str, symptom: str, cure: str) -> InputError:
    """The error for a learner that has shown randomness of its own."""
    return InputError(f"{name} {symptom}, so no result would be exact or repeatable; {cure}")


def ask_watched[Answer](ask: Callable[[], Answer], name: str, cure: str) -> Answer:
    """What `ask` returns, unless it draws from `random` or from `numpy.random`."""
    before = _global_state()
    answer = ask()
    # Another thread may have drawn the numbers, but hardly every time.
    if _global_state() != before and all(_draws(ask) for _ in range(RETRIES)):
        raise is_random(name, "draws from the global random numbers", cure)
    return answer


def _draws(ask: Callable[[], object]) -> bool:
    before = _global_state()
    ask()
    return _global_state() != before


def _global_state() -> tuple[object, ...]:
    """The states of Python's and numpy's shared generators."""
    _, key, position, *_ = np.random.get_state()
    return random.getstate(), np.asarray(key).tobytes(), position


def differ(these: Sequence[Law], those: Sequence[Law]) -> bool:
    """Whether answers differ by more than floats do when they are summed in another order."""
    if these == those:
        return False
    return any(
        abs(p - q) > _SUMMING_ERROR
        for this, that in zip(these, those, strict=True)
        for p, q in zip(this, that, strict=True)
    )
