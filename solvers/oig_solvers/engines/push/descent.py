"""Reverse shortest paths to vertices with room, which labels on the vertices point out.

In a dense core every fresh search would scan the same arcs again. A label remembers what they
found: it never exceeds the vertex's distance to one with room, and no arc drops by more than one.
Lowering the target only takes room away, so the labels last from each target to the next.
"""

from typing import NamedTuple

import numpy as np

from oig_solvers.engines.push.adjacency import NEIGHBOUR
from oig_solvers.engines.push.directed import ARC, PARENT, Directed, Outcome, reverse
from oig_solvers.support.arrays import Indices, Integers
from oig_solvers.support.jit import inline, kernel

_NO_ARC = -1


class _Labels(NamedTuple):
    label: Indices  # (vertices,); the number of vertices marks one that is blocked
    holders: Indices  # (vertices + 1,): how many vertices have each label
    passed: Indices  # (vertices,): so many of a vertex's first arcs lead to no lower label
    busy: Integers  # the vertices that are over the bound, or have the edges to get there


def descend(graph: Directed, bound: int, effort: int) -> Outcome:
    """Like `reversal.search`, but the blocked subset has all vertices of the largest out-degree."""
    vertices = len(graph.out)
    labels = _Labels(
        label=np.zeros(vertices, np.uint32),
        holders=np.zeros(vertices + 1, np.uint32),
        passed=np.zeros(vertices, np.uint32),
        busy=np.flatnonzero(np.diff(graph.first) >= bound),
    )
    labels.holders[0] = vertices
    tree = np.empty((vertices, 3), np.uint32)
    effort = _relieve(graph, labels, tree, int(graph.out.max()), bound, effort)
    blocked = labels.label == vertices if labels.holders[vertices] else None
    return Outcome(blocked, finished=effort >= 0)


@kernel
def _relieve(
    graph: Directed, labels: _Labels, tree: Indices, top: int, bound: int, effort: int
) -> int:
    """Lower the largest out-degree from `top`, step by step, until some vertices are blocked.

    tree : (vertices, 3), scratch

    `graph` and `labels` change. Returns the effort that is left.
    """
    blocked = len(graph.out)
    target = top
    while target > bound and labels.holders[blocked] == 0:
        target -= 1
        for source in labels.busy:
            if graph.out[source] > target:
                effort = _lower(graph, labels, tree, source, target, effort)
                if effort < 0:
                    return effort
    return effort


@inline
def _lower(
    graph: Directed, labels: _Labels, tree: Indices, source: int, target: int, effort: int
) -> int:
    """Walk down the labels to a vertex under `target`, and reverse that path, if there is one.

    At a dead end the vertex rises, and the walk steps back. Returns the effort that is left.
    """
    _, out, _, arcs = graph
    v = source
    while out[v] >= target:
        if labels.label[source] == len(out) or effort < 0:
            return effort
        arc = _way_down(graph, labels, v)
        if arc == _NO_ARC:
            effort -= int(out[v]) + _rise(labels, v)
            if v != source:
                v = tree[v, PARENT]
        else:
            u = arcs[arc, NEIGHBOUR]
            tree[u, PARENT] = v
            tree[u, ARC] = arc
            v = u
    reverse(graph, tree, source, v)
    return effort


@inline
def _way_down(graph: Directed, labels: _Labels, v: int) -> int:
    """An arc from v to a lower label, if it has one."""
    _, out, first, arcs = graph
    label, _, passed, _ = labels
    start = int(first[v])
    for arc in range(start + int(passed[v]), start + int(out[v])):
        if label[arcs[arc, NEIGHBOUR]] < label[v]:
            passed[v] = arc - start
            return arc
    return _NO_ARC


@inline
def _rise(labels: _Labels, v: int) -> int:
    """Raise v's label by one. Returns the effort.

    If that leaves a label to no vertex, then no arc leaves those above it, and they are blocked.
    None of them has room, and the source is among them, so they are denser than the target.
    """
    label, holders, passed, busy = labels
    left = label[v]
    _set_label(labels, v, left + 1)
    passed[v] = 0
    if holders[left] > 0:
        return 1
    for u in busy:
        if label[u] > left:
            _set_label(labels, u, len(label))
    return len(busy)


@inline
def _set_label(labels: _Labels, v: int, label: int) -> None:
    labels.holders[labels.label[v]] -= 1
    labels.holders[label] += 1
    labels.label[v] = label
