"""The empirical Rademacher complexity.

Wherever that is quick it is summed from its definition, so that it can test Lemma 20.
"""

import math
from fractions import Fraction

import numpy as np

from oig.graphs.credits import MAX_COPIES, binomial_sum
from oig.measures.batch import HUGE_EXPONENT, Batch
from oig.measures.columns import Column, integers
from oig.measures.declaration import TOTAL_BINARY, Role, built_in
from oig.measures.structured import on_states_or_by_sum
from oig_solvers.support.arrays import Integers, holding
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.progress import track

MAX_CORRELATIONS = 20_000_000_000
_BYTES_A_CELL = 16  # the best correlations, and the temporaries beside them


@built_in(
    Role.FACT, invariant=True, title="Rademacher", applies_to=TOTAL_BINARY, place=6, is_basic=True
)
def rademacher(batch: Batch) -> Column[Fraction]:
    """The mean over signs σ of max over h of ⟨σ, h⟩ / n."""
    n = batch.universe.n
    require(n, MAX_COPIES, "slots in a Rademacher complexity")
    # A correlation is n less twice the mistakes. Backwards, the states are not those of `whole`.
    return on_states_or_by_sum(batch, lambda density: 2 * density / n, _by_sum, backwards=True)


def _by_sum(batch: Batch) -> Column[Fraction]:
    n = batch.universe.n
    totals = binomial_sum(_best_correlations(batch), batch.universe.copies)
    return integers(totals, "sum over all signs").mapped(lambda total: Fraction(total, n << n))


def _best_correlations(batch: Batch) -> Integers:
    """[cell, class]: the largest ⟨σ, h⟩. A cell gives the number of plus signs at each point."""
    universe = batch.universe
    n = universe.n
    cells = math.prod(copies + 1 for copies in universe.copies[:HUGE_EXPONENT])
    correlations = cells * len(universe.hypotheses)
    require(correlations, MAX_CORRELATIONS, "correlations in a Rademacher complexity")
    require_memory(_BYTES_A_CELL * cells * len(batch), "the Rademacher complexity")

    kind = holding(3 * n + 1)
    handicap = np.array(2 * n, kind)  # takes any correlation down to the least possible, -n
    sign_sums = [np.arange(-copies, copies + 1, 2, dtype=kind) for copies in universe.copies]
    best = np.full((cells, len(batch)), -n, kind)
    rows = zip(universe.hypotheses.table, batch.member, strict=True)
    for row, has_row in track(rows, "correlations", len(batch.member)):
        correlation = _correlation(row.tolist(), sign_sums)
        np.maximum(best, correlation[:, None] - ~has_row * handicap, out=best)
    return best


def _correlation(row: list[int], sign_sums: list[Integers]) -> Integers:
    """⟨σ, row⟩ in every cell, with the first point varying slowest."""
    terms = [sums if label else -sums for label, sums in zip(row, sign_sums, strict=True)]
    total = terms.pop()
    for term in reversed(terms):
        total = np.add.outer(term, total).ravel()
    return total
