"""Hochbaum's pseudoflow algorithm, highest label first, on the nodes of a network.

Some nodes have *excess*, and must pass it on to those with a *deficit*, whose excess is negative.
Either overload or room can be the excess, and the other is the deficit; a part's `side` says which.

The nodes form a forest, and only roots have any excess or deficit. A tree with excess is *strong*.
It hangs itself from a neighbour, and sends its excess up to the new root. Where an edge on the way
fills, the tree splits there. One step so moves excess along a whole path, and meets many small
deficits for the price of one.

Labels steer it. They never fall along a path from a root, and never drop by more than one along an
arc with capacity. Every root that is not strong has the *floor* as its label. So a tree above a
label that no node has can reach no deficit, and is *lifted* out of play.

The arcs are those of pairs. An edge with more members has a pair for every two, and those pairs
draw on the same shares. Sending along one then opens others, but none that drops by two labels.

The kernels work on several disjoint *parts* of the network, one after another. Each has labels of
its own, from its floor up, so an arc into another part never leads just one label down.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oig_solvers.engines.push.adjacency import FAR_PLACE, NEIGHBOUR, Adjacency
from oig_solvers.engines.push.forest import NONE, Forest, cut, hang, list_downwards
from oig_solvers.support.arrays import Flags, Indices, Integers
from oig_solvers.support.jit import inline, kernel

LIFTED = -2  # also the label of every node that is in none of the parts
_UNSEEN = -3

# The sides. An arc's capacity for excess is the share at the place `far_place ^ side`.
OVERLOAD = 0
ROOM = 1

_SLACK = 2  # overload is the side that moves if there is this many times as much room

# Excess that has come so many edges up a tree cuts it there. On a thin graph, small amounts would
# else travel one by one along the same long path, in quadratic time.
_FURTHEST = 512

Parts = NDArray[Any]
PART = np.dtype(
    (
        np.record,
        [
            ("start", np.int64),  # its nodes are order[start:stop]
            ("stop", np.int64),
            ("floor", np.int64),  # its lowest label
            ("side", np.int64),
        ],
    )
)


class Pseudoflow(NamedTuple):
    """An orientation on its way to a bound. Shares and excess are in one unit within a part."""

    shares: Integers  # by the places of the edges
    origin: Indices | None  # that place, for each of the pairs'; None if the edges are the pairs
    excess: Integers  # (nodes,)
    forest: Forest
    label: Integers  # (nodes,) int32
    order: Indices  # (nodes,), part by part
    scratch: Indices  # (nodes + 1,)


class Labels(NamedTuple):
    """By label."""

    holders: Integers  # how many nodes have it
    front: Integers  # the first in the queue of strong roots that have it, or NONE
    back: Integers  # the last


@inline
def _in_edge(origin: Indices | None, place: int) -> int:
    """Where the share at a pair's place is kept."""
    return place if origin is None else int(origin[place])


@inline
def _giver_and_taker(origin: Indices | None, far_place: int, side: int) -> tuple[int, int]:
    """Where the share falls, and where it rises, as excess goes along an arc."""
    return _in_edge(origin, far_place ^ side), _in_edge(origin, far_place ^ side ^ 1)


@kernel
def plant(graph: Adjacency, flow: Pseudoflow, parts: Parts) -> None:
    """Start from the trees as they stand, with each node's overload as its excess.

    It gathers the excess at the roots, sets each part's `side`, and labels the nodes.
    """
    for i in range(len(parts)):
        part = parts[i]
        nodes = flow.order[part.start : part.stop]
        roots = _list_trees(flow, nodes)
        _gather(flow, flow.scratch[roots : len(nodes)])
        part.side = _side_to_move(flow.excess, nodes)
        _start(graph, flow, flow.scratch[: len(nodes)], part.floor, part.side == ROOM)


@kernel
def switch_sides(graph: Adjacency, flow: Pseudoflow, parts: Parts) -> None:
    """Make each part's deficits its excess. The shares and trees stay; the labels start again."""
    for i in range(len(parts)):
        part = parts[i]
        nodes = flow.order[part.start : part.stop]
        _list_trees(flow, nodes)
        part.side = OVERLOAD if part.side == ROOM else ROOM
        _start(graph, flow, flow.scratch[: len(nodes)], part.floor, True)


@inline
def _list_trees(flow: Pseudoflow, nodes: Indices) -> int:
    """List a part's nodes in `scratch`, the roots first and each after its parent.

    Returns the number of roots.
    """
    roots = 0
    for v in nodes:
        flow.scratch[roots] = v
        roots += int(flow.forest[v].parent == NONE)
    list_downwards(flow.forest, flow.scratch, roots)
    return roots


