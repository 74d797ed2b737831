"""`oig rate`."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Unpack

import click

from oig.classes.task import write_sample
from oig.cli.common import Report, command, tidily
from oig.cli.options import DETERMINISTIC, PLOT, TASK, TIME_LIMIT, TaskOptions, read_task
from oig.cli.text import Row, columns, describe, show
from oig.exact import number
from oig.graphs.rates import MAX_SIZES, Rate, Rates, RateSearch, SampleComplexity
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

_DEFAULT_SIZES = "1..6"
_SIZE_OR_RANGE = re.compile(r"\s*(?P<first>[0-9]{1,18})(?:(?:\.\.|-)(?P<last>[0-9]{1,18}))?\s*")
_SLOTS_LISTED = 10_000  # of a worst sample, in JSON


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
    **options: Unpack[TaskOptions],
) -> Report:
    """The optimal error for each n, on the worst multiset of points.

    \b
    Examples:
      oig rate thresholds:4 --n 1..8
      oig rate warmuth --n 1..6 --agnostic --plot rate.svg
      oig rate intervals:6 --epsilon 0.1
    """
    target = None if epsilon is None else number(epsilon, "--epsilon")
    wanted = _sizes(sizes or _DEFAULT_SIZES)
    search = RateSearch(read_task(**options), deterministic)
    least = None
    with within(Deadline.after(time_limit)):
        if target is not None:
            least = search.complexity(target)
            if not sizes:  # show where the error gets there
                wanted = list(range(max(1, least - 1), least + 1))
        rates = search.over(wanted)
    if plot:
        from oig.plots import plot_rates

        with tidily():
            plot_rates(rates, plot)

    records = zip(rates.records(), rates, strict=True)
    data = {
        "rates": [record | _worst_sample(rate) for record, rate in records],
        "sample_complexity": least,
        "sample_complexity_status": None if least is None else least.status,
    }
    return Report(data, _explain(rates, deterministic, target, least))


def _sizes(text: str) -> list[int]:
    ranges = []
    for item in text.split(","):
        match = _SIZE_OR_RANGE.fullmatch(item)
        sizes = range(0)
        if match:
            sizes = range(int(match["first"]), int(match["last"] or match["first"]) + 1)
        if not sizes or 0 in sizes:
            raise InputError(f"--n takes sizes from 1, as in 5, 1..8 or 2,4,8, not {text!r}")
        ranges.append(sizes)
    require(sum(map(len, ranges)), MAX_SIZES, "sample sizes")
    return [n for sizes in ranges for n in sizes]


def _worst_sample(rate: Rate) -> dict[str, object]:
    points = rate.hypotheses.points
    return {
        "sample": rate.sample if rate.n <= _SLOTS_LISTED else None,
        "copies": {points[x]: copies for x, copies in rate.copies.items()},
    }


def _explain(
    rates: Rates, deterministic: bool, target: Fraction | None, least: SampleComplexity | None
) -> Iterator[str]:
    task = rates.task
    kind = "deterministic" if deterministic else "randomized"
    yield from columns(
        [*describe(task.hypotheses), ("setting", f"{task}; the best {kind} learner")]
    )
    yield ""
    rows: list[Row] = [("n", task.error, "a worst sample")]
    for rate in rates:
        sample = write_sample(task.hypotheses, rate.copies)
        rows.append((rate.n, _marked(show(rate.value), rate.status), sample))
    yield from columns(rows)
    yield ""
    if any(rate.status == "claimed" for rate in rates):
        yield "claimed: a learner attains it, but that none does better is only CP-SAT's word."
    elif task.is_cube:
        yield "Exact by Lemma 19, from counts."
    else:
        yield "Exact: each value is certified."
    if least is not None:
        reached = f"the {task.error} is at most {target} from n = {least:,} on"
        yield f"Sample complexity: {_marked(reached, least.status)}."


def _marked(text: str, status: str) -> str:
    return f"{text}, claimed" if status == "claimed" else text
