"""One statement on one batch, as JSON data; and the merging of such parts into a result."""

import sys
from dataclasses import asdict
from fractions import Fraction
from typing import Any

import numpy as np

from oig.census.instances import instance
from oig.census.verdicts import verdict_of
from oig.measures.batch import QUANTITIES, Batch
from oig.reals import Number, enclose, readable
from oig.theorems.results import Check, Result
from oig.theorems.statements import Comparison, Statement
from oig_solvers.support.errors import unknown

_LARGEST = Fraction(sys.float_info.max)


def judge(statement: Statement, batch: Batch) -> dict[str, Any]:
    for name in statement.quantities:
        if name not in QUANTITIES:
            raise unknown("quantity", name, QUANTITIES)
    case, cases = batch.cases(statement.quantities)
    methods = {batch[name].method: None for name in statement.quantities}
    sampled = any(batch[name].sampled for name in statement.quantities)
    instances = failures = 0
    tightest: dict[str, tuple[list[Any], Comparison, int]] = {}
    ratios: list[tuple[Fraction, int, Number, int]] = []
    for (values, i), count in zip(cases, np.bincount(case).tolist(), strict=True):
        comparisons = statement.comparisons(values)
        instances += count * bool(comparisons)
        failures += count * any(c.fails for c in comparisons)
        for c in comparisons:
            size, holds = int(batch.sizes[i]), not c.fails
            # Smallest counterexamples first; then bounds that say something, by their slack.
            slack = _rough(c.slack)
            rank = [holds, 0 if holds else size, c.vacuous, size == 1, slack, size]
            if c.claim not in tightest or rank < tightest[c.claim][0]:
                tightest[c.claim] = rank, c, i
            methods[c.method] = None
            sampled |= c.is_simulated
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
        "sampled": sampled,
        "checks": checks,
        "ratio": ratio,
    }


def _rough(slack: Number) -> float:
    """Near enough to rank by, and short enough to store."""
    return float(max(-_LARGEST, min(enclose(slack).low, _LARGEST)))


def _check(c: Comparison, batch: Batch, i: int) -> Check:
    reading = f"{readable(c.left)} {c.sign} {readable(c.right)}"
    sides = str(c.left), str(c.right), str(c.slack)
    return Check(c.claim, c.holds, c.fails, c.vacuous, *sides, reading, c.note, *instance(batch, i))


def merge(statement: Statement, parts: list[dict[str, Any]], exhaustive: bool) -> Result:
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
    verdict = verdict_of(failures, exhaustive and not any(part["sampled"] for part in parts))
    vacuous = checks[0].vacuous and not failures
    return Result(statement.name, verdict, vacuous, instances, failures, method, checks, ratio)
