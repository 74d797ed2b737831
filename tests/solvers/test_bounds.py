"""The bounds and the status that evidence proves, against the definitions in exact arithmetic."""

import math
import random
from dataclasses import dataclass, replace
from fractions import Fraction as F
from itertools import combinations, product

import numpy as np
import pytest

import oig
from oig_solvers.model.evidence import Evidence, Orientation
from oig_solvers.model.game import Costs, Game
from oig_solvers.model.options import Objective
from oig_solvers.model.solution import certify
from tests import brute
from tests.solvers.problems import hypergraph


@dataclass(frozen=True)
class Instance:
    """An orientation problem in lists. `labels` and `copies` have the shape of `edges`."""

    vertices: int
    edges: list
    credits: list | None = None
    list_size: int = 1
    loss: list | None = None
    labels: list | None = None
    copies: list | None = None
    unit: F = F(1)


def array(values):
    """The narrowest signed type, as an engine might use; Python integers past 64 bits."""
    if values is None or isinstance(values, np.ndarray):
        return values
    exact = np.array(values, object)
    return exact.astype(np.min_scalar_type(-abs(exact).max() - 1))


def flat(rows):
    if rows is None or isinstance(rows, np.ndarray):
        return rows
    return array([value for row in rows for value in row])


def problem_of(instance):
    """A hypergraph or its game. Copies and units of the 0-1 loss are written as a game directly."""
    graph = hypergraph(
        instance.vertices, instance.edges, array(instance.credits), list_size=instance.list_size
    )
    if instance.loss is not None and instance.copies is None:
        return graph.under_loss(
            flat(instance.labels), array(instance.loss), instance.unit, range(9)
        )
    if instance.copies is None and instance.unit == 1:
        return graph
    starts, base, entries = [0], [-c for c in instance.credits or [0] * instance.vertices], []
    for e, edge in enumerate(instance.edges):
        options = len(instance.loss or edge)
        unpaid = dict(payments(instance, e, [0] * options))
        for option in range(options):
            paid = payments(instance, e, [int(other == option) for other in range(options)])
            entries += [(v, starts[-1] + option, amount - unpaid[v]) for v, amount in paid]
        for v, amount in unpaid.items():
            base[v] += amount
        starts.append(starts[-1] + options)
    costs = Costs(*map(np.array, zip(*entries, strict=True)))
    return Game(np.array(starts), np.array(base), costs, instance.unit, instance.list_size)


def judged(instance, shares, weights, *, q=1, fractional=True, claimed=None, oriented=None):
    """The solution that `shares / q` and `weights` prove. `oriented` is what the shares are for."""
    problem = problem_of(instance)
    orientation = Orientation(problem_of(oriented) if oriented else problem, flat(shares), q)
    evidence = Evidence(orientation, array(weights), claimed)
    return certify(problem, Objective.of(fractional), evidence, "given")


def judged_on_cube(graph, orientation, weights):
    evidence = Evidence(orientation, np.array(weights))
    return certify(graph.problem, Objective.FRACTIONAL, evidence, "given")


def choices(instance, e):
    """Every integral choice of edge e, as a 0 or 1 for each option."""
    options = range(len(instance.loss or instance.edges[e]))
    picks = combinations(options, min(instance.list_size, len(options)))
    return [[int(option in picked) for option in options] for picked in picks]


def payments(instance, e, chances):
    """What each member of edge e pays, if its options have these chances."""
    for i, vertex in enumerate(instance.edges[e]):
        paid = 1 - chances[i] if instance.loss is None else 0
        for chance, row in zip(chances, instance.loss or [], strict=False):
            paid += chance * row[instance.labels[e][i]]
        yield vertex, paid * (instance.copies[e][i] if instance.copies else 1)


def largest_load(instance, shares, q=1):
    loads = [-credit for credit in instance.credits or [0] * instance.vertices]
    for e, row in enumerate(shares):
        for vertex, paid in payments(instance, e, [F(share, q) for share in row]):
            loads[vertex] += paid
    return max(loads) * instance.unit


