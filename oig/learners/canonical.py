"""The canonical agnostic learner for two labels: Cover's predictor, averaged over all orders."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from oig.classes.task import Task
from oig.graphs.credits import count_credits
from oig.graphs.multisets import Examples, with_test
from oig.learners.base import Learner, Part, counts_of, size_of
from oig.learners.laws import Law, certain
from oig.learners.memory import Memory, Restriction
from oig.learners.subsamples import count_subsamples, subsamples
from oig.learners.view import least_of
from oig_solvers.support.arrays import INT64, Flags, Integers, Objects
from oig_solvers.support.limits import require

MAX_TRANSFORM_STEPS = 1_000_000_000  # of one exact law, in 64 bits
MAX_RELABELLED = 1000  # examples, since the chances hold their factorial

_WIDE_SLOWDOWN = 30  # of a step in Python's integers
_WIDE_SIZE = 8  # the numbers that one such integer is counted as
_SLOTS_A_STEP = 500  # each so many slots lengthen the integers by the price of one more step
# Past these the limit is broken anyway, so the estimate need not compute with huge numbers.
_POINTS_COUNTED = 200
_SLOTS_COUNTED = 5000
_NUMBERS_A_BATCH = 1 << 16  # of relabelled sets
_NUMBERS_A_STEP = 100  # of a matrix product, in `exact_work`

_LAW_BY_LEAN = {-1: certain(0, 2), 0: (Fraction(1, 2), Fraction(1, 2)), 1: certain(1, 2)}


class _Potential(NamedTuple):
    """ψ, which is the credit with its part of degree d divided by d."""

    values: Integers  # ψ times the scale, by each point's count of ones, the last point fastest
    scale: int

    def size(self) -> int:
        is_wide = self.values.dtype == object
        return len(self.values) * _WIDE_SIZE if is_wide else len(self.values)


class Canonical(Learner, built_in=True):
    """Its excess is exactly the optimum on every labelling, the easy ones included."""

    name = "optimal"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._potentials = Memory[_Potential](_Potential.size)

    def law(self, train: Examples, test: int) -> Law:
        sample = with_test(train, test)
        values, scale = self._potentials.recall(
            tuple(sample.items()), lambda: Restriction.of(self.task, sample), _potential
        )
        # The two ends of the edge: the labellings with a 0 and with a 1 at the test point.
        ones = {x: copies for x, y, copies in train if y == 1}
        with_zero = with_one = 0
        for x, copies in sample.items():
            count = ones.get(x, 0)
            with_zero = with_zero * (copies + 1) + count
            with_one = with_one * (copies + 1) + (count + 1 if x == test else count)
        lean = values.item(with_zero) - values.item(with_one)
        return Fraction(scale - lean, 2 * scale), Fraction(scale + lean, 2 * scale)

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
        # A label that is kept with chance t, and else is a fair coin, is flipped with (1 - t) / 2.
        flip_chances = rng.random((len(counts), 1, 1)) / 2
        flipped = rng.binomial(counts, flip_chances)
        lean = self.lean(_relabelled(counts, flipped), points)
        coins = rng.integers(2, size=lean.shape, dtype=np.int8)  # which decide where it is 0
        says_one = lean + coins > 0
        return np.stack([~says_one, says_one], axis=2)

    def predictor_law(self, train: Examples) -> list[Part]:
        counts = counts_of(self.task, train)
        examples = size_of(train)
        batch_size = 1 + _NUMBERS_A_BATCH // self.work(examples)
        flips = subsamples(train)
        weights = Counter[tuple[int, ...]]()  # by the lean at each point
        while batch := list(islice(flips, batch_size)):
            flipped = np.array([counts_of(self.task, each.examples) for each in batch])
            leans = self.lean(_relabelled(counts, flipped), range(len(counts)))
            by_size = _flip_weights(examples)
            for each, lean in zip(batch, leans.tolist(), strict=True):
                weights[tuple(lean)] += each.ways * by_size[each.size]
        total = weights.total()
        return [
            Part(Fraction(weight, total), [_LAW_BY_LEAN[each] for each in lean])
            for lean, weight in weights.items()
        ]

    def exact_work(self, train: Examples) -> int:
        each = 1 + self.work(size_of(train)) // _NUMBERS_A_STEP
        return count_subsamples(train) * each + super().exact_work(train)

    def lean(self, counts: Integers, points: Sequence[int]) -> Integers:
        """The least errors with the test point labelled 0, less those with it labelled 1."""
        minimisers = least_of(self._view.losses(counts))
        says = self._view.votes(minimisers, points).view(np.int8)
        return says[:, :, 1] - says[:, :, 0]


def _relabelled(counts: Integers, flipped: Integers) -> Integers:
    """A batch of counts, in which the `flipped` examples have changed their label."""
    return counts - flipped + flipped[:, :, ::-1]


@lru_cache(maxsize=4)
def _flip_weights(m: int) -> list[int]:
    """By f, in proportion: the chance that of m labels just f given ones are flipped.

    That is the mean of q^f (1 - q)^(m - f) over q in [0, 1/2], an incomplete beta integral.
    """
    require(m, MAX_RELABELLED, "examples in the exact law of a whole predictor")
    weights = []
    above = 1 << (m + 1)  # the ways for m + 1 coins to show more than f heads
    for f in range(m + 1):
        above -= math.comb(m + 1, f)
        weights.append(above * math.factorial(f) * math.factorial(m - f))
    return weights


def _potential(restriction: Restriction) -> _Potential:
    """Transform the credits, divide each coefficient by its degree, and transform back."""
    rows, copies = restriction
    slots = sum(copies)
    counted_slots = min(slots, _SLOTS_COUNTED)
    common = math.lcm(*range(1, counted_slots + 1))  # every degree divides it
    largest_result = (2 * slots * common) << counted_slots
    is_wide = largest_result > INT64  # the steps between may wrap, so long as the result fits
    _require_affordable(copies, is_wide)

    kind = np.dtype(object if is_wide else np.int64)
    credits = count_credits(rows, copies).ravel().astype(kind)
    coefficients = _transform(credits, copies)
    inverses = np.array([0, *(common // degree for degree in range(1, slots + 1))], kind)
    coefficients *= inverses[_degrees(copies)]
    # Transforming twice multiplies by 2^slots.
    return _Potential(_transform(coefficients, copies), common << slots)


def _require_affordable(copies: tuple[int, ...], is_wide: bool) -> None:
    slots = sum(copies)
    cells = math.prod(count + 1 for count in copies[:_POINTS_COUNTED])
    steps = cells * (slots + len(copies)) * (1 + slots // _SLOTS_A_STEP)
    limit = MAX_TRANSFORM_STEPS // _WIDE_SLOWDOWN if is_wide else MAX_TRANSFORM_STEPS
    cure = "draw from the learner with predict instead, which works at any size"
    require(steps, limit, "steps for an exact law", cure)


def _transform(values: Integers, copies: tuple[int, ...]) -> Integers:
    """Walsh-Hadamard on counts. Each step transforms the first axis, and makes it the last."""
    for count in copies:
        matrix = _krawtchouk(count).astype(values.dtype)
        values = (values.reshape(count + 1, -1).T @ matrix).ravel()
    return values


def _degrees(copies: tuple[int, ...]) -> Integers:
    """The degree of each coefficient, which is the sum of its indices."""
    degrees = np.zeros(1, np.int32)
    for count in copies:
        degrees = np.add.outer(degrees, np.arange(count + 1, dtype=np.int32)).ravel()
    return degrees


@lru_cache(maxsize=64)
def _krawtchouk(c: int) -> Objects:
    """The transform on c copies of a point: [s, t] is the z^s term of (1 - z)^t (1 + z)^(c - t)."""
    matrix = np.zeros((c + 1, c + 1), object)
    matrix[:, 0] = [math.comb(c, s) for s in range(c + 1)]
    for t in range(1, c + 1):
        matrix[0, t] = 1
        for s in range(1, c + 1):
            matrix[s, t] = matrix[s, t - 1] - matrix[s - 1, t - 1] - matrix[s - 1, t]
    return matrix
