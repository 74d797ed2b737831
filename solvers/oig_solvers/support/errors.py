"""The errors that users see, and the pieces that their messages are made of."""

import importlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType

_MAX_CHOICES = 40  # that a message lists in full


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the cure.

    Examples
    --------
    >>> import oig
    >>> oig.HypothesisClass(["01", "0"])
    Traceback (most recent call last):
    oig_solvers.support.errors.InputError: row 2 has 1 labels, but row 1 has 2
    """


class LimitError(InputError):
    """The job is past a stated limit of size, and was refused before it was allocated.

    Examples
    --------
    >>> import oig
    >>> oig.load("cube:100")
    Traceback (most recent call last):
    oig_solvers.support.errors.LimitError: the class has more than 2^100 rows
    """


class Unfinished(RuntimeError):
    """An exact answer was needed, and the time ran out or the bounds did not meet.

    Examples
    --------
    >>> import oig
    >>> oig.error_rate(oig.load("warmuth"), 3, time_limit=0)
    Traceback (most recent call last):
    oig_solvers.support.errors.Unfinished: the time limit ran out before an exact answer
    """


class InvalidEvidence(RuntimeError):
    """An engine failed, or returned something that is not an orientation or not a witness.

    Examples
    --------
    >>> import oig
    >>> oig.register_engine("lazy", lambda vertices, edges: [])
    >>> oig.orient([[0, 1]], engine="lazy")
    Traceback (most recent call last):
    oig_solvers.support.errors.InvalidEvidence: engine 'lazy' must return one head for each edge
    """


Spelling = Callable[[str, object], str]
"""From a keyword's name and a value, or None for no value, to the way that a caller writes them."""


def _as_keyword(name: str, value: object) -> str:
    return f"{name}=" if value is None else f"{name}={value!r}".replace("'", '"')


_spellings: list[Spelling] = [_as_keyword]  # the last is in force, on every thread


def option(name: str, value: object = None) -> str:
    """A keyword as the caller writes it: `header=False` in Python, `--no-header` in a shell."""
    return _spellings[-1](name, value)


@contextmanager
def spelling(spell: Spelling) -> Iterator[None]:
    """Let an interface other than Python's name the options in messages."""
    _spellings.append(spell)
    try:
        yield
    finally:
        _spellings.pop()


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a wrong name; it lists the right ones."""
    names = [str(choice) for choice in known]
    shown = names if len(names) <= _MAX_CHOICES else [*names[:8], "…", names[-1]]
    return InputError(f"unknown {kind} {str(name)!r}; choose from {', '.join(shown)}")


def inapplicable(name: str, reason: str) -> InputError:
    """The error for a keyword that would have no effect."""
    return InputError(f"{option(name)} does not apply here: {reason}")


def refuse_given(reason: str, **keywords: object) -> None:
    """Refuse any of these keywords that has a value, since it would have no effect."""
    for keyword, value in keywords.items():
        if value is not None:
            raise inapplicable(keyword, reason)


def extra(module: str, name: str, caveat: str = "") -> ModuleType:
    """Import a dependency of the extra `name`, or say how to install it, and with what caveat."""
    try:
        return importlib.import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        cure = f'run pip install ".[{name}]" in the oig folder'
        raise InputError(f"this needs {package}: {cure}{caveat}") from None
