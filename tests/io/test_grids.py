import json
import random
import re
import zipfile
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest

import oig
from oig.io.format import File
from oig.io.registry import format_of, read_table
from oig_solvers.support import memory

ROWS = [(0, 0, 0), (0, 0, 1), (0, 1, 1), (1, 1, 1)]
LISTS = str([list(row) for row in ROWS])
SPACED = "0 0 0\n0 0 1\n0 1 1\n1 1 1\n"
AMPERSANDS = SPACED.replace(" ", " & ").replace("\n", " \\\\\n")


@pytest.fixture
def saved(tmp_path):
    def save(text, name="grid.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


PRINTED = [
    str(ROWS),
    str(tuple(ROWS)),
    str([[bool(x) for x in row] for row in ROWS]),
    str([list(row) for row in np.array(ROWS)]),
    str(list(np.array(ROWS, np.uint8))),
    str(np.array(ROWS, float)),
    repr(np.array(ROWS, np.uint8)),
    repr(np.array(ROWS, str)),
    f">>> H\n{LISTS}\n>>> ",
    f"# my class\nH = np.array({LISTS})",
    f"matrix(ZZ, {LISTS})",
    "[\n  [0, 0, 0],  # never\n  [0, 0, 1],\n  [0, 1, 1],\n  [1, 1, 1],\n]\n",
    "[0 0 0]\n[0 0 1]\n[0 1 1]\n[1 1 1]\n",
    "My class\n\n(0, 0, 0),\n(0, 0, 1), # late\n(0, 1, 1),\n(1, 1, 1)",
    f"My class\n{np.array(ROWS)}",
    "a b c\r\n[0 0 0]\r\n[0 0 1]\r\n[0 1 1]\r\n[1 1 1]\r\n",
    SPACED.replace("\n", ";\n"),
    "a,b,c\n0,0,0;\n0,0,1;\n0,1,1;\n1,1,1\n",
    "[0,0,0; 0,0,1; 0,1,1; 1,1,1];",
    "H = [0 0 0 % never\n0 0 1\n0 1 1\n1 1 1];",
    f"H =\n\n  4×3 logical array\n\n{SPACED}",
    "  Columns 1 through 2\n\n0 0\n0 0\n0 1\n1 1\n\n  Column 3\n\n0\n1\n1\n1\n",
    "Out[2]= {{0, 0, 0}, {0, 0, 1},\n {0, 1, 1}, {1, 1, 1}} // MatrixForm\n",
    "> H\n     [,1] [,2] [,3]\n[1,] 0 0 0\n[2,] 0 0 1\n[3,] 0 1 1\n[4,] 1 1 1\n",
    "     a b c\n[1,] 0 0 0\n[2,] 0 0 1\n[3,] 0 1 1\n[4,] 1 1 1\n",
    "  [,1] [,2] [,3]\nf 0 0 0\ng 0 0 1\nh 0 1 1\ni 1 1 1\n",
]
TYPESET = [
    AMPERSANDS,
    "% a class\n" + AMPERSANDS.replace("\\\\", "\\\\ \\hline % & 1 \\\\"),
    f"\\[ H = \\begin{{pmatrix}}\n{AMPERSANDS}\\end{{pmatrix}} \\]",
    "$\\begin{bmatrix}0&0&0\\\\0&0&1\\\\[2pt]0&1&1\\\\1&\\mathbf{1}&$1$\\end{bmatrix}$",
    "\\begin{table}\\caption{A \\& B}\\begin{tabular}[t]{@{}*{3}{c}@{}}\n\\toprule\n"
    "$x_{1}$ & \\multicolumn{1}{c}{$x_2$} & \\textbf{$x_3$} \\\\ \\cmidrule(lr){1-3}\n"
    f"{AMPERSANDS}\\bottomrule\n\\end{{tabular}}\\end{{table}}",
]


@pytest.mark.parametrize("text", PRINTED + TYPESET)
def test_each_style_is_known_by_its_first_lines(saved, text):
    H = oig.load(saved(text))
    assert list(H) == ROWS
    assert ("format printed matrix" if text in PRINTED else "format LaTeX") in H.notes


@pytest.mark.parametrize("text", [LISTS, str(np.array(ROWS)), str(ROWS), AMPERSANDS])
def test_standard_input(run, text):
    assert run("solve - --json", stdin=text)["error"] == "1/4"


REFUSED = [
    (str(np.zeros((400, 3), int)), "line 4.*cut short"),
    ("[0 0 ...\n 1; 0 1 1]", "line 1.*broken"),
    ("{{0, 0}, <<7>>, {1, 1}}", "cut short"),
    (' [,1]\n[1,] 0\n [ reached getOption("max.print") -- omitted 3 rows ]', "cut short"),
    ("{{0, 1}, {1, 2}}", "from_sets or from_masks"),
    ("[{0}, {0, 1}]", "from_sets or from_masks"),
    ("{{0, 0}, {0, 1}} // Transpose", "out of place"),
    (f"np.array({LISTS}).T", "beside the matrix"),
    (f"transpose({LISTS})", "'transpose' stands beside"),
    ("[0 0 1; 0 1 1]'", "out of place"),
    ("A = [0 1; 1 1]\nB = [0 0; 1 1]", "line 2"),
    ("[[[0 1]\n  [1 1]]]", "nested too deeply"),
    ("(" * 100_000, "nested too deeply"),
    ("[(0, 1), (1, 1)", "never closed"),
    ("[(0, 1),\n (1,),\n (1, 1)]", "line 2.*1 entries"),
    (str(np.ones(74, int)), "one list that was wrapped"),
    ("H =\n\n 1.0e+03 *\n\n 0.0010 1.0000\n", "scaled"),
    (f"H =\n\n  5×3 logical array\n\n{SPACED}", "4 by 3"),
    ("Columns 1 through 2\n0 0\n0 1\nColumn 4\n1\n1\n", "column 3 should come next"),
    ("Columns 1 through 2\n0 0\n0 1\nColumn 3\n1\n", "line 5.*differ"),
    (" [,1]\n[1,] 0\n[2,] 1\n [,2]\n[1,] 0\n", "line 4.*other rows"),
    (" [,1]\n[1,] 0\n[2,] 1\n [,3]\n[1,] 0\n[2,] 1\n", "without a gap"),
    ("0 & 0 \\\\\n\\vdots & \\vdots \\\\\n1 & 1", "line 2.*left out"),
    ("0 & 0 \\\\\n0 & 1\n1 & 1", "line 3.*end each row"),
    ("0 & 0 \\\\\n\\multicolumn{2}{c}{1} \\\\", "line 2.*multicolumn"),
    ("\\begin{pmatrix}0&0&1\\\\0&1&1\\end{pmatrix}^\\top", "transposed"),
    ("\\begin{matrix}0\\end{matrix} \\begin{matrix}1\\end{matrix}", "2 tables"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSED, ids=range(len(REFUSED)))
def test_what_may_be_misread_is_refused(saved, text, cause):
    with pytest.raises(oig.InputError, match=cause):
        oig.load(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        SPACED,
        "0;0;\n0;1;\n",
        "My class;\na;b\n0;1\n",
        "(draft)\n0,1\n1,1\n",
        "[draft]\n0,1\n1,1\n",
        "(0, 1) (1, 1)\n(1, 1) (1, 2)\n",
        "(0, 1) (1, 1)\n",
        "(0,1),(1,1)\n(1,1),(1,2)\n",
        "((0, 1), 2) ((0, 1), 3)\n",
        "((0, 1), 2),((0, 1), 3)\n((0, 1), 2),((0, 1), 4)\n",
        "[0, 1]\t[1, 1]\n",
        "(a),0,1\n(b),1,1\n",
        "H =\na,b\n0,1\n",
        "AT&T Verizon\n\\alpha \\beta\n",
        "{}\n{c}\n{b, c}\n",
    ],
)
def test_a_banner_leaves_a_plain_table_alone(saved, text):
    assert format_of(File(saved(text))).name == "plain table"


@pytest.mark.parametrize(
    "text",
    [
        "[[0,1],[1,2]]",
        "[[0 1]\n [1 2]]",
        "(0, 1)\n(1, 2)\n",
        "0 1;\n1 2;\n",
        '[["a","b"],["b","c"]]',
    ],
)
def test_a_printed_matrix_may_be_edges_or_points(saved, text):
    graph = oig.read_graph(saved(text))
    assert (graph.vertices, graph.edges) == (3, 2)
    if "a" not in text:
        assert len(oig.stumps(saved(text), header=False)) == 4


def test_latex_cells(saved):
    text = "$+$ & $-\\frac{1}{2}$ & \\tfrac34 & $\\ast$ & a\\_b \\& c & \\phantom{-}1 \\\\"
    assert read_table(saved(text)).rows == [["+", "-1/2", "3/4", "*", "a_b & c", "1"]]


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def edit(path, pattern, replacement):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, re.sub(pattern, replacement, content))


