"""The binary cube with credits, solved without an edge list.

Only the searches are here. What they return is checked in `model.planes` and `model.cover`.
"""

from oig_solvers.engines.cube.cover import cover
from oig_solvers.engines.cube.planes import orient
from oig_solvers.engines.registry import CUBES, engine
from oig_solvers.model.cube import Cube, CubeOrientation
from oig_solvers.model.evidence import Evidence
from oig_solvers.model.options import Options


@engine("cube", CUBES)
def solve(cube: Cube, options: Options) -> Evidence[CubeOrientation]:
    orientation = cover(cube) if options.fractional else orient(cube)
    return Evidence(orientation, cube.whole)
