"""Exact solution of a sparse square linear system and of its transpose."""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

from oig_solvers.support.deadline import Deadline

Row = dict[int, Fraction]


class Factorisation:
    """Gaussian elimination that always pivots in a shortest row, in its shortest column.

    The rows are consumed. If they are singular, the unknowns left without a pivot are 0.
    """

    def __init__(self, rows: dict[int, Row], deadline: Deadline) -> None:
        self._deadline = deadline
        columns: dict[int, set[int]] = defaultdict(set)
        for r, row in rows.items():
            for c in row:
                columns[c].add(r)
        shortest = sorted((len(row), r) for r, row in rows.items())
        # Each step: the pivot's row, column and value, the rest of its row, the multiples taken.
        self._steps: list[tuple[int, int, Fraction, Row, Row]] = []
        while shortest:
            length, r = heapq.heappop(shortest)
            if not length or len(rows.get(r, ())) != length:
                continue
            row = rows.pop(r)
            for c in row:
                columns[c].remove(r)
            pivot_column = min(row, key=lambda c: len(columns[c]))
            pivot, multiples = row.pop(pivot_column), {}
            for other in columns.pop(pivot_column):
                deadline.check()
                target = rows[other]
                factor = multiples[other] = target.pop(pivot_column) / pivot
                for c, value in row.items():
                    if left := target.get(c, 0) - factor * value:
                        target[c] = left
                        columns[c].add(other)
                    else:
                        del target[c]
                        columns[c].remove(other)
                heapq.heappush(shortest, (len(target), other))
            self._steps.append((r, pivot_column, pivot, row, multiples))

    def solve(self, right: Mapping[int, int]) -> Row:
        """x with A x = right."""
        rest: dict[int, Fraction | int] = defaultdict(int, right)
        for r, _, _, _, multiples in self._steps:
            if rest[r]:
                self._deadline.check()
                for other, factor in multiples.items():
                    rest[other] -= factor * rest[r]
        x: Row = {}
        for r, c, pivot, row, _ in reversed(self._steps):
            self._deadline.check()
            if value := rest[r] - sum(a * x[j] for j, a in row.items() if j in x):
                x[c] = value / pivot
        return x

    def solve_transposed(self, right: Mapping[int, int]) -> Row:
        """y with y A = right."""
        rest: dict[int, Fraction | int] = defaultdict(int, right)
        y: Row = defaultdict(Fraction)
        for r, c, pivot, row, _ in self._steps:
            if rest[c]:
                self._deadline.check()
                y[r] = rest[c] / pivot
                for j, a in row.items():
                    rest[j] -= y[r] * a
        for r, _, _, _, multiples in reversed(self._steps):
            self._deadline.check()
            if taken := sum(f * y[other] for other, f in multiples.items() if other in y):
                y[r] -= taken
        return y
