"""The grown censuses, against orbits from the definition and against the published counts."""

import json
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product
from math import comb

import numpy as np
import pytest

import oig
from oig.census import grown
from oig.census.grown import Ample, FewRows, Multiclass, VcOne
from oig.census.request import Request
from oig.census.sources import Labelled, Tally
from oig.measures.batch import Batch, all_rows
from oig.measures.densities import densest, density
from oig.measures.registry import numeric_measures
from oig_solvers.support.errors import InputError, LimitError
from tests import brute

THREE = (0, 1, 2)


def classes_of(census):
    """Each class as a set of rows, with its weight."""
    rows = list(product(census.labels, repeat=census.points))
    for shard in range(census.shards):
        batch = census.batch(shard)
        for member, weight in zip(batch.member.T, batch.weights, strict=True):
            yield frozenset(rows[r] for r in np.flatnonzero(member)), weight


@cache
def row_maps(points, labels):
    rows = list(product(labels, repeat=points))
    return [
        {row: tuple(names[x][row[x]] for x in order) for row in rows}
        for order in permutations(range(points))
        for names in product(permutations(labels), repeat=points)
    ]


def shattered(rows, points):
    sets = (each for size in range(points + 1) for each in combinations(range(points), size))
    return [s for s in sets if len({tuple(row[x] for x in s) for row in rows}) == 2 ** len(s)]


@pytest.mark.parametrize(
    ("census", "belongs", "labelled"),
    [
        (Multiclass(1, (0, 1, 2, 3, 4)), lambda rows: True, 31),
        (Multiclass(2, THREE), lambda rows: True, 511),
        (Ample(1), lambda rows: True, 3),
        (Ample(4), lambda rows: len(shattered(rows, 4)) == len(rows), 5529),
        (VcOne(3), lambda rows: max(map(len, shattered(rows, 3))) <= 1, 124),
        (FewRows(4, most_rows=3), lambda rows: len(rows) <= 3, 16 + 120 + 560),
    ],
)
def test_each_orbit_comes_once_with_its_size(census, belongs, labelled):
    maps = row_maps(census.points, census.labels)
    seen = set()
    for rows, weight in classes_of(census):
        orbit = {frozenset(image[row] for row in rows) for image in maps}
        assert belongs(rows)
        assert weight == len(orbit)
        assert seen.isdisjoint(orbit)
        seen |= orbit
    assert len(seen) == census.recount() == labelled


@pytest.mark.parametrize(
    ("points", "options", "orbits", "labelled"),
    [
        (3, {"labels": THREE}, 111_617, 2**27 - 1),
        (2, {"labels": range(4)}, 191, 2**16 - 1),
        (2, {"labels": range(5)}, 3013, 2**25 - 1),
        (5, {"within": "ample"}, 1295, 3_261_403),
        (5, {"within": "vc1"}, 54, 44_912),
        (6, {"within": "vc1"}, 152, 1_363_680),
        (2, {"within": "size:8"}, 5, 15),
    ],
)
def test_the_published_counts(points, options, orbits, labelled):
    found = oig.search(points, **options)
    assert (found.classes, found.labelled, found.exhaustive) == (orbits, labelled, True)


def test_the_classes_of_each_size_on_six_points():
    census = FewRows(6, most_rows=8)
    batches = [census.batch(shard) for shard in range(census.shards)]
    sizes = np.concatenate([batch.sizes for batch in batches])
    weights = np.concatenate([batch.weights for batch in batches])
    assert np.bincount(sizes).tolist() == [0, 1, 6, 16, 103, 497, 3253, 19_735, 120_843]
    for size in range(1, 9):
        assert weights[sizes == size].sum() == comb(64, size)


@pytest.mark.parametrize(("within", "where"), [("ample", "ample"), ("vc1", "vc <= 1")])
def test_a_family_is_the_filtered_census(within, where):
    ours = oig.search(4, within=within, maximize="agnostic")
    theirs = oig.search(4, where=where, maximize="agnostic")
    assert ours.classes == theirs.classes
    assert ours.labelled == theirs.labelled
    assert ours.best == theirs.best


@pytest.mark.parametrize("within", ["ample", "vc1", "size:4", None])
def test_a_census_that_misses_a_class_says_so(within, monkeypatch):
    whole = grown.Grown.batch
    monkeypatch.setattr(grown.Grown, "batch", lambda *given: whole(*given).select(slice(1, None)))
    with pytest.raises(RuntimeError, match="the census"):
        oig.search(2, within=within, labels=None if within else THREE)


def test_burnside_sees_a_wrong_number_of_orbits():
    with pytest.raises(RuntimeError, match="26 orbits, not 25"):
        Multiclass(2, THREE).coverage(Tally(26, 511))


