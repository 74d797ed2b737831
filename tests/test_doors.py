"""Every public function gives the same answer for numpy's and pandas' stand-ins of its arguments."""

import dataclasses
import inspect
import math
from collections import Counter
from fractions import Fraction as F
from functools import cache
from operator import attrgetter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oig
from oig.exact import meant_by
from oig_solvers.engines.registry import ENGINES

H = oig.load("thresholds:3")
COIN = oig.load("constants:1")
THREE = oig.load("rows:00,01,12,22")
DATA = oig.Distribution.uniform(H, "011")
TRAIN = [("x1", 0), ("x3", 1), ("x3", 1)]
DRAWN = DATA.draw(4000, 0)
RATE = oig.proven_rate(H)
GRAPH = oig.realizable_graph(H)
TRIANGLE = [[0, 1], [1, 2], [2, 0], [2, 3]]
LINE = [[0.1, 0.3], [0.2, 0.6], [0.3, 0.9], [0.7, 2.1]]  # collinear only if read as written
LOSS = [[0, 0.1, 1 / 3], [0.1, 0, 0.7], [1, 0.2, 0]]
LEARNER = oig.optimal_learner(H, True)


def call(*arguments, **named):
    return arguments, named


@cache
def timings():
    return oig.benchmark("agnostic", ["cube"], sizes=[20], repeat=1)


def saved(name, write):
    write(name)
    return name


