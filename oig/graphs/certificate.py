"""Writing certificates. `oig.checker` reads them, and docs/formats.md describes them."""

import string
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np

from oig.arguments import door
from oig.checker import exact_and_quick
from oig.classes.task import Task
from oig.graphs.forms import has_unlisted_form, is_on_multisets, rounded
from oig.graphs.lean import write_lean
from oig.graphs.levels import Decomposition
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import Graph, as_graph
from oig.graphs.plain import PlainGraph
from oig.io.output import write_json
from oig.io.text import Source
from oig.labels import STAR
from oig.lean.scope import is_lean, not_covered
from oig_solvers.model.evidence import Listed, ListedWitness, Orientation, ProductWitness
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.levels import LayeredOrientation
from oig_solvers.model.sequential import Sequential
from oig_solvers.model.solution import Solution
from oig_solvers.support.arrays import Flags, Integers, offsets
from oig_solvers.support.errors import InputError, option
from oig_solvers.support.limits import require

FORMAT = "oig-certificate"
VERSION = 2
VERSION_WITH_LEVELS = 3  # so that any other file still suits the copies of an earlier checker
GRAPH_FORMAT = "oig-graph-certificate"
GRAPH_VERSION = 1
MAX_CERTIFIED_EDGES = 10_000_000
MAX_CERTIFIED_SLOTS = 1_000_000

_DIGITS = string.digits + string.ascii_lowercase
_CHARACTERS = np.frombuffer((_DIGITS + STAR).encode(), np.uint8)  # by code; -1 is the last
_ANOTHER_GRAPH = "the solution is of another graph"

Part = dict[str, object]


def plan_certificate(graph: OneInclusionGraph, engine: str) -> bool:
    """Whether the graph's edges are few enough to list. Refuses it if no evidence would fit."""
    require(graph.n, MAX_CERTIFIED_SLOTS, "slots in a certificate")
    if not has_unlisted_form(graph, engine):
        require_listable(graph)
    return graph.edges <= MAX_CERTIFIED_EDGES


def require_listable(graph: Graph) -> None:
    """Refuse a graph whose edges are too many for a certificate."""
    cure = "solve without one"
    if isinstance(graph, OneInclusionGraph) and graph.task.agnostic and graph.task.loss is None:
        cure += f", or with {option('engine', 'states')}"
    require(graph.edges, MAX_CERTIFIED_EDGES, "edges in a certificate", cure)


@door
def write_certificate(
    path: Source,
    graph: object,
    *solutions: Solution | Decomposition,
    weight: str | int | bool | None = None,
) -> None:
    """Store a graph and its solutions, with their evidence.

    A one-inclusion graph is stored as its class and its sample, and any other as its edges.
    `check` re-proves the file, and so does the stand-alone `oig/checker.py`.

    A name that ends in `.lean` gets a self-contained Lean 4 proof instead, that the fractional
    optimum over `graph.n` is the least worst-case error of a learner. It covers one-inclusion
    graphs under the 0-1 loss, without lists, and says nothing of the integral optimum.

    Parameters
    ----------
    path : str or path
        The JSON or Lean file. It is replaced only once the new one is complete.
    graph : any graph that `orient` takes
        The graph that was solved.
    *solutions : Solution or Decomposition
        Any of its fractional optimum, its integral one and its levels. An integral one with no
        orientation rests on the fractional one, and needs it beside it. A Lean proof needs the
        fractional one, and takes no levels.
    weight : str, int or bool, optional
        The same that `orient` was given.

    Raises
    ------
    InputError
        If a solution is of another graph or has no evidence, if a Lean proof does not cover it, or
        if the file cannot be written.
    LimitError
        Past 1,000,000 slots, or 10,000,000 edges where the evidence lists them. A Lean proof has
        far lower limits, which docs/lean.md gives.

    Examples
    --------
    >>> import oig
    >>> graph = oig.realizable_graph(oig.load("thresholds:3"))
    >>> oig.write_certificate("proof.json", graph, oig.orient(graph, fractional=True))
    >>> oig.check("proof.json").fractional.value
    Fraction(3, 4)
    """
    if not solutions or not all(isinstance(each, Solution | Decomposition) for each in solutions):
        raise InputError("a certificate needs a solution of the graph")
    optima = (each for each in solutions if isinstance(each, Solution))
    by_kind = {"fractional" if each.fractional else "integral": each for each in optima}
    levels = next((each.orientation for each in solutions if isinstance(each, Decomposition)), None)
    ours = as_graph(graph, weight)
    if is_lean(path):
        _as_lean(path, ours, by_kind.get("fractional"), levels)
        return
    with exact_and_quick():  # a value may have more digits than Python writes by default
        if isinstance(ours, OneInclusionGraph):
            write_json(path, _of_class(ours, by_kind, levels))
        else:
            write_json(path, _of_graph(ours, by_kind, levels))


