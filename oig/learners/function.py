"""A user's plain function as a learner.

Every guarantee needs a learner whose law depends on the multiset of its examples and on nothing
else. A function can also see their order, or draw from randomness of its own, so it is watched for
both: it is asked some of its questions again, and in other orders.
"""

import inspect
import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from oig.arguments import door, is_series, items, plain
from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.exact import Float, number
from oig.graphs.multisets import Examples
from oig.labels import Label, normalise
from oig.learners.base import Law, Learner, certain, draw, examples_of, pairs_of
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InputError, inapplicable, unknown
from oig_solvers.support.limits import require

ORDERS = ("sorted", "random")
MAX_ORDERS = 100_000  # that one exact law averages over

Pairs = list[tuple[str, Label]]
Shown = Pairs | Counter[tuple[str, Label]]

_ROUNDING = Fraction(1, 10**6)  # by which float probabilities may miss, float32 included
_FEW_ORDERS = 6  # up to here every order is tried
_PROBE_EVERY = 16  # predictors of a batch of draws
_RETRIES = 8  # of one question, to tell randomness from a dependence on order


class Ordered(NamedTuple):
    """A function, and the order in which it is to get its examples."""

    function: Callable[..., object]
    order: str


class Function(Learner):
    """A user's `function(train, point)`, as `learner_from` describes it."""

    def __init__(
        self, task: Task, function: Callable[..., object], order: str | None = None
    ) -> None:
        super().__init__(task)
        if not callable(function):
            raise InputError("a learner is a function of (train, point), or a Learner")
        parameters = list(inspect.signature(function).parameters)
        self.function = function
        self.order = order
        self.name = getattr(function, "__name__", "function")
        self._takes_rng = "rng" in parameters
        self._takes_counts = parameters[:1] == ["counts"]
        if order is not None and order not in ORDERS:
            raise unknown("order", order, ORDERS)
        if order is not None and self._takes_counts:
            raise inapplicable("order", f"{self.name} takes counts, which have none")

    def work(self, examples: int) -> int:
        one_call = 100 if self._takes_counts else 100 + examples // 8
        return len(self.task.hypotheses.points) * one_call

    def law(self, train: Examples, test: int) -> Law:
        if self._takes_rng:
            raise InputError(
                f"{self.name} takes rng; for an exact law, return probabilities instead"
            )
        shown = self._shown(train)
        law = self._probe(shown, [test])[0]
        if self.order != "random":
            return law
        orders = _count_orders(train)
        require(orders, MAX_ORDERS, "orders of the examples in an exact law", "take a smaller n")
        laws = Counter(self._ask(pairs, test) for pairs in _orders(list(shown)))
        return tuple(
            sum((law[y] * times for law, times in laws.items()), Fraction(0)) / orders
            for y in range(self.task.k)
        )

    def fit(self, counts: Array, rng: np.random.Generator, points: Sequence[int]) -> Array:
        predictors = []
        for i, table in enumerate(counts):
            shown = self._shown(examples_of(table))
            if self.order == "random":
                shown = _shuffled(list(shown), rng)
            if i % _PROBE_EVERY == 0:
                self._probe(shown, points)
            predictors.append([draw(self._ask(shown, x, rng), rng) for x in points])
        return np.array(predictors)

    def _shown(self, train: Examples) -> Shown:
        """The examples as the function takes them, sorted by point and label."""
        if not self._takes_counts:
            return pairs_of(self.task, train)
        points, labels = self.task.hypotheses.points, self.task.hypotheses.labels
        return Counter({(points[x], labels[y]): copies for x, y, copies in train})

    def _probe(self, shown: Shown, points: Sequence[int]) -> list[Law]:
        """The answers at `points`, unless they turn out to rest on chance or on the order."""

        def answers(train: Shown) -> list[Law]:
            rng = np.random.default_rng(0) if self._takes_rng else None
            return [self._ask(train, x, rng) for x in points]

        before = _global_randomness()
        first = answers(shown)
        # Another thread may have drawn the numbers, but hardly every time.
        if before != _global_randomness() and all(_draws(answers, shown) for _ in range(_RETRIES)):
            raise self._is_random("draws from the global random numbers")

        def changes(train: Shown) -> bool:
            try:
                return _differ(answers(train), first)
            except InputError:  # it failed where it had answered
                return True

        for other in self._retrials(shown):
            if changes(other):
                if other is shown or any(changes(shown) for _ in range(_RETRIES)):
                    raise self._is_random("gives different answers to one question")
                raise InputError(
                    f"the answer of {self.name} depends on the order of its examples; set order "
                    'to "random", as a textbook learner expects, or to "sorted"'
                )
        return first

    def _retrials(self, shown: Shown) -> Iterator[Shown]:
        """The same examples again: in other orders, where the order must not matter."""
        if self.order is not None or isinstance(shown, Counter) or len(set(shown)) < 2:
            yield shown
            return
        some = list(islice(_orders(shown), _FEW_ORDERS + 1))
        if len(some) <= _FEW_ORDERS:
            yield from some[1:]
        else:
            yield shown[::-1]
            yield _shuffled(shown, np.random.default_rng(len(shown)))

    def _is_random(self, symptom: str) -> InputError:
        return InputError(
            f"{self.name} {symptom}, so no result would be exact or repeatable; "
            "return probabilities, or draw from a parameter named rng"
        )

    def _ask(self, shown: Shown, test: int, rng: np.random.Generator | None = None) -> Law:
        point = self.task.hypotheses.points[test]
        randomness = {"rng": rng} if self._takes_rng else {}
        try:
            answer = self.function(shown.copy(), point, **randomness)
        except Exception as error:
            raise InputError(
                f"{self.name} failed at {point}: {type(error).__name__}: {error}"
            ) from error
        if isinstance(answer, Mapping) or is_series(answer):
            chances = dict(items(answer))
        elif isinstance(answer, list | tuple | set):
            chances = dict.fromkeys(map(normalise, answer), 1)
        else:
            return certain(self.task.hypotheses.label(plain(answer)), self.task.k)
        return read_law(self.task, chances, f"{self.name} at {point}")


