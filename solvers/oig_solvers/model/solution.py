"""What an engine returns, and what it becomes once its bounds are recomputed."""

import html
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

import numpy as np

from oig_solvers.model.problem import Problem
from oig_solvers.support.arrays import Array
from oig_solvers.support.text import brief

Status = Literal["certified", "formula", "claimed", "bounded"]


class Edge(NamedTuple):
    """An oriented edge: its members, and the probability of each option that has any."""

    members: tuple[Hashable, ...]
    heads: dict[Hashable, Fraction]


@dataclass(frozen=True, eq=False, repr=False)
class Orientation:
    """Each option's probability, as `shares / denominator`. Iterating gives its edges."""

    problem: Problem
    shares: Array
    denominator: int = 1

    def explicit(self) -> "Orientation":
        return self

    def __len__(self) -> int:
        return self.problem.edges

    def __iter__(self) -> Iterator[Edge]:
        problem = self.problem
        names = range(problem.vertices) if problem.names is None else problem.names
        members, shares = problem.members.tolist(), self.shares.tolist()
        bounds, options = problem.bounds.tolist(), problem.option_bounds.tolist()
        for e in range(problem.edges):
            edge = tuple(names[v] for v in members[bounds[e] : bounds[e + 1]])
            choices = (
                edge if problem.loss is None else problem.label_names or range(len(problem.loss))
            )
            heads = zip(choices, shares[options[e] : options[e + 1]], strict=True)
            yield Edge(edge, {c: Fraction(share, self.denominator) for c, share in heads if share})

    def __repr__(self) -> str:
        return f"<Orientation of {len(self):,} edges>"


class AnyOrientation(Protocol):
    """An orientation, perhaps stored without its edges."""

    def explicit(self) -> Orientation: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Edge]: ...


class Witness(Mapping[Hashable, int]):
    """Integer weights on vertices, which prove a lower bound. A subset is the 0/1 case."""

    def __init__(self, weights: Array, names: Sequence[Hashable] | None = None) -> None:
        self.weights = weights
        self._names = range(len(weights)) if names is None else names

    @cached_property
    def _named(self) -> dict[Hashable, int]:
        return {self._names[v]: int(self.weights[v]) for v in np.flatnonzero(self.weights).tolist()}

    def __getitem__(self, vertex: Hashable) -> int:
        return self._named[vertex]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._named)

    def __len__(self) -> int:
        return int(np.count_nonzero(self.weights))

    def __repr__(self) -> str:
        return f"<Witness on {len(self):,} of {len(self.weights):,} vertices>"


class Evidence(NamedTuple):
    """An engine's answer. None of it is believed until `certify` has recomputed the bounds."""

    orientation: AnyOrientation
    weights: Array
    claimed: Fraction | None = None  # a lower bound that rests on the engine's word alone


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """Exact bounds on the least possible largest load, with their evidence.

    `status` is `certified` when the orientation and the witness prove equal bounds, `formula` for
    a value computed with neither, `claimed` when the lower bound is only a solver's word, and
    `bounded` when the bounds do not meet.
    """

    lower: Fraction
    upper: Fraction
    status: Status
    engine: str
    fractional: bool
    orientation: AnyOrientation | None = None
    witness: Witness | None = None

    @property
    def value(self) -> Fraction:
        """The optimum. Raises unless the bounds meet."""
        if self.lower != self.upper:
            raise ValueError(f"the optimum is only known to lie in [{self.lower}, {self.upper}]")
        return self.upper

    def summary(self) -> dict[str, str | None]:
        """The bounds and the status, ready for JSON."""
        return {
            "value": str(self.upper) if self.lower == self.upper else None,
            "lower": str(self.lower),
            "upper": str(self.upper),
            "status": self.status,
            "engine": self.engine,
        }

    def __repr__(self) -> str:
        kind = "fractional" if self.fractional else "integral"
        lower, upper = brief(self.lower), brief(self.upper)
        value = upper if self.lower == self.upper else f"in [{lower}, {upper}]"
        return f"<Solution: {kind} optimum {value}, {self.status}>"

    def _repr_html_(self) -> str:
        shown = {"lower": brief(self.lower), "upper": brief(self.upper), "status": self.status}
        shown["engine"] = self.engine
        if self.witness is not None:
            shown["witness"] = repr(self.witness).strip("<>").removeprefix("Witness ")
        rows = (
            f"<tr><th>{key}</th><td>{html.escape(text)}</td></tr>" for key, text in shown.items()
        )
        return f"<table>{''.join(rows)}</table>"
