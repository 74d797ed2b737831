"""`orient`: the front door to the engines, for every kind of graph."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from oig.arguments import door
from oig.graphs.credits import cube_value
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.plain import PlainGraph
from oig.io.code import load_function
from oig_solvers.engines import registry
from oig_solvers.engines.registry import solve
from oig_solvers.model.solution import Solution
from oig_solvers.support.arrays import Array
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import InputError

FORMULA = "formula"
_CHEAP = 22  # slots up to which orienting the cube is too quick to avoid


@door
def orient(
    graph: Any, fractional: bool = False, engine: str = "auto", *, time_limit: float | None = None
) -> Solution:
    """The least possible largest out-degree, less credit, with an orientation and a witness.

    `graph` is a one-inclusion graph, a networkx graph or an (m, 2) array of integers. The
    fractional optimum is the largest density of a subset, and the integral one is its ceiling.
    `time_limit` is in seconds, and binds the `lp` and `cpsat` engines.

    >>> import oig
    >>> oig.orient(oig.realizable_graph(oig.load("thresholds:8")), fractional=True)
    <Solution: fractional optimum 8/9, certified>
    """
    graph = as_graph(graph)
    if engine == FORMULA or (engine == "auto" and prefers_formula(graph)):
        if not (isinstance(graph, OneInclusionGraph) and graph.task.is_cube):
            raise InputError(
                "the formula needs the agnostic graph of two labels under the 0-1 loss"
            )
        value = cube_value(graph.table, list(graph.copies.values()))
        value = value if fractional else Fraction(math.ceil(value))
        return Solution(value, value, "formula", FORMULA, fractional)
    return solve(graph.problem, fractional, engine, Deadline.after(time_limit))


def as_graph(graph: Any) -> OneInclusionGraph | PlainGraph:
    return graph if isinstance(graph, OneInclusionGraph | PlainGraph) else PlainGraph.of(graph)


def prefers_formula(graph: OneInclusionGraph | PlainGraph) -> bool:
    """Whether the cube is large, while counts describe it in far fewer numbers."""
    if isinstance(graph, PlainGraph) or not graph.task.is_cube or graph.n <= _CHEAP:
        return False
    if graph.has_repeats:
        return math.prod(c + 1 for c in graph.copies.values()) < graph.vertices >> 4 or graph.n > 30
    return graph.n > 30  # equal columns may still bring it within reach


@door
def register_engine(name: str, orient: Callable[[int, Array], Any]) -> None:
    """Add an engine for the integral orientation of plain graphs.

    `orient(vertices, edges)` gets a read-only (m, 2) array and returns each edge's head, or the
    pair `(heads, dense vertices)`. The answer is validated, and both bounds recomputed from it.
    """
    registry.register_function(name, orient)


def engine_named(reference: str) -> str:
    """An engine's name. For `file.py:function`, that function is registered first."""
    if ".py:" not in reference:
        return reference
    register_engine(name := reference.rpartition("/")[2] + "()", load_function(reference))
    return name
