"""Several statements on one class or on a census: which of them run, and what they add up to."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from oig.census.sources import Census, Tally
from oig.measures.batch import Batch, Inapplicable
from oig.theorems.judge import Judge, Judgement
from oig.theorems.results import Verification
from oig.theorems.study import Settings
from oig_solvers.support.errors import InputError, LimitError
from oig_solvers.support.progress import track


class VerifyPart(NamedTuple):
    """What one shard found. Checkpoints store it."""

    visited: Tally
    judgements: dict[str, Judgement]  # by statement
    skipped: dict[str, str]  # the other statements, with the reasons


@dataclass(frozen=True)
class Panel:
    judges: list[Judge]
    by_name: bool  # whether the user chose them, so that each has to run
    settings: Settings
    census: Census | None  # None for one class

    def examine(self, batch: Batch) -> VerifyPart:
        part = VerifyPart(Tally.of(batch), {}, {})
        if not len(batch):
            return part
        batch = replace(batch, settings=self.settings)
        for judge in track(self.judges, "statements", len(self.judges)):
            name = judge.statement.name
            reason = None if self.by_name else self._reason_to_skip(judge, batch)
            if reason is not None:
                part.skipped[name] = reason
                continue
            try:
                part.judgements[name] = judge.judge(batch)
            except (Inapplicable, LimitError) as error:
                if self.by_name:
                    raise type(error)(f"{name}: {error}") from None
                part.skipped[name] = str(error)
        return part

    def _reason_to_skip(self, judge: Judge, batch: Batch) -> str | None:
        statement = judge.statement
        if statement.false_on is not None and statement.false_on(batch.universe.hypotheses):
            return "known to be false here"
        if self.census is None:
            return None
        if self.census.is_up_to_symmetry and not judge.is_invariant:
            return "it may tell symmetric classes apart, so it runs only by name"
        if statement.most_classes is not None and self.census.size > statement.most_classes:
            return "slow on this many classes"
        return None

    def merge(self, parts: list[VerifyPart], coverage: str) -> Verification:
        is_exhaustive = self.census is None or self.census.is_exhaustive
        skipped = {name: reason for part in parts for name, reason in part.skipped.items()}
        results = []
        for judge in self.judges:
            name = judge.statement.name
            if name in skipped:
                continue
            judgements = [part.judgements[name] for part in parts if name in part.judgements]
            if any(each.instances for each in judgements):
                results.append(judge.merge(judgements, is_exhaustive))
            else:
                skipped[name] = "no class here meets its premise"
        if not results:
            reasons = [f"{name} does not apply: {reason}" for name, reason in skipped.items()]
            raise InputError("; ".join(reasons))
        visited = Tally.total(part.visited for part in parts)
        return Verification(results, skipped, coverage, visited.classes, visited.labelled)
