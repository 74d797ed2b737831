"""What a Lean proof covers, and up to which size."""

from pathlib import Path

from oig.classes.task import Sample, Task
from oig.io.text import Source
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

MAX_LEAN_STEPS = 600_000  # about a minute

# Past these, Lean slows down more than the steps say, since its lists are long.
MAX_LEAN_SLOTS = 200
MAX_LEAN_POINTS = 200
MAX_LEAN_CELLS = 12_000

# Measured costs, where a step is the comparison of two labels.
_STEPS_PER_PREDICTION = 30
_STEPS_PER_NUMBER = 10  # that Lean reads from the file
_STEPS_PER_SKIP = 3  # of an entry of a row, on the way to a slot's point

_CURE = "write a .json certificate instead"


def is_lean(path: Source) -> bool:
    """Whether this name asks for a Lean proof."""
    return Path(path).suffix.lower() == ".lean"


def refuse_lean(path: Source) -> None:
    """For a certificate that can only be JSON."""
    if is_lean(path):
        raise InputError(f"only oig solve and oig.write_certificate write Lean proofs; {_CURE}")


def not_covered(what: str) -> InputError:
    """The error for something that the Lean theorem does not speak of."""
    return InputError(f"a Lean proof does not cover {what}; {_CURE}")


def require_covered(task: Task, sample: Sample) -> None:
    """Refuse a task that the theorem does not cover, or that would take Lean too long."""
    if task.loss is not None:
        raise not_covered("losses other than the 0-1 loss")
    if task.list_size > 1:
        raise not_covered("lists")
    hypotheses = task.hypotheses
    require(sum(sample.values()), MAX_LEAN_SLOTS, "slots in a Lean proof", _CURE)
    require(len(hypotheses.points), MAX_LEAN_POINTS, "points in a Lean proof", _CURE)
    require(hypotheses.table.size, MAX_LEAN_CELLS, "cells of the class in a Lean proof", _CURE)
    require(kernel_steps(task, sample), MAX_LEAN_STEPS, "steps in a Lean proof", _CURE)


def kernel_steps(task: Task, sample: Sample) -> int:
    """About how much Lean has to compute."""
    n = sum(sample.values())
    rows = len(task.hypotheses)
    points = len(task.hypotheses.points)
    labellings: int = task.k**n if task.agnostic else rows
    reading = _STEPS_PER_NUMBER * (rows * points + task.k)
    skipped = sum(column * copies for column, copies in sample.items())
    restricting = _STEPS_PER_SKIP * rows * skipped
    predicting = n * (_STEPS_PER_PREDICTION + task.k * (_STEPS_PER_NUMBER + n // 2))
    comparing = rows * n if task.agnostic else rows  # a labelling with each hypothesis
    return reading + restricting + labellings * (predicting + comparing)
