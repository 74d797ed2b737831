"""numba's cache of compiled kernels, made so that no fault in it costs more than a compilation."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher


def cache_on_disk(dispatcher: Dispatcher, function: Callable[..., object]) -> None:
    """What `cache=True` does, for which numba offers no choice of cache."""
    with suppress(RuntimeError):  # no folder is writable
        dispatcher._cache = _ForgivingCache(function)


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            self._forget()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            # The index is written first, so it may now name a file that holds older code.
            self._forget()

    def _forget(self) -> None:
        """Delete the index, which works on a full disk too. The next save starts a new one."""
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()
