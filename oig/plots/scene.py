"""Where everything in a graph's picture goes, in inches. Every format draws the same scene."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

from oig.graphs.oneinclusion import OneInclusionGraph
from oig.labels import word
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.solution import Solution
from oig_solvers.support.arrays import Array
from oig_solvers.support.text import brief

LETTER, LINE = 0.078, 0.16  # of 9-point monospace
# The step along each slot, last slot first: a square, a cube, then cubes side by side.
_CUBE = np.array([[1, 0], [0, 1], [0.46, 0.38], [1.93, -0.55], [0.72, 2.25], [4.6, 0.8]])


@dataclass(frozen=True)
class Node:
    """A vertex; or, with no `name`, the hub of an edge that is not drawn as one line."""

    at: Array
    name: str
    note: str = ""
    dense: bool = False

    @property
    def half(self) -> Array:
        if not self.name:
            return np.array([0.04, 0.04])
        return np.array(
            [LETTER * max(len(self.name), 0.8 * len(self.note)) / 2 + 0.07, LINE + 0.04]
        )


@dataclass(frozen=True)
class Link:
    tail: int
    head: int
    arrow: bool
    text: str = ""
    along: float = 0.5  # where the text stands


@dataclass(frozen=True)
class Scene:
    nodes: list[Node]
    links: list[Link]
    caption: list[str]


def compose(graph: Any, solution: Solution, densest: Solution) -> Scene:
    assert solution.orientation is not None
    assert densest.witness is not None
    orientation, labelled = solution.orientation.explicit(), isinstance(graph, OneInclusionGraph)
    problem, q = graph.hypergraph, orientation.denominator
    has_loss = labelled and graph.task.loss is not None
    has_credits = labelled and graph.task.agnostic
    unit = graph.task.unit if labelled else 1
    names = [
        word(name) if isinstance(name, tuple) and labelled else str(name)
        for name in problem.names or range(problem.vertices)
    ]
    credits = [credit * unit for credit in problem.credits.tolist()]
    paid = [
        Fraction(load, q) * orientation.problem.unit + c
        for load, c in zip(orientation.loads().tolist(), credits, strict=True)
    ]
    kind = "out" if not has_loss else "loss"
    notes = [
        f"{kind} {_short(p)}" if not has_credits else f"{_short(p)} − {c}"
        for p, c in zip(paid, credits, strict=True)
    ]

    links, hubs = list[Link](), list[str]()
    edges = np.split(problem.members, problem.option_starts[1:-1])
    for members, (_, heads), shares in zip(
        edges,
        orientation,
        np.split(orientation.shares, orientation.problem.option_starts[1:-1]),
        strict=False,
    ):
        chances = [Fraction(share, q) for share in shares.tolist()]
        if len(members) == 2 and not has_loss and problem.list_size == 1:
            (_, tail), (chance, head) = sorted(zip(chances, members.tolist(), strict=True))
            links.append(Link(tail, head, 2 * chance > 1, _short(chance) * (chance < 1)))
            continue
        hub = problem.vertices + len(hubs)
        if not has_loss:
            hubs.append("")
            links += [
                Link(hub, v, p > 0, _short(p) * (0 < p < 1))
                for v, p in zip(members.tolist(), chances, strict=True)
            ]
        else:
            hubs.append(", ".join(f"{y}" + f" ({_short(p)})" * (p < 1) for y, p in heads.items()))
            links += [Link(hub, v, False) for v in members.tolist()]

    at = _project(graph, problem) if labelled and not hubs else None
    at = _relax(problem.vertices + len(hubs), links) if at is None else at
    dense = (densest.witness.weights > 0).tolist()
    nodes = [Node(*each) for each in zip(at, names, notes, dense, strict=False)]
    nodes += [
        Node(place, "", text) for place, text in zip(at[problem.vertices :], hubs, strict=True)
    ]

    value = brief(solution.upper)
    if solution.status == "bounded":
        value = f"at most {value}"
    elif solution.status == "claimed":
        value = f"{value}, claimed by CP-SAT"
    caption = [f"{'Fractional' if solution.fractional else 'Integral'} optimum {value}."]
    shaded = "a densest subset, of density" if not has_loss else "the witness of the bound"
    caption[0] += f" Shaded: {shaded} {brief(densest.lower)}."
    if has_credits:
        caption.append(
            f"Under each labelling: {'out-degree' if not has_loss else 'loss'} − credit."
        )
    if not has_loss:
        caption.append(
            "Arrows point at the head"
            + ", with its probability" * solution.fractional
            + "."
            + " A dot is a hyperedge." * bool(hubs)
        )
    else:
        caption.append("A dot is an edge, with the label that it predicts.")
    return Scene(_spread(nodes, links), _place_texts(at, links), caption)


def _short(value: Fraction) -> str:
    return str(value) if len(str(value)) <= 7 else f"≈{float(value):.2f}"


def _project(graph: OneInclusionGraph, problem: Hypergraph) -> Array | None:
    """One direction a slot, so that parallel edges look parallel; None if vertices collide."""
    slots = (
        np.cumsum(list(graph.copies.values())) - 1
        if not graph.task.agnostic
        else np.arange(graph.n)
    )
    codes = graph.codes(np.arange(problem.vertices)[:, None], slots[None, :])
    codes = codes[:, np.ptp(codes, axis=0) > 0]
    if graph.task.k != 2:
        return None
    n = codes.shape[1]
    if problem.vertices == 2**n and n <= len(_CUBE):
        return np.asarray(codes[:, ::-1] @ _CUBE[:n])
    angles = math.pi * (np.arange(n) + 0.5) / max(n, 1)
    at = codes @ np.column_stack([-np.cos(angles), 0.9 * np.sin(angles)])
    apart = min((math.dist(a, b) for a, b in combinations(at, 2)), default=1)
    return np.asarray(at) if apart > 0.3 and 2 * problem.edges >= problem.vertices else None


def _relax(count: int, links: list[Link]) -> Array:
    """Kamada and Kawai's layout, with separate components a little further than neighbours."""
    import networkx as nx

    graph = nx.empty_graph(count)
    graph.add_edges_from((link.tail, link.head) for link in links)
    known = dict(nx.shortest_path_length(graph))
    far = 1 + max(max(row.values()) for row in known.values()) * 0.75
    distances = {u: {v: known[u].get(v, far) for v in graph} for u in graph}
    start = nx.spring_layout(graph, seed=0)
    return np.array(list(nx.kamada_kawai_layout(graph, distances, start).values()))


