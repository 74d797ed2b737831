"""A child process under limits of time and memory."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

_STARTUP = 120  # seconds allowed, beyond the time limit, for loading and compiling


def watch(command: list[str], log: Path, seconds: float, gib: float) -> tuple[str, int, str]:
    """Run a command, which has `seconds` from each time that it adds to `log`.

    Returns why it was killed, if it was, its peak MiB, and the last thing that it said.
    """
    import psutil

    log.write_text("")
    with log.with_suffix(".err").open("w+", errors="replace") as errors:
        child = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=errors, stderr=errors)
        logged, peak, deadline, killed_for = 0, 0, time.monotonic() + _STARTUP + seconds, ""
        try:
            while child.poll() is None and not killed_for:
                time.sleep(0.02)
                if logged < (logged := log.stat().st_size):
                    deadline = time.monotonic() + seconds + 1
                with suppress(psutil.Error):
                    peak = max(peak, child.memory_info().rss >> 20)
                if peak > 1024 * gib:
                    killed_for = "out of memory"
                elif time.monotonic() > deadline:
                    killed_for = "timeout"
        finally:
            with suppress(psutil.Error):
                for process in [*child.children(recursive=True), child]:
                    process.kill()
            code = child.wait()
        errors.seek(0)
        last_words = errors.read().strip().rpartition("\n")[2][:200]
    return killed_for, peak, last_words or f"exit status {code}"
