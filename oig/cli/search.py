"""`oig search`."""

import shlex
from collections.abc import Iterator
from typing import Any

import click

from oig.census.expressions import Expression
from oig.census.results import Example, Search
from oig.census.sat import SYMMETRIES
from oig.census.search import METHODS, search
from oig.cli.census import CENSUS, attributes, resumable
from oig.cli.common import Report, command
from oig.cli.options import SECONDS
from oig.cli.status import DONE, FAILED
from oig.cli.tables import TABLE, require_table, write_table
from oig.cli.text import columns
from oig.measures.arithmetic import FUNCTIONS
from oig.measures.rates import RATES
from oig.measures.registry import numeric_measures
from oig_solvers.support.text import counted

Row = tuple[str, str]

_VOCABULARY = (
    f"Quantities: {', '.join([*numeric_measures(), *(f'{name}(N)' for name in RATES)])}. "
    f"Functions: {', '.join(FUNCTIONS)}. All are exact."
)
_OF_AGNOSTIC_GRAPHS = ("agnostic", "whole", "agnostic_rate")
# The attributes that --json shows.
_SEARCH_KEYS = (
    *("classes", "labelled", "verdict", "failures", "best", "reading"),
    *("example", "arguments", "quantities", "coverage", "exhaustive", "method"),
)


@command(
    "search",
    click.option(
        "--points", type=int, required=True, metavar="N", help="Visit the classes on N points."
    ),
    click.option("--where", metavar="EXPR", help="Keep only the classes for which this is true."),
    click.option("--claim", metavar="EXPR", help="Find its smallest counterexample."),
    click.option("--maximize", metavar="EXPR", help="Find the class where this is largest."),
    click.option("--labels", metavar="A,B,…", help="The label set (0,1)."),
    click.option(
        "--loss",
        default="zero-one",
        metavar="NAME|FILE",
        help="For rate and agnostic_rate: zero-one (the default), absolute, squared, or a file.",
    ),
    click.option(
        "--method",
        type=click.Choice(list(METHODS)),
        help="By default a census where one visits every class, and else annealing.",
    ),
    click.option(
        "--symmetry", type=click.Choice(SYMMETRIES), help="With sat: only classes that have it."
    ),
    click.option("--top", type=click.IntRange(1), metavar="K", help="List the best K examples."),
    click.option(
        "--time-limit",
        type=SECONDS,
        metavar="S",
        help="Anneal for this long, or else give up then.",
    ),
    CENSUS,
    TABLE,
    epilog=_VOCABULARY,
)
def search_command(
    points: int,
    where: str | None,
    claim: str | None,
    maximize: str | None,
    output: str | None,
    **options: Any,
) -> Report:
    """Hunt for a counterexample or an extreme class, by a census, annealing or SAT.

    \b
    Examples:
      oig search --points 4 --claim "density <= vc / 2"
      oig search --points 4 --where "vc == 2" --maximize agnostic
      oig search --points 4 --where ample --top 3
      oig search --points 8 --where "vc == 2" --maximize density
      oig search --points 5 --method sat --symmetry cyclic --claim "least_teaching <= vc"
    """
    require_table(output)
    with resumable(options["checkpoint"]):
        found = search(points, where=where, claim=claim, maximize=maximize, **options)
    setting = _setting(claim or maximize or where, options["loss"])
    rows = list(_search_rows(found, where, claim, maximize, setting))
    if options["loss"] != "zero-one":
        rows.insert(0, ("loss of the rates", options["loss"]))
    lines = [found.coverage, "", *columns(rows), *write_table(found, output)]
    document = attributes(found, _SEARCH_KEYS)
    document["top"] = [example._asdict() for example in found.top]
    return Report(document, lines, DONE if found else FAILED)


def _setting(question: str | None, loss: str) -> list[str]:
    """The options with which `oig solve` takes the graph that the question is about."""
    measures = Expression(question).measures if question else {}
    is_agnostic = any(name.partition("(")[0] in _OF_AGNOSTIC_GRAPHS for name in measures)
    setting = ["--agnostic"] if is_agnostic else []
    if loss != "zero-one":
        setting.append(shlex.quote(f"--loss={loss}"))
    return setting


def _search_rows(
    found: Search, where: str | None, claim: str | None, maximize: str | None, setting: list[str]
) -> Iterator[Row]:
    if where is not None:
        yield "where", where
    if found.method == "sat":
        yield from _solver_rows(found, claim, setting)
        return
    yield "classes", _passed(found)
    example_title = "smallest"
    if claim is not None:
        yield "claim", f"{claim}: {_outcome(found)}"
        example_title = "smallest counterexample"
    if found.reading is not None:
        caveat = "" if found.exhaustive else f", among those {_visited(found)}"
        yield f"largest {maximize}", found.reading + caveat
        example_title = "attained by"
    elif found.method == "anneal":
        example_title += " found"
    for place, example in enumerate(found.top, 1):
        if place == 1:
            yield from _example_rows(example_title, example, setting)
        elif example.reading is None:
            yield from _example_rows(f"number {place}", example, setting)
        else:
            yield f"number {place}", example.reading
            yield from _example_rows("", example, setting)


def _solver_rows(found: Search, claim: str | None, setting: list[str]) -> Iterator[Row]:
    if claim is not None:
        outcome = "FAILS" if found.top else "unrefuted (a solver's word proves nothing)"
        yield "claim", f"{claim}: {outcome}"
    for example in found.top:
        yield from _example_rows(counted(len(example.rows), "row"), example, setting)
    if not found.top:
        yield "class", "none, on the solver's word"


def _example_rows(title: str, example: Example, setting: list[str]) -> Iterator[Row]:
    yield title, " ".join(["oig solve", example.arguments, *setting])
    if example.quantities:
        yield "", ", ".join(f"{name} = {value}" for name, value in example.quantities.items())


def _visited(found: Search) -> str:
    return "tried" if found.method == "anneal" else "sampled"


def _passed(found: Search) -> str:
    if not found.classes:
        among = "" if found.exhaustive else f" that was {_visited(found)}"
        return f"none{among} passes the filter"
    if found.method == "anneal":
        return f"{found.classes:,} measured, with repeats"
    return f"{found.classes:,}, standing for {found.labelled:,} labelled"


def _outcome(found: Search) -> str:
    if found.verdict == "fails":
        return f"FAILS on {counted(found.failures, 'class', 'classes')}"
    if found.verdict == "unrefuted":
        what = "annealing" if found.method == "anneal" else "a sample"
        return f"unrefuted ({what} proves nothing)"
    return "holds" if found.classes else "holds, but vacuously"
