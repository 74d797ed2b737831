"""`oig pac`."""

import math
from collections.abc import Iterator
from typing import Unpack

import click

from oig.cli.common import Report, command, tidily
from oig.cli.distribution import DISTRIBUTION, read_distribution
from oig.cli.options import (
    LONG_RUN,
    ORDER,
    PLOT,
    SEED,
    TASK,
    TIME_LIMIT,
    TaskOptions,
    read_task,
    refuse,
)
from oig.cli.tables import TABLE, require_table, write_table
from oig.cli.text import Row, columns, describe, show
from oig.learners.baselines import Hedge
from oig.learners.named import in_order
from oig.pac.comparison import Plans, compare
from oig.pac.experiment import Experiment, Setup
from oig.pac.plans import ALGORITHM
from oig.pac.trials import METHODS
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import counted

_FOR_TRIALS = ("trials", "seed", "checkpoint", "scheduler", "time_limit", "plot")
_SIZES = {
    "examples": "this plan",
    "n": "  first prefix, n",
    "k": "  predictors, k",
    "validation": "  held out",
    "paper": "the paper's argument",
    "erm": "ERM's finite-class bound",
    "erm_true": "ERM, exactly, on this data",
    "optimal_order": "optimal order, constant 1",
}
_FIGURES = {"mean": "mean", "median": "median", "q90": "90%", "q95": "95%", "max": "max"}
_AGGREGATES = {
    "median": "the median of the prefix predictors",
    "mean": "the mean of the prefix predictors",
    "validation": "the prefix predictor that validates best",
    "random": "a random prefix predictor for each query",
}


@command(
    "pac",
    TASK,
    click.option(
        "--epsilon", metavar="E", help="The excess risk to reach. Several give a table of plans."
    ),
    click.option("--delta", metavar="D", required=True, help="The chance of failing to."),
    click.option("--examples", type=click.IntRange(1), help="Report the ε that this many support."),
    click.option(
        "--aggregate", type=click.Choice(list(ALGORITHM)), help="By default, by setting and loss."
    ),
    click.option("--plan-only", is_flag=True, help="Stop after the plan."),
    DISTRIBUTION,
    click.option("--learner", help="As in `oig score`. Only the default is sure of a guarantee."),
    ORDER,
    click.option("--trials", type=click.IntRange(1), default=100, help="Seeded trials (100)."),
    SEED,
    LONG_RUN,
    TIME_LIMIT,
    TABLE,
    PLOT,
)
def pac_command(
    epsilon: str | None,
    delta: str,
    examples: int | None,
    aggregate: str | None,
    plan_only: bool,
    data: str | None,
    target: str | None,
    noise: str | None,
    learner: str | None,
    trials: int,
    seed: int | None,
    order: str | None,
    time_limit: float | None,
    checkpoint: str | None,
    scheduler: str | None,
    output: str | None,
    plot: str | None,
    **options: Unpack[TaskOptions],
) -> Report:
    """Plan a reduction to PAC learning, and run it at its real sizes.

    \b
    Examples:
      oig pac thresholds:20 --epsilon 0.1 --delta 0.05
      oig pac thresholds:20 --agnostic --epsilon 0.2,0.1,0.05 --delta 0.05 --plan-only
      oig pac thresholds:20 --examples 1000 --delta 0.05 --plan-only
      oig pac stumps:iris.csv --data iris.csv --agnostic --epsilon 0.2 --delta 0.1
    """
    deadline = Deadline.after(time_limit)
    require_table(output)
    targets = [None] if epsilon is None else epsilon.split(",")
    if plan_only:
        refuse("no trials are run", *_FOR_TRIALS)
    elif len(targets) > 1:
        raise InputError("several values of ε need --plan-only")
    task = read_task(**options)
    distribution, source = read_distribution(task, data, target, noise)

    setup = Setup(task, in_order(learner, order), distribution, None, aggregate)
    plans = compare(setup, [setup.plan(each, delta, examples) for each in targets])
    lines = list(_planned(setup, plans, source, is_default=learner is None))
    records = plans.records()
    result = {
        "plan": records[0],
        "plans": records,
        "learner": plans.learner,
        "guaranteed": plans.guaranteed,
        "best_risk": plans.best_risk,
        "bayes_risk": plans.bayes_risk,
    }
    notes = [f"Data: {source}."]
    if plan_only:
        return Report(result, [*lines, *write_table(plans, output, notes)])

    seed = seed or 0
    with tidily("; the same command resumes" if checkpoint else ""), within(deadline):
        run = setup.run(plans[0].plan, trials, seed, checkpoint, scheduler)
        if plot:
            from oig.plots import plot_experiment

            plot_experiment(run, plot)
    result |= {
        "trials": trials,
        "failures": run.failures(),
        "interval": run.failure_rate().interval(),
        "mean_excess": run.mean_excess(),
        "mean_prefix_excess": run.mean_excess("prefix"),
        "methods": run.records(),
    }
    return Report(result, [*lines, "", *_outcome(run, seed), *write_table(run, output, notes)])


def _planned(setup: Setup, plans: Plans, data: str, is_default: bool) -> Iterator[str]:
    first = plans[0].plan
    formula = setup.proven_rate.formula
    remark = f"rate {formula}, proven"
    if not plans.guaranteed:
        remark = f"planned as if it had the rate {formula}, so there is NO guarantee"
    elif is_default and isinstance(setup.learner, Hedge):
        remark += "; the optimal learner cannot reach these sizes"
    yield from columns(
        [
            *describe(setup.task.hypotheses),
            ("learner", f"{plans.learner}, {setup.task}; {remark}"),
            ("method", f"Algorithm {first.algorithm}: {_AGGREGATES[first.aggregate]}"),
            ("data", data),
            ("risks", f"best in class {show(plans.best_risk)}; Bayes {show(plans.bayes_risk)}"),
        ]
    )
    yield ""
    yield f"Examples for excess risk at most ε, with probability 1 - {first.delta}:"
    rows: list[Row] = [("ε", *(f"{float(sizes.plan.epsilon):g}" for sizes in plans.sizes))]
    for key, title in _SIZES.items():
        counts = [record[key] for record in plans.records()]
        if any(counts):
            rows.append((title, *(f"{count:,}" if count else "–" for count in counts)))
    yield from columns(rows)


def _outcome(run: Experiment, seed: int) -> Iterator[str]:
    yield f"The excess risk in {counted(run.trials, 'simulated trial')}, with this plan's examples:"
    rows: list[Row] = [("method", *_FIGURES.values(), "trials over ε")]
    for method, record in zip(METHODS, run.records(), strict=True):
        figures = (f"{record[key]:.4f}" for key in _FIGURES)
        rows.append((run.title(method), *figures, record["failures"]))
    yield from columns(rows)

    low, high = run.failure_rate().interval()
    delta = run.plan.delta
    if high <= delta:
        reading = "below δ"
    elif low > delta:
        reading = "ABOVE δ"
    else:
        reading = "consistent with δ"
    yield ""
    yield f"Simulated: {run.failures()} of {run.trials} trials failed (seed {seed})."
    outwards = f"[{math.floor(1000 * low) / 1000:.3f}, {math.ceil(1000 * high) / 1000:.3f}]"
    yield f"The failure rate's 95% interval is {outwards}, {reading} = {delta}."
