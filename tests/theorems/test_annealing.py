import json
from fractions import Fraction as F
from itertools import combinations, product

import pytest

import oig
from oig import runner
from oig.census import annealing
from oig.census.expressions import Expression
from oig.census.slack import distance_to
from tests import brute

THREE = [0, 1, 2]


@pytest.fixture(autouse=True)
def _little_work(monkeypatch):
    monkeypatch.setattr(annealing, "_CHAINS", 2)
    monkeypatch.setattr(annealing, "_WORK", 40_000)


def density(rows):
    return brute.max_density(dict.fromkeys(rows, 0))


def natarajan(rows):
    def is_shattered(points):
        shown = {tuple(row[x] for x in points) for row in rows}
        pairs = [combinations({row[x] for row in rows}, 2) for x in points]
        return any(shown.issuperset(product(*sides)) for sides in product(*pairs))

    d = 0
    while any(map(is_shattered, combinations(range(len(rows[0])), d + 1))):
        d += 1
    return d


@pytest.mark.parametrize("points", [6, 12])
def test_a_counterexample_is_true_and_has_no_row_to_spare(run, points):
    words = f"search --points {points} --labels 0,1,2 --json --where natarajan==2"
    found = run(words, "--claim", "density <= 1", status=1)
    rows = found["example"]
    assert (found["verdict"], found["method"], found["exhaustive"]) == ("fails", "anneal", False)
    assert natarajan(rows) == 2
    assert density(rows) == F(found["quantities"]["density"]) > 1
    for fewer in combinations(rows, len(rows) - 1):
        assert density(fewer) <= 1 or natarajan(fewer) != 2


def test_it_reaches_a_maximum_class_on_eight_points(monkeypatch):
    monkeypatch.setattr(annealing, "_WORK", 500_000)
    found = oig.search(8, where="vc == 2", maximize="density")
    assert found.best == F(len(brute.edges(found.example)), len(found.example)) == F(64, 37)
    assert natarajan(found.example) == 2


def test_three_labels_reach_density_one_at_natarajan_dimension_one(monkeypatch):
    monkeypatch.setattr(annealing, "_WORK", 200_000)
    found = oig.search(4, labels=THREE, where="natarajan == 1", maximize="density")
    assert density(found.example) == found.best >= 1
    assert natarajan(found.example) == 1


@pytest.mark.parametrize("value", ["density", "agnostic"])
@pytest.mark.parametrize("vc", [1, 2, 3])
def test_it_matches_the_census(value, vc):
    asked = {"where": f"vc == {vc}", "maximize": value}
    assert oig.search(4, method="anneal", **asked).best == oig.search(4, **asked).best


def test_the_slack_leads_into_a_narrow_filter():
    found = oig.search(9, where="not (size < 30 or size > 30) and edges >= 35")
    assert len(found.example) == 30
    assert len(brute.edges(found.example)) >= 35


@pytest.mark.parametrize(
    "text", ["1 < n <= vc", "not (n == 2 or vc != 1)", "vc and n / vc > 1", "n if vc else 0"]
)
def test_a_distance_is_zero_exactly_at_the_wanted_truth(text):
    expression = Expression(text)
    for wanted, n, vc in product([True, False], range(4), range(4)):
        is_there = distance_to(wanted, expression)({"n": n, "vc": vc}) == 0
        assert is_there == (bool(expression(n=n, vc=vc)) == wanted)


def test_it_never_says_holds(run):
    text = run("search --points 2 --method anneal --claim vc<=2")
    assert "unrefuted" in text
    assert "holds" not in text
    assert "none that was tried" in run("search --points 6 --where size<0")


