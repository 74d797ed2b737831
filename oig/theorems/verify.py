"""Checking statements on one class or on a census."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from oig.classes.hypotheses import HypothesisClass
from oig.classes.labels import declared
from oig.classes.task import SampleLike, read_sample, write_sample
from oig.files import Source
from oig.markup import Tabular
from oig.pac.plans import probability
from oig.reals import Number, enclose, readable
from oig.runner import run_shards
from oig.theorems.batch import QUANTITIES, Batch, Inapplicable
from oig.theorems.census import Census
from oig.theorems.learning import Settings
from oig.theorems.statements import STATEMENTS, Comparison, Statement
from oig_solvers.limits import InputError, LimitError, unknown
from oig_solvers.progress import track

_BINARY_CLASSES = {1: 2, 2: 5, 3: 21, 4: 401}  # only to decide which statements are affordable
_MAX_LISTED = 4096  # rows of an instance that a result writes out


@dataclass(frozen=True)
class Check:
    """One comparison, on the instance where it is tightest or on its smallest counterexample.

    Numbers are exact strings: a fraction, `sqrt(…)`, or an enclosure `[low, high]`.
    """

    claim: str
    holds: bool
    vacuous: bool
    left: str
    right: str
    slack: str
    reading: str  # the two sides, for people
    note: str
    rows: list[str]
    arguments: str  # that give this instance to `oig solve`


@dataclass(frozen=True, repr=False)
class Result:
    """A statement's verdict. `vacuous` means that its bound was no better than trivial anywhere."""

    statement: str
    verdict: str
    vacuous: bool
    instances: int
    failures: int
    method: str
    checks: list[Check]
    ratio: dict[str, Any] | None

    @property
    def holds(self) -> bool:
        return self.verdict == "holds"

    @property
    def tightest(self) -> Check:
        """The first comparison that fails, or else the main one."""
        return min(self.checks, key=lambda check: check.holds)

    @property
    def counterexample(self) -> list[str] | None:
        return None if self.holds else self.tightest.rows

    def __repr__(self) -> str:
        return f"<Result: {self.statement} {self.verdict}{', vacuously' * self.vacuous}>"


