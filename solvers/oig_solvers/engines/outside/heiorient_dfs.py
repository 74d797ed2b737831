"""HeiOrient's depth-first search, which on some graphs beats its default."""

from oig_solvers.engines.function import register_function
from oig_solvers.engines.outside.heiorient import orient_by
from oig_solvers.support.arrays import Integers


def orient(vertices: int, edges: Integers) -> object:
    return orient_by("dfs", vertices, edges)


register_function("heiorient-dfs", orient, is_built_in=True)
