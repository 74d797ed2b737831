"""Kernels: written once, interpreted while that is quicker than waiting for numba.

A kernel must give the same result both ways, so its values have to fit the types of its arrays.
It allocates nothing: its caller hands it every array, alone or in a `NamedTuple`. It may call
`inline` functions, and once it is compiled neither those calls nor the tuples cost anything.

A test such as `starts is None` is settled while compiling, but only if `starts` is a parameter of
the function that makes it, and not if it is a tuple's field.

numba's cache sees edits to the kernel's own file only, so delete the `__pycache__` folders after
changing an `inline` function, a constant or a tuple that kernels in other files use.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

SMALL = 30_000  # elements in the largest array; up to here the interpreter beats numba's start
PATIENCE = 0.5  # seconds that one kernel may spend interpreted before it is compiled after all

# Kernels do without checks for division by zero and, as they allocate nothing, reference counts.
_OPTIONS = {"error_model": "numpy", "_nrt": False}

_unregistered: list[Callable[..., object]] = []
_lock = threading.Lock()


class _Stopwatch(threading.local):
    """The processor time that this thread has spent in `running` blocks."""

    seconds = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        start = time.thread_time()
        try:
            yield
        finally:
            self.seconds += time.thread_time() - start


compiling = _Stopwatch()
"""Importing numba, and compiling kernels or loading them from its cache."""


class _Job(threading.local):
    """What this thread is working on."""

    size = 0


_job = _Job()


@contextmanager
def working_on(size: int) -> Iterator[None]:
    """Within this, a kernel counts as being run on an array of that size at least.

    A large job waits for numba anyway, and then its small pieces need not be interpreted.
    """
    before = _job.size
    _job.size = size
    try:
        yield
    finally:
        _job.size = before


def inline[F: Callable[..., object]](function: F) -> F:
    """Mark a function that kernels call."""
    _unregistered.append(function)
    return function


class kernel[**P, R]:
    """Runs a function in the interpreter on small arrays, and compiled from the first large one."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._spent = 0.0  # seconds in the interpreter; infinite once compiled

    def __call__(self, *arguments: P.args, **named: P.kwargs) -> R:
        if self._worth_compiling(arguments):
            return self.compiled(*arguments, **named)
        start = time.perf_counter()
        result = self._function(*arguments, **named)
        self._spent += time.perf_counter() - start
        return result

    def _worth_compiling(self, arguments: tuple[object, ...]) -> bool:
        arrays = _arrays_in(arguments)
        if any(array.dtype.hasobject for array in arrays):
            return False  # Python integers cannot be compiled
        if self._spent > PATIENCE or _job.size > SMALL:
            return True
        return any(array.size > SMALL for array in arrays)

    @cached_property
    def compiled(self) -> Callable[P, R]:
        """For a caller that knows of much work on small arrays."""
        with _lock, compiling.running():
            import numba.extending

            from oig_solvers.support.kernel_cache import cache_on_disk

            register = numba.extending.register_jitable(forceinline=True, **_OPTIONS)
            while _unregistered:
                register(_unregistered.pop())
        self._spent = math.inf
        with compiling.running():
            dispatcher = numba.njit(self._function, nogil=True, **_OPTIONS)
            cache_on_disk(dispatcher, self._function)
        dispatcher.compile = compiling.running()(dispatcher.compile)
        return cast(Callable[P, R], dispatcher)


def _arrays_in(values: tuple[object, ...]) -> list[NDArray[np.generic]]:
    """The arrays among `values`, and inside the tuples among them."""
    arrays = []
    for value in values:
        if isinstance(value, np.ndarray):
            arrays.append(value)
        elif isinstance(value, tuple):
            arrays += _arrays_in(value)
    return arrays
