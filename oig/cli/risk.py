"""`oig risk`."""

from typing import Unpack

import click

from oig.cli.common import Report, command, tidily
from oig.cli.distribution import DISTRIBUTION, read_distribution
from oig.cli.options import ORDER, PLOT, TASK, TIME_LIMIT, TaskOptions, read_task
from oig.cli.tables import TABLE, require_table, write_table
from oig.cli.text import BLANK, Row, columns, describe, show
from oig.learners.named import as_learner, in_order
from oig.pac.experiment import require_setting
from oig.pac.risk import RiskLaw, read_epsilon, risk_on
from oig.reals import readable
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.text import counted

_VALUES_SHOWN = 30


@command(
    "risk",
    TASK,
    click.option("--learner", default="optimal", help="As in `oig score`. By default optimal."),
    ORDER,
    click.option(
        "--examples", type=click.IntRange(0), required=True, help="The size of the training set."
    ),
    click.option("--epsilon", metavar="E", help="Also give the chance of an excess risk over E."),
    DISTRIBUTION,
    TIME_LIMIT,
    TABLE,
    PLOT,
)
def risk_command(
    learner: str,
    order: str | None,
    examples: int,
    epsilon: str | None,
    data: str | None,
    target: str | None,
    noise: str | None,
    time_limit: float | None,
    output: str | None,
    plot: str | None,
    **options: Unpack[TaskOptions],
) -> Report:
    """The exact law of a learner's risk on one distribution.

    The excess risk is the risk less the least in the class.

    \b
    Examples:
      oig risk thresholds:4 --learner erm --examples 5 --epsilon 0.2
      oig risk thresholds:3 --agnostic --noise 0.2 --learner optimal --examples 6 --plot risk.svg
    """
    deadline = Deadline.after(time_limit)
    require_table(output)
    allowed = None if epsilon is None else read_epsilon(epsilon)
    task = read_task(**options)
    distribution, source = read_distribution(task, data, target, noise)
    require_setting(task, distribution)
    with within(deadline):
        found = risk_on(task, as_learner(task, in_order(learner, order)), distribution, examples)
    if plot:
        from oig.plots import plot_risk

        with tidily():
            plot_risk(found, plot, epsilon=allowed)

    failure = None if allowed is None else found.failure(allowed)
    rows: list[Row] = [
        *describe(task.hypotheses),
        ("learner", f"{found.learner}; {task}; {counted(examples, 'example')}"),
        ("data", source),
        BLANK,
        ("mean risk", show(found.mean)),
        ("best in class", show(found.best_risk)),
        ("mean excess risk", show(found.mean_excess)),
    ]
    if failure is not None:
        rows.append((f"P(excess risk > {allowed})", show(failure)))
    result = {
        "learner": found.learner,
        "examples": examples,
        "mean": found.mean,
        "best_risk": found.best_risk,
        "mean_excess": found.mean_excess,
        "epsilon": allowed,
        "failure": failure,
        "law": found.records(),
    }
    written = write_table(found, output, [f"Data: {source}."])
    return Report(result, [*columns(rows), "", *_table(found), *written])


def _table(found: RiskLaw) -> list[str]:
    if len(found.law) > _VALUES_SHOWN:
        least, *_, most = found.law
        extent = f"{len(found.law):,} values, from {readable(least)} to {readable(most)}"
        return [f"The risk takes {extent}; --json lists them."]
    rows: list[Row] = [("risk", "excess risk", "chance", "chance of more")]
    rows += [list(map(readable, record.values())) for record in found.records()]
    return columns(rows)
