import math
import re
from fractions import Fraction as F
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import oig
from oig import HypothesisClass
from oig.classes.task import Task

ROWS = [[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]]


def test_every_way_in_gives_the_same_class():
    names = ["x1", "x2", "x3"]
    ways = [
        HypothesisClass(["111", "000", "001", "011", "011"]),
        HypothesisClass(ROWS),
        HypothesisClass(np.array(ROWS, float)),
        HypothesisClass(np.array(ROWS, bool)),
        HypothesisClass([[0, "0", False], ["0.0", 0, "+1"], [0, True, 1.0], ["1", F(1), "TRUE"]]),
        HypothesisClass(pd.DataFrame(ROWS)),
        HypothesisClass(pd.DataFrame(ROWS, columns=names)),
        HypothesisClass.from_sets([[], ["x3"], ["x2", "x3"], names]),
        HypothesisClass.from_masks([0, 4, 6, 7], 3),
        HypothesisClass.from_function(lambda t, x: x >= t, [*names, "y"], names),
    ]
    assert all(way == oig.load("thresholds:3") for way in ways)
    assert ways[0].merged == 1
    assert ways[0].words() == ["111", "000", "001", "011"]


def test_label_sets():
    assert HypothesisClass(["11"]).labels == (0, 1)
    assert HypothesisClass([["b", 0.5], ["a", "1/2"]]).labels == (F(1, 2), "a", "b")
    assert HypothesisClass(["01"], labels=[2, 1, 0]).words() == ["01"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"rows": []}, "at least one"),
        ({"rows": ["01", "0"]}, "row 2"),
        ({"rows": [{1}, {2}]}, "from_sets"),
        ({"rows": [1, 3]}, "from_masks"),
        ({"rows": [[0, float("nan")]]}, "missing"),
        ({"rows": [[0, None]]}, "not a label"),
        ({"rows": ["0 1"]}, "one character"),
        ({"rows": ["02"], "labels": [0, 1]}, "unknown label"),
        ({"rows": ["01"], "points": "aa"}, "two points"),
    ],
)
def test_bad_classes(arguments, cause):
    with pytest.raises(oig.InputError, match=cause):
        HypothesisClass(**arguments)


def test_families_match_their_definitions():
    words = ["".join(w) for w in product("01", repeat=7)]
    for k in range(5):
        assert oig.load(f"intervals:7,{k}").merged == 0
        expected = {w for w in words if len(re.findall("1+", w)) <= k}
        assert set(oig.load(f"intervals:7,{k}").words()) == expected
        assert set(oig.load(f"ball:7,{k}").words()) == {w for w in words if w.count("1") <= k}
    assert oig.load("cube:7").words() == words
    assert oig.load("parities:2").words() == ["0000", "0101", "0011", "0110"]
    assert len(oig.load("random:9,500,3")) == 500
    assert oig.load("random:90,5,3") == oig.load("random:90,5,3") != oig.load("random:90,5,4")
    assert "10101" in oig.load("warmuth").words()


def test_halfspaces_of_the_cube():
    counts = [len(oig.halfspaces(list(product([0, 1], repeat=d)))) for d in range(1, 5)]
    assert counts == [4, 14, 104, 1882]


@pytest.mark.parametrize("seed", range(4))
def test_halfspaces_against_linear_programs(seed):
    points = np.random.default_rng(seed).integers(3, size=(7, 2 + seed % 2))
    lifted = np.c_[points, np.ones(7)]

    def separable(row):
        signed = (1 - 2 * np.array(row))[:, None] * lifted
        return linprog(0 * lifted[0], signed, -np.ones(7), bounds=(None, None)).success

    assert set(oig.halfspaces(points / 10)) == set(filter(separable, product([0, 1], repeat=7)))
    assert set(oig.stumps(points)) <= set(oig.halfspaces(points))


def test_points_from_a_file(tmp_path):
    path = tmp_path / "points.csv"
    path.write_text("point;x;y;label\na;0,1;0,1;no\nb;0,2;0,2;no\nc;0,3;0,3;yes\n")
    H = oig.load(f"halfspaces:{path}")
    assert (H.points, len(H)) == (("a", "b", "c"), 6)
    assert oig.load(f"stumps:{path}") == H
    parabola = [[x, x * x] for x in range(30)]
    assert len(oig.halfspaces(parabola)) == 2 * sum(math.comb(29, i) for i in range(3))


def test_frames_and_records_are_read_like_files():
    H = HypothesisClass(ROWS, "abc")
    assert HypothesisClass(H.records()) == H
    assert HypothesisClass(H.to_dataframe().reset_index()) == H
    square = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "label": [0, 1, 1, 0]})
    assert len(oig.halfspaces(square)) == 14
    assert oig.load("rows:001, 011", transpose=True).words() == ["00", "01", "11"]
    with pytest.raises(oig.InputError, match="names or a point"):
        HypothesisClass([{"id": 0, "b": 1}, {"id": 0, "b": 0}])
    for rows in (pd.DataFrame({"h": ["10", "11"]}), [b"01"], np.ma.masked_equal(ROWS, 1)):
        with pytest.raises(oig.InputError):
            HypothesisClass(rows)


def test_a_loss_may_be_a_matrix():
    matrix = [[0, 0.1], [1, 0]]
    for given in (matrix, np.array(matrix), pd.DataFrame(matrix).loc[::-1]):
        assert oig.Loss.over([0, 1], given).matrix == ((0, F(1, 10)), (1, 0))
        assert oig.orient(oig.realizable_graph(oig.load("cube:1"), loss=given), True).value == F(
            1, 11
        )


def test_a_class_is_indexed_like_its_list_of_rows():
    H = HypothesisClass([["a", "*"], ["b", 0.5], ["a", "*"]])
    assert [H[0], H[np.int64(1)], H[-1]] == [("a", "*"), ("b", F(1, 2)), ("b", F(1, 2))]
    with pytest.raises(IndexError):
        H[2]
    with pytest.raises(TypeError):
        H[:1]


def test_a_class_on_two_points_is_no_list_of_edges():
    with pytest.raises(oig.InputError, match="realizable_graph"):
        oig.orient(oig.load("cube:2"))


def test_like_agrees_with_the_constructor_and_copies_its_table():
    H = HypothesisClass(["b*a", "bab", "b*b"], labels="c,b,a")
    table = H.table[:, :2].copy()
    part = H.like(table, "pq")
    table[:] = 0
    assert part == HypothesisClass(["b*", "ba"], "pq", "c,b,a")
    assert (part.merged, part.is_partial) == (1, True)


def test_a_loss_shows_its_matrix_with_names_escaped():
    shown = oig.Loss.over(["<b>", "c"], [[0, 0.1], [2, 0]])._repr_html_()
    assert "<tr><th></th><th>&lt;b&gt;</th><th>c</th></tr>" in shown
    assert "<tr><td>&lt;b&gt;</td><td>0</td><td>1/10</td></tr>" in shown
    assert "<b>" not in shown


def test_a_task_checks_its_arguments():
    H = oig.load("hexagon")
    task = Task(H, np.bool_(True), list_size=np.int64(2))
    assert (type(task.agnostic), type(task.list_size)) == (bool, int)
    with pytest.raises(oig.InputError, match=r"oig\.load"):
        Task("hexagon")
    with pytest.raises(oig.InputError, match="agnostic must be True or False"):
        Task(H, "absolute")
