"""A table as a loss: a matrix with both axes named, whose rows are the predictions."""

from fractions import Fraction

from oig.exact import number
from oig.io.records import LossRecord
from oig.io.table import Table
from oig.labels import Label, as_label
from oig_solvers.support.errors import InputError


def loss_in(table: Table) -> LossRecord:
    """The matrix, with its rows put in the order of its columns. It uses `table` up."""
    if len(table.rows[0]) == len(table.rows[-1]) - 1:  # no cell over the predictions
        table.rows[0].insert(0, "")
    table.require_rectangle()
    try:
        truths = tuple(map(as_label, table.rows[0][1:]))
    except InputError as error:
        raise table.error(0, str(error)) from None
    # Made while the table still has its first line, which this names.
    mismatch = table.error(
        0, "the first row and the first column must name the same labels, once each"
    )
    table.pop_header()
    row_of = dict(table.parse(_prediction_and_losses))
    is_square = 1 < len(truths) == len(table.rows) == len(row_of)
    if not is_square or set(row_of) != set(truths):
        raise mismatch
    return LossRecord(table.name, truths, tuple(row_of[label] for label in truths))


def _prediction_and_losses(row: list[str]) -> tuple[Label, tuple[Fraction, ...]]:
    return as_label(row[0]), tuple(number(cell, "a loss") for cell in row[1:])
