"""Keeping hold of a process and all that it starts, so that none outlives its run."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36  # of Linux's prctl
_TAIL = 4096  # bytes at the end of an output, in which its last words are looked for
_LAST_WORDS = 200  # characters


def adopt_orphans() -> None:
    """Let what a child leaves behind become a child of this process, where the system can."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_with_parent() -> None:
    """Once standard input closes, as even `kill -9` of the parent makes it, end everything."""
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait() -> None:
        os.read(lifeline, 1)
        kill_descendants(os.getpid())
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def kill_descendants(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):  # it may just have ended
                process.kill()


def kill_group(leader: int) -> None:
    """Kill a process group. That reaches those whose parents have died."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def cpu_seconds() -> float:
    """The processor time of all threads of this process, and of the children it has waited for."""
    seconds = time.process_time()
    if sys.platform != "win32":
        import resource

        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds += children.ru_utime + children.ru_stime
    return seconds


def how_it_ended(status: int, *outputs: Path) -> str:
    """A process's exit status, with the last line of the first of these files that has one."""
    ending = f"exit status {status}"
    if status < 0:
        ending = signal.strsignal(-status) or f"signal {-status}"
    for output in outputs:
        with output.open("rb") as file:
            file.seek(max(0, output.stat().st_size - _TAIL))
            lines = file.read().decode(errors="replace").strip().splitlines()
        if lines:
            printable = "".join(each if each.isprintable() else " " for each in lines[-1])
            return f"{printable.strip()[:_LAST_WORDS]} ({ending})"
    return ending
