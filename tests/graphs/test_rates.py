"""The search for the worst sample, against a plain one over all multisets."""

import json
import math
import random
import signal
import subprocess
import sys
import threading
from collections import Counter
from fractions import Fraction as F
from functools import partial
from itertools import combinations, combinations_with_replacement, product

import pytest

import oig
from oig import runner
from oig.graphs.crossing import Crossing
from oig.graphs.multisets import Quotient
from oig.graphs.rates import RateSearch
from oig.graphs.worstcase import agnostic, excess, means, narrowing, optimum, realizable, supports
from oig.graphs.worstcase.copies import Family, count_copies, count_labellings, list_copies
from oig_solvers.support import deadline
from tests import brute
from tests.processes import started


def lopsided(predicted, true):
    """A loss that no renaming of the labels keeps."""
    return [[0, 1, 4], [2, 0, 1], [3, 5, 0]][predicted][true]


def rising(m, k):
    return [list(row) for row in combinations_with_replacement(range(k), m)]


def disguised(rows, k, seed):
    """With the columns shuffled, and the labels of each renamed."""
    rng = random.Random(seed)
    order = rng.sample(range(len(rows[0])), len(rows[0]))
    names = [dict(enumerate(rng.sample(range(k), k))) | {"*": "*"} for _ in order]
    return [[names[x][row[x]] for x in order] for row in rows]


def nearly_structured(seed, k, stars):
    """Rows on four points, in which some points need no repeats and others do."""
    rng = random.Random(seed)
    sparse = [list(row) for row in product(range(k), repeat=4) if row.count(0) >= 3]
    rows = [rising(4, k), sparse, brute.random_rows(seed, 4, range(k), 12)][seed % 3]
    rows = [*rng.sample(rows, len(rows) - seed % 2), [rng.randrange(k) for _ in range(4)]]
    if stars:
        rows[-1][rng.randrange(4)] = "*"
        rows = [[y if y != 1 or rng.random() < 0.7 else "*" for y in row] for row in rows]
    return disguised(rows, k, seed) if seed >= 3 else rows


def by_the_formula(rows, sample):
    credits = brute.credits(rows, [0, 1], sample, agnostic=True)
    return F(len(sample), 2) - F(sum(credits.values()), len(credits))


def on_the_slots(H, rows, sample, agnostic, deterministic=False, **options):
    """One sample's optimum, or None if no hypothesis is defined on it."""
    if agnostic and len(H.labels) == 2 and not options:
        return by_the_formula(rows, sample)
    if not agnostic and not brute.credits(rows, H.labels, sample, agnostic):
        return None
    graph = oig.agnostic_graph if agnostic else oig.realizable_graph
    return oig.orient(graph(H, brute.names(sample), **options), not deterministic).value


@pytest.mark.parametrize("stars", [False, True])
@pytest.mark.parametrize(
    ("k", "n", "seeds", "options"),
    [
        (2, 3, range(6), {"agnostic": True}),
        (2, 5, range(6), {"agnostic": True}),
        (3, 3, range(6), {"agnostic": True}),
        (3, 3, (0, 4, 5), {"agnostic": True, "list_size": 2}),
        (3, 2, (0, 4, 5), {"agnostic": True, "loss": lopsided}),
        (2, 3, range(6), {"agnostic": False}),
        (3, 5, (0, 4, 5), {"agnostic": False}),
        (3, 3, (0, 4, 5), {"agnostic": False, "list_size": 2}),
        (3, 3, (0, 4, 5), {"agnostic": False, "deterministic": True}),
        (3, 3, (0, 5), {"agnostic": False, "loss": lopsided}),
        (3, 2, (3,), {"agnostic": False, "loss": lopsided, "deterministic": True}),
    ],
)
def test_the_search_agrees_with_a_plain_one(k, n, seeds, options, stars):
    for seed in seeds:
        rows = nearly_structured(seed, k, stars)
        H = oig.HypothesisClass(rows, labels=range(k))
        samples = combinations_with_replacement(range(4), n)
        optima = {sample: on_the_slots(H, rows, sample, **options) for sample in samples}
        rate = oig.error_rate(H, n, **options)
        assert n * rate.value == max(value for value in optima.values() if value is not None)
        assert n * rate.value == optima[tuple(map(H.point, rate.sample))]


