"""`oig pac`."""

from contextlib import suppress
from fractions import Fraction
from typing import Any

import click

from oig.classes.task import Task
from oig.cli.common import Report, command, tidily
from oig.cli.options import LONG_RUN, ORDER, PLOT, SEED, TASK, TIME_LIMIT, read_task, refuse
from oig.cli.text import columns, describe, show
from oig.learners.baselines import Hedge
from oig.learners.named import as_learner, in_order, require_resumable
from oig.pac.distributions import Distribution
from oig.pac.experiment import (
    Experiment,
    default_distribution,
    default_learner,
    has_proven_rate,
    plan_task,
    require_fitting,
    run_trials,
)
from oig.pac.finite_classes import erm_sample_sizes, true_sample_size
from oig.pac.plans import ALGORITHM, Plan, ProvenRate, optimal_order, paper_plan, proven_rate
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError, LimitError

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
    click.option("--data", metavar="FILE", help="The distribution: rows of point,label[,weight]."),
    click.option(
        "--target", help="Without --data: a hypothesis's labels, first, middle or last (middle)."
    ),
    click.option("--noise", metavar="P", help="Without --data: label noise (0.1 if agnostic)."),
    click.option("--learner", help="As in `oig score`. Your own carries no guarantee."),
    ORDER,
    click.option("--trials", type=click.IntRange(1), default=100, help="Seeded trials (100)."),
    SEED,
    LONG_RUN,
    TIME_LIMIT,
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
    plot: str | None,
    **rest: Any,
) -> Report:
    """Plan a reduction to PAC learning, and run it at its real sizes.

    \b
    Examples:
      oig pac thresholds:20 --epsilon 0.1 --delta 0.05
      oig pac thresholds:20 --agnostic --epsilon 0.2,0.1,0.05 --delta 0.05 --plan-only
      oig pac thresholds:20 --examples 1000 --delta 0.05 --plan-only
      oig pac stumps:iris.csv --data iris.csv --agnostic --epsilon 0.2 --delta 0.1
    """
    task = read_task(**rest)
    rate = proven_rate(task.hypotheses, task.agnostic)
    targets = [None] if epsilon is None else epsilon.split(",")
    plans = [plan_task(task, each, delta, examples, aggregate, rate) for each in targets]
    if len(plans) > 1 and not plan_only:
        raise InputError("several values of ε need --plan-only")
    if plan_only:
        refuse(
            "no trials are run", "trials", "seed", "checkpoint", "scheduler", "time_limit", "plot"
        )
    if data:
        refuse("--data gives the whole distribution", "target", "noise")
    seed = seed or 0
    deadline = Deadline.after(time_limit)
    distribution = (
        Distribution.read(task.hypotheses, data)
        if data
        else default_distribution(task, target or "middle", noise)
    )
    require_fitting(task, distribution)
    if checkpoint:
        require_resumable(learner)
    sizes, loss = plans[0], task.loss or "zero-one"
    records = [_planned(task, each, rate, distribution) for each in plans]
    best, bayes = distribution.best_risk(loss), distribution.risk(distribution.bayes(loss))
    wanted = in_order(learner, order)
    chosen = default_learner(task) if wanted is None else as_learner(task, wanted)
    remark = f"rate {rate.formula}, proven"
    if not has_proven_rate(task, chosen):
        remark = f"planned as if it had the rate {rate.formula}, so there is NO guarantee"
    elif learner is None and isinstance(chosen, Hedge):
        remark += "; the optimal learner cannot reach these sizes"
    made = f"the {target or 'middle'} hypothesis, noise {noise or Fraction(task.agnostic, 10)}"
    lines = columns(
        [
            describe(task.hypotheses),
            ("learner", f"{chosen.name}, {task}; {remark}"),
            ("method", f"Algorithm {sizes.algorithm}: {_AGGREGATES[sizes.aggregate]}"),
            ("data", data or f"uniform points, {made}"),
            ("risks", f"best in class {show(best)}; Bayes {show(bayes)}"),
        ]
    )
    lines += [
        "",
        f"Examples for excess risk at most ε, with probability 1 - {sizes.delta}:",
        *_table(records),
    ]
    result = {
        "plan": records[0],
        "plans": records,
        "learner": chosen.name,
        "guaranteed": has_proven_rate(task, chosen),
        "best_risk": best,
        "bayes_risk": bayes,
    }
    if plan_only:
        return Report(result, lines)
    with tidily("; the same command resumes" if checkpoint else ""), within(deadline):
        run = run_trials(task, chosen, distribution, sizes, trials, seed, checkpoint, scheduler)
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
    return Report(result, [*lines, "", *_outcome(run, seed)])


def _planned(
    task: Task, sizes: Plan, rate: ProvenRate, distribution: Distribution
) -> dict[str, Any]:
    hypotheses, exact = task.hypotheses, None
    with suppress(LimitError):
        loss = task.loss or "zero-one"
        exact = true_sample_size(distribution, sizes.epsilon, sizes.delta, loss, effort=100_000)
    erm = erm_sample_sizes(len(hypotheses), sizes.epsilon, sizes.delta)
    return vars(sizes) | {
        "examples": sizes.examples,
        "paper": paper_plan(sizes.epsilon, sizes.delta, rate, task.agnostic).examples,
        "erm": erm["agnostic" if task.agnostic else "realizable"],
        "erm_true": exact,
        "optimal_order": optimal_order(hypotheses, sizes, task.agnostic),
    }


def _table(records: list[dict[str, Any]]) -> list[str]:
    titles = {
        "examples": "this plan",
        "n": "  first prefix, n",
        "k": "  predictors, k",
        "validation": "  held out",
        "paper": "the paper's argument",
        "erm": "ERM's finite-class bound",
        "erm_true": "ERM, exactly, on this data",
        "optimal_order": "optimal order, constant 1",
    }
    rows = [("ε", *(f"{float(record['epsilon']):g}" for record in records))]
    for key, title in titles.items():
        if any(record[key] for record in records):
            rows.append(
                (title, *(f"{record[key]:,}" if record[key] else "–" for record in records))
            )
    return columns(rows)


def _outcome(run: Experiment, seed: int) -> list[str]:
    rows: list[tuple[object, ...]] = [
        ("excess risk", "mean", "median", "90%", "95%", "max", "over ε")
    ]
    for record in run.records():
        method = run.title(str(record["method"]))
        figures = (f"{record[key]:.4f}" for key in ("mean", "median", "q90", "q95", "max"))
        rows.append((method, *figures, record["failures"]))
    low, high = run.failure_rate().interval()
    delta = run.plan.delta
    reading = "below δ" if high <= delta else "ABOVE δ" if low > delta else "consistent with δ"
    return [
        *columns(rows),
        "",
        f"Simulated: {run.failures()} of {run.trials} trials failed (seed {seed}).",
        f"The failure rate's 95% interval is [{low:.3f}, {high:.3f}], {reading} = {delta}.",
    ]
