"""The binary cube with credits, solved and certified without an edge list."""

from oig_solvers.engines.cube.cover import cover
from oig_solvers.engines.cube.planes import orient
from oig_solvers.model.cube import Cube
from oig_solvers.model.solution import Evidence
from oig_solvers.support.deadline import Deadline

__all__ = ["Cube", "solve"]


def solve(cube: Cube, fractional: bool, deadline: Deadline) -> Evidence:
    return Evidence(cover(cube) if fractional else orient(cube), cube.whole)
