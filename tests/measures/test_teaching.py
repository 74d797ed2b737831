"""Teaching dimensions, stars, compression and rates, against their definitions."""

import pickle
import random
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest

import oig
from oig.census.expressions import Expression
from oig.measures import compression, effort, no_clash, star, teaching_search
from oig.measures.batch import Batch, all_rows
from oig.measures.declaration import MEASURES
from oig.measures.demands import Demand, satisfy
from oig_solvers.support import deadline
from oig_solvers.support.errors import Unfinished

NAMES = ["teaching", "least_teaching", "rtd", "star", "no_clash", "compression"]


def point_sets(points, most=None):
    sizes = range((len(points) if most is None else most) + 1)
    return [chosen for size in sizes for chosen in combinations(points, size)]


def agree(g, h, points):
    return all(g[x] == h[x] for x in points)


def teaches(rows, h, points):
    return not any(agree(g, h, points) for g in rows if g != h)


def teaching_size(rows, h):
    return next(len(each) for each in point_sets(range(len(h))) if teaches(rows, h, each))


def brute_rtd(rows):
    if not rows:
        return 0
    sizes = {h: teaching_size(rows, h) for h in rows}
    least = min(sizes.values())
    return max(least, brute_rtd([h for h in rows if sizes[h] > least]))


def brute_star(rows):
    def degree(h, points):
        differing = ([x for x in points if g[x] != h[x]] for g in rows)
        return len({each[0] for each in differing if len(each) == 1})

    return max(degree(h, each) for h in rows for each in point_sets(range(len(rows[0]))))


def brute_no_clash(rows):
    points = range(len(rows[0]))

    def extends(sets, size):
        if len(sets) == len(rows):
            return True
        h = rows[len(sets)]
        return any(
            not any(agree(g, h, own + its) for g, its in zip(rows, sets, strict=False))
            and extends([*sets, own], size)
            for own in combinations(points, size)
        )

    return next(size for size in range(len(points) + 1) if extends([], size))


def samples_of(rows):
    every = point_sets(range(len(rows[0])))
    return sorted({tuple((x, h[x]) for x in each) for each in every for h in rows}, key=len)


def brute_compression(rows):
    """Each sample in turn picks a subset, whose labelling must then extend it."""
    samples = samples_of(rows)

    def extends(i, decoder, size):
        if i == len(samples):
            return True
        sample = dict(samples[i])
        subsets = point_sets(list(sample), size)
        if any(sample.items() <= decoder.get(kept, {}).items() for kept in subsets):
            return extends(i + 1, decoder, size)
        return any(
            all(decoder.get(kept, {}).get(x, y) == y for x, y in sample.items())
            and extends(i + 1, decoder | {kept: decoder.get(kept, {}) | sample}, size)
            for kept in subsets
        )

    return next(size for size in range(len(rows[0]) + 1) if extends(0, {}, size))


BRUTE = {
    "teaching": lambda rows: max(teaching_size(rows, h) for h in rows),
    "least_teaching": lambda rows: min(teaching_size(rows, h) for h in rows),
    "rtd": brute_rtd,
    "star": brute_star,
    "no_clash": brute_no_clash,
    "compression": brute_compression,
}


def random_classes(points, k, most, count):
    rng = random.Random(points * k)
    every = list(product(range(k), repeat=points))
    return [sorted(rng.sample(every, rng.randint(1, most))) for _ in range(count)]


def batch_of(classes, k):
    points = len(classes[0][0])
    member = [[row in rows for rows in classes] for row in product(range(k), repeat=points)]
    return Batch(all_rows(points, tuple(range(k))), np.array(member), np.ones(len(classes), int))


def values_of(measure, batch):
    column = measure.column(batch)
    return [column.at(i) for i in range(len(batch))]


@pytest.mark.parametrize(
    ("names", "points", "k", "most"),
    [(NAMES[:4], 7, 2, 16), (NAMES[:5], 4, 2, 9), (NAMES[:5], 3, 3, 10), (NAMES, 3, 2, 8)],
)
def test_a_batch_agrees_with_the_definitions(names, points, k, most):
    classes = random_classes(points, k, most, 20)
    for name in names:
        expected = [BRUTE[name](rows) for rows in classes]
        assert values_of(MEASURES[name], batch_of(classes, k)) == expected, name


def test_a_search_resumes_after_any_step(monkeypatch):
    monkeypatch.setattr(effort, "_INTERPRETED_SLICE", 1)
    classes = random_classes(4, 2, 12, 8)
    for name in NAMES[:4]:
        assert values_of(MEASURES[name], batch_of(classes, 2)) == list(map(BRUTE[name], classes))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("warmuth", [3, 3, 3, 3, 2, 3]),
        ("cube:3", [3, 3, 3, 3, 2, 3]),
        ("cube:4", [4, 4, 4, 4, 2, 4]),
    ],
)
def test_published_values(name, values):
    assert list(oig.info(oig.load(name), only=NAMES).dimensions.values()) == values