@inline
def _start(
    graph: Adjacency, flow: Pseudoflow, downwards: Indices, floor: int, negate: bool
) -> None:
    """Put strong trees one label above the floor and the others on it, after any change of sign."""
    excess, forest, label = flow.excess, flow.forest, flow.label
    for v in downwards:
        node = forest[v]
        node.current = graph.first[v]
        if negate:
            excess[v] = -excess[v]
        if node.parent == NONE:
            label[v] = floor + int(excess[v] > 0)
        else:
            label[v] = label[node.parent]


@inline
def _side_to_move(overload: Integers, nodes: Indices) -> int:
    """Overload, if few have it and there is much room to spare: it soon finds some.

    Otherwise room. In a tight part that lies in a few large amounts along the boundary, and each
    meets many small overloads in one walk.
    """
    over = 0
    lead = 0  # of the nodes with room, over those with overload
    for v in nodes:
        over += max(int(overload[v]), 0)
        lead += int(overload[v] < 0) - int(overload[v] > 0)
    if lead <= 0:
        return ROOM

    wanted = _SLACK * over  # counted down, as the sum of all the room might overflow
    for v in nodes:
        wanted += min(int(overload[v]), 0)
        if wanted < 0:
            return OVERLOAD
    return ROOM


@kernel
def relabel(graph: Adjacency, flow: Pseudoflow, parts: Parts) -> int:
    """Raise every label as far as the trees allow, by a search from the roots at the floor.

    Returns how far above its floor the highest is.
    """
    highest = 0
    first, arcs = graph
    shares, origin, excess, forest, label, order, lowest_first = flow
    for i in range(len(parts)):
        part = parts[i]
        nodes = order[part.start : part.stop]
        reached = 0
        for v in nodes:
            forest[v].current = first[v]
            is_at_floor = forest[v].parent == NONE and excess[v] <= 0
            label[v] = part.floor if is_at_floor else _UNSEEN
            lowest_first[reached] = v
            reached += int(is_at_floor)

        done = 0
        while done < reached < len(nodes):
            v = lowest_first[done]
            done += 1
            for arc in range(first[v], first[v + 1]):
                u = arcs[arc, NEIGHBOUR]
                if label[u] != _UNSEEN:
                    continue
                own_place = int(arcs[arc, FAR_PLACE]) ^ 1
                if shares[_in_edge(origin, own_place ^ part.side)] > 0 or forest[u].parent == v:
                    reached = _reach(flow, u, label[v] + 1, reached)

        for v in nodes:
            if label[v] == _UNSEEN:
                label[v] = LIFTED
            highest = max(highest, int(label[v] - part.floor))
    return highest


@inline
def _reach(flow: Pseudoflow, v: int, label: int, reached: int) -> int:
    """Give the label to v and its unseen ancestors, and list them. Returns how many are listed."""
    while v != NONE and flow.label[v] == _UNSEEN:
        flow.label[v] = label
        flow.scratch[reached] = v
        reached += 1
        v = flow.forest[v].parent
    return reached


@inline
def _gather(flow: Pseudoflow, downwards: Indices) -> None:
    """Move the overload or room of these nodes up their trees. One that keeps some is cut off.

    downwards : nodes that have parents, each listed after its own
    """
    shares, origin, excess, forest, _, _, _ = flow
    for i in range(len(downwards) - 1, -1, -1):
        v = downwards[i]
        node = forest[v]
        giver, taker = _giver_and_taker(origin, int(node.far_place), OVERLOAD)
        amount = max(min(int(excess[v]), int(shares[giver])), -int(shares[taker]))
        shares[giver] -= amount
        shares[taker] += amount
        excess[v] -= amount
        excess[node.parent] += amount
        if excess[v] != 0:
            cut(forest, v)


@kernel
def discharge(
    graph: Adjacency, flow: Pseudoflow, labels: Labels, parts: Parts, scans: int, is_settled: Flags
) -> None:
    """Move each part's excess, for about as long as so many `scans` of its arcs take.

    is_settled : (parts,), filled with whether all the excess that is left is lifted
    """
    for i in range(len(parts)):
        part = parts[i]
        floor = part.floor
        highest, size = _queue_strong_roots(graph, flow, labels, part)
        effort = scans * size
        while highest >= floor and effort >= 0:
            root = int(labels.front[highest])
            if root == NONE:
                highest -= 1
                continue
            labels.front[highest] = flow.forest[root].next
            if highest > floor and labels.holders[highest - 1] == 0:
                _lift(flow, labels, root)
                continue
            v, arc, steps = _search(graph, flow, flow.origin, labels, root, part.side)
            effort -= steps
            if arc == NONE:
                _enqueue(flow, labels, root)
                highest += 1
            else:
                parent = int(graph.arcs[arc, NEIGHBOUR])
                hang(flow.forest, v, parent, int(graph.arcs[arc, FAR_PLACE]))
                effort -= _send(flow, labels, root, part.side)
        is_settled[i] = highest < floor


