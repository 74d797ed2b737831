"""Conjecture search: a claim's smallest counterexample, or the class that maximises a value."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from oig.arguments import door
from oig.census.questions import Answer, Question, QuestionLike, as_question
from oig.census.request import Request
from oig.census.results import Search
from oig.census.sources import Census, Tally
from oig.census.verdicts import verdict_of
from oig.census.visit import visit
from oig.io.text import Source
from oig.measures.batch import Batch
from oig.measures.instances import Instance, instance
from oig.reals import Number, Real, enclose, readable
from oig_solvers.support.errors import InputError, inapplicable


class Find(NamedTuple):
    """The best example of one shard."""

    value: Number  # 0, unless something is maximised
    size: int
    instance: Instance
    measures: dict[str, Number]


class SearchPart(NamedTuple):
    """What one shard found. Checkpoints store it."""

    visited: Tally
    passed: Tally
    failures: int
    find: Find | None


@door
def search(
    points: int,
    *,
    where: QuestionLike | None = None,
    claim: QuestionLike | None = None,
    maximize: QuestionLike | None = None,
    invariant: bool = False,
    labels: Iterable[object] | None = None,
    within: str | None = None,
    samples: int | None = None,
    seed: int | None = None,
    checkpoint: Source | None = None,
    scheduler: str | None = None,
) -> Search:
    """Visit the classes on that many points that satisfy `where`; test `claim`, or `maximize`.

    With two labels every non-empty class on up to five points is visited, once up to permuting
    and flipping points. A function or a measure of your own may tell such classes apart, so it
    runs on every labelled class, on up to four points, unless it is declared invariant. With more
    labels every class is visited if there are at most nine possible rows, and else a sample.

    Parameters
    ----------
    points : int
        The number of points.
    where : str or callable, optional
        Keep only the classes for which this is true: an expression over measures, such as
        `"vc == 2"`, or a function of a `HypothesisClass`. Expressions are evaluated exactly.
    claim : str or callable, optional
        Find a counterexample to this, with the fewest rows.
    maximize : str or callable, optional
        Find the class where this is largest, with the fewest rows among ties.
    invariant : bool, default False
        Whether the functions given here respect permuting and flipping points.
    labels : iterable, optional
        The label set. By default 0 and 1.
    within : str, optional
        Visit only one family of binary classes, on up to six points: `"ample"`, `"vc1"` for VC
        dimension at most 1, or `"size:S"` for at most S rows, where S is at most 8.
    samples : int, optional
        The number of random classes, where not all are visited. By default 200.
    seed : int, optional
        For those classes. By default 0.
    checkpoint : path, optional
        A file to save progress in, and to resume from.
    scheduler : str, optional
        The address of a Dask scheduler to run on. By default, this machine's cores.

    Returns
    -------
    Search
        The counts, the verdict or the best value, and an example.

    Raises
    ------
    InputError
        If a question cannot be read, or has no value on some class; if both `claim` and
        `maximize` are given; if an option has no effect; or if `checkpoint` comes with a function
        or a measure of your own.
    LimitError
        If there are too many points.

    Examples
    --------
    >>> import oig
    >>> oig.search(3, where="vc == 1", maximize="density").best
    Fraction(3, 4)
    >>> oig.search(4, claim="density <= vc / 2").example
    ['0000', '0001', '0010']
    """
    if claim is not None and maximize is not None:
        raise InputError("give a claim or something to maximise, not both")
    asked = [where, claim, maximize]
    questions = [None if each is None else as_question(each, invariant) for each in asked]
    given = [each for each in questions if each is not None]
    if checkpoint is not None:
        for question in given:
            question.require_resumable()

    is_invariant = all(question.is_invariant for question in given)
    request = Request.of(points, labels, is_invariant, samples, seed, within)
    census = request.census()
    if seed is not None and census.is_exhaustive:
        raise inapplicable("seed", "every class is visited")

    hunt = _Hunt(*questions)
    job = ["search", asked, request.job()]
    parts = visit(census, hunt.examine, SearchPart, job, checkpoint, scheduler)
    return hunt.merge(parts, census)


@dataclass(frozen=True)
class _Hunt:
    where: Question | None
    claim: Question | None
    maximize: Question | None

    def examine(self, batch: Batch) -> SearchPart:
        visited = Tally.of(batch)
        if self.where is not None and len(batch):
            batch = batch.select(self.where.is_true(batch))
        candidates = self._candidates(batch) if len(batch) else []
        failures = 0 if self.claim is None else sum(each.classes for each in candidates)
        return SearchPart(visited, Tally.of(batch), failures, _best(batch, candidates))

    def _candidates(self, batch: Batch) -> list[Answer]:
        """The answers whose classes could serve as the example."""
        if self.maximize is not None:
            _, answers = self.maximize.answers(batch)
            return answers
        if self.claim is not None:
            _, answers = self.claim.answers(batch)
            return [answer for answer in answers if answer.value == 0]
        return [Answer(0, {}, len(batch), smallest=int(batch.sizes.argmin()))]

    def merge(self, parts: list[SearchPart], census: Census) -> Search:
        passed = Tally.total(part.passed for part in parts)
        failures = sum(part.failures for part in parts)
        outcome = Search(
            classes=passed.classes,
            labelled=passed.labelled,
            verdict=None if self.claim is None else verdict_of(failures, census.is_exhaustive),
            failures=failures,
            coverage=census.coverage(Tally.total(part.visited for part in parts)),
            exhaustive=census.is_exhaustive,
        )
        finds = [part.find for part in parts if part.find is not None]
        if not finds:
            return outcome
        find = min(finds, key=lambda each: _rank(each.value, each.size))
        outcome = replace(
            outcome,
            example=find.instance.rows,
            arguments=find.instance.arguments,
            quantities={name: str(value) for name, value in find.measures.items()},
            values=find.measures,
        )
        if self.maximize is None:
            return outcome
        best = str(find.value) if isinstance(find.value, Real) else Fraction(find.value)
        return replace(outcome, best=best, best_value=find.value, reading=readable(find.value))


def _rank(value: Number, size: int) -> tuple[Fraction, int]:
    """Least for the largest value, and then for the fewest rows."""
    return -enclose(value).low, size


def _best(batch: Batch, candidates: list[Answer]) -> Find | None:
    if not candidates:
        return None

    def size(answer: Answer) -> int:
        return int(batch.sizes[answer.smallest])

    best = min(candidates, key=lambda each: (_rank(each.value, size(each)), each.smallest))
    return Find(best.value, size(best), instance(batch, best.smallest), best.measures)
