"""The binary cube with credits, solved and certified without an edge list."""

from oig_solvers.cube.cover import cover
from oig_solvers.cube.graph import Cube
from oig_solvers.cube.planes import orient
from oig_solvers.deadline import Deadline
from oig_solvers.solution import Evidence

__all__ = ["Cube", "solve"]


def solve(cube: Cube, fractional: bool, deadline: Deadline) -> Evidence:
    return Evidence(cover(cube) if fractional else orient(cube), cube.whole)
