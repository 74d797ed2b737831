"""The theory of ERM on finite classes: its bounds, and the exact truth on small instances."""

import math
from fractions import Fraction

import numpy as np

from oig.arguments import door
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.exact import Rational, number, probability
from oig.learners.base import Train, count
from oig.pac.chance import MAX_VECTORS, Event, exactly, vector_count
from oig.pac.distributions import Distribution
from oig.reals import Number, exp, log
from oig_solvers.support.arrays import Flags, Integers, magnitude, widen
from oig_solvers.support.errors import InputError, unknown
from oig_solvers.support.limits import require

_TIES = ("worst", "first")


@door
def erm_sample_sizes(hypotheses: int, epsilon: Rational, delta: Rational) -> dict[str, int]:
    """The textbook sample sizes for a finite class, under a loss in [0, 1].

    Parameters
    ----------
    hypotheses : int
        The size of the class.
    epsilon, delta : number
        The guarantee.

    Returns
    -------
    dict
        `realizable`, ln(|H|/δ)/ε, and `agnostic`, 2 ln(2|H|/δ)/ε², make every ERM PAC.
        `uniform_convergence`, ln(2|H|/δ)/(2ε²), makes a sample ε-representative.

    Raises
    ------
    InputError
        If the class is empty, or ε or δ is not strictly between 0 and 1.

    Examples
    --------
    >>> import oig
    >>> oig.erm_sample_sizes(21, 0.1, 0.05)
    {'realizable': 61, 'uniform_convergence': 337, 'agnostic': 1347}
    """
    if hypotheses < 1:
        raise InputError("a class has at least one hypothesis")
    excess = probability(epsilon, "ε")
    chance = probability(delta, "δ")
    one_sided = log(hypotheses / chance)
    two_sided = log(2 * hypotheses / chance)
    return {
        "realizable": math.ceil(one_sided / excess),
        "uniform_convergence": math.ceil(two_sided / (2 * excess**2)),
        "agnostic": math.ceil(2 * two_sided / excess**2),
    }


@door
def hoeffding_bound(m: int, epsilon: Rational, width: Rational = 1) -> Number:
    """2 exp(-2mε² / width²), on the chance that a mean of m independent terms strays over ε.

    Parameters
    ----------
    m : int
        The number of terms.
    epsilon : number
        The deviation.
    width : number, default 1
        The length of the interval that each term lies in.

    Returns
    -------
    number
        An enclosure of 60 digits, which compares exactly with fractions, and converts by `float`.

    Raises
    ------
    InputError
        If the width is not positive.

    Examples
    --------
    >>> import oig
    >>> round(float(oig.hoeffding_bound(100, 0.1)), 4)
    0.2707
    """
    span = number(width, "the width")
    if span <= 0:
        raise InputError("the width must be positive")
    return 2 * exp(-2 * m * (number(epsilon, "ε") / span) ** 2)


class Risks:
    """Events about the training and true risks of a class, on samples of m examples.

    Both kinds of risk are kept as integers, on one scale.
    """

    def __init__(self, distribution: Distribution, m: int, loss: LossLike = "zero-one") -> None:
        task = Task(distribution.hypotheses, True, loss)
        table = task.hypotheses.table
        m = max(m, 1)  # only a scale
        most = 2 * m * distribution.total * magnitude(task.costs)
        self._costs = widen(task.costs, most)[table].reshape(len(table), -1)  # [hypothesis, cell]
        self._total = distribution.total
        self._scale = m * distribution.total / task.unit
        self._true = widen(distribution.risks(task), most) * m

    def _training(self, vectors: Integers) -> Integers:
        """[count vector, hypothesis]"""
        return vectors @ self._costs.T * self._total

    def erm_fails(self, epsilon: Fraction, tie: str = "worst") -> Event:
        """ERM's excess risk is over ε."""
        if tie not in _TIES:
            raise unknown("tie rule", tie, _TIES)
        is_bad = self._true - self._true.min() > math.floor(epsilon * self._scale)

        def event(vectors: Integers) -> Flags:
            risks = self._training(vectors)
            if tie == "first":
                return np.asarray(is_bad[risks.argmin(axis=1)])
            is_minimiser = risks == risks.min(axis=1, keepdims=True)
            return np.asarray((is_bad & is_minimiser).any(axis=1))

        return event

    def strays(self, epsilon: Fraction, rows: slice = slice(None)) -> Event:
        """The sample is not ε-representative for these hypotheses."""
        limit = math.floor(epsilon * self._scale)

        def event(vectors: Integers) -> Flags:
            deviations = abs(self._training(vectors) - self._true)
            return np.asarray((deviations[:, rows] > limit).any(axis=1))

        return event


