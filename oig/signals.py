"""Cleaning up before a signal ends the process."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

# By name, since not every system has SIGHUP.
_STOPPING = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Signalled(KeyboardInterrupt):
    """Ctrl-C, `kill` or a closed terminal, on its way through the `finally` blocks."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Let a signal that would kill the process leave this block first, and then kill it.

    A signal that the program handles or ignores, as under `nohup`, is left alone. So of nested
    blocks the outermost one acts. Only the main thread can take signals.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    fatal = [number for number in _STOPPING if signal.getsignal(number) is signal.SIG_DFL]
    received: list[int] = []

    def unwind(number: int, frame: FrameType | None) -> None:
        # `timeout` and a closing terminal signal twice, which must not cut the clean-up short.
        # A second Ctrl-C is meant to.
        if received and number != signal.SIGINT:
            return
        received.append(number)
        raise Signalled(number)

    try:
        for number in fatal:
            signal.signal(number, unwind)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
