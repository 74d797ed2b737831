"""A dictionary whose costly items are found only when they are looked at."""

from collections.abc import Callable
from typing import cast

# Until it is complete, since `json` writes an empty `dict` without asking for its items.
_NOT_EMPTY = {object(): None}

# The methods of `dict` that concern all the items, or change some.
_WHOLE = (
    *("__iter__", "__reversed__", "__len__", "__repr__", "keys", "values", "items", "copy"),
    *("__eq__", "__ne__", "__or__", "__ror__", "__ior__", "__setitem__", "__delitem__"),
    *("pop", "popitem", "setdefault", "update", "clear"),
)


class Listing[Value](dict[str, Value]):
    """It starts with the `ready` items. Any other comes from `having(key)`, and all from `whole()`.

    It is a real `dict`, so that JSON, pandas and the like take it.
    """

    def __init__(
        self,
        ready: dict[str, Value],
        having: Callable[[str], dict[str, Value]],
        whole: Callable[[], dict[str, Value]],
    ) -> None:
        super().__init__(ready or cast(dict[str, Value], _NOT_EMPTY))
        self._having = having
        self._whole = whole
        self._is_complete = False

    def __missing__(self, key: str) -> Value:
        if self._is_complete:
            raise KeyError(key)
        return self._having(key)[key]

    def __contains__(self, key: object) -> bool:
        if super().__contains__(key):
            return True
        return not self._is_complete and isinstance(key, str) and key in self._having(key)

    def get(self, key: str, default: object = None) -> object:  # type: ignore[override]
        return self[key] if key in self else default

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (self.copy(),)

    def _complete(self) -> None:
        if not self._is_complete:
            whole = self._whole()
            super().clear()
            super().update(whole)
            self._is_complete = True


def _completing(name: str) -> Callable[..., object]:
    def method(*arguments: object, **named: object) -> object:
        for argument in arguments:
            if isinstance(argument, Listing):
                argument._complete()
        return getattr(dict, name)(*arguments, **named)

    return method


for _name in _WHOLE:
    setattr(Listing, _name, _completing(_name))