@inline
def _queue_strong_roots(
    graph: Adjacency, flow: Pseudoflow, labels: Labels, part: Any
) -> tuple[int, int]:
    """Fill a part's `labels` afresh. Returns the highest of a strong root, and the part's size.

    The size counts nodes and arcs.
    """
    highest = part.floor - 1
    for label in range(part.floor, part.floor + part.stop - part.start + 1):
        labels.holders[label] = 0
        labels.front[label] = NONE
    size = 0
    for v in flow.order[part.start : part.stop]:
        size += 1 + int(graph.first[v + 1]) - int(graph.first[v])
        label = int(flow.label[v])
        if label != LIFTED:
            labels.holders[label] += 1
            if flow.excess[v] > 0:
                _enqueue(flow, labels, v)
                highest = max(highest, label)
    return highest, size


@inline
def _enqueue(flow: Pseudoflow, labels: Labels, root: int) -> None:
    label = flow.label[root]
    flow.forest[root].next = NONE
    if labels.front[label] == NONE:
        labels.front[label] = root
    else:
        flow.forest[labels.back[label]].next = root
    labels.back[label] = root


@inline
def _search(
    graph: Adjacency, flow: Pseudoflow, origin: Indices | None, labels: Labels, root: int, side: int
) -> tuple[int, int, int]:
    """Walk depth first through the top of a tree, where all have the root's label, for a way down.

    Returns a node, its arc that leads one label down, and the steps taken. Each node that the walk
    leaves behind has no such arc, and rises by one. If the root does, the arc is NONE.

    origin : the flow's, as a parameter so that the test for None is settled while compiling
    """
    first, forest, label = graph.first, flow.forest, flow.label
    own = label[root]
    steps = 0
    v = root
    while True:
        if _scan(graph, flow, v, own - 1, side):
            return v, int(forest[v].current), steps + 1

        child = int(forest[v].child)
        while True:
            while child != NONE and label[child] != own:
                child = int(forest[child].next)
                steps += 1
            if child != NONE:
                break
            steps += 1 + int(first[v + 1]) - int(first[v])
            forest[v].current = first[v]
            # An arc that the scan has passed may since have been opened by another of its edge.
            if origin is not None and _scan(graph, flow, v, own - 1, side):
                return v, int(forest[v].current), steps
            label[v] = own + 1
            labels.holders[own] -= 1
            labels.holders[own + 1] += 1
            forest[v].current = first[v]
            if v == root:
                return v, NONE, steps
            child = int(forest[v].next)
            v = int(forest[v].parent)
        v = child
        steps += 1


@inline
def _scan(graph: Adjacency, flow: Pseudoflow, v: int, below: int, side: int) -> bool:
    """Move v's current arc on to one with capacity that leads to the label `below`, if any does."""
    first, arcs = graph
    stop = int(first[v + 1])
    for arc in range(int(flow.forest[v].current), stop):
        if flow.label[arcs[arc, NEIGHBOUR]] == below:
            giver = _in_edge(flow.origin, int(arcs[arc, FAR_PLACE]) ^ side)
            if flow.shares[giver] > 0:
                flow.forest[v].current = arc
                return True
    flow.forest[v].current = stop
    return False


@inline
def _send(flow: Pseudoflow, labels: Labels, v: int, side: int) -> int:
    """Send v's excess up to its root, and queue the roots that turn strong. Returns the steps."""
    shares, origin, excess, forest, _, _, _ = flow
    amount = int(excess[v])
    excess[v] = 0
    steps = 0
    while amount > 0 and forest[v].parent != NONE:
        if steps == _FURTHEST:
            cut(forest, v)
            break
        parent = int(forest[v].parent)
        giver, taker = _giver_and_taker(origin, int(forest[v].far_place), side)
        capacity = int(shares[giver])
        if capacity < amount:
            excess[v] = amount - capacity
            amount = capacity
            cut(forest, v)
            _enqueue(flow, labels, v)
        shares[giver] -= amount
        shares[taker] += amount
        v = parent
        steps += 1

    before = int(excess[v])
    excess[v] = before + amount
    if before <= 0 < before + amount:
        _enqueue(flow, labels, v)
    return steps


@inline
def _lift(flow: Pseudoflow, labels: Labels, root: int) -> None:
    flow.scratch[0] = root
    size = list_downwards(flow.forest, flow.scratch, 1)
    for v in flow.scratch[:size]:
        labels.holders[flow.label[v]] -= 1
        flow.label[v] = LIFTED
