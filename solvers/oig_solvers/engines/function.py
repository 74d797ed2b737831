"""A user's function as an engine for the integral orientation of plain graphs."""

from collections.abc import Callable

import numpy as np

from oig_solvers.engines.registry import GRAPHS, engine, find
from oig_solvers.model.evidence import Evidence, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import AUTO, Objective, Options
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError, InvalidEvidence

Orient = Callable[[int, Integers], object]
"""From the number of vertices and an (m, 2) array of edges: their heads, or `(heads, dense)`."""


def register_function(name: str, orient: Orient) -> None:
    """Make an engine of `orient`. An earlier one of the user's with that name is replaced."""
    known = find(name)
    if name == AUTO or (known is not None and known.is_built_in):
        raise InputError(f"{name!r} is a built-in engine; choose another name")

    @engine(name, GRAPHS, [Objective.INTEGRAL], is_built_in=False)
    def solve(graph: Hypergraph, options: Options) -> Evidence[Oriented]:
        edges = graph.members.reshape(-1, 2).astype(np.int64)
        edges.flags.writeable = False
        try:
            answer = orient(graph.vertices, edges)
        except MemoryError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InvalidEvidence(f"engine {name} failed: {cause}") from error

        dense = range(graph.vertices)
        if isinstance(answer, tuple) and len(answer) == 2 and not np.isscalar(answer[0]):
            answer, dense = answer
        heads = np.asarray(answer)
        if heads.shape != (graph.edges,):
            raise InvalidEvidence(f"engine {name!r} must return one head for each edge")
        shares = (edges == heads[:, None]).astype(np.int8).ravel()
        subset = np.isin(np.arange(graph.vertices), list(dense))
        return Evidence(Orientation(graph, shares), subset)
