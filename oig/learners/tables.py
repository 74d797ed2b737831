"""A learner as a lookup table over every training multiset and test point."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from copy import copy
from fractions import Fraction
from itertools import islice

from oig.arguments import door
from oig.classes.task import Task
from oig.graphs.multisets import Examples, count_multisets, labelled, samples
from oig.learners.base import Learner, law_headings, pairs_of, size_of
from oig.learners.laws import Law
from oig.learners.scoring import count_labelled, require_test_point, worst_case
from oig.markup import Tabular
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.progress import track
from oig_solvers.support.text import HTML_ROWS, html_table

MAX_TABLE_ENTRIES = 10_000_000
MAX_TABLE_EXAMPLES = 200_000_000  # written out over all entries

_BYTES_AN_ENTRY = 100
_BYTES_A_PROBABILITY = 110

Pairs = list[tuple[str, str]]
"""Examples, as the names of a point and of a label."""

Laws = dict[Examples, list[Law]]
"""For each training multiset, the law at each test point."""


class LookupTable(Learner, Tabular, built_in=True):
    """A learner for samples of exactly n slots: n - 1 training examples and the test point.

    Its length is the number of its entries, one for each training multiset and test point.

    Attributes
    ----------
    task : Task
        The class, the setting and the loss.
    n : int
        The sample size, counting the test point.
    name : str
        That of the learner that was tabulated.
    error : Fraction
        The worst leave-one-out error of the entries. In a loaded table, what the file claims.
    laws : dict
        From each training multiset, as `Learner.law` takes it, to the law at each point.

    Examples
    --------
    >>> import oig
    >>> table = oig.lookup_table(oig.optimal_learner(oig.load("thresholds:3")), 3)
    >>> table.predict_proba([("x1", 0), ("x3", 1)], "x2")
    {0: Fraction(1, 2), 1: Fraction(1, 2)}
    """

    def __init__(
        self, task: Task, n: int, laws: Laws, name: str, error: Fraction | None = None
    ) -> None:
        super().__init__(task)
        self.n = n
        self.laws = laws
        self.name = name
        self.error = worst_case(task, self, n).error if error is None else error

    def law(self, train: Examples, test: int) -> Law:
        laws = self.laws.get(train)
        if laws is not None:
            return laws[test]
        size = size_of(train)
        if size != self.n - 1:
            raise InputError(f"this table takes {self.n - 1} training examples, not {size}")
        raise InputError("the table has no entry for these examples: no hypothesis fits them")

    def __len__(self) -> int:
        return len(self.laws) * len(self.task.hypotheses.points)

    def entries(self) -> Iterator[tuple[Pairs, str, Law]]:
        """Every entry, always in the same order.

        Yields
        ------
        pairs : list of (str, str)
            The training examples, as the names of a point and of a label.
        point : str
            The test point.
        law : tuple of Fraction
            Each label's probability.

        Examples
        --------
        >>> import oig
        >>> next(oig.lookup_table(oig.erm(oig.load("thresholds:2")), 2).entries())
        ([('x1', '0')], 'x1', (Fraction(1, 1), Fraction(0, 1)))
        """
        for train, laws in track(self.laws.items(), "writing", len(self.laws)):
            pairs = named_pairs(self.task, train)
            for point, law in zip(self.task.hypotheses.points, laws, strict=True):
                yield pairs, point, law

    def records(self) -> list[dict[str, object]]:
        """One row for each entry: `train`, `test`, and a column such as `P(0)` for each label."""
        return list(self._records())

    def _records(self) -> Iterator[dict[str, object]]:
        headings = law_headings(self.task)
        for pairs, point, law in self.entries():
            train = ", ".join(map("=".join, pairs))
            yield {"train": train, "test": point, **dict(zip(headings, law, strict=True))}

    def __repr__(self) -> str:
        return f"<LookupTable: {self.name}, {self.task}, n = {self.n}, {len(self):,} entries>"

    def _repr_html_(self) -> str:
        shown = list(islice(self._records(), HTML_ROWS + 1))  # one more tells that there are more
        return html_table(shown, repr(self).strip("<>"))


def named_pairs(task: Task, train: Examples) -> Pairs:
    """With repeats written out."""
    return [(point, str(label)) for point, label in pairs_of(task, train)]


class Tabulating(Learner, built_in=True):
    """A learner that makes its own table, which holds more than its laws at the single points."""

    @abstractmethod
    def table_over(self, task: Task, n: int, trains: Iterable[Examples]) -> LookupTable:
        """Its table on these training multisets of n - 1, scored on the task."""


def table_size(task: Task, n: int) -> int:
    """The entries of a table for n slots. Refuses an absurd one."""
    require_test_point(n)
    points = len(task.hypotheses.points)
    size = points * count_labelled(task, n - 1, MAX_TABLE_ENTRIES // points)
    require(size, MAX_TABLE_ENTRIES, "or more table entries", "take a smaller n")
    require(size * n, MAX_TABLE_EXAMPLES, "examples in the table's entries", "take a smaller n")
    require_memory(size * (_BYTES_AN_ENTRY + _BYTES_A_PROBABILITY * task.k), "the table")
    return size


@door
def lookup_table(
    learner: Learner, n: int, agnostic: bool | None = None, *, time_limit: float | None = None
) -> LookupTable:
    """Tabulate a learner for samples of n slots, and score the table from its entries.

    Parameters
    ----------
    learner : Learner
        Any that has an exact law.
    n : int
        The sample size, counting the test point.
    agnostic : bool, optional
        Whether every training multiset gets entries, or only those that some hypothesis fits. By
        default the learner's own setting, which for ERM, Hedge and functions is the agnostic one.
    time_limit : float, optional
        In seconds.

    Returns
    -------
    LookupTable
        Itself a learner, with its `error`. `export` writes it. That of an optimal proper learner
        or ERM keeps the chance of each hypothesis, so its predictors are hypotheses too.

    Raises
    ------
    InputError
        If n is 0, or the learner has no law for some training multiset.
    LimitError
        If the table would be too large.
    Unfinished
        If the time runs out.

    Examples
    --------
    The optimal learner's table attains the optimal rate:

    >>> import oig
    >>> H = oig.load("thresholds:4")
    >>> oig.lookup_table(oig.optimal_learner(H), 3).error, oig.error_rate(H, 3).value
    (Fraction(1, 4), Fraction(1, 4))
    """
    task = copy(learner.task)
    if agnostic is not None:
        task.agnostic = agnostic
    with within(Deadline.after(time_limit)):
        return tabulate(task, learner, n)


def tabulate(task: Task, learner: Learner, n: int) -> LookupTable:
    """A learner's laws on every training multiset of n - 1 that the task's setting allows."""
    table_size(task, n)
    trains = training_sets(task, n)
    if isinstance(learner, Tabulating):
        return learner.table_over(task, n, trains)
    points = range(len(task.hypotheses.points))
    laws = {train: [learner.law(train, x) for x in points] for train in trains}
    return LookupTable(task, n, laws, learner.title)


def training_sets(task: Task, n: int) -> Iterator[Examples]:
    """Every labelled multiset of n - 1 that the task's setting allows."""
    points = len(task.hypotheses.points)
    for sample in track(samples(points, n - 1), "tabulating", count_multisets(points, n - 1)):
        for train, _ in labelled(task, sample):
            yield train
