"""A worker, and all that it starts, under limits of time and memory."""

import subprocess
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from oig.bench.events import Clock, read_events
from oig.bench.processes import how_it_ended, kill_descendants, kill_group

if TYPE_CHECKING:
    from psutil import Popen, Process

_OFF_THE_CLOCK = 120  # seconds allowed, beyond the time limit, for loading or for validating
_GRACE = 1  # second allowed, beyond the time limit, for reporting a run
_POLL = 0.02  # seconds between looks at the worker
_POLLS_A_CENSUS = 3  # finding its descendants reads the whole table of processes
_MIB = 2**20  # bytes
_MIB_A_GIB = 1024


class Limits(NamedTuple):
    seconds: float  # for each run
    gib: float
    counts_worker: bool  # whether its own memory counts, or only that of the program that it runs


class Ending(NamedTuple):
    """How a worker ended."""

    killed_for: str | None  # `timeout` or `out of memory`
    peak_mib: int
    last_words: str  # its last line of output, and its exit status


def watch(command: list[str], log: Path, limits: Limits) -> Ending:
    """Run a worker, which says in `log` when its clock runs."""
    import psutil

    log.write_text("")
    printed = log.with_suffix(".err")
    with printed.open("wb") as output:
        # In a session of its own, Ctrl-C cannot end it before its children have been found.
        worker = psutil.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=output, start_new_session=True
        )
    with worker:
        try:
            broken_limit, peak_mib = _follow(worker, log, limits)
        finally:
            if worker.poll() is None:
                kill_descendants(worker.pid)
                worker.kill()
            kill_group(worker.pid)
        status = worker.wait()
    return Ending(broken_limit, peak_mib, how_it_ended(status, printed))


def _follow(worker: Popen, log: Path, limits: Limits) -> tuple[str | None, int]:
    """Wait until the worker ends or breaks a limit. Returns that limit, if any, and the peak."""
    logged = -1
    peak_mib = 0
    polls = count()
    while worker.poll() is None:
        size = log.stat().st_size
        if size > logged:
            logged = size
            is_running = read_events(log)[-1:] == [Clock(is_running=True)]
            spare = _GRACE if is_running else _OFF_THE_CLOCK
            deadline = time.monotonic() + limits.seconds + spare
        if next(polls) % _POLLS_A_CENSUS == 0:
            counted = _counted(worker, limits)
        peak_mib = max(peak_mib, _resident_mib(counted))
        if peak_mib > limits.gib * _MIB_A_GIB:
            return "out of memory", peak_mib
        if time.monotonic() > deadline:
            return "timeout", peak_mib
        time.sleep(_POLL)
    return None, peak_mib


def _counted(worker: Popen, limits: Limits) -> list[Process]:
    """The processes whose memory counts."""
    import psutil

    counted = [worker] if limits.counts_worker else []
    with suppress(psutil.Error):  # any of them may just have ended
        for process in worker.children(recursive=True):
            with suppress(psutil.Error):
                # Until it has loaded its program, a child shows the worker's memory.
                if limits.counts_worker or process.cmdline() != worker.args:
                    counted.append(process)
    return counted


def _resident_mib(processes: list[Process]) -> int:
    import psutil

    resident = 0
    for process in processes:
        with suppress(psutil.Error):
            resident += process.memory_info().rss
    return resident // _MIB
