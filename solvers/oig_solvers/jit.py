"""Kernels: written once, interpreted while that is quicker than waiting for numba.

A kernel must give the same result both ways, so its values have to fit the types of its arrays.
It may call `inline` functions. numba's cache sees edits to the kernel's own file only, so delete
the `__pycache__` folders after changing one that other files import.
"""

import functools
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

SMALL = 30_000  # elements in the largest array; up to here the interpreter beats numba's start
PATIENCE = 0.5  # seconds that one kernel may spend interpreted before it is compiled after all

_unregistered: list[Callable[..., Any]] = []
_lock = threading.Lock()


def inline(function: F) -> F:
    """Mark a function that kernels call."""
    _unregistered.append(function)
    return function


def kernel(function: F) -> F:
    """Run `function` in the interpreter on small arrays, and compiled from the first large one."""
    compiled: Callable[..., Any] | None = None
    spent = 0.0

    @functools.wraps(function)
    def run(*arguments: Any) -> Any:
        nonlocal compiled, spent
        arrays = [a for a in arguments if isinstance(a, np.ndarray)]
        if any(a.dtype.hasobject for a in arrays):  # Python integers, past 64 bits
            return function(*arguments)
        if compiled is None:
            if max(a.size for a in arrays) <= SMALL and spent < PATIENCE:
                start = time.perf_counter()
                result = function(*arguments)
                spent += time.perf_counter() - start
                return result
            compiled = _compile(function)
        return compiled(*arguments)

    return cast(F, run)


def _compile(function: Callable[..., Any]) -> Callable[..., Any]:
    with _lock:
        import numba.extending

        while _unregistered:
            numba.extending.register_jitable(forceinline=True, _nrt=False)(_unregistered.pop())
        # Kernels allocate nothing, so they can do without reference counts.
        compiled: Callable[..., Any]
        jit = functools.partial(numba.njit, nogil=True, error_model="numpy", _nrt=False)
        try:
            compiled = jit(cache=True)(function)
        except RuntimeError:  # no directory is writable
            compiled = jit()(function)
        return compiled
