"""Bounds with their evidence, and `certify`, which alone turns evidence into bounds."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from oig_solvers.model.cube import Cube, CubeOrientation
from oig_solvers.model.evidence import (
    AnyOrientation,
    Evidence,
    ListedWitness,
    Orientation,
    ProductWitness,
    Witness,
)
from oig_solvers.model.game import Game
from oig_solvers.model.grid import Grid
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective
from oig_solvers.model.sequential import Sequential
from oig_solvers.support.errors import InvalidEvidence
from oig_solvers.support.text import brief, html_table

Problem = Hypergraph | Cube | Game | Grid
Status = Literal["certified", "formula", "claimed", "bounded"]


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """Exact bounds on the least possible largest load, with their evidence.

    `orient` returns it.

    Attributes
    ----------
    lower, upper : Fraction
        The optimum lies between them.
    status : {"certified", "formula", "claimed", "bounded"}
        `certified` when the orientation and the witness prove equal bounds, `formula` for an
        integral optimum that follows from the fractional one by a theorem, `claimed` when the
        lower bound is only a solver's word, and `bounded` when the bounds do not meet.
    engine : str
        The engine that found the evidence.
    fractional : bool
        Whether edges may mix among their heads.
    orientation : iterable of edges, or None
        It attains `upper`. Each edge has `members`, and `heads` with their probabilities.
        `orientation.edge(u, v)` gives the one that joins two vertices, however many there are.
    witness : mapping, or None
        Integer weights on vertices, which prove the lower bound. For a subset they are all 1.

    Examples
    --------
    >>> import oig
    >>> solution = oig.orient([[0, 1], [1, 2]], fractional=True)
    >>> solution.value, list(solution.witness)
    (Fraction(2, 3), [0, 1, 2])
    >>> next(iter(solution.orientation))
    Edge(members=(0, 1), heads={0: Fraction(1, 3), 1: Fraction(2, 3)})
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
        """The optimum. Raises `ValueError` unless the bounds meet."""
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
        lower, upper = brief(self.lower), brief(self.upper)
        value = upper if self.lower == self.upper else f"in [{lower}, {upper}]"
        return f"<Solution: {Objective.of(self.fractional)} optimum {value}, {self.status}>"

    def _repr_html_(self) -> str:
        record = {
            "lower": brief(self.lower),
            "upper": brief(self.upper),
            "status": self.status,
            "engine": self.engine,
        }
        if self.witness is not None:
            record["witness"] = self.witness.extent
        return html_table([record], f"The {Objective.of(self.fractional)} optimum")


def certify(
    problem: Problem, objective: Objective, found: Evidence[AnyOrientation], engine: str
) -> Solution:
    """The solution that this evidence proves. Raises `InvalidEvidence` if it is no evidence."""
    orientation = found.orientation
    if not isinstance(orientation, Orientation | CubeOrientation | Sequential):
        raise InvalidEvidence("the orientation is of a kind that cannot be checked")
    if orientation.problem is not problem:
        raise InvalidEvidence("the orientation is not of the problem that was asked")
    upper = orientation.largest_load()
    witness: Witness
    if isinstance(orientation, Sequential):
        subsets = found.witness.astype(bool)
        lower = orientation.lower_bound(subsets)
        witness = ProductWitness(subsets, orientation.problem.names.labels)
    else:
        assert not isinstance(problem, Grid)
        lower = problem.lower_bound(found.witness)
        witness = ListedWitness(found.witness, problem.names)
    if objective is Objective.INTEGRAL:
        is_split = isinstance(orientation, Orientation) and not orientation.is_integral
        if isinstance(orientation, Sequential) or orientation.denominator != 1 or is_split:
            raise InvalidEvidence("the orientation is randomized, and was to be integral")
        lower = round_up(problem, lower)

    status: Status = "certified" if lower == upper else "bounded"
    if lower < upper and found.claimed == upper:
        lower = upper
        status = "claimed"
    fractional = objective is Objective.FRACTIONAL
    return Solution(lower, upper, status, engine, fractional, orientation, witness)


def round_up(problem: Problem, bound: Fraction) -> Fraction:
    """The first value from `bound` on that the load of an integral orientation can take."""
    return math.ceil(bound / problem.unit) * problem.unit
