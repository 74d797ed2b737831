"""Rooted trees on a network's nodes, joined by its edges, which kernels link and cut."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oig_solvers.support.arrays import Indices
from oig_solvers.support.jit import inline

NONE = -1

Forest = NDArray[Any]
"""One `_NODE` for each node. Its fields are used together, so they share a cache line."""

_FIELDS = (
    "parent",
    "far_place",  # the parent's place in the edge between the two
    "child",  # the first one
    "next",  # the next sibling; a root may use it to stand in a queue
    "previous",
    "current",  # the arc at which a scan of the node goes on
)
_NODE = np.dtype((np.record, [(field, np.int32) for field in _FIELDS]))


def lone_nodes(count: int) -> Forest:
    """A forest without edges."""
    return np.full(count * len(_FIELDS), NONE, np.int32).view(_NODE)


@inline
def link(forest: Forest, root: int, parent: int, far_place: int) -> None:
    """Make a root the first child of a node in another tree."""
    node = forest[root]
    sibling = forest[parent].child
    node.parent = parent
    node.far_place = far_place
    node.previous = NONE
    node.next = sibling
    forest[parent].child = root
    if sibling != NONE:
        forest[sibling].previous = root


@inline
def cut(forest: Forest, v: int) -> None:
    """Take v from its parent, which makes it a root."""
    node = forest[v]
    if node.previous == NONE:
        forest[node.parent].child = node.next
    else:
        forest[node.previous].next = node.next
    if node.next != NONE:
        forest[node.next].previous = node.previous
    node.parent = NONE


@inline
def hang(forest: Forest, v: int, parent: int, far_place: int) -> None:
    """Hang v's whole tree by v from a node in another, which turns the path to its root round."""
    while forest[v].parent != NONE:
        old_parent = int(forest[v].parent)
        own_place = int(forest[v].far_place) ^ 1
        cut(forest, v)
        link(forest, v, parent, far_place)
        parent = v
        far_place = own_place
        v = old_parent
    link(forest, v, parent, far_place)


@inline
def list_downwards(forest: Forest, listed: Indices, roots: int) -> int:
    """After the first `roots` entries, list all their descendants, each after its parent.

    Returns the length of the whole list.
    """
    done = 0
    length = roots
    while done < length:
        child = forest[listed[done]].child
        done += 1
        while child != NONE:
            listed[length] = child
            length += 1
            child = forest[child].next
    return length
