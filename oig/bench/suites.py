"""Instances that scale: each family takes a rough number of edges and a random generator."""

import math
from collections.abc import Callable

import numpy as np

from oig_solvers.support.arrays import Array

Generator = Callable[[int, np.random.Generator], Array | str]
"""It returns an array of edges, or `realizable:CLASS` or `agnostic:CLASS`."""


def _simple(edges: Array) -> Array:
    low, high = np.sort(edges.astype(np.int64), axis=1).T
    keys = np.unique((low << 32 | high)[low != high])
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def _shuffled(edges: Array, rng: np.random.Generator) -> Array:
    return np.asarray(rng.permutation(edges.max() + 1)[edges[rng.permutation(len(edges))]])


def _band(vertices: int, width: int) -> Array:
    line = np.arange(vertices)
    return np.vstack([np.column_stack([line[:-d], line[d:]]) for d in range(1, width + 1)])


def _lattice(size: int, wrap: bool) -> Array:
    side = math.isqrt(size // 2) + 2
    at, end = np.arange(side * side).reshape(side, side), None if wrap else -1
    down, right = (
        np.dstack([at, np.roll(at, -1, 0)])[:end],
        np.dstack([at, np.roll(at, -1, 1)])[:, :end],
    )
    return np.vstack([down.reshape(-1, 2), right.reshape(-1, 2)])


def _rewired(size: int, rng: np.random.Generator) -> Array:
    edges = _lattice(size, True)
    moved = rng.choice(len(edges), min(100, len(edges) // 10), replace=False)
    edges[moved] = rng.integers(edges.max() + 1, size=(len(moved), 2))
    return _simple(edges)


def _geometric(size: int, rng: np.random.Generator) -> Array:
    from scipy.spatial import KDTree

    points = rng.random((size * 2 // 13 + 3, 2))
    return np.asarray(
        KDTree(points).query_pairs(math.sqrt(13 / math.pi / len(points)), output_type="ndarray")
    )


def _delaunay(size: int, rng: np.random.Generator) -> Array:
    from scipy.spatial import Delaunay

    triangles = Delaunay(rng.random((size // 3 + 3, 2))).simplices
    return _simple(triangles[:, [0, 1, 1, 2, 0, 2]].reshape(-1, 2))


def _power_law(size: int, rng: np.random.Generator) -> Array:
    """Chung and Lu's model, with degree exponent 2.5."""
    weights = rng.permutation(np.arange(1, size // 7 + 3) ** (-2 / 3))
    return _simple(rng.choice(len(weights), (size, 2), p=weights / weights.sum()))


def _core(size: int, rng: np.random.Generator) -> Array:
    vertices = size // 2 + 3
    core = rng.choice(vertices, math.isqrt(size) + 2)
    return _simple(
        np.vstack([rng.integers(vertices, size=(size, 2)), rng.choice(core, (size // 20, 2))])
    )


def _least(size: int, edges: Callable[[int], float]) -> int:
    """The least number of points that gives a family that many edges."""
    return next(m for m in range(2, 10**6) if edges(m) >= size)


def _halves(size: int, rng: np.random.Generator) -> str:
    m = _least(size, lambda m: m * 2 ** (m - 3))
    return f"realizable:random:{m},{2 ** (m - 1)},{rng.integers(1000)}"


SUITES: dict[str, dict[str, Generator]] = {
    "classes": {
        "ball": lambda size, _: f"realizable:ball:{_least(size, lambda m: 4 * math.comb(m, 4))},4",
        "intervals": lambda size, _: (
            f"realizable:intervals:{_least(size, lambda m: 4 * math.comb(m + 1, 4))},2"
        ),
        "halves": _halves,
    },
    "graphs": {
        "grid": lambda size, _: _lattice(size, False),
        "geometric": _geometric,
        "delaunay": _delaunay,
        "power-law": _power_law,
        "uniform": lambda size, rng: _simple(rng.integers(size // 8 + 3, size=(size, 2))),
    },
    "tight": {
        "cube": lambda size, _: f"realizable:cube:{_least(size, lambda m: m * 2 ** (m - 1))}",
        "torus": lambda size, _: _lattice(size, True),
        "rewired": _rewired,
        "path": lambda size, rng: _shuffled(_band(size + 1, 1), rng),
        "cycle": lambda size, rng: _shuffled(np.vstack([_band(size + 2, 1), [0, size + 1]]), rng),
        "strip": lambda size, rng: _shuffled(_band(size // 2 + 2, 2), rng),
        "core": _core,
    },
    "agnostic": {
        "agnostic-intervals": lambda size, _: (
            f"agnostic:intervals:{_least(size, lambda m: m * 2 ** (m - 1))}"
        ),
    },
}
GENERATORS = {name: family for suite in SUITES.values() for name, family in suite.items()}
