"""Edges as two flat arrays, in the form that kernels read.

`members` lists the vertices of one edge after another, and an index into it is a *place*.
`starts[e]` is edge e's first place, with one more entry for the end. Where all edges are pairs
`starts` is None, so that numba compiles a version of each kernel whose edges have constant length.
"""

import numpy as np

from oig_solvers.support.arrays import Indices, Integers
from oig_solvers.support.jit import inline
from oig_solvers.support.limits import require, require_memory

MAX_INDEX = 2**31 - 1  # vertices and places are numbered in 32 bits


@inline
def edge_count(members: Integers, starts: Integers | None) -> int:
    return len(members) // 2 if starts is None else len(starts) - 1


@inline
def span(starts: Integers | None, e: int) -> tuple[int, int]:
    """Edge e's first place, and the place after its last."""
    return (2 * e, 2 * e + 2) if starts is None else (starts[e], starts[e + 1])


def grid_lines(k: int, n: int) -> Indices:
    """The members of the edges of {0..k-1}^n, axis by axis, with vertices numbered in base k."""
    require(n * k**n, MAX_INDEX, "ends of edges")
    require_memory(8 * n * k**n, "listing the edges")
    members = np.empty((n, k**n), np.uint32)
    vertices = np.arange(k**n, dtype=np.uint32)
    for axis in range(n):
        by_digit = vertices.reshape(k**axis, k, -1)  # [earlier digits, this digit, later digits]
        members[axis].reshape(k**axis, -1, k)[:] = by_digit.swapaxes(1, 2)
    return members.ravel()
