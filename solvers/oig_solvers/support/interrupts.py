"""Ctrl-C for solvers that run in native code."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait


def interruptible[T](run: Callable[[], T], stop: Callable[[], object]) -> T:
    """Call `run` on a helper thread. On Ctrl-C, `stop` it and then raise as usual."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(run)
        try:
            while not wait([future], 0.1).done:
                pass
        finally:
            while not future.done():  # a stop that arrives before the search starts is lost
                stop()
                wait([future], 0.05)
        return future.result()