def test_a_cube_needs_half_of_its_points_to_avoid_clashes():
    cubes = [oig.info(oig.load(f"cube:{m}")).no_clash for m in range(1, 7)]
    assert cubes == [1, 1, 2, 2, 3, 3]


def test_more_than_a_word_of_rows_and_points():
    singletons = oig.HypothesisClass(np.eye(71, 70, dtype=int))
    assert list(oig.info(singletons, only=NAMES).dimensions.values()) == [70, 1, 1, 70, 1, 1]


@pytest.mark.parametrize(("names", "points", "k"), [(NAMES, 5, 2), (NAMES[:5], 3, 3)])
def test_an_orbit_has_one_value(names, points, k):
    rng = random.Random(0)

    def image(rows):
        order = rng.sample(range(points), points)
        renamed = [rng.sample(range(k), k) for _ in order]
        return [tuple(renamed[x][h[x]] for x in order) for h in rows]

    classes = random_classes(points, k, 16, 12)
    batches = [batch_of(classes, k), batch_of(list(map(image, classes)), k)]
    for name in names:
        assert values_of(MEASURES[name], batches[0]) == values_of(MEASURES[name], batches[1])


def read(text):
    return tuple(map(int, text))


def places(entry):
    return [int(name[1:]) - 1 for name in entry["points"]]


def check_teaching(rows, found):
    for name in ("teaching", "least_teaching"):
        witness = found.witnesses[name]
        h = read(witness["row"])
        assert teaches(rows, h, places(witness))
        assert len(places(witness)) == teaching_size(rows, h) == BRUTE[name](rows)

    witness = found.witnesses["rtd"]
    order = [read(entry["row"]) for entry in witness["plan"]]
    assert sorted(order) == rows
    for i, entry in enumerate(witness["plan"]):
        assert teaches(order[i:], order[i], places(entry)) and len(places(entry)) <= found.rtd
    assert BRUTE["least_teaching"](list(map(read, witness["rows"]))) == found.rtd


def check_star(rows, found):
    witness = found.witnesses["star"]
    centre = read(witness["row"])
    points = places(witness)
    assert centre in rows and len(points) == found.star
    for x, ray in zip(points, map(read, witness["rows"]), strict=True):
        assert ray in rows and [y for y in points if ray[y] != centre[y]] == [x]


def check_no_clash(rows, found):
    sets = {read(entry["row"]): places(entry) for entry in found.witnesses["no_clash"]["sets"]}
    assert max(map(len, sets.values())) == found.no_clash
    assert not any(agree(g, h, sets[g] + sets[h]) for g, h in combinations(rows, 2))


def check_compression(rows, found):
    entries = found.witnesses["compression"]["decoder"]
    decoder = {frozenset(places(entry)): read(entry["labelling"]) for entry in entries}
    assert max(map(len, decoder)) == found.compression
    for sample in map(dict, samples_of(rows)):
        assert any(kept <= set(sample) and agree(h, sample, sample) for kept, h in decoder.items())


@pytest.mark.parametrize(("points", "k"), [(3, 2), (5, 2), (3, 3)])
def test_witnesses(points, k):
    for rows in random_classes(points, k, min(k**points, 18), 12):
        found = oig.info(oig.HypothesisClass(rows, labels=range(k)), only=NAMES)
        check_teaching(rows, found)
        check_star(rows, found)
        check_no_clash(rows, found)
        if k == 2:
            check_compression(rows, found)


def test_the_search_for_values_misses_none():
    rng = random.Random(0)
    outcomes = set()
    for _ in range(60):
        demands = []
        for _ in range(7):
            values = rng.sample(range(4), 4)
            targets = [1 << values[0], (1 << values[1]) | (1 << values[2])]
            demands.append(Demand(rng.sample(range(4), rng.randint(2, 3)), targets, True))

        def meets(choice, demands=demands):
            return all(
                any((target >> choice[each]) & 1 for each in variables)
                for variables, targets, _ in demands
                for target in targets
            )

        found = satisfy(4, 4, demands, effort.Effort("values", 10**6))
        assert not any(map(meets, product(range(4), repeat=4))) if found is None else meets(found)
        outcomes.add(found is None)
    assert outcomes == {False, True}


def test_where_they_do_not_apply():
    partial = oig.info(oig.HypothesisClass(["0*", "11"]), only=NAMES)
    assert all("undefined" in partial.missing[name] for name in NAMES)
    assert "two labels" in oig.info(oig.load("hexagon"), only="compression").missing["compression"]


