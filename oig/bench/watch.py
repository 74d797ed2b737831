"""A child process under limits of time and memory."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from psutil import Popen

_STARTUP = 120  # seconds allowed, beyond the time limit, for loading and compiling
_GRACE = 1  # second allowed, beyond the time limit, for reporting a run
_POLL = 0.02  # seconds between looks at the child
_LAST_WORDS = 200  # characters
_MIB = 2**20  # bytes
_MIB_A_GIB = 1024


class Ending(NamedTuple):
    """How a child ended."""

    killed_for: str | None  # `timeout` or `out of memory`
    peak_mib: int
    last_words: str  # its last line of output, or else its exit status


def watch(command: list[str], log: Path, seconds: float, gib: float) -> Ending:
    """Run a command, which has `seconds` from each time that it adds to `log`."""
    import psutil

    log.write_text("")
    with log.with_suffix(".err").open("w+", errors="replace") as output:
        child = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            broken_limit, peak_mib = _follow(child, log, seconds, gib)
        finally:
            with suppress(psutil.Error):
                for process in [*child.children(recursive=True), child]:
                    process.kill()
            exit_status = child.wait()
        output.seek(0)
        _, _, last_line = output.read().strip().rpartition("\n")
    last_words = last_line[:_LAST_WORDS] if last_line else f"exit status {exit_status}"
    return Ending(broken_limit, peak_mib, last_words)


def _follow(child: Popen, log: Path, seconds: float, gib: float) -> tuple[str | None, int]:
    """Wait until the child ends or breaks a limit. Returns that limit, if any, and its peak MiB."""
    import psutil

    logged = 0
    peak_mib = 0
    deadline = time.monotonic() + _STARTUP + seconds
    while child.poll() is None:
        time.sleep(_POLL)
        size = log.stat().st_size
        if size > logged:
            logged = size
            deadline = time.monotonic() + seconds + _GRACE
        with suppress(psutil.Error):  # it may just have ended
            peak_mib = max(peak_mib, child.memory_info().rss // _MIB)
        if peak_mib > gib * _MIB_A_GIB:
            return "out of memory", peak_mib
        if time.monotonic() > deadline:
            return "timeout", peak_mib
    return None, peak_mib
