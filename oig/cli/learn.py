"""`oig rate`, `oig score`, `oig export` and `oig predict`."""

import re
from collections import Counter
from typing import Any

import click

from oig.classes.task import split, write_sample
from oig.cli.common import OUTPUT, Report, command, tidily
from oig.cli.options import PLOT, TASK, exact, read_task
from oig.cli.text import columns, describe, show
from oig.graphs.rates import MAX_SIZES, RateSearch, require_deterministic
from oig.learners.export import export, writer_for
from oig.learners.named import LEARNERS, as_learner
from oig.learners.scoring import score_on
from oig.learners.tables import load_table, table_size, tabulate
from oig_solvers.limits import InputError, require

N = click.option("--n", type=int, required=True, help="Sample size, counting the test point.")
DETERMINISTIC = click.option(
    "--deterministic", is_flag=True, help="No randomness (realizable only)."
)
LEARNER_HELP = f"{', '.join(LEARNERS)}, TABLE.json or FILE.py:FUNCTION."
_MAX_LISTED = 10_000  # slots of a worst sample that JSON writes out


@command(
    "rate",
    TASK,
    click.option("--n", "sizes", metavar="1..8", help="Sample sizes: 5, 1..8 or 2,4,8."),
    click.option("--epsilon", metavar="E", help="Find the least n with error at most E."),
    DETERMINISTIC,
    PLOT,
)
def rate_command(
    sizes: str | None, epsilon: str | None, deterministic: bool, plot: str | None, **rest: Any
) -> Report:
    """The optimal error for each n, on the worst multiset of points.

    \b
    Examples:
      oig rate thresholds:4 --n 1..8
      oig rate warmuth --n 1..6 --agnostic --plot rate.svg
      oig rate intervals:6 --epsilon 0.1
    """
    target = exact(epsilon, "--epsilon")
    wanted = _sizes(sizes or "1..6") if sizes or target is None else []
    task = read_task(**rest)
    search = RateSearch(task, deterministic)
    least = None if target is None else search.complexity(target)
    rates = search.over(wanted or [n for n in ((least or 1) - 1, least or 1) if n])
    if plot:
        from oig.plots import plot_rates

        with tidily():
            plot_rates(rates, plot)
    data: dict[str, Any] = {"rates": rates.records(), "sample_complexity": least}
    for record, rate in zip(data["rates"], rates, strict=True):
        record["copies"] = {task.hypotheses.points[x]: c for x, c in rate.copies.items()}
        record["sample"] = rate.sample if rate.n <= _MAX_LISTED else None
    kind = "deterministic" if deterministic else "randomized"
    lines = columns([describe(task.hypotheses), ("setting", f"{task}; the best {kind} learner")])
    rows = [(r.n, show(r.value), write_sample(task.hypotheses, r.copies)) for r in rates]
    lines += ["", *columns([("n", "error", "a worst sample"), *rows]), ""]
    lines.append(
        {
            "formula": "Exact by Lemma 19, from counts.",
            "certified": "Exact: every graph searched was certified.",
            "claimed": "Some lower bounds are only CP-SAT's word.",
        }[search.status]
    )
    if least:
        lines.append(f"Sample complexity: the error is at most {target} from n = {least:,} on.")
    return Report(data, lines)


def _sizes(text: str) -> list[int]:
    ranges = []
    for item in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,18})(?:(?:\.\.|-)([0-9]{1,18}))?\s*", item)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise InputError(f"--n takes sizes from 1, as in 5, 1..8 or 2,4,8, not {text!r}")
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    require(sum(map(len, ranges)), MAX_SIZES, "sample sizes")
    return [n for sizes in ranges for n in sizes]


@command("score", TASK, click.option("--learner", required=True, help=LEARNER_HELP), N)
def score_command(learner: str, n: int, **rest: Any) -> Report:
    """A learner's exact worst-case error, and its gap to the optimum.

    A function takes a list of (point, label) pairs and a point. It returns a label, or a dict of
    probabilities.

    \b
    Examples:
      oig score thresholds:4 --learner erm --n 4
      oig score thresholds:4 --agnostic --learner mine.py:predict --n 4
    """
    task = read_task(**rest)
    found = score_on(task, as_learner(task, learner), n)
    data = found.records()[0] | {"sample": [[x, str(y)] for x, y in found.sample]}
    counted = Counter(found.sample).items()
    rows = [
        describe(task.hypotheses),
        ("setting", f"{task}; n = {n}"),
        ("learner", found.learner),
        ("",),
        ("error", show(found.error), "its worst leave-one-out error"),
        ("optimum", show(found.optimum), "the best randomized learner's"),
        ("gap", show(found.gap)),
        ("worst on", ", ".join(f"{x}={y}" + f" (×{c})" * (c > 1) for (x, y), c in counted)),
    ]
    return Report(data, columns(rows))


@command(
    "export",
    TASK,
    N,
    DETERMINISTIC,
    click.option("--learner", default="optimal", help=f"By default optimal. Or {LEARNER_HELP}"),
    click.option(
        "-o", "--output", type=OUTPUT, required=True, help="A .json, .csv, .tex or .py file."
    ),
)
def export_command(n: int, deterministic: bool, learner: str, output: str, **rest: Any) -> Report:
    """Write the optimal learner as a lookup table.

    \b
    Examples:
      oig export thresholds:4 --n 3 -o table.json
      oig export thresholds:4 --n 3 --agnostic -o table.tex
      oig export warmuth --n 4 --deterministic -o learner.py
    """
    task = read_task(**rest)
    if deterministic:
        require_deterministic(task)
        if learner != "optimal":
            raise InputError("--deterministic applies to the optimal learner only")
    size = table_size(task, n)
    writer_for(output, size)
    click.echo(f"The table has {size:,} entries.", err=True)
    table = tabulate(task, as_learner(task, learner + "-deterministic" * deterministic), n)
    with tidily():
        export(table, output)
    rows = [
        describe(task.hypotheses),
        ("learner", f"{table.name}; {task}; n = {n}"),
        ("error", f"{show(table.error)}, the worst leave-one-out error of the entries"),
        ("wrote", output),
    ]
    return Report({"n": n, "entries": size, "error": table.error, "output": output}, columns(rows))


@command(
    "predict",
    click.argument("table"),
    click.option("--train", default="", metavar="x1=0,x3=1", help="The n - 1 training examples."),
    click.option("--at", required=True, metavar="POINT", help="The test point."),
    click.option("--seed", type=click.IntRange(0), help="Also draw one prediction."),
    epilog=None,
)
def predict_command(table: str, train: str, at: str, seed: int | None) -> Report:
    """Look up a prediction in a JSON table.

    \b
    Example:
      oig predict table.json --train x1=0,x3=1 --at x2
    """
    learner, items = load_table(table), [item.rpartition("=") for item in split(train)]
    if not all(point for point, _, _ in items):
        raise InputError("write --train as point=label pairs, such as x1=0,x3=1")
    pairs = [(point.strip(), label) for point, _, label in items]
    law = learner.predict_proba(pairs, at)
    data: dict[str, Any] = {"test": at, "predict": {str(y): p for y, p in law.items()}}
    rows = [(f"P({at} = {y})", show(p)) for y, p in law.items()]
    if seed is not None:
        drawn = learner.predict(pairs, at, seed)
        data["draw"] = [*map(str, drawn)] if isinstance(drawn, tuple) else str(drawn)
        rows.append(("drawn", " ".join(data["draw"]) if isinstance(drawn, tuple) else data["draw"]))
    return Report(data, columns(rows))
