import io
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest

import oig

POINTS = [[1, 5], [2, 3], [4, 4]]
UCI = "5.1,3.5,0\n4.9,3.0,1\n4.7,3.2,0\n5.6,3.1,1\n"
UCI_POINTS = [[5.1, 3.5], [4.9, 3.0], [4.7, 3.2], [5.6, 3.1]]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "points.csv").write_text(text)
        return tmp_path / "points.csv"

    return save


def by_definition(points):
    """Every threshold on every axis, either way round."""
    above = {tuple(int(x >= t) for x in axis) for axis in zip(*points, strict=True) for t in axis}
    return above | {tuple(1 - label for label in row) for row in above}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("name,u,v\na,1,5\nb,2,3\nc,4,4", "abc"),
        ("u,ID,v\n1,9,5\n2,7,3\n4,8,4", "978"),
        ("u,v,point\n1,5,a\n2,3,b\n4,4,c\n4,4,c", "abc"),
        ("city,u,v\na,1,5\nb,2,3\nc,4,4", "abc"),
        ("a,1,5\nb,2,3\nc,4,4", "abc"),
        ("name,2019,2020\na,1,5\nb,2,3\nc,4,4", "abc"),
        ("name,height,weight\na,1,5\nb,2,3\nc,4,4", "abc"),
        ("u,v,label,weight\n1,5,0,2\n2,3,1,1\n4,4,0,3", None),
        ("1,5,yes\n2,3,no\n4,4,yes", None),
        ("1,5,+\n2,3,-\n4,4,+", None),
        ("u,v,remarks\n1,5,2\n2,3,1\n4,4,see 3", None),
        ("u,seen,v\n1,twice,5\n2,,3\n4,not sure,4", None),
        (",0,1\n1,1,5\n0,2,3\n2,4,4", None),
    ],
)
def test_each_column_has_one_role(saved, text, names):
    H = oig.stumps(saved(text))
    assert set(H) == by_definition(POINTS)
    assert H.points == tuple(names or ["x1", "x2", "x3"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (UCI, "column 3 may hold labels.*columns="),
        ("x1,x2,y\n" + UCI, "'y' may hold labels"),
        ("a,b,class\n0,0,1\n0,1,2", "'class' may hold labels"),
        ("150,60,1\n160,80,2\n170,50,1\n180,70,2", "may hold labels"),
        ("height,weight,sex\n150,60,f\n160,80,m", "'weight' may hold weights.*columns="),
        ("name,u,v\na,1,5\nb,2,3\nTotal,3,8", "line 4.*summary"),
        ("1,5\n2,3\n4,4\n7,12", "line 4.*sum of those above"),
        ("city,2019,2020\na,1,5\nb,2,3", "header=True"),
        ("1,?\n2,3\n4,4", "header=True"),
        ("u,v\n1,5cm\n2,3cm", "line 2.*'5cm'"),
        ("u,v\n1,5\n2,n/a", "line 3.*'n/a'"),
        ("m,1.5\nf,2.5\nm,3.5", "line 3.*columns="),
    ],
)
def test_doubts_are_questions(saved, text, cause):
    with pytest.raises(oig.InputError, match=cause):
        oig.stumps(saved(text))


@pytest.mark.parametrize("sides", [(2, 2), (3, 2), (2, 2, 2), (12, 2), (4, 4), (3, 3, 2)])
def test_grids_need_no_option(saved, sides):
    grid = list(product(*map(range, sides)))
    parts = [grid]
    if max(sides) < 5:
        parts.append([grid[0], *random.Random(0).sample(grid[1:], len(grid) - 2)])
    for points in parts:
        text = "\n".join(",".join(map(str, point)) for point in points)
        assert set(oig.stumps(saved(text))) == by_definition(points)


def test_columns_settle_it_and_the_notes_say_so(saved, run):
    path = saved(UCI)
    H = oig.stumps(path, columns=[1, 2])
    assert set(H) == by_definition(UCI_POINTS)
    assert H.notes == ["format plain table", "coordinates from columns 1, 2", "column 3 ignored"]
    assert oig.halfspaces(path, columns="1,2").notes == H.notes
    assert "--columns" in run(f"solve stumps:{path}", status=2)
    assert run(f"solve stumps:{path} --columns 1,2 --json")["notes"] == H.notes
    assert "coordinates from columns 1, 2, 3" in oig.stumps(path, columns="1,2,3").notes

    assert len(oig.stumps(saved("m,1.5\nf,2.5\nm,3.5"), columns=2)) == 6
    path = saved("id,u,v\n7,1,5\n8,2,3\n9,4,4")
    assert oig.stumps(path, columns="v") == oig.stumps([5, 3, 4], "789")
    assert oig.stumps(path, columns="id") == oig.stumps([7, 8, 9])
    with pytest.raises(oig.InputError, match="no column 'w'"):
        oig.stumps(path, columns="w")