def _as_lean(
    path: Source, graph: Graph, fractional: Solution | None, levels: LayeredOrientation | None
) -> None:
    if not isinstance(graph, OneInclusionGraph):
        raise not_covered("plain graphs")
    if levels is not None:
        raise not_covered("levels")
    if fractional is None:
        raise InputError("a Lean proof is of the fractional optimum; give that solution")
    write_lean(path, graph, fractional)


def _of_class(
    graph: OneInclusionGraph, by_kind: dict[str, Solution], levels: LayeredOrientation | None
) -> Part:
    require(graph.n, MAX_CERTIFIED_SLOTS, "slots in a certificate")
    document: Part = {"format": FORMAT, "version": VERSION}
    document |= compact_task(graph.task)
    document["sample"] = graph.sample
    for kind, solution in by_kind.items():
        document[kind] = solution.summary() | _evidence(graph, solution, by_kind)
    if levels is not None:
        require_listable(graph)
        problem = graph.hypergraph
        if levels.problem is not problem:
            raise InputError(_ANOTHER_GRAPH)
        # The checker has the edges by slot and then by least member, and their members ascending.
        least = np.minimum.reduceat(problem.members, problem.option_starts[:-1])
        order = np.lexsort((problem.members, least[problem.edge_of], graph.slots[problem.edge_of]))
        document["version"] = VERSION_WITH_LEVELS
        document["levels"] = _levels(levels, levels.layers.shares[order])
    return document


def _of_graph(
    graph: PlainGraph, by_kind: dict[str, Solution], levels: LayeredOrientation | None
) -> Part:
    require_listable(graph)
    problem = graph.problem
    document: Part = {"format": GRAPH_FORMAT, "version": GRAPH_VERSION, **stored_graph(problem)}
    document["members"] = problem.members.tolist()
    document["sizes"] = None if problem.starts is None else problem.sizes.tolist()
    for kind, solution in by_kind.items():
        orientation = solution.orientation
        witness = solution.witness
        if not isinstance(orientation, Orientation) or not isinstance(witness, ListedWitness):
            raise InputError(_ANOTHER_GRAPH)
        _require_same(problem, orientation.problem)
        shares = {"denominator": orientation.denominator, "shares": orientation.shares.tolist()}
        evidence = {"witness": _weighted(witness.weights), "orientation": shares}
        document[kind] = solution.summary() | evidence
    if levels is not None:
        _require_same(problem, levels.problem)
        document["levels"] = _levels(levels, levels.layers.shares)
    return document


def stored_graph(problem: Hypergraph) -> Part:
    """The keys with which a stored file gives its vertices and its weights."""
    weights = problem.edge_weights
    return {
        "vertices": list(problem.vertex_names),
        "weights": None if weights is None else weights.tolist(),
        "unit": str(problem.unit),
    }


def _require_same(problem: Hypergraph, solved: Listed) -> None:
    """By value, since a networkx graph or an array is read anew each time."""
    if not isinstance(solved, Hypergraph) or solved.has_credits or solved.list_size != 1:
        raise InputError(_ANOTHER_GRAPH)
    if problem.unit != solved.unit or problem.heaviest != solved.heaviest:
        raise InputError(f"{_ANOTHER_GRAPH}, or of other weights; give the same {option('weight')}")
    parts = ("vertices", "members", "sizes", "payments")
    if not all(np.array_equal(getattr(problem, part), getattr(solved, part)) for part in parts):
        raise InputError(_ANOTHER_GRAPH)


def _levels(levels: LayeredOrientation, shares: Integers) -> Part:
    return {
        "densities": [str(levels.density(index)) for index in range(len(levels.numerators))],
        "denominators": levels.layers.denominators.tolist(),
        "level": levels.layers.level.tolist(),
        "shares": shares.tolist(),
    }


def compact_task(task: Task) -> Part:
    """The keys that describe a task, with each row as a `stored_word`."""
    rows = (stored_word(task, row) for row in task.hypotheses.table)
    return task.to_json() | {"hypotheses": rows}


def stored_word(task: Task, codes: Integers) -> str | list[str]:
    """A digit for each label, or past 36 labels a list of their names."""
    if task.k > len(_DIGITS):
        return [STAR if code < 0 else str(task.hypotheses.labels[code]) for code in codes.tolist()]
    return _CHARACTERS[codes].tobytes().decode()


