"""Weighted hypergraphs, whose shares are amounts."""

import random
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest

import oig
from oig_solvers.model.evidence import Evidence, Orientation
from oig_solvers.model.hypergraph import Hypergraph, Weights
from oig_solvers.model.options import Objective
from oig_solvers.model.solution import certify
from tests import brute
from tests.solvers.problems import hypergraph, solve


@pytest.mark.parametrize("seed", range(36))
def test_densities_against_all_subsets(seed):
    rng = random.Random(seed)
    picks = 1 + (seed % 4 == 3)
    edges = [rng.sample(range(7), rng.randint(2, 2 + seed % 2 * 2)) for _ in range(9)]
    weights = [rng.randint(1, [9, 2**61, 10**30][seed % 3]) for _ in edges]
    unit = rng.choice([F(1), F(1, 3), F(1000)])
    graph = hypergraph(7, edges, weights=Weights(np.array(weights)), unit=unit, list_size=picks)

    def density(subset):
        inside = (max(len({*edge} & {*subset}) - picks, 0) for edge in edges)
        return unit * sum(w * count for w, count in zip(weights, inside, strict=True)) / len(subset)

    for engine in ["auto", "networkx", "lp"][: 2 if seed % 3 else 3]:
        found = solve(graph, True, engine)
        assert found.value == max(map(density, brute.subsets(range(7))))
        loads = [0] * 7
        for edge, weight in zip(found.orientation, weights, strict=True):
            assert sum(edge.heads.values()) == picks
            for v in edge.members:
                loads[v] += unit * weight * (1 - edge.heads.get(v, 0))
        assert max(loads) == found.value


@pytest.mark.parametrize("seed", range(4))
def test_the_integral_optimum_against_all_orientations(seed):
    rng = random.Random(seed)
    edges = [rng.sample(range(4), 2) for _ in range(7)]
    weights = [rng.randint(1, 20) for _ in edges]
    graph = hypergraph(4, edges, weights=Weights(np.array(weights)), unit=F(1, 4))
    best = min(np.bincount(tails, weights).max() for tails in product(*edges))
    assert solve(graph, False).value == F(int(best), 4)


def test_a_split_weight_is_not_integral_and_probabilities_are_not_amounts():
    pair = hypergraph(2, [[0, 1]], weights=Weights(np.array([2])))
    split = Evidence(Orientation(pair, np.array([1, 1])), np.ones(2, bool))
    assert certify(pair, Objective.FRACTIONAL, split, "").value == 1
    with pytest.raises(oig.InvalidEvidence, match="randomized"):
        certify(pair, Objective.INTEGRAL, split, "")
    with pytest.raises(oig.InvalidEvidence):
        pair.loads(np.array([1, 0]), 1)


def test_compiled_kernels_treat_a_weight_as_parallel_edges():
    rng = np.random.default_rng(0)
    tails = rng.integers(0, 500, 20_000)
    pairs = np.column_stack([tails, tails + rng.integers(1, 99, len(tails))]).astype(np.uint32)
    weights = rng.integers(1, 4, len(pairs))
    weighted = Hypergraph(600, pairs.ravel(), weights=Weights(weights))
    parallel = Hypergraph(600, pairs.repeat(weights, axis=0).ravel())
    assert (weighted.degrees == parallel.degrees).all()
    assert solve(weighted, True).value == solve(parallel, True, "maxflow").value