@pytest.mark.parametrize(
    ("name", "module", "limit"),
    [
        ("rtd", teaching_search, "MAX_TEACHING_STEPS"),
        ("star", star, "MAX_STAR_STEPS"),
        ("no_clash", no_clash, "MAX_NO_CLASH_STEPS"),
        ("compression", compression, "MAX_COMPRESSION_STEPS"),
    ],
)
def test_a_search_stops_at_its_limit_and_at_the_deadline(monkeypatch, name, module, limit):
    warmuth = oig.load("warmuth")
    batch = Batch.of(warmuth, dict.fromkeys(range(5), 1))
    with deadline.within(deadline.Deadline(0)), pytest.raises(Unfinished):
        MEASURES[name].column(batch)
    monkeypatch.setattr(module, limit, 100)
    assert "limit of 100 steps" in oig.info(warmuth, only=name).missing[name]


def test_a_users_measure_takes_the_place_of_ours(monkeypatch):
    monkeypatch.setitem(MEASURES, "rtd", MEASURES["rtd"])  # which puts ours back afterwards
    oig.measure("rtd")(len)
    found = oig.info(oig.load("warmuth"))
    assert (found.rtd, found.no_clash) == (10, 2)


def test_statements_and_expressions_take_them():
    @oig.statement("teaching-chain")
    def chain(no_clash, rtd, star):
        """No-clash teaching is the easiest."""
        return [oig.Comparison("first", no_clash, "≤", rtd), oig.Comparison("last", rtd, "≤", star)]

    assert oig.verify("teaching-chain", all_classes=3)
    assert oig.search(3, claim="vc <= compression and whole == agnostic").verdict == "holds"


@pytest.mark.parametrize(
    ("name", "points", "k", "sizes"),
    [("rate", 4, 2, [1, 3, 4, 7]), ("rate", 2, 3, [2, 3]), ("agnostic_rate", 3, 2, [1, 2, 3, 6])],
)
def test_pooled_rates_are_each_classs_own(name, points, k, sizes):
    classes = random_classes(points, k, 8, 10)
    batch = batch_of(classes, k)
    for n in sizes:
        [measure] = Expression(f"{name}({n})").measures.values()
        each = (batch.hypotheses(i) for i in range(len(batch)))
        expected = [oig.error_rate(found, n, name == "agnostic_rate").value for found in each]
        assert values_of(measure, batch) == expected


@pytest.mark.parametrize(
    "text", ["rate", "rate()", "rate(n)", "rate(0)", "rate(2.0)", "rate(1, 2)"]
)
def test_a_rate_needs_a_whole_constant(text):
    with pytest.raises(oig.InputError, match="one sample size"):
        Expression(text)


def test_a_loss_visits_every_labelled_class(run):
    found = oig.search(1, labels=[0, 1, 5], maximize="rate(1)", loss="absolute")
    assert (found.classes, found.best, found.example) == (7, Fraction(5, 2), ["0", "5"])
    assert oig.search(2, maximize="rate(1)", loss=[[0, 1], [3, 0]]).classes == 15
    text = run("search --points 1 --labels 0,1,5 --maximize agnostic_rate(1) --loss absolute")
    assert "loss of the rates" in text and "5/2" in text


def test_rates_under_a_loss_are_each_classs_own():
    loss = oig.Loss.over(range(3), "absolute")
    batch = batch_of(random_classes(3, 3, 4, 8), 3)
    [measure] = Expression("rate(2)", loss=loss).measures.values()
    expected = [oig.error_rate(batch.hypotheses(i), 2, loss=loss).value for i in range(8)]
    assert values_of(measure, batch) == expected


def test_a_worker_keeps_the_loss():
    expression = Expression("rate(1)", loss=oig.Loss.over([0, 1], [[0, 1], [3, 0]]))
    measure = pickle.loads(pickle.dumps(expression)).measures["rate(1)"]
    assert values_of(measure, batch_of([[(0,), (1,)]], 2)) == [Fraction(3, 4)]


@pytest.mark.parametrize(
    ("labels", "claim", "message"),
    [
        ([0, 1], "rate(2) < 1", "it is the 0-1 loss"),
        ([0, 1, 2], "size < 9", "only rate"),
        ([0, 1, 2], "rate(2) <= density", "density is always under the 0-1 loss"),
    ],
)
def test_a_loss_is_refused_where_it_is_idle_or_misleads(labels, claim, message):
    with pytest.raises(oig.InputError, match=message):
        oig.search(2, labels=labels, claim=claim, loss="squared")


def test_a_checkpoint_tells_losses_apart(tmp_path):
    def best(cost):
        loss = [[0, 1], [cost, 0]]
        return oig.search(1, maximize="rate(1)", loss=loss, checkpoint=tmp_path / "run").best

    assert best(3) == best(3) == Fraction(3, 4)
    with pytest.raises(oig.InputError, match="checkpoint"):
        best(2)
