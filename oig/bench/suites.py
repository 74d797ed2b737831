"""Instances that scale: each family takes a rough number of edges and a random generator."""

import math
from collections.abc import Callable
from itertools import count

import numpy as np

from oig_solvers.support.arrays import Integers

Generator = Callable[[int, np.random.Generator], Integers | str]
"""It returns an array with a row for each edge, or `realizable:CLASS` or `agnostic:CLASS`."""

_VERTEX_BITS = 32
_MOST_REWIRED = 100  # edges of a torus, and at most a tenth of them
_GEOMETRIC_DEGREE = 13  # on average
_POWER_LAW_DENSITY = 7  # edges for each vertex
_UNIFORM_DENSITY = 8
_EDGES_A_CORE_EDGE = 20
_CLASS_SEEDS = 1000
_EDGES_A_HOLE = 100
_TUBE_GIRTH = 20  # vertices
_TREE_REACH = 9  # vertices before it, among which a vertex finds its parent


def _simple(edges: Integers) -> Integers:
    """Without loops and repeats, and sorted."""
    low, high = np.sort(edges.astype(np.int64), axis=1).T
    keys = (low << _VERTEX_BITS) | high
    keys = np.unique(keys[low != high])
    return np.column_stack([keys >> _VERTEX_BITS, keys & ((1 << _VERTEX_BITS) - 1)])


def _shuffled(edges: Integers, rng: np.random.Generator) -> Integers:
    """With vertices and edges in a random order, so that no engine gains from their numbers."""
    renamed = rng.permutation(int(edges.max()) + 1)
    order = rng.permutation(len(edges))
    return renamed[edges[order]]


def _band(vertices: int, width: int) -> Integers:
    """Vertices on a line, each joined to the next `width`."""
    line = np.arange(vertices)
    return np.vstack([np.column_stack([line[:-d], line[d:]]) for d in range(1, width + 1)])


