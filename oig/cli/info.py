"""`oig info`."""

from typing import Any

from oig.cli.common import Report, command
from oig.cli.options import CLASS, SAMPLE, read_class
from oig.cli.text import columns, describe, show
from oig.measures.info import Entry, info


@command("info", CLASS, SAMPLE)
def info_command(sample: str | None, **reading: Any) -> Report:
    """Dimensions with their witnesses, and Rademacher complexity.

    \b
    Examples:
      oig info intervals:8
      oig info hexagon --json
    """
    hypotheses = read_class(**reading)
    found = info(hypotheses, sample)
    data = {
        "hypotheses": len(hypotheses),
        "points": len(hypotheses.points),
        "labels": [str(label) for label in hypotheses.labels],
        "dimensions": found.dimensions,
        "witnesses": found.witnesses,
        **found.facts,
        "missing": found.missing,
    }
    rows = [(entry.title, _entry_text(entry)) for entry in found.entries]
    return Report(data, columns([*describe(hypotheses), ("",), *rows]))


def _entry_text(entry: Entry) -> str:
    if entry.value is None:
        return f"not given: {entry.reason}"
    if isinstance(entry.value, bool):
        return "yes" if entry.value else "no"
    text = show(entry.value)
    if entry.witness is None or entry.value == 0:
        return text
    text += f", {entry.witness.summary}"
    if entry.witness.is_abridged:
        text += " (whole in --json)"
    return text
