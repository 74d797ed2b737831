"""Clocks, child processes and Markdown tables."""

import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

OIG = str(Path(sys.executable).with_name("oig"))


class Unavailable(Exception):
    """A section needs something that is not here, so its table stays as it is."""


def timed(function, repeat=5, budget=3.0):
    """The median seconds after a warm-up, and the result. A slow call is timed only once."""
    times = []
    while len(times) <= repeat and sum(times) < budget:
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times), result


def at_most(seconds, function):
    """Like `timed`, in a forked child that is killed after `seconds`; then the result is None."""
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(target=lambda: answers.put(timed(function, 3)))
    child.start()
    child.join(seconds)
    child.kill()
    return (seconds, None) if answers.empty() else answers.get()


def command(words, program=OIG, folder=None):
    """A command's seconds and peak GiB."""
    # A fresh parent, since a child inherits the peak memory of the process that it forks from.
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode; "
        "print(code, time.perf_counter() - start, resource.getrusage(-1).ru_maxrss)"
    )
    arguments = [sys.executable, "-c", measure, program, *words]
    done = subprocess.run(arguments, capture_output=True, text=True, cwd=folder, env=os.environ)
    code, seconds, peak = done.stdout.split()
    if code != "0":
        raise RuntimeError(f"{words} ended with status {code}: {done.stderr}")
    return float(seconds), int(peak) / 2**20


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def times(ratio):
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×"


def mean(ratios):
    return (
        f"geometric mean **{times(statistics.geometric_mean(ratios))}**, least {times(min(ratios))}"
    )


def row(*cells):
    return "| " + " | ".join(map(str, cells)) + " |"


def heading(*cells):
    return row(*cells) + "\n" + row(*["---"] * len(cells))
