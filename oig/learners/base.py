"""The learner interface: a labelled multiset in, a law or a seeded draw out."""

import functools
import inspect
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from oig.arguments import Seed, cells, door, is_frame, is_series, items, whole
from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.labels import Label, word
from oig.learners.laws import Law, certain, draw, read_chances, read_listed_law
from oig.learners.randomness import UNSTEADY, ask_watched, differ, is_random
from oig.learners.view import ClassView, Losses
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import HTML_ROWS, html_table

if TYPE_CHECKING:
    from pandas import DataFrame

# A mapping's keys are invariant, so with `object` no real Counter would pass for one.
Train = Iterable[tuple[object, object]] | Mapping[tuple[Any, Any], int]
"""(point, label) pairs by name, or a mapping from such pairs to their copies."""

Prediction = Label | tuple[Label, ...]
"""A label; from a list learner, a tuple of them."""

_HYPOTHESES_A_NUMBER = 8  # that a matrix product gets through for the price of one number
_POINTS_IN_A_REPR = 60
_ON_PREDICTORS = {"fit", "predictor", "predictor_law"}


class Example(NamedTuple):
    """A distinct training example, as the `law` of a user's subclass gets it."""

    point: int  # its place in `task.hypotheses.points`
    label: int  # its place in `task.hypotheses.labels`
    copies: int


class Part(NamedTuple):
    """With this chance, a predictor's labels are drawn independently from these laws."""

    chance: Fraction
    laws: Sequence[Law]  # one for each point

    @staticmethod
    def fixed(chance: Fraction, labels: Iterable[int], k: int) -> Part:
        """The function that gives these of the k labels."""
        return Part(chance, [certain(label, k) for label in labels])


