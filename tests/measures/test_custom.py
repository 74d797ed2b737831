"""Users' measures, in `info`, in expressions and in statements."""

import math
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest

import oig
from oig.measures.registry import numeric_measures
from tests import brute
from tests.test_runner import local_cluster

H = oig.load("thresholds:3")
CLASSES = list(brute.subsets(list(product([0, 1], repeat=3))))


def ones(rows):
    """The most ones in a row, which flipping a point changes."""
    return max(map(sum, rows))


def diameter(rows):
    return max(sum(a != b for a, b in zip(g, h, strict=True)) for g in rows for h in rows)


def test_a_count_is_a_dimension_and_the_rest_are_facts(run):
    assert oig.measure("ones", title="Most ones")(ones) is ones
    oig.measure("share")(lambda H: len(H) / 8)
    oig.measure("even")(lambda H: len(H) % 2 == 0)
    found = oig.info(H)
    assert (found.ones, found.share, found.even) == (3, F(1, 2), True)
    assert repr(found).endswith(", ones 3, share 1/2, even True>")
    assert "ones" in dir(found)
    assert oig.info(H, "x1,x3:5").ones == 2

    data = run("info thresholds:3 --json")
    assert list(data["dimensions"].items())[-1] == ("ones", 3)
    assert (data["share"], data["even"]) == ("1/2", True)
    text = " ".join(run("info thresholds:3").split())
    assert "ample yes Most ones 3" in text
    assert text.endswith("share 1/2 (0.5) even yes")


def test_a_measure_sees_every_labelled_class_unless_it_is_invariant():
    oig.measure("ones")(ones)
    oig.measure("diameter", invariant=True)(diameter)
    # True of the class that stands for each orbit.
    found = oig.search(3, claim="size > 1 or ones == 0", invariant=True)
    assert (found.classes, found.failures) == (255, 7)
    assert oig.search(3, where="ones == 1").classes == sum(ones(c) == 1 for c in CLASSES)

    found = oig.search(3, where="diameter == 2")
    assert "up to symmetry" in found.coverage
    assert found.labelled == sum(diameter(c) == 2 for c in CLASSES)
    with pytest.raises(oig.LimitError, match="invariant=True"):
        oig.search(5, maximize="ones", method="census")


@pytest.mark.parametrize("invariant", [False, True])
def test_a_statement_takes_a_measure_with_its_symmetry(invariant):
    @oig.statement("few-ones", invariant=invariant)
    def few_ones(ones, size):
        return oig.Comparison("ones < size", ones, "<", size)

    oig.measure("ones")(ones)
    result = oig.verify("few-ones", all_classes=3)[0]
    assert (result.instances, result.failures) == (255, sum(ones(c) >= len(c) for c in CLASSES))
    assert "symmetric" in oig.verify(all_classes=2).skipped["few-ones"]
    assert oig.verify("few-ones", H).holds


@pytest.mark.parametrize(
    ("given", "value"),
    [
        (np.int8(100), 100),
        (np.array(3), 3),
        (np.bool_(True), True),
        (np.float32(0.1), F(1, 10)),
        (1 / 3, F(1, 3)),
        (oig.sqrt(2), oig.sqrt(2)),
    ],
)
def test_values_become_exact_numbers_of_pythons(given, value):
    oig.measure("mine", invariant=True)(lambda H: given)
    found = oig.info(H).mine
    assert (found, type(found)) == (value, type(value))
    assert oig.search(1, maximize="mine * mine").best == value * value


def test_a_rounded_float_settles_no_tie():
    oig.measure("root", invariant=True)(lambda H: math.sqrt(2))
    with pytest.raises(oig.InputError, match="cannot decide"):
        oig.search(1, claim="root > sqrt(2)")


@pytest.mark.parametrize(
    "name",
    [
        *("vc", "graph", "whole", "hypotheses", "noisy"),
        *("sqrt", "if", "None", "", "my-own", "2nd", "_x", "a·b", "ﬁt", "x²"),
        *("missing", "entries", "points", "records"),
    ],
)
def test_a_name_that_is_taken_or_unusable_is_refused(name):
    with pytest.raises(oig.InputError, match="name"):
        oig.measure(name)


@pytest.mark.parametrize("name", ["self", "τ", "match", "star_2"])
def test_any_other_name_works_and_may_be_defined_again(name):
    oig.measure(name)(lambda H: 0)
    oig.measure(name)(len)
    assert oig.search(1, maximize=name).best == getattr(oig.info(oig.load("cube:1")), name) == 2


def test_a_decorator_without_its_name_is_refused():
    with pytest.raises(oig.InputError, match="name must be a str"):
        oig.measure(ones)


def test_a_checkpoint_refuses_it(tmp_path):
    oig.measure("diameter", invariant=True)(diameter)
    oig.statement("mine")(lambda diameter: oig.Comparison("c", diameter, "≥", 0))
    with pytest.raises(oig.InputError, match="your measure diameter has changed"):
        oig.search(2, where="diameter > 1", checkpoint=tmp_path / "c.json")
    with pytest.raises(oig.InputError, match="has changed"):
        oig.verify("mine", all_classes=2, checkpoint=tmp_path / "c.json")
    assert list(tmp_path.iterdir()) == []
    assert oig.search(2, checkpoint=tmp_path / "c.json").classes == 5


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda H: 1 // (len(H) - 2), "ZeroDivisionError"),
        (lambda H: None if len(H) == 2 else 0, "its value must be a number"),
        (lambda H: math.nan if len(H) == 2 else 0, "its value must be a number"),
    ],
)
def test_a_failure_names_the_measure_and_the_class(function, cause):
    oig.measure("mine")(function)
    oig.statement("s")(lambda mine: [])
    message = f"the measure mine fails on rows:0,1: {cause}"
    with pytest.raises(oig.InputError, match=f"^{message}"):
        oig.search(1, maximize="mine")
    with pytest.raises(oig.InputError, match=f"^{message}"):
        oig.verify("s", all_classes=1)
    found = oig.info(oig.load("rows:0,1"))
    assert (found.vc, found.mine) == (1, None)
    assert found.missing["mine"].startswith(message)


def test_a_measure_may_use_info_and_other_measures():
    oig.measure("gap", invariant=True)(lambda H: oig.info(H).littlestone - oig.info(H).vc)
    oig.measure("double", invariant=True)(lambda H: 2 * oig.info(H).gap)
    assert oig.info(oig.load("thresholds:7")).double == 4
    assert oig.search(3, claim="double == 2 * (littlestone - vc)").verdict == "holds"


def test_it_travels_to_workers_that_never_defined_it(tmp_path):
    from distributed import Client

    oig.measure("ones")(lambda H: max(map(sum, H)))
    oig.statement("mine")(lambda ones, size: oig.Comparison("c", ones, "<", oig.sqrt(size)))
    with local_cluster(tmp_path, 1) as cluster:
        address = cluster.scheduler_address
        found = oig.search(3, where="ones == 2", maximize="density", scheduler=address)
        checked = oig.verify("mine", all_classes=2, scheduler=address)
        with Client(address, set_as_default=False) as client:
            assert "ones" not in client.submit(numeric_measures).result()
    assert found == oig.search(3, where="ones == 2", maximize="density")
    assert checked == oig.verify("mine", all_classes=2)
