"""The self-dual simplex method in fractions, to finish a basis that floats left nearly optimal.

Shift the right-hand side and the costs by μ times random amounts, so that the given basis is
optimal for a large μ. Then lower μ to 0, and pivot whenever a value or a reduced cost reaches 0.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from oig_solvers.engines.lp.sparse import Factorisation, Row
from oig_solvers.support.deadline import NEVER, Deadline

Column = dict[int, int]


def solutions(
    columns: Sequence[Column],
    right: Mapping[int, int],
    free: int,
    basis: set[int],
    deadline: Deadline = NEVER,
) -> Iterator[tuple[Row, Row]]:
    """Minimise x[free], subject to A x = right and to all other x ≥ 0.

    Yields the primal and dual solutions of `basis`, and then of each later basis up to an optimal
    one. Numbers past the columns stand for the rows' own variables, which must be 0.
    """
    rng, count = random.Random(0), len(columns)
    right_shift: dict[int, int] = defaultdict(int)
    cost_shift: dict[int, int] = {}

    def column(j: int) -> Column:
        return columns[j] if j < count else {j - count: 1}

    def priced(dual: Row) -> Row:
        """dual · A, on the columns outside the basis."""
        deadline.check()
        return {
            j: sum((dual[r] * a for r, a in columns[j].items() if r in dual), Fraction(0))
            for j in range(count)
            if j not in basis
        }

    while True:
        rows: dict[int, Row] = defaultdict(dict)
        for j in basis:
            for r, a in column(j).items():
                rows[r][j] = Fraction(a)
        factors = Factorisation(rows, deadline)
        x, y = factors.solve(right), factors.solve_transposed({free: 1})
        yield x, y

        if (leaving := max(basis)) >= count:
            row = priced(factors.solve_transposed({leaving: 1}))
            basis ^= {leaving, max(row, key=lambda j: abs(row[j]))}
            continue
        if not cost_shift:
            cost_shift = {j: rng.randint(1, 1000) for j in range(count) if j not in basis}
            for j in sorted(basis):
                amount = rng.randint(1, 1000)
                for r, a in columns[j].items():
                    right_shift[r] += amount * a
        # Each basic variable's value and each other's reduced cost, as level + μ·slope.
        level = {j: x.get(j, Fraction(0)) for j in basis} | {j: -p for j, p in priced(y).items()}
        slope = defaultdict(Fraction, factors.solve(right_shift))
        for j, p in priced(factors.solve_transposed(cost_shift)).items():
            slope[j] = cost_shift.get(j, 0) - p
        blocked = [
            (-level[j] / slope[j], j) for j in level if level[j] < 0 < slope[j] and j != free
        ]
        if not blocked:
            return
        mu, first = max(blocked)
        if first in basis:
            falls = {j: -p for j, p in priced(factors.solve_transposed({first: 1})).items()}
        else:
            falls = factors.solve(columns[first])
        ratios = [
            ((level[j] + mu * slope[j]) / f, j) for j, f in falls.items() if f > 0 and j != free
        ]
        if not ratios:  # the basis was singular
            return
        basis ^= {first, min(ratios)[1]}
