"""A user's plain function as a learner."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.classes.labels import normalise, number
from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.learners.base import Law, Learner, certain, draw, examples_of, pairs_of
from oig_solvers.arrays import Array
from oig_solvers.limits import InputError


class Function(Learner):
    """A user's `function(train, point)`. It sees the examples sorted by point and label.

    It returns a label, a list of labels, or a mapping from labels to probabilities. If it also
    takes `rng`, it can be drawn from but has no exact law. If its first parameter is named
    `counts`, it gets a mapping from examples to their copies, which is quicker at PAC sizes.
    """

    def __init__(self, task: Task, function: Callable[..., Any]) -> None:
        super().__init__(task)
        self.function, self.name = function, getattr(function, "__name__", "function")
        parameters = list(inspect.signature(function).parameters)
        self._seeded, self._counted = "rng" in parameters, parameters[:1] == ["counts"]

    def work(self, examples: int) -> int:
        return len(self.task.hypotheses.points) * (100 if self._counted else 100 + examples // 8)

    def _shown(self, train: Examples) -> Any:
        if not self._counted:
            return pairs_of(self.task, train)
        points, labels = self.task.hypotheses.points, self.task.hypotheses.labels
        return Counter({(points[x], labels[y]): copies for x, y, copies in train})

    def law(self, train: Examples, test: int) -> Law:
        if self._seeded:
            raise InputError(
                f"{self.name} takes rng; for an exact law, return probabilities instead"
            )
        return self._ask(self._shown(train), test)

    def fit(self, counts: Array, rng: np.random.Generator, points: Sequence[int]) -> Array:
        seed = {"rng": rng} if self._seeded else {}
        trains = (self._shown(examples_of(table)) for table in counts)
        return np.array(
            [[draw(self._ask(t.copy(), x, **seed), rng) for x in points] for t in trains]
        )

    def _ask(self, train: Any, test: int, **seed: Any) -> Law:
        point = self.task.hypotheses.points[test]
        try:
            answer = self.function(train, point, **seed)
        except Exception as error:
            raise InputError(
                f"{self.name} failed at {point}: {type(error).__name__}: {error}"
            ) from error
        if isinstance(answer, list | tuple | set):
            answer = dict.fromkeys(map(normalise, answer), 1)
        elif not isinstance(answer, Mapping):
            return certain(self.task.hypotheses.label(answer), self.task.k)
        return read_law(self.task, answer, f"{self.name} at {point}")


def read_law(task: Task, chances: Mapping[Any, Any], where: str) -> Law:
    law = [Fraction(0)] * task.k
    for label, chance in chances.items():
        law[task.hypotheses.label(label)] += number(chance, f"{where}: a probability")
    total = sum(law, Fraction(0))
    if 0 < abs(total - 1) < 1e-9 and any(isinstance(p, float) for p in chances.values()):
        law, total = [p / total for p in law], Fraction(1)  # floats rarely add up exactly
    if (
        min(law) < 0
        or max(law) > 1
        or total > task.list_size
        or (task.list_size == 1 and total != 1)
    ):
        raise InputError(f"{where}: the probabilities add up to {total}, or one is outside [0, 1]")
    return tuple(law)


def learner_from(
    function: Callable[..., Any], hypotheses: HypothesisClass, *, list_size: int = 1
) -> Learner:
    """A plain `function(train, point)` as a learner; see `Function`."""
    return Function(Task(hypotheses, True, list_size=list_size), function)