def one_family(rows, k, n, **options):
    """Every sample of n slots on three of the points, unpruned."""
    task = oig.Task(oig.HypothesisClass(rows, labels=range(k)), True, **options)
    listed = supports.Supports(task)
    return task, listed.columns.points, Family(listed.tables(3)[0], (1, 1, 1), n)


def with_bounds(screens, points):
    for screen in screens:
        for columns, copies, bound in zip(*screen(), strict=True):
            yield dict(zip(points[columns].tolist(), copies.tolist(), strict=True)), float(bound)


@pytest.mark.parametrize("labels", [[0, 1], [0, 1, 0, 1, "*"]])
def test_the_screen_of_two_labels_is_just_above_the_optimum(monkeypatch, labels):
    monkeypatch.setattr(means, "_LISTS_AT_ONCE", 1)
    monkeypatch.setattr(means, "_CREDITS_AT_ONCE", 1)
    monkeypatch.setattr(means, "_FEWEST_BALANCES", 2)
    rows = brute.random_rows(5, 4, labels)
    _, points, family = one_family(rows, 2, 7)
    screened = list(with_bounds(means.screens(family), points))
    assert len(screened) >= math.comb(6, 2)
    for sample, bound in screened:
        assert 0 < F(bound) - by_the_formula(rows, list(Counter(sample).elements())) < 1e-11


@pytest.mark.parametrize("copies", [[1, 1, 1], [1, 3, 2]])
@pytest.mark.parametrize(("k", "list_size"), [(3, 1), (3, 2), (4, 3), (3, 5), (2, 1)])
def test_the_bounds_for_more_labels_are_above_the_optimum(k, list_size, copies):
    rows = brute.random_rows(5, 4, [*range(k), *range(k), "*"])
    task, points, family = one_family(rows, k, sum(copies), list_size=list_size)
    samples = [
        dict(zip(points[each].tolist(), copies, strict=True)) for each in family.tables.points
    ]
    exact = [optimum(Quotient(task, sample).problem(), True).value for sample in samples]
    for bounds, slack in [
        (excess.in_order(task, family.tables, copies), 1e-11 if k == 2 else 0.5),
        (excess.balanced(task, family.tables, copies, effort=1, enough=float(max(exact))), 1),
        (excess.balanced(task, family.tables, copies, effort=8, enough=-math.inf), 0.01),
    ]:
        for value, bound in zip(exact, bounds.tolist(), strict=True):
            assert value <= bound < value + slack


@pytest.mark.parametrize(("seed", "list_size"), [(0, 1), (5, 1), (6, 2)])
def test_narrowing_keeps_the_worst_sample(monkeypatch, seed, list_size):
    H = oig.HypothesisClass(brute.random_rows(seed, 4, range(3), 16))
    rate = oig.error_rate(H, 5, agnostic=True, list_size=list_size)
    monkeypatch.setattr(narrowing, "_FEW", math.inf)
    assert oig.error_rate(H, 5, agnostic=True, list_size=list_size) == rate


@pytest.mark.parametrize("at_once", [1, 1 << 20])
@pytest.mark.parametrize("agnostic", [False, True])
@pytest.mark.parametrize(
    "rows",
    [
        [*rising(6, 2), [0, "*", 1, 0, 1, "*"], ["*", "*", 0, 0, 1, 0]],
        [[*start, *rest] for start in ([0, 0], [0, 1], [1, 0]) for rest in rising(4, 2)],
        [[0, *row] for row in rising(5, 3)],
    ],
)
def test_each_table_is_listed_once_on_its_first_support(monkeypatch, rows, agnostic, at_once):
    monkeypatch.setattr(supports, "_CODES_AT_ONCE", at_once)
    listed = supports.Supports(oig.Task(oig.HypothesisClass(rows), agnostic))
    assert len(listed.tables(4)) == 4
    for tables in listed.tables(4):
        first = {}
        for points in combinations(range(6), tables.size):
            shown = listed.columns.table[:, points].tolist()
            kept = frozenset(tuple(row) for row in shown if agnostic or -1 not in row)
            first.setdefault(kept, list(points))
        assert tables.points.tolist() == list(first.values())
        found = [tables.rows(codes[codes >= 0]).tolist() for codes in tables.codes]
        assert [set(map(tuple, each)) for each in found] == list(first)


