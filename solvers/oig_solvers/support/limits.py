"""The errors that users see, and the check that refuses work before it is allocated."""

from oig_solvers.support.errors import LimitError
from oig_solvers.support.text import about

_ALWAYS_FITS = 1 << 26  # bytes; up to here, asking what is free is not worth its time


def require(count: int, limit: int, what: str, cure: str = "") -> None:
    """Refuse when there are more than `limit` of `what`."""
    if count > limit:
        message = f"{about(count)} {what} are past the limit of {about(limit)}"
        raise LimitError(f"{message}; {cure}" if cure else message)


def require_memory(size: int, what: str) -> None:
    """Refuse when `what` needs `size` bytes and this process cannot have them."""
    if size <= _ALWAYS_FITS:
        return
    from oig_solvers.support.memory import free_memory  # late, to keep small jobs quick

    free = free_memory()
    if size > free:
        raise LimitError(f"{what} needs about {_gib(size)} of memory, and {_gib(free)} is free")


def _gib(size: int) -> str:
    return f"{size / 2**30:.1f} GiB" if size < 2**40 else f"{about(size >> 30)} GiB"
