"""One line of progress on standard error, once work has taken a while."""

import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from oig_solvers import progress


@contextmanager
def progress_display() -> Iterator[None]:
    done, start, stream = threading.Event(), time.monotonic(), sys.stderr
    terminal = stream.isatty()

    def watch() -> None:
        pause, shown = (1.0 if terminal else 3.0), False
        while not done.wait(pause):
            text = f"[{time.monotonic() - start:.0f} s] {_activity()}"
            width = shutil.get_terminal_size().columns - 1
            stream.write(f"\r\x1b[K{text[:width]}" if terminal else f"{text}\n")
            stream.flush()
            pause, shown = (0.2 if terminal else 10.0), True
        if terminal and shown:
            stream.write("\r\x1b[K")

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _activity() -> str:
    stages = progress.stages[:2]
    parts = (f"{s.what} {s.done:,}/{s.total:,}" if s.total else s.what for s in stages)
    return " · ".join(parts) or "working"
