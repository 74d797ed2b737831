"""`oig rate`, `oig score`, `oig export` and `oig predict`."""

import re
from collections import Counter
from typing import Any

import click

from oig.classes.task import split, write_sample
from oig.cli.common import OUTPUT, Report, command, tidily
from oig.cli.options import ORDER, PLOT, TASK, TIME_LIMIT, exact, read_task
from oig.cli.text import columns, describe, show
from oig.graphs.rates import MAX_SIZES, RateSearch, require_deterministic
from oig.learners.export import export, writer_for
from oig.learners.named import LEARNERS, as_learner, in_order
from oig.learners.scoring import score_on
from oig.learners.tables import load_table, table_size, tabulate
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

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
    TIME_LIMIT,
)
def rate_command(
    sizes: str | None,
    epsilon: str | None,
    deterministic: bool,
    plot: str | None,
    time_limit: float | None,
    **rest: Any,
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
    with within(Deadline.after(time_limit)):
        least = None if target is None else search.complexity(target)
        rates = search.over(wanted or [n for n in ((least or 1) - 1, least or 1) if n])
    if plot:
        from oig.plots import plot_rates

        with tidily():
            plot_rates(rates, plot)
    data: dict[str, Any] = {"rates": rates.records(), "sample_complexity": least}
    data["sample_complexity_status"] = least and least.status
    for record, rate in zip(data["rates"], rates, strict=True):
        record["copies"] = {task.hypotheses.points[x]: c for x, c in rate.copies.items()}
        record["sample"] = rate.sample if rate.n <= _MAX_LISTED else None
    kind = "deterministic" if deterministic else "randomized"
    lines = columns([describe(task.hypotheses), ("setting", f"{task}; the best {kind} learner")])
    rows = [
        (r.n, _marked(show(r.value), r.status), write_sample(task.hypotheses, r.copies))
        for r in rates
    ]
    lines += ["", *columns([("n", task.error, "a worst sample"), *rows]), ""]
    if any(rate.status == "claimed" for rate in rates):
        lines.append(
            "claimed: a learner attains it, but that none does better is only CP-SAT's word."
        )
    elif task.is_cube:
        lines.append("Exact by Lemma 19, from counts.")
    else:
        lines.append("Exact: each value is certified.")
    if least:
        reached = f"the {task.error} is at most {target} from n = {least:,} on"
        lines.append(f"Sample complexity: {_marked(reached, least.status)}.")
    return Report(data, lines)


def _marked(text: str, status: str) -> str:
    return f"{text}, claimed" if status == "claimed" else text


def _sizes(text: str) -> list[int]:
    ranges = []
    for item in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,18})(?:(?:\.\.|-)([0-9]{1,18}))?\s*", item)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise InputError(f"--n takes sizes from 1, as in 5, 1..8 or 2,4,8, not {text!r}")
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    require(sum(map(len, ranges)), MAX_SIZES, "sample sizes")
    return [n for sizes in ranges for n in sizes]


@command(
    "score", TASK, click.option("--learner", required=True, help=LEARNER_HELP), ORDER, N, TIME_LIMIT
)
def score_command(
    learner: str, order: str | None, n: int, time_limit: float | None, **rest: Any
) -> Report:
    """A learner's exact worst-case error, and its gap to the optimum.

    A function takes a list of (point, label) pairs and a point. It returns a label, or a dict of
    probabilities.

    \b
    Examples:
      oig score thresholds:4 --learner erm --n 4
      oig score thresholds:4 --agnostic --learner mine.py:predict --n 4
    """
    task = read_task(**rest)
    with within(Deadline.after(time_limit)):
        found = score_on(task, as_learner(task, in_order(learner, order)), n)
    data = found.records()[0] | {"sample": [[x, str(y)] for x, y in found.sample]}
    counted = Counter(found.sample).items()
    rows = [
        describe(task.hypotheses),
        ("setting", f"{task}; n = {n}"),
        ("learner", found.learner),
        ("",),
        (task.error, show(found.error), f"its worst leave-one-out {task.error}"),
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
    ORDER,
    TIME_LIMIT,
    click.option(
        "-o", "--output", type=OUTPUT, required=True, help="A .json, .csv, .tex or .py file."
    ),
)
def export_command(
    n: int,
    deterministic: bool,
    learner: str,
    order: str | None,
    time_limit: float | None,
    output: str,
    **rest: Any,
) -> Report:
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
    chosen = as_learner(
        task, in_order("optimal-deterministic" if deterministic else learner, order)
    )
    with within(Deadline.after(time_limit)):
        table = tabulate(task, chosen, n)
    with tidily():
        export(table, output)
    rows = [
        describe(task.hypotheses),
        ("learner", f"{table.name}; {task}; n = {n}"),
        (task.error, f"{show(table.error)}, the worst leave-one-out {task.error} of the entries"),
    ]
    if chosen.is_claimed:
        rows.append(("", "claimed: that no learner does better on each sample is CP-SAT's word"))
    data = {"n": n, "entries": size, "error": table.error, "learner": table.name, "output": output}
    return Report(data | {"claimed": chosen.is_claimed}, columns([*rows, ("wrote", output)]))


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
