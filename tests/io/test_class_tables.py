"""Tables that hold a class: each column has one role, and a doubt is a question."""

import csv
import gzip
import io
import json
import lzma
import random
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import oig
from oig.classes.hypotheses import class_from
from oig.io.format import Hints
from oig.io.table import Table
from oig.io.tables.classes import class_in


def cells(text):
    return [line.split(",") for line in text.split()]


def shown(H):
    """A class as its points, then its rows."""
    return " ".join(",".join(map(str, row)) for row in [H.points, *H])


@pytest.fixture
def load(tmp_path):
    """Read a file, where a space ends a line of CSV."""

    def read(content, **options):
        is_csv = isinstance(content, str)
        path = tmp_path / ("class.csv" if is_csv else "class.json")
        path.write_text(content.replace(" ", "\n") if is_csv else json.dumps(content))
        return oig.load(path, **options)

    return read


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("a,b,c 0,0,1 0,1,1", "a,b,c 0,0,1 0,1,1", "a header names the points"),
        ("x1,x2 cat,dog dog,dog", "x1,x2 cat,dog dog,dog", "a header names the points"),
        ("words 001 011", "x1,x2,x3 0,0,1 0,1,1", "heading 'words' ignored"),
        ("0,0,0 0,0,1", "x1,x2,x3 0,0,0 0,0,1", "no header"),
        ("cat,dog dog,cat", "x1,x2 cat,dog dog,cat", "no header"),
        ("-1,1 1,1", "x1,x2 -1,1 1,1", "no header"),
        ("name,a f,0 g,1", "a 0 1", "column 'name' names the rows"),
        ("f,0,0 g,0,1 h,1,1", "x1,x2 0,0 0,1 1,1", "column 1 names the rows"),
        ("a,b,c 2,0,0 3,0,1 4,1,1", "a,b,c 2,0,0 3,0,1 4,1,1", "a header names the points"),
        ("a,b,id 0,0,1 0,1,2 1,1,3", "a,b 0,0 0,1 1,1", "column 'id' names the rows"),
        ("p,Name,q no,f,no no,g,yes", "p,q no,no no,yes", "column 'Name' names the rows"),
        ("id,name,p 7,f,0 8,g,1", "p 0 1", "column 'name' ignored"),
        ("id,p,q,remarks f,no,no,ok g,no,yes,bad", "p,q no,no no,yes", "column 'remarks' ignored"),
        ("p,Notes,q 0,,0 0,odd,1 1,,1", "p,q 0,0 0,1 1,1", "column 'Notes' ignored"),
    ],
)
def test_what_is_plain_is_read_and_said(load, text, expected, note):
    H = load(text)
    assert shown(H) == expected
    assert note in H.notes


