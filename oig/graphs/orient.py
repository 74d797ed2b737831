"""`orient`: the front door to the engines, for every kind of graph."""

import os

from oig.arguments import door
from oig.graphs.forms import solve_in_some_form
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.plain import PlainGraph
from oig.io.code import load_function
from oig_solvers.engines.function import Orient, register_function
from oig_solvers.engines.registry import solve
from oig_solvers.model.options import AUTO, Objective, Options
from oig_solvers.model.solution import Solution
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import inapplicable

Graph = OneInclusionGraph | PlainGraph

_SEARCH_SECONDS = 10  # for the integral optimum with weights, which may take for ever


@door
def orient(
    graph: object,
    fractional: bool | None = None,
    engine: str = AUTO,
    *,
    weight: str | int | bool | None = None,
    time_limit: float | None = None,
) -> Solution:
    """The least possible largest out-degree, less credit, with an orientation and a witness.

    Under the 0-1 loss the fractional optimum is the largest density of a subset, edges over
    vertices, and the integral one is its ceiling. For a one-inclusion graph they count the best
    learner's worst leave-one-out mistakes; divide by `graph.n` for its error.

    With weights, an edge's tail pays its weight, and the fractional optimum is the largest density
    in weight over vertices. That is then the default, since the integral optimum is NP-hard.

    A large agnostic graph is solved without listing it: on the states of the class's decision
    diagram, or with repeated points on the labelled multisets. Its integral optimum then follows
    by rounding, and has no orientation. With three or more labels the states give only bounds.

    Parameters
    ----------
    graph : OneInclusionGraph, networkx graph, array, sparse matrix, path, or from `read_graph`
        An array has two integers a row, and a list may also hold pairs of names. Parallel edges
        stay, loops are dropped, and directions are ignored. In a SciPy matrix, the entries (i, j)
        and (j, i) are one edge.
    fractional : bool, optional
        Whether an edge may take a distribution over its heads. By default, only with weights.
    engine : str, default "auto"
        A built-in engine, or one from `register_engine`. Whichever it is, both bounds are
        recomputed from its evidence.
    weight : str, int or bool, optional
        As in networkx, the attribute that holds the weights; an edge without it has 1. It may also
        name a column of a DataFrame or a file. True or `"weight"` takes a matrix's entries, or the
        third of each row. Weights are read exactly, so 0.1 is 1/10, and an edge of weight 0 is
        dropped. By default there are none, but a graph from `read_graph` keeps those it has.
    time_limit : float, optional
        Seconds for the `lp` and `cpsat` engines, which then give the bounds so far, and for
        `states`, which raises `Unfinished`. A flow runs to its end. The integral optimum with
        weights gets 10 seconds unless this says otherwise.

    Returns
    -------
    Solution
        The bounds, their status and the evidence.

    Raises
    ------
    InputError
        If the engine is unknown, or does not take this graph or this objective. If a weight is
        negative or no finite number, or no edge has an attribute other than `"weight"`.
    LimitError
        If the graph would not fit in memory, and has too little structure to do without.
    InvalidEvidence
        If your own engine fails, or returns no orientation.

    Examples
    --------
    The thresholds on 8 points are a path, with 8 edges on 9 vertices:

    >>> import oig
    >>> oig.orient(oig.realizable_graph(oig.load("thresholds:8")), fractional=True)
    <Solution: fractional optimum 8/9, certified>
    >>> import networkx
    >>> oig.orient(networkx.karate_club_graph(), weight="weight")
    <Solution: fractional optimum 127/14, certified>
    """
    ours = as_graph(graph, weight)
    uses_weights = isinstance(ours, PlainGraph) and ours.uses_weights
    if fractional is None:
        fractional = uses_weights
    if uses_weights and not fractional and time_limit is None:
        time_limit = _SEARCH_SECONDS
    return solve_graph(ours, Options(Objective.of(fractional), engine, Deadline.after(time_limit)))


def solve_graph(graph: Graph, options: Options, may_list: bool = True) -> Solution:
    """`orient`, past the door. A certificate that would be too long says it `may_list` nothing."""
    if isinstance(graph, PlainGraph):
        return solve(graph.problem, options)
    return solve_in_some_form(graph, options, may_list)


def as_graph(graph: object, weight: str | int | bool | None = None) -> Graph:
    """Any graph that `orient` takes, as one of ours."""
    if isinstance(graph, str | os.PathLike):
        from oig.graphs.reading import read_graph  # late, since `oig solve` needs no reader

        return read_graph(graph, weight=weight)
    if not isinstance(graph, Graph):
        return PlainGraph.of(graph, weight)
    if weight is None or weight is False:
        return graph
    if isinstance(graph, OneInclusionGraph):
        raise inapplicable("weight", "a one-inclusion graph has no weights")
    if not graph.uses_weights or not (weight is True or weight == "weight"):
        raise inapplicable("weight", "this graph is already read; give that to read_graph")
    return graph


@door
def register_engine(name: str, orient: Orient, fractional: bool = False) -> None:
    """Add an engine for the orientation of plain graphs.

    Its answer is validated like a built-in engine's, and both bounds are recomputed from it.

    Parameters
    ----------
    name : str
        What `orient` is to know it by. One of your own may be registered again.
    orient : callable
        `orient(vertices, edges)` gets the number of vertices and a read-only (m, 2) array. It
        returns each edge's head, or the pair `(heads, dense vertices)`, or a dict with any of
        `heads`, their `chances` and a dense `subset`. A float is the decimal that it prints as.
        Without heads, the upper bound is that of an arbitrary orientation.
    fractional : bool, default False
        Whether it is for the fractional optimum, in place of the integral one.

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
    register_function(name, orient, fractional)


def engine_named(reference: str, fractional: bool = False) -> str:
    """An engine's name. For `file.py:function`, that function is registered first."""
    if ".py:" not in reference:
        return reference
    name = reference.rpartition("/")[2] + "()"
    register_function(name, load_function(reference), fractional)
    return name
