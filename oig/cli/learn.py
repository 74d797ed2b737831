"""`oig score`, `oig export` and `oig predict`."""

from collections import Counter
from typing import Unpack

import click

from oig.classes.task import split
from oig.cli.common import OUTPUT, Report, command, tidily
from oig.cli.learning import AMONG
from oig.cli.options import (
    CERTIFICATE,
    DETERMINISTIC,
    ORDER,
    TASK,
    TIME_LIMIT,
    TaskOptions,
    read_task,
    refuse,
)
from oig.cli.text import BLANK, Row, columns, describe, show
from oig.graphs.worstcase import require_deterministic
from oig.labels import Label
from oig.learners.choices import ALL
from oig.learners.export import export, writer_for
from oig.learners.named import LEARNERS, as_learner, in_order
from oig.learners.restricted import Games, Restricted
from oig.learners.scoring import score_on
from oig.learners.stored import load_table
from oig.learners.tables import table_size, tabulate
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError

N = click.option("--n", type=int, required=True, help="Sample size, counting the test point.")
LEARNER_HELP = f"{', '.join(LEARNERS)}, TABLE.json or FILE.py:FUNCTION."


@command(
    "score", TASK, click.option("--learner", required=True, help=LEARNER_HELP), ORDER, N, TIME_LIMIT
)
def score_command(
    learner: str,
    order: str | None,
    n: int,
    time_limit: float | None,
    **options: Unpack[TaskOptions],
) -> Report:
    """A learner's exact worst-case error, and its gap to the optimum.

    A function takes a list of (point, label) pairs and a point. It returns a label, or a dict of
    probabilities.

    \b
    Examples:
      oig score thresholds:4 --learner erm --n 4
      oig score thresholds:4 --agnostic --learner mine.py:predict --n 4
    """
    task = read_task(**options)
    with within(Deadline.after(time_limit)):
        found = score_on(task, as_learner(task, in_order(learner, order)), n)
    (record,) = found.records()
    sample = [[point, str(label)] for point, label in found.sample]
    rows = [
        *describe(task.hypotheses),
        ("setting", f"{task}; n = {n}"),
        ("learner", found.learner),
        BLANK,
        (task.error, show(found.error), f"its worst leave-one-out {task.error}"),
        ("optimum", show(found.optimum), "the best randomized learner's"),
        ("gap", show(found.gap)),
        ("worst on", _examples(found.sample)),
    ]
    return Report({**record, "sample": sample}, columns(rows))


def _examples(pairs: list[tuple[str, Label]]) -> str:
    shown = []
    for (point, label), copies in Counter(pairs).items():
        shown.append(f"{point}={label}" if copies == 1 else f"{point}={label} (×{copies})")
    return ", ".join(shown)


@command(
    "export",
    TASK,
    N,
    AMONG,
    DETERMINISTIC,
    click.option("--learner", default="optimal", help=f"By default optimal. Or {LEARNER_HELP}"),
    ORDER,
    CERTIFICATE,
    TIME_LIMIT,
    click.option(
        "-o", "--output", type=OUTPUT, required=True, help="A .json, .csv, .tex or .py file."
    ),
)
def export_command(
    n: int,
    among: str,
    deterministic: bool,
    learner: str,
    order: str | None,
    certificate: str | None,
    time_limit: float | None,
    output: str,
    **options: Unpack[TaskOptions],
) -> Report:
    """Write the optimal learner as a lookup table.

    \b
    Examples:
      oig export thresholds:4 --n 3 -o table.json
      oig export thresholds:4 --n 3 --agnostic -o table.tex
      oig export warmuth --n 4 --deterministic -o learner.py
      oig export singletons:4 --n 4 --among proper -o table.csv
    """
    task = read_task(**options)
    games = Games(task, among, deterministic)
    if learner != "optimal":
        reason = "it is for the optimal learner only"
        refuse(reason, "among", "deterministic", "certificate")
    elif deterministic and among == ALL:
        require_deterministic(task)
        learner = "optimal-deterministic"
    if among != ALL or certificate is not None:
        games.require(n)
    size = table_size(task, n)
    writer_for(output, size)  # to refuse a wrong format before the work
    click.echo(f"The table has {size:,} entries.", err=True)
    named = in_order(learner, order)
    chosen = as_learner(task, named) if among == ALL else Restricted(games)
    with within(Deadline.after(time_limit)):
        table = tabulate(task, chosen, n)
        if certificate is not None:
            games.at(n)  # so that only the writing is left
    with tidily():
        export(table, output)
        if certificate is not None:
            games.certify_tables(certificate, [table])

    rows: list[Row] = [
        *describe(task.hypotheses),
        ("learner", f"{table.name}; {task}; n = {n}"),
        (task.error, f"{show(table.error)}, the worst leave-one-out {task.error} of the entries"),
    ]
    if chosen.is_claimed:
        rivals = (
            "learner does better on each sample" if among == ALL else "such learner does better"
        )
        rows.append(("", f"claimed: that no {rivals} is CP-SAT's word"))
    rows += [("wrote", path) for path in (output, certificate) if path is not None]
    data = {
        "n": n,
        "entries": size,
        "error": table.error,
        "learner": table.name,
        "claimed": chosen.is_claimed,
        "among": among,
        "output": output,
        "certificate": certificate,
    }
    return Report(data, columns(rows))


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
    learner = load_table(table)
    pairs = [_pair(item) for item in split(train)]
    law = learner.predict_proba(pairs, at)
    data: dict[str, object] = {"test": at, "predict": {str(y): p for y, p in law.items()}}
    rows = [(f"P({at} = {y})", show(p)) for y, p in law.items()]
    if seed is not None:
        drawn = learner.predict(pairs, at, seed)
        labels = [str(y) for y in drawn] if isinstance(drawn, tuple) else [str(drawn)]
        data["draw"] = labels if isinstance(drawn, tuple) else labels[0]
        rows.append(("drawn", " ".join(labels)))
    return Report(data, columns(rows))


def _pair(item: str) -> tuple[str, str]:
    point, _, label = item.rpartition("=")
    if not point:
        raise InputError("write --train as point=label pairs, such as x1=0,x3=1")
    return point.strip(), label
