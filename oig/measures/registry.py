"""All measures by name: those that the files of this package declare, and the user's own."""

import importlib
import pkgutil
from contextvars import ContextVar
from pathlib import Path

from oig.measures.declaration import MEASURES, Measure, Role
from oig_solvers.support.errors import unknown

_READERS = {"custom", "info", "registry"}  # the files that import this one, and declare nothing

inside_custom_measure: ContextVar[bool] = ContextVar("inside_custom_measure", default=False)
"""Whether a user's measure is running. It may call `info`, which must not call it back."""


def every_measure() -> dict[str, Measure]:
    """Ours in their places, then the user's own in the order of their definition."""
    ours = [each for each in MEASURES.values() if each.is_built_in]
    ours.sort(key=lambda each: (each.place, each.name))
    theirs = [each for each in MEASURES.values() if not each.is_built_in]
    return {each.name: each for each in ours + theirs}


def numeric_measures() -> dict[str, Measure]:
    """Those that an expression may use."""
    every = every_measure()
    return {name: each for name, each in every.items() if each.role is not Role.PARAMETER}


def measure_named(name: str) -> Measure:
    if name not in MEASURES:
        raise unknown("quantity", name, every_measure())
    return MEASURES[name]


def _declare_built_ins() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name not in _READERS:
            importlib.import_module(f"oig.measures.{module.name}")


_declare_built_ins()