def test_invariant_measures_are_so_with_three_labels():
    batches = [Multiclass(2, THREE).batch(0), Labelled(2, THREE).batch(0)]
    for name in ("density", "agnostic", "natarajan", "ds", "size"):
        orbits, labelled = (law(numeric_measures()[name], batch) for batch in batches)
        assert orbits == labelled


def law(measure, batch):
    """How many labelled classes have each value."""
    column = measure.column(batch)
    return sorted(column.at(i) for i in range(len(batch)) for _ in range(batch.weights[i]))


def test_other_questions_see_every_labelled_class():
    found = oig.search(2, labels=THREE, claim=lambda H: "00" not in H)
    assert (found.classes, found.failures) == (511, 256)


@pytest.mark.parametrize(("points", "labels"), [(3, THREE), (6, (0, 1)), (2, (0, 1, 2, 3, 4))])
def test_densities_of_a_batch(points, labels):
    universe = all_rows(points, labels)
    rows = list(product(labels, repeat=points))
    rng = np.random.default_rng(points)
    member = rng.random((len(rows), 40)) < np.linspace(0, 1, 40)
    member[0] = True
    batch = Batch(universe, member, np.ones(40, np.int64))
    realizable = density(batch)
    agnostic = densest(batch)
    for i in range(len(batch)):
        hypotheses = batch.hypotheses(i)
        assert realizable.at(i) == oig.orient(oig.realizable_graph(hypotheses), True).value
        assert agnostic.at(i) == oig.orient(oig.agnostic_graph(hypotheses), True).value
        if batch.sizes[i] <= 8:
            own = {rows[r]: 0 for r in np.flatnonzero(member[:, i])}
            assert realizable.at(i) == brute.max_density(own)


def test_a_resumed_census_grows_only_what_is_missing(tmp_path, monkeypatch):
    path = tmp_path / "run.json"
    options = {"within": "size:6", "maximize": "density", "checkpoint": path}
    first = oig.search(6, **options)
    document = json.loads(path.read_text())
    del document["shards"]["3"]
    path.write_text(json.dumps(document))
    asked = []
    whole = grown.Grown.batch
    monkeypatch.setattr(grown.Grown, "batch", lambda c, n: asked.append(n) or whole(c, n))
    assert oig.search(6, **options) == first
    assert (asked, first.best) == ([3], Fraction(7, 6))
    with pytest.raises(InputError, match="another run"):
        oig.search(6, **options | {"within": "size:5"})


def test_a_checkpoint_of_labelled_classes_starts_afresh(tmp_path):
    path = tmp_path / "run.json"
    first = oig.verify("sauer", all_classes=2, checkpoint=path)
    document = json.loads(path.read_text())
    document["version"] = 2
    path.write_text(json.dumps(document))
    assert oig.verify("sauer", all_classes=2, checkpoint=path) == first
    document["job"][1] = ["density-ds"]
    document["job"][2]["labels"] = THREE
    path.write_text(json.dumps(document))
    assert oig.verify("density-ds", all_classes=2, labels=THREE, checkpoint=path).classes == 25


@pytest.mark.parametrize(
    ("points", "options", "error", "words"),
    [
        (7, {"within": "ample"}, LimitError, "limit of 6"),
        (6, {"within": "size:9"}, LimitError, "limit of 8"),
        (3, {"within": "size:0"}, InputError, "from 1 to 8"),
        (3, {"within": "maximum"}, InputError, "ample, vc1"),
        (3, {"within": "vc1", "labels": THREE}, InputError, "two labels"),
        (3, {"within": "vc1", "claim": lambda H: True}, InputError, "invariant=True"),
        (3, {"within": "vc1", "samples": 5}, InputError, "every class"),
    ],
)
def test_refusals(points, options, error, words):
    with pytest.raises(error, match=words):
        oig.search(points, **options)


def test_where_a_census_applies():
    def applies(points, labels=None, invariant=True, samples=None, within=None):
        return Request.of(points, labels, invariant, samples, None, within).has_census

    assert applies(3, THREE)
    assert applies(6, within="ample")
    assert not applies(6)
    assert not applies(4, THREE)
    assert not applies(3, THREE, invariant=False)
    assert not applies(3, THREE, samples=10)


def test_the_commands(run):
    assert "holds on 152 classes" in run("verify density-vc --all-classes 6 --within vc1")
    assert "census" in run("verify sauer --class cube:2 --within vc1", status=2)
    assert run("search --points 6 --within vc1 --maximize density --json")["best"] == "6/7"


def test_dask_gives_the_same_answer():
    from distributed import LocalCluster

    options = {"within": "size:6", "maximize": "density"}
    with LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        found = oig.search(6, scheduler=cluster.scheduler_address, **options)
    assert found == oig.search(6, **options)