def _lattice(size: int, wrap: bool) -> Integers:
    """A square grid; if it wraps, a torus."""
    side = math.isqrt(size // 2) + 2
    at = np.arange(side * side).reshape(side, side)
    down = np.dstack([at, np.roll(at, -1, axis=0)])
    right = np.dstack([at, np.roll(at, -1, axis=1)])
    if not wrap:
        down = down[:-1]
        right = right[:, :-1]
    return np.vstack([down.reshape(-1, 2), right.reshape(-1, 2)])


def _grid(size: int, _: np.random.Generator) -> Integers:
    return _lattice(size, wrap=False)


def _torus(size: int, _: np.random.Generator) -> Integers:
    return _lattice(size, wrap=True)


def _rewired(size: int, rng: np.random.Generator) -> Integers:
    """A torus with a few edges moved at random."""
    edges = _lattice(size, wrap=True)
    moved = rng.choice(len(edges), min(_MOST_REWIRED, len(edges) // 10), replace=False)
    edges[moved] = rng.integers(edges.max() + 1, size=(len(moved), 2))
    return _simple(edges)


def _path(size: int, rng: np.random.Generator) -> Integers:
    return _shuffled(_band(size + 1, 1), rng)


def _cycle(size: int, rng: np.random.Generator) -> Integers:
    closing = [0, size + 1]
    return _shuffled(np.vstack([_band(size + 2, 1), closing]), rng)


def _strip(size: int, rng: np.random.Generator) -> Integers:
    """A strip of triangles."""
    return _shuffled(_band(size // 2 + 2, 2), rng)


def _geometric(size: int, rng: np.random.Generator) -> Integers:
    """Random points in a square, joined where they are close."""
    from scipy.spatial import KDTree

    points = rng.random((size * 2 // _GEOMETRIC_DEGREE + 3, 2))
    radius = math.sqrt(_GEOMETRIC_DEGREE / math.pi / len(points))
    edges: Integers = KDTree(points).query_pairs(radius, output_type="ndarray")
    return edges


def _triangulation(points: int, rng: np.random.Generator) -> Integers:
    """Delaunay's triangles on random points. For each point there are two, and three sides."""
    from scipy.spatial import Delaunay

    triangles: Integers = Delaunay(rng.random((points, 2))).simplices
    return triangles


def _triangles(size: int, rng: np.random.Generator) -> Integers:
    """Hyperedges of three members."""
    return _triangulation(size // 2 + 3, rng)


def _delaunay(size: int, rng: np.random.Generator) -> Integers:
    triangles = _triangulation(size // 3 + 3, rng)
    sides = triangles[:, [[0, 1], [1, 2], [0, 2]]]
    return _simple(sides.reshape(-1, 2))


def _power_law(size: int, rng: np.random.Generator) -> Integers:
    """Chung and Lu's model, with degree exponent 2.5."""
    ranks = np.arange(1, size // _POWER_LAW_DENSITY + 3)
    weights = rng.permutation(ranks ** (-2 / 3))
    return _simple(rng.choice(len(weights), (size, 2), p=weights / weights.sum()))


def _uniform(size: int, rng: np.random.Generator) -> Integers:
    vertices = size // _UNIFORM_DENSITY + 3
    return _simple(rng.integers(vertices, size=(size, 2)))


def _core(size: int, rng: np.random.Generator) -> Integers:
    """A sparse random graph, with a small dense part hidden in it."""
    vertices = size // 2 + 3
    core = rng.choice(vertices, math.isqrt(size) + 2)
    sparse = rng.integers(vertices, size=(size, 2))
    dense = rng.choice(core, (size // _EDGES_A_CORE_EDGE, 2))
    return _simple(np.vstack([sparse, dense]))


def _holes(size: int, rng: np.random.Generator) -> Integers:
    """A square grid, less a few of its edges."""
    edges = _lattice(size, wrap=False)
    holes = rng.choice(len(edges), len(edges) // _EDGES_A_HOLE, replace=False)
    return np.delete(edges, holes, axis=0)


def _tube(size: int, _: np.random.Generator) -> Integers:
    """Rings, each joined to the next by a band of triangles."""
    rings = size // (3 * _TUBE_GIRTH) + 2
    at = np.arange(rings * _TUBE_GIRTH).reshape(rings, _TUBE_GIRTH)
    beside = np.roll(at, -1, axis=1)
    around = np.dstack([at, beside])
    along = np.dstack([at[:-1], at[1:]])
    across = np.dstack([at[:-1], beside[1:]])
    return np.vstack([around, along, across]).reshape(-1, 2)


def _tree(size: int, rng: np.random.Generator) -> Integers:
    """A long thin tree: each vertex is joined to one of the few before it."""
    children = np.arange(1, size + 1)
    parents = rng.integers(np.maximum(children - _TREE_REACH, 0), children)
    return _shuffled(np.column_stack([parents, children]), rng)


def _two_tree(size: int, rng: np.random.Generator) -> Integers:
    """Each vertex is joined to the last one, and to one of that one's two parents."""
    vertices = size // 2 + 2
    children = np.arange(2, vertices)
    # The second parent of v is v - 2, or else that of v - 1, so it is the latest such choice.
    moves_on = rng.integers(2, size=len(children))
    second_parents = np.maximum.accumulate(moves_on * (children - 2))
    seconds = np.column_stack([second_parents, children])
    return _shuffled(np.vstack([_band(vertices, 1), seconds]), rng)


def _cubic_grid(size: int, _: np.random.Generator) -> Integers:
    side = round(math.cbrt(size / 3)) + 1
    at = np.arange(side**3).reshape(side, side, side)
    layers = (np.moveaxis(at, axis, 0) for axis in range(3))
    return np.vstack([np.column_stack([each[:-1].ravel(), each[1:].ravel()]) for each in layers])


def _points_for(size: int, edges: Callable[[int], float]) -> int:
    """The least number of points that gives a family that many edges."""
    return next(points for points in count(2) if edges(points) >= size)


def _cube_edges(points: int) -> int:
    return points << (points - 1)


def _ball(size: int, _: np.random.Generator) -> str:
    points = _points_for(size, lambda m: 4 * math.comb(m, 4))
    return f"realizable:ball:{points},4"


def _intervals(size: int, _: np.random.Generator) -> str:
    """Unions of two intervals."""
    points = _points_for(size, lambda m: 4 * math.comb(m + 1, 4))
    return f"realizable:intervals:{points},2"


def _halves(size: int, rng: np.random.Generator) -> str:
    """A random half of the cube, which keeps a quarter of its edges."""
    points = _points_for(size, lambda m: _cube_edges(m) / 4)
    return f"realizable:random:{points},{2 ** (points - 1)},{rng.integers(_CLASS_SEEDS)}"


def _cube(size: int, _: np.random.Generator) -> str:
    return f"realizable:cube:{_points_for(size, _cube_edges)}"


def _agnostic_intervals(size: int, _: np.random.Generator) -> str:
    return f"agnostic:intervals:{_points_for(size, _cube_edges)}"


SUITES: dict[str, dict[str, Generator]] = {
    "classes": {"ball": _ball, "intervals": _intervals, "halves": _halves},
    "graphs": {
        "grid": _grid,
        "geometric": _geometric,
        "delaunay": _delaunay,
        "power-law": _power_law,
        "uniform": _uniform,
    },
    "tight": {
        "cube": _cube,
        "torus": _torus,
        "rewired": _rewired,
        "path": _path,
        "cycle": _cycle,
        "strip": _strip,
        "core": _core,
    },
    "hard": {
        "holes": _holes,
        "tube": _tube,
        "tree": _tree,
        "two-tree": _two_tree,
        "cubic-grid": _cubic_grid,
        "triangles": _triangles,
    },
    "agnostic": {"agnostic-intervals": _agnostic_intervals},
}
GENERATORS = {name: family for suite in SUITES.values() for name, family in suite.items()}
