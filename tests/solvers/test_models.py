"""Games built directly, weighted hypergraphs, and the options of a solve."""

import random
from fractions import Fraction as F
from itertools import combinations_with_replacement, product

import numpy as np
import pytest

import oig
from oig_solvers.engines import registry
from oig_solvers.engines.lp import glop
from oig_solvers.model.cube import Cube
from oig_solvers.model.game import Costs, Game
from oig_solvers.model.hypergraph import Hypergraph, Weights
from tests import brute
from tests.solvers.problems import hypergraph, solve


def restricted_game(H, n, allowed):
    """A learner picks one of the `allowed` rows for each training multiset; errors are the loads."""
    rows = list(H)
    slots = combinations_with_replacement(range(len(H.points)), n)
    scenarios = sorted({tuple((x, row[x]) for x in sample) for sample in slots for row in rows})
    trains = sorted({s[:i] + s[i + 1 :] for s in scenarios for i in range(n)})
    options = {train: [row for row in rows if allowed(row, train)] for train in trains}
    starts = np.cumsum([0, *map(len, options.values())])
    costs = {}
    for (v, scenario), i in product(enumerate(scenarios), range(n)):
        (x, y), train = scenario[i], scenario[:i] + scenario[i + 1 :]
        for j, row in enumerate(options[train], starts[trains.index(train)]):
            costs[v, j] = costs.get((v, j), 0) + (row[x] != y)
    entries = np.array([(*key, amount) for key, amount in costs.items()])
    return Game(
        starts,
        np.zeros(len(scenarios), int),
        Costs(*entries.T),
        unit=F(1, n),
        names=scenarios,
        option_names=lambda e: options[trains[e]],
    )


def consistent(row, train):
    return all(row[x] == y for x, y in train)


def test_edges_with_their_own_options_give_the_restricted_optima():
    H = oig.load("rows:1000,0100,0010,0001")
    assert solve(restricted_game(H, 4, lambda row, train: True), True).value == F(4, 23)
    erm = solve(restricted_game(H, 4, consistent), True)
    assert (erm.value, erm.status, erm.engine) == (F(1, 4), "certified", "lp")
    assert all(set(edge.heads) <= set(H) for edge in erm.orientation)
    assert solve(restricted_game(oig.load("warmuth"), 3, lambda *_: True), False).value == F(2, 3)


def random_weighted(seed):
    rng = random.Random(seed)
    edges = [rng.sample(range(6), rng.choice([2, 2, 2 + seed % 2])) for _ in range(7)]
    credits = [rng.randint(-2, 2) for _ in range(6)]
    masses = [rng.choice([1, 1 + seed % 3]) for _ in range(6)]
    weights = [rng.randint(1, 4) * (1 + seed % 3) for _ in edges]

    def density(subset):
        paid = (
            weight * max(len({*edge} & {*subset}) - 1, 0)
            for edge, weight in zip(edges, weights, strict=True)
        )
        credit = sum(masses[v] * credits[v] for v in subset)
        return F(sum(paid) - credit, sum(masses[v] for v in subset))

    return hypergraph(
        6, edges, credits, weights=Weights(np.array(weights), np.array(masses))
    ), density


@pytest.mark.parametrize("seed", range(18))
def test_weighted_densities_against_all_subsets(seed):
    graph, density = random_weighted(seed)
    for engine in ("auto", "networkx", "lp"):
        assert solve(graph, True, engine).value == max(map(density, brute.subsets(range(6))))


def test_a_weighted_integral_optimum_is_searched_for():
    pair = hypergraph(2, [[0, 1]] * 3, weights=Weights(np.array([3, 3, 2]), np.ones(2, int)))
    found = solve(pair, False, repeatable=False)
    assert (solve(pair, True).value, found.value, found.status) == (4, 5, "claimed")
    with pytest.raises(oig.InputError, match="only the fractional"):
        solve(pair, False, "maxflow")


ONE = np.array([0])
PAIR = np.array([0, 1], np.uint32)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Hypergraph(1, PAIR),
        lambda: Hypergraph(2, PAIR.astype(int)),
        lambda: Hypergraph(2, PAIR, np.array([0, 3])),
        lambda: Hypergraph(2, PAIR, credits=np.zeros(3, int)),
        lambda: Hypergraph(2, PAIR, weights=Weights(np.array([3]), np.array([1, 2]))),
        lambda: Hypergraph(2, PAIR, weights=Weights(np.array([0]), np.array([1, 1]))),
        lambda: Cube(np.zeros(3, np.int8)),
        lambda: Cube(np.zeros(4, int)),
        lambda: Game(np.array([0, 0, 1]), ONE, Costs(ONE, ONE, ONE)),
        lambda: Game(np.array([0, 1]), ONE, Costs(ONE + 1, ONE, ONE)),
        lambda: Game(np.array([0, 1]), ONE, Costs(ONE, ONE + 1, ONE)),
        lambda: Game(np.array([0, 1]), ONE, Costs(ONE, ONE, PAIR)),
    ],
)
def test_a_malformed_problem_cannot_be_made(make):
    with pytest.raises(ValueError, match=r"\w"):
        make()


def test_the_integral_search_starts_from_the_lp_that_was_solved(monkeypatch):
    graph = oig.agnostic_graph(oig.load("rows:00,01,02,11,12,22"), loss="squared")
    assert oig.orient(graph, True).value == F(15, 8)
    monkeypatch.delattr(glop, "relax")
    assert oig.orient(graph).value == 2


def test_every_built_in_engine_is_found_by_its_modules_name():
    built_in = [name for name in registry.names() if registry.ENGINES[name].is_built_in]
    assert {"push", "cube", "maxflow", "lp", "cpsat", "path-reversal"} <= set(built_in)
    for name in built_in:
        assert registry.ENGINES[name].run.__module__.endswith("." + name.replace("-", "_"))