def test_the_seed_decides_and_not_the_cores_or_a_checkpoint(monkeypatch, tmp_path):
    def search(**options):
        return oig.search(7, where="vc == 2", maximize="agnostic / sqrt(n)", top=3, **options)

    path = tmp_path / "run.json"
    found = search(checkpoint=path)
    document = json.loads(path.read_text())
    del document["shards"]["0"]
    path.write_text(json.dumps(document))
    monkeypatch.setattr(runner, "_cores", lambda: 1)
    assert search(checkpoint=path) == search() == found != search(seed=1)
    with pytest.raises(oig.InputError, match="another run"):
        search(checkpoint=path, time_limit=0)


def test_a_time_limit_adds_rounds_until_it_passes(monkeypatch):
    rounds = []
    run_parts = annealing.run_parts

    def run_round(chain, numbers, *rest):
        rounds.append(numbers)
        return run_parts(chain, numbers, *rest)

    left = property(lambda _: 3 - len(rounds))
    monkeypatch.setattr(annealing, "run_parts", run_round)
    monkeypatch.setattr(annealing.Deadline, "left", left)
    assert not oig.search(6, claim="size < 3", time_limit=1000)
    assert [number for numbers in rounds for number in numbers] == list(range(8))


def test_no_time_leaves_annealing_and_a_census_unfinished():
    with pytest.raises(oig.Unfinished):
        oig.search(6, claim="size < 3", time_limit=0)
    with pytest.raises(oig.Unfinished):
        oig.search(3, time_limit=0)


def test_classes_without_a_value_are_skipped():
    def capped(H):
        if len(H) > 5:
            raise oig.LimitError("too many")
        return len(H)

    oig.measure("capped")(capped)
    for asked in (capped, "capped", "size + 0 / floor(5 / size)"):
        found = oig.search(6, maximize=asked)
        assert found.best == 5
        assert "had no value" in found.coverage
    assert oig.search(6, claim="density / vc < 1/2").verdict == "fails"


def test_a_mistake_is_not_skipped():
    with pytest.raises(oig.InputError, match=r"no class .* division by zero"):
        oig.search(6, claim="1 / (n - 6) > 0")
    with pytest.raises(oig.InputError, match="two labels"):
        oig.search(6, labels=THREE, claim="vc < 2")
    with pytest.raises(AttributeError):
        oig.search(6, claim=lambda H: H.nope)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--points 13", "points in annealing"),
        ("--points 0 --method anneal", "needs a point"),
        ("--points 7 --method census", "points in a census"),
        ("--points 4 --labels 0,1,2 --method anneal --samples 5", "--samples does not apply"),
        ("--points 4 --method anneal --within ample", "--within does not apply"),
        ("--points 4 --seed 1", "--seed does not apply"),
        ("--points 4 --top 5000", "examples to list"),
    ],
)
def test_refusals(run, options, message):
    assert message in run(f"search {options}", status=2)


def test_samples_still_sample():
    found = oig.search(4, labels=THREE, samples=7)
    assert (found.method, found.classes) == ("census", 7)


def test_the_top_of_a_census_is_that_of_all_classes(tmp_path):
    every = list(brute.subsets(["".join(row) for row in product("01", repeat=3)]))
    expected = sorted((-density(rows), len(rows)) for rows in every)[:40]
    oig.measure("labelled")(lambda H: 1)
    top = oig.search(3, where="labelled", maximize="density", top=40).top
    assert [(-each.value, len(each.rows)) for each in top] == expected
    assert all(density(each.rows) == each.value for each in top)
    assert len({tuple(each.rows) for each in top}) == 40

    found = oig.search(3, claim="size < 7", top=5, checkpoint=tmp_path / "run.json")
    assert [len(each.rows) for each in found.top] == [7, 8]


def test_the_top_of_annealing_is_in_order(run):
    top = run("search --points 6 --where vc==1 --maximize density --top 3 --json")["top"]
    values = [F(each["value"]) for each in top]
    assert values == sorted(values, reverse=True) == [density(each["rows"]) for each in top]
    assert len(top) == 3
    assert "number 3" in run("search --points 3 --maximize density --top 3")
