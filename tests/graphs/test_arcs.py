"""Matching another program's arcs with a graph's edges."""

from fractions import Fraction

import numpy as np
import pytest

from oig import InvalidEvidence
from oig.graphs.arcs import orientation_of
from oig.graphs.plain import PlainGraph


@pytest.mark.parametrize("seed", range(10))
def test_loads_are_those_of_the_arcs(seed):
    rng = np.random.default_rng(seed)
    pairs = np.array([rng.choice(5, 2, replace=False) for _ in range(20)])
    problem = PlainGraph.of(pairs).problem
    tails, heads = rng.permuted(rng.permutation(pairs), axis=1).T
    whole = orientation_of(problem, tails, heads)
    assert whole.loads().tolist() == np.bincount(tails, minlength=problem.vertices).tolist()

    chances = [Fraction(int(rng.integers(4)), int(rng.integers(3, 100) ** 3)) for _ in pairs]
    loads = [0] * problem.vertices
    for tail, head, chance in zip(tails, heads, chances, strict=True):
        loads[tail] += chance
        loads[head] += 1 - chance
    mixed = orientation_of(problem, tails, heads, chances)
    assert [Fraction(int(load), mixed.denominator) for load in mixed.loads()] == loads


@pytest.mark.parametrize(
    ("arcs", "message"),
    [
        ([[0, 1], [1, 0]], "1 – 2 is missing"),
        ([[0, 1], [2, 1]], "0 – 1 is oriented 1 time, and the graph has it 2 times"),
        ([[0, 1], [0, 1], [1, 2], [2, 1]], "1 – 2 is oriented 2 times"),
        ([[0, 1], [0, 1], [2, 0]], "0 – 2 is no edge"),
        ([[0, 1], [0, 1], [1, 2], [2, 2]], "2 – 2 is no edge"),
        ([[0, 1], [0, 1], [1, 3]], "1 → 3 has an end that is no vertex"),
    ],
)
def test_a_wrong_edge_is_named(arcs, message):
    problem = PlainGraph.of([[0, 1], [1, 2], [1, 0]]).problem
    with pytest.raises(InvalidEvidence, match=message):
        orientation_of(problem, *np.array(arcs).T)
