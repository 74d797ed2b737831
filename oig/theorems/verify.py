"""Checking statements on one class or on a census."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from typing import Any

from oig.arguments import door
from oig.census.sources import Census
from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import SampleLike, read_sample
from oig.exact import Rational, probability
from oig.io.text import Source
from oig.learners.named import LearnerLike, in_order, is_built_in, require_resumable
from oig.measures.batch import Batch, Inapplicable
from oig.pac.distributions import Distribution
from oig.runner import run_shards
from oig.theorems.judge import judge, merge
from oig.theorems.results import Verification
from oig.theorems.statements import STATEMENTS, Statement
from oig.theorems.study import Settings
from oig_solvers.support.errors import InputError, LimitError, inapplicable, unknown
from oig_solvers.support.progress import track


@door
def verify(
    statements: str | Iterable[str] | None = None,
    hypotheses: HypothesisClass | None = None,
    *,
    all_classes: int | None = None,
    sample: SampleLike = None,
    labels: Iterable[object] | None = None,
    samples: int | None = None,
    seed: int | None = None,
    checkpoint: Source | None = None,
    scheduler: str | None = None,
    learner: LearnerLike | None = None,
    order: str | None = None,
    distribution: Distribution | None = None,
    n: int | None = None,
    k: int | None = None,
    epsilon: Rational | None = None,
    delta: Rational | None = None,
    trials: int | None = None,
) -> Verification:
    """Check statements on one class, or on all classes on `all_classes` points.

    With no names it runs all that apply, except those known to be false there. The options from
    `learner` on are for the PAC statements, and one that nothing reads is refused.

    >>> verify("lemma19", all_classes=3)
    <Verification: 1 of 1 hold on 21 classes>
    """
    names = _names(statements)
    chosen = [STATEMENTS[name] for name in names or STATEMENTS]
    options: dict[str, Any] = {
        "learner": in_order(learner, order),
        "distribution": distribution,
        "n": n,
        "k": k,
        "epsilon": None if epsilon is None else probability(epsilon, "epsilon"),
        "delta": None if delta is None else probability(delta, "delta"),
        "trials": trials,
        "seed": seed,
    }
    given = {key: value for key, value in options.items() if value is not None}
    settings = Settings(**given)

    if hypotheses is not None and all_classes is None:
        _refuse(
            "it goes with a census", samples=samples, checkpoint=checkpoint, scheduler=scheduler
        )
        _require_read(given, chosen)
        hypotheses = hypotheses if labels is None else hypotheses.with_labels(labels)
        batch = Batch.of(hypotheses, read_sample(hypotheses, sample), settings)
        shards = [_judge_all(chosen, bool(names), None, batch)]
        return _merged(chosen, shards, str(batch.universe.hypotheses), exhaustive=True)
    if hypotheses is not None or all_classes is None:
        raise InputError("give either one class, or a number of points for all classes")

    _refuse("it goes with one class", sample=sample, distribution=distribution)
    symmetric = is_built_in(learner) and all(STATEMENTS[name].respects_symmetry for name in names)
    census = Census.of(all_classes, labels, symmetric, samples, seed)
    _require_read(given.keys() - (() if census.is_exhaustive else {"seed"}), chosen)
    if checkpoint is not None:
        require_resumable(learner)
        if not all(each.is_built_in for each in chosen):
            raise InputError("a checkpoint cannot tell whether your statement has changed")
    job = ["verify", names, asdict(census), vars(settings)]
    shard = partial(_shard, chosen, bool(names), census, settings)
    shards = run_shards(shard, census.shards, "census", job, checkpoint, scheduler)
    return _merged(chosen, shards, census.coverage(*_totals(shards)), census.is_exhaustive)


def _names(statements: str | Iterable[str] | None) -> list[str]:
    names = [statements] if isinstance(statements, str) else list(dict.fromkeys(statements or ()))
    for name in names:
        if name not in STATEMENTS:
            raise unknown("statement", name, STATEMENTS)
    return names


def _refuse(reason: str, **options: object) -> None:
    for option, value in options.items():
        if value is not None:
            raise inapplicable(option, reason)


def _require_read(options: Iterable[str], chosen: list[Statement]) -> None:
    for option in sorted(options):
        if not any(option in each.reads for each in chosen):
            names = " or ".join(each.name for each in chosen)
            raise inapplicable(option, f"it has no effect on {names}")


def _merged(
    chosen: list[Statement], shards: list[dict[str, Any]], coverage: str, exhaustive: bool
) -> Verification:
    skipped = {name: reason for s in shards for name, reason in s["skipped"].items()}
    results = []
    for each in chosen:
        parts = [s["found"][each.name] for s in shards if each.name in s["found"]]
        if each.name not in skipped and not any(part["instances"] for part in parts):
            skipped[each.name] = "no class here meets its premise"
        if each.name not in skipped:
            results.append(merge(each, parts, exhaustive))
    if not results:
        raise InputError(
            "; ".join(f"{name} does not apply: {why}" for name, why in skipped.items())
        )
    return Verification(results, skipped, coverage, *_totals(shards))


def _totals(shards: list[dict[str, Any]]) -> tuple[int, int]:
    return sum(s["classes"] for s in shards), sum(s["labelled"] for s in shards)


def _shard(chosen: list[Statement], named: bool, census: Census, settings: Settings, i: int) -> Any:
    return _judge_all(chosen, named, census, census.batch(i, settings))


def _judge_all(
    chosen: list[Statement], named: bool, census: Census | None, batch: Batch
) -> dict[str, Any]:
    found, skipped = {}, {}
    for each in track(chosen if len(batch) else [], "statements", len(chosen)):
        if not named and each.false_on and each.false_on(batch):
            skipped[each.name] = "known to be false here"
        elif census and census.kind == "orbits" and not each.respects_symmetry:
            skipped[each.name] = "it may tell symmetric classes apart, so it runs only by name"
        elif not named and census and census.size > each.most_classes:
            skipped[each.name] = "slow on this many classes"
        else:
            try:
                found[each.name] = judge(each, batch)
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