class Learner(ABC):
    """A rule from training examples and a test point to a random label, or to a list of labels.

    A learner sees only how often each example occurs, so their order cannot matter to it.

    To write your own, subclass it and give `law`. It can then be scored, tabulated, drawn from and
    run in PAC experiments. Set `name` to change what results call it. For a plain function of
    examples by name, `learner_from` is shorter.

    Parameters
    ----------
    task : Task
        The class, the setting and the loss that it is for.

    Attributes
    ----------
    task : Task
        As given. `task.hypotheses` is the class, and `task.k` the number of its labels.
    name : str
        What results call it.
    is_claimed : bool
        Whether its optimality has so far had to rest on CP-SAT's word.

    Raises
    ------
    InputError
        If `task` is not a `Task`.

    Examples
    --------
    A learner that predicts the label of a random training example, among those nearest to the test
    point:

    >>> import oig
    >>> class Nearest(oig.Learner):
    ...     name = "nearest neighbour"
    ...
    ...     def law(self, train, test):
    ...         if not train:
    ...             return [1 / self.task.k] * self.task.k
    ...         least = min(abs(example.point - test) for example in train)
    ...         votes = [0] * self.task.k
    ...         for example in train:
    ...             if abs(example.point - test) == least:
    ...                 votes[example.label] += example.copies
    ...         return [vote / sum(votes) for vote in votes]
    >>> H = oig.load("thresholds:4")
    >>> learner = Nearest(oig.Task(H))
    >>> learner.predict_proba([("x1", 0), ("x3", 1), ("x3", 1)], "x2")
    {0: Fraction(1, 3), 1: Fraction(2, 3)}
    >>> oig.score(H, learner, 3)
    <Score: nearest neighbour, n = 3, error 2/3, gap 5/12>
    """

    name = "learner"
    is_claimed = False
    # Among examples that a hypothesis fits, further copies of one change nothing. None if unknown.
    enough_copies: int | None = None

    def __init__(self, task: Task) -> None:
        if not isinstance(task, Task):
            raise InputError(
                f"a learner takes a Task, not {type(task).__name__}; oig.Task makes one of a class"
            )
        self.task = task

    def __init_subclass__(cls, built_in: bool = False, **options: object) -> None:
        """Put both kinds of law behind a check, unless the class declares itself one of ours."""
        super().__init_subclass__(**options)
        if not built_in:
            cls.law = _checked_law(cls)  # type: ignore[method-assign, assignment]
            cls.enough_copies = None
            if _author_of_predictors(cls) is not Learner:
                cls.predictor_law = _checked_parts(cls)  # type: ignore[method-assign, assignment]

    @abstractmethod
    def law(self, train: Examples, test: int) -> Law:
        """The exact law of the prediction at one point. This is the method that a subclass gives.

        Points and labels come as their places, from 0, in `task.hypotheses.points` and
        `task.hypotheses.labels`. The answer must depend on the arguments alone: return the
        probabilities, and do not draw from them.

        Whatever a subclass returns is checked and made exact before anything uses it, and each
        question is asked twice. A float means what was most likely written, so `1 / 3` is a third,
        and floats that miss their total by under 10^-6 are rescaled to it.

        Parameters
        ----------
        train : tuple of (point, label, copies)
            Each distinct training example once, with its number of copies, sorted by point and
            label. It may be empty. In your subclass they are named tuples with those three fields.
        test : int
            The test point.

        Returns
        -------
        tuple of Fraction
            One probability for each label, in the labels' order. They add up to 1; for a list
            learner each is the chance of being on the list, and they add up to at most the list
            size. A subclass may return a list, a tuple or a numpy vector, of any real numbers.

        Raises
        ------
        InputError
            If a subclass returns anything else, draws from `random` or `numpy.random`, or changes
            its answer.

        Examples
        --------
        With label 0 at the first point and label 1 at the third, the second is a fair coin:

        >>> import oig
        >>> oig.optimal_learner(oig.load("thresholds:3")).law(((0, 0, 1), (2, 1, 1)), 1)
        (Fraction(1, 2), Fraction(1, 2))
        """

    def fit(self, counts: Integers, rng: np.random.Generator, points: Sequence[int]) -> Flags:
        """Draw independent predictors, one for each training set of a batch.

        A subclass may override this if it can draw faster than from `law`. Exact results never
        use it, and nothing checks that the two agree. It then needs a `predictor_law` of its own
        for `risk_law`.

        Parameters
        ----------
        counts : (batch, points, labels) array of int
            The copies of each example in each training set.
        rng : numpy.random.Generator
            The only source of randomness.
        points : sequence of int
            The places of the points to predict at.

        Returns
        -------
        (batch, len(points), labels) array of bool
            Entry [i, j, y] says whether the i-th predictor picks label y at `points[j]`.

        Examples
        --------
        >>> import oig
        >>> import numpy as np
        >>> counts = np.array([[[0, 1], [0, 0]]])  # label 1 at the first point
        >>> oig.erm(oig.load("thresholds:2")).fit(counts, np.random.default_rng(0), [1]).tolist()
        [[[False, True]]]
        """
        trains = map(examples_of, counts)
        return np.array([[draw(self.law(train, x), rng) for x in points] for train in trains])

    def predictor_law(self, train: Examples) -> Iterable[Part]:
        """The exact law of the whole function that `fit` draws, as a mixture of independent laws.

        By default the points are independent. A subclass that overrides `fit` overrides this too.
        What it returns is checked and made exact, as with `law`.

        Parameters
        ----------
        train : tuple of (point, label, copies)
            As for `law`.

        Returns
        -------
        iterable of (chance, laws)
            The chances add up to 1, and `laws` has one law for each point.

        Raises
        ------
        InputError
            If a subclass overrides `fit` or `predictor` but not this, or returns no such mixture.
        LimitError
            If the mixture is too large to compute.

        Examples
        --------
        >>> import oig
        >>> (part,) = oig.optimal_learner(oig.load("thresholds:2")).predictor_law(((1, 0, 1),))
        >>> part.chance, part.laws[0]
        (Fraction(1, 1), (Fraction(1, 1), Fraction(0, 1)))
        """
        points = range(len(self.task.hypotheses.points))
        return [Part(Fraction(1), [self.law(train, x) for x in points])]

    def payments(self, task: Task, train: Examples, test: int) -> Sequence[Fraction]:
        """The expected loss at one point, against each label that may be the true one.

        Scoring calls this. It follows from `law`, so a subclass leaves it alone.

        Parameters
        ----------
        task : Task
            Whose loss is paid. It need not be the learner's own.
        train : tuple of (point, label, copies)
            As for `law`.
        test : int
            As for `law`.

        Returns
        -------
        sequence of Fraction
            One for each label, in multiples of `task.unit`.

        Examples
        --------
        >>> import oig
        >>> learner = oig.erm(oig.load("thresholds:2"))
        >>> learner.payments(learner.task, ((0, 1, 1),), 1)
        [Fraction(1, 1), Fraction(0, 1)]
        """
        law = self.law(train, test)
        if task.loss is None:  # 1 - p, which is quicker so than by subtraction or through an array
            return [Fraction(p.denominator - p.numerator, p.denominator) for p in law]
        return list(task.payments(np.array(law)))

    def work(self, examples: int) -> int:
        """Roughly the numbers that one predictor takes, by which hopeless simulations are refused.

        Parameters
        ----------
        examples : int
            The size of the training set.

        Returns
        -------
        int
            An estimate, on which no result depends.

        Examples
        --------
        >>> import oig
        >>> oig.erm(oig.load("thresholds:50")).work(1000)
        100
        """
        hypotheses = self.task.hypotheses
        cells_of_counts = len(hypotheses.points) * self.task.k
        return max(cells_of_counts, len(hypotheses) // _HYPOTHESES_A_NUMBER)

    def exact_work(self, train: Examples) -> int:
        """Roughly the steps that `predictor_law` takes, by which hopeless sums are refused.

        Parameters
        ----------
        train : tuple of (point, label, copies)
            As for `law`.

        Returns
        -------
        int
            An estimate, on which no result depends. A step is about one call of a simple `law`.

        Examples
        --------
        >>> import oig
        >>> oig.optimal_learner(oig.load("thresholds:50")).exact_work(((0, 0, 1),))
        50
        """
        return len(self.task.hypotheses.points)

    def losses(self, counts: Integers) -> Losses:
        """Each hypothesis's total loss on each training set of a batch.

        Parameters
        ----------
        counts : (batch, points, labels) array of int
            The copies of each example in each training set.

        Returns
        -------
        (batch, hypotheses) array
            Exact whole numbers, in multiples of `task.unit`. They are floats while those hold them.

        Examples
        --------
        >>> import oig
        >>> import numpy as np
        >>> oig.erm(oig.HypothesisClass(["0", "1"])).losses(np.array([[[2, 5]]])).tolist()
        [[5.0, 2.0]]
        """
        return self._view.losses(counts)

    @door
    def predict_proba(self, train: Train, point: object) -> dict[Label, Fraction]:
        """Each label's exact probability at a point.

        Parameters
        ----------
        train : (point, label) pairs, a mapping from pairs to their copies, or a DataFrame
            The training examples by name, in any order.
        point : object
            The name of the test point.

        Returns
        -------
        dict
            From each label to the chance that it is predicted, or is on the list.

        Raises
        ------
        InputError
            If a point or a label is unknown, or a realizable learner gets examples that no
            hypothesis fits.
        LimitError
            If the exact law is too large to compute. `predict` may still draw from it.

        Examples
        --------
        >>> import oig
        >>> oig.erm(oig.load("thresholds:3"), "random").predict_proba([("x3", 1)], "x1")
        {0: Fraction(2, 3), 1: Fraction(1, 3)}
        """
        hypotheses = self.task.hypotheses
        examples = examples_of(count(hypotheses, train))
        law = self.law(examples, hypotheses.point(point))
        return dict(zip(hypotheses.labels, law, strict=True))

    @door
    def predict(self, train: Train, point: object, rng: Seed = None) -> Prediction:
        """One draw from the law that `predict_proba` gives.

        Parameters
        ----------
        train : (point, label) pairs, a mapping from pairs to their copies, or a DataFrame
            The training examples by name, in any order.
        point : object
            The name of the test point.
        rng : int or numpy.random.Generator, optional
            A seed, which gives the same draw whatever the order of the examples.

        Returns
        -------
        label, or tuple of labels
            A list learner gives the tuple.

        Raises
        ------
        InputError
            If a point or a label is unknown, or a realizable learner gets examples that no
            hypothesis fits.

        Examples
        --------
        >>> import oig
        >>> oig.optimal_learner(oig.load("thresholds:3")).predict([("x1", 1)], "x3")
        1
        """
        counts = count(self.task.hypotheses, train)
        test = self.task.hypotheses.point(point)
        picks = self.fit(counts[None], np.random.default_rng(rng), [test])
        return _prediction(self.task, picks[0, 0])

    @door
    def predictor(self, train: Train, rng: Seed = None) -> Predictor:
        """One draw of a predictor on the whole domain.

        Parameters
        ----------
        train : (point, label) pairs, a mapping from pairs to their copies, or a DataFrame
            The training examples by name, in any order.
        rng : int or numpy.random.Generator, optional
            A seed.

        Returns
        -------
        Predictor
            A fixed function, whose value at each point has the law that `predict_proba` gives.

        Raises
        ------
        InputError
            If a point or a label is unknown, or a realizable learner gets examples that no
            hypothesis fits.

        Examples
        --------
        >>> import oig
        >>> oig.optimal_learner(oig.load("thresholds:4")).predictor([("x2", 0), ("x3", 1)])
        <Predictor: 0011>
        """
        counts = count(self.task.hypotheses, train)
        picks = self.fit(counts[None], np.random.default_rng(rng), range(len(counts)))
        return Predictor(self.task, picks[0].astype(np.int64))

    @property
    def title(self) -> str:
        """Its name, with any caveat."""
        return f"{self.name} (claimed)" if self.is_claimed else self.name

    @functools.cached_property
    def _view(self) -> ClassView:
        return ClassView(self.task)

    def __repr__(self) -> str:
        return f"<Learner: {self.title}, {self.task}>"


def _checked_law(subclass: type[Learner]) -> Callable[[Learner, Examples, int], object]:
    """A user's `law`, made to take named examples and to give a valid, exact and steady law."""
    written = inspect.getattr_static(subclass, "law")  # perhaps static, cached or a mixin's
    name = f"{subclass.__name__}.law"
    cure = "return the probabilities, and do not draw from them"

    @functools.wraps(subclass.law)
    def law(self: Learner, train: Examples, test: int) -> object:
        bound = written.__get__(self, type(self))
        if type(self) is not subclass:  # reached by super(), and only the final answer is a law
            return bound(train, test)
        examples = tuple(Example(*example) for example in train)
        where = f"{name} at {self.task.hypotheses.points[test]}"

        def ask() -> Law:
            return read_listed_law(self.task, bound(examples, test), where)

        answer = ask_watched(ask, name, cure)
        if differ([answer], [ask()]):
            raise is_random(name, UNSTEADY, cure)
        return answer

    return law


def _author_of_predictors(subclass: type[Learner]) -> type:
    """The nearest class that says anything of whole predictors. It has to give their law."""
    return next(kind for kind in subclass.__mro__ if vars(kind).keys() & _ON_PREDICTORS)


def _checked_parts(subclass: type[Learner]) -> Callable[[Learner, Examples], object]:
    """A user's `predictor_law`, made valid and exact; or a refusal, if it is not that of `fit`."""
    written = inspect.getattr_static(subclass, "predictor_law")
    name = f"{subclass.__name__}.predictor_law"
    cure = "return the chances, and do not draw from them"
    is_unknown = "predictor_law" not in vars(_author_of_predictors(subclass))

    @functools.wraps(subclass.predictor_law)
    def predictor_law(self: Learner, train: Examples) -> object:
        if is_unknown:
            raise InputError(
                f"{subclass.__name__} draws its predictors in its own way, so their law is "
                "unknown; give it a predictor_law too"
            )
        bound = written.__get__(self, type(self))
        if type(self) is not subclass:  # reached by super()
            return bound(train)
        examples = tuple(Example(*example) for example in train)
        return ask_watched(lambda: _read_parts(self.task, bound(examples), name), name, cure)

    return predictor_law


def _read_parts(task: Task, answer: Iterable[Part], where: str) -> list[Part]:
    """What a user's `predictor_law` returned, as exact parts."""
    points = len(task.hypotheses.points)
    parts = list(answer) if isinstance(answer, Iterable) else []
    if not parts or not all(_is_part(part, points) for part in parts):
        raise InputError(f"{where} must give pairs of a chance and {points} laws, one a point")
    chances = read_chances([chance for chance, _ in parts], where)
    return [
        Part(chance, [read_listed_law(task, law, where) for law in laws])
        for chance, (_, laws) in zip(chances, parts, strict=True)
    ]


def _is_part(part: object, points: int) -> bool:
    match part:
        case [_, Sequence() | np.ndarray() as laws]:
            return len(laws) == points
    return False


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """A function on the whole domain, perhaps a random one. Call it on a point for a prediction.

    Attributes
    ----------
    task : Task
        Whose points and labels it has.
    picks : (points, labels) array of int
        At point x it picks label y with chance `picks[x, y] / whole`.
    whole : int
        The common denominator, which is 1 for a fixed function.

    Examples
    --------
    >>> import oig
    >>> predictor = oig.erm(oig.load("thresholds:4")).predictor([("x2", 0), ("x3", 1)])
    >>> predictor("x1"), predictor("x4")
    (0, 1)
    """

    task: Task
    picks: Integers
    whole: int = 1

    @door
    def proba(self, point: object) -> dict[Label, Fraction]:
        """Each label's exact probability at a point.

        Parameters
        ----------
        point : object
            Its name.

        Returns
        -------
        dict
            From each label to the chance that it is predicted, or is on the list.

        Raises
        ------
        InputError
            If the point is unknown.

        Examples
        --------
        >>> import oig
        >>> oig.erm(oig.load("thresholds:2")).predictor([("x1", 1)]).proba("x2")
        {0: Fraction(0, 1), 1: Fraction(1, 1)}
        """
        hypotheses = self.task.hypotheses
        return dict(zip(hypotheses.labels, self._law(hypotheses.point(point)), strict=True))

    @door
    def __call__(self, point: object, rng: Seed = None) -> Prediction:
        """One draw from `proba(point)`, with `rng` as its seed: a label, or a tuple of them."""
        law = self._law(self.task.hypotheses.point(point))
        return _prediction(self.task, draw(law, np.random.default_rng(rng)))

    def _law(self, x: int) -> Law:
        return tuple(Fraction(share, self.whole) for share in self.picks[x].tolist())

    def __repr__(self) -> str:
        is_a_word = self.whole == 1 and self.task.list_size == 1
        if not is_a_word or len(self.picks) > _POINTS_IN_A_REPR:
            return f"<Predictor on {len(self.picks):,} points>"
        labels = [_picked(self.task, row)[0] for row in self.picks]
        return f"<Predictor: {word(labels)}>"

    def _repr_html_(self) -> str:
        shown = range(min(len(self.picks), HTML_ROWS + 1))  # one more tells that there are more
        return html_table([self._record(x) for x in shown], repr(self).strip("<>"))

    def _record(self, x: int) -> dict[str, object]:
        """A row of the display: the prediction at a point, or its law if the function is random."""
        point = self.task.hypotheses.points[x]
        if self.whole > 1:
            chances = zip(law_headings(self.task), self._law(x), strict=True)
            return {"point": point, **dict(chances)}
        labels = _picked(self.task, self.picks[x])
        return {"point": point, "prediction": ", ".join(map(str, labels))}


def law_headings(task: Task) -> list[str]:
    """What a table calls the columns of a law."""
    return [f"P({label})" for label in task.hypotheses.labels]


def _picked(task: Task, picks: Iterable[object]) -> tuple[Label, ...]:
    """The labels whose entries in `picks` are true."""
    pairs = zip(task.hypotheses.labels, picks, strict=True)
    return tuple(label for label, is_picked in pairs if is_picked)


def _prediction(task: Task, picks: Iterable[object]) -> Prediction:
    labels = _picked(task, picks)
    return labels[0] if task.list_size == 1 else labels


def read_examples(train: Train) -> Iterator[tuple[Hashable, Hashable]]:
    """(point, label) pairs in their order, also from a DataFrame or from a `Counter` of pairs."""
    rows: Iterable[Any] = train  # whatever a user gave, until it has unpacked as a pair
    if is_frame(train):
        rows = _example_rows(train)
    elif isinstance(train, Mapping) or is_series(train):
        rows = _repeated(train)
    try:
        yield from ((point, label) for point, label in rows)
    except InputError:
        raise
    except TypeError, ValueError:
        raise InputError("training examples are (point, label) pairs") from None


def _example_rows(frame: DataFrame) -> Iterable[object]:
    headings = list(frame.columns)
    if sorted(map(str, headings)) == ["label", "point"]:
        return cells(frame[["point", "label"]])
    if len(headings) != 2:
        raise InputError("a DataFrame of examples has just two columns: point and label")
    return cells(frame)


def _repeated(counted: object) -> Iterator[object]:
    """The keys of a mapping from examples to their copies; or a Series' own pairs."""
    for key, value in items(counted):
        if isinstance(key, tuple):
            yield from repeat(key, whole(value, f"the copies of {key}"))
        else:
            yield value


def count(hypotheses: HypothesisClass, train: Train) -> Integers:
    """Examples by name as a (points, labels) table of counts."""
    try:
        tallied = Counter(read_examples(train))
    except TypeError:  # unhashable
        raise InputError("a point or a label is a number or a string") from None
    counts = np.zeros((len(hypotheses.points), len(hypotheses.labels)), np.int64)
    for (point, label), copies in tallied.items():
        counts[hypotheses.point(point), hypotheses.label(label)] += copies
    return counts


def examples_of(counts: Integers) -> Examples:
    """A (points, labels) table of counts as a labelled multiset."""
    points, labels = np.nonzero(counts)
    copies = counts[points, labels]
    return tuple(zip(points.tolist(), labels.tolist(), copies.tolist(), strict=True))


def counts_of(task: Task, examples: Examples) -> Integers:
    """A labelled multiset as a (points, labels) table of counts."""
    counts = np.zeros((len(task.hypotheses.points), task.k), np.int64)
    for x, y, copies in examples:
        counts[x, y] = copies
    return counts


def pairs_of(task: Task, examples: Examples) -> list[tuple[str, Label]]:
    """The examples by name, sorted by point and label, with repeats written out."""
    points = task.hypotheses.points
    labels = task.hypotheses.labels
    pairs = []
    for x, y, copies in examples:
        pairs += [(points[x], labels[y])] * copies
    return pairs


def size_of(examples: Examples) -> int:
    """The number of examples, with their repeats."""
    return sum(copies for _, _, copies in examples)