def _spread(nodes: list[Node], links: list[Link]) -> list[Node]:
    """Scale the layout until no boxes touch, and every link has room for its arrow and its text."""
    room = {frozenset((link.tail, link.head)): 0.32 + 0.3 * bool(link.text) for link in links}
    scale = 1.0
    for (i, a), (j, b) in combinations(enumerate(nodes), 2):
        needed = a.half + b.half + room.get(frozenset((i, j)), 0.12)
        scale = max(scale, float((needed / np.maximum(abs(a.at - b.at), 1e-3)).min()))
    at, ends = np.array([node.at for node in nodes]), [(link.tail, link.head) for link in links]
    crowded = scale
    for i, node in enumerate(nodes):  # and, within reason, until no link cuts through a box
        others = [pair for pair in ends if i not in pair]
        clear = float(_distances(at[i], at[others]).min()) if others else math.inf
        scale = max(scale, min(1.6 * crowded, math.hypot(*node.half) / max(clear, 1e-9)))
    extent = float(np.ptp([node.at for node in nodes], axis=0).max())
    scale = min(scale, 60 / max(extent, 1e-9))
    return [Node(node.at * scale, node.name, node.note, node.dense) for node in nodes]


def _distances(point: Array, segments: Array) -> Array:
    start, way = segments[:, 0], segments[:, 1] - segments[:, 0]
    along = ((point - start) * way).sum(axis=1) / np.maximum((way * way).sum(axis=1), 1e-12)
    return np.asarray(np.hypot(*(start + along.clip(0, 1)[:, None] * way - point).T))


def _place_texts(at: Array, links: list[Link]) -> list[Link]:
    """Put each link's text where the other links are furthest."""
    segments = at[[(link.tail, link.head) for link in links]]

    def place(i: int) -> float:
        (start, end), others = segments[i], np.delete(segments, i, axis=0)
        clear = {
            t: _distances(start + t * (end - start), others).min(initial=9)
            for t in (0.5, 0.36, 0.64)
        }
        return max(clear, key=lambda t: min(clear[t], 0.15 * math.dist(start, end)))

    return [replace(link, along=place(i)) if link.text else link for i, link in enumerate(links)]
