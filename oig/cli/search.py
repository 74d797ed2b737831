"""`oig search`."""

from collections.abc import Iterator
from typing import Any

import click

from oig.census.results import Search
from oig.census.search import search
from oig.cli.census import CENSUS, attributes, resumable
from oig.cli.common import Report, command
from oig.cli.status import DONE, FAILED
from oig.cli.text import columns
from oig.measures.arithmetic import FUNCTIONS
from oig.measures.registry import numeric_measures

Row = tuple[str, str]

_VOCABULARY = (
    f"Quantities: {', '.join(numeric_measures())}. "
    f"Functions: {', '.join(FUNCTIONS)}. All are exact."
)
# The attributes that --json shows.
_SEARCH_KEYS = (
    *("classes", "labelled", "verdict", "failures", "best", "reading"),
    *("example", "arguments", "quantities", "coverage", "exhaustive"),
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
    CENSUS,
    epilog=_VOCABULARY,
)
def search_command(
    points: int, where: str | None, claim: str | None, maximize: str | None, **options: Any
) -> Report:
    """Hunt for a counterexample or an extreme class among all small classes.

    \b
    Examples:
      oig search --points 4 --claim "density <= vc / 2"
      oig search --points 4 --where "vc == 2" --maximize agnostic
      oig search --points 4 --where ample
    """
    with resumable(options["checkpoint"]):
        found = search(points, where=where, claim=claim, maximize=maximize, **options)
    lines = [found.coverage, "", *columns(_search_rows(found, where, claim, maximize))]
    return Report(attributes(found, _SEARCH_KEYS), lines, DONE if found else FAILED)


def _search_rows(
    found: Search, where: str | None, claim: str | None, maximize: str | None
) -> Iterator[Row]:
    if where is not None:
        yield "where", where
    yield "classes", _passed(found)
    example_title = "smallest"
    if claim is not None:
        yield "claim", f"{claim}: {_outcome(found)}"
        example_title = "smallest counterexample"
    if found.reading is not None:
        caveat = "" if found.exhaustive else ", among those sampled"
        yield f"largest {maximize}", found.reading + caveat
        example_title = "attained by"
    if found.example:
        yield example_title, f"oig solve {found.arguments}"
        if found.quantities:
            yield "", ", ".join(f"{name} = {value}" for name, value in found.quantities.items())


def _passed(found: Search) -> str:
    if found.classes:
        return f"{found.classes:,}, standing for {found.labelled:,} labelled"
    if found.exhaustive:
        return "none passes the filter"
    return "none that was sampled passes the filter"


def _outcome(found: Search) -> str:
    if found.verdict == "fails":
        return f"FAILS on {found.failures:,}"
    if found.verdict == "unrefuted":
        return "unrefuted (a sample proves nothing)"
    return "holds" if found.classes else "holds, but vacuously"
