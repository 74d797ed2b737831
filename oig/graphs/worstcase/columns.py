"""A class's columns, ordered and renamed so that its restrictions are equal as often as can be.

No optimum depends on the order of the points. Under the 0-1 loss, lists included, none depends on
the names of one point's labels either: renaming them maps the graph onto itself, with its credits.
Under another loss the names stay.
"""

from typing import NamedTuple

import numpy as np

from oig.classes.task import Task
from oig.labels import UNDEFINED
from oig_solvers.engines.states.order import tree_order
from oig_solvers.support.arrays import Integers
from oig_solvers.support.progress import track
from oig_solvers.support.rows import distinct


class Columns(NamedTuple):
    """One point for each set of alike ones, since those act as copies of each other."""

    points: Integers  # their places in the class
    table: Integers


def arranged(task: Task) -> Columns:
    """The task's unlike points, with similar ones side by side and their labels matched.

    The class's own order stays unless the spanning tree's is smoother.
    """
    table = task.hypotheses.table
    columns = _unlike(Columns(np.arange(table.shape[1]), table))
    if task.loss is None:
        columns = _unlike(Columns(columns.points, _named_as_met(columns.table, task.k)))

    own_order = list(range(len(columns.points)))
    order = tree_order(columns.table)
    if order[0] > order[-1]:  # either direction will do, and people expect the first points
        order.reverse()
    choices = [own_order] if order == own_order else [own_order, order]
    return min((_in_order(task, columns, each) for each in choices), key=_changes)


def _in_order(task: Task, columns: Columns, order: list[int]) -> Columns:
    table = np.asfortranarray(columns.table[:, order])
    if task.loss is None:
        for j in track(range(1, len(order)), "matching labels", len(order) - 1):
            table[:, j] = _renamed_like(table[:, j], table[:, j - 1], task.k)
    return Columns(columns.points[order], table)


def _changes(columns: Columns) -> int:
    """How often a row's label changes from one column to the next."""
    return int(np.count_nonzero(columns.table[:, 1:] != columns.table[:, :-1]))


def _unlike(columns: Columns) -> Columns:
    first = np.sort(distinct(columns.table.T).first)
    return Columns(columns.points[first], columns.table[:, first])


def _named_as_met(table: Integers, k: int) -> Integers:
    """Each column's labels numbered from the top, so that renamed columns become equal."""
    named = np.empty_like(table, order="F")
    names = np.full(k + 1, UNDEFINED)  # the last is that of an undefined label
    for j, column in enumerate(table.T):
        labels, first_rows = np.unique(column[column != UNDEFINED], return_index=True)
        names[labels[np.argsort(first_rows)]] = np.arange(len(labels))
        named[:, j] = names[column]
    return named


def _renamed_like(column: Integers, model: Integers, k: int) -> Integers:
    """The column renamed to agree with the model, the most frequent pair of labels first."""
    are_defined = (column != UNDEFINED) & (model != UNDEFINED)
    codes = column[are_defined].astype(np.int64) * k + model[are_defined]
    pairs, counts = np.unique(codes, return_counts=True)
    names = np.full(k + 1, UNDEFINED)
    is_taken = np.zeros(k, bool)
    for pair in pairs[np.argsort(-counts, kind="stable")].tolist():
        label, name = divmod(pair, k)
        if names[label] == UNDEFINED and not is_taken[name]:
            names[label] = name
            is_taken[name] = True
    unnamed = np.flatnonzero(names[:k] == UNDEFINED)
    names[unnamed] = np.flatnonzero(~is_taken)
    return names[column]
