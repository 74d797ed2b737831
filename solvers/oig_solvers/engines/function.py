"""A function on an array of edges as an engine for plain graphs: a user's, or an outside solver."""

import functools
import math
import numbers
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from oig_solvers.engines.registry import GRAPHS, engine, find, lookup
from oig_solvers.model.answer import Answer, subset_of
from oig_solvers.model.chances import over_one_denominator
from oig_solvers.model.evidence import Evidence, Orientation, Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import AUTO, Objective, Options
from oig_solvers.support.arrays import Integers
from oig_solvers.support.errors import InputError, InvalidEvidence

Orient = Callable[[int, Integers], object]
"""From the number of vertices and an (m, 2) array of edges to what `read_answer` takes."""

FUNCTIONS: dict[str, Orient] = {}
"""Those behind the engines that were made here, by the engine's name."""

_PARTS = ("heads", "chances", "subset", "value", "seconds")


def register_function(
    name: str, orient: Orient, fractional: bool = False, *, is_built_in: bool = False
) -> None:
    """Make an engine of `orient`. An earlier one of the user's with that name is replaced."""
    known = None if is_built_in else find(name)
    if name == AUTO or (known is not None and known.is_built_in):
        raise InputError(f"{name!r} is a built-in engine; choose another name")
    FUNCTIONS[name] = orient

    @engine(name, GRAPHS, [Objective.of(fractional)], is_built_in=is_built_in)
    @functools.wraps(orient, assigned=["__module__"], updated=[])
    def solve(graph: Hypergraph, options: Options) -> Evidence[Oriented]:
        answer = read_answer(name, graph, call(name, graph.vertices, edges_of(graph)))
        if not answer.has_evidence:
            raise InvalidEvidence(f"engine {name!r} returned only a value, which proves nothing")
        orientation = answer.orientation
        if orientation is None:  # any one proves some upper bound
            orientation = Orientation(graph, np.tile(np.array([0, 1], np.int8), graph.edges))
        return Evidence(orientation, answer.witness(graph))


def edges_of(graph: Hypergraph) -> Integers:
    """The graph as a function gets it."""
    edges = graph.members.reshape(-1, 2).astype(np.int64)
    edges.flags.writeable = False
    return edges


def call(name: str, vertices: int, edges: Integers) -> object:
    """What the function behind an engine returns."""
    try:
        return FUNCTIONS[name](vertices, edges)
    except Exception as error:
        is_refusal = isinstance(error, InputError) and lookup(name).is_built_in
        if is_refusal or isinstance(error, MemoryError):
            raise
        cause = f"{type(error).__name__}: {error}"
        raise InvalidEvidence(f"engine {name} failed: {cause}") from error


def read_answer(name: str, graph: Hypergraph, returned: object) -> Answer:
    """The answer in a mapping with some of `_PARTS`, in heads, in `(heads, subset)` or a value."""
    parts = _as_parts(name, returned)
    orientation = subset = None
    if "heads" in parts or "chances" in parts:
        orientation = _orientation(name, graph, parts.get("heads"), parts.get("chances"))
    if "subset" in parts:
        if not isinstance(parts["subset"], Iterable):
            raise InvalidEvidence(f"engine {name!r} must return its subset as a list of vertices")
        subset = subset_of(graph, parts["subset"])
    value = str(parts["value"]) if "value" in parts else None
    seconds = parts.get("seconds")
    is_a_time = isinstance(seconds, numbers.Real) and 0 <= float(seconds) < math.inf
    if seconds is not None and not is_a_time:
        raise InvalidEvidence(f"engine {name!r} must return its seconds as a number from 0")
    return Answer(orientation, subset, value, None if seconds is None else float(seconds))


def _as_parts(name: str, returned: object) -> dict[str, Any]:
    if isinstance(returned, numbers.Number):
        return {"value": returned}
    if isinstance(returned, tuple) and len(returned) == 2 and not np.isscalar(returned[0]):
        return {"heads": returned[0], "subset": returned[1]}
    if not isinstance(returned, Mapping):
        return {"heads": returned}
    for key in returned:
        if key not in _PARTS:
            raise InvalidEvidence(f"engine {name!r} returned {key!r}; use {', '.join(_PARTS)}")
    parts = {key: part for key, part in returned.items() if part is not None}
    if parts.keys() <= {"seconds"}:
        raise InvalidEvidence(f"engine {name!r} returned no heads, subset or value")
    return parts


def _orientation(name: str, graph: Hypergraph, heads: Any, chances: Any) -> Oriented:
    """Each edge goes to its head: for sure, or with its chance and else to its other end."""
    if not _is_one_an_edge(graph, heads):
        raise InvalidEvidence(f"engine {name!r} must return one head for each edge")
    is_head = graph.members.reshape(-1, 2) == np.asarray(heads)[:, None]
    is_end = is_head[:, 0] | is_head[:, 1]
    if not is_end.all():
        raise InvalidEvidence(f"the head of edge {is_end.argmin()} is neither of its ends")
    if chances is None:
        return Orientation(graph, is_head.astype(np.int8).ravel())

    if not _is_one_an_edge(graph, chances):
        raise InvalidEvidence(f"engine {name!r} must return one chance for each edge")
    exact = functools.cache(_chance)
    to_head, denominator = over_one_denominator([exact(str(chance)) for chance in chances])
    shares = np.where(is_head, to_head[:, None], denominator - to_head[:, None])
    return Orientation(graph, shares.ravel(), denominator)


def _is_one_an_edge(graph: Hypergraph, values: Any) -> bool:
    try:
        return bool(np.shape(values) == (graph.edges,))
    except ValueError:  # they are ragged
        return False


def _chance(text: str) -> Fraction:
    """A float is the decimal that it prints as."""
    try:
        chance = Fraction(text)
    except ValueError, ZeroDivisionError:
        chance = None
    if chance is None or not 0 <= chance <= 1:
        raise InvalidEvidence(f"a chance is a number from 0 to 1, not {text}")
    return chance
