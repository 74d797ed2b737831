"""The options of the commands that optimise over learners.

They stand apart from `options`, which every command loads, as they import the search for rates.
"""

import re

import click

from oig.graphs.rates import MAX_SIZES
from oig.learners import choices
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

_SIZE_OR_RANGE = re.compile(r"\s*(?P<first>[0-9]{1,18})(?:(?:\.\.|-)(?P<last>[0-9]{1,18}))?\s*")

AMONG = click.option(
    "--among",
    type=click.Choice(choices.AMONG),
    default=choices.ALL,
    help="All learners (the default), those that output a hypothesis, or one of least loss.",
)


def read_sizes(text: str, name: str, least: int) -> list[int]:
    """From the option of that name, written as 5, 1..8 or 2,4,8."""
    ranges = []
    for item in text.split(","):
        match = _SIZE_OR_RANGE.fullmatch(item)
        sizes = range(0)
        if match:
            sizes = range(int(match["first"]), int(match["last"] or match["first"]) + 1)
        if not sizes or sizes[0] < least:
            raise InputError(
                f"{name} takes sizes from {least}, as in 5, 1..8 or 2,4,8, not {text!r}"
            )
        ranges.append(sizes)
    require(sum(map(len, ranges)), MAX_SIZES, "sample sizes")
    return [n for sizes in ranges for n in sizes]
