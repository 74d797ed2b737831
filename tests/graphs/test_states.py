"""Agnostic graphs solved without listing them: on states, and on labelled multisets."""

import json
import math
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction as F
from itertools import combinations_with_replacement, product

import numpy as np
import pytest

import oig
from oig.graphs import forms
from oig_solvers.engines.states.order import tree_order
from oig_solvers.model.evidence import Evidence
from oig_solvers.model.options import Objective
from oig_solvers.model.sequential import Sequential
from oig_solvers.model.solution import certify
from oig_solvers.model.states import States
from tests import brute


def instance(seed, k, slots):
    """Rows with some `*` and some equal or opposite columns, and a sample with some repeats."""
    rng = random.Random(seed)
    labels = list(range(k))
    rows = brute.random_rows(seed, slots, labels * 3 + ["*"] * (seed % 3 == 0), most=12)
    if seed % 2:
        for row in rows:
            row[-1] = row[0] if row[0] == "*" else (row[0] + seed // 2) % k
    sample = sorted(rng.choices(range(slots), k=slots)) if seed % 4 > 1 else list(range(slots))
    return rows, labels, sample


def graph_of(rows, labels, sample, **options):
    H = oig.HypothesisClass(rows, labels=labels)
    return oig.agnostic_graph(H, brute.names(sample), **options)


def largest_load(credit, orientation, list_size=1):
    """By asking about every edge of the definition."""
    load = {v: -F(c) for v, c in credit.items()}
    for _, members in brute.edges(credit):
        edge = orientation.edge(members[-1], members[0])
        assert list(edge.members) == members
        assert sum(edge.heads.values()) == min(list_size, len(members))
        assert all(0 < chance <= 1 for chance in edge.heads.values())
        for v in members:
            load[v] += 1 - edge.heads.get(v, 0)
    return max(load.values())


def disguised(H, seed):
    """The same class with its rows and columns shuffled, and each column's labels renamed."""
    rng = np.random.default_rng(seed)
    table = rng.permutation(rng.permutation(H.table), axis=1)
    renamed = [rng.permutation(len(H.labels))[column] for column in table.T]
    return oig.HypothesisClass(np.column_stack(renamed))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(("k", "slots", "size"), [(2, 5, 1), (3, 3, 1), (4, 3, 1), (4, 2, 2)])
def test_the_evidence_gives_its_bounds_by_the_definition(k, slots, size, seed):
    rows, labels, sample = instance(seed, k, slots)
    graph = graph_of(rows, labels, sample, list_size=size)
    credit = brute.credits(rows, labels, sample, True)
    solution = oig.orient(graph, True, "states")
    assert largest_load(credit, solution.orientation, size) == solution.upper
    assert solution.orientation.explicit().largest_load() == solution.upper
    assert brute.density(credit, list(solution.witness), size) == solution.lower
    assert solution.lower <= oig.orient(graph, True, "maxflow").value <= solution.upper
    assert solution.status == ("certified" if solution.lower == solution.upper else "bounded")
    assert k > 2 or solution.status == "certified"


@pytest.mark.parametrize("seed", range(40))
def test_the_states_agree_with_the_cube(seed):
    graph = graph_of(*instance(seed, 2, 8 + seed % 7))
    for fractional, status in [(True, "certified"), (False, "formula")]:
        solution = oig.orient(graph, fractional, "states")
        assert (solution.value, solution.status) == (oig.orient(graph, fractional).value, status)


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("thresholds:32", "17387629027/4294967296"),
        ("intervals:32", "13215808865/2147483648"),
        ("intervals:30,3", "2698588743/268435456"),
    ],
)
def test_known_values_past_the_cube(source, value):
    solution = oig.orient(oig.agnostic_graph(oig.load(source)), fractional=True)
    assert (solution.value, solution.status, solution.engine) == (F(value), "certified", "states")


