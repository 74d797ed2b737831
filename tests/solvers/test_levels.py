"""The dense decomposition against its definition, and false evidence for one."""

import random
from fractions import Fraction as F

import numpy as np
import pytest

from oig_solvers.engines.push.levels import decompose
from oig_solvers.model.hypergraph import Weights
from oig_solvers.model.levels import Layers, certify_levels
from oig_solvers.support.errors import InvalidEvidence
from tests import brute
from tests.solvers.problems import hypergraph


def by_definition(vertices, edges, weights, credits):
    """Take the largest densest subset, charge its edges to their other members, and repeat."""
    left = set(range(vertices))
    open_edges = [(set(edge), weight) for edge, weight in zip(edges, weights, strict=True)]
    credits = list(credits)

    def density(subset):
        inside = sum(w * max(len(edge & {*subset}) - 1, 0) for edge, w in open_edges)
        return F(inside - sum(credits[v] for v in subset), len(subset))

    while left:
        level = set(max(brute.subsets(sorted(left)), key=lambda each: (density(each), len(each))))
        yield density(level), level
        left -= level
        for edge, weight in open_edges:
            for v in edge if edge & level else ():
                credits[v] -= weight
        open_edges = [(edge, weight) for edge, weight in open_edges if not edge & level]


@pytest.mark.parametrize("seed", range(72))
def test_levels_against_all_subsets(seed):
    rng = random.Random(seed)
    n = rng.randint(4, 8)
    edges = [rng.sample(range(n), rng.randint(2, 2 + seed % 2 * 2)) for _ in range(seed % 13)]
    heaviest = [1, 1, 9, 10**25][seed // 2 % 4]
    weights = [rng.randint(1, heaviest) for _ in edges]
    credits = [rng.randint(-2, 3) * (seed % 3 == 0) for _ in range(n)]
    unit = F(1)
    graph = hypergraph(n, edges, credits)
    if heaviest > 1 and edges:
        unit = rng.choice([F(1), F(2, 7)])
        graph = hypergraph(n, edges, credits, weights=Weights(np.array(weights)), unit=unit)

    proved = certify_levels(graph, decompose(graph))
    expected = list(by_definition(n, edges, weights, credits))
    assert len(proved.numerators) == len(expected)
    loads = [-credit * unit for credit in credits]
    for edge, weight in zip(proved, weights, strict=True):
        for v in edge.members:
            loads[v] += unit * weight * (1 - edge.heads.get(v, 0))
    for index, (density, level) in enumerate(expected):
        assert proved.density(index) == density * unit
        assert set(np.flatnonzero(proved.layers.level == index)) == level
        assert {loads[v] for v in level} == {density * unit}
    assert list(proved.explicit()) == list(proved)


# K4, with a tail of one edge: the levels are 3/2 and 1.
KITE = hypergraph(5, [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3), (3, 4)])
HALVES = [1] * 12


def test_layers_written_from_the_definition_are_accepted():
    layers = Layers(np.array([0, 0, 0, 0, 1]), np.array([2, 1]), np.array([*HALVES, 2, 0]))
    proved = certify_levels(KITE, layers)
    assert [proved.density(0), proved.density(1)] == [F(3, 2), 1]
    assert proved.edge(4, 3).heads == {3: 1}


@pytest.mark.parametrize(
    ("level", "denominators", "shares", "reason"),
    [
        ([0, 0, 0, 0, 1], [2, 1], [*HALVES, 1, 1], "not a distribution"),
        ([0, 0, 0, 0, 1], [2, 1], [*HALVES, 1, 0], "not a distribution"),
        ([0, 0, 0, 0, 1], [2, 1], [3, -1, *HALVES[2:], 2, 0], "not a distribution"),
        ([0, 0, 0, 0, 1], [2, 1], [2, 0, *HALVES[2:], 2, 0], "different loads"),
        ([0, 0, 0, 0, 0], [2], [*HALVES, 2, 0], "different loads"),
        ([0, 1, 2, 3, 4], [1] * 5, [1, 0] * 7, "do not fall"),
        ([0, 0, 0, 0, 2], [2, 1, 1], [*HALVES, 2, 0], "no vertex"),
        ([0, 0, 0, 0, 1], [2, 0], [*HALVES, 2, 0], "positive denominator"),
        ([0, 0, 0, 0, 1], [2, 1], [*HALVES, 2.0, 0], "integers"),
        ([0, 0, 0, 0], [2], [*HALVES, 2, 0], "one level"),
    ],
)
def test_false_layers_are_rejected(level, denominators, shares, reason):
    with pytest.raises(InvalidEvidence, match=reason):
        certify_levels(KITE, Layers(*map(np.array, (level, denominators, shares))))
