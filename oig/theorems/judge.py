"""One statement on one batch; and the merging of such judgements into a result."""

import sys
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from oig.census.verdicts import verdict_of
from oig.measures.batch import Batch
from oig.measures.declaration import Measure
from oig.measures.instances import instance
from oig.measures.registry import measure_named
from oig.reals import Number, enclose, readable
from oig.theorems.comparisons import Comparison
from oig.theorems.results import Check, Ratio, Result
from oig.theorems.statements import Statement

_LARGEST_FLOAT = Fraction(sys.float_info.max)


class Rank(NamedTuple):
    """Least for the instance to show: a smallest counterexample, or else the tightest bound."""

    survives: bool
    failing_size: int  # 0 if it survives
    vacuous: bool
    is_one_row: bool  # such a class meets most bounds exactly, and says nothing
    slack: float  # near enough to rank by, and short enough to store
    size: int


class Tightest(NamedTuple):
    rank: Rank
    check: Check


class LargestRatio(NamedTuple):
    value: Number
    arguments: str


class Judgement(NamedTuple):
    """What one batch says of one statement. Checkpoints store it."""

    instances: int
    failures: int
    methods: list[str]
    sampled: bool  # whether something was sampled or simulated, so that nothing is proved
    tightest: dict[str, Tightest]  # by claim
    ratio: LargestRatio | None


class _Seen(NamedTuple):
    """A comparison, with the smallest class of the batch on which it came out so."""

    comparison: Comparison
    rank: Rank
    smallest: int


class Judge:
    """A statement with its measures, which a worker's own registry may lack."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.measures: dict[str, Measure] = {
            name: measure_named(name) for name in statement.parameters
        }

    @property
    def is_invariant(self) -> bool:
        """Whether one class of an orbit speaks for all."""
        doubtful = {name for name, each in self.measures.items() if not each.invariant}
        if self.statement.invariant:
            doubtful.discard("hypotheses")
        return not doubtful

    def judge(self, batch: Batch) -> Judgement:
        columns = {name: each.column(batch) for name, each in self.measures.items()}
        _, cases = batch.cases(columns)
        instances = 0
        failures = 0
        seen: list[_Seen] = []
        for case in cases:
            size = int(batch.sizes[case.smallest])
            comparisons = self.statement.comparisons(case.values)
            here = [_Seen(each, _rank(each, size), case.smallest) for each in comparisons]
            if here:
                instances += case.classes
            if not all(each.rank.survives for each in here):
                failures += case.classes
            seen += here

        methods = [column.method for column in columns.values()]
        methods += [each.comparison.method for each in seen]
        is_sampled = any(column.sampled for column in columns.values())
        is_simulated = any(each.comparison.is_simulated for each in seen)
        return Judgement(
            instances,
            failures,
            _distinct(methods),
            is_sampled or is_simulated,
            _tightest(batch, seen),
            _largest_ratio(batch, seen),
        )

    def merge(self, parts: list[Judgement], exhaustive: bool) -> Result:
        """The result over the batches, of which some class must meet the premise."""
        checks = []
        for claim in _distinct_claims(parts):
            rivals = [part.tightest[claim] for part in parts if claim in part.tightest]
            checks.append(min(rivals, key=lambda each: each.rank).check)
        ratios = [part.ratio for part in parts if part.ratio is not None]
        ratio = max(ratios, key=lambda each: enclose(each.value).low, default=None)
        failures = sum(part.failures for part in parts)
        is_sampled = any(part.sampled for part in parts)
        is_proof = exhaustive and not is_sampled
        methods = _distinct(method for part in parts for method in part.methods)
        return Result(
            statement=self.statement.name,
            verdict=verdict_of(failures, is_proof),
            vacuous=checks[0].vacuous and not failures,
            instances=sum(part.instances for part in parts),
            failures=failures,
            method="; ".join(methods) or "counting",
            checks=checks,
            ratio=None if ratio is None else self._ratio_as_text(ratio),
            ratio_value=None if ratio is None else ratio.value,
            is_sampled=is_sampled,
        )

    def _ratio_as_text(self, ratio: LargestRatio) -> Ratio:
        return Ratio(
            of=self.statement.ratio,
            value=str(ratio.value),
            reading=readable(ratio.value),
            arguments=ratio.arguments,
        )


def _distinct(methods: Iterable[str]) -> list[str]:
    """Those that say something, in the order of their first use."""
    return [method for method in dict.fromkeys(methods) if method]


def _distinct_claims(parts: list[Judgement]) -> list[str]:
    return list(dict.fromkeys(claim for part in parts for claim in part.tightest))


def _rank(comparison: Comparison, size: int) -> Rank:
    fails = comparison.fails
    slack = enclose(comparison.slack).low
    return Rank(
        survives=not fails,
        failing_size=size if fails else 0,
        vacuous=comparison.vacuous,
        is_one_row=size == 1,
        slack=float(max(-_LARGEST_FLOAT, min(slack, _LARGEST_FLOAT))),
        size=size,
    )


def _tightest(batch: Batch, seen: list[_Seen]) -> dict[str, Tightest]:
    least: dict[str, _Seen] = {}
    for each in seen:
        claim = each.comparison.claim
        if claim not in least or each.rank < least[claim].rank:
            least[claim] = each
    return {claim: Tightest(each.rank, _check(batch, each)) for claim, each in least.items()}


def _check(batch: Batch, seen: _Seen) -> Check:
    comparison = seen.comparison
    found = instance(batch, seen.smallest)
    return Check(
        claim=comparison.claim,
        holds=comparison.holds,
        fails=comparison.fails,
        vacuous=comparison.vacuous,
        left_value=comparison.left,
        right_value=comparison.right,
        slack_value=comparison.slack,
        reading=f"{readable(comparison.left)} {comparison.sign} {readable(comparison.right)}",
        note=comparison.note,
        rows=found.rows,
        arguments=found.arguments,
        agnostic=comparison.agnostic,
    )


def _largest_ratio(batch: Batch, seen: list[_Seen]) -> LargestRatio | None:
    """On the class with the fewest rows, among ties."""
    ratios = [(each.comparison.ratio, each) for each in seen if each.comparison.ratio is not None]
    if not ratios:
        return None

    def merit(entry: tuple[Number, _Seen]) -> tuple[Fraction, int]:
        ratio, each = entry
        return enclose(ratio).low, -each.rank.size

    ratio, best = max(ratios, key=merit)
    return LargestRatio(ratio, instance(batch, best.smallest).arguments)