def test_a_workbook_with_a_title_and_margins(tmp_path):
    rows = [["My thresholds"], [], [None, *"abc"], *([None, *row] for row in ROWS)]
    path = workbook(tmp_path / "c.xlsx", rows)
    edit(path, rb'<dimension ref="[^"]*"', b'<dimension ref="A1:B2"')
    H = oig.load(path)
    assert (list(H), H.points) == (ROWS, ("a", "b", "c"))
    assert "1 title line skipped" in H.notes
    assert oig.load(path.rename(tmp_path / "no_extension")) == H


def test_a_workbooks_numbers_stay_exact(tmp_path):
    (row,) = read_table(workbook(tmp_path / "c.xlsx", [[0.1, 1 / 3, 7]])).rows
    assert list(map(Fraction, row)) == [Fraction(1, 10), Fraction(1, 3), 7]


def test_a_formula_needs_a_computed_value(tmp_path):
    path = workbook(tmp_path / "c.xlsx", [[0, 0], [0, "=1-A2"]])
    for replacement in (rb"\g<0>", b"<v>1</v>"):
        edit(path, rb"<v ?/>|<v></v>", replacement)
        with pytest.raises(oig.InputError, match="formula in B2 has no stored value"):
            oig.load(path)
    edit(path, b'fullCalcOnLoad="1"', b"")
    assert oig.load(path).words() == ["00", "01"]


