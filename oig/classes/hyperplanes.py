"""The ways in which a hyperplane through the origin splits integer vectors, found exactly."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from oig_solvers.support.arrays import widen
from oig_solvers.support.progress import track

Vector = tuple[int, ...]
Echelon = dict[int, Sequence[int]]
"""A reduced echelon form in integers: each row under its pivot column."""


def dichotomies(mask_at: dict[Vector, int]) -> set[int]:
    """The sets on the positive side of a hyperplane through the origin, as bit masks.

    `mask_at` gives the points at each vector. Any such hyperplane turns, crossing no vector, until
    it is spanned by some of them. Those that it then holds can be split by tilting it, which is the
    same problem in one dimension less.
    """
    axes = list(_echelon(list(mask_at)))
    masks = list(mask_at.values())
    if len(axes) == len(masks):  # independent vectors are shattered
        return _unions(masks)

    # On the pivot columns alone, the vectors span the whole space.
    dimension = len(axes)
    vectors = [tuple(vector[axis] for axis in axes) for vector in mask_at]
    largest = max(abs(x) for vector in vectors for x in vector)
    determinant_bound = (dimension * largest) ** dimension
    matrix = widen(np.array(vectors, object), determinant_bound)
    everyone = sum(masks)

    found = set()
    normals = set()
    spans = combinations(vectors, dimension - 1)
    for span in track(spans, "hyperplanes", math.comb(len(vectors), dimension - 1)):
        normal = _normal(span, dimension)
        if normal is None or normal in normals:
            continue
        normals.add(normal)
        side = matrix @ np.array(normal, matrix.dtype)
        above = sum(map(masks.__getitem__, np.flatnonzero(side > 0).tolist()))
        held = {vectors[j]: masks[j] for j in np.flatnonzero(side == 0)}
        for tilted in dichotomies(held):
            positive = above | tilted
            found.add(positive)
            found.add(everyone ^ positive)
    return found


def rank(vectors: Sequence[Vector]) -> int:
    return len(_echelon(vectors))


def _unions(masks: list[int]) -> set[int]:
    """The union of every subset of these masks."""
    unions = {0}
    for mask in masks:
        unions |= {union | mask for union in unions}
    return unions


def _echelon(vectors: Sequence[Vector]) -> Echelon:
    rows: Echelon = {}
    for vector in vectors:
        row: Sequence[int] = vector
        for pivot, other in rows.items():
            row = _cancel(row, other, pivot)
        if not any(row):
            continue
        new_pivot = next(j for j, x in enumerate(row) if x)
        rows = {pivot: _cancel(other, row, new_pivot) for pivot, other in rows.items()}
        rows[new_pivot] = row
        if len(rows) == len(row):  # full rank
            break
    return rows


def _cancel(row: Sequence[int], other: Sequence[int], column: int) -> list[int]:
    """The combination of two rows that is 0 in this column, in lowest terms."""
    combined = [other[column] * x - row[column] * y for x, y in zip(row, other, strict=True)]
    common = math.gcd(*combined) or 1
    return [x // common for x in combined]


def _normal(span: Sequence[Vector], dimension: int) -> Vector | None:
    """The primitive normal of the hyperplane that `span` spans, if it spans one."""
    rows = _echelon(span)
    if len(rows) < len(span):
        return None
    (free,) = set(range(dimension)) - set(rows)
    normal = [0] * dimension
    normal[free] = math.lcm(*(row[pivot] for pivot, row in rows.items()))  # so that all are whole
    for pivot, row in rows.items():
        normal[pivot] = -row[free] * normal[free] // row[pivot]
    common = math.gcd(*normal)
    return tuple(x // common for x in normal)
