"""The rule for names and labels that may be one, typed in two ways."""

import re
import unicodedata
from collections.abc import Iterable

_FINAL_PERIOD = re.compile(r"(?<=[0-9])\.0+$|\.$")  # so `2.0` is like `2`


def find_similar(names: Iterable[str]) -> dict[str, str]:
    """Text that differs from an earlier one only in case, width or a final period may mean it.

    It gives that earlier one for each. `names` are distinct.
    """
    first_like: dict[str, str] = {}
    similar = {}
    for name in names:
        key = _FINAL_PERIOD.sub("", unicodedata.normalize("NFKC", name).casefold())
        first = first_like.setdefault(key, name)
        if first != name:
            similar[name] = first
    return similar
