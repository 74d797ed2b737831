"""How long `info` waits for a measure that was not asked for by name."""

import time

from oig_solvers.support import jit
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import Unfinished


class Slow(Unfinished):
    """A measure outlasted an `Allowance`."""


class Allowance(Deadline):
    """A deadline in seconds of work, which neither a busy machine nor compiling brings nearer."""

    _end: float

    def __init__(self, seconds: float) -> None:
        object.__setattr__(self, "_end", _work_clock() + seconds)

    @property
    def moment(self) -> float:
        return time.time() + self._end - _work_clock()

    def check(self) -> None:
        if _work_clock() >= self._end:
            raise Slow("it is slow")


def _work_clock() -> float:
    return time.thread_time() - jit.compiling.seconds
