"""Time limits. An engine is handed its deadline; a job of many solves runs `within` one."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from oig_solvers.support.errors import Unfinished


@dataclass(frozen=True)
class Deadline:
    """A moment on the wall clock, so that it means the same on a cluster. By default, never."""

    moment: float = math.inf

    @staticmethod
    def after(seconds: float | None) -> Deadline:
        """That long from now, or never for None."""
        return Deadline() if seconds is None else Deadline(time.time() + seconds)

    @property
    def left(self) -> float:
        """The seconds that remain, from 0 to infinity."""
        return max(0.0, self.moment - time.time())

    def check(self) -> None:
        """Raise `Unfinished` if it has passed."""
        if time.time() >= self.moment:
            raise Unfinished("the time limit ran out before an exact answer")


NEVER = Deadline()
_current = ContextVar("deadline", default=NEVER)


def current() -> Deadline:
    """The deadline of the job that this thread is working on."""
    return _current.get()


@contextmanager
def within(deadline: Deadline) -> Iterator[None]:
    """Make a deadline current, unless an earlier one already is."""
    token = _current.set(min(deadline, current(), key=lambda each: each.moment))
    try:
        yield
    finally:
        _current.reset(token)
