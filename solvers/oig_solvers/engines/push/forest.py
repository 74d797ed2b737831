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
    "previous",  # the sibling before; for the first, the last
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
    node.previous = root
    node.next = sibling
    forest[parent].child = root
    if sibling != NONE:
        node.previous = forest[sibling].previous
        forest[sibling].previous = root


@inline
def cut(forest: Forest, v: int) -> None:
    """Take v from its parent, which makes it a root."""
    node = forest[v]
    parent = forest[node.parent]
    if parent.child == v:
        parent.child = node.next
    else:
        forest[node.previous].next = node.next
    follower = parent.child if node.next == NONE else node.next
    if follower != NONE:
        forest[follower].previous = node.previous
    node.parent = NONE


@inline
def _rotate_to(forest: Forest, v: int) -> None:
    """Make v the first child, by moving the siblings before it to the end."""
    parent = forest[forest[v].parent]
    if parent.child != v:
        last = forest[parent.child].previous
        forest[last].next = parent.child
        forest[forest[v].previous].next = NONE
        parent.child = v


@inline
def hang(forest: Forest, v: int, parent: int, far_place: int) -> None:
    """Hang v's whole tree by v from a node in another, which turns the path to its root round.

    The children that a search passed on its way to v go last. At a node with very many, each
    search would else pass them all again, in quadratic time.
    """
    while forest[v].parent != NONE:
        old_parent = int(forest[v].parent)
        own_place = int(forest[v].far_place) ^ 1
        _rotate_to(forest, v)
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
