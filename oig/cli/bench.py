"""`oig bench`."""

import click

from oig.arguments import whole
from oig.bench.runs import Run, benchmark
from oig.bench.suites import GENERATORS, SUITES
from oig.cli.common import IMAGE, OUTPUT, Report, command, tidily
from oig.cli.options import PLOT, SEED, refuse
from oig.cli.text import Row, columns
from oig.exact import number
from oig.io.output import suffix_of
from oig_solvers.support.text import about, brief

_HEADING = (
    "instance",
    "edges",
    "engine",
    "status",
    "value",
    "gap",
    "median",
    "spread",
    "peak",
    "start-up",
)
_NOTES = (
    "value: the orientation's largest load. gap: above the best lower bound of any engine.",
    "Times include certification; start-up is building the graph, imports and compiling.",
)


@command(
    "bench",
    click.argument("instances", nargs=-1, metavar="[INSTANCE]..."),
    click.option(
        "--engine",
        "engines",
        multiple=True,
        metavar="E,…",
        help="Names or FILE.py:FUNCTION (push,maxflow,peeling).",
    ),
    click.option(
        "--sizes", default="1e3,1e4,1e5", help="Edges of generated instances (1e3,1e4,1e5)."
    ),
    click.option("--fractional", is_flag=True, help="Time the exact density instead."),
    click.option("--repeat", type=click.IntRange(1, 1000), default=3, help="Timed runs (3)."),
    click.option(
        "--time-limit", type=click.FloatRange(0), default=20.0, metavar="S", help="A run (20)."
    ),
    click.option(
        "--memory-limit", type=click.FloatRange(0), default=4.0, metavar="GiB", help="A run (4)."
    ),
    SEED,
    click.option("-o", "--output", type=OUTPUT, help="Write the rows: .csv or .json."),
    PLOT,
    click.option("--profile", type=IMAGE, help="Draw a performance profile."),
    epilog=f"INSTANCE is a suite ({', '.join(SUITES)}; by default classes), one of its families "
    f"({', '.join(GENERATORS)}), a graph file, realizable:CLASS or agnostic:CLASS.",
)
def bench_command(
    instances: tuple[str, ...],
    engines: tuple[str, ...],
    sizes: str,
    output: str | None,
    plot: str | None,
    profile: str | None,
    seed: int | None,
    fractional: bool,
    repeat: int,
    time_limit: float,
    memory_limit: float,
) -> Report:
    """Time engines on instances, each in its own process, and validate every answer.

    \b
    Examples:
      oig bench
      oig bench graphs --engine push,maxflow --sizes 1e4,1e5,1e6 --plot scaling.svg
      oig bench roads.graph --engine push,mine.py:orient -o times.csv
    """
    if output:
        suffix_of(output, (".csv", ".json"))
    if instances and not any(name in SUITES or name in GENERATORS for name in instances):
        refuse("no instance is generated", "sizes", "seed")
    named = [name.strip() for group in engines for name in group.split(",")]
    edges = [whole(number(size, "a size"), "a size") for size in sizes.split(",")]
    with tidily():
        found = benchmark(
            instances or "classes",
            named or None,
            sizes=edges,
            fractional=fractional,
            repeat=repeat,
            time_limit=time_limit,
            memory_limit=memory_limit,
            seed=seed or 0,
        )
        if output:
            found.write(output)
        if plot or profile:
            from oig.plots import plot_profile, plot_scaling

            if plot:
                plot_scaling(found, plot)
            if profile:
                plot_profile(found, profile)
    table = columns([_HEADING, *map(_row, found.runs)])
    return Report(found.document(), [*table, "", *_NOTES])


def _row(run: Run) -> Row:
    job = (run.instance, about(run.edges), run.engine)
    if run.median is None:
        return (*job, f"{run.status}: {run.detail}" if run.detail else run.status)
    spread = f"{_ms(min(run.seconds))}–{_ms(max(run.seconds))}"
    costs = (f"{_ms(run.median)} ms", spread, f"{run.peak_mib} MiB", f"{run.startup:.2f} s")
    figures = (None if each is None else brief(each) for each in (run.upper, run.gap))
    return (*job, run.status, *figures, *costs)


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:.3g}" if seconds < 0.1 else f"{seconds * 1000:,.0f}"
