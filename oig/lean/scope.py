"""What a Lean proof covers, and up to which size."""

from pathlib import Path

from oig.classes.task import Sample, Task
from oig.io.text import Source
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

MAX_LEAN_CELLS = 20_000
MAX_LEAN_STEPS = 1_000_000

_STEPS_PER_CHANCE = 20  # for the fractions of one label in one prediction
_CURE = "write a .json certificate instead"


def is_lean(path: Source) -> bool:
    """Whether this name asks for a Lean proof."""
    return Path(path).suffix.lower() == ".lean"


def not_covered(what: str) -> InputError:
    """The error for something that the Lean theorem does not speak of."""
    return InputError(f"a Lean proof does not cover {what}; {_CURE}")


def require_covered(task: Task, sample: Sample) -> None:
    """Refuse a task that the theorem does not cover, or that would take Lean too long."""
    if task.loss is not None:
        raise not_covered("losses other than the 0-1 loss")
    if task.list_size > 1:
        raise not_covered("lists")
    cells = task.hypotheses.table.size + task.k
    require(cells, MAX_LEAN_CELLS, "cells and labels of a class in a Lean proof", _CURE)
    require(kernel_steps(task, sample), MAX_LEAN_STEPS, "steps in a Lean proof", _CURE)


def kernel_steps(task: Task, sample: Sample) -> int:
    """About how much Lean has to compute."""
    n = sum(sample.values())
    rows, points = task.hypotheses.table.shape
    labellings: int = task.k**n if task.agnostic else rows
    restricting = rows * n * points
    predicting = n * task.k * (n + _STEPS_PER_CHANCE)
    comparing = n * rows  # a labelling with each hypothesis
    return restricting + labellings * (predicting + comparing)
