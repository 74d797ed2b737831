"""A table as a class. Where a wrong guess would add a label or a row, this refuses to guess."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from oig.io.format import Hints
from oig.io.records import ClassRecord
from oig.io.rules import AMBIGUOUS, YES
from oig.io.rules.cells import Declared, Rows
from oig.io.rules.columns import class_has_names, is_summary
from oig.io.rules.headers import class_has_header, class_lacks_corner
from oig.io.rules.labels import (
    Tally,
    are_masks,
    is_column_of_words,
    is_line_of_words,
    is_set_or_mask,
    is_slip,
)
from oig.io.table import Table
from oig.labels import STAR, Label, normalise
from oig_solvers.support.errors import InputError, option

_NOT_A_TABLE = (
    "sets or bit masks are not a table; in Python, use HypothesisClass.from_sets or from_masks"
)
_LOST_ZEROS = "were leading zeros lost? (For bit masks, see from_masks.)"


def class_in(table: Table, hints: Hints) -> ClassRecord:
    """The rows of labels, the names above them and the names beside them. It uses `table` up."""
    _require_grid(table, hints.labels)
    names = _pop_names(table, hints)
    points = _pop_points(table, hints, corner=names[0] if names else None)
    if names and points:
        del names[0]
    _refuse_summaries(table, points, names)

    rows: Rows = table.rows
    if len(rows[0]) == 1:
        column = [row[0] for row in rows]
        if is_column_of_words(column, hints.labels) is YES:
            table.require_equally_long(column, _LOST_ZEROS)
            rows = column
            if len(column[0]) != 1:
                points = None  # a heading over whole words names no point
    _require_labels(table, rows, hints.labels)
    return ClassRecord(rows, points, hints.labels, names, table.notes)


def _require_grid(table: Table, labels: Declared) -> None:
    """Refuse what is not one hypothesis a row, and give a header the corner that it may lack."""
    rows = table.rows
    for r, row in enumerate(rows):
        if is_set_or_mask(row[0]) is YES:
            raise table.error(r, _NOT_A_TABLE)
    if class_lacks_corner(rows) is YES:
        rows[0].insert(0, "")
    table.require_rectangle()
    if len(rows) == 1 and not labels and is_line_of_words(rows[0]) is AMBIGUOUS:
        cure = f"put one a line, or give {option('labels')}"
        raise table.error(0, f"these words may be several hypotheses or one; {cure}")


def _pop_names(table: Table, hints: Hints) -> list[str] | None:
    """Take the first column off, if it holds names."""
    has_names = hints.row_names
    if has_names is None:
        answer = class_has_names(table.rows, hints.labels, hints.header)
        has_names = table.settle(answer, "the first column may be names or a point", "row_names")
    if not has_names:
        return None
    if len(table.rows[0]) == 1:
        raise table.error(0, "there are names but no labels")
    return [row.pop(0) for row in table.rows]


def _pop_points(table: Table, hints: Hints, corner: str | None) -> list[str] | None:
    """Take the first row off, if it holds names."""
    has_header = hints.header
    if has_header is None:
        answer = class_has_header(table.rows, corner, hints.labels, table.has_separator)
        doubt = "the first row may be names of points or a hypothesis"
        has_header = table.settle(answer, doubt, "header")
    if not has_header:
        return None
    if len(table.rows) == 1:
        raise table.error(0, "there is a header but no hypothesis")
    return table.pop_header()


def _refuse_summaries(table: Table, points: list[str] | None, names: Sequence[str] | None) -> None:
    if points and len(points) > 1 and is_summary(points[-1]) is AMBIGUOUS:
        raise InputError(f"{table.name}: the column {points[-1]!r} looks like a summary")
    for r, name in enumerate(names or ()):
        if is_summary(name) is AMBIGUOUS:
            raise table.error(r, f"the row {name!r} looks like a summary; delete or rename it")


def _require_labels(table: Table, rows: Rows, labels: Declared) -> None:
    """Refuse any cell that is not plainly a label. `rows` are the table's, or its words."""

    def refusal(cell: str, cause: str) -> InputError:
        return table.error(next(r for r, row in enumerate(rows) if cell in row), cause)

    counts = Counter[Label]()
    cell_of = {}
    for cell, count in Counter(chain.from_iterable(rows)).items():
        try:
            label = normalise(cell)
        except InputError as error:
            raise refusal(cell, str(error)) from None
        if label == STAR:
            continue
        if labels and label not in labels:
            raise refusal(cell, f"{cell!r} is not among the labels {', '.join(map(str, labels))}")
        counts[label] += count
        cell_of[label] = cell
    if labels:
        return

    numbers = sorted(label for label in counts if not isinstance(label, str))
    tally = Tally(counts, counts.total(), numbers, in_words=isinstance(rows[0], str))
    if are_masks(tally, points=len(rows[0])) is AMBIGUOUS:
        cure = f"if these are labels of one point, give {option('labels')}"
        raise table.error(0, f"{cure}; {_NOT_A_TABLE}")
    for label, cell in cell_of.items():
        if is_slip(label, cell, tally) is AMBIGUOUS:
            cure = f"mend it, or list it in {option('labels')}"
            raise refusal(cell, f"{cell!r} is unlike the other labels; {cure}")
