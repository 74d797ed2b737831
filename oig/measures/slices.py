"""Runs a long search in slices, so that a deadline, a limit or Ctrl-C can stop it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oig_solvers.support import deadline
from oig_solvers.support.arrays import Integers
from oig_solvers.support.progress import stage

_TRIAL_STEPS = 300_000  # few enough for the interpreter
_SLICE_STEPS = 20_000_000  # some hundredths of a second, compiled


class Cursor(NamedTuple):
    """Where a depth-first search of many classes stands.

    At depth d it has chosen `path[:d]`, and `path[d]` is the next to try.
    """

    at: Integers  # (1,): the class
    depth: Integers  # (1,): -1 before the class is begun
    spent: Integers  # (1,): steps so far
    path: Integers

    @staticmethod
    def start(deepest: int) -> "Cursor":
        at, depth, spent = np.array([[0], [-1], [0]], np.int64)
        return Cursor(at, depth, spent, np.zeros(deepest + 1, np.int64))


class Slice(NamedTuple):
    until: int  # the value of `spent` past which the kernel returns
    is_long: bool  # whether to compile it; the arrays' sizes say nothing of a search's length


def slices(cursor: Cursor, classes: int, steps: int, what: str, choices: int) -> Iterator[Slice]:
    """Until every class is done, or `steps` are spent. A path starts with one of `choices`."""
    with stage(what, classes * choices) as progress:
        while cursor.at[0] < classes and cursor.spent[0] <= steps:
            deadline.current().check()
            spent = int(cursor.spent[0])
            if spent <= _TRIAL_STEPS:
                yield Slice(min(_TRIAL_STEPS, steps), is_long=False)
            else:
                yield Slice(min(spent + _SLICE_STEPS, steps), is_long=True)
            progress.done = int(cursor.at[0] * choices + cursor.path[0])
