import _thread
import threading
from fractions import Fraction as F

import numpy as np
import pytest

import oig
from oig_solvers.engines.lp import simplex
from tests import brute

THREE = [0, F(1, 2), 1]
MONOTONE = [[a, b] for a in THREE for b in THREE if a <= b]


@pytest.mark.parametrize(
    ("rows", "loss", "values"),
    [
        ([[0], [1]], "absolute", "1/2 1/2 1/2 1/2"),
        ([[0], [1]], "squared", "1/4 1/4 1/4 1/4"),
        (MONOTONE, "absolute", "2/3 1 3/4 1"),
        (MONOTONE, "squared", "2/5 1/2 15/32 1/2"),
    ],
)
def test_known_values(rows, loss, values):
    H = oig.HypothesisClass(rows, labels=THREE)
    graphs = [build(H, loss=loss) for build in (oig.realizable_graph, oig.agnostic_graph)]
    solutions = [oig.orient(graph, fractional) for graph in graphs for fractional in (True, False)]
    assert [s.value for s in solutions] == [F(value) for value in values.split()]
    assert {s.status for s in solutions[::2]} == {"certified"}


@pytest.mark.parametrize("seed", range(24))
def test_integral_optimum_against_all_learners(seed):
    agnostic, variant = seed % 2, seed // 2 % 3
    rows = [*brute.random_rows(seed, 2, [0, 1, 2, *(["*"] * (seed >= 12))]), [0, 1]]
    matrix = [
        [F(a != b) * F(1 + (seed + 5 * a + 3 * b) % 7, 4) for b in range(3)] for a in range(3)
    ]
    loss = (lambda a, b: matrix[a][b]) if variant == 0 else brute.zero_one
    size = 2 if variant == 1 else 1
    build = oig.agnostic_graph if agnostic else oig.realizable_graph
    graph = build(oig.HypothesisClass(rows, labels=range(3)), loss=loss, list_size=size)
    credit = brute.credits(rows, range(3), [0, 1], agnostic, loss)
    assert oig.orient(graph).value == brute.best_integral(credit, range(3), loss, size)

    # The randomized learner, scored from the definition, attains the certified value.
    solution, load = oig.orient(graph, True), {v: -c for v, c in credit.items()}
    for slot, (members, heads) in zip(graph.slots, solution.orientation, strict=True):
        for v in members:
            paid = (p * loss(y, v[slot]) for y, p in heads.items())
            load[v] += sum(paid) if variant == 0 else 1 - heads.get(v, 0)
    assert solution.status == "certified"
    assert max(load.values()) == solution.value


def test_lists_cap_each_probability_and_partial_values_go_negative():
    graph = oig.realizable_graph(oig.load("rows:00,10,20,01,11,22"), list_size=2)
    assert oig.orient(graph, True).value == F(1, 3)
    assert oig.orient(oig.agnostic_graph(oig.load("rows:0*,*1")), True).value == F(-1, 4)


def test_a_named_zero_one_problem_never_goes_to_the_lp():
    graph = oig.agnostic_graph(oig.load("hexagon"), loss=lambda a, b: a != b)
    assert oig.orient(graph, True).engine in ("push", "maxflow")


@pytest.mark.parametrize("seed", range(8))
def test_losses_of_very_unlike_size_are_certified(seed, run):
    matrix = (
        10 ** np.random.default_rng(seed).integers(10, size=(3, 3)) * (1 - np.eye(3, dtype=int))
    ).tolist()
    H = oig.HypothesisClass(brute.random_rows(seed, 3, [0, 1, 2]), labels=range(3))
    graph = oig.agnostic_graph(H, loss=lambda a, b: matrix[a][b])
    oig.write_certificate("c.json", graph, oig.orient(graph, True))
    assert run("check c.json --json")["fractional"]["status"] == "certified"


@pytest.mark.parametrize("seed", range(8))
def test_exact_pivots_reach_the_optimum_from_a_poor_basis(seed):
    """Minimise λ with A p + slack = λ and Σ p = 1: the value of a matrix game."""
    game = np.random.default_rng(seed).integers(9, size=(4, 5))
    columns = [dict(enumerate([*map(int, column), 1])) for column in game.T + 1]
    columns += [dict.fromkeys(range(4), -1), *({r: 1} for r in range(4))]
    *_, (x, y) = simplex.solutions(simplex.Program(columns, {4: 1}, 5), {5, 7, 8, 9, 14})
    p, w = np.array([x.get(j, 0) for j in range(5)]), np.array([-y[r] for r in range(4)])
    assert (sum(p), sum(w), min(*p, *w) >= 0) == (1, 1, True)
    assert max((game + 1) @ p) == x[5] == min(w @ (game + 1))


def test_pseudometrics():
    assert oig.Loss.over(THREE, "absolute").is_pseudometric
    assert oig.Loss.over(THREE, "squared").violation() == (0, F(1, 2), 1)
    assert oig.Loss.over([0, 1], lambda a, b: 0.1 * (a > b)).violation() == (1, 1, 0)
    assert oig.Loss.over([0, 1], lambda a, b: 0.1 * (a > b))(1, 0) == F(1, 10)


def hard(points=5):
    H = oig.HypothesisClass(brute.random_rows(1, points, [0, 1, 2], 30))
    return oig.agnostic_graph(H, loss=lambda a, b: [0, 37, 101][abs(a - b)] + 3 * (a > b))


def test_time_limit_keeps_proved_bounds():
    solution = oig.orient(hard(), time_limit=0)
    assert solution.status == "bounded"
    assert solution.lower <= oig.orient(hard(), True).value < solution.upper
    with pytest.raises(ValueError, match="only known"):
        _ = solution.value


def test_ctrl_c_stops_cpsat_and_python_lives_on():
    graph = hard(7)
    oig.orient(graph, True)
    threading.Timer(1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        oig.orient(graph)
    assert oig.orient(oig.realizable_graph(oig.load("cube:3")), engine="cpsat").value == 2


@pytest.mark.parametrize("other", [0, "1/3"])
def test_a_loss_of_many_digits_on_a_graph_with_no_edge(other):
    loss = [[0, other], ["1.23456789012345678901", 0]]
    graph = oig.realizable_graph(oig.load("constants:1"), "x1:2", loss=loss)
    assert oig.orient(graph, fractional=True).value == 0
