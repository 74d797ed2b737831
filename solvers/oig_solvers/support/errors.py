"""The errors that users see."""

import importlib
from collections.abc import Iterable
from types import ModuleType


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


class Unfinished(RuntimeError):
    """An exact answer was needed, and the time ran out or the bounds did not meet."""


class InvalidEvidence(RuntimeError):
    """An engine returned something that is not an orientation or not a witness."""
