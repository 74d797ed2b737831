"""Users' subclasses of `Learner`, whose laws must not be able to give a wrong exact score."""

import functools
import itertools
import pickle
import random
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest

import oig
from oig.classes.task import Task

H = oig.load("thresholds:3")


def always(answer, task=None):
    class Fixed(oig.Learner):
        def law(self, train, test):
            return answer() if callable(answer) else answer

    return Fixed(task or Task(H))


class Laplace(oig.Learner):
    """The rule of succession at the test point."""

    def law(self, train, test):
        seen = np.ones(self.task.k)
        for example in train:
            if example.point == test:
                seen[example.label] += example.copies
        return seen / seen.sum()


def test_a_subclass_scores_as_the_definition_says():
    def mistakes(pairs):
        at_its_point = (sum(x == point for x, _ in pairs) for point, _ in pairs)
        return sum(F(1, copies + 1) for copies in at_its_point)

    worst = max(
        mistakes([(x, row[x]) for x in sample]) / 5
        for row in H
        for sample in itertools.combinations_with_replacement(range(3), 5)
    )
    learner = pickle.loads(pickle.dumps(Laplace(Task(H))))
    assert oig.score(H, learner, 5).error == oig.lookup_table(learner, 5).error == worst
    assert learner.predict([("x1", 1)], "x1", rng=0) in (0, 1)
    assert oig.pac_experiment(H, 0.5, 0.5, learner=learner, trials=1).trials == 1


@pytest.mark.parametrize(
    "answer",
    [
        (F(1, 3), F(2, 3)),
        [1 / 3, 2 / 3],
        [1 / 3, 1 - 1 / 3],
        np.array([1, 2]) / 3,
        np.float32([1, 2]) / np.float32(3),
        np.array([F(1, 3), F(2, 3)]),
    ],
)
def test_numbers_of_any_type_become_an_exact_law(answer):
    law = always(answer).law((), 0)
    assert all(type(p) is F and type(p.numerator) is int for p in law)
    assert sum(law) == 1
    assert abs(law[0] - F(1, 3)) < F(1, 10**15)
    assert oig.score(H, always(answer), 2).error == law[1]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ([1], "2 probabilities, one for each label, not 1"),
        ([0.5, 0.5, 0], "not 3"),
        ([1, 1], "add up to 2"),
        ([0.3, 0.3], "add up to 3/5"),
        ([F(1, 2), F(1, 2) + F(1, 10**9)], "add up to"),
        ([2, -1], "outside"),
        ([float("nan"), 1], "must be a number"),
        ({0: 1, 1: 0}, "not dict"),
        (pd.Series([1, 0], index=[1, 0]), "not Series"),
        ("01", "not str"),
        (np.eye(2), "not ndarray"),
        (1, "not int"),
        (None, "not NoneType"),
        (lambda: [1, 0] if random.random() < 2 else [0, 1], "global random"),
        (functools.partial(next, itertools.cycle([[0, 1], [1, 0]])), "different answers"),
    ],
)
def test_what_is_no_law_is_refused_everywhere(answer, cause):
    learner = always(answer)
    for use in (
        lambda: oig.score(H, learner, 2),
        lambda: oig.score(H, oig.subsampled(learner, 1), 3),
        lambda: oig.lookup_table(learner, 2),
        lambda: learner.predict([], "x1"),
    ):
        with pytest.raises(oig.InputError, match=rf"Fixed\.law.*{cause}"):
            use()


def test_a_list_may_be_overfilled_only_by_rounding():
    task = Task(oig.load("rows:0,1,2"), list_size=2)
    assert sum(always([0.7, 0.6, 0.7000000000000001], task).law((), 0)) == 2
    with pytest.raises(oig.InputError, match="add up to 21/10"):
        always([0.7, 0.7, 0.7], task).law((), 0)


def test_a_law_is_checked_however_it_is_inherited():
    class Weights:
        @staticmethod
        def law(train, test):
            return [1, 3]

    class Mixed(Weights, oig.Learner):
        pass

    class Normalised(Mixed):
        def law(self, train, test):
            return np.array(super().law(train, test)) / 4

    class FromOurs(type(oig.erm(H))):
        def law(self, train, test):
            return [2 * p for p in super().law(train, test)]

    class Lawless(oig.Learner):
        pass

    assert Normalised(Task(H)).law((), 0) == (F(1, 4), F(3, 4))
    for wrong in (Mixed, FromOurs):
        with pytest.raises(oig.InputError, match="add up to"):
            oig.score(H, wrong(Task(H)), 2)
    with pytest.raises(TypeError, match="abstract"):
        Lawless(Task(H))


def test_slips_in_making_one_are_named():
    with pytest.raises(oig.InputError, match="takes a Task, not HypothesisClass"):
        Laplace(H)
    with pytest.raises(oig.InputError, match="give an instance"):
        oig.score(H, Laplace, 2)
