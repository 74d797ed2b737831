"""The densest subset by search over all subsets: a second opinion that uses no flow."""

from fractions import Fraction

from oig.arguments import door
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import as_graph
from oig_solvers.engines import exhaustive
from oig_solvers.engines.exhaustive.plan import MAX_SEARCHED_VERTICES
from oig_solvers.model.evidence import ListedWitness, Witness
from oig_solvers.support.errors import InputError, LimitError
from oig_solvers.support.limits import require

_CURE = "orient(graph, fractional=True) finds the same density by flows, with a densest witness"


@door
def densest_subset(graph: object) -> tuple[Fraction, Witness]:
    """The largest density of a small graph, by search over all subsets.

    It rests on neither a flow nor Lemma 19, and reaches the 2^64 subsets of the 6-cube. For a
    larger graph, `orient` gives the same density and a subset.

    Parameters
    ----------
    graph : any graph that `orient` takes
        Under the 0-1 loss, and without weights.

    Returns
    -------
    density : Fraction
        The largest of (edges - credits) / vertices over the non-empty subsets.
    subset : mapping
        Its keys are the vertices of a subset that has this density.

    Raises
    ------
    InputError
        Under another loss, where weights take the place of subsets.
    LimitError
        If the graph is too large, or too well connected, for the search.

    Examples
    --------
    With an unused third label, the whole agnostic graph is not the densest:

    >>> import oig
    >>> value, subset = oig.densest_subset(oig.agnostic_graph(oig.load("rows:0,1", "0,1,2")))
    >>> value, list(subset)
    (Fraction(1, 2), [(0,), (1,)])
    """
    graph = as_graph(graph)
    if isinstance(graph, OneInclusionGraph) and graph.task.loss is not None:
        raise InputError("subsets decide the optimum under the 0-1 loss only")
    if not isinstance(graph, OneInclusionGraph) and graph.uses_weights:
        raise InputError(f"the search over all subsets takes no weights; {_CURE}")
    try:
        require(graph.vertices, MAX_SEARCHED_VERTICES, "vertices in an exhaustive search")
        hypergraph = graph.hypergraph
        subsets, _ = exhaustive.densest(hypergraph, hypergraph.credits[:, None])
    except LimitError as error:
        raise LimitError(f"{error}; {_CURE}") from None
    subset = subsets[:, 0]
    return hypergraph.lower_bound(subset), ListedWitness(subset, hypergraph.names)
