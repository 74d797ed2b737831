"""The pieces that the commands' text is made of."""

from collections.abc import Iterable, Sequence

from oig.classes.hypotheses import HypothesisClass
from oig.reals import Number, Real, readable


def describe(hypotheses: HypothesisClass) -> tuple[str, str]:
    """A row that echoes what was read."""
    points, merged = hypotheses.points, hypotheses.merged
    names = ", ".join(points if len(points) <= 8 else [*points[:3], "…", points[-1]])
    note = f"; {merged:,} repeated row{'s' * (merged > 1)} merged" if merged else ""
    if titles := hypotheses.titles:
        note += f"; {titles:,} title line{'s' * (titles > 1)} skipped"
    return "class", str(hypotheses).replace(", labels", f" ({names}), labels", 1) + note


def show(value: Number) -> str:
    text = readable(value)
    return f"{text} (exact in --json)" if text[0] == "≈" and not isinstance(value, Real) else text


def columns(rows: Iterable[Sequence[object]]) -> list[str]:
    """Rows of cells, aligned. A row's last cell may run on."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [
        max((len(row[j]) for row in cells if j < len(row) - 1), default=0)
        for j in range(max(map(len, cells)))
    ]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
