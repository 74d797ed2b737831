"""What the formats that rest on a library share. networkx is imported only when it is used."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from oig.io.format import File
from oig.io.records import GraphRecord
from oig.labels import word
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.errors import InputError

if TYPE_CHECKING:
    import networkx as nx

NETWORKX_BYTES = 400  # for a vertex or an edge


@contextmanager
def library_reading(file: File, kind: str) -> Iterator[None]:
    """Turn a library's errors, which come in many types, into one message; hide its warnings."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot read {file.name} as {kind}: {error}") from None


def from_networkx(graph: nx.Graph) -> GraphRecord:
    """Parallel edges stay, and directions and weights are ignored."""
    if graph.graph.get("plain") is False:  # as `OneInclusionGraph.to_networkx` marks it
        raise InputError("networkx has no credits or hyperedges; give the one-inclusion graph")
    names = list(graph)
    index = {name: v for v, name in enumerate(names)}
    ends = np.fromiter(map(index.__getitem__, chain.from_iterable(graph.edges())), np.int64)
    return GraphRecord(ends.reshape(-1, 2), names)


def to_networkx(graph: Hypergraph, suffix: str) -> nx.Graph:
    """A graph with no parallel edges under names that are text, unless two would read alike."""
    import networkx as nx

    names = [word(name) if isinstance(name, tuple) else str(name) for name in graph.vertex_names]
    named = nx.empty_graph(names)
    if len(named) != graph.vertices:
        raise InputError(f"{suffix} would merge names that read alike")
    named.add_edges_from((names[u], names[v]) for u, v in graph.members.reshape(-1, 2))
    return named