# One call for each public function and method. Sizes are such that 64 bits would wrap.
CALLS = {
    "Comparison": lambda: call("claim", 1 / 3, "<=", 2**40, 0.1),
    "Distribution": lambda: call(H, {("x1", 0): 0.1, ("x2", 1): 1 / 3}),
    "Distribution.bayes": lambda: call(DATA),
    "Distribution.best_risk": lambda: call(DATA, [[0, 0.1], [1 / 3, 0]]),
    "Distribution.draw": lambda: call(DATA, 5, 3),
    "Distribution.empirical": lambda: call(H, TRAIN),
    "Distribution.read": lambda: call(H, saved("d.csv", lambda p: Path(p).write_text("x1,0"))),
    "Distribution.risk": lambda: call(DATA, {"x3": 1, "x1": 1, "x2": 0}),
    "Distribution.uniform": lambda: call(H, [0, 0, 1], 1 / 3),
    "HypothesisClass": lambda: call([[0.1, 1 / 3], [0.1, 0.1]], ["a", "b"], [1 / 3, 0.1]),
    "HypothesisClass.from_function": lambda: call(lambda p, x: p**x % 7 > 3, [3, 5], [50, 70]),
    "HypothesisClass.from_masks": lambda: call([1, 100], 70),
    "HypothesisClass.from_sets": lambda: call([[2, 10], [10, 1]]),
    "HypothesisClass.with_labels": lambda: call(H, [1, 0, 0.1]),
    "Learner.predict": lambda: call(LEARNER, TRAIN, "x2", 4),
    "Learner.predict_proba": lambda: call(LEARNER, TRAIN, "x2"),
    "Learner.predictor": lambda: call(LEARNER, TRAIN, 4),
    "Loss.over": lambda: call([0, 1, 2], LOSS),
    "Predictor.proba": lambda: call(DATA.bayes(), "x2"),
    "Task": lambda: call(THREE, True, LOSS),
    "agnostic_graph": lambda: call(COIN, {"x1": 70}),
    "algorithm1": lambda: call(oig.optimal_learner(H), DRAWN[:200], 1 / 3, 0.1, RATE, rng=1),
    "algorithm2": lambda: call(LEARNER, DRAWN, 0.7, 1 / 3, RATE, rng=1),
    "generate_graph": lambda: call("tree", 20, 1),
    "benchmark": lambda: call("agnostic", ["cube"], sizes=[20], repeat=1, time_limit=100),
    "check": lambda: call(saved("c.json", lambda p: oig.write_certificate(p, GRAPH, oig.orient(GRAPH)))),
    "closure": lambda: call(H),
    "decompose": lambda: call(TRIANGLE),
    "densest_subset": lambda: call(TRIANGLE),
    "draw": lambda: call(GRAPH, "out.dot"),
    "erm": lambda: call(THREE, loss=LOSS),
    "erm_failure": lambda: call(oig.Distribution.uniform(oig.load("thresholds:4"), noise=0.1), 13, 0.2),
    "erm_sample_sizes": lambda: call(100, 1 / 3, 0.05),
    "error_rate": lambda: call(COIN, 59, True),
    "error_rates": lambda: call(COIN, [59, 60, 70], True),
    "export": lambda: call(oig.lookup_table(LEARNER, 2), "out.json"),
    "halfspaces": lambda: call(LINE, ["a", "b", "c", "d"]),
    "halving": lambda: call(THREE),
    "hedge": lambda: call(THREE, loss=LOSS),
    "hoeffding_bound": lambda: call(120, 1 / 3, 2),
    "info": lambda: call(H, {"x1": 70, "x2": 1}),
    "is_representative": lambda: call(DATA, TRAIN, 1 / 3),
    "learner_from": lambda: call(lambda train, x: [0, 1], H, list_size=2, order="sorted"),
    "load": lambda: call("thresholds:2", [0, 1, 0.1]),
    "load_table": lambda: call(saved("t.json", lambda p: oig.export(oig.lookup_table(LEARNER, 2), p))),
    "log": lambda: call(0.1),
    "lookup_table": lambda: call(LEARNER, 3, False, time_limit=100),
    "majority_of_three": lambda: call(LEARNER),
    "measure": lambda: call("mine", invariant=True, title="Mine"),
    "minimax": lambda: call(COIN, 3, True, epsilon=0.2, tolerance=0.1),
    "minimax_curve": lambda: call(H, [1, 2], tolerance=0.1),
    "pac_complexity": lambda: call(COIN, 0.5, 0.1, True),
    "plot_minimax": lambda: call(oig.minimax_curve(COIN, [1, 2], True)),
    "optimal_learner": lambda: call(THREE, False, list_size=2),
    "orient": lambda: call(TRIANGLE, True, time_limit=100),
    "pac_experiment": lambda: call(H, 1 / 3, 0.1, trials=2),
    "pac_plans": lambda: call(H, [1 / 3, 0.1], 0.1, examples=1000),
    "paper_plan": lambda: call(1 / 3, 0.1, RATE, False),
    "plan": lambda: call(1 / 3, 0.1, RATE),
    "plan_for": lambda: call(127, 1 / 3, RATE),
    "plot_experiment": lambda: call(oig.pac_experiment(H, 0.5, 0.5, trials=1), "out.svg"),
    "plot_profile": lambda: call(timings(), "out.svg"),
    "plot_rates": lambda: call(oig.error_rates(H, [1, 2]), "out.svg"),
    "plot_risk": lambda: call(oig.risk_law("erm", DATA, 2), "out.svg", epsilon=0.1),
    "plot_scaling": lambda: call(timings(), "out.svg"),
    "proven_rate": lambda: call(H, False),
    "read_graph": lambda: call(saved("g.txt", lambda p: Path(p).write_text("1 2\n2 3")), False),
    "realizable_graph": lambda: call(THREE, ["x1", "x2", "x2"], loss=LOSS),
    "register_engine": lambda: call("mine", min),
    "resampled": lambda: call(LEARNER, 2),
    "risk_law": lambda: call("erm", DATA, 70, False, list_size=1, time_limit=100),
    "sample_complexity": lambda: call(oig.load("warmuth"), 1 / 3),
    "score": lambda: call(COIN, "erm-random", 70, True),
    "search": lambda: call(3, maximize="size", labels=[0, 1, 2], samples=5, seed=1),
    "soa": lambda: call(THREE),
    "sqrt": lambda: call(2**40 + 1),
    "statement": lambda: call("mine", invariant=True),
    "statements": lambda: call(),
    "stumps": lambda: call([[0.1, 1 / 3], [0.1, 0.2]]),
    "subsampled": lambda: call(LEARNER, 2),
    "true_sample_size": lambda: call(DATA, 1 / 3, 0.05),
    "validate_orientation": lambda: call(TRIANGLE, [[2, 1], [3, 2], [1, 3], [4, 3]], True, shift=-1),
    "verify": lambda: call(["hoeffding"], COIN, n=70, epsilon=1 / 3, trials=2, seed=1),
    "write_certificate": lambda: call("out.json", GRAPH, oig.orient(GRAPH)),
    "write_graph": lambda: call(TRIANGLE, "out.graph"),
    "write_orientation": lambda: call(oig.orient(TRIANGLE), "out.csv"),
    "write_results": lambda: call(oig.error_rates(H, [1, 2]), "out.tex"),
}  # fmt: skip
CONSTRUCTED = {"Task", "Comparison", "Distribution", "HypothesisClass"}


