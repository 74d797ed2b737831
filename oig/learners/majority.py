"""Majority-of-three: one learner on each third of the shuffled examples, and then a vote."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np

from oig.arguments import door
from oig.graphs.multisets import Examples
from oig.learners.base import Learner, Part, size_of
from oig.learners.laws import Law, blend
from oig.learners.subsamples import count_subsamples, draw_subsamples, shares, spread, subsamples
from oig.measures.batch import Inapplicable
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.limits import require

MAX_THIRDS = 2_000_000  # ways to split the examples, that one exact law averages over


class MajorityOfThree(Learner, built_in=True):
    """The thirds are disjoint, and as equal as can be. Where all three differ, the first wins."""

    def __init__(self, learner: Learner) -> None:
        if learner.task.list_size > 1:
            raise Inapplicable("lists have no majority, so majority-of-three takes single labels")
        super().__init__(learner.task)
        self.learner = learner
        self.name = f"majority of three {learner.name}"

    @property
    def title(self) -> str:
        return f"majority of three {self.learner.title}"

    def law(self, train: Examples, test: int) -> Law:
        triples = _triples(train, lambda third: self.learner.law(third, test))
        return blend(((chance, _vote(*laws)) for chance, laws in triples), self.task.k)

    def predictor_law(self, train: Examples) -> Iterator[Part]:
        def parts_on(third: Examples) -> tuple[Part, ...]:
            parts = self.learner.predictor_law(third)
            return tuple(Part(chance, tuple(laws)) for chance, laws in parts)

        for chance, mixtures in _triples(train, parts_on):
            for first, second, third in product(*mixtures):
                laws = list(map(_vote, first.laws, second.laws, third.laws, strict=True))
                yield Part(chance * first.chance * second.chance * third.chance, laws)

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
        sizes = np.array([shares(total, 3) for total in counts.sum(axis=(1, 2)).tolist()])
        one = draw_subsamples(counts, sizes[:, 0], rng)
        two = draw_subsamples(counts - one, sizes[:, 1], rng)
        thirds = (one, two, counts - one - two)
        first, second, third = (self.learner.fit(each, rng, points) for each in thirds)
        others_agree = (second & third).any(axis=2, keepdims=True)
        return np.where(others_agree, second, first)

    def work(self, examples: int) -> int:
        return 3 * self.learner.work(examples // 3)

    def exact_work(self, train: Examples) -> int:
        third = spread(train, shares(size_of(train), 3)[0])
        each = self.learner.exact_work(third)
        return _count_splits(train) + count_subsamples(train, size_of(third)) * each


def _vote(first: Law, second: Law, third: Law) -> Law:
    """The law of the vote among three independent labels."""
    if second == third and 1 in second:  # as deterministic voters mostly do
        return second
    agreeing = [p * q if p and q else 0 for p, q in zip(second, third, strict=True)]
    disagreeing = 1 - sum(agreeing)
    return tuple(both + disagreeing * p for both, p in zip(agreeing, first, strict=True))


def _count_splits(train: Examples) -> int:
    """A bound on the ways to split a multiset into thirds."""
    first, second, _ = shares(size_of(train), 3)
    by_thirds = count_subsamples(train, first) * count_subsamples(train, second)
    by_examples = math.prod(math.comb(copies + 2, 2) for _, _, copies in train)
    return min(by_thirds, by_examples)


def _triples[Answer: Hashable](
    train: Examples, answer: Callable[[Examples], Answer]
) -> Iterator[tuple[Fraction, list[Answer]]]:
    """The answers on the three thirds of a random split, with their chance."""
    cure = "draw from the learner instead, which works at any size"
    require(_count_splits(train), MAX_THIRDS, "splits into thirds in an exact law", cure)
    first_size, second_size, _ = shares(size_of(train), 3)
    numbers: dict[Answer, int] = {}  # many thirds give one answer, and fractions are slow to hash

    @cache
    def number(third: Examples) -> int:
        return numbers.setdefault(answer(third), len(numbers))

    ways = Counter[tuple[int, int, int]]()
    for first in subsamples(train, first_size):
        rest = _less(train, first.examples)
        for second in subsamples(rest, second_size):
            third = _less(rest, second.examples)
            triple = (number(first.examples), number(second.examples), number(third))
            ways[triple] += first.ways * second.ways

    answers = list(numbers)
    total = ways.total()
    for triple, count in ways.items():
        yield Fraction(count, total), [answers[each] for each in triple]


def _less(train: Examples, part: Examples) -> Examples:
    taken = {(x, y): copies for x, y, copies in part}
    left = ((x, y, copies - taken.get((x, y), 0)) for x, y, copies in train)
    return tuple(example for example in left if example[2])


@door
def majority_of_three(learner: Learner) -> Learner:
    """Shuffle the examples, train a learner on each third of them, and take the majority.

    The thirds are disjoint and as equal as can be, the larger ones first. Each voter has its own
    randomness. With three labels or more, the first voter decides where all three differ. An exact
    law is the mean over all the splits.

    Parameters
    ----------
    learner : Learner
        The voter. The name "majority-of-three" stands for this with `erm` and its first tie.

    Returns
    -------
    Learner
        In the voter's setting.

    Raises
    ------
    InputError
        If `learner` is not a `Learner`, or gives lists.

    Examples
    --------
    Only one of the voters sees the 1, and is outvoted:

    >>> import oig
    >>> learner = oig.majority_of_three(oig.erm(oig.load("thresholds:3")))
    >>> learner.predictor([("x1", 0), ("x2", 0), ("x3", 1)])
    <Predictor: 000>
    """
    return MajorityOfThree(learner)