def test_a_format_may_be_named(saved):
    assert oig.stumps(saved("1 & 5 \\\\ 2 & 3 \\\\ 4 & 4"), format="latex") == oig.stumps(POINTS)


@pytest.mark.parametrize(
    ("points", "keywords"),
    [
        (POINTS, {"format": "csv"}),
        (POINTS, {"header": True}),
        (pd.DataFrame(POINTS), {"format": "csv"}),
        (pd.DataFrame(POINTS), {"header": False}),
    ],
)
def test_keywords_that_cannot_apply(points, keywords):
    with pytest.raises(oig.InputError, match="does not apply"):
        oig.halfspaces(points, **keywords)


def test_a_frame_reads_as_its_csv(saved):
    frame = pd.read_csv(io.StringIO("u,v,name,seen,kind\n1,5,a,,p\n2,3,b,once,q\n4,4,c,,p"))
    for form in (frame, frame.set_index("name"), frame.iloc[::-1]):
        assert oig.stumps(form) == oig.stumps(saved(form.to_csv()))
    assert oig.stumps(frame.set_index("name")) == oig.stumps(POINTS, "abc")
    with pytest.raises(oig.InputError, match="may hold labels"):
        oig.stumps(pd.read_csv(io.StringIO(UCI), header=None))
    with pytest.raises(oig.InputError, match="summary"):
        oig.stumps(pd.DataFrame([*POINTS, [7, 12]], index=[*"abc", "Total"]))


@pytest.mark.parametrize(
    "array",
    [
        np.loadtxt(io.StringIO(UCI), delimiter=","),
        np.float32([[0.1, 0.3], [0.2, 0.6], [1 / 3, 1]]),
        np.array([[1, 2], [2, 3], [4, 4], [7, 9]]),
        np.array([3, 1, 2]),
    ],
)
def test_an_array_and_its_file_agree(tmp_path, array):
    np.save(path := tmp_path / "a.npy", array)
    assert oig.halfspaces(path) == oig.halfspaces(array)
    assert oig.stumps(path, columns=1) == oig.stumps(array, columns=1)


@pytest.mark.parametrize("labels", [("0", "1"), ("no", "yes"), ("2", "4"), ("-1", "1")])
@pytest.mark.parametrize("top", ["", "length,width,class\n"])
def test_one_table_is_the_class_and_the_data(saved, labels, top):
    rows = [f"{u},{v},{labels[r % 2]}" for r, (u, v) in enumerate(UCI_POINTS)]
    path = saved(top + "\n".join(rows))
    data = oig.Distribution.read(oig.stumps(path, columns="1,2"), path)
    assert (data.risk("0101"), data.risk("0100")) == (0, Fraction(1, 4))
    assert (f"label {labels[0]} read as 0" in data.notes) == (labels[0] != "0")


def test_named_rows_and_a_header_like_the_points(saved):
    for text in ("a,1.5,no\nb,2.5,yes\nc,3.5,yes", "x1,x2,y\n0.5,1,0\n1.5,1,1\n2.5,1,1"):
        path = saved(text)
        assert oig.Distribution.read(oig.stumps(path, columns=2), path).risk("011") == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1.5,no\n2.5,yes", "line 1.*'no'"),  # thresholds tell 0 from 1
        ("1.5,2.5\n2.5,0.5", "no column is plainly the label"),
        ("u,weight,kind\n1,2,p\n3,4,q", "may hold weights"),
        ("who,label\nx1,0\nx9,1", "line 3.*x9"),
    ],
)
def test_unclear_data_are_refused(saved, text, cause):
    with pytest.raises(oig.InputError, match=cause):
        oig.Distribution.read(oig.load("thresholds:2"), saved(text))


def test_a_first_column_of_ids_is_no_coordinate(tmp_path):
    (path := tmp_path / "p.csv").write_text("sample_id,x\n3,1.5\n1,2.5\n2,3.5\n")
    found = oig.stumps(path)
    assert (found.points, len(found)) == (("3", "1", "2"), 6)
