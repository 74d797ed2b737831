import re
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pytest

import oig

HOSTILE = nx.cycle_graph(["=1+1", "a_b%", '"', "<b>", "$\\x^{", "[α]#~&", "名"])
CASES = [
    "thresholds:3 --agnostic --fractional",
    "rows:00,01,10,11,22 --agnostic",
    "rows:00,01,02,11,12,22 --loss squared",
    "rows:00,10,20,01,11,22 --list-size 2 --fractional",
    "rows:010",
]


@pytest.mark.parametrize("arguments", CASES)
def test_every_format(run, arguments):
    for suffix, start in {
        "svg": b"<?xml",
        "png": b"\x89PNG",
        "pdf": b"%PDF",
        "dot": b"digraph",
        "tex": b"%",
    }.items():
        run(f"draw {arguments} -o p.{suffix}")
        assert Path(f"p.{suffix}").read_bytes().startswith(start)


def test_the_picture_shows_the_orientation(tmp_path):
    oig.draw(oig.realizable_graph(oig.load("intervals:4")), tmp_path / "p.dot")
    text = (tmp_path / "p.dot").read_text()
    tails = re.findall(r"(\d+) -> \d+", text)
    shown = re.findall(r"(\d+) \[pos.*out (\d)", text)
    assert len(tails) == 16
    assert [tails.count(v) for v, _ in shown] == [int(out) for _, out in shown]


@pytest.mark.parametrize(("program", "suffix"), [("pdflatex", "tex"), ("dot", "dot")])
def test_hostile_names_compile(tmp_path, program, suffix):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    oig.draw(HOSTILE, tmp_path / f"a.{suffix}", fractional=True)
    oig.draw(oig.realizable_graph(oig.load("rows:0,1,2"), loss="squared"), tmp_path / f"b.{suffix}")
    (tmp_path / "main.tex").write_text(
        r"\documentclass{article}\usepackage{tikz}\begin{document}\input{a}\input{b}\end{document}"
    )
    arguments = ["-halt-on-error", "main"] if suffix == "tex" else ["-Tsvg", "a.dot", "b.dot"]
    done = subprocess.run([program, *arguments], cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-600:]


def test_notebook_displays_keep_names_as_text():
    H = oig.HypothesisClass([["<b>", "a"], ["a", "a"]], ["<i>", "x"])
    graph = oig.realizable_graph(H)
    tables = [
        H,
        oig.error_rates(H, [1, 2]),
        oig.score(H, "erm", 2),
        oig.info(H),
        oig.lookup_table(oig.erm(H), 1),
    ]
    tables += [
        oig.verify("lemma7", H),
        oig.search(2),
        oig.pac_experiment(H, 0.5, 0.5, trials=2),
        oig.Distribution.uniform(H),
    ]
    for shown in [*tables, graph, oig.orient(graph)]:
        assert len(repr(shown)) < 100
        assert not {"b", "i"} & {
            node.tag for node in ElementTree.fromstring(shown._repr_html_()).iter()
        }
    assert all(len(table.to_dataframe()) for table in tables)
    assert not any(
        node.tag.endswith("}b")
        for node in ElementTree.fromstring(oig.draw(HOSTILE)._repr_svg_()).iter()
    )


def test_charts(run):
    run("rate warmuth --n 1..4 --agnostic --plot r.svg")
    run("pac thresholds:9 --epsilon 0.3 --delta 0.2 --trials 9 --plot p.svg")
    assert r"\dfrac{11}{24}" in Path("r.svg").read_text()
    assert "δ = 0.2" in Path("p.svg").read_text()


@pytest.mark.parametrize("sizes", [range(1, 13), [1, 2, 3, 4, 5, 40]])
def test_the_values_on_a_rate_plot_do_not_overlap(sizes):
    rates = oig.error_rates(oig.load("thresholds:3"), sizes, agnostic=True)
    (axes,) = oig.plot_rates(rates).figure.axes
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) >= 3
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))
