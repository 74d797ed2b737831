"""A user's plain function as a learner.

Every guarantee needs a learner whose law depends on the multiset of its examples and on nothing
else. A function can also see their order, or draw from randomness of its own, so it is watched for
both: it is asked some of its questions again, and in other orders.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np

from oig.arguments import door, is_series, items, parameters_of, plain
from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.labels import Label, normalise
from oig.learners.base import Learner, Part, examples_of, pairs_of
from oig.learners.laws import Law, blend, certain, draw, read_law
from oig.learners.randomness import RETRIES, UNSTEADY, ask_watched, differ, is_random
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.errors import InputError, inapplicable, option, unknown
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track

ORDERS = ("sorted", "random")
MAX_ORDERS = 100_000  # that one exact law averages over

Pairs = list[tuple[str, Label]]
Shown = Pairs | Counter[tuple[str, Label]]
"""Training examples as a function gets them."""

_FEW_ORDERS = 6  # up to here every order is tried
_PROBE_EVERY = 16  # predictors of a batch of draws
_WORK_A_CALL = 100  # the numbers that one call of Python code is counted as
_EXAMPLES_A_NUMBER = 8  # that a list is copied for the price of one number
_STEPS_A_PROBE = 10  # in `exact_work`
_CURE = "return probabilities, or draw from a parameter named rng"


class Ordered(NamedTuple):
    """A function, and the order in which it is to get its examples."""

    function: Callable[..., object]
    order: str


class Function(Learner, built_in=True):
    """A user's `function(train, point)`, as `learner_from` describes it."""

    def __init__(
        self, task: Task, function: Callable[..., object], order: str | None = None
    ) -> None:
        super().__init__(task)
        if not callable(function):
            raise InputError("a learner is a function of (train, point), or a Learner")
        self.function = function
        self.order = order
        self.name = getattr(function, "__name__", "function")
        if isinstance(function, type) and issubclass(function, Learner):
            raise InputError(f"{self.name} is a class; give an instance, {self.name}(task)")
        parameters = list(parameters_of(function))
        self._takes_rng = "rng" in parameters
        self._takes_counts = parameters[:1] == ["counts"]
        if order is not None and order not in ORDERS:
            raise unknown("order", order, ORDERS)
        if order is not None and self._takes_counts:
            raise inapplicable("order", f"{self.name} takes counts, which have none")

    def work(self, examples: int) -> int:
        one_call = _WORK_A_CALL
        if not self._takes_counts:
            one_call += examples // _EXAMPLES_A_NUMBER
        return len(self.task.hypotheses.points) * one_call

    def exact_work(self, train: Examples) -> int:
        orders = _count_orders(train) if self.order == "random" else 0
        return _STEPS_A_PROBE + (1 + orders) * super().exact_work(train)

    def law(self, train: Examples, test: int) -> Law:
        parts = self._parts(train, [test])
        if len(parts) == 1:  # as nearly always, and scoring asks very often
            return parts[0].laws[0]
        return blend(((chance, laws[0]) for chance, laws in parts), self.task.k)

    def predictor_law(self, train: Examples) -> list[Part]:
        return self._parts(train, range(len(self.task.hypotheses.points)))

    def _parts(self, train: Examples, points: Sequence[int]) -> list[Part]:
        """The joint law at these points, which all see the examples in one order."""
        if self._takes_rng:
            raise InputError(
                f"{self.name} takes rng; for an exact law, return probabilities instead"
            )
        shown = self._shown(train)
        laws = self._probe(shown, points)
        if self.order != "random":
            return [Part(Fraction(1), laws)]
        orders = _count_orders(train)
        require(orders, MAX_ORDERS, "orders of the examples in an exact law", "take fewer examples")
        answers = Counter(
            tuple(self._ask(pairs, x) for x in points)
            for pairs in track(_orders(list(shown)), "orders", orders)
        )
        return [Part(Fraction(times, orders), laws) for laws, times in answers.items()]

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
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
        points = self.task.hypotheses.points
        labels = self.task.hypotheses.labels
        return Counter({(points[x], labels[y]): copies for x, y, copies in train})

    def _probe(self, shown: Shown, points: Sequence[int]) -> list[Law]:
        """The answers at `points`, unless they turn out to rest on chance or on the order."""

        def answers(train: Shown) -> list[Law]:
            rng = np.random.default_rng(0) if self._takes_rng else None
            return [self._ask(train, x, rng) for x in points]

        first = ask_watched(lambda: answers(shown), self.name, _CURE)

        def changes(train: Shown) -> bool:
            try:
                return differ(answers(train), first)
            except InputError:  # it failed where it had answered
                return True

        for other in self._retrials(shown):
            if not changes(other):
                continue
            if other is shown or any(changes(shown) for _ in range(RETRIES)):
                raise is_random(self.name, UNSTEADY, _CURE)
            raise InputError(
                f"the answer of {self.name} depends on the order of its examples; give "
                f"{option('order', 'random')}, as a textbook learner expects, "
                f"or {option('order', 'sorted')}"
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

    def _ask(self, shown: Shown, test: int, rng: np.random.Generator | None = None) -> Law:
        """Call the function once, and read its answer."""
        point = self.task.hypotheses.points[test]
        randomness = {"rng": rng} if self._takes_rng else {}
        try:
            answer = self.function(shown.copy(), point, **randomness)
        except Exception as error:
            raise InputError(
                f"{self.name} failed at {point}: {type(error).__name__}: {error}"
            ) from error
        chances: Iterable[tuple[object, object]]
        if isinstance(answer, Mapping) or is_series(answer):
            chances = dict(items(answer)).items()
        elif isinstance(answer, list | tuple | set):
            chances = dict.fromkeys(map(normalise, answer), 1).items()
        else:
            return certain(self.task.hypotheses.label(plain(answer)), self.task.k)
        return read_law(self.task, chances, f"{self.name} at {point}")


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


@door
def learner_from(
    function: Callable[..., object],
    hypotheses: HypothesisClass,
    *,
    list_size: int = 1,
    order: str | None = None,
) -> Learner:
    """A plain function as a learner.

    Every guarantee needs a learner that depends on nothing but the multiset of its examples. So
    the function is asked some questions again, and in other orders. It is refused, when it is used,
    if it draws from `random` or `numpy.random`, or changes its answer.

    Parameters
    ----------
    function : callable
        `function(train, point)` gets a list of (point, label) pairs and a point, all by name. It
        returns a label, a list of labels, or a mapping from labels to probabilities. If it also
        takes `rng`, it can be drawn from but has no exact law. If its first parameter is named
        `counts`, it gets a `Counter` of the pairs, which is quicker at PAC sizes.
    hypotheses : HypothesisClass
        Whose points and labels it takes.
    list_size : int, default 1
        How many labels it may give.
    order : {"sorted", "random"}, optional
        Needed if its answer depends on the order of the examples. They then come sorted by point
        and label, or shuffled, so that an exact law is the mean over all distinct orders.

    Returns
    -------
    Learner
        In the agnostic setting, since a function may be asked about any examples.

    Raises
    ------
    InputError
        If `function` cannot be called, or `order` is unknown or is given for counts.

    Examples
    --------
    >>> import oig
    >>> def last_label(train, point):
    ...     return train[-1][1]
    >>> learner = oig.learner_from(last_label, oig.load("thresholds:3"), order="random")
    >>> learner.predict_proba([("x1", 0), ("x3", 1), ("x3", 1)], "x2")
    {0: Fraction(1, 3), 1: Fraction(2, 3)}
    """
    return Function(Task(hypotheses, True, list_size=list_size), function, order)
