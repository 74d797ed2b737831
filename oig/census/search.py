"""Conjecture search: a claim's smallest counterexample, or the class that maximises a value."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from fractions import Fraction
from functools import partial
from typing import Any, cast

import numpy as np

from oig.arguments import door
from oig.census.expressions import Expression, explain
from oig.census.instances import instance
from oig.census.sources import Census
from oig.census.verdicts import Verdict, verdict_of
from oig.classes.hypotheses import HypothesisClass
from oig.io.text import Source
from oig.markup import Tabular
from oig.measures.batch import Batch, Inapplicable
from oig.reals import as_real, enclose, readable
from oig.runner import run_shards
from oig_solvers.support.arrays import Array
from oig_solvers.support.errors import InputError, inapplicable

Question = str | Callable[[HypothesisClass], Any]


@dataclass(frozen=True, repr=False)
class Search(Tabular):
    """`classes` passed the filter, and stand for `labelled` ones. `best` is exact.

    `example` is a counterexample with the fewest rows, a maximiser, or else a smallest match.
    """

    classes: int
    labelled: int
    verdict: Verdict | None
    failures: int
    best: Fraction | str | None
    reading: str | None
    example: list[str] | None
    arguments: str | None
    quantities: dict[str, str]
    coverage: str
    exhaustive: bool  # if not, `best` is only the best that was found

    def __bool__(self) -> bool:
        return self.verdict != "fails"

    def records(self) -> list[dict[str, object]]:
        facts = ("classes", "labelled", "verdict", "best", "example")
        return [{key: getattr(self, key) for key in facts}]

    def __repr__(self) -> str:
        sampled = "" if self.exhaustive else " sampled"
        if not self.classes:
            return f"<Search: no{sampled} class passes the filter>"
        outcome = self.verdict or (f"best {self.reading}" if self.reading else "counted")
        return f"<Search: {self.classes:,}{sampled} classes, {outcome}>"


@door
def search(
    points: int,
    *,
    where: Question | None = None,
    claim: Question | None = None,
    maximize: Question | None = None,
    invariant: bool = False,
    labels: Iterable[object] | None = None,
    samples: int | None = None,
    seed: int | None = None,
    checkpoint: Source | None = None,
    scheduler: str | None = None,
) -> Search:
    """Visit the classes on that many points that satisfy `where`; test `claim`, or `maximize`.

    Each is an expression over named quantities, or a function of a class. A function runs on every
    labelled class, unless it is declared `invariant` under permuting and flipping points.

    >>> search(3, where="vc == 1", maximize="density").best
    Fraction(3, 4)
    """
    if claim is not None and maximize is not None:
        raise InputError("give a claim or something to maximise, not both")
    questions = [where, claim, maximize]
    for question in questions:
        if isinstance(question, str):
            Expression(question)
    functions = any(map(callable, questions))
    if functions and checkpoint is not None:
        raise InputError("a checkpoint cannot tell whether a function has changed; use expressions")
    census = Census.of(points, labels, invariant or not functions, samples, seed)
    if seed is not None and census.is_exhaustive:
        raise inapplicable("seed", "every class is visited")
    shard = partial(_shard, census, where, claim, maximize)
    job = ["search", questions, asdict(census)]
    shards = run_shards(shard, census.shards, "census", job, checkpoint, scheduler)
    visited, weight, classes, labelled, failures = map(
        sum, zip(*(s["counts"] for s in shards), strict=True)
    )
    found: dict[str, Any] = min(
        (s["found"] for s in shards if s["found"]),
        key=lambda f: [*map(Fraction, f["rank"])],
        default={},
    )
    best = found.get("best")
    return Search(
        classes,
        labelled,
        None if claim is None else verdict_of(failures, census.is_exhaustive),
        failures,
        best if best is None or "sqrt" in best or "[" in best else Fraction(best),
        found.get("reading"),
        found.get("rows"),
        found.get("arguments"),
        found.get("quantities", {}),
        census.coverage(visited, weight),
        census.is_exhaustive,
    )


def _shard(census: Census, where: Any, claim: Any, maximize: Any, i: int) -> dict[str, Any]:
    batch = census.batch(i)
    counts = [len(batch), int(batch.weights.sum())]
    if where is not None and len(batch):
        case, answers = _answers(batch, where)
        batch = batch.select(np.array([answer != 0 for answer, _, _ in answers])[case])
    counts += [len(batch), int(batch.weights.sum()), 0]
    if not len(batch):
        return {"counts": counts, "found": None}
    case, answers = _answers(batch, claim or maximize or "0")
    if maximize is None:
        failing = np.array([answer == 0 for answer, _, _ in answers])
        counts[-1] = int(failing[case].sum()) if claim else 0
        answers = [entry for entry, fails in zip(answers, failing, strict=True) if fails]
    ranked = [
        ((-enclose(answer).low, int(batch.sizes[at]), at), answer, values)
        for answer, values, at in answers
    ]
    if not ranked:
        return {"counts": counts, "found": None}
    (*rank, at), answer, values = min(ranked, key=lambda entry: entry[0])
    rows, arguments = instance(batch, at)
    shown = {name: str(value) for name, value in values.items() if name != "hypotheses"}
    found = {"rank": [*map(str, rank)], "rows": rows, "arguments": arguments, "quantities": shown}
    if maximize is not None:
        found |= {"best": str(answer), "reading": readable(answer)}
    return {"counts": counts, "found": found}


def _answers(
    batch: Batch, question: Question
) -> tuple[Array, list[tuple[Any, dict[str, Any], int]]]:
    """Each class's case; and for each case the answer, the quantities and a smallest class."""
    expression = Expression(question) if isinstance(question, str) else None
    try:
        case, cases = batch.cases(["hypotheses"] if expression is None else expression.names)
    except Inapplicable as error:
        raise InputError(f"{question}: {error}; try natarajan or ds") from None
    answers = []
    for values, i in cases:
        if expression is None:
            given = cast(Callable[..., Any], question)(values["hypotheses"])
            answer = as_real(given, "the function's value")
        else:
            try:
                answer = +expression(**values)  # which makes a number of a truth value
            except (ArithmeticError, TypeError, ValueError) as error:
                where = instance(batch, i)[1]
                raise InputError(
                    f"{question} on {where}: {explain(error)}; a filter can leave such classes out"
                ) from None
        answers.append((answer, values, i))
    return case, answers
