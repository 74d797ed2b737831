"""One line of progress on standard error, once work has taken a while."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from oig.cli.console import legible
from oig_solvers.support import progress

# Seconds before the first line, and between lines. A log keeps them all, so it gets fewer.
_TERMINAL_DELAY = 1.0
_TERMINAL_PAUSE = 0.2
_LOG_DELAY = 3.0
_LOG_PAUSE = 10.0

_STAGES_SHOWN = 2  # the outermost; those inside change too fast to read
_USUAL_WIDTH = 80  # of a terminal that does not know its own
_CLEAR_LINE = "\r\x1b[K"

_drawing = threading.Lock()


def silence_cluster_logs() -> None:
    """What these log for Python's users, the command shows as progress or says in one line."""
    import logging

    logging.getLogger("oig").addHandler(logging.NullHandler())
    logging.getLogger("distributed.client").disabled = True


@contextmanager
def progress_display() -> Iterator[None]:
    done = threading.Event()
    show = _redraw_line if sys.stderr.isatty() else _append_lines
    thread = threading.Thread(target=show, args=(sys.stderr, done), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def progress_aside() -> Iterator[None]:
    """Keep the terminal's line of progress out of the way of what is printed in this block."""
    with _drawing:
        if sys.stderr.isatty():
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
        yield


def _redraw_line(terminal: TextIO, done: threading.Event) -> None:
    shown = False
    for line in _lines(done, _TERMINAL_DELAY, _TERMINAL_PAUSE):
        width = os.get_terminal_size(terminal.fileno()).columns or _USUAL_WIDTH
        fitted = legible(line, terminal.encoding)[: width - 1]  # a wrapped line cannot be redrawn
        with _drawing:
            print(_CLEAR_LINE + fitted, end="", file=terminal, flush=True)
        shown = True
    if shown:
        print(_CLEAR_LINE, end="", file=terminal, flush=True)


def _append_lines(log: TextIO, done: threading.Event) -> None:
    for line in _lines(done, _LOG_DELAY, _LOG_PAUSE):
        log.write(f"{line}\n")  # in one piece, as other threads write here too
        log.flush()


def _lines(done: threading.Event, delay: float, pause: float) -> Iterator[str]:
    """What is going on, after `delay` and then after each `pause`, until the work is done."""
    start = time.monotonic()
    done.wait(delay)
    while not done.is_set():
        activity = " · ".join(map(_describe, progress.stages[:_STAGES_SHOWN]))
        yield f"[{time.monotonic() - start:.0f} s] {activity or 'working'}"
        done.wait(pause)


def _describe(stage: progress.Stage) -> str:
    if stage.total:
        return f"{stage.what} {stage.done:,}/{stage.total:,}"
    return stage.what
