import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

import oig
from oig.io import formats
from oig.io.registry import known_formats

ARROWS = """
import numpy as np

from oig.io.format import Format
from oig.io.output import writing
from oig.io.records import GraphRecord


def read_graph(file, hints):
    _, *edges = file.text.split()
    return GraphRecord(np.array([edge.split(">") for edge in edges], int))


def write_graph(graph, path):
    with writing(path) as file:
        print("arrows", *(f"{u}>{v}" for u, v in graph.members.reshape(-1, 2)), file=file)


FORMAT = Format("arrows", (".arr",), "arrows ", read_graph=read_graph, write_graph=write_graph)
"""


@pytest.fixture
def arrows(tmp_path, monkeypatch):
    """One more file in the package of formats."""
    (tmp_path / "arrows.py").write_text(ARROWS)
    monkeypatch.setattr(formats, "__path__", [*formats.__path__, str(tmp_path)])
    known_formats.cache_clear()
    yield
    known_formats.cache_clear()
    del sys.modules["oig.io.formats.arrows"], formats.arrows


def test_a_new_format_is_one_file(arrows, run):
    oig.write_graph(nx.petersen_graph(), "g.arr")
    assert run("orient g.arr --json")["fractional"]["value"] == "3/2"
    assert run("orient - --json", stdin=Path("g.arr").read_text())["edges"] == 15
    assert "is a graph (arrows), not a class" in run("solve g.arr", status=2)
    assert "--header does not apply" in run("orient g.arr --header", status=2)


def test_no_two_formats_share_an_extension():
    suffixes = [suffix for form in known_formats().values() for suffix in form.suffixes]
    assert len(suffixes) == len(set(suffixes)) > 0


def test_finding_the_formats_imports_nothing_heavy_or_above():
    script = "import sys, oig.io.registry as r; r.known_formats(); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    loaded = set(done.stdout.split())
    assert "oig.io.formats.graphml" in loaded
    assert not loaded & {"networkx", "scipy", "numba", "pandas", "oig.classes", "oig.graphs"}


def test_a_format_of_classes_does_not_claim_a_graph(tmp_path):
    (path := tmp_path / "g.json").write_text("[[1, 2], [2, 3]]")
    assert oig.read_graph(path).edges == 2
