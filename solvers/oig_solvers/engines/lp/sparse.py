"""Exact solution of a sparse linear system and of its transpose."""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from oig_solvers.support.deadline import Deadline

Vector = dict[int, Fraction]
"""Only its entries that are not 0."""


class _Step(NamedTuple):
    """One step of the elimination."""

    row: int
    column: int
    pivot: Fraction
    rest: Vector  # of the pivot's row
    multiples: Vector  # of that row, which were taken from the others


class Factorisation:
    """Gaussian elimination that always pivots in a shortest row, in its shortest column.

    The rows are consumed. Unknowns left without a pivot are 0, and equations left without one are
    ignored. Past the deadline every method raises `Unfinished`.
    """

    def __init__(self, rows: dict[int, Vector], deadline: Deadline) -> None:
        self._deadline = deadline
        self._rows = rows
        self._rows_in: dict[int, set[int]] = defaultdict(set)  # each column
        for r, row in rows.items():
            for c in row:
                self._rows_in[c].add(r)

        self._steps: list[_Step] = []
        shortest = sorted((len(row), r) for r, row in rows.items())
        while shortest:
            length, r = heapq.heappop(shortest)
            is_current = length > 0 and len(rows.get(r, ())) == length
            if is_current:
                step = self._eliminate(r)
                self._steps.append(step)
                for other in step.multiples:
                    heapq.heappush(shortest, (len(rows[other]), other))

    def _eliminate(self, r: int) -> _Step:
        """Take row r out, and clear its pivot's column from the other rows."""
        row = self._rows.pop(r)
        for c in row:
            self._rows_in[c].remove(r)
        column = min(row, key=lambda c: len(self._rows_in[c]))
        pivot = row.pop(column)
        multiples = {}
        for other in self._rows_in.pop(column):
            self._deadline.check()
            target = self._rows[other]
            multiples[other] = factor = target.pop(column) / pivot
            for c, value in row.items():
                left = target.get(c, 0) - factor * value
                if left:
                    target[c] = left
                    self._rows_in[c].add(other)
                else:
                    del target[c]
                    self._rows_in[c].remove(other)
        return _Step(r, column, pivot, row, multiples)

    @property
    def pivot_columns(self) -> set[int]:
        return {step.column for step in self._steps}

    def solve(self, right: Mapping[int, int], free: Vector | None = None) -> Vector:
        """x with A x = right. `free` gives values to unknowns without a pivot."""
        left: dict[int, Fraction | int] = defaultdict(int, right)
        for step in self._steps:
            if left[step.row]:
                self._deadline.check()
                for other, factor in step.multiples.items():
                    left[other] -= factor * left[step.row]
        x: Vector = dict(free or {})
        for step in reversed(self._steps):
            self._deadline.check()
            value = left[step.row] - sum(a * x[c] for c, a in step.rest.items() if c in x)
            if value:
                x[step.column] = value / step.pivot
        return x

    def solve_transposed(self, right: Mapping[int, int]) -> Vector:
        """y with y A = right."""
        left: dict[int, Fraction | int] = defaultdict(int, right)
        y: Vector = defaultdict(Fraction)
        for step in self._steps:
            if left[step.column]:
                self._deadline.check()
                y[step.row] = value = left[step.column] / step.pivot
                for c, a in step.rest.items():
                    left[c] -= value * a
        for step in reversed(self._steps):
            self._deadline.check()
            taken = sum(factor * y[r] for r, factor in step.multiples.items() if r in y)
            if taken:
                y[step.row] -= taken
        return y
