"""What is asked of an engine."""

from dataclasses import dataclass
from enum import StrEnum

from oig_solvers.model.evidence import AnyOrientation, Evidence
from oig_solvers.support.deadline import NEVER, Deadline

AUTO = "auto"


class Objective(StrEnum):
    """Whether an edge may mix among its options."""

    FRACTIONAL = "fractional"
    INTEGRAL = "integral"

    @staticmethod
    def of(fractional: bool) -> Objective:
        return Objective.FRACTIONAL if fractional else Objective.INTEGRAL


@dataclass(frozen=True)
class Options:
    """The objective, and how to go about it."""

    objective: Objective
    engine: str = AUTO
    deadline: Deadline = NEVER
    """By then an engine that searches returns the bounds so far. Flows run to their end."""
    repeatable: bool = True
    """Whether every run has to give the same orientation, which can cost time."""
    start: Evidence[AnyOrientation] | None = None
    """Fractional evidence about the same problem, which an engine may build on."""
    most_work: int | None = None
    """The work past which states count as swollen, where the caller has another way to go."""

    @property
    def fractional(self) -> bool:
        return self.objective is Objective.FRACTIONAL
