"""The self-dual simplex method in fractions, to finish a basis that floats left nearly optimal.

Shift the right-hand side and the costs by μ times random amounts, so that the given basis is
optimal for a large μ. Then lower μ to 0, and pivot whenever a value or a reduced cost reaches 0.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from oig_solvers.engines.lp.sparse import Factorisation, Vector
from oig_solvers.support.deadline import NEVER, Deadline

Column = dict[int, int]

_SHIFTS = 1000  # distinct amounts, which make ties between pivots rare


class Program(NamedTuple):
    """Minimise x[free], subject to A x = right and to all other x ≥ 0.

    A basis may also hold numbers past the columns. They stand for the rows' own variables, which
    must be 0.
    """

    columns: Sequence[Column]
    right: Mapping[int, int]
    free: int


class Vertex(NamedTuple):
    """The two solutions of one basis. Neither need be feasible."""

    primal: Vector
    dual: Vector


class _Shifts(NamedTuple):
    """What μ multiplies."""

    right: Mapping[int, int]
    costs: Mapping[int, int]


def solutions(program: Program, basis: set[int], deadline: Deadline = NEVER) -> Iterator[Vertex]:
    """The solutions of `basis`, and then of each later basis up to an optimal one."""
    shifts = None
    while True:
        tableau = _Tableau(program, basis, deadline)
        yield tableau.vertex
        if max(basis) >= len(program.columns):
            swap = tableau.without_artificial()
        else:
            shifts = shifts or _random_shifts(program, basis)
            swap = tableau.next_pivot(shifts)
        if not swap:
            return
        basis = basis ^ swap


def _random_shifts(program: Program, basis: set[int]) -> _Shifts:
    """Shifts that raise every basic value and every other column's reduced cost."""
    rng = random.Random(0)
    costs = {j: rng.randint(1, _SHIFTS) for j in range(len(program.columns)) if j not in basis}
    right: dict[int, int] = defaultdict(int)
    for j in sorted(basis):
        amount = rng.randint(1, _SHIFTS)
        for row, entry in program.columns[j].items():
            right[row] += amount * entry
    return _Shifts(right, costs)


class _Tableau:
    """One basis, factorised. A pivot is the set of the column that leaves and that which enters."""

    def __init__(self, program: Program, basis: set[int], deadline: Deadline) -> None:
        self._program = program
        self._basis = basis
        self._deadline = deadline
        count = len(program.columns)
        rows: dict[int, Vector] = defaultdict(dict)
        for j in basis:
            column = program.columns[j] if j < count else {j - count: 1}
            for row, entry in column.items():
                rows[row][j] = Fraction(entry)
        self._factors = Factorisation(rows, deadline)
        primal = self._factors.solve(program.right)
        dual = self._factors.solve_transposed({program.free: 1})
        self.vertex = Vertex(primal, dual)

    def without_artificial(self) -> set[int]:
        """The pivot that takes the last of the rows' own variables out of the basis."""
        leaving = max(self._basis)
        row = self._row_of(leaving)
        return {leaving, max(row, key=lambda j: abs(row[j]))}

    def next_pivot(self, shifts: _Shifts) -> set[int]:
        """The pivot at the next μ on the way down; none at an optimal or a singular basis."""
        level, slope = self._along(shifts)
        free = self._program.free
        blocked = [
            (-level[j] / slope[j], j) for j in level if level[j] < 0 < slope[j] and j != free
        ]
        if not blocked:
            return set()
        mu, first = max(blocked)

        # How fast the others fall, as `first` leaves or enters. The first to reach 0 swaps with it.
        if first in self._basis:
            falls = {j: -entry for j, entry in self._row_of(first).items()}
        else:
            falls = self._factors.solve(self._program.columns[first])
        ratios = [
            ((level[j] + mu * slope[j]) / fall, j)
            for j, fall in falls.items()
            if fall > 0 and j != free
        ]
        return {first, min(ratios)[1]} if ratios else set()

    def _along(self, shifts: _Shifts) -> tuple[Vector, Vector]:
        """Each basic column's value and each other's reduced cost, as level + μ·slope."""
        level = {j: self.vertex.primal.get(j, Fraction(0)) for j in self._basis}
        for j, price in self._priced(self.vertex.dual).items():
            level[j] = -price
        slope = defaultdict(Fraction, self._factors.solve(shifts.right))
        for j, price in self._priced(self._factors.solve_transposed(shifts.costs)).items():
            slope[j] = shifts.costs.get(j, 0) - price
        return level, slope

    def _row_of(self, basic: int) -> Vector:
        """The tableau's row of a basic column."""
        return self._priced(self._factors.solve_transposed({basic: 1}))

    def _priced(self, dual: Vector) -> Vector:
        """dual · A, on the columns outside the basis."""
        self._deadline.check()
        return {
            j: sum((dual[row] * entry for row, entry in column.items() if row in dual), Fraction(0))
            for j, column in enumerate(self._program.columns)
            if j not in self._basis
        }
