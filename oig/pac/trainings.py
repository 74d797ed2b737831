"""The training sets that some independent examples can make, with their exact chances."""

from collections import Counter
from collections.abc import Iterator

from oig.graphs.multisets import Examples, count_multisets
from oig.learners.base import examples_of
from oig.learners.subsamples import spread
from oig.pac.chance import MAX_EXACT_EXAMPLES, count_vectors, likelihoods, vector_count
from oig.pac.distributions import Distribution
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track

_BATCH = 10_000  # weights at a time, which may be long numbers
_MOVES_A_STEP = 10  # of the chain, for the price of one step of `Learner.exact_work`


class Trainings:
    """Every multiset of m examples. Each has a weight: its chance, times `total` to the m."""

    def __init__(self, distribution: Distribution, m: int) -> None:
        require(m, MAX_EXACT_EXAMPLES, "examples in an exact probability")
        self.distribution = distribution
        self.m = m
        self.support = examples_of(distribution.weights)  # with weights in place of copies
        self.size = vector_count(distribution, m)  # at most
        self.work = self.size  # of listing them

    def widest(self) -> Examples:
        """One with as many distinct examples as any, whose law is usually the hardest to find."""
        return spread(self.support, self.m)

    def __iter__(self) -> Iterator[tuple[Examples, int]]:
        data = self.distribution
        vectors = count_vectors(data, self.m)
        for start in range(0, len(vectors), _BATCH):
            batch = vectors[start : start + _BATCH]
            for vector, weight in zip(batch, likelihoods(data, batch, self.m), strict=True):
                yield examples_of(vector.reshape(data.weights.shape)), weight


class CappedTrainings(Trainings):
    """The same with at most `cap` copies of an example, for a learner that ignores the others.

    They do not grow in number with m, and their weights follow from adding one example at a time.
    """

    def __init__(self, distribution: Distribution, m: int, cap: int) -> None:
        super().__init__(distribution, m)
        self.cap = cap
        kinds = len(self.support)
        up_to_m = count_multisets(kinds + 1, m)
        self.size = min(up_to_m, (cap + 1) ** kinds)
        self.work = self.size * m * kinds // _MOVES_A_STEP

    def __iter__(self) -> Iterator[tuple[Examples, int]]:
        base = self.cap + 1  # a state is a number, with one digit for each example
        moves = [(base**place, weight) for place, (_, _, weight) in enumerate(self.support)]
        states = Counter({0: 1})
        for _ in track(range(self.m), "examples", self.m):
            after = Counter[int]()
            for state, mass in states.items():
                for unit, weight in moves:
                    is_full = state // unit % base == self.cap
                    after[state if is_full else state + unit] += mass * weight
            states = after
        for state, mass in states.items():
            copies = (state // unit % base for unit, _ in moves)
            pairs = zip(self.support, copies, strict=True)
            yield tuple((x, y, count) for (x, y, _), count in pairs if count), mass