def test_workbooks_that_are_refused(tmp_path, saved, monkeypatch):
    path = tmp_path / "c.xlsx"
    with pytest.raises(oig.InputError, match=r"several filled sheets.*'Sheet1', 'Sheet2'"):
        oig.load(workbook(path, ROWS, ROWS))
    with pytest.raises(oig.InputError, match="as a workbook"):
        oig.load(saved(SPACED, "text.xlsx"))
    edit(workbook(path, ROWS), b'ref="A1:C4"', b'ref="A1:XFD1048576"')
    with pytest.raises(oig.LimitError, match="cells in a sheet"):
        oig.load(path)
    edit(workbook(path, ROWS), b"<worksheet ", b"<worksheet" + b" " * 2**24)
    monkeypatch.setattr(memory, "free_memory", lambda: 2**27)
    with pytest.raises(oig.LimitError, match="unpacking"):
        oig.load(path)


def lines(rows, between, before="", after=""):
    return "".join(f"{before}{between.join(map(str, row))}{after}\n" for row in rows)


def as_matlab(rows, width):
    text = "H =\n\n"
    for start in range(0, len(rows[0]), width):
        block = [row[start : start + width] for row in rows]
        end = start + len(block[0])
        span = f"Column {end}" if end == start + 1 else f"Columns {start + 1} through {end}"
        text += f"  {span}\n\n{lines(block, '   ', '   ')}\n"
    return text


def as_r(rows, width):
    columns = [[f"[,{j}]", *column] for j, column in enumerate(zip(*rows, strict=True), 1)]
    stub = ["     ", *(f"[{r + 1},]".rjust(5) for r in range(len(rows)))]
    blocks = (columns[start : start + width] for start in range(0, len(columns), width))
    return "".join(lines(zip(stub, *block, strict=True), " ") for block in blocks)


@pytest.mark.parametrize("seed", range(25))
def test_a_printed_class_comes_back_or_is_refused(saved, tmp_path, seed):
    rng = random.Random(seed)
    labels = rng.choice([[0, 1], [-1, 1], [0, 1, 2], [0, 0.5, 1], [3, 10, 200]])
    width = rng.choice([2, 3, 8, 45])
    rows = [rng.choices(labels, k=width) for _ in range(rng.choice([2, 5, 12, 30]))]
    array = np.array(rows)
    frame = pd.DataFrame(rows, columns=[f"p{j}" for j in range(width)])
    never_cut = [
        str(rows),
        json.dumps(rows, indent=2),
        str(list(map(tuple, rows))),
        str(list(array)),
        f"H = [{lines(rows, ' ', after=';')}];",
        as_matlab(rows, rng.randint(1, 13)),
        as_r(rows, rng.randint(1, 13)),
        f"\\begin{{pmatrix}}\n{lines(rows, ' & ', after=' ' + chr(92) * 2)}\\end{{pmatrix}}",
        frame.to_latex(),
    ]
    others = [
        str(array),
        repr(array.astype(np.float32)),
        "\n".join(map(str, array)),
        lines(rows, " ", "[", "]"),
        str(rows).replace("[", "{").replace("]", "}"),
        str(frame),
    ]
    frame.to_excel(tmp_path / "frame.xlsx")
    books = [tmp_path / "frame.xlsx", workbook(tmp_path / "bare.xlsx", rows)]
    texts = [saved(text, f"{i}.txt") for i, text in enumerate(never_cut + others)]

    expected = [tuple(map(Fraction, row)) for row in dict.fromkeys(map(tuple, rows))]
    sure = {*texts[: len(never_cut)], books[0]}
    for path in texts + books:
        if path in sure:
            cells = read_table(path).rows[-len(rows) :]
            assert [list(map(Fraction, row[-width:])) for row in cells] == rows, path.name
        try:
            found = oig.load(path)
        except oig.InputError:
            continue
        assert list(found) == expected, path.name
