"""`oig rate`."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Unpack

import click

from oig.classes.task import write_sample
from oig.cli.common import Report, command, interim, tidily
from oig.cli.learning import AMONG, read_sizes
from oig.cli.options import (
    CERTIFICATE,
    DETERMINISTIC,
    PLOT,
    TASK,
    TIME_LIMIT,
    TaskOptions,
    read_task,
)
from oig.cli.tables import TABLE, require_table, write_table
from oig.cli.text import Row, columns, describe, show
from oig.exact import number
from oig.graphs.rates import Rate, Rates, SampleComplexity
from oig.learners.choices import ALL
from oig.learners.rates import find_rates, rate_finder
from oig.learners.restricted import Games
from oig_solvers.support.deadline import Deadline, within

_DEFAULT_SIZES = "1..6"
_SLOTS_LISTED = 10_000  # of a worst sample, in JSON
_ERROR_WIDTH = 24  # of a column whose later cells are not known; a longer one widens it from there


@command(
    "rate",
    TASK,
    click.option("--n", "sizes", metavar="1..8", help="Sample sizes: 5, 1..8 or 2,4,8."),
    click.option("--epsilon", metavar="E", help="Find the least n with error at most E."),
    AMONG,
    DETERMINISTIC,
    CERTIFICATE,
    TABLE,
    PLOT,
    TIME_LIMIT,
)
def rate_command(
    sizes: str | None,
    epsilon: str | None,
    among: str,
    deterministic: bool,
    certificate: str | None,
    output: str | None,
    plot: str | None,
    time_limit: float | None,
    **options: Unpack[TaskOptions],
) -> Report:
    """The optimal error for each n, on the worst multiset of points.

    Each size is printed as it is finished, and is kept on Ctrl-C or at the time limit.

    \b
    Examples:
      oig rate thresholds:4 --n 1..8
      oig rate warmuth --n 1..6 --agnostic --plot rate.svg -o rate.tex
      oig rate intervals:6 --epsilon 0.1
      oig rate cantor:6 --n 1..4 --among proper --certificate proof.json
    """
    require_table(output)
    target = None if epsilon is None else number(epsilon, "--epsilon")
    wanted = read_sizes(sizes or _DEFAULT_SIZES, "--n", least=1)
    games = Games(read_task(**options), among, deterministic)
    table = _Table(games)
    least = None
    with interim().kept_on_signals(), within(Deadline.after(time_limit)):
        search = rate_finder(games)
        if target is not None and not sizes:  # show where the error gets there
            least = search.complexity(target)
            wanted = list(range(max(1, least - 1), least + 1))
        add_row = partial(table.add, largest=max(wanted))
        rates = find_rates(search, wanted, games, certificate, add_row)
        if target is not None and sizes:
            least = search.complexity(target)
    complexity = _complexity(rates, target, least)
    written = write_table(rates, output, complexity)
    if plot:
        with tidily(), interim().kept_on_signals():
            from oig.plots import plot_rates

            plot_rates(rates, plot)

    data = {
        "among": among,
        "rates": table.records,
        "sample_complexity": least,
        "sample_complexity_status": None if least is None else least.status,
        "certificate": certificate,
        "complete": True,
    }
    return Report(data, [*_conclusion(rates, complexity, certificate), *written])


class _Table:
    """The finished sizes. Each is printed as it comes, and kept for the JSON object."""

    def __init__(self, games: Games) -> None:
        self._task = games.task
        self._learner = games.kind
        # No one sample is hard for every restricted learner.
        self._sample_heading = "a worst sample" if games.among == ALL else "its worst sample"
        self._width = _ERROR_WIDTH
        self.records: list[dict[str, object]] = []
        interim().data = {"rates": self.records, "complete": False}

    def add(self, rate: Rate, largest: int) -> None:
        """Print a size's row, aligned with that of the largest size to come."""
        task = self._task
        error = _marked(show(rate.value), rate.status)
        self._width = max(self._width, len(error))
        rows: list[Row] = [(rate.n, error, write_sample(task.hypotheses, rate.copies))]
        lines = []
        if not self.records:
            setting = ("setting", f"{task}; the best {self._learner}")
            lines = [*columns([*describe(task.hypotheses), setting]), ""]
            rows.insert(0, ("n", task.error, self._sample_heading))
        *aligned, _ = columns([*rows, (largest, " " * self._width, "")])

        (record,) = Rates(task, [rate]).records()
        self.records.append(record | _worst_sample(rate))
        interim().say(lines + aligned)


def _worst_sample(rate: Rate) -> dict[str, object]:
    points = rate.hypotheses.points
    return {
        "sample": rate.sample if rate.n <= _SLOTS_LISTED else None,
        "copies": {points[x]: copies for x, copies in rate.copies.items()},
    }


def _complexity(rates: Rates, target: Fraction | None, least: SampleComplexity | None) -> list[str]:
    if least is None:
        return []
    reached = f"the {rates.task.error} is at most {target} from n = {least:,} on"
    return [f"Sample complexity: {_marked(reached, least.status)}."]


def _conclusion(rates: Rates, complexity: list[str], certificate: str | None) -> Iterator[str]:
    yield ""
    yield "n counts the test point, so the learner sees n - 1 examples."
    if any(copies > 1 for rate in rates for copies in rate.copies.values()):
        yield "In a sample, x:3 means three copies of the point x."
    if any(rate.status == "claimed" for rate in rates):
        yield "claimed: a learner attains it, but that none does better is only CP-SAT's word."
    elif any(rate.status == "formula" for rate in rates):
        yield "Exact, by the closed form for the agnostic density (see oig verify lemma19)."
    else:
        yield "Exact: each value is certified."
    yield from complexity
    if certificate is not None:
        yield f"Wrote {certificate}; oig check re-proves it."


def _marked(text: str, status: str) -> str:
    return f"{text}, claimed" if status == "claimed" else text
