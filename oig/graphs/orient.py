"""`orient`: the front door to the engines, for every kind of graph."""

import math
from fractions import Fraction

from oig.arguments import door
from oig.graphs.credits import cube_value
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.plain import PlainGraph
from oig.io.code import load_function
from oig_solvers.engines.function import Orient, register_function
from oig_solvers.engines.registry import solve
from oig_solvers.model.evidence import Evidence
from oig_solvers.model.options import AUTO, Objective, Options
from oig_solvers.model.solution import Solution
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import InputError

Graph = OneInclusionGraph | PlainGraph

FORMULA = "formula"
_CUBE_IS_QUICK = 22  # slots up to which orienting the cube is too quick to avoid
_CUBE_FITS = 30  # slots
_FAR_FEWER = 16  # vertices for each vector of counts, from where on the formula is preferred


@door
def orient(
    graph: object,
    fractional: bool = False,
    engine: str = AUTO,
    *,
    time_limit: float | None = None,
) -> Solution:
    """The least possible largest out-degree, less credit, with an orientation and a witness.

    Under the 0-1 loss the fractional optimum is the largest density of a subset, edges over
    vertices, and the integral one is its ceiling. For a one-inclusion graph they count the best
    learner's worst leave-one-out mistakes; divide by `graph.n` for its error.

    Parameters
    ----------
    graph : OneInclusionGraph, networkx graph, (m, 2) array of integers, or from `read_graph`
        Parallel edges stay, loops are dropped, and directions and weights are ignored.
    fractional : bool, default False
        Whether an edge may take a distribution over its heads.
    engine : str, default "auto"
        A built-in engine, or one from `register_engine`. Whichever it is, both bounds are
        recomputed from its evidence.
    time_limit : float, optional
        Seconds for the `lp` and `cpsat` engines, which then give the bounds so far.

    Returns
    -------
    Solution
        The bounds, their status and the evidence.

    Raises
    ------
    InputError
        If the engine is unknown, or does not take this graph or this objective.
    LimitError
        If the graph would not fit in memory.
    InvalidEvidence
        If your own engine fails, or returns no orientation.

    Examples
    --------
    The thresholds on 8 points are a path, with 8 edges on 9 vertices:

    >>> import oig
    >>> oig.orient(oig.realizable_graph(oig.load("thresholds:8")), fractional=True)
    <Solution: fractional optimum 8/9, certified>
    """
    graph = as_graph(graph)
    if engine == FORMULA or (engine == AUTO and _prefers_formula(graph)):
        return _by_formula(graph, fractional)
    objective = Objective.of(fractional)
    deadline = Deadline.after(time_limit)
    if isinstance(graph, PlainGraph) or graph.task.loss is None:
        return solve(graph.problem, Options(objective, engine, deadline))

    # Under a loss the integral search starts from the LP, which is the costly part.
    solution = solve(graph.problem, Options(objective, engine, deadline, start=graph.relaxation))
    if fractional and solution.status == "certified":
        assert solution.orientation is not None and solution.witness is not None
        graph.relaxation = Evidence(solution.orientation, solution.witness.weights)
    return solution


def as_graph(graph: object) -> Graph:
    """Any graph that `orient` takes, as one of ours."""
    return graph if isinstance(graph, Graph) else PlainGraph.of(graph)


def _prefers_formula(graph: Graph) -> bool:
    """Whether the cube is large, while counts describe it in far fewer numbers."""
    if isinstance(graph, PlainGraph) or not graph.task.is_cube or graph.n <= _CUBE_IS_QUICK:
        return False
    if graph.n > _CUBE_FITS:
        return True  # repeats or equal columns may still bring it within reach
    vectors = math.prod(copies + 1 for copies in graph.copies.values())
    return _FAR_FEWER * vectors < graph.vertices


def _by_formula(graph: Graph, fractional: bool) -> Solution:
    if isinstance(graph, PlainGraph) or not graph.task.is_cube:
        raise InputError("the formula needs the agnostic graph of two labels under the 0-1 loss")
    value = cube_value(graph.table, list(graph.copies.values()))
    if not fractional:
        value = Fraction(math.ceil(value))
    return Solution(value, value, "formula", FORMULA, fractional)


@door
def register_engine(name: str, orient: Orient) -> None:
    """Add an engine for the integral orientation of plain graphs.

    Its answer is validated like a built-in engine's, and both bounds are recomputed from it.

    Parameters
    ----------
    name : str
        What `orient` is to know it by. One of your own may be registered again.
    orient : callable
        `orient(vertices, edges)` gets the number of vertices and a read-only (m, 2) array. It
        returns each edge's head, or the pair `(heads, dense vertices)`.

    Raises
    ------
    InputError
        If a built-in engine has that name.

    Examples
    --------
    >>> import oig
    >>> oig.register_engine("second-end", lambda vertices, edges: edges[:, 1])
    >>> oig.orient([[0, 1], [1, 2], [2, 0]], engine="second-end")
    <Solution: integral optimum 1, certified>
    """
    if name == FORMULA:
        raise InputError(f"{name!r} is a built-in engine; choose another name")
    register_function(name, orient)


def engine_named(reference: str) -> str:
    """An engine's name. For `file.py:function`, that function is registered first."""
    if ".py:" not in reference:
        return reference
    name = reference.rpartition("/")[2] + "()"
    register_function(name, load_function(reference))
    return name
