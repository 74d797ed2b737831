"""`measure`: a user's function of a class, as a measure like ours."""

import keyword
import numbers
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.measures.arithmetic import FUNCTIONS
from oig.measures.batch import Batch
from oig.measures.columns import Column, listed
from oig.measures.declaration import MEASURES, Measure, Role
from oig.measures.info import Info
from oig.measures.instances import instance
from oig.measures.registry import every_measure, inside_custom_measure
from oig.reals import Number, as_real
from oig_solvers.support import deadline
from oig_solvers.support.errors import InputError

_WORD = re.compile(r"[^\W\d_]\w*")
_LONGEST_NAMING = 1000  # characters of a class's rows that a message spells out
# A measure is an attribute of `Info`, and a key of its JSON beside `points`.
_TAKEN_BY_INFO = {"points", *dir(Info)}
# Programs may have measures of their own by these names, which then take the place of ours.
_REPLACEABLE = {"teaching", "least_teaching", "rtd", "star", "no_clash", "compression"}


class MeasureFailed(InputError):
    """A user's measure raised an error, or gave no number."""


@door
def measure[Function: Callable[[HypothesisClass], object]](
    name: str, *, invariant: bool = False, title: str | None = None
) -> Callable[[Function], Function]:
    """Make a function of a class a measure: in `info`, in `search`, and in statements.

    The function gets a `HypothesisClass`, cut down to the distinct points of any sample, and
    returns a number or a truth value. A float that fills its digits is taken as rounded, and
    settles no near tie; `sqrt` and `log` are exact. `info` lists a count among the dimensions.

    If the function fails, `search` and `verify` stop with a message that names the class, and
    `info` gives None, with that message in `missing`. A run with a checkpoint refuses it, since it
    may have changed. It is sent to Dask workers with the work. It may be defined again.

    Parameters
    ----------
    name : str
        A letter, then letters, digits and underscores. Expressions use it, a statement takes it
        as a parameter, and the result of `info` has it as an attribute. It replaces a built-in
        `teaching`, `least_teaching`, `rtd`, `star`, `no_clash` or `compression`.
    invariant : bool, default False
        Whether permuting the points, and renaming the labels at a point, keeps its value. If so,
        a census visits one class of each orbit. If not, it visits all, on up to four points.
    title : str, optional
        What the text of `oig info` calls it. By default, its name.

    Returns
    -------
    callable
        A decorator, which registers the function and returns it unchanged.

    Raises
    ------
    InputError
        If the name is any other built-in measure's, or one that an expression cannot use.

    Examples
    --------
    A class that shatters d points has two rows that differ on d points.

    >>> import oig
    >>> @oig.measure("diameter", invariant=True)
    ... def diameter(H):
    ...     return max(sum(a != b for a, b in zip(g, h)) for g in H for h in H)
    >>> oig.info(oig.load("thresholds:5")).diameter
    5
    >>> oig.search(3, claim="vc <= diameter")
    <Search: 21 classes, holds>
    """
    _require_free(name)

    def register(function: Function) -> Function:
        if not callable(function):
            raise InputError(f"the measure {name} must be a function of a class, not {function!r}")
        MEASURES[name] = Measure(
            name,
            _ClassByClass(name, function),
            title=title or name,
            key=name,
            role=Role.FACT,
            invariant=invariant,
            is_built_in=False,
        )
        return function

    return register


def _require_free(name: str) -> None:
    # Python's parser reads a name in its normal form, so it would miss any other.
    is_word = _WORD.fullmatch(name) and unicodedata.is_normalized("NFKC", name)
    if not is_word or not name.isidentifier():
        raise InputError(
            f"an expression cannot use {name!r}; "
            "a measure's name is a letter, then letters, digits and underscores"
        )
    if keyword.iskeyword(name) or name in FUNCTIONS:
        raise InputError(f"{name!r} has another meaning in an expression; choose another name")
    for each in every_measure().values():
        if each.is_built_in and name in (each.name, each.key) and name not in _REPLACEABLE:
            raise InputError(f"{name!r} is a built-in measure; choose another name")
    if name in _TAKEN_BY_INFO:
        raise InputError(f"{name!r} has another meaning in the result of info; choose another name")


@dataclass(frozen=True, eq=False)
class _ClassByClass:
    """A function of one class, as a function of a batch."""

    name: str
    function: Callable[[HypothesisClass], object]

    def __call__(self, batch: Batch) -> Column[Number]:
        before = inside_custom_measure.set(True)
        try:
            return listed([self._value(batch, i) for i in range(len(batch))])
        finally:
            inside_custom_measure.reset(before)

    def _value(self, batch: Batch, i: int) -> Number:
        deadline.current().check()
        hypotheses = batch.hypotheses(i)
        try:
            return _normalised(self.function(hypotheses))
        except MeasureFailed:
            raise  # of another measure, which this one used
        except Exception as error:
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            where = _naming(batch, i)
            raise MeasureFailed(f"the measure {self.name} fails on {where}: {cause}") from error


def _normalised(value: object) -> Number:
    """As an exact number of Python's. Counts and truth values keep their kind."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    return as_real(value, "its value")


def _naming(batch: Batch, i: int) -> str:
    arguments = instance(batch, i).arguments
    if 0 < len(arguments) <= _LONGEST_NAMING:
        return arguments
    return f"a class of {batch.hypotheses(i)}"
