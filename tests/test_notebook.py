"""The tutorial's notebook is up to date, and runs in Jupyter."""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from docs.notebook import NOTEBOOK, notebook


def test_the_notebook_is_the_tutorial_and_runs(tmp_path, monkeypatch):
    shipped = nbformat.read(NOTEBOOK, as_version=4)
    assert shipped.cells == notebook().cells, "run python docs/notebook.py"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    NotebookClient(shipped).execute()
    outputs = [output for cell in shipped.cells for output in cell.get("outputs", [])]
    assert any("image/svg+xml" in output.get("data", {}) for output in outputs)
    # A command that fails does not stop a notebook.
    assert {"rates.tex", "proof.json", "proof.lean"} <= {path.name for path in tmp_path.iterdir()}
    assert "valid table" in "".join(output.get("text", "") for output in outputs)
