"""Keeping numba's compiler from counting against a time limit.

Which kernels a graph needs shows only as it is solved. A first run that was killed while compiling
would leave nothing in the cache, and so every later benchmark would time out too.
"""

from contextlib import AbstractContextManager
from pathlib import Path

from numba.core import event

from oig.bench.events import Clock, report


class _Pauses(event.Listener):  # type: ignore[misc]
    """Stops the clock in a worker's log for as long as the compiler is at work."""

    def __init__(self, log: Path) -> None:
        self._log = log
        self._depth = 0  # compiling one function compiles those that it calls

    def on_start(self, _: event.Event) -> None:
        self._depth += 1
        if self._depth == 1:
            report(self._log, Clock(is_running=False))

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0:
            report(self._log, Clock(is_running=True))


def off_the_clock(log: Path) -> AbstractContextManager[object]:
    """A block in which compiling pauses the time limit."""
    block: AbstractContextManager[object] = event.install_listener(
        "numba:compiler_lock", _Pauses(log)
    )
    return block
