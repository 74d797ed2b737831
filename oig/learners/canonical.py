"""The canonical agnostic learner for two labels: Cover's predictor, averaged over all orders."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from oig.classes.rows import sorted_rows
from oig.classes.task import Task
from oig.graphs.credits import count_credits
from oig.graphs.multisets import Examples, with_test
from oig.learners.base import Law, Learner
from oig.learners.memory import Memory
from oig_solvers.support.arrays import INT64, Array
from oig_solvers.support.limits import require

MAX_STEPS = 1_000_000_000  # of the exact transform in 64 bits; a thirtieth of it in big integers


class Canonical(Learner):
    """Its excess is exactly the optimum on every labelling, the easy ones included."""

    name = "optimal"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._potentials = Memory[tuple[Array, int]]()

    def law(self, train: Examples, test: int) -> Law:
        sample = with_test(train, test)
        potential, scale = self._potentials.by_table(
            tuple(sample.items()),
            lambda: (sorted_rows(self.task.hypotheses.table[:, list(sample)]), (*sample.values(),)),
            _potential,
        )
        ones, index, stride = {x: copies for x, y, copies in train if y}, 0, 0
        for x, copies in sample.items():
            index = index * (copies + 1) + ones.get(x, 0)
            stride = stride * (copies + 1) + (x == test)
        lean = potential.item(index) - potential.item(index + stride)
        return Fraction(scale - lean, 2 * scale), Fraction(scale + lean, 2 * scale)

    def fit(self, counts: Array, rng: np.random.Generator, points: Sequence[int]) -> Array:
        # A label that is kept with chance t, and else is a fair coin, is flipped with (1 - t) / 2.
        flipped = rng.binomial(counts, rng.random((len(counts), 1, 1)) / 2)
        lean = self.lean(counts - flipped + flipped[:, :, ::-1], points)
        ones = lean + rng.integers(2, size=lean.shape, dtype=np.int8) > 0
        return np.stack([~ones, ones], axis=2)

    def lean(self, counts: Array, points: Sequence[int]) -> Array:
        """The least errors with the test point labelled 0, less those with it labelled 1."""
        losses = self.losses(counts)
        says = self.votes(losses == losses.min(axis=1, keepdims=True), points).view(np.int8)
        return says[:, :, 1] - says[:, :, 0]


def _potential(rows: Array, copies: tuple[int, ...]) -> tuple[tuple[Array, int], int]:
    """ψ by counts of ones, times a scale: the credit, with its part of degree d divided by d."""
    n, cells = sum(copies), math.prod(c + 1 for c in copies[:200])
    common = math.lcm(*range(1, min(n, 5000) + 1))
    wide = (2 * n * common << min(n, 5000)) > INT64  # steps may wrap, so long as the result fits
    steps = cells * (n + len(copies)) * (1 + n // 500)
    cure = "draw from the learner with predict instead, which works at any size"
    require(steps, MAX_STEPS // (30 if wide else 1), "steps for an exact law", cure)
    kind = np.dtype(object if wide else np.int64)
    values, degree = count_credits(rows, copies).ravel().astype(kind), np.zeros(1, np.int32)
    for c in copies:
        values = (values.reshape(c + 1, -1).T @ _krawtchouk(c).astype(kind)).ravel()
        degree = np.add.outer(degree, np.arange(c + 1, dtype=np.int32)).ravel()
    values *= np.array([0, *(common // d for d in range(1, n + 1))], kind)[degree]
    for c in copies:
        values = (values.reshape(c + 1, -1).T @ _krawtchouk(c).astype(kind)).ravel()
    return (values, common << n), cells * (8 if wide else 1)


@lru_cache(maxsize=64)
def _krawtchouk(c: int) -> Array:
    """Walsh-Hadamard on counts: [s, t] is the z^s term of (1 - z)^t (1 + z)^(c - t)."""
    matrix = np.zeros((c + 1, c + 1), object)
    matrix[:, 0] = [math.comb(c, s) for s in range(c + 1)]
    for t in range(1, c + 1):
        matrix[0, t] = 1
        for s in range(1, c + 1):
            matrix[s, t] = matrix[s, t - 1] - matrix[s - 1, t - 1] - matrix[s - 1, t]
    return matrix
