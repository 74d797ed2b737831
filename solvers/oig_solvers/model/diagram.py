"""A table's decision diagram: the trie of its rows, with nodes of equal completions merged."""

from typing import NamedTuple

import numpy as np

from oig_solvers.support.arrays import Flags, Integers, number_columns
from oig_solvers.support.errors import LimitError
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.progress import track

MAX_DIAGRAM_WIDTH = 8192  # nodes in a layer, which then has at least as many states
MAX_DIAGRAM_LAYERS = 30_000


class Arcs(NamedTuple):
    """From one layer of nodes to the next, sorted by the node that they lead to."""

    source: Integers  # (arcs,)
    label: Integers  # (arcs,); -1 is undefined
    firsts: Integers  # (nodes of the next layer,): the first arc into each


def diagram(columns: Integers) -> list[Arcs]:
    """The arcs of each column. The paths from the one first node to the one last are the rows."""
    require(len(columns), MAX_DIAGRAM_LAYERS, "layers of a decision diagram")
    lowest = min(0, int(columns.min()))
    levels = int(columns.max()) - lowest + 1
    require_memory(columns.size * levels, "the decision diagram")
    trie = _trie(columns, lowest, levels)

    # From the leaves up, trie nodes are merged where each label leads them to the same node.
    layers = []
    merged: Integers = np.zeros(np.count_nonzero(trie[-1]), np.int64)  # what each one became
    for has_child in reversed(trie):
        children = np.zeros(has_child.shape, np.int32)  # numbered from 1
        children[has_child] = merged + 1
        examples, merged = number_columns(children.T)
        if len(examples) > MAX_DIAGRAM_WIDTH:
            raise LimitError(
                f"the class's decision diagram is over {MAX_DIAGRAM_WIDTH:,} nodes wide"
            )
        layers.append(_arcs(children[examples], lowest))
    return layers[::-1]


def _trie(columns: Integers, lowest: int, levels: int) -> list[Flags]:
    """For each column, [node, label - lowest]: which children there are, in their own order."""
    trie = []
    nodes = 1
    node_of_row = np.zeros(columns.shape[1], np.intp)
    for column in track(columns, "building the diagram", len(columns)):
        child_of_row = node_of_row * levels
        child_of_row += column - lowest
        has_child = np.zeros(nodes * levels, bool)
        has_child[child_of_row] = True
        trie.append(has_child.reshape(nodes, levels))

        children = np.flatnonzero(has_child)
        nodes = len(children)
        number = np.empty(len(has_child), np.intp)
        number[children] = np.arange(nodes)
        node_of_row = number[child_of_row]
    return trie


def _arcs(children: Integers, lowest: int) -> Arcs:
    """From [node, label - lowest], which holds the child's number from 1, or 0 for none."""
    source, level = np.nonzero(children)
    target = children[source, level]
    by_target = np.argsort(target, kind="stable")
    firsts = np.searchsorted(target[by_target], np.arange(1, target.max() + 1))
    return Arcs(source[by_target], level[by_target] + lowest, firsts)