def stand_ins(value):
    """What numpy or pandas would hand over in place of a plain value."""
    match value:
        case bool():
            return [np.bool_(value), np.array(value)]
        case int():
            narrow = np.min_scalar_type(value).type(value)
            return [np.int64(value), narrow, np.array(value), np.float64(value)]
        case float():
            return [np.float64(value), np.float32(value), np.array(value), meant_by(value)]
        case str():
            return [np.str_(value)]
        case dict():
            return [pd.Series(value), {key: stand_ins(x)[1] for key, x in value.items()}]
        case [tuple(), *_]:
            frame = pd.DataFrame(value, columns=["point", "label"])
            return [frame, frame.iloc[:, ::-1], frame.to_numpy(), pd.Series(value)]
        case [list(), *_]:
            narrow = np.array(value, np.float32 if np.array(value).dtype == float else np.uint64)
            return [
                np.array(value),
                narrow,
                list(narrow),
                *[pd.DataFrame(narrow)] * (value != [[2, 10], [10, 1]]),
            ]
        case list():
            narrow = (
                np.array(value, np.float32) if np.array(value).dtype == float else np.array(value)
            )
            return [
                np.array(value),
                list(narrow),
                pd.Series(narrow),
                pd.Index(value),
                pd.array(value),
            ]
    return []


