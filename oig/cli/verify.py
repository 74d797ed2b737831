"""`oig verify`."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from oig.classes.families import load
from oig.cli.census import CENSUS, attributes, resumable
from oig.cli.common import Report, command
from oig.cli.options import ORDER, READING, SAMPLE, refuse
from oig.cli.status import DONE, FAILED
from oig.cli.tables import TABLE, require_table, write_table
from oig.cli.text import columns
from oig.pac.distributions import Distribution
from oig.theorems.results import Result, Verification
from oig.theorems.statements import statements
from oig.theorems.verify import verify
from oig_solvers.support.text import counted

Row = tuple[str, str]

_LINE_WIDTH = 100
_READING = ("header", "row_names", "transpose", "format", "columns", "merge_similar")
_SUMMARY_WIDTH = 74  # what the statements' names leave of a line

# The attributes that --json shows.
_CHECK_KEYS = (
    *("claim", "holds", "fails", "vacuous", "left", "right", "slack"),
    *("reading", "note", "rows", "arguments"),
)


@command(
    "verify",
    click.argument("names", nargs=-1, metavar="[NAME]..."),
    click.option("--class", "source", metavar="CLASS", help="Check this one class."),
    click.option("--all-classes", type=int, metavar="N", help="Check every class on N points."),
    click.option("--list", "listing", is_flag=True, help="Describe the statements."),
    READING,
    SAMPLE,
    CENSUS,
    click.option("--learner", help="For the PAC statements: as in `oig score`."),
    ORDER,
    click.option("--data", metavar="FILE", help="For the PAC statements: as in `oig pac`."),
    click.option(
        "--n", type=click.IntRange(1), help="For statements on learners: the sample size."
    ),
    click.option("--k", type=click.IntRange(1), help="For the agnostic claims: the prefixes."),
    click.option("--epsilon", metavar="E", help="For the PAC statements (1/5)."),
    click.option("--delta", metavar="D", help="For the PAC statements (1/4)."),
    click.option("--trials", type=click.IntRange(1), help="For simulated statements (30)."),
    click.option("--details", is_flag=True, help="Show the method and both sides of every claim."),
    TABLE,
)
def verify_command(
    names: tuple[str, ...],
    source: str | None,
    listing: bool,
    data: str | None,
    details: bool,
    output: str | None,
    **options: Any,
) -> Report:
    """Check statements on one class, or on every small class.

    With no NAME it runs all that apply, except those known to be false there.

    \b
    Examples:
      oig verify --list
      oig verify --class intervals:4 -o statements.tex
      oig verify lemma19 lemma20 --all-classes 4 --details
      oig verify lemma19 --all-classes 2 --labels 0,1,2
      oig verify density-vc --all-classes 6 --within vc1
      oig verify lemma20 --class constants:1 --sample x1:2000
    """
    if listing:
        others = ("names", "source", "data", "details", "output", *options)
        refuse("--list only describes the statements", *others)
        return _listing(statements())
    require_table(output)
    reading = {key: options.pop(key) for key in _READING}
    if source is None:
        refuse("it goes with --class", "data", *reading)
        with resumable(options["checkpoint"]):
            found = verify(names, **options)
        return _verification_report(found, [], details, output)
    hypotheses = load(source, options.pop("labels"), **reading)
    distribution = None if data is None else Distribution.read(hypotheses, data)
    found = verify(names, hypotheses, distribution=distribution, **options)
    notes = hypotheses.notes
    if distribution is not None:
        notes = [*notes, *(f"data: {note}" for note in distribution.notes)]
    return _verification_report(found, notes, details, output)


def _listing(summaries: dict[str, str]) -> Report:
    rows = []
    for name, summary in summaries.items():
        for number, line in enumerate(textwrap.wrap(summary, _SUMMARY_WIDTH)):
            rows.append((name if number == 0 else "", line))
    return Report({"statements": summaries}, columns(rows))


def _verification_report(
    found: Verification, notes: list[str], details: bool, output: str | None
) -> Report:
    pairs = zip(found.records(), found, strict=True)
    data = {
        "results": [record | _result_details(result) for record, result in pairs],
        **attributes(found, ("skipped", "coverage", "classes", "labelled")),
    }
    lines = [*_verification_lines(found, notes, details), *write_table(found, output)]
    return Report(data, lines, DONE if found else FAILED)


def _result_details(result: Result) -> dict[str, object]:
    return {
        "failures": result.failures,
        "checks": [attributes(check, _CHECK_KEYS) for check in result.checks],
        "ratio": result.ratio,
        "counterexample": result.counterexample,
        "tightest": result.tightest.rows,
    }


def _verification_lines(found: Verification, notes: list[str], details: bool) -> Iterator[str]:
    yield "; ".join([found.coverage, *notes])
    yield ""
    several = found.classes > 1
    headlines = [(each.statement, _outcome(each, several), _claim(each)) for each in found]
    for result, headline in zip(found, columns(headlines), strict=True):
        yield headline
        if details or not result:
            rows = _result_rows(result, several)
            yield from columns((f"  {title}", text) for title, text in rows)
    yield ""
    yield from _skipped_lines(found.skipped)
    if any(result.vacuous for result in found):
        yield "vacuously: the bound is no better than the trivial one."
    if any(result.verdict == "unrefuted" for result in found):
        yield "unrefuted: a sample or a simulation found no counterexample, which proves nothing."
    if not details and any(found):
        yield "--details shows the method and both sides of every claim."
    yield _summary(found)


def _outcome(result: Result, several: bool) -> str:
    text: str = result.verdict if result else "FAILS"
    if several and result.failures:
        text += f" on {result.failures:,} of {result.instances:,} classes"
    elif several:
        text += f" on {counted(result.instances, 'class', 'classes')}"
    return f"{text}, vacuously" if result.vacuous else text


def _claim(result: Result) -> str:
    """The main claim, or one that fails, with what it was checked at or assumes."""
    check = result.tightest
    text = f"{check.claim}  ({check.note})" if check.note else check.claim
    others = len(result.checks) - 1
    return f"{text}; {counted(others, 'more claim')}" if others and result else text


def _summary(found: Verification) -> str:
    verdicts = Counter(result.verdict for result in found)
    vacuous = sum(result.holds and result.vacuous for result in found)
    parts = []
    if verdicts["holds"]:
        held = counted(verdicts["holds"], "holds", "hold")
        parts.append(f"{held} ({vacuous} vacuously)" if vacuous else held)
    if verdicts["unrefuted"]:
        parts.append(f"{verdicts['unrefuted']} unrefuted")
    parts.append(counted(verdicts["fails"], "FAILS", "FAIL") if not found else "none fails")
    skipped = f"; {len(found.skipped)} skipped" if found.skipped else ""
    return f"{counted(len(found), 'statement')}: {', '.join(parts)}{skipped}."


def _result_rows(result: Result, several: bool) -> Iterator[Row]:
    yield "method", result.method
    for check in result.checks:
        yield check.claim, f"{check.reading}  ({check.note})" if check.note else check.reading
    if result.ratio is not None:
        figure = result.ratio["of"]
        yield f"largest {figure}" if several else figure, result.ratio["reading"]
    tightest = result.tightest
    if result.verdict == "fails" and tightest.arguments:
        setting = " --agnostic" if tightest.agnostic else ""
        yield "counterexample", f"oig solve {tightest.arguments}{setting}"
    elif several:
        yield "tightest", tightest.arguments


def _skipped_lines(skipped: dict[str, str]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in skipped.items():
        by_reason.setdefault(reason, []).append(name)
    for reason, names in by_reason.items():
        text = f"Skipped ({reason}): {', '.join(names)}"
        yield textwrap.fill(text, _LINE_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
