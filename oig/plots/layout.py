"""The geometry of a graph's picture. Places are (nodes, 2) arrays, in inches once scaled."""

import math
from itertools import combinations

import numpy as np

from oig.graphs.oneinclusion import OneInclusionGraph
from oig_solvers.support.arrays import Floats, Integers

Ends = list[tuple[int, int]]
"""The two nodes of each link."""

MIDDLE = 0.5  # of a link

# The step along each slot, last slot first: a square, a cube, then cubes side by side.
_CUBE = np.array([[1, 0], [0, 1], [0.46, 0.38], [1.93, -0.55], [0.72, 2.25], [4.6, 0.8]])
_FAN_HEIGHT = 0.9  # of its width
_COLLISION = 0.3  # steps, within which two projected vertices are too close
_BETWEEN_COMPONENTS = 0.75  # of the longest path, beyond one link

# Inches between two boxes.
_GAP = 0.12
_ROOM_FOR_ARROW = 0.32
_ROOM_FOR_TEXT = 0.3  # more

_MOST_STRETCH = 1.6  # of a layout, only to take links out of boxes
_LARGEST_PICTURE = 60  # inches
_TEXT_PLACES = (MIDDLE, 0.36, 0.64)  # along a link, the best first
_CLEAR_ENOUGH = 0.15  # of a link's length, between its text and any other link

# In place of 0, as divisors.
_LEAST_OFFSET = 1e-3
_LEAST_LENGTH = 1e-9
_LEAST_SQUARE = 1e-12


def project(graph: OneInclusionGraph) -> Floats | None:
    """One direction a slot, so that parallel edges look parallel; None where that looks bad."""
    if graph.task.k != 2:
        return None
    bits = _varying_bits(graph)
    slots = bits.shape[1]
    if graph.vertices == 2**slots and slots <= len(_CUBE):
        return np.asarray(bits[:, ::-1] @ _CUBE[:slots], float)

    angles = math.pi * (np.arange(slots) + 0.5) / max(slots, 1)
    fan = np.column_stack([-np.cos(angles), _FAN_HEIGHT * np.sin(angles)])
    at = np.asarray(bits @ fan, float)
    has_collision = any(math.dist(a, b) <= _COLLISION for a, b in combinations(at, 2))
    is_scattered = 2 * graph.edges < graph.vertices
    return None if has_collision or is_scattered else at


def _varying_bits(graph: OneInclusionGraph) -> Integers:
    """(vertices, slots): the labels at those slots on which the vertices differ."""
    if graph.task.agnostic:
        slots = np.arange(graph.n)
    else:  # the copies of a point agree, so the last stands for them all
        slots = np.cumsum(list(graph.copies.values())) - 1
    codes = graph.codes(np.arange(graph.vertices)[:, None], slots[None, :])
    return codes[:, np.ptp(codes, axis=0) > 0]


def relax(nodes: int, ends: Ends) -> Floats:
    """Kamada and Kawai's layout, with separate components a little further than neighbours."""
    import networkx as nx

    graph = nx.empty_graph(nodes)
    graph.add_edges_from(ends)
    connected = dict(nx.shortest_path_length(graph))
    longest = max(max(row.values()) for row in connected.values())
    far = 1 + longest * _BETWEEN_COMPONENTS
    distances = {u: {v: connected[u].get(v, far) for v in graph} for u in graph}
    start = nx.spring_layout(graph, seed=0)
    return np.array(list(nx.kamada_kawai_layout(graph, distances, start).values()))


def scale(at: Floats, halves: Floats, ends: Ends, have_text: list[bool]) -> float:
    """By how much to enlarge a layout whose boxes have these half widths and half heights."""
    apart = _scale_to_part_boxes(at, halves, ends, have_text)
    clear = min(_scale_to_clear_boxes(at, halves, ends), _MOST_STRETCH * apart)
    extent = float(np.ptp(at, axis=0).max())
    return min(max(apart, clear), _LARGEST_PICTURE / max(extent, _LEAST_LENGTH))


def _scale_to_part_boxes(at: Floats, halves: Floats, ends: Ends, have_text: list[bool]) -> float:
    """The least at which no boxes touch, and every link has room for its arrow and its text."""
    room = {
        frozenset(pair): _ROOM_FOR_ARROW + _ROOM_FOR_TEXT if has_text else _ROOM_FOR_ARROW
        for pair, has_text in zip(ends, have_text, strict=True)
    }
    least = 1.0
    for i, j in combinations(range(len(at)), 2):
        needed = halves[i] + halves[j] + room.get(frozenset((i, j)), _GAP)
        offset = np.maximum(abs(at[i] - at[j]), _LEAST_OFFSET)
        least = max(least, float((needed / offset).min()))  # apart along either axis is enough
    return least


def _scale_to_clear_boxes(at: Floats, halves: Floats, ends: Ends) -> float:
    """The least at which no link cuts through the box of a third node."""
    least = 0.0
    for i, half in enumerate(halves):
        others = [pair for pair in ends if i not in pair]
        if others:
            clearance = float(_distances(at[i], at[others]).min())
            least = max(least, math.hypot(*half) / max(clearance, _LEAST_LENGTH))
    return least


def place_text(at: Floats, ends: Ends, link: int) -> float:
    """How far along a link its text stands: at the best place that other links leave clear."""
    segments = at[ends]
    start, end = segments[link]
    others = np.delete(segments, link, axis=0)
    enough = _CLEAR_ENOUGH * math.dist(start, end)

    def clearance(along: float) -> float:
        return float(_distances(start + along * (end - start), others).min(initial=enough))

    return max(_TEXT_PLACES, key=clearance)


def _distances(point: Floats, segments: Floats) -> Floats:
    """From a point to each of the (segments, 2 ends, 2) segments."""
    starts = segments[:, 0]
    ways = segments[:, 1] - starts
    squares = np.maximum((ways * ways).sum(axis=1), _LEAST_SQUARE)
    along = ((point - starts) * ways).sum(axis=1) / squares
    offsets = starts + along.clip(0, 1)[:, None] * ways - point
    distances: Floats = np.hypot(offsets[:, 0], offsets[:, 1])
    return distances
