"""`oig info`."""

from typing import Any

import click

from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import read_sample
from oig.cli.common import Report, command, interim
from oig.cli.options import CLASS, SAMPLE, read_class
from oig.cli.tables import TABLE, require_table, write_table
from oig.cli.text import BLANK, Row, columns, describe, show
from oig.measures.batch import Batch
from oig.measures.info import (
    Entry,
    Measured,
    as_they_come,
    dimensions_of,
    facts_of,
    measures_listed,
    reasons_of,
    witnesses_of,
)

_LONGEST_SUMMARY = 200  # characters of a witness


@command(
    "info",
    CLASS,
    SAMPLE,
    click.option("--only", metavar="vc,density", help="Just these measures, however slow."),
    TABLE,
)
def info_command(
    sample: str | None, only: str | None, output: str | None, **reading: Any
) -> Report:
    """Dimensions with their witnesses, and Rademacher complexity.

    Each measure is printed as it comes. A slow one is left out, unless --only names it.

    \b
    Examples:
      oig info intervals:8
      oig info intervals:200 --only vc,maximum
      oig info hexagon --json
    """
    require_table(output)
    hypotheses = read_class(**reading)
    measures = measures_listed(only)
    batch = Batch.of(hypotheses, read_sample(hypotheses, sample))
    heading = [*describe(hypotheses), BLANK, ("measure", "value, and its witness")]
    widths: list[Row] = [*heading, *((measure.title, "") for measure in measures)]
    entries: list[Entry] = []
    interim().data = _data(hypotheses, entries)
    lines = columns(widths)[: len(heading)]
    with interim().kept_on_signals():
        coming = as_they_come(batch, measures, skip_slow=only is None)
        for _ in measures:
            interim().say(lines)  # the last measure's is left for the report
            entry = next(coming)
            entries.append(entry)
            interim().data = _data(hypotheses, entries)
            lines = columns([(entry.title, _entry_text(entry)), *widths])[:1]
    written = write_table(Measured(batch, entries), output)
    return Report(_data(hypotheses, entries), [*lines, *written])


def _data(hypotheses: HypothesisClass, entries: list[Entry]) -> dict[str, object]:
    described = {
        "hypotheses": len(hypotheses),
        "points": len(hypotheses.points),
        "labels": [str(label) for label in hypotheses.labels],
    }
    # The measure `labels` is the length of the list above.
    facts = {key: value for key, value in facts_of(entries).items() if key not in described}
    return {
        **described,
        "dimensions": dimensions_of(entries),
        "witnesses": witnesses_of(entries),
        **facts,
        "missing": reasons_of(entries),
    }


def _entry_text(entry: Entry) -> str:
    if entry.value is None:
        return f"not given: {entry.reason}"
    if isinstance(entry.value, bool):
        return "yes" if entry.value else "no"
    text = show(entry.value)
    if entry.witness is None or entry.value == 0:
        return text
    summary = entry.witness.summary
    is_long = len(summary) > _LONGEST_SUMMARY
    if is_long:
        summary = summary[:_LONGEST_SUMMARY] + "…"
    text += f", {summary}"
    if is_long or entry.witness.is_abridged:
        text += " (whole in --json)"
    return text
