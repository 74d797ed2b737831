"""`oig check`."""

import re
from collections.abc import Iterator, Sequence
from decimal import MAX_EMAX, Context
from fractions import Fraction
from typing import Any

import click

from oig.checker import KINDS, TooCostly, check
from oig.cli.common import FAILED, Report, command
from oig.cli.text import show
from oig.io.text import name_of, read_bytes
from oig_solvers.support.errors import LimitError
from oig_solvers.support.text import about, brief, extent

_MOST_ITEMS = 8  # of a list that is shown whole
_LONGEST = 24  # characters of a name or a loss that is shown whole
_PLAIN = re.compile(r"[\w.+/-]+")  # a name that cannot pass for the text around it
_PAST_FLOATS = 10**300


@command(
    "check",
    click.argument("file"),
    click.option(
        "--no-limit", is_flag=True, help="Go on even if the work far outgrows the file's size."
    ),
    epilog=None,
)
def check_command(file: str, no_limit: bool) -> Report:
    """Re-check a certificate or a JSON lookup table, independently of the solver.

    \b
    Examples:
      oig check proof.json
      python checker.py proof.json    (oig/checker.py, copied anywhere)
    """
    try:
        verdict = check(read_bytes(file, growth=30), limited=not no_limit)
    except TooCostly as error:
        raise LimitError(f"{name_of(file)} was not checked: {error}") from None
    if not verdict["valid"]:
        return Report(verdict, [f"INVALID: {verdict['reason']}"], FAILED)
    explain = _table if "entries" in verdict else _certificate
    return Report(verdict, explain(verdict))


def _table(verdict: dict[str, Any]) -> Iterator[str]:
    error = Fraction(verdict["error"])
    shown = _enormous(error) or show(error)
    yield f"valid table: {verdict['entries']:,} entries, n = {verdict['n']}"
    yield f"worst-case error {shown}, scored on all {verdict['samples']:,} labelled samples"
    yield "NOT checked: whether any learner has a smaller error (optimality)"
    yield from _task(verdict["task"])


def _certificate(verdict: dict[str, Any]) -> Iterator[str]:
    sizes = extent(verdict["vertices"], verdict["edges"])
    yield f"valid certificate: n = {verdict['n']:,}, {sizes}"
    for kind in KINDS:
        if part := verdict.get(kind):
            ends = Fraction(part["lower"]), Fraction(part["upper"])
            lower, upper = (_enormous(end) or brief(end) for end in ends)
            proved = f"is {upper}" if part["value"] else f"lies between {lower} and {upper}"
            yield f"proved: the {kind} optimum {proved}"
            if part["unproved"]:
                yield f"NOT proved: the file's claim that it is {part['unproved']}"
    yield from _task(verdict["task"])


def _task(task: dict[str, Any]) -> Iterator[str]:
    """What the verdict is about, in a few lines however large it is."""
    hypotheses = _count(task["hypotheses"], "hypothesis", "hypotheses")
    points = _count(task["points"], "point", "points")
    labels = _some([_name(label) for label in task["labels"]], "labels")
    partial = "; partial" if task["partial"] else ""
    yield f"class: {hypotheses} on {points}, labels {labels}{partial}"

    if "sample" in task:
        items = [
            _name(point) if copies == 1 else f"{_name(point)}:{copies}"
            for point, copies in task["sample"].items()
        ]
        repeated = sum(copies > 1 for copies in task["sample"].values())
        yield f"sample: {_some(items, f'points, {repeated:,} repeated')}"

    rules = ["agnostic" if task["agnostic"] else "realizable"]
    rules.append("0-1 loss" if task["loss"] is None else "loss matrix")
    if task["list_size"] > 1:
        rules.append(f"lists of {about(task['list_size'])}")
    yield f"setting: {', '.join(rules)}"

    if task["loss"] is not None:
        for label, row in zip(task["labels"][:_MOST_ITEMS], task["loss"], strict=False):
            yield f"loss of predicting {_name(label)}: {_some(list(map(_cut, row)), 'labels')}"
        if len(task["loss"]) > _MOST_ITEMS:
            yield "… (the whole matrix is in --json)"


def _count(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def _some(items: Sequence[str], noun: str) -> str:
    """All the items, or the first few and the last, and how many there are."""
    if len(items) <= _MOST_ITEMS:
        return ", ".join(items)
    return f"{', '.join(items[:3])}, …, {items[-1]} ({len(items):,} {noun})"


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def _name(name: str) -> str:
    """A name from the file. Any but a plain one is quoted, with its control characters escaped."""
    return _cut(name) if _PLAIN.fullmatch(name) else repr(_cut(name))


def _enormous(value: Fraction) -> str | None:
    """An approximation of a value that no float holds, which a file's own losses can give."""
    if abs(value) < _PAST_FLOATS:
        return None
    return f"≈{Context(prec=12, Emax=MAX_EMAX).divide(value.numerator, value.denominator):g}"