@pytest.mark.parametrize(
    ("text", "cure", "value", "expected"),
    [
        ("1,2,3 0,0,1 0,1,1", "header", True, "1,2,3 0,0,1 0,1,1"),
        ("0,0.5,1 0,0,1 0,1,1", "header", True, "0,0.5,1 0,0,1 0,1,1"),
        ("123 001 011", "header", True, "x1,x2,x3 0,0,1 0,1,1"),
        ("left,right cat,dog dog,cat", "header", True, "left,right cat,dog dog,cat"),
        ("a,b,c a,a,b b,a,a", "header", True, "a,b,c a,a,b b,a,a"),
        ("a,b b,b b,b", "header", False, "x1,x2 a,b b,b"),
        ("id,b 0,1 0,0", "row_names", False, "id,b 0,1 0,0"),
        ("1,0,0 2,0,1 3,1,1", "row_names", True, "x1,x2 0,0 0,1 1,1"),
        ("3,0,0 1,0,1 2,1,1", "row_names", True, "x1,x2 0,0 0,1 1,1"),
        ("0,0,1 0,1,2 1,1,3", "columns", [1, 2], "x1,x2 0,0 0,1 1,1"),
        ("no,no,f no,yes,g yes,no,h", "columns", "1,2", "x1,x2 no,no no,yes yes,no"),
        ("p,row 0,1 1,0", "columns", "p,row", "p,row 0,1 1,0"),
        ("p,note 0,1 1,1", "columns", "p,note", "p,note 0,1 1,1"),
        ("p,total,q 0,1,1 1,2,1", "columns", "q,p", "q,p 1,0 1,1"),
        ("id,p,how,q f,no,odd,no g,yes,odd,no", "columns", "p,q", "p,q no,no yes,no"),
        ("x1 red tan", "labels", "red,tan", "x1 red tan"),
        ("word 10 11", "labels", "0,1", "x1,x2 1,0 1,1"),
        ("p,q none,low low,high", "labels", "none,low,high", "p,q none,low low,high"),
        ("x1,x2 red,red red,Red", "merge_similar", True, "x1,x2 red,red"),
        ("x1,x2 red,red red,Red", "merge_similar", False, "x1,x2 red,red red,Red"),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(load, text, cure, value, expected):
    with pytest.raises(oig.InputError, match=f"{cure}=" if cure != "labels" else "labels=|header="):
        load(text)
    assert shown(load(text, **{cure: value})) == expected


@pytest.mark.parametrize("text", ["colour a b", ",colour f,a g,b", "colour none high"])
def test_the_header_of_one_column_is_no_title(load, text):
    H = load(text, header=True, labels="a,b,none,high")
    assert (H.points, len(H)) == (("colour",), 2)


def test_a_row_of_totals_is_never_taken_for_a_hypothesis(load):
    text = "p,q,name 0,1,f 1,0,g 1,1,Total"
    for options in ({}, {"columns": "p,q"}, {"labels": [0, 1]}):
        with pytest.raises(oig.InputError, match=r"line 4.*summary"):
            load(text, **options)
    assert len(load(text, columns="p,q", row_names=False)) == 3
    frame = pd.DataFrame({"p": [0, 1], "q": [1, 0]})
    frame.loc["Total"] = frame.sum()
    with pytest.raises(oig.InputError, match=r"row 3.*summary"):
        oig.HypothesisClass(frame)


def test_similar_labels(load):
    text = "name,a,b,c f,red,red,red g,red,red,tan. h,red,tan,tan i,tan,tan,tan j,tan,red,tan"
    text += " k,tan,red,red"
    with pytest.raises(oig.InputError, match=r"line 3: 'tan\.' may be 'tan'"):
        load(text)
    merged = load(text, merge_similar=True)
    assert merged.labels == ("red", "tan")
    assert "1 similar spelling merged, as 'tan.' into 'tan'" in merged.notes
    assert load(text, merge_similar=False).labels == ("red", "tan", "tan.")
    assert load(text, labels="red,tan,tan.").labels == ("red", "tan", "tan.")
    assert load(text, labels="Red,tan", merge_similar=True)[0] == ("Red", "Red", "Red")
    assert load("TRUE,true False,1.").words() == ["11", "01"]


def test_a_declared_label_is_a_label_everywhere(tmp_path, run):
    (tmp_path / "c.csv").write_text("p,q\nnone,none\nnone,low\nlow,high\n")
    (tmp_path / "loss.csv").write_text(",none,low,high\nnone,0,1,2\nlow,1,0,1\nhigh,2,1,0\n")
    H = oig.load(tmp_path / "c.csv", "none,low,high")
    assert (H.label("none"), ["none", "low"] in H) == (0, True)
    assert oig.Loss.over(H.labels, tmp_path / "loss.csv")("none", "high") == 2
    assert oig.Distribution.uniform(H, ["none", "low"]).records()[0]["label"] == "none"
    (tmp_path / "data.csv").write_text("point,label\np,none\n")
    assert oig.Distribution.read(H, tmp_path / "data.csv").risk(["none", "low"]) == 0
    run("solve c.csv --labels none,low,high --loss loss.csv --certificate proof.json")
    run("check proof.json")
    assert "--labels" in run("solve c.csv --header", status=2)
    with pytest.raises(oig.InputError, match="missing"):
        oig.HypothesisClass([[0, float("nan")]], labels=[0, "nan"])


@pytest.mark.parametrize(
    "document",
    [
        ["a0A", "A0a"],
        [["x1", "x2", "x3"], ["a", 0, "A"], ["A", 0, "a"]],
        [{"p": "a", "q": 0, "r": "A"}, {"p": "A", "q": 0, "r": "a"}],
        {"points": ["p", "id", "total"], "hypotheses": ["a0A", "A0a"]},
    ],
)
def test_options_apply_to_json(load, document):
    with pytest.raises(oig.InputError, match="merge_similar"):
        load(document, columns=[1, 3])
    assert load(document, columns=[3, 1], merge_similar=False).words() == ["Aa", "aA"]
    assert load(document, columns=[1, 3], merge_similar=True).words() == ["AA"]


def test_a_value_in_json_is_one_label(load):
    rows = [["a,b", "a,c"], ["a,c", "a,b"]]
    assert load(rows).labels == ("a,b", "a,c")
    H = oig.HypothesisClass([[0, 0, 0], [0, 1, 0], [0, 50, 1], [1, 1, 1]])
    assert oig.HypothesisClass(H.records()) == H


def test_columns_apply_to_an_array(tmp_path):
    np.save(tmp_path / "class.npy", [[0, 7, 1], [1, 8, 1]])
    assert shown(oig.load(tmp_path / "class.npy", columns=[3, 1])) == "x1,x2 1,0 1,1"


def test_options_that_cannot_apply_are_refused(load):
    with pytest.raises(oig.InputError, match="header= does not apply"):
        load([{"p": 0}], header=False)
    with pytest.raises(oig.InputError, match="row_names= does not apply"):
        load({"points": ["p"], "hypotheses": ["0"]}, row_names=True)
    with pytest.raises(oig.InputError, match="columns= does not apply"):
        oig.HypothesisClass(["01"], columns=[1])
    with pytest.raises(oig.InputError, match="both hold names"):
        load("f,0 g,1", header=False, row_names=True, columns=[1, 2])


def test_the_user_comes_before_the_format():
    def read(**hints):
        table = Table.of("t", cells("0,0,1 1,0,0 1,1,1"))
        table.has_header = table.has_row_names = True
        return shown(class_from(class_in(table, Hints(**hints)), transpose=False))

    assert read() == "0,1 0,0 1,1"
    assert read(header=False, row_names=False) == "x1,x2,x3 0,0,1 1,0,0 1,1,1"


def test_names_that_stand_last_name_the_transposed_points(load):
    assert shown(load("f,g,id 0,1,p 1,1,q", transpose=True)) == "p,q 0,1 1,1"


# Random classes, written in every style

LABELS = [
    [0, 1],
    [0, 1],
    [-1, 1],
    [0, 1, "*"],
    [0, 1, 2],
    [1, 2, 10],
    ["a", "b"],
    ["yes", "no"],
    ["red", "Red", "tan."],
    ["none", "low", "high"],
    ["α", "light blue", "x,y"],
]
POINTS = [
    ["x1", "x2", "x3", "x4"],
    ["a", "b", "c", "d"],
    ["10", "20", "007", "7.5"],
    ["left eye", "it's", "a,b", 'the "one"', "é", "p;q", "α|β", "50%", "$x_1$", "-", "no"],
    ["p", "q", "total", "note", "NA", "label"],
]
NAMES = [
    [f"h{i}" for i in range(9)],
    [str(i) for i in range(1, 10)],
    list("abcdefghi"),
    ["007", "7", "0e12", "h, g", "ü", "NA", "x1", "1", "so so", "-", "sum"],
]


class Written(NamedTuple):
    hypotheses: oig.HypothesisClass
    rows: list  # with the names, and without the header
    heading: list | None
    options: dict  # that leave nothing to judge


def written(rng, headed, in_words=False):
    labels = rng.choice(LABELS)
    if in_words:
        labels = rng.choice([ys for ys in LABELS if all(len(str(y)) == 1 for y in ys)])
    width = rng.randint(1, 4)
    rows = [rng.choices(labels, k=width) for _ in range(rng.randint(1, 8))]
    points = rng.sample(rng.choice(POINTS), width)
    in_words = in_words and width > 1
    declared = [label for label in labels if label != "*"]
    H = oig.HypothesisClass(rows, points if headed and not in_words else None, declared)
    if in_words:
        rows = [["".join(map(str, row))] for row in rows]
        points = ["word"]
    columns = list(range(1, len(points) + 1))
    place = rng.choice([None, None, 0, len(points)])
    if place is not None:
        for row, name in zip(rows, rng.sample(rng.choice(NAMES), len(rows)), strict=True):
            row.insert(place, name)
        points.insert(place, rng.choice(["name", "ID", "rule"] + [""] * (place == 0)))
        columns = [j + (place == 0) for j in columns]
    options = {"labels": declared, "columns": columns, "row_names": False}
    return Written(H, rows, points if headed else None, options)


def as_text(rng, path):
    table = written(rng, headed=rng.random() < 0.5, in_words=rng.random() < 0.2)
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
    separator = rng.choice(",;\t| ")
    is_spaced = separator == " " or len(table.rows[0]) == 1
    rows = [table.heading, *table.rows] if table.heading else table.rows
    if is_spaced and not all(str(cell).isalnum() for row in rows for cell in row):
        quoting = csv.QUOTE_ALL  # or else `x,y` would be two cells, and an empty one none
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=separator,
        quoting=quoting,
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    writer.writerows(rows)
    suffix, pack = rng.choice([("", bytes)] * 8 + [(".gz", gzip.compress), (".xz", lzma.compress)])
    (path := path / f"class.csv{suffix}").write_bytes(pack(text.getvalue().encode()))
    return table, lambda **options: oig.load(path, **options)


def as_json_rows(rng, path):
    table = written(rng, headed=rng.random() < 0.5)
    rows = [table.heading, *table.rows] if table.heading else table.rows
    (path := path / "class.json").write_text(json.dumps(rows))
    return table, lambda **options: oig.load(path, **options)


def as_json_records(rng, path):
    table = written(rng, headed=True)
    records = [dict(zip(table.heading, row, strict=True)) for row in table.rows]
    (path := path / "class.json").write_text(json.dumps(records))
    return table, lambda **options: oig.load(path, **options)


def as_frame(rng, path):
    table = written(rng, headed=True)
    frame = pd.DataFrame(table.rows, columns=table.heading)
    return table, lambda header=None, **options: oig.HypothesisClass(frame, **options)


def is_undecidable(table):
    """Whether the same cells are just as plainly another class."""
    H = table.hypotheses
    columns = table.options["columns"]
    heading = table.heading or []
    top = [heading[j - 1] for j in columns if heading]
    spelt = {str(label) for label in H.labels} | {"-"}
    if top and set(top) <= spelt:  # the header is a hypothesis
        return True
    if len(H.points) == 1:  # `red` is a word, a numbered point is a label, and so on
        return True
    if len(table.rows) == 1:  # a name or a remark stands out only beside other rows
        return True
    others = set(range(1, len(table.rows[0]) + 1)) - set(columns)
    names = [row[j - 1] for j in others for row in table.rows]
    is_headed = any(heading[j - 1] != "rule" for j in others if heading)
    # Too few numbers to tell from labels
    return not is_headed and 0 < len(names) <= 2 and all(name[0] in "-0123456789" for name in names)


def outcome(read, *arguments, **options):
    try:
        return shown(read(*arguments, **options))
    except oig.InputError:
        return None


@pytest.mark.parametrize("style", [as_text, as_json_rows, as_json_records, as_frame])
def test_a_class_reads_back_the_same_or_is_refused(tmp_path, style):
    read_unaided = 0
    for seed in range(400):
        table, read = style(random.Random(seed), tmp_path)
        assert read(header=table.heading is not None, **table.options) == table.hypotheses, seed
        if is_undecidable(table):
            continue
        found = outcome(read)
        assert found in (None, shown(table.hypotheses)), seed
        read_unaided += found is not None
    assert read_unaided > 100


def test_a_frame_reads_as_its_csv(tmp_path):
    path = tmp_path / "frame.csv"
    for seed in range(200):
        table = written(random.Random(seed), headed=True, in_words=seed % 5 == 0)
        frame = pd.DataFrame(table.rows, columns=table.heading)
        found = outcome(oig.HypothesisClass, frame)
        frame.to_csv(path, index=False)
        assert outcome(oig.load, path, header=True) == found, seed
        frame.to_csv(path)
        if len(table.heading) > 1 and "" not in table.heading:  # or the index changes their place
            assert outcome(oig.load, path) == found, seed
