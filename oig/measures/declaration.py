"""The one declaration of a measure, which `info`, `search`, `verify` and the help all read.

A built-in measure is a function from a batch to a column, under `@built_in`, in any file of this
package. It gets another's values as `batch.once(other)`, so that each is computed once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from oig.classes.hypotheses import HypothesisClass
from oig.measures.batch import Batch, Inapplicable
from oig.measures.columns import Column

Compute = Callable[[Batch], Column[object]]

_LAST_PLACE = 1000


class Role(Enum):
    """Where a measure shows. Each can be a statement's parameter."""

    PARAMETER = auto()  # nowhere else, so its values may be of any type
    NUMBER = auto()  # also in expressions, and as an attribute that `info` computes on request
    FACT = auto()  # the same, but `info` lists it unasked
    DIMENSION = auto()  # the same, and `info` lists it among the dimensions


class Domain(NamedTuple):
    """The classes that a measure applies to."""

    needs: str
    admits: Callable[[HypothesisClass], bool]


def _is_any(hypotheses: HypothesisClass) -> bool:
    return True


def _is_binary(hypotheses: HypothesisClass) -> bool:
    return len(hypotheses.labels) == 2


def _is_total(hypotheses: HypothesisClass) -> bool:
    return not hypotheses.is_partial


def _is_total_binary(hypotheses: HypothesisClass) -> bool:
    return _is_binary(hypotheses) and _is_total(hypotheses)


ANY = Domain("a class", _is_any)
BINARY = Domain("two labels", _is_binary)
TOTAL = Domain("a class with no undefined labels", _is_total)
TOTAL_BINARY = Domain("two labels and no undefined ones", _is_total_binary)


class Witness(NamedTuple):
    """Why a dimension is at least its value."""

    data: object  # lists, dictionaries and names
    summary: str  # for people, such as "on x1, x2"
    is_abridged: bool = False  # whether the summary only hints at the data


@dataclass(frozen=True)
class Measure:
    """A named quantity of a class. It holds all that it needs, so it can be sent to a worker."""

    name: str  # in expressions, and as a statement's parameter
    compute: Compute
    title: str  # for people
    key: str  # in the results of `info`
    role: Role
    invariant: bool  # whether permuting the points, and each point's labels, keeps its value
    applies_to: Domain = ANY
    witness: Callable[[Batch], Witness] | None = None  # of a batch of one
    place: int = _LAST_PLACE  # in listings, where ties go by name
    is_built_in: bool = True
    is_basic: bool = False  # whether `info` waits longer for it, and in Python to its limit

    def column(self, batch: Batch) -> Column[object]:
        """Its values. Raises `Inapplicable` or `LimitError` where it has none."""
        if not self.applies_to.admits(batch.universe.hypotheses):
            raise Inapplicable(f"it needs {self.applies_to.needs}")
        return batch.once(self.compute)


MEASURES: dict[str, Measure] = {}
"""Those declared so far. Read them through `registry`, which has all of ours declared first."""


def built_in[Declared: Compute](
    role: Role,
    *,
    invariant: bool,
    title: str | None = None,
    key: str | None = None,
    applies_to: Domain = ANY,
    witness: Callable[[Batch], Witness] | None = None,
    place: int = _LAST_PLACE,
    is_basic: bool = False,
) -> Callable[[Declared], Declared]:
    """Declare a measure under its function's name, which is by default its title and key too."""

    def declare(compute: Declared) -> Declared:
        name = compute.__name__
        MEASURES[name] = Measure(
            name,
            compute,
            title or name,
            key or name,
            role,
            invariant,
            applies_to,
            witness,
            place,
            is_basic=is_basic,
        )
        return compute

    return declare
