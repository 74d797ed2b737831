import contextlib
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oig
from tests import brute

BODY = "0,0,0\n0,0,1\n0,1,1\n1,1,1\n"


def saved(**options):
    text = io.StringIO()
    np.savetxt(text, oig.load("thresholds:3").table, **options)
    return text.getvalue()


THRESHOLDS = {
    "words.txt": "000\n001\n011\n111",
    "titled_words.txt": "My class of thresholds\n\n000\n001 # a note\n011\n111\n",
    "words.json": '["000", "001", "011", "111", "011"]',
    "object.JSON": '{"points": ["a", "b", "c"], "hypotheses": [[0,0,0],[0,0,1.0],[0,1,1],[1,1,true]]}',
    "signs.txt": "# note\r\n\r\n- - -\r\n- - +\r\n- + +\r\n+ + +\r\n",
    "sign_words.txt": "---\n--+\n-++\n+++\n",
    "plus.txt": "-1 -1 -1\n-1 -1 +1\n-1 1 1\n+1\t+1 1\n",
    "bare.CSV": BODY,
    "old_mac.csv": BODY.replace("\n", "\r"),
    "trailing.csv": BODY.replace("\n", ",\n"),
    "tabs.tsv": "a\tb\tc\n" + BODY.replace(",", "\t"),
    "titled.csv": "Thresholds (draft)\n\na,b,c\n" + BODY,
    "padded_title.csv": "Thresholds,,\nMade on Monday, by hand,\na,b,c\n" + BODY,
    "quoted.csv": '"a, one", "b", "c"\n' + BODY.replace("1", '"1"').replace(",", " , "),
    "sheet.csv": "\ufeffsep=;\nname;α;β;γ\r\nh1;0;0;0\r\nh2;0;0;1,0\r\n;;;\r\nh3;0;1;1\r\nh4;1;1;1\r\n",
    "pandas.csv": ",0,1,2\n0,False,False,False\n1,False,False,True\n2,False,True,True\n3,True,True,True\n",
    "r.txt": '"a" "b" "c"\n"1" 0 0 0\n"2" 0 0 1\n"3" 0 1 1\n"4" 1 1 1\n',
    "named.txt": "h1 000\nh2 001\nh3 011\nh4 111\n",
    "markdown.txt": "| a | b | c |\n|---|---|---|\n"
    + "".join(f"|{r}|\n" for r in BODY.replace(",", "|").split()),
    "fenced.txt": f"```csv\n{BODY}```\n",
    "remarks.txt": "000 // never\n001 % late\n011\n111\n",
    "header.json": '[["a","b","c"],[0,0,0],[0,0,1],[0,1,1],[1,1,1]]',
    "names.json": '[["f",0,0,0],["g",0,0,1],["h",0,1,1],["i",1,1,1]]',
    "records.json": json.dumps(
        [
            dict(zip(["name", *"abc"], [f"h{r}", *r], strict=True))
            for r in ("000", "001", "011", "111")
        ]
    ),
    "short_rule.md": "|a|b|c|\n|-|-|-|\n|-|-|-|\n|-|-|+|\n|-|+|+|\n|+|+|+|\n",
    "matlab.txt": BODY.replace("\n", ";\n"),
    "array.txt": repr(oig.load("thresholds:3").table.astype(int)),
    "one_line_lists.txt": "[[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]]",
    "printed.txt": "[[0 0 0]\n [0 0 1]\n [0 1 1]\n [1 1 1]]\n",
    "savetxt.txt": saved(header="a b c"),
}
REFUSED = {
    "numbered.csv": ("1,2,3\n" + BODY, "line 1.*header=True or header=False"),
    "no_index.csv": ("0,1\n0,0\n1,1\n", "line 1.*header=True"),
    "coordinates.csv": ("10,20,30\n" + BODY, "line 1.*header=True"),
    "text.csv": ("left,right\ncat,dog\ndog,dog\n", "line 1.*header=True"),
    "indexed.csv": ("1,0,0\n2,0,1\n3,1,1\n", "row_names=True"),
    "one_line.txt": ("000 001 011 111\n", "line 1.*several hypotheses or one"),
    "sets.txt": ("{}\n{c}\n{b, c}\n", "line 1.*from_sets"),
    "masks.txt": ("0\n1\n3\n7\n", "from_masks"),
    "masks.json": ("[0, 1, 3, 7]", "from_masks"),
    "empty_cell.csv": ("a,b,c\n0,0,0\n0,,1\n0,1,1\n", r"line 3.*empty cell.*\*"),
    "missing.csv": ("a,b,c\n0,0,0\n0,n/a,1\n0,1,1\n", "line 3.*missing"),
    "typo.csv": (BODY + "1,O,1\n", "line 5.*'O'"),
    "slip.csv": (BODY + "1,11,0\n", "line 5.*'11'"),
    "total.csv": ("name,a,b\nh,0,1\ng,1,1\nTotal,1,2\n", "line 4.*summary"),
    "ragged.txt": ("000\n01\n011\n", "line 2"),
    "short_first.csv": ("0,1\n" + BODY, "line 1"),
    "twins.csv": ("a,a,b\n" + BODY, "two points"),
    "header_only.csv": ("a,b,c\n", "line 1.*header=True"),
    "no_values.csv": ("name,a,b\nh,0,\ng,1,\n", "line 2.*empty cell"),
    "remark.txt": ("000 (empty)\n001\n011\n", "line 1"),
    "short_typo.csv": ("cat,dgo\ncat,dog,dog\ndog,dog,cat\ndog,dog,dog\n", "line 1"),
    "spaced_header.txt": ("0 1 2\n" + BODY.replace(",", " "), "line 1.*header=True"),
    "halves.csv": ("0,0.5,1\n" + BODY, "line 1.*header=True"),
    "word_header.txt": ("123\n000\n001\n", "line 1.*header=True"),
    "theta.csv": ("theta,a,b\n0.5,1,1\n1.5,0,1\n2.5,0,0\n", "row_names=True"),
    "id.csv": ("id,b\n0,1\n0,0\n1,1\n", "row_names=True"),
    "sum.csv": ("a,b,sum\n0,0,0\n0,1,1\n1,1,2\n", "summary"),
    "typo.json": ('[[0,0,0],[0,0,"O"],[0,1,1]]', "row 2.*'O'"),
    "list.txt": ("['000', '001', '011']", "several hypotheses or one"),
    "graph.g6": ("EJ]w\n", "oig orient"),
    "empty.txt": ("\n# nothing\n", "no rows"),
    "deep.json": ("[" * 100_000, "nested"),
}


