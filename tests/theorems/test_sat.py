"""`--method sat`, against a list of all classes with their measures by the definitions."""

from functools import cache
from itertools import combinations, product

import numpy as np
import pytest

import oig
from oig.census import encoding
from tests import brute


def measures(rows, points):
    def shown(places):
        return [tuple(row[x] for x in places) for row in rows]

    sets = [places for size in range(points + 1) for places in combinations(range(points), size)]
    lines = [members for _, members in brute.edges(rows)]
    return {
        "size": len(rows),
        "vc": max(len(each) for each in sets if len(set(shown(each))) == 2 ** len(each)),
        "min_degree": min(sum(row in members for members in lines) for row in rows),
        "least_teaching": min(
            len(each) for each in sets if 1 in map(shown(each).count, shown(each))
        ),
    }


@cache
def attainable(points, k, is_cyclic):
    rows = product(range(k), repeat=points)
    orbits = {
        frozenset(row[turn:] + row[:turn] for turn in range(points if is_cyclic else 1))
        for row in rows
    }
    classes = (sorted(frozenset().union(*chosen)) for chosen in brute.subsets(list(orbits)))
    return [measures(each, points) for each in classes]


CONDITIONS = [
    *(
        lambda m, name=name, value=value: (f"{name} == {value}", m[name] == value)
        for name in ("min_degree", "least_teaching")
        for value in range(4)
    ),
    lambda m: ("size > 5 and min_degree < 1", m["size"] > 5 and m["min_degree"] < 1),
    lambda m: (
        "2 < size <= 4 and least_teaching >= 2",
        2 < m["size"] <= 4 and m["least_teaching"] >= 2,
    ),
    lambda m: ("size < 2^least_teaching", m["size"] < 2 ** m["least_teaching"]),
    lambda m: (
        "size == 7 or min_degree > least_teaching",
        m["size"] == 7 or m["min_degree"] > m["least_teaching"],
    ),
    lambda m: ("least_teaching > min_degree + 1", m["least_teaching"] > m["min_degree"] + 1),
    lambda m: ("vc == 1 and size >= 5", m["vc"] == 1 and m["size"] >= 5),
    lambda m: ("vc >= 2 and size < 5", m["vc"] >= 2 and m["size"] < 5),
    lambda m: ("vc < least_teaching", m["vc"] < m["least_teaching"]),
    lambda m: ("vc == 2 and min_degree == 0", m["vc"] == 2 and m["min_degree"] == 0),
]


@pytest.mark.parametrize(
    ("points", "k", "is_cyclic"), [(3, 2, False), (5, 2, True), (4, 2, True), (2, 3, False)]
)
def test_it_finds_a_class_exactly_if_there_is_one(points, k, is_cyclic):
    every = attainable(points, k, is_cyclic)
    options = {"labels": range(k), "method": "sat", "symmetry": "cyclic" if is_cyclic else None}
    for condition in CONDITIONS:
        text, _ = condition(every[0])
        if "vc" in text and k > 2:
            continue
        found = oig.search(points, where=text, **options)
        assert (found.example is not None) == any(condition(each)[1] for each in every), text
        if found.example:
            rows = [tuple(map(int, row)) for row in found.example]
            assert condition(measures(rows, points))[1], text
            assert not is_cyclic or {row[1:] + row[:1] for row in rows} == set(rows)


def test_warmuth_s_class_refutes_a_claim():
    found = oig.search(
        5, where="vc == 2", claim="least_teaching <= vc", method="sat", symmetry="cyclic"
    )
    assert (found.verdict, found.values) == ("fails", {"least_teaching": 3, "vc": 2})


def test_that_none_exists_is_only_the_solver_s_word(run):
    arguments = "search --points 8 --method sat --symmetry cyclic --json --where"
    found = run(arguments, "vc <= 3", "--claim", "least_teaching < 5")
    assert (found["verdict"], found["exhaustive"], found["example"]) == ("unrefuted", False, None)
    assert "CP-SAT's word" in found["coverage"]


def test_a_wrong_class_is_caught(monkeypatch):
    monkeypatch.setattr(encoding, "find_class", lambda *_: np.zeros((1, 3), int))
    with pytest.raises(oig.InvalidEvidence):
        oig.search(3, where="vc == 2", method="sat")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"where": "density > 1"}, "takes expressions in"),
        ({"where": len}, "takes expressions in"),
        ({"maximize": "vc"}, "maximize"),
        ({"where": "vc == 1", "labels": [0, 1, 2]}, "two labels"),
        ({"symmetry": "dihedral"}, "unknown symmetry"),
        ({"symmetry": "cyclic", "method": "anneal"}, "symmetry"),
        ({"points": 40}, "possible rows"),
    ],
)
def test_refusals(options, reason):
    with pytest.raises(oig.InputError, match=reason):
        oig.search(**{"points": 3, "method": "sat"} | options)


def test_a_time_limit_ends_it():
    with pytest.raises(oig.Unfinished):
        oig.search(12, where="vc <= 3 and least_teaching >= 5", method="sat", time_limit=0)
