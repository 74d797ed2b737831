"""Laws of predictions: drawing from one exactly, and reading one that a user wrote."""

import math
import random
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np

from oig.classes.task import Task
from oig.exact import Float, number
from oig_solvers.support.arrays import INT64
from oig_solvers.support.errors import InputError

Law = tuple[Fraction, ...]
"""The probability that each label is predicted, or is on the list."""

UNREALIZABLE = "no hypothesis fits the training examples; an agnostic learner takes any labels"

_ZERO = Fraction(0)
_ONE = Fraction(1)
_ROUNDING = Fraction(1, 10**6)  # by which float probabilities may miss, float32 included
_SEED_BYTES = 32


def certain(label: int, k: int) -> Law:
    """The law that always predicts this one of k labels."""
    return (_ZERO,) * label + (_ONE,) + (_ZERO,) * (k - label - 1)


def draw(law: Law, rng: np.random.Generator) -> list[bool]:
    """Whether each label is picked, with exactly these chances.

    The chances are laid end to end from a random start, and a label is picked if its stretch
    passes a whole number. So chances that add up to L pick L labels.
    """
    lengths, scale = _stretches(law)
    return _picks(lengths, scale, _below(scale, rng))


def outcomes(law: Law) -> list[tuple[Fraction, list[bool]]]:
    """All that `draw` may give, with the chances. For a list, the law alone does not tell that."""
    lengths, scale = _stretches(law)
    turns = {-end % scale for end in accumulate(lengths)}  # the starts at which the picks change
    return [
        (Fraction(stop - start, scale), _picks(lengths, scale, start))
        for start, stop in pairwise(sorted({0, *turns, scale}))
    ]


def blend(weighted: Iterable[tuple[Fraction, Law]], k: int) -> Law:
    """The law of a draw from one of these laws on k labels, chosen with these chances."""
    total = [_ZERO] * k
    for chance, law in weighted:
        for label, share in enumerate(law):
            if share:
                total[label] += chance * share
    return tuple(total)


def _stretches(law: Law) -> tuple[list[int], int]:
    """The chances as whole numbers, and their common denominator."""
    scale = math.lcm(*(chance.denominator for chance in law))
    return [chance.numerator * (scale // chance.denominator) for chance in law], scale


def _picks(lengths: list[int], scale: int, first: int) -> list[bool]:
    ends = accumulate(lengths, initial=first)
    return [end // scale > start // scale for start, end in pairwise(ends)]


def _below(bound: int, rng: np.random.Generator) -> int:
    """A uniform number from 0 to `bound - 1`, however large that is."""
    if bound == 1:
        return 0
    if bound <= INT64:
        return int(rng.integers(bound))
    return random.Random(rng.bytes(_SEED_BYTES)).randrange(bound)


def read_law(task: Task, chances: Iterable[tuple[object, object]], where: str) -> Law:
    """(label, probability) pairs as a law. `where` says in a message whose they are."""
    law = [_ZERO] * task.k
    has_floats = False
    for label, chance in chances:
        law[task.hypotheses.label(label)] += number(chance, f"{where}: a probability")
        has_floats |= isinstance(chance, Float)
    if has_floats:
        law = _without_rounding(law, task.list_size)

    total = sum(law, _ZERO)
    adds_up = total == 1 if task.list_size == 1 else total <= task.list_size
    if not adds_up or min(law) < 0 or max(law) > 1:
        raise InputError(f"{where}: the probabilities add up to {total}, or one is outside [0, 1]")
    return tuple(law)


def _without_rounding(law: list[Fraction], list_size: int) -> list[Fraction]:
    """Floats rarely add up exactly, so rescale those that just miss 1 or just overfill a list."""
    total = sum(law, _ZERO)
    if abs(total - 1) < _ROUNDING:
        return [chance / total for chance in law]
    if 0 < total - list_size < _ROUNDING:
        return [chance * list_size / total for chance in law]
    return law


def read_listed_law(task: Task, answer: object, where: str) -> Law:
    """One probability for each label, in the labels' order, as a law."""
    if isinstance(answer, np.ndarray) and answer.ndim == 1:
        answer = list(answer)
    # A mapping or a Series has keys, which reading it by position would ignore.
    if not isinstance(answer, Sequence) or isinstance(answer, str | bytes):
        raise InputError(
            f"{where} must return a list, a tuple or a vector of {task.k} probabilities, "
            f"one for each label, not {type(answer).__name__}"
        )
    if len(answer) != task.k:
        raise InputError(
            f"{where} must return {task.k} probabilities, one for each label, not {len(answer)}"
        )
    return read_law(task, zip(task.hypotheses.labels, answer, strict=True), where)


def read_chances(chances: Sequence[object], where: str) -> list[Fraction]:
    """The chances of a mixture's parts, exactly."""
    exact = [number(chance, f"{where}: a chance") for chance in chances]
    if any(isinstance(chance, Float) for chance in chances):
        exact = _without_rounding(exact, 1)
    total = sum(exact, _ZERO)
    if total != 1 or min(exact) < 0:
        raise InputError(f"{where}: the chances add up to {total}, or one is negative")
    return exact