def least_mean_load(instance, weights):
    total = -sum(w * c for w, c in zip(weights, instance.credits or [], strict=False))
    for e in range(len(instance.edges)):
        total += min(
            sum(weights[vertex] * paid for vertex, paid in payments(instance, e, choice))
            for choice in choices(instance, e)
        )
    return F(total, sum(weights)) * instance.unit


def random_instance(rng, kind, scale=1):
    vertices = rng.randint(4, 5)
    sizes = [2] if rng.random() < 0.4 else [2, 3, 4]
    edges = [rng.sample(range(vertices), rng.choice(sizes)) for _ in range(rng.randint(1, 5))]
    instance = Instance(vertices, edges, unit=rng.choice([F(1), F(2, 3)]))
    if rng.random() < 0.7:
        instance = replace(instance, credits=[rng.randint(-3, 3) * scale for _ in range(vertices)])
    if "lists" in kind:
        instance = replace(instance, list_size=rng.randint(2, 3))
    if "loss" in kind:
        loss = [[rng.randint(1, 4) * scale * (a != b) for b in range(4)] for a in range(4)]
        labels = [rng.sample(range(4), len(edge)) for edge in edges]
        instance = replace(instance, loss=loss, labels=labels)
    if "copies" in kind:
        instance = replace(instance, copies=[[rng.randint(1, 3) for _ in edge] for edge in edges])
    return instance


def random_shares(rng, instance, q):
    """On each edge, a mixture of two integral choices."""
    shares = []
    for e in range(len(instance.edges)):
        first, second = rng.choices(choices(instance, e), k=2)
        part = rng.randint(0, q)
        shares.append([part * a + (q - part) * b for a, b in zip(first, second, strict=True)])
    return shares


KINDS = ["plain", "lists", "loss", "copies", "copies and lists", "copies and loss"]


@pytest.mark.parametrize("kind", KINDS)
def test_both_bounds_are_those_of_the_definitions(kind):
    rng = random.Random(kind)
    for _ in range(40):
        instance = random_instance(rng, kind)
        q = rng.randint(1, 7)
        shares = random_shares(rng, instance, q)
        weights = [rng.randint(0, 4) for _ in range(instance.vertices - 1)] + [1]
        for witness in (np.array(weights), np.array(weights) > 0, np.array(weights) >= 0):
            found = judged(instance, shares, witness, q=q)
            assert found.lower == least_mean_load(instance, witness.tolist())
            assert found.upper == largest_load(instance, shares, q)
            assert found.status == ("certified" if found.lower == found.upper else "bounded")


