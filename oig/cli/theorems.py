"""`oig info`, `oig verify` and `oig search`."""

import textwrap
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from typing import Any

import click

from oig.census.expressions import FUNCTIONS, NAMES
from oig.census.search import Search, search
from oig.cli.common import FAILED, Report, command, tidily, together
from oig.cli.options import CLASS, LONG_RUN, ORDER, READING, SAMPLE, SEED, read_class, refuse
from oig.cli.text import columns, describe, show
from oig.measures.info import info
from oig.pac.distributions import Distribution
from oig.theorems.results import Result, Verification
from oig.theorems.statements import STATEMENTS
from oig.theorems.verify import verify

CENSUS = together(
    click.option(
        "--samples", type=click.IntRange(1), help="Random classes, where there are too many (200)."
    ),
    SEED,
    LONG_RUN,
)


@command("info", CLASS, SAMPLE)
def info_command(sample: str | None, **reading: Any) -> Report:
    """Dimensions with their witnesses, and Rademacher complexity.

    \b
    Examples:
      oig info intervals:8
      oig info hexagon --json
    """
    hypotheses = read_class(**reading)
    found = info(hypotheses, sample)
    labels = [str(label) for label in hypotheses.labels]
    data = {"hypotheses": len(hypotheses), "points": len(hypotheses.points), "labels": labels}
    titles = ("VC", "Natarajan", "DS", "graph", "Littlestone")
    rows: list[tuple[object, ...]] = [describe(hypotheses), ("",)]
    for title, (name, value) in zip(titles, found.dimensions.items(), strict=True):
        witness, said = found.witnesses[name], f"not given: {found.missing.get(name)}"
        if value is not None:
            said = str(value)
            if value and "points" in witness:
                said += f", on {', '.join(witness['points'])}"
            elif value:
                said += f", by a tree from {witness['point']} (whole in --json)"
        rows.append((title, said))
    for name in ("rademacher", "maximum", "ample"):
        fact = getattr(found, name)
        said = f"not given: {found.missing.get(name)}"
        if fact is not None:
            said = ("no", "yes")[fact] if isinstance(fact, bool) else show(fact)
        rows.append((name.replace("rade", "Rade"), said))
    return Report(data | asdict(found), columns(rows))


def _resumable(census: bool, checkpoint: str | None) -> AbstractContextManager[None]:
    advice = (
        "; the same command resumes" if checkpoint else "; --checkpoint FILE would let it resume"
    )
    return tidily(advice) if census else nullcontext()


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
)
def verify_command(
    names: tuple[str, ...], source: str | None, listing: bool, data: str | None, **rest: Any
) -> Report:
    """Check statements on one class, or on every small class.

    With no NAME it runs all that apply, except those known to be false there.

    \b
    Examples:
      oig verify --list
      oig verify lemma19 lemma20 --all-classes 4
      oig verify lemma19 --all-classes 2 --labels 0,1,2
      oig verify lemma20 --class constants:1 --sample x1:2000
    """
    if listing:
        refuse("--list only describes the statements", "names", "source", "data", *rest)
        summaries = {name: each.summary for name, each in STATEMENTS.items()}
        rows = [
            (name * (i == 0), line)
            for name, text in summaries.items()
            for i, line in enumerate(textwrap.wrap(text, 74))
        ]
        return Report({"statements": summaries}, columns(rows))
    reading = {key: rest.pop(key) for key in ("header", "row_names", "transpose")}
    if source is None:
        refuse("it goes with --class", "data", *reading)
    hypotheses = None if source is None else read_class(source, rest.pop("labels"), **reading)
    if data is not None and hypotheses is not None:
        rest["distribution"] = Distribution.read(hypotheses, data)
    with _resumable(source is None, rest["checkpoint"]):
        found = verify(
            names, hypotheses, **{key: value for key, value in rest.items() if value is not None}
        )
    results = [
        record
        | asdict(result)
        | {"counterexample": result.counterexample, "tightest": result.tightest.rows}
        for record, result in zip(found.records(), found, strict=True)
    ]
    lines = _verdicts(found, [] if hypotheses is None else hypotheses.notes)
    return Report(vars(found) | {"results": results}, lines, 0 if found else FAILED)