def _global_randomness() -> tuple[object, ...]:
    """The states of Python's and numpy's shared generators."""
    _, key, position, *_ = np.random.get_state()
    return random.getstate(), np.asarray(key).tobytes(), position


def _draws(answers: Callable[[Shown], object], shown: Shown) -> bool:
    before = _global_randomness()
    answers(shown)
    return before != _global_randomness()


def _differ(these: list[Law], those: list[Law]) -> bool:
    """Whether answers differ by more than floats do when they are summed in another order."""
    if these == those:
        return False
    pairs = (pair for a, b in zip(these, those, strict=True) for pair in zip(a, b, strict=True))
    return any(abs(p - q) > Fraction(1, 10**12) for p, q in pairs)


def _shuffled(pairs: Pairs, rng: np.random.Generator) -> Pairs:
    return [pairs[i] for i in rng.permutation(len(pairs)).tolist()]


def _count_orders(train: Examples) -> int:
    copies = [count for _, _, count in train]
    return math.factorial(sum(copies)) // math.prod(map(math.factorial, copies))


def _orders(pairs: Pairs) -> Iterator[Pairs]:
    """Each distinct order of sorted examples once, lexicographically, theirs first."""
    kinds = {pair: rank for rank, pair in enumerate(dict.fromkeys(pairs))}
    order = pairs.copy()
    while True:
        yield order.copy()
        # Raise the last example that has a greater one behind it, and sort what follows.
        pivot = len(order) - 2
        while pivot >= 0 and kinds[order[pivot]] >= kinds[order[pivot + 1]]:
            pivot -= 1
        if pivot < 0:
            return
        successor = len(order) - 1
        while kinds[order[successor]] <= kinds[order[pivot]]:
            successor -= 1
        order[pivot], order[successor] = order[successor], order[pivot]
        order[pivot + 1 :] = order[:pivot:-1]


def read_law(task: Task, chances: Mapping[Any, object], where: str) -> Law:
    """Labels' probabilities as a law. `where` says in a message whose they are."""
    law = [Fraction(0)] * task.k
    for label, chance in chances.items():
        law[task.hypotheses.label(label)] += number(chance, f"{where}: a probability")
    total = sum(law, Fraction(0))
    has_floats = any(isinstance(chance, Float) for chance in chances.values())
    if has_floats and abs(total - 1) < _ROUNDING:  # floats rarely add up exactly
        law = [p / total for p in law]
        total = Fraction(1)
    adds_up = total == 1 if task.list_size == 1 else total <= task.list_size
    if not adds_up or min(law) < 0 or max(law) > 1:
        raise InputError(f"{where}: the probabilities add up to {total}, or one is outside [0, 1]")
    return tuple(law)


@door
def learner_from(
    function: Callable[..., object],
    hypotheses: HypothesisClass,
    *,
    list_size: int = 1,
    order: str | None = None,
) -> Learner:
    """A plain `function(train, point)` as a learner.

    It returns a label, a list of labels, or a mapping from labels to probabilities. If it also
    takes `rng`, it can be drawn from but has no exact law. If its first parameter is named
    `counts`, it gets a mapping from examples to their copies, which is quicker at PAC sizes. If
    its answer depends on the order of the examples, `order` must be "sorted" or "random".
    """
    return Function(Task(hypotheses, True, list_size=list_size), function, order)
