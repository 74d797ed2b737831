"""Kernels: written once, interpreted while that is quicker than waiting for numba.

A kernel must give the same result both ways, so its values have to fit the types of its arrays.
It may call `inline` functions. numba's cache sees edits to the kernel's own file only, so delete
the `__pycache__` folders after changing one that other files import.
"""

import math
import threading
import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

SMALL = 30_000  # elements in the largest array; up to here the interpreter beats numba's start
PATIENCE = 0.5  # seconds that one kernel may spend interpreted before it is compiled after all

_unregistered: list[Callable[..., Any]] = []
_lock = threading.Lock()


def inline(function: F) -> F:
    """Mark a function that kernels call."""
    _unregistered.append(function)
    return function


class kernel(Generic[P, R]):
    """Runs a function in the interpreter on small arrays, and compiled from the first large one."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function, self._spent = function, 0.0

    def __call__(self, *arguments: P.args, **named: P.kwargs) -> R:
        arrays = [a for a in arguments if isinstance(a, np.ndarray)]
        if not any(a.dtype.hasobject for a in arrays) and (  # Python integers cannot be compiled
            self._spent > PATIENCE or max(a.size for a in arrays) > SMALL
        ):
            return self.compiled(*arguments, **named)
        start = time.perf_counter()
        result = self._function(*arguments, **named)
        self._spent += time.perf_counter() - start
        return result

    @cached_property
    def compiled(self) -> Callable[P, R]:
        """For a caller that knows of much work on small arrays."""
        with _lock:
            import numba.extending

            while _unregistered:
                numba.extending.register_jitable(forceinline=True, _nrt=False)(_unregistered.pop())
        self._spent = math.inf
        # Kernels allocate nothing, so they can do without reference counts.
        jit = partial(numba.njit, nogil=True, error_model="numpy", _nrt=False)
        try:
            return cast(Callable[P, R], jit(cache=True)(self._function))
        except RuntimeError:  # no directory is writable
            return cast(Callable[P, R], jit()(self._function))