def _verdicts(found: Verification, notes: list[str]) -> Iterator[str]:
    yield "; ".join([found.coverage, *notes])
    for result in found:
        yield ""
        yield from _verdict(result, several=found.classes > 1)
    reasons: dict[str, list[str]] = {}
    for name, reason in found.skipped.items():
        reasons.setdefault(reason, []).append(name)
    yield from [""] * bool(reasons)
    for reason, names in reasons.items():
        yield textwrap.fill(
            f"Skipped ({reason}): {', '.join(names)}",
            100,
            subsequent_indent="  ",
            break_on_hyphens=False,
        )


def _verdict(result: Result, several: bool) -> Iterator[str]:
    where = f" on {result.failures:,} of" if result.failures else " on"
    where = f"{where} {result.instances:,} classes" if several else ""
    vacuous = ", but vacuously: the bound is no better than the trivial one" * result.vacuous
    if result.verdict == "unrefuted":
        where += " (a sample or a simulation proves nothing)"
    yield f"{result.statement}: {result.verdict if result else 'FAILS'}{where}{vacuous}"
    rows = [("  method", result.method)]
    for check in result.checks:
        rows.append((f"  {check.claim}", check.reading + f"  ({check.note})" * bool(check.note)))
    if result.ratio:
        rows.append((f"  {'largest ' * several}{result.ratio['of']}", result.ratio["reading"]))
    if not result and result.tightest.arguments:
        setting = " --agnostic" * ("Φ" in result.tightest.claim)
        rows.append(("  counterexample", f"oig solve {result.tightest.arguments}{setting}"))
    elif several:
        rows.append(("  tightest", result.tightest.arguments))
    yield from columns(rows)


@command(
    "search",
    click.option(
        "--points", type=int, required=True, metavar="N", help="Visit the classes on N points."
    ),
    click.option("--where", metavar="EXPR", help="Keep only the classes for which this is true."),
    click.option("--claim", metavar="EXPR", help="Find its smallest counterexample."),
    click.option("--maximize", metavar="EXPR", help="Find the class where this is largest."),
    click.option("--labels", metavar="A,B,…", help="The label set (0,1)."),
    CENSUS,
    epilog=f"Quantities: {', '.join(NAMES)}. Functions: {', '.join(FUNCTIONS)}. All are exact.",
)
def search_command(points: int, **rest: Any) -> Report:
    """Hunt for a counterexample or an extreme class among all small classes.

    \b
    Examples:
      oig search --points 4 --claim "density <= vc / 2"
      oig search --points 4 --where "vc == 2" --maximize agnostic
      oig search --points 4 --where ample
    """
    with _resumable(True, rest["checkpoint"]):
        found = search(points, **rest)
    rows = [("classes", f"{found.classes:,}, standing for {found.labelled:,} labelled")]
    if not found.classes:
        rows = [
            ("classes", f"none{'' if found.exhaustive else ' that was sampled'} passes the filter")
        ]
    rows = [("where", rest["where"]), *rows] if rest["where"] else rows
    title = "smallest"
    if found.verdict:
        rows.append(("claim", f"{rest['claim']}: {_outcome(found)}"))
        title = "smallest counterexample"
    if found.reading:
        caveat = "" if found.exhaustive else ", among those sampled"
        rows.append((f"largest {rest['maximize']}", found.reading + caveat))
        title = "attained by"
    if found.example:
        rows.append((title, f"oig solve {found.arguments}"))
        if found.quantities:
            rows.append(("", ", ".join(f"{k} = {v}" for k, v in found.quantities.items())))
    return Report(
        asdict(found), [found.coverage, "", *columns(rows)], FAILED * bool(found.failures)
    )


def _outcome(found: Search) -> str:
    if found.verdict == "fails":
        return f"FAILS on {found.failures:,}"
    if found.verdict == "unrefuted":
        return "unrefuted (a sample proves nothing)"
    return "holds" if found.classes else "holds, but vacuously"
