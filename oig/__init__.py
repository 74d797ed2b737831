"""The exact solver for one-inclusion graphs.

>>> import oig
>>> graph = oig.realizable_graph(oig.load("intervals:8"))
>>> oig.orient(graph, fractional=True).value
Fraction(64, 37)
"""

import importlib
from typing import TYPE_CHECKING

from oig.version import __version__ as __version__

if TYPE_CHECKING:
    from oig._public import *  # noqa: F403


def __getattr__(name: str) -> object:
    # The public names load on first use, so that a command imports only what it needs.
    if name.startswith("_") and name != "__all__":
        raise AttributeError(name)
    public = importlib.import_module("oig._public")
    if name != "__all__" and name not in public.__all__:
        raise AttributeError(f"module 'oig' has no attribute {name!r}")
    return getattr(public, name)


def __dir__() -> list[str]:
    return [*importlib.import_module("oig._public").__all__, "__version__"]