def seen(value):
    """All that a user could tell of a result, the types of its numbers included."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [seen(item) for item in value]
    if isinstance(value, dict):
        return (
            {key: seen(item) for key, item in value.items() if key[:1] != "_"}
            if all(isinstance(key, str) for key in value)
            else [*map(seen, value.items())]
        )
    if isinstance(value, F):
        return seen(value.as_integer_ratio())
    if type(value).__name__ == "Benchmark":
        return seen(value.settings), [(run.instance, run.upper) for run in value.runs]
    if type(value).__name__ in ("Picture", "function"):
        return None
    if isinstance(value, oig.HypothesisClass):
        return seen([value.points, value.labels, value.table])
    if isinstance(value, oig.Solution | oig.OneInclusionGraph):
        return repr(value), seen(value.task) if hasattr(value, "task") else dict(value.witness)
    if (
        dataclasses.is_dataclass(value)
        or isinstance(value, oig.Learner | oig.Distribution)
        or type(value).__name__ == "Task"
    ):
        return seen(vars(value))
    return type(value).__name__, repr(value)


def outcome(function, bound):
    result = seen(function(*bound.args, **bound.kwargs))
    written = {path.name: path.read_bytes() for path in Path().glob("out.*")}
    return result, written


@pytest.mark.parametrize("name", CALLS)
def test_stand_ins_change_nothing(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(ENGINES, "mine", None)
    del ENGINES["mine"]
    function = attrgetter(name)(oig)
    arguments, named = CALLS[name]()
    bound = inspect.signature(function).bind(*arguments, **named)
    bound.apply_defaults()
    expected, plain = outcome(function, bound), dict(bound.arguments)
    choices = {key: stand_ins(value) for key, value in plain.items() if value != ()}
    for i in range(max(map(len, choices.values()), default=0)):
        bound.arguments.update({key: each[i % len(each)] for key, each in choices.items() if each})
        assert outcome(function, bound) == expected, bound.arguments


def test_no_public_function_is_left_out():
    functions = {name for name in oig.__all__ if inspect.isfunction(getattr(oig, name))}
    methods = {
        f"{name}.{method}"
        for name in oig.__all__
        if inspect.isclass(kind := getattr(oig, name))
        for method in vars(kind)
        if not method.startswith("_") and hasattr(getattr(kind, method), "__wrapped__")
    }
    assert set(CALLS) == functions | methods | CONSTRUCTED
    assert [name for name in functions if not hasattr(getattr(oig, name), "__wrapped__")] == []


def test_numpy_sizes_give_the_true_rates_and_leave_the_cache_clean():
    for sizes in (np.arange(57, 62), range(57, 62)):
        rates = oig.error_rates(COIN, sizes, agnostic=True)
        assert [r.value for r in rates] == [
            F(math.comb(n - 1, (n - 1) // 2), 2**n) for n in range(57, 62)
        ]


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: oig.error_rate(H, 2.5), "n must be a whole number"),
        (lambda: oig.error_rate(H, True), "n must be a whole number"),
        (lambda: oig.error_rates(H, 3), "list of whole numbers"),
        (lambda: oig.error_rate(H, 2, "False"), "agnostic must be True or False"),
        (lambda: oig.orient(GRAPH, "push"), "fractional must be True or False"),
        (lambda: oig.orient(GRAPH, time_limit=math.nan), "time_limit must be a number"),
        (lambda: oig.error_rate("thresholds:3", 2), "oig.load"),
        (lambda: oig.lookup_table(min, 2), "learner_from"),
        (lambda: oig.plan(math.nan, 0.1, RATE), "must be a number"),
        (lambda: DATA.draw(3, -1), "rng must be a whole number"),
        (lambda: oig.realizable_graph(H, {"x1": 1.5}), "copies of x1"),
        (lambda: oig.algorithm1(LEARNER, Counter(DRAWN), 0.5, 0.5, RATE), "order drawn"),
    ],
)
def test_wrong_arguments_are_named(attempt, cause):
    with pytest.raises(oig.InputError, match=cause):
        attempt()


@pytest.mark.parametrize("points", ["abc", [1, 2, 3], [0, 1, 2]])
def test_a_series_is_counts_or_points_or_a_question(points):
    named = oig.HypothesisClass(H.table, points)
    slots = pd.Series([points[2], points[2], points[1], points[2]], index=[7, 8, 9, 10])
    for sample in (
        slots,
        slots.value_counts(),
        slots.astype(pd.CategoricalDtype(list(points))).value_counts(),
    ):
        assert oig.agnostic_graph(named, sample).copies == {2: 3, 1: 1}
    with pytest.raises(oig.InputError, match="points or their copies"):
        oig.agnostic_graph(oig.HypothesisClass(H.table, [0, 1, 2]), pd.Series([2, 1, 1]))


def test_counted_examples_keep_their_copies():
    expected = LEARNER.predict_proba(TRAIN, "x2")
    assert expected != LEARNER.predict_proba(set(TRAIN), "x2")
    assert LEARNER.predict_proba(Counter(TRAIN), "x2") == expected
    assert LEARNER.predict_proba(pd.DataFrame(TRAIN).value_counts(), "x2") == expected


def test_float32_points_stay_on_their_line():
    mixed = pd.DataFrame(LINE).astype({0: np.float32})
    for points in (LINE, np.float32(LINE), mixed):
        assert len(oig.halfspaces(points)) == 2 * len(LINE)


@pytest.mark.parametrize("ids", [[0, 1, 1100], [0, 5, 2**63], [2**64 - 1, 2**64 - 2, 3]])
def test_unsigned_ids_keep_their_names(ids, tmp_path):
    edges = np.array([[ids[0], ids[1]], [ids[1], ids[2]], [ids[2], ids[0]]] * 4, np.uint64)
    np.save(tmp_path / "g.npy", edges)
    for graph in (edges, oig.read_graph(tmp_path / "g.npy")):
        assert set(oig.orient(graph, True).witness) == set(ids)


@given(
    st.fractions(-10, 10, max_denominator=999), st.integers(-(10**12), 10**12), st.integers(0, 12)
)
def test_floats_mean_what_was_written(ratio, digits, places):
    assert meant_by(float(ratio)) == ratio
    assert meant_by(float(F(digits, 10**places))) == F(digits, 10**places)


def test_membership_takes_words_and_labels():
    assert all(row in H for row in ("001", (0, 0, 1), [False, 0.0, "1"], np.array([0, 0, 1])))
    assert not any(row in H for row in ("010", "002", "00*"))
    assert "0 1/2" in oig.load("rows:0 1/2,1 1")
    with pytest.raises(oig.InputError, match="3 labels"):
        assert "00" in H


def test_a_function_may_be_annotated_with_names_that_only_a_type_checker_sees():
    def first_label(train: Unimported, point) -> Unimported:  # noqa: F821
        return 0

    assert oig.learner_from(first_label, oig.load("thresholds:2")).predict([], "x1") == 0