@pytest.mark.parametrize("ranks", [(1, 1, 1), (0, 1, 2, 3), (1, 2, 0, 1, 1, 2), (0, 0)])
@pytest.mark.parametrize("spare", [0, 1, 4])
def test_the_lists_of_copies(ranks, spare):
    def is_allowed(copies):
        caps = [1 if r == 0 else copies[j - 1] if r > 1 else 99 for j, r in enumerate(ranks)]
        return sum(copies) == len(ranks) + spare and all(map(int.__le__, copies, caps, strict=True))

    allowed = list(filter(is_allowed, product(range(1, spare + 2), repeat=len(ranks))))
    assert sorted(map(tuple, list_copies(ranks, spare).tolist())) == allowed
    assert count_copies(ranks, spare) == len(allowed)
    if max(ranks) == 1:
        labellings = sum(math.prod(math.comb(c + 2, 2) for c in each) for each in allowed)
        assert count_labellings(ranks, spare, 3) == labellings


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize(
    ("name", "n", "agnostic", "expected"),
    [
        ("thresholds:30", 10, False, F(1, 11)),
        ("thresholds:70", 70, False, F(1, 71)),
        ("thresholds:20", 50, False, F(19, 20 * 50)),
        ("thresholds:40", 30, True, F(524276681, 4026531840)),
        ("intervals:30", 20, True, F(982767, 4194304)),
    ],
)
def test_structure_is_found_in_the_table_alone(name, n, agnostic, expected, seed):
    H = oig.load(name)
    if seed:
        H = oig.HypothesisClass(disguised(H.table.tolist(), 2, seed))
    assert oig.error_rate(H, n, agnostic).value == expected


def test_structure_is_found_under_three_renamed_labels():
    H = oig.HypothesisClass(disguised(rising(30, 3), 3, seed=2))
    whole = oig.realizable_graph(oig.HypothesisClass(rising(12, 3)))
    assert 12 * oig.error_rate(H, 12).value == oig.orient(whole, fractional=True).value


def test_many_copies_of_few_points():
    rate = oig.error_rate(oig.load("thresholds:4"), 100, agnostic=True)
    assert round(float(rate.value), 10) == 0.0557987092
    assert list(rate.copies.values()) == [21, 29, 29, 21]


def test_the_worst_sample_is_the_same_on_any_number_of_cores(monkeypatch):
    monkeypatch.setattr(agnostic, "_WORTH_THREADS", 0)
    monkeypatch.setattr(realizable, "_UNION_ROWS", 16)
    three = oig.HypothesisClass(brute.random_rows(5, 4, range(3)))
    jobs = [(oig.load("warmuth"), 9, True), (three, 4, True), (oig.load("random:6,12,7"), 3, False)]
    answers = []
    for cores in (1, 5):
        monkeypatch.setattr(runner, "_cores", partial(int, cores))
        answers.append([oig.error_rate(*job) for job in jobs])
    assert answers[0] == answers[1]


def test_jobs_run_side_by_side_under_the_deadline_but_not_inside_a_worker(monkeypatch):
    monkeypatch.setattr(runner, "_cores", lambda: 2)
    both = threading.Barrier(2)

    def meet(number):
        both.wait(60)
        return number, deadline.current(), set(runner.in_parallel([threading.get_ident] * 3))

    limit = deadline.Deadline.after(3600)
    with deadline.within(limit):
        results = list(runner.in_parallel(partial(meet, number) for number in range(20)))
    assert [(number, seen, len(threads)) for number, seen, threads in results] == [
        (number, limit, 1) for number in range(20)
    ]


