"""`oig bench`."""

from fractions import Fraction

import click

from oig.arguments import whole
from oig.bench.program import LAYOUTS, split_engines
from oig.bench.runs import Benchmark, Run, Summary, benchmark
from oig.bench.suites import GENERATORS, SUITES
from oig.cli.common import IMAGE, OUTPUT, Report, command, tidily
from oig.cli.options import PLOT, SEED, refuse
from oig.cli.text import Row, columns
from oig.exact import number
from oig.io.output import suffix_of
from oig_solvers.support.text import about, counted, rounded

_JOB = ("instance", "edges", "engine", "status", "value", "gap")
_COSTS = ("wall", "±", "cpu", "own", "speed-up", "MiB")
_NONE = "-"
_WIDEST_FRACTION = 15  # characters
_VALUE_DIGITS = 9
_GAP_DIGITS = 3


@command(
    "bench",
    click.argument("instances", nargs=-1, metavar="[INSTANCE]..."),
    click.option(
        "--engine",
        "engines",
        multiple=True,
        metavar="E,…",
        help="Names, FILE.py:FUNCTION or '[LABEL=]run:PROGRAM {graph} {answer}' "
        "(push,maxflow,peeling). Speed-ups are against the first.",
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
    f"({', '.join(GENERATORS)}), a graph file, a folder of those, realizable:CLASS or "
    "agnostic:CLASS.\n\n"
    "A program gets {graph} as a line `u v` for each edge, with vertices from 0; or "
    f"{{graph.FORMAT}} as one of {', '.join(LAYOUTS)}; or with `< {{graph}}` on standard input. "
    "It writes to {answer}, or else prints, any of these lines: `TAIL HEAD [CHANCE]` for each "
    "edge, `subset V V …`, `value X`, `seconds T`.",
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
      oig bench my_graphs/ hard --engine push,heiorient --engine 'run:./solver {graph} {answer}'
    """
    if output:
        suffix_of(output, (".csv", ".json"))
    if instances and not any(name in SUITES or name in GENERATORS for name in instances):
        refuse("no instance is generated", "sizes", "seed")
    named = [name for group in engines for name in split_engines(group)]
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
    return Report(found.document(), _lines(found))


def _lines(found: Benchmark) -> list[str]:
    table = columns([(*_JOB, *_COSTS), *map(_row, found.runs)])
    legend = ["Times are medians in ms; ± is half their range; own is what the engine reports."]
    if len(found.summaries) > 1:
        baseline = found.runs[0].label
        legend += [
            f"speed-up: {baseline}'s time over this one's, each by its own clock if it has one, "
            "else by the wall.",
            "",
            *columns(map(_summary_row, found.summaries)),
        ]
    notes = [*_remarks(found), *found.notes]
    return [*table, "", *legend, *([""] if notes else []), *notes]


def _row(run: Run) -> Row:
    job = (run.instance, about(run.edges), run.label)
    if run.median is None:
        return (*job, f"{run.status}: {run.detail}" if run.detail else run.status)
    gap = _NONE if run.gap is None else _gap(run.gap)
    spread = (max(run.seconds) - min(run.seconds)) / 2 / run.median
    times = (_ms(run.median), f"{spread:.0%}", _ms(run.cpu), _ms(run.reported))
    return (*job, run.status, _value(run), gap, *times, _times(run.speedup), run.peak_mib or _NONE)


def _value(run: Run) -> str:
    """What the status is about: its word, the load of its orientation, or its subset's density."""
    if run.value is not None and (run.status == "wrong" or run.lower is None):
        return run.value
    is_by_subset = run.upper is None or (run.optimal and run.optimum != run.upper)
    bound = run.lower if is_by_subset else run.upper
    assert bound is not None
    sign = "≥" if is_by_subset and not run.optimal else ""
    return sign + _short(bound)


def _gap(gap: Fraction) -> str:
    return str(gap) if gap.is_integer() else f"≈{rounded(gap, _GAP_DIGITS)}"


def _short(value: Fraction) -> str:
    text = str(value)
    return text if len(text) <= _WIDEST_FRACTION else f"≈{rounded(value, _VALUE_DIGITS)}"


def _summary_row(summary: Summary) -> Row:
    solved = f"optimal on {summary.optimal} of {summary.instances}"
    if summary.speedup is None:
        return summary.label, solved
    mean = f"speed-up {_times(summary.speedup)}"
    if summary.wall_speedup != summary.speedup:
        mean += f" ({_times(summary.wall_speedup)} by the wall)"
    return summary.label, solved, f"{mean}, geometric mean of {summary.compared}"


def _remarks(found: Benchmark) -> list[str]:
    """The details of runs whose rows have no room for them, once for all that share one."""
    instances: dict[tuple[str, str], list[str]] = {}
    for run in found.runs:
        if run.detail and run.median is not None:
            instances.setdefault((run.label, run.detail), []).append(run.instance)
    return [
        f"{label} on {names[0] if len(names) == 1 else counted(len(names), 'instance')}: {detail}"
        for (label, detail), names in instances.items()
    ]


def _times(ratio: float | None) -> str:
    return _NONE if ratio is None else f"{_three_digits(ratio)}×"


def _ms(seconds: float | None) -> str:
    return _NONE if seconds is None else _three_digits(seconds * 1000)


def _three_digits(amount: float) -> str:
    return f"{amount:.3g}" if amount < 100 else f"{amount:,.0f}"
