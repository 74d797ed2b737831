"""HeiOrient, from its authors' package `chszlablib`, with its default algorithm."""

import time
from types import ModuleType

import numpy as np

from oig_solvers.engines.function import register_function
from oig_solvers.support.arrays import Integers, offsets
from oig_solvers.support.errors import InputError, extra
from oig_solvers.support.limits import require

ENGINES = ("heiorient", "heiorient-dfs")

_MAX_INDEX = 2**31 - 1  # it counts in int32


def library() -> ModuleType:
    """The package. Raises `InputError` without the extra."""
    return extra("chszlablib", "bench", ", with Python 3.14, as it has no build for 3.15 yet")


def orient_by(algorithm: str, vertices: int, edges: Integers) -> dict[str, object]:
    """The heads, and the seconds that the solver took once its graph was built."""
    chszlablib = library()
    require(max(vertices, edges.size), _MAX_INDEX, "vertices or ends of edges for HeiOrient")
    ends = edges.ravel()
    other_ends = edges[:, ::-1].ravel()
    keys = ends * vertices + other_ends
    places = np.argsort(keys)  # as its adjacency lists hold them
    if (np.diff(keys[places]) == 0).any():
        raise InputError("HeiOrient cannot tell parallel edges apart")
    starts = offsets(np.bincount(ends, minlength=vertices))
    graph = chszlablib.Graph.from_csr(starts, other_ends[places])

    start = time.perf_counter()
    found = chszlablib.Orientation.orient_edges(graph, algorithm=algorithm)
    seconds = time.perf_counter() - start

    is_tail = np.empty(len(ends), bool)
    is_tail[places] = found.edge_heads  # a flag for each neighbour: whether it is the head
    return {"heads": np.where(is_tail[0::2], edges[:, 1], edges[:, 0]), "seconds": seconds}


def orient(vertices: int, edges: Integers) -> object:
    return orient_by("combined", vertices, edges)


register_function("heiorient", orient, is_built_in=True)
