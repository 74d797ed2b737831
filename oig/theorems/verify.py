"""Checking statements on one class or on a census."""

from collections.abc import Iterable
from dataclasses import asdict, fields
from functools import partial
from typing import Any

from oig.classes.hypotheses import HypothesisClass
from oig.classes.labels import declared
from oig.classes.task import SampleLike, read_sample
from oig.files import Source
from oig.learners.named import require_resumable
from oig.pac.plans import probability
from oig.runner import run_shards
from oig.theorems.batch import Batch, Inapplicable
from oig.theorems.census import Census
from oig.theorems.judge import judge, merge
from oig.theorems.results import Verification
from oig.theorems.statements import STATEMENTS, Statement
from oig.theorems.study import Settings
from oig_solvers.limits import InputError, LimitError, unknown
from oig_solvers.progress import track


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
    for key in settings.keys() - {field.name for field in fields(Settings)}:
        raise unknown("setting", key, (field.name for field in fields(Settings)))
    tried = Settings(**settings, seed=seed)
    if (hypotheses is None) == (all_classes is None):
        raise InputError("give either one class, or a number of points for all classes")
    if hypotheses is not None:
        hypotheses = hypotheses if labels is None else hypotheses.with_labels(labels)
        batch = Batch.of(hypotheses, read_sample(hypotheses, sample), tried)
        shards, coverage = (
            [_judge_all(chosen, bool(names), 1, batch)],
            str(batch.universe.hypotheses),
        )
    else:
        assert all_classes is not None
        if sample is not None or tried.distribution is not None:
            raise InputError("a sample or a distribution goes with one class, not with a census")
        if checkpoint is not None:
            require_resumable(tried.learner)
            if any(not each.claim.__module__.startswith("oig.") for each in chosen):
                raise InputError("a checkpoint cannot tell whether your statement has changed")
        census = Census(all_classes, declared(labels or (0, 1)), True, samples, seed)
        job = ["verify", names, asdict(census), vars(tried)]
        shard = partial(_shard, chosen, bool(names), census, tried)
        shards = run_shards(shard, census.shards, "census", job, checkpoint, scheduler)
        coverage = census.coverage(*_totals(shards))
    skipped = {name: reason for s in shards for name, reason in s["skipped"].items()}
    results = []
    for each in chosen:
        parts = [s["found"][each.name] for s in shards if each.name in s["found"]]
        if each.name not in skipped and not any(part["instances"] for part in parts):
            skipped[each.name] = "no class here meets its premise"
        if each.name not in skipped:
            results.append(merge(each, parts))
    if not results:
        raise InputError(
            "; ".join(f"{name} does not apply: {why}" for name, why in skipped.items())
        )
    return Verification(results, skipped, coverage, *_totals(shards))


def _totals(shards: list[dict[str, Any]]) -> tuple[int, int]:
    return sum(s["classes"] for s in shards), sum(s["labelled"] for s in shards)


def _shard(chosen: list[Statement], named: bool, census: Census, settings: Settings, i: int) -> Any:
    return _judge_all(chosen, named, census.size, census.batch(i, settings))


def _judge_all(chosen: list[Statement], named: bool, size: int, batch: Batch) -> dict[str, Any]:
    found, skipped = {}, {}
    for each in track(chosen if len(batch) else [], "statements", len(chosen)):
        if not named and each.false_on and each.false_on(batch):
            skipped[each.name] = "known to be false here"
        elif not named and size > each.most_classes:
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