@pytest.mark.parametrize("kind", KINDS)
def test_no_bound_wraps_near_the_end_of_an_integer_type(kind):
    rng = random.Random(kind)
    for bits in [*range(26, 34), *range(52, 66)] * 4:
        scale = 1 << rng.choice([0, 0, 10, 24])
        instance = random_instance(rng, kind, scale)
        q = (1 << bits) // scale - 1
        shares = random_shares(rng, instance, q)
        weights = [rng.randint(q // 2, q) for _ in range(instance.vertices)]
        found = judged(instance, shares, weights, q=q)
        assert found.lower == least_mean_load(instance, weights)
        assert found.upper == largest_load(instance, shares, q)


def heavy(edges, credit, loss):
    """Parallel edges, so that one vertex's load is as large as the sizes allow."""
    instance = Instance(2, [[0, 1]] * edges, credits=[-credit, -credit])
    if loss is None:
        return instance
    return replace(instance, loss=[[0, loss], [loss, 0]], labels=[[0, 1]] * edges)


@pytest.mark.parametrize(
    "instance",
    [
        heavy(40, 0, None),
        replace(heavy(40, 0, None), credits=None),
        heavy(1, 100, None),
        heavy(8, 16, None),
        heavy(40, 0, 1),
        heavy(40, 0, 100),
        heavy(1, 1000, 1),
        heavy(1, 0, 1000),
        replace(heavy(1, 0, 1), vertices=50, credits=None),
    ],
)
def test_no_bound_wraps_when_everything_falls_on_one_vertex(instance):
    for bits in [*range(23, 33), *range(50, 65)]:
        q = (1 << bits) - 1
        shares = [[q, 0]] * len(instance.edges)
        found = judged(instance, shares, [q] * instance.vertices, q=q)
        assert found.lower == least_mean_load(instance, [1] * instance.vertices)
        assert found.upper == largest_load(instance, shares, q)


@pytest.mark.parametrize("kind", KINDS)
def test_an_integral_lower_bound_never_passes_the_optimum(kind):
    rng = random.Random(kind)
    for _ in range(15):
        instance = random_instance(rng, kind, rng.choice([1, 2, 6]))
        if len(instance.edges) > 3:
            continue
        every = product(*(choices(instance, e) for e in range(len(instance.edges))))
        best = min(every, key=lambda shares, instance=instance: largest_load(instance, shares))
        for subset in brute.subsets(range(instance.vertices)):
            weights = [int(v in subset) for v in range(instance.vertices)]
            found = judged(instance, best, weights, fractional=False)
            assert least_mean_load(instance, weights) <= found.lower <= found.upper


def one_edge(a, b, credits=None, unit=F(1)):
    """Two vertices. The first pays a if the second is the head, and else the second pays b."""
    return Instance(2, [[0, 1]], credits, loss=[[0, b], [a, 0]], labels=[[0, 1]], unit=unit)


@pytest.mark.parametrize(
    ("instance", "density", "rounded"),
    [
        (Instance(2, [[0, 1]]), F(1, 2), 1),
        (Instance(2, [[0, 1]], [2, 2]), F(-3, 2), -1),
        (Instance(2, [[0, 1]], [0, 1]), 0, 0),
        (Instance(2, [[0, 1]], unit=F(1, 3)), F(1, 6), F(1, 3)),
        (one_edge(6, 6), 3, 6),
        (one_edge(6, 9), 3, 3),
        (one_edge(8, 12), 4, 4),
        (one_edge(6, 10), 3, 4),
        (one_edge(6, 7), 3, 3),
        (one_edge(6, 6, [0, 4]), 1, 2),
        (one_edge(6, 6, [0, 5]), F(1, 2), 1),
        (one_edge(6, 6, [6, 6]), -3, 0),
        (one_edge(6, 6, unit=F(1, 5)), F(3, 5), F(6, 5)),
        (one_edge(0, 0), 0, 0),
    ],
)
def test_an_integral_bound_rises_to_a_multiple_of_what_divides_every_loss_and_credit(
    instance, density, rounded
):
    assert judged(instance, [[1, 0]], [1, 1]).lower == density
    assert judged(instance, [[1, 0]], [1, 1], fractional=False).lower == rounded


@pytest.mark.parametrize(
    ("instance", "claimed", "expected"),
    [
        (one_edge(6, 6), None, (6, 6, "certified")),
        (one_edge(6, 6), 6, (6, 6, "certified")),
        (one_edge(6, 6), 7, (6, 6, "certified")),
        (one_edge(6, 7), None, (3, 7, "bounded")),
        (one_edge(6, 7), 7, (7, 7, "claimed")),
        (one_edge(6, 7), 6, (3, 7, "bounded")),
        (one_edge(6, 7), 8, (3, 7, "bounded")),
    ],
)
def test_an_engines_word_never_certifies(instance, claimed, expected):
    found = judged(instance, [[1, 0]], [1, 1], fractional=False, claimed=claimed)
    assert (found.lower, found.upper, found.status) == expected


@pytest.mark.parametrize(
    ("a", "b", "status"),
    [(2, 3, "certified"), (6, 6, "certified"), (4, 6, "certified"), (4, 5, "claimed")],
)
def test_the_status_says_whether_the_witness_reaches_the_integral_optimum(a, b, status):
    graph = oig.realizable_graph(oig.load("rows:0,1"), loss=[[0, a], [b, 0]])
    relaxed, found = oig.orient(graph, fractional=True), oig.orient(graph)
    assert (relaxed.value, relaxed.status) == (F(a * b, a + b), "certified")
    assert (found.value, found.status) == (min(a, b), status)
    assert found.summary()["status"] == status


TRIPLE = Instance(3, [[0, 1, 2], [0, 1, 2]])
TRIPLES = [
    TRIPLE,
    replace(TRIPLE, copies=[[1, 2, 1]] * 2),
    replace(TRIPLE, loss=[[0, 1, 2], [1, 0, 1], [2, 1, 0]], labels=[[0, 1, 2]] * 2),
]
FAIR = [1, 1, 1]


@pytest.mark.parametrize("instance", TRIPLES)
@pytest.mark.parametrize("false", [[1, 1, 0], [2, 1, 1], [2, 2, -1], [0, 0, 0], [1, 1], [1] * 4])
def test_shares_that_are_no_distribution_are_refused(instance, false):
    assert judged(instance, [FAIR, FAIR], FAIR, q=3).upper == largest_load(instance, [FAIR] * 2, 3)
    for shares in ([false, FAIR], [FAIR, false]):
        with pytest.raises(oig.InvalidEvidence):
            judged(instance, shares, FAIR, q=3)


@pytest.mark.parametrize("instance", TRIPLES[:2])
@pytest.mark.parametrize("false", [[4, 1, 1], [1, 1, 1], [3, 3, 3]])
def test_a_list_holds_each_member_at_most_once_and_is_full(instance, false):
    with pytest.raises(oig.InvalidEvidence):
        judged(replace(instance, list_size=2), [false, [2, 2, 2]], FAIR, q=3)


@pytest.mark.parametrize("instance", TRIPLES)
@pytest.mark.parametrize(
    "false",
    [
        {"shares": np.ones(6)},
        {"shares": [[0, 0, 0]] * 2, "q": 0},
        {"fractional": False},
        {"oriented": Instance(3, TRIPLE.edges, [9, 9, 9])},
        {"weights": np.ones(3)},
        {"weights": [1, 1]},
        {"weights": [1, 1, 1, 1]},
        {"weights": [0, 0, 0]},
        {"weights": np.zeros(3, bool)},
        {"weights": [2, 2, -1]},
    ],
)
def test_evidence_of_the_wrong_form_is_refused(instance, false):
    sound = {"shares": [FAIR, FAIR], "weights": FAIR, "q": 3}
    with pytest.raises(oig.InvalidEvidence):
        judged(instance, **(sound | false))


@pytest.mark.parametrize(
    "rows", ["000", "000,001", "000,011,101", "000,111", "0*,*1", "000,001,010,100,011,101,110"]
)
def test_a_cube_is_certified_at_its_largest_density_and_at_the_ceiling(rows):
    H = oig.load(f"rows:{rows}")
    density = brute.max_density(brute.credits(H, [0, 1], range(len(H.points)), True))
    for fractional, value in [(True, density), (False, math.ceil(density))]:
        found = oig.orient(oig.agnostic_graph(H), fractional, "cube")
        assert (found.lower, found.upper, found.status) == (value, value, "certified")
        assert found.fractional == fractional


def test_a_cube_takes_only_its_own_kind_of_evidence():
    graph = oig.agnostic_graph(oig.load("rows:00,01"))
    own, listed = (oig.orient(graph, True, engine).orientation for engine in ("cube", "push"))
    assert judged_on_cube(graph, own, [True] * 4).status == "certified"
    assert judged_on_cube(graph, own, [True, True, True, False]).lower == F(1, 3)
    with pytest.raises(oig.InvalidEvidence):
        judged_on_cube(graph, listed, [True] * 4)