@door
def is_representative(
    distribution: Distribution, train: Train, epsilon: Rational, loss: LossLike = "zero-one"
) -> bool:
    """Whether every hypothesis's training risk is within ε of its true risk.

    Parameters
    ----------
    distribution : Distribution
        It gives the class and the true risks.
    train : iterable of (point, label)
        The sample.
    epsilon : number
        The deviation that is allowed, itself included.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`.

    Returns
    -------
    bool
        Decided exactly.

    Raises
    ------
    InputError
        If the sample is empty, or has an unknown point or label.

    Examples
    --------
    >>> import oig
    >>> data = oig.Distribution.uniform(oig.load("thresholds:2"), "01")
    >>> [oig.is_representative(data, [("x1", 0)], epsilon) for epsilon in (0.4, 0.5)]
    [False, True]
    """
    vectors = count(distribution.hypotheses, train).reshape(1, -1)
    if not vectors.any():
        raise InputError("an empty sample has no training risk")
    strays = Risks(distribution, int(vectors.sum()), loss).strays(number(epsilon, "ε"))
    return not strays(vectors)[0]


@door
def erm_failure(
    distribution: Distribution,
    m: int,
    epsilon: Rational,
    tie: str = "worst",
    loss: LossLike = "zero-one",
) -> Fraction:
    """The exact probability that ERM on m examples has excess risk over ε.

    Parameters
    ----------
    distribution : Distribution
        It gives the class and the examples.
    m : int
        The number of examples.
    epsilon : number
        The excess risk that still counts as success.
    tie : {"worst", "first"}, default "worst"
        Which minimiser of the training risk is taken.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`.

    Returns
    -------
    Fraction
        A sum over all the ways that the examples can fall.

    Raises
    ------
    LimitError
        Past 5,000 examples, or 2,000,000 such ways.

    Examples
    --------
    >>> import oig
    >>> oig.erm_failure(oig.Distribution.uniform(oig.load("thresholds:4"), "0011"), 5, 0.2)
    Fraction(227, 512)
    """
    fails = Risks(distribution, m, loss).erm_fails(number(epsilon, "ε"), tie)
    return exactly(distribution, m, fails)


@door
def true_sample_size(
    distribution: Distribution,
    epsilon: Rational,
    delta: Rational,
    loss: LossLike = "zero-one",
    *,
    effort: int = 5 * MAX_VECTORS,
) -> int:
    """The first m at which the worst ERM fails with probability at most δ on one distribution.

    Parameters
    ----------
    distribution : Distribution
        It gives the class and the examples.
    epsilon, delta : number
        The guarantee.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`.
    effort : int, default 10,000,000
        About how many count vectors it may sum over, at all sizes together.

    Returns
    -------
    int
        The number of examples.

    Raises
    ------
    LimitError
        If that effort does not reach it.

    Examples
    --------
    The finite-class bound asks for 24 here:

    >>> import oig
    >>> oig.true_sample_size(oig.Distribution.uniform(oig.load("thresholds:4"), "0011"), 0.2, 0.05)
    13
    """
    allowed = probability(delta, "δ")
    each_vector = 1 + len(distribution.hypotheses) // 64  # a large class makes a vector dearer
    m = 1
    spent = 0
    while erm_failure(distribution, m, epsilon, loss=loss) > allowed:
        m += 1
        spent += vector_count(distribution, m) * each_vector + 10 * m  # and so do long numbers
        require(spent, effort, "count vectors", "take a larger ε or fewer points")
    return m