@pytest.mark.parametrize("is_foreseen", [False, True])
@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize(
    "error", [lambda n: F(1, n), lambda n: F(1, math.isqrt(n)), lambda n: F(60 - n, 7)]
)
def test_a_refused_size_ends_the_search_only_if_it_is_needed(error, power, is_foreseen):
    def refuse(n):
        if n > 50:
            raise oig.LimitError("too large")

    def limited(n):
        refuse(n)
        return error(n)

    crossing = Crossing(limited, refuse if is_foreseen else lambda n: None, power)
    for target in map(error, range(1, 51)):
        least = next(n for n in range(1, 51) if error(n) <= target)
        assert crossing.first(target, too_few=0) == least
    with pytest.raises(oig.LimitError, match="n = 51, where too large"):
        crossing.first(error(50) * F(99, 100), too_few=0)


def test_a_sample_complexity_just_inside_a_limit(monkeypatch):
    monkeypatch.setattr(agnostic, "MAX_COPIES", 200)
    coin = oig.load("constants:1")
    error = F(math.comb(199, 99), 2**200)
    assert oig.sample_complexity(coin, error, agnostic=True) == 200
    with pytest.raises(oig.LimitError, match="201 slots"):
        oig.sample_complexity(coin, error * F(999, 1000), agnostic=True)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("thresholds:8 --agnostic --n 1,900", "steps"),
        ("random:40,300,1 --n 1,20", "sets of points"),
    ],
)
def test_a_size_past_a_limit_is_refused_before_any_is_solved(run, arguments, reason):
    found = run(f"rate {arguments} --json", status=2)
    assert reason in found["problem"]
    assert found["rates"] == []


def test_a_time_limit_keeps_the_finished_sizes(run, monkeypatch):
    find = RateSearch._find

    def late_at_three(search, n):
        with deadline.within(deadline.Deadline.after(0 if n == 3 else None)):
            return find(search, n)

    whole = run("rate warmuth --n 1..4 --json")
    monkeypatch.setattr(RateSearch, "_find", late_at_three)
    found = run("rate warmuth --n 1..4 --json", status=3)
    assert (whole["complete"], found["complete"]) == (True, False)
    assert found["rates"] == whole["rates"][:2]
    assert "time limit" in found["problem"]
    assert "2  1/2 (0.5)" in run("rate warmuth --n 1..4", status=3)

    finished = []
    with pytest.raises(oig.Unfinished):
        oig.error_rates(oig.load("warmuth"), range(1, 5), on_rate=finished.append)
    assert [rate.n for rate in finished] == [1, 2]
    with pytest.raises(oig.InputError, match="on_rate"):
        oig.error_rates(oig.load("warmuth"), [1], on_rate=finished)


STUCK_AT_THREE = """
import sys, time
from oig.cli import main
from oig.graphs.rates import RateSearch

find = RateSearch._find

def stuck(search, n):
    if n == 3:
        print("stuck", file=sys.stderr, flush=True)
    while n == 3:
        time.sleep(0.01)
    return find(search, n)

RateSearch._find = stuck
main()
"""


@pytest.mark.parametrize(
    ("stop", "as_json"), [(signal.SIGINT, True), (signal.SIGTERM, True), (signal.SIGINT, False)]
)
def test_a_signal_keeps_the_finished_sizes(stop, as_json):
    words = ["rate", "thresholds:4", "--n", "1..4", *(["--json"] if as_json else [])]
    command = [sys.executable, "-c", STUCK_AT_THREE, *words]
    with started(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert any("stuck" in line for line in process.stderr)
        process.send_signal(stop)
        printed, complaints = process.communicate()
    assert process.returncode == -stop
    assert "Traceback" not in complaints
    if as_json:
        found = json.loads(printed)
        assert [rate["error"] for rate in found["rates"]] == ["1/2", "1/3"]
        assert (found["complete"], found["problem"]) == (False, "interrupted")
    else:
        assert [line.split()[1] for line in printed.splitlines()[-2:]] == ["1/2", "1/3"]