def test_thresholds_are_the_maximum_of_a_random_walk():
    m = 400
    # By reflection the maximum is j with chance C(m, ⌊(m - j) / 2⌋) / 2^m.
    mean_maximum = F(sum(j * math.comb(m, (m - j) // 2) for j in range(m + 1)), 2**m)
    H = oig.load(f"thresholds:{m}")
    assert oig.orient(oig.agnostic_graph(H), True).value == mean_maximum
    assert oig.info(H).rademacher == 2 * mean_maximum / m


@pytest.mark.parametrize(
    "source", ["thresholds:60", "intervals:40", "intervals:24,2", "rising:70,3"]
)
def test_a_disguised_class_has_no_more_states(source):
    H = oig.load(source)
    plain, hidden = (oig.orient(oig.agnostic_graph(G), True) for G in (H, disguised(H, 1)))
    assert (hidden.lower, hidden.upper) == (plain.lower, plain.upper)
    assert hidden.orientation.states.count <= 1.2 * plain.orientation.states.count


def test_constant_and_equal_columns_do_not_close_a_chain_into_a_ring():
    chain = oig.load("thresholds:9").table
    table = np.column_stack([chain[:, 4:], np.zeros(10, int), chain[:, :4], 1 - chain[:, 6]])
    ones = [int(chain.sum(axis=0)[x]) for x in [4, 5, 6, 7, 8, 0, 0, 1, 2, 3, 6]]
    constant, *rest = tree_order(table)
    assert constant == 5
    assert [ones[j] for j in rest] in (sorted(ones[j] for j in rest)[::step] for step in (1, -1))


def test_the_bracket_for_rising_rows():
    solution = oig.orient(oig.agnostic_graph(oig.load("rising:100,3")), True)
    assert solution.status == "bounded"
    assert 10.68 < solution.lower < solution.upper < 11.409
    small = oig.orient(oig.agnostic_graph(oig.load("rising:10,3")), True, "states")
    assert small.lower == F(625, 216)
    assert small.upper < 3.075


def test_an_unused_label_leaves_no_gap():
    two, three = (oig.load("thresholds:40", labels) for labels in ("0,1", "0,1,2"))
    solution = oig.orient(oig.agnostic_graph(three), True)
    assert solution.value == oig.orient(oig.agnostic_graph(two), True).value
    assert solution.witness.factors == [[0, 1]] * 40
    assert oig.info(three).agnostic == solution.value


@pytest.mark.parametrize(("m", "k"), [(1, 1), (1, 5), (4, 1), (5, 3), (3, 4), (2, 200)])
def test_the_rising_family(m, k):
    assert list(oig.load(f"rising:{m},{k}")) == list(combinations_with_replacement(range(k), m))


def test_a_labelling_of_many_slots_pays_exactly_the_optimum():
    H = oig.load("intervals:20")
    sample = {x: 1 + i % 4 for i, x in enumerate(H.points)}
    graph = oig.agnostic_graph(H, sample)
    solution = oig.orient(graph, True)
    y = tuple(random.Random(5).choices([0, 1], k=graph.n))
    neighbours = [(*y[:i], 1 - y[i], *y[i + 1 :]) for i in range(graph.n)]
    paid = sum(solution.orientation.edge(y, z).heads.get(z, 0) for z in neighbours)
    credit = (np.repeat(H.table, list(sample.values()), axis=1) != y).sum(axis=1).min()
    assert paid - int(credit) == solution.value
    assert y in solution.witness
    assert solution.witness.size == 2**graph.n


@pytest.mark.parametrize("fractional", [False, True])
@pytest.mark.parametrize(
    "graph",
    [
        oig.agnostic_graph(oig.load("intervals:7")),
        oig.agnostic_graph(oig.load("rising:2,3"), loss="absolute"),
        oig.realizable_graph(oig.load("rising:3,3"), "x1,x2:2,x3"),
        [[0, 1], [1, 2], [2, 0], [2, 3]],
    ],
    ids=["cube", "game", "realizable", "plain"],
)
def test_every_orientation_answers_for_one_edge(graph, fractional):
    orientation = oig.orient(graph, fractional).orientation
    for edge in orientation:
        assert orientation.edge(*edge.members[:2]) == edge
    first = next(iter(orientation)).members[0]
    for second in (first, "nothing"):
        with pytest.raises(oig.InputError):
            orientation.edge(first, second)


def test_an_edge_needs_neighbours():
    orientation = oig.orient(oig.agnostic_graph(oig.load("thresholds:70")), True).orientation
    assert next(iter(orientation)) == orientation.edge("0" * 70, "1" + "0" * 69)
    for second, cause in [("0" * 68 + "11", "no edge"), ("01", "70 slots"), ("2" * 70, "no label")]:
        with pytest.raises(oig.InputError, match=cause):
            orientation.edge("0" * 70, second)


def test_a_product_is_compared_and_shown_without_listing_it():
    large, again, small = (
        oig.orient(oig.agnostic_graph(oig.load(f"thresholds:{m}")), True, "states")
        for m in (60, 60, 3)
    )
    assert large.witness == again.witness != small.witness
    assert small.witness == dict.fromkeys(product([0, 1], repeat=3), 1) != large.witness
    assert "1/2" in small.orientation._repr_html_()
    assert "1.2e18 vertices" in large.witness._repr_html_()


def test_the_states_keep_a_time_limit():
    with pytest.raises(oig.Unfinished):
        oig.orient(oig.agnostic_graph(oig.load("intervals:40")), True, time_limit=0)


def test_the_states_can_be_benchmarked():
    (run,) = oig.benchmark("agnostic:thresholds:32", "states", fractional=True, repeat=1).runs
    assert (run.status, run.upper) == ("certified", F(17387629027, 4294967296))


def test_auto_takes_the_states_only_where_they_are_far_cheaper():
    def engine(source, fractional):
        return oig.orient(oig.agnostic_graph(oig.load(source)), fractional).engine

    assert engine("intervals:22", True) == "cube"
    assert engine("intervals:23", True) == "states"
    assert engine("random:23,200", True) == "cube"
    integral = oig.orient(oig.agnostic_graph(oig.load("thresholds:23")))
    assert (integral.status, integral.orientation.largest_load()) == ("certified", integral.value)


@pytest.mark.parametrize("source", ["random:60,40", "random:3000,40"])
def test_states_that_swell_are_refused(source):
    with pytest.raises(oig.LimitError, match="states swell"):
        oig.orient(oig.agnostic_graph(oig.load(source)), True)


@pytest.mark.parametrize(
    "graph",
    [
        oig.realizable_graph(oig.load("thresholds:3")),
        oig.agnostic_graph(oig.load("rising:2,3"), loss="absolute"),
        [[0, 1]],
    ],
)
def test_the_states_engine_says_what_it_needs(graph):
    with pytest.raises(oig.InputError, match="agnostic graph of a class under the 0-1 loss"):
        oig.orient(graph, True, "states")


def test_false_evidence_is_rejected():
    grid = oig.agnostic_graph(oig.load("thresholds:4")).grid
    whole = np.ones((4, 2), bool)
    with pytest.raises(oig.InvalidEvidence, match="each column once"):
        States(grid, [0, 1, 2, 2])
    states = States(grid, [0, 1, 2, 3])
    with pytest.raises(oig.InvalidEvidence, match="not of the problem"):
        certify(replace(grid), Objective.FRACTIONAL, Evidence(Sequential(states), whole), "given")
    with pytest.raises(oig.InvalidEvidence, match="randomized"):
        certify(grid, Objective.INTEGRAL, Evidence(Sequential(states), whole), "given")
    states.steps[0].drop[0] += 2
    with pytest.raises(oig.InvalidEvidence, match="outside"):
        Sequential(states).largest_load()


def test_a_repeated_point_is_solved_on_its_multisets():
    graph = oig.agnostic_graph(oig.load("rows:0,1,2"), "x1:20")
    fractional, integral = (oig.orient(graph, each) for each in (True, False))
    assert (fractional.value, fractional.status) == (F(2581041320, 1162261467), "certified")
    assert (integral.value, integral.status, integral.orientation) == (3, "formula", None)
    assert repr(fractional.witness) == "<Witness on 231 of 231 labelled multisets>"
    assert "21" + "0" * 18 in fractional.witness
    edge = fractional.orientation.edge("012" * 6 + "20", "012" * 6 + "21")
    assert [Counter(member)[2] for member in edge.members] == [7, 7, 8]


@pytest.mark.parametrize("loss", ["zero-one", "absolute", "squared"])
@pytest.mark.parametrize("seed", range(6))
def test_the_multisets_agree_with_the_slots(loss, seed, tmp_path):
    rows, labels, _ = instance(seed, 3, 2)
    graph = graph_of(rows, labels, [0, 0, 1] if seed % 2 else [1, 1, 1], loss=loss)
    fractional = forms.solve_in_some_form(graph, forms.Options(Objective.FRACTIONAL), False)
    integral = forms.rounded(graph.task, fractional)
    assert forms.is_on_multisets(fractional)
    assert fractional.value == oig.orient(graph, True).value
    assert integral.lower <= oig.orient(graph).value <= integral.upper

    oig.write_certificate(tmp_path / "proof.json", graph, fractional, integral)
    checked = oig.check(tmp_path / "proof.json")
    assert checked.fractional.value == fractional.value
    assert checked.integral[:2] == (integral.lower, integral.upper)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("k", "slots"), [(2, 12), (3, 7), (4, 5)])
def test_the_checker_proves_the_same_bounds(k, slots, seed, tmp_path):
    graph = graph_of(*instance(seed, k, slots))
    solutions = [oig.orient(graph, fractional, "states") for fractional in (True, False)]
    oig.write_certificate(tmp_path / "proof.json", graph, *solutions)
    proved = oig.check(tmp_path / "proof.json").optima.values()
    assert [each[:2] for each in proved] == [(each.lower, each.upper) for each in solutions]


def test_a_certificate_holds_only_its_own_graph_s_evidence(tmp_path):
    graph, other = (oig.agnostic_graph(oig.load(f"thresholds:{m}")) for m in (40, 80))
    path = tmp_path / "proof.json"
    with pytest.raises(oig.InputError, match="another graph"):
        oig.write_certificate(path, graph, oig.orient(other, True))
    with pytest.raises(oig.InputError, match="give the fractional one too"):
        oig.write_certificate(path, graph, oig.orient(graph))
    with pytest.raises(oig.InputError, match="does not follow"):
        oig.write_certificate(path, graph, oig.orient(graph, True), oig.orient(other))


def test_a_certificate_takes_a_value_of_any_length(tmp_path):
    graph = oig.agnostic_graph(oig.load("constants:1"), {"x1": 15_000})
    solution = oig.orient(graph, True)
    oig.write_certificate(tmp_path / "proof.json", graph, solution)
    assert oig.check(tmp_path / "proof.json").fractional.value == solution.value


def test_a_certificate_too_long_to_list_takes_the_states(run, tmp_path):
    path = tmp_path / "proof.json"
    run("solve", "intervals:21", "--agnostic", "--certificate", str(path))
    document = json.loads(path.read_text())
    assert document["hypotheses"][1] == "0" * 20 + "1"
    assert [document[kind]["evidence"] for kind in ("fractional", "integral")] == [
        "states",
        "rounding",
    ]
    expected = oig.orient(oig.agnostic_graph(oig.load("intervals:21")), True).value
    assert oig.check(path).fractional.value == expected


def test_the_whole_graph_s_density_with_three_labels():
    H = oig.load("rising:15,3")
    by_last_label = np.zeros((1, 3), np.int8)  # [labelling, label]: the fewest mistakes so far
    for _ in range(15):
        best = np.minimum.accumulate(by_last_label, axis=1)
        by_last_label = (best[:, None] + 1 - np.eye(3, dtype=np.int8)).reshape(-1, 3)
    credit = F(int(by_last_label.min(axis=1).sum()), 3**15)
    seen = []

    @oig.statement("whole-is-seen")
    def whole_is_seen(whole):
        """Keep the value."""
        seen.append(whole)
        return [oig.Comparison("Φ = 10 - credit", whole, "=", 10 - credit)]

    assert oig.verify("whole-is-seen", H).holds
    assert seen == [10 - credit]


def test_lemma_20_says_something_on_many_points():
    results = oig.verify(["lemma20", "theorem8"], oig.load("thresholds:1100"))
    assert results.holds
    assert not any(results[name].vacuous for name in ("lemma20", "theorem8"))