def read_stored_word(labels: Sequence[str], word: str | list[str]) -> list[str]:
    """The names of the labels in a `stored_word`."""
    if isinstance(word, str):
        return [STAR if digit == STAR else labels[_DIGITS.index(digit)] for digit in word]
    return word


def _evidence(graph: OneInclusionGraph, solution: Solution, by_kind: dict[str, Solution]) -> Part:
    orientation = solution.orientation
    witness = solution.witness
    if isinstance(orientation, Sequential) and isinstance(witness, ProductWitness):
        return _on_states(graph, orientation, witness)
    if orientation is None or not isinstance(witness, ListedWitness):
        return _by_rounding(graph, solution, by_kind.get("fractional"))
    if isinstance(orientation, Orientation) and is_on_multisets(solution):
        return _on_multisets(graph, orientation, witness)

    require_listable(graph)
    listed = orientation.explicit()
    if listed.problem not in (graph.problem, graph.hypergraph):
        raise InputError(_ANOTHER_GRAPH)
    return {
        "evidence": "edges",
        "witness": _weighted(witness.weights),
        "orientation": _predictions(graph, graph.hypergraph, graph.slots, listed),
    }


def _on_states(graph: OneInclusionGraph, orientation: Sequential, witness: ProductWitness) -> Part:
    if not graph.task.agnostic or orientation.problem is not graph.grid:
        raise InputError(_ANOTHER_GRAPH)
    points = [graph.task.hypotheses.points[x] for x in graph.copies]
    factors = None
    if not witness.subsets.all():
        factors = ([str(label) for label in factor] for factor in witness.factors)
    order = [points[column] for column in orientation.states.order]
    return {"evidence": "states", "witness": factors, "orientation": order}


def _on_multisets(
    graph: OneInclusionGraph, orientation: Orientation[Listed], witness: ListedWitness
) -> Part:
    if not graph.task.agnostic or orientation.problem is not graph.quotient_problem:
        raise InputError(_ANOTHER_GRAPH)
    hypergraph = graph.quotient.hypergraph
    require(hypergraph.edges, MAX_CERTIFIED_EDGES, "edges in a certificate", "solve without one")
    weights = witness.weights
    if weights.dtype == bool and hypergraph.vertex_weights is not None:  # it holds whole orbits
        weights = hypergraph.vertex_weights * weights
    first_slots = offsets(np.array(list(graph.copies.values())))[:-1]
    slots = np.repeat(first_slots, graph.quotient.edges_by_point)
    return {
        "evidence": "multisets",
        "witness": _weighted(weights),
        "orientation": _predictions(graph, hypergraph, slots, orientation),
    }


def _by_rounding(graph: OneInclusionGraph, integral: Solution, fractional: Solution | None) -> Part:
    if fractional is None or integral.fractional:
        raise InputError("this solution has no evidence of its own; give the fractional one too")
    follows = rounded(graph.task, fractional)
    if (follows.lower, follows.upper) != (integral.lower, integral.upper):
        raise InputError("the integral solution does not follow from the fractional one")
    return {"evidence": "rounding", "witness": None, "orientation": None}


def _weighted(weights: Integers | Flags) -> Iterator[list[int]]:
    return ([v, int(weights[v])] for v in np.flatnonzero(weights).tolist())


def _predictions(
    graph: OneInclusionGraph,
    hypergraph: Hypergraph,
    slots: Integers,
    orientation: Orientation[Listed],
) -> Iterator[tuple[int, int, dict[str, str]]]:
    """For each edge of `hypergraph`: its slot, its first member, and each label's probability."""
    codes: Integers
    if graph.task.agnostic or graph.task.loss is not None:  # the options are the labels
        codes = np.tile(np.arange(graph.task.k), hypergraph.edges)
    else:  # an option is a member, and predicts that member's label
        codes = graph.codes(hypergraph.members.astype(np.int64), slots[hypergraph.edge_of])
    names = [str(label) for label in graph.task.hypotheses.labels]
    labels = codes.tolist()
    shares = orientation.shares.tolist()
    firsts = hypergraph.members[hypergraph.option_starts[:-1]].tolist()
    spans = pairwise(orientation.problem.option_starts.tolist())

    @cache
    def chance(share: int) -> str:
        return str(Fraction(share, orientation.denominator))

    for slot, first, (start, end) in zip(slots.tolist(), firsts, spans, strict=True):
        law = {names[labels[j]]: chance(shares[j]) for j in range(start, end) if shares[j]}
        yield slot, first, law