@dataclass(frozen=True, repr=False)
class Verification(Tabular):
    results: list[Result]
    skipped: dict[str, str]
    coverage: str
    classes: int
    labelled: int

    @property
    def holds(self) -> bool:
        return all(result.holds for result in self.results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __getitem__(self, name: str | int) -> Result:
        return self.results[name] if isinstance(name, int) else {r.statement: r for r in self}[name]

    def records(self) -> list[dict[str, object]]:
        facts = ("statement", "verdict", "vacuous", "instances", "method")
        return [
            {key: getattr(r, key) for key in facts}
            | {key: getattr(r.tightest, key) for key in ("left", "right", "slack")}
            for r in self
        ]

    def __repr__(self) -> str:
        held = sum(result.holds for result in self)
        return f"<Verification: {held} of {len(self.results)} hold on {self.classes:,} class{'es' * (self.classes > 1)}>"


def verify(
    statements: str | Iterable[str] | None = None,
    hypotheses: HypothesisClass | None = None,
    *,
    all_classes: int | None = None,
    sample: SampleLike = None,
    labels: Iterable[object] | None = None,
    samples: int = 200,
    seed: int = 0,
    checkpoint: Source | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Verification:
    """Check statements on one class, or on all classes on `all_classes` points.

    With no names it runs all that apply, except those known to be false there. `settings` are
    `learner`, `distribution`, `n`, `k`, `epsilon`, `delta` and `trials`, for the PAC statements.

    >>> verify("lemma19", all_classes=3)
    <Verification: 1 of 1 hold on 21 classes>
    """
    names = [statements] if isinstance(statements, str) else list(dict.fromkeys(statements or ()))
    for name in names:
        if name not in STATEMENTS:
            raise unknown("statement", name, STATEMENTS)
    chosen = [STATEMENTS[name] for name in names or STATEMENTS]
    for key in settings.keys() & {"epsilon", "delta"}:
        settings[key] = probability(settings[key], key)
    tried = Settings(**settings, seed=seed)
    if (hypotheses is None) == (all_classes is None):
        raise InputError("give either one class, or a number of points for all classes")
    if hypotheses is not None:
        hypotheses = hypotheses if labels is None else hypotheses.with_labels(labels)
        batch = Batch.of(hypotheses, read_sample(hypotheses, sample), tried)
        shards, coverage = [_judge(chosen, bool(names), 1, batch)], str(batch.universe.hypotheses)
    else:
        assert all_classes is not None
        if sample is not None or tried.distribution is not None:
            raise InputError("a sample or a distribution goes with one class, not with a census")
        census = Census(all_classes, declared(labels or (0, 1)), True, samples, seed)
        size = {"sampled": samples, "labelled": 1 << census.rows}.get(
            census.kind
        ) or _BINARY_CLASSES.get(all_classes, 10**6)
        job = ["verify", names, asdict(census), vars(tried)]
        shard = partial(_shard, chosen, bool(names), size, census, tried)
        shards = run_shards(shard, census.shards, "census", job, checkpoint, scheduler)
        coverage = census.coverage(
            *(sum(s[key] for s in shards) for key in ("classes", "labelled"))
        )
    skipped = {name: reason for s in shards for name, reason in s["skipped"].items()}
    results = []
    for each in chosen:
        parts = [s["found"][each.name] for s in shards if each.name in s["found"]]
        if each.name not in skipped and not any(part["instances"] for part in parts):
            skipped[each.name] = "no class here meets its premise"
        if each.name not in skipped:
            results.append(_merge(each, parts))
    if not results:
        raise InputError(
            "; ".join(f"{name} does not apply: {why}" for name, why in skipped.items())
        )
    counts = (sum(s[key] for s in shards) for key in ("classes", "labelled"))
    return Verification(results, skipped, coverage, *counts)


def _shard(
    chosen: list[Statement], named: bool, size: int, census: Census, settings: Settings, i: int
) -> Any:
    return _judge(chosen, named, size, census.batch(i, settings))


def _judge(chosen: list[Statement], named: bool, size: int, batch: Batch) -> dict[str, Any]:
    found, skipped = {}, {}
    for each in track(chosen if len(batch) else [], "statements", len(chosen)):
        if not named and each.false_on and each.false_on(batch):
            skipped[each.name] = "known to be false here"
        elif not named and size > each.most_classes:
            skipped[each.name] = "slow on this many classes"
        else:
            try:
                found[each.name] = _compare(each, batch)
            except (Inapplicable, LimitError) as error:
                if named:
                    raise type(error)(f"{each.name}: {error}") from None
                skipped[each.name] = str(error)
    return {
        "classes": len(batch),
        "labelled": int(batch.weights.sum()),
        "found": found,
        "skipped": skipped,
    }


def _compare(statement: Statement, batch: Batch) -> dict[str, Any]:
    """One statement on one batch, as JSON data that `_merge` combines."""
    for name in statement.quantities:
        if name not in QUANTITIES:
            raise unknown("quantity", name, QUANTITIES)
    case, cases = batch.cases(statement.quantities)
    methods = {batch[name].method: None for name in statement.quantities}
    instances = failures = 0
    tightest: dict[str, tuple[list[Any], Comparison, int]] = {}
    ratios: list[tuple[Fraction, int, Number, int]] = []
    for (values, i), count in zip(cases, np.bincount(case).tolist(), strict=True):
        comparisons = statement.claim(**values)
        instances += count * bool(comparisons)
        failures += count * (not all(c.holds for c in comparisons))
        for c in comparisons:
            size, holds = int(batch.sizes[i]), c.holds
            # Smallest counterexamples first; then bounds that say something, by their slack.
            rank = [
                holds,
                0 if holds else size,
                c.vacuous,
                size == 1,
                float(c.right - c.left),
                size,
            ]
            if c.claim not in tightest or rank < tightest[c.claim][0]:
                tightest[c.claim] = rank, c, i
            methods[c.method] = None
            if c.ratio is not None:
                ratios.append((enclose(c.ratio).low, -size, c.ratio, i))
    checks = {
        claim: [[str(Fraction(x)) for x in rank], asdict(_check(c, batch, i))]
        for claim, (rank, c, i) in tightest.items()
    }
    ratio = None
    if ratios:
        low, _, value, i = max(ratios, key=lambda entry: entry[:2])
        ratio = {
            "low": str(low),
            "value": str(value),
            "reading": readable(value),
            "arguments": instance(batch, i)[1],
        }
    return {
        "instances": instances,
        "failures": failures,
        "methods": [m for m in methods if m],
        "checks": checks,
        "ratio": ratio,
    }


def _check(c: Comparison, batch: Batch, i: int) -> Check:
    sign = c.relation if c.left == c.right or c.relation == "≤" else "≠"
    reading = f"{readable(c.left)} {'>' if sign == '≤' and c.left > c.right else sign} {readable(c.right)}"
    sides = str(c.left), str(c.right), str(c.right - c.left)
    return Check(c.claim, c.holds, c.vacuous, *sides, reading, c.note, *instance(batch, i))


def instance(batch: Batch, i: int) -> tuple[list[str], str]:
    """A class's rows, and the arguments that give it to `oig solve`."""
    if batch.sizes[i] > _MAX_LISTED:
        return [], ""
    found = batch.hypotheses(i)
    rows, unnamed = found.words(), found.like(found.table, None)
    # A space keeps the long label of a lone point from being read as a word.
    words = ["rows:" + ",".join(row + " " * (len(row) > len(found.points) == 1) for row in rows)]
    if found.labels != (0, 1):
        words.append(f"--labels={','.join(map(str, found.labels))}")
    if batch.universe.n > len(found.points):
        words += ["--sample", write_sample(unnamed, batch.universe.copies)]
    return rows, shlex.join(words)


def _merge(statement: Statement, parts: list[dict[str, Any]]) -> Result:
    checks = []
    for claim in dict.fromkeys(claim for part in parts for claim in part["checks"]):
        ranked = (part["checks"][claim] for part in parts if claim in part["checks"])
        checks.append(Check(**min(ranked, key=lambda pair: [*map(Fraction, pair[0])])[1]))
    ratio = max(
        filter(None, (p["ratio"] for p in parts)), key=lambda r: Fraction(r["low"]), default=None
    )
    if ratio:
        ratio = {"of": statement.ratio} | {
            key: ratio[key] for key in ("value", "reading", "arguments")
        }
    instances, failures = (sum(part[key] for part in parts) for key in ("instances", "failures"))
    method = "; ".join(dict.fromkeys(m for part in parts for m in part["methods"])) or "counting"
    verdict, vacuous = "fails" if failures else "holds", checks[0].vacuous and not failures
    return Result(statement.name, verdict, vacuous, instances, failures, method, checks, ratio)
