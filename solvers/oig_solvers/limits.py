"""The errors that users see, and the check that refuses work before it is allocated."""

import importlib
import math
from collections.abc import Iterable
from types import ModuleType

from oig_solvers.memory import free_memory

_ALWAYS_FITS = 1 << 26  # bytes; up to here, asking what is free is not worth its time


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the cure."""


class LimitError(InputError):
    """The job is past a stated limit of size."""


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a wrong name; it lists the right ones."""
    names = [str(choice) for choice in known]
    shown = names if len(names) <= 40 else [*names[:8], "…", names[-1]]
    return InputError(f"unknown {kind} {str(name)!r}; choose from {', '.join(shown)}")


def inapplicable(option: str, reason: str) -> InputError:
    """The error for an option that would have no effect."""
    return InputError(f"the option {option} does not apply here: {reason}")


def extra(module: str, name: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f'this needs {module.partition(".")[0]}: run pip install ".[{name}]" in the oig folder'
        ) from None


def about(count: int) -> str:
    """A count for a message, however large."""
    if count < 10**12:
        return f"{count:,}"
    exponent = math.log10(count)
    return f"{min(10 ** (exponent % 1), 9.9):.1f}e{int(exponent)}"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as `1 row` or `2,000 rows`."""
    return f"1 {noun}" if count == 1 else f"{about(count)} {plural or noun + 's'}"


def extent(vertices: int, edges: int) -> str:
    """A graph's size, for people."""
    return f"{counted(vertices, 'vertex', 'vertices')}, {counted(edges, 'edge')}"


def require(count: int, limit: int, what: str, cure: str = "") -> None:
    """Refuse when there are more than `limit` of `what`."""
    if count > limit:
        message = f"{about(count)} {what} are past the limit of {about(limit)}"
        raise LimitError(f"{message}; {cure}" if cure else message)


def require_memory(size: int, what: str) -> None:
    """Refuse when `what` needs `size` bytes and this process cannot have them."""
    if size <= _ALWAYS_FITS:
        return
    free = free_memory()
    if size > free:
        raise LimitError(f"{what} needs about {_gib(size)} of memory, and {_gib(free)} is free")


def _gib(size: int) -> str:
    return f"{size / 2**30:.1f} GiB" if size < 2**40 else f"{about(size >> 30)} GiB"
