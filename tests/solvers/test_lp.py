import _thread
from collections import Counter
from fractions import Fraction as F
from itertools import combinations_with_replacement

import numpy as np
import pytest

import oig
from oig.classes.task import Task
from oig.graphs.multisets import Quotient
from oig_solvers.engines import lp
from oig_solvers.engines.lp import bases, glop, gradient
from oig_solvers.engines.lp.sparse import Factorisation
from oig_solvers.engines.registry import solve
from oig_solvers.model.game import Costs, Game
from oig_solvers.model.options import Objective, Options
from oig_solvers.support.deadline import NEVER, Deadline
from oig_solvers.support.errors import Unfinished
from tests import brute

FRACTIONAL = Options(Objective.FRACTIONAL, "lp")
RISING = list(combinations_with_replacement(range(3), 7))


def random_loss(seed, decimals, k=3):
    rng = np.random.default_rng(seed)
    unit = 10**decimals
    return [[F(int(rng.integers(1, unit)) * (a != b), unit) for b in range(k)] for a in range(k)]


def random_class(seed, points, k=3):
    rows = np.random.default_rng(seed).integers(k, size=(8, points))
    return oig.HypothesisClass(rows, labels=range(k))


def rising_graph():
    return oig.agnostic_graph(oig.HypothesisClass(RISING), loss="squared")


def by_estimate_alone(problem, monkeypatch):
    """However small the problem is."""
    with monkeypatch.context() as patch:
        patch.setattr(lp, "LARGE", 0)
        patch.setattr(gradient, "_STEPS_A_VERTEX", 200)
        patch.delattr(bases, "candidates")
        return solve(problem, FRACTIONAL)


@pytest.mark.parametrize(
    ("rows", "matrix"),
    [
        (RISING, [[0, 1, 4], [1, 0, 1], [4, 1, 0]]),
        (brute.random_rows(0, 7, [0, 1, 2], 20), [[0, 1, 2], [1, 0, 1], [2, 1, 0]]),
    ],
)
def test_large_evidence_holds_by_the_definition_and_needs_no_basis(rows, matrix, monkeypatch):
    def loss(predicted, true):
        return matrix[predicted][true]

    monkeypatch.delattr(glop, "relax")
    graph = oig.agnostic_graph(oig.HypothesisClass(rows, labels=range(3)), loss=loss)
    solution = oig.orient(graph, True)
    weights = Counter(dict(solution.witness))

    credits = brute.credits(rows, range(3), range(7), True, loss)
    loads = {v: -credit for v, credit in credits.items()}
    least = -sum(weights[v] * credit for v, credit in credits.items())
    for slot, (members, heads) in zip(graph.slots, solution.orientation, strict=True):
        assert sum(heads.values()) == 1 and min(heads.values()) > 0
        least += min(sum(weights[v] * loss(y, v[slot]) for v in members) for y in range(3))
        for v in members:
            loads[v] += sum(chance * loss(y, v[slot]) for y, chance in heads.items())
    assert max(loads.values()) == solution.value == F(least, weights.total())


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", ["agnostic", "realizable", "quotient", "four labels", "decimals"])
def test_an_estimate_gives_the_value_that_a_basis_gives(kind, seed, monkeypatch):
    k = 4 if kind == "four labels" else 3
    H = random_class(seed, 3, k)
    loss = random_loss(seed, 10 if kind == "decimals" else 1, k)
    if kind == "quotient":
        problem = Quotient(Task(H, True, loss, 1), {0: 3, 1: 2}).problem()
    elif kind == "realizable":
        problem = oig.realizable_graph(H, loss=loss).problem
    else:
        problem = oig.agnostic_graph(H, loss=loss).problem
    assert by_estimate_alone(problem, monkeypatch).value == solve(problem, FRACTIONAL).value


@pytest.mark.parametrize("list_size", [1, 2])
def test_the_zero_one_loss_agrees_with_the_flow(list_size):
    graph = oig.agnostic_graph(random_class(0, 5, 4), list_size=list_size)
    assert graph.vertices >= lp.LARGE
    assert oig.orient(graph, True, "lp").value == oig.orient(graph, True, "maxflow").value


def test_large_games_with_unequal_edges_or_none_are_solved():
    none = np.zeros(0, int)
    edgeless = Game(np.array([0]), np.arange(lp.LARGE), Costs(none, none, none))
    assert solve(edgeless, FRACTIONAL).value == lp.LARGE - 1
    # Each of five vertices pays for one option, and two of them share one edge.
    costs = Costs(np.arange(5), np.arange(5), np.ones(5, int))
    unequal = Game(np.array([0, 2, 5]), np.zeros(lp.LARGE, int), costs)
    assert solve(unequal, FRACTIONAL).value == F(1, 2)


@pytest.mark.parametrize("seed", range(12))
def test_costs_that_floats_cannot_hold_spoil_no_answer(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    vertex, option = np.nonzero(rng.random((8, 12)) < 0.5)
    amounts, base = (10 ** rng.integers(40, size=size).astype(object) for size in (len(vertex), 8))
    game = Game(np.arange(0, 13, 3), -base, Costs(vertex, option, amounts))
    from_bases = solve(game, FRACTIONAL)
    monkeypatch.setattr(lp, "LARGE", 0)
    monkeypatch.setattr(gradient, "_STEPS_A_VERTEX", 50)
    from_both = solve(game, FRACTIONAL)
    assert from_bases.lower <= from_both.lower <= from_both.upper <= from_bases.upper


def test_an_unsettled_estimate_gives_way_to_a_basis(monkeypatch):
    problem = oig.agnostic_graph(random_class(0, 4), loss="squared").problem
    value = solve(problem, FRACTIONAL).value
    monkeypatch.setattr(lp, "LARGE", 0)
    monkeypatch.setattr(gradient, "_STEPS_A_VERTEX", 0.1)
    assert gradient.estimate(problem, NEVER).gap > 1e-4
    assert solve(problem, FRACTIONAL).value == value


def test_the_evidence_repeats():
    first, second = (oig.orient(rising_graph(), True) for _ in range(2))
    assert first.orientation.shares.tolist() == second.orientation.shares.tolist()
    assert dict(first.witness) == dict(second.witness)


def on_check(count, action):
    """A deadline that takes the action at each check, from that many on."""
    checks = iter(range(count))

    class Counted(Deadline):
        def check(self):
            if next(checks, None) is None:
                action()

    return Options(Objective.FRACTIONAL, deadline=Counted())


def test_the_bounds_at_a_deadline_narrow_with_time():
    def expire():
        raise Unfinished

    problem = rising_graph().problem
    value = solve(problem, FRACTIONAL).value
    early, late = (solve(problem, on_check(count, expire)) for count in (0, 300))
    assert early.lower < late.lower < value < late.upper < early.upper
    assert late.upper - late.lower < F(1, 10)


def test_ctrl_c_stops_the_steps():
    with pytest.raises(KeyboardInterrupt):
        solve(rising_graph().problem, on_check(10, _thread.interrupt_main))


def test_unknowns_without_a_pivot_take_the_values_given():
    rows = {0: {0: F(1), 1: F(2), 2: F(3)}, 1: {0: F(2), 1: F(4), 2: F(6)}}
    factors = Factorisation(rows, NEVER)
    free = dict.fromkeys({0, 1, 2} - factors.pivot_columns, F(5))
    x = factors.solve({0: 7, 1: 14}, free)
    assert len(free) == 2 and free.items() <= x.items()
    assert x[0] + 2 * x[1] + 3 * x[2] == 7
