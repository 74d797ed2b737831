"""The dense decomposition, as `solve` and `orient` report it."""

import click

from oig.cli.common import interim
from oig.cli.text import BLANK, Row, columns
from oig.graphs.levels import Decomposition
from oig_solvers.support.text import brief, counted

LEVELS = click.option("--levels", is_flag=True, help="Also the dense decomposition.")

_FIRST = 12  # levels that a long list shows from its start
_LAST = 3  # and from its end


def levels_as_data(decomposition: Decomposition | None) -> dict[str, object]:
    """Naming every vertex takes time, so it is done only for --json."""
    if decomposition is None or not interim().as_json:
        return {}
    return {"levels": decomposition.summary()}


def levels_as_rows(decomposition: Decomposition | None, meaning: str, noun: str) -> list[Row]:
    """A table of the levels, whose vertices are called `noun`."""
    if decomposition is None:
        return []
    levels = decomposition.levels
    left_out = len(levels) - _FIRST - _LAST
    shown = [*levels[:_FIRST], *levels[-_LAST:]] if left_out > 1 else levels
    table: list[Row] = [(brief(each.density), f"{each.size:,}", each.examples()) for each in shown]
    lines = columns([("density", "size", noun), *table])
    if left_out > 1:
        lines.insert(1 + _FIRST, f"… {counted(left_out, 'more level')} (all are in --json)")
    return [
        BLANK,
        ("levels", f"{len(levels):,}"),
        ("", meaning),
        ("", "certified: one orientation gives every vertex its level's density as its load"),
        *(("", line) for line in lines),
    ]