@pytest.mark.parametrize("name", THRESHOLDS)
def test_files_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(THRESHOLDS[name].encode())
    assert oig.load(tmp_path / name).table.tolist() == oig.load("thresholds:3").table.tolist()


@pytest.mark.parametrize("name", REFUSED)
def test_ambiguous_files_are_refused(tmp_path, name):
    text, cause = REFUSED[name]
    (tmp_path / name).write_text(text)
    with pytest.raises(oig.InputError, match=cause):
        oig.load(tmp_path / name)


def test_options_settle_the_ambiguity(tmp_path, run):
    (path := tmp_path / "t.csv").write_text("1,2,3\n" + BODY)
    assert oig.load(path, header=True).points == ("1", "2", "3")
    assert len(oig.load(path, header=False)) == 5
    path.write_text(",h,g\na,0,1\nb,0,0\nc,1,1\n")
    assert oig.load(path, transpose=True) == oig.HypothesisClass(["001", "101"], "abc")
    np.save(tmp_path / "t.npy", oig.load("thresholds:3").table.T)
    assert oig.load(tmp_path / "t.npy", transpose=True) == oig.load("thresholds:3")
    np.save(tmp_path / "pickled.npy", np.array([[0, None]], object))
    run("solve pickled.npy", status=2)
    assert run("solve - --json", stdin=BODY)["error"] == "1/4"
    assert run("solve - --json", stdin='["01", "11"]')["error"] == "1/4"


@pytest.mark.parametrize(
    ("name", "keyword", "flag"),
    [
        ("numbered.csv", "give header=True or header=False", "give --header or --no-header"),
        ("indexed.csv", "row_names=True or row_names=False", "--row-names or --no-row-names"),
        ("typo.csv", "list it in labels=", "list it in --labels"),
    ],
)
def test_a_cure_is_in_the_callers_spelling(tmp_path, run, name, keyword, flag):
    (tmp_path / name).write_text(REFUSED[name][0])
    assert flag in run("solve", name, status=2)
    with pytest.raises(oig.InputError, match=keyword):
        oig.load(name)


def test_transposing_keeps_repeated_points(tmp_path):
    points = [[0, 1, 1], [0, 1, 1], [0, 0, 0]]
    (tmp_path / "t.txt").write_text("011\n011\n000\n")
    (tmp_path / "t.json").write_text(json.dumps(points))
    np.save(tmp_path / "t.npy", points)
    for source in ("rows:011,011,000", *tmp_path.iterdir()):
        H = oig.load(source, transpose=True)
        assert (H.words(), H.merged) == (["000", "110"], 1)


def test_skipped_titles_are_noted(tmp_path):
    (path := tmp_path / "t.csv").write_text(THRESHOLDS["padded_title.csv"] + "1,1,1\n")
    assert {"1 repeated row merged", "2 title lines skipped"} <= set(oig.load(path).notes)


def test_loss_files(tmp_path):
    (path := tmp_path / "loss.csv").write_text("My loss\n;1;0\n0;0,1;0\n1;0;1/3\n")
    loss = oig.Loss.over([0, 1], path)
    assert [str(loss(0, 1)), str(loss(1, 0))] == ["1/10", "1/3"]
    path.write_text("0,1\n1,0\n")
    with pytest.raises(oig.InputError, match="same labels"):
        oig.Loss.over([0, 1], path)


PIECES = [
    *'01012,,;\t \n\n\n"*-+.#%[]{}|/ae',
    "name",
    "x1",
    "\r\n",
    "1e999",
    "\0",
    "point",
    "label",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=24).map("".join), st.booleans())
def test_fuzzed_text_is_read_or_refused(tmp_path_factory, text, transpose):
    for name in ("fuzz.csv", "fuzz.json"):
        (path := tmp_path_factory.getbasetemp() / name).write_text(text)
        with contextlib.suppress(oig.InputError):
            assert len(oig.load(path, transpose=transpose)) >= 1
        with contextlib.suppress(oig.InputError):
            assert oig.Loss.over([0, 1], path)(0, 0) == 0
        with contextlib.suppress(oig.InputError):
            assert len(oig.stumps(path)) >= 2


@pytest.mark.parametrize("seed", range(60))
def test_clean_binary_tables_are_never_refused(tmp_path, seed):
    n = 1 + seed % 4
    H = oig.HypothesisClass(sorted(brute.random_rows(seed, n, [0, 1])))
    for heading, separator in [("", ""), ("", " "), ("abcd"[:n], ","), (H.points, ";")]:
        lines = [separator.join(row) for row in [heading, *H.words()]]
        (tmp_path / "c.txt").write_text("\n".join(lines))
        assert list(oig.load(tmp_path / "c.txt")) == list(H)
